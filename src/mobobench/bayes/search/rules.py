"""Batch rules: how a batch is filled from the targets and an acquisition."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import moocore
import numpy as np

from mobobench.bayes.acquisition.base import Acquisition
from mobobench.bayes.acquisition.chebyshev import chebyshev, lattice_weights
from mobobench.bayes.acquisition.gain import log_gain
from mobobench.bayes.search.batch import Batch, Belief
from mobobench.bayes.surrogate.surrogate import Surrogate
from mobobench.core.arrays import Array, Indices

Acquire = Callable[[Belief], Acquisition]
BatchRule = Callable[[Batch, Array, Acquire], None]


def greedy(batch: Batch, targets: Array, acquire: Acquire) -> None:
    """One acquisition picks point after point."""
    if batch.pool.open.any():  # Rules and held values may leave no point.
        batch.fill(acquire(batch.condition(targets)), batch.size)


@dataclass(frozen=True)
class ScalarizeEach:
    """ParEGO's (Knowles 2006): for each point, a new random scalarization of the targets, and a GP of that."""

    divisions: int
    rho: float
    rescale: Callable[[Array], Array]

    def __call__(self, batch: Batch, targets: Array, acquire: Acquire) -> None:
        for weights in lattice_weights(targets.shape[1], self.divisions, batch.size, batch.rng):
            scalarized = self.rescale(chebyshev(targets, weights, self.rho)[:, None])
            batch.fill(acquire(batch.condition(scalarized, refit=True)), 1)


def among_best_improvements(batch: Batch, targets: Array, acquire: Acquire) -> None:
    """Multi-EGO's (Jeong and Obayashi 2005): from the Pareto set of the objectives' separate expected improvements."""
    belief, surrogate = batch.condition(targets), batch.surrogate
    acquisition, known = acquire(belief), belief.acceptable
    if len(pending := batch.observed.pending):
        known = np.vstack([known, surrogate.predict(pending)[0].T])
        batch.expect_pending(acquisition)
    best = known.min(axis=0)[:, None]
    mean, sd = (part.astype(float) for part in surrogate.swept())
    improvements = log_gain(best, mean, sd)
    rows = np.empty(0, dtype=int)
    while batch.missing and batch.pool.open.any():
        if not len(rows):  # This front is used up, so take the one behind it.
            rows = leading_rows(improvements, batch.pool.open)
        # With almost no spread, EHVI is the hypervolume that a mean adds, and where it adds none, its nearness.
        row = rows[np.argmax(acquisition.score(mean[:, rows], np.full_like(sd[:, rows], 1e-3)))]
        point = batch.take_near(row, partial(_least_rise, surrogate, best, batch.pool.points[row]))
        acquisition.add(point, mean[:, row], sd[:, row])
        rows = rows[batch.pool.open[rows]]


def leading_rows(improvements: Array, available: Indices) -> Indices:
    """The available rows whose expected improvements, shape (m, N), no other's dominate."""
    rows = np.flatnonzero(available)
    return rows[moocore.is_nondominated(improvements[:, rows].T, maximise=True, keep_weakly=True)]


def _least_rise(surrogate: Surrogate, best: Array, start: Array, points: Array) -> Array:
    """Above zero where every expected improvement is higher than at `start`."""
    improvements = log_gain(best, *surrogate.predict(np.vstack([start, points])))
    return (improvements[:, 1:] - improvements[:, :1]).min(axis=0)
