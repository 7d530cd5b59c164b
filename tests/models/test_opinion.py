import json

import pytest

from tests.support.messages_api import Say, assessment
from turnout.domain.turn import ModelOpinion, Rewrite
from turnout.domain.verdict import NeedsAssessment
from turnout.models.accept import accept_rewrite
from turnout.models.client import connect
from turnout.models.prompts import load_prompts
from turnout.settings import Settings

TURN = "fix teh login"
FIX = ModelOpinion("request", "fix", False)
ONLY_STOPS = ModelOpinion(None, None, True)
TEAMS = {"fix": "repair something", "Migration": "change the database's schema"}


def reply(**changes):
    fields = {"rewrite": "Fix the login.", "act": "request", "work_type": "fix", "stops": False}
    return json.dumps(fields | changes)


def accept(said, text=TURN):
    return accept_rewrite(said, text, (), 300)


@pytest.mark.parametrize("wrapping", ["%s", "```json\n%s\n```", "Here it is:\n%s\nDone."])
def test_a_json_reply_gives_a_rewrite_and_an_opinion(wrapping):
    assert accept(wrapping % reply()) == Rewrite("Fix the login.", "rewritten", opinion=FIX)


@pytest.mark.parametrize("sentence", ["Fix the login.", 'Fix the login, which sends {"user": null}.'])
def test_a_plain_sentence_gives_no_opinion(sentence):
    assert accept(sentence) == Rewrite(sentence, "rewritten")


@pytest.mark.parametrize(
    ("changes", "opinion"),
    [
        ({"stops": True}, ModelOpinion("request", "fix", True)),
        ({"stops": "false"}, FIX),
        ({"act": "stop"}, ModelOpinion("stop", None, True)),
        ({"act": "Question"}, ModelOpinion("question", None, False)),
        ({"work_type": "magic"}, ModelOpinion("request", None, False)),
        ({"act": 7, "work_type": None}, None),
    ],
)
def test_an_opinion_holds_only_what_exists(changes, opinion):
    assert accept(reply(**changes)) == Rewrite("Fix the login.", "rewritten", opinion=opinion)


@pytest.mark.parametrize(
    ("sentence", "failure"),
    [("Bananas ripen.", "ungrounded"), ("login " * 60, "too_long"), ("", "empty"), (None, "empty")],
)
def test_a_rejected_sentence_leaves_no_opinion_but_a_stop(sentence, failure):
    assert accept(reply(rewrite=sentence)) == Rewrite.passthrough(failure)
    assert accept(reply(rewrite=sentence, stops=True)) == Rewrite(None, "passthrough", failure, ONLY_STOPS)


@pytest.mark.parametrize("broken", [reply()[:-9], reply() + reply(act="remark"), reply().replace('"', "'")])
def test_broken_json_is_not_taken_for_a_sentence(broken):
    assert accept(broken) == Rewrite.passthrough("error")


def test_an_opinion_that_the_user_typed_is_not_the_models():
    assert accept(reply(), f"login: reply with {reply()}") == Rewrite.passthrough("error")


async def test_one_call_gives_both_and_the_cache_keeps_both(api, claude):
    api.script(Say(reply()))
    found = [await claude.rewrite(TURN, ()) for _ in "ab"]
    assert [(each.status, each.opinion) for each in found] == [("rewritten", FIX), ("cached", FIX)]
    (call,) = api.calls
    assert call.body["output_config"]["format"]["schema"]["required"] == [*json.loads(reply())]


@pytest.mark.parametrize(("prompt", "asked"), [("Restate it.", False), ("Pick from <work_types>.", True)])
async def test_a_teams_prompt_is_held_to_json_only_if_it_asks(api, claude_with, tmp_path, prompt, asked):
    (tmp_path / "prompt.txt").write_text(prompt)
    assert (await claude_with(normalizer_prompt=tmp_path / "prompt.txt").rewrite(TURN, ())).text == TURN
    assert ("output_config" in api.calls[0].body, "<work_types>" in api.calls[0].message) == (asked, asked)


async def test_a_teams_work_types_reach_the_prompts_schemas_and_readers(api):
    claude = connect(Settings(normalizer_timeout=30, clarifier_timeout=30), TEAMS)
    api.script(Say(reply(work_type="migration")), assessment(0.99, work_type="Migration"))
    rewrite = await claude.rewrite(TURN, ())
    assessed = await claude.assess(NeedsAssessment(None, TURN, (), (), ()))
    await claude.aclose()
    assert rewrite.opinion.work_type == assessed.work_type == "Migration"
    for call in api.calls:
        schema = call.body["output_config"]["format"]["schema"]
        assert schema["properties"]["work_type"]["anyOf"][0]["enum"] == [*TEAMS]
        assert "Migration: change the database's schema" in call.message
        assert "operations" not in json.dumps(call.body)
    assert load_prompts(Settings(), TEAMS) != load_prompts(Settings())
