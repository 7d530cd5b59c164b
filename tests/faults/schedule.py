"""Which faults come, and in what order."""

import random
from functools import partial

from tests.faults import kinds
from tests.support.sabotage import STEPS

_ROLES = ("transaction coordinator", "group coordinator", "state leader")
_REFUSALS = {"429": "rate_limited", "529": "overloaded", "401": "error", "refusal": "refusal"}

# Each kind, and how often it comes in a round of 100. A join or a leave is followed by its opposite.
ROUND = {
    "kill": (kinds.kill, 9),
    **{f"kill after {step}": (partial(kinds.kill, step=step), 5) for step in STEPS},
    "kill in a takeover": (kinds.kill_in_takeover, 4),
    "freeze": (kinds.freeze, 4),
    **{f"freeze after {step}": (partial(kinds.freeze, step=step), 2) for step in STEPS},
    "join": (kinds.join, 6),
    "leave": (kinds.leave, 7),
    **{f"kill the {role}": (partial(kinds.restart_broker, role=role, how="kill"), 2) for role in _ROLES},
    **{f"stop the {role}": (partial(kinds.restart_broker, role=role, how="stop"), 1) for role in _ROLES},
    "all brokers away": (kinds.kill_all_brokers, 1),
    **{
        f"commit: {action}": (partial(kinds.disconnect_commit, action=action), 2)
        for action in ("lose the answer", "lose the request", "delay the request")
    },
    "provider hangs": (partial(kinds.fail_provider, rewrite="hang", clarify="hang", shows_as="timeout"), 1),
    "clarifier hangs": (partial(kinds.fail_provider, rewrite="good", clarify="hang"), 1),
    **{
        f"provider answers {reply}": (
            partial(kinds.fail_provider, rewrite=reply, clarify=reply, shows_as=reason),
            1,
        )
        for reply, reason in _REFUSALS.items()
    },
}
_OF_BROKERS = {name for name in ROUND if name.endswith((*_ROLES, "brokers away"))}
_OPPOSITE = {"join": "leave", "leave": "join"}


def schedule(seed, only=None, brokers=3):
    """Names of faults, without end: round after round, each shuffled. `only` is a round of its own."""
    rng = random.Random(f"schedule {seed}")
    usual = {name: times for name, (_, times) in ROUND.items() if brokers > 1 or name not in _OF_BROKERS}
    while True:
        names = list(only or (name for name, times in usual.items() for _ in range(times)))
        rng.shuffle(names)
        for name in names:
            yield name
            if name in _OPPOSITE:
                yield _OPPOSITE[name]
