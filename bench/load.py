"""An endless, seeded stream of turns, made from a finite file of conversations."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import orjson

from turnout.errors import BadTurn, TurnoutError
from turnout.formats.logs.reader import LogReader

_WORD = re.compile(r"\w+")
_BITS_AS_BLANKS = str.maketrans("01", " \t")


class Said(NamedTuple):
    role: str
    text: str


class Line(NamedTuple):
    thread_id: str
    turn_id: str
    """Unique in its stream."""
    role: str
    text: str

    def encode(self) -> bytes:
        return orjson.dumps({**self._asdict(), "requester": f"user-of-{self.thread_id}"})


def read_conversations(paths: Iterable[Path]) -> list[list[Said]]:
    threads: dict[object, list[Said]] = defaultdict(list)
    for path in paths:
        for line, turn, _ in LogReader().turns(path):
            if isinstance(turn, BadTurn):
                raise TurnoutError(f"{path}, line {line}: {turn}")
            if turn.role in ("user", "assistant"):
                threads[path, turn.thread_id or line].append(Said(turn.role, turn.text))
    if not any(said.role == "user" for thread in threads.values() for said in thread):
        raise TurnoutError("The benchmarks need a file with at least one user's turn.")
    return list(threads.values())


class Script:
    """Conversations that can be played again and again without flattering a cache of words.

    A word that occurs once in a sample stands for those that fresh traffic keeps bringing, so each later
    round spells it anew.
    """

    def __init__(self, conversations: Sequence[Sequence[Said]]) -> None:
        shuffled = random.Random(0).sample(conversations, len(conversations))
        uses = Counter(word for talk in shuffled for said in talk for word in _WORD.findall(said.text))
        self._talks = [[(said.role, _cut_at_rare(said.text, uses)) for said in talk] for talk in shuffled]

    def play(self, first_round: int = 0, step: int = 1) -> Iterator[list[Said]]:
        for number in count(first_round, step):
            ending = _letters(number)
            for talk in self._talks:
                yield [Said(role, ending.join(pieces)) for role, pieces in talk]


class Stream:
    """Threads speak in rotation, each playing one conversation after another. No two texts are equal."""

    def __init__(self, script: Script, threads: int, *, stretch: int = 1) -> None:
        """With `stretch`, each user's turn is that many different ones joined."""
        self._talks = script.play(0, 2)
        self._filler = (said.text for talk in script.play(1, 2) for said in talk if said.role == "user")
        self._stretch = stretch
        self._unsaid: list[list[Said]] = [[] for _ in range(threads)]
        self._serial = 0

    def take(self, user_turns: int) -> list[Line]:
        """That many turns of users, and the assistants' turns between them."""
        lines = []
        while user_turns:
            lines.append(self._next_line())
            user_turns -= lines[-1].role == "user"
        return lines

    def _next_line(self) -> Line:
        serial, thread = self._serial, self._serial % len(self._unsaid)
        self._serial += 1
        if not self._unsaid[thread]:
            self._unsaid[thread] = next(self._talks)
        role, text = self._unsaid[thread].pop(0)
        if role == "user":
            text = " ".join([text, *islice(self._filler, self._stretch - 1)])
        # Trailing blanks make the text distinct and add no word to it.
        mark = f"{serial:020b}".translate(_BITS_AS_BLANKS)
        return Line(f"thread-{thread}", str(serial), role, text + mark)


def user_turns(lines: Iterable[Line]) -> list[Line]:
    return [line for line in lines if line.role == "user"]


def _cut_at_rare(text: str, uses: Counter[str]) -> list[str]:
    ends = [word.end() for word in _WORD.finditer(text) if uses[word[0]] == 1]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def _letters(number: int) -> str:
    """Nothing for 0, then a to z, aa, ab and so on."""
    if number == 0:
        return ""
    rest, last = divmod(number - 1, len(ascii_lowercase))
    return _letters(rest) + ascii_lowercase[last]
