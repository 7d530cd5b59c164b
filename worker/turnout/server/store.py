"""Threads and verdicts in SQLite. Other processes, such as `turnout erase`, may open it meanwhile."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from turnout.domain.thread import Thread
from turnout.errors import TurnoutError
from turnout.feedback.labels import LabelFile
from turnout.formats.state import ThreadState, decode_thread_state, encode_state
from turnout.settings import Settings
from turnout.settings.server import data_dir

_FILE = "turnout.db"
_FORMAT = 1
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA journal_size_limit = 4194304;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS threads (thread_id TEXT PRIMARY KEY, time_ms INTEGER NOT NULL, body BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS threads_by_time ON threads (time_ms);
CREATE TABLE IF NOT EXISTS requesters (
    thread_id TEXT REFERENCES threads ON DELETE CASCADE, requester TEXT, PRIMARY KEY (thread_id, requester)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS verdicts (
    retry_key TEXT PRIMARY KEY, id TEXT NOT NULL, thread_id TEXT, time_ms INTEGER NOT NULL, body BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS verdicts_by_id ON verdicts (id);
CREATE INDEX IF NOT EXISTS verdicts_by_thread ON verdicts (thread_id);
CREATE INDEX IF NOT EXISTS verdicts_by_time ON verdicts (time_ms);
CREATE TABLE IF NOT EXISTS offsets (source TEXT PRIMARY KEY, next INTEGER NOT NULL);
PRAGMA user_version = {_FORMAT};
"""


class StoreError(TurnoutError):
    """The store cannot be read or written."""


class StoredVerdict(NamedTuple):
    id: str
    body: bytes


class Erased(NamedTuple):
    threads: int = 0
    verdicts: int = 0
    labels: int = 0


def store_path(settings: Settings) -> Path:
    return data_dir(settings) / _FILE


def erase(settings: Settings, *, requester: str | None = None, thread_id: str | None = None) -> Erased:
    """Erase from the settings' store and labels file, where they exist. The server may be running."""
    erased = Erased()
    if store_path(settings).exists():
        with closing(Store(settings)) as store:
            erased = store.erase(requester=requester, thread_id=thread_id)
    return erased._replace(labels=LabelFile(settings).erase(requester=requester, thread_id=thread_id))


