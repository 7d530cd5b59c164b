"""The clarifying conversation with no provider. tests/models has it with one."""

import pytest

from tests.support.deciding import Chat, reading
from turnout.domain.turn import Assessment

REQUEST = "sort out the export totals"


@pytest.fixture
def chat():
    """A thread that has just been asked about REQUEST."""
    chat = Chat()
    chat.asked = chat.user(REQUEST, min_confidence=1)
    assert (chat.asked.route, chat.asked.clarification.status) == ("clarify", "asked")
    return chat


def test_the_question_quotes_the_turn_and_offers_two_readings(chat):
    (question,) = chat.asked.questions
    assert question.startswith(f'About "{REQUEST}": should I fix it (1), or ')
    assert [option.act for option in chat.asked.options] == ["request", "request"]


def test_an_options_label_picks_it(chat):
    option = chat.asked.options[1]
    assert reading(chat.user(option.label)) == option.work_type


@pytest.mark.parametrize(
    ("answer", "picked"),
    [
        ("1", 0),
        ("yes", 0),
        ("the first one", 0),
        ("it's a bug", 0),
        ("2", 1),
        ("option two please", 1),
        ("the latter", 1),
    ],
)
def test_an_answer_leads_to_a_task_that_carries_it_all(chat, answer, picked):
    option = chat.thread.clarification.options[picked]
    found = chat.user(answer)
    assert (found.route, reading(found)) == ("dispatch", option.work_type)
    assert found.task == f"{REQUEST}\n\nQ: {chat.asked.questions[0]}\nA: {answer}"
    assert (found.clarification.status, found.dropped_clauses, chat.thread.clarification) == (
        "settled",
        (),
        None,
    )


def test_an_answer_may_add_a_constraint(chat):
    found = chat.user("yes, but don't commit")
    assert (found.route, found.constraints) == ("dispatch", ("don't commit",))


def test_an_answer_in_the_users_own_words_is_read_with_the_request():
    chat = Chat()
    assert chat.user("the invoice thing", min_confidence=1).route == "clarify"
    found = chat.user("write tests for the rounding")
    assert (found.route, reading(found), found.dropped_clauses) == ("dispatch", "test", ())
    assert found.task.startswith("the invoice thing\n\nQ: ")


@pytest.mark.parametrize(
    ("text", "route", "status"),
    [
        ("stop", "stop", "cancelled"),
        ("no", "note", "cancelled"),
        ("no, don't", "note", "cancelled"),
        ("don't fix it", "note", "cancelled"),
        ("where do we store the sessions?", "answer", "superseded"),
        ("write a readme for the billing service", "dispatch", "superseded"),
    ],
)
def test_what_is_no_answer_ends_it_with_a_reason(chat, text, route, status):
    found = chat.user(text)
    assert (found.route, found.clarification.status, chat.thread.clarification) == (route, status, None)
    assert "open clarification" in found.reasons[-1]
    assert REQUEST not in (found.task or "")


def test_only_its_requester_can_answer_but_anyone_can_stop(chat):
    assert chat.user("yes", requester="u-2").route == "proceed"
    assert chat.thread.clarification.request == REQUEST
    chat.user("stop", requester="u-2")
    assert chat.thread.clarification is None


def test_it_is_dropped_after_three_rounds(chat):
    found = [chat.user("the purple one", min_confidence=1) for _ in range(3)]
    assert [each.route for each in found] == ["clarify", "clarify", "note"]
    assert (found[-1].clarification.status, len(found[-1].clarification.exchanges)) == ("dropped", 3)
    assert "after 3 rounds" in found[-1].reasons[-1]
    assert chat.thread.clarification is None


def test_with_the_clarifier_off_it_asks_and_keeps_nothing_open():
    chat = Chat(clarifier="off")
    assert chat.user(REQUEST, min_confidence=1, assessment=Assessment(1.0)).questions
    assert chat.thread.clarification is None


def test_an_overdue_request_waits_for_the_user_and_no_model_can_release_it():
    chat = Chat()
    found = chat.user("push to main", overdue=True, assessment=Assessment(1.0))
    assert (found.route, found.reasons[-1]) == ("clarify", "Withheld: the turn is older than max_turn_age.")
    assert chat.user("yes", overdue=True).route == "clarify"
    assert chat.user("yes").task.startswith("push to main")


def test_an_overdue_stop_order_still_stops():
    assert Chat().user("stop", overdue=True).route == "stop"


def test_a_long_answer_picks_no_option_by_a_word_in_it(chat):
    found = chat.user("the totals in the export were a problem for the people in accounts last week")
    assert not any("picked" in reason for reason in found.reasons)
