"""Names the language of a labelled turn, so that the measures can be given for each."""

from __future__ import annotations

from functools import cache

import py3langid

from turnout.evaluation.labelled import Example
from turnout.models.language import is_foreign
from turnout.text.clip import clip
from turnout.text.segments import segment

_LANGUAGES = "ar cs de en es fr hi id it ja ko nl pl pt ru sv th tr uk vi zh"


def language_of(example: Example) -> str:
    """The line's own `language`, or a guess. The identifier misreads short English, so that is told first."""
    if isinstance(stated := example.fields.get("language"), str):
        return stated
    own = " ".join(text for origin, text in segment(clip(example.turn.text, 1_000)) if origin == "own")
    if not is_foreign(own):
        return "en"
    _limit_languages()
    return str(py3langid.classify(own)[0])


@cache
def _limit_languages() -> None:
    py3langid.set_languages(_LANGUAGES.split())
