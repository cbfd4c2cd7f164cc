"""How good a set of points is, through moocore. Points are normalized and minimized; NaN rows are ignored."""

import moocore
import numpy as np

from mobobench.analysis.scale import REFERENCE
from mobobench.arrays import Array

INDICATORS = ["hv", "hv_regret", "igd_plus", "epsilon"]


def hypervolume(points: Array) -> float:
    """The volume between the points and the reference point.

    >>> round(hypervolume(np.array([[0.1, 0.6], [0.6, 0.1], [2.0, 0.0], [np.nan, 0.0]])), 12)
    0.75
    """
    inside = points[(points < REFERENCE).all(axis=1)].astype(float)
    return moocore.hypervolume(inside, ref=REFERENCE) if len(inside) else 0.0


def indicators_along(points: Array, front: Array) -> Array:
    """`INDICATORS` after each of a run's points, shape (n, 4). Distances are NaN until a point counts."""
    best = hypervolume(front)
    curve = np.empty((len(points), len(INDICATORS)))
    curve[:] = [0.0, 1.0, np.nan, np.nan]
    found = points[:0]
    waiting = np.flatnonzero(np.isfinite(points).all(axis=1))
    # Only a point that nothing before it dominates can change a score.
    while len(waiting):
        point = points[first := waiting[0]]
        found = np.vstack([found[(found < point).any(axis=1)], point])
        volume = hypervolume(found)
        regret = max(0.0, 1 - volume / best) if best else 0.0
        curve[first:] = volume, regret, moocore.igd_plus(found, front), moocore.epsilon_additive(found, front)
        waiting = waiting[(points[waiting] < point).any(axis=1)]
    return curve
