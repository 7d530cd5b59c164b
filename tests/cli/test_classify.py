import json
import os
import subprocess

import pytest

from tests.support.commands import TURNOUT, json_lines, parsed, started, turnout
from tests.support.messages_api import MessagesApi, Say

FIX = "fix the login crash"


def classify(turns, *flags, **settings):
    return turnout("classify", "-", *flags, stdin=json_lines(turns), **settings)


def test_each_user_turn_gets_a_verdict_in_order_with_its_own_thread_s_context():
    result = classify(
        [
            {"thread_id": "a", "text": FIX},
            {"thread_id": "b", "text": "stop"},
            {"thread_id": "a", "role": "assistant", "text": "On it."},
            {"thread_id": "a", "role": "tool", "text": "exit 0"},
            {"text": "stop"},
            {"text": "stop"},
            {"thread_id": "a", "text": "stop"},
        ]
    )
    verdicts = parsed(result.stdout)
    assert (result.exit_code, result.stderr) == (0, "")
    assert [verdict["turn_id"] for verdict in verdicts] == [f"line-{line}" for line in (1, 2, 5, 6, 7)]
    assert [verdict["route"] for verdict in verdicts] == ["dispatch", "stop", "stop", "stop", "stop"]
    contexts = [[turn["text"] for turn in verdict["context"]] for verdict in verdicts]
    assert contexts == [[], [], [], [], [FIX, "On it."]]
    assert verdicts[-1]["refers_to"] == verdicts[0]["id"]
    assert len({verdict["id"] for verdict in verdicts}) == 5


def test_it_goes_on_past_a_bad_line_and_fails_at_the_end():
    result = turnout(
        "classify", "-", stdin='{"text": "stop"}\n{"text": \n\n{"role": "user"}\n{"text": "stop"}\n'
    )
    assert [verdict["turn_id"] for verdict in parsed(result.stdout)] == ["line-1", "line-5"]
    assert "line 2: Not JSON" in result.stderr
    assert "line 4: The turn has no `text`" in result.stderr
    assert result.exit_code == 3


def test_a_repeated_turn_id_is_skipped_and_mentioned():
    result = classify([{"thread_id": "a", "turn_id": 1, "text": FIX}] * 2)
    assert (len(parsed(result.stdout)), result.exit_code) == (1, 0)
    assert "turn_id: 1" in result.stderr


def test_recorded_rewrites_get_the_model_s_checks_and_no_call_is_made(api):
    turns = [
        {"text": FIX, "rewrite": "Fix the crash at login."},
        {"text": FIX},
        {"text": FIX, "rewrite": "Bananas ripen quickly."},
        {"text": "stop", "rewrite": "Carry on."},
        {"text": FIX, "rewrite": 7},
    ]
    result = classify(turns, "--recorded-rewrites")
    assert [(verdict["normalization"], verdict["normalized_text"]) for verdict in parsed(result.stdout)] == [
        ("rewritten", "Fix the crash at login."),
        ("passthrough:missing", None),
        ("passthrough:ungrounded", None),
        ("skipped", None),
    ]
    assert "line 5: `rewrite` must be a string" in result.stderr
    assert api.calls == []


def test_a_rewrite_field_is_ignored_without_the_flag():
    (verdict,) = parsed(classify([{"text": FIX, "rewrite": "Fix the crash at login."}]).stdout)
    assert verdict["normalization"] == "off"


def test_model_calls_overlap_within_their_bound_and_verdicts_keep_their_order(api):
    api.delay = 0.1
    api.script(Say("Fix the login crash.", delay=0.4))
    turns = [{"thread_id": "a", "text": f"{FIX} number {number}"} for number in range(12)]
    verdicts = parsed(classify(turns, model_concurrency=4, clarifier="off", normalizer_timeout=30).stdout)
    assert [verdict["text"] for verdict in verdicts] == [turn["text"] for turn in turns]
    assert {verdict["normalization"] for verdict in verdicts} == {"rewritten"}
    assert 1 < api.most_in_flight <= 4


def test_a_missing_file_is_an_error_with_a_provider_too(api):
    result = turnout("classify", "absent.jsonl")
    assert result.exit_code == 1
    assert "Cannot read absent.jsonl" in result.stderr


def test_it_warns_when_prolog_is_absent_and_still_decides(tmp_path):
    (tmp_path / "janus_swi.py").write_text("raise ImportError('not installed')")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    turns = json_lines([{"text": FIX}])
    run = subprocess.run([*TURNOUT, "classify"], input=turns, env=environment, capture_output=True, text=True)
    assert (run.returncode, parsed(run.stdout)[0]["evidence"]["tier"]) == (0, "vocabulary")
    assert "turnout setup" in run.stderr


@pytest.mark.parametrize("with_provider", [False, True])
def test_line_by_line_answers_each_line_before_the_next_is_written(with_provider, monkeypatch):
    turn = json.dumps({"threadId": "a", "turn_id": 1, "text": FIX})
    exchanges = [
        ('{"text":', {"line": 1, "error": "not_json"}),
        (turn, {"route": "dispatch", "thread_id": "a"}),
        (turn, {"line": 3, "skipped": "duplicate"}),
        ("", {"line": 4, "error": "not_json"}),
        ('{"thread_id": "a", "role": "assistant", "text": "On it."}', {"line": 5, "skipped": "context"}),
        ('{"role": "tool", "text": "exit 0"}', {"line": 6, "skipped": "ignored"}),
        (f"[{turn}, {turn}]", {"line": 7, "error": "not_object"}),
        ('{"thread_id": "a", "text": "stop"}', {"route": "stop"}),
    ]
    with MessagesApi() as api:
        for name, value in api.environment.items() if with_provider else ():
            monkeypatch.setenv(name, value)
        with started([*TURNOUT, "classify", "--line-by-line"], text=True) as process:
            for line, expected in exchanges:
                print(line, file=process.stdin, flush=True)
                assert json.loads(process.stdout.readline()).items() >= expected.items()
            assert (process.communicate(timeout=60)[0], process.returncode) == ("", 3)


def test_turns_on_the_same_line_of_two_files_are_not_taken_for_repeats(tmp_path):
    for name, text in (("a", FIX), ("b", "stop")):
        (tmp_path / f"{name}.csv").write_text(f"thread,text\nt,{text}\n")
    first, second = parsed(turnout("classify", tmp_path).stdout)
    assert (second["route"], second["refers_to"]) == ("stop", first["id"])


@pytest.mark.parametrize(("text", "encoding"), [("почини вход", "cp1251"), ("修复登录崩溃", "gbk")])
def test_another_code_page_is_refused_until_it_is_named(tmp_path, text, encoding):
    saved = f"text\n{text}\n".encode(encoding)
    (tmp_path / "a.csv").write_bytes(saved)
    for refused in (turnout("classify", stdin=saved), turnout("classify", tmp_path)):
        assert (refused.exit_code, refused.stdout) == (1, "")
        assert "--encoding" in refused.stderr
    named = turnout("classify", "--encoding", encoding, stdin=saved)
    assert (parsed(named.stdout)[0]["text"], named.stderr) == (text, "")


def test_a_wrong_encoding_is_named():
    saved = "text\nпочини\n".encode("cp1251")
    assert "bytes that are not utf-8" in turnout("classify", "--encoding", "utf-8", stdin=saved).stderr
    assert turnout("classify", "--encoding", "base64").exit_code == 2
