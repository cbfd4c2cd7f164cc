"""A run's trials as arrays, for a surrogate. Trials outside the space are left out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mobobench.core.arrays import Array, Indices
from mobobench.core.objectives import Objective, scaled, within_limits
from mobobench.core.spaces.space import Space


@dataclass(frozen=True, eq=False)
class Observations:
    objectives: tuple[Objective, ...]
    ended: Array
    """The points that were evaluated, in the order in which the method came to know them."""
    succeeded: Indices
    """A mask of `ended`."""
    values: Array
    """Minimized, with a row for each success."""
    violations: Array
    """A row for each success, and a column for each bound of a constraint. At most zero where it is met."""
    pending: Array
    """The points under way."""
    spent: int
    """How much of the budget's evaluations is used, pending ones included."""
    progress: float
    """From 0 after the initial design to 1 at the budget's end."""
    corners: Array | None = None
    """Where these are a part of the trials: points that stand for the whole front, on the declared scales."""
    baseline: Array | None = None
    """The minimized values of the aim's start, once it has ended well."""
    slice: Space | None = None
    """Where parameters are held: the part of the space that is searched."""

    def part(self, rows: Indices) -> "Observations":
        """`rows` are positions in `ended`, in rising order."""
        successes = (np.cumsum(self.succeeded) - 1)[rows[self.succeeded[rows]]]
        results = {"values": self.values[successes], "violations": self.violations[successes]}
        return replace(self, ended=self.ended[rows], succeeded=self.succeeded[rows], **results)

    @cached_property
    def points(self) -> Array:
        """Those that have `values`."""
        return self.ended[self.succeeded]

    @cached_property
    def feasible(self) -> Indices:
        """A slice improves on its own trials, or else the nearest. Against better ones, it would only explore."""
        feasible = np.asarray((self.violations <= 0).all(axis=1))
        if not (self.slice and feasible.any()):
            return feasible
        offsets = self.slice.offsets(self.points)
        return feasible & (offsets == offsets[feasible].min())

    @cached_property
    def acceptable(self) -> Indices:
        """Which of `values` meet the limits and constraints. If none does, all stand in."""
        within = within_limits(self.values, self.objectives) & self.feasible
        return within if within.any() else ~within

    @cached_property
    def scaled(self) -> Array:
        """`values` on each objective's declared scale."""
        return scaled(self.values, self.objectives)
