"""The aim of a search for one model: keep some objectives within a tolerance, and lower the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from mobobench.core.arrays import Array
from mobobench.core.basis import Basis
from mobobench.core.errors import InputError
from mobobench.core.objectives import Objective
from mobobench.core.values import Configuration, stands_for

Wanted = Literal["cheapest", "front"]
SMALLEST_BUDGET = 15


@dataclass(frozen=True)
class Aim:
    objectives: tuple[Objective, ...]
    start: Configuration | None = None
    """Today's model. Without one, a tolerance counts from the best found."""
    basis: Basis = field(default_factory=Basis)

    @classmethod
    def of(
        cls, objectives: Sequence[Objective], starts: Sequence[Configuration], wanted: Wanted | None, implied: bool
    ) -> Self | None:
        """None for the whole front. Where it is `implied`, a start or a limit on the first objective is enough."""
        tolerant = [objective.name for objective in objectives if objective.tolerance is not None]
        if len(tolerant) == len(objectives):
            raise InputError("every objective has a tolerance, so none is left to lower. Take it off the costs.")
        has_bar = bool(tolerant or starts or objectives[0].limit is not None)
        if wanted == "cheapest" and (len(objectives) == 1 or not has_bar):
            raise InputError("aim: cheapest needs two objectives, and a start, a tolerance or a limit on the first.")
        if wanted == "front" or len(objectives) == 1 or not (tolerant or (has_bar and (wanted or implied))):
            return None
        return cls(tuple(objectives), starts[0] if starts else None)

    def is_start(self, configuration: Configuration) -> bool:
        """The start may give values for inactive parameters too, and 1 for 1.0."""
        start = self.start
        return start is not None and all(stands_for(value, start.get(name)) for name, value in configuration.items())

    @property
    def costs(self) -> list[int]:
        """The positions of the objectives to lower. The first is one only if all others have a tolerance."""
        return [j for j, objective in enumerate(self.objectives) if j and objective.tolerance is None] or [0]

    @property
    def kept(self) -> list[int]:
        return [j for j in range(len(self.objectives)) if j not in self.costs]

    @property
    def compared(self) -> list[int]:
        """Those of `kept` that count from the baseline. The others have a limit alone."""
        return [j for j in self.kept if self.objectives[j].tolerance is not None or self.objectives[j].limit is None]

    def bars(self, baseline: Array) -> Array:
        """The worst acceptable values, minimized as `baseline` is. A cost has its limit, or none."""
        bars = np.array([objective.bound for objective in self.objectives])
        for j in self.compared:
            bars[j] = min(bars[j], baseline[j] + self.objectives[j].allowance(baseline[j]))
        return bars

    def log_costs(self, values: Array) -> Array:
        """From rows of minimized values, a column for each cost: its logarithm, or if it has none, a standard score."""
        columns = []
        for j in self.costs:
            sign, column = self.objectives[j].sign, values[:, j]
            has_logarithm = (sign * column > 0).all()
            columns.append(sign * np.log(sign * column) if has_logarithm else column / (np.std(column) or 1.0))
        return np.column_stack(columns)

    def log_cost(self, values: Array) -> Array:
        """One number for each row: halving any one cost counts the same."""
        return self.log_costs(values).mean(axis=1)


def check_budget(aim: Aim | None, evaluations: int) -> None:
    """A tolerance asks for a verdict. A start alone does not."""
    if aim and evaluations < SMALLEST_BUDGET and any(objective.tolerance is not None for objective in aim.objectives):
        raise InputError(
            f"{evaluations} evaluations are too few to search and check a tolerance. Give {SMALLEST_BUDGET} or more."
        )
