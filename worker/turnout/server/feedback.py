"""The routes for corrections and review, and the labels that come of answers to clarifying questions."""

import asyncio
import time
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

import orjson
import structlog
from aiohttp import web

from turnout.domain.verdict import Verdict
from turnout.engine.pipeline import Pipeline
from turnout.errors import TurnoutError
from turnout.evaluation.review import key_name, review_keys, to_review
from turnout.feedback.corrections import BadCorrection, Correction, from_answer, read_correction
from turnout.feedback.labels import LabelFile, Record, label_of
from turnout.formats.verdicts import decode_verdict
from turnout.kafka.feedback import read_corrections, send_correction
from turnout.observability.feedback import FeedbackMetrics
from turnout.server.access import read_body
from turnout.server.problems import Problem
from turnout.server.store import Store
from turnout.server.submissions import read_fields

log = structlog.get_logger()

_CANDIDATES = 2_000
_SHOWN = 20


class Feedback:
    """The labels file is read and written in threads, so that turns do not wait for the disk."""

    def __init__(
        self, pipeline: Pipeline, store: Store, metrics: FeedbackMetrics, through_kafka: bool
    ) -> None:
        self._settings = pipeline.settings
        self._work_types: Collection[str] = pipeline.rules.workflows.of_work_type
        self._store = store
        self._metrics = metrics
        self._through_kafka = through_kafka
        self._labels = LabelFile(pipeline.settings)
        self._answers: asyncio.Queue[Correction] = asyncio.Queue()

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/v1/feedback", self._post_feedback), web.get("/v1/review", self._get_review)]

    def notice(self, verdict: Verdict) -> None:
        if correction := from_answer(verdict):
            self._answers.put_nowait(correction)

    async def label_answers(self) -> None:
        while True:
            first = await self._answers.get()
            try:
                await self._add([first, *(self._answers.get_nowait() for _ in range(self._answers.qsize()))])
            except TurnoutError as error:
                log.error("Cannot keep the labels from clarifications.", cause=str(error))

    async def _post_feedback(self, request: web.Request) -> web.Response:
        fields = read_fields(await read_body(request, self._settings))
        try:
            correction = read_correction(fields, self._work_types, int(time.time() * 1_000))
        except BadCorrection as error:
            raise Problem(400, error.reason, str(error), error.field) from None
        record = self._record(correction)
        if record is None and (
            line := (await asyncio.to_thread(self._labels.read)).get(correction.verdict_id)
        ):
            record = line.record
        if record is None:
            if await self._send(correction):
                return _json({"label": None, "sent": True}, status=202)
            raise Problem(404, "no_such_verdict", "The server has no verdict with this id.", "verdict_id")
        correction = correction.about(decode_verdict(record))
        is_new = await asyncio.to_thread(self._labels.add, [(correction, record)])
        if not is_new:  # a later correction may be the one that stands
            line = (await asyncio.to_thread(self._labels.read)).get(correction.verdict_id)
            return _json({"label": line and line.record.get("label"), "sent": False})
        is_sent = await self._send(correction)
        if not is_sent:  # else a worker counts it
            self._metrics.count(correction)
        return _json({"label": label_of(correction), "sent": is_sent})

    async def _get_review(self, request: web.Request) -> web.Response:
        if self._through_kafka:
            try:
                await self._add(await read_corrections(self._settings, self._work_types))
            except TurnoutError as error:
                log.warning("Reviewing without the topic's corrections.", cause=str(error))
        items = await asyncio.to_thread(self._best, self._store.latest_verdicts(_CANDIDATES))
        keys = [
            {"key": key, "name": key_name(reading), **reading._asdict()}
            for key, reading in review_keys(self._work_types).items()
        ]
        return _json({"keys": keys, "items": items})

    def _best(self, bodies: list[bytes]) -> list[dict[str, Any]]:
        return [
            {
                "verdict": item.verdict,
                "proposed": item.proposed and item.proposed._asdict(),
                "corrected": item.is_corrected,
            }
            for item in islice(to_review(map(orjson.loads, bodies), self._labels.read()), _SHOWN)
        ]

    async def _add(self, corrections: Iterable[Correction]) -> None:
        await asyncio.to_thread(self._labels.add, [(each, self._record(each)) for each in corrections])

    def _record(self, correction: Correction) -> Record | None:
        body = self._store.verdict(correction.verdict_id)
        return orjson.loads(body) if body else None

    async def _send(self, correction: Correction) -> bool:
        if not self._through_kafka:
            return False
        try:
            await send_correction(self._settings, correction)
        except TurnoutError as error:
            log.warning("A correction did not reach the topic.", cause=str(error))
            return False
        return True


def _json(value: object, status: int = 200) -> web.Response:
    return web.Response(status=status, body=orjson.dumps(value), content_type="application/json")
