"""Short sentences that let a person audit a verdict."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from turnout.domain.kinds import READINGS, Guard, Reading
from turnout.domain.verdict import Alternative, Evidence
from turnout.policy.ranking import Ranking
from turnout.reading.scorer import Scorer

_NAMED_VOTES = 5
_WEIGHED_FEATURES = 10
_NAMED_FEATURES = 3
_GUARDS: Mapping[Guard, str] = {
    "blank": "The turn is blank.",
    "stop_order": "It orders a stop and names no new work, so nothing starts.",
    "restated_stop": "Its rewrite orders a stop, so nothing starts.",
    "only_forbidden": "Work that it only forbids cannot be dispatched.",
    "refusal": "It says no, so it is not a go-ahead.",
    "not_own_words": "Orders in pasted, quoted or injected text are not the user's.",
    "off_topic": "It has nothing to do with software, so it cannot be dispatched.",
    "strict_question": 'It ends in a question mark, and questions = "strict".',
}
_WORDS = 'the word "{all}"'
_FEATURES: Mapping[str, str] = {
    **dict.fromkeys(("word", "spelt", "asked", "object", "first_head", "last_head", "first_ask"), _WORDS),
    **dict.fromkeys(("pair", "whole"), 'the words "{all}"'),
    **dict.fromkeys(("first", "opening"), 'the opening "{all}"'),
    **dict.fromkeys(("last", "ending"), 'the ending "{all}"'),
    **dict.fromkeys(
        ("winner", "undisputed", "disputed", "ask_winner", "first_ask_work", "vote"), "the vote for {first}"
    ),
    **dict.fromkeys(("mood", "first_mood", "last_mood", "first_tell", "last_tell"), "{mood}"),
    **dict.fromkeys(("head_work", "clause_vote"), "a word for {second} in {mood}"),
    "head": '{mood} led by "{rest}"',
    "moods": "the kinds of clause ({all})",
    "shape": "a clause that starts ({all})",
    "marked": "a question mark",
    "forbidden": 'the forbidden "{all}"',
    "pasted": 'the pasted word "{all}"',
    "pasted_vote": "a pasted word for {all}",
    "file": "a .{all} file",
    "stop_order": "an order to stop",
    "was_asked": "the agent's question before it",
    "earlier": "the earlier turn's vote for {all}",
    "offer": "the agent's offer of {all}",
}
_MOODS: Mapping[str, str] = {
    **dict.fromkeys(("ask", "order"), "an order"),
    **dict.fromkeys(("stop", "cease"), "an order to stop"),
    "polite": "a polite request",
    "report": "a report of a fault",
    "forbid": "a prohibition",
    "wait": "a call to wait",
    "goahead": "a go-ahead",
    "aside": "an aside",
    "withdrawn": "an order that was taken back",
    "described": "the user's own work",
    "solved": "a fault that is over",
}


def reasons(
    reading: Alternative, ranking: Ranking, evidence: Evidence, scorer: Scorer, prolog: bool
) -> list[str]:
    read_as = Reading(reading.act, reading.work_type)
    absent = "" if prolog else ", without Prolog"
    said = [f"Read as {read_as} with confidence {reading.confidence:g} ({evidence.tier} tier{absent})."]
    if evidence.votes:
        votes = dict.fromkeys(
            [f'"{vote.word}" for {vote.work_type}' for vote in evidence.votes[:_NAMED_VOTES]]
        )
        said.append(f"Words that voted: {', '.join(votes)}.")
    else:
        said.append("No word voted for a kind of work.")
    weighty = map(_describe, scorer.weighed_most(ranking.score, READINGS.index(read_as), _WEIGHED_FEATURES))
    if named := list(dict.fromkeys(filter(None, weighty)))[:_NAMED_FEATURES]:
        said.append(f"Weighed most: {'; '.join(named)}.")
    if opinion := ranking.parse.second_opinion:
        favoured = max(opinion, key=opinion.__getitem__)
        said.append(f"The encoder's second opinion: {favoured} at {opinion[favoured]:g}.")
    return said + [_GUARDS[guard] for guard in evidence.guards]


@lru_cache(maxsize=8192)
def _describe(feature: str) -> str | None:
    """None for a feature that would tell a reader nothing, such as a run of letters."""
    source, _, name = feature.partition("/")
    kind, _, detail = name.partition(":")
    first, _, rest = detail.partition(" ")
    if kind not in _FEATURES or "None" in detail or (not detail and kind != "stop_order"):
        return None
    phrase = _FEATURES[kind].format(
        all=detail,
        first=first,
        second=rest.partition(" ")[0],
        rest=rest,
        mood=_MOODS.get(first, f"a {first}"),
    )
    return f"{phrase} in the rewrite" if source == "rewrite" else phrase
