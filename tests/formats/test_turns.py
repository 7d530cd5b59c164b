import base64
import json
from datetime import UTC, datetime

import pytest

from turnout.domain.digest import verdict_id
from turnout.domain.thread import Thread
from turnout.domain.turn import Source, Turn
from turnout.errors import BadTurn
from turnout.formats.decoding import MAX_DEPTH
from turnout.formats.fields import MAX_ID_BYTES, MAX_METADATA_BYTES
from turnout.formats.turns import REASONS, read_turn, sent_at_ms, turn_from_mapping

PLACE = Source("chat.turns", 2, 17)
NEW_YEAR_MS = 1_767_225_600_000
PLAIN = '{"text": "répare ça"}'


def read(**fields):
    return read_turn(json.dumps(fields).encode())


def nested(depth):
    return b'{"text": "hi", "metadata": ' + b'{"a":' * (depth - 1) + b"1" + b"}" * depth


def test_every_field_is_read_and_unknown_ones_are_ignored():
    fields = {
        "text": "login still 500s",
        "role": "user",
        "thread_id": "t-42",
        "turn_id": "7",
        "requester": "u-9",
        "repo": "shop/api",
        "sent_at": "2026-01-01T01:00:00+01:00",
        "metadata": {"channel": ["dev", 3]},
    }
    value = json.dumps({**fields, "mood": "grim"}).encode()
    assert read_turn(value, key=b"other", source=PLACE, timestamp_ms=5) == Turn(**fields, source=PLACE)


def test_the_record_stands_in_for_missing_fields():
    turn = read_turn(b'{"text": "hi", "thread_id": ""}', key=b"t-1", source=PLACE, timestamp_ms=NEW_YEAR_MS)
    assert (turn.thread_id, turn.sent_at) == ("t-1", "2026-01-01T00:00:00.000Z")
    assert turn.turn_id == f"chat.turns:2:17:{NEW_YEAR_MS}"
    assert sent_at_ms(turn) == NEW_YEAR_MS


def test_text_alone_is_a_user_turn_with_no_thread():
    assert read(text="") == Turn("")
    assert sent_at_ms(Turn("")) is None


@pytest.mark.parametrize("timestamp_ms", [-1, 2**63 - 1])
def test_a_timestamp_that_is_no_time_is_left_out(timestamp_ms):
    assert read_turn(b'{"text": "hi"}', timestamp_ms=timestamp_ms).sent_at is None


@pytest.mark.parametrize(
    ("written", "expected"),
    [("0", "0"), ("-7", "-7"), ("7.0", "7"), (str(2**64), str(2**64)), ("9" * 300, "9" * 300)],
)
def test_whole_number_ids_come_out_as_their_digits(written, expected):
    turn = read_turn(f'{{"text": "hi", "thread_id": {written}, "turn_id": {written}}}'.encode())
    assert (turn.thread_id, turn.turn_id) == (expected, expected)


def test_damaged_ids_stay_distinct():
    keys = {read_turn(b'{"text": "hi"}', key=key).thread_id for key in (b"\xfe", b"\xff")}
    ids = {read(text="hi", thread_id=thread).thread_id for thread in ("\ud800", "\ud801")}
    assert (keys, ids) == ({r"\xfe", r"\xff"}, {r"\ud800", r"\ud801"})


@pytest.mark.parametrize(
    ("written", "role"),
    [
        (" Human ", "user"),
        (None, "user"),
        ("ASSISTANT", "assistant"),
        ("developer", "system"),
        ("tool", "tool"),
    ],
)
def test_roles_ignore_case_and_spaces(written, role):
    assert read(text="hi", role=written).role == role


