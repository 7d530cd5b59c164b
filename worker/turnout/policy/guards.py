"""Rules that bar readings, which no score, rewrite or model can overturn."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from turnout.domain.kinds import GUARDS, WORK_TYPES, Guard, Reading
from turnout.domain.thread import Thread
from turnout.policy import consent
from turnout.policy.read_turn import ReadTurn
from turnout.policy.rules import Rules
from turnout.policy.stop import Halt, opens_with_a_stop
from turnout.reading.grammar.clauses import (
    ASKING,
    HALTING,
    INTERJECTIONS,
    RULED_OUT,
    TextParse,
    changes_the_product,
)
from turnout.reading.grammar.lexer import PUNCTUATION_CLASSES, Word

Cause = Guard | Literal["harness", "other_addressee", "command", "not_asked", "factual_answer"]
"""Why a reading is barred. Consumers may rely on the set of guards, so these are published as the nearest."""
_GUARD_OF: Mapping[str, Guard] = {
    **{guard: guard for guard in GUARDS},
    **dict.fromkeys(("harness", "other_addressee", "command"), "not_own_words"),
    **dict.fromkeys(("not_asked", "factual_answer"), "refusal"),
}

Barred = frozenset[Reading]
"""A request with no work type stands for every request."""

_NOTHING: Barred = frozenset()
_REQUESTS = frozenset({Reading("request")})
_GO_AHEAD = frozenset({Reading("proceed")})
_STARTS_WORK = _REQUESTS | _GO_AHEAD
_BORROWED = frozenset({"quote", "pasted", "error"})
_NO_MATTER = HALTING | INTERJECTIONS | RULED_OUT
_FEW_CLAUSES = 2
_FOREIGN_CLAUSE_WORDS = 10
_OFF_TOPIC = 0.5
_ERRAND_WORDS = 20
_WANTS_NOTHING = frozenset({"only_forbidden", "refusal", "not_asked", "factual_answer"})


class Limits(NamedTuple):
    """What the guards have barred, or the one reading that they leave."""

    barred: Barred = _NOTHING
    only: Reading | None = None
    fired: tuple[Cause, ...] = ()
    withholds: bool = False
    """The turn refuses, delays or sets a condition."""

    def allows(self, reading: Reading) -> bool:
        if self.only:
            return reading == self.only
        return reading not in self.barred and (reading.act, None) not in self.barred

    def bar(self, guard: Cause, readings: Barred) -> Limits:
        return (
            Limits(self.barred | readings, None, (*self.fired, guard), guard == "refusal")
            if readings
            else self
        )

    @property
    def guards(self) -> tuple[Guard, ...]:
        return tuple([_GUARD_OF[cause] for cause in self.fired])

    @property
    def heir(self) -> Reading:
        """The reading that gets the probability of those that are barred."""
        return Reading("unclear" if _WANTS_NOTHING.isdisjoint(self.fired) else "remark")


def settled_unread(read: ReadTurn, thread: Thread, rules: Rules) -> Limits | None:
    """The reading of a turn that its words do not decide: a harness's, another's, a command or a blank."""
    own = read.own
    if own.by_harness:
        return _only("harness", Reading("remark"))
    is_unknown_command = own.command is not None and own.command not in rules.slash_commands
    # With no names set, whoever is mentioned may yet be the agent.
    if (is_unknown_command or (own.is_to_another and not rules.has_agent_names)) and opens_with_a_stop(
        read.parse.raw
    ):
        return None
    if own.is_to_another:
        return _only("other_addressee", Reading("remark"))
    if own.command and (meant := rules.slash_commands.get(own.command, Reading("remark"))):
        if meant.act == "proceed" and own.text and consent.withholds_go_ahead(read):
            return _only("refusal", Reading("remark"))
        if meant.act == "proceed" and consent.is_anothers_to_give(read, thread, rules):
            return _only("not_asked", Reading("remark"))
        return _only("command", meant)
    if is_blank(read.parse.raw):
        return _only(
            "blank" if not any(map(str.isalnum, read.turn.text)) else "not_own_words", Reading("unclear")
        )
    return None


def apply_guards(read: ReadTurn, thread: Thread, halt: Halt, rules: Rules, *, must_answer: bool) -> Limits:
    if halt.kind == "only":
        return _only("restated_stop" if halt.by_model else "stop_order", Reading("stop"))
    if must_answer:
        return _only("strict_question", Reading("question"))
    limits, details = limits_of_text(read.parse.raw), read.opinions.details
    if (details and details.off_topic >= _OFF_TOPIC) or _is_listed_errand(read.parse.raw):
        return limits.bar("off_topic", _STARTS_WORK | {Reading("remark")})
    if halt.kind != "beside_work" and consent.withholds_work(read):
        return limits.bar("refusal", _STARTS_WORK)
    if halt.kind != "none" or consent.withholds_go_ahead(read):
        return limits.bar("refusal", _GO_AHEAD)
    if consent.is_anothers_to_give(read, thread, rules):
        return limits.bar("not_asked", _GO_AHEAD)
    return limits.bar("factual_answer", _GO_AHEAD) if consent.answers_a_question_of_fact(read) else limits


def limits_of_text(text: TextParse) -> Limits:
    return Limits().bar("only_forbidden", _only_forbidden(text)).bar("not_own_words", _not_own(text))


def is_blank(text: TextParse) -> bool:
    return not any(word.spelling for word in text.words) and text.is_all_own


def _only(guard: Cause, reading: Reading) -> Limits:
    return Limits(_NOTHING, reading, (guard,))


def _only_forbidden(text: TextParse) -> Barred:
    forbidding = [clause for clause in text.clauses if clause.mood in RULED_OUT]
    if not forbidding:
        return _NOTHING
    words = [word for clause in forbidding for word in text.words[clause.head : clause.end]]
    others = [clause for clause in text.clauses if clause.mood not in _NO_MATTER and clause.link != "because"]
    if not others and any(clause.mood == "withdrawn" for clause in forbidding):
        return _STARTS_WORK
    if len(words) > _FOREIGN_CLAUSE_WORDS and any(word.form == "foreign" for word in words):
        return _NOTHING  # the grammar seldom sees where a clause of another language ends
    if not others:
        return _NOTHING if changes_the_product(words) else _REQUESTS
    wanted = [clause for clause in others if clause.mood in ASKING or clause.mood == "report"]
    if len(wanted) > _FEW_CLAUSES:
        return _NOTHING
    asked = {text.words[at].entry.work_type or "fix" for clause in wanted for at in clause.voters}
    named = {
        word.entry.work_type
        for word in words
        if word.entry.work_type and word.word_class != "symptom" and (word.entry.decisive or not wanted)
    }
    return _requests_for(named - asked - ({"feature"} if wanted or len(others) > 1 else set()))


def _not_own(text: TextParse) -> Barred:
    if not text.pasted_words and text.is_all_own:
        return _NOTHING
    ordered = {
        word.entry.work_type for word in text.pasted_words if word.entry.decisive and word.form == "base"
    }
    if all(word.word_class in PUNCTUATION_CLASSES or word.word_class in _BORROWED for word in text.words):
        # Output that orders nothing may show a fault in words that we do not know.
        may_show_fault = text.has("error") or _names_a_symptom(text.pasted_words) or ordered <= {"fix"}
        requests = _requests_for(set(WORK_TYPES) - {"fix"}) if may_show_fault else _REQUESTS
        return requests | _GO_AHEAD | {Reading("stop")}
    if any(clause.mood in ASKING for clause in text.clauses):
        return _NOTHING
    return _requests_for(ordered - {vote.work_type for vote in text.votes} - {"fix", "feature", None})


def _names_a_symptom(words: list[Word]) -> bool:
    """A count of none, as in "0 failed", names none."""
    return any(
        word.word_class == "symptom" and not (at and words[at - 1].spelling in ("0", "no"))
        for at, word in enumerate(words)
    )


def _requests_for(work_types: Iterable[str | None]) -> Barred:
    return frozenset(Reading("request", work_type) for work_type in work_types if work_type)


def _is_listed_errand(text: TextParse) -> bool:
    """By a team's own `cues.errand` and `topics.everyday`. None are shipped."""
    entries = [word.entry for word in text.words] if len(text.words) <= _ERRAND_WORDS else []
    if not any(entry.word_class == "errand" or entry.topic == "everyday" for entry in entries):
        return False
    return not any(
        entry.topic in ("ui", "software") or entry.target or entry.word_class == "path" for entry in entries
    )
