"""The programs that Turnout needs beside Python: SWI-Prolog, and Apache Kafka for a local broker.

Each `ensure_*` function downloads what is missing into one cache folder, is quick when nothing is,
and raises `TurnoutError` with a remedy when it cannot succeed.
"""

from turnout.devtools.toolchain.kafka import KAFKA_VERSION, Kafka, ensure_kafka
from turnout.devtools.toolchain.prolog import ensure_prolog, ensure_swipl
from turnout.resources import cache_dir

__all__ = [
    "KAFKA_VERSION",
    "Kafka",
    "cache_dir",
    "ensure_kafka",
    "ensure_prolog",
    "ensure_swipl",
]
