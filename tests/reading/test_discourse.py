import pytest

from tests.support.deciding import pipeline, reading, verdict


def moods(text):
    return [clause.mood for clause in pipeline().parser.parse(text).clauses]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("how do I commit and push the branch", {"question"}),
        ("I restarted the worker", {"described"}),
        ("the crash is gone", {"solved"}),
        ("[Image #1] explain this error", {"question"}),
        ("@workspace explain this error", {"question"}),
    ],
)
def test_a_word_of_work_is_not_always_an_order(text, expected):
    assert set(moods(text)) == expected
    assert verdict(text).route != "dispatch"


def test_steps_to_reproduce_are_not_orders():
    text = "Checkout crashes.\nSteps to reproduce:\n1. deploy the app\n2. run the importer"
    assert moods(text)[-2:] == ["described", "described"]
    found = verdict(text, compound_dispatch=True)
    assert (reading(found), found.steps) == ("fix", ())


def test_what_replaces_a_withdrawn_order_is_dispatched():
    found = verdict("deploy the app. actually don't. run the tests instead")
    assert (found.route, found.evidence.work_types) == ("dispatch", ("test",))


@pytest.mark.parametrize(
    "text", ["@src/cart.py:12-40 rename this function", "把total = sum(items)这一行重命名"]
)
def test_an_order_beside_a_line_of_code_is_the_users_own(text):
    assert "order" in moods(text)


def test_the_output_of_a_command_that_succeeded_asks_for_nothing():
    assert verdict("$ npm test\n12 passed, 0 failed", min_confidence=0).route != "dispatch"
