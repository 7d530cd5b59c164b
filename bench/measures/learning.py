"""How many of a team's errors its labels remove, when `review` chooses them and when chance does.

The team is the people whom the encoder was not trained on, and it starts from a scorer that has not met them.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from bench import ROOT
from bench.figures import Figure
from bench.rig import Rig
from turnout.domain.verdict import reading_of
from turnout.engine.pipeline import Pipeline
from turnout.errors import TurnoutError
from turnout.evaluation.labelled import Example, read_examples
from turnout.evaluation.selection import worth_labelling
from turnout.settings import Settings
from turnout.training.candidate import fit_candidate
from turnout.training.splits import hold_out

_LABELS = (50, 100, 200)
_TESTED_SHARE = 0.4


async def measure(rig: Rig) -> list[Figure]:
    files = dict.fromkeys(path.resolve() for path in (*rig.files, *sorted(ROOT.glob("training/*.jsonl"))))
    others, team = hold_out(read_examples(*files))
    if not team:
        raise TurnoutError("The learning curve needs real turns: pass the corpus as --turns.")
    shipped = Pipeline(Settings(clarifier="off"))
    start = shipped.with_scorer(fit_candidate(others, shipped, 2, from_scratch=True).scorer)
    return curve(team, start, rig.plan.repeats)


def curve(team: Sequence[Example], start: Pipeline, repeats: int) -> list[Figure]:
    removed: dict[tuple[str, int], list[float]] = defaultdict(list)
    for repeat in range(repeats):
        chance = random.Random(repeat)
        threads = sorted({each.turn.thread_id or "" for each in team})
        later = set(chance.sample(threads, round(_TESTED_SHARE * len(threads))))
        tested = [each for each in team if each.turn.thread_id in later]
        pool = [each for each in team if each.turn.thread_id not in later]
        verdicts = [start.decide(each.turn, each.thread).verdict for each in pool]
        by_id = {verdict.id: each for verdict, each in zip(verdicts, pool, strict=True)}
        orders = {
            "review": [by_id[verdict.id] for verdict in islice(worth_labelling(verdicts), _LABELS[-1])],
            "random": chance.sample(pool, len(pool)),
        }
        before = _errors(start, tested)
        for name, order in orders.items():
            for count in _LABELS:
                after = _errors(start.with_scorer(fit_candidate(order[:count], start, 0).scorer), tested)
                removed[name, count].append(100 * (1 - after / before))
    return [
        Figure(
            f"Errors removed by {count} labels, {name}",
            shares,
            "%",
            20 if (name, count) == ("review", 200) else None,
        )
        for (name, count), shares in removed.items()
    ]


def _errors(pipeline: Pipeline, examples: Sequence[Example]) -> int:
    verdicts = (pipeline.decide(each.turn, each.thread).verdict for each in examples)
    return sum(
        reading_of(verdict) not in each.label.readings
        for verdict, each in zip(verdicts, examples, strict=True)
    )
