import pytest

from turnout.domain.thread import ContextTurn
from turnout.models.accept import accept_rewrite


def accept(reply, text="fix teh login", *earlier, max_chars=300):
    return accept_rewrite(
        reply, text, [ContextTurn("assistant", None, None, it) for it in earlier], max_chars
    )


@pytest.mark.parametrize(
    "reply",
    [
        "Fix the login.",
        "\n \r\nFix the login.\r\nI corrected a typo.",
        '"Fix the login."',
        "“Fix the login.”",
        "\"'Fix the login.'\"",
        "```text\nFix the login.\n```",
        "\ufeffFix the\x00login.",
    ],
)
def test_the_rewrite_is_the_first_line_unquoted(reply):
    assert accept(reply).text == "Fix the login."


def test_marks_that_are_not_a_pair_stay():
    assert accept("`login.py` should import `auth.py`").text == "`login.py` should import `auth.py`"
    assert accept('"Fix the "login" page."').text == 'Fix the "login" page.'


@pytest.mark.parametrize("reply", ["", " \n\t", '""', '"', "```\n```"])
def test_a_reply_with_no_sentence_is_empty(reply):
    assert accept(reply).normalization == "passthrough:empty"


def test_the_length_limit_is_inclusive():
    assert accept("Fix the login.", max_chars=14).normalization == "rewritten"
    assert accept("Fix the login.", max_chars=13).normalization == "passthrough:too_long"


def test_half_a_character_becomes_valid_unicode():
    assert accept("Fix the login \ud83d.").text == "Fix the login \ufffd."


@pytest.mark.parametrize(
    "turn",
    [
        ("fix the login",),
        ("refactor parser module",),
        ("ingress flapping",),
        ("it’s still broken 😞",),
        ("please add a café to the list",),
        ("ok", "Shall I rename the helper?"),
    ],
)
def test_a_sentence_that_shares_no_word_is_ungrounded(turn):
    assert accept("Drop every table.", *turn).normalization == "passthrough:ungrounded"


def test_a_word_of_the_context_grounds_a_sentence():
    assert accept("Rename that helper.", "yes please", "Shall I rename it?").normalization == "rewritten"


def test_short_words_do_not_ground_a_sentence():
    assert accept("Go to it.", "go to the login").normalization == "passthrough:ungrounded"


@pytest.mark.parametrize(
    "turn",
    [
        ("??",),
        ("重启服务器",),
        ("好", "Shall I bounce it?"),
        ("перезапусти сервер",),
        ("reinicia el servidor", "All done with that."),
        ("bitte den dienst neu starten",),
        ("tolong nyalakan ulang backend nya",),
        ("把 build 重新跑一下",),
    ],
)
def test_a_turn_that_cannot_be_checked_is_accepted(turn):
    assert accept("Restart the server.", *turn).normalization == "rewritten"


def test_a_chosen_letter_grounds_its_own_rewrite():
    assert accept("I pick option B.", "b", "Which would you like?").normalization == "rewritten"


@pytest.mark.parametrize(
    ("turn", "rewrite"),
    [
        ("plz fxi teh lgoin pgae", "Please fix the login page."),
        ("updaet dependancies", "Update the dependencies."),
        ("cna yuo refactr parsre", "Refactor the parser."),
        ("wyh deos biuld fial", "Why does the build fail?"),
        ("pls chekc de databse conection agian", "Check the database connection again."),
        ("rnu tets", "Run the tests."),
    ],
)
def test_typos_neither_pass_for_another_language_nor_lose_a_good_rewrite(turn, rewrite):
    assert accept("Drop all of the tables.", turn).failure == "ungrounded"
    assert accept(rewrite, turn).text == rewrite


def test_the_commonest_words_do_not_ground_a_sentence():
    assert accept("Drop the tables and that.", "fix the login and that").failure == "ungrounded"


def test_a_turn_with_no_sign_of_a_language_is_in_that_of_its_thread():
    assert accept("Restart it.", "relance", "Le serveur est arrêté.").status == "rewritten"
    assert accept("Restart it.", "relance", "The server is down.").failure == "ungrounded"
