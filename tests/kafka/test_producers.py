"""No record can crash the worker, stall it or spoil later turns."""

import gzip
import json
import random

import pytest
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.record._crc32c import crc as crc32c
from jsonschema import validate

from tests.kafka import clients
from tests.kafka.clients import blocking, context_ids, ids, send, turn, verdicts
from tests.support.brokers import unique
from tests.support.worker import Deployment, Worker
from turnout.formats import dead_letters
from turnout.resources import shipped_folder

LIMIT = 1_048_588
CRC_AT, CRC_END = 17, 21


@pytest.fixture(scope="module")
def worker(broker):
    deployment = Deployment(broker.bootstrap_servers)
    with Worker(deployment, partitions=1, sabotage=["--fail-on", "kryptonite"]) as running:
        yield running.wait_until_ready()
        assert running.metric("turnout_recoveries_total") == 0


@pytest.fixture
def thread():
    return unique("thread")


def decided(worker, thread):
    return [verdict for verdict in verdicts(worker) if verdict["thread_id"] == thread]


def dead_letter_of(worker, receipt):
    verdicts(worker)
    letters = clients.read(worker.deployment, worker.deployment.dead)
    (letter,) = (it for it in letters if dict(it.headers)[dead_letters.OFFSET] == b"%d" % receipt.offset)
    return letter, dead_letters.added_headers(letter.headers)


def schema(name):
    return json.loads((shipped_folder("schemas") / f"{name}.schema.json").read_text())


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_compressed_batches_are_read(worker, thread, codec):
    send(worker.deployment, clients.numbered(range(20), thread), compression_type=codec)
    clients.assert_each_once_in_context(decided(worker, thread), 20)


def test_turns_in_an_aborted_transaction_are_not_read_and_leave_no_lag(worker, thread):
    @blocking
    async def produce():
        async with clients.producer(worker.deployment, transactional_id=thread) as client:
            for number, keep in enumerate([True, False, True, False]):
                await client.begin_transaction()
                await client.send_and_wait(worker.deployment.turns, **turn("fix it", str(number), thread))
                await (client.commit_transaction() if keep else client.abort_transaction())

    produce()
    assert ids(decided(worker, thread)) == [0, 2]
    worker.wait_for_metric("turnout_lag", 0)


def test_a_turn_id_sent_again_gets_no_second_verdict_unless_in_another_thread(worker, thread):
    send(worker.deployment, clients.numbered([0, 1, 0, 2, 1], thread) + clients.numbered([0], f"{thread}+"))
    clients.assert_each_once_in_context(decided(worker, thread), 3)
    assert ids(decided(worker, f"{thread}+")) == [0]


def test_turns_with_no_thread_each_get_a_verdict_and_no_context(worker, thread):
    send(worker.deployment, [{"value": json.dumps({"text": thread}).encode()}] * 2)
    first, second = (verdict for verdict in verdicts(worker) if verdict["text"] == thread)
    assert first["id"] != second["id"]
    assert second["context"] == []


def test_an_unreadable_record_is_dead_lettered_whole_and_its_thread_goes_on(worker, thread):
    bad = {"key": thread.encode(), "value": b"\xff{", "headers": [("a", b"1"), ("a", None), ("", b"\xff")]}
    _, receipt, _ = send(worker.deployment, [turn("fix it", "0", thread), bad, turn("stop", "1", thread)])
    letter, added = dead_letter_of(worker, receipt)
    assert (letter.key, letter.value) == (bad["key"], bad["value"])
    assert dead_letters.original_headers(letter.headers) == bad["headers"]
    assert (added[dead_letters.REASON], added[dead_letters.TOPIC]) == ("not_json", worker.deployment.turns)
    validate(added, schema("dead-letter-headers"))
    clients.assert_each_once_in_context(decided(worker, thread), 2)


def test_a_failure_while_deciding_dead_letters_that_turn_alone_and_logs_no_text(worker, thread):
    turns = [turn("fix it", "0", thread), turn("fix kryptonite", "1", thread), turn("stop", "2", thread)]
    _, added = dead_letter_of(worker, send(worker.deployment, turns)[1])
    assert added[dead_letters.REASON] == "internal_error"
    assert [context_ids(verdict) for verdict in decided(worker, thread)] == [[], [0]]
    assert "ValueError at" in worker.log
    assert "kryptonite" not in worker.log


@pytest.mark.parametrize("codec", [None, "gzip"])
def test_a_header_key_that_is_not_utf8_stops_nothing(worker, thread, codec, monkeypatch):
    build = BatchBuilder._build

    def build_damaged(self):
        batch = bytes(build(self))
        head, body = bytearray(batch[:61]), batch[61:].replace(b"SPOILT", b"\xff\xfeOILT")
        if codec:
            head[22], body = head[22] | 1, gzip.compress(body)
        head[8:12] = (len(head) + len(body) - 12).to_bytes(4)
        head[CRC_AT:CRC_END] = crc32c(bytes(head[CRC_END:]) + body).to_bytes(4)
        return bytes(head) + body

    records = clients.numbered(range(4), thread)
    records[1]["headers"] = [("SPOILT", b"1")]
    records.insert(3, {"value": b"?", "headers": [("SPOILT", b"2")]})
    with monkeypatch.context() as patch:
        patch.setattr(BatchBuilder, "_build", build_damaged)
        receipts = send(worker.deployment, records)
    clients.assert_each_once_in_context(decided(worker, thread), 4)
    assert dead_letter_of(worker, receipts[3])[0].headers[0] == ("\ufffd\ufffdOILT", b"2")


def test_a_turn_as_large_as_the_broker_allows_gets_a_verdict_that_fits(worker, thread):
    room = LIMIT - 130 - len(turn("", "0", thread)["value"])
    send(
        worker.deployment, [turn(("fix the crash " * 80_000)[:room], "0", thread), turn("stop", "1", thread)]
    )
    large, following = decided(worker, thread)
    assert large["text_truncated"]
    assert context_ids(following) == [0]


def test_a_dead_letter_as_large_as_the_broker_allows_is_kept_whole(worker):
    value = random.Random(0).randbytes(LIMIT - 80)
    (receipt,) = send(worker.deployment, [{"value": value}])
    assert dead_letter_of(worker, receipt)[0].value == value


def test_a_dead_letter_that_fitted_only_compressed_is_kept_whole(worker):
    value = b"not JSON " * 500_000
    (receipt,) = send(worker.deployment, [{"value": value}], compression_type="gzip")
    assert dead_letter_of(worker, receipt)[0].value == value


def test_a_dead_letter_too_large_for_an_operators_topic_is_cut_and_says_so(deployment):
    clients.create(deployment, deployment.dead, max_message_bytes=600_000)
    value = random.Random(0).randbytes(900_000)
    (receipt,) = send(deployment, [{"key": b"k", "value": value}])
    with Worker(deployment) as worker:
        letter, added = dead_letter_of(worker, receipt)
    assert len(letter.value) > 500_000
    assert value.startswith(letter.value)
    assert added[dead_letters.TRUNCATED] == "true"
    validate(added, schema("dead-letter-headers"))


def test_all_that_was_written_to_the_state_topic_fits_its_schema(worker, thread):
    send(worker.deployment, [turn("hm", "0", thread), turn("Shall I?", "1", thread, role="assistant")])
    verdicts(worker)
    records = clients.read(worker.deployment, worker.deployment.state)
    assert len({record.key for record in records}) > 1
    for record in records:
        validate(json.loads(record.value), schema("thread-state"))
