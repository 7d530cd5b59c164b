"""The classes of words that the grammar knows. prolog/words.pl has the same names."""

from typing import Literal

# fmt: off
SpeltCue = Literal[
    "and", "or", "then", "but", "because", "before", "after", "if", "filler", "please", "okay", "social",
    "goahead", "no", "wait", "dont", "without", "not", "polite", "wish", "should", "wh", "ask", "aux",
    "linking", "must", "so", "subject", "pronoun", "determiner", "to", "from", "preposition", "still",
    "likewise", "instead", "recount",
]
StemmedCue = Literal["halt", "service", "activity", "behaviour", "verb", "nounverb", "errand", "idiom"]
Mark = Literal[
    "end", "query", "line", "item", "comma", "colon", "path", "url", "quote", "number", "symbol", "pasted",
    "error", "other",
]
"""Of the tokens that no vocabulary lists."""
# fmt: on

WordClass = Literal[SpeltCue, StemmedCue, Mark, "noun", "symptom"]
