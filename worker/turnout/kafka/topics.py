"""The worker's topics: their names, making them, and checking that they are usable."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import stamina
import structlog
from aiokafka.errors import KafkaError, UnknownTopicOrPartitionError

from turnout.errors import ConfigError, TurnoutError
from turnout.formats.dead_letters import HEADER_ROOM
from turnout.formats.verdicts import MIN_RECORD_BYTES
from turnout.kafka.admin import Admin, open_admin
from turnout.kafka.compat.admin import NO_TOPIC_ID, Layout
from turnout.kafka.failures import RetryableError, describe
from turnout.settings import Settings
from turnout.settings.kafka import MAX_TOPIC_NAME

log = structlog.get_logger()

_LIMIT = "max.message.bytes"
_POLICY = "cleanup.policy"
_USUAL_LIMIT = 1_048_588
_ASSUMED_LIMIT = 1_000_000  # where the broker does not say
_STATE_TUNING = {
    "max.compaction.lag.ms": str(86_400_000),  # so that erased text leaves the disk
    # Only closed segments are compacted, so small ones keep a restore short. This is Confluent Cloud's least.
    "segment.bytes": str(50 * 2**20),
    "segment.ms": str(3_600_000),
}


@dataclass(frozen=True, slots=True)
class Topic:
    name: str
    id: str
    partitions: int
    max_bytes: int
    compacted: bool
    """Compacted only: never deleted by age or size."""
    drops_older_keys: bool
    has_config: bool = True
    """False where the broker does not show it, so that the three above are guesses."""


@dataclass(frozen=True, slots=True)
class Topics:
    turns: Topic
    dispatch: Topic
    dead: Topic
    state: Topic


def state_topic(settings: Settings) -> str:
    """`<turns topic>.state.<group>`, with a digest where that is not a legal name."""
    name = f"{settings.turns_topic}.state.{settings.group}"
    legal = re.sub(r"[^A-Za-z0-9._-]", "-", name)
    if legal == name and len(name) <= MAX_TOPIC_NAME:
        return name
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]
    return f"{legal[: MAX_TOPIC_NAME - len(digest) - 1]}-{digest}"


def topic_names(settings: Settings) -> tuple[str, str, str, str]:
    """Turns, dispatch, dead letters and state."""
    names = (settings.turns_topic, settings.dispatch_topic, settings.dead_topic, state_topic(settings))
    if len(set(names)) < len(names):
        raise ConfigError("turns_topic, dispatch_topic and dead_topic must be three different topics.")
    if settings.interrupts and settings.interrupts_topic in names:
        raise ConfigError("interrupts_topic must be a topic of its own.")
    return names


async def ensure_topic(settings: Settings, name: str) -> Topic:
    """Create the turns, dispatch or dead-letter topic if it is missing, for a command that uses it."""
    async with open_admin(settings) as admin:
        await _create_missing(admin, settings, [name])
        return (await _describe_once_there(admin, [name]))[name]


async def check_topics(settings: Settings) -> tuple[list[str], list[str]]:
    """The names of the missing topics, and what is wrong with the others. Changes nothing."""
    names = topic_names(settings)
    async with open_admin(settings) as admin:
        found = await _describe(admin, await admin.layouts(names))
    return [name for name in names if name not in found], list(_problems(found, settings))


async def prepare_topics(admin: Admin, settings: Settings, *, create: bool) -> Topics:
    """Grow the state topic to match the turns, and raise TurnoutError unless all four are usable."""
    names = topic_names(settings)
    if create:
        await _create_missing(admin, settings, list(names))
    elif missing := set(names) - (await admin.layouts(names)).keys():
        raise RetryableError(
            f"Deleted while the worker ran: {', '.join(sorted(missing))}. Waiting for it to return."
        )
    found = await _describe_once_there(admin, list(names))
    if problems := list(_problems(found, settings)):
        raise TurnoutError(" ".join(problems))
    # A takeover aborts the open transaction, and Kafka can forget to end it where there is no leader.
    if leaderless := await admin.leaderless(names[1:]):
        raise RetryableError(f"These topics have a partition with no leader: {', '.join(leaderless)}.")
    turns, state = found[names[0]], found[names[3]]
    if state.partitions < turns.partitions:
        await admin.grow(state.name, turns.partitions)
        log.warning(
            "The turns topic has more partitions, so the state topic was grown. "
            "Threads that move to another partition lose their context.",
            before=state.partitions,
            now=turns.partitions,
        )
        found |= await _describe_once_there(admin, [state.name], turns.partitions)
    return Topics(*(found[name] for name in names))


async def create_interrupts_topic(admin: Admin, settings: Settings) -> None:
    """Only warns if it cannot, since verdicts do not depend on it."""
    if settings.interrupts:
        try:
            await _create_missing(admin, settings, [settings.interrupts_topic])
            await _describe_once_there(admin, [settings.interrupts_topic])
        except (TurnoutError, KafkaError) as error:
            log.warning("Cannot prepare the interrupts topic.", cause=describe(error))


def warn_of_weaker_checks(topics: Topics) -> None:
    every = (topics.turns, topics.dispatch, topics.dead, topics.state)
    if unchecked := [topic.name for topic in every if not topic.has_config]:
        log.warning(
            "The broker does not show these topics' settings, or this user lacks DescribeConfigs. Make sure "
            f"that only the state topic is compacted, and that each takes {_ASSUMED_LIMIT:,} bytes.",
            topics=unchecked,
        )
    if topics.turns.id == NO_TOPIC_ID:
        log.warning(
            "The broker gives no topic ids, so a turns topic that is made again may pass for the old one. "
            "If you do that, stop the workers and reset the group's offsets."
        )


async def warn_of_other_groups(admin: Admin, settings: Settings) -> None:
    prefix = f"{settings.turns_topic}.state."
    others = {name for name in await admin.list_topics() if name.startswith(prefix)} - {state_topic(settings)}
    if others:
        log.warning(
            "Another group has read this topic. Each group gives every turn a verdict, "
            "so groups that run together need dispatch topics of their own.",
            groups=sorted(name.removeprefix(prefix) for name in others),
        )


async def _create_missing(admin: Admin, settings: Settings, names: list[str]) -> None:
    layouts = await admin.layouts({settings.turns_topic, *names})
    missing = [name for name in names if name not in layouts]
    turns = None
    if missing and settings.turns_topic in layouts:
        turns = (await _describe_once_there(admin, [settings.turns_topic]))[settings.turns_topic]
    replicas = layouts[turns.name].replicas if turns else min(admin.broker_count, 3)
    for name in missing:
        limit = turns.max_bytes if turns else _USUAL_LIMIT
        policy, tuning = "delete", {}
        if name == state_topic(settings):
            policy, tuning = "compact", _STATE_TUNING
        elif name == settings.dead_topic:
            tuning = {_LIMIT: str(min(limit + HEADER_ROOM, 2**31 - 1))}
        partitions = turns.partitions if turns else settings.partitions
        copies = settings.replication_factor or replicas
        refused = await admin.create(name, partitions, copies, {_POLICY: policy}, tuning)
        log.info("Created a topic.", topic=name, partitions=partitions, refused_tuning=sorted(refused))
        if name == settings.turns_topic:  # a producer may have been first, with another shape
            turns = (await _describe_once_there(admin, [name]))[name]


@stamina.retry(on=RetryableError, attempts=None, timeout=10, wait_max=0.1, wait_jitter=0)
async def _describe_once_there(admin: Admin, names: list[str], partitions: int = 1) -> dict[str, Topic]:
    """Brokers learn of a new topic or partition a moment after it is made."""
    layouts = await admin.layouts(names)
    if all(name in layouts and layouts[name].partitions >= partitions for name in names):
        with suppress(UnknownTopicOrPartitionError):
            return await _describe(admin, layouts)
    raise RetryableError(f"The brokers do not show these topics as they were made: {', '.join(names)}.")


async def _describe(admin: Admin, layouts: Mapping[str, Layout]) -> dict[str, Topic]:
    configs = await admin.configs(layouts)
    found = {}
    for name, layout in layouts.items():
        config = configs.get(name, {})
        policy = config.get(_POLICY) or ""
        found[name] = Topic(
            name,
            layout.id,
            layout.partitions,
            max_bytes=int(config.get(_LIMIT) or _ASSUMED_LIMIT),
            compacted=policy == "compact",
            drops_older_keys="compact" in policy,
            has_config=bool(policy),
        )
    return found


def _problems(found: Mapping[str, Topic], settings: Settings) -> Iterator[str]:
    state = state_topic(settings)
    for name, topic in found.items():
        if name == state and topic.has_config and not topic.compacted:
            yield (
                f"The state topic {name} is not compacted, or is also deleted by age, "
                f"so threads would lose their context: set its {_POLICY} to compact."
            )
        if name != state and topic.drops_older_keys:
            yield (
                f"The topic {name} is compacted, which keeps only the last record of each thread: "
                f"set its {_POLICY} to delete."
            )
        if name != settings.turns_topic and topic.max_bytes < MIN_RECORD_BYTES:
            yield (
                f"The topic {name} takes records of only {topic.max_bytes:,} bytes: "
                f"set its {_LIMIT} to {MIN_RECORD_BYTES} or more."
            )
