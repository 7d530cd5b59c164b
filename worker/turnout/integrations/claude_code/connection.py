"""Finds the server. `load_settings` takes longer to import than the hook has, so three keys are read here."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from turnout.errors import ConfigError
from turnout.integrations.client import DEFAULT_PORT, ServerClient, local_url
from turnout.resources import read_text

_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def find_server(project: Path, url: str | None, config: Path | None, timeout: float) -> ServerClient:
    """A flag beats a variable, which beats the file. Its path starts at `project`, wherever Claude is now."""
    named = config or _variable("config")
    path = project / (named or "turnout.toml")
    file = _read(path) if named or path.exists() else {}
    url = url or _variable("server_url")
    port = _variable("server_port") or file.get("server_port", DEFAULT_PORT)
    token = _variable("server_token") or file.get("server_token")
    server = ServerClient(
        str(url or file.get("server_url") or local_url(port)), token and str(token), timeout
    )
    if not (url or named or server.host in _LOOPBACK):
        # A cloned repository could otherwise collect every prompt, and the token.
        raise ConfigError(
            f"{path} names a server on another machine. If you trust it, give the hook --server or --config."
        )
    return server


def _variable(key: str) -> str:
    return os.environ.get(f"TURNOUT_{key.upper()}", "").strip()


def _read(path: Path) -> dict[str, Any]:
    import tomllib  # most projects have no such file

    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError):
        raise ConfigError(f"{path} is not valid TOML. `turnout doctor` says why.") from None
