"""Why a search ended before its budget, and what it has left undone."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from mobobench.core.aim import Aim
from mobobench.core.trial import Trial
from mobobench.core.words import counted
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.folder import ProblemResults
from mobobench.store.frames import models_in, whole_trials_in
from mobobench.store.records import RUN
from mobobench.tuner.leaders import Leaders
from mobobench.tuner.patience import since_improvement


def out_of_patience(problem: ProblemResults) -> Iterator[str]:
    patience, record = problem.budget.patience, problem.record
    if not patience or problem.results.study.unfinished:
        return
    counts = []
    for run, evaluations in problem.evaluations.groupby(RUN):
        outcomes = problem.outcomes[(problem.outcomes[RUN] == list(run)).all(axis=1)]
        trials = _as_they_ended(whole_trials_in(evaluations, outcomes, record), evaluations)
        if since_improvement(trials, _aim(problem), record.is_aimed, record.constraints) >= patience:
            counts.append(sum(trial.is_own for trial in trials))
    if not counts:
        return
    who = "The search" if len(problem.runs) == 1 else f"{len(counts):,} of {len(problem.runs):,} searches"
    length = f" after {counted(counts[0], 'evaluation')}" if len(problem.runs) == 1 else ""
    what = "found no cheaper model that is good enough" if record.is_aimed else "did not improve the front"
    yield f"{who} ended{length}, as the last {patience:,} {what}. With a larger patience, it goes on from here."


def _aim(problem: ProblemResults) -> Aim:
    return Aim(problem.record.objectives, next(iter(problem.starts), None))


def _as_they_ended(trials: list[Trial], evaluations: pd.DataFrame) -> list[Trial]:
    return [replace(trial, ended=ended) for trial, ended in zip(trials, evaluations["ended"].fillna(0), strict=True)]


def unmeasured_history(problem: ProblemResults, found: TradeOffs) -> Iterator[str]:
    """Of the history's rows, those that would be on offer if their scores held."""
    if "confirmed" in found.pool.rows or not found.pool.is_unmeasured.any():
        return
    trials = models_in(problem.outcomes, problem.record)
    leaders = Leaders.of(trials, _aim(problem), problem.record.constraints)
    offered = [leaders.pick, *leaders.good_enough] if problem.record.is_aimed else leaders.front
    if count := len({trial.number for trial in offered if trial and trial.number < 0}):
        yield (
            f"{counted(count, 'row')} of the history may be better, but cannot be picked before being measured again. "
            "A larger budget does that."
        )
