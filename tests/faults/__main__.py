"""The fault suite: three workers and three brokers under load, seeded faults, and an independent check."""

import argparse
import logging
import signal
import sys
from pathlib import Path

from tests.faults.schedule import ROUND
from tests.faults.suite import Plan, run


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=Plan.seed, help="of the schedule and the load (%(default)s)")
    add("--faults", type=int, default=Plan.faults, help="the least that must take effect (%(default)s)")
    add("--turns", type=int, default=Plan.turns, help="the least user turns to send (%(default)s)")
    add("--minutes", type=float, default=Plan.minutes, help="after which to end anyway, and check")
    add("--rate", type=int, default=Plan.rate, help="user turns a second (%(default)s)")
    add("--brokers", type=int, choices=(1, 3), default=Plan.brokers, help="1 is cheaper, and never fails")
    add("--only", nargs="+", choices=ROUND, default=(), metavar="KIND", help="of: %(choices)s")
    add("--no-transactions", dest="transactions", action="store_false", help="show that the check can fail")
    add("--logs", type=Path, metavar="FOLDER", help="keep the workers' logs there")
    plan = Plan(**vars(parser.parse_args()))
    if plan.rate < 30:
        parser.error("--rate must be 30 or more, so that every partition always has work")

    # The suite's own clients meet the faults too, and would log every retry.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workers are ended too
    report = run(plan)
    print(f"\n{report.summary()}")
    return 0 if report.passed else 1


if __name__ == "__main__":
    sys.exit(main())
