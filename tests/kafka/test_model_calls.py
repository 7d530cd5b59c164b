"""The worker with a provider: calls run ahead, within bounds, and commits keep their order."""

from tests.kafka import clients
from tests.kafka.clients import assert_each_once_in_context, ids, numbered, send, turn, verdicts
from tests.support.messages_api import INPUT_TOKENS


def test_calls_fill_their_bound_and_no_more_and_are_accounted_for(deployment, api, release):
    send(deployment, [turn(f"fix the slow crash {number}", str(number)) for number in range(40)])
    with clients.worker_with_model(
        deployment, api, model_concurrency=8, sabotage=["--fail-on", "kryptonite"]
    ) as worker:
        worker.wait_until(lambda: api.in_flight == 8)
        worker.wait_for_metric("turnout_lag", 40)
        release.set()
        assert_each_once_in_context(verdicts(worker), 40)
        assert api.most_in_flight == 8
        assert worker.metric("turnout_normalizations_total", outcome="rewritten") == 40
        assert worker.metric("turnout_model_call_seconds_count", purpose="normalize") == 40
        assert worker.metric("turnout_model_tokens_total", direction="input") == 40 * INPUT_TOKENS
        assert worker.metric("turnout_model_cost_usd_total") > 0

        api.script("429", "429")
        send(deployment, [turn("fix kryptonite", "40"), turn("fix the login", "41")])
        assert ids(verdicts(worker))[40:] == [41]
        assert worker.metric("turnout_dead_letters_total", reason="internal_error") == 1
        assert worker.metric("turnout_passthroughs_total", reason="rate_limited") == 1


def test_a_thread_waits_for_its_slow_call_and_intake_stops_until_a_clean_stop_drains_it(
    deployment, api, release
):
    send(deployment, [*numbered([0]), turn("fix the slow crash", "1"), *numbered(range(2, 30))])
    with clients.worker_with_model(deployment, api, max_in_flight=10) as worker:
        worker.wait_for_metric("turnout_lag", 29)
        worker.wait_until(lambda: len(api.calls) == 11)
        assert len(clients.read(deployment, deployment.dispatch, "read_uncommitted")) == 1
        state = clients.read(deployment, deployment.state)
        assert b"module 0" in state[-2].value
        assert b"module 2" not in state[-2].value

        worker.process.terminate()
        worker.wait_for_log("Stopping")
        release.set()
        assert worker.wait_for_exit() == 0
    assert len(clients.read(deployment, deployment.dispatch)) == len(api.calls) == 11


def test_a_stop_order_does_not_wait_for_its_threads_calls(deployment, api, release):
    send(deployment, [turn("fix the slow crash", "0"), turn("stop", "1")])
    with clients.worker_with_model(deployment, api, hourly_budget_usd=5) as worker:
        request, stop = verdicts(worker)
        assert worker.metric("turnout_budget_spent") == 0
    assert (request["normalization"], stop["route"]) == ("passthrough:cancelled", "stop")


def test_lag_without_progress_fails_the_health_check_until_the_worker_recovers(deployment, api, release):
    with clients.worker_with_model(deployment, api, stall_timeout=2) as worker:
        verdicts(worker)
        worker.wait_until(lambda: worker.status("/healthz") == 200)
        send(deployment, [turn("fix the slow crash", "0")])
        worker.wait_until(lambda: worker.status("/healthz") == 503 and api.calls)
        worker.wait_for_log("No progress for")
        assert worker.metric("turnout_stalled") == 1
        release.set()
        assert ids(verdicts(worker)) == [0]
        worker.wait_until(lambda: worker.status("/healthz") == 200)
