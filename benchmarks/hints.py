"""Retuning with hints on YAHPO's `rbv2` problems, where the data grows from 40% to all of it.

python -m benchmarks.hints [development]
"""

import tempfile
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.formulas import Case
from mobobench.core.budget import Budget
from mobobench.core.hints import Hint
from mobobench.core.trial import Trial
from mobobench.execution.simulation import simulate
from mobobench.methods.registry import METHODS
from mobobench.problems.aimed import AimedJob, with_aimed_job
from mobobench.problems.functions import base, best_known
from mobobench.problems.functions.yahpo import SCENARIOS
from mobobench.problems.registry import PROBLEMS
from mobobench.report.tables.families import FLOOR

FAMILIES = ("rbv2_rpart", "rbv2_xgboost")
DEVELOPMENT = [f"yahpo/{name}/{task}" for name in FAMILIES for task in SCENARIOS[name].sound]
_OF_THE_AIMED_SEARCH = [
    "yahpo/rbv2_rpart/14",
    "yahpo/rbv2_rpart/40499",
    "yahpo/rbv2_xgboost/12",
    "yahpo/rbv2_xgboost/1501",
]
_PER_FAMILY, _SEEDS = 8, 3
_EARLIER_SHARE, _EARLIER_EVALUATIONS = 0.4, 60


@dataclass
class Retuning:
    """One problem: the aimed job if it has `aim: cheapest`, or else the whole front."""

    case: Case

    @cached_property
    def job(self) -> AimedJob | None:
        return AimedJob.of(self.case.spec, self.case.problem)

    def run(self, seed: int, evaluations: int, hints: tuple[Hint, ...] = (), share: float = 1.0) -> list[Trial]:
        task = with_aimed_job(self.case.task(seed, Budget(evaluations, 10)), self.job)
        with patch.dict(self.case.spec.scenario.full_fidelity, trainsize=share):
            return simulate(self.case.problem, METHODS.parse("occam"), replace(task, hints=hints))

    def hints(self, seed: int) -> tuple[Hint, ...]:
        """From the same start, and on a seed of its own."""
        trials = self.run(1000 + seed, _EARLIER_EVALUATIONS, share=_EARLIER_SHARE)
        return tuple(Hint(trial.configuration, trial.values) for trial in trials)

    def score(self, trials: list[Trial]) -> float:
        """The overpay, or the regret."""
        if not self.job:
            return self.case.regret(trials) + FLOOR
        loss, cost = self.case.values(trials).T
        bar = self.job.aim.bars(np.array(self.job.start_values))[0]
        return cost[loss <= bar].min() / self.job.best_values[1]


@cache
def _prepared(use: str) -> tempfile.TemporaryDirectory:
    """A front that is not stored comes from a short search, since most problems are then found unsound."""
    folder = tempfile.TemporaryDirectory()
    with patch.multiple(best_known, _START=4000, _OFFSPRING=200), patch.object(base, "_SAMPLE", 4000):
        PROBLEMS.parse(use).prepare(Path(folder.name))
    return folder


def retuning(use: str, aim: str) -> Retuning:
    spec = PROBLEMS.parse({"use": use, "aim": aim})
    return Retuning(Case(spec, spec.load(Path(_prepared(use).name))))


def is_sound(use: str) -> bool:
    """Its front has ten points and some error, and passes a sample's best 0.5% by less than those pass its median."""
    import moocore

    problem = retuning(use, "front").case.problem
    known, uniform = (
        np.column_stack([v[:, 0], np.log(v[:, 1])]) for v in (problem.true_values, problem.uniform_values)
    )
    front, (good, median) = moocore.filter_dominated(known), np.quantile(uniform, [0.005, 0.5], axis=0)
    return len(front) >= 10 and front[:, 0].min() > 0.002 and all(good - front.min(axis=0) < median - good)


def reversed_scores(hints: tuple[Hint, ...]) -> tuple[Hint, ...]:
    """In each objective, the best model gets the worst score, the second best the second worst, and so on."""
    scores = pd.DataFrame([hint.values for hint in hints])
    swapped = scores.apply(lambda column: np.sort(column)[::-1][column.rank(method="first").astype(int) - 1])
    return tuple(replace(hint, values=values) for hint, values in zip(hints, swapped.to_dict("records"), strict=True))
