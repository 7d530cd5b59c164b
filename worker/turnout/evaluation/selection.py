"""Chooses the verdicts that are most worth a label. Pure: verdicts in, the best first out."""

import heapq
import re
from collections.abc import Collection, Iterable, Iterator

from turnout.domain.verdict import Verdict
from turnout.text.clip import clip

_CORRECTED = 1.0
"""Added to a doubt of at most 1, so a corrected verdict comes before any that is as novel."""
_LEAST_DOUBT = 0.01
"""Leaves novelty a say among verdicts that are all sure."""
_COMPARED_CHARS = 500
_WORD = re.compile(r"\w+")


def worth_labelling(
    verdicts: Iterable[Verdict], corrected: Collection[str] = (), labelled: Iterable[Verdict] = ()
) -> Iterator[Verdict]:
    """Each next verdict has the most doubt times novelty, beside those before it and those `labelled`.

    `corrected` holds the ids of verdicts that someone called wrong. Any other turn is left out if its words
    have been seen. Take as many as you need: the work is done as they are asked for.
    """
    seen = [_words(verdict) for verdict in labelled]
    candidates = [verdict for verdict in verdicts if verdict.id in corrected or _is_about_own_words(verdict)]
    doubts = [
        max(1 - each.confidence, _LEAST_DOUBT) + _CORRECTED * (each.id in corrected) for each in candidates
    ]
    # Novelty only falls as more is seen, so it is brought up to date just for the verdict on top.
    heap = [(-doubt, number, 0, 1.0) for number, doubt in enumerate(doubts)]
    heapq.heapify(heap)
    while heap:
        _, number, compared, novelty = heapq.heappop(heap)
        verdict = candidates[number]
        words = _words(verdict)
        if compared == len(seen):
            seen.append(words)
            yield verdict
            continue
        novelty = min(novelty, *(_distance(words, other) for other in seen[compared:]))
        if novelty > 0 or verdict.id in corrected:
            heapq.heappush(heap, (-doubts[number] * novelty, number, len(seen), novelty))


def _is_about_own_words(verdict: Verdict) -> bool:
    """The verdict on an answer to a clarifying question is about the turn that was asked about."""
    report = verdict.clarification
    is_answer = (
        report is not None and bool(report.exchanges) and report.status not in ("cancelled", "superseded")
    )
    return bool(verdict.text.strip()) and not is_answer


def _words(verdict: Verdict) -> frozenset[str]:
    text = clip(verdict.text, _COMPARED_CHARS).casefold()
    return frozenset(_WORD.findall(text) or [text])


def _distance(one: frozenset[str], other: frozenset[str]) -> float:
    """Jaccard's."""
    shared = len(one & other)
    return 1 - shared / (len(one) + len(other) - shared)
