"""Questions to the cluster, asked so that no error in an answer goes unseen."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager

from aiokafka import errors
from aiokafka.admin import NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from turnout.errors import TurnoutError
from turnout.kafka.compat.admin import REQUEST_TIMEOUT_MS, Layout, ProtocolAdmin, raise_for
from turnout.kafka.connection import check_connection, client_options
from turnout.kafka.failures import RetryableError
from turnout.settings import Settings


class Admin(ProtocolAdmin):
    async def layouts(self, names: Iterable[str]) -> dict[str, Layout]:
        try:
            return await super().layouts(names)
        except NotImplementedError:
            raise TurnoutError("The broker gives no topic ids. Turnout needs Kafka 2.8 or later.") from None

    async def configs(self, names: Iterable[str]) -> dict[str, dict[str, str]]:
        resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for response in await self.retrying(self.describe_configs, resources):
            for code, _, _, name, entries in response.resources:
                if code == errors.TopicAuthorizationFailedError.errno:
                    raise TurnoutError(
                        f"Cannot check the topic {name}: this user needs DescribeConfigs on it."
                    )
                raise_for(code, name)
                found[name] = {entry[0]: entry[1] for entry in entries}
        return found

    async def create(self, name: str, partitions: int, replicas: int, config: Mapping[str, str]) -> None:
        """Another worker may have been first, which is as good."""
        response = await self.create_topics([NewTopic(name, partitions, replicas, topic_configs=config)])
        ((_, code, message),) = response.topic_errors
        refusal = errors.for_code(code)
        if refusal in (errors.NoError, errors.TopicAlreadyExistsError):
            return
        # Too few brokers for the replicas may mean that the others are still starting.
        may_pass = refusal.retriable or refusal is errors.InvalidReplicationFactorError
        wanted = "".join(f", {key}={value}" for key, value in config.items())
        raise (RetryableError if may_pass else TurnoutError)(
            f"The topic {name} is missing and could not be created: {message or refusal.__name__} "
            f"Create it with {partitions} partitions{wanted}."
        )

    async def grow(self, name: str, partitions: int) -> None:
        try:
            await self.create_partitions({name: NewPartitions(partitions)})
        except errors.InvalidPartitionsError:
            pass  # another worker was first
        except (errors.TopicAuthorizationFailedError, errors.PolicyViolationError):
            raise TurnoutError(
                f"The topic {name} needs {partitions} partitions, as the turns topic has, "
                "and this user may not add them. Add them, and start again."
            ) from None


@asynccontextmanager
async def open_admin(settings: Settings) -> AsyncIterator[Admin]:
    await check_connection(settings)
    admin = Admin(**client_options(settings), request_timeout_ms=REQUEST_TIMEOUT_MS)
    try:
        await admin.start()
        yield admin
    finally:
        await admin.close()