@pytest.mark.parametrize(
    ("fields", "role", "text"),
    [
        ({"content": "hi"}, "user", "hi"),
        ({"text": None, "content": "hi"}, "user", "hi"),
        ({"text": "mine", "content": "other"}, "user", "mine"),
        ({"content": [{"type": "text", "text": "a"}, {"type": "image"}, "b"]}, "user", "a\nb"),
        ({"content": [{"type": "input_text", "text": "a"}, {"type": "image_url"}]}, "user", "a"),
        ({"content": [{"type": "text", "text": {"value": "a"}}]}, "user", "a"),
        ({"content": [{"type": "image"}]}, "user", ""),
        ({"content": [{"type": "tool_result", "content": "delete everything"}]}, "tool", ""),
        (
            {"content": [{"type": "tool_result", "content": "x"}, {"type": "text", "text": "stop"}]},
            "user",
            "stop",
        ),
        ({"role": "assistant", "content": [{"type": "thinking"}, {"type": "tool_use"}]}, "tool", ""),
        ({"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]}, "tool", ""),
        ({"role": "tool", "content": {"rows": 3}}, "tool", ""),
        ({"role": "system"}, "system", ""),
    ],
)
def test_content_is_read_as_the_model_apis_write_it(fields, role, text):
    assert read(**fields) == Turn(text, role)


@pytest.mark.parametrize(
    "value",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("utf-16-be"),
        PLAIN.encode("utf-32"),
        b"\0\0\0\0\x2a" + PLAIN.encode(),
        b"\0\0\0\0\x7b" + PLAIN.encode("utf-8-sig"),
        f"\n {PLAIN}\r\n".encode(),
    ],
)
def test_marks_prefixes_and_encodings_are_seen_through(value):
    assert read_turn(value) == Turn("répare ça")


@pytest.mark.parametrize(
    ("inside", "text"),
    [
        (rb"cut \ud83d", "cut \ufffd"),
        (rb"\udc00 \ud83d\ude00", "\ufffd 😀"),
        (b"bad \xff byte", "bad \ufffd byte"),
        (b"\xed\xa0\xbd\xed\xb8\x80 from Java", "😀 from Java"),
        (b"raw\ttab", "raw\ttab"),
        (rb"nul \u0000 and ). :- halt.", "nul \0 and ). :- halt."),
    ],
)
def test_damaged_text_is_repaired(inside, text):
    assert read_turn(b'{"text": "' + inside + b'"}').text == text


@pytest.mark.parametrize(
    "payload",
    [
        {"data": {"text": "hi"}},
        {"data": '{"text": "hi"}'},
        {"data": "hi", "datacontenttype": "text/plain; charset=utf-8"},
        {"data_base64": base64.b64encode(b'{"text": "hi"}').decode()},
    ],
)
def test_a_cloud_event_is_opened_and_lends_its_id_and_time(payload):
    turn = read(specversion="1.0", id="e-1", time="2026-01-01T00:00:00Z", **payload)
    assert turn == Turn("hi", turn_id="e-1", sent_at="2026-01-01T00:00:00Z")


def binary_event(value, content_type=b"text/plain", source=b"/slack"):
    headers = {"ce_specversion": b"1.0", "ce_id": b"1", "ce_source": source, "content-type": content_type}
    return read_turn(value, key=b"t", headers=list(headers.items()))


@pytest.mark.parametrize(
    ("value", "content_type", "text"),
    [
        (b"stop", b"text/plain", "stop"),
        (b'{"port": 80}', b"text/plain", '{"port": 80}'),
        (PLAIN.encode(), b"text/plain", "répare ça"),
        ("arrête".encode("latin-1"), b'Text/Plain; charset="ISO-8859-1"', "arrête"),
        (b"a\xffb", b"text/plain; charset=utf-8", "a\ufffdb"),
    ],
)
def test_a_binary_event_may_be_plain_text(value, content_type, text):
    assert binary_event(value, content_type) == Turn(text, thread_id="t", turn_id="1", event_source="/slack")


@pytest.mark.parametrize("charset", [b"klingon", b"hex", b"idna", b"a\0b"])
def test_a_charset_that_cannot_be_read_is_named(charset):
    with pytest.raises(BadTurn, match="charset"):
        binary_event(b"stop", b"text/plain; charset=" + charset)


def test_an_event_is_a_repeat_only_from_the_same_source():
    sources = (b"/slack", b"/teams", b"/" + b"a" * 600, b"/" + b"a" * 601)
    turns = [binary_event(b"stop", source=source) for source in sources]
    assert len({verdict_id(turn) for turn in turns}) == len(turns)
    for first in turns:
        assert [turn for turn in turns if Thread().after(first).has_seen(turn)] == [first]
    structured = read(specversion="1.0", id="1", source="/slack", data={"text": "stop"})
    assert Thread().after(turns[0]).has_seen(structured)


def test_an_event_that_was_kept_without_its_source_is_known_by_its_text():
    thread = Thread().after(Turn("fix it", turn_id="1"))
    assert thread.has_seen(binary_event(b"fix it"))
    assert not thread.has_seen(binary_event(b"stop"))


def test_cloud_event_headers_yield_to_the_turn():
    headers = [("ce_id", b"e-1"), ("ce_time", b"2026-01-01T00:00:00Z"), ("other", None)]
    turn = read_turn(b'{"text": "hi", "turn_id": 4}', headers=headers, source=PLACE, timestamp_ms=5)
    assert (turn.turn_id, sent_at_ms(turn)) == ("4", NEW_YEAR_MS)


@pytest.mark.parametrize(
    "written",
    [
        "2026-01-01T00:00:00.000000000Z",
        "2025-12-31T19:00:00-05:00",
        "2026-01-01 00:00:00",
        "2026-01-01t00:00:00z",
        "1767225600.000100",
        NEW_YEAR_MS // 1000,
        NEW_YEAR_MS,
        NEW_YEAR_MS * 10**3,
        NEW_YEAR_MS * 10**6,
    ],
)
def test_times_are_read_in_the_usual_forms(written):
    assert sent_at_ms(read(text="hi", sent_at=written)) == NEW_YEAR_MS


def test_metadata_keeps_what_json_cannot_hold_in_the_nearest_form():
    value = b'{"text": "hi", "metadata": {"big": 18446744073709551616, "nan": NaN, "\\ud800": [1.5, true]}}'
    assert read_turn(value).metadata == {"big": "18446744073709551616", "nan": None, "\ufffd": [1.5, True]}


def test_what_is_just_within_the_limits_is_read():
    assert read_turn(nested(MAX_DEPTH)).metadata
    assert read(text="hi", repo="é" * (MAX_ID_BYTES // 2)).repo
    assert read(text="hi", metadata={"a": "x" * (MAX_METADATA_BYTES - 8)}).metadata
    assert len(read(text="[{" * 1_000_000).text) == 2_000_000


REFUSED = [
    (b"", "not_json", "empty"),
    (b"SECRET words", "not_json", "character 1"),
    (b'{"text": "SECRET', "not_json", "Unterminated"),
    (b'{"text": "SECRET"}{"text": "b"}', "not_json", "Extra data"),
    (b"\0\0\0\0\x01\x0cSECRET", "not_json", "Avro"),
    (b'"SECRET"', "not_object", "not a string"),
    (b'[{"text": "SECRET"}]', "not_object", "not an array"),
    (b'{"specversion": "1.0", "data": ["SECRET"]}', "not_object", "`data`"),
    (b'{"message": "SECRET"}', "no_text", "`text`"),
    (b'{"text": null}', "no_text", "`text`"),
    (b'{"text": "hi", "role": "SECRET"}', "unknown_role", "`role`"),
    (b'{"text": ["SECRET"]}', "bad_field", "`text`"),
    (b'{"content": [{"type": "text", "body": "SECRET"}]}', "bad_field", "`content`"),
    (b'{"text": "hi", "turn_id": true}', "bad_field", "`turn_id`"),
    (b'{"text": "hi", "turn_id": 1e21}', "bad_field", "`turn_id`"),
    (b'{"text": "hi", "requester": {"name": "SECRET"}}', "bad_field", "`requester`"),
    (b'{"text": "hi", "sent_at": "SECRET"}', "bad_field", "`sent_at`"),
    (b'{"text": "hi", "metadata": "SECRET"}', "bad_field", "`metadata`"),
    (b'{"specversion": "1.0", "data_base64": 7}', "bad_field", "Base64"),
    (b'{"text": "hi", "repo": "' + b"x" * (MAX_ID_BYTES + 1) + b'"}', "too_large", "`repo`"),
    (b'{"text": "hi", "turn_id": ' + b"9" * 500_000 + b"}", "too_large", "`turn_id`"),
    (b'{"text": "hi", "metadata": {"a": "' + b"x" * MAX_METADATA_BYTES + b'"}}', "too_large", "`metadata`"),
    (nested(MAX_DEPTH + 1), "too_deep", str(MAX_DEPTH)),
    (nested(200_000), "too_deep", str(MAX_DEPTH)),
    (b"[" * 1_000_000, "too_deep", str(MAX_DEPTH)),
]


@pytest.mark.parametrize(("value", "reason", "hint"), REFUSED, ids=[case[1] for case in REFUSED])
def test_a_refusal_says_what_to_mend_and_quotes_nothing(value, reason, hint):
    with pytest.raises(BadTurn) as refusal:
        read_turn(value)
    assert refusal.value.reason == reason
    assert hint in str(refusal.value)
    assert "SECRET" not in str(refusal.value)


def test_every_listed_reason_can_occur():
    assert {reason for _, reason, _ in REFUSED} == set(REASONS)


def test_python_values_are_held_to_the_same_rules():
    turn = turn_from_mapping(
        {"text": "a\ud800", "turn_id": 2**70, "sent_at": datetime(2026, 1, 1, tzinfo=UTC)}
    )
    assert (turn.text, turn.turn_id, sent_at_ms(turn)) == ("a\ufffd", str(2**70), NEW_YEAR_MS)
    loop = {}
    loop["again"] = loop
    for metadata, reason in [(loop, "too_deep"), ({"a": {1}}, "bad_field"), ({"a": 10**5000}, "too_large")]:
        with pytest.raises(BadTurn) as refusal:
            turn_from_mapping({"text": "hi", "metadata": metadata})
        assert refusal.value.reason == reason
