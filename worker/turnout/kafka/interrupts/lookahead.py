"""Finds the stop orders among one partition's records that the worker has not reached yet."""

from bisect import insort
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from string import ascii_lowercase, ascii_uppercase, punctuation

from aiokafka import ConsumerRecord

from turnout.domain.thread import NEW_THREAD, Thread
from turnout.domain.turn import Turn
from turnout.engine.pipeline import Pipeline
from turnout.errors import BadTurn
from turnout.kafka.worker.records import record_size, turn_of
from turnout.reading.grammar.vocabulary import Vocabulary

_RECORD_OVERHEAD = 400
_MAX_COST = 16 * 2**10 + _RECORD_OVERHEAD
_SHORT_CHARS = 80
_LONG_EVERY = 16
_WORDS = bytes.maketrans(
    (ascii_uppercase + punctuation).encode(), ascii_lowercase.encode() + b" " * len(punctuation)
)


class Lookahead:
    """Looks at the newest records first: those with a word of halting, then mostly short ones."""

    def __init__(self, pipeline: Pipeline, max_bytes: int, on_stop: Callable[[Turn, int], None]) -> None:
        self.reached = 0
        """The offset that the worker reads next."""
        self.threads: Mapping[str, Thread] = {}
        self._pipeline = pipeline
        self._max_bytes = max_bytes
        self._on_stop = on_stop
        self._halt_words = _halt_words(pipeline.rules.vocabulary)
        self._likely: deque[ConsumerRecord] = deque()
        self._unread: deque[ConsumerRecord] = deque()
        self._long: list[ConsumerRecord] = []
        self._checks = 0
        self._bytes = 0

    def add(self, records: Iterable[ConsumerRecord]) -> None:
        """Past `max_bytes` the oldest are dropped: the worker comes to those first."""
        for record in records:
            if record.value and record.offset >= self.reached and (cost := _cost(record)) <= _MAX_COST:
                is_plain = self._halt_words.isdisjoint(record.value.translate(_WORDS).split())
                (self._unread if is_plain else self._likely).append(record)
                self._bytes += cost
        while self._bytes > self._max_bytes:
            self._bytes -= _cost(
                self._long.pop(0) if self._long else (self._unread or self._likely).popleft()
            )

    def check_next(self) -> bool:
        """Look at one record. False if none is left."""
        self._checks += 1
        if self._checks % _LONG_EVERY:
            queue = self._likely or self._unread or self._long
        else:
            queue = self._long or self._likely or self._unread
        if not queue:
            return False
        record = queue.pop()
        turn = self._user_turn(record)
        if turn is not None and queue is self._unread and len(turn.text) > _SHORT_CHARS:
            insort(self._long, record, key=lambda it: it.offset)
            return True
        self._bytes -= _cost(record)
        # The turns just before this one are not decided yet, so it is read with no context.
        if turn is not None and self._pipeline.is_stop(turn, NEW_THREAD) and not self._is_repeat(turn):
            self._on_stop(turn, record.timestamp)
        return True

    def _user_turn(self, record: ConsumerRecord) -> Turn | None:
        if record.offset < self.reached:
            return None
        try:
            turn = turn_of(record)
        except BadTurn:
            return None
        return turn if turn.role == "user" else None

    def _is_repeat(self, turn: Turn) -> bool:
        return turn.thread_id is not None and self.threads.get(turn.thread_id, NEW_THREAD).has_seen(turn)


def _halt_words(vocabulary: Vocabulary) -> frozenset[bytes]:
    """They are looked for in a record's raw bytes, and decide only the order of looking."""
    entries = (entry for entry in vocabulary.entries.values() if entry.word_class in ("halt", "wait"))
    return frozenset(spelling.encode() for entry in entries for spelling in entry.spellings)


def _cost(record: ConsumerRecord) -> int:
    return record_size(record) + _RECORD_OVERHEAD
