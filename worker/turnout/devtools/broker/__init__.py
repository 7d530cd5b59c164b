"""Real Apache Kafka brokers on loopback, for the demo, the tests and development."""

from turnout.devtools.broker.cluster import Cluster
from turnout.devtools.broker.node import Broker
from turnout.devtools.broker.ports import free_port

__all__ = ["Broker", "Cluster", "free_port"]
