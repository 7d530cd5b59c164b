"""Loopback ports for servers that may be restarted on them."""

import random
import socket

from turnout.errors import TurnoutError

HOST = "127.0.0.1"

# Below the range that kernels give to outgoing connections, one of which could otherwise take
# a stopped server's port. Shuffled, so that processes which choose at once choose differently.
_candidates = random.SystemRandom().sample(range(15_000, 32_000), 17_000)


def free_port() -> int:
    """A port that is free now, and that this process has not been given before."""
    while _candidates:
        port = _candidates.pop()
        if _refusal(port) is None:
            return port
    raise TurnoutError(f"No port is free on {HOST}.")


def require_free(port: int) -> None:
    """Raise unless a server can listen on `port`."""
    if reason := _refusal(port):
        raise TurnoutError(f"The broker cannot listen on {HOST}:{port}: {reason}. Choose another port.")


def _refusal(port: int) -> str | None:
    with socket.socket() as trial:
        trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            trial.bind((HOST, port))
        except OSError as error:
            return str(error.strerror).lower()
    return None
