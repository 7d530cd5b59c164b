from dataclasses import replace

import pytest

from tests.support.deciding import reading, verdict


def steps(text, **given):
    return [
        (step.intent.work_type, step.text) for step in verdict(text, compound_dispatch=True, **given).steps
    ]


@pytest.mark.parametrize(
    ("text", "chain", "dropped"),
    [
        ("Fix the crash and add a test", ("and",), ("add a test",)),
        (
            "fix the crash, update the readme, then deploy it",
            ("comma", "and"),
            ("update the readme", "deploy it"),
        ),
        ("fix the crash but don't commit", ("but",), ()),
        ("fix the crash because the demo is today", ("because",), ("the demo is today",)),
        ("Fix the crash. Is the cache shared?", ("comma",), ("Is the cache shared?",)),
        ("1. fix the crash\n2. upgrade react", ("comma",), ("upgrade react",)),
    ],
)
def test_the_first_piece_leads_and_the_rest_is_listed(text, chain, dropped):
    found = verdict(text)
    assert (found.route, reading(found), found.steps, found.task) == ("dispatch", "fix", (), text)
    assert (found.clause_count, found.relation_chain, found.dropped_clauses) == (
        len(chain) + 1,
        chain,
        dropped,
    )


@pytest.mark.parametrize(
    "text",
    [
        "add drag and drop to the board",
        "rename foo, bar and baz",
        "ok thanks, now fix the crash",
        "if it builds, deploy",
    ],
)
def test_the_flag_changes_nothing_in_a_single_clause(text):
    off, on = verdict(text), verdict(text, compound_dispatch=True)
    assert off.clause_count == 1
    assert off.versions != on.versions
    assert replace(on, versions=off.versions) == off


def test_steps_are_chained_and_hashed_and_the_main_reading_stays():
    text = "fix the crash in cart.py, add a test and update the readme"
    off, on = verdict(text), verdict(text, compound_dispatch=True)
    assert [(step.id, step.intent.work_type, step.after) for step in on.steps] == [
        ("s1", "fix", ()),
        ("s2", "test", ("s1",)),
        ("s3", "documentation", ("s2",)),
    ]
    assert [step.intent.resource_paths for step in on.steps] == [("cart.py",), (), ()]
    assert (on.route, on.intent, on.stages, on.dropped_clauses) == (off.route, off.intent, off.stages, ())
    assert on.trace_hash != off.trace_hash


@pytest.mark.parametrize(
    "text",
    ["Before you push, run the tests", "run the tests before you push", "push after you run the tests"],
)
def test_steps_come_in_the_order_to_run(text):
    assert steps(text) == [("test", "run the tests"), ("operations", "push")]


def test_reasons_prohibitions_and_questions_are_never_steps():
    text = (
        "fix the crash and update the readme because we need to deploy, "
        "but don't run the tests. Who wrote it?"
    )
    found = verdict(text, compound_dispatch=True)
    assert [step.intent.work_type for step in found.steps] == ["fix", "documentation"]
    assert found.constraints == ("don't run the tests",)
    assert found.dropped_clauses == ("we need to deploy", "Who wrote it?")


def test_one_kind_of_work_is_one_piece():
    assert steps("commit the changes and push them") == []


def test_a_gated_step_stays_listed():
    text = "fix the login crash and look into the logs"
    first, second = verdict(text, compound_dispatch=True, min_confidence=0).steps
    assert second.confidence < first.confidence
    apart = {"analysis": "spec"}
    found = verdict(
        text,
        compound_dispatch=True,
        min_confidence=(first.confidence + second.confidence) / 2,
        workflows=apart,
    )
    assert [(step.route, bool(step.stages)) for step in found.steps] == [
        ("dispatch", True),
        ("clarify", False),
    ]


def test_clauses_are_taken_from_the_rewrite():
    found = steps("korjaa kaatuminen ja päivitä ohje", rewrite="Fix the crash and update the README.")
    assert found == [("fix", "Fix the crash"), ("documentation", "update the README")]
