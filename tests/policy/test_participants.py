"""Threads with several people."""

import json

import pytest

from tests.support.commands import json_lines, parsed, turnout
from tests.support.deciding import Chat, pipeline
from turnout.domain.thread import MAX_PARTICIPANTS, NEW_THREAD, Thread, erase_requester
from turnout.domain.turn import Turn
from turnout.formats.state import ThreadState, decode_thread_state, encode_state

NAMES = ["U0BOT"]
DEPLOY = "The release is built. Shall I deploy it to production?"


def offered(mention="<@A> ", **settings):
    chat = Chat(**settings)
    chat.built = chat.user("build the release", requester="A")
    chat.agent(mention + DEPLOY)
    return chat


@pytest.mark.parametrize("settings", [{}, {"agent_names": NAMES}])
@pytest.mark.parametrize("mention", ["<@A> ", "@ada ", ""])
def test_only_the_person_asked_can_accept_and_their_yes_keeps_its_task(mention, settings):
    chat = offered(mention, **settings)
    chat.user("<@C> can you review my PR?", requester="B")
    assert chat.user("sure", requester="C").route == "note"
    found = chat.user("yes", requester="A")
    assert (found.route, found.refers_to) == ("proceed", chat.built.id)
    assert DEPLOY in found.task


def test_a_setting_lets_anyone_accept():
    found = offered(consent_from="anyone").user("sure", requester="C")
    assert (found.route, DEPLOY in found.task) == ("proceed", True)


def test_the_agent_can_ask_someone_who_has_not_spoken():
    chat = offered("<@B> ")
    assert [chat.user("yes", requester=who).route for who in "AB"] == ["note", "proceed"]


def test_a_stop_refers_to_the_speakers_own_dispatch_and_anyone_can_stop():
    chat = offered()
    other = chat.user("add tests for the parser", requester="B")
    stops = [chat.user("stop", requester=who) for who in "AC"]
    assert [(each.route, each.refers_to) for each in stops] == [("stop", chat.built.id), ("stop", other.id)]


def test_each_person_has_their_own_open_question():
    chat, requests = Chat(), {"A": "sort out the export totals", "B": "sort out the login page"}
    for who, text in requests.items():
        assert chat.user(text, requester=who, min_confidence=1).route == "clarify"
    for who, text in requests.items():
        assert chat.user("1", requester=who).task.startswith(text)


def test_a_turn_to_someone_else_is_a_note():
    chat = offered(agent_names=NAMES)
    assert chat.user("<@C> please restart your laptop", requester="B").route == "note"
    assert chat.user("<@U0BOT> restart the dev server", requester="B").route == "dispatch"


def test_with_no_names_set_a_person_who_has_spoken_is_not_the_agent():
    assert offered().user("<@A> please fix the login crash", requester="B").route == "note"


def test_what_is_kept_is_bounded_and_survives_being_stored():
    chat = Chat(min_confidence=1)
    for number in range(3 * MAX_PARTICIPANTS):
        chat.user("sort out the export totals", requester=f"u{number}")
        chat.agent(f"<@x{number}> <@y{number}> ready?")
    assert len(chat.thread.participants) == len(chat.thread.clarifications) == MAX_PARTICIPANTS
    assert decode_thread_state(encode_state(ThreadState(0, 0, chat.thread))).thread == chat.thread


def test_erasure_reaches_an_offer_and_a_question_that_have_left_the_context():
    chat = Chat()
    chat.user("sort out the zanzibar totals", requester="A", min_confidence=1)
    chat.agent("About zanzibar: shall I?")
    for _ in range(2):
        chat.user("sort out the login page", requester="B", min_confidence=1)
    assert "zanzibar" in repr(chat.thread)
    assert "zanzibar" not in repr(erase_requester(chat.thread, "A"))


def test_an_edit_is_read_again_and_a_repeat_is_not():
    thread, routes = NEW_THREAD, []
    for text, replaces in [("deploy it", None), ("deploy it", None), ("stop", "1"), ("stop", "1")]:
        outcome = pipeline().step(Turn(text, thread_id="t", turn_id="1", replaces=replaces), thread)
        thread = outcome.thread or thread
        routes.append(outcome.verdict and outcome.verdict.route)
    assert routes == ["dispatch", None, "stop", None]
    assert [turn.text for turn in thread.context] == ["stop"]


def test_editing_an_old_yes_accepts_no_newer_offer():
    chat = offered()
    first = chat.user("no", requester="A")
    assert chat.user("yes", requester="A", replaces=first.turn_id).route == "proceed"
    chat.agent("Shall I drop the old table too?")
    assert chat.user("yes!", requester="A", replaces=first.turn_id).route == "note"


def test_their_verdicts_replay():
    said = [
        ("A", "build the release"),
        (None, DEPLOY),
        ("B", "<@A> is it ready?"),
        ("C", "sure"),
        ("A", "yes"),
    ]
    turns = [
        {"thread_id": "t", "requester": who, "role": "user" if who else "ai", "text": text}
        for who, text in said
    ]
    verdicts = turnout("classify", "-", stdin=json_lines(turns)).stdout
    assert [each["route"] for each in parsed(verdicts)] == ["dispatch", "note", "note", "proceed"]
    assert json.loads(turnout("replay", "-", "--json", stdin=verdicts).stdout)["reproduced"] == 4


@pytest.mark.parametrize(
    "between",
    [
        [("C", "stop")],
        [("A", "no"), ("C", "why not?")],
        [("A", "<@C> what do you think?"), ("C", "sure")],
        [("C", "/continue")],
    ],
)
def test_nothing_that_another_says_makes_the_offer_theirs(between):
    chat = offered("")
    routes = [chat.user(text, requester=who).route for who, text in [*between, ("C", "go ahead")]]
    assert "proceed" not in routes


def test_an_earlier_answer_to_someone_is_no_offer_to_them():
    chat = Chat()
    chat.user("which port does the server use?", requester="C")
    chat.agent("It uses 8080.")
    chat.user("build the release", requester="A")
    chat.agent(DEPLOY)
    assert chat.user("sure", requester="C").route == "note"


def test_one_persons_no_ends_an_offer_to_two():
    chat = offered("<@A> <@B> ")
    assert [chat.user(text, requester=who).route for who, text in [("A", "no"), ("B", "yes")]] == [
        "note",
        "note",
    ]


def test_state_without_participants_shows_whom_the_agent_answered():
    chat = offered("")
    chat.thread = Thread(chat.thread.context)
    assert [chat.user("yes", requester=who).route for who in "CA"] == ["note", "proceed"]


def test_an_agent_that_mentions_itself_can_still_be_told_things():
    chat = offered("")
    chat.agent("Deploying now. To reach me, mention <@UBOT>")
    assert [chat.user(f"<@UBOT> {text}", requester="A").route for text in ("stop", "continue")] == [
        "stop",
        "proceed",
    ]


def test_an_edit_does_not_restart_stopped_work():
    chat = Chat()
    first = chat.user("deploy to prodution")
    chat.user("stop")
    assert chat.user("deploy to production", replaces=first.turn_id).route == "clarify"


def test_an_edit_may_go_back_to_an_earlier_wording():
    thread = NEW_THREAD.after(Turn("deploy it", turn_id="1"))
    for text in ("stop", "go ahead", "stop"):
        edit = Turn(text, turn_id="1", replaces="1")
        assert not thread.has_seen(edit)
        thread = thread.after(edit)
