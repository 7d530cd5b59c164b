import pytest

from turnout.errors import ConfigError
from turnout.models.breaker import Breaker
from turnout.models.ledger import Ledger, Totals
from turnout.settings.claude import Price


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


async def test_the_ledger_starts_at_zero_and_counts_what_was_sent(api, claude_with):
    claude = claude_with(normalizer_model="claude-haiku-4-5")
    unused = Totals("clarify", "claude-haiku-5-5", 0, 0, 0, 0.0)
    assert claude.ledger.totals() == (Totals("normalize", "claude-haiku-4-5", 0, 0, 0, 0.0), unused)
    api.script("529", "refusal")
    for _ in range(4):
        await claude.rewrite("fix the login", ())
    assert claude.ledger.totals() == (Totals("normalize", "claude-haiku-4-5", 3, 400, 40, 0.0006), unused)


async def test_a_spent_budget_stops_calls_but_not_the_cache(api, claude_with):
    claude = claude_with(hourly_budget_usd=3, prices={"claude-haiku-5-5": {"input": 10_000, "output": 0}})
    found = [(await claude.rewrite(text, ())).normalization for text in ("one", "two", "three", "one")]
    assert found == ["rewritten", "rewritten", "passthrough:budget", "cached"]
    assert claude.ledger.budget_spent
    assert len(api.calls) == 2


def test_the_budget_covers_the_last_sixty_minutes():
    clock = Clock()
    ledger = Ledger({"normalize": "global.anthropic.claude-haiku-4-5-20251001-v1:0"}, {}, 2, clock)
    ledger.record("normalize", 1_000_000, 0)
    clock.now = 1_800
    ledger.record("normalize", 0, 200_000)
    clock.now = 3_599
    assert ledger.budget_spent
    clock.now = 3_601
    assert not ledger.budget_spent
    ledger.record("normalize", 1_000_000, 0)
    assert ledger.budget_spent


def test_a_budget_is_refused_for_a_model_with_no_price():
    with pytest.raises(ConfigError, match="needs the price of local-llama"):
        Ledger({"normalize": "local-llama"}, {}, 1)
    assert not Ledger({"normalize": "local-llama"}, {"local-llama": Price(input=0, output=0)}, 1).budget_spent


def test_an_open_breaker_lets_one_trial_through_after_each_pause():
    clock = Clock()
    breaker = Breaker(2, 10, clock)
    breaker.failed()
    assert breaker.admit()
    breaker.failed()
    assert not breaker.admit()
    for clock.now in (10, 20):
        assert [breaker.admit(), breaker.admit()] == [True, False]
    breaker.succeeded()
    assert [breaker.admit(), breaker.admit()] == [True, True]
