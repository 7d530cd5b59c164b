"""The two things that Turnout asks of Claude. Neither raises: a failure is an answer like any other."""

from __future__ import annotations

import asyncio
import logging
import os
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from turnout.domain.digest import digest
from turnout.domain.kinds import WORK_TYPE_DESCRIPTIONS
from turnout.domain.thread import ContextTurn
from turnout.domain.turn import FAILURES, Assessment, Rewrite
from turnout.domain.verdict import NeedsAssessment
from turnout.models.accept import accept_rewrite, rewrite_schema
from turnout.models.assessment import assessment_schema, read_assessment
from turnout.models.breaker import Breaker
from turnout.models.cache import SingleFlightCache
from turnout.models.ledger import Ledger, Purpose
from turnout.models.prompts import load_prompts
from turnout.models.reply import Reply
from turnout.models.structured import Schema
from turnout.settings import Settings

if TYPE_CHECKING:
    from turnout.models.provider import Provider

_NOT_FROM_A_CALL = ("ungrounded", "breaker_open", "budget", "missing")
CALL_OUTCOMES = ("ok", *(failure for failure in FAILURES if failure not in _NOT_FROM_A_CALL))
"""What `on_call` can be told."""

DEFAULT_MODELS = {
    "anthropic": "claude-haiku-5-5",
    "bedrock": "global.anthropic.claude-haiku-5-5",
    "vertex": "claude-haiku-5-5",
}

_API_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL")
_OPINION_TOKENS = 60
_ASSESSMENT_CACHE_SIZE = 2_048
_ASSESSMENT_CACHE_TTL = 3_600

log = logging.getLogger(__name__)


def configured_provider(settings: Settings) -> str | None:
    """`anthropic`, `bedrock`, `vertex` or None, without importing the SDK."""
    if settings.provider == "auto":
        return "anthropic" if any(os.environ.get(name, "").strip() for name in _API_VARIABLES) else None
    return None if settings.provider == "off" else settings.provider


def connect(settings: Settings, work_types: Mapping[str, str] = WORK_TYPE_DESCRIPTIONS) -> Claude | None:
    """None where no provider is configured. Makes no call; raises ConfigError for one that cannot work."""
    name = configured_provider(settings)
    if name is None:
        return None
    from turnout.models.provider import Provider

    return Claude(settings, name, Provider(name, settings), work_types)


@dataclass(slots=True)
class _CallConfig:
    """How calls are made for one purpose. Each has its own breaker, since it may have its own model."""

    purpose: Purpose
    model: str
    prompt: str
    timeout: float
    max_tokens: int
    schema: Schema | None
    breaker: Breaker
    logged: deque[str] = field(default_factory=lambda: deque(maxlen=8))
    """The warnings given since a call last succeeded."""


