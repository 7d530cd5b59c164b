"""What the commands that read logs share: their options, and the turns of several files."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from turnout.formats.logs.reader import LOG_FORMATS, FileTurn, LogFormat, LogReader


def log_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --format and --encoding, which reach the command as `reader`."""

    @click.option(
        "--format",
        "log_format",
        type=click.Choice(LOG_FORMATS, case_sensitive=False),
        metavar="KIND",
        help=f"One of {', '.join(LOG_FORMATS)}.  [default: told from each file's first record]",
    )
    @click.option(
        "--encoding",
        metavar="NAME",
        callback=_check_encoding,
        help="Such as cp1251 or gbk.  [default: UTF-8, UTF-16 or Windows-1252]",
    )
    @functools.wraps(command)
    def with_reader(log_format: LogFormat | None, encoding: str | None, **others: Any) -> None:
        command(reader=LogReader(log_format, encoding), **others)

    return with_reader


def turns_of(reader: LogReader, files: Sequence[str]) -> Iterator[tuple[str, FileTurn]]:
    """Where there are several files, a made-up `turn_id` names its file too, lest it pass for a repeat."""
    for number, file in enumerate(files, 1):
        for found in reader.turns(file, f"file-{number}-" if len(files) > 1 else ""):
            yield file, found


def _check_encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        if name is not None:
            "".encode(name)
    except (LookupError, ValueError):
        raise click.BadParameter(f"{name!r} is not an encoding. Try cp1251, gbk or shift_jis.") from None
    return name
