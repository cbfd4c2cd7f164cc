"""Real and made-up tables, and runs on them without the workflow."""

import itertools
from dataclasses import dataclass
from functools import cache

import numpy as np

from mobobench.analysis.indicators import hypervolume
from mobobench.analysis.scale import fit_scale, normalize, on_front
from mobobench.loop import optimize
from mobobench.objective import Objective
from mobobench.problems.table import Table
from mobobench.registry import METHODS, PROBLEMS
from mobobench.space import Levels
from mobobench.task import Budget, Task


@dataclass
class Case:
    name: str
    problem: object
    objectives: tuple
    cost_objective: int | None = None

    def task(self, seed=0, design="sobol", **budget):
        space = self.problem.space
        return Task(space, self.objectives, Budget(**budget), seed, self.name, design, self.cost_objective)

    def run(self, method, seed=0, **budget):
        return optimize(self.problem, METHODS.parse(method), self.task(seed, **budget))

    def regret(self, steps):
        everything = self.problem.true_values
        scale = fit_scale(everything, self.objectives)
        front = everything[on_front(everything, self.objectives)]
        found, best = (hypervolume(normalize(v, self.objectives, scale)) for v in (values_of(steps), front))
        return 1 - found / best


def points_of(steps):
    return np.vstack([step.points for step in steps])


def values_of(steps):
    return np.array([o.true_values or o.values for step in steps for o in step.outcomes if o.values])


@cache
def real(use, objectives=("loss", "cost"), noise=False):
    spec = PROBLEMS.parse({"use": use, "objectives": list(objectives), "noise": noise})
    return Case(spec.name, spec.read(), spec.targets, spec.cost_objective)


def made_up(categorical=False, objectives=2, levels=(8, 7, 6)):
    """A smooth trade-off between a loss and a cost, and a third objective to maximize."""
    kind = Levels.categorical if categorical else Levels.ordered
    parameters = tuple(kind(f"x{i}", list(range(count))) for i, count in enumerate(levels))
    rows = np.array(list(itertools.product(*map(range, levels))), dtype=float)
    a, b, c = (rows / np.array(levels)).T
    loss, cost, score = (1 - a) ** 2 + (b - 0.4) ** 2 + 0.1 * c, np.exp(3 * a + (c - 0.5) ** 2), b - a * c
    targets = (
        Objective(name="loss"),
        Objective(name="cost", scale="log"),
        Objective(name="score", goal="max"),
    )
    measurements = np.column_stack([*[loss, cost, score][:objectives], cost])
    table = Table(parameters, rows, np.ones(len(rows), dtype=int), measurements)
    return Case("made-up", table, targets[:objectives], 1 if objectives > 1 else None)
