"""Methods that turn several objectives into one: SUCB, ParEGO and qNParEGO."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from mobobench.acquisition.base import Acquisition
from mobobench.acquisition.bounds import ConfidenceBound, ProbabilityOfImprovement
from mobobench.acquisition.chebyshev import NoisyChebyshevImprovement, chebyshev, lattice_weights
from mobobench.acquisition.improvement import ExpectedImprovement
from mobobench.acquisition.monte_carlo import plausible_front
from mobobench.arrays import Array
from mobobench.methods.gp import GpSearcher, MultiObjectiveMethod
from mobobench.methods.weights import Weights, check_weights, normalized
from mobobench.objective import Objective
from mobobench.settings import Count
from mobobench.surrogate.fantasies import Fantasies
from mobobench.surrogate.model import Model
from mobobench.surrogate.transforms import to_unit_range
from mobobench.task import Budget


class Sucb(MultiObjectiveMethod):
    """Scalarized UCB: the optimistic bound of a weighted sum of z-scored objectives."""

    weights: Weights | None = None
    """One per objective. By default they are equal."""
    beta: Annotated[float, Field(ge=0)] = 0.1
    """The bound lies √β standard deviations from the mean."""

    def check(self, objectives: tuple[Objective, ...], budget: Budget) -> None:
        super().check(objectives, budget)
        check_weights(self.weights, objectives)

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        return ConfidenceBound(normalized(self.weights or [1.0] * targets.shape[1]), math.sqrt(self.beta))


class _Chebyshev(MultiObjectiveMethod):
    rho: Annotated[float, Field(ge=0)] = 0.05
    """The weight of the sum beside the maximum in the scalarization."""


class Parego(_Chebyshev):
    """ParEGO: a new random scalarization, and a GP of it, for each point."""

    criterion: Literal["ei", "pi", "lcb"] = "ei"
    """The acquisition for the scalarized objective."""
    divisions: Count = 100
    """Weights are multiples of one over this."""
    xi: Annotated[float, Field(ge=0)] = 0.01
    """For `pi`: the least improvement that counts, in standard deviations."""
    kappa: Annotated[float, Field(ge=0)] = 2.0
    """For `lcb`: how many standard deviations of optimism."""

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        if self.criterion == "lcb":
            return ConfidenceBound(np.ones(1), self.kappa)
        if self.criterion == "pi":
            return ProbabilityOfImprovement(targets.min(), self.xi)
        return ExpectedImprovement(targets)

    def propose(self, run: GpSearcher) -> None:
        unit = to_unit_range(run.history.scaled)
        for weights in lattice_weights(unit.shape[1], self.divisions, run.batch.size, run.rng):
            targets = self.transform(chebyshev(unit, weights, self.rho)[:, None])
            model = run.model(targets, refit=True)
            run.batch.fill(model, self.acquisition(run, model, targets[run.history.acceptable]), count=1)


class Qnparego(_Chebyshev):
    """qNParEGO: a GP per objective, and noisy expected improvement of a random scalarization for each point."""

    def propose(self, run: GpSearcher) -> None:
        model = run.model(self.targets(run))
        means = model.predict(run.history.points)[0].T
        fantasies = Fantasies(model.gps, run.rng)
        fantasies.add(plausible_front(model, run.rng))
        for weights in run.rng.dirichlet(np.ones(len(model.gps)), run.batch.size):
            if run.batch.points:
                fantasies.add(model.kernel.embed(run.batch.points[-1][None]))
            run.batch.fill(model, NoisyChebyshevImprovement(fantasies, means, weights, self.rho, run.rng), count=1)
