"""The dissertation's methods (Reis 2024), which value a batch as a whole: qEI, qEHVI and qNEHVI."""

import importlib
from typing import ClassVar

import numpy as np

from mobobench.acquisition.base import Acquisition
from mobobench.arrays import Array
from mobobench.methods.gp import GpSearcher, MultiObjectiveMethod, TunableGpMethod
from mobobench.methods.weights import Weights, check_weights, normalized
from mobobench.objective import Objective
from mobobench.surrogate.model import Model
from mobobench.surrogate.transforms import spread
from mobobench.task import Budget


class _JointMethod(TunableGpMethod):
    noisy: ClassVar[bool] = False

    def import_libraries(self) -> None:
        importlib.import_module("mobobench.acquisition.monte_carlo")

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        from mobobench.acquisition.monte_carlo import JointImprovement

        return JointImprovement(model, targets, run.rng, self.noisy)


class Qei(_JointMethod):
    """Batch expected improvement of a weighted sum of the objectives."""

    weights: Weights | None = None
    """One per objective, applied to z-scores of the raw values. By default all is on the first."""

    def check(self, objectives: tuple[Objective, ...], budget: Budget) -> None:
        super().check(objectives, budget)
        check_weights(self.weights, objectives)

    def targets(self, run: GpSearcher) -> Array:
        values = run.history.values
        weights = normalized(self.weights) if self.weights else np.eye(values.shape[1])[0]
        initial = values[: run.task.budget.initial]
        return self.transform((values - initial.mean(axis=0)) / spread(initial) @ weights[:, None])


class Qehvi(_JointMethod, MultiObjectiveMethod):
    """Batch expected hypervolume improvement."""


class Qnehvi(_JointMethod, MultiObjectiveMethod):
    """Batch expected hypervolume improvement over a front that is itself uncertain."""

    noisy: ClassVar[bool] = True
