"""The errors that Turnout raises on purpose. Each message is written for a person."""

from collections.abc import Iterable
from difflib import get_close_matches


class TurnoutError(Exception):
    """Something is missing or broken, and the message says how to fix it."""


class ConfigError(TurnoutError):
    """A setting, vocabulary or scorer file cannot be used."""


class BadTurn(TurnoutError):
    """One input cannot be read as a turn. It spoils nothing else."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        """A short code from a fixed set, fit for a metric label."""


def suggestion(word: str, choices: Iterable[str], prefix: str = "") -> str:
    """A sentence, after a space, that offers the nearest choice; empty if none is near."""
    by_spelling = {choice.removeprefix(prefix).lower(): choice for choice in choices}
    nearest = get_close_matches(word.removeprefix(prefix).lower().replace("-", "_"), by_spelling, n=1)
    return f" Did you mean {by_spelling[nearest[0]]}?" if nearest else ""
