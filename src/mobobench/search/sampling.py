"""Draws of unseen points with no model: uniform, or along a Sobol sequence."""

import numpy as np
from scipy.stats import qmc

from mobobench.arrays import Array
from mobobench.search.history import Visited
from mobobench.task import Design, Task

# After this many repeats in a row, a table is nearly used up, and skipping further would be slow.
_PATIENCE = 64


class UniformSampler:
    def __init__(self, visited: Visited, rng: np.random.Generator) -> None:
        self._visited, self._space, self._rng = visited, visited.space, rng

    def draw(self, count: int) -> Array:
        """Up to `count` unseen points, which then count as visited."""
        points = np.empty((int(min(count, self._visited.remaining)), len(self._space.parameters)))
        for point in points:
            point[:] = self._next()
            self._visited.add(point[None])
        return points

    def _next(self) -> Array:
        rows = self._space.rows
        if rows is None:
            while (point := self._on_grid()) in self._visited:
                pass
            return point
        for _ in range(_PATIENCE):
            if self._visited.unseen_rows[row := self._rng.integers(len(rows))]:
                return rows[row]
        return rows[self._rng.choice(np.flatnonzero(self._visited.unseen_rows))]

    def _on_grid(self) -> Array:
        return self._space.from_unit(self._unit())[0]

    def _unit(self) -> Array:
        return self._rng.random((1, len(self._space.parameters)))


class SobolSampler(UniformSampler):
    """One scrambled sequence, continued from draw to draw. Repeats are skipped."""

    def __init__(self, visited: Visited, rng: np.random.Generator) -> None:
        super().__init__(visited, rng)
        self._sequence = qmc.Sobol(len(self._space.parameters), rng=rng)

    def _unit(self) -> Array:
        return self._sequence.random(1)

    def _next(self) -> Array:
        if self._space.rows is None:
            return super()._next()
        for _ in range(_PATIENCE):
            point = self._on_grid()
            if not self._space.is_full_grid:
                break
            if point not in self._visited:
                return point
        return self._space.nearest_row(self._space.features(point[None])[0], among=self._visited.unseen_rows)


def sampler(kind: Design, task: Task, visited: Visited) -> UniformSampler:
    """The run's sequence of this kind. A method that replays it continues the initial design."""
    return (SobolSampler if kind == "sobol" else UniformSampler)(visited, task.rng(kind))
