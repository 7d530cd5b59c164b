"""What a release stored, every later one must read. The fixtures are never edited."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from tests.support.commands import json_lines, parsed, turnout
from tests.support.deciding import verdict
from turnout.formats.outgoing import outgoing
from turnout.formats.verdicts import decode_verdict, encode_verdict
from turnout.resources import shipped_folder

FIXTURES = Path(__file__).parents[1] / "fixtures"
VERDICTS = parsed((FIXTURES / "verdicts-v1.jsonl").read_text())


@pytest.mark.parametrize("stored", VERDICTS, ids=lambda stored: stored["turn_id"])
def test_a_verdict_opens_whole_and_fits_the_schema(stored):
    assert stored.items() <= json.loads(encode_verdict(decode_verdict(stored))).items()
    Draft7Validator(json.loads((shipped_folder("schemas") / "verdict.schema.json").read_text())).validate(
        stored
    )


def test_replay_finds_no_verdict_altered():
    found = json.loads(turnout("replay", FIXTURES / "verdicts-v1.jsonl", "--json").stdout)
    assert (found["verdicts"], found["altered"], found["unreadable"]) == (len(VERDICTS), [], 0)


def test_a_dead_letter_can_be_fixed_and_put_back():
    stored = json.loads((FIXTURES / "dead-letter-v1.json").read_text())
    record = outgoing({**stored, "value": {"text": stored["value"]["txet"]}})
    assert (record.key, json.loads(record.value)["text"]) == (b"t-42", "fix the login crash")
    assert [name for name, _ in record.headers] == ["traceparent"]


def test_a_verdict_that_was_given_a_label_is_not_altered():
    labelled = json_lines({**stored, "label": {"act": "question"}} for stored in VERDICTS)
    assert json.loads(turnout("replay", "-", "--json", stdin=labelled).stdout)["altered"] == []


def test_settings_may_still_name_words_that_have_left_the_vocabulary():
    vocabulary = {"remove": ["sink"], "cues": {"errand": ["water the"]}}
    assert verdict("water the ferns", vocabulary=vocabulary).evidence.guards == ("off_topic",)
