"""Tells a slash command from a path."""

from __future__ import annotations

import re

_COMMAND = re.compile(r"/(?P<name>[a-z][a-z0-9_:-]{0,63}(?<!:))(?P<bot>@\w{1,64})?[.,:!?]*(?:\s+|\Z)", re.I)
# Any words may follow these, as in "/ask is it safe" and "/fix page title".
_TAKES_PROSE = re.compile(
    r"ask|btw|explain|fix|plan|review|debug|implement|code|stop|cancel|abort|halt", re.I
)
_DIRECTORY = re.compile(r"api|bin|dev|etc|home|lib|mnt|opt|proc|root|src|srv|sys|tmp|usr|var|v\d", re.I)
_ROUTE_TALK = re.compile(
    r"(?:(?:still|now|also|just|always|only|never)\s)?"
    r"(?:is|are|was|has|does|did|should|must|can|cannot|will|won|(?:is|does|did|should|was|has)n'?t?|"
    r"(?:return|redirect|throw|load|render|respond|fail|look|need|seem|keep|work)(?:s|ed|ing)|"
    r"gives|shows|takes|hangs|crashes|breaks|broke|broken|times\sout|not\s(?:found|working|loading)|"
    r"page|route|endpoint|url|path|folder|directory|screen|handler|[45]\d\ds?|and\s/\w+)\b|[-=]>|→|页面|接口",
    re.I,
)


def split_command(text: str) -> tuple[str | None, str | None, str]:
    """The command, the @bot that it names, and what follows."""
    found = _COMMAND.match(text)
    if not found:
        return None, None, text
    name, bot, rest = found["name"].lower(), found["bot"], text[found.end() :]
    if (
        not bot
        and not _TAKES_PROSE.fullmatch(name)
        and (_DIRECTORY.fullmatch(name) or _ROUTE_TALK.match(rest))
    ):
        return None, None, text
    return name, bot, rest
