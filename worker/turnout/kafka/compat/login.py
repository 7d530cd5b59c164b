"""Upstream faults: a client's `start` hides why a login failed, and a refused token passes for accepted."""

from typing import Any

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

__all__ = ["collect_hosts", "log_in"]

_TIMEOUT_MS = 5_000


async def log_in(host: str, port: int, options: dict[str, Any]) -> None:
    """Open one connection and close it again. Raises the real cause of a failure."""
    connection = await create_conn(host, port, request_timeout_ms=_TIMEOUT_MS, **options)
    try:
        answer = await connection.send(MetadataRequest([]))
        if not answer.brokers and options.get("sasl_mechanism") == "OAUTHBEARER":
            try:  # a broker that refused the token hangs up at the second request
                await connection.send(MetadataRequest([]))
            except errors.KafkaConnectionError:
                raise errors.AuthenticationFailedError("the token was not accepted") from None
    finally:
        connection.close()
