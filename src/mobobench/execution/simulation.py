"""Evaluating a benchmark on a simulated clock, where a trial takes its recorded cost and choosing it takes nothing."""

import heapq
import math
from collections.abc import Iterable
from dataclasses import replace

from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.methods.base import MethodSpec
from mobobench.problems.base import Benchmark
from mobobench.tuner.loop import optimize
from mobobench.tuner.search import TrialOptimizer


class SimulatedEvaluator:
    def __init__(self, problem: Benchmark, seed: int, workers: int) -> None:
        self._problem, self._seed, self.workers = problem, seed, workers
        self.now = 0.0
        self._next_events: list[tuple[float, int, Trial]] = []
        self._whole: dict[int, Trial] = {}
        """By number, each trial under way as it would end if nothing stopped it."""

    @property
    def running(self) -> int:
        return len(self._whole)

    def start(self, trial: Trial) -> None:
        done, trial = len(trial.steps), self._problem.evaluate(trial, self._seed)
        if trial.cost is not None or self.now:  # A problem without costs has no clock.
            trial = replace(trial, started=self.now)
        self._whole[trial.number] = trial
        self._schedule(trial, steps=done + 1)

    def _schedule(self, whole: Trial, steps: int) -> None:
        self._push(whole.with_steps(whole.steps[:steps], "pending") if steps < len(whole.reports) else whole)

    def _push(self, trial: Trial) -> None:
        before = trial.pauses[-1].cost if trial.pauses else None
        moment = (trial.started or 0.0) + max(0.0, (trial.cost or 0.0) - (before or 0.0))
        if trial.state != "pending" and trial.started is not None:
            trial = replace(trial, ended=moment)
        heapq.heappush(self._next_events, (moment, trial.number, trial))

    def wait(self) -> list[Trial]:
        self.now, number, trial = heapq.heappop(self._next_events)
        if trial.state != "pending":
            del self._whole[number]
        return [trial]

    def decide(self, trial: Trial, stop: bool) -> None:
        if stop:
            self._push(replace(trial, state="stopped"))
        else:
            self._schedule(self._whole[trial.number], len(trial.steps) + 1)


def simulate(problem: Benchmark, method: MethodSpec, task: Task, workers: int = 1) -> list[Trial]:
    """A whole run. It is a function of these arguments alone."""
    optimizer = TrialOptimizer(task, method, start=[task.aim.start] if task.aim and task.aim.start else [])
    optimize(optimizer, SimulatedEvaluator(problem, task.seed, workers))
    return optimizer.trials.ended


def simulate_given(
    problem: Benchmark, given: Iterable[tuple[Trial, float | None]], seed: int, workers: int, waits: bool
) -> list[Trial]:
    """Trials that were chosen elsewhere, each with its last step, if any. If it `waits`, batches do not overlap."""
    evaluator, ended, batch = SimulatedEvaluator(problem, seed, workers), [], 0
    last_steps: dict[int, float | None] = {}

    def run_until(running: int) -> None:
        while evaluator.running > running:
            (trial,) = evaluator.wait()
            if trial.state == "pending":
                evaluator.decide(trial, (trial.step or 0.0) >= (last_steps[trial.number] or math.inf))
            else:
                ended.append(trial)

    for trial, last_step in given:
        run_until(0 if waits and trial.batch != batch else workers - 1)
        evaluator.start(trial)
        batch, last_steps[trial.number] = trial.batch, last_step
    run_until(0)
    return sorted(ended, key=lambda trial: trial.number)