class Store:
    """Keeps each record for `thread_ttl`, and the newest within `store_max_mb`. Raises StoreError."""

    def __init__(self, settings: Settings, clock: Callable[[], float] = time.time) -> None:
        self._path = store_path(settings)
        self._ttl_ms = int(settings.thread_ttl * 1_000)
        self._max_bytes = settings.store_max_mb * 2**20
        self._clock = clock
        with self._explained():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(mode=0o600)
            self._database = sqlite3.connect(self._path)
            try:
                if self._number("PRAGMA user_version") > _FORMAT:
                    raise sqlite3.DatabaseError("a newer version of Turnout wrote it")
                self._database.executescript(_SCHEMA)
            except Exception:
                self.close()
                raise

    def close(self) -> None:
        self._database.close()

    @property
    def size(self) -> int:
        """Bytes in use. The file keeps the space of what is deleted, and uses it again."""
        pages = self._number("PRAGMA page_count") - self._number("PRAGMA freelist_count")
        return pages * self._number("PRAGMA page_size")

    @property
    def outside_version(self) -> int:
        """Changes whenever another process has written, as `turnout erase` does."""
        return self._number("PRAGMA data_version")

    def thread(self, thread_id: str) -> Thread | None:
        query = "SELECT body FROM threads WHERE thread_id = ? AND time_ms > ?"
        rows = self._rows(query, thread_id, self._now_ms() - self._ttl_ms)
        return decode_thread_state(rows[0][0]).thread if rows else None

    def verdict_for(self, retry_key: str) -> StoredVerdict | None:
        rows = self._rows("SELECT id, body FROM verdicts WHERE retry_key = ?", retry_key)
        return StoredVerdict(*rows[0]) if rows else None

    def verdict(self, verdict_id: str) -> bytes | None:
        rows = self._rows("SELECT body FROM verdicts WHERE id = ? ORDER BY rowid DESC LIMIT 1", verdict_id)
        return bytes(rows[0][0]) if rows else None

    def latest_verdicts(self, count: int) -> list[bytes]:
        """Oldest first."""
        rows = self._rows("SELECT body FROM verdicts ORDER BY rowid DESC LIMIT ?", count)
        return [body for (body,) in reversed(rows)]

    def all_verdicts(self) -> Iterator[bytes]:
        with self._explained():
            yield from (
                body for (body,) in self._database.execute("SELECT body FROM verdicts ORDER BY rowid")
            )

    def offset(self, source: str) -> int:
        """The next offset to read from a Kafka partition."""
        return self._number("SELECT coalesce(max(next), 0) FROM offsets WHERE source = ?", source)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The `put` methods inside it are kept together, or not at all."""
        with self._explained(), self._database:
            yield
            while self.size > self._max_bytes and self._delete_oldest():
                pass

    def put_thread(self, thread_id: str, thread: Thread, requester: str | None) -> None:
        now_ms = self._now_ms()
        self._rows(
            "INSERT INTO threads VALUES (?, ?, ?) "
            "ON CONFLICT (thread_id) DO UPDATE SET time_ms = excluded.time_ms, body = excluded.body",
            thread_id,
            now_ms,
            encode_state(ThreadState(0, now_ms, thread)),
        )
        if requester is not None:
            self._rows("INSERT OR IGNORE INTO requesters VALUES (?, ?)", thread_id, requester)

    def put_verdict(self, retry_key: str, thread_id: str | None, verdict: StoredVerdict) -> None:
        query = "INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?)"
        self._rows(query, retry_key, verdict.id, thread_id, self._now_ms(), verdict.body)

    def put_offset(self, source: str, offset: int) -> None:
        self._rows("INSERT OR REPLACE INTO offsets VALUES (?, ?)", source, offset)

    def expire(self) -> None:
        with self.transaction():
            for table in ("threads", "verdicts"):
                self._rows(f"DELETE FROM {table} WHERE time_ms <= ?", self._now_ms() - self._ttl_ms)

    def erase(self, *, requester: str | None = None, thread_id: str | None = None) -> Erased:
        """Delete a thread, or every thread that a requester spoke in, with its verdicts, and overwrite them.

        Whole threads go, because other people's verdicts quote the requester as context or as their task.
        """
        thread_ids, keys = {thread_id}, []
        if requester is not None:
            named = b'"requester":' + orjson.dumps(requester)
            found = self._rows("SELECT thread_id, retry_key FROM verdicts WHERE instr(body, ?)", named)
            keys = [(key,) for _, key in found]
            found += self._rows("SELECT thread_id FROM requesters WHERE requester = ?", requester)
            thread_ids |= {row[0] for row in found}
        ids = [(each,) for each in thread_ids]
        with self.transaction():
            delete = self._database.executemany
            threads = delete("DELETE FROM threads WHERE thread_id = ?", ids).rowcount
            verdicts = delete("DELETE FROM verdicts WHERE thread_id = ?", ids).rowcount
            verdicts += max(0, delete("DELETE FROM verdicts WHERE retry_key = ?", keys).rowcount)
        if self._number("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise StoreError(f"{self._path} is busy, and its log still holds the erased text. Try again.")
        return Erased(threads, verdicts)

    def _delete_oldest(self) -> bool:
        oldest = self._rows(
            "SELECT time_ms, 'verdicts', rowid FROM verdicts "
            "UNION ALL SELECT time_ms, 'threads', rowid FROM threads ORDER BY 1 LIMIT 1"
        )
        for _, table, row in oldest:
            self._rows(f"DELETE FROM {table} WHERE rowid = ?", row)
        return bool(oldest)

    def _now_ms(self) -> int:
        return int(self._clock() * 1_000)

    def _number(self, query: str, *values: object) -> int:
        return int(self._rows(query, *values)[0][0])

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise StoreError(f"Cannot use the store {self._path}: {cause}.") from None
