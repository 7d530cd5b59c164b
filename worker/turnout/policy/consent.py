"""Whether a reply is consent, now. A refusal, a delay or a condition that is not yet met is none."""

from __future__ import annotations

import re
from itertools import takewhile

from turnout.domain.kinds import PLACE_OF_ACT
from turnout.domain.thread import Thread
from turnout.policy.read_turn import ReadTurn
from turnout.policy.rules import Rules
from turnout.reading.grammar.clauses import TextParse
from turnout.reading.grammar.lexer import PUNCTUATION_CLASSES

# A go-ahead has no words of its own to act on, so less doubt bars it than bars a request.
_BARS_A_GO_AHEAD = 0.25
_BARS_A_REQUEST = 0.5
_BARS_WITH_A_CONDITION = 0.01
_BARS_WITH_A_LIMIT = 0.9
_SCORER_DOUBTS = 0.25

_REPLY_WORDS = 12
_CONDITIONAL_REPLY_WORDS = 24
_NO_STANCE = frozenset({"filler", "please", "so", "symbol", "social"})
_CONDITIONS = frozenset({"if", "after", "before", "wait"})
_LATER = re.compile(
    r"\b(?:yet|later|tomorrow|tonight|(?:mon|tues|wednes|thurs|fri|satur|sun)day|next (?:week|month|sprint)"
    r"|in (?:an?|a few|\d+) (?:min|hour|day|week)\w*)\b",
    re.IGNORECASE,
)
_PUT_OFF = re.compile(
    r"(?:(?<!by )(?<!for )\b(?:tomorrow|later|next week)|\b(?:but|just) not (?:yet|now|today))\W*\Z"
    r"|\b(?:only if|only when|once|after) (?:I|we|\w+) (?:approve|confirm|say|sign)s?\b",
    re.IGNORECASE,
)
_VOTE_AGAINST = re.compile(r"(?:\A|\s)[-−]1(?![\w.,]\w)(?!\w)|[👎❌🚫🙅]")

_LAST_QUESTION = re.compile(r"(?:\A|[.!:?\n])\s*([^.!:?\n]{1,200})\?[^?]{0,80}\Z")
_OF_FACT = re.compile(
    r"(?:(?:and|so|now),? )?"
    r"(?:does|did|is|are|was|were|has|have|(?:can|do) you (?:still )?(?:see|get|have|use))\b",
    re.IGNORECASE,
)
_SEEKS_APPROVAL = re.compile(
    r"\b(?:ok(?:ay)?|good|right|fine|correct|acceptable|alright|ready|sure|happy|plan|approach|sense|want|mind"
    r"|for you|me|i|we|approv\w+|objections?)\b",
    re.IGNORECASE,
)
_ORDERS_TO_GO_ON = re.compile(
    r"\b(?:go|do|proceed|continue|resume|carry|keep|try|retry|next)\b", re.IGNORECASE
)


def withholds_go_ahead(read: ReadTurn) -> bool:
    text, details = read.parse.raw, read.opinions.details
    if _says_no(text):
        return True
    is_conditional = len(text.words) <= _CONDITIONAL_REPLY_WORDS and (
        any(word.word_class in _CONDITIONS for word in text.words) or names_a_later_time(text)
    )
    if details is None:
        remark, go_ahead = (read.opinions.of_turn[PLACE_OF_ACT[act]] for act in ("remark", "proceed"))
        return is_conditional or (go_ahead > _SCORER_DOUBTS and remark > _SCORER_DOUBTS * go_ahead)
    if is_conditional:
        return details.withholds >= _BARS_WITH_A_CONDITION
    is_limited = {clause.mood for clause in text.clauses} - {"aside"} == {"goahead", "forbid"}
    return details.withholds >= (_BARS_WITH_A_LIMIT if is_limited else _BARS_A_GO_AHEAD)


def names_a_later_time(text: TextParse) -> bool:
    return _LATER.search(text.own_text) is not None


def withholds_work(read: ReadTurn) -> bool:
    """A refusal or delay may name the work, as in "I'd rather you didn't merge it"."""
    text, details = read.parse.raw, read.opinions.details
    if read.offer.text is None and read.parse.pending is None:
        return False
    if len(text.words) <= _REPLY_WORDS and _PUT_OFF.search(text.own_text):
        return True
    return details is not None and details.withholds >= _BARS_A_REQUEST and withholds_go_ahead(read)


def answers_a_question_of_fact(read: ReadTurn) -> bool:
    """A yes to "Does it work now?" accepts nothing. Only English questions are told apart."""
    asked = _LAST_QUESTION.search((read.offer.text or "")[-300:])
    if asked is None or not _OF_FACT.match(asked[1]) or _SEEKS_APPROVAL.search(asked[1]):
        return False
    return not _ORDERS_TO_GO_ON.search(read.own.text)


def is_anothers_to_give(read: ReadTurn, thread: Thread, rules: Rules) -> bool:
    return edits_an_older_turn(read, thread) or (read.offer.is_anothers and not rules.anyone_consents)


def edits_an_older_turn(read: ReadTurn, thread: Thread) -> bool:
    """Such an edit was said to an older offer or question."""
    latest = [(it.role, it.turn_id) for it in thread.context[-1:]]
    return read.turn.replaces is not None and latest != [("user", read.turn.replaces)]


def _says_no(text: TextParse) -> bool:
    """Whether a short reply's last word on the matter is no: "yeah no", "absolutely not", "-1"."""
    if len(text.words) > _REPLY_WORDS:
        return False
    if _VOTE_AGAINST.search(text.own_text):
        return True
    classes = [word.word_class for word in text.words if word.word_class not in _NO_STANCE]
    agreed = max((at for at, each in enumerate(classes) if each in ("goahead", "okay")), default=None)
    if agreed is None:
        return "no" in classes and {*classes} <= {"no", "not", *PUNCTUATION_CLASSES}
    after = {*classes[agreed + 1 :]} - {"end", "comma", "line", "wait"}
    if after - {"query"} and after <= {"no", "not", "dont", "query"}:
        return classes[-1] != "query"
    leading = takewhile(lambda each: each not in PUNCTUATION_CLASSES, reversed(classes[:agreed][-2:]))
    return any(each in ("not", "dont") for each in leading)
