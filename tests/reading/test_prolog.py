import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.deciding import pipeline, verdict
from turnout.devtools.toolchain import ensure_swipl
from turnout.engine.pipeline import Pipeline
from turnout.errors import TurnoutError
from turnout.reading.grammar import prolog
from turnout.resources import shipped_folder
from turnout.settings import Settings


def test_the_plunit_tests_pass():
    tests = shipped_folder("prolog") / "tests" / "grammar.plt"
    command = [ensure_swipl(), "--on-warning=status", "-g", "run_tests", "-t", "halt", "-s", tests]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"All \d\d.* tests passed", done.stdout + done.stderr)


def test_prolog_syntax_in_a_turn_is_only_text():
    found = verdict("fix the crash'), halt(1). :- abolish(parse/2). %")
    assert (found.route, found.evidence.tier) == ("dispatch", "grammar")
    assert verdict("fix the crash").evidence.tier == "grammar"


def test_any_thread_may_parse_and_two_vocabularies_do_not_mix():
    team = pipeline(vocabulary={"work": {"spec": {"verbs": ["frobnicate"]}}})

    def winners(_):
        return team.parser.parse("frobnicate it").winner, pipeline().parser.parse("frobnicate it").winner

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(winners, range(12))) == {("spec", None)}


def test_parsing_leaks_no_memory():
    parser = pipeline().parser
    text = "fix the crash, add a test and update the readme"
    blocks = []
    for _ in range(3):
        for _ in range(2_000):
            parser.parse(text)
        blocks.append(sys.getallocatedblocks())
    assert blocks[2] - blocks[1] < 1_000


@pytest.fixture
def no_janus(monkeypatch):
    monkeypatch.setitem(sys.modules, "janus_swi", None)
    monkeypatch.setattr(prolog, "_consult", prolog._consult.__wrapped__)


def test_without_prolog_the_pipeline_runs_and_says_why(no_janus):
    bare = Pipeline(Settings())
    assert "turnout setup" in bare.prolog_problem
    assert not bare.parser.parse("fix the crash").by_grammar


def test_prolog_can_be_required(no_janus):
    with pytest.raises(TurnoutError, match="turnout setup"):
        Pipeline(Settings(prolog="required"))
