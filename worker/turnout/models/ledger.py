"""Counts calls, tokens and dollars, and knows when the last hour's budget is spent."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, get_args

from turnout.errors import ConfigError
from turnout.settings.claude import Price

Purpose = Literal["normalize", "clarify"]
PURPOSES: tuple[Purpose, ...] = get_args(Purpose)

LIST_PRICES: Mapping[str, Price] = {
    "claude-haiku-4-5": Price(input=1, output=5),
    "claude-haiku-5-5": Price(input=0.1, output=0.5),
    "claude-sonnet-5-5": Price(input=2, output=10),
    "claude-opus-5-5": Price(input=4, output=20),
}

_HOUR = 3_600
_FREE = Price(input=0, output=0)


@dataclass(frozen=True, slots=True)
class Totals:
    purpose: Purpose
    model: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0


class Ledger:
    def __init__(
        self,
        models: Mapping[Purpose, str],
        prices: Mapping[str, Price],
        hourly_budget_usd: float | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._budget = hourly_budget_usd
        self._clock = clock
        self._prices = {purpose: self._price(model, prices) for purpose, model in models.items()}
        self._totals = {purpose: Totals(purpose, model) for purpose, model in models.items()}
        self._spent = 0.0
        self._spent_before: deque[tuple[int, float]] = deque(maxlen=_HOUR + 1)
        """Each recent second that had a call, with what had been spent until then."""

    def totals(self) -> tuple[Totals, ...]:
        """One row for each purpose, since start-up."""
        return tuple(self._totals.values())

    @property
    def budget_spent(self) -> bool:
        if self._budget is None:
            return False
        recent, hour_ago = self._spent_before, self._clock() - _HOUR
        while recent and recent[0][0] < hour_ago:
            recent.popleft()
        return (self._spent - recent[0][1] if recent else 0) >= self._budget

    def record(self, purpose: Purpose, input_tokens: int, output_tokens: int) -> None:
        price, row = self._prices[purpose], self._totals[purpose]
        cost = (input_tokens * price.input + output_tokens * price.output) / 1e6
        self._totals[purpose] = replace(
            row,
            calls=row.calls + 1,
            input_tokens=row.input_tokens + input_tokens,
            output_tokens=row.output_tokens + output_tokens,
            cost_usd=row.cost_usd + cost,
        )
        second = int(self._clock())
        if not self._spent_before or self._spent_before[-1][0] != second:
            self._spent_before.append((second, self._spent))
        self._spent += cost

    def _price(self, model: str, prices: Mapping[str, Price]) -> Price:
        """Bedrock and Vertex wrap a model's name in a region and a date, so the longest name inside wins."""
        for table in (prices, LIST_PRICES):
            if names := [name for name in table if name in model]:
                return table[max(names, key=len)]
        if self._budget is not None:
            raise ConfigError(
                f"hourly_budget_usd needs the price of {model}. Under [prices], add "
                f'"{model}" = {{ input = ..., output = ... }}, in dollars for a million tokens.'
            )
        return _FREE
