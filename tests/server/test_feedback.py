"""Corrections and review over HTTP, on a server with no broker."""

import pytest

from tests.support.server import running_server
from tests.support.worker import wait_for
from turnout.evaluation.labelled import read_examples
from turnout.server.store import erase
from turnout.settings import Settings


@pytest.fixture
def server(tmp_path):
    with running_server(tmp_path) as client:
        yield client


def correct(server, verdict, **fields):
    return server.post({"verdict_id": verdict["id"], **fields}, "/v1/feedback")


def test_the_latest_correction_becomes_a_label_with_its_context_and_is_counted_once(server, tmp_path):
    verdict = server.verdict("fix the login crash", context=[{"role": "assistant", "text": "Hello."}])
    for fields in ({"work_type": "test"}, {"work_type": "test"}, {"act": "stop", "sent_at": "2020-01-01"}):
        answer = correct(server, verdict, **fields)
        assert answer.json == {"label": {"act": "request", "work": ["test"]}, "sent": False}
    (example,) = read_examples(tmp_path / "labels.jsonl")
    assert (str(example.label), [turn.text for turn in example.context]) == ("request/test", ["Hello."])
    assert server.metric("turnout_feedback_total") == 1
    assert server.metric("turnout_feedback_total", route="dispatch", outcome="wrong_work_type") == 1


def test_a_correction_that_cannot_be_kept_says_why(server, tmp_path):
    verdict = server.verdict("stop")
    assert correct(server, {"id": "0123"}, act="stop").problem == (404, "no_such_verdict", "verdict_id")
    assert correct(server, verdict, work_type="tets").problem == (400, "bad_field", "work_type")
    (tmp_path / "labels.jsonl").write_text("{")
    assert correct(server, verdict, act="stop").problem == (503, "store_failed", None)


def test_review_offers_the_corrected_first_and_never_the_reviewed(server):
    stop, fix, thanks = map(server.verdict, ["stop", "fix the login crash", "thanks"])
    correct(server, stop, act="request")
    correct(server, thanks, act="remark", source="review")
    first, second = server.get("/v1/review").json["items"]
    assert first == {"verdict": stop, "proposed": None, "corrected": True}
    assert second == {"verdict": fix, "proposed": {"act": "request", "work_type": "fix"}, "corrected": False}


def test_an_answer_to_a_question_is_a_label_that_erasure_reaches(tmp_path):
    with running_server(tmp_path, min_confidence=1) as server:
        for text in ("clean up the cart tests", "the first"):
            settled = server.verdict(text, thread_id="t", requester="ann")
        wait_for((tmp_path / "labels.jsonl").exists)
    (example,) = read_examples(tmp_path / "labels.jsonl")
    assert (example.turn.text, example.label.act) == ("clean up the cart tests", settled["act"])
    assert erase(Settings(data_dir=tmp_path), requester="ann").labels == 1
    assert read_examples(tmp_path / "labels.jsonl") == []
