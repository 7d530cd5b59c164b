"""What came of one call."""

from dataclasses import dataclass

from turnout.domain.turn import Failure


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    failure: Failure | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    outage: str | None = None
    """Why the provider gave no answer at all. It is fit for a log: no key, and no user's text."""
