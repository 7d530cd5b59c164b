"""A real `turnout run` process, on topics of its own."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.support.brokers import PATIENCE, unique
from turnout.devtools.broker import free_port

ROOT = Path(__file__).parents[2]
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Deployment:
    """A group and its topics, which no other test uses. Workers given the same one share the work."""

    servers: str
    name: str = field(default_factory=lambda: unique("chat"))
    group_suffix: str = "group"

    @property
    def group(self):
        return f"{self.name}-{self.group_suffix}"

    @property
    def turns(self):
        return f"{self.name}.turns"

    @property
    def dispatch(self):
        return f"{self.name}.dispatch"

    @property
    def dead(self):
        return f"{self.name}.dead"

    @property
    def feedback(self):
        return f"{self.name}.feedback"

    @property
    def interrupts(self):
        return f"{self.name}.interrupts"

    @property
    def state(self):
        return f"{self.turns}.state.{self.group}"

    @property
    def settings(self):
        return {
            "bootstrap_servers": self.servers,
            "group": self.group,
            "turns_topic": self.turns,
            "dispatch_topic": self.dispatch,
            "dead_topic": self.dead,
            "feedback_topic": self.feedback,
            "interrupts_topic": self.interrupts,
        }


def wait_for(condition, what="the condition", seconds=PATIENCE):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return value


class Worker:
    """`with Worker(deployment, partitions=1) as worker:` starts one, and ends it afterwards.

    Keywords are settings. `environment` adds variables, such as a `MessagesApi`'s. `sabotage` holds
    arguments for `tests.support.sabotage`, which breaks the worker from outside.
    """

    def __init__(self, deployment, *, environment=None, sabotage=(), **settings):
        self.deployment = deployment
        # A short session, so that the group soon drops a worker that was killed.
        settings = {**deployment.settings, "metrics_port": free_port(), "session_timeout": 3, **settings}
        self.port = settings["metrics_port"]
        self._environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "worker")]),
            **{f"TURNOUT_{name.upper()}": str(value) for name, value in settings.items()},
            **(environment or {}),
        }
        module = ["tests.support.sabotage", *sabotage] if sabotage else ["turnout", "run"]
        self._command = [sys.executable, "-m", *module]
        self._folder = tempfile.TemporaryDirectory(prefix="turnout-worker-")
        self._log_path = Path(self._folder.name, "log")
        self._final_log = None
        self.process = None

    def start(self):
        """Does not wait. After an exit it starts the worker again, and the log goes on."""
        with self._log_path.open("ab") as log:
            self.process = subprocess.Popen(
                self._command,
                env=self._environment,
                cwd=self._folder.name,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return self

    def __enter__(self):
        return self.start()

    def __exit__(self, kind, *_):
        if self.running:
            self.signal(signal.SIGCONT)
            self.signal(signal.SIGTERM)
            try:
                self.process.wait(30)
            except subprocess.TimeoutExpired:
                self.kill()
        self._final_log = self.log
        if kind is not None:
            print(f"The worker's log:\n{self.log[-8_000:]}")
        self._folder.cleanup()

    @property
    def running(self):
        return self.process.poll() is None

    @property
    def log(self):
        return self._log_path.read_text(errors="replace") if self._final_log is None else self._final_log

    @property
    def events(self):
        """The log's JSON lines."""
        return [json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{")]

    def signal(self, number):
        self.process.send_signal(number)

    def stop(self):
        """SIGTERM. Returns the exit status."""
        self.signal(signal.SIGTERM)
        return self.wait_for_exit()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def wait_for_exit(self):
        return self.process.wait(PATIENCE)

    def wait_until(self, condition, what="the condition"):
        """As `wait_for`, but fails at once if the worker exits."""

        def check():
            was_running = self.running
            value = condition()
            assert value or was_running, f"The worker exited before {what}:\n{self.log[-4_000:]}"
            return value

        return wait_for(check, what)

    def wait_until_ready(self):
        self.wait_until(lambda: self.status("/readyz") == 200, "it was ready")
        return self

    def wait_for_log(self, text):
        self.wait_until(lambda: text in self.log, f"it logged {text!r}")

    def wait_for_metric(self, name, value, **labels):
        self.wait_until(lambda: self.metric(name, **labels) == value, f"{name}{labels} was {value}")

    def status(self, path):
        """None while nothing listens."""
        return self._get(path)[0]

    def samples(self):
        families = text_string_to_metric_families(self._get("/metrics")[1])
        return [sample for family in families for sample in family.samples]

    def metric(self, name, **labels):
        """The sum of the series with these labels; None if there is none."""
        found = [it.value for it in self.samples() if it.name == name and labels.items() <= it.labels.items()]
        return sum(found) if found else None

    def _get(self, path):
        try:
            with _DIRECT.open(f"http://127.0.0.1:{self.port}{path}", timeout=15) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, ""
        except OSError:
            return None, ""
