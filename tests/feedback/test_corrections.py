import json
from dataclasses import replace

import pytest
from jsonschema import Draft7Validator

import turnout
from turnout.feedback.corrections import BadCorrection, encode_correction, from_answer, read_correction
from turnout.resources import shipped_folder

WORK_TYPES = ("fix", "test", "incident")
SCHEMA = Draft7Validator(json.loads((shipped_folder("schemas") / "feedback.schema.json").read_text()))


def read(**fields):
    return read_correction({"verdict_id": "v", **fields}, WORK_TYPES, 1_000)


@pytest.mark.parametrize(
    ("fields", "reading"),
    [
        ({"act": "question"}, ("question", None)),
        ({"act": " Answer ", "work_type": ""}, ("question", None)),
        ({"work_type": "Incident"}, ("request", "incident")),
        ({"act": "dispatch"}, ("request", None)),
    ],
)
def test_an_act_its_route_or_a_teams_work_type_is_read(fields, reading):
    correction = read(**fields)
    assert (correction.act, correction.work_type) == reading


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({}, "act"),
        ({"act": "stop", "verdict_id": None}, "verdict_id"),
        ({"act": ["stop"]}, "act"),
        ({"work_type": "feature"}, "work_type"),
        ({"act": "stop", "work_type": "fix"}, "work_type"),
        ({"act": "stop", "by": {}}, "by"),
        ({"act": "stop", "sent_at": "soon"}, "sent_at"),
        ({"act": "stop", "source": "clarification"}, "source"),
        ({"act": "stop", "was": {"route": [], "act": "stop"}}, "was"),
    ],
)
def test_a_bad_correction_names_its_field(fields, field):
    with pytest.raises(BadCorrection) as raised:
        read(**fields)
    assert raised.value.field == field


def test_a_time_in_the_future_cannot_outrank_later_corrections():
    assert read(act="stop", sent_at="2999-01-01T00:00:00Z").sent_at == read(act="stop").sent_at


def test_what_is_sent_fits_the_schema_and_reads_back():
    sent = read(act="request", by="ann").about(turnout.classify("fix the login crash"))
    fields = json.loads(encode_correction(sent))
    assert (sent.work_type, sent.agreement(sent.was)) == ("fix", "confirmed")
    assert read(**fields) == sent
    for example in (fields, *SCHEMA.schema["examples"]):
        SCHEMA.validate(example)
        assert read(**example).verdict_id == example["verdict_id"]


def test_only_an_answer_that_chooses_an_offered_reading_labels_the_first_turn():
    router = turnout.Router(turnout.Settings(min_confidence=1))
    asked, answer = (
        router.route({"thread_id": "t", "turn_id": text, "text": text})
        for text in ("clean up the cart tests", "the second")
    )
    chosen, label = answer.inputs.open_clarification.options[1], from_answer(answer)
    assert (label.verdict_id, label.act, label.work_type) == (asked.id, chosen.act, chosen.work_type)
    assert from_answer(asked) is None
    assert from_answer(replace(answer, act="stop", intent=None)) is None
