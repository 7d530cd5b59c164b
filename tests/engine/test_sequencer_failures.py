"""What a partition needs of the sequencer when turns and calls fail."""

import asyncio
import threading

from tests.support.messages_api import Say, restated
from turnout.domain.turn import Turn
from turnout.engine.pipeline import Pipeline
from turnout.engine.sequencer import Sequencer
from turnout.settings import Settings


def turns(*texts):
    return [Turn(text, thread_id="t", turn_id=str(number)) for number, text in enumerate(texts)]


async def test_a_turn_that_fails_early_lets_no_later_one_overtake(api, monkeypatch):
    release, counts = threading.Event(), []
    api.rewrite = lambda call: Say(restated(call), until=release if "slow" in call.text else None)
    pipeline = Pipeline.connect(Settings(clarifier="off", normalizer_timeout=60))
    wants_rewrite = pipeline.wants_rewrite
    monkeypatch.setattr(pipeline, "wants_rewrite", lambda turn: 1 / len(turn.text) and wants_rewrite(turn))
    sequencer = Sequencer(pipeline, {}, count_calls=counts.append)
    _, failing, last = map(sequencer.submit, turns("fix the slow page", "", "fix the login"))
    async with asyncio.timeout(60):
        while counts.count(-1) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    release.set()
    assert [earlier.turn_id for earlier in (await last).verdict.context] == ["0"]
    assert isinstance(failing.exception(), ZeroDivisionError)
    assert sum(counts) == 0
    await pipeline.aclose()


async def test_turns_that_waited_out_one_assessment_do_not_wait_for_another(api):
    api.clarify = "hang"
    pipeline = Pipeline.connect(Settings(clarifier="gate", clarifier_timeout=0.2, normalizer_timeout=60))
    outcomes = []
    pipeline.claude.on_call = lambda purpose, outcome, seconds: outcomes.append((purpose, outcome))
    sequencer = Sequencer(pipeline, {}, stop_cancels=True)
    decided = await asyncio.gather(*map(sequencer.submit, turns("fix the login", "fix the cart")))
    assert [it.verdict.inputs.assessment.failure for it in decided] == ["timeout", "timeout"]
    assert outcomes.count(("clarify", "timeout")) == 1
    await pipeline.aclose()
