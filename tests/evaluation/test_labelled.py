import json
from pathlib import Path

import pytest

from turnout.domain.thread import ContextTurn
from turnout.errors import TurnoutError
from turnout.evaluation.labelled import Label, read_examples

FIX = {"act": "request", "work": ["fix"]}


@pytest.fixture
def write(tmp_path):
    def write(*records, name="turns.jsonl"):
        path = tmp_path / name
        path.write_text("".join(f"{it if isinstance(it, str) else json.dumps(it)}\n" for it in records))
        return path

    return write


def test_an_example_has_the_two_turns_before_it_in_its_own_thread(write):
    path = write(
        {"thread_id": "a", "text": "one"},
        {"thread_id": "a", "text": "two"},
        {"thread_id": "b", "text": "elsewhere"},
        {"thread_id": "a", "text": "three", "role": "assistant"},
        {"thread_id": "a", "text": "output", "role": "tool"},
        {"thread_id": "a", "text": "fix it", "label": FIX, "rewrite": '"Fix it."', "origin": "model-written"},
    )
    (example,) = read_examples(path)
    assert [turn.text for turn in example.thread.context] == ["two", "three"]
    assert (example.turn.text, example.label) == ("fix it", Label("request", ("fix",)))
    assert (example.rewrite, example.origin, example.place) == (
        '"Fix it."',
        "model-written",
        f"{path}, line 6",
    )


def test_no_context_crosses_files_or_joins_turns_with_no_thread(write):
    lines = [{"text": "fix a", "label": FIX}] * 2 + [{"thread_id": "a", "text": "fix b", "label": FIX}]
    examples = read_examples(write(*lines), write(*lines, name="more.jsonl"))
    assert [example.context for example in examples] == [()] * 6


def test_a_labelled_verdict_brings_its_own_context_and_rewrite(write):
    verdict = {
        "schema": "turnout.verdict.v1",
        "thread_id": "a",
        "text": "yes",
        "context": [{"role": "assistant", "requester": None, "turn_id": "4", "text": "Shall I?"}],
        "normalized_text": "Yes, go ahead.",
        "label": {"act": "proceed"},
    }
    (example,) = read_examples(write({"thread_id": "a", "text": "earlier"}, verdict))
    assert example.context == (ContextTurn("assistant", None, "4", "Shall I?"),)
    assert example.rewrite == "Yes, go ahead."


def test_a_label_may_be_typed_loosely(write):
    (example,) = read_examples(write({"text": "x", "label": {"act": " Request", "work": "FIX"}}))
    assert example.label == Label("request", ("fix",))


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"label": {"act": "reqest"}}, "'reqest' is not an act. Did you mean request?"),
        ({"label": {"act": "answer"}}, "Did you mean question?"),
        ({"label": {"act": 7}}, "Use one of: request, question"),
        ({"label": {"act": "request", "work": ["docs"]}}, "Did you mean documentation?"),
        ({"label": {"act": "request"}}, "needs its work types"),
        ({"label": {"act": "stop", "work": ["fix"]}}, "only a request has work types"),
        ({"label": "fix"}, "a label looks like"),
        ({"label": FIX, "role": "assistant"}, "only a user's turn"),
        ({"label": FIX, "rewrite": 7}, "rewrite should be a string"),
        ({"label": FIX, "schema": "turnout.verdict.v1", "context": "hi"}, "should be a list of turns"),
        ({"label": FIX, "text": None}, "text"),
    ],
)
def test_a_bad_line_is_named_with_its_remedy(write, fields, advice):
    path = write({"text": "fine"}, {"text": "x"} | fields)
    with pytest.raises(TurnoutError) as raised:
        read_examples(path)
    assert str(raised.value).startswith(f"{path}, line 2: ")
    assert advice in str(raised.value)


def test_the_model_written_files_can_all_be_read():
    examples = read_examples(*sorted((Path(__file__).parents[2] / "training").glob("*.jsonl")))
    assert {example.origin for example in examples} == {"model-written"}


def test_a_conversation_s_label_is_its_last_user_turn_s_in_any_style_of_key(write):
    messages = [{"Role": role, "Content": role} for role in ("user", "assistant", "user", "assistant")]
    (example,) = read_examples(write({"messages": messages, "Label": {"Act": "proceed", "mine": 1}}))
    assert ([turn.role for turn in example.context], example.label.act) == (["user", "assistant"], "proceed")
    assert example.fields["label"]["mine"] == 1
