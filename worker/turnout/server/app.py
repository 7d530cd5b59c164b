"""The routes."""

import asyncio
from collections.abc import Iterator
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from turnout.engine.pipeline import Outcome, Pipeline
from turnout.kafka.tasks import race
from turnout.observability.endpoints import status_routes
from turnout.observability.report import Report
from turnout.resources import DATA
from turnout.server.access import access_control, read_body
from turnout.server.feedback import Feedback
from turnout.server.local import Local
from turnout.server.metrics import ServerMetrics
from turnout.server.openapi import openapi
from turnout.server.problems import problem_of, report_problems
from turnout.server.relay import Relay
from turnout.server.retries import Retries
from turnout.server.store import Store, StoredVerdict
from turnout.server.submissions import Submission, read_batch, read_fields, read_submission

_JSON = "application/json"
_PAGE_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Server:
    def __init__(self, pipeline: Pipeline, store: Store, *, through_kafka: bool) -> None:
        """A turn that brings its own history never goes through Kafka."""
        self._settings = pipeline.settings
        self._metrics = ServerMetrics(pipeline)
        self._metrics.store_bytes.set_function(lambda: store.size)
        self._feedback = Feedback(pipeline, store, self._metrics.feedback, through_kafka)
        self._local = Local(pipeline, store, self._decided)
        self._relay = Relay(self._settings, store, self._feedback.notice) if through_kafka else None
        self._retries = Retries(store, self._decide, self._metrics.retries.inc)

    async def run(self) -> None:
        """The work between requests. It ends only with an error that waiting cannot fix."""
        await race(self._feedback.label_answers(), *([self._relay.run()] if self._relay else []))

    def application(self) -> web.Application:
        app = web.Application(
            middlewares=[self._metrics.middleware(), report_problems, access_control(self._settings)]
        )
        app.on_response_prepare.append(_add_safety_headers)
        app.add_routes(
            [
                web.post("/v1/turns", self._post_turn),
                web.post("/v1/turns/batch", self._post_batch),
                *self._feedback.routes(),
                web.get("/openapi.json", _constant(orjson.dumps(openapi()), _JSON)),
                *status_routes(self._report, not_ready="connecting to Kafka"),
                *_page_routes(),
            ]
        )
        return app

    async def _post_turn(self, request: web.Request) -> web.Response:
        fields = read_fields(await read_body(request, self._settings))
        verdict = await self._retries.verdict(read_submission(fields, request.headers.get("Idempotency-Key")))
        return web.Response(status=204) if verdict is None else web.Response(body=verdict, content_type=_JSON)

    async def _post_batch(self, request: web.Request) -> web.Response:
        results = []
        for fields in read_batch(read_fields(await read_body(request, self._settings))):
            results.append(asyncio.create_task(self._batch_result(fields)))
            await asyncio.sleep(0)  # so that another caller's stop does not wait for the whole batch
        return web.Response(
            body=orjson.dumps({"results": await asyncio.gather(*results)}), content_type=_JSON
        )

    async def _batch_result(self, fields: object) -> dict[str, Any]:
        try:
            verdict = await self._retries.verdict(read_submission(fields))
        except Exception as error:
            problem = problem_of(error)
            return {"status": problem.status, "problem": problem.details()}
        return {"status": 204} if verdict is None else {"status": 200, "verdict": orjson.Fragment(verdict)}

    async def _decide(self, submission: Submission, retry_key: str) -> StoredVerdict | None:
        if self._relay is not None and submission.history is None:
            return await self._relay.decide(submission.turn, retry_key)
        return await self._local.decide(submission, retry_key)

    def _decided(self, outcome: Outcome) -> None:
        self._metrics.decided(outcome)
        if outcome.verdict is not None:
            self._feedback.notice(outcome.verdict)

    async def _report(self) -> Report:
        return Report(self._relay is None or self._relay.is_ready, True, self._metrics.collect())


def _page_routes() -> Iterator[web.RouteDef]:
    for file in (DATA / "page").iterdir():
        if content_type := _PAGE_TYPES.get(file.suffix):
            yield web.get(
                f"/{file.name.removesuffix('index.html')}", _constant(file.read_bytes(), content_type)
            )


def _constant(body: bytes, content_type: str) -> Handler:
    async def get(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8")

    return get


async def _add_safety_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_SAFETY_HEADERS)
