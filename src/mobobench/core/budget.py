"""How much one run may evaluate."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from mobobench.core.errors import InputError
from mobobench.core.settings import Count, Settings

MAX_EVALUATIONS = 100_000
INITIAL = 10
_STEPS, _BATCH = 25, 4
# As many as every built-in method takes.
_EVALUATIONS_WITHIN_HOURS = 2500


@dataclass(frozen=True)
class Budget:
    evaluations: int
    initial: int
    batch: int | None = None
    """None if no worker waits for another."""
    cost: float | None = None
    hours: float | None = None
    patience: int | None = None

    @property
    def steps(self) -> int:
        """How often a method is asked for more."""
        return math.ceil((self.evaluations - self.initial) / (self.batch or 1))

    @property
    def deadline(self) -> float:
        """In seconds on the run's clock."""
        return math.inf if self.hours is None else 3600 * self.hours

    def has_run_out(self, seconds: float, cost: float) -> bool:
        """Of time or cost, whatever is left of the evaluations."""
        return seconds >= self.deadline or (self.cost is not None and cost >= self.cost)

    def part(self, share: float) -> Self:
        cost, hours = self.cost and share * self.cost, self.hours and share * self.hours
        return replace(self, evaluations=int(share * self.evaluations), cost=cost, hours=hours)


class BudgetSettings(Settings):
    """How much one run may evaluate: `evaluations`, or else `initial` + `steps` × `batch`."""

    evaluations: Count | None = None
    """How many in all. Without `batch`, a free worker gets the next trial at once."""
    initial: Count = INITIAL
    """The size of the initial design, which all methods share for a seed. With an aim, `occam` shortens one of 10."""
    steps: Count | None = None
    """How often a method is asked for a batch. Without `evaluations` and `hours`, 25."""
    batch: Count | None = None
    """How many it proposes each time, once the last batch has ended. Where `steps` count, 4."""
    cost: Annotated[float, Field(gt=0)] | None = None
    """Start no further evaluation once those that have ended cost this much. Scores use what had ended by then."""
    hours: Annotated[float, Field(gt=0)] | None = None
    """The same for a run's wall time. Alone, it allows 2,500 evaluations."""
    patience: Count | None = None
    """End the search once so many evaluations in a row have not improved the answer. The pick is still checked."""

    def resolved(self) -> Budget:
        evaluations, batch = self.evaluations, self.batch
        if evaluations is None and (self.steps or not self.hours):
            batch = batch or _BATCH
            evaluations = self.initial + (self.steps or _STEPS) * batch
        evaluations = evaluations or _EVALUATIONS_WITHIN_HOURS
        return Budget(evaluations, min(self.initial, evaluations), batch, self.cost, self.hours, self.patience)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.evaluations and self.steps:
            raise InputError("give either 'evaluations' or 'steps', not both.")
        if (evaluations := self.resolved().evaluations) > MAX_EVALUATIONS:
            raise InputError(f"{evaluations:,} evaluations a run are past the limit of {MAX_EVALUATIONS:,}.")
        return self
