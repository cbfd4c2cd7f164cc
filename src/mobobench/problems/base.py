"""What a problem must offer: a spec in the study file, and evaluations in a job."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from mobobench.arrays import Array
from mobobench.objective import Objective
from mobobench.settings import Entry
from mobobench.space import Space


@dataclass(frozen=True)
class Outcome:
    """The result of one evaluation, in the user's units."""

    values: Sequence[float] | None
    """One per objective, or None if the evaluation failed."""
    cost: float | None = None
    true_values: Sequence[float] | None = None
    """What `values` would be without noise, where the two differ."""
    reason: str | None = None
    """Why it failed."""


class Problem(Protocol):
    @property
    def space(self) -> Space: ...

    @property
    def true_values(self) -> Array | None:
        """The objectives of every row of `space`, where they are known. Only scoring reads them."""

    def evaluate(self, points: Array, seed: int) -> list[Outcome]: ...


class ProblemSpec(Entry):
    """A problem as the study file gives it."""

    @property
    def targets(self) -> tuple[Objective, ...]:
        """The objectives in full."""
        raise NotImplementedError

    @property
    def cost_objective(self) -> int | None:
        """The objective, if any, that is also what an evaluation costs."""
        return None

    def prepare(self, folder: Path) -> None:
        """Check the problem's data, and put what `load` needs in `folder`. Runs once per study."""

    def load(self, folder: Path) -> Problem:
        raise NotImplementedError
