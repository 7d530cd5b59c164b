"""One partition's threads in memory: small, since most are idle, and forgotten when long silent."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, MutableMapping
from itertools import islice

from aiokafka.codec import zstd_decode, zstd_encode

from turnout.domain.thread import Thread, erase_requester
from turnout.formats.erasures import Erasure
from turnout.formats.state import ThreadState, decode_thread_state

_DECODED = 256
_COMPRESS_OVER = 3_000
_EXPIRE_AT_ONCE = 1_000


class ThreadStore(MutableMapping[str, Thread]):
    """Holds each thread's latest state, committed or not. It is thrown away when a commit fails."""

    def __init__(self, ttl_ms: int) -> None:
        self._ttl_ms = ttl_ms
        self._last_active: OrderedDict[str, int] = OrderedDict()
        self._packed: dict[str, bytes] = {}
        self._unwritten: dict[str, Thread] = {}
        self._decoded: OrderedDict[str, Thread] = OrderedDict()

    def __getitem__(self, thread_id: str) -> Thread:
        thread = self._unwritten.get(thread_id) or self._decoded.get(thread_id)
        return thread or decode_thread_state(unpack(self._packed[thread_id])).thread

    def __setitem__(self, thread_id: str, thread: Thread) -> None:
        self._unwritten[thread_id] = thread

    def __delitem__(self, thread_id: str) -> None:
        del self._last_active[thread_id]
        for layer in (self._packed, self._unwritten, self._decoded):
            layer.pop(thread_id, None)

    def __iter__(self) -> Iterator[str]:
        return iter(self._last_active)

    def __len__(self) -> int:
        return len(self._last_active)

    def load(self, thread_id: str, time_ms: int, packed: bytes) -> None:
        """Take a restored state. They must come oldest first."""
        self._last_active[thread_id] = time_ms
        self._packed[thread_id] = packed

    def written(self, thread_id: str, thread: Thread, encoded: bytes) -> None:
        """Keep the encoded form in place of `thread`, unless that has been replaced or forgotten since."""
        if self._unwritten.get(thread_id) is not thread:
            return
        self._packed[thread_id] = pack(encoded)
        self._decoded[thread_id] = self._unwritten.pop(thread_id)
        self._decoded.move_to_end(thread_id)
        if len(self._decoded) > _DECODED:
            self._decoded.popitem(last=False)

    def erase(self, thread_id: str, erasure: Erasure, offset: int) -> ThreadState | None:
        """The thread's new state, if it is one to erase. It keeps its turns' ids, so that repeats show."""
        thread = self.get(thread_id)
        if thread is None:
            return None
        if thread_id == erasure.thread_id:
            erased = Thread(recent_turns=thread.recent_turns)
        elif erasure.requester is None or (erased := erase_requester(thread, erasure.requester)) == thread:
            return None
        self._decoded.pop(thread_id, None)
        self[thread_id] = erased
        return ThreadState(offset, self._last_active[thread_id], erased)

    def touch(self, thread_id: str | None, time_ms: int, is_busy: Callable[[str], bool]) -> list[str]:
        """Note a turn at `time_ms`, which never goes back. Returns the threads that were forgotten first."""
        horizon = time_ms - self._ttl_ms
        expired = []
        for other, active in islice(self._last_active.items(), _EXPIRE_AT_ONCE):
            if active >= horizon:
                break
            if other != thread_id and not is_busy(other):
                expired.append(other)
        # The turn's own thread is always looked at, so that its context does not depend on the sweep's pace.
        if (
            thread_id is not None
            and self._last_active.get(thread_id, horizon) < horizon
            and not is_busy(thread_id)
        ):
            expired.append(thread_id)
        for other in expired:
            del self[other]
        if thread_id is not None:
            self._last_active[thread_id] = time_ms
            self._last_active.move_to_end(thread_id)
        return expired


def pack(encoded: bytes) -> bytes:
    """Large states are compressed. So is one that `unpack` could not tell from those."""
    is_plain = len(encoded) <= _COMPRESS_OVER and encoded.startswith(b"{")
    return encoded if is_plain else bytes(zstd_encode(encoded, 1))


def unpack(packed: bytes) -> bytes:
    return packed if packed.startswith(b"{") else bytes(zstd_decode(packed))
