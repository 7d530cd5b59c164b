"""The vocabulary tier: a coarse parse from keywords, where the grammar finds nothing or is absent."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from turnout.reading.grammar.clauses import Clause, Link, Mood
from turnout.reading.grammar.lexer import FILLERS, Word

_BREAKS: dict[str, Link] = {
    **dict.fromkeys(("end", "query", "line", "colon"), "sentence"),
    "item": "item",
    "comma": "comma",
    "and": "and",
    "then": "then",
    "but": "but",
    "because": "because",
}
_FILLERS = FILLERS | {"instead"}
_LEADS = _FILLERS | {"polite", "wish", "social", "no", "goahead"}
_VERBS = frozenset({"verb", "nounverb", "errand", "likewise"})
_OPENERS = _VERBS | {"polite", "wish", "dont", "halt", "wait", "wh", "ask", "subject"}
_STOPPABLE = _FILLERS | {"halt", "wait", "no", "pronoun", "determiner", "activity", "preposition", "social"}
_PRODUCT = frozenset({"service", "from", "behaviour", "if", "should", "must", "not", "aux", "linking"})
_NEAR = 8
_MOOD_OF_LEAD: dict[str, Mood] = {"goahead": "goahead", "no": "refusal", "wish": "wish"}


def keyword_clauses(words: list[Word]) -> list[Clause]:
    clauses: list[Clause] = []
    for start, end, link in _spans(words):
        asked = end < len(words) and words[end].word_class == "query"
        head = _skip(words, start, end, _LEADS)
        mood = _mood(words, start, head, end, asked)
        if clauses and clauses[-1].mood == "forbid" and mood == "order" and _goes_on(words, head, end, link):
            mood = "forbid"
        silent = mood in ("forbid", "stop", "cease", "wait")
        voters = [] if silent else [at for at in range(start, end) if words[at].entry.work_type]
        clauses.append(Clause(start, end + asked, link, mood, min(head, end - 1), voters))
    return clauses


def _spans(words: list[Word]) -> Iterator[tuple[int, int, Link]]:
    start = 0
    link: Link = "start"
    for at, word in enumerate(words):
        found = _BREAKS.get(word.word_class)
        if word.word_class == "colon" and words[start].word_class == "dont" and at > start + 1:
            continue
        if found is None:
            if at > start and _runs_on(words, start, at):
                yield start, at, link
                start, link = at, "comma"
        elif found != "and" or at == start or _opens(words, at + 1) or _has_halted(words, start, at):
            if at > start:
                yield start, at, link
            if at > start or (link != "start" and found != "sentence"):
                link = found
            start = at + 1
    if start < len(words):
        yield start, len(words), link


def _runs_on(words: list[Word], start: int, at: int) -> bool:
    """A halt is often typed with no mark between it and the clause beside it."""
    before, word = words[at - 1], words[at]
    if before.word_class in ("halt", "wait") and before.form != "inflected":
        return (
            word.word_class in _OPENERS - {"halt", "wait"}
            and word.form != "inflected"
            and word.form != "ing"
            and at - start < _NEAR
            and not (word.entry.work_type and _ends(words, at + 1))
        )
    if word.word_class == "so":
        return _opens(words, at + 1)
    if word.word_class == "dont":
        return before.word_class in ("pronoun", "noun", "path")
    if word.word_class != "halt" or word.form == "inflected" or at < start + 2:
        return False
    if before.word_class == "please" or before.form == "ing":
        return True
    ends_a_complaint = before.word_class == "symptom" or words[start].word_class == "dont"
    return ends_a_complaint and _is_bare_halt(words, at)


def _is_bare_halt(words: list[Word], at: int) -> bool:
    return words[at].form == "base" and _ends(words, at, _STOPPABLE)


def _has_halted(words: list[Word], start: int, end: int) -> bool:
    head = _skip(words, start, min(start + _NEAR, end), _LEADS)
    return (
        head < end <= head + _NEAR
        and words[head].word_class in ("halt", "wait")
        and _is_bare_halt(words, head)
    )


def _ends(words: list[Word], start: int, passing: frozenset[str] = _FILLERS) -> bool:
    end = _skip(words, start, min(start + _NEAR, len(words)), passing)
    return end == len(words) or words[end].word_class in _BREAKS


def _skip(words: list[Word], start: int, end: int, classes: frozenset[str]) -> int:
    while start < end and words[start].word_class in classes:
        start += 1
    return start


def _opens(words: list[Word], start: int) -> bool:
    at = _skip(words, start, min(start + 4, len(words)), _FILLERS | {"then"})
    return at < len(words) and words[at].word_class in _OPENERS and words[at].form in ("base", "foreign")


def _goes_on(words: list[Word], head: int, end: int, link: Link) -> bool:
    """Whether a prohibition reaches over a list: "don't commit, push or deploy"."""
    offers_another = any(word.word_class == "or" for word in words[head : head + _NEAR])
    return link == "item" or (link in ("and", "comma") and (head + 1 == end or offers_another))


def _mood(words: list[Word], start: int, head: int, end: int, asked: bool) -> Mood:
    leads = [word.word_class for word in words[start:head]]
    if head == end:
        return next((_MOOD_OF_LEAD[lead] for lead in leads if lead in _MOOD_OF_LEAD), "aside")
    first, rest = words[head], words[head + 1 : end]
    classes = {word.word_class for word in words[head:end]}
    foreign = {word.word_class for word in words[head:end] if word.form == "foreign"}
    if first.word_class in ("pasted", "error"):
        return "report" if first.word_class == "error" else "paste"
    if first.word_class in ("halt", "wait") and first.form in ("base", "foreign"):
        return _halting(first, rest)
    if "halt" in foreign and classes <= _STOPPABLE:
        return "stop"
    if first.word_class == "dont" or (first.word_class == "not" and "wish" in leads):
        return "forbid"
    last = next(word for word in reversed(words[head:end]) if word.word_class not in _FILLERS)
    if "dont" in foreign and ("verb" not in foreign or last.word_class == "dont"):
        return "forbid"
    if first.word_class in _VERBS and rest and rest[0].spelling == "nothing":
        return "forbid"
    if leads[-1:] == ["no"] and not rest and first.entry.work_type:
        return "forbid"
    if first.word_class in ("wh", "ask", "aux", "should") or "wh" in foreign:
        return "question"
    if (first.word_class in _VERBS and first.form == "base") or "verb" in foreign:
        return "polite" if "polite" in leads else "order"
    if "wish" in leads or classes & {"should", "must"}:
        return "wish"
    if asked:
        return "question"
    return "report" if "symptom" in classes or {"not", "behaviour"} <= classes else "statement"


def _halting(first: Word, rest: list[Word]) -> Mood:
    """The rules of prolog/halts.pl, more coarsely."""
    repeated = _skip(rest, 0, len(rest), _FILLERS | {"halt", "wait"})
    is_halt = any(word.word_class == "halt" for word in (first, *rest[:repeated]))
    rest = rest[repeated:]
    classes = {word.word_class for word in rest}
    if classes <= _STOPPABLE:
        return "stop" if is_halt or "halt" in classes else "wait"
    lead, following = rest[0].word_class, [word.word_class for word in rest[1:]]
    if lead == "dont" or rest[0].spelling == "until" or (lead == "if" and not is_halt):
        return "cease"
    if not is_halt or first.form == "foreign":
        if rest[0].spelling == "for" and any(word.entry.work_type for word in rest[1:3]):
            return "wait"
        return "question" if classes & {"wh", "ask"} else "statement"
    if lead == "subject" or (lead in ("if", "before") and following[:1] in (["subject"], ["pronoun"])):
        return "cease"
    if rest[0].form == "ing":
        objects = [each for each in following if each not in _FILLERS]
        return "order" if lead == "behaviour" and objects and objects[0] != "preposition" else "cease"
    nearest = set(takewhile(lambda each: each != "subject", [lead, *following[:3]]))
    if nearest & _PRODUCT:
        return "order" if nearest & {"service", "from", "behaviour"} else "statement"
    names_activity = any(word.entry.work_type or word.word_class == "activity" for word in rest[:4])
    return "cease" if names_activity or lead in _STOPPABLE - {"determiner"} else "statement"
