"""`turnout erase`, with a real broker and worker."""

from tests.kafka import clients
from tests.kafka.clients import send, turn, verdicts
from tests.support.commands import turnout
from tests.support.server import running_server
from tests.support.worker import Deployment


def erase(deployment, folder, *arguments):
    return turnout("erase", *arguments, data_dir=folder, **deployment.settings)


def states(deployment):
    """As compaction leaves them."""
    return b"".join(
        filter(None, {it.key: it.value for it in clients.read(deployment, deployment.state)}.values())
    )


def test_a_person_or_a_thread_is_erased_for_good_and_others_keep_their_context(broker, api, tmp_path):
    deployment = Deployment(broker.bootstrap_servers)
    clients.create(deployment, partitions=2)
    zebra = "fix the zebra crash in the login form"
    turns = [
        {**turn(zebra, "1", "alone", requester="ann"), "partition": 0},
        {**turn("Shall I test the zebra?", "2", "alone", role="assistant"), "partition": 0},
        {**turn("fix the cart crash", "1", "shared", requester="bo"), "partition": 1},
        {**turn("the zebra thing", "2", "shared", requester="ann"), "partition": 1},
        {**turn("fix the okapi crash", "1", "other", requester="cy"), "partition": 1},
    ]
    with clients.worker_with_model(deployment, api) as worker:
        send(deployment, turns)
        verdicts(worker)
        result = erase(deployment, tmp_path, "--requester", "ann")
        assert result.exit_code == 0
        assert "by the workers: 2" in result.stdout and deployment.dispatch in result.stdout
        assert [word in states(deployment) for word in (b"zebra", b"cart", b"okapi")] == [False, True, True]
        assert "by the workers: 1" in erase(deployment, tmp_path, "--thread", "other").stdout
        assert b"okapi" not in states(deployment)

        send(deployment, [turns[0], turn(zebra, "1", "new")])  # the first is still known for a repeat
        assert len(verdicts(worker)) == 5
        assert [call.text for call in api.calls].count(zebra) == 2  # no cache had it
        assert worker.stop() == 0
        send(deployment, [{**turn("run the tests", "3", "shared"), "partition": 1}])
        (last,) = [it for it in verdicts(worker.start()) if it["turn_id"] == "3"]
    assert [it["text"] for it in last["context"]] == ["fix the cart crash"]
    assert clients.read(deployment, deployment.dead) == []


def test_an_order_outlasts_a_crash_and_a_turn_that_is_with_the_model(deployment, api, release, tmp_path):
    with clients.worker_with_model(deployment, api, session_timeout=1.5) as worker:
        send(deployment, [turn("fix the slow zebra crash", "1", requester="ann")])
        worker.wait_until(lambda: api.calls)
        result = erase(deployment, tmp_path, "--requester", "ann", "--wait", "0.5")
        assert result.exit_code == 1 and "No worker confirmed partitions 0" in result.stderr
        worker.kill()
        release.set()
        assert len(verdicts(worker.start())) == 1
    assert b"zebra" not in states(deployment)


def test_without_brokers_it_erases_a_running_servers_store_and_labels(tmp_path):
    with running_server(tmp_path) as server:
        verdict = server.post({"thread_id": "t", "requester": "ann", "text": "fix the zebra crash"}).json
        server.post({"verdict_id": verdict["id"], "act": "question"}, "/v1/feedback")
        result = turnout("erase", "--requester", "ann", data_dir=tmp_path)
        assert result.exit_code == 0 and "--bootstrap-servers" in result.stdout
        assert "1 and 1" in result.stdout and "labels.jsonl: 1" in result.stdout
        assert not any(b"zebra" in path.read_bytes() for path in tmp_path.iterdir() if path.is_file())
        assert server.post({"thread_id": "t", "text": "run the tests"}).json["context"] == []


def test_it_asks_whom_to_erase_and_names_a_group_that_does_not_exist(deployment, tmp_path):
    assert turnout("erase", "--requester", "").exit_code == 2
    result = erase(deployment, tmp_path, "--thread", "t")
    assert result.exit_code == 1 and deployment.state in result.stderr
