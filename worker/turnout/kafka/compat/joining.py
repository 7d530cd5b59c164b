"""Upstream fault: a consumer sends a JoinGroup for each of its assignors, with a list that grows.

Each changed list starts another rebalance, so members can keep each other from ever getting partitions.
"""

from types import SimpleNamespace
from typing import Any

from aiokafka.consumer.group_coordinator import GroupCoordinator
from aiokafka.protocol.group import JoinGroupRequest

send_request = GroupCoordinator._send_req


def join_once() -> None:
    """Applies to every consumer in this process."""
    GroupCoordinator._send_req = _send_only_whole_lists


async def _send_only_whole_lists(coordinator: Any, request: Any) -> Any:
    if isinstance(request, JoinGroupRequest) and len(request._group_protocols) < len(coordinator._assignors):
        return SimpleNamespace(error_code=0)  # only the last answer is used
    return await send_request(coordinator, request)
