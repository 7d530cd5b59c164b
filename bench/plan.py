"""How large each measure is."""

from dataclasses import dataclass

PARTITIONS = 4
THREADS = 256
COMMIT_SECONDS = 0.5
"""What Turnout does by default while it is behind; the peers are set to match."""


@dataclass(frozen=True)
class Plan:
    """Counts are of users' turns."""

    repeats: int = 3
    warm_up: int = 4_000
    backlog: int = 20_000
    router_backlog: int = 4_000
    """The embedding router gets only the start of the backlog, or it would take minutes."""
    router_warm_up: int = 200
    usual_size: int = 4_096
    arrivals: int = 750
    arrivals_per_second: int = 50
    hook_runs: int = 30
    model_backlog: int = 1_600
    endurance: int = 1_000_000
    many_threads: int = 100_000


FULL = Plan()
QUICK = Plan(
    repeats=1,
    warm_up=500,
    backlog=3_000,
    router_backlog=500,
    router_warm_up=50,
    usual_size=512,
    arrivals=150,
    hook_runs=3,
    model_backlog=640,
    endurance=20_000,
    many_threads=5_000,
)
