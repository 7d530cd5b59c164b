"""A node's server properties and Java options: small, and quick to start and to notice faults."""

from collections.abc import Mapping

from turnout.devtools.broker.ports import HOST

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
}


def server_properties(port: int, controller_port: int) -> dict[str, object]:
    """The properties of a node that is its own cluster: both broker and controller."""
    return {
        "node.id": 0,
        "process.roles": "broker,controller",
        "controller.quorum.voters": f"0@{HOST}:{controller_port}",
        "listeners": f"PLAINTEXT://{HOST}:{port},CONTROLLER://{HOST}:{controller_port}",
        "advertised.listeners": f"PLAINTEXT://{HOST}:{port}",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
        "controller.listener.names": "CONTROLLER",
        "inter.broker.listener.name": "PLAINTEXT",
        "log.dirs": STORAGE,
        "offsets.topic.num.partitions": 1,
        "offsets.topic.replication.factor": 1,
        "transaction.state.log.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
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
