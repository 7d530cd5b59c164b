import pytest

from tests.support.deciding import Chat, verdict


def intent(text, **given):
    return verdict(text, **given).intent


def test_every_target_is_named_in_order_and_code_is_the_default():
    assert intent("fix the endpoint that writes to the database in src/db.py").targets == (
        "api",
        "database",
        "file",
    )
    assert intent("fix the crash").targets == ("code",)
    assert intent("clean up build/").targets == ("directory",)


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("fix the crash in @src/app.py.", ("src/app.py",)),
        (
            "fix `lib/a.ts` and .github/workflows/ci.yml, then lib/a.ts",
            ("lib/a.ts", ".github/workflows/ci.yml"),
        ),
        (r"fix the crash in C:\shop\main.cs", (r"C:\shop\main.cs",)),
        ("修复app.py的报错", ("app.py",)),
        ("fix the read/write crash in Next.js 14.2, see https://example.com/a.html", ()),
    ],
)
def test_paths(text, paths):
    assert intent(text).resource_paths == paths


def test_a_rewrite_may_recall_a_path_but_not_invent_one():
    chat = Chat()
    chat.agent("I changed src/cart.py and webapp.py.")
    found = chat.user("fix it", rewrite="Ask codex to fix src/cart.py, app.py and src/secret.py.").intent
    assert (found.resource_paths, found.agent) == (("src/cart.py",), None)


@pytest.mark.parametrize(
    ("text", "agent"),
    [
        ("@codex fix the crash", "codex"),
        ("Claude, fix the crash", "claude"),
        ("fix the crash using aider", "aider"),
        ("fix the cursor position in the editor", None),
        ("fix the typo in @claude.md", None),
        ("@nobody fix the crash", None),
    ],
)
def test_an_agent_must_be_addressed(text, agent):
    assert intent(text).agent == agent


def test_a_team_names_its_own_agents():
    assert intent("@build-bot fix the crash", agents=["Build-Bot"]).agent == "Build-Bot"


@pytest.mark.parametrize(
    ("text", "priority"),
    [
        ("fix the crash", "normal"),
        ("urgent: fix the crash", "critical"),
        ("fix the crash, high priority", "high"),
        ("fix the crash, it's not urgent", "low"),
    ],
)
def test_priority(text, priority):
    assert intent(text).priority == priority


def test_some_stages_apply_only_to_a_user_interface():
    plain, visible = verdict("add a retry to the uploader"), verdict("add a retry button to the uploader")
    assert (plain.workflow, plain.intent.action) == ("feature", "create")
    assert plain.stages == ("plan", "implement", "test", "review")
    assert visible.stages == ("plan", "ui_design", "implement", "test", "visual_check", "review")
