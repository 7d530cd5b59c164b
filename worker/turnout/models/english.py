"""Tells English from other languages, well enough to know whether a rewrite may be a translation."""

import re
from collections.abc import Sequence

# Words that are also common in other languages ("die", "was", "come", "remove", "error") are left out.
_COMMON_WORDS = """
    about above add after again agent all already and another any anything app are around back bad because
    been before below better between blue both branch break broke broken bug build but button call can cannot
    change check class clean click code commit config could crash create data database debug delete deploy
    did didn does doesn done down each else empty endpoint every everything explain fail fails faster feature
    few field file files find fine first fix folder for found from full function get give good got great had
    have hello help her here his how implement input install instead into isn issue its just keep know last
    leak let library like line list load login look make many merge method might more most move much must
    need never new next not nothing now off okay old once one only open other our out output over package
    page parser please pull push put query read readme refactor rename request retry review rewrite right run
    same save screen search see server set setup should show slow some start still stuff support sure take
    tell test tests than thank thanks that the their them then there these they thing think this those time
    timeout too try two type under undo until update upgrade use user users very want way were what when where
    which while who why will with without won work works would wrong write yeah yes yet you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_SPELLING = re.compile(r"wh|th|ough|ight|ee[dkp]|oo[dklt]|(?:ing|[^aeiou]ed|[^aeiou]y|ows?|ness|cks?)$")
_SAMPLE = 200


def is_english(words: Sequence[str]) -> bool:
    """Whether at least a third of these lower-case words look English, and fewer are in other letters."""
    sample = [word for word in words[:_SAMPLE] if word.isalpha()]
    accented = sum(not word.isascii() for word in sample)
    english = sum(word in _COMMON or (word.isascii() and bool(_SPELLING.search(word))) for word in sample)
    return english > 2 * accented and 3 * english >= len(sample)
