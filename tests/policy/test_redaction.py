"""`verdict_text = false`."""

import json

import pytest
from jsonschema import Draft7Validator

from tests.support.commands import json_lines, parsed, turnout
from tests.support.messages_api import MessagesApi, assessment
from turnout.resources import shipped_folder

SCHEMA = Draft7Validator(json.loads((shipped_folder("schemas") / "verdict.schema.json").read_text()))
LINES = [
    (
        "user",
        "fix the zebra crash in src/zebra.py and then add tests for the zebra, but don't touch zebra.db",
    ),
    ("assistant", "Fixed. Shall I document the zebra?"),
    ("user", "yes, go ahead"),
    ("user", 'the "zebra"\nthing'),
    ("user", "zebra"),
    ("user", "stop, the zebra is wrong"),
    ("user", "what does the zebra do?"),
]
TURNS = json_lines(
    {"thread_id": "t", "requester": "ann", "role": role, "text": text, "metadata": {"channel": "7"}}
    for role, text in LINES
)
SAME = ("id", "requester", "metadata", "route", "act", "confidence", "interrupts", "refers_to", "stages")


@pytest.mark.parametrize("clarifier", ["off", "gate"])
def test_no_word_is_left_and_every_decision_is_the_same(clarifier, monkeypatch):
    settings = {"clarifier": clarifier, "compound_dispatch": True, "min_confidence": 0.8}
    with MessagesApi(clarify=assessment(0.2, "Which zebra?", rationale="A zebra.")) as api:
        for name, value in api.environment.items():
            monkeypatch.setenv(name, value)
        full, bare = (turnout("classify", stdin=TURNS, verdict_text=it, **settings) for it in (True, False))
    assert any("zebra" in question for it in parsed(full.stdout) for question in it["questions"])
    assert "zebra" not in bare.stdout.lower()
    for before, after in zip(parsed(full.stdout), parsed(bare.stdout), strict=True):
        SCHEMA.validate(after)
        assert [after[name] for name in SAME] == [before[name] for name in SAME]
        assert all(after["questions"])


def test_replay_and_eval_say_why_they_cannot_use_such_a_verdict():
    verdict = parsed(turnout("classify", stdin=TURNS, verdict_text=False).stdout)[0]
    labelled = json_lines([verdict | {"label": {"act": "question"}}])
    for command in ("replay", "eval"):
        result = turnout(command, "-", stdin=labelled)
        assert result.exit_code and "verdict_text = false" in result.stderr
