"""One Kafka node's life: format, start, stop, start again."""

import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn, Self

import filelock

from turnout.devtools.broker import config
from turnout.devtools.broker.config import CONTROLLER, PLAINTEXT, Listener, Quorum
from turnout.devtools.broker.ports import HOST, free_port, require_free
from turnout.devtools.broker.process import Tethered
from turnout.devtools.toolchain import Kafka, ensure_kafka
from turnout.errors import TurnoutError

_PROPERTIES_FILE = "turnout-broker.properties"
_START_SECONDS = 180
_STOP_SECONDS = 15


class Broker:
    """A Kafka broker on loopback, which runs inside a `with` block and never outlives this process.

    port: for plaintext clients; by default a free one.
    data_dir: keeps the data. By default it goes in a temporary folder, which `close` deletes.
    properties: server properties to add or override. Paths in them should be absolute.
    listeners: more client listeners, as name to security protocol, such as `{"LOGIN": "SASL_SSL"}`.
    scram_users: name to password, for both SCRAM mechanisms; stored when the data is first made.
    java_options: follow the defaults, and so override them.
    quorum, node_id: its place in a `Cluster`.
    """

    def __init__(
        self,
        *,
        port: int | None = None,
        data_dir: Path | str | None = None,
        properties: Mapping[str, object] | None = None,
        listeners: Mapping[str, str] | None = None,
        scram_users: Mapping[str, str] | None = None,
        java_options: Sequence[str] = (),
        quorum: Quorum | None = None,
        node_id: int = 0,
    ) -> None:
        self.node_id = node_id
        self.port = port or free_port()
        self._quorum = quorum or Quorum.of(1)
        self._listeners = {
            PLAINTEXT: Listener(PLAINTEXT, self.port),
            CONTROLLER: Listener(PLAINTEXT, self._quorum.controller_ports[node_id]),
            **{name: Listener(protocol, free_port()) for name, protocol in (listeners or {}).items()},
        }
        defaults = config.server_properties(node_id, self._quorum, self._listeners)
        self._properties = {**defaults, **(properties or {})}
        self._scram_users = scram_users or {}
        self._java_options = (*config.JAVA_OPTIONS, *java_options)
        self._temporary = data_dir is None
        self.data_dir = Path(data_dir or tempfile.mkdtemp(prefix="turnout-broker-")).expanduser().resolve()
        self.log_path = self.data_dir / "turnout-broker.log"
        self._lock = filelock.FileLock(self.data_dir / "turnout-broker.lock", thread_local=False)
        self._process: Tethered | None = None

    @property
    def bootstrap_servers(self) -> str:
        return self.address(PLAINTEXT)

    def address(self, listener: str) -> str:
        """The `host:port` of a listener, by its name."""
        return f"{HOST}:{self._listeners[listener].port}"

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.exit_status() is None

    @property
    def pid(self) -> int:
        """The Java process's id."""
        return self._started().pid

    def start(self, *, wait: bool = True) -> None:
        """Start, unless running, on the same ports and data as before. `wait` until it serves clients."""
        if not self.running:
            self.kill()  # tidies up after a node that died by itself
            try:
                self._launch()
            except BaseException:
                self.kill()
                raise
        if wait:
            self._wait_until_ready()

    def stop(self) -> None:
        """Shut down in good order, or be killed if that stalls, as it does with no quorum. The data stays."""
        self._end(_STOP_SECONDS)

    def kill(self) -> None:
        """End at once, as in a crash. The data stays."""
        self._end(0)

    def close(self) -> None:
        """Stop for good. Temporary data is deleted, so it needs no orderly shutdown."""
        if self._temporary:
            self.kill()
            shutil.rmtree(self.data_dir, ignore_errors=True)
        else:
            self.stop()

    def watch(self) -> NoReturn:
        """Block while the broker runs; if it ever ends, raise with the cause."""
        status = self._started().exit_status(wait=None)
        self._fail(f"ended unexpectedly, with status {status}")

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _launch(self) -> None:
        for listener in self._listeners.values():
            require_free(listener.port)
        kafka = ensure_kafka()
        self._claim_data_dir()
        if not (self.data_dir / config.STORAGE / "meta.properties").exists():
            self._format(kafka)
        self._run(kafka, "kafka.Kafka", _PROPERTIES_FILE)

    def _claim_data_dir(self) -> None:
        try:
            self.data_dir.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
            (self.data_dir / _PROPERTIES_FILE).write_text(config.properties_file(self._properties))
        except filelock.Timeout:
            raise TurnoutError(f"Another broker is using {self.data_dir}. Stop it first.") from None
        except OSError as error:
            raise TurnoutError(f"The broker cannot keep its data in {self.data_dir}: {error}") from error

    def _format(self, kafka: Kafka) -> None:
        arguments = ["format", f"--config={_PROPERTIES_FILE}", f"--cluster-id={self._quorum.cluster_id}"]
        arguments += [
            f"--add-scram=SCRAM-SHA-{bits}=[name={name},password={password}]"
            for name, password in self._scram_users.items()
            for bits in (256, 512)
        ]
        formatter = self._run(kafka, "kafka.tools.StorageTool", *arguments)
        if formatter.exit_status(_START_SECONDS) != 0:
            self._fail("could not prepare its storage")
        formatter.end()

    def _run(self, kafka: Kafka, *arguments: str) -> Tethered:
        self._process = Tethered(kafka.command(*self._java_options, *arguments), self.data_dir, self.log_path)
        return self._process

    def _wait_until_ready(self) -> None:
        process = self._started()
        deadline = time.monotonic() + _START_SECONDS
        while config.READY not in process.output():
            if process.exit_status(wait=0.05) is not None:
                self._fail("failed to start")
            if time.monotonic() > deadline:
                self._fail(f"was not ready after {_START_SECONDS} seconds")

    def _started(self) -> Tethered:
        if self._process is None:
            raise TurnoutError(f"The broker on {self.bootstrap_servers} is not running.")
        return self._process

    def _fail(self, what: str) -> NoReturn:
        cause = self._started().last_words()
        self.kill()
        log = "" if self._temporary else f"\nIts log is {self.log_path}"
        raise TurnoutError(f"The broker on {self.bootstrap_servers} {what}.{cause}{log}")

    def _end(self, grace: float) -> None:
        process, self._process = self._process, None
        try:
            if process:
                process.end(grace)
        finally:
            self._lock.release()
