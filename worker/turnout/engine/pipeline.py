"""Decides one turn against a thread that is given. The sequencer drives it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from turnout.domain.thread import ContextTurn, Thread
from turnout.domain.turn import OFF, SKIPPED, Assessment, Rewrite, Turn
from turnout.domain.verdict import Decision, NeedsAssessment, Verdict
from turnout.engine.loading import load_grammar, load_rules
from turnout.errors import ConfigError
from turnout.policy.decide import decide
from turnout.policy.guards import needs_no_rewrite
from turnout.policy.ranking import wants_second_opinion
from turnout.policy.rules import Rules
from turnout.reading.encoder import shipped_encoder
from turnout.reading.grammar.clauses import Parse
from turnout.reading.grammar.halting import is_stop_order
from turnout.reading.grammar.parser import Parser
from turnout.reading.opinion import Opinion
from turnout.settings import Settings
from turnout.text.clip import clip

if TYPE_CHECKING:
    from turnout.models.client import Claude

Skip = Literal["ignored", "duplicate"]


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one turn of any role."""

    turn: Turn
    verdict: Verdict | None = None
    thread: Thread | None = None
    """The thread's next state; None where it is unchanged, or the turn has no thread."""
    skipped: Skip | None = None


class Pipeline:
    def __init__(self, settings: Settings, claude: Claude | None = None, rules: Rules | None = None) -> None:
        """Without `claude` no model is called. Raises ConfigError for settings that cannot work."""
        self.settings = settings
        self.claude = claude
        self.rules = rules or load_rules(settings)
        self._grammar, self.prolog_problem = load_grammar(settings, self.rules.vocabulary)
        self.parser = Parser(self.rules.vocabulary, self._grammar)
        self._encoder = shipped_encoder() if settings.encoder else None

    @classmethod
    def connect(cls, settings: Settings) -> Pipeline:
        """A pipeline with the provider that the settings and the SDK's variables configure, if any."""
        from turnout.models.client import connect

        claude = connect(settings)
        check_gate(settings, claude)
        return cls(settings, claude)

    @property
    def has_prolog(self) -> bool:
        return self.prolog_problem is None

    def parse(
        self, turn: Turn, thread: Thread, rewrite: Rewrite = OFF, second_opinion: Opinion | None = None
    ) -> Parse:
        """A `second_opinion` that was recorded stands in for the encoder's."""
        parse = self.parser.parse_turn(turn, thread, rewrite)
        if not second_opinion and self._encoder and wants_second_opinion(parse, thread.context, self.rules):
            second_opinion = self._encoder(rewrite.text or parse.raw.said)
        return replace(parse, second_opinion=second_opinion) if second_opinion else parse

    def decide(
        self,
        turn: Turn,
        thread: Thread,
        rewrite: Rewrite = OFF,
        assessment: Assessment | None = None,
        *,
        overdue: bool = False,
        second_opinion: Opinion | None = None,
    ) -> Decision:
        """Decide a user turn from what is given, with no model call."""
        parse = self.parse(turn, thread, rewrite, second_opinion)
        decision = decide(turn, thread, rewrite, parse, assessment, rules=self.rules, overdue=overdue)
        assert isinstance(decision, Decision)
        return decision

    def is_stop(self, turn: Turn, thread: Thread) -> bool:
        """Whether the turn orders a stop. Quick, and calls no model."""
        return turn.role == "user" and is_stop_order(self.parser.parse(clip(turn.text)))

    def wants_rewrite(self, turn: Turn) -> bool:
        return not needs_no_rewrite(self.parser.parse(clip(turn.text)))

    async def rewrite(self, turn: Turn, context: Sequence[ContextTurn]) -> Rewrite:
        if self.claude is None:
            return OFF
        if not self.wants_rewrite(turn):
            return SKIPPED
        return await self.claude.rewrite(clip(turn.text), context)

    def recorded_rewrite(self, turn: Turn, context: Sequence[ContextTurn], reply: str | None) -> Rewrite:
        """Take `reply` as the model's, under the same checks."""
        from turnout.models.accept import accept_rewrite

        if not self.wants_rewrite(turn):
            return SKIPPED
        if reply is None:
            return Rewrite.passthrough("missing")
        return accept_rewrite(reply, clip(turn.text), context, self.settings.normalizer_max_chars)

    def attempt(
        self, turn: Turn, thread: Thread, rewrite: Rewrite, *, overdue: bool = False
    ) -> Decision | NeedsAssessment:
        """Decide a user turn, unless there is a clarifier and the turn needs it."""
        parse = self.parse(turn, thread, rewrite)
        can_assess = self.claude is not None
        return decide(turn, thread, rewrite, parse, rules=self.rules, overdue=overdue, can_assess=can_assess)

    def step(self, turn: Turn, thread: Thread, rewrite: Rewrite = OFF, *, overdue: bool = False) -> Outcome:
        """Take a turn of any role, with no model call."""
        return undecided(turn, thread) or decided(turn, self.decide(turn, thread, rewrite, overdue=overdue))

    def clear_caches(self) -> None:
        """Drop what is remembered of anyone's text."""
        self.parser = Parser(self.rules.vocabulary, self._grammar)
        if self.claude is not None:
            self.claude.clear_caches()

    async def aclose(self) -> None:
        if self.claude is not None:
            await self.claude.aclose()


def check_gate(settings: Settings, claude: Claude | None, remedy: str = "set ANTHROPIC_API_KEY") -> None:
    """Raises ConfigError where the gate would hold every request, for want of a model to release it."""
    if claude is None and settings.clarifier == "gate":
        raise ConfigError(
            f'clarifier = "gate" releases no request without a model: {remedy}, or use clarifier = "unsure".'
        )


def undecided(turn: Turn, thread: Thread) -> Outcome | None:
    """The outcome of a turn that gets no verdict; None for one that does."""
    if turn.role not in ("user", "assistant"):
        return Outcome(turn, skipped="ignored")
    if thread.has_seen(turn):
        return Outcome(turn, skipped="duplicate")
    if turn.role == "assistant":
        return Outcome(turn, thread=None if turn.thread_id is None else thread.after(turn))
    return None


def decided(turn: Turn, decision: Decision) -> Outcome:
    return Outcome(turn, decision.verdict, None if turn.thread_id is None else decision.thread)
