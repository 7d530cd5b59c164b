"""A real Apache Kafka broker on loopback, for the demo, the tests and development."""

from turnout.devtools.broker.node import Broker
from turnout.devtools.broker.ports import HOST, free_port

__all__ = ["HOST", "Broker", "free_port"]
