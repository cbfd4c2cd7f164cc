"""The one ask, evaluate, tell loop."""

import math
import time
from dataclasses import dataclass

import numpy as np

from mobobench.arrays import Array
from mobobench.methods.base import MethodSpec
from mobobench.objective import minimized
from mobobench.problems.base import Outcome, Problem
from mobobench.search.history import Visited
from mobobench.search.sampling import sampler
from mobobench.task import Task


@dataclass(frozen=True)
class Step:
    """One batch. Step 0 is the initial design."""

    points: Array
    outcomes: list[Outcome]
    optimizer_seconds: float
    """CPU time in ask and tell."""
    fallbacks: int


def optimize(problem: Problem, method: MethodSpec, task: Task, start: Array | None = None) -> list[Step]:
    """Run one method on one problem, until the budget or the space is used up. `start` leads the initial design."""
    method.import_libraries()
    visited, allowance = Visited(task.space), task.budget.cost or math.inf
    visited.add(start := np.empty((0, len(task.space.parameters))) if start is None else start)
    points = np.vstack([start, sampler(task.design, task, visited).draw(task.budget.initial - len(start))])
    steps: list[Step] = []
    started = time.process_time()
    searcher, fallbacks = method.start(task), 0
    while len(points):
        seconds = time.process_time() - started
        outcomes = _evaluate(problem, points, task.seed, allowance)
        allowance -= _cost(outcomes)
        if not steps:
            problem.check_design(points, outcomes)
        if len(outcomes) == len(points):
            visited.add(points)
            values = minimized_outcomes(outcomes, task)
            started = time.process_time()
            searcher.tell(points, values)
            seconds += time.process_time() - started
        steps.append(Step(points[: len(outcomes)], outcomes, seconds, searcher.fallbacks - fallbacks))
        if len(steps) > task.budget.steps or not visited.remaining or allowance <= 0:
            break
        started, fallbacks = time.process_time(), searcher.fallbacks
        points = searcher.ask(int(min(task.budget.batch, visited.remaining)))
    return steps


def _cost(outcomes: list[Outcome]) -> float:
    return sum(outcome.cost or 0.0 for outcome in outcomes)


def _evaluate(problem: Problem, points: Array, seed: int, allowance: float) -> list[Outcome]:
    """No evaluation starts once `allowance` is spent."""
    if allowance == math.inf:
        return problem.evaluate(points, seed)
    outcomes: list[Outcome] = []
    while len(outcomes) < len(points) and _cost(outcomes) < allowance:
        outcomes += problem.evaluate(points[len(outcomes) : len(outcomes) + problem.workers], seed)
    return outcomes


def minimized_outcomes(outcomes: list[Outcome], task: Task) -> Array:
    failure = [math.nan] * len(task.objectives)
    return minimized(np.array([outcome.values or failure for outcome in outcomes]), task.objectives)
