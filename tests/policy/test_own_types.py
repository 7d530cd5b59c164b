import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.support.commands import json_lines, parsed, turnout
from tests.support.deciding import pipeline, reading, verdict
from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import Turn
from turnout.engine.pipeline import Pipeline
from turnout.errors import ConfigError
from turnout.evaluation.collisions import collisions
from turnout.models.prompts import load_prompts
from turnout.observability.metrics import Handled, Metrics
from turnout.observability.progress import Progress
from turnout.settings import Settings

PAGE = (Path(__file__).parents[2] / "docs" / "customize.md").read_text()
EXAMPLE = re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1]
TYPES = tomllib.loads(EXAMPLE)["work_types"]
OUTAGE = "we have an outage, the site is unreachable"


def test_the_pages_example_gives_a_route_with_its_stages():
    found = verdict(OUTAGE, work_types=TYPES)
    assert (found.route, reading(found), found.stages) == (
        "dispatch",
        "incident",
        ("page", "mitigate", "postmortem"),
    )
    assert found.versions.rules != verdict(OUTAGE).versions.rules


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("why was production down yesterday?", "question"),
        ("stop, you are taking production down", "stop"),
        ("add tests for the parser", "test"),
        ("fix the typo in the footer", "fix"),
    ],
)
def test_other_turns_stay_what_they_are(text, expected):
    assert reading(verdict(text, work_types=TYPES)) == expected


def test_it_appears_in_the_models_prompt_and_the_metrics():
    deciding = pipeline(work_types=TYPES)
    listed = load_prompts(deciding.settings, deciding.rules.workflows.descriptions).work_types
    assert "incident: Production is down or degraded" in listed
    metrics = Metrics(deciding, Progress(60))
    metrics.committed([Handled(outcome=deciding.step(Turn(OUTAGE), NEW_THREAD))], 0)
    samples = [sample for family in metrics.collect() for sample in family.samples]
    assert sum(each.value for each in samples if each.labels.get("work_type") == "incident") == 1


def test_the_commands_know_it(tmp_path):
    (config := tmp_path / "turnout.toml").write_text(EXAMPLE)
    label = {"act": "request", "work": ["incident"]}
    (labelled := tmp_path / "labelled.jsonl").write_text(json_lines([{"text": OUTAGE, "label": label}]))
    found = json.loads(turnout("eval", labelled, "--json", "--config", config).stdout)
    assert [(each["reading"], each["recall"]) for each in found["by_class"]] == [("request/incident", 1)]
    assert turnout("fit", labelled, "-o", tmp_path / "ours.gz", "--config", config).exit_code == 0
    assert "request/incident" in turnout("explain", OUTAGE, "--config", config).stdout
    verdicts = turnout("classify", labelled, "--config", config).stdout
    assert parsed(verdicts)[0]["workflow"] == "incident"
    assert turnout("replay", "-", "--config", config, stdin=verdicts).exit_code == 0


def test_a_built_in_type_takes_more_examples_or_is_switched_off():
    text = "translate the checkout page into German"
    examples = ["translate the menu into French", "add Spanish translations", "localize the emails for Japan"]
    assert reading(verdict(text)) != "spec"
    assert reading(verdict(text, work_types={"spec": {"examples": examples}})) == "spec"
    found = verdict("add tests for the parser", work_types={"test": {"enabled": False}})
    assert found.route == "dispatch"
    assert "test" not in [found.intent.work_type, *(each.work_type for each in found.alternatives)]


def test_examples_that_collide_are_named():
    stray = {"incident": {"examples": [*TYPES["incident"]["examples"], "what does this function return?"]}}
    assert [each.example for each in collisions(pipeline(work_types=stray))] == [
        "what does this function return?"
    ]


def test_the_examples_are_cached_by_content_and_a_damaged_cache_is_made_anew(tmp_path, monkeypatch):
    monkeypatch.setattr("turnout.engine.own_types.cache_dir", lambda: tmp_path)
    first = Pipeline(Settings(work_types=TYPES)).decide(Turn(OUTAGE), NEW_THREAD)
    (cached,) = tmp_path.glob("work-types/*")
    cached.write_bytes(cached.read_bytes()[:100])
    assert Pipeline(Settings(work_types=TYPES)).decide(Turn(OUTAGE), NEW_THREAD) == first
    assert cached.stat().st_size > 100


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"work_types": {"incident": {}}}, "has no examples"),
        ({"work_types": {"question": {"examples": ["x"]}}}, "another name"),
        ({"work_types": {"bugfix": {"examples": ["x"]}}}, "a workflow has that name"),
        ({"work_types": TYPES, "encoder": False}, "needs encoder = true"),
    ],
)
def test_a_type_that_cannot_work_is_refused(settings, message):
    with pytest.raises(ConfigError, match=message):
        pipeline(**settings)


def test_a_type_that_is_only_forbidden_is_not_dispatched():
    deploy = {"deploy": {"examples": ["deploy to production", "ship it to prod", "roll out the release"]}}
    assert reading(verdict("deploy the api to production", work_types=deploy)) == "deploy"
    assert reading(verdict("do not deploy to production, just run the tests", work_types=deploy)) == "test"
