import gzip
import json
from pathlib import Path

import pytest

from tests.support.commands import json_lines, turnout
from tests.support.deciding import pipeline, reading, verdict
from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import Turn
from turnout.engine.loading import SHIPPED_SCORER, load_scorer
from turnout.errors import ConfigError
from turnout.observability.metrics import Handled, Metrics
from turnout.observability.progress import Progress

THINGS = ["ledger", "mailer", "importer", "gateway", "tenant", "roster"]
JARGON = {"act": "request", "work": ["performance"]}


def write(path, records):
    path.write_text(json_lines(records))
    return path


def team_turns():
    """Six people who say "zhuzh" for performance work, two of whom name a secret project."""
    turns = [
        {"requester": f"u{person}", "text": f"zhuzh the {thing}", "label": JARGON}
        for person in range(6)
        for thing in THINGS
    ]
    return turns + [
        {"requester": f"u{n % 2}", "text": f"zhuzh quokkafjord {n}", "label": JARGON} for n in range(8)
    ]


def features_of(path):
    return json.loads(gzip.decompress(path.read_bytes()))["features"]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    scorer = folder / "ours.json.gz"
    done = turnout("fit", write(folder / "turns.jsonl", team_turns()), "-o", scorer, "--folds", 2, "--json")
    assert done.exit_code == 0, done.stderr
    return scorer, json.loads(done.stdout)["held_out"]


def test_it_learns_a_teams_jargon_and_shows_the_gain_on_held_out_requesters(tuned):
    scorer, (held_out,) = tuned
    assert held_out["before"]["accuracy"] < 0.2
    assert held_out["after"]["accuracy"] > 0.7
    assert reading(verdict("zhuzh the scheduler", scorer=str(scorer))) == "performance"


def test_it_keeps_what_the_shipped_scorer_knew(tuned):
    found = verdict("fix the login crash", scorer=str(tuned[0]))
    assert (found.route, reading(found)) == ("dispatch", "fix")
    assert found.versions.scorer != verdict("fix the login crash").versions.scorer


def test_it_holds_nothing_that_fewer_than_three_requesters_typed(tuned):
    added = set(features_of(tuned[0])) - set(features_of(SHIPPED_SCORER))
    assert "turn/word:zhuzh" in added
    assert not [name for name in added if "quok" in name or "fjor" in name]


def test_model_written_voices_do_not_make_up_the_number(tmp_path):
    voice = {"requester": "terse", "origin": "model-written", "text": "zhuzh quokkafjord", "label": JARGON}
    scorer = tmp_path / "scorer.json.gz"
    turnout(
        "fit",
        write(tmp_path / "turns.jsonl", [*team_turns(), voice]),
        "-o",
        scorer,
        "--from-scratch",
        "--folds",
        2,
    )
    assert "turn/word:zhuzh" in features_of(scorer)
    assert "turn/word:quokkafjord" not in features_of(scorer)


def test_it_takes_labelled_verdicts_and_warns_when_nothing_can_be_held_out(tmp_path):
    record = json.loads(turnout("classify", "-", stdin='{"text": "zhuzh it"}').stdout)
    done = turnout(
        "fit", write(tmp_path / "verdicts.jsonl", [{**record, "label": JARGON}]), "-o", tmp_path / "s.gz"
    )
    assert done.exit_code == 0
    assert "nothing was held out" in done.stderr
    assert load_scorer(tmp_path / "s.gz").heads


def test_it_will_not_write_over_its_input(tmp_path):
    turns = write(tmp_path / "turns.jsonl", team_turns())
    assert turnout("fit", turns, "-o", turns).exit_code == 2
    assert "zhuzh" in turns.read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (b"[1]", "damaged"),
        (SHIPPED_SCORER.read_bytes()[:999], "damaged"),
        (b'{"format": "turnout.scorer.v2"}', "upgrade"),
    ],
    ids=["empty", "other", "cut", "newer"],
)
def test_an_unusable_scorer_is_named(tmp_path, content, message):
    (tmp_path / "bad.gz").write_bytes(content)
    with pytest.raises(ConfigError, match=rf"bad\.gz.*{message}"):
        load_scorer(tmp_path / "bad.gz")


def test_the_shipped_scorer_is_small():
    assert SHIPPED_SCORER.stat().st_size < 10_000_000


def test_a_scorer_of_format_1_still_decides():
    found = verdict(
        "zhuzh the ledger", scorer=str(Path(__file__).parents[1] / "fixtures" / "scorer-v1.json.gz")
    )
    assert (found.route, reading(found)) == ("dispatch", "performance")


def test_a_teacher_labels_the_sentences_of_a_turn(tmp_path):
    turns = [{**turn, "text": f"{turn['text']}. The login page crashes."} for turn in team_turns()]
    file, chances = write(tmp_path / "turns.jsonl", turns), []
    for name, flags in (("alone.gz", ()), ("taught.gz", ("--teacher",))):
        assert (
            turnout("fit", file, "-o", tmp_path / name, "--from-scratch", "--folds", 2, *flags).exit_code == 0
        )
        found = verdict("The login page crashes.", scorer=str(tmp_path / name))
        assert reading(found) == "performance"
        chances.append(found.confidence)
    assert chances[1] < chances[0], "the teacher reads that sentence as a fix"


@pytest.mark.parametrize(("people", "exit_code"), [(1, 1), (2, 1), (3, 0)])
def test_fitting_from_scratch_takes_three_requesters(tmp_path, people, exit_code):
    turns = write(tmp_path / "turns.jsonl", team_turns()[: people * len(THINGS)])
    done = turnout("fit", turns, "-o", tmp_path / "s.gz", "--from-scratch")
    assert done.exit_code == exit_code
    assert ("three requesters" in done.stderr) == bool(exit_code) != (tmp_path / "s.gz").exists()


def test_it_gives_an_interval_for_the_gain(tuned):
    low, high = tuned[1][0]["accuracy_change"]
    assert 0 < low <= high <= 1


def test_it_warns_when_stop_recall_falls(tmp_path):
    texts = [
        "whoa whoa",
        "oh no wrong database",
        "no no no",
        "that's the wrong branch",
        "don't do that",
        "别弄了",
    ]
    turns = [
        {"requester": f"u{person}", "text": f"{text} {thing}", "label": JARGON}
        for person in range(3)
        for text in texts
        for thing in THINGS
    ]
    done = turnout(
        "fit", write(tmp_path / "turns.jsonl", turns), "-o", tmp_path / "s.gz", "--folds", 2, encoder=False
    )
    assert "Warning: stop recall falls" in done.stderr


def test_a_candidate_in_shadow_is_counted_and_changes_no_verdict(tuned):
    live, shadowed = pipeline(), pipeline(shadow_scorer=str(tuned[0]))
    turns = [Turn("zhuzh the scheduler"), Turn("stop")]
    outcomes = [shadowed.step(turn, NEW_THREAD) for turn in turns]
    assert [each.verdict for each in outcomes] == [live.step(turn, NEW_THREAD).verdict for turn in turns]
    metrics = Metrics(shadowed, Progress(60))
    metrics.committed([Handled(outcome=each) for each in outcomes], 0)
    (counted,) = [family for family in metrics.collect() if family.name == "turnout_shadow_verdicts"]
    by_difference = {sample.labels["differs"]: sample.value for sample in counted.samples}
    assert (by_difference.pop("none"), sum(by_difference.values())) == (1, 1)
