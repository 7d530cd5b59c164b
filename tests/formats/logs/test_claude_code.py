import json
import subprocess
import sys
from pathlib import Path

import pytest

from turnout.formats.logs.claude_code import TAIL_BYTES, last_turns, transcript_turn, typed_text

TRANSCRIPT = Path(__file__).parents[2] / "fixtures" / "logs" / "claude-code.jsonl"


def test_only_what_the_person_typed_and_the_agent_s_replies_are_turns():
    turns = last_turns(TRANSCRIPT, 99)
    assert [(turn["role"], turn["text"]) for turn in turns] == [
        ("user", "fix the login crash"),
        ("assistant", "The crash is fixed. Shall I run the tests?"),
        ("user", "yes, go ahead"),
        ("user", "stop"),
    ]
    assert turns[0] == {
        "thread_id": "s-1",
        "turn_id": "u4",
        "role": "user",
        "text": "fix the login crash",
        "repo": "/srv/shop",
        "sent_at": "2026-01-31T09:30:04.000Z",
    }


def test_the_tail_is_read_past_a_cut_first_line_and_a_half_written_last(tmp_path):
    long = json.dumps({"type": "user", "message": {"content": "é" * TAIL_BYTES}}, ensure_ascii=False)
    path = tmp_path / "transcript.jsonl"
    path.write_text(f'{long}\n{TRANSCRIPT.read_text()}[]\n{{"type": "user", "mess')
    assert last_turns(path, 99) == last_turns(TRANSCRIPT, 99)
    assert [turn["text"] for turn in last_turns(path, 2)] == ["yes, go ahead", "stop"]


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("<system-reminder>\nBe brief.\n</system-reminder>\nstop", "stop"),
        ("<bash-input>ls</bash-input>", ""),
        ("<div>this tag is never closed", "<div>this tag is never closed"),
        ("why is <task-notification> in my log?", "why is <task-notification> in my log?"),
    ],
)
def test_the_person_s_own_markup_stays(prompt, typed):
    assert typed_text(prompt) == typed


@pytest.mark.parametrize(
    "entry",
    [
        {"type": "user", "message": "stop"},
        {"type": "user", "message": {"content": [7, {"type": "text", "text": None}]}},
        {"type": "attachment", "attachment": None},
        {
            "type": "attachment",
            "attachment": {"type": "queued_command", "commandMode": "bash", "prompt": "ls"},
        },
        {"type": "assistant", "message": {"model": "<synthetic>", "content": "No response requested."}},
    ],
)
def test_an_entry_of_another_shape_is_no_turn(entry):
    assert transcript_turn(entry) is None


def test_it_imports_only_the_standard_library():
    program = (
        "import sys; before = set(sys.modules); import turnout.formats.logs.claude_code\n"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["turnout"]
