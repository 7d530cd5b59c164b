"""Turns and verdicts in a few lines each, for a person to read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from turnout.cli.terminal import safe
from turnout.domain.kinds import Route
from turnout.domain.verdict import Step, Verdict
from turnout.formats import dead_letters
from turnout.formats.turns import Headers
from turnout.text.clip import shorten

_COLOURS: Mapping[Route, str] = {
    "dispatch": "green",
    "answer": "cyan",
    "clarify": "yellow",
    "stop": "red",
    "proceed": "blue",
    "note": "magenta",
}
_MAX_DETAIL_CHARS = 300
_MAX_TASK_LINES = 8


def show_turn(speaker: str, text: str, thread_id: str | None = None) -> Text:
    thread = "" if thread_id is None else f"[{_brief(thread_id)}] "
    return Text.assemble((thread, "dim"), (f"{_brief(speaker)}: ", "bold"), _brief(text))


def show_verdict(verdict: Verdict, *, reasons: bool = False) -> RenderableType:
    headline = Text.assemble(
        "  -> ",
        (verdict.route, f"bold {_COLOURS[verdict.route]}"),
        f" {verdict.intent.work_type}" if verdict.intent else "",
        (f"  confidence {verdict.confidence:.2f}, by the {verdict.evidence.tier}", "dim"),
    )
    details = Table.grid(padding=(0, 1))
    details.add_column(style="dim", justify="right", min_width=12)
    details.add_column(overflow="fold")
    for label, value in _details(verdict):
        details.add_row(Text(label), Text(_brief(value)))
    for reason in verdict.reasons if reasons else ():
        details.add_row(Text("why"), Text(_brief(reason), "dim"))
    return Group(headline, details) if details.rows else headline


def show_dead_letter(value: bytes, headers: Headers) -> RenderableType:
    about = defaultdict(lambda: "?", dead_letters.added_headers(headers))
    place = f"{about[dead_letters.TOPIC]}, partition {about[dead_letters.PARTITION]}"
    return Group(
        show_turn(f"{place}, offset {about[dead_letters.OFFSET]}", value.decode(errors="backslashreplace")),
        Text.assemble(
            "  -> ",
            ("dead letter", "bold red"),
            f" {_brief(about[dead_letters.REASON])}: {_brief(about[dead_letters.MESSAGE])}",
        ),
    )


def _details(verdict: Verdict) -> Iterator[tuple[str, str]]:
    if verdict.normalized_text:
        yield "read as", verdict.normalized_text
    if verdict.task and verdict.task != verdict.text:
        lines = [line for line in verdict.task.splitlines() if line.strip()]
        lines[_MAX_TASK_LINES:] = ["…"] if len(lines) > _MAX_TASK_LINES else []
        yield from (("" if number else "task", line) for number, line in enumerate(lines))
    if verdict.stages:
        yield "stages", f"{verdict.workflow}: {' > '.join(verdict.stages)}"
    if verdict.intent and verdict.intent.resource_paths:
        yield "paths", ", ".join(verdict.intent.resource_paths)
    if verdict.interrupts and verdict.route != "stop":
        yield "first", "halt the work under way"
    if verdict.route == "dispatch" and verdict.relation_chain:
        yield "clauses", f"{verdict.clause_count}, joined by {', '.join(verdict.relation_chain)}"
    yield from (("keep to", constraint) for constraint in verdict.constraints)
    yield from (("ask", question) for question in verdict.questions)
    yield from (("left out", clause) for clause in verdict.dropped_clauses)
    yield from (("step", _describe(step)) for step in verdict.steps)


def _describe(step: Step) -> str:
    after = f", after {' and '.join(step.after)}" if step.after else ""
    return f"{step.id}: {step.route} {step.intent.work_type}{after}: {step.text}"


def _brief(text: str) -> str:
    return safe(shorten(text, _MAX_DETAIL_CHARS))
