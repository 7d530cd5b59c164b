"""Separates a person's own words from what the channel wrapped round them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from turnout.text.clip import GAP
from turnout.text.commands import split_command
from turnout.text.markup import plain_characters, without_markup
from turnout.text.mentions import split_mentions
from turnout.text.quotes import without_quotes
from turnout.text.rich_text import from_rich_text
from turnout.text.wrappers import unwrap, written_by_harness

# Wrappers stack, as when a mail is relayed through a chat. The bound keeps the time linear.
_MAX_LAYERS = 4
_MAY_BE_WRAPPED = re.compile(r"[\n\r<>&@*_~`|\[:/\xa0\xad\u200b-\u200f\u202a-\u202f\u2060-\u2069\ufeff🏻-🏿]")


@dataclass(frozen=True, slots=True)
class OwnWords:
    text: str
    """The person's words; for a slash command, what follows it."""
    command: str | None = None
    """In lower case, with no slash or @bot suffix."""
    addressees: tuple[str, ...] = ()
    """The ids or names of those, other than the agent, to whom the turn is addressed."""
    to_agent: bool = False
    """It mentions the agent. With no names set, a leading or trailing mention is the agent's."""
    by_harness: bool = False
    """A harness wrote all of it, so `text` is empty."""

    @property
    def with_command(self) -> str:
        return f"/{self.command} {self.text}".rstrip() if self.command else self.text

    @property
    def is_to_another(self) -> bool:
        return bool(self.addressees) and not self.to_agent


def own_words(text: str, agent_names: tuple[str, ...] = ()) -> OwnWords:
    return _read(text, agent_names or None)


def mentioned(text: str) -> tuple[str, ...]:
    """The ids or names that a message is addressed to."""
    return _read(text, ()).addressees


def _read(text: str, names: tuple[str, ...] | None) -> OwnWords:
    text = text.strip()
    addressees: dict[str, None] = {}
    to_agent = False
    for _ in range(_MAX_LAYERS):
        before = text
        if written_by_harness(text):
            return OwnWords("", by_harness=True)
        marked = _MAY_BE_WRAPPED.search(text)
        if marked:
            text, by_harness = unwrap(plain_characters(text))
            if by_harness:
                return OwnWords("", by_harness=True)
            text = without_markup(without_quotes(from_rich_text(text)))
        if marked or names:
            text, others, agent = split_mentions(text, names, addressed=to_agent or bool(addressees))
            addressees |= dict.fromkeys(others)
            to_agent |= agent
        if text == before:
            break
    if text == GAP.strip():
        return OwnWords("")  # all that is left is where a long wrapper was clipped
    if not text.startswith("/"):
        return OwnWords(text, None, tuple(addressees), to_agent)
    command, bot, text = split_command(text)
    if bot:
        _, others, agent = split_mentions(bot, names)
        addressees |= dict.fromkeys(others)
        to_agent |= agent
    return OwnWords(text, command, tuple(addressees), to_agent)
