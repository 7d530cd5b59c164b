"""The HTTP server on a free loopback port: in a thread of the test's process, or as `turnout serve`."""

import asyncio
import http.client
import json
import threading
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from prometheus_client.parser import text_string_to_metric_families

from tests.support.brokers import PATIENCE
from turnout.engine.pipeline import Pipeline
from turnout.server.serve import serving
from turnout.settings import Settings


@dataclass
class Answer:
    status: int
    headers: Any
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def problem(self):
        """Its status, reason and field."""
        assert self.headers["Content-Type"] == "application/problem+json", self.body
        assert self.json["status"] == self.status
        return self.status, self.json["reason"], self.json["field"]


@dataclass
class Client:
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE))

    def get(self, path, headers=None):
        return self.request("GET", path, None, headers)

    def post(self, body, path="/v1/turns", headers=None):
        return self.request(
            "POST", path, json.dumps(body) if isinstance(body, dict | list) else body, headers
        )

    def request(self, method, path, body, headers):
        with self.connect() as connection:
            connection.request(method, path, body, headers or {})
            return answer_on(connection)

    def verdict(self, text, **fields):
        answer = self.post({"text": text, **fields})
        assert answer.status == 200, answer.body
        return answer.json

    def metric(self, name, **labels):
        """The sum of the series with these labels; None if there is none."""
        families = text_string_to_metric_families(self.get("/metrics").body.decode())
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        found = [sample.value for sample in samples if labels.items() <= sample.labels.items()]
        return sum(found) if found else None


def answer_on(connection):
    response = connection.getresponse()
    return Answer(response.status, response.headers, response.read())


@contextmanager
def running_server(data_dir, **settings):
    """Keywords are settings. With `bootstrap_servers`, turns go through Kafka."""
    pipeline = Pipeline.connect(Settings(server_port=0, data_dir=data_dir, **settings))
    started, stopping = Future(), Future()

    async def serve():
        try:
            async with serving(pipeline, through_kafka="bootstrap_servers" in settings) as (port, _):
                started.set_result(port)
                await asyncio.wrap_future(stopping)
        except Exception as error:
            started.set_exception(error)

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    try:
        yield Client(started.result(PATIENCE))
    finally:
        stopping.set_result(None)
        thread.join()
