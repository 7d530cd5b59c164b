import json
import os
import socket
import subprocess
import time

import pytest

from tests.support.commands import json_lines, turnout
from turnout.devtools.broker import free_port
from turnout.integrations.claude_code import wording
from turnout.integrations.claude_code.events import context_of

FIX, QUESTION = "fix the login crash", "what does the retry flag do?"
REPORT = "<task-notification><status>completed</status></task-notification>\nNow deploy it."
OFFER = "The crash comes from a null session. Shall I fix it?"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, server):
    """Its turnout.toml names the server. Claude has since moved to another folder."""
    folder = tmp_path / "shop"
    folder.mkdir()
    (folder / "turnout.toml").write_text(f'server_port = {server.port}\nserver_token = "{server.token}"')
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(folder))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return folder


def event(name, session="s-1", **fields):
    return {"session_id": session, "cwd": "/elsewhere", "hook_event_name": name} | fields


def hook(given, *flags, **settings):
    result = turnout(
        "hook", *flags, stdin=json.dumps(given) if isinstance(given, dict) else given, **settings
    )
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout) if result.stdout else None


def prompt(text, *flags, **fields):
    return hook(event("UserPromptSubmit", prompt=text, **fields), *flags)


def told(text, *flags, **fields):
    output = prompt(text, *flags, **fields)["hookSpecificOutput"]
    assert output.keys() == {"hookEventName", "additionalContext"}
    assert output["hookEventName"] == "UserPromptSubmit"
    return output["additionalContext"]


def is_refused(tool="Edit", flags=("--refuse-edits",), **fields):
    output = hook(event("PreToolUse", tool_name=tool, tool_input={}, **fields), *flags)
    if output is not None:
        decision = output["hookSpecificOutput"]
        assert (decision["hookEventName"], decision["permissionDecision"]) == ("PreToolUse", "deny")
        assert "next prompt" in decision["permissionDecisionReason"]
    return output is not None


def transcript(folder, *turns):
    path = folder / "session.jsonl"
    path.write_text(json_lines({"type": role, "message": {"content": text}} for role, text in turns))
    return str(path)


@pytest.mark.parametrize(
    ("text", "route"),
    [(FIX, "dispatch"), (QUESTION, "answer"), ("stop", "stop"), ("hmm the other thing", "clarify")],
)
def test_claude_is_told_the_route(text, route):
    assert f"(route: {route})" in told(text)


def test_claude_is_told_the_constraints():
    assert "limit: don't commit yet" in told(f"{FIX}, but don't commit yet")


def test_a_yes_is_read_beside_the_transcripts_offer(project):
    path = transcript(project, ("user", "why does login crash?"), ("assistant", OFFER))
    assert "(route: proceed)" in told("yes", transcript_path=path)


def test_a_yes_answers_claude_and_not_a_question_that_the_user_never_saw(project):
    path = transcript(project, ("user", "hmm the other thing"), ("assistant", OFFER))
    assert "(route: proceed)" in told("yes", transcript_path=path)


@pytest.mark.parametrize(
    ("after_the_offer", "context"),
    [([], [OFFER]), ([("user", "yes")], [OFFER]), ([("user", "no")], []), ([("user", REPORT)], [OFFER])],
)
def test_the_context_is_claudes_message_if_it_spoke_last(project, after_the_offer, context):
    path = transcript(
        project, ("user", FIX), ("assistant", "Looking."), ("assistant", OFFER), *after_the_offer
    )
    assert [turn["text"] for turn in context_of({"prompt": "yes", "transcript_path": path})] == context


@pytest.mark.parametrize("path", ["absent.jsonl", ".", "", "a\0b", None])
def test_a_transcript_that_cannot_be_read_is_no_context(path):
    assert "(route: stop)" in told("stop", transcript_path=path)


def test_a_paste_beyond_the_servers_limit_still_gets_its_verdict():
    assert "(route: dispatch)" in told(f"{FIX}\n```\n" + "at login.py:7\n" * 200_000 + "```")


def test_nothing_is_said_of_a_slash_command_that_turnout_does_not_know():
    assert prompt("/frobnicate") is None


@pytest.mark.parametrize("text", ["stop", QUESTION])
def test_edits_are_refused_in_that_session_until_its_next_prompt(text):
    assert "edits are refused" in told(text, "--refuse-edits")
    assert all(map(is_refused, ["Edit", "MultiEdit", "NotebookEdit", "Write"]))
    assert is_refused(agent_id="a-1")
    assert not is_refused("Read")
    assert not is_refused(session="s-2")
    prompt(FIX, "--refuse-edits", session="s-2")
    assert is_refused()
    assert "edits are refused" not in told(FIX, "--refuse-edits")
    assert not is_refused()


def test_edits_are_refused_only_for_those_who_opt_in():
    assert "edits are refused" not in told("stop")
    assert not is_refused()
    prompt("stop", "--refuse-edits")
    assert not is_refused(flags=())


@pytest.mark.parametrize(("route", "refused"), [("clarify", True), ("note", True), ("dispatch", False)])
def test_a_halt_refuses_edits_unless_it_comes_with_new_work(route, refused):
    assert bool(wording.refusal({"route": route, "interrupts": True})) == refused


