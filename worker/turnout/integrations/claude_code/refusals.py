"""Remembers, from a prompt until the next, that a session may not edit files: one small file for each."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

_KEPT_SECONDS = 7 * 86_400


def begin(session_id: str, reason: str) -> None:
    path = _path(session_id)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(reason, encoding="utf-8")
    for other in path.parent.iterdir():
        with suppress(FileNotFoundError):  # another session's hook may be removing it too
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()


def end(session_id: str) -> None:
    _path(session_id).unlink(missing_ok=True)


def reason(session_id: str) -> str | None:
    """Why the session may not edit; None if it may."""
    try:
        return _path(session_id).read_text(encoding="utf-8")
    except FileNotFoundError:
        return None


def _path(session_id: str) -> Path:
    name = sha256(session_id.encode(errors="surrogatepass")).hexdigest()
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"  # platformdirs takes 10 ms
    return Path(state, "turnout", "refusals", name)
