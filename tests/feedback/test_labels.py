import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import turnout
from turnout.evaluation.labelled import read_examples
from turnout.feedback import labels as module
from turnout.feedback.corrections import Correction
from turnout.feedback.labels import LabelFile, LabelsError
from turnout.formats.times import from_milliseconds


@pytest.fixture(scope="module")
def router():
    return turnout.Router()


@pytest.fixture
def verdict(router):
    return lambda text, **fields: json.loads(turnout.encode_verdict(router.route({"text": text, **fields})))


@pytest.fixture
def labels(tmp_path):
    return LabelFile(turnout.Settings(data_dir=tmp_path / "data"))


def said(record, act, work_type=None, *, at=1, source="feedback"):
    return Correction(record["id"], act, work_type, None, source, from_milliseconds(at)), record


def as_eval_reads(labels):
    return [(example.turn.text, str(example.label)) for example in read_examples(labels.path)]


def test_the_latest_correction_is_the_verdicts_one_label(labels, verdict):
    record = verdict("fix the login crash")
    assert labels.add([said(record, "question")])
    assert labels.add([said(record, "request", "test", at=3)])
    assert not labels.add([said(record, "stop", at=2), said(record, "request", "test", at=4)])
    assert not labels.add([said(record, "stop", at=5, source="clarification")])
    assert as_eval_reads(labels) == [("fix the login crash", "request/test")]


def test_a_request_with_no_work_type_is_kept_and_is_no_label_yet(labels, verdict):
    record = verdict("stop")
    labels.add([said(record, "request")])
    assert (as_eval_reads(labels), labels.read()[record["id"]].correction.act) == ([], "request")


def test_a_choice_does_not_label_a_turn_that_said_too_little(labels, verdict):
    assert not labels.add([said(verdict("what?") | {"act": "unclear"}, "stop", source="clarification")])


def test_only_the_newest_labels_from_answers_are_kept(labels, verdict, monkeypatch):
    monkeypatch.setattr(module, "MAX_FROM_CLARIFICATIONS", 1)
    labels.add([said(verdict("stop"), "stop")])
    labels.add([said(verdict(f"fix the {it} crash"), "request", source="clarification") for it in "ab"])
    assert [text for text, _ in as_eval_reads(labels)] == ["stop", "fix the b crash"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_persons_own_lines_are_kept_as_an_editor_saved_them(labels, verdict, encoding):
    own = ["# Ours", "", '{"text": "arrête",  "label": {"act": "stop"}}']
    labels.path.parent.mkdir()
    labels.path.write_bytes("\r\n".join(own).encode(encoding))
    labels.add([said(verdict("thanks"), "remark")])
    assert labels.path.read_text(encoding="utf-8").splitlines()[:3] == own
    assert as_eval_reads(labels) == [("arrête", "stop"), ("thanks", "remark")]


def test_a_damaged_file_is_named_and_left_alone(labels, verdict):
    labels.path.parent.mkdir()
    labels.path.write_text('\n{"text": "cut')
    with pytest.raises(LabelsError, match="line 2"):
        labels.add([said(verdict("stop"), "stop")])
    assert labels.path.read_text() == '\n{"text": "cut'


def test_an_interrupted_write_loses_no_label(labels, verdict, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    labels.add([said(verdict("stop"), "stop")])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", interrupt)
        labels.add([said(verdict("thanks"), "remark")])
    labels.add([said(verdict("why?"), "question")])
    assert as_eval_reads(labels) == [("stop", "stop"), ("why?", "question")]


def test_writers_at_the_same_time_lose_no_label(labels, verdict):
    corrections = [[said(verdict("stop", turn_id=number), "stop")] for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(labels.add, corrections))
    assert len(as_eval_reads(labels)) == 8


def test_erasing_takes_the_requesters_lines_and_those_that_may_quote_them(labels, verdict):
    records = [
        verdict("fix the zebra crash", thread_id="erased", requester="ann"),
        *(verdict("thanks", thread_id="erased", turn_id=number, requester="bo") for number in range(3)),
        verdict("zebra", requester="ann"),
        verdict("stop", requester="bo"),
        verdict("why?", thread_id="other"),
    ]
    labels.add([said(record, "remark") for record in records])
    assert (labels.erase(requester="ann"), labels.erase(thread_id="other")) == (5, 1)
    assert as_eval_reads(labels) == [("stop", "remark")]
