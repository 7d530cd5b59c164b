"""Several brokers that replicate each other, so that some can be taken away."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from turnout.devtools.broker.config import Quorum
from turnout.devtools.broker.node import Broker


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
        quorum = Quorum.of(size)
        self.nodes = tuple(
            Broker(quorum=quorum, node_id=node_id, properties=properties, java_options=java_options)
            for node_id in range(size)
        )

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
