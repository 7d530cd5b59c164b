"""A correction names a verdict and says how its turn should have been read. It may also confirm it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, cast

import orjson

from turnout.domain.digest import verdict_id
from turnout.domain.kinds import ACTS, ROUTE_OF, ROUTES, Act, Reading, Route
from turnout.domain.turn import Turn
from turnout.domain.verdict import Verdict, reading_of
from turnout.errors import BadTurn, suggestion
from turnout.formats.fields import read_id
from turnout.formats.times import from_milliseconds, read_time, to_milliseconds

Word = TypeVar("Word", bound=str)
Origin = Literal["feedback", "review", "clarification"]
Agreement = Literal["confirmed", "wrong_act", "wrong_work_type"]

_SENT_ORIGINS: tuple[Origin, ...] = ("feedback", "review")
_ACT_OF_ROUTE: Mapping[str, Act] = {route: act for act, route in ROUTE_OF.items()}


class BadCorrection(BadTurn):
    def __init__(self, field: str, message: str) -> None:
        super().__init__("bad_field", message)
        self.field = field


@dataclass(frozen=True, slots=True)
class Decided:
    """What a verdict said, for a reader that does not have it."""

    route: Route
    act: Act
    work_type: str | None

    @classmethod
    def of(cls, verdict: Verdict) -> "Decided":
        return cls(verdict.route, *reading_of(verdict))


@dataclass(frozen=True, slots=True)
class Correction:
    verdict_id: str
    act: Act
    work_type: str | None = None
    """None for a request too, where the sender did not say."""
    by: str | None = None
    source: Origin = "feedback"
    sent_at: str | None = None
    was: Decided | None = None

    @property
    def reading(self) -> Reading:
        return Reading._make((self.act, self.work_type))

    def about(self, verdict: Verdict) -> "Correction":
        """With what the verdict said. A request with no work type keeps the verdict's."""
        was = Decided.of(verdict)
        kept = was.work_type if self.act == "request" else None
        return replace(self, work_type=self.work_type or kept, was=was)

    def agreement(self, was: Decided) -> Agreement:
        if self.act != was.act:
            return "wrong_act"
        return "confirmed" if self.work_type in (None, was.work_type) else "wrong_work_type"


def encode_correction(correction: Correction) -> bytes:
    return orjson.dumps(correction)


def read_correction(fields: Mapping[str, Any], work_types: Collection[str], timestamp_ms: int) -> Correction:
    """Raises BadCorrection. A route may stand for its act, and a work type alone means a request."""
    with _blaming("verdict_id"):
        named = read_id("`verdict_id`", fields.get("verdict_id"))
    if named is None:
        raise BadCorrection("verdict_id", "A correction needs `verdict_id`, which is the verdict's `id`.")
    work_type = _word(fields, "work_type", work_types)
    said = _word(fields, "act", dict.fromkeys((*ACTS, *ROUTES)))
    if said is None and work_type is None:
        raise BadCorrection("act", "A correction needs the right `act` or `work_type`.")
    act = _ACT_OF_ROUTE.get(said, said) if said else "request"
    if work_type is not None and act != "request":
        raise BadCorrection("work_type", f"Only a request has a `work_type`, and this `act` is {act}.")
    with _blaming("by"):
        by = read_id("`by`", fields.get("by"))
    with _blaming("sent_at"):
        # Never later than its arrival, or it would beat every correction until then.
        sent_ms = to_milliseconds(read_time(fields["sent_at"])) if fields.get("sent_at") else timestamp_ms
        sent_at = from_milliseconds(min(sent_ms, timestamp_ms))
    source = _word(fields, "source", _SENT_ORIGINS) or "feedback"
    return Correction(named.strip(), cast(Act, act), work_type, by, source, sent_at, _was(fields.get("was")))


def from_answer(verdict: Verdict) -> Correction | None:
    """For a verdict on an answer that chose an offered reading: a label for the turn that was asked about.

    Any other answer adds words, so what it settles on says nothing about the first turn alone.
    """
    report, asked, reading = verdict.clarification, verdict.inputs.open_clarification, reading_of(verdict)
    if report is None or asked is None or report.status != "settled" or len(report.exchanges) != 1:
        return None
    offered = [Reading(option.act, option.work_type) for option in asked.options]
    if verdict.evidence.tier == "clarifier" or reading not in offered:
        return None
    first = Turn(
        report.request, thread_id=verdict.thread_id, turn_id=report.turn_id, event_source=verdict.event_source
    )
    return Correction(verdict_id(first), *reading, verdict.requester, "clarification", verdict.sent_at)


def _was(fields: object) -> Decided | None:
    if fields is None:
        return None
    if isinstance(fields, Mapping) and fields.get("route") in ROUTES and fields.get("act") in ACTS:
        with _blaming("was"):
            return Decided(fields["route"], fields["act"], read_id("`work_type`", fields.get("work_type")))
    raise BadCorrection("was", "`was` must hold the verdict's `route`, `act` and any `work_type`.")


def _word(fields: Mapping[str, Any], name: str, choices: Collection[Word]) -> Word | None:
    given = fields.get(name)
    if given is None or given == "":
        return None
    spelt = given.strip().lower() if isinstance(given, str) else ""
    for choice in choices:
        if choice.lower() == spelt:
            return choice
    raise BadCorrection(
        name, f"`{name}` must be one of {', '.join(choices)}.{suggestion(spelt[:40], choices)}"
    )


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except BadTurn as error:
        raise BadCorrection(field, str(error)) from None
