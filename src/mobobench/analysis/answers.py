"""The models on offer, each with its answer, rebuilt from the result files."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mobobench.analysis.pool import Pool
from mobobench.analysis.scale import true_values
from mobobench.core.aim import Aim
from mobobench.core.trial import Trial
from mobobench.store.folder import ProblemResults
from mobobench.store.frames import measurements_in, models_in, whole_trials_in
from mobobench.store.records import OPTIMIZER, RUN
from mobobench.tuner.checking.answer import Answer
from mobobench.tuner.checking.judge import NO_CHECK, Judge, best_first, default_among
from mobobench.tuner.checking.verdict import by_model, checks_in

Run = tuple[str, int]


@dataclass(frozen=True)
class Offer:
    """The front, and any model that a check names: a lucky score may have pushed that one off the front."""

    rows: list[int]
    """Of the pool, from the best first objective to the worst."""
    answers: list[Answer]
    default: int | None

    @classmethod
    def of(cls, problem: ProblemResults, pool: Pool) -> Self:
        outcomes = problem.outcomes
        runs = set(_runs(outcomes.iloc[pool.front]))
        if problem.confirmations is not None:
            runs |= set(_runs(problem.confirmations))
        judges = _judges(problem, pool, sorted(runs))
        named = [_row_of(judge.concluded, run, outcomes) for run, judge in judges.items() if judge.concluded]
        rows = list(dict.fromkeys([*named, *pool.front.tolist()]))
        chosen = outcomes.iloc[rows].copy()
        chosen[[f"objective_{o.name}" for o in pool.objectives]] = true_values(chosen, pool.objectives)
        offered = {}
        for row, run, model in zip(rows, _runs(chosen), models_in(chosen, problem.record), strict=True):
            answer = judges[run].answer(model)
            is_twin = answer.is_concluded and row not in named
            if row in named or not (answer.pick.fault or is_twin):
                offered[row] = answer
        rows = sorted(offered, key=lambda row: best_first(offered[row]))
        answers = [offered[row] for row in rows]
        was_checked = any(judge.conclusion.outcome for judge in judges.values())
        return cls(rows, answers, default_among(answers, pool.start_values, was_checked))


def _runs(rows: pd.DataFrame) -> list[Run]:
    return list(rows[RUN].itertuples(index=False, name=None))


def _of_run(rows: pd.DataFrame, run: Run) -> pd.Series:
    return (rows["method"] == run[0]) & (rows["seed"] == run[1])


def _row_of(model: Trial, run: Run, outcomes: pd.DataFrame) -> int:
    is_own = _of_run(outcomes, run) & (outcomes["evaluation"] == model.number) & (outcomes["status"] != "failed")
    if model.step is not None:
        is_own &= outcomes["curve_step"] == model.step
    return int(np.flatnonzero(is_own)[0])


def _judges(problem: ProblemResults, pool: Pool, runs: list[Run]) -> dict[Run, Judge]:
    record, study, again = problem.record, problem.results.study, problem.confirmations
    aim = Aim(record.objectives, next(iter(problem.starts), None), study.basis)
    shared = Judge(
        aim,
        record.is_aimed,
        trials=(),
        constraints=record.constraints,
        level=study.level,
        runs=len(study.seeds) * len(problem.methods),
        test_detail=record.test_detail,
        why_unchecked=NO_CHECK if problem.entry.use == OPTIMIZER else "",
        starts=models_in(pool.start_trials, record),
    )
    if record.front != "pooled":
        why = "These are the problem's own values, which were not measured again."
        return dict.fromkeys(runs, replace(shared, why_unchecked=why))
    judges = {}
    for run in runs:
        evaluations, outcomes = (rows[_of_run(rows, run)] for rows in (problem.evaluations, problem.outcomes))
        trials = whole_trials_in(evaluations, outcomes, record)
        measurements = [] if again is None else measurements_in(again[_of_run(again, run)], trials, record)
        judges[run] = replace(shared, trials=trials, measurements=measurements)
        if study.unfinished:
            judges[run] = _without_a_check_under_way(judges[run])
    return judges


def _without_a_check_under_way(judge: Judge) -> Judge:
    """Whoever looks after each seed, and stops at the first `holds`, is wrong more often than the level allows."""
    checks = checks_in(judge.measurements)
    spent = sum(trial.is_own for trial in judge.trials) + sum(map(len, checks))
    if not checks or spent + len(by_model(checks[-1])) > checks[-1][0].batch:
        return replace(judge, why_unchecked="" if checks else "The study is unfinished.")
    earlier = [trial for trial in judge.measurements if trial not in checks[-1]]
    return replace(judge, measurements=earlier, why_unchecked="The check has not ended.")
