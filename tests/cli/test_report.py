import html
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from tests.support.commands import json_lines, turnout
from turnout import classify
from turnout.evaluation.history import History

LOGS = Path(__file__).parents[1] / "fixtures" / "logs"


def report(tmp_path, *arguments, turns=()):
    """The result, the counts that were printed, and the page."""
    page = tmp_path / "report.html"
    result = turnout("report", *arguments, "-o", page, stdin=json_lines(turns))
    counts = {route: int(count) for route, count in re.findall(r"(\w+) +(\d+) ", result.stdout) if int(count)}
    return result, counts, page.read_text() if page.exists() else None


def test_it_shows_the_mix_of_routes_and_examples_and_calls_no_model(tmp_path, api):
    result, counts, page = report(tmp_path, LOGS / "claude-code.jsonl", LOGS / "codex.jsonl")
    assert (result.exit_code, counts, api.calls) == (0, {"dispatch": 2, "stop": 2, "proceed": 2}, [])
    assert "6 user turns in 2 threads, 2026-01-31, from 2 files." in " ".join(page.split())
    examples, least_sure = page.split('id="least-sure"')
    proceeding = examples.split('id="proceed"')[1]
    assert proceeding.count("<bdi>yes, go ahead</bdi>") == 1
    assert "Shall I run the tests?" in proceeding
    confidences = [int(each) for each in re.findall(r'"aside">(\d+)%', least_sure)]
    assert (len(confidences), confidences) == (3, sorted(confidences))


def test_a_question_that_nobody_saw_is_not_answered_by_the_next_turn(tmp_path, monkeypatch):
    verdicts = []
    add = History.add
    monkeypatch.setattr(History, "add", lambda self, *given: (verdicts.append(given[0]), add(self, *given)))
    turns = [{"thread_id": "t", "text": text} for text in ("hmm the other thing", "fix the login crash")]
    assert report(tmp_path, "-", turns=turns)[1] == {"clarify": 1, "dispatch": 1}
    assert (verdicts[1].clarification, len(verdicts[1].context)) == (None, 1)


def test_the_least_sure_are_those_whose_route_is_in_doubt():
    verdict, history = classify("fix the login crash"), History(1)
    history.add(replace(verdict, title="a", confidence=0.4, route_confidence=0.9), "")
    history.add(replace(verdict, title="b", confidence=0.7, route_confidence=0.6), "")
    assert [each.verdict.title for each in history.least_sure.turns] == ["b", "a"]


def test_users_text_stays_text_and_a_bad_record_is_counted(tmp_path):
    text = "fix <script>alert(1)</script> & <img src=x>"
    result, _, page = report(tmp_path, "-", turns=[{"text": f"{text} \u202e"}, {"role": "user"}])
    assert html.escape(text) + r" \u202e" in page
    assert not re.search(r"<script|<img|\u202e", page)
    assert (result.exit_code, "1 record could not be read" in page) == (3, True)


def test_no_page_is_written_for_no_turns_or_over_a_log(tmp_path):
    result, _, page = report(tmp_path, "-", turns=[{"role": "assistant", "text": "Done."}])
    assert (result.exit_code, page) == (1, None)
    assert "no user turns in standard input" in result.stderr
    assert turnout("report", "-", "-o", "turns.jsonl").exit_code == 2


def test_it_needs_none_of_the_extras(tmp_path):
    program = (
        "import sys; sys.modules.update(matplotlib=None, scipy=None); from turnout.cli import main; main()"
    )
    subprocess.run([sys.executable, "-c", program, "report", LOGS / "labelled.csv"], cwd=tmp_path, check=True)
    assert "what does the cache do?" in (tmp_path / "turnout-report.html").read_text()
