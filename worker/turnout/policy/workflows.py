"""A work type maps to a workflow, and a workflow to its chain of stages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from turnout.domain.kinds import WORK_TYPES
from turnout.domain.verdict import Intent
from turnout.errors import ConfigError
from turnout.reading.grammar.vocabulary import check_name


@dataclass(frozen=True, slots=True)
class Workflows:
    of_work_type: dict[str, str]
    chains: dict[str, list[str]]
    ui_stages: tuple[str, ...]

    @classmethod
    def build(
        cls,
        shipped: Mapping[str, Any],
        workflows: Mapping[str, str],
        stages: Mapping[str, list[str]],
        ui_stages: Sequence[str] | None,
    ) -> Workflows:
        """The shipped tables, with a team's entries laid over them."""
        of_work_type = {**shipped["workflows"], **workflows}
        chains = {**shipped["stages"], **stages}
        for work_type, workflow in of_work_type.items():
            check_name(work_type, WORK_TYPES, "workflows")
            check_name(workflow, chains, f"workflows.{work_type} needs an entry under [stages]")
        for workflow, chain in stages.items():
            check_name(workflow, {*of_work_type.values(), *shipped["stages"]}, "stages")
            if not chain:
                raise ConfigError(f"stages.{workflow} needs at least one stage.")
        for stage in ui_stages or ():
            check_name(stage, sorted({stage for chain in chains.values() for stage in chain}), "ui_stages")
        return cls(of_work_type, chains, tuple(shipped["ui_stages"] if ui_stages is None else ui_stages))

    def plan(self, intent: Intent) -> tuple[str, tuple[str, ...]]:
        """The workflow for an intent, and the stages that apply to it."""
        workflow = self.of_work_type[intent.work_type]
        chain = self.chains[workflow]
        return workflow, tuple([stage for stage in chain if intent.has_ui or stage not in self.ui_stages])
