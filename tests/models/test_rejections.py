"""What follows a 400. Each model refuses in the form that the API does."""

import json

import pytest

from tests.support.messages_api import Say

NOT_SUPPORTED = '"thinking.type.%s" is not supported for this model. '
LOW_CREDIT = "Your credit balance is too low"


def sonnet(call):
    advice = 'To turn thinking off on this model, send "thinking": {"type": "between_tools"} instead.'
    return Say(advice, status=400) if call.body.get("thinking") == {"type": "disabled"} else "good"


def opus(call, otherwise="good"):
    advice = 'Use "thinking.type.adaptive" and "output_config.effort".'
    thinking = call.body.get("thinking")
    return Say(NOT_SUPPORTED % thinking["type"] + advice, status=400) if thinking else otherwise


def opus_without_effort(call):
    has_effort = "effort" in call.body["output_config"]
    return opus(call, Say("output_config.effort: not permitted", status=400) if has_effort else "good")


@pytest.mark.parametrize(
    ("model", "thinking", "effort", "calls"),
    [
        (sonnet, {"type": "between_tools"}, None, 3),
        (opus, None, "low", 3),
        (opus_without_effort, None, None, 4),
    ],
)
async def test_a_model_thinks_as_little_as_it_can_and_keeps_structured_output(
    api, claude, model, thinking, effort, calls
):
    api.rewrite = model
    assert [(await claude.rewrite(text, ())).status for text in ("one", "two")] == ["rewritten"] * 2
    body = api.calls[-1].body
    assert (body.get("thinking"), body["output_config"].get("effort")) == (thinking, effort)
    assert (body["output_config"]["format"]["type"], len(api.calls)) == ("json_schema", calls)


@pytest.mark.parametrize(("model", "thinking"), [(opus, None), (sonnet, {"type": "between_tools"})])
async def test_a_refusal_to_stop_thinking_is_remembered_even_if_the_retry_fails(api, claude, model, thinking):
    api.script(model, "529")
    await claude.rewrite("one", ())
    await claude.rewrite("two", ())
    assert api.calls[2].body.get("thinking") == thinking


@pytest.mark.parametrize(
    "refusal",
    [Say(LOW_CREDIT, status=400), Say(status=400, body=json.dumps({"message": LOW_CREDIT}).encode())],
)
async def test_the_explanation_is_logged_once_a_turn_shares_no_word_with_it(api, claude, caplog, refusal):
    api.rewrite = refusal
    for text in ("fix the credit page", "fix the login", "fix the balance", "add a test"):
        await claude.rewrite(text, ())
    assert [record.getMessage().partition("failed: ")[2] for record in caplog.records] == [
        "HTTP 400 (BadRequestError).",
        f"HTTP 400 (BadRequestError): {LOW_CREDIT}.",
    ]


@pytest.mark.parametrize("quote", ["Zebediah", "ZEBED...", "张三", "\\u5f20\\u4e09"])
async def test_an_explanation_that_quotes_the_turn_is_not_logged(api, claude, caplog, quote):
    api.rewrite = Say(f"Cannot handle {quote}", status=400)
    await claude.rewrite("remove Zebediah 和张三", ())
    assert "HTTP 400 (BadRequestError)." in caplog.text
    assert "Cannot handle" not in caplog.text
