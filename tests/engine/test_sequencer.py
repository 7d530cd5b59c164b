import asyncio
import threading

import pytest

from tests.support.messages_api import Say, restated
from turnout.domain.turn import Turn
from turnout.engine.pipeline import Outcome, Pipeline
from turnout.engine.sequencer import Sequencer
from turnout.settings import Settings


@pytest.fixture
async def sequencer_with(api):
    pipelines = []

    def build(threads=None, *, stop_cancels=False, clarifier="off"):
        settings = Settings(
            clarifier=clarifier, min_confidence=0, normalizer_timeout=30, clarifier_timeout=30
        )
        pipelines.append(Pipeline.connect(settings))
        return Sequencer(pipelines[-1], {} if threads is None else threads, stop_cancels=stop_cancels)

    yield build
    for pipeline in pipelines:
        await pipeline.aclose()


def turn(text, turn_id, thread_id="t", role="user"):
    return Turn(text, role, thread_id, str(turn_id))


def hold(api, text):
    """The rewrite of `text` waits for the event; others are answered at once."""
    release = threading.Event()
    api.rewrite = lambda call: Say(restated(call), until=release if call.text == text else None)
    return release


async def test_with_no_provider_the_outcome_comes_at_once():
    threads = {}
    outcome = Sequencer(Pipeline(Settings()), threads).submit(turn("fix the login crash", 1)).result()
    assert isinstance(outcome, Outcome)
    assert outcome.verdict.normalization == "off"
    assert threads == {"t": outcome.thread}


async def test_a_threads_calls_overlap_and_its_turns_are_decided_in_order(api, sequencer_with):
    threads, release = {}, hold(api, "fix the login crash")
    sequencer = sequencer_with(threads)
    turns = [turn("fix the login crash", 1), turn("Fixed.", 2, role="assistant"), turn("run the tests", 3)]
    tasks = [sequencer.submit(each) for each in turns]
    await api.received(2)
    assert not any(task.done() for task in tasks)
    assert sequencer.is_busy("t")
    release.set()
    first, reply, last = await asyncio.gather(*tasks)
    assert reply.verdict is None
    assert [each.text for each in last.verdict.context] == ["fix the login crash", "Fixed."]
    assert last.verdict.refers_to == first.verdict.id
    assert "Fixed." in next(call for call in api.calls if call.text == "run the tests").message
    assert threads == {"t": last.thread}
    assert not sequencer.is_busy("t")


async def test_a_slow_thread_does_not_hold_up_another(api, sequencer_with):
    release, sequencer = hold(api, "fix the login crash"), sequencer_with()
    slow = sequencer.submit(turn("fix the login crash", 1, "slow"))
    quick = await sequencer.submit(turn("run the tests", 1, "quick"))
    assert (quick.verdict.normalization, quick.verdict.context, slow.done()) == ("rewritten", (), False)
    release.set()
    await slow


async def test_a_stop_order_cancels_the_calls_before_it_in_its_own_thread(api, sequencer_with):
    release, sequencer = hold(api, "fix the login crash"), sequencer_with(stop_cancels=True)
    elsewhere = sequencer.submit(turn("fix the login crash", 1, "other"))
    before = sequencer.submit(turn("fix the login crash", 1))
    await api.received(1)
    stop, after = sequencer.submit(turn("stop", 2)), sequencer.submit(turn("run the tests", 3))
    outcomes = await asyncio.gather(before, stop, after)
    assert [each.verdict.normalization for each in outcomes] == [
        "passthrough:cancelled",
        "skipped",
        "rewritten",
    ]
    assert outcomes[1].verdict.route == "stop"
    release.set()
    assert (await elsewhere).verdict.normalized_text == "fix the login crash"


async def test_a_stop_order_cancels_an_assessment_and_nothing_is_dispatched(api, sequencer_with):
    api.clarify, sequencer = "hang", sequencer_with(stop_cancels=True, clarifier="gate")
    request = sequencer.submit(turn("fix the login crash", 1))
    await api.received(2)
    stop = await sequencer.submit(turn("stop", 2))
    verdict = request.result().verdict
    assert (verdict.route, verdict.inputs.assessment.failure) == ("clarify", "cancelled")
    assert stop.thread.clarification is None


async def test_a_stop_order_in_a_file_cancels_nothing(api, sequencer_with):
    sequencer = sequencer_with()
    before, _ = await asyncio.gather(
        *map(sequencer.submit, [turn("fix the login crash", 1), turn("stop", 2)])
    )
    assert before.verdict.normalization == "rewritten"


async def test_a_repeated_turn_gets_no_verdict_no_call_and_no_place_in_the_context(api, sequencer_with):
    sequencer = sequencer_with()
    turns = [
        turn("fix the crash", 1),
        turn("fix the crash", 1),
        turn("ls", 2, role="tool"),
        turn("thanks", 3),
    ]
    outcomes = await asyncio.gather(*map(sequencer.submit, turns))
    later = await sequencer.submit(turns[0])
    assert [each.skipped for each in (*outcomes, later)] == [None, "duplicate", "ignored", None, "duplicate"]
    assert [each.text for each in outcomes[-1].verdict.context] == ["fix the crash"]
    assert len(api.calls) == 2


async def test_turns_with_no_thread_leave_no_state(sequencer_with):
    threads = {}
    sequencer = sequencer_with(threads)
    outcomes = await asyncio.gather(*(sequencer.submit(turn("fix the crash", 1, None)) for _ in range(2)))
    assert [each.verdict.context for each in outcomes] == [(), ()]
    assert threads == {}


async def test_cancelling_abandons_every_turn_and_keeps_no_state(api, sequencer_with):
    api.rewrite, threads = "hang", {}
    sequencer = sequencer_with(threads)
    tasks = [sequencer.submit(turn(f"fix crash {n}", n)) for n in range(3)]
    await api.received(3)
    sequencer.cancel()
    await asyncio.wait(tasks)
    assert all(task.cancelled() for task in tasks)
    assert (threads, sequencer.is_busy("t")) == ({}, False)
