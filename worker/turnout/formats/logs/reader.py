"""Reads a file of any kind as turns. Its kind is given, or told from its first record."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from turnout.domain.turn import Turn
from turnout.errors import BadTurn, TurnoutError
from turnout.formats.files import STDIN, UnknownEncoding, name_of, text_lines
from turnout.formats.logs import claude_code, codex, slack, tables
from turnout.formats.logs.agents import history_turns, session_turns
from turnout.formats.logs.conversations import conversation_turns
from turnout.formats.logs.keys import standard_key
from turnout.formats.splitting import Found, split_records
from turnout.formats.turns import turn_from_mapping

LogFormat = Literal[
    "turns", "messages", "claude-code", "claude-code-history", "codex", "codex-history", "slack", "csv", "tsv"
]
LOG_FORMATS: tuple[LogFormat, ...] = get_args(LogFormat)

_TABLE_SUFFIXES = (".csv", ".tsv")
_SUFFIXES = (".jsonl", ".ndjson", ".json", *_TABLE_SUFFIXES)
# Claude Code keeps these beside its transcripts, and a tool's result can look like a turn.
_SKIPPED_FOLDERS = {"subagents", "tool-results"}
_OWN_KEYS = {"thread_id", "turn_id", "role", "label"}
_CLAUDE_CODE_KEYS = {"parentUuid", "leafUuid", "messageId", "sessionId"}
_CODEX_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")


class FileTurn(NamedTuple):
    line: int
    turn: Turn | BadTurn
    fields: dict[str, Any]
    """The whole record, with fields such as `label` and `rewrite`; empty if it is not an object."""


@dataclass(frozen=True, slots=True)
class LogReader:
    """Its methods raise TurnoutError for a file that cannot be read at all. `-` is standard input."""

    format: LogFormat | None = None
    encoding: str | None = None
    thread_id: str | None = None
    """For a list of messages that names no thread. By default each list gets its own."""

    def files(self, paths: Iterable[str | Path]) -> list[str]:
        """The paths, with each folder replaced by the logs in it, at any depth and in order of name."""
        return [file for path in map(str, paths) for file in self._files_at(path)]

    def turns(self, path: str | Path, id_prefix: str = "") -> Iterator[FileTurn]:
        """A turn with no `turn_id` is named after its line: `line-7`, then `line-7.2`."""
        last_line = place = 0
        for line, record in self.records(path):
            last_line, place = line, place + 1 if line == last_line else 1
            yield as_turn(line, record, f"{id_prefix}line-{line}" + (f".{place}" if place > 1 else ""))

    def records(self, path: str | Path) -> Iterator[Found]:
        """Each turn's fields in Turnout's own format, or why it has none, with its line."""
        lines = text_lines(path, self.encoding)
        is_table = self.format in ("csv", "tsv")
        header, head = _find_header(lines) if is_table or self.format is None else (None, [])
        if header:
            yield from tables.table_turns(lines, header, len(head))
        elif is_table or (Path(path).suffix.lower() in _TABLE_SUFFIXES and not any(map(_opens_json, head))):
            if any(map(str.strip, head)):
                raise TurnoutError(
                    f"Cannot read {name_of(path)}: it has no header with a `text` column in its first "
                    f"{tables.MAX_TITLE_LINES} lines. Add one, such as: text,label"
                )
        else:
            yield from self._json_records(chain(head, lines), Path(path))

    def _json_records(self, lines: Iterable[str], path: Path) -> Iterator[Found]:
        rest = split_records(lines)
        for first in rest:
            if isinstance(first.record, BadTurn):
                yield first.line, first.record
                continue
            records = chain([first], rest)
            entries = ((each.line, each.record) for each in records)
            match self.format or _format_of(first.record):
                case "claude-code":
                    yield from session_turns(entries, claude_code.transcript_turn)
                case "claude-code-history":
                    yield from history_turns(entries, claude_code.history_turn)
                case "codex":
                    yield from session_turns(entries, codex.Rollout().turn)
                case "codex-history":
                    yield from history_turns(entries, codex.history_turn)
                case "slack":
                    yield from slack.slack_turns(entries, path)
                case other:
                    yield from conversation_turns(
                        records, self.thread_id, one_conversation=other == "messages"
                    )

    def _files_at(self, path: str) -> Sequence[str]:
        if path == STDIN or not Path(path).is_dir():
            return [path]
        found = sorted(
            each
            for each in Path(path).rglob("*")
            if each.suffix.lower() in _SUFFIXES and _SKIPPED_FOLDERS.isdisjoint(each.relative_to(path).parts)
        )
        others = {each for each in found if not self._is_log(each)}
        if len(others) == len(found):
            raise TurnoutError(f"There are no logs in {path}: no .jsonl, .json, .csv or .tsv file of turns.")
        if others:
            example = min(others)
            warnings.warn(f"Files left out, as not logs: {len(others):,}, such as {example}.", stacklevel=1)
        return [str(each) for each in found if each not in others]

    def _is_log(self, path: Path) -> bool:
        """False for such files as Slack's list of users, none of whose first records is a turn."""
        try:
            with warnings.catch_warnings(action="ignore"):  # They come again when the file is read.
                first = list(islice(self.turns(path), 5))
        except TurnoutError as error:
            return isinstance(error, UnknownEncoding)  # It may be a log, and reading it says what to do.
        return not first or any(isinstance(each.turn, Turn) for each in first)


def as_turn(line: int, record: dict[str, Any] | BadTurn, default_turn_id: str) -> FileTurn:
    if isinstance(record, BadTurn):
        return FileTurn(line, record, {})
    try:
        return FileTurn(line, turn_from_mapping(record, default_turn_id=default_turn_id), record)
    except BadTurn as error:
        return FileTurn(line, error, record)


def _find_header(lines: Iterator[str]) -> tuple[tables.Header | None, list[str]]:
    """A table's header, if it comes before any JSON, and the lines that were read to learn that."""
    head = []
    for line in islice(lines, tables.MAX_TITLE_LINES):
        head.append(line)
        if _opens_json(line):
            break
        if not line.startswith(("# ", "//")) and (header := tables.read_header(line.lstrip("\ufeff"))):
            return header, head
    return None, head


def _opens_json(line: str) -> bool:
    return line.lstrip().lstrip("\ufeff").startswith(("{", "["))


def _format_of(record: Mapping[str, Any]) -> LogFormat:
    keys, messages = record.keys(), record.get("messages")
    if not _OWN_KEYS.isdisjoint(map(standard_key, keys)):
        return "turns"
    if isinstance(messages, list) and messages and isinstance(messages[0], dict):
        return "slack" if slack.is_message(messages[0]) else "turns"
    if slack.is_message(record):
        return "slack"
    if keys >= {"display", "timestamp"}:
        return "claude-code-history"
    if keys >= {"session_id", "ts", "text"}:
        return "codex-history"
    if keys >= {"id", "instructions"} or ("payload" in keys and record.get("type") in _CODEX_TYPES):
        return "codex"
    is_turn = "text" in keys or (
        "content" in keys and record.get("type") not in ("queue-operation", "system")
    )
    return "claude-code" if "type" in keys and keys & _CLAUDE_CODE_KEYS and not is_turn else "turns"
