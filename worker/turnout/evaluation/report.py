"""An evaluation in words and tables, which the terminal and the HTML page both show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from turnout.evaluation.evaluate import Evaluation
from turnout.evaluation.measures import Measures

_CONFUSIONS = 10
_THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    """A name that starts with `>` heads a column of figures."""
    rows: Sequence[Sequence[str]]


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def conditions(found: Evaluation) -> list[str]:
    """What a reader must know before trusting the figures."""
    parser = "with the grammar" if found.prolog else "by keywords alone, without the grammar"
    lines = [
        f"{found.measures.turns:,} labelled turns, read {parser}; "
        f"min_confidence {found.min_confidence:g}, clarifier off."
    ]
    outcomes = ", ".join(f"{count:,} {name}" for name, count in found.normalizations.items())
    if found.rewrites == "none":
        lines.append("No model: the turns were not rewritten.")
    elif found.spending is None:
        lines.append(f"Recorded rewrites ({outcomes}).")
        lines.append("The figures are optimistic if a stronger model than yours wrote them.")
    else:
        cost = f"{found.spending.calls:,} calls, ${found.spending.cost_usd:.4f}"
        lines.append(f"Rewrites by {found.spending.model} ({outcomes}): {cost}.")
    return lines


def headline(found: Evaluation) -> Table:
    got = found.measures
    gap = "-" if got.calibration_error is None else f"{got.calibration_error:.3f}"
    stops = f"{got.stop_orders_dispatched:,}"
    rows = [
        ("right route", percent(got.right_route), "turns whose route is the one for their act"),
        ("asked back", percent(got.asked_back), "turns whose route is clarify"),
        ("accuracy", percent(got.accuracy), "right act and work type, whether or not it asked back"),
        ("dispatch precision", percent(got.dispatch_precision), f"right, of {got.dispatched:,} dispatched"),
        ("coverage", percent(got.coverage), "dispatched, of the labelled requests"),
        ("precision at 60% coverage", percent(got.precision_at_60), "with the highest gate that reaches it"),
        ("precision at 80% coverage", percent(got.precision_at_80), "with the highest gate that reaches it"),
        ("questions dispatched", percent(got.questions_dispatched), "of the labelled questions"),
        ("stop orders dispatched", stops, f"of {got.stop_orders:,} labelled"),
        (
            "stop recall",
            percent(got.stop_recall),
            f"halted; {got.stops_that_start_work:,} started work instead",
        ),
        ("false stops", percent(got.false_stops), "halted, of the turns that order no halt"),
        ("false consents", percent(got.false_consents), "went ahead, of refusals, remarks and stop orders"),
        ("consents heard", percent(got.consents_heard), "went ahead, of the labelled go-aheads"),
        ("calibration error", gap, "gap between confidence and accuracy, over ten bins"),
        ("grammar hit rate", percent(found.grammar_hit_rate), "turns in which the grammar found a reading"),
        ("work types found", percent(got.work_types_found), "in dispatched requests that have several"),
        ("single requests split", percent(got.single_requests_split), "of dispatched requests that have one"),
    ]
    return Table("Measures", ("measure", ">value", "meaning"), rows)


def languages(found: Evaluation) -> Table:
    return _side_by_side("By language", "language", found.by_language if len(found.by_language) > 1 else {})


def model_gain(found: Evaluation) -> Table:
    both = {"no model": found.without_model, "rewrites": found.measures} if found.without_model else {}
    return _side_by_side("What the model adds", "read with", both)


def _side_by_side(title: str, name: str, groups: Mapping[str, Measures]) -> Table:
    rows = [
        (
            group,
            f"{got.turns:,}",
            *map(percent, (got.right_route, got.asked_back, got.questions_dispatched, got.accuracy)),
            f"{got.calibration_error or 0:.3f}",
        )
        for group, got in groups.items()
    ]
    columns = (
        ">turns",
        ">right route",
        ">asked back",
        ">questions dispatched",
        ">accuracy",
        ">calibration error",
    )
    return Table(title, (name, *columns), rows)


def classes(found: Evaluation) -> Table:
    rows = [
        (each.reading, f"{each.labelled:,}", percent(each.recall), f"{each.read:,}", percent(each.precision))
        for each in found.by_class
    ]
    return Table("By class", ("class", ">labelled", ">recall", ">read as", ">precision"), rows)


def confusions(found: Evaluation) -> Table:
    rows = [(each.label, each.reading, f"{each.turns:,}") for each in found.confusions[:_CONFUSIONS]]
    return Table("Commonest confusions", ("label", "read as", ">turns"), rows)


def gates(found: Evaluation) -> Table:
    rows = []
    for threshold in sorted({*_THRESHOLDS, found.min_confidence}):
        if passed := [point for point in found.risk_coverage if point.min_confidence >= threshold]:
            name = f"{threshold:g} (now)" if threshold == found.min_confidence else f"{threshold:g}"
            shares = (passed[-1].coverage, passed[-1].precision, passed[-1].questions_dispatched)
            rows.append((name, *map(percent, shares)))
    columns = ("min_confidence", ">coverage", ">precision", ">questions dispatched")
    return Table("Risk and coverage", columns, rows)
