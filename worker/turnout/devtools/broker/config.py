"""A node's server properties and Java options: small, and quick to start and to notice faults."""

import base64
import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from turnout.devtools.broker.ports import HOST, free_port

PLAINTEXT = "PLAINTEXT"
CONTROLLER = "CONTROLLER"

# Relative to the node's folder, since Kafka would split a full path at any comma in it.
STORAGE = "kafka-storage"

JAVA_OPTIONS = (
    "-Xms64m",
    "-Xmx384m",
    "-XX:+UseSerialGC",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",  # it writes READY
)
READY = "Kafka Server started"

_TUNING = {
    "num.network.threads": 2,
    "num.io.threads": 2,
    "background.threads": 2,
    "group.coordinator.threads": 1,
    "log.cleaner.dedupe.buffer.size": 8 * 2**20,
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 6000,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 500,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
}


@dataclass(frozen=True)
class Listener:
    """A port, and the security protocol spoken on it."""

    protocol: str
    port: int


@dataclass(frozen=True)
class Quorum:
    """The nodes of one cluster. Each is both a broker and a controller; ids count from 0."""

    cluster_id: str
    controller_ports: tuple[int, ...]

    @classmethod
    def of(cls, size: int) -> "Quorum":
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        return cls(cluster_id, tuple(free_port() for _ in range(size)))


def server_properties(node_id: int, quorum: Quorum, listeners: Mapping[str, Listener]) -> dict[str, object]:
    """The properties of one node, whose `listeners` include PLAINTEXT and CONTROLLER."""
    size = len(quorum.controller_ports)
    replicas = min(size, 3)
    majority = replicas // 2 + 1
    urls = {name: f"{name}://{HOST}:{listener.port}" for name, listener in listeners.items()}
    return {
        "node.id": node_id,
        "process.roles": "broker,controller",
        "controller.quorum.voters": ",".join(
            f"{voter}@{HOST}:{port}" for voter, port in enumerate(quorum.controller_ports)
        ),
        "listeners": ",".join(urls.values()),
        "advertised.listeners": ",".join(url for name, url in urls.items() if name != CONTROLLER),
        "listener.security.protocol.map": ",".join(
            f"{name}:{listener.protocol}" for name, listener in listeners.items()
        ),
        "controller.listener.names": CONTROLLER,
        "inter.broker.listener.name": PLAINTEXT,
        "log.dirs": STORAGE,
        "default.replication.factor": replicas,
        "min.insync.replicas": majority,
        "offsets.topic.num.partitions": size,
        "offsets.topic.replication.factor": replicas,
        "transaction.state.log.num.partitions": size,
        "transaction.state.log.replication.factor": replicas,
        "transaction.state.log.min.isr": majority,
        **_TUNING,
    }


def properties_file(properties: Mapping[str, object]) -> str:
    """`properties` in Java's format, so that a PEM block or a path in any script survives."""
    return "".join(f"{key}={_escaped(value)}\n" for key, value in properties.items())


def _escaped(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return "".join(
        character if " " <= character <= "~" and character != "\\" else _code_units(character)
        for character in text
    )


def _code_units(character: str) -> str:
    return "".join(f"\\u{unit}" for unit in character.encode("utf-16-be").hex(" ", 2).split())
