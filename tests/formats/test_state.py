import json
from pathlib import Path

import pytest
from jsonschema import validate

from turnout.domain.thread import Clarification, ContextTurn, Exchange, Option, Thread
from turnout.formats import state
from turnout.formats.state import Position, ThreadState, UnreadableState
from turnout.resources import shipped_folder

FIXTURE = json.loads((Path(__file__).parents[1] / "fixtures" / "state-v1.json").read_text())
SCHEMA = json.loads((shipped_folder("schemas") / "thread-state.schema.json").read_text())

POSITION = Position("0123456789abcdef0123456789abcdef", 43, 1_700_000_000_000)
THREAD = ThreadState(
    offset=42,
    time_ms=1_700_000_000_000,
    thread=Thread(
        context=(
            ContextTurn("assistant", None, "6", "Shall I go on?"),
            ContextTurn("user", "u-9", "7", "ça"),
        ),
        recent_turns=("u:5", "a:6", "u:7"),
        last_dispatch="an-earlier-verdict",
        clarification=Clarification(
            request="the login thing",
            turn_id="5",
            requester="u-9",
            exchanges=(Exchange(("What about it?",), "ça"),),
            questions=("Fix it, or explain it?",),
            options=(Option("request", "fix"), Option("question", None)),
            work_type="fix",
            offer="Shall I go on?",
        ),
    ),
)


def test_every_version_reads_format_1():
    assert state.decode_position(json.dumps(FIXTURE["position"]).encode()) == POSITION
    assert state.decode_thread_state(json.dumps(FIXTURE["thread:t-42"]).encode()) == THREAD
    assert list(FIXTURE) == [state.POSITION_KEY.decode(), state.thread_key("t-42").decode()]


@pytest.mark.parametrize(
    ("record", "decode"), [(THREAD, state.decode_thread_state), (POSITION, state.decode_position)]
)
def test_what_is_written_fits_the_schema_and_is_read_back(record, decode):
    encoded = state.encode_state(record)
    validate(json.loads(encoded), SCHEMA)
    assert decode(encoded) == record


@pytest.mark.parametrize("thread_id", ["position", "", "thread:", "чат\0"])
def test_no_thread_id_can_be_taken_for_another_key(thread_id):
    assert state.thread_key(thread_id) != state.POSITION_KEY
    assert state.thread_id_of(state.thread_key(thread_id)) == thread_id


@pytest.mark.parametrize("number", [2, 10])
def test_a_newer_format_is_refused_even_if_it_could_be_read(number):
    newer = state.encode_state(THREAD).replace(b'"format":1', b'"format":%d' % number)
    with pytest.raises(UnreadableState, match=f"a newer version wrote it, in format {number}"):
        state.decode_thread_state(newer)


@pytest.mark.parametrize(
    "value", [b"", b"zanzibar", b'["zanzibar"]', b'{"format":1,"thread":"zanzibar"}', b'{"format":1,zanzibar']
)
def test_a_damaged_state_is_refused_without_being_quoted(value):
    with pytest.raises(UnreadableState) as caught:
        state.decode_thread_state(value)
    assert "zanzibar" not in str(caught.value)
