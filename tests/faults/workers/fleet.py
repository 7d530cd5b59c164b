"""The worker processes, and the supervisor that starts again any that exits."""

import asyncio
import json
import signal
import time
from pathlib import Path

from tests.faults.topics import PARTITIONS
from tests.faults.workers.forking import Forked
from tests.support.brokers import PATIENCE
from tests.support.worker import Worker

JOINED = "Joined the group."
STALL_SECONDS = 20
# The encoder has no part in a commit, and would take most of the CPU.
SETTINGS = {"commit_interval": 0.5, "stall_timeout": STALL_SECONDS, "session_timeout": 2, "encoder": False}


class Member(Worker):
    """A worker with a fault injector."""

    def __init__(self, name, deployment, *, transactions, **options):
        super().__init__(deployment, **SETTINGS, **options)
        self._transactions = transactions
        self.name = name
        self.is_wanted = False
        self.expects_kill = False
        """The suite is about to kill it, so that its death is no finding."""
        self._lines, self._read_to, self._started_at = [], 0, 0

    def start(self):
        self.disarm()
        self._started_at, self.is_wanted, self.expects_kill = self.mark(), True, False
        self.process = Forked(self._environment, self._folder.name, self._log_path, self._transactions)
        return self

    def mark(self):
        """A place in the log, for `since`."""
        if self._log_path.exists():
            with self._log_path.open("rb") as log:
                log.seek(self._read_to)
                whole_lines = log.read().rpartition(b"\n")[0]
            if whole_lines:
                self._read_to += len(whole_lines) + 1
                self._lines += map(_event, whole_lines.decode(errors="replace").split("\n"))
        return len(self._lines)

    def since(self, mark, event=None):
        return [line for line in self._lines[mark : self.mark()] if event in (None, line["event"])]

    @property
    def partitions(self):
        """Those that this process was last given."""
        joins = self.since(self._started_at, JOINED)
        return set(joins[-1]["partitions"]) if joins else set()

    @property
    def exit_message(self):
        """Why it exited, unless that was with a traceback or in silence."""
        plain = [line["event"] for line in self.since(self._started_at) if line.get("plain")]
        return plain[-1] if plain and not any(line.startswith("Traceback") for line in plain) else None

    def arm(self, step, action):
        self._file("release").unlink(missing_ok=True)
        self._file("order.new").write_text(json.dumps({"step": step, "action": action}))
        self._file("order.new").rename(self._file("order.json"))

    def disarm(self):
        self._file("order.json").unlink(missing_ok=True)
        self._file("release").touch()

    async def passes(self, path):
        return await asyncio.to_thread(self.status, path) == 200

    def remove_folder(self):
        self._folder.cleanup()

    def _file(self, name):
        return Path(self._folder.name, name)


class Fleet:
    def __init__(self, members, report):
        self.members = members
        self._report = report

    @property
    def wanted(self):
        return [member for member in self.members if member.is_wanted]

    @property
    def is_balanced(self):
        return all(member.running for member in self.wanted) and share_all(self.wanted)

    @property
    def resumed_with_pending(self):
        """How often a partition was taken over with verdicts committed ahead of its offset."""
        restores = (line for member in self.members for line in member.since(0, "Restored a partition."))
        return sum(line["pending"] > 0 for line in restores)

    async def supervise(self):
        while True:
            for member in self.wanted:
                if not member.running:
                    self._note_exit(member)
                    member.start()
            await asyncio.sleep(0.1)

    async def terminate(self, member):
        """SIGTERM, which must end it with status 0."""
        member.is_wanted = False
        member.signal(signal.SIGTERM)
        deadline = time.monotonic() + PATIENCE
        while member.running and time.monotonic() < deadline:  # noqa: ASYNC110 (it is another process)
            await asyncio.sleep(0.05)
        if (status := member.process.returncode) != 0:
            self._report.find(f"{member.name} left with status {status}.")
            member.kill()

    def _note_exit(self, member):
        status = member.process.returncode
        if member.expects_kill and status == -signal.SIGKILL:
            return
        if status > 0 and member.exit_message:
            self._report.exits.append(member.exit_message)
            self._report.say(f"{member.name} exited with {status}: {member.exit_message}")
        else:
            self._report.find(f"{member.name} ended with status {status} and named no cause.")


def share_all(members):
    """Whether these hold every partition once, and each holds some."""
    held = [member.partitions for member in members]
    return all(held) and sorted(number for numbers in held for number in numbers) == list(range(PARTITIONS))


def _event(line):
    try:
        return json.loads(line) if line.startswith("{") else {"event": line, "plain": True}
    except ValueError:  # cut short by a kill
        return {"event": line}
