"""Measuring rows of a history again, since a score from elsewhere is no ground for a pick.

That waits for the last third of the budget, by when the search has beaten many of them.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mobobench.core.aim import Aim
from mobobench.core.arrays import evenly
from mobobench.core.budget import Budget
from mobobench.core.trial import Trial
from mobobench.tuner.leaders import Leaders
from mobobench.tuner.search import TrialOptimizer


def search_with_repeats(optimizer: TrialOptimizer, aim: Aim, search: Callable[[Budget], None], budget: Budget) -> None:
    """`search` goes on until a budget is spent. `aim` has the start, also in a search of the whole front."""
    task = optimizer.task
    start = Leaders.of(optimizer.trials, aim, task.constraints).start
    if start and not start.is_own and _room(optimizer, budget):  # At once, since all else is compared with it.
        optimizer.repeat(start)
    search(budget.part(2 / 3))
    while _room(optimizer, budget):
        leaders = Leaders.of(optimizer.trials, aim, task.constraints)
        rows = _could_be_picked(leaders, bool(task.aim), _room(optimizer, budget))
        if not rows:
            break
        for row in rows:
            optimizer.repeat(row)
        search(replace(budget, evaluations=optimizer.trials.ended_count + len(optimizer.interrupted)))
    search(budget)


def _room(optimizer: TrialOptimizer, budget: Budget) -> int:
    trials = optimizer.trials
    if budget.has_run_out(trials.clock, trials.spent_cost):
        return 0
    return max(0, budget.evaluations - trials.ended_count - len(trials.pending))


def _could_be_picked(leaders: Leaders, is_aimed: bool, most: int) -> list[Trial]:
    """The default pick, and an even part of the others."""
    first = [leaders.pick] if leaders.pick and not leaders.pick.is_own else []
    offered = leaders.good_enough if is_aimed else leaders.front
    others = [trial for trial in offered if not trial.is_own and trial not in first]
    places = evenly(np.arange(len(others)), min(len(others), most - len(first)))
    return [*first, *(others[place] for place in places)]
