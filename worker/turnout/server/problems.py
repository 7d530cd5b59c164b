"""Errors as RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import orjson
import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from turnout.errors import TurnoutError
from turnout.feedback.labels import LabelsError
from turnout.kafka.failures import locate
from turnout.server.store import StoreError

log = structlog.get_logger()

_HEADERS: Mapping[int, Mapping[str, str]] = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


class Problem(TurnoutError):
    """A request that is refused or has failed. Its message never quotes a turn."""

    def __init__(self, status: int, reason: str, detail: str, field: str | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.reason = reason
        self.field = field

    def details(self) -> dict[str, Any]:
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "detail": str(self),
            "reason": self.reason,
            "field": self.field,
        }

    def response(self) -> web.Response:
        return web.Response(
            status=self.status,
            body=orjson.dumps(self.details()),
            content_type="application/problem+json",
            headers=_HEADERS.get(self.status),
        )


def problem_of(error: Exception) -> Problem:
    """An unexpected error is a bug, and is logged without its message, which might quote a turn."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, StoreError | LabelsError):
        log.error("The store failed.", cause=str(error))
        return Problem(503, "store_failed", "The server cannot use its files, and kept nothing. See its log.")
    log.error("Failed on a request.", cause=locate(error))
    return Problem(500, "internal_error", "Turnout failed on this request; please report it with the log.")


@web.middleware
async def report_problems(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPMethodNotAllowed as error:
        response = Problem(
            405, "wrong_method", f"Use {' or '.join(sorted(error.allowed_methods))}."
        ).response()
        response.headers["Allow"] = error.headers["Allow"]
        return response
    except web.HTTPNotFound:
        return Problem(404, "not_found", "There is no such path. /openapi.json lists them.").response()
    except Exception as error:
        return problem_of(error).response()
