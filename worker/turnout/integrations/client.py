"""A client of `turnout serve`. It uses the standard library alone, because the hook must start quickly."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from turnout.errors import ConfigError, TurnoutError

DEFAULT_PORT = 8787

_CONNECT_SECONDS = 1
_TRY_AGAIN = (408, 429, 502, 503, 504)
_TURN_REFUSED = (400, 409, 413, 422, 500)


class ServerUnavailable(TurnoutError):
    """The server is down or busy. The same turn can safely be sent again."""


class TurnRefused(TurnoutError):
    """The server will not take this turn. Others may still do."""


class ServerClient:
    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        try:
            parts = urlsplit(url)
            host, self._port = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host or parts.scheme not in ("http", "https") or parts.username or " " in url:
            raise ConfigError(f"server_url must be an address such as {local_url(DEFAULT_PORT)}.")
        token = (token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise ConfigError("server_token must be one line of ASCII.")
        self.url, self.host, self._timeout = url, host, timeout
        self._connection_type = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._path = parts.path.rstrip("/") + "/v1/turns"
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    def send(self, turn: Mapping[str, Any]) -> dict[str, Any] | None:
        """A user's turn gives its verdict, and an assistant's None.

        Raises ServerUnavailable, TurnRefused, or ConfigError where no turn can succeed.
        """
        status, body = self._post(json.dumps(turn).encode())
        if status in _TRY_AGAIN:
            raise ServerUnavailable(f"The server at {self.url} answered {status}.")
        if status in (401, 403):
            raise ConfigError(f"The server at {self.url} answered {status}. Set server_token to its token.")
        if status in _TURN_REFUSED:
            raise TurnRefused(f"The server refused the turn: {body.get('detail', status)}")
        if 200 <= status < 300 and turn.get("role") == "assistant":
            return None
        if status != 200 or "route" not in body:
            raise ConfigError(f"{self.url} answered {status} with no verdict. Is it `turnout serve`?")
        return body

    def _post(self, request: bytes) -> tuple[int, dict[str, Any]]:
        port = self._port or self._connection_type.default_port
        try:
            with closing(self._connection_type(self.host, port, timeout=_CONNECT_SECONDS)) as connection:
                connection.connect()
                connection.sock.settimeout(self._timeout)
                connection.request("POST", self._path, request, self._headers)
                response = connection.getresponse()
                return response.status, _json_object(response.read())
        except (OSError, HTTPException) as error:
            raise ServerUnavailable(f"No answer from `turnout serve` at {self.url}: {error}.") from None


def local_url(port: object) -> str:
    return f"http://127.0.0.1:{port}"


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
