"""Tries each part that a worker depends on, changing nothing."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Literal

from aiokafka.errors import KafkaError

from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import Turn
from turnout.engine.loading import SHIPPED_SCORER, load_grammar, load_rules, load_scorer, load_vocabulary
from turnout.engine.pipeline import Pipeline, check_gate
from turnout.errors import TurnoutError
from turnout.evaluation.collisions import collisions
from turnout.kafka.connection import check_connection
from turnout.kafka.failures import RetryableError, describe, fatal_error
from turnout.kafka.topics import check_topics
from turnout.models.client import connect
from turnout.settings import Settings

Status = Literal["ok", "warn", "fail", "skip"]

_SAMPLE_TURN = "fix the login crash"
_TOPIC_CHECK_TIMEOUT = 30
_PROVIDER_REMEDIES = {
    "timeout": "Check the network, or raise normalizer_timeout.",
    "rate_limited": "Lower model_concurrency, or ask for a higher rate limit.",
    "overloaded": "Try again later.",
    "budget": "Raise hourly_budget_usd.",
    "error": "Check the credentials, ANTHROPIC_BASE_URL and normalizer_model.",
}


@dataclass(frozen=True, slots=True)
class Finding:
    part: str
    status: Status
    message: str
    """What was found and, unless all is well, how to fix it."""


async def examine(settings: Settings, *, broker: bool = True) -> AsyncIterator[Finding]:
    vocabulary, scorer = _vocabulary(settings), _scorer(settings)
    yield vocabulary
    yield scorer
    yield _prolog(settings) if vocabulary.status == "ok" else _needs("prolog", "the vocabulary")
    has_rules = vocabulary.status == scorer.status == "ok"
    yield _rules(settings) if has_rules else _needs("rules", "the vocabulary and the scorer")
    yield await _provider(settings)
    if broker:
        connection = await _broker(settings)
        yield connection
        yield await _topics(settings) if connection.status == "ok" else _needs("topics", "the broker")


def _needs(part: str, needed: str) -> Finding:
    return Finding(part, "skip", f"Fix {needed} first.")


def _vocabulary(settings: Settings) -> Finding:
    try:
        count = len(load_vocabulary(settings).entries)
    except TurnoutError as error:
        return Finding("vocabulary", "fail", str(error))
    return Finding("vocabulary", "ok", f"{count:,} entries, and no stem in two categories.")


def _scorer(settings: Settings) -> Finding:
    try:
        scorer = load_scorer(settings.scorer or SHIPPED_SCORER)
    except TurnoutError as error:
        return Finding(
            "scorer", "fail", f"{error} `turnout fit` makes one; unset `scorer` for the shipped one."
        )
    return Finding("scorer", "ok", f"{settings.scorer or 'The shipped one'}, version {scorer.version}.")


def _prolog(settings: Settings) -> Finding:
    try:
        _, problem = load_grammar(settings, load_vocabulary(settings))
    except TurnoutError as error:
        return Finding("prolog", "fail", str(error))
    if problem is None:
        return Finding("prolog", "ok", "SWI-Prolog has loaded the grammar.")
    status: Status = "warn" if settings.prolog == "off" else "fail"
    return Finding("prolog", status, f"{problem} Without it, turns are read by keywords alone.")


def _rules(settings: Settings) -> Finding:
    try:
        pipeline = Pipeline(settings, rules=load_rules(settings))
    except TurnoutError as error:
        return Finding("rules", "fail", str(error))
    verdict = pipeline.decide(Turn(_SAMPLE_TURN), NEW_THREAD).verdict
    found = f'"{_SAMPLE_TURN}" gets {verdict.route}, with confidence {verdict.confidence:.2f}.'
    if colliding := [f"{it.work_type}: {it.example!r} reads as {it.read_as}" for it in collisions(pipeline)]:
        return Finding("rules", "warn", f"Examples collide; reword or drop them. {'; '.join(colliding)}.")
    if verdict.route == "dispatch" or settings.clarifier == "gate":
        return Finding("rules", "ok", found)
    return Finding("rules", "warn", f"{found} Check min_confidence, the scorer and the vocabulary.")


async def _provider(settings: Settings) -> Finding:
    try:
        claude = connect(settings)
        check_gate(settings, claude)
    except TurnoutError as error:
        return Finding("provider", "fail", str(error))
    if claude is None:
        return Finding("provider", "ok", "None, so turns are read as typed. ANTHROPIC_API_KEY adds rewrites.")
    try:
        rewrite = await claude.rewrite(_SAMPLE_TURN, ())
    finally:
        await claude.aclose()
    if (failure := rewrite.failure) is None:
        return Finding("provider", "ok", f"{claude.provider_name} rewrote a trial turn.")
    remedy = _PROVIDER_REMEDIES.get(failure, "Check normalizer_model and normalizer_prompt.")
    return Finding("provider", "fail", f"A trial call to {claude.provider_name} failed ({failure}). {remedy}")


async def _broker(settings: Settings) -> Finding:
    try:
        await check_connection(settings)
    except RetryableError as error:
        return Finding("broker", "fail", f"{error} Set bootstrap_servers, or start one: `turnout broker`.")
    except TurnoutError as error:
        return Finding("broker", "fail", str(error))
    return Finding(
        "broker", "ok", f"{settings.bootstrap_servers} answers, over {settings.security_protocol}."
    )


async def _topics(settings: Settings) -> Finding:
    try:
        missing, problems = await asyncio.wait_for(check_topics(settings), _TOPIC_CHECK_TIMEOUT)
    except (TurnoutError, KafkaError, OSError) as error:
        return Finding("topics", "fail", describe(fatal_error(error) or error))
    if problems:
        return Finding("topics", "fail", " ".join(problems))
    if missing:
        return Finding("topics", "warn", f"Missing: {', '.join(missing)}. `turnout run` creates them.")
    return Finding("topics", "ok", "All four exist, and are fit for use.")
