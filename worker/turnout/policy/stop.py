"""Whether a turn halts the running work. Nothing else decides this.

Doubt falls toward halting, which discards nothing. A model can add a stop, but never remove one.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from turnout.domain.kinds import PLACE_OF_ACT
from turnout.policy.consent import names_a_later_time
from turnout.policy.read_turn import ReadTurn
from turnout.reading.blend import Calibration, by_act
from turnout.reading.grammar.clauses import (
    ASKING,
    HALTING,
    RULED_OUT,
    Clause,
    TextParse,
    asks_for_work,
    only_halts,
)
from turnout.reading.grammar.lexer import FILLERS, Word

# Chosen for recall, on written stop orders and on real turns of people whom no model had met.
_HALTS = 0.2
_HALTS_WITH_THE_WORD = 0.02
_HALTS_THOUGH_A_TEAMS_TYPE = 0.8
_MIGHT_HALT = 0.07
_SCORER_SCALE = 3.0
"""Stop orders are rare among real turns, so the scorer alone gives even a clear one little."""
_ONLY_HALTS = 0.3
_LIKELY = 0.5
_PLAINLY = 0.95
_BESIDE_A_HALT = HALTING | RULED_OUT | {"aside", "refusal"}
_NO_MATTER = FILLERS | {"end", "query", "line"}
_GOVERNS_A_VERB = frozenset(
    {"to", "not", "dont", "aux", "should", "must", "determiner", "or", "and", "then", "preposition"}
)
_TERSE_WORDS = 3
_SHORT_TURN_WORDS = 40


class Halt(NamedTuple):
    kind: Literal["none", "maybe", "beside_work", "only"]
    """`beside_work` also asks for something new. `maybe` is enough to interrupt any work that it starts."""
    chance: float = 0.0
    by_model: bool = False


def judge_halt(read: ReadTurn, calibration: Calibration) -> Halt:
    text, encoder, details = read.parse.raw, read.opinions.encoder, read.opinions.details
    acts = by_act(read.opinions.blended(calibration, use_rewrite=False))
    chance = max(acts["stop"], details.stops) if details else min(1.0, _SCORER_SCALE * acts["stop"])
    if is_plain_stop(text) or (opens_with_a_stop(text) and (read.own.command or read.own.addressees)):
        return Halt("only", chance)
    halts = _halting_clauses(text)
    if halts and all(_is_for_later(text, clause) for clause in halts):
        return Halt("none", chance)
    # Of the chance that it halts, this is the part in which it asks for nothing else.
    share = encoder.get("stop", 0.0) / max(chance, _HALTS) if encoder else 2 * acts["stop"]
    if halts and _halts_then_asks(text):
        # With no mark between them, "停止运行测试" is one order, and not "stop" and "run the tests".
        is_one_order = text.words[halts[0].head].form == "foreign" and any(
            it.start == halts[0].end for it in text.clauses
        )
        asks = not (is_one_order or share >= _PLAINLY or names_a_later_time(text))
        return Halt("beside_work" if asks else "only", chance)
    is_teams = details is not None and sum((details.own_types or {}).values()) > _LIKELY
    is_closing = _closes_with_a_halt(text)
    has_word = halts or is_closing or _is_terse_with_the_word(text)
    if chance >= (_HALTS_WITH_THE_WORD if has_word else _HALTS_THOUGH_A_TEAMS_TYPE if is_teams else _HALTS):
        asks = (
            share < _ONLY_HALTS
            and acts["request"] >= _LIKELY
            and len(text.clauses) > len(halts)
            and not is_closing
        )
        return Halt("beside_work" if asks else "only", chance)
    is_plainly_none = max(acts["request"], acts["question"]) >= _PLAINLY and chance < _HALTS_WITH_THE_WORD
    if not is_plainly_none and (kind := _heard_by_the_model(read, calibration)):
        return Halt(kind, chance, True)
    # Either reader's alarm is enough to interrupt, though the other may be sure that there is none.
    is_suspected = (
        read.opinions.of_turn[PLACE_OF_ACT["stop"]] >= _MIGHT_HALT
        or is_closing
        or any(clause.mood == "stop" for clause in halts)
    )
    return Halt("maybe" if is_suspected or chance >= _MIGHT_HALT else "none", chance)


def is_plain_stop(text: TextParse) -> bool:
    """The rule for the plain words: "stop", "hold on" or "cancel that", with at most a "no" or "don't"."""
    moods = {clause.mood for clause in text.clauses}
    return moods <= _BESIDE_A_HALT - {"cease"} and not moods.isdisjoint(HALTING)


def opens_with_a_stop(text: TextParse) -> bool:
    return bool(text.clauses) and text.clauses[0].mood == "stop" and only_halts(text)


def _halting_clauses(text: TextParse) -> list[Clause]:
    """In a long turn, a "stop" in the middle is more often a word of its story."""
    clauses = text.clauses
    if len(text.words) > _SHORT_TURN_WORDS and len(clauses) > 4:
        clauses = [*clauses[:2], *clauses[-2:]]
    return [clause for clause in clauses if clause.mood in HALTING or _halts_something(text, clause)]


def _is_halt_word(word: Word) -> bool:
    return word.word_class == "halt" and word.form == "base"


def _halts_something(text: TextParse, clause: Clause) -> bool:
    """As "stop the thingamajig" does: the grammar does not know its object for a part of the product."""
    head, *rest = text.words[clause.head : clause.end]
    is_order = clause.mood == "statement" and _is_halt_word(head)
    return is_order and bool(rest) and rest[0].word_class in ("determiner", "pronoun", "symbol")


def _closes_with_a_halt(text: TextParse) -> bool:
    """A long complaint can drown its last word, as in "... and nobody asked for that stop"."""
    said = [word for word in text.words[-8:] if word.word_class not in _NO_MATTER]
    if len(said) < 2 or not _is_halt_word(said[-1]):
        return False
    return said[-2].word_class not in _GOVERNS_A_VERB and text.words[-1].word_class != "query"


def _is_terse_with_the_word(text: TextParse) -> bool:
    """Typed in haste, as "no stop" is, with no grammar to go by."""
    is_terse = len(text.words) <= _TERSE_WORDS and not text.has("not") and not text.has("dont")
    return is_terse and any(map(_is_halt_word, text.words))


def _is_for_later(text: TextParse, halt: Clause) -> bool:
    """As in "run the tests and then stop", and "keep going, stop if one fails"."""
    moods = {clause.mood for clause in text.clauses if clause.end <= halt.start}
    is_conditional = any(word.word_class in ("if", "after") for word in text.words[halt.start : halt.end + 1])
    return not moods.isdisjoint({*ASKING, "goahead"}) and (halt.link == "then" or is_conditional)


def _halts_then_asks(text: TextParse) -> bool:
    """As in "stop, revert that"."""
    said = [clause for clause in text.clauses if clause.mood not in ("aside", "refusal")]
    return bool(said) and said[0].mood == "stop" and any(asks_for_work(text, clause) for clause in said[1:])


def _heard_by_the_model(read: ReadTurn, calibration: Calibration) -> Literal["beside_work", "only"] | None:
    opinion, rewrite = read.rewrite.opinion, read.parse.rewrite
    if opinion and opinion.stops:
        return "beside_work" if opinion.act == "request" else "only"
    if rewrite is None:
        return None
    orders = only_halts(rewrite) and all(clause.mood != "question" for clause in rewrite.clauses)
    return "only" if orders or by_act(read.opinions.blended(calibration))["stop"] >= _LIKELY else None
