"""How a `fit` spends its budget, and all that it needs in order to go on."""

import math
from dataclasses import dataclass, field

import numpy as np

from mobobench.api.search_cv.fitting import Fit
from mobobench.api.search_cv.held_out import FEWEST_FOLDS, MOST_FOLDS, Division, Rows
from mobobench.core.trial import Trial

_MOST_CHECKED = 4
"""Models, with the start."""
_PARTS = 3
"""The check has at most one in so many fits."""


@dataclass
class Progress:
    seed: int
    class_counts: list[int]
    """Empty unless each row is right or wrong by itself: it has a class, and no group."""
    division: Division
    trials: int
    checked: int
    """How many models the search and the check may fit, each with the start."""
    records: list[Trial] = field(default_factory=list)
    measurements: dict[tuple[int, int], Trial] = field(default_factory=dict)
    """By the trial's number and the fold."""
    fits: dict[tuple[int, int], Fit] = field(default_factory=dict)
    """By the trial's number and the split. The check's folds follow the search's splits."""
    grain: float = 0.0
    """Of the check's tests."""
    is_finished: bool = False

    @classmethod
    def planned(cls, rows: Rows, n_iter: int, seed: int) -> "Progress":
        """Within the fits that `RandomizedSearchCV` makes."""
        fits = n_iter * len(rows.splits)
        for_the_check = fits // _PARTS
        folds = min(MOST_FOLDS, for_the_check // 2)
        division = rows.divided(max(folds, FEWEST_FOLDS), np.random.default_rng(seed))
        if division.check and folds < FEWEST_FOLDS:
            needed = math.ceil(_PARTS * 2 * FEWEST_FOLDS / len(rows.splits))
            division = Division(rows.splits, why_unchecked=f"n_iter leaves no fits for a check. That takes {needed}.")
        checked = min(_MOST_CHECKED, for_the_check // len(division.check)) if division.check else 0
        trials = min(n_iter, (fits - checked * len(division.check)) // len(division.search))
        is_simple = rows.classes.any() and rows.units.max() + 1 == len(rows.units)
        return cls(seed, np.bincount(rows.classes).tolist() if is_simple else [], division, max(1, trials), checked)

    @property
    def is_hopeless(self) -> bool:
        """Nothing is worth going on from."""
        return all(fit.error for fit in self.fits.values())

    def fits_of(self, trial: Trial) -> list[Fit]:
        return [self.fits[trial.number, place] for place in range(len(self.division.search))]
