import pytest

from tests.support.deciding import pipeline, reading, verdict
from turnout.domain.kinds import TARGETS, WORK_TYPES
from turnout.engine.loading import load_vocabulary
from turnout.errors import ConfigError
from turnout.settings import Settings


def test_the_shipped_vocabulary_has_no_stem_collision_and_covers_every_category():
    entries = load_vocabulary(Settings()).entries.values()
    assert {entry.work_type for entry in entries if entry.decisive} == set(WORK_TYPES)
    assert {entry.target for entry in entries} == {*TARGETS, None}


@pytest.mark.parametrize("word", ["crashes", "Crashing", "regression"])
def test_a_teams_word_may_not_share_a_stem_with_another_category(word):
    with pytest.raises(ConfigError, match=rf"'{word}' \(spec\) and .* \(fix\) share the stem"):
        pipeline(vocabulary={"work": {"spec": {"decisive": [word]}}})


def test_a_teams_word_is_stemmed_votes_and_changes_the_reading():
    team = {"work": {"performance": {"verbs": ["turbocharge"]}}, "targets": {"database": ["ledger"]}}
    found = verdict("turbocharge the ledgers", vocabulary=team)
    assert (reading(found), found.intent.targets) == ("performance", ("database",))
    assert found.versions.rules != verdict("turbocharge the ledgers").versions.rules


def test_a_word_moves_once_it_is_removed():
    team = {"remove": ["benchmark"], "work": {"test": {"verbs": ["benchmark"]}}}
    assert pipeline(vocabulary=team).parser.parse("benchmark it").winner == "test"


def test_a_team_overrides_workflows_and_stages():
    found = verdict("fix the crash", workflows={"fix": "hotfix"}, stages={"hotfix": ["patch", "ship"]})
    assert (found.workflow, found.stages) == ("hotfix", ("patch", "ship"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vocabulary": {"work": {"fixx": {"verbs": ["a"]}}}}, "Did you mean 'fix'"),
        ({"vocabulary": {"work": {"fix": {"verbs": "mend"}}}}, "must be a list of words"),
        ({"vocabulary": {"work": {"fix": ["mend"]}}}, "must be a table"),
        ({"vocabulary": {"remove": ["zzyzx"]}}, "is not in the vocabulary"),
        ({"workflows": {"feture": "feature"}}, "Did you mean 'feature'"),
        ({"workflows": {"fix": "hotfix"}}, r"needs an entry under \[stages\]"),
        ({"stages": {"bugfx": ["a"]}}, "Did you mean 'bugfix'"),
        ({"stages": {"bugfix": []}}, "at least one stage"),
    ],
)
def test_a_faulty_table_is_refused_with_advice(settings, message):
    with pytest.raises(ConfigError, match=message):
        pipeline(**settings)
