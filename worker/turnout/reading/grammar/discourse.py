"""What clauses mean beside each other. These rules follow the grammar and the keyword tier alike."""

from __future__ import annotations

from collections.abc import Iterator

from turnout.reading.grammar.clauses import ASKING, Clause, Mood
from turnout.reading.grammar.lexer import FILLERS, Word

_SHORT_TURN_WORDS = 40
_EMPTY = FILLERS | {"instead", "end", "pronoun"}
_VERBS = frozenset({"verb", "nounverb"})
_SPEAKER = frozenset({"i", "im", "ive", "ill", "let me"})
_HANDS_OFF = frozenset({"alone", "untouched", "unchanged"})
_EMPHASES = frozenset({"ever", "circumstances", "repeat"})
_SECOND_THOUGHTS = frozenset({"actually", "instead", "rather", "wait", "on second thought"})
_OVER = frozenset({"gone", "fixed", "resolved", "solved", "disappeared"})
_FAULTS = frozenset({"bug", "error", "crash", "issu", "problem", "except", "glitch", "failur"})
_DOUBTS = frozenset({"not", "still", "should", "must", "if", "dont", "no", "wish", "before", "after"})


def in_context(words: list[Word], clauses: list[Clause]) -> list[Clause]:
    read: list[Clause] = []
    for clause in clauses:
        mood = _carried_over(words, read, clause) or _of_no_request(words, clause)
        if mood is None:
            read.append(clause)
        else:
            read.append(clause._replace(mood=mood, voters=clause.voters if mood == "question" else []))
    if len(read) > 1 and len(words) <= _SHORT_TURN_WORDS:
        for at in list(_taken_back(words, read)):
            read[at] = read[at]._replace(mood="withdrawn", voters=[])
    return read


def _carried_over(words: list[Word], before: list[Clause], clause: Clause) -> Mood | None:
    """What looks like an order may only go on with the clause before: "how do I build and deploy it"."""
    if not before or clause.mood != "order":
        return None
    previous = before[-1]
    said = words[previous.start : previous.end]
    if clause.link == "item" and _lists_what_was_done(words, before):
        return "described"
    if clause.link == "comma" and any(word.spelling in _EMPHASES for word in said[-2:]):
        forbidding = any(each.mood == "forbid" and not _content(words, each, 2) for each in before[-2:])
        return "forbid" if forbidding else None
    if clause.link != "and" or clause.head != clause.start or said[-1].word_class == "query":
        return None
    if previous.mood == "question" and _has_anothers_verb(said):
        return "question"
    is_told = previous.mood in ("described", "statement") and _has_anothers_verb(said)
    return "described" if is_told else None


def _lists_what_was_done(words: list[Word], before: list[Clause]) -> bool:
    """Whether the list stands under a heading such as "Steps to reproduce"."""
    previous = before[-1]
    if (
        previous.link == "item"
        and previous.mood == "described"
        and words[previous.head].spelling not in _SPEAKER
    ):
        return True
    heading = next((each for each in before[:-9:-1] if each.link != "item"), None)
    return heading is not None and words[heading.head].word_class == "recount"


def _has_anothers_verb(said: list[Word]) -> bool:
    """Whether a bare verb has the speaker for its subject: "I'll run", "how to run", "told me to run"."""
    leads = ["", ""]
    for word in said:
        if word.word_class in _VERBS and word.form == "base" and word.spelling != "do":
            return leads[-1].rpartition(" ")[2] in ("i", "ill") or leads[-2:] in (["how", "to"], ["me", "to"])
        if word.word_class != "filler":
            leads.append(word.spelling)
    return False


def _of_no_request(words: list[Word], clause: Clause) -> Mood | None:
    """Work that the user does themselves, a fault that is over and "leave X alone" ask for nothing."""
    if words[clause.head].spelling == "leave" and words[clause.end - 1].spelling in _HANDS_OFF:
        return "forbid"
    if not clause.voters or clause.mood not in ("statement", "report"):
        return None
    said = [word for word in words[clause.head : clause.end] if word.word_class != "filler"]
    if clause.mood == "statement" and len(said) > 1 and said[0].spelling in _SPEAKER:
        verb = said[2] if said[1].word_class in ("aux", "linking") and len(said) > 2 else said[1]
        return "described" if verb.word_class in _VERBS and verb.entry.work_type else None
    over = next((at for at, word in enumerate(said) if word.spelling in _OVER), 0)
    if any(word.stem in _FAULTS for word in said[:over][-3:]) and len(said) <= over + 2:
        return None if any(word.word_class in _DOUBTS or word.spelling == "be" for word in said) else "solved"
    return None


def _taken_back(words: list[Word], clauses: list[Clause]) -> Iterator[int]:
    """Where the orders stand that a later clause retracts: "push it. Actually, don't"."""
    last_sentence: list[int] = []
    for at, clause in enumerate(clauses):
        if clause.mood in ASKING:
            last_sentence = [at] if clause.link in ("sentence", "item") else [*last_sentence, at]
        elif clause.mood == "refusal" and _is_second_thought(words, clauses, at):
            yield from last_sentence
        elif clause.mood == "forbid" and words[clause.head].word_class == "dont" and clause.link != "item":
            content = _content(words, clause)
            if not content and _closes_a_thought(words, clauses, at):
                yield from last_sentence
            elif len(content) == 1 and content[0].word_class in _VERBS and clause.link != "but":
                yield from (
                    each for each in last_sentence if words[clauses[each].head].stem == content[0].stem
                )


def _is_second_thought(words: list[Word], clauses: list[Clause], at: int) -> bool:
    if words[clauses[at].end - 1].word_class == "query" or clauses[at].link == "item":
        return False
    near = words[max(clauses[at].start - 2, 0) : clauses[at].end + 2]
    return at == len(clauses) - 1 or any(word.spelling in _SECOND_THOUGHTS for word in near)


def _closes_a_thought(words: list[Word], clauses: list[Clause], at: int) -> bool:
    """A bare "don't" points back, unless it heads what follows, as "Do not:" and "never, ever" do."""
    following = clauses[at + 1 : at + 3]
    return words[clauses[at].head].spelling in ("dont", "do not", "please do not", "lets not") and not any(
        each.mood == "forbid" and each.link in ("item", "comma") for each in following
    )


def _content(words: list[Word], clause: Clause, skipped: int = 1) -> list[Word]:
    return [
        word
        for word in words[clause.head + skipped : clause.end]
        if word.word_class not in _EMPTY and word.spelling not in ("do it", "do that", "do")
    ]
