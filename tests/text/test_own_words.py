import random

import pytest

from tests.text.channels import ENVIRONMENT, LAYERS, MAIL
from turnout.text.own_words import OwnWords, mentioned, own_words

NAMES = ("U0BOT", "Deploy Bot", "jarvis")
CODE = [
    '<div className="card">\n  <b>{title}</b>\n</div>',
    '<div class="row"><p>Hello</p></div>',
    "<ul>\n  <li><button>Save &amp; close</button></li>\n</ul>",
    "> shop@0.1.0 build\n> next build\n\nFailed to compile.",
    "> GET /health HTTP/1.1\n> Host: example.com\n< HTTP/1.1 500",
    ">>> import shop\n>>> shop.total([])\n0",
    "11 | let a\n> 12 | a.b()\n     | ^",
    'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f(*a, **b)\nKeyError: 1',
    "```\n> quoted *bold* :x: ~~gone~~ @alice\n-----Original Message-----\n<system>x</system>\n```",
    "@dataclass\nclass Order:\n    id: int",
    "@cached\ndef total(): ...",
    "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main",
]
PROSE = [
    "stop",
    "Fix the crash in the upload handler.",
    "why is a < b && c > d false?",
    "@src/file.py is too long",
    "@README.md needs a table",
    "upgrade @types/node and @angular/core",
    "mail dana@example.com",
    "assign the ticket to @alice",
    "@alice said the build is red",
    "rename __init__ and _private_name, and drop *args, **kwargs",
    "match *.py and *.js, 2 * 3 * 4",
    "copy ~/a to ~/b, it takes ~5 min or ~10",
    "it fails at 10:30:15 in std::x::y on host:100:",
    "add a <br> after the <b> tag",
    "what does the <system-reminder> tag do?",
    "parse <task>one</task> from the reply",
    "escape it as `&quot;`",
    "open https://example.com/?a=1&copy=2",
    "/api/users returns nothing",
    "/login returns 500",
    "/settings page is blank",
    "/tmp is full",
    "别部署了",
    "rename it\nFrom: total\nTo: sum",
    "می\u200cخواهم",
    "Thanks,\nStop The Deploy",
]


@pytest.mark.parametrize("text", [*CODE, *PROSE, "fix it\n--\nStop that first"])
def test_a_persons_words_and_code_stay_as_they_are(text):
    assert own_words(text) == own_words(text, NAMES) == OwnWords(text)


@pytest.mark.parametrize(
    "text",
    [
        *("<@U1|bot> stop", "<@&42> stop", "<users/123> stop", "@**Deploy Bot** stop", "hey @bot, stop"),
        *(
            "@renovate[bot] stop",
            "@Code Review Bot: stop",
            "stop, @build_bot",
            "<!here> stop",
            "stop cc @dana",
        ),
        *("[Bot](tg://user?id=1) stop", "*<@U1> stop*", "@bot\u2005stop", "<at>Bot</at>&nbsp;stop"),
        *("*stop*", "**stop**", "__stop__", "_*stop*_", "`stop`", "||stop||", "<b>stop</b>", "s\u200btop"),
        *(
            "~deploy~ stop",
            "<del>deploy</del> stop",
            "<!-- deploy\nit -->\nstop",
            "<https://example.com|stop>",
        ),
        *("[stop](https://example.com)", "![shot](https://example.com/a.png) stop", "[Image #2] stop"),
        "<blockquote><p>Deploy?</p></blockquote><p>stop</p>",
        "<mx-reply><blockquote>Deploy?</blockquote></mx-reply>stop",
        '<div dir="ltr">stop</div><div class="gmail_attr">On Tue, Bot wrote:<br></div>'
        '<blockquote class="gmail_quote">Deploy?</blockquote>',
        *("@Sam Lee stop", "```stop```", "[Replying to Bot: deploy?] stop", "stop\n\n— Dana"),
        *("Bot wrote:\n> Deploy?\nstop", "stop\n\nFrom: Bot\nDate: Tue\nTo: me\n\nDeploy it."),
        "<attachments>\n<attachment>a.py</attachment>\n</attachments>\nstop",
        "<@U1> &gt; Deploy?\nstop",
        "On Tue, 3 Mar 2026 at 10:00, Bot <\nbot@example.com> wrote:\n> Deploy?\n\nstop",
        "stop\n\nAm 03.03.2026 um 10:00 schrieb Bot:\nDeploy it.",
        "stop\n\nLe 3 mars 2026, Bot a écrit :\n> Deploy?",
        "stop\n\nEl 3 mar 2026, Bot escribió:\n> Deploy?",
        "stop\n\n在 2026年3月3日，Bot 写道：\n> Deploy?",
        "stop\n\n2026年3月3日(火) 10:00 Bot <bot@example.com>:\n> Deploy?",
        "stop\n\nVon: Bot\nGesendet: Dienstag\n\nDeploy it.",
        f"stop\n\n________________________________\n{MAIL}",
        "stop\n\nBegin forwarded message:\n\nDeploy it.",
        "stop\n\nBest regards,\nDana Fox\nDeploy team",
        f"[ask_followup_question for 'Deploy?'] Result:\n<answer>\nstop\n</answer>\n{ENVIRONMENT}",
        "The user denied this operation and provided the following feedback:\n<feedback>\nstop\n</feedback>",
        "[Request interrupted by user]\nstop",
        "<task-notification>done</task-notification>\nstop",
        "stop\n<environment_details>\n# Visible Fi",
    ],
)
def test_wrapping_goes(text):
    assert own_words(text).text == "stop"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (":+1::skin-tone-4:", "👍"),
        ("👍🏽", "👍"),
        (":thumbsdown_tone2: no", "👎 no"),
        (":octagonal_sign::x:", "🛑❌"),
        ("<:white_check_mark:1234>", "✅"),
        (":our_logo:", ":our_logo:"),
        ('<p><emoji id="yes" alt="👍"></emoji></p>', "👍"),
    ],
)
def test_an_emoji_code_becomes_the_emoji(text, shown):
    assert own_words(text).text == shown


