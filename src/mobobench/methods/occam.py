"""`occam`: expected hypervolume improvement, shaped for tuning models. docs/methods.md has the ablation.

It tells two kinds of objective apart. A *resource*, such as time or size, has a logarithm that is nearly a sum of
the parameters' effects. A *quality*, such as an error, has a long tail of diverged runs.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from mobobench.acquisition.base import Acquisition
from mobobench.acquisition.boxes import pareto_front
from mobobench.acquisition.unwarped import Attitude, RisingMap, UnwarpedImprovement
from mobobench.arrays import Array, Indices
from mobobench.methods.gp import GpMethod, GpSearcher
from mobobench.surrogate.kernel import Kernel
from mobobench.surrogate.model import Model
from mobobench.surrogate.transforms import compress_tail, spread, standardize, tame_diverged, warp
from mobobench.task import Task


@dataclass(frozen=True)
class Recipe:
    tail: float | None = 0.6
    """A quality's distance d from its best value becomes log(d + tail × the median d)."""
    warp: float = 0.25
    """How far that then moves toward its normal scores."""
    unwarp: float = 1.0
    """How far the hypervolume is measured on the declared scale, and not on the warped one."""
    harmonics: int = 4
    """Terms per ordered parameter in a resource's additive trend."""
    lengthscale_prior: tuple[float, float] = Kernel.lengthscale_prior
    quality_margin: float = 0.5
    resource_margin: float = 6.0
    """How far the reference lies past the front, in standard deviations. With less, the front stays cheap."""
    boldness: float = 1.4
    """What standard deviations are multiplied by at the start. It falls to 1 as the budget is spent."""
    roughness: float = 1.0
    """The share of the fitted noise that counts as a chance to improve at the end. It rises from 0."""
    thrift: float = 0.5
    """The score is divided by this power of an evaluation's cost, and by two thirds of that power at the end."""


def _resources(task: Task) -> Indices:
    """The cost, and objectives on a log scale. The first of the others is a quality in any case."""
    resources = np.array([objective.scale == "log" for objective in task.objectives])
    others = [j for j in range(len(resources)) if j != task.cost_objective]
    if resources[others].all():
        resources[others[:1]] = False
    if task.cost_objective is not None:
        resources[task.cost_objective] = True
    return resources


class Occam(GpMethod):
    """The recommended method: good trade-offs from few evaluations, with no settings to choose."""

    refit_growth: ClassVar[float] = 1.1
    recipe: ClassVar[Recipe] = Recipe()

    def new_model(self, task: Task) -> Model:
        plain = Kernel(task.space, harmonics=self.recipe.harmonics, lengthscale_prior=self.recipe.lengthscale_prior)
        kernels = [replace(plain, additive=bool(resource and plain.harmonics)) for resource in _resources(task)]
        return Model(plain, task.budget.evaluations, column_kernels=kernels)

    def targets(self, run: GpSearcher) -> Array:
        recipe, values = self._recipe_for(run.task), tame_diverged(run.history.scaled)
        compressed = values if recipe.tail is None else compress_tail(values, recipe.tail)
        return np.where(_resources(run.task), standardize(values), warp(compressed, recipe.warp))

    def _recipe_for(self, task: Task) -> Recipe:
        """Off a table the search can close in on a smooth optimum, which kinks of a warp and roughness would blur."""
        return self.recipe if task.space.rows is not None else replace(self.recipe, warp=0.0, roughness=0.0)

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        recipe, task = self._recipe_for(run.task), run.task
        values, warped = tame_diverged(run.history.scaled), self.targets(run)
        measured = recipe.unwarp * standardize(values) + (1 - recipe.unwarp) * warped
        unwarps = [RisingMap.through(*columns) for columns in zip(warped.T, measured.T, strict=True)]

        front = pareto_front(targets)
        margins = np.where(_resources(task), recipe.resource_margin, recipe.quality_margin)
        reference = front.max(axis=0) + 0.1 * np.ptp(front, axis=0) + margins
        for j, objective in enumerate(task.objectives):
            if objective.limit is not None:
                limit = RisingMap.through(values[:, j], warped[:, j])(objective.scaled(np.array(objective.bound)))
                reference[j] = min(reference[j], limit)

        spent = len(run.history.all_points) - task.budget.initial
        progress = min(1.0, max(0.0, spent / (task.budget.steps * task.budget.batch)))
        thrift = np.zeros(len(task.objectives))
        if (cost := task.cost_objective) is not None and task.objectives[cost].scale == "log":
            thrift[cost] = recipe.thrift * (1 - progress / 3) * spread(values)[cost]
        attitude = Attitude(
            boldness=recipe.boldness + (1 - recipe.boldness) * progress,
            roughness=recipe.roughness * progress * np.array([gp.hyper.noise for gp in model.gps]),
            thrift=thrift,
        )
        return UnwarpedImprovement(targets, reference, unwarps, attitude)
