import json

import pytest

from tests.support.commands import turnout
from tests.support.deciding import pipeline, reading, verdict
from turnout.domain.kinds import READINGS
from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import Turn
from turnout.engine.pipeline import Pipeline
from turnout.reading.blend import Weights, blend
from turnout.reading.encoder import EXITS, shipped_encoder
from turnout.resources import DATA

UNSURE = "the onboarding prose could be friendlier"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fix the login crash", "request/fix"),
        ("会话保存在哪里", "question"),
        ("напиши тесты", "request/test"),
    ],
)
def test_it_reads_plain_turns_in_any_language(text, expected):
    *_, last = shipped_encoder().exits(text)
    assert str(READINGS[last.chances.index(max(last.chances))]) == expected
    assert sum(last.chances) == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("text", ["", "\x00", "😀" * 8_000, "word " * 1_600], ids=len)
def test_it_takes_any_text(text):
    assert [each.layers for each in shipped_encoder().exits(text)] == list(EXITS)


def test_its_opinion_of_an_unsure_turn_counts_and_is_recorded():
    alone, helped = verdict(UNSURE, encoder=False), verdict(UNSURE)
    assert (alone.inputs.second_opinion, alone.versions.encoder) == (None, None)
    assert helped.inputs.second_opinion and helped.versions.encoder
    assert helped.confidence != alone.confidence
    assert any("the encoder says" in reason for reason in helped.reasons)


def test_a_plain_turn_takes_fewer_layers_than_an_unsure_one():
    plain = verdict("fix the login crash").inputs.encoder
    assert (plain.layers if plain else 0) < verdict(UNSURE).inputs.encoder.layers


def test_a_verdict_does_not_depend_on_what_was_read_before():
    texts, settings = ["fix the login crash", UNSURE, "how does the cache work", "yes"], pipeline().settings
    warm = Pipeline(settings)
    for text in texts:
        warm.decide(Turn(text), NEW_THREAD, warm.recorded_rewrite(Turn(text), (), text))
    for text in texts:
        assert warm.decide(Turn(text), NEW_THREAD) == Pipeline(settings).decide(Turn(text), NEW_THREAD)


def test_it_cannot_overturn_a_guard():
    assert reading(verdict("no need to run the tests")) != "test"


def test_a_blend_favours_what_both_support():
    rest = [0.0] * (len(READINGS) - 3)
    blended = blend(
        [[0.5, 0.4, 0.1, *rest], [0.0, 0.45, 0.55, *rest]], Weights([0.5, 0.5], [0] * 6, [0.5, 0.5])
    )
    assert blended.index(max(blended)) == 1
    assert sum(blended) == pytest.approx(1)


def test_a_replay_takes_its_recorded_opinion(monkeypatch):
    decided = turnout("classify", "-", stdin=json.dumps({"text": UNSURE}))
    assert json.loads(decided.stdout)["inputs"]["second_opinion"]
    monkeypatch.delattr(type(shipped_encoder()), "exits")
    assert json.loads(turnout("replay", "-", "--json", stdin=decided.stdout).stdout)["reproduced"] == 1


def test_its_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in (DATA / "encoder").iterdir()) < 50_000_000
