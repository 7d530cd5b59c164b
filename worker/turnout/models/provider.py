"""Speaks to the API, Bedrock or Vertex through the SDK's own clients."""

import importlib
import logging
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import anthropic
from anthropic.types import Message, StopReason, TextBlock

from turnout.domain.turn import Failure
from turnout.errors import ConfigError
from turnout.models.options import Options
from turnout.models.reply import Reply
from turnout.models.structured import Schema
from turnout.settings import Settings

Client = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex

_FAILURE_OF_STATUS: Mapping[int, Failure] = {
    408: "timeout",
    429: "rate_limited",
    503: "overloaded",
    504: "timeout",
    529: "overloaded",
}
_FAILURE_OF_STOP: Mapping[StopReason | None, Failure] = {
    "refusal": "refusal",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "pause_turn": "cut_off",
    "schema_enforcement_failed": "error",
}
_REJECTIONS = (400, 422, 501)
_THINKING_REFUSALS = ('"thinking.type.', "To turn thinking off")
_MAX_REPLY_CHARS = 16_000
_MAX_TOKEN_COUNT = 10_000_000


class Provider:
    def __init__(self, name: str, settings: Settings) -> None:
        self._client = _build_client(name, settings)
        # The SDK imports this on first use, which would come out of the first turn's timeout.
        self._messages = self._client.messages
        self._options: dict[str, Options] = {}
        # At DEBUG the SDK logs requests, and so users' text. Only its own ANTHROPIC_LOG may turn that on.
        if logging.getLogger("anthropic").level == logging.NOTSET:
            logging.getLogger("anthropic").setLevel(logging.WARNING)

    async def ask(
        self, model: str, system: str, message: str, max_tokens: int, schema: Schema | None
    ) -> Reply:
        """One answer, or why there is none. The caller sets the deadline."""
        options = known = self._options.get(model, Options())
        while True:
            try:
                response = await self._messages.create(
                    model=model,
                    system=system,
                    messages=[{"role": "user", "content": message}],
                    **options.parameters(max_tokens, schema),
                )
            except anthropic.APIStatusError as error:
                status, complaint = error.status_code, _complaint(error)
                if status in _REJECTIONS and (fewer := options.after_rejection(complaint, bool(schema))):
                    # The API's own wording is kept at once: a model that must think may miss the deadline.
                    if complaint.startswith(_THINKING_REFUSALS) and options == known:
                        known = self._options[model] = fewer
                    options = fewer
                    continue
                return Reply(
                    failure=_FAILURE_OF_STATUS.get(status, "error"),
                    outage=f"HTTP {status} ({type(error).__name__})",
                    explanation=complaint if status in _REJECTIONS else "",
                )
            except Exception as error:  # Credential libraries raise their own kinds, too.
                return Reply(failure="error", outage=type(error).__name__)
            # Only now is it known that the options were at fault, and not this one message.
            if options != known:
                self._options[model] = options
            return _read(response)

    async def aclose(self) -> None:
        await self._client.close()


def _read(message: Message) -> Reply:
    """The SDK does not validate a response, and a compatible server may send anything."""
    if not isinstance(message, Message) or not isinstance(message.content, list):
        return Reply(failure="error", outage="the response is not a Messages API reply")
    blocks = (block.text for block in message.content if isinstance(block, TextBlock))
    text = "".join(each for each in blocks if isinstance(each, str))
    failure = _FAILURE_OF_STOP.get(message.stop_reason) if isinstance(message.stop_reason, str) else None
    failure = failure or ("too_long" if len(text) > _MAX_REPLY_CHARS else None if text.strip() else "empty")
    read = sum(_tokens(message, kind) for kind in ("input", "cache_creation_input", "cache_read_input"))
    return Reply("" if failure else text, failure, read, _tokens(message, "output"))


def _tokens(message: Message, kind: str) -> int:
    count = getattr(message.usage, f"{kind}_tokens", 0)
    return count if type(count) is int and 0 <= count <= _MAX_TOKEN_COUNT else 0


def _complaint(error: anthropic.APIStatusError) -> str:
    """The API and Vertex put their message under `error`, and Bedrock at the top."""
    body = error.body
    for key in ("error", "message"):
        body = body.get(key, body) if isinstance(body, dict) else body
    return str(body or "")


def _build_client(name: str, settings: Settings) -> Client:
    # Retries would outlast the deadline, and the SDK obeys any Retry-After.
    limits: dict[str, Any] = {
        "max_retries": 0,
        "timeout": max(settings.normalizer_timeout, settings.clarifier_timeout) + 1,
    }
    try:
        if name == "bedrock":
            _require("botocore", name)
            return anthropic.AsyncAnthropicBedrock(**limits)
        if name == "vertex":
            return _vertex_client(settings, limits)
        return anthropic.AsyncAnthropic(**_api_access(), **limits)
    except (ValueError, anthropic.AnthropicError) as error:
        raise ConfigError(f'provider = "{name}" cannot start: {error}') from None


def _vertex_client(settings: Settings, limits: Mapping[str, Any]) -> Client:
    if token := settings.vertex_access_token:
        client = anthropic.AsyncAnthropicVertex(access_token=token.get_secret_value(), **limits)
        if not client.project_id:
            raise ConfigError("vertex_access_token needs a project: set ANTHROPIC_VERTEX_PROJECT_ID.")
        return client
    _require("google.auth", "vertex")
    return anthropic.AsyncAnthropicVertex(**limits)


def _api_access() -> dict[str, Any]:
    """The SDK's variables, less what env files and mounted secrets add: blank values and line ends."""
    key, token, url = (os.environ.get(f"ANTHROPIC_{name}") for name in ("API_KEY", "AUTH_TOKEN", "BASE_URL"))
    access: dict[str, Any] = {}
    if url is not None:
        access["base_url"] = url.strip() or "https://api.anthropic.com"
        address = urlsplit(access["base_url"])
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ConfigError("ANTHROPIC_BASE_URL should start with http:// or https:// and a host.")
    # The SDK reads this variable only for workload identity, where it is not a header.
    workspace = os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip()
    if workspace and any(each and each.strip() for each in (key, token)):
        access["default_headers"] = {"anthropic-workspace-id": workspace}
    if key and key.strip():
        return access | {"api_key": key.strip()}
    if token and token.strip():
        return access | {"auth_token": token.strip()}
    # A local server needs no key, but the SDK sends nothing without one.
    return access | {"api_key": "none"} if url and url.strip() else access


def _require(module: str, extra: str) -> None:
    try:
        importlib.import_module(module)
    except ImportError:
        raise ConfigError(f'provider = "{extra}" needs Turnout installed with its [{extra}] extra.') from None
