"""What a method must offer: a spec in the study file, and ask and tell in a run."""

from typing import Protocol

from mobobench.arrays import Array
from mobobench.objective import Objective
from mobobench.settings import Entry
from mobobench.task import Budget, Task


class Searcher(Protocol):
    """A method during one run."""

    fallbacks: int
    """How many points so far were drawn at random because the method could not choose."""

    def ask(self, count: int) -> Array:
        """Up to `count` points to evaluate, shape (count, d). An empty batch ends the run."""

    def tell(self, points: Array, values: Array) -> None:
        """Minimized values, shape (n, m), starting with the initial design. NaN marks a failure."""


class MethodSpec(Entry):
    """A method as the study file gives it."""

    @property
    def seconds_per_evaluation(self) -> float:
        """A rough CPU time in a run of 110 evaluations. It sizes jobs, and what they ask of a cluster."""
        return 0.02

    def seconds(self, budget: Budget) -> float:
        """For a whole run. A step of most methods costs more, the more they have seen."""
        return self.seconds_per_evaluation * budget.evaluations * max(1.0, budget.evaluations / 110)

    def megabytes(self, budget: Budget) -> int:
        """Beyond what the problem needs: room for torch, and for a sweep over a large table."""
        return 700 + min(budget.evaluations, 1300)

    def check(self, objectives: tuple[Objective, ...], budget: Budget) -> None:
        """Raise `InputError` if the options do not fit a problem. The study then stops."""

    def declines(self, objectives: tuple[Objective, ...], cost_objective: int | None) -> str | None:
        """Why the method cannot serve a problem, if so. The study goes on without this pair."""
        return None

    def import_libraries(self) -> None:
        """Import what is slow to import, before the optimizer's clock starts."""

    def start(self, task: Task) -> Searcher:
        raise NotImplementedError
