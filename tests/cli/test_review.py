"""`turnout feedback` and `turnout review`, on files and on the server's store."""

import os
import pty
import signal
import subprocess

import pytest

from tests.support.commands import TURNOUT, json_lines, parsed, started, turnout
from tests.support.server import running_server
from tests.support.worker import wait_for
from turnout.evaluation.labelled import read_examples

TEXTS = ["fix the login crash \x1b[2J", "why is the build slow?", "stop"]


@pytest.fixture(scope="module")
def verdicts():
    """The least sure first."""
    made = parsed(turnout("classify", stdin=json_lines({"text": text} for text in TEXTS)).stdout)
    return [verdict | {"confidence": 0.2 + place / 4} for place, verdict in enumerate(made)]


@pytest.fixture
def arguments(verdicts, tmp_path):
    (tmp_path / "verdicts.jsonl").write_text(json_lines(verdicts))
    return [tmp_path / "verdicts.jsonl", "--labels", tmp_path / "labels.jsonl"]


def labels(folder):
    return {example.turn.text: str(example.label) for example in read_examples(folder / "labels.jsonl")}


def test_one_key_labels_a_verdict_and_the_next_review_goes_on_from_there(arguments, tmp_path):
    first = turnout("review", *arguments, stdin="n\x7f?\n q")
    assert (first.exit_code, "\x1b" in first.stdout) == (0, False)
    assert labels(tmp_path) == {TEXTS[0]: "request/fix"}
    turnout("review", *arguments, stdin="2s")
    assert labels(tmp_path) == {TEXTS[0]: "request/fix", TEXTS[1]: "request/feature", TEXTS[2]: "stop"}
    assert "nothing to review" in turnout("review", *arguments).stderr
    assert turnout("eval", tmp_path / "labels.jsonl").exit_code == 0


def test_a_correction_is_a_label_at_once_and_is_reviewed_first(arguments, verdicts, tmp_path):
    assert turnout("feedback", verdicts[2]["id"], *arguments, "--work-type", "test").exit_code == 0
    assert labels(tmp_path) == {"stop": "request/test"}
    assert "Corrected to request/test" in turnout("review", *arguments, "-n", 1, stdin="\n").stdout
    assert "Corrected" not in turnout("review", *arguments, stdin="  ").stdout
    assert labels(tmp_path) == {"stop": "request/test"}


def test_feedback_that_cannot_be_used_says_why(arguments, verdicts, tmp_path):
    misspelt = turnout("feedback", verdicts[0]["id"], *arguments, "--work-type", "tets")
    assert (misspelt.exit_code, "Did you mean test?" in misspelt.stderr) == (2, True)
    unknown = turnout("feedback", "0123", *arguments, "--act", "stop")
    assert (unknown.exit_code, "no verdict with the id 0123" in unknown.stderr) == (1, True)
    assert "There are no verdicts at" in turnout("review", "--data-dir", tmp_path).stderr


def test_answers_to_questions_become_labels_with_no_key_pressed(arguments, tmp_path):
    turns = json_lines({"thread_id": "t", "text": text} for text in ("clean up the cart tests", "the first"))
    arguments[0].write_text(turnout("classify", stdin=turns, min_confidence=1).stdout)
    assert turnout("review", *arguments, "-n", 0).exit_code == 0
    assert list(labels(tmp_path)) == ["clean up the cart tests"]


def test_both_commands_read_the_store_of_a_running_server(tmp_path):
    with running_server(tmp_path) as server:
        first, _ = (server.verdict(text) for text in TEXTS[1:])
        turnout("feedback", first["id"], "--act", "answer", "--data-dir", tmp_path)
        turnout("review", "--data-dir", tmp_path, stdin="\n")
    assert labels(tmp_path) == {TEXTS[1]: "question", TEXTS[2]: "stop"}


def test_at_a_terminal_a_key_needs_no_enter_and_a_kill_loses_no_label(arguments, tmp_path):
    keyboard, terminal = pty.openpty()
    with started([*TURNOUT, "review", *arguments], stdin=terminal, stdout=subprocess.DEVNULL) as process:
        # Keys are pressed until one is read, since those typed before a verdict shows are discarded.
        wait_for(lambda: os.write(keyboard, b"a") and (tmp_path / "labels.jsonl").exists())
        process.send_signal(signal.SIGKILL)
    os.close(keyboard)
    os.close(terminal)
    assert labels(tmp_path)[TEXTS[0]] == "question"
