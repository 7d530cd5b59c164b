"""POST /v1/turns, on a server with no broker."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from jsonschema import Draft202012Validator

import turnout
from tests.support.server import running_server
from turnout.server.submissions import MAX_BATCH, MAX_HISTORY

FIX = "fix the login crash"
OFFER = {"role": "assistant", "text": "Shall I run the tests?"}
UNCLEAR = "hmm the other thing"


def test_the_verdict_is_the_one_that_the_python_api_gives(server, thread):
    turn = {
        "thread_id": thread,
        "turn_id": "7",
        "text": FIX,
        "sent_at": "2999-01-01T00:00:00Z",
        "repo": "a/b",
    }
    answer = server.post(turn)
    assert (answer.status, answer.headers["Content-Type"]) == (200, "application/json")
    assert answer.body == turnout.encode_verdict(turnout.Router().route(turn))


def test_an_assistants_turn_becomes_context(server, thread):
    assert server.post({**OFFER, "thread_id": thread}).status == 204
    verdict = server.verdict("yes, go ahead", thread_id=thread)
    assert (verdict["route"], [turn["text"] for turn in verdict["context"]]) == ("proceed", [OFFER["text"]])


def test_a_retry_gets_the_same_verdict_and_changes_nothing(server, thread):
    first = server.post({"thread_id": thread, "turn_id": "1", "text": FIX})
    server.verdict("stop", thread_id=thread, turn_id="2")
    retries = server.metric("turnout_http_retries_total")
    assert server.post({"thread_id": thread, "turn_id": "1", "text": FIX}).body == first.body
    assert server.metric("turnout_http_retries_total") == retries + 1
    assert [turn["text"] for turn in server.verdict("thanks", thread_id=thread)["context"]] == [FIX, "stop"]


def test_a_stop_under_a_used_id_does_not_get_the_old_dispatch(server, thread):
    server.verdict(FIX, thread_id=thread, turn_id="1")
    answer = server.post({"thread_id": thread, "turn_id": "1", "text": "stop"})
    assert answer.problem == (409, "id_reused", "turn_id")


def test_turns_with_no_id_are_not_retries_unless_a_header_says_so(server, thread):
    assert len({server.verdict(FIX, thread_id=thread)["id"] for _ in range(2)}) == 2
    bodies = {server.post({"text": FIX}, headers={"Idempotency-Key": thread}).body for _ in range(2)}
    assert len(bodies) == 1


def test_callers_who_pick_the_same_id_outside_a_thread_get_their_own_verdicts(server):
    assert [server.verdict(FIX, turn_id="1", requester=name)["requester"] for name in "ab"] == ["a", "b"]
    assert server.verdict("yes", turn_id="1", context=[])["context"] == []
    assert server.verdict("yes", turn_id="1", context=[OFFER])["route"] == "proceed"


def test_a_request_older_than_max_turn_age_is_asked_about(server):
    assert server.verdict(FIX, sent_at="2020-01-01T00:00:00Z")["route"] == "clarify"


def test_context_neither_reads_nor_changes_the_servers_thread(server, thread):
    server.verdict(FIX, thread_id=thread)
    verdict = server.verdict("yes, go ahead", thread_id=thread, context=[OFFER])
    assert (verdict["thread_id"], [turn["text"] for turn in verdict["context"]]) == (thread, [OFFER["text"]])
    assert [turn["text"] for turn in server.verdict("thanks", thread_id=thread)["context"]] == [FIX]


def test_a_callers_history_gives_the_verdict_that_the_servers_thread_would(server, thread):
    about = {"thread_id": thread, "requester": "u-9", "sent_at": "2999-01-01T00:00:00Z"}
    history = []
    for number, text in enumerate([FIX, "stop", UNCLEAR, "add a test for the cart"]):
        kept = server.verdict(text, turn_id=number, **about)
        assert server.verdict(text, turn_id=number, context=history, **about) == kept
        history.append({"text": text, "turn_id": number, "sent_at": about["sent_at"]})
    assert kept["inputs"]["open_clarification"]["request"] == UNCLEAR


def test_the_last_of_the_messages_is_the_turn(server):
    tool = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "ok"}]}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "assistant", "content": [{"type": "text", "text": OFFER["text"]}]},
        tool,
        {"role": "user", "content": "yes, go ahead"},
    ]
    verdict = server.post({"model": "any", "requester": "u-9", "messages": messages}).json
    assert (verdict["route"], verdict["requester"], verdict["thread_id"]) == ("proceed", "u-9", None)
    assert server.post({"messages": [*messages, tool]}).status == 204


def test_only_the_end_of_a_long_history_is_read(server):
    assert server.verdict("yes, go ahead", context=[None, *[OFFER] * MAX_HISTORY])["route"] == "proceed"


@pytest.mark.parametrize(
    ("body", "reason", "field"),
    [
        (b"", "not_json", None),
        (b"secret words", "not_json", None),
        ([{"text": FIX}], "not_object", None),
        ({"txt": "secret"}, "no_text", "text"),
        ({"text": 7}, "bad_field", "text"),
        ({"content": [7]}, "bad_field", "content"),
        ({"text": FIX, "role": "secret"}, "unknown_role", "role"),
        ({"text": FIX, "sent_at": "secret", "repo": []}, "bad_field", "repo"),
        ({"text": FIX, "turn_id": "x" * 513}, "too_large", "turn_id"),
        ({"text": FIX, "context": "secret"}, "bad_field", "context"),
        ({"text": FIX, "context": [OFFER, "secret"]}, "not_object", "context[1]"),
        ({"text": FIX, "context": [{"role": "secret", "text": ""}]}, "unknown_role", "context[0].role"),
        ({"text": FIX, "context": [], "messages": []}, "bad_field", "context"),
        ({"messages": []}, "no_text", "messages"),
        ({"messages": [OFFER, {"role": "user"}]}, "no_text", "messages[1].text"),
    ],
)
def test_a_bad_turn_names_its_field_and_is_not_quoted(server, body, reason, field):
    answer = server.post(body)
    assert answer.problem == (400, reason, field)
    assert b"secret" not in answer.body


def test_a_batch_is_decided_in_order_and_a_bad_turn_spoils_no_other(server, thread):
    yes = {"thread_id": thread, "turn_id": "2", "text": "yes, go ahead"}
    turns = [{**OFFER, "thread_id": thread}, {"text": 7}, yes, yes]
    offer, bad, first, again = server.post({"turns": turns}, "/v1/turns/batch").json["results"]
    assert (offer, bad["status"], bad["problem"]["field"]) == ({"status": 204}, 400, "text")
    assert (first["verdict"]["route"], again) == ("proceed", first)
    too_many = {"turns": [yes] * (MAX_BATCH + 1)}
    assert server.post(too_many, "/v1/turns/batch").problem == (413, "too_large", "turns")


def test_requests_and_answers_fit_the_openapi_document(server):
    document = server.get("/openapi.json").json
    assert ".schema.json" not in json.dumps(document)
    turns = [{"text": FIX}, {"text": UNCLEAR, "context": [OFFER]}, {"messages": [OFFER]}]
    operation = document["paths"]["/v1/turns/batch"]["post"]
    answer = server.post({"turns": [*turns, {}]}, "/v1/turns/batch").json
    for part, value in (
        (operation["requestBody"], {"turns": turns}),
        (operation["responses"]["200"], answer),
    ):
        schema = part["content"]["application/json"]["schema"]
        Draft202012Validator({**schema, "components": document["components"]}).validate(value)
    for path, operations in document["paths"].items():
        for method in operations:
            assert server.request(method.upper(), path, None, {}).status in (200, 400), path


def test_metrics_count_verdicts_and_requests_and_describe_no_partitions(server):
    stops = server.metric("turnout_verdicts_total", route="stop")
    server.verdict("stop", context=[{"text": "stop"}])
    assert server.metric("turnout_verdicts_total", route="stop") == stops + 1
    assert server.get("/no/such/path").problem == (404, "not_found", None)
    assert server.metric("turnout_http_requests_total", path="other", status="404") == 1
    assert server.metric("turnout_ready") is None


def test_retries_that_overlap_share_one_model_call(api, tmp_path):
    api.delay = 0.2
    turn = {"turn_id": "1", "text": "the login page crashes, so please sort that out", "context": [OFFER]}
    with (
        running_server(tmp_path, clarifier="off", normalizer_timeout=60) as server,
        ThreadPoolExecutor() as pool,
    ):
        answers = list(pool.map(server.post, [turn] * 3))
    assert {(answer.status, answer.body) for answer in answers} == {(200, answers[0].body)}
    (call,) = api.calls
    assert OFFER["text"] in call.message


def test_a_turn_that_cannot_be_stored_leaves_no_trace_and_can_be_sent_again(tmp_path):
    turn = {"thread_id": "t", "turn_id": "1", "text": FIX}
    with running_server(tmp_path) as server, closing(sqlite3.connect(tmp_path / "turnout.db")) as database:
        database.execute(
            "CREATE TRIGGER fail BEFORE INSERT ON verdicts BEGIN SELECT raise(ABORT, 'full'); END"
        )
        assert server.post(turn).problem == (503, "store_failed", None)
        database.execute("DROP TRIGGER fail")
        verdict = server.verdict(**turn)
    assert (verdict["route"], verdict["context"]) == ("dispatch", [])
