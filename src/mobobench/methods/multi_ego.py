"""Multi-EGO (Jeong and Obayashi 2005): the Pareto set of the objectives' separate expected improvements."""

from functools import partial

import moocore
import numpy as np

from mobobench.acquisition.gain import log_gain
from mobobench.acquisition.improvement import ExpectedImprovement
from mobobench.arrays import Array, Indices
from mobobench.methods.gp import GpSearcher, MultiObjectiveMethod
from mobobench.surrogate.model import Model


def leading_rows(improvements: Array, available: Indices) -> Indices:
    """The available rows whose expected improvements, shape (m, N), no other's dominate."""
    rows = np.flatnonzero(available)
    if not len(rows):
        return rows
    return rows[moocore.is_nondominated(improvements[:, rows].T, maximise=True, keep_weakly=True)]


def _least_rise(model: Model, best: Array, start: Array, points: Array) -> Array:
    """Above zero where every expected improvement is higher than at `start`."""
    improvements = log_gain(best, *model.predict(np.vstack([start, points])))
    return (improvements[:, 1:] - improvements[:, :1]).min(axis=0)


class MultiEgo(MultiObjectiveMethod):
    """Multi-EGO: points that trade off the objectives' separate expected improvements."""

    def propose(self, run: GpSearcher) -> None:
        targets, batch = self.targets(run), run.batch
        model, targets = run.model(targets), targets[run.history.acceptable]
        best = targets.min(axis=0)[:, None]
        mean, sd = (part.astype(float) for part in model.swept())
        improvements = log_gain(best, mean, sd)
        # With almost no spread this is the hypervolume that a mean adds, and where it adds none, its nearness.
        gain, rows = ExpectedImprovement(targets), np.empty(0, dtype=int)
        while batch.missing and len(rows := rows if len(rows) else leading_rows(improvements, batch.open)):
            row = rows[np.argmax(gain.score(mean[:, rows], np.full_like(sd[:, rows], 1e-3)))]
            point = batch.take_near(row, partial(_least_rise, model, best, batch.pool.points[row]))
            gain.add(point, mean[:, row], sd[:, row])
            rows = rows[batch.open[rows]]
