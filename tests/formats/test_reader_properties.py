import json

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from turnout.domain.turn import Turn
from turnout.errors import BadTurn
from turnout.formats.splitting import split_objects
from turnout.formats.turns import REASONS, read_turn, sent_at_ms

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

FIELDS = ["text", "content", "role", "thread_id", "turn_id", "requester", "repo", "sent_at", "metadata"]
WORDS = [*FIELDS, "specversion", "data", "data_base64", "id", "time", "type", "tool_result", "assistant"]

strings = st.text(st.characters(exclude_categories=()), max_size=20) | st.sampled_from(WORDS)
times = st.datetimes().map(str) | st.integers(0, 10**20)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | strings | times
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(strings, inner), max_leaves=6)
records = st.builds(
    lambda text, others: {"text": text, **others},
    strings,
    st.dictionaries(st.sampled_from(WORDS), values, max_size=3),
)


def check_reading(value, key=None):
    """Either a listed refusal, or a turn that can be written and reads back the same."""
    try:
        turn = read_turn(value, key=key)
    except BadTurn as refusal:
        assert refusal.reason in REASONS
        assert str(refusal).isascii()
        return
    assert (sent_at_ms(turn) is None) == (turn.sent_at is None)
    assert read_turn(orjson.dumps(turn)) == turn


@seeded
@given(records, st.none() | st.binary(max_size=8))
def test_any_record_is_refused_with_a_reason_or_survives_a_round_trip(record, key):
    check_reading(json.dumps(record).encode(), key)


@seeded
@given(records, st.integers(0, 60), st.integers(0, 3), st.binary(max_size=3))
def test_so_is_any_damaged_record(record, at, lost, noise):
    value = json.dumps(record).encode()
    check_reading(value[:at] + noise + value[at + lost :])


@seeded
@given(st.text(), st.booleans())
def test_valid_text_is_never_changed(text, escaped):
    assert read_turn(json.dumps({"text": text}, ensure_ascii=escaped).encode()) == Turn(text)


@seeded
@given(st.lists(st.text('{}[]",:\\ a1', max_size=12), max_size=6))
def test_no_run_of_bad_lines_hides_the_good_line_after_it(lines):
    found = split_objects(f"{line}\n" for line in [*lines, '{"text": "good"}'])
    assert (len(lines) + 1, {"text": "good"}) in list(found)
