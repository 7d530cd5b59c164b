"""What came of one call."""

from collections.abc import Iterable
from dataclasses import dataclass

from turnout.domain.turn import Failure
from turnout.models.grounding import content_words
from turnout.models.structured import printable
from turnout.text.clip import shorten
from turnout.text.secrets import mask_secrets

_MAX_EXPLANATION_CHARS = 400


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    failure: Failure | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    outage: str | None = None
    """Why the provider gave no answer at all. It is fit for a log: no key, and no user's text."""
    explanation: str = ""
    """The server's own words on a request that it rejected. They may quote the request."""

    def outage_for_log(self, users_words: Iterable[str]) -> str:
        """The outage, with the explanation unless any word of it may be the user's."""
        said = shorten(printable(self.explanation), _MAX_EXPLANATION_CHARS)
        typed = " ".join(users_words).casefold()
        # Escapes and other scripts could hide a quotation from the comparison.
        may_quote = not said.isascii() or "\\" in said or any(word in typed for word in content_words(said))
        return (
            f"{self.outage}: {mask_secrets(said).rstrip('.')}" if said and not may_quote else str(self.outage)
        )
