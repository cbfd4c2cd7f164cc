"""What a search with a GP takes from earlier ones: guides for its surrogate, and places to search around."""

import math
from collections.abc import Callable

import numpy as np

from mobobench.bayes.surrogate.fit import fit
from mobobench.bayes.surrogate.gp import GaussianProcess
from mobobench.bayes.surrogate.guided import Guide, guided
from mobobench.bayes.surrogate.surrogate import Surrogate
from mobobench.core.arrays import Array
from mobobench.core.hints import Hint, by_search, most_telling, scores_of
from mobobench.core.observations import Observations
from mobobench.core.spaces.space import Space
from mobobench.core.spaces.stepped import SteppedSpace
from mobobench.core.task import Task

_ROWS = 128
"""Of each earlier search."""


def learned(
    task: Task, plain: Surrogate, transform: Callable[[Observations], Array]
) -> tuple[Surrogate, list[Observations]]:
    """The surrogate with a guide for each objective that an earlier search measured, and the rows of each search."""
    guides, searches = [], []
    for hints in by_search(task.hints):
        hints = _telling(task, hints)
        scores = scores_of(hints, task.objectives)
        searches.append(_observed(task, hints, scores))
        inputs, targets = plain.kernel.embed(searches[-1].points), transform(searches[-1])
        for j, rows in enumerate(~np.isnan(scores.T)):
            if rows.any():
                kernel, seen = plain.kernel_of(j), (inputs[rows], targets[rows, j])
                guides.append(Guide(GaussianProcess.condition(kernel, fit(kernel, *seen), *seen), j))
    return guided(plain, tuple(guides), len(task.objectives)), searches


def _observed(task: Task, hints: list[Hint], scores: Array) -> Observations:
    """As if they were a run's. For a missing score stands the worst, or else a 1, which suits any scale."""
    worst = np.fmax.reduce(scores)
    stand_ins = np.where(np.isnan(worst), [objective.sign for objective in task.objectives], worst)
    values = np.where(np.isnan(scores), stand_ins, scores)
    points, count = np.array([_point(task.space, hint) for hint in hints]), len(hints)
    starts = [row for row, hint in enumerate(hints) if task.aim and task.aim.is_start(hint.configuration)]
    return Observations(
        task.objectives,
        ended=points,
        succeeded=np.ones(count, dtype=bool),
        values=values,
        violations=np.empty((count, 0)),
        pending=points[:0],
        spent=count,
        progress=1.0,
        baseline=values[starts[-1]] if starts else None,
    )


def _point(space: Space, hint: Hint) -> Array:
    """Not by `space.encode`: a space that holds some parameters has a place for other points too."""
    given = hint.configuration
    codes = [p.encode(given[p.name]) if p.name in given else 0.0 for p in space.parameters]
    if isinstance(space, SteppedSpace):
        codes[-1] = np.clip(math.inf if hint.step is None else hint.step, space.steps[0], space.steps[-1])
    return space.canonical(np.array([codes], dtype=float))[0]


def _telling(task: Task, hints: list[Hint]) -> list[Hint]:
    """One for each point. Where the space has no steps, that is a training's last."""
    hints = list({_point(task.space, hint).tobytes(): hint for hint in hints}.values())
    return [hints[row] for row in most_telling(hints, task.objectives, _ROWS)]
