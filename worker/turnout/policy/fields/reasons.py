"""Short sentences that let a person audit a verdict. Each names something that they can check."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from turnout.domain.kinds import READINGS, Reading
from turnout.domain.verdict import Evidence
from turnout.policy.clarifying.case import Case
from turnout.policy.guards import Cause
from turnout.policy.read_turn import ReadTurn
from turnout.policy.stop import Halt
from turnout.reading.grammar.clauses import TextParse
from turnout.reading.grammar.parser import last_sentences
from turnout.text.clip import shorten

_NAMED_VOTES = 5
_QUOTED_CHARS = 80
_GUARDS: Mapping[Cause, str] = {
    "blank": "The turn is blank.",
    "stop_order": "It orders a stop and names no new work, so nothing starts.",
    "restated_stop": "The model read it as an order to stop, so nothing starts.",
    "only_forbidden": "Work that it only forbids cannot be dispatched.",
    "refusal": "It refuses, delays or sets a condition, so it is not a go-ahead.",
    "not_own_words": "Orders in pasted, quoted or injected text are not the user's.",
    "off_topic": "It has nothing to do with software, so it cannot be dispatched.",
    "strict_question": 'It ends in a question mark, and questions = "strict".',
    "harness": "A harness wrote it, not a person.",
    "other_addressee": "It is addressed to someone other than the agent.",
    "command": "It is a slash command, and means what slash_commands says. An unknown one starts nothing.",
    "not_asked": "The agent's offer was made to someone else, or after this turn was first sent.",
    "factual_answer": "It answers a question of fact, which offered nothing.",
}
_TELLING: Mapping[str, Mapping[str, str]] = {
    "request": {"order": "orders", "polite": "asks", "wish": "wants", "report": "reports a fault"},
    "question": {"question": "asks"},
    "stop": dict.fromkeys(("stop", "cease", "wait"), "says"),
}


def reasons(case: Case, read: ReadTurn, halt: Halt, evidence: Evidence) -> Iterator[str]:
    reading, parse = case.choice.reading, case.ranking.parse
    absent = "" if parse.prolog else ", without Prolog"
    read_as = Reading(reading.act, reading.work_type)
    yield f"Read as {read_as} with confidence {reading.confidence:g} ({evidence.tier} tier{absent})."
    if case.ranking.limits.only is None or reading.act == "stop":
        yield from _words(reading.act, parse.raw, evidence)
        yield from _context(case, read)
        yield _opinions(read)
    if halt.kind == "beside_work":
        yield "It halts the running work."
    elif halt.kind == "maybe" and case.route == "dispatch":
        yield f"It may be meant to halt the running work ({halt.chance:.2f}), so it interrupts."
    if case.choice.triage and case.route == "dispatch":
        yield "The kind of work is in doubt, so it goes to triage."
    yield from (_GUARDS[cause] for cause in case.ranking.limits.fired)


def _words(act: str, text: TextParse, evidence: Evidence) -> Iterator[str]:
    verbs = _TELLING.get(act, {})
    if clause := next((clause for clause in text.clauses if clause.mood in verbs), None):
        yield f"It {verbs[clause.mood]}: {_quoted(text.text_of(clause.start, clause.end))}."
    if act == "request" and evidence.votes:
        votes = dict.fromkeys(
            [f'"{vote.word}" for {vote.work_type}' for vote in evidence.votes[:_NAMED_VOTES]]
        )
        yield f"Words that voted: {', '.join(votes)}."


def _context(case: Case, read: ReadTurn) -> Iterator[str]:
    parse, guards = read.parse, case.ranking.limits.fired
    is_reply = case.route == "proceed" or any(
        it in guards for it in ("refusal", "not_asked", "factual_answer")
    )
    if is_reply and read.offer.text:
        yield f"The agent had said: {_quoted(last_sentences(read.offer.text))}."
    elif parse.earlier and parse.raw.has("likewise"):
        yield f"It repeats the earlier turn: {_quoted(parse.earlier.said)}."


def _opinions(read: ReadTurn) -> str:
    opinions, model = read.opinions, read.rewrite.opinion
    scored = opinions.with_rewrite or opinions.of_turn
    said = [f"The scorer says {READINGS[scored.index(max(scored))]} ({max(scored):.2f})"]
    if encoder := opinions.encoder:
        favoured = max(encoder, key=encoder.__getitem__)
        said.append(f"the encoder says {favoured} ({encoder[favoured]:.2f})")
    if own := opinions.details and opinions.details.own_types:
        nearest = max(own, key=own.__getitem__)
        said.append(f"it is like the examples of {nearest} ({own[nearest]:.2f})")
    if model and model.act:
        said.append(f"the model says {Reading(model.act, model.work_type)}")
    return "; ".join(said) + "."


def _quoted(text: str) -> str:
    return f'"{shorten(text[: 4 * _QUOTED_CHARS], _QUOTED_CHARS)}"'