class Claude:
    def __init__(
        self, settings: Settings, provider_name: str, provider: Provider, work_types: Mapping[str, str]
    ) -> None:
        prompts, haiku = load_prompts(settings, work_types), DEFAULT_MODELS[provider_name]
        self.provider_name = provider_name
        self.on_call: Callable[[str, str, float], None] | None = None
        """Told the purpose, outcome and seconds of every call that was sent."""
        self._provider = provider
        self._prompts = prompts
        self._work_types = work_types
        self._max_chars = settings.normalizer_max_chars
        self._semaphore = asyncio.Semaphore(settings.model_concurrency)
        self._normalize = _CallConfig(
            purpose="normalize",
            model=settings.normalizer_model or haiku,
            prompt=prompts.rewrite,
            timeout=settings.normalizer_timeout,
            max_tokens=max(300, self._max_chars) + _OPINION_TOKENS,
            schema=rewrite_schema(work_types) if prompts.asks_for_opinion else None,
            breaker=Breaker(settings.breaker_failures, settings.breaker_pause),
        )
        self._clarify = _CallConfig(
            purpose="clarify",
            model=settings.clarifier_model or haiku,
            prompt=prompts.clarify,
            timeout=settings.clarifier_timeout,
            max_tokens=800,
            schema=assessment_schema(work_types),
            breaker=Breaker(settings.breaker_failures, settings.breaker_pause),
        )
        models = {config.purpose: config.model for config in (self._normalize, self._clarify)}
        self.ledger = Ledger(models, settings.prices, settings.hourly_budget_usd)
        self._rewrites = SingleFlightCache[Rewrite](
            settings.normalizer_cache_size, settings.normalizer_cache_ttl, lambda it: it.text is not None
        )
        self._assessments = SingleFlightCache[Assessment](
            _ASSESSMENT_CACHE_SIZE, _ASSESSMENT_CACHE_TTL, lambda it: it.failure is None and it.confidence > 0
        )

    async def rewrite(self, text: str, context: Sequence[ContextTurn]) -> Rewrite:
        async def call() -> Rewrite:
            typed = [text, *(turn.text for turn in context)]
            reply = await self._ask(
                self._normalize, lambda: self._prompts.rewrite_message(text, context), typed
            )
            if reply.failure:
                return Rewrite.passthrough(reply.failure)
            return accept_rewrite(reply.text, text, context, self._max_chars, self._work_types)

        key = digest([text, [(turn.role, turn.text) for turn in context]], 64)
        rewrite, reused = await self._rewrites.get(key, call)
        return replace(rewrite, status="cached") if reused and rewrite.text is not None else rewrite

    async def assess(self, need: NeedsAssessment) -> Assessment:
        async def call() -> Assessment:
            typed = [need.request, *(turn.text for turn in need.context)]
            typed += (text for each in need.exchanges for text in (*each.questions, each.answer))
            reply = await self._ask(self._clarify, lambda: self._prompts.clarify_message(need), typed)
            if reply.failure:
                return Assessment(failure=reply.failure)
            return read_assessment(reply.text, typed, self._work_types)

        # Turns with no thread may be from anyone, so they share nothing.
        if need.thread_id is None:
            return await call()
        history = [[(turn.role, turn.text) for turn in need.context], need.exchanges]
        key = digest([need.thread_id, len(need.exchanges), need.request, history], 64)
        assessment, _ = await self._assessments.get(key, call)
        return assessment

    def clear_caches(self) -> None:
        self._rewrites.clear()
        self._assessments.clear()

    async def aclose(self) -> None:
        await self._provider.aclose()

    async def _ask(self, config: _CallConfig, message: Callable[[], str], typed: Sequence[str]) -> Reply:
        # Rewrites meet an outage first, and an assessment need not wait to learn of it too.
        known_outage = config.model == self._normalize.model and self._normalize.breaker.is_open
        if known_outage or config.breaker.is_open:
            return Reply(failure="breaker_open")
        # The deadline starts with the slot, or a backlog would time out in the queue of a healthy provider.
        # In an outage the queue does not linger either: the breaker empties it.
        async with self._semaphore:
            if self.ledger.budget_spent:
                return Reply(failure="budget")
            if not config.breaker.admit():
                return Reply(failure="breaker_open")
            started, reply = time.monotonic(), Reply(failure="cancelled")
            try:
                async with asyncio.timeout(config.timeout):
                    reply = await self._provider.ask(
                        config.model, config.prompt, message(), config.max_tokens, config.schema
                    )
            except TimeoutError:
                reply = Reply(failure="timeout", outage=f"no reply in {config.timeout:g} s")
            finally:
                self._record(config, reply, time.monotonic() - started, typed)
            return reply

    def _record(self, config: _CallConfig, reply: Reply, seconds: float, typed: Sequence[str]) -> None:
        self.ledger.record(config.purpose, reply.input_tokens, reply.output_tokens)
        if reply.outage:
            config.breaker.failed()
            if (outage := reply.outage_for_log(typed)) not in config.logged:
                log.warning("A call to %s (%s) failed: %s.", config.model, config.purpose, outage)
                config.logged.append(outage)
        elif reply.failure != "cancelled":
            config.breaker.succeeded()
            config.logged.clear()
        if self.on_call is not None:
            try:
                self.on_call(config.purpose, reply.failure or "ok", seconds)
            except Exception:
                log.exception("The on_call hook failed.")
