"""One step's batch, filled a point at a time: screen all candidates, judge a shortlist, believe the winner."""

from collections.abc import Callable

import numpy as np

from mobobench.acquisition.base import Acquisition
from mobobench.arrays import Array, Indices
from mobobench.search.history import Visited
from mobobench.search.pool import Pool, neighbors
from mobobench.surrogate.model import Model

_REFINEMENT_RADII = (0.1, 0.03, 0.01, 0.003)
_REFINEMENT_POINTS = 64


def highest(scores: Array, count: int) -> Indices:
    """The positions of up to `count` highest scores, leaving out −∞."""
    top = np.argpartition(scores, -count)[-count:] if count < len(scores) else np.arange(len(scores))
    return np.sort(top[scores[top] > -np.inf])


class Batch:
    def __init__(
        self,
        size: int,
        pool: Pool,
        visited: Visited,
        rng: np.random.Generator,
        allows: Callable[[Array], Indices] | None = None,
    ) -> None:
        """`allows` says where a local search may go."""
        self._allows = allows
        self.size, self.pool = size, pool
        self._visited, self._rng = visited, rng
        self.open = pool.unseen(visited)
        """Which of the pool's points may still be picked."""
        self.points: list[Array] = []

    @property
    def missing(self) -> int:
        return self.size - len(self.points)

    def take(self, point: Array) -> None:
        self.points.append(point)
        self._visited.add(point[None])

    def fill(self, model: Model, acquisition: Acquisition, count: int | None = None) -> None:
        """Pick `count` more points greedily, by default all that are missing."""
        screened: Array | None = None
        for _ in range(self.missing if count is None else count):
            if screened is None or not acquisition.never_rises:
                screened = np.where(self.open, acquisition.screen(*model.swept()), -np.inf)
                rows = highest(screened, acquisition.shortlist)
            else:
                rows = _screen_again(model, acquisition, screened)
            if not len(rows):
                return
            scores = acquisition.judge(model, self.pool.points[rows])
            if np.isnan(scores).all():
                raise FloatingPointError("the acquisition is undefined at every candidate")
            row = rows[np.nanargmax(scores)]
            screened[row] = -np.inf
            point = self.take_near(row, lambda points: acquisition.judge(model, points))
            if self.missing:
                mean, sd = model.predict(point[None])
                acquisition.add(point, mean[:, 0], sd[:, 0])
                model.believe(point)

    def take_near(self, row: int, judge: Callable[[Array], Array]) -> Array:
        """Take a point of the pool or, off a table, the best that a shrinking local search finds from it."""
        self.open[row] = False
        point = self.pool.points[row]
        if self.pool.rows is None:
            for radius in _REFINEMENT_RADII:
                near = neighbors(self._visited.space, np.tile(point, (_REFINEMENT_POINTS, 1)), radius, self._rng)
                near = near[self._allows(near)] if self._allows else near
                near = np.array([point, *(other for other in near if other not in self._visited)])
                point = near[np.nanargmax(judge(near))]
            self.open &= (self.pool.points != point).any(axis=1)
        self.take(point)
        return point


def _screen_again(model: Model, acquisition: Acquisition, bounds: Array) -> Indices:
    """The same shortlist as a full screening gives, from scores that are upper bounds. Tightens `bounds`."""
    leaders = highest(bounds, 16 * acquisition.shortlist)
    if not len(leaders):
        return leaders
    bounds[leaders] = fresh = acquisition.screen(*model.swept(leaders))
    contenders = bounds > np.sort(fresh)[-min(acquisition.shortlist, len(fresh))]
    contenders[leaders] = False
    if len(others := np.flatnonzero(contenders)):
        bounds[others] = acquisition.screen(*model.swept(others))
    rows = np.concatenate([leaders, others])
    return rows[highest(bounds[rows], acquisition.shortlist)]
