"""How far a study has come, from its stored runs and logs. It takes no lock, and changes nothing."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from mobobench.core.objectives import Objective
from mobobench.core.trial import Trial
from mobobench.core.trials import front_of
from mobobench.problems.base import ProblemSpec
from mobobench.problems.live import LiveSpec
from mobobench.store.format1 import Format1Logs
from mobobench.store.live.log import LiveLog
from mobobench.store.runs import read_run
from mobobench.study.study import Study
from mobobench.workflow.job import Block


@dataclass(frozen=True)
class _SoFar:
    done: int
    failed: int
    choosing: float
    """The method's CPU seconds."""
    evaluating: float
    """The wall seconds of live evaluations."""
    front: list[Trial]
    checks: int
    """How many of `done` measured a model again."""
    confirmed: int
    to_confirm: int
    """What `confirm` has measured, and has yet to. It uses no budget."""


@dataclass(frozen=True)
class _Run:
    method: str
    so_far: _SoFar
    left: int
    assumed_seconds: float
    """For the method to choose one trial."""


@dataclass(frozen=True)
class ProblemStatus:
    name: str
    objectives: tuple[Objective, ...]
    done: int
    """Failed ones included."""
    failed: int
    left: int
    seconds_left: float | None
    """None for a live problem, until there is something to go by."""
    front: list[Trial]
    """From the best first objective to the worst. No score of a history is among them."""
    checks: int = 0
    """How many of `done` measured a model again."""


class Status:
    """Asked again, it reads only the files that have changed."""

    def __init__(self, results: Path, study: Study, blocks: list[Block], cores: int | None = None) -> None:
        self._results, self._study, self._blocks = results, study, blocks
        self._cores = cores or os.cpu_count() or 1
        self._read: dict[Path, tuple[list[int], _SoFar]] = {}

    def problems(self) -> list[ProblemStatus]:
        runs = {spec.name: list(self._runs(spec)) for spec in self._study.problems}
        paces = _paces(chain.from_iterable(runs.values()))
        return [self._problem(spec, runs[spec.name], paces) for spec in self._study.problems]

    def _problem(self, spec: ProblemSpec, runs: list[_Run], paces: dict[str, float]) -> ProblemStatus:
        found = [trial for run in runs for trial in run.so_far.front]
        return ProblemStatus(
            spec.name,
            spec.full_objectives,
            done=sum(run.so_far.done for run in runs),
            failed=sum(run.so_far.failed for run in runs),
            left=sum(run.left for run in runs),
            seconds_left=self._seconds_left(spec, runs, paces),
            front=front_of(found, spec.full_objectives, spec.full_constraints),
            checks=sum(run.so_far.checks for run in runs),
        )

    def _seconds_left(self, spec: ProblemSpec, runs: list[_Run], paces: dict[str, float]) -> float | None:
        done, is_live = sum(run.so_far.done for run in runs), isinstance(spec, LiveSpec)
        if is_live and not done:
            return None
        per_evaluation = sum(run.so_far.evaluating for run in runs) / max(done, 1)
        deadline = self._study.budget_of(spec).deadline if is_live else math.inf
        each = []
        for run in runs:
            needed = run.left * (per_evaluation + run.assumed_seconds * paces.get(run.method, 1.0))
            each.append(min(needed, max(0.0, deadline - run.so_far.choosing - run.so_far.evaluating)))
        side_by_side = 1 if spec.runs_alone else max(1, self._cores // spec.cores)
        return max([*each, sum(each) / side_by_side])

    def _runs(self, spec: ProblemSpec) -> Iterator[_Run]:
        budget, objectives = self._study.budget_of(spec), len(spec.full_objectives)
        whole_runs = {method.name: method.seconds(budget, objectives) for method in self._study.methods}
        for block in (block for block in self._blocks if block.problem == spec.name):
            is_finished = block.is_done(self._results)
            assumed = whole_runs[block.method] / budget.evaluations
            for seed in block.seeds:
                so_far = self._so_far(spec, self._results / block.store, seed)
                is_over = is_finished or (so_far.done and not isinstance(spec, LiveSpec))
                left = max(0, budget.evaluations - so_far.done + so_far.confirmed) + so_far.to_confirm
                yield _Run(block.method, so_far, 0 if is_over else left, assumed)

    def _so_far(self, spec: ProblemSpec, store: Path, seed: int) -> _SoFar:
        log = LiveLog(spec, self._results, store, seed) if isinstance(spec, LiveSpec) else None
        path = log.log if log else store / f"{seed}.json.gz"
        paths = [path, log.confirmations.log] if log else [path]
        sizes = [part.stat().st_size if part.exists() else 0 for part in paths]
        if path not in self._read or self._read[path][0] != sizes:
            if log is None:
                trials = getattr(read_run(path), "trials", [])
            elif sizes[0]:
                trials = [trial.last_ended for trial in log.trials() if trial.last_ended]
            else:
                trials = Format1Logs(self._results, log.spec, self._study.budget_of(spec)).trials(store, seed)
            self._read[path] = sizes, _tally(spec, trials, log.confirmations.trials() if log else [])
        return self._read[path][1]


def _tally(spec: ProblemSpec, trials: list[Trial], again: list[Trial]) -> _SoFar:
    ended = [*trials, *(trial for trial in again if trial.state != "pending")]
    confirmed = sum(trial.origin == "confirm" for trial in ended)
    return _SoFar(
        done=len(ended),
        failed=sum(trial.state == "failed" for trial in ended),
        choosing=sum(trial.optimizer_seconds for trial in trials),
        evaluating=sum(trial.cost or 0.0 for trial in ended) / spec.at_once if isinstance(spec, LiveSpec) else 0.0,
        front=front_of(trials, spec.full_objectives, spec.full_constraints),
        checks=len(ended) - len(trials),
        confirmed=confirmed,
        to_confirm=sum(trial.origin == "confirm" for trial in again) - confirmed,
    )


def _paces(runs: Iterable[_Run]) -> dict[str, float]:
    """For each method that has begun, its time so far as a multiple of what was assumed."""
    taken, assumed = defaultdict[str, float](float), defaultdict[str, float](float)
    for run in runs:
        taken[run.method] += run.so_far.choosing
        assumed[run.method] += (run.so_far.done - run.so_far.checks) * run.assumed_seconds
    return {method: taken[method] / seconds for method, seconds in assumed.items() if seconds}
