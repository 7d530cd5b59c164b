"""The optional parts of a request, and which to try next when a model or server rejects one."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from turnout.models.structured import Schema

_THINKING_TOKENS = 2_000
_OPTION = re.compile(r"thinking|effort|output_config(?!\.effort)")


@dataclass(frozen=True, slots=True)
class Options:
    thinking: Literal["disabled", "between_tools"] | None = "disabled"
    """With no tools, both mean no thinking. A model takes at most one of them."""
    low_effort: bool = False
    """For a model that always thinks."""
    structured: bool = True

    def parameters(self, max_tokens: int, schema: Schema | None) -> dict[str, Any]:
        found: dict[str, Any] = {"max_tokens": max_tokens + (0 if self.thinking else _THINKING_TOKENS)}
        if self.thinking:
            found["thinking"] = {"type": self.thinking}
        if self.low_effort:
            found["output_config"] = {"effort": "low"}
        if self.structured and schema:
            found.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": schema}
        return found

    def after_rejection(self, complaint: str, has_schema: bool) -> "Options | None":
        """Gives up one option, or is None if none is left.

        The first option that a complaint names is the one at fault. Those after it are its advice.
        """
        named = match[0] if (match := _OPTION.search(complaint)) else None
        if self.thinking and named == "thinking":
            if self.thinking == "disabled" and "between_tools" in complaint:
                return replace(self, thinking="between_tools")
            return replace(self, thinking=None, low_effort="effort" in complaint or "adaptive" in complaint)
        if self.low_effort and named == "effort":
            return replace(self, low_effort=False)
        if self.structured and has_schema:
            return replace(self, structured=False)
        return replace(self, thinking=None, low_effort=False) if self.thinking or self.low_effort else None
