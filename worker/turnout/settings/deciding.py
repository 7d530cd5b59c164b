"""Settings that change what a verdict says."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

WorkTypeName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]
Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2_000)]


class RouteCostSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    wrong_route: float = Field(default=1, gt=0)
    work_on_a_question: float = Field(default=4, ge=0)
    work_on_a_stop: float = Field(default=6, ge=0)
    asking: float = Field(default=0.85, gt=0)


class WorkTypeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    description: Sentence | None = None
    examples: list[Sentence] = Field(default=[], max_length=500)
    stages: list[str] | None = None
    action: Literal["modify", "create", "write", "execute", "review", "analyze", "plan"] | None = None
    enabled: bool = True


class DecidingSettings(BaseModel):
    route_costs: RouteCostSettings = Field(
        default=RouteCostSettings(), description="What each mistake costs. The cheapest route is taken."
    )
    min_confidence: float = Field(
        default=0, ge=0, le=1, description="A request, go-ahead or remark under this becomes `clarify`."
    )
    unsure_work_type: Literal["likeliest", "triage", "ask"] = Field(
        default="likeliest", description="What a sure request gets when its workflow is in doubt."
    )
    min_work_confidence: float = Field(
        default=0.5, ge=0, le=1, description="A workflow that is less likely than this is in doubt."
    )
    opinion_reliability: float = Field(
        default=0.75,
        ge=0,
        le=0.99,
        description="How often the normalizer's own reading is taken to be right.",
    )
    agent_names: tuple[str, ...] = Field(
        default=(), description="The agent's names and ids in chat. A turn to anyone else is a note."
    )
    consent_from: Literal["asked", "anyone"] = Field(
        default="asked", description="Who can accept an offer, where turns name their requester."
    )
    slash_commands: dict[str, str] = Field(
        default={}, description="What each slash command means, besides the shipped ones."
    )
    work_types: dict[WorkTypeName, WorkTypeSettings] = Field(
        default={}, max_length=50, description="Your own work types, and changes to the built-in ones."
    )
    questions: Literal["read", "strict"] = Field(
        default="read",
        description="`strict` answers every turn that ends in a question mark, but a stop order.",
    )
    clarifier: Literal["unsure", "gate", "off"] = Field(
        default="unsure", description="When Claude is asked whether a turn is clear."
    )
    compound_dispatch: bool = Field(
        default=False, description="Fill `steps` for a turn that asks for several pieces of work."
    )
    verdict_text: bool = Field(
        default=True, description="`false` keeps what users and the agent wrote out of verdicts."
    )
    agents: tuple[str, ...] = Field(
        default=("claude", "codex", "copilot", "cursor", "aider", "gemini"),
        description="The names that `intent.agent` can take.",
    )
    prolog: Literal["auto", "required", "off"] = Field(
        default="auto", description="`auto` uses the grammar where Prolog is installed, and warns where not."
    )
    scorer: Path | None = Field(
        default=None, description="A scorer from `turnout fit`, in place of the shipped one."
    )
    shadow_scorer: Path | None = Field(
        default=None, description="A scorer to compare with the one in use. It changes no verdict."
    )
    encoder: bool = Field(
        default=True, description="Ask the multilingual encoder where the scorer is unsure."
    )
    vocabulary: dict[str, Any] = Field(
        default={}, description="Words to add to or remove from the shipped ones."
    )
    workflows: dict[str, str] = Field(default={}, description="The workflow of each work type.")
    stages: dict[str, list[str]] = Field(default={}, description="The chain of stages of each workflow.")
    ui_stages: tuple[str, ...] | None = Field(
        default=None, description="Stages that apply only when `has_ui`."
    )

    @property
    def examples(self) -> dict[str, list[str]]:
        """Of each work type that is switched on and has any."""
        return {
            name: each.examples for name, each in self.work_types.items() if each.enabled and each.examples
        }
