"""A worker's health and metrics, and those of several processes merged.

prometheus-client's multiprocess mode does not fit: it drops the `process_` metrics, cannot remove the lag of
a partition that has moved, and needs a writable folder.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from prometheus_client import Metric
from prometheus_client.samples import Sample

# Every other sample is a count or an amount, and adds up.
_NOT_SUMMED: dict[str, Callable[[float, float], float]] = {
    "turnout_stalled": max,
    "turnout_budget_spent": max,
    "turnout_info": max,
    "turnout_ready": min,
    "turnout_prolog_present": min,
    "process_start_time_seconds": min,
}


@dataclass(frozen=True, slots=True)
class Report:
    ready: bool
    healthy: bool
    metrics: Sequence[Metric] = ()

    def collect(self) -> Sequence[Metric]:
        return self.metrics


def combine(reports: Sequence[Report]) -> Report:
    families: dict[str, Metric] = {}
    samples: dict[str, dict[object, Sample]] = {}
    for family in (family for report in reports for family in report.metrics):
        families.setdefault(family.name, Metric(family.name, family.documentation, family.type))
        merged = samples.setdefault(family.name, {})
        for sample in family.samples:
            key = (sample.name, *sorted(sample.labels.items()))
            if key in merged:
                values = (merged[key].value, sample.value)
                join = _NOT_SUMMED.get(family.name)
                sample = sample._replace(value=join(*values) if join else sum(values))
            merged[key] = sample
    for name, family in families.items():
        family.samples = list(samples[name].values())
    ready, healthy = all(report.ready for report in reports), all(report.healthy for report in reports)
    return Report(ready, healthy, list(families.values()))
