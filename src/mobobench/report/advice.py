"""What to try next, where the trials give a reason."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from mobobench.analysis.importance import importances
from mobobench.core.aim import Aim
from mobobench.core.trial import Trial
from mobobench.core.values import Configuration
from mobobench.core.words import counted, listed
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.folder import ProblemResults
from mobobench.store.frames import models_in, whole_trials_in
from mobobench.store.records import RUN, RangeRecord
from mobobench.tuner.answer import Answer
from mobobench.tuner.leaders import Leaders
from mobobench.tuner.patience import since_improvement

_EDGE = 0.02
"""As a share of a range."""
_STILL_IMPROVING = 0.02
"""As a share of the hypervolume."""


def advice(problem: ProblemResults, found: TradeOffs) -> list[str]:
    ending = list(_out_of_patience(problem))
    if found.answer is None:
        return [*ending, *_unmeasured(problem, found)]
    if problem.record.is_aimed:  # The rest of the front, and so its hypervolume, is of no interest.
        edges, progress = _edges(problem, [found.answer.parameters]), _late_pick(problem, found.answer)
    else:
        edges, progress = _edges(problem, found.configurations), _progress(problem)
    return [*edges, *(ending or progress), *_unmeasured(problem, found), *_inert(problem)]


def _out_of_patience(problem: ProblemResults) -> Iterator[str]:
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


def _unmeasured(problem: ProblemResults, found: TradeOffs) -> Iterator[str]:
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


def _idle_parameters(problem: ProblemResults) -> list[str]:
    found = problem.derived(importances)
    if not found or not all(one.effects for one in found):
        return []
    idle = [{effect.parameter for effect in one.effects if effect.where is None} for one in found]
    return [name for name in problem.record.parameters if all(name in own for own in idle)]


def _edges(problem: ProblemResults, configurations: list[Configuration]) -> Iterator[str]:
    """A search pushes a parameter with no effect to its ends too. Little can go below zero, or a count below one."""
    idle, total = _idle_parameters(problem), len(configurations)
    for name, span in problem.record.ranges.items():
        values = [entry[name] for entry in configurations if name in entry and _is_within(entry[name], span)]
        places = span.places(values)
        ends = [("highest", span.high, places >= 1 - _EDGE)]
        if span.low != 0 and not (span.integer and span.low == 1):
            ends.append(("lowest", span.low, places <= _EDGE))
        for which, end, is_there in ends:
            if name not in idle and 2 * is_there.sum() > total:
                who = "The best model has" if total == 1 else f"{is_there.sum()} of {counted(total, 'trade-off')} have"
                kept = "" if problem.results.study.basis.rows else ": all evaluations so far are kept"
                yield f"{who} {name} at its {which} value, {end:g}. If it can go further, widen its range{kept}."


def _is_within(value: object, span: RangeRecord) -> bool:
    return isinstance(value, int | float) and span.low <= value <= span.high


def _late_pick(problem: ProblemResults, answer: Answer) -> Iterator[str]:
    count, size = int(problem.evaluations["evaluation"].max()), problem.record.size
    if answer.pick.trial > max(0.75 * count, problem.budget.initial) and not (size and count >= size):
        yield (
            f"The pick was trial {answer.pick.trial} of {count}, so a longer search may find a cheaper one. "
            + ("Raise n_iter." if problem.results.study.basis.rows else "Raise the budget, and it goes on from here.")
        )


def _progress(problem: ProblemResults) -> Iterator[str]:
    curves, size = problem.curves, problem.record.size
    count = int(curves["evaluation"].max())
    if count <= problem.budget.initial or (size and count >= size):
        return
    late = max(1, count // 4)
    before, after = (curves[curves["evaluation"] <= n].groupby(RUN)["hv"].max().mean() for n in (count - late, count))
    if not after > 0:
        return
    what = "the gain in the objective" if len(problem.objectives) == 1 else "the front's hypervolume"
    added = f"the last {counted(late, 'evaluation')} brought {1 - before / after:.1%} of {what}"
    if 1 - before / after >= _STILL_IMPROVING:
        yield f"The search was still improving: {added}. Raise the budget, and it goes on from here."
    else:
        yield f"The search has levelled off: {added}."


def _inert(problem: ProblemResults) -> Iterator[str]:
    if idle := _idle_parameters(problem):
        verb, them = ("has", "it") if len(idle) == 1 else ("have", "them")
        yield f"{listed(idle)} {verb} little effect on any objective. Fixing {them} would leave less to search."
