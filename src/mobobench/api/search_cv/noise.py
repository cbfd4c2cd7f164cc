"""How much the luck of the rows moves a difference between two models' scores, as the search's splits show it."""

from dataclasses import dataclass

import numpy as np

from mobobench.api.search_cv.held_out import Division
from mobobench.core.arrays import Array


@dataclass(frozen=True)
class Noise:
    in_search: float
    in_check: float
    """Standard errors."""
    grain: float
    """How far one row can move a fold's score."""
    margin: float
    """About how far inside the tolerance a model must score to pass."""

    @classmethod
    def of(cls, losses: Array, allowance: float, division: Division, weight: float | None) -> "Noise":
        """`losses` against the baseline have a row for each model and a column for each split.

        `weight` is how far one of n rows can move the score, times n. Where it is unknown, as for a squared error, it
        is the variance that comes with a unit of loss: that is large if a few rows hold most of the loss.
        """
        tested = np.concatenate([test for _, test in division.search])
        means, splits = losses.mean(axis=1), losses.shape[1]
        variances = losses.var(axis=1) * len(tested) / max(1, splits - 1)  # Of one row.
        if weight is None:
            sizes = np.maximum(means, allowance)
            weight = float(np.median(variances[sizes > 0] / sizes[sizes > 0])) if sizes.any() else 0.0
        near = np.median(variances[np.argsort(means)[: max(3, len(means) // 2)]])
        in_search, in_check = np.sqrt(near / np.array([len(np.unique(tested)), division.held_out])) + 1e-12
        grain = weight * float(np.mean([1 / len(test) for _, test in division.check]))
        unseen = 2 * grain / len(division.check)  # As in `Test.margin`, with a quantile of 2.
        return cls(in_search, in_check, grain, unseen + np.hypot(unseen, 2 * in_check))
