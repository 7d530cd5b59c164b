import json
import subprocess
import sys

import pytest

from tests.faults.checker import Checker, Record
from tests.support.worker import ROOT

TURNS = [
    ("a", "1", "user", "fix the login"),
    ("b", "1", "user", "why?"),
    ("a", "2", "assistant", "Fixed."),
    ("a", "1", "user", "fix the login"),
    None,
    ("a", "3", "user", "thanks"),
    ("a", "4", "user", "stop"),
]


def verdict(offset, context=(), route="note", refers_to=None):
    def spoken(at):
        return dict(zip(("thread_id", "turn_id", "role", "text"), TURNS[at], strict=True))

    return spoken(offset) | {
        "id": f"v{offset}",
        "source": {"partition": 0, "offset": offset},
        "context": [spoken(at) for at in context],
        "route": route,
        "refers_to": refers_to,
    }


def letter(offset=4, value=b"{"):
    headers = (("turnout.dead.partition", b"0"), ("turnout.dead.offset", b"%d" % offset))
    return Record(0, 0, b"a", value, headers)


FIX, WHY = verdict(0, route="dispatch"), verdict(1)
THANKS, STOP = verdict(5, (0, 2), refers_to="v0"), verdict(6, (2, 5), refers_to="v0")
LETTER = letter()


def check(verdicts=(FIX, WHY, THANKS, STOP), letters=(LETTER,)):
    checker = Checker()
    for offset, turn in enumerate(TURNS):
        checker.turn(Record(0, offset, b"a", json.dumps(verdict(offset)).encode() if turn else b"{"))
    for offset, found in enumerate(verdicts):
        checker.verdict(Record(found.get("lands_in", 0), offset, None, json.dumps(found).encode()))
    for found in letters:
        checker.dead_letter(found)
    return checker


def test_a_right_output_has_no_counts():
    checker = check()
    assert checker.counts.nonzero == {}
    assert checker.read == {
        "user turns": 4,
        "assistant turns": 1,
        "resent turns": 1,
        "unreadable records": 1,
        "threads": 2,
    }


def test_threads_may_overtake_each_other():
    assert check([FIX, THANKS, STOP, WHY]).counts.nonzero == {}


WRONG_VERDICTS = {
    "missing": ([FIX, WHY, STOP], {"lost": 1}),
    "none at all": ([], {"lost": 4}),
    "written twice": ([FIX, WHY, THANKS, THANKS, STOP], {"doubled": 1}),
    "for a resent turn": ([FIX, WHY, verdict(3, (0, 2)), THANKS, STOP], {"doubled": 1}),
    "swapped": ([FIX, WHY, STOP, THANKS], {"reordered": 1}),
    "in another partition": ([FIX, WHY, THANKS, STOP | {"lands_in": 1}], {"reordered": 1}),
    "no context": ([FIX, WHY, THANKS, STOP | {"context": []}], {"wrong_context": 1}),
    "stale context": ([FIX, WHY, THANKS, verdict(6, (0, 2), refers_to="v0")], {"wrong_context": 1}),
    "a resent turn as context": ([FIX, WHY, verdict(5, (2, 3), refers_to="v0"), STOP], {"wrong_context": 1}),
    "a forgotten dispatch": ([FIX, WHY, THANKS, STOP | {"refers_to": None}], {"wrong_context": 1}),
    "for an assistant turn": ([FIX, WHY, verdict(2, (0,)), THANKS, STOP], {"unfounded": 1}),
    "with another text": ([FIX, WHY | {"text": "how?"}, THANKS, STOP], {"unfounded": 1, "lost": 1}),
}


@pytest.mark.parametrize(("verdicts", "counts"), WRONG_VERDICTS.values(), ids=WRONG_VERDICTS)
def test_a_wrong_verdict_is_counted(verdicts, counts):
    assert check(verdicts).counts.nonzero == counts


@pytest.mark.parametrize(
    ("letters", "counts"),
    [
        ([], {"lost_dead_letters": 1}),
        ([LETTER, LETTER], {"doubled_dead_letters": 1}),
        ([letter(value=b"")], {"lost_dead_letters": 1, "unfounded": 1}),
        ([LETTER, letter(offset=5)], {"unfounded": 1}),
    ],
)
def test_a_wrong_dead_letter_is_counted(letters, counts):
    assert check(letters=letters).counts.nonzero == counts


def test_a_signal_may_come_twice_but_only_for_a_stop_order():
    checker = check()
    for found in (STOP, STOP, THANKS):
        checker.signal(Record(0, 0, b"a", json.dumps(found).encode()))
    assert checker.counts.nonzero == {"false_signals": 1}


def test_the_checker_and_its_reader_load_nothing_of_turnout():
    script = "import sys, tests.faults.topics; sys.exit('turnout' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
