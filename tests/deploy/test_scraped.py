"""A real Prometheus scrapes two real workers: one with a provider and traffic, one with neither."""

import json
import math
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.deploy.prometheus import Prometheus, scraping
from tests.deploy.shipped import ALERTS, DASHBOARDS, PANELS, instructions, manual
from tests.kafka import clients
from tests.support.messages_api import MessagesApi
from tests.support.worker import Deployment, Worker, wait_for

TEXTS = (
    "fix the crash in the login page",
    "fix the crash in the login page",  # from the cache
    "fix the cart crash and update the readme",
    "why does the build take so long?",
    "stop",
    "",
    "rename the refused helper",
    "zhuzh the ledger",  # the shadow scorer knows this word
)
# Its line is flat where all is well.
MAY_BE_ZERO = {"health: Lag"}
SELECTOR = re.compile(r"\b((?:turnout|process)_\w+)(?:\{(.*?)\})?")


@dataclass
class Stack:
    prometheus: Prometheus
    busy: Worker
    verdicts: list

    def show(self, target, job):
        """The labels and value of each point that Grafana would draw."""
        query = re.sub(r"\$__(rate_interval|range)", "10m", target["expr"]).replace("$job", job)
        if target["instant"]:
            return self.prometheus.query(query)
        now = math.ceil(time.time())
        found = self.prometheus.get("query_range", query=query, start=now - 60, end=now, step=5)["result"]
        return [(line["metric"], float(value)) for line in found for _, value in line["values"]]


@clients.blocking
async def send_traffic(deployment):
    """In a transaction, whose marker takes an offset after the last turn."""
    records = [
        *(clients.turn(text, thread=f"thread-{number}") for number, text in enumerate(TEXTS)),
        clients.turn("add a test for the cart", thread="late", sent_at="2020-01-01T00:00:00Z"),
        clients.turn("I have fixed it.", role="assistant"),
        {"value": b"not JSON"},
    ]
    async with (
        clients.producer(deployment, transactional_id=deployment.name) as producer,
        producer.transaction(),
    ):
        for record in records:
            await producer.send(deployment.turns, **record)


@pytest.fixture(scope="module")
def stack(broker, tmp_path_factory):
    with (
        MessagesApi(rewrite=lambda call: "refusal" if "refused" in call.text else "good") as api,
        Worker(
            Deployment(broker.bootstrap_servers),
            environment=api.environment,
            partitions=1,
            session_timeout=30,
            clarifier="gate",
            shadow_scorer=Path(__file__).parents[1] / "fixtures" / "scorer-v1.json.gz",
            normalizer_timeout=60,
            clarifier_timeout=60,
        ) as busy,
        Worker(Deployment(broker.bootstrap_servers), partitions=1, session_timeout=30) as idle,
        scraping(tmp_path_factory.mktemp("prometheus"), busy=busy.port, idle=idle.port) as prometheus,
    ):
        api.clarify = lambda call: "good" if "refused" in call.message else "clear"
        busy.wait_until_ready()
        idle.wait_until_ready()
        wait_for(lambda: len(prometheus.query("turnout_ready == 1")) == 2, "scrapes of the counters at zero")
        send_traffic(busy.deployment)
        verdicts = clients.verdicts(busy)
        busy.wait_for_metric("turnout_dead_letters_total", 1)
        fix = next(it for it in verdicts if it["text"] == TEXTS[0])
        corrections = [{"verdict_id": fix["id"], "work_type": name} for name in ("fix", "test")]
        clients.create(busy.deployment, busy.deployment.feedback)
        clients.send(
            busy.deployment,
            [{"value": json.dumps(it).encode()} for it in corrections],
            busy.deployment.feedback,
        )
        busy.wait_for_metric("turnout_feedback_total", 2)
        counted = time.time()
        wait_for(
            lambda: len(prometheus.query(f"timestamp(turnout_ready) > {counted}")) == 2, "a later scrape"
        )
        yield Stack(prometheus, busy, verdicts)


@pytest.mark.parametrize("name", PANELS)
def test_a_panel_shows_the_traffic(stack, name):
    values = []
    for target in PANELS[name]["targets"]:
        points = stack.show(target, "(busy|idle)")
        assert points, target["expr"]
        for labels, value in points:
            assert math.isfinite(value)
            assert set(re.findall(r"\{\{(\w+)\}\}", target["legendFormat"])) <= labels.keys()
            values.append(value)
    assert max(values) > 0 or name in MAY_BE_ZERO


