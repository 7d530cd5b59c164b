"""Settings that change what a verdict says."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field


class DecidingSettings(BaseModel):
    min_confidence: float = Field(
        default=0.55, ge=0, le=1, description="A request, go-ahead or remark under this becomes `clarify`."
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
    encoder: bool = Field(
        default=False, description="Ask MiniLM too where the scorer is unsure. Needs the `encoder` extra."
    )
    vocabulary: dict[str, Any] = Field(
        default={}, description="Words to add to or remove from the shipped ones."
    )
    workflows: dict[str, str] = Field(default={}, description="The workflow of each work type.")
    stages: dict[str, list[str]] = Field(default={}, description="The chain of stages of each workflow.")
    ui_stages: tuple[str, ...] | None = Field(
        default=None, description="Stages that apply only when `has_ui`."
    )
