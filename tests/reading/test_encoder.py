import json
import sys

import pytest

from tests.support.commands import turnout
from tests.support.deciding import reading, verdict
from turnout.domain.kinds import READINGS
from turnout.errors import ConfigError
from turnout.reading.encoder import Encoder, shipped_encoder
from turnout.reading.opinion import blend
from turnout.resources import DATA

UNSURE = "the onboarding prose could be friendlier"


def test_it_reads_plain_turns():
    for text, expected in [("fix the login crash", "request/fix"), ("where are sessions kept", "question")]:
        opinion = shipped_encoder()(text)
        assert max(opinion, key=opinion.get) == expected
        assert sum(opinion.values()) == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("text", ["", "\x00", "😀" * 8_000, "word " * 1_600], ids=len)
def test_it_takes_any_text(text):
    assert shipped_encoder()(text)


def test_its_opinion_of_an_unsure_turn_counts_and_is_recorded():
    alone, helped = verdict(UNSURE), verdict(UNSURE, encoder=True)
    assert alone.inputs.second_opinion is None
    assert helped.inputs.second_opinion == shipped_encoder()(UNSURE)
    assert helped.confidence != alone.confidence
    assert any(reason.startswith("The encoder's second opinion: ") for reason in helped.reasons)


@pytest.mark.parametrize("text", ["fix the login crash", "stop", ""])
def test_it_is_not_asked_about_a_settled_turn(text):
    assert verdict(text, encoder=True).trace_hash == verdict(text).trace_hash


def test_it_cannot_overturn_a_guard():
    assert reading(verdict("no need to run the tests", encoder=True, min_confidence=0)) != "test"


def test_a_blend_favours_what_both_support():
    chances = [0.5, 0.4, 0.1] + [0.0] * (len(READINGS) - 3)
    blended = blend(chances, {"request/feature": 0.45, "request/refactor": 0.55})
    assert blended.index(max(blended)) == 1
    assert sum(blended) == pytest.approx(1)


def test_its_verdicts_replay_without_it(tmp_path):
    (tmp_path / "on.toml").write_text("encoder = true")
    decided = turnout("classify", "-", "--config", tmp_path / "on.toml", stdin=json.dumps({"text": UNSURE}))
    assert json.loads(decided.stdout)["inputs"]["second_opinion"]
    assert json.loads(turnout("replay", "-", "--json", stdin=decided.stdout).stdout)["reproduced"] == 1


def test_without_its_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ConfigError, match=r"onnxruntime.*\[encoder\] extra"):
        Encoder(DATA / "encoder")


def test_its_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in (DATA / "encoder").iterdir()) < 30_000_000
