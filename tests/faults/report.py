"""What a run did and found."""

import time
from collections import Counter
from dataclasses import asdict, dataclass, field

from tests.faults.checker import Counts


@dataclass
class Report:
    seed: int
    faults: Counter = field(default_factory=Counter)
    """Those that took effect, by kind."""
    misses: Counter = field(default_factory=Counter)
    exits: list[str] = field(default_factory=list)
    """The causes named by workers that gave up, and were started again."""
    findings: list[str] = field(default_factory=list)
    longest_provider_wait: float = 0.0
    mix: dict[str, int] = field(default_factory=dict)
    """The evidence that slow calls and stops were among the faults."""
    read: Counter = field(default_factory=Counter)
    counts: Counts = field(default_factory=Counts)
    started: float = field(default_factory=time.monotonic)

    @property
    def passed(self):
        return not self.findings and not self.counts.nonzero

    def say(self, text):
        print(f"{time.monotonic() - self.started:7.1f}  {text}", flush=True)

    def find(self, finding):
        self.findings.append(finding)
        self.say(f"FINDING: {finding}")

    def summary(self):
        sections = {
            f"Faults that took effect: {self.faults.total()}": dict(sorted(self.faults.items())),
            "Attempts that missed, and were not counted": self.misses,
            "Workers that exited with a cause": Counter(self.exits),
            "Input": self.read,
            "Slow calls and stops": self.mix,
            "Output": {name.replace("_", " "): count for name, count in asdict(self.counts).items()},
            "Findings": Counter(self.findings),
        }
        lines = []
        for title, rows in sections.items():
            lines += [title, *([f"{count:9,}  {name}" for name, count in rows.items()] or ["     none"])]
        if self.longest_provider_wait:
            lines.append(f"Longest wait while the provider failed: {self.longest_provider_wait:.1f} s")
        seconds = time.monotonic() - self.started
        lines.append(f"{'Passed' if self.passed else 'FAILED'}: seed {self.seed}, {seconds:.0f} s.")
        return "\n".join(lines)
