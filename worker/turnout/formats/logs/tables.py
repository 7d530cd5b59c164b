"""CSV and TSV, as spreadsheets save them: a row for each turn, under a header that has a `text` column."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from turnout.domain.kinds import WORK_TYPES
from turnout.errors import BadTurn
from turnout.formats.logs.keys import LABEL_FLAGS, letters, standard_key
from turnout.formats.splitting import Found, parse_object
from turnout.formats.times import read_typed_time

MAX_TITLE_LINES = 20

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_MAX_CELL_CHARS = 2**24
# Each name is read as the field only where no column has the field's own name.
_OTHER_NAMES = {
    "text": ("content", "message", "prompt", "utterance"),
    "role": ("speaker",),
    "thread_id": ("thread", "conversationid", "sessionid"),
    "sent_at": ("timestamp",),
    "act": ("labelact",),
    "work": ("labelwork", "worktype", "worktypes"),
    **{flag: (f"label{letters(flag)}",) for flag in LABEL_FLAGS},
}
_TRUTH = {"true": True, "yes": True, "1": True, "x": True, "false": False, "no": False, "0": False}
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d\d")


class Header(NamedTuple):
    delimiter: str
    columns: list[str]


def read_header(line: str) -> Header | None:
    """None unless the line names a column for the text."""
    for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
        columns = _columns(next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []))
        if "text" in columns:
            return Header(delimiter if len(columns) > 1 else _NO_DELIMITER, columns)
    return None


def table_turns(lines: Iterable[str], header: Header, header_line: int) -> Iterator[Found]:
    """`lines` are those after the header."""
    csv.field_size_limit(_MAX_CELL_CHARS)
    rows = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        line = header_line + rows.line_num + 1
        try:
            cells = [cell.strip() for cell in next(rows)]
            if "".join(cells) not in ("", "```") and not _repeats(header, cells):
                yield line, _turn(header.columns, cells)
        except StopIteration:
            return
        except csv.Error as error:
            problem = f"Not CSV, from here to line {header_line + rows.line_num}: {error}."
            yield line, BadTurn("bad_field", f"{problem} Close each quote, and double those inside a cell.")
        except BadTurn as error:
            yield line, error


def _columns(names: Sequence[str]) -> list[str]:
    columns = [standard_key(name.strip()) for name in names]
    spelt = [letters(name) for name in names]
    for field, others in _OTHER_NAMES.items():
        if field not in columns and (other := next((name for name in others if name in spelt), None)):
            columns[spelt.index(other)] = field
    return columns


def _repeats(header: Header, cells: Sequence[str]) -> bool:
    """Files that were joined have the header again."""
    return len(cells) == len(header.columns) > 1 and _columns(cells) == header.columns


def _turn(columns: Sequence[str], cells: Sequence[str]) -> dict[str, Any]:
    if any(cells[len(columns) :]):
        problem = f"The row has {len(cells)} cells, and the header {len(columns)}."
        raise BadTurn("bad_field", f"{problem} Put quotes around text that holds the separator.")
    row: dict[str, Any] = {}
    for column, cell in zip(columns, cells, strict=False):
        if column and cell and row.setdefault(column, cell) != cell:
            raise BadTurn("bad_field", f"Two columns are named `{column[:40]}`, and differ. Keep one.")
    for name in ("thread_id", "turn_id"):
        if _ROUNDED_NUMBER.fullmatch(row.get(name, "")):
            raise BadTurn("bad_field", f"A spreadsheet has rounded `{name}`. Format its column as text.")
    if "sent_at" in row:
        row["sent_at"] = read_typed_time(row["sent_at"])
    if "metadata" in row:
        row["metadata"] = _object(row["metadata"], "metadata")
    return row | {"label": label} if (label := _label(row)) else row


def _label(row: dict[str, str]) -> dict[str, Any]:
    """From `label`, as in `question`, `fix` or `request/fix+test`, or from `act` and `work`."""
    if row.get("label", "").startswith("{"):
        return _object(row["label"], "label")
    words = re.findall(r"[\w-]+", f"{row.get('act') or row.get('label', '')} {row.get('work', '')}".lower())
    if not words:
        return {}
    if words[0] in WORK_TYPES or not row.keys() & {"act", "label"}:
        words.insert(0, "request")
    flags = {flag: _TRUTH.get(row[flag].lower(), row[flag]) for flag in LABEL_FLAGS if flag in row}
    return {"act": words[0], "work": words[1:], **flags}


def _object(cell: str, name: str) -> dict[str, Any]:
    if isinstance(found := parse_object(cell), BadTurn):
        raise BadTurn("bad_field", f"The `{name}` cell must hold a JSON object.")
    return found
