"""What every method with a Gaussian process shares: its options, and its state during a run."""

from collections.abc import Callable
from typing import Annotated, ClassVar

import moocore
import numpy as np
from pydantic import Field

from mobobench.acquisition.base import Acquisition
from mobobench.arrays import Array
from mobobench.errors import InputError
from mobobench.methods.base import MethodSpec, Searcher
from mobobench.objective import Objective
from mobobench.search.batch import Batch
from mobobench.search.feasibility import Feasibility
from mobobench.search.history import History, Visited
from mobobench.search.pool import Pool, sampled_pool, table_pool
from mobobench.search.sampling import UniformSampler
from mobobench.surrogate.kernel import Kernel, Shape
from mobobench.surrogate.model import FixedHyperparameters, Model
from mobobench.surrogate.transforms import standardize, warp
from mobobench.task import Budget, Task

MAX_GP_EVALUATIONS = 2500
# What a run's sweeps may hold. A table too large for it is searched through a fresh random part at each refit.
_SWEEP_BYTES = 600e6


class GpSearcher:
    """One run of a `GpMethod`."""

    def __init__(self, method: "GpMethod", task: Task) -> None:
        self.task, self.history, self.rng = task, History(task), task.rng("method")
        self.fallbacks = 0
        self.watcher: Callable[[Model, Acquisition], None] | None = None
        self._method, self._visited = method, Visited(task.space)
        self._model = method.new_model(task)
        self._feasibility = Feasibility(task, self._model.kernel)
        self._pool: Pool | None = None
        self._fitted_size = 0

    def tell(self, points: Array, values: Array) -> None:
        self.history.add(points, values)
        self._visited.add(points)

    def ask(self, count: int) -> Array:
        picked: list[Array] = []
        if size := len(self.history.points):
            self._refit = size >= self._method.refit_growth * self._fitted_size
            self._fitted_size = size if self._refit else self._fitted_size
            self.batch = batch = Batch(count, self._next_pool(), self._visited, self.rng, self._feasibility.allows)
            try:
                batch.open = self._feasibility.update(self.history, batch.pool, batch.open, count)
                self._method.propose(self)
            except (np.linalg.LinAlgError, FloatingPointError):
                self._fitted_size = 0
            picked = self.batch.points
        at_random = UniformSampler(self._visited, self.rng).draw(count - len(picked))
        self.fallbacks += len(at_random)
        return np.vstack([*picked, at_random])

    def model(self, targets: Array, refit: bool = False) -> Model:
        """The model of `targets`, which have a row per successful evaluation, swept over the pool."""
        self._model.update(self.history.points, targets, refit or self._refit)
        # Believing the failed points too keeps their surroundings from looking unexplored for ever.
        for point in [*self.history.all_points[~self.history.succeeded], *self.batch.points]:
            self._model.believe(point)
        self._model.sweep(self.batch.pool.embedded)
        return self._model

    def _next_pool(self) -> Pool:
        kernel, space = self._model.kernel, self.task.space
        if space.rows is None:
            points, values = (part[self.history.acceptable] for part in (self.history.points, self.history.values))
            return sampled_pool(kernel, points[moocore.pareto_rank(values) <= 1], self.rng)
        columns = self.task.budget.evaluations + 4 * len(kernel.owners)
        limit = int(_SWEEP_BYTES / (4 * columns * len(self.task.objectives)))
        if self._pool is None or (space.size > limit and self._refit):
            self._pool = table_pool(kernel, self._visited, limit, self.rng)
        return self._pool


class GpMethod(MethodSpec):
    """A method is `targets` and `acquisition`. One with a batch rule of its own replaces `propose`."""

    refit_growth: ClassVar[float] = 1.25
    """Hyperparameters are fitted again once the observations have grown by this factor."""

    def new_model(self, task: Task) -> Model:
        raise NotImplementedError

    def targets(self, run: GpSearcher) -> Array:
        """What the GPs model: a column each, and a row per successful evaluation."""
        raise NotImplementedError

    def acquisition(self, run: GpSearcher, model: Model, targets: Array) -> Acquisition:
        """Here `targets` has only the rows within the limits: what there is to improve on."""
        raise NotImplementedError

    def propose(self, run: GpSearcher) -> None:
        """Fill `run.batch`."""
        targets = self.targets(run)
        model = run.model(targets)
        acquisition = self.acquisition(run, model, targets[run.history.acceptable])
        if run.watcher:
            run.watcher(model, acquisition)
        run.batch.fill(model, acquisition)

    def check(self, objectives: tuple[Objective, ...], budget: Budget) -> None:
        if budget.evaluations > MAX_GP_EVALUATIONS:
            raise InputError(
                f"a budget of {budget.evaluations:,} evaluations is past the limit of {MAX_GP_EVALUATIONS:,} "
                "for a Gaussian process, whose cost grows with the cube of that number."
            )

    def start(self, task: Task) -> Searcher:
        return GpSearcher(self, task)


class TunableGpMethod(GpMethod):
    """A GP method whose surrogate the study may choose."""

    kernel: Shape = "matern"
    """Matérn 5/2, RBF or linear, with one scale per parameter."""
    hyperparameters: FixedHyperparameters | None = None
    """Fix the GP's hyperparameters in place of fitting them."""
    warp: Annotated[float, Field(ge=0, le=1)] = 0.0
    """How far to move the modelled values toward their normal scores, from 0 to 1. Tames outliers."""

    def new_model(self, task: Task) -> Model:
        return Model(Kernel(task.space, self.kernel), task.budget.evaluations, self.hyperparameters)

    def transform(self, values: Array) -> Array:
        if self.warp:
            return warp(values, self.warp)
        return values if self.hyperparameters else standardize(values)

    def targets(self, run: GpSearcher) -> Array:
        return self.transform(run.history.scaled)


class MultiObjectiveMethod(TunableGpMethod):
    def declines(self, objectives: tuple[Objective, ...], cost_objective: int | None) -> str | None:
        return "it needs two or three objectives" if len(objectives) < 2 else None
