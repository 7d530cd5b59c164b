"""`turnout explain`: how one turn is read, step by step."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

import click

from turnout.cli.options import config_option, start, warn_without_prolog
from turnout.cli.terminal import console, safe

if TYPE_CHECKING:
    from turnout.domain.thread import Thread
    from turnout.domain.turn import Rewrite, Turn
    from turnout.domain.verdict import Verdict
    from turnout.engine.pipeline import Pipeline
    from turnout.reading.grammar.clauses import TextParse

_BAR_WIDTH = 30
_SHOWN_CHARS = 100
_Rows = list[tuple[str, ...]]


@click.command("explain")
@click.argument("text", nargs=-1, required=True)
@click.option("--earlier", metavar="TEXT", help="The user's previous turn.")
@click.option("--reply", metavar="TEXT", help="The agent's message before this turn.")
@click.option(
    "--rewrite", "recorded", metavar="TEXT", help="Take this as the model's rewrite, and call no model."
)
@config_option
def command(
    text: tuple[str, ...], earlier: str | None, reply: str | None, recorded: str | None, config: Path | None
) -> None:
    """Show one turn's clauses, votes, scores, guards and route.

    A configured provider rewrites the turn. The clarifier is not called.
    """
    from turnout.domain.thread import NEW_THREAD
    from turnout.domain.turn import Turn
    from turnout.engine.pipeline import Pipeline
    from turnout.formats.decoding import valid_unicode

    settings = start(config, clarifier="off")
    pipeline = Pipeline.connect(settings) if recorded is None else Pipeline(settings)
    warn_without_prolog(pipeline)
    thread = NEW_THREAD
    if earlier:
        thread = thread.after(Turn(valid_unicode(earlier)))
    if reply:
        thread = thread.after(Turn(valid_unicode(reply), role="assistant"))
    turn = Turn(valid_unicode(" ".join(text)))
    if recorded is None:
        rewrite = asyncio.run(_rewrite(pipeline, turn, thread))
    else:
        rewrite = pipeline.recorded_rewrite(turn, thread.context, valid_unicode(recorded))
    parse, verdict = (
        pipeline.read(turn, thread, rewrite).parse,
        pipeline.decide(turn, thread, rewrite).verdict,
    )
    _section("Clauses", _clauses(parse.raw))
    _section("Rewrite", [(rewrite.normalization, rewrite.text or "none")])
    if parse.rewrite:
        _section("Clauses of the rewrite", _clauses(parse.rewrite))
    votes = verdict.evidence.votes
    _section(
        "Votes", [(vote.word, vote.work_type, "decisive" if vote.decisive else "generic") for vote in votes]
    )
    _section("Scores", _scores(verdict))
    _section("Guards", [(guard,) for guard in verdict.evidence.guards])
    _section("Route", _route(verdict))
    _section("Reasons", [(reason,) for reason in verdict.reasons])


async def _rewrite(pipeline: Pipeline, turn: Turn, thread: Thread) -> Rewrite:
    try:
        return await pipeline.rewrite(turn, thread.context)
    finally:
        await pipeline.aclose()


def _clauses(text: TextParse) -> _Rows:
    from turnout.text.clip import shorten

    return [
        (clause.link, clause.mood, shorten(text.text_of(clause.start, clause.end), _SHOWN_CHARS))
        for clause in text.clauses
    ]


def _scores(verdict: Verdict) -> _Rows:
    from turnout.domain.kinds import Reading
    from turnout.domain.verdict import reading_of

    scores = [(reading_of(verdict), verdict.confidence)]
    scores += [(Reading(other.act, other.work_type), other.confidence) for other in verdict.alternatives]
    return [(str(reading), f"{chance:.3f}", "#" * round(chance * _BAR_WIDTH)) for reading, chance in scores]


def _route(verdict: Verdict) -> _Rows:
    rows: _Rows = [("route", verdict.route + (", interrupts" if verdict.interrupts else ""))]
    rows.append(("route confidence", f"{verdict.route_confidence:.3f}"))
    if intent := verdict.intent:
        rows.append(("intent", f"{intent.action} {', '.join(intent.targets)}; {intent.priority} priority"))
        rows += [("path", path) for path in intent.resource_paths]
        rows += [("agent", intent.agent)] if intent.agent else []
    if verdict.workflow:
        rows.append(("workflow", f"{verdict.workflow}: {' > '.join(verdict.stages)}"))
    rows += [
        (f"step {step.id}", f"{step.intent.work_type}, {step.route}: {step.text}") for step in verdict.steps
    ]
    rows += [("constraint", constraint) for constraint in verdict.constraints]
    rows += [("left over", clause) for clause in verdict.dropped_clauses]
    return rows + [("asks", question) for question in verdict.questions]


def _section(title: str, rows: _Rows) -> None:
    from rich.padding import Padding
    from rich.table import Table

    table = Table.grid(padding=(0, 2))
    for row in rows or [("none",)]:
        table.add_row(*map(safe, row))
    out = console()
    out.print(title, style="bold")
    out.print(Padding(table, (0, 0, 0, 2), expand=False))
