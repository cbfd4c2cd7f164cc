"""The candidates among which a model-based method chooses."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import qmc

from mobobench.arrays import Array, Indices
from mobobench.search.history import Visited
from mobobench.space import Space
from mobobench.surrogate.kernel import Kernel

_SOBOL_POINTS = 1024
_NEIGHBORS = 1024


@dataclass(frozen=True, eq=False)
class Pool:
    points: Array
    embedded: Array
    """In float32, stored column by column, as a sweep reads it."""
    rows: Indices | None
    """Where the points stand in the table, if there is one."""

    def unseen(self, visited: Visited) -> Indices:
        if self.rows is not None:
            return visited.unseen_rows[self.rows]
        return np.array([point not in visited for point in self.points])


def _pool(kernel: Kernel, points: Array, rows: Indices | None = None) -> Pool:
    return Pool(points, np.asfortranarray(kernel.embed(points), dtype=np.float32), rows)


def table_pool(kernel: Kernel, visited: Visited, limit: int, rng: np.random.Generator) -> Pool:
    """Up to `limit` unseen rows, shuffled so that the table's order breaks no ties."""
    assert kernel.space.rows is not None
    rows = rng.permutation(np.flatnonzero(visited.unseen_rows))[:limit]
    return _pool(kernel, kernel.space.rows[rows], rows)


def sampled_pool(kernel: Kernel, best: Array, rng: np.random.Generator) -> Pool:
    """Sobol points, and neighbors of the `best` points so far at distances from 1% to 30% of each range."""
    space = kernel.space
    spread_out = space.from_unit(qmc.Sobol(len(space.parameters), rng=rng).random(_SOBOL_POINTS))
    radii = np.exp(rng.uniform(np.log(0.01), np.log(0.3), (_NEIGHBORS, 1)))
    near = neighbors(space, best[rng.integers(len(best), size=_NEIGHBORS)], radii, rng)
    return _pool(kernel, rng.permutation(np.unique(np.vstack([spread_out, near]), axis=0)))


def neighbors(space: Space, points: Array, radius: Array | float, rng: np.random.Generator) -> Array:
    """Each point with a few of its parameters moved. A step past a bound stops on it, where optima often lie."""
    unit = space.to_unit(points)
    dimensions = unit.shape[1]
    moves = rng.random(unit.shape) < max(2 / dimensions, 0.3)
    ordered = np.array([parameter.is_ordered for parameter in space.parameters])
    # A parameter with few levels must be able to reach the next one.
    steps = np.maximum(radius, [0.5 / parameter.size for parameter in space.parameters])
    moved = np.where(ordered, unit + steps * rng.standard_normal(unit.shape), rng.random(unit.shape))
    return np.where(moves, space.from_unit(np.clip(moved, 0, 1)), points)
