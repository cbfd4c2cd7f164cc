"""A space whose points are all known: a table's rows, or a small grid. A search scores every one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mobobench.core.arrays import Array, Indices
from mobobench.core.spaces.linear.thin import ThinSpace
from mobobench.core.spaces.points import PointSet
from mobobench.core.spaces.space import Candidates, Space
from mobobench.core.values import Configuration

# After this many repeats in a row, the rows are nearly used up, and skipping further would be slow.
_PATIENCE = 64


@dataclass(frozen=True, eq=False)
class _Rows(Candidates):
    space: "ListedSpace"
    positions: Indices
    is_part: bool

    def untaken(self, taken: PointSet) -> Indices:
        return self.space.untaken(taken)[self.positions]

    def serve_again(self, refitted: bool) -> bool:
        return not (self.is_part and refitted)


@dataclass(frozen=True, eq=False)
class ListedSpace(Space):
    rows: Array
    """The points, shape (N, d)."""

    @property
    def size(self) -> float:
        return len(self.rows)

    @property
    def _is_full_grid(self) -> bool:
        return self.size == self.combinations

    def __contains__(self, point: Array) -> bool:
        return self._is_full_grid or bool(self.locate(point[None])[0] >= 0)

    def configurations(self) -> list[Configuration]:
        return [self.decode(point) for point in self.rows]

    def locate(self, points: Array) -> Indices:
        """The row of each point, or -1 where there is none."""
        keys, order = self._sorted_rows
        wanted = _as_keys(points)
        found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[found] == wanted, order[found], -1)

    def untaken(self, taken: PointSet) -> Indices:
        mask = np.ones(len(self.rows), dtype=bool)
        rows = self.locate(taken.codes().reshape(-1, len(self.parameters)))
        mask[rows[rows >= 0]] = False
        return mask

    def room(self, taken: PointSet) -> float:
        return int(self.untaken(taken).sum()) if self.held else super().room(taken)

    def uniform(self, rng: np.random.Generator, taken: PointSet) -> Array:
        if self.conditions:  # Each branch gets its share, however few rows it has.
            return self.along(lambda: rng.random((1, len(self.parameters))), taken)
        for _ in range(_PATIENCE):
            point = self.rows[rng.integers(len(self.rows))]
            if point not in taken:
                return point
        return self.rows[rng.choice(np.flatnonzero(self.untaken(taken)))]

    def along(self, sequence: Callable[[], Array], taken: PointSet) -> Array:
        for _ in range(_PATIENCE):
            point = self._source.from_unit(sequence())[0]
            if self.is_flat and not self._is_full_grid:  # A table with gaps: nearly every draw would miss it.
                break
            if point not in taken and point in self:
                return point
        distances = self._distances(self.features(point[None])[0])
        return self.rows[np.argmin(np.where(self.untaken(taken), distances, np.inf))]

    @cached_property
    def _source(self) -> Space:
        """Of draws. In a thin space most would miss, and the rows nearest to those lie at its edges."""
        if not self.is_thin:
            return self
        return ThinSpace(self.parameters, conditions=self.conditions, rules=self.rules, held=self.held)

    def nearest(self, features: Array) -> Array:
        return self.rows[np.argmin(self._distances(features))]

    def candidates(
        self, best: Array, taken: PointSet, limit: int, rng: np.random.Generator, mutants: int = 0
    ) -> Candidates:
        """Shuffled, so that the table's order breaks no ties. A table past `limit` is searched through a part."""
        positions = rng.permutation(np.flatnonzero(self.untaken(taken)))[:limit]
        return _Rows(self.rows[positions], self, positions, is_part=self.size > limit)

    def refine(self, point: Array, choose: Callable[[Array, Array], Array], rng: np.random.Generator) -> Array:
        return point  # Its neighbors were candidates too.

    def _distances(self, features: Array) -> Array:
        return np.square(self._row_features - features.astype(np.float32)).sum(axis=1)

    @cached_property
    def _row_features(self) -> Array:
        return self.features(self.rows).astype(np.float32)

    @cached_property
    def _sorted_rows(self) -> tuple[Array, Indices]:
        keys = _as_keys(self.rows)
        order = np.argsort(keys, kind="stable")
        return keys[order], order


def _as_keys(points: Array) -> Array:
    """Each point as one sortable value."""
    return np.ascontiguousarray(points, dtype=float).view(f"V{8 * points.shape[1]}").ravel()
