"""What a review shows, and what its keys mean. The terminal and the server's page share both."""

from collections.abc import Iterable, Iterator, Mapping
from string import ascii_letters
from typing import NamedTuple

from turnout.domain.kinds import ROUTE_OF, Reading
from turnout.domain.verdict import Verdict, reading_of
from turnout.errors import BadTurn
from turnout.evaluation.selection import worth_labelling
from turnout.feedback.labels import Line, Record, label_of
from turnout.formats.verdicts import decode_verdict

QUIT = "q"


class Item(NamedTuple):
    verdict: Verdict
    record: Record
    proposed: Reading | None
    """The correction's reading, or else the verdict's. None for a request that still needs its work type."""
    is_corrected: bool


def to_review(records: Iterable[Record], labels: Mapping[str, Line]) -> Iterator[Item]:
    """The best first. A correction that was sent is shown again, so that a second person sees it."""
    disputed = {key: line.correction for key, line in labels.items() if _is_disputed(line)}
    by_id = {str(record.get("id")): record for record in records}
    by_id |= {key: line.record for key, line in labels.items()}
    verdicts = list(_verdicts(by_id.values()))
    settled = labels.keys() - disputed.keys()
    waiting = [verdict for verdict in reversed(verdicts) if verdict.id not in settled]
    for verdict in worth_labelling(waiting, disputed, [each for each in verdicts if each.id in settled]):
        proposed: Reading | None = reading_of(verdict)
        if correction := disputed.get(verdict.id):
            proposed = correction.reading if label_of(correction) else None
        yield Item(verdict, by_id[verdict.id], proposed, verdict.id in disputed)


def review_keys(work_types: Iterable[str]) -> dict[str, Reading]:
    """An act has its route's initial. Work types have the digits, and then the letters that are left."""
    acts = {route[0]: Reading(act) for act, route in ROUTE_OF.items() if act != "request"}
    free = (key for key in "1234567890" + ascii_letters if key not in acts and key != QUIT)
    return acts | {
        key: Reading._make(("request", work_type)) for key, work_type in zip(free, work_types, strict=False)
    }


def key_name(reading: Reading) -> str:
    return reading.work_type or ROUTE_OF[reading.act]


def _is_disputed(line: Line) -> bool:
    sent = line.correction
    if sent is None or sent.source != "feedback" or sent.was is None:
        return False
    return sent.agreement(sent.was) != "confirmed"


def _verdicts(records: Iterable[Record]) -> Iterator[Verdict]:
    for record in records:
        try:
            yield decode_verdict(record)
        except BadTurn:
            continue  # a line of the labels file that someone has cut down
