"""Whether a turn halts the agent. Doubt falls toward stopping, which discards nothing."""

from __future__ import annotations

from turnout.reading.grammar.clauses import ASKING, HALTING, RULED_OUT, Clause, TextParse, asks_for_work

_BESIDE_A_HALT = HALTING | RULED_OUT | {"aside", "refusal"}
_SHORT_TURN_WORDS = 40


def is_stop_order(text: TextParse) -> bool:
    """An order to stop that names no new work."""
    clauses = text.clauses
    halts = [at for at, clause in enumerate(clauses) if clause.mood in HALTING]
    if not halts:
        return False
    asks = [at for at, clause in enumerate(clauses) if asks_for_work(text, clause)]
    if asks:
        return _retracts(text, clauses[asks[-1] + 1 :])
    if any(clause.mood == "goahead" for clause in clauses[halts[-1] :]):
        return False
    if any(clauses[at].mood != "wait" for at in halts):
        # In a long turn, a lone "stop" is more often a word of its story.
        at_an_end = halts[0] < 3 or halts[-1] >= len(clauses) - 2
        return (
            len(text.words) <= _SHORT_TURN_WORDS
            or at_an_end
            or any(each.mood == "forbid" for each in clauses)
        )
    moods = {clause.mood for clause in clauses if clause.link != "because"}
    return moods <= _BESIDE_A_HALT or ("forbid" in moods and "question" not in moods)


def is_plain_stop_order(text: TextParse) -> bool:
    """An order to stop with nothing else in it."""
    return all(clause.mood in _BESIDE_A_HALT for clause in text.clauses) and is_stop_order(text)


def unsays_a_request(rewrite: TextParse, raw: TextParse) -> bool:
    """Whether a rewrite has made a stop order of a turn that plainly asks for work."""
    if not is_stop_order(rewrite) or is_stop_order(raw):
        return False
    asked = (at for clause in raw.clauses if clause.mood in ASKING for at in clause.voters)
    return any(raw.words[at].entry.decisive for at in asked)


def interrupts(text: TextParse) -> bool:
    """Whether the turn halts what is under way before it asks for anything: "stop, revert that"."""
    halted = False
    for clause in text.clauses:
        if clause.mood in ("stop", "cease") or (halted and asks_for_work(text, clause)):
            return True
        if asks_for_work(text, clause):
            return False
        halted = halted or clause.mood == "wait"
    return False


def _retracts(text: TextParse, after_ask: list[Clause]) -> bool:
    """An order is taken back by "deploy it. No wait, stop", and not by "deploy it and then stop"."""
    if len(text.words) > _SHORT_TURN_WORDS or not all(clause.mood in _BESIDE_A_HALT for clause in after_ask):
        return False
    return any(
        clause.link in ("sentence", "comma") and clause.mood in ("stop", "wait") and _is_bare(text, clause)
        for clause in after_ask
    )


def _is_bare(text: TextParse, clause: Clause) -> bool:
    return not any(
        word.word_class in ("preposition", "if", "before") for word in text.words[clause.head : clause.end]
    )
