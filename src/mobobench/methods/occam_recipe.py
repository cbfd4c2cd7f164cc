"""What `occam` is made of: expected hypervolume improvement, shaped for tuning models. See docs/methods.md.

It tells two kinds of objective apart. A *resource*, such as time or size, has a logarithm that is nearly a sum of
the parameters' effects. A *quality*, such as an error, may have a long tail of diverged runs.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mobobench.bayes.acquisition.base import Acquisition
from mobobench.bayes.acquisition.boxes import pareto_front
from mobobench.bayes.acquisition.reach import expected_nadir
from mobobench.bayes.acquisition.unwarped import Adjustments, RisingMap, UnwarpedImprovement
from mobobench.bayes.search.batch import Belief
from mobobench.bayes.surrogate.kernel import Kernel
from mobobench.bayes.surrogate.surrogate import Surrogate
from mobobench.bayes.surrogate.transforms import compress_tail, spread, standardize, tame_diverged, warp
from mobobench.core.arrays import Array, Indices
from mobobench.core.observations import Observations
from mobobench.core.task import Task
from mobobench.methods.composition import Composition

_HARMONICS = 4
_QUALITY_MARGIN = 0.5
_PERFECT_SCORES = (0, -1, -100)
"""Minimized: no error, or an accuracy of 1 or of 100%."""


@dataclass(frozen=True)
class Recipe:
    tail: float | None = 0.6
    """A quality's distance d from its best value becomes log(d + tail × the median d)."""
    unwarps: bool = True
    """Whether the hypervolume is measured on the declared scale, and not on the warped one."""
    trend_in_qualities: bool = True
    lengthscale_prior: tuple[float, float] = Kernel.lengthscale_prior
    mutants: int = 768
    foresees_ends: bool = True
    """Whether the reference point leaves room for the front's predicted ends."""
    resource_margin: float = 1.0
    """How far it lies past those in resources, in standard deviations."""
    knows_perfect: bool = True
    """Whether a perfect score that several trials share is taken for a bound."""
    sd_multiplier: float = 1.4
    """At the start. It falls to 1 as the budget is spent."""
    cost_exponent: float = 0.5
    """The score is divided by this power of an evaluation's cost, and by two thirds of that power at the end."""
    front_costs_alike: bool = True
    """Whether all costs up to the front's highest count as that one. If not, the cheapest branch draws the search."""
    rows: int | None = 256
    """How many trials one search sees."""


def compose(recipe: Recipe, task: Task) -> Composition:
    plain = Kernel(task.space, harmonics=_HARMONICS, lengthscale_prior=recipe.lengthscale_prior)
    # Branches lie far apart for the kernel. Through the trend, they share the effects of their common parameters.
    has_trend = _resources(task) | bool(task.space.conditions) | recipe.trend_in_qualities
    kernels = [replace(plain, additive=bool(trend)) for trend in has_trend]
    capacity = min(task.budget.evaluations, recipe.rows or task.budget.evaluations)
    return Composition(
        transform=partial(_targets, recipe, task),
        surrogate=Surrogate(plain, capacity, column_kernels=kernels),
        acquisition=partial(_acquisition, recipe, task),
        refit_growth=1.1,
        mutants=recipe.mutants,
        rows=recipe.rows,
        learns=True,
    )


def _resources(task: Task) -> Indices:
    """The cost, and objectives on a log scale. The first of the others is a quality in any case."""
    resources = np.array([objective.scale == "log" for objective in task.objectives])
    others = [j for j in range(len(resources)) if j != task.cost_objective]
    if resources[others].all():
        resources[others[:1]] = False
    if task.cost_objective is not None:
        resources[task.cost_objective] = True
    return resources


def _targets(recipe: Recipe, task: Task, observed: Observations) -> Array:
    values = tame_diverged(observed.scaled)
    compressed = values if recipe.tail is None else compress_tail(values, recipe.tail)
    # Off a table the search can close in on a smooth optimum, which the kinks of normal scores would blur.
    return np.where(_resources(task), standardize(values), warp(compressed, 0.25 if task.is_table else 0.0))


def _perfect_ties(values: Array) -> Array:
    """By objective, how many trials share the best value if that is a perfect score, and else 1."""
    values = values.round(9)
    best = values.min(axis=0)
    return np.where(np.isin(best, _PERFECT_SCORES), (values == best).sum(axis=0), 1)


def _acquisition(recipe: Recipe, task: Task, belief: Belief) -> Acquisition:
    observed, targets = belief.observed, belief.targets
    values, front = tame_diverged(observed.scaled), pareto_front(belief.acceptable)
    measured = standardize(values) if recipe.unwarps else targets
    ties = _perfect_ties(observed.values) if recipe.knows_perfect else np.ones(values.shape[1])
    warps = list(map(RisingMap.through, values.T, targets.T))
    # The more trials share a perfect score, the less it is worth to pass it.
    unwarps = list(map(RisingMap.through, targets.T, measured.T, 1 / ties**2))

    known = belief.acceptable
    if observed.corners is not None:
        known = np.column_stack([warped(column) for warped, column in zip(warps, observed.corners.T, strict=True)])
    nadir = expected_nadir(front, *belief.predictions()) if recipe.foresees_ends else front.max(axis=0)
    margins = np.where(_resources(task), recipe.resource_margin, _QUALITY_MARGIN)
    reference = nadir + 0.1 * (nadir - front.min(axis=0)) + margins
    for j, objective in enumerate(task.objectives):
        if objective.limit is not None:
            reference[j] = min(reference[j], warps[j](objective.scaled(np.array(objective.bound))))

    cost_exponent = np.zeros(len(task.objectives))
    if (cost := task.cost_objective) is not None and task.objectives[cost].scale == "log":
        cost_exponent[cost] = recipe.cost_exponent * (1 - observed.progress / 3) * spread(values)[cost]
    noise = np.array([gp.hyper.noise for gp in belief.surrogate.gps])
    adjustments = Adjustments(
        sd_multiplier=recipe.sd_multiplier + (1 - recipe.sd_multiplier) * observed.progress,
        # A table's row keeps the luck of its one measurement, and the front is made of the lucky ones.
        added_variance=observed.progress * noise if task.is_table else np.zeros_like(noise),
        cost_exponent=cost_exponent,
        least_cost=np.where(recipe.front_costs_alike, front.max(axis=0), -np.inf),
    )
    return UnwarpedImprovement(known, reference, unwarps, adjustments)
