"""An evaluation as one HTML page that needs no other file, no script and no network."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from turnout.evaluation import report
from turnout.evaluation.evaluate import Evaluation
from turnout.evaluation.templates import render

_BLUE, _ORANGE, _GREY = "#2563a8", "#c2571a", "#8a8f98"
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.hashsalt": "turnout",
}


def render_page(found: Evaluation, files: Sequence[str]) -> str:
    with mpl.rc_context(_STYLE):
        plots = {"curve": _curve(found), "calibration": _calibration(found), "confusions": _confusions(found)}
    return render("report.html.jinja", found=found, files=files, report=report, plots=plots)


def _curve(found: Evaluation) -> str:
    figure, axes = _shares("coverage of requests", "dispatch precision")
    points = found.risk_coverage
    axes.plot([each.coverage for each in points], [each.precision for each in points], color=_BLUE)
    coverage, precision = found.measures.coverage, found.measures.dispatch_precision
    if coverage is not None and precision is not None:
        axes.plot(coverage, precision, "o", color=_ORANGE, label=f"min_confidence {found.min_confidence:g}")
        axes.legend(loc="lower left", frameon=False)
    return _embedded(figure)


def _calibration(found: Evaluation) -> str:
    figure, axes = _shares("confidence", "accuracy")
    bins = found.calibration
    stated, right = [each.confidence for each in bins], [each.accuracy for each in bins]
    axes.plot([0, 1], [0, 1], "--", color=_GREY, linewidth=1, label="perfectly calibrated")
    axes.plot(stated, right, color=_BLUE, linewidth=1)
    areas = [10 + 400 * each.turns / found.measures.turns for each in bins]
    axes.scatter(stated, right, areas, color=_BLUE, clip_on=False)
    axes.legend(loc="lower right", frameon=False)
    return _embedded(figure)


def _confusions(found: Evaluation) -> str:
    names = [each.reading for each in found.by_class]
    counts = [[0] * len(names) for _ in names]
    for each in found.confusions:
        counts[names.index(each.label)][names.index(each.reading)] = each.turns
    most = max((each.turns for each in found.confusions), default=1)
    figure = Figure(figsize=(5.2, 4.9), layout="constrained")
    axes = figure.add_subplot(xlabel="wrongly read as", ylabel="label")
    axes.pcolormesh(counts, cmap="Oranges", vmin=0, vmax=most, edgecolors="white", linewidth=1)
    axes.invert_yaxis()
    centres, short = [at + 0.5 for at in range(len(names))], [name.split("/")[-1] for name in names]
    axes.set_xticks(centres, short, rotation=90)
    axes.set_yticks(centres, short)
    for y, row in zip(centres, counts, strict=True):
        for x, count in zip(centres, row, strict=True):
            if count:
                ink = "white" if count > 0.6 * most else "black"
                axes.text(x, y, str(count), ha="center", va="center", color=ink, fontsize=7)
    return _embedded(figure)


def _shares(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.2, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up, xlim=(0, 1.02), ylim=(0, 1.02))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.25)
    return figure, axes


def _embedded(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
