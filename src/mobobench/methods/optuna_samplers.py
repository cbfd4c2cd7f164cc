"""Optuna's own samplers, given the same initial design, batches, scales and order as our methods."""

import importlib
import importlib.util
import warnings
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from mobobench.arrays import Array
from mobobench.errors import InputError
from mobobench.methods.base import MethodSpec, Searcher
from mobobench.objective import Objective, scaled
from mobobench.space import Parameter, Range
from mobobench.task import Budget, Task


def _distribution(parameter: Parameter) -> Any:
    """Optuna searches our codes: numbers for a range, and positions for levels."""
    from optuna import distributions

    if isinstance(parameter, Range):
        kind = distributions.IntDistribution if parameter.integer else distributions.FloatDistribution
        return kind(parameter.low, parameter.high, log=parameter.log)
    if parameter.positions:
        return distributions.IntDistribution(0, len(parameter.values) - 1)
    return distributions.CategoricalDistribution(range(len(parameter.values)))


class _OptunaStudy:
    fallbacks = 0

    def __init__(self, task: Task, sampler: Any) -> None:
        import optuna

        self._task, self._space = task, task.space
        self._distributions = {p.name: _distribution(p) for p in task.space.parameters}
        self._study = optuna.create_study(directions=["minimize"] * len(task.objectives), sampler=sampler)
        self._pending: dict[bytes, list[Any]] = {}

    def ask(self, count: int) -> Array:
        trials = [self._study.ask(self._distributions) for _ in range(count)]
        points = np.array([[trial.params[name] for name in self._space.names] for trial in trials], dtype=float)
        if self._space.rows is not None and not self._space.is_full_grid:
            points = np.array([self._space.nearest_row(features) for features in self._space.features(points)])
        for point, trial in zip(points, trials, strict=True):
            self._pending.setdefault(point.tobytes(), []).append(trial)
        return points

    def tell(self, points: Array, values: Array) -> None:
        from optuna.trial import TrialState

        asked = [self._pending.get(point.tobytes()) for point in points]
        trials = [
            waiting.pop(0) if waiting else self._adopt(point) for waiting, point in zip(asked, points, strict=True)
        ]
        objectives = self._task.objectives
        for trial, row, on_scale in zip(trials, values, scaled(values, objectives), strict=True):
            if not np.isfinite(row).all():
                self._study.tell(trial, state=TrialState.FAIL)
                continue
            for objective, value in zip(objectives, on_scale, strict=True):
                if objective.limit is not None:
                    trial.set_constraint(objective.name, float(value - objective.scaled(np.array(objective.bound))))
            self._study.tell(trial, on_scale.tolist())

    def _adopt(self, point: Array) -> Any:
        """A trial for a point of the initial design."""
        from optuna.samplers import BaseGASampler

        codes = [int(code) if code.is_integer() else code for code in point.tolist()]
        self._study.enqueue_trial(dict(zip(self._space.names, codes, strict=True)))
        trial = self._study.ask(self._distributions)
        if isinstance(self._study.sampler, BaseGASampler):
            # An enqueued trial belongs to no generation until asked, and would never become a parent.
            self._study.sampler.get_trial_generation(self._study, self._study.get_trials(deepcopy=False)[-1])
        return trial


class OptunaMethod(MethodSpec):
    def sampler(self, samplers: Any, seed: int, budget: Budget) -> Any:
        raise NotImplementedError

    def check(self, objectives: tuple[Objective, ...], budget: Budget) -> None:
        if importlib.util.find_spec("optuna") is None:
            raise InputError(f'use: {self.use} needs Optuna. In the checkout, run: pip install ".[optuna]"')

    def import_libraries(self) -> None:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)

    def start(self, task: Task) -> Searcher:
        import optuna

        seed = int(task.rng("method").integers(2**31))
        return _OptunaStudy(task, self.sampler(optuna.samplers, seed, task.budget))


class OptunaTpe(OptunaMethod):
    """Optuna's tree-structured Parzen estimator: multivariate, with a constant liar."""

    def sampler(self, samplers: Any, seed: int, budget: Budget) -> Any:
        return samplers.TPESampler(seed=seed, n_startup_trials=budget.initial, multivariate=True, constant_liar=True)


class OptunaNsga2(OptunaMethod):
    """Optuna's NSGA-II, a genetic algorithm."""

    population: Annotated[int, Field(ge=2)] | None = None
    """The size of a generation. By default that of the initial design, which is then the first one."""

    def sampler(self, samplers: Any, seed: int, budget: Budget) -> Any:
        return samplers.NSGAIISampler(seed=seed, population_size=self.population or max(2, budget.initial))


class OptunaGp(OptunaMethod):
    """Optuna's Gaussian-process sampler."""

    @property
    def seconds_per_evaluation(self) -> float:
        return 0.5

    def import_libraries(self) -> None:
        super().import_libraries()
        importlib.import_module("torch")
        importlib.import_module("scipy.optimize")

    def sampler(self, samplers: Any, seed: int, budget: Budget) -> Any:
        return samplers.GPSampler(seed=seed, n_startup_trials=budget.initial)
