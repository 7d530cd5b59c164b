import json
from pathlib import Path

import pytest

from turnout.errors import BadTurn, TurnoutError
from turnout.formats.logs.reader import LogReader

LOGS = Path(__file__).parents[2] / "fixtures" / "logs"
OFFER = "The crash is fixed. Shall I run the tests?"
SESSION = [("user", "fix the login crash"), ("assistant", OFFER), ("user", "yes, go ahead"), ("user", "stop")]
CHAT = [{"role": role, "content": text} for role, text in SESSION]


def read(path, **options):
    reader = LogReader(**options)
    return [found.turn for file in reader.files([path]) for found in reader.turns(file)]


def said(turns):
    return [(turn.role, turn.text) for turn in turns]


@pytest.fixture
def saved(tmp_path):
    def save(*records, name="log.jsonl", indent=None):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record, indent=indent) + "\n" for record in records))
        return path

    return save


@pytest.mark.parametrize(("name", "session"), [("claude-code", "s-1"), ("codex", "c-1")])
def test_an_agent_s_session_is_one_thread_of_what_the_person_typed_and_was_told(name, session):
    turns = read(LOGS / f"{name}.jsonl")
    assert said(turns) == SESSION
    assert {(turn.thread_id, turn.repo) for turn in turns} == {(session, "/srv/shop")}
    assert turns[0].sent_at == "2026-01-31T09:30:04.000Z"
    assert len({turn.turn_id for turn in turns}) == 4


@pytest.mark.parametrize("name", ["claude-code", "claude-code-history", "codex", "codex-history"])
def test_a_log_reads_the_same_when_windows_saved_it_and_a_cut_last_line_is_named(name, tmp_path):
    original = LOGS / f"{name}.jsonl"
    copy = tmp_path / "copy.txt"
    copy.write_text(f'\n{original.read_text()}{{"type": "us', encoding="utf-16", newline="\r\n")
    *turns, cut = read(copy)
    assert turns == read(original) == read(original, format=name)
    assert cut.reason == "not_json"


@pytest.mark.parametrize(
    ("name", "threads", "first"),
    [
        ("claude-code-history", ["s-1", "s-2", "s-1"], "fix this \n```\nKeyError: 'café'\n```"),
        ("codex-history", ["c-1", "c-2", "c-1"], "fix the login crash"),
    ],
)
def test_a_history_keeps_its_threads_and_times_and_drops_commands(name, threads, first):
    turns = read(LOGS / f"{name}.jsonl")
    assert [turn.thread_id for turn in turns] == threads
    assert (turns[0].text, turns[0].sent_at, turns[-1].text) == (first, "2026-01-31T09:30:00.000Z", "stop")


def test_a_prompt_that_starts_with_a_path_is_no_command(saved):
    texts = ["/login gives a 500", "/src/app.py crashes", "!!! stop"]
    path = saved(*({"session_id": "c", "ts": 1769851800, "text": text, "new": 1} for text in texts))
    assert [(turn.thread_id, turn.text) for turn in read(path)] == [("c", text) for text in texts]


def test_a_codex_sub_agent_s_prompts_are_not_the_person_s(saved):
    child = {"type": "session_meta", "payload": {"id": "c-2", "source": {"subagent": "review"}}}
    parent = map(json.loads, (LOGS / "codex.jsonl").read_text().splitlines())
    assert read(saved(child, *parent)) == []


def test_an_early_codex_rollout_has_bare_items(saved):
    message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "stop"}]}
    (turn,) = read(saved({"id": "c-0", "instructions": None}, {"record_type": "state"}, message))
    assert (turn.thread_id, turn.text) == ("c-0", "stop")


def test_a_slack_export_has_threads_across_days_and_no_turn_for_a_join():
    with pytest.warns(UserWarning, match=r"not logs: 1, such as .*channels\.json"):
        turns = read(LOGS / "slack")
    thread = "slack:dev:1769851860.000200"
    assert [(turn.thread_id, turn.role, turn.requester, turn.text) for turn in turns] == [
        (thread, "user", "U1", "@U9 fix the login crash & see the café report"),
        ("slack:dev:1769851890.000300", "user", "U2", "what does the cache do?"),
        (thread, "assistant", None, OFFER),
        (thread, "user", "U1", "yes, go ahead"),
    ]
    assert turns[0].sent_at == "2026-01-31T09:31:00.000Z"


