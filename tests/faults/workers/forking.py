"""Starts a worker as a fork of a process that has loaded the code and the rules, most of a start's cost."""

import multiprocessing
import os
import signal
import sys
import threading

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.faults.workers.preload"])


class Forked:
    """A worker with a fault injector, and as much of `subprocess.Popen` as the suite uses. For one thread."""

    def __init__(self, environment, folder, log_path, transactions):
        self._process = _CONTEXT.Process(target=_run, args=(environment, folder, log_path, transactions))
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(environment, folder, log_path, transactions):
    from tests.faults.workers import injector

    os.setsid()  # as under a supervisor: Ctrl-C is for the suite, which then ends its workers
    threading.Thread(target=_end_with_the_suite, daemon=True).start()
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    with log_path.open("ab") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    injector.run(transactions=transactions)


def _end_with_the_suite():
    multiprocessing.parent_process().join()
    os._exit(1)
