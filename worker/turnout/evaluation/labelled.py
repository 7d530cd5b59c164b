"""Reads labelled turns: lines in the input format, or verdicts, each with a `label` added."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from turnout.domain.kinds import ACTS, FLAGS, WORK_TYPES, Act, Flag, Reading, WorkType
from turnout.domain.thread import CONTEXT_TURNS, NEW_THREAD, ContextTurn, Thread
from turnout.domain.turn import Turn
from turnout.errors import BadTurn, TurnoutError, suggestion
from turnout.formats.decoding import valid_unicode
from turnout.formats.files import name_of
from turnout.formats.logs.reader import LogReader
from turnout.formats.turns import turn_from_mapping
from turnout.formats.verdicts import require_text

Word = TypeVar("Word", bound=str)

# The words that people reach for first: a verdict's routes, and the usual short forms.
_MEANT = {
    "dispatch": "request",
    "answer": "question",
    "clarify": "unclear",
    "note": "remark",
    "bug": "fix",
    "docs": "documentation",
    "perf": "performance",
    "deps": "dependency",
    "plan": "spec",
    "ops": "operations",
}


@dataclass(frozen=True, slots=True)
class Label:
    act: Act
    work_types: tuple[WorkType, ...] = ()
    """For a request alone, the main one first."""
    flags: Mapping[Flag, bool] = field(default_factory=dict, compare=False)
    """Those that the label states."""

    @property
    def readings(self) -> list[Reading]:
        """Those that are right."""
        return [Reading(self.act, work_type) for work_type in self.work_types or (None,)]

    def __str__(self) -> str:
        return f"request/{'+'.join(self.work_types)}" if self.work_types else self.act


@dataclass(frozen=True, slots=True)
class Example:
    turn: Turn
    context: tuple[ContextTurn, ...]
    label: Label
    rewrite: str | None
    """The model's reply as it was recorded, before any check."""
    origin: str | None
    """The line's own `origin` field, such as `model-written`."""
    place: str = ""
    """The file and line."""
    fields: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The whole record, with any keys of its own or of its label that nothing here reads."""

    @property
    def thread(self) -> Thread:
        return Thread(self.context)

    @property
    def is_real(self) -> bool:
        return self.origin != "model-written"

    @property
    def requester(self) -> str:
        return self.turn.requester or ""


def read_examples(
    *paths: Path | str, reader: LogReader | None = None, own_types: Iterable[str] = ()
) -> list[Example]:
    """The labelled turns of these files, in order. A line with no label is only context.

    Raises TurnoutError at the first line that cannot be used, since figures on part of a file would mislead.
    """
    reader = reader or LogReader()
    work_types = list(dict.fromkeys([*WORK_TYPES, *own_types]))
    return [example for file in reader.files(paths) for example in _read_file(reader, file, work_types)]


def _read_file(reader: LogReader, path: str, work_types: Sequence[str]) -> Iterator[Example]:
    threads: dict[str | None, Thread] = {}
    for line, turn, record in reader.turns(path):
        place = f"{name_of(path)}, line {line}"
        try:
            if isinstance(turn, BadTurn):
                raise turn
            thread = threads.get(turn.thread_id, NEW_THREAD)
            if record.get("label") is not None:
                yield _example(record, turn, thread, place, work_types)
        except TurnoutError as error:
            raise TurnoutError(f"{place}: {error}") from None
        if turn.thread_id is not None and turn.role in ("user", "assistant") and not thread.has_seen(turn):
            threads[turn.thread_id] = thread.after(turn)


def _example(
    record: Mapping[str, Any], turn: Turn, thread: Thread, place: str, work_types: Sequence[str]
) -> Example:
    if turn.role != "user":
        raise TurnoutError(f"only a user's turn can have a label, and this one's role is {turn.role}.")
    require_text(record)
    is_verdict = str(record.get("schema")).startswith("turnout.verdict.")
    context = _recorded_context(record.get("context")) if is_verdict else thread.context
    rewrite = _text(record, "normalized_text" if is_verdict and "rewrite" not in record else "rewrite")
    return Example(
        turn, context, _label(record["label"], work_types), rewrite, _text(record, "origin"), place, record
    )


def _recorded_context(recorded: object) -> tuple[ContextTurn, ...]:
    if not isinstance(recorded, list) or not all(isinstance(each, dict) for each in recorded):
        raise TurnoutError("a verdict's context should be a list of turns.")
    thread = NEW_THREAD
    for each in recorded[-CONTEXT_TURNS:]:
        thread = thread.after(turn_from_mapping(each))
    return thread.context


def _text(record: Mapping[str, Any], name: str) -> str | None:
    value = record.get(name)
    if value is not None and not isinstance(value, str):
        raise TurnoutError(f"{name} should be a string.")
    return value and valid_unicode(value)


def _label(label: object, known: Sequence[str]) -> Label:
    if not isinstance(label, dict) or "act" not in label:
        raise TurnoutError('a label looks like {"act": "request", "work": ["fix"]} or {"act": "question"}.')
    act = _word(label["act"], ACTS, "an act")
    work = label.get("work") or []
    named: Iterable[object] = work if isinstance(work, list) else [work]
    work_types = tuple(dict.fromkeys(_word(each, known, "a work type") for each in named))
    if act == "request" and not work_types:
        raise TurnoutError('a request\'s label needs its work types, as in "work": ["fix"].')
    if act != "request" and work_types:
        raise TurnoutError(f"only a request has work types, and this label's act is {act}.")
    flags = {flag: label[flag] for flag in FLAGS if flag in label}
    if not all(isinstance(value, bool) for value in flags.values()):
        raise TurnoutError(f"a label's {', '.join(FLAGS)} should each be true or false.")
    return Label(act, work_types, flags)


def _word(given: object, choices: Sequence[Word], kind: str) -> Word:
    spelt = str(given).strip().lower()
    for choice in choices:
        if choice == spelt:
            return choice
    advice = suggestion(_MEANT.get(spelt, spelt)[:40], choices) or f" Use one of: {', '.join(choices)}."
    raise TurnoutError(f"{spelt[:40]!r} is not {kind}.{advice}")
