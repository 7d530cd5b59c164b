import os
import re
import socket
import subprocess

import pytest

from tests.support.commands import TURNOUT
from turnout.domain.kinds import RELATIONS, ROUTES


def demo(folder, *arguments, **variables):
    environment = {**os.environ, "TMPDIR": str(folder), **variables}
    run = subprocess.run([*TURNOUT, "demo", *arguments], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run


def test_the_demo_shows_every_route_a_clarification_and_the_metrics_then_cleans_up(tmp_path):
    run = demo(tmp_path, TURNOUT_TURNS_TOPIC="meant.for.another.cluster")
    routes = re.findall(r"-> (\w+)", run.stdout)
    assert set(routes) == set(ROUTES)
    assert routes[-2:] == ["clarify", "dispatch"]
    assert re.search(r"task .*the invoice thing", run.stdout)
    assert f'turnout_turns_total{{role="user"}} {len(routes)}' in run.stdout
    assert list(tmp_path.iterdir()) == []
    port = int(re.search(r"Kafka is on 127\.0\.0\.1:(\d+)", run.stderr)[1])
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_the_tour_shows_each_relation_with_steps_only_when_the_flag_is_on(tmp_path):
    _, *parts = re.split(r"Joined by: (\w+)", demo(tmp_path, "compound-tour").stdout)
    stops = dict(zip(parts[::2], parts[1::2], strict=True))
    assert tuple(stops) == RELATIONS
    for relation, steps in {"and": 2, "but": 0, "because": 0, "comma": 3}.items():
        off, on = stops[relation].split("compound_dispatch = true")
        assert f"joined by {relation}" in off
        assert (off.count(" step "), on.count(" step ")) == (0, steps)
