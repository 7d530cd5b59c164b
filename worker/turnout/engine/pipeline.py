"""Decides one turn against a thread that is given. The sequencer drives it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from turnout.domain.thread import NEW_THREAD, ContextTurn, Offer, Thread
from turnout.domain.turn import OFF, SKIPPED, Assessment, Rewrite, Turn
from turnout.domain.verdict import Decision, NeedsAssessment, Verdict, reading_of
from turnout.engine.loading import load_grammar, load_reader, load_rules, load_workflows
from turnout.errors import ConfigError
from turnout.policy.decide import decide
from turnout.policy.guards import is_blank
from turnout.policy.read_turn import ReadTurn
from turnout.policy.rules import Rules
from turnout.policy.stop import is_plain_stop
from turnout.reading.early_exit import may_be_stop
from turnout.reading.grammar.parser import Parser
from turnout.reading.opinions import scorer_opinions
from turnout.reading.reader import Recorded
from turnout.reading.scorer import Scorer
from turnout.settings import Settings
from turnout.text.clip import clip
from turnout.text.own_words import OwnWords, mentioned, own_words

if TYPE_CHECKING:
    from turnout.models.client import Claude

Skip = Literal["ignored", "duplicate"]
ShadowDifference = Literal["none", "reading", "route"]


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one turn of any role."""

    turn: Turn
    verdict: Verdict | None = None
    thread: Thread | None = None
    """The thread's next state; None where it is unchanged, or the turn has no thread."""
    skipped: Skip | None = None
    shadow: ShadowDifference | None = None
    """In what the shadow scorer's verdict differs, if there is one."""


