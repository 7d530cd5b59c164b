"""Runs the bridge over Socket Mode, which needs no public address."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Collection
from contextlib import suppress

import structlog
from aiohttp import ClientError
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import (
    AsyncConnectionErrorRetryHandler,
    AsyncRateLimitErrorRetryHandler,
    AsyncServerErrorRetryHandler,
)
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.web.async_client import AsyncWebClient

from turnout.errors import ConfigError, TurnoutError
from turnout.integrations.client import ServerClient, local_url
from turnout.integrations.slack.bridge import Bridge, Verdict, slack_problem
from turnout.integrations.slack.events import read_message, read_press
from turnout.settings import Settings

log = structlog.get_logger(__name__)

MAX_WAITING = 1_000

_SERVER_SECONDS = 15
_SLACK_RETRIES = 3
_DRAIN_SECONDS = 5


async def run_until(stopping: asyncio.Event, settings: Settings, emit: Callable[[Verdict], None]) -> None:
    """Calls `emit` with each verdict. Raises TurnoutError."""
    token = settings.server_token.get_secret_value() if settings.server_token else None
    server = ServerClient(settings.server_url or local_url(settings.server_port), token, _SERVER_SECONDS)
    bot_token, app_token = _token("SLACK_BOT_TOKEN", "xoxb-"), _token("SLACK_APP_TOKEN", "xapp-")
    retries = (
        AsyncConnectionErrorRetryHandler,
        AsyncRateLimitErrorRetryHandler,
        AsyncServerErrorRetryHandler,
    )
    slack = AsyncWebClient(
        bot_token, settings.slack_api_url, retry_handlers=[retry(_SLACK_RETRIES) for retry in retries]
    )
    own_ids, socket_url = await _log_in(slack, app_token)
    listener = _Listener(Bridge(slack, server, emit), {*own_ids, *settings.slack_agent_ids}, stopping)
    socket = SocketModeClient(app_token, web_client=slack)
    socket.wss_uri = socket_url
    socket.socket_mode_request_listeners.append(listener.on_request)
    # In a task, because the SDK tries for ever and a signal must still end it.
    connecting = asyncio.create_task(socket.connect())  # type: ignore[no-untyped-call]
    log.info("Logged in to Slack.", bot_user=own_ids[0], server=server.url)
    try:
        await stopping.wait()
        await listener.drain()
    finally:
        connecting.cancel()
        await socket.close()  # type: ignore[no-untyped-call]
    if listener.failure:
        raise listener.failure


def _token(variable: str, prefix: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not token.startswith(prefix):
        raise ConfigError(f"Set {variable} to the Slack app's token that starts with {prefix}.")
    return token


async def _log_in(slack: AsyncWebClient, app_token: str) -> tuple[tuple[str, str], str]:
    """The bot's ids and the socket's address. Left to itself, the SDK would retry a bad token for ever."""
    variable = "SLACK_BOT_TOKEN"
    try:
        bot = await slack.auth_test()
        variable = "SLACK_APP_TOKEN"
        opened = await slack.apps_connections_open(app_token=app_token)
    except SlackApiError as error:
        raise ConfigError(f"Slack did not accept {variable}: {slack_problem(error)}.") from None
    except (ClientError, TimeoutError) as error:
        raise TurnoutError(f"Cannot reach Slack at {slack.base_url}: {slack_problem(error)}.") from None
    return (bot["user_id"], bot["bot_id"]), opened["url"]


class _Listener:
    """The SDK calls it in a task for each envelope, and logs and swallows what it raises."""

    def __init__(self, bridge: Bridge, agent_ids: Collection[str], stopping: asyncio.Event) -> None:
        self._bridge, self._agent_ids, self._stopping = bridge, agent_ids, stopping
        self._waiting: set[asyncio.Task[None]] = set()
        self.failure: Exception | None = None

    async def on_request(self, socket: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        if self._stopping.is_set() or len(self._waiting) >= MAX_WAITING:
            log.warning("Stopping, or too many events are waiting: this one is left for Slack to send again.")
            return
        task = asyncio.create_task(self._handle(socket, request))
        self._waiting.add(task)
        try:
            await task
        except (ConfigError, OSError) as error:  # no turn can reach the server, or no verdict its reader
            self.failure = error
            self._stopping.set()
        finally:
            self._waiting.discard(task)

    async def drain(self) -> None:
        if self._waiting:
            _, unfinished = await asyncio.wait(self._waiting, timeout=_DRAIN_SECONDS)
            for task in unfinished:
                task.cancel()

    async def _handle(self, socket: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        if request.type == "events_api":
            if message := read_message(request.payload.get("event", {}), self._agent_ids):
                await self._bridge.on_message(message)
            # Only now, so that Slack sends it again if the bridge dies first.
            await _acknowledge(socket, request)
        else:
            # Slack never repeats a press, and shows an error if it waits three seconds.
            await _acknowledge(socket, request)
            if press := read_press(request.payload):
                await self._bridge.on_press(press)


async def _acknowledge(socket: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
    with suppress(ConnectionError):  # the SDK logs it, and reconnects
        await socket.send_socket_mode_response({"envelope_id": request.envelope_id})
