"""A loopback Slack for the real SDK: the Web API methods that the bridge calls, and Socket Mode."""

import asyncio
import itertools
import time
from collections import defaultdict

from aiohttp import web
from aiohttp.test_utils import TestServer

BOT_TOKEN, APP_TOKEN = "xoxb-test", "xapp-test"
BOT = {"user": "U0BOT", "bot_id": "B0BOT"}
PATIENCE = 30


class SlackApi:
    def __init__(self, channel):
        self.channel = channel
        self.calls = defaultdict(list)
        """The arguments of each call that succeeded, by method. A posted message has its `ts` too."""
        self.failures = defaultdict(list)
        """Responses to give, by method, before the usual one."""
        self.acknowledged = set()
        self.sockets = []
        self._changed = asyncio.Event()
        self._numbers = itertools.count(1)
        self._started = int(time.time())
        app = web.Application()
        app.add_routes([web.post("/api/{method}", self._call), web.get("/link", self._link)])
        self._server = TestServer(app, host="127.0.0.1")

    async def __aenter__(self):
        await self._server.start_server()
        self.url = str(self._server.make_url("/api/"))
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    def next_ts(self):
        return f"{self._started}.{next(self._numbers):06}"

    def message(self, text, user="U0A", **fields):
        event = {"type": "message", "channel": self.channel, "channel_type": "channel", "ts": self.next_ts()}
        return event | {"user": user, "text": text} | fields

    def change(self, event, **fields):
        before = {key: value for key, value in event.items() if key not in ("channel", "channel_type")}
        outer = {key: event[key] for key in ("type", "channel", "channel_type")}
        changed = {"subtype": "message_changed", "hidden": True, "ts": self.next_ts()}
        return outer | changed | {"message": before | fields, "previous_message": before}

    async def push(self, event, retry_attempt=0):
        """Returns the envelope's id, without waiting for it to be acknowledged."""
        payload = {"type": "event_callback", "team_id": "T0", "event_id": f"Ev{event['ts']}", "event": event}
        return await self._send("events_api", payload, retry_attempt=retry_attempt)

    async def deliver(self, event, retry_attempt=0):
        envelope = await self.push(event, retry_attempt)
        await self.until(lambda: envelope in self.acknowledged)
        return event

    async def press(self, question, number=0, user="U0A"):
        (block,) = (block for block in question["blocks"] if block["type"] == "actions")
        action = block["elements"][number] | {"block_id": block["block_id"], "action_ts": self.next_ts()}
        payload = {
            "type": "block_actions",
            "user": {"id": user},
            "channel": {"id": question["channel"]},
            "message": {"type": "message", **BOT, **question},
            "actions": [action],
        }
        envelope = await self._send("interactive", payload)
        await self.until(lambda: envelope in self.acknowledged)

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                self._changed.clear()
                await self._changed.wait()

    async def _send(self, kind, payload, **fields):
        await self.until(lambda: self.sockets)
        envelope = f"envelope-{next(self._numbers)}"
        await self.sockets[-1].send_json({"type": kind, "envelope_id": envelope, "payload": payload} | fields)
        return envelope

    async def _link(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": 1})
        self.sockets.append(socket)
        self._changed.set()
        async for frame in socket:
            self.acknowledged.add(frame.json()["envelope_id"])
            self._changed.set()
        return socket

    async def _call(self, request):
        method = request.match_info["method"]
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if request.headers.get("Authorization") != f"Bearer {token}":
            return refusal("invalid_auth")
        if self.failures[method]:
            return self.failures[method].pop(0)
        is_json = request.content_type == "application/json"
        arguments = await request.json() if is_json else {**request.query, **await request.post()}
        reply = {
            "auth.test": {"user_id": BOT["user"], "bot_id": BOT["bot_id"]},
            "apps.connections.open": {"url": str(self._server.make_url("/link").with_scheme("ws"))},
            "chat.postMessage": {"ts": self.next_ts()},
            "chat.postEphemeral": {},
            "chat.update": {},
        }[method]
        self.calls[method].append(arguments | reply)
        self._changed.set()
        return web.json_response({"ok": True} | reply)


def refusal(error, **response):
    return web.json_response({"ok": False, "error": error}, **response)