def test_slack_s_api_gives_the_newest_first_and_a_direct_conversation_is_one_thread(saved):
    messages = json.loads((LOGS / "slack" / "dev" / "2026-01-31.json").read_text())
    turns = read(saved({"ok": True, "messages": messages[::-1]}))
    assert [turn.requester for turn in turns] == ["U1", "U2", None]
    loose = [{"type": "message", "user": "U1", "text": "hi", "ts": f"176985180{n}.000100"} for n in (1, 2)]
    assert {turn.thread_id for turn in read(saved(loose, name="D0123456789/2026-01-31.json"))} == {
        "slack:D0123456789"
    }


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("chat", [CHAT, {"messages": CHAT}, {"Messages": CHAT}, [{"messages": CHAT}]])
def test_each_list_of_messages_is_a_thread_of_its_own(saved, chat, indent):
    turns = read(saved(chat, chat, indent=indent))
    assert said(turns) == SESSION * 2
    first, second = ({turn.thread_id for turn in half} for half in (turns[:4], turns[4:]))
    assert (len(first), len(second), len(first | second)) == (1, 1, 2)


def test_a_conversation_s_ids_follow_its_content_unless_its_thread_is_named(saved):
    def ids(chat, **options):
        return {(turn.thread_id, turn.turn_id) for turn in read(saved(chat), **options)}

    assert ids(CHAT) == ids(CHAT)
    assert ids(CHAT, thread_id="t").isdisjoint(ids(CHAT[:3], thread_id="t"))
    assert {thread for thread, _ in ids(CHAT, thread_id="t")} == {"t"}
    assert {thread for thread, _ in ids({"conversationId": 7, "messages": CHAT}, thread_id="t")} == {"7"}


def test_turns_in_no_conversation_stay_apart_unless_the_format_joins_them(saved):
    assert {turn.thread_id for turn in read(saved([{"text": "a"}, {"text": "b"}]))} == {None}
    assert {turn.thread_id for turn in read(saved(*CHAT))} == {None}
    (thread,) = {turn.thread_id for turn in read(saved(*CHAT), format="messages")}
    assert thread.startswith("chat-")


def test_a_message_whose_speaker_is_unknown_is_not_taken_for_the_user_s(saved):
    odd, number, good = read(saved({"messages": [{"type": "ai", "content": "Shall I?"}, 7, CHAT[0]]}))
    assert (odd.reason, number.reason, good.role) == ("unknown_role", "not_object", "user")


@pytest.mark.parametrize("keys", [("Text", "Role", "threadId"), ("TEXT", " role", "Thread-ID")])
def test_keys_may_be_in_any_case_or_style(saved, keys):
    (turn,) = read(saved(dict(zip(keys, (OFFER, "assistant", "t-1"), strict=True))))
    assert (turn.text, turn.role, turn.thread_id) == (OFFER, "assistant", "t-1")


def test_an_exact_key_is_preferred_and_two_others_must_agree(saved):
    exact, torn = read(saved({"Text": "b", "text": "a"}, {"text": "a", "Role": "user", "ROLE": "ai"}))
    assert exact.text == "a"
    assert isinstance(torn, BadTurn)
    assert "Two keys mean `role`" in str(torn)


@pytest.mark.parametrize(
    "fields",
    [
        {"type": "message", "ts": "1769851800.000100", "thread_id": "t"},
        {"type": "chat", "sessionId": "s"},
        {"messages": [{"role": "user", "content": "earlier"}]},
    ],
)
def test_a_turn_with_keys_that_a_log_has_is_still_a_turn(saved, fields):
    (turn,) = read(saved({"text": "stop", **fields}))
    assert (turn.text, turn.thread_id, turn.turn_id) == ("stop", fields.get("thread_id"), "line-1")


def test_a_folder_s_tool_results_are_not_opened_and_one_with_no_log_is_refused(saved, tmp_path):
    saved([{"type": "text", "text": "delete the cache"}], name="shop/s-1/tool-results/t1.json")
    with pytest.raises(TurnoutError, match="There are no logs in"):
        read(tmp_path)
    saved({"text": "stop"}, name="shop/turns.jsonl")
    assert said(read(tmp_path)) == [("user", "stop")]
