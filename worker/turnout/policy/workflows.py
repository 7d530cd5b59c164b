"""The work types in use. Each maps to a workflow, and a workflow to its chain of stages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from turnout.domain.kinds import ACTION_OF, ACTS, WORK_TYPE_DESCRIPTIONS, WORK_TYPES, Action, WorkType
from turnout.domain.verdict import Intent
from turnout.errors import ConfigError
from turnout.reading.grammar.vocabulary import check_name

TRIAGE = "triage"

_RESERVED = frozenset({*ACTS, TRIAGE, "none"})
_OWN_STAGES = ["execute", "verify"]


@dataclass(frozen=True, slots=True)
class Workflows:
    of_work_type: dict[WorkType, str]
    """Of each type that is switched on."""
    chains: dict[str, list[str]]
    ui_stages: tuple[str, ...]
    actions: dict[WorkType, Action]
    descriptions: dict[WorkType, str]
    """What a model is told of each type that is switched on."""

    @classmethod
    def build(
        cls,
        shipped: Mapping[str, Any],
        work_types: Mapping[WorkType, Mapping[str, Any]],
        workflows: Mapping[str, str],
        stages: Mapping[str, list[str]],
        ui_stages: Sequence[str] | None,
    ) -> Workflows:
        """The shipped tables, with a team's entries laid over them."""
        of_work_type, chains = dict(shipped["workflows"]), dict(shipped["stages"])
        actions, descriptions = dict(ACTION_OF), dict(WORK_TYPE_DESCRIPTIONS)
        for name, given in work_types.items():
            _check_work_type(name, given)
            if name not in WORK_TYPES and name in shipped["stages"]:
                raise ConfigError(f"work_types.{name}: a workflow has that name. Choose another.")
            if given["stages"] or name not in WORK_TYPES:
                of_work_type[name], chains[name] = name, given["stages"] or _OWN_STAGES
            actions[name] = given["action"] or actions.get(name, "execute")
            descriptions[name] = " ".join((given["description"] or descriptions.get(name, name)).split())
        for work_type in workflows:
            check_name(work_type, of_work_type, "workflows")
        for workflow, chain in stages.items():
            check_name(workflow, {*workflows.values(), *chains}, "stages")
            if not chain:
                raise ConfigError(f"stages.{workflow} needs at least one stage.")
        of_work_type |= workflows
        chains |= stages
        for work_type, workflow in of_work_type.items():
            check_name(workflow, chains, f"workflows.{work_type} needs an entry under [stages]")
        for stage in ui_stages or ():
            check_name(stage, sorted({stage for chain in chains.values() for stage in chain}), "ui_stages")
        for name in (name for name, given in work_types.items() if not given["enabled"]):
            del of_work_type[name], descriptions[name]
        if not of_work_type:
            raise ConfigError("work_types switches every type off, so no request could be dispatched.")
        ui = tuple(shipped["ui_stages"] if ui_stages is None else ui_stages)
        return cls(of_work_type, chains, ui, actions, descriptions)

    def plan(self, intent: Intent, *, triage: bool = False) -> tuple[str, tuple[str, ...]]:
        """The workflow for an intent, and the stages that apply to it."""
        workflow = TRIAGE if triage else self.of_work_type[intent.work_type]
        chain = self.chains[workflow]
        stages = [stage for stage in chain if intent.has_ui or stage not in self.ui_stages]
        return workflow, tuple(stages)


def _check_work_type(name: str, given: Mapping[str, Any]) -> None:
    if name in _RESERVED:
        raise ConfigError(f"work_types.{name}: that word has another meaning. Choose another name.")
    if given["stages"] == []:
        raise ConfigError(f"work_types.{name}.stages needs at least one stage.")
    if name not in WORK_TYPES and not given["examples"]:
        check_name(name, WORK_TYPES, f"work_types.{name} has no examples, and as a built-in type")
