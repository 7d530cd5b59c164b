"""Questions to the cluster, asked so that no error in an answer goes unseen."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress

from aiokafka import errors
from aiokafka.admin import NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from turnout.errors import TurnoutError
from turnout.kafka.compat.admin import REQUEST_TIMEOUT_MS, UNSUPPORTED, ProtocolAdmin, raise_for
from turnout.kafka.connection import check_connection, client_options
from turnout.kafka.failures import RetryableError
from turnout.settings import Settings

_REFUSED = (errors.PolicyViolationError, errors.InvalidConfigurationError, errors.InvalidRequestError)
_DENIED = (errors.TopicAuthorizationFailedError, errors.ClusterAuthorizationFailedError)


class Admin(ProtocolAdmin):
    async def configs(self, names: Iterable[str]) -> dict[str, dict[str, str]]:
        """Of those topics whose settings the broker will show."""
        resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
        found = {}
        with suppress(*UNSUPPORTED):
            for response in await self.retrying(self.describe_configs, resources):
                for code, _, _, name, entries in response.resources:
                    with suppress(*_DENIED, *_REFUSED):
                        raise_for(code, name)
                        found[name] = {entry[0]: entry[1] for entry in entries}
        return found

    async def create(
        self,
        name: str,
        partitions: int,
        replicas: int,
        needed: Mapping[str, str],
        tuning: Mapping[str, str] | None = None,
    ) -> dict[str, str]:
        """Drops `tuning` from its end until the broker agrees, and returns what was dropped.

        Another worker may have been first, which is as good.
        """
        wishes = list((tuning or {}).items())
        for kept in range(len(wishes), -1, -1):
            topic = NewTopic(name, partitions, replicas, topic_configs={**needed, **dict(wishes[:kept])})
            ((_, code, message),) = (await self.create_topics([topic])).topic_errors
            refusal = errors.for_code(code)
            if refusal in (errors.NoError, errors.TopicAlreadyExistsError):
                return dict(wishes[kept:])
            if refusal not in _REFUSED:
                break
        # Too few brokers for the replicas may mean that the others are still starting.
        may_pass = refusal.retriable or refusal is errors.InvalidReplicationFactorError
        wanted = "".join(f", {key}={value}" for key, value in needed.items())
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
