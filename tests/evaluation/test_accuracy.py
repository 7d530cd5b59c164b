"""Floors under the shipped scorer, a little below what it measures, on turns it was not fitted on."""

import json
from pathlib import Path

import pytest

from tests.support.commands import turnout

HELD_OUT = Path(__file__).parents[1] / "fixtures" / "held-out.jsonl"
CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
REWRITES = ("--recorded-rewrites",)

# file, flags, settings, least accuracy, least dispatch precision, most questions dispatched
FLOORS = {
    "own": (HELD_OUT, (), {}, 0.69, 0.82, 0.05),
    "own, no Prolog": (HELD_OUT, (), {"prolog": "off"}, 0.67, 0.80, 0.05),
    "own, rewrites": (HELD_OUT, REWRITES, {}, 0.94, 0.96, 0.02),
}
if CORPUS.exists():
    FLOORS |= {
        "dev": (CORPUS / "dev.jsonl", (), {}, 0.61, 0.71, 0.05),
        "dev, no Prolog": (CORPUS / "dev.jsonl", (), {"prolog": "off"}, 0.60, 0.70, 0.05),
        "dev, encoder": (CORPUS / "dev.jsonl", (), {"encoder": True}, 0.65, 0.73, 0.05),
        "dev, rewrites": (CORPUS / "dev.jsonl", REWRITES, {}, 0.75, 0.80, 0.02),
    }
WITH_STOP_ORDERS = [HELD_OUT, *CORPUS.glob("halts.jsonl")]


def measures(file, flags, settings):
    done = turnout("eval", file, "--json", *flags, **{"prolog": "required", **settings})
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)["measures"]


@pytest.mark.parametrize("name", FLOORS)
def test_the_floors_hold(name):
    *run, accuracy, precision, questions = FLOORS[name]
    found = measures(*run)
    assert found["accuracy"] >= accuracy
    assert found["dispatch_precision"] >= precision
    assert found["questions_dispatched"] <= questions
    assert found["coverage"] >= 0.4, "precision is easy for a gate that lets nothing through"


@pytest.mark.parametrize("prolog", ["required", "off"])
@pytest.mark.parametrize("flags", [(), REWRITES], ids=["no model", "rewrites"])
@pytest.mark.parametrize("file", WITH_STOP_ORDERS, ids=lambda file: file.name)
def test_stop_orders_are_not_dispatched(file, flags, prolog):
    found = measures(file, flags, {"prolog": prolog})
    assert found["stop_orders"] > 0
    known_misses = (file.name, prolog) == ("halts.jsonl", "off")  # one, as docs/accuracy.md says
    assert found["stop_orders_dispatched"] <= known_misses
