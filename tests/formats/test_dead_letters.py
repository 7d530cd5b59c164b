import json

from jsonschema import validate

from turnout.domain.turn import Source
from turnout.formats import dead_letters
from turnout.formats.dead_letters import added_headers, dead_letter_headers, original_headers
from turnout.resources import shipped_folder

SCHEMA = json.loads((shipped_folder("schemas") / "dead-letter-headers.schema.json").read_text())
SOURCE = Source("chat.turns", 2, 41)


def test_the_headers_give_the_reason_and_the_place():
    added = added_headers(dead_letter_headers("no_text", "Add `text`.", SOURCE, -1))
    validate(added, SCHEMA)
    assert list(added.values()) == ["no_text", "Add `text`.", "chat.turns", "2", "41", "-1"]


def test_the_schema_lists_every_reason():
    assert tuple(SCHEMA["properties"][dead_letters.REASON]["enum"]) == dead_letters.REASONS


def test_the_largest_headers_fit_the_room_that_is_kept_for_them():
    headers = dead_letter_headers(
        "bad_field", "\ud800" + "😀" * 10_000, Source("t" * 249, 2**31, 2**63), 2**63
    )
    validate(added_headers(headers), SCHEMA)
    assert sum(len(name) + len(value) + 10 for name, value in headers) < dead_letters.HEADER_ROOM - 1_000


def test_a_letter_that_died_twice_shows_its_latest_reason_and_keeps_its_own_headers():
    own = [("traceparent", b"00"), ("empty", None)]
    headers = (
        own + dead_letter_headers("not_json", "", SOURCE, 0) + dead_letter_headers("no_text", "", SOURCE, 0)
    )
    assert added_headers(headers)[dead_letters.REASON] == "no_text"
    assert original_headers(headers) == own
