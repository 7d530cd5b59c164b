"""The prohibitions and limits in a turn, in the user's own words."""

from __future__ import annotations

import re

from turnout.reading.grammar.clauses import INTERJECTIONS, Clause, TextParse
from turnout.text.clip import shorten

MAX_LISTED = 24
MAX_CLAUSE_CHARS = 300
_ONLY = re.compile(
    r"\b(?:only|except|excluding|s[oó]lo|solamente|s[oó]|apenas|somente|seulement|uniquement|sauf|nur|außer"
    r"|только|кроме|sadece)\b|只|仅|だけ|のみ|만\b",
    re.IGNORECASE,
)


def constraints_of(text: TextParse, *, is_go_ahead: bool) -> tuple[str, ...]:
    """An item under "Do not:" is given with those words."""
    said, heading = [], ""
    for at, clause in enumerate(text.clauses):
        if clause.mood == "forbid":
            words = shorten(text.text_of(clause.head, clause.end), MAX_CLAUSE_CHARS)
            if clause.end - clause.head <= 2 and text.words[clause.head].word_class == "dont":
                heading = words
            if heading.endswith(":") and words == heading:
                continue
            is_item = clause.link == "item" and text.words[clause.head].word_class != "dont"
            said.append(f"{heading} {words}".lstrip() if is_item else words)
        elif _is_limit(text, clause, is_first=at == 0, is_go_ahead=is_go_ahead):
            said.append(shorten(text.text_of(clause.start, clause.end), MAX_CLAUSE_CHARS))
    return tuple(dict.fromkeys(said))[:MAX_LISTED]


def _is_limit(text: TextParse, clause: Clause, *, is_first: bool, is_go_ahead: bool) -> bool:
    """Whatever qualifies a go-ahead limits it. Elsewhere only "only" shows a limit: "fix it, only in v2"."""
    if not is_go_ahead:
        return not is_first and text.words[clause.start].spelling == "only"
    if _ONLY.search(text.text_of(clause.start, clause.end)):
        return True
    is_qualified = clause.link == "but" or text.words[clause.start].spelling == "just"
    return is_qualified and not is_first and clause.mood not in INTERJECTIONS
