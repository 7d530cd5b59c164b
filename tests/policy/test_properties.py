import re
from pathlib import Path

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft7Validator

from tests.support.deciding import Chat, pipeline
from turnout.domain.digest import trace_hash
from turnout.formats.verdicts import encode_verdict
from turnout.resources import shipped_folder
from turnout.text.clip import MAX_READ_CHARS, clip, clip_bytes
from turnout.text.segments import segment
from turnout.text.tokens import tokenize

SCHEMA = Draft7Validator(orjson.loads(Path(shipped_folder("schemas"), "verdict.schema.json").read_bytes()))
PARTS = [
    "fix",
    "add",
    "the",
    "test",
    "stop",
    "wait",
    "don't",
    "do not",
    "and",
    "but",
    "because",
    "then",
    "if",
    "before you",
    "push",
    "yes",
    "no",
    "1",
    "why",
    "can you",
    "please",
    "it",
    "same for",
    "without",
    "running",
    "src/a.py",
    "@codex",
    "停",
    "不要",
    "吗",
    ",",
    ".",
    "?",
    ":",
    "\n",
    "\n- ",
    "```",
    '"',
    "`",
    "'",
    "<system-reminder>",
    "Error: ",
    "> ",
    "\x00",
    "\u202e",
]
texts = st.lists(st.sampled_from(PARTS) | st.text(max_size=4), max_size=14).map(" ".join) | st.text(
    max_size=40
)
seeded = settings(max_examples=250, derandomize=True, deadline=None, database=None)


@seeded
@given(
    st.lists(st.tuples(texts, st.none() | texts), min_size=1, max_size=3),
    st.sampled_from(["required", "off"]),
)
def test_any_conversation_gets_valid_repeatable_verdicts(turns, prolog):
    first, second = (Chat(prolog=prolog, compound_dispatch=True) for _ in range(2))
    for text, rewrite in turns:
        found = first.user(text, rewrite=rewrite)
        assert found == second.user(text, rewrite=rewrite)
        record = orjson.loads(encode_verdict(found))
        SCHEMA.validate(record)
        assert trace_hash(record) == found.trace_hash
        assert (found.route == "dispatch") == bool(found.stages)
        assert (found.route == "clarify") == bool(found.questions)
        assert (found.act == "request") == (found.intent is not None)


@seeded
@given(texts)
def test_segments_and_tokens_lose_nothing(text):
    assert "".join(part.text for part in segment(text)) == text
    assert "".join(tokenize(text)).rstrip() == text.rstrip()


@seeded
@given(texts, st.sampled_from(["required", "off"]))
def test_clauses_are_in_order_and_hold_their_heads_and_voters(text, prolog):
    end = 0
    for clause in pipeline(prolog=prolog).parser.parse(text).clauses:
        assert end <= clause.start <= clause.head < clause.end
        assert all(clause.start <= at < clause.end for at in clause.voters)
        end = clause.end


def test_clipping_keeps_both_ends_within_its_limit():
    text = "head " + "é" * 3 * MAX_READ_CHARS + " tail"
    assert MAX_READ_CHARS - 20 < len(clip(text)) <= MAX_READ_CHARS
    assert clip(clip(text)) == clip(text)
    assert len(clip_bytes(text, 101).encode()) <= 101
    assert all(
        re.fullmatch(r"head é+\n\[\.\.\.\]\né+ tail", cut) for cut in (clip(text), clip_bytes(text, 101))
    )


@pytest.mark.parametrize(
    "unit",
    [
        "stop ",
        "ok ",
        "yes ",
        "if ",
        "a, ",
        "fix and ",
        "don't ",
        "just ",
        "the ",
        "wait it ",
        "不要",
        "so can you ",
    ],
)
def test_the_grammars_work_grows_linearly_on_hostile_text(unit):
    import janus_swi

    def inferences(repeats):
        count = "statistics(inferences, N)"
        before = janus_swi.query_once(count)["N"]
        pipeline().parser.parse("it " + unit * repeats + "x")
        return janus_swi.query_once(count)["N"] - before

    inferences(1)
    assert inferences(600) < 12 * inferences(60)
