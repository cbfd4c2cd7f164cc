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


def optimize(problem: Problem, method: MethodSpec, task: Task) -> list[Step]:
    """Run one method on one problem, until the budget or the space is used up."""
    method.import_libraries()
    visited = Visited(task.space)
    points = sampler(task.design, task, visited).draw(task.budget.initial)
    steps: list[Step] = []
    started = time.process_time()
    searcher = method.start(task)
    while len(points):
        asking = time.process_time() - started
        outcomes = problem.evaluate(points, task.seed)
        visited.add(points)
        values = _minimized(outcomes, task)
        started = time.process_time()
        searcher.tell(points, values)
        seconds = asking + time.process_time() - started
        steps.append(Step(points, outcomes, seconds, searcher.fallbacks - sum(s.fallbacks for s in steps)))
        if len(steps) > task.budget.steps or not visited.remaining:
            break
        started = time.process_time()
        points = searcher.ask(int(min(task.budget.batch, visited.remaining)))
    return steps


def _minimized(outcomes: list[Outcome], task: Task) -> Array:
    failure = [math.nan] * len(task.objectives)
    return minimized(np.array([outcome.values or failure for outcome in outcomes]), task.objectives)
