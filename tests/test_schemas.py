import json
import typing
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType

import pytest
from jsonschema import Draft7Validator

from tests.support.asyncapi import asyncapi_schema
from tests.support.commands import json_lines, parsed, turnout
from tests.support.messages_api import MessagesApi, assessment
from turnout import BadTurn, Router, Verdict
from turnout.domain.kinds import ROUTES
from turnout.formats.turns import turn_from_mapping
from turnout.formats.verdicts import verdict_headers
from turnout.resources import DATA, shipped_folder

SCHEMAS = shipped_folder("schemas")
TRAINING = Path(__file__).parents[1] / "training"


def load(name):
    return json.loads((SCHEMAS / name).read_text())


TURN, VERDICT = Draft7Validator(load("turn.schema.json")), Draft7Validator(load("verdict.schema.json"))


@pytest.fixture(scope="module")
def turns():
    paths = [*sorted(DATA.glob("demo-*.jsonl")), TRAINING / "acts.jsonl", TRAINING / "languages.jsonl"]
    return [turn for path in paths for turn in parsed(path.read_text())[:100]]


@pytest.mark.parametrize("name", sorted(path.name for path in SCHEMAS.glob("*.schema.json")))
def test_each_schema_is_itself_valid(name):
    Draft7Validator.check_schema(load(name))


def test_real_turns_and_their_verdicts_are_valid(turns):
    result = turnout("classify", "--recorded-rewrites", stdin=json_lines(turns), compound_dispatch=True)
    verdicts = parsed(result.stdout)
    assert {verdict["route"] for verdict in verdicts} == set(ROUTES)
    assert any(verdict["steps"] for verdict in verdicts)
    assert any(verdict["inputs"]["open_clarification"] for verdict in verdicts)
    for turn in turns:
        TURN.validate(turn)
    for verdict in verdicts:
        VERDICT.validate(verdict)


def test_verdicts_that_the_clarifier_had_a_part_in_are_valid(monkeypatch):
    turns = [{"thread_id": "a", "text": f"fix the login crash {number}"} for number in range(3)]
    replies = iter(["500", assessment(0.4, "Which page?"), assessment(0.99)])
    with MessagesApi(clarify=lambda call: next(replies)) as api:
        for name, value in api.environment.items():
            monkeypatch.setenv(name, value)
        verdicts = parsed(turnout("classify", stdin=json_lines(turns), clarifier="gate").stdout)
    assert [verdict["inputs"]["assessment"]["confidence"] for verdict in verdicts] == [0, 0.4, 0.99]
    for verdict in verdicts:
        VERDICT.validate(verdict)


@pytest.mark.parametrize(
    "change",
    [{"route": "note"}, {"task": None}, {"confidence": 1.5}, {"questions": ["Why?"]}, {"intent": None}],
)
def test_the_schema_refuses_a_verdict_that_contradicts_itself(change):
    (verdict,) = parsed(turnout("classify", stdin='{"text": "fix the login crash"}').stdout)
    assert VERDICT.is_valid(verdict)
    assert not VERDICT.is_valid(verdict | change)


def differences(kind, schema, place):
    """Where a type's fields or closed sets are not the schema's."""
    schema = (schema.get("anyOf") or [schema])[0]
    if reference := schema.get("$ref") or schema.get("allOf", [{}])[0].get("$ref"):
        schema = VERDICT.schema["definitions"][reference.rpartition("/")[2]]
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, UnionType):
        yield from differences(next(each for each in arguments if each is not NoneType), schema, place)
    elif origin is tuple:
        yield from differences(arguments[0], schema["items"], place)
    elif origin is typing.Literal and not place.endswith(".role"):  # Only two roles become context.
        yield from (f"{place}: {word}" for word in set(arguments) ^ (set(schema["enum"]) - {None}))
    elif is_dataclass(kind):
        names, hints = {field.name for field in fields(kind)}, typing.get_type_hints(kind)
        yield from (f"{place}.{name}" for name in names ^ set(schema["properties"]))
        for name in names & set(schema["properties"]):
            yield from differences(hints[name], schema["properties"][name], f"{place}.{name}")


def test_the_verdict_schema_has_exactly_the_fields_and_words_that_the_code_has():
    assert list(differences(Verdict, VERDICT.schema, "verdict")) == []


@pytest.mark.parametrize("turn", [*TURN.schema["examples"], {"text": "", "role": " Human ", "turn_id": 7}])
def test_the_reader_takes_what_the_turn_schema_allows(turn):
    TURN.validate(turn)
    assert turn_from_mapping(turn).role in ("user", "assistant")


@pytest.mark.parametrize(
    "change",
    [
        {"text": None},
        {"text": 7},
        {"role": "robot"},
        {"turn_id": 1.5},
        {"metadata": "x"},
        {"repo": "x" * 513},
    ],
)
def test_the_turn_schema_refuses_what_the_reader_refuses(change):
    assert not TURN.is_valid({"text": "hi"} | change)
    with pytest.raises(BadTurn):
        turn_from_mapping({"text": "hi"} | change)


def with_files_inlined(node, document):
    """Also fails on a reference that leads nowhere."""
    if not isinstance(node, dict):
        return node
    reference = node.get("$ref", "")
    if reference.startswith("./"):
        return load(reference)
    for step in reference.split("/")[1:]:
        document = document[step]
    return node if reference else {name: with_files_inlined(it, document) for name, it in node.items()}


def test_the_asyncapi_document_is_valid_and_covers_every_schema():
    validator, document = Draft7Validator(asyncapi_schema()), load("asyncapi.json")
    whole = with_files_inlined(document, document)
    validator.validate(document)
    validator.validate(whole)
    for path in SCHEMAS.glob("*.schema.json"):
        assert f'"./{path.name}"' in json.dumps(document)
    whole["operations"]["readTurns"]["action"] = "subscribe"
    assert not validator.is_valid(whole)


def test_the_asyncapi_document_describes_a_verdict_s_real_headers():
    verdict = Router().route({"text": "stop", "thread_id": "a", "sent_at": "2026-01-01T00:00:00Z"})
    headers = {name: value.decode() for name, value in verdict_headers(verdict, b"00-abc")}
    schema = load("asyncapi.json")["components"]["messages"]["verdict"]["headers"]
    Draft7Validator(schema).validate(headers)
    assert set(headers) == set(schema["properties"])
    assert schema["properties"]["ce_type"]["enum"] == [f"turnout.{route}" for route in ROUTES]
