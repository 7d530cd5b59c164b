from dataclasses import replace

import pytest

from tests.support.messages_api import Say, assessment
from turnout.domain.thread import ContextTurn, Exchange
from turnout.domain.turn import Assessment
from turnout.domain.verdict import Alternative, NeedsAssessment

NEED = NeedsAssessment(
    thread_id="t-1",
    request="sort out the header",
    context=(ContextTurn("assistant", None, "1", "The page is up."),),
    exchanges=(Exchange(("Which header?",), "the top one, token=swordfish"),),
    readings=(Alternative("request", "fix", 0.3), Alternative("remark", None, 0.2)),
)


async def test_the_model_sees_the_whole_conversation_masked(api, claude_with):
    api.script(assessment(0.99, act="request", work_type="fix"))
    found = await claude_with(clarifier_model="claude-sonnet-5-5").assess(NEED)
    assert found == Assessment(0.99, (), "As scripted.", "request", "fix")
    (call,) = api.calls
    assert call.body["model"] == "claude-sonnet-5-5"
    assert call.body["output_config"]["format"]["type"] == "json_schema"
    for part in ("The page is up.", NEED.request, "Which header?", "token=[secret]", "request/fix: 0.30"):
        assert part in call.message


@pytest.mark.parametrize(
    ("behaviour", "failure"),
    [
        ("429", "rate_limited"),
        ("empty", "empty"),
        (Say("Looks fine to me!"), "error"),
        (Say('{"confidence": 1}', stop_reason="refusal"), "refusal"),
        (Say('{"confidence": 1}', stop_reason="max_tokens"), "cut_off"),
    ],
)
async def test_a_failure_clears_nothing_and_is_asked_again(api, claude, behaviour, failure):
    api.script(behaviour, "clear")
    assert await claude.assess(NEED) == Assessment(failure=failure)
    assert (await claude.assess(NEED)).confidence == 0.99


async def test_a_hang_times_out(api, claude_with):
    api.clarify = "hang"
    assert await claude_with(clarifier_timeout=0.1).assess(NEED) == Assessment(failure="timeout")


@pytest.mark.parametrize(
    "change",
    [
        {"thread_id": "t-2"},
        {"request": "sort out the footer"},
        {"context": ()},
        {"exchanges": NEED.exchanges * 2},
        {"exchanges": (Exchange(("Which header?",), "no idea"),)},
    ],
)
async def test_an_assessment_is_reused_only_for_the_same_thread_and_history(api, claude, change):
    api.script("clear")
    assert (await claude.assess(NEED)).confidence == (await claude.assess(NEED)).confidence == 0.99
    assert (await claude.assess(replace(NEED, **change))).confidence == 0.4


async def test_turns_with_no_thread_share_nothing(api, claude):
    api.script("clear")
    assert [(await claude.assess(replace(NEED, thread_id=None))).confidence for _ in "ab"] == [0.99, 0.4]


@pytest.mark.parametrize(
    ("option", "complaint", "first_calls"),
    [
        ("output_config", "output_config: Extra inputs are not permitted", 2),
        ("output_config", "Malformed request", 2),
        ("thinking", "thinking.type.disabled is not supported for this model", 2),
        ("thinking", "Malformed request", 3),
    ],
)
async def test_an_option_that_the_server_rejects_is_left_out_from_then_on(
    api, claude, option, complaint, first_calls
):
    api.clarify = lambda call: Say(complaint, status=400) if option in call.body else "clear"
    assert (await claude.assess(NEED)).confidence == 0.99
    assert (await claude.assess(replace(NEED, thread_id="t-2"))).confidence == 0.99
    assert len(api.calls) == first_calls + 1


async def test_one_rejected_message_does_not_turn_structured_output_off(api, claude):
    api.script(*[Say("Credit is too low", status=400)] * 3)
    assert (await claude.assess(NEED)).failure == "error"
    await claude.assess(NEED)
    assert "output_config" in api.calls[3].body


async def test_a_failing_clarifier_does_not_stop_rewrites(api, claude_with):
    claude = claude_with(breaker_failures=1)
    api.clarify = "500"
    assert [(await claude.assess(NEED)).failure for _ in "ab"] == ["error", "breaker_open"]
    assert (await claude.rewrite("fix the login", ())).normalization == "rewritten"


@pytest.mark.parametrize(("model", "failure"), [(None, "breaker_open"), ("claude-sonnet-5-5", None)])
async def test_a_model_that_rewrites_found_down_is_not_asked_to_assess(api, claude_with, model, failure):
    claude = claude_with(breaker_failures=1, clarifier_model=model)
    api.rewrite = "529"
    await claude.rewrite("fix the login", ())
    assert (await claude.assess(NEED)).failure == failure
