"""A child process that cannot outlive this one."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

# The shell leaves a watcher on a pipe from this process, then becomes the program. However this
# process ends, the pipe closes and the watcher kills its own process group, which holds just those
# two. (PR_SET_PDEATHSIG would also fire when the *thread* that started the program ends.)
_DIE_WITH_PARENT = 'exec 3<&0; (read _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-'

_EXCEPTION = re.compile(r"^(?:Caused by: |Exception in .*? )?([\w.$]+(?:Exception|Error): .+)", re.MULTILINE)


class ChildProcess:
    """A running program, with its output appended to `log`."""

    def __init__(self, command: Sequence[str], cwd: Path, log: Path) -> None:
        self._log = log
        with log.open("ab") as output:
            self._log_start = output.tell()
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _DIE_WITH_PARENT, "sh", *command],
                cwd=cwd,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def pid(self) -> int:
        return self._process.pid

    def exit_status(self, wait: float | None = 0) -> int | None:
        """The status, or None if it still runs after `wait` seconds."""
        try:
            return self._process.wait(wait)
        except subprocess.TimeoutExpired:
            return None

    def stop(self, grace: float = 15) -> None:
        """Give it `grace` seconds to obey SIGTERM, then kill it."""
        try:
            if grace:
                self._process.terminate()
                self.exit_status(grace)
        finally:
            self._process.kill()
            self._process.wait()
            if self._process.stdin:
                self._process.stdin.close()

    def output(self) -> str:
        """What it has written so far."""
        with self._log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace")

    def last_errors(self) -> str:
        """The Java exceptions that it reported last, or else its last lines; indented."""
        output = self.output()
        lines = list(dict.fromkeys(_EXCEPTION.findall(output))) or output.splitlines()
        return "".join(f"\n  {line}" for line in lines[-5:])