@pytest.mark.parametrize(
    "text", ["> deploy it", "~~deploy it~~", "[Pasted text #1 +9 lines]", MAIL, "> go\n\nSent from my iPad"]
)
def test_a_quote_or_placeholder_alone_leaves_no_words(text):
    assert own_words(text) == OwnWords("")


@pytest.mark.parametrize(
    "text",
    [
        "<task-notification><status>done</status></task-notification>\nRead the output file to get it: a",
        "Stop hook feedback:\nCommit and push.",
        "PostToolUse:Edit hook blocking error from command: lint",
        "<system-reminder>Go on.</system-reminder>",
        "[Request interrupted by user for tool use]",
        "<local-command-stdout>Compacted</local-command-stdout>",
        "This session is being continued from a previous conversation. Summary: deploy.",
        f"[execute_command for 'ls'] Result:\na.py\n{ENVIRONMENT}",
    ],
)
def test_a_harness_is_not_the_person(text):
    assert own_words(text) == OwnWords("", by_harness=True)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("/STOP!", OwnWords("", "stop")),
        ("/ask is it safe?", OwnWords("is it safe?", "ask")),
        ("/git:commit all of it", OwnWords("all of it", "git:commit")),
        ("/stop@deploy_bot now", OwnWords("now", "stop", to_agent=True)),
        ("/stop@other_bot", OwnWords("", "stop", ("other_bot",))),
        ("@workspace /explain this", OwnWords("this", "explain")),
        ("<command-name>/ask</command-name>\n<command-args>why</command-args>", OwnWords("why", "ask")),
        ("Jarvis, cancel that", OwnWords("cancel that", to_agent=True)),
        ("thanks jarvis!", OwnWords("thanks!", to_agent=True)),
        ("jarvis.py is slow", OwnWords("jarvis.py is slow")),
        ("restart jarvis", OwnWords("restart jarvis")),
        ("<@U0C> restart your laptop", OwnWords("restart your laptop", None, ("U0C",))),
        ("can you look, @Dana Fox?", OwnWords("can you look?", None, ("Dana Fox",))),
        ("@Dana Stop it", OwnWords("Stop it", None, ("Dana",))),
        ("<@U0C> <@U0BOT> look", OwnWords("look", None, ("U0C",), to_agent=True)),
        ("@deploy-bot email @dana", OwnWords("email @dana", to_agent=True)),
        ("ok <@U0BOT> stop", OwnWords("ok stop", to_agent=True)),
    ],
)
def test_commands_and_addressees(text, read):
    assert own_words(text, NAMES) == read


def test_with_no_names_a_mention_is_the_agents():
    assert own_words("@Claude Revert that") == OwnWords("Revert that", to_agent=True)
    assert own_words("ok @bot stop") == OwnWords("ok stop", to_agent=True)
    assert own_words("stop <@U1> please") == OwnWords("stop please", to_agent=True)


def test_a_message_is_addressed_to_those_at_its_ends():
    assert mentioned("<@U0A> and <@U0B|bo>: ask <@U0C> first. Shall I deploy?") == ("U0A", "U0B")
    assert mentioned("It is built. Shall I deploy, @dana?") == ("dana",)
    assert mentioned("> <@U0A> deploy\nDone.") == ()


def test_a_wrapped_turn_has_the_words_of_the_bare_one():
    chance = random.Random(12)
    for _ in range(1500):
        parts = [chance.choice(PROSE[:3]), *chance.sample(CODE + PROSE[:-1], chance.randrange(4))]
        bare = wrapped = "\n\n".join(parts)
        for layer in LAYERS:
            if chance.random() < 0.7:
                wrapped = chance.choice(list(layer.values()))(wrapped)
        assert own_words(wrapped).text == own_words(bare).text, wrapped


OPENERS = [
    *"<>*_~`[:@&\n ",
    "<a ",
    "<!--",
    "<b>",
    "<task>",
    "<system>",
    " *a",
    " _a",
    " ~a",
    "[a](",
    "@a ",
    "On 1\n",
]


@pytest.mark.parametrize("opener", OPENERS)
def test_markup_that_never_closes_is_read_to_the_end(opener):
    assert own_words(f"first: {opener * 5000}x\n\nlast").text.endswith("last")