@pytest.mark.parametrize(
    "fields",
    [
        {"text": REPORT},
        {"text": f"<system-reminder>Be brief.</system-reminder>\n{REPORT}"},
        {"text": '<agent-message from="a-1">deploy it</agent-message>'},
        {"text": '<cross-session-message from="s-2">deploy it</cross-session-message>'},
        {"text": FIX, "agent_id": "a-1"},
        {"text": FIX, "source": "loop_wakeup"},
    ],
)
def test_a_prompt_that_no_person_typed_is_not_routed_and_lifts_no_stop(fields):
    prompt("stop", "--refuse-edits")
    assert hook(event("UserPromptSubmit", prompt=fields["text"], **fields), "--refuse-edits") is None
    assert is_refused()


def test_with_no_server_the_prompt_goes_on_and_a_refusal_ends():
    nowhere = f"--server=http://127.0.0.1:{free_port()}"
    prompt("stop", "--refuse-edits")
    warning = prompt(FIX, "--refuse-edits", nowhere)
    assert warning.keys() == {"systemMessage"}
    assert "turnout serve" in warning["systemMessage"]
    assert not is_refused()
    assert prompt(FIX, nowhere) is None


def test_a_server_that_never_answers_is_given_up_on():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert prompt(FIX, f"--server=http://127.0.0.1:{silent.getsockname()[1]}", "--timeout=1") is None


def test_a_sessions_id_is_no_path_and_old_refusals_are_removed(tmp_path):
    prompt("stop", "--refuse-edits", session="../../s-0")
    (old,) = (tmp_path / "state" / "turnout" / "refusals").iterdir()
    os.utime(old, (0, time.time() - 8 * 86_400))
    prompt("stop", "--refuse-edits")
    assert is_refused()
    assert not is_refused(session="../../s-0")


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"server_token": "wrong"}, "Set server_token"),
        ({"server_token": "two\nlines"}, "one line"),
        ({"server_url": "localhost:8787"}, "such as http://"),
        ({"server_url": "http://127.0.0.1:port"}, "such as http://"),
        ({"config": "absent.toml"}, "Cannot read"),
    ],
)
def test_a_wrong_setting_is_shown_to_the_user_and_blocks_nothing(settings, advice):
    output = hook(event("UserPromptSubmit", prompt=FIX), **settings)
    assert output.keys() == {"systemMessage"}
    assert advice in output["systemMessage"]


def test_an_address_that_is_not_the_servers_is_named(server):
    assert "404" in prompt(FIX, f"--server={server.url}/elsewhere")["systemMessage"]


def test_the_projects_file_is_read_as_windows_saves_it_and_a_broken_one_is_named(project):
    file = project / "turnout.toml"
    file.write_text(file.read_text(), encoding="utf-16", newline="\r\n")
    assert "(route: stop)" in told("stop")
    file.write_text("server_token = secret")
    assert f"{file} is not valid TOML" in prompt("stop")["systemMessage"]


def test_a_projects_own_file_cannot_send_prompts_to_another_machine(project, monkeypatch):
    monkeypatch.setattr("http.client.HTTPConnection.connect", lambda _: pytest.fail("It connected."))
    (project / "turnout.toml").write_text('server_url = "http://turnout.invalid"')
    assert "another machine" in prompt(FIX)["systemMessage"]


@pytest.mark.parametrize("given", ["", "stop", "[]", '{"prompt": "stop"}', "[" * 5_000, b"\xff\xfe"], ids=len)
def test_input_that_is_no_event_blocks_nothing(given):
    assert hook(given).keys() == {"systemMessage"}


def test_other_events_are_left_alone():
    assert hook(event("Stop")) is None


@pytest.mark.parametrize("flag", ["--refuse-edit", "--timeout=soon", "extra"])
def test_a_mistyped_flag_does_not_exit_with_2_which_would_block_every_prompt(flag):
    assert turnout("hook", flag).exit_code == 1


@pytest.mark.parametrize("flags", [[], ["--timeout=60"]])
def test_the_printed_settings_work_and_load_no_slow_library(project, flags):
    assert json.loads(turnout("hook", "--print-settings").stdout)["hooks"].keys() == {"UserPromptSubmit"}
    printed = json.loads(turnout("hook", "--print-settings", "--refuse-edits", *flags).stdout)["hooks"]
    (project / "json.py").write_text("raise SystemExit(2)")

    def run(name, **fields):
        (handler,) = printed[name][0]["hooks"]
        assert handler["timeout"] > (60 if flags else 3)
        options = {"env": os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, "cwd": project, "text": True}
        given = json.dumps(event(name, **fields))
        return subprocess.run(handler["command"], shell=True, input=given, capture_output=True, **options)

    prompted, edited = run("UserPromptSubmit", prompt="stop"), run("PreToolUse", tool_name="Write")
    assert "(route: stop)" in prompted.stdout
    assert '"deny"' in edited.stdout
    imported = {line.rpartition("| ")[2].strip().partition(".")[0] for line in prompted.stderr.splitlines()}
    assert ("click" in imported) == bool(flags)
    assert not imported & {"aiohttp", "asyncio", "numpy", "pydantic", "rich", "structlog"}
