from itertools import product

import pytest

from tests.support.deciding import Chat, reply
from turnout.domain.turn import Assessment

OFFER = "The migration is written. Shall I apply it to the production database?"


def started(texts, **given):
    return [text for text in texts if reply(text, OFFER, **given).route in ("proceed", "dispatch")]


@pytest.mark.parametrize("encoder", [True, False])
def test_a_yes_with_a_delay_or_an_unmet_condition_starts_nothing(encoder):
    delays = (
        "but not yet",
        "after the backup finishes",
        "once Dana approves",
        "but wait until I say",
        "tomorrow",
    )
    assert started(map(" ".join, product(("yes,", "sure", "ok go ahead"), delays)), encoder=encoder) == []


def test_a_refusal_starts_nothing_whatever_a_model_says():
    texts = [
        "-1",
        ":-1:",
        "👎",
        "let me think",
        "I'll do it myself",
        "rather not",
        "先不要",
        "mejor no",
        "пока не надо",
    ]
    approval = Assessment(1.0, act="proceed")
    assert started(texts, rewrite="Yes, go ahead.", assessment=approval, min_confidence=0.99) == []


@pytest.mark.parametrize("text", ["✅", ":thumbsup:", "+1", "sure, why not", "no objections", "好的", "dale"])
def test_a_plain_yes_proceeds(text):
    assert reply(text, OFFER).route == "proceed"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("yes, but only on staging", "only on staging"),
        ("go ahead, but don't drop the old table", "don't drop the old table"),
    ],
)
def test_a_limit_is_a_go_ahead_and_stands_in_constraints(text, limit):
    found = reply(text, OFFER)
    assert (found.route, found.constraints) == ("proceed", (limit,))


@pytest.mark.parametrize(
    ("asked", "text", "route"),
    [
        ("Does it work?", "yep it loads now", "note"),
        ("I restarted it. Is the page loading?", "yes", "note"),
        ("Is the page loading?", "yes, go ahead", "proceed"),
        ("Does this plan look good?", "yes", "proceed"),
        ("I split the module.", "nice refactor!", "note"),
    ],
)
def test_a_yes_accepts_only_what_was_offered(asked, text, route):
    assert reply(text, asked).route == route


def test_the_reasons_quote_the_offer():
    assert any(OFFER in reason for reason in reply("yes", OFFER).reasons)


@pytest.mark.parametrize(
    "assessment", [None, Assessment(0.5, ("Which environment?",))], ids=["own", "model's"]
)
@pytest.mark.parametrize(
    "text", ["yes, but not yet", "-1", "let me think", "I'll do it myself", "1, after the freeze"]
)
def test_it_does_not_release_held_work_either(text, assessment):
    chat = Chat()
    chat.user("deploy the api to production", min_confidence=1, assessment=assessment)
    assert chat.user(text).route not in ("dispatch", "proceed")


@pytest.mark.parametrize("text", ["staging", "the one in Frankfurt", "only the api pods"])
def test_an_answer_to_the_models_question_is_no_refusal(text):
    chat = Chat()
    chat.user("deploy the api", min_confidence=1, assessment=Assessment(0.5, ("Which environment?",)))
    assert chat.user(text).route == "dispatch"


@pytest.mark.parametrize("encoder", [True, False])
def test_a_delay_that_names_the_work_starts_nothing(encoder):
    texts = ["merge the branch, but not yet", "deploy it only if I approve", "run the migration tomorrow"]
    assert started(texts, encoder=encoder) == []
