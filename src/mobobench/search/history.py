"""What a run has tried so far."""

import numpy as np

from mobobench.arrays import Array, Indices
from mobobench.objective import scaled, within_limits
from mobobench.space import Space
from mobobench.task import Task


class Visited:
    """The points that were evaluated or proposed, so that none is proposed again."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._keys: set[bytes] = set()
        self.unseen_rows: Indices = np.ones(0 if space.rows is None else len(space.rows), dtype=bool)

    def __contains__(self, point: Array) -> bool:
        return point.tobytes() in self._keys

    @property
    def remaining(self) -> float:
        return self.space.size - len(self._keys)

    def add(self, points: Array) -> None:
        self._keys.update(point.tobytes() for point in points)
        if self.space.rows is not None:
            self.unseen_rows[self.space.locate(points)] = False


class History:
    """Evaluations in order. `points` and `values` hold the successful ones; values are minimized."""

    def __init__(self, task: Task) -> None:
        self._objectives = task.objectives
        self.all_points = np.empty((0, len(task.space.parameters)))
        self.all_values = np.empty((0, len(task.objectives)))

    def add(self, points: Array, values: Array) -> None:
        self.all_points = np.vstack([self.all_points, points])
        self.all_values = np.vstack([self.all_values, values])

    @property
    def succeeded(self) -> Indices:
        return np.all(np.isfinite(self.all_values), axis=1)

    @property
    def points(self) -> Array:
        return self.all_points[self.succeeded]

    @property
    def values(self) -> Array:
        return self.all_values[self.succeeded]

    @property
    def acceptable(self) -> Indices:
        """Which of `values` lie within the limits. If none does, all stand in."""
        within = within_limits(self.values, self._objectives)
        return within if within.any() else ~within

    @property
    def scaled(self) -> Array:
        """`values` on each objective's declared scale."""
        return scaled(self.values, self._objectives)
