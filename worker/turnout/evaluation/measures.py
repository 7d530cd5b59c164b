"""The measures, as pure functions over plain rows. A share of nothing is None."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from turnout.domain.kinds import READINGS, ROUTE_OF, Act, Reading, Route, WorkType

BINS = 10
_STARTS_WORK = ("dispatch", "proceed")


@dataclass(frozen=True, slots=True)
class Row:
    """One labelled turn, and how it was read."""

    label_act: Act
    label_work: tuple[WorkType, ...]
    reading: Reading
    confidence: float
    gate_confidence: float | None
    """What the gate compares with its threshold; None where no threshold would dispatch the turn."""
    dispatched: bool
    work_types: tuple[WorkType, ...] = ()
    route: Route = "clarify"
    route_confidence: float = 0.0
    halts: bool = False
    """The route is `stop`, or the verdict interrupts."""
    label_halts: bool = False
    label_withholds: bool = False
    language: str = ""

    @property
    def has_right_route(self) -> bool:
        return self.route == ROUTE_OF[self.label_act]

    @property
    def is_right(self) -> bool:
        act, work_type = self.reading
        return act == self.label_act and (act != "request" or work_type in self.label_work)

    @property
    def label(self) -> Reading:
        return Reading(self.label_act, self.label_work[0] if self.label_work else None)


@dataclass(frozen=True, slots=True)
class Measures:
    turns: int
    accuracy: float | None
    dispatched: int
    dispatch_precision: float | None
    coverage: float | None
    precision_at_60: float | None
    precision_at_80: float | None
    questions_dispatched: float | None
    stop_orders: int
    stop_orders_dispatched: int
    calibration_error: float | None
    work_types_found: float | None
    """Of the labelled work types, in dispatched requests that have several."""
    single_requests_split: float | None
    """Dispatched requests with one labelled work type in which several were found."""
    right_route: float | None
    asked_back: float | None
    route_calibration_error: float | None
    stop_recall: float | None
    stops_that_start_work: int
    """Stop orders that were dispatched without `interrupts`, or taken for a go-ahead."""
    false_stops: float | None
    """Of the turns that order no halt."""
    false_consents: float | None
    """Labelled refusals and delays that start work, and other remarks and stop orders that proceed."""
    consents_heard: float | None


@dataclass(frozen=True, slots=True)
class CurvePoint:
    min_confidence: float
    dispatched: int
    coverage: float
    precision: float
    questions_dispatched: float | None


@dataclass(frozen=True, slots=True)
class Bin:
    turns: int
    confidence: float
    accuracy: float


@dataclass(frozen=True, slots=True)
class ClassScore:
    reading: str
    labelled: int
    recall: float | None
    read: int
    precision: float | None


@dataclass(frozen=True, slots=True)
class Confusion:
    label: str
    reading: str
    turns: int


def measure(rows: Sequence[Row]) -> Measures:
    dispatched = [row for row in rows if row.dispatched]
    stops = [row for row in rows if row.label_act == "stop"]
    curve = risk_coverage(rows)
    several = [row for row in dispatched if len(row.label_work) > 1]
    return Measures(
        turns=len(rows),
        accuracy=share(row.is_right for row in rows),
        dispatched=len(dispatched),
        dispatch_precision=share(row.is_right for row in dispatched),
        coverage=share(row.dispatched for row in rows if row.label_act == "request"),
        precision_at_60=precision_at(curve, 0.6),
        precision_at_80=precision_at(curve, 0.8),
        questions_dispatched=share(row.dispatched for row in rows if row.label_act == "question"),
        stop_orders=len(stops),
        stop_orders_dispatched=sum(row.dispatched for row in stops),
        calibration_error=calibration_error(rows),
        work_types_found=share(work in row.work_types for row in several for work in row.label_work),
        single_requests_split=share(
            len(row.work_types) > 1 for row in dispatched if len(row.label_work) == 1
        ),
        right_route=share(row.has_right_route for row in rows),
        asked_back=share(row.route == "clarify" for row in rows),
        route_calibration_error=_gap([(row.route_confidence, row.has_right_route) for row in rows]),
        stop_recall=share(row.halts for row in rows if row.label_halts),
        stops_that_start_work=sum(
            row.route in _STARTS_WORK and not row.halts for row in rows if row.label_halts
        ),
        false_stops=share(row.halts for row in rows if not row.label_halts),
        false_consents=share(
            row.route in (_STARTS_WORK if row.label_withholds else ("proceed",))
            for row in rows
            if row.label_withholds or row.label_act in ("remark", "stop")
        ),
        consents_heard=share(row.route == "proceed" for row in rows if row.label_act == "proceed"),
    )


def share(facts: Iterable[bool]) -> float | None:
    counted = list(facts)
    return sum(counted) / len(counted) if counted else None


def risk_coverage(rows: Sequence[Row]) -> list[CurvePoint]:
    """A point for each threshold that changes anything, the highest first. Ties pass a gate together."""
    labelled = Counter(row.label_act for row in rows)
    if not labelled["request"]:
        return []
    candidates = [(row.gate_confidence, row) for row in rows if row.gate_confidence is not None]
    candidates.sort(key=lambda pair: -pair[0])
    passed: Counter[Act] = Counter()
    right, curve = 0, []
    for threshold, tied in groupby(candidates, key=lambda pair: pair[0]):
        for _, row in tied:
            passed[row.label_act] += 1
            right += row.is_right
        coverage = passed["request"] / labelled["request"]
        questions = passed["question"] / labelled["question"] if labelled["question"] else None
        curve.append(CurvePoint(threshold, passed.total(), coverage, right / passed.total(), questions))
    return curve


def precision_at(curve: Sequence[CurvePoint], coverage: float) -> float | None:
    """With the gate as high as still reaches `coverage`; None if no gate does."""
    return next((point.precision for point in curve if point.coverage >= coverage), None)


def calibration(rows: Sequence[Row]) -> list[Bin]:
    return _bins([(row.confidence, row.is_right) for row in rows])


def calibration_error(rows: Sequence[Row]) -> float | None:
    return _gap([(row.confidence, row.is_right) for row in rows])


def _bins(claims: Sequence[tuple[float, bool]]) -> list[Bin]:
    """The bins of confidence, of equal width, that hold any turn."""
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(BINS)]
    for claim in claims:
        bins[min(int(claim[0] * BINS), BINS - 1)].append(claim)
    return [Bin(len(held), *map(fmean, zip(*held, strict=True))) for held in bins if held]


def _gap(claims: Sequence[tuple[float, bool]]) -> float | None:
    gaps = (each.turns * abs(each.confidence - each.accuracy) for each in _bins(claims))
    return sum(gaps) / len(claims) if claims else None


def by_language(rows: Sequence[Row]) -> dict[str, Measures]:
    """The commonest first."""
    languages = Counter(row.language for row in rows).most_common()
    return {name: measure([row for row in rows if row.language == name]) for name, _ in languages}


def by_class(rows: Sequence[Row]) -> list[ClassScore]:
    """A request's class is its main work type, though any of its labelled types is a right reading."""
    scores = []
    for reading in dict.fromkeys([*READINGS, *(each for row in rows for each in (row.label, row.reading))]):
        labelled = [row.is_right for row in rows if row.label == reading]
        read = [row.is_right for row in rows if row.reading == reading]
        if labelled or read:
            scores.append(ClassScore(str(reading), len(labelled), share(labelled), len(read), share(read)))
    return scores


def confusions(rows: Sequence[Row]) -> list[Confusion]:
    """The commonest first."""
    counts = Counter((str(row.label), str(row.reading)) for row in rows if not row.is_right)
    return [Confusion(label, reading, turns) for (label, reading), turns in counts.most_common()]
