"""Repeating runs from an archive. This does run the user's code in it.

The method is always told the recorded values, so it must propose the recorded points. Each point is also evaluated
afresh. An objective that is measured, or that differs between fresh evaluations, cannot be compared.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from mobobench.analysis.results import ProblemResults, Results
from mobobench.analysis.scale import observed_values
from mobobench.archive.pack import STUDY_FILE
from mobobench.archive.verify import first_difference
from mobobench.arrays import Array
from mobobench.errors import InputError
from mobobench.loop import optimize
from mobobench.methods.base import MethodSpec
from mobobench.pipeline.frames import parameter_frame
from mobobench.problems.base import Outcome, Problem, ProblemSpec
from mobobench.space import Space
from mobobench.study import Study
from mobobench.study_file import load_study

_SECOND_OPINIONS = 3


class _Differs(Exception):
    pass


@dataclass
class _Replay(Problem):
    spec: ProblemSpec
    real: Problem
    recorded: pd.DataFrame
    varying: set[str] = field(default_factory=set)
    done: int = 0

    @property
    def space(self) -> Space:
        return self.real.space

    def evaluate(self, points: Array, seed: int) -> list[Outcome]:
        rows = self.recorded.iloc[self.done : self.done + len(points)]
        if difference := first_difference(rows.filter(regex="^param_"), parameter_frame(self.space, points)):
            raise _Differs(f"the batch from evaluation {self.done + 1} on is another: {difference}")
        outcomes = []
        for point, values, cost in zip(points, observed_values(rows, self.spec.targets), rows["cost"], strict=True):
            self.done += 1
            self._check(point, seed, values)
            outcomes.append(Outcome(None if np.isnan(values[0]) else values.tolist(), None if np.isnan(cost) else cost))
        return outcomes

    def _check(self, point: Array, seed: int, recorded: Array) -> None:
        def fresh() -> Array:
            return np.array(self.real.evaluate(point[None], seed)[0].values or np.full(len(recorded), np.nan))

        names = [objective.name for objective in self.spec.targets]
        if self.varying == set(names) or (np.isnan(recorded[0]) and getattr(self.spec, "timeout", None)):
            return  # With a time limit, whether an evaluation fails depends on the machine.
        first = fresh()
        for j in np.flatnonzero(~np.isclose(first, recorded, rtol=1e-9, atol=0, equal_nan=True)):
            if names[j] not in self.varying:
                if all(np.array_equal(fresh()[j], first[j], equal_nan=True) for _ in range(_SECOND_OPINIONS)):
                    raise _Differs(
                        f"{names[j]} of evaluation {self.done} is {recorded[j]}, but comes out as {first[j]}"
                    )
                self.varying.add(names[j])


def _spread_over(study: Study, count: int) -> list[tuple[ProblemSpec, MethodSpec, int]]:
    """Every pair of a problem and a method before any comes twice, in a fixed random order."""
    pairs = [(problem, method) for problem in study.problems for method in study.methods_for(problem)]
    rng = np.random.default_rng(0)
    order, seeds = rng.permutation(len(pairs)), rng.permutation(study.seeds).tolist()
    return [(*pairs[order[i % len(pairs)]], seeds[i // len(pairs)]) for i in range(min(count, len(pairs) * len(seeds)))]


def rerun(folder: Path, count: int) -> Iterator[tuple[bool, str]]:
    """For each repeated run, whether it matched, and a line that says so."""
    if (path := next(folder.glob(f"study/**/{STUDY_FILE}"), None)) is None:
        raise InputError("--rerun needs an archive, which holds the study file. `mobobench archive` makes one.")
    study = load_study(path)
    with tempfile.TemporaryDirectory() as scratch:
        for spec, method, seed in _spread_over(study, count):
            if not (data := Path(scratch, spec.name)).exists():
                data.mkdir()
                spec.prepare(data)
            evaluations = ProblemResults(Results(folder), spec.name).evaluations
            recorded = evaluations[(evaluations["method"] == method.name) & (evaluations["seed"] == seed)]
            replay = _Replay(spec, real := spec.load(data), recorded, set(spec.measured))
            replay.workers, run = real.workers, f"{method.name} on {spec.name}, seed {seed}"
            try:
                with real.running(data / method.name / f"{seed}.jsonl"):
                    optimize(replay, method, study.task(spec, real.space, seed), spec.start_points(real.space))
                if replay.done != len(recorded):
                    raise _Differs(f"it has {len(recorded)} evaluations, but ends after {replay.done}")
            except _Differs as difference:
                yield False, f"evaluations/{spec.name}.parquet: {run}: {difference}"
            else:
                replayed = f" (replayed, since they vary: {', '.join(sorted(replay.varying))})" * bool(replay.varying)
                yield True, f"{run}: the same {replay.done} evaluations{replayed}"
