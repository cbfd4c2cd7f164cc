"""Which of the hinted configurations a search evaluates first."""

from itertools import chain, zip_longest

import numpy as np

from mobobench.core.aim import Aim
from mobobench.core.arrays import Array, Indices, evenly
from mobobench.core.constraints import is_feasible
from mobobench.core.hints import Hint, by_search, ranks_of, scores_of
from mobobench.core.objectives import within_limits
from mobobench.core.spaces.points import PointSet
from mobobench.core.task import Task
from mobobench.core.trials import Trials

_WITH_AN_AIM, _FOR_THE_FRONT = 2, 4


def worth_trying(task: Task, trials: Trials) -> list[Array]:
    """Points that are not taken yet, the most promising first. The earlier searches take turns."""
    if not task.hints or trials.last_batch:
        return []
    wanted = min(_WITH_AN_AIM if task.aim else _FOR_THE_FRONT, task.budget.initial)
    left = wanted - sum(trial.origin == "hint" for trial in trials)
    points, taken = list[Array](), PointSet(trials.taken)
    turns = [_best(task, hints, wanted) for hints in by_search(task.hints)]
    if not task.aim:  # Each begins at another place of its front.
        turns = [best[place % wanted :] + best[: place % wanted] for place, best in enumerate(turns)]
    for hint in filter(None, chain(*zip_longest(*turns))):
        if len(points) >= left:
            break
        point = task.space.encode(hint.configuration)
        if point not in taken:
            points.append(point)
            taken.add(point)
    return points


def _best(task: Task, hints: list[Hint], count: int) -> list[Hint]:
    """Of one search: `count` that differ in kind, and then the runners-up. Limits that all missed rule out none."""
    hints = [hint for hint in hints if _was_feasible(task, hint)] or hints
    scores = scores_of(hints, task.objectives)
    # An objective that it did not measure sets no two of its models apart.
    scores = np.where(np.isnan(scores), np.nan_to_num(np.fmax.reduce(scores), nan=1.0), scores)
    rows = _toward_the_best(task.aim, hints, scores, count) if task.aim else _along_the_front(scores, count)
    return [hints[row] for row in rows]


def _was_feasible(task: Task, hint: Hint) -> bool:
    limited = [objective for objective in task.objectives if objective.name in hint.values]
    constraints = [constraint for constraint in task.constraints if constraint.name in hint.values]
    return bool(within_limits(scores_of([hint], limited), limited)[0]) and is_feasible(hint.values, constraints)


def _toward_the_best(aim: Aim, hints: list[Hint], scores: Array, count: int) -> Indices:
    """The cheapest within the bar of that time, and within ever stricter ones: it may have been lucky to pass."""
    best = scores.min(axis=0)
    starts = [row for row, hint in enumerate(hints) if aim.is_start(hint.configuration)]
    bars = aim.bars(scores[starts[-1]] if starts else best).clip(best, scores.max(axis=0))
    excess = ((scores - bars) / (bars - best + 1e-12))[:, aim.kept].max(axis=1)
    costs = aim.log_cost(scores)
    orders = np.array([np.lexsort((costs, (excess + share).clip(0))) for share in np.linspace(0, 1, count)])
    return np.concatenate([orders[:, 0], orders[0]])


def _along_the_front(scores: Array, count: int) -> Indices:
    """Evenly, and then from the fronts behind it."""
    ranks = ranks_of(scores)
    order = np.lexsort((scores[:, 0], ranks))
    front, others = np.split(order, [np.sum(ranks == ranks.min())])
    return np.concatenate([evenly(front, count), front, others])
