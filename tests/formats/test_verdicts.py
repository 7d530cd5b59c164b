import json

import pytest

from turnout import BadTurn, Router, Settings
from turnout.domain.digest import trace_hash
from turnout.formats.decoding import MAX_DEPTH, read_object
from turnout.formats.fields import MAX_ID_BYTES, MAX_METADATA_BYTES
from turnout.formats.verdicts import MIN_RECORD_BYTES, decode_verdict, encode_verdict, verdict_headers
from turnout.text.clip import clip

FIX = "fix the login crash"


def decide(**fields):
    return Router(Settings(compound_dispatch=True)).route({"text": FIX, **fields})


def test_a_verdict_reads_back_the_same_and_unknown_fields_are_ignored():
    verdict = decide(text=f"{FIX} and add a test", thread_id="t", metadata={"a": [1, 2.5, None]})
    fields = json.loads(encode_verdict(verdict))
    fields["added_later"] = fields["intent"]["added_later"] = 1
    assert decode_verdict(fields) == verdict


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"schema": "turnout.verdict.v2"}, "`schema`"),
        ({"route": "SECRET"}, "`route`"),
        ({"text": "\ud800"}, "UTF-8"),
    ],
)
def test_what_is_no_verdict_is_refused(change, hint):
    with pytest.raises(BadTurn, match=hint) as refusal:
        decode_verdict(json.loads(encode_verdict(decide())) | change)
    assert "SECRET" not in str(refusal.value)


def test_text_is_clipped_only_when_it_must_be_and_the_trace_hash_holds():
    verdict = decide(text=f"{FIX} " + "log line\n" * 100_000)
    whole = encode_verdict(verdict)
    assert encode_verdict(verdict, len(whole)) == whole
    cut = json.loads(encode_verdict(verdict, len(whole) - 1))
    assert (cut["text"], cut["text_truncated"]) == (clip(verdict.text), True)
    assert trace_hash(cut) == trace_hash(json.loads(whole)) == verdict.trace_hash


def test_the_deepest_metadata_that_is_accepted_can_be_written_and_read():
    metadata = {}
    for _ in range(MAX_DEPTH - 2):
        metadata = {"a": metadata}
    assert decode_verdict(read_object(encode_verdict(decide(metadata=metadata)))).metadata == metadata


@pytest.mark.parametrize("min_confidence", [0, 1])
def test_the_bulkiest_verdicts_fit_the_smallest_record_limit(min_confidence):
    """Every field at its cap, through a clarification, in characters that cost JSON six bytes each."""
    router = Router(Settings(compound_dispatch=True, min_confidence=min_confidence))
    wide, filler, room = "\x01" * MAX_ID_BYTES, "\x01" * 280, MIN_RECORD_BYTES - 4_096
    turn = {"thread_id": wide, "requester": wide, "repo": wide}
    turn["metadata"] = {"a": "x" * (MAX_METADATA_BYTES - 8)}
    mixed = f"fix the bug {filler}. add a test {filler}. don't push {filler}. why {filler}? "
    router.route({**turn, "role": "assistant", "text": filler * 10})
    for number, piece in enumerate([mixed, filler, filler, f"fix the crash {filler * 3}; "]):
        verdict = router.route({**turn, "turn_id": f"{number}{wide[1:]}", "text": piece * 1_000})
        assert len(encode_verdict(verdict)) > room >= len(encode_verdict(verdict, room))


def test_headers_follow_the_cloud_events_binding():
    verdict = decide(thread_id="t-1", sent_at="2026-01-01T00:00:00Z")
    assert dict(verdict_headers(verdict, b"00-abc")) == {
        "ce_specversion": b"1.0",
        "ce_id": verdict.id.encode(),
        "ce_source": b"/turnout",
        "ce_type": b"turnout.dispatch",
        "ce_subject": b"t-1",
        "ce_time": b"2026-01-01T00:00:00Z",
        "content-type": b"application/json",
        "traceparent": b"00-abc",
    }


def test_headers_leave_out_what_is_absent_or_unfit():
    names = dict(verdict_headers(decide(thread_id="a\nb"), b"x" * 100_000))
    assert not {"ce_subject", "ce_time", "traceparent"} & set(names)