def test_with_no_traffic_and_no_provider_no_panel_divides_by_zero(stack):
    for name, panel in PANELS.items():
        for target in panel["targets"]:
            assert all(math.isfinite(value) for _, value in stack.show(target, "idle")), name


def test_the_rates_on_show_are_those_of_the_verdicts(stack):
    verdicts = stack.verdicts
    outcomes = [verdict["normalization"].partition(":")[0] for verdict in verdicts]
    wanted = [outcome for outcome in outcomes if outcome not in ("off", "skipped")]
    assert len(wanted) < len(outcomes)
    expected = {
        "Passthrough rate": wanted.count("passthrough") / len(wanted),
        "Cache hit rate": wanted.count("cached") / len(wanted),
        "Grammar hit rate": sum(it["evidence"]["grammar_hit"] for it in verdicts) / len(verdicts),
        "Dispatched": sum(it["route"] == "dispatch" for it in verdicts) / len(verdicts),
        "Asked back": sum(it["route"] == "clarify" for it in verdicts) / len(verdicts),
    }
    for title, rate in expected.items():
        ((_, shown),) = stack.show(PANELS[f"decisions: {title}"]["targets"][0], "busy")
        assert shown == pytest.approx(rate), title


def test_the_job_variable_offers_the_workers_jobs(stack):
    for dashboard in DASHBOARDS.values():
        (query,) = (it["query"] for it in dashboard["templating"]["list"] if it["name"] == "job")
        metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", query).groups()
        assert stack.prometheus.get(f"label/{label}/values", **{"match[]": metric}) == ["busy", "idle"]


def test_every_metric_and_label_value_in_a_query_exists(stack):
    queries = [
        *(rule["expr"] for rule in ALERTS.values()),
        *(target["expr"] for panel in PANELS.values() for target in panel["targets"]),
    ]
    for metric, matchers in {found for query in queries for found in SELECTOR.findall(query)}:
        assert stack.prometheus.query(metric), metric
        for label, values in re.findall(r'(\w+)[=!~]+"([^$"]*)"', matchers):
            for value in values.split("|"):
                assert stack.prometheus.query(f'{metric}{{{label}="{value}"}}'), (metric, label, value)


def test_every_alert_is_evaluated_and_only_the_dead_letter_raises_one(stack):
    def active():
        rules = [rule for group in stack.prometheus.get("rules")["groups"] for rule in group["rules"]]
        assert {rule["name"]: rule.get("lastError") for rule in rules} == dict.fromkeys(ALERTS)
        return all(rule["health"] == "ok" for rule in rules) and [
            (rule["name"], alert["state"], alert["labels"].get("reason"))
            for rule in rules
            for alert in rule["alerts"]
        ]

    wait_for(lambda: active() == [("TurnoutDeadLetters", "firing", "not_json")], "that one alert", seconds=20)


def test_the_manuals_table_lists_every_metric_with_its_type_and_labels(stack):
    served = {}
    for name, (described, *_) in stack.prometheus.get("metadata").items():
        if name.startswith("turnout_"):
            found = stack.prometheus.query(f"{name}_count" if described["type"] == "histogram" else name)
            labels = {label for series, _ in found for label in series} - {"__name__", "job", "instance"}
            served[name] = (described["type"], labels)
    rows = re.findall(r"^\| `(turnout_\w+)` \| (\w+) \|(.*?)\|", manual(), re.MULTILINE)
    assert {name: (kind, set(re.findall(r"`(\w+)`", labels))) for name, kind, labels in rows} == served


def test_a_producers_transaction_marker_leaves_no_lag_to_scale_on(stack):
    assert clients.is_caught_up(stack.busy.deployment)  # by the group's offsets, which KEDA reads
    stack.busy.wait_for_metric("turnout_lag", 0)


def test_the_images_health_check_passes_only_on_a_healthy_worker(stack):
    (instruction,) = instructions("HEALTHCHECK")
    _, *arguments = json.loads(instruction.partition("CMD ")[2])

    def status(port):
        environment = {"TURNOUT_METRICS_PORT": str(port)}
        return subprocess.run([sys.executable, *arguments], env=environment, timeout=60).returncode

    assert status(stack.busy.port) == 0
    assert status(stack.prometheus.address.partition(":")[2]) == 1  # which has no /healthz
