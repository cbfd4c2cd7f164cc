"""What to try next, where the trials give a reason."""

from collections.abc import Iterator

from mobobench.analysis.importance import importances
from mobobench.core.values import Configuration
from mobobench.core.words import counted, listed
from mobobench.report.ending import out_of_patience, unmeasured_history
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.folder import ProblemResults
from mobobench.store.records import RUN, RangeRecord
from mobobench.tuner.checking.answer import Answer

_EDGE = 0.02
"""As a share of a range."""
_STILL_IMPROVING = 0.02
"""As a share of the hypervolume."""


def advice(problem: ProblemResults, found: TradeOffs) -> list[str]:
    ending = list(out_of_patience(problem))
    if found.answer is None:
        return [*ending, *unmeasured_history(problem, found)]
    if problem.record.is_aimed:  # The rest of the front, and so its hypervolume, is of no interest.
        edges, progress = _edges(problem, [found.answer.parameters]), _late_pick(problem, found.answer)
    else:
        edges, progress = _edges(problem, found.configurations), _progress(problem)
    return [*edges, *(ending or progress), *unmeasured_history(problem, found), *_inert(problem)]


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