class Pipeline:
    def __init__(self, settings: Settings, claude: Claude | None = None, rules: Rules | None = None) -> None:
        """Without `claude` no model is called. Raises ConfigError for settings that cannot work."""
        self.settings = settings
        self.claude = claude
        self.rules = rules or load_rules(settings)
        grammar, self.prolog_problem = load_grammar(settings, self.rules.vocabulary)
        self.parser = Parser(self.rules.vocabulary, grammar)
        self.reader = load_reader(settings, self.rules)
        self._shadow = None
        if settings.shadow_scorer:
            candidate = settings.model_copy(update={"scorer": settings.shadow_scorer, "shadow_scorer": None})
            self._shadow = self._sibling(candidate, load_rules(candidate))

    def _sibling(self, settings: Settings, rules: Rules) -> Pipeline:
        """One with another scorer and no model, which shares this one's parses and encoder results."""
        other = Pipeline(settings, rules=rules)
        other.parser, other.reader.recent = self.parser, self.reader.recent
        return other

    def with_scorer(self, scorer: Scorer) -> Pipeline:
        return self._sibling(self.settings, replace(self.rules, scorer=scorer))

    @classmethod
    def connect(cls, settings: Settings) -> Pipeline:
        """A pipeline with the provider that the settings and the SDK's variables configure, if any."""
        from turnout.models.client import connect

        claude = connect(settings, load_workflows(settings).descriptions)
        check_gate(settings, claude)
        return cls(settings, claude)

    @property
    def has_prolog(self) -> bool:
        return self.prolog_problem is None

    def own_words(self, turn: Turn, thread: Thread = NEW_THREAD) -> OwnWords:
        text, names = clip(turn.text), self.settings.agent_names
        own = own_words(text, names)
        if own.to_agent and not names:
            # With no names set a mention is taken for the agent's, unless it is of a person who has spoken.
            people = {it.requester for it in thread.context if it.role == "user"}
            people |= {it.requester for it in thread.participants if it.has_spoken}
            if (addressees := mentioned(text)) and people.issuperset(addressees):
                return replace(own, addressees=addressees, to_agent=False)
        return own

    def read(
        self, turn: Turn, thread: Thread, rewrite: Rewrite = OFF, recorded: Recorded | None = None
    ) -> ReadTurn:
        """What was `recorded` stands in for the encoder."""
        own = self.own_words(turn, thread)
        parse = self.parser.parse_turn(
            own.text, thread.context, rewrite.text, thread.clarification_for(turn.requester)
        )
        opinions = self.reader.read(parse, thread.context, recorded)
        return ReadTurn(turn, own, thread.offer_for(turn.requester), rewrite, parse, opinions)

    def decide(
        self,
        turn: Turn,
        thread: Thread,
        rewrite: Rewrite = OFF,
        assessment: Assessment | None = None,
        *,
        overdue: bool = False,
        recorded: Recorded | None = None,
    ) -> Decision:
        """Decide a user turn from what is given, with no model call."""
        read = self.read(turn, thread, rewrite, recorded)
        decision = decide(read, thread, assessment, rules=self.rules, overdue=overdue)
        assert isinstance(decision, Decision)
        return decision

    def is_stop(self, turn: Turn, thread: Thread) -> bool:
        """Whether the turn orders a stop. It calls no model, and asks the encoder about few turns."""
        if turn.role != "user":
            return False
        own = self.own_words(turn, thread)
        parse = self.parser.parse_turn(own.text, thread.context)
        scored = scorer_opinions(parse, thread.context, self.rules.scorer).of_turn
        if own.command is None and not may_be_stop(scored, parse.raw):
            return False
        return self.decide(turn, thread).verdict.route == "stop"

    def wants_rewrite(self, turn: Turn) -> bool:
        own = self.own_words(turn)
        if own.is_to_another or (own.command and self.rules.slash_commands.get(own.command, True)):
            return False
        text = self.parser.parse(own.text)
        return not (is_blank(text) or is_plain_stop(text))

    async def rewrite(self, turn: Turn, context: Sequence[ContextTurn]) -> Rewrite:
        if self.claude is None:
            return OFF
        if not self.wants_rewrite(turn):
            return SKIPPED
        return await self.claude.rewrite(self.own_words(turn).text, context)

    def recorded_rewrite(self, turn: Turn, context: Sequence[ContextTurn], reply: str | None) -> Rewrite:
        """Take `reply` as the model's, under the same checks."""
        from turnout.models.accept import accept_rewrite

        if not self.wants_rewrite(turn):
            return SKIPPED
        if reply is None:
            return Rewrite.passthrough("missing")
        limit, work_types = self.settings.normalizer_max_chars, self.rules.workflows.descriptions
        return accept_rewrite(reply, self.own_words(turn).text, context, limit, work_types)

    def attempt(
        self, turn: Turn, thread: Thread, rewrite: Rewrite, *, overdue: bool = False
    ) -> Decision | NeedsAssessment:
        """Decide a user turn, unless there is a clarifier and the turn needs it."""
        read, can_assess = self.read(turn, thread, rewrite), self.claude is not None
        return decide(read, thread, rules=self.rules, overdue=overdue, can_assess=can_assess)

    def step(self, turn: Turn, thread: Thread, rewrite: Rewrite = OFF, *, overdue: bool = False) -> Outcome:
        """Take a turn of any role, with no model call."""
        return undecided(turn, thread) or self.outcome(
            turn, thread, self.decide(turn, thread, rewrite, overdue=overdue)
        )

    def outcome(self, turn: Turn, before: Thread, decision: Decision) -> Outcome:
        verdict, shadow = decision.verdict, self._shadow
        differs = _difference(verdict, shadow.decide_like(turn, before, verdict)) if shadow else None
        return Outcome(turn, verdict, None if turn.thread_id is None else decision.thread, shadow=differs)

    def decide_like(
        self, turn: Turn, thread: Thread, verdict: Verdict, recorded: Recorded | None = None
    ) -> Verdict:
        """Decide a turn again, with the model's replies that `verdict` holds, and who spoke to whom."""
        inputs = verdict.inputs
        rewrite = Rewrite.recorded(verdict.normalized_text, verdict.normalization, inputs.model_opinion)
        read = self.read(turn, thread, rewrite, recorded)._replace(offer=inputs.offer or Offer(thread.offer))
        if inputs.addressees != read.own.addressees and not self.settings.agent_names:
            read = read._replace(
                own=replace(read.own, addressees=inputs.addressees, to_agent=not inputs.addressees)
            )
        decision = decide(read, thread, inputs.assessment, rules=self.rules, overdue=inputs.overdue)
        assert isinstance(decision, Decision)
        return decision.verdict

    def clear_caches(self) -> None:
        """Drop what is remembered of anyone's text."""
        self.parser.clear_cache()
        self.reader.recent.clear()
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


def _difference(live: Verdict, shadow: Verdict) -> ShadowDifference:
    if shadow.route != live.route:
        return "route"
    return "none" if reading_of(shadow) == reading_of(live) else "reading"
