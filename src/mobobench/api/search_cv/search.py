"""One `fit`: the search by cross-validation, and then the check. What has ended is kept in a `Progress`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import joblib
import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from mobobench.api.callbacks import Callback, Evaluation
from mobobench.api.search_cv.candidates import Candidates
from mobobench.api.search_cv.fitting import Fit, Fitter
from mobobench.api.search_cv.held_out import Split
from mobobench.api.search_cv.noise import Noise
from mobobench.api.search_cv.progress import Progress
from mobobench.api.search_cv.scoring import Scoring
from mobobench.api.search_cv.shortlist import Shortlist
from mobobench.core.aim import Aim
from mobobench.core.basis import Basis
from mobobench.core.budget import INITIAL, Budget
from mobobench.core.errors import InputError
from mobobench.core.objectives import Objective
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.core.trials import Trials
from mobobench.methods.occam import Occam
from mobobench.tuner.checking.confirmation import other_seed
from mobobench.tuner.checking.shortlist import baseline_of
from mobobench.tuner.checking.verdict import Outcome, level_of
from mobobench.tuner.search import TrialOptimizer

METHOD = Occam(use="occam", name="occam")


@dataclass
class Search:
    candidates: Candidates
    fitter: Fitter
    scoring: Scoring
    objectives: tuple[Objective, Objective]
    level: float
    progress: Progress

    def __post_init__(self) -> None:
        self._aim = Aim(self.objectives, self.candidates.start)
        budget = Budget(max(self.progress.trials, INITIAL + 1), INITIAL)
        self._task = Task(self.candidates.space, self.objectives, budget, self.progress.seed, aim=self._aim)

    @property
    def trials(self) -> Trials:
        return Trials(self._task, self.progress.records)

    def run(self, n_jobs: int | None, pre_dispatch: Any, callbacks: Sequence[Callback]) -> None:
        self._workers, self._callbacks = joblib.effective_n_jobs(n_jobs), callbacks
        with Parallel(n_jobs=n_jobs, pre_dispatch=pre_dispatch) as self._parallel:
            self._search()
            self._check()
        self.progress.is_finished = True

    def _search(self) -> None:
        progress = self.progress
        optimizer = TrialOptimizer(self._task, METHOD, progress.records, self.candidates.nearest)
        at_once = max(1, self._workers // len(progress.division.search))
        try:
            if not progress.records:
                self._cross_validate([Trial(1, self.candidates.start, "start")], optimizer)
            while asked := optimizer.ask(min(at_once, progress.trials - optimizer.trials.ended_count)):
                self._cross_validate(asked, optimizer)
        finally:
            progress.records = optimizer.trials.records

    def _cross_validate(self, trials: list[Trial], optimizer: TrialOptimizer) -> None:
        splits = list(enumerate(self.progress.division.search))
        self._fit([(trial, place, split) for trial in trials for place, split in splits])
        for trial in trials:
            fits = self.progress.fits_of(trial)
            if trial.number == 1 and all(fit.scores and fit.error for fit in fits):
                raise InputError(f"The estimator was fitted, but {fits[0].error}")
            ended = self._ended(trial, fits)
            optimizer.tell(ended)
            self._announce(ended)
        optimizer.inform()

    def _check(self) -> None:
        """A further model is fitted only while that can change the answer."""
        progress, trials = self.progress, self.trials
        baseline = baseline_of(self._task, trials, self._aim)
        if not (progress.checked and baseline) or sum(trial.has_result for trial in trials) < 2:
            return
        noise = self._noise(trials, trials[baseline.number])
        progress.grain = noise.grain
        aim = replace(self._aim, basis=self.basis)
        shortlist = Shortlist(self._task, trials, trials[baseline.number], noise)
        model = shortlist.first(has_a_second=progress.checked > 2)
        models: list[Trial] = []
        measured = self._measure(baseline) if model else []
        while model and len(models) < progress.checked - 1:
            models.append(model)
            measured += self._measure(replace(model, origin="check"))
            outcome = Outcome.of(measured, aim, (), level_of(0, self.level))
            if len(outcome.held) == len(models):
                model = shortlist.cheaper(models)
            else:
                model = None if outcome.answer else shortlist.safer(models)

    def _noise(self, trials: Trials, baseline: Trial) -> Noise:
        progress, score = self.progress, self.objectives[0]
        others = [trial for trial in trials if trial.has_result and trial.number != baseline.number]
        scores = np.array([[self.scoring.kept(fit.scores) for fit in progress.fits_of(t)] for t in [baseline, *others]])
        weight = None
        if progress.class_counts:
            sample_weight = self.fitter.score_params.get("sample_weight")
            weight = self.scoring.weight_of_a_row(progress.class_counts, scores.max(), sample_weight)
        return Noise.of(scores[0] - scores[1:], score.allowance(baseline.values[score.name]), progress.division, weight)

    def _measure(self, model: Trial) -> list[Trial]:
        """Each fold has its own seed, so that the luck of a training is part of the spread."""
        progress = self.progress
        folds = dict(enumerate(progress.division.check, start=len(progress.division.search)))
        size = progress.checked * len(folds)
        blank = Trial(model.number, model.configuration, model.origin, batch=1, known_from=size)
        again = {place: replace(blank, seed=other_seed(progress.seed, place) % 2**31) for place in folds}
        self._fit([(again[place], place, fold) for place, fold in folds.items()])
        for place, trial in again.items():
            if (key := (model.number, place)) not in progress.measurements:
                progress.measurements[key] = self._ended(trial, [progress.fits[key]])
                self._announce(progress.measurements[key])
        return [progress.measurements[model.number, place] for place in folds]

    def _fit(self, jobs: Sequence[tuple[Trial, int, Split]]) -> None:
        """In rounds of one fit for each worker. Between them all is kept, and no fit disturbs a timing."""
        fits = self.progress.fits
        jobs = [job for job in jobs if (job[0].number, job[1]) not in fits]
        for first in range(0, len(jobs), self._workers):
            now = jobs[first : first + self._workers]
            results = self._parallel(
                delayed(self.fitter.fit)(self.candidates.estimator(trial.configuration, trial.seed), split)
                for trial, _, split in now
            )
            for (trial, place, split), (fit, model) in zip(now, results, strict=True):
                fits[trial.number, place] = fit if model is None else self.fitter.with_cost(fit, model, split)

    def _ended(self, trial: Trial, fits: list[Fit]) -> Trial:
        seconds = sum(fit.fit_time + fit.score_time for fit in fits)
        if error := next((fit.error for fit in fits if fit.error), ""):
            return trial.failed(error, seconds)
        score, cost = self.objectives
        values = {score.name: np.mean([self.scoring.kept(fit.scores) for fit in fits])}
        values[cost.name] = np.mean([fit.cost for fit in fits])
        return trial.returned(values, self.objectives, seconds)

    def _announce(self, trial: Trial) -> None:
        evaluation = Evaluation.of(trial, self.candidates.parameters(trial.configuration), self.progress.seed)
        for callback in self._callbacks:
            callback(evaluation)

    @property
    def basis(self) -> Basis:
        progress, division = self.progress, self.progress.division
        why = division.why_unchecked or "No cheaper model came close enough to be checked."
        if progress.measurements:
            why = "Only other models were measured again."
        coverage = (
            f"The folds hold {division.held_out:,} rows that the search never saw. This covers the settings, on "
            "average over trainings, on new rows like those."
        )
        why = why if progress.is_finished else "The search was interrupted."
        return Basis("fold", "held-out fold", coverage, why, self.fitter.rows, progress.grain)
