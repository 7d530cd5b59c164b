"""One Kafka node's life: format, start, stop, start again."""

import secrets
import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn, Self

import filelock

from turnout.devtools.broker import config
from turnout.devtools.broker.ports import HOST, free_port, require_free
from turnout.devtools.broker.process import ChildProcess
from turnout.devtools.toolchain import Kafka, ensure_kafka
from turnout.errors import TurnoutError

_PROPERTIES_FILE = "turnout-broker.properties"
_START_SECONDS = 180


class Broker:
    """A Kafka broker on loopback, which runs inside a `with` block and never outlives this process.

    port: for plaintext clients; by default a free one.
    data_dir: keeps the data. By default it goes in a temporary folder, which `close` deletes.
    properties: server properties to add or override. Paths in them should be absolute.
    java_options: follow the defaults, and so override them.
    """

    def __init__(
        self,
        *,
        port: int | None = None,
        data_dir: Path | str | None = None,
        properties: Mapping[str, object] | None = None,
        java_options: Sequence[str] = (),
    ) -> None:
        self.port, self.controller_port = port or free_port(), free_port()
        self.bootstrap_servers = f"{HOST}:{self.port}"
        self.properties = {**config.server_properties(self.port, self.controller_port), **(properties or {})}
        self.format_options = [f"--cluster-id={secrets.token_urlsafe(16)}"]
        self._java_options = (*config.JAVA_OPTIONS, *java_options)
        self._temporary = data_dir is None
        self.data_dir = Path(data_dir or tempfile.mkdtemp(prefix="turnout-broker-")).expanduser().resolve()
        self.log_path = self.data_dir / "turnout-broker.log"
        self._lock = filelock.FileLock(self.data_dir / "turnout-broker.lock", thread_local=False)
        self._process: ChildProcess | None = None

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
        try:
            if self._process:
                self._process.stop()
        finally:
            self.kill()

    def kill(self) -> None:
        """End at once, as in a crash. The data stays."""
        process, self._process = self._process, None
        if process:
            process.stop(0)
        self._lock.release()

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
        require_free(self.port)
        kafka = ensure_kafka()
        self._claim_data_dir()
        if not (self.data_dir / config.STORAGE / "meta.properties").exists():
            self._format(kafka)
        self._run(kafka, "kafka.Kafka", _PROPERTIES_FILE)

    def _claim_data_dir(self) -> None:
        try:
            self.data_dir.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
            (self.data_dir / _PROPERTIES_FILE).write_text(config.properties_file(self.properties))
        except filelock.Timeout:
            raise TurnoutError(f"Another broker is using {self.data_dir}. Stop it first.") from None
        except OSError as error:
            raise TurnoutError(f"The broker cannot keep its data in {self.data_dir}: {error}") from error

    def _format(self, kafka: Kafka) -> None:
        arguments = ["format", f"--config={_PROPERTIES_FILE}", *self.format_options]
        formatter = self._run(kafka, "kafka.tools.StorageTool", *arguments)
        if formatter.exit_status(_START_SECONDS) != 0:
            self._fail("could not prepare its storage")
        formatter.stop(0)

    def _run(self, kafka: Kafka, *arguments: str) -> ChildProcess:
        self._process = ChildProcess(
            kafka.command(*self._java_options, *arguments), self.data_dir, self.log_path
        )
        return self._process

    def _wait_until_ready(self) -> None:
        process = self._started()
        deadline = time.monotonic() + _START_SECONDS
        while config.READY not in process.output():
            if process.exit_status(wait=0.05) is not None:
                self._fail("failed to start")
            if time.monotonic() > deadline:
                self._fail(f"was not ready after {_START_SECONDS} seconds")

    def _started(self) -> ChildProcess:
        if self._process is None:
            raise TurnoutError(f"The broker on {self.bootstrap_servers} is not running.")
        return self._process

    def _fail(self, what: str) -> NoReturn:
        cause = self._started().last_errors()
        self.kill()
        log = "" if self._temporary else f"\nIts log is {self.log_path}"
        raise TurnoutError(f"The broker on {self.bootstrap_servers} {what}.{cause}{log}")
