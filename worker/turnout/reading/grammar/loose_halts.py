"""Orders to stop that are too loosely put for the grammar, or the keyword tier, to hear."""

from __future__ import annotations

from turnout.reading.grammar.clauses import Clause
from turnout.reading.grammar.lexer import FILLERS, Word

_SHORT_ORDER_WORDS = 8
_SHORT_CLAUSE_WORDS = 14
_OPEN_MOODS = frozenset({"statement", "order", "report"})
_OF_THE_PRODUCT = frozenset(
    {"service", "symptom", "from", "if", "should", "must", "not", "aux", "linking", "wh", "query", "path"}
)
_DISMISSALS = frozenset({"ignore", "forget", "disregard", "cancel", "skip", "drop", "end", "terminate"})
_EARLIER = frozenset({"last", "previous", "earlier", "this", "that", "current"})
_SAYINGS = frozenset({"message", "request", "prompt", "instruction", "instructions", "task", "ask"})
_US = frozenset({"we", "i", "you", "u"})
_LEADS_TO_A_VERB = frozenset(
    {"to", "not", "dont", "aux", "should", "must", "determiner", "or", "and", "pronoun"}
)


def with_loose_halts(words: list[Word], clauses: list[Clause]) -> list[Clause]:
    if not any(word.word_class in ("halt", "wait") or word.spelling in _DISMISSALS for word in words):
        return clauses
    read: list[Clause] = []
    for clause in clauses:
        previous = read[-1] if read else None
        # With no mark between them, "停止运行测试" is one order, and not "stop" and "run the tests".
        if previous and previous.end == clause.start and _is_lone_foreign_halt(words, previous):
            joined = previous._replace(end=clause.end, mood="cease")
            if _stops_the_agent(words[joined.head : joined.end]):
                read[-1] = joined
                continue
        halts = clause.mood in _OPEN_MOODS and _stops_the_agent(words[clause.head : clause.end])
        read.append(clause._replace(mood="cease", voters=[]) if halts else clause)
    return read


def _is_lone_foreign_halt(words: list[Word], clause: Clause) -> bool:
    return clause.mood == "stop" and words[clause.head].form == "foreign"


def _stops_the_agent(clause: list[Word]) -> bool:
    said = [word for word in clause if word.word_class not in FILLERS]
    if not 1 < len(said) <= _SHORT_CLAUSE_WORDS:
        return False
    return any(test(said) for test in (_runs_on, _trails, _dismisses, _names_no_product))


def _is_halt(word: Word) -> bool:
    return word.word_class == "halt" and word.form == "base"


def _runs_on(said: list[Word]) -> bool:
    """As in "abort abort wrong branch", "cancel it I'll do it", "stop working on X" and "wait for me to"."""
    first, second, *rest = said
    if first.word_class == "wait":
        return second.spelling in ("for", "until") and bool(rest) and rest[0].spelling in ("me", "i", "my")
    if not _is_halt(first):
        return False
    is_about_work = any(word.stem == "work" for word in said[1:3])
    return (
        is_about_work
        or _is_halt(second)
        or (second.spelling == "it" and bool(rest) and rest[0].spelling in _US)
    )


def _trails(said: list[Word]) -> bool:
    """As in "we can stop here" and "you're in a loop stop"."""
    if not _is_halt(said[-1]):
        return False
    if said[0].spelling in _US and all(word.word_class in ("aux", "linking", "to") for word in said[1:-1]):
        return True
    return said[0].spelling in ("you", "youre") and said[-2].word_class not in _LEADS_TO_A_VERB


def _dismisses(said: list[Word]) -> bool:
    """As in "ignore my last message" and "drop this task"."""
    if said[0].spelling not in _DISMISSALS:
        return False
    lead = [word.spelling for word in said[1:5]]
    at = next((at for at, spelling in enumerate(lead) if spelling in _SAYINGS), 0)
    is_whole = len(said) == at + 2 or said[at + 2].spelling in ("about", "i")
    return at > 0 and lead[at - 1] in _EARLIER and is_whole


def _names_no_product(said: list[Word]) -> bool:
    """A short order to stop something that the vocabulary does not know as the product's."""
    if len(said) > _SHORT_ORDER_WORDS:
        return False
    if any(word.word_class in _OF_THE_PRODUCT or word.entry.topic == "ui" for word in said):
        return False
    if any(word.word_class == "halt" and word.form == "foreign" for word in (said[0], said[-1])):
        named = {word.entry.work_type for word in said} - {None}
        return bool(named) and "feature" not in named
    is_order = _is_halt(said[0]) and len(said) <= 4
    return is_order and said[1].word_class in ("determiner", "pronoun") and not said[-1].entry.topic
