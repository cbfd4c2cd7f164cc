"""What earlier searches say of where to look. A hint is never a measurement."""

from collections.abc import Sequence
from dataclasses import dataclass

import moocore
import numpy as np

from mobobench.core.arrays import Array, Indices, evenly
from mobobench.core.objectives import Objective, minimized
from mobobench.core.values import Configuration


@dataclass(frozen=True)
class Hint:
    configuration: Configuration
    values: dict[str, float]
    """What it scored then, in the user's units. Some of today's objectives may be missing."""
    step: float | None = None
    """On a curve."""
    search: int = 0
    """Which of the earlier searches it is from. Scores of different ones cannot be compared."""


def by_search(hints: Sequence[Hint]) -> list[list[Hint]]:
    return [[hint for hint in hints if hint.search == search] for search in sorted({hint.search for hint in hints})]


def scores_of(hints: Sequence[Hint], objectives: Sequence[Objective]) -> Array:
    """Minimized, shape (n, m), with NaN for what was not measured."""
    rows = [[hint.values.get(objective.name, np.nan) for objective in objectives] for hint in hints]
    return minimized(np.reshape(rows, (-1, len(objectives))), objectives)


def ranks_of(scores: Array) -> Array:
    """Lower is better. What was not measured counts as the worst."""
    scores = np.nan_to_num(scores, nan=np.finfo(float).max)
    return moocore.pareto_rank(scores) if scores.shape[1] > 1 else scores[:, 0]


def most_telling(hints: Sequence[Hint], objectives: Sequence[Objective], count: int) -> Indices:
    """The places of at most `count`: half are the best, and half are spread over the others."""
    if len(hints) <= count:
        return np.arange(len(hints))
    best, others = np.split(np.argsort(ranks_of(scores_of(hints, objectives)), kind="stable"), [count // 2])
    return np.sort([*best, *evenly(others, count - len(best))])


def is_sampled_step(place: int, length: int) -> bool:
    """Of a training's steps, counted from 1, these become hints.

    >>> [place for place in range(1, 21) if is_sampled_step(place, 20)]
    [1, 2, 4, 8, 16, 20]
    """
    return place == length or place.bit_count() == 1
