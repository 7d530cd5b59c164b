"""Logs go to standard error: as JSON Lines, or for a person where that is a terminal."""

from __future__ import annotations

import logging
import sys

import structlog

# Below these levels the libraries log record values, request bodies or every call.
_FLOORS = {
    "aiokafka": logging.WARNING,
    "anthropic": logging.WARNING,
    "aiohttp": logging.WARNING,
    "asyncio": logging.WARNING,
    "botocore": logging.WARNING,
    "httpcore": logging.WARNING,
    "httpcore2": logging.WARNING,
    "httpx": logging.WARNING,
    "httpx2": logging.WARNING,
    "slack_sdk": logging.WARNING,
    "urllib3": logging.WARNING,
}


def configure_logging(level: str = "info", *, json: bool | None = None) -> None:
    """Route structlog's and the libraries' logs through one handler. It can be called again."""
    threshold = logging.getLevelNamesMapping()[level.upper()]
    stamps: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
    ]
    structlog.configure(
        processors=[*stamps, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(threshold),
    )
    as_json = not sys.stderr.isatty() if json is None else json
    handler = _StandardError()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamps,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *_renderers(as_json)],
        )
    )
    handler.addFilter(lambda record: record.levelno >= _FLOORS.get(record.name.partition(".")[0], 0))
    root = logging.getLogger()
    root.handlers = [*(other for other in root.handlers if not isinstance(other, _StandardError)), handler]
    root.setLevel(threshold)
    for library, floor in _FLOORS.items():
        logging.getLogger(library).setLevel(max(floor, threshold))


def _renderers(as_json: bool) -> list[structlog.typing.Processor]:
    # Plain tracebacks, because the richer ones show local variables, and so users' text.
    if as_json:
        return [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    plain = structlog.dev.plain_traceback
    return [structlog.dev.ConsoleRenderer(exception_formatter=plain, repr_native_str=True, sort_keys=False)]


class _StandardError(logging.Handler):
    """Writes to whatever standard error is at the time, which a progress bar replaces."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            sys.stderr.write(self.format(record) + "\n")
            sys.stderr.flush()
        except Exception:
            self.handleError(record)
