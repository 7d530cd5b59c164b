"""Upstream faults: Metadata requests let the broker create a topic, and stop short of version 10.

Version 10 gives a topic's id, and only that tells a topic from an earlier one of the same name.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from aiokafka import client
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.protocol.types import Boolean, CompactArray, CompactString, Int16, Int32, Int64, Schema

_TEXT = CompactString("utf-8")
_NODES = CompactArray(Int32)
_ID = (("id_high", Int64), ("id_low", Int64))


def forbid_auto_creation() -> None:
    """Else asking about a deleted topic would bring it back at once, with the broker's defaults."""
    client.MetadataRequest = partial(MetadataRequest, allow_auto_topic_creation=False)


class _Response(Response):  # type: ignore[misc]
    API_KEY = 3
    API_VERSION = 10
    _BROKER = (("node_id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT))
    _PARTITION = (
        ("error_code", Int16),
        ("partition", Int32),
        ("leader", Int32),
        ("leader_epoch", Int32),
        ("replicas", _NODES),
        ("isr", _NODES),
        ("offline_replicas", _NODES),
    )
    _TOPIC = (
        ("error_code", Int16),
        ("name", _TEXT),
        *_ID,
        ("is_internal", Boolean),
        ("partitions", CompactArray(*_PARTITION, tagged_fields=())),
        ("authorized_operations", Int32),
    )
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        ("brokers", CompactArray(*_BROKER, tagged_fields=())),
        ("cluster_id", _TEXT),
        ("controller_id", Int32),
        ("topics", CompactArray(*_TOPIC, tagged_fields=())),
        ("authorized_operations", Int32),
        tagged_fields=(),
    )


class _Struct(RequestStruct):  # type: ignore[misc]
    API_KEY = 3
    API_VERSION = 10
    RESPONSE_TYPE = _Response
    SCHEMA = Schema(
        ("topics", CompactArray(*_ID, ("name", _TEXT), tagged_fields=())),
        ("allow_auto_topic_creation", Boolean),
        ("include_cluster_authorized_operations", Boolean),
        ("include_topic_authorized_operations", Boolean),
        tagged_fields=(),
    )


class TopicsRequest(Request[_Struct]):  # type: ignore[misc]
    """Asks about the named topics, and creates none."""

    API_KEY = 3

    def __init__(self, names: Iterable[str]) -> None:
        self._topics = [(0, 0, name) for name in names]

    def build(self, request_struct_class: Any) -> Any:
        return request_struct_class(self._topics, False, False, False)
