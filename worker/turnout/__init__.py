"""Turnout: an intent router for coding agents.

>>> import turnout
>>> turnout.classify("fix the login crash").route
'dispatch'
"""

from importlib import import_module
from typing import TYPE_CHECKING

from turnout.errors import BadTurn, ConfigError, TurnoutError

if TYPE_CHECKING:
    from turnout.api import AsyncRouter, Router, classify
    from turnout.domain.verdict import Verdict
    from turnout.formats.verdicts import encode_verdict
    from turnout.settings import Settings, load_settings

__all__ = [
    "AsyncRouter",
    "BadTurn",
    "ConfigError",
    "Router",
    "Settings",
    "TurnoutError",
    "Verdict",
    "classify",
    "encode_verdict",
    "load_settings",
]

# Imported on first use, so that importing any part of the package stays quick.
_HOMES = {
    "AsyncRouter": "api",
    "Router": "api",
    "classify": "api",
    "Verdict": "domain.verdict",
    "Settings": "settings",
    "load_settings": "settings",
    "encode_verdict": "formats.verdicts",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__():
        return list(__all__)
