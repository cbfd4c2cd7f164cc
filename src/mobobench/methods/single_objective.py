"""The classic methods, which optimize one objective and ignore the others. Their batches believe the mean."""

from typing import Annotated

import numpy as np
from pydantic import Field

from mobobench.acquisition.base import Acquisition
from mobobench.acquisition.bounds import ConfidenceBound, ProbabilityOfImprovement
from mobobench.acquisition.improvement import ExpectedImprovement, ImprovementPerCost
from mobobench.arrays import Array
from mobobench.methods.gp import GpSearcher, TunableGpMethod
from mobobench.objective import Objective
from mobobench.settings import choose
from mobobench.surrogate.model import Model
from mobobench.surrogate.transforms import spread, standardize
from mobobench.task import Budget

NonNegative = Annotated[float, Field(ge=0)]


class _SingleObjective(TunableGpMethod):
    objective: str | None = None
    """The objective to optimize. By default the first."""

    def column(self, objectives: tuple[Objective, ...]) -> int:
        names = [objective.name for objective in objectives]
        return names.index(choose("objective", self.objective, names)) if self.objective else 0

    def check(self, objectives: tuple[Objective, ...], budget: Budget) -> None:
        super().check(objectives, budget)
        self.column(objectives)

    def targets(self, run: GpSearcher) -> Array:
        return self.transform(run.history.scaled[:, [self.column(run.task.objectives)]])


class Ei(_SingleObjective):
    """Expected improvement of one objective."""

    xi: NonNegative = 0.0
    """The least improvement that counts, in standard deviations (in the objective's units for a fixed GP)."""

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        return ExpectedImprovement(targets - self.xi)


class Pi(_SingleObjective):
    """Probability of improvement of one objective."""

    xi: NonNegative = 0.01
    """The least improvement that counts, in standard deviations (in the objective's units for a fixed GP)."""

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        return ProbabilityOfImprovement(targets.min(), self.xi)


class Ucb(_SingleObjective):
    """The optimistic confidence bound of one objective."""

    kappa: NonNegative = 2.576
    """How many standard deviations of optimism. BoTorch's β is its square."""

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        return ConfidenceBound(np.ones(1), self.kappa)


class EiPerSecond(_SingleObjective):
    """Expected improvement of one objective, per unit of predicted cost."""

    def declines(self, objectives: tuple[Objective, ...], cost_objective: int | None) -> str | None:
        if cost_objective is None or len(objectives) < 2:
            return "it needs the cost of an evaluation as an objective, beside the one to improve"
        return None

    def _log_cost(self, run: GpSearcher) -> Array:
        cost = run.history.values[:, [run.task.cost_objective or 0]]
        return np.log(np.maximum(cost, 1e-6 * cost.max(initial=1e-30)))  # A user's table may record a cost of 0.

    def targets(self, run: GpSearcher) -> Array:
        return np.hstack([super().targets(run), standardize(self._log_cost(run))])

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        return ImprovementPerCost(ExpectedImprovement(targets[:, :1]), spread(self._log_cost(run))[0])
