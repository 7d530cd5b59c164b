"""Works out from the input topic what the output topics must hold, and counts where they differ.

It shares no code with Turnout. It knows only the forms of record that the suite's load sends.
"""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, fields
from typing import NamedTuple


class Record(NamedTuple):
    partition: int
    offset: int
    key: bytes | None
    value: bytes
    headers: tuple = ()


class Due(NamedTuple):
    """What a user turn's verdict must say of it."""

    place: tuple[int, int]
    text: str
    context: tuple


@dataclass
class Counts:
    lost: int = 0
    doubled: int = 0
    reordered: int = 0
    """Verdicts that follow that of a later turn in their thread."""
    wrong_context: int = 0
    """Verdicts with other turns as context, or that refer to another than their thread's last dispatch."""
    unfounded: int = 0
    """Verdicts and dead letters that match no record of the input."""
    false_signals: int = 0
    lost_dead_letters: int = 0
    doubled_dead_letters: int = 0

    @property
    def nonzero(self):
        return {field.name: count for field in fields(self) if (count := getattr(self, field.name))}


class Checker:
    """Give it the whole input first, then the outputs, each partition in order, and then ask for `counts`."""

    def __init__(self):
        self.read = Counter()
        self._counts = Counts()
        self.signals = 0
        self._seen = set()
        self._stops = {}
        self._contexts = defaultdict(tuple)
        self._due = {}
        self._unreadable = {}
        self._decided = set()
        self._dead_lettered = set()
        self._latest = {}
        self._last_dispatch = {}

    @property
    def counts(self):
        self._counts.lost = len(self._due) - len(self._decided)
        self._counts.lost_dead_letters = len(self._unreadable) - len(self._dead_lettered)
        return self._counts

    def turn(self, record):
        place, turn = (record.partition, record.offset), _readable(record.value)
        if turn is None:
            self.read["unreadable records"] += 1
            self._unreadable[place] = (record.key, record.value)
            return
        thread, role, turn_id = turn["thread_id"], turn["role"], turn["turn_id"]
        if role == "user" and turn["text"].partition(" (ticket")[0] == "stop":
            self._stops[place] = (thread, turn_id)
        if (thread, role, turn_id) in self._seen:
            self.read["resent turns"] += 1
            return
        self._seen.add((thread, role, turn_id))
        self.read[f"{role} turns"] += 1
        self.read["threads"] += thread not in self._contexts
        context = self._contexts[thread]
        if role == "user":
            self._due[thread, turn_id] = Due(place, turn["text"], context)
        self._contexts[thread] = (*context[-1:], (role, turn_id, turn["text"]))

    def verdict(self, record):
        verdict, counts = json.loads(record.value), self._counts
        thread, source = verdict["thread_id"], verdict["source"]
        name = (thread, verdict["turn_id"])
        due = self._due.get(name)
        if name in self._decided:
            counts.doubled += 1
            return
        if due is None or (due.place, due.text) != ((source["partition"], source["offset"]), verdict["text"]):
            counts.unfounded += 1
            return
        self._decided.add(name)

        # Kafka keeps order only within a partition, so a thread that strays to another is out of order.
        partition, latest = self._latest.get(thread, (record.partition, due.place))
        counts.reordered += due.place < latest or record.partition != partition
        self._latest[thread] = (partition, max(latest, due.place))

        context = tuple((turn["role"], turn["turn_id"], turn["text"]) for turn in verdict["context"])
        counts.wrong_context += (context, verdict["refers_to"]) != (
            due.context,
            self._last_dispatch.get(thread),
        )
        if verdict["route"] == "dispatch":
            self._last_dispatch[thread] = verdict["id"]

    def signal(self, record):
        """It may come any number of times, but only for a stop order."""
        signal = json.loads(record.value)
        place = (signal["source"]["partition"], signal["source"]["offset"])
        self.signals += 1
        self._counts.false_signals += self._stops.get(place) != (signal["thread_id"], signal["turn_id"])

    def dead_letter(self, record):
        headers = dict(record.headers)
        place = (int(headers["turnout.dead.partition"]), int(headers["turnout.dead.offset"]))
        if self._unreadable.get(place) != (record.key, record.value):
            self._counts.unfounded += 1
        elif place in self._dead_lettered:
            self._counts.doubled_dead_letters += 1
        else:
            self._dead_lettered.add(place)


def _readable(value):
    try:
        turn = json.loads(value)
    except ValueError:
        return None
    return turn if isinstance(turn, dict) and "text" in turn else None
