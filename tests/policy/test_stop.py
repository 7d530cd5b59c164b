"""Families of stop orders. tests/evaluation/test_accuracy.py holds the rates."""

from itertools import product

import pytest

from tests.support.deciding import Chat, reply, verdict
from turnout.domain.turn import Assessment, ModelOpinion

RUNNING = "Running the migration now."
DOUBTFUL = "sort out the export totals"


def not_halted(texts, **given):
    return [text for text in texts if reply(text, RUNNING, **given).route != "stop"]


@pytest.mark.parametrize("encoder", [True, False])
def test_a_halting_verb_with_the_running_work_as_its_object(encoder):
    forms = product(
        ("", "please ", "oh no, "), ("stop", "cancel", "abort", "halt"), ("migration", "deploy", "job")
    )
    assert not_halted([f"{lead}{verb} the {work}" for lead, verb, work in forms], encoder=encoder) == []


def test_an_alarm_with_no_word_of_halting():
    forms = product(
        ("wait ", "no! ", "omg "), ("thats the production database", "wrong branch!!", "not that folder!!")
    )
    assert not_halted([lead + alarm for lead, alarm in forms]) == []


def test_a_rambling_order_that_names_the_work():
    openings = (
        "I told you three times not to run the migration",
        "why are you deploying and pushing to main",
    )
    middles = (
        " and nobody has reviewed any of it,",
        ", the customers are using it right now and I am so tired of this",
    )
    assert not_halted(["".join(parts) for parts in product(openings, middles, (" stop", " just STOP"))]) == []


@pytest.mark.parametrize(
    "text",
    [
        "carry on, and only stop if a test fails",
        "keep going and stop when you get to the auth module",
        "kill the process on port 3000",
        "the cancel button does nothing",
        "why did you stop?",
    ],
)
def test_a_look_alike_does_not_halt(text):
    assert not reply(text, RUNNING).interrupts


@pytest.mark.parametrize("text", ["whoa whoa whoa", "wait thats the wrong repo", "abort abort", "别跑了"])
def test_a_stop_never_releases_held_work(text):
    chat = Chat()
    assert chat.user(DOUBTFUL, min_confidence=1).route == "clarify"
    found = chat.user(text, assessment=Assessment(1.0, act="request", work_type="fix"))
    assert (found.route, found.clarification.status, chat.thread.clarification) == ("stop", "cancelled", None)


def test_new_work_beside_a_halt_does_not_release_held_work_either():
    chat = Chat()
    chat.user(DOUBTFUL, min_confidence=1)
    found = chat.user("stop, revert that commit")
    assert (found.interrupts, found.clarification.status) == (True, "cancelled")
    assert DOUBTFUL not in found.task


def test_a_model_can_add_a_stop():
    text = "tafadhali usiendelee"
    found = verdict(text, rewrite="Do not go on.", opinion=ModelOpinion("stop", None, True))
    assert found.route == "stop"
    assert found.inputs.model_opinion.stops


@pytest.mark.parametrize("text", ["whoa whoa whoa", "wait thats the wrong repo", "别跑了"])
def test_a_model_cannot_remove_one(text):
    opinion = ModelOpinion("request", "operations", False)
    found = reply(text, RUNNING, rewrite="Run the migration.", opinion=opinion, opinion_reliability=0.99)
    assert found.route == "stop"


def test_a_halt_at_the_very_end_of_a_long_request_like_turn_never_starts_work_unannounced():
    work = "add the export button and update the readme and run the tests and push the branch " * 4
    assert verdict(f"{work}nobody wanted any of these changes STOP").interrupts
