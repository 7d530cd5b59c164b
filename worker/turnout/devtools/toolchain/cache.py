"""The one folder that holds every download."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from turnout.devtools.toolchain.steps import announce
from turnout.errors import TurnoutError
from turnout.resources import cache_dir

_COMPLETE = ".complete"


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Return the cache's folder `name`, after `fill` has run on it to the end, once.

    Conda packages record their own path, so a folder cannot be built aside and renamed. A marker,
    written last, tells a finished folder from an interrupted one.
    """
    folder = cache_dir() / name
    marker = folder / _COMPLETE
    if not os.path.exists(marker):  # noqa: PTH110 (Path.exists raises on an unreadable cache)
        with locked(name):
            if not marker.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                marker.touch()
    return folder


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keep other set-ups away from `name`, and explain a cache that cannot be written."""
    try:
        cache_dir().mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(cache_dir() / f"{name}.lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            announce(f"Waiting for another set-up to finish {name}")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
    except OSError as error:
        raise TurnoutError(
            f"Cannot set up {name} in {cache_dir()}: {error}. "
            "Set TURNOUT_CACHE_DIR to a folder that you can write, with 2 GB free."
        ) from error
