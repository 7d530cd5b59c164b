"""Brokers that only tests need: several that replicate each other, and one that asks for a login."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from turnout.devtools.broker import HOST, Broker, free_port


class SecuredBroker(Broker):
    """`listeners` maps names to security protocols, and `scram_users` names to passwords."""

    def __init__(self, *, listeners, scram_users, **options):
        super().__init__(**options)
        self._addresses = {name: f"{HOST}:{free_port()}" for name in listeners}
        for name, protocol in listeners.items():
            self.properties["listeners"] += f",{name}://{self.address(name)}"
            self.properties["advertised.listeners"] += f",{name}://{self.address(name)}"
            self.properties["listener.security.protocol.map"] += f",{name}:{protocol}"
        self.format_options += [
            f"--add-scram=SCRAM-SHA-{bits}=[name={name},password={password}]"
            for name, password in scram_users.items()
            for bits in (256, 512)
        ]

    def address(self, listener):
        return self._addresses[listener]


class Cluster:
    """Brokers on loopback with temporary data, which run inside a `with` block.

    Each of `nodes` can be stopped, killed and started again. A node becomes ready only once a
    majority runs, so after a wider outage use the cluster's `start`, which starts them together.
    """

    def __init__(
        self,
        size: int = 3,
        *,
        properties: Mapping[str, object] | None = None,
        java_options: Sequence[str] = (),
    ) -> None:
        self.nodes = tuple(Broker(java_options=java_options) for _ in range(size))
        voters = ",".join(f"{index}@{HOST}:{node.controller_port}" for index, node in enumerate(self.nodes))
        replicas = min(size, 3)
        majority = replicas // 2 + 1
        for index, node in enumerate(self.nodes):
            node.format_options = self.nodes[0].format_options  # the cluster's id
            node.properties |= {
                "node.id": index,
                "controller.quorum.voters": voters,
                "default.replication.factor": replicas,
                "min.insync.replicas": majority,
                "offsets.topic.num.partitions": size,
                "offsets.topic.replication.factor": replicas,
                "transaction.state.log.num.partitions": size,
                "transaction.state.log.replication.factor": replicas,
                "transaction.state.log.min.isr": majority,
                **(properties or {}),
            }

    @property
    def bootstrap_servers(self) -> str:
        return ",".join(node.bootstrap_servers for node in self.nodes)

    def start(self) -> None:
        """Start the nodes that are not running, and wait until all serve clients."""
        self._together(lambda node: node.start(wait=False))
        for node in self.nodes:
            node.start()

    def kill(self) -> None:
        """End every node at once, as in a power cut. The data stays."""
        self._together(Broker.kill)

    def close(self) -> None:
        """End every node and delete the data."""
        self._together(Broker.close)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _together(self, action: Callable[[Broker], None]) -> None:
        with ThreadPoolExecutor(len(self.nodes)) as threads:
            list(threads.map(action, self.nodes))
