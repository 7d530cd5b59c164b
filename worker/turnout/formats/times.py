"""The times that producers send, as RFC 3339."""

from __future__ import annotations

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from turnout.errors import BadTurn

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:[0-5]\d)", re.ASCII)
_EPOCH_DIGITS = re.compile(r"\d{9,19}(\.\d{1,9})?", re.ASCII)
_MAX_TIME_CHARS = 64

# An epoch time's size gives its unit: in a smaller unit, a number under the bound would be before 1974.
_MILLISECONDS_PER_UNIT = ((1e11, 1e3), (1e14, 1.0), (1e17, 1e-3), (1e20, 1e-6))


def read_time(value: object) -> str:
    """RFC 3339 is kept as it came. Other ISO 8601 forms, and epoch numbers, are given in UTC."""
    try:
        if isinstance(value, datetime):
            return _format(value)
        if isinstance(value, str) and len(value) <= _MAX_TIME_CHARS:
            return _read_string(value.strip().upper())
        if isinstance(value, (int, float)) and not isinstance(value, bool):
            return _read_epoch(value)
    except (ValueError, OverflowError):
        pass
    raise BadTurn("bad_field", '`sent_at` must be a time such as "2026-01-31T09:30:00Z", or an epoch number.')


def read_typed_time(text: str) -> str:
    """As `read_time`, or a date as a spreadsheet shows it, where that can be read in only one way."""
    with suppress(BadTurn):
        return read_time(text)
    from dateutil.parser import parse

    # Two readings, which differ if the day and month can be swapped, or if part of the date is missing.
    is_year_first = text[:4].isdigit()
    with suppress(ValueError, OverflowError, RuntimeWarning), warnings.catch_warnings(action="error"):
        if len(text) <= _MAX_TIME_CHARS and not text.replace(".", "").isdigit():
            month_first = parse(text, default=datetime(2000, 1, 1))
            if month_first == parse(text, default=datetime(2004, 3, 3), dayfirst=not is_year_first):
                return _format(month_first)
    problem = f"The time {text[:_MAX_TIME_CHARS]!r} is unclear, or can be read in two ways."
    raise BadTurn("bad_field", f"{problem} Write it as 2026-01-31 09:30, or remove the column.")


def from_milliseconds(timestamp_ms: int | None) -> str | None:
    """None for a record that has no usable timestamp."""
    if timestamp_ms is None or timestamp_ms < 0:
        return None
    try:
        return _format(_EPOCH + timestamp_ms * _MILLISECOND)
    except OverflowError:
        return None


def to_milliseconds(time: str) -> int:
    return (_zoned(datetime.fromisoformat(time)) - _EPOCH) // _MILLISECOND


def _read_string(value: str) -> str:
    if _EPOCH_DIGITS.fullmatch(value):
        return _read_epoch(float(value))
    moment = datetime.fromisoformat(value)
    return value if _RFC_3339.fullmatch(value) else _format(moment)


def _read_epoch(value: float) -> str:
    for bound, scale in _MILLISECONDS_PER_UNIT:
        if 0 <= value < bound:
            return _format(_EPOCH + round(value * scale) * _MILLISECOND)
    raise ValueError("not an epoch time")


def _format(moment: datetime) -> str:
    return _zoned(moment).astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _zoned(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
