"""What a search leaves: `cv_results_`, the answer, and the run that its page is made from."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mobobench.api.result import Result
from mobobench.api.search_cv.candidates import Candidates
from mobobench.api.search_cv.fitting import Fit
from mobobench.api.search_cv.search import METHOD, Search
from mobobench.core.aim import Aim
from mobobench.core.budget import Budget
from mobobench.core.spaces.space import Space
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.tuner.checking.answer import Answer, Model
from mobobench.tuner.checking.judge import Judge
from mobobench.tuner.search import TrialOptimizer
from mobobench.workflow.own_loop import one_run_of

_SUMMARY = "OccamSearchCV. An evaluation is one cross-validation."


@dataclass(frozen=True)
class Found:
    """With labels in place of objects, and without the data."""

    aim: Aim
    level: float
    seed: int
    space: Space
    trials: list[Trial]
    measurements: list[Trial]
    is_finished: bool

    @classmethod
    def of(cls, search: Search) -> "Found":
        progress, shown = search.progress, search.candidates.shown
        # Whoever stops a check when it looks good is wrong more often than the level allows.
        again = progress.measurements.values() if progress.is_finished else ()
        measurements = [replace(trial, configuration=shown(trial.configuration)) for trial in again]
        trials = [replace(trial, configuration=shown(trial.configuration)) for trial in search.trials.ended]
        score, cost = search.objectives
        if all(trial.values[cost.name] > 0 for trial in [*trials, *measurements] if trial.has_result):
            cost = cost.model_copy(update={"scale": "log"})
        aim = Aim((score, cost), trials[0].configuration, search.basis)
        space = search.candidates.shown_space([trial.configuration for trial in trials])
        return cls(aim, search.level, progress.seed, space, trials, measurements, progress.is_finished)

    def answer(self, candidates: Candidates) -> Answer:
        """With the parameters as the estimator takes them."""

        def real(model: Model) -> Model:
            return replace(model, parameters=candidates.parameters(model.parameters))

        answer = Judge(self.aim, True, self.trials, self.measurements, level=self.level).default()
        assert answer
        failures = tuple(replace(t, configuration=candidates.parameters(t.configuration)) for t in answer.failures)
        baseline = answer.baseline and real(answer.baseline)
        return replace(answer, pick=real(answer.pick), baseline=baseline, failures=failures)

    @cached_property
    def result(self) -> Result:
        """It takes a moment, so it is made only if it is asked for."""
        initial = sum(not trial.batch for trial in self.trials)
        task = Task(self.space, self.aim.objectives, Budget(len(self.trials), initial), self.seed, aim=self.aim)
        one = one_run_of(TrialOptimizer(task, METHOD, self.trials), [self.trials[0].configuration])
        changes = {
            "level": self.level,
            "basis": self.aim.basis,
            "unfinished": None if self.is_finished else "This search was interrupted.",
            "problems": [one.study.problems[0].model_copy(update={"summary": _SUMMARY})],
        }
        run = one.run.model_copy(update={"confirmations": self.measurements})
        return Result(replace(one, study=one.study.model_copy(update=changes), run=run), Path())

    @property
    def front(self) -> pd.DataFrame:
        """The check trains on more rows and scores others, so only the search's scores compare across all models."""
        front, name = self.result.front, self.aim.objectives[0].name
        scores = {trial.number: trial.values[name] for trial in self.trials if trial.has_result}
        return front.assign(mean_test_score=front["evaluation"].map(scores))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "result"}


def cv_results(parameters: list[dict[str, Any]], fits: list[list[Fit]], error_score: float, train: bool) -> dict:
    """As `RandomizedSearchCV` has them, and the cost. `fits` has a row for each candidate."""
    results: dict[str, Any] = {}

    def store(key: str, values: list[list[float]], by_split: bool = False) -> None:
        table = np.array(values, dtype=float)
        results.update({f"split{place}_{key}": column for place, column in enumerate(table.T) if by_split})
        with np.errstate(invalid="ignore"):
            results.update({f"mean_{key}": table.mean(axis=1), f"std_{key}": table.std(axis=1)})

    for key in ("fit_time", "score_time", "cost"):
        store(key, [[getattr(fit, key) for fit in row] for row in fits])
    for name in dict.fromkeys(name for one in parameters for name in one):
        results[f"param_{name}"] = _column(name, parameters)
    results["params"] = parameters
    for name in next(fit.scores for row in fits for fit in row if fit.scores):
        store(f"test_{name}", [[fit.scores.get(name, error_score) for fit in row] for row in fits], by_split=True)
        means = np.nan_to_num(results[f"mean_test_{name}"], nan=-np.inf, neginf=-np.inf)
        results[f"rank_test_{name}"] = rankdata(-means, method="min").astype(np.int32)
        if train:
            store(f"train_{name}", [[fit.train_scores.get(name, error_score) for fit in row] for row in fits], True)
    return results


def _column(name: str, parameters: list[dict[str, Any]]) -> np.ma.MaskedArray:
    values = {place: one[name] for place, one in enumerate(parameters) if name in one}
    are_numbers = all(isinstance(value, int | float | np.number) for value in values.values())
    column = np.ma.masked_all(len(parameters), np.array(list(values.values())).dtype if are_numbers else object)
    for place, value in values.items():
        column.data[place], column.mask[place] = value, False
    return column
