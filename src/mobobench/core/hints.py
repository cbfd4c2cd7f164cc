"""What earlier searches say of where to look. A hint is never a measurement."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mobobench.core.arrays import Array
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
