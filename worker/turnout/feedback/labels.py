"""The labels file. Each line is a verdict with a `label`, which `eval` and `fit` read."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import filelock
import orjson
from pydantic import TypeAdapter, ValidationError

from turnout.errors import BadTurn, TurnoutError
from turnout.feedback.corrections import Correction
from turnout.formats.decoding import read_object
from turnout.formats.files import text_lines
from turnout.formats.times import to_milliseconds
from turnout.formats.verdicts import decode_verdict
from turnout.settings import Settings
from turnout.settings.server import data_dir

MAX_FROM_CLARIFICATIONS = 2_000
"""They arrive with no one's effort, so only the newest are kept."""
_LOCK_SECONDS = 10
_CORRECTION = TypeAdapter(Correction)

Record = Mapping[str, Any]
"""A verdict's JSON as it was recorded, which its trace hash covers."""


class LabelsError(TurnoutError):
    """The labels file cannot be read or written. It is left as it was."""


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    record: Record
    """Empty for a blank line or a comment."""
    correction: Correction | None
    """None for a line that someone wrote by other means."""


class LabelFile:
    """One line for each verdict. Several processes may write, and a crash leaves the old file or the new."""

    def __init__(self, settings: Settings) -> None:
        self.path = (settings.labels_file or data_dir(settings) / "labels.jsonl").expanduser().resolve()

    def read(self) -> dict[str, Line]:
        """By verdict id."""
        return {key: line for key, line in self._lines().items() if isinstance(key, str)}

    def add(self, corrections: Iterable[tuple[Correction, Record | None]]) -> list[Correction]:
        """Label each verdict, and return the corrections that said something new, once they are on disk.

        Without its record, a correction applies only to a verdict that the file already holds.
        """
        new = []
        with self._editing() as lines:
            for given, record in corrections:
                before = lines.get(given.verdict_id)
                record = before.record if before else record
                if record is None or not _replaces(given, before):
                    continue
                verdict = decode_verdict(record)
                # Choosing among guesses does not make a turn clear that said too little.
                if given.source == "clarification" and verdict.act == "unclear":
                    continue
                correction = given.about(verdict)
                lines[verdict.id] = _line(record, correction)
                if before is None or _said(before.correction) != _said(correction):
                    new.append(correction)
            automatic = [key for key, line in lines.items() if _source(line) == "clarification"]
            for key in automatic[:-MAX_FROM_CLARIFICATIONS]:
                del lines[key]
        return new

    def erase(self, *, requester: str | None = None, thread_id: str | None = None) -> int:
        """Delete the lines of a thread, or of every thread that a requester spoke in, and count them."""
        if not self.path.exists():
            return 0
        with self._editing() as lines:
            theirs = {key for key, line in lines.items() if requester and _quotes(line.record, requester)}
            threads = [thread_id, *(lines[key].record.get("thread_id") for key in theirs)]
            for key, line in lines.items():
                if line.record.get("thread_id") is not None and line.record["thread_id"] in threads:
                    theirs.add(key)
            for key in theirs:
                del lines[key]
        return len(theirs)

    def _lines(self) -> dict[str | int, Line]:
        """A line that is no verdict, or repeats one, goes by its number, so that it is kept as it is."""
        lines: dict[str | int, Line] = {}
        for number, text in enumerate(text_lines(self.path) if self.path.exists() else (), 1):
            is_record = text.strip() and not text.lstrip().startswith(("#", "//"))
            try:
                record = read_object(text.encode()) if is_record else {}
                correction = (
                    _CORRECTION.validate_python(record["correction"]) if "correction" in record else None
                )
            except (BadTurn, ValidationError):
                advice = "Each line must be one whole object, with its `correction` as it was written."
                raise LabelsError(f"{self.path}, line {number} cannot be read. {advice}") from None
            key = record.get("id") if "trace_hash" in record else None
            is_new = isinstance(key, str) and key not in lines
            lines[str(key) if is_new else number] = Line(text.rstrip("\r\n"), record, correction)
        return lines

    @contextmanager
    def _editing(self) -> Iterator[dict[str | int, Line]]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with filelock.FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=_LOCK_SECONDS):
                before = self._lines()
                lines = dict(before)
                yield lines
                if lines != before:
                    self._write("".join(f"{line.text}\n" for line in lines.values()).encode())
        except OSError as error:
            raise LabelsError(f"Cannot write {self.path}: {error.strerror or error}.") from None

    def _write(self, content: bytes) -> None:
        # Always the same name, so that a copy left by a crash goes at the next write, or erasure.
        draft = self.path.with_name(f".{self.path.name}.new")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if self.path.exists():
            shutil.copymode(self.path, draft)
        draft.replace(self.path)


def label_of(correction: Correction) -> dict[str, Any] | None:
    """None for a request whose work type no one has named yet."""
    if correction.act != "request":
        return {"act": correction.act}
    return {"act": "request", "work": [correction.work_type]} if correction.work_type else None


def _line(record: Record, correction: Correction) -> Line:
    """The label and the text come first, for whoever opens the file."""
    fields = {"label": None, "text": None, "correction": None, **record}
    fields |= {"label": label_of(correction), "correction": correction}
    return Line(orjson.dumps(fields).decode(), fields, correction)


def _replaces(correction: Correction, before: Line | None) -> bool:
    """The later word wins, and an answer to a question replaces nothing."""
    if before is None or correction.source == "clarification":
        return before is None
    return _source(before) == "clarification" or _time(correction) > _time(before.correction)


def _time(correction: Correction | None) -> int:
    return to_milliseconds(correction.sent_at) if correction and correction.sent_at else 0


def _source(line: Line) -> str | None:
    return line.correction.source if line.correction else None


def _said(correction: Correction | None) -> object:
    return correction and (correction.reading, correction.source)


def _quotes(value: object, requester: str) -> bool:
    if isinstance(value, Mapping):
        return value.get("requester") == requester or any(_quotes(each, requester) for each in value.values())
    return isinstance(value, list) and any(_quotes(each, requester) for each in value)
