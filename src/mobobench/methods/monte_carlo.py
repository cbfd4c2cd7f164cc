"""The dissertation's methods (Reis 2024), which value a batch as a whole: qEI, qEHVI and qNEHVI."""

import importlib
from typing import ClassVar, Literal

import numpy as np

from mobobench.acquisition.base import Acquisition
from mobobench.acquisition.monte_carlo import JointImprovement
from mobobench.arrays import Array
from mobobench.errors import InputError
from mobobench.methods.gp import GpSearcher, MultiObjectiveMethod, TunableGpMethod
from mobobench.methods.weights import Weights, check_weights, normalized
from mobobench.objective import Objective
from mobobench.surrogate.model import Model
from mobobench.surrogate.transforms import spread
from mobobench.task import Budget

MAX_SNAPPED_BATCH = 6


class _JointMethod(TunableGpMethod):
    noisy: ClassVar[bool] = False

    search: Literal["exact", "snap"] = "exact"
    """`snap` is the dissertation's slow way: gradient search, then the nearest row, with repeats allowed."""

    @property
    def seconds_per_evaluation(self) -> float:
        return 2.0 if self.search == "snap" else super().seconds_per_evaluation

    def check(self, objectives: tuple[Objective, ...], budget: Budget) -> None:
        super().check(objectives, budget)
        if self.search == "snap" and budget.batch > MAX_SNAPPED_BATCH:
            raise InputError(
                f"search: snap takes batches of up to {MAX_SNAPPED_BATCH}, not {budget.batch}, since BoTorch's "
                "memory can double with each further point. Use search: exact."
            )

    def import_libraries(self) -> None:
        if self.search == "snap":
            importlib.import_module("mobobench.search.snapping")

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        return JointImprovement(model, targets, run.rng, self.noisy)

    def propose(self, run: GpSearcher) -> None:
        if self.search == "exact":
            return super().propose(run)
        from mobobench.search.snapping import snapped_batch

        targets = self.targets(run)
        for point in snapped_batch(run.model(targets), targets, self.noisy, run.batch.size, run.rng):
            run.batch.take(point)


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
