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
    warm_up: int = 800
    backlog: int = 4_000
    encoder_warm_up: int = 300
    encoder_backlog: int = 1_000
    """Whatever runs an encoder gets fewer turns, so that it takes about as long."""
    router_warm_up: int = 100
    usual_size: int = 768
    long_backlog: int = 20_000
    arrivals: int = 750
    arrivals_per_second: int = 50
    hook_runs: int = 30
    model_backlog: int = 1_600
    endurance: int = 1_000_000
    many_threads: int = 100_000


FULL = Plan()
QUICK = Plan(
    repeats=1,
    warm_up=300,
    backlog=1_000,
    encoder_warm_up=100,
    encoder_backlog=300,
    router_warm_up=20,
    usual_size=256,
    long_backlog=2_000,
    arrivals=150,
    hook_runs=3,
    model_backlog=640,
    endurance=20_000,
    many_threads=5_000,
)
