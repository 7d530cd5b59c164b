"""The gate, given the encoder's opinion, so that no test here depends on what it has learned."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.deciding import pipeline
from turnout.domain.kinds import READINGS
from turnout.domain.opinions import EncoderOpinion
from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import ModelOpinion, Rewrite, Turn
from turnout.engine.pipeline import Pipeline
from turnout.evaluation.evaluate import row_of
from turnout.evaluation.labelled import read_examples
from turnout.evaluation.measures import measure
from turnout.reading.blend import Weights

SPREAD = {"request/fix": 0.35, "request/feature": 0.33, "request/test": 0.3, "question": 0.02}


def decided(opinion, **settings):
    usual = pipeline(**settings)
    encoder_alone = usual.rules.calibration._replace(by_exit={6: Weights([0, 1], [0] * 6, [0, 1])})
    deciding = Pipeline(usual.settings, rules=replace(usual.rules, calibration=encoder_alone))
    recorded = (opinion, EncoderOpinion(6, 0, 0, 0))
    return deciding.decide(Turn("about those export totals"), NEW_THREAD, recorded=recorded).verdict


def test_a_sure_request_is_dispatched_as_its_likeliest_work_type():
    found = decided(SPREAD)
    assert (found.route, found.intent.work_type) == ("dispatch", "fix")
    assert (found.route_confidence, found.confidence) == pytest.approx((0.98, 0.35), abs=0.005)
    assert [each.work_type for each in found.alternatives[:2]] == ["feature", "test"]


def test_a_setting_sends_a_doubtful_work_type_to_triage_or_asks():
    found = decided(SPREAD, unsure_work_type="triage")
    assert (found.route, found.workflow, found.stages) == ("dispatch", "triage", ("triage",))
    asked = decided(SPREAD, unsure_work_type="ask")
    assert [each.work_type for each in asked.options] == ["fix", "feature"]
    assert decided({"request/fix": 1}, unsure_work_type="ask").route == "dispatch"


def test_a_min_confidence_that_is_set_keeps_its_effect():
    assert decided(SPREAD, min_confidence=0.55).route == "clarify"


def test_work_on_a_question_costs_more_than_an_answer_to_a_request():
    torn = {"request/fix": 0.53, "question": 0.47}
    assert decided(torn).route == "answer"
    assert decided(torn, route_costs={"work_on_a_question": 1}).route == "dispatch"


def test_it_asks_when_that_is_cheapest_and_offers_what_to_do():
    found = decided({"request/fix": 0.53, "question": 0.47}, route_costs={"asking": 0.2})
    assert found.questions == ('About "about those export totals": should I fix it (1), or just answer (2)?',)
    assert [(each.label, each.act) for each in found.options] == [
        ("Fix it", "request"),
        ("Just answer", "question"),
    ]


def test_it_asks_for_what_is_missing():
    found = pipeline().decide(Turn("the invoice thing"), NEW_THREAD).verdict
    assert (found.questions, found.options) == (('What should I do with "the invoice thing"?',), ())


@pytest.mark.parametrize("wrong", [0.1, 0.3])
def test_a_models_opinion_helps_even_if_it_is_often_wrong(wrong):
    examples = read_examples(Path(__file__).parents[1] / "fixtures" / "held-out.jsonl")
    chance, deciding = random.Random(0), pipeline(encoder=False)

    def measures(opinion_of):
        rewrites = (Rewrite(None, "off", opinion=opinion_of(each)) for each in examples)
        verdicts = (
            deciding.decide(it.turn, it.thread, rewrite).verdict
            for it, rewrite in zip(examples, rewrites, strict=True)
        )
        return measure([row_of(*pair, deciding) for pair in zip(examples, verdicts, strict=True)])

    def fallible(example):
        others = [each for each in READINGS if each not in example.label.readings and each.act != "stop"]
        act, work_type = chance.choice(others) if chance.random() < wrong else example.label.readings[0]
        return ModelOpinion(act, work_type, act == "stop")

    alone, helped = measures(lambda _: None), measures(fallible)
    assert helped.accuracy > alone.accuracy + 0.02
    assert helped.right_route > alone.right_route
    assert helped.stop_recall >= alone.stop_recall
