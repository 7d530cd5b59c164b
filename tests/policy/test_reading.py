import pytest

from tests.support.deciding import Chat, pipeline, reading, verdict

TRACEBACK = 'Traceback (most recent call last):\n  File "app.py", line 3\n    stop()\nKeyError: 7'


@pytest.mark.parametrize("prolog", ["required", "off"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ok so the checkout page doesn't load", "fix"),
        ("Crash on empty cart", "fix"),
        (TRACEBACK, "fix"),
        ("Support for SSO", "feature"),
        ("could you add a retry to the uploader?", "feature"),
        ("plz refacotr the billing module", "refactor"),
        ("add a readme", "documentation"),
        ("add tests for the parser", "test"),
        ("review my last commit", "review"),
        ("investigate how sessions are stored", "analysis"),
        ("make the search faster", "performance"),
        ("upgrade react to 19", "dependency"),
        ("write a plan for the billing rewrite", "spec"),
        ("commit and push", "operations"),
        ("where do we store the sessions", "question"),
        ("yes go ahead", "proceed"),
        ("thanks, that works", "remark"),
        ("修复登录页面的报错", "fix"),
        ("añade un botón para exportar", "feature"),
    ],
)
def test_plain_turns_are_read_right_and_pass_the_gate(text, expected, prolog):
    found = verdict(text, prolog=prolog)
    assert (reading(found), found.needs_disambiguation) == (expected, False)


@pytest.mark.parametrize("prolog", ["required", "off"])
@pytest.mark.parametrize(
    "text",
    [
        "do it",
        "继续",
        "はい",
        "네 계속해",
        "sí, adelante",
        "pode seguir",
        "oui vas-y",
        "ja, mach weiter",
        "да",
        "evet",
    ],
)
def test_a_go_ahead_hands_over_the_offer(text, prolog):
    chat = Chat(prolog=prolog)
    chat.agent("Shall I split the module in two?")
    found = chat.user(text)
    assert found.route == "proceed"
    assert found.task == f"Shall I split the module in two?\n\nThe user replied: {text}"


@pytest.mark.parametrize(
    ("earlier", "expected"), [("fix the overlap in the header", "fix"), ("add tests for the header", "test")]
)
def test_same_again_takes_the_earlier_turns_work(earlier, expected):
    chat = Chat()
    first = chat.user(earlier)
    chat.agent("Done.")
    found = chat.user("same for the footer")
    assert (found.route, reading(found), found.refers_to) == ("dispatch", expected, first.id)
    assert [turn.text for turn in found.context] == [earlier, "Done."]


def test_still_broken_asks_for_a_fix():
    chat = Chat()
    chat.user("add a dark theme")
    chat.agent("Added.")
    assert reading(chat.user("still broken")) == "fix"


def test_a_rewrite_settles_what_the_turn_alone_cannot():
    assert (
        reading(verdict("jne kuten sovittiin", rewrite="Document the billing API in the README."))
        == "documentation"
    )


def test_a_language_that_the_scorer_does_not_know_leaves_it_unsure():
    assert verdict("tafadhali angalia ukurasa wa malipo kwa makini", encoder=False).confidence < 0.4


@pytest.mark.parametrize(
    ("text", "winner"),
    [
        ("add a test", "test"),
        ("make a button", "feature"),
        ("readme and tests", "documentation"),
        ("readme tests pytest", "test"),
    ],
)
def test_decisive_words_outrank_verbs_then_most_win_then_the_leftmost(text, winner):
    assert pipeline().parser.parse(text).winner == winner


def test_reasons_give_the_reading_the_evidence_and_why_work_was_withheld():
    found = verdict("fix the login crash", min_confidence=1)
    assert (found.route, found.act, found.workflow, found.task) == ("clarify", "request", None, None)
    assert found.reasons[0] == f"Read as request/fix with confidence {found.confidence} (grammar tier)."
    assert found.reasons[1] == 'It orders: "fix the login crash".'
    assert found.reasons[2] == 'Words that voted: "fix" for fix, "crash" for fix.'
    assert found.reasons[3].startswith("The scorer says request/fix")
    assert found.reasons[-1] == f"Withheld: {found.confidence} is under min_confidence 1."
    assert (found.evidence.decisive_hits, found.evidence.winning_hits) == (2, 2)


def test_a_verdict_says_when_prolog_was_absent():
    found = verdict("fix the login crash", prolog="off")
    assert (found.evidence.tier, found.evidence.grammar_hit) == ("vocabulary", False)
    assert "without Prolog" in found.reasons[0]


def test_questions_are_not_gated():
    assert verdict("where do we store the sessions", min_confidence=1).route == "answer"


def test_work_types_that_share_a_workflow_pool_at_the_gate():
    text = "look over the session code"
    found = verdict(text)
    rival = next(other for other in found.alternatives if other.work_type)
    gate = found.confidence + rival.confidence / 2
    own = found.intent.work_type
    apart = {
        own: "investigation",
        **{other.work_type: "spec" for other in found.alternatives if other.work_type},
    }
    assert verdict(text, min_confidence=gate, workflows=apart).route == "clarify"
    together = {**apart, rival.work_type: "investigation"}
    assert verdict(text, min_confidence=gate, workflows=together).route == "dispatch"
