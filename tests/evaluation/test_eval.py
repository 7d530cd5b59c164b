import json
import re
from pathlib import Path

import pytest

from tests.support.commands import json_lines, turnout
from tests.support.messages_api import MessagesApi

FIX = {"act": "request", "work": ["fix"]}


def evaluate(*arguments, **settings):
    result = turnout("eval", "--json", *arguments, **settings)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def write(path, records):
    path.write_text(json_lines(records))
    return path


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """The first turns of each model-written file."""
    files = sorted((Path(__file__).parents[2] / "training").glob("*.jsonl"))
    lines = [json.loads(line) for file in files for line in file.read_bytes().splitlines()[:40]]
    return write(tmp_path_factory.mktemp("eval") / "sample.jsonl", lines)


def labelled_verdicts(sample, *flags):
    records = map(json.loads, sample.read_bytes().splitlines())
    labels = {(each["thread_id"], each["turn_id"]): each.get("label") for each in records}
    output = turnout("classify", sample, *flags, clarifier="off").stdout_bytes
    verdicts = [
        each | {"label": labels[each["thread_id"], each["turn_id"]]}
        for each in map(json.loads, output.splitlines())
    ]
    return [each for each in verdicts if each["label"]]


def is_right(verdict):
    label = verdict["label"]
    return verdict["act"] == label["act"] and (
        not verdict["intent"] or verdict["intent"]["work_type"] in label["work"]
    )


@pytest.mark.parametrize("flags", [(), ("--recorded-rewrites",)])
def test_the_figures_are_those_of_classifys_verdicts(sample, tmp_path, flags):
    verdicts, found = labelled_verdicts(sample, *flags), evaluate(sample, *flags)
    dispatched = [each for each in verdicts if each["route"] == "dispatch"]
    assert found["measures"]["turns"] == len(verdicts)
    assert found["measures"]["accuracy"] == sum(map(is_right, verdicts)) / len(verdicts)
    assert found["measures"]["dispatch_precision"] == sum(map(is_right, dispatched)) / len(dispatched)
    assert found["grammar_hit_rate"] == sum(each["evidence"]["grammar_hit"] for each in verdicts) / len(
        verdicts
    )
    assert evaluate(write(tmp_path / "verdicts.jsonl", verdicts), *flags)["measures"] == found["measures"]


def test_a_point_on_the_curve_is_what_that_gate_would_do(sample):
    curve = evaluate(sample)["risk_coverage"]
    for point in (curve[len(curve) // 2], curve[-1]):
        gated = evaluate(sample, min_confidence=repr(point["min_confidence"]))["measures"]
        assert (gated["dispatched"], gated["coverage"]) == (point["dispatched"], point["coverage"])
        assert gated["dispatch_precision"] == point["precision"]


def test_a_provider_rewrites_each_labelled_turn_and_the_clarifier_stays_off(tmp_path, monkeypatch):
    records = [
        {"text": "unlabelled"},
        {"text": "fix the crash", "label": FIX},
        {"text": "the thing", "label": FIX},
    ]
    path = write(tmp_path / "turns.jsonl", records)
    with MessagesApi() as api:
        for name, value in api.environment.items():
            monkeypatch.setenv(name, value)
        settings = {"clarifier": "gate", "normalizer_timeout": "30"}
        found = evaluate(path, **settings)
        assert evaluate(path, "--recorded-rewrites", **settings)["normalizations"] == {
            "passthrough:missing": 2
        }
        assert [call.purpose for call in api.calls] == ["normalize"] * 2
        api.rewrite = "401"
        assert "2 of 2 turns were measured with no rewrite" in turnout("eval", path, **settings).stderr
    assert (found["rewrites"], found["normalizations"]) == ("provider", {"rewritten": 2})
    assert found["spending"]["input_tokens"] == 400


def test_work_that_nobody_asked_for_heads_the_errors(tmp_path):
    labels = [{"act": "request", "work": ["spec"]}, {"act": "question"}, {"act": "stop"}, FIX]
    records = [
        {"text": "thanks", "label": FIX},
        *({"text": "fix the crash", "label": each} for each in labels),
    ]
    found = evaluate(write(tmp_path / "turns.jsonl", records))
    assert [each["label"] for each in found["worst_errors"]] == [
        "stop",
        "question",
        "request/spec",
        "request/fix",
    ]


def test_a_users_text_stays_text_on_the_terminal_and_the_page(tmp_path):
    text = "fix the crash <script>alert(1)</script> [bold]{{ 7 * 7 }} \x1b[2J"
    path = write(tmp_path / "turns.jsonl", [{"text": text, "label": {"act": "remark"}}])
    result = turnout("eval", path, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert r"[bold]{{ 7 * 7 }} \x1b[2J" in result.stdout
    assert re.search(r"accuracy +0\.0%", result.stdout)
    assert "&lt;script&gt;alert(1)&lt;/script&gt; [bold]{{ 7 * 7 }}" in page
    assert "<script" not in page
    assert re.findall(r'(?:src|href)="([^,"]*)', page) == ["data:image/svg+xml;base64"] * 3


@pytest.mark.parametrize(
    ("record", "flags", "code", "message"),
    [
        ({"text": "hi"}, (), 1, "No turn has a label"),
        (
            {"text": "hi", "label": {"act": "remak"}},
            (),
            1,
            "line 1: 'remak' is not an act. Did you mean remark?",
        ),
        ({"text": "hi"}, ("--report", "absent/report.html"), 2, "there is no folder absent"),
        ({"text": "hi"}, ("--report", "turns.jsonl"), 2, "ends in .html"),
    ],
)
def test_what_cannot_be_measured_is_refused(tmp_path, record, flags, code, message):
    result = turnout("eval", write(tmp_path / "turns.jsonl", [record]), *flags)
    assert (result.exit_code, result.stdout) == (code, "")
    assert message in result.stderr


def test_it_gives_the_measures_by_language_and_what_the_model_adds(tmp_path):
    label = {"act": "request", "work": ["fix"]}
    turns = [
        {"text": "fix the login crash", "label": label, "rewrite": "Fix the login crash."},
        {"text": "исправь падение при входе", "label": label, "rewrite": "Fix the login crash."},
        {"text": "zorp", "language": "tlh", "label": label},
    ]
    (file := tmp_path / "turns.jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    found = json.loads(turnout("eval", file, "--json", "--recorded-rewrites").stdout)
    assert {name: each["turns"] for name, each in found["by_language"].items()} == {
        "en": 1,
        "ru": 1,
        "tlh": 1,
    }
    assert found["by_language"]["ru"]["right_route"] == 1
    assert found["without_model"] == json.loads(turnout("eval", file, "--json").stdout)["measures"]
    assert "What the model adds" in turnout("eval", file, "--recorded-rewrites").stdout
