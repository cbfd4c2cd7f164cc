"""Which rows the search sees, and the folds in which the check scores the others.

New shuffles of the searched rows would flatter whatever was picked for them. So the check scores held-out rows, each
once. A fold's model trains on all else that the splitter allows, and so is nearly the model that is refitted.
"""

import math
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection as splitters

from mobobench.core.arrays import Indices
from mobobench.core.errors import InputError
from mobobench.core.words import counted

Split = tuple[Indices, Indices]
FEWEST_FOLDS, MOST_FOLDS = 5, 10
_SHARE, _FEWEST_ROWS_IN_A_FOLD = 0.3, 20
_OF_ANY_ROWS = (
    *(splitters.KFold, splitters.StratifiedKFold, splitters.RepeatedKFold, splitters.RepeatedStratifiedKFold),
    *(splitters.ShuffleSplit, splitters.StratifiedShuffleSplit, splitters.LeaveOneOut),
    *(splitters.GroupKFold, splitters.StratifiedGroupKFold, splitters.GroupShuffleSplit),
    *(splitters.LeaveOneGroupOut, splitters.LeavePGroupsOut),
)
"""Splitters that serve a part of the rows as they serve all. A subclass may have a rule of its own."""
_Folds = Callable[[int], list[Split]]
"""So many, or fewer, of the held-out rows."""


@dataclass(frozen=True)
class Division:
    search: list[Split]
    check: list[Split] = field(default_factory=list)
    why_unchecked: str = ""

    @property
    def held_out(self) -> int:
        return sum(len(test) for _, test in self.check)


@dataclass(frozen=True)
class Rows:
    cv: Any
    splits: list[Split]
    """The splitter's own, of all rows."""
    units: Indices
    """A code for each row. Those of a group share one, and stay together."""
    classes: Indices
    """A code for each row, which is the same for all unless there are classes."""
    needs_every_class: bool
    """Whether a fold's score means something else without one."""

    @classmethod
    def of(cls, cv: Any, x: Any, y: Any, labels: Any, params: Mapping[str, Any], needs_every_class: bool) -> "Rows":
        count = x.shape[0] if hasattr(x, "shape") else len(x)
        rows = np.arange(count)
        splits = [(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in cv.split(x, y, **params)]
        if not splits:
            raise InputError("cv gave no splits. A generator gives them only once: make a list of it.")
        groups = params.get("groups")
        units = rows if groups is None else _codes(groups)
        return cls(cv, splits, units, np.zeros(count, int) if labels is None else _codes(labels), needs_every_class)

    def divided(self, most_folds: int, rng: np.random.Generator) -> Division:
        """Without a check, the search has all rows."""
        search, folds = self._held_out(rng)
        held = np.concatenate([test for _, test in folds(1)] or [self.units[:0]])
        groups = len(np.unique(self.units[held]))
        most = min(most_folds, groups, len(held) // _FEWEST_ROWS_IN_A_FOLD)
        if not search:
            why = "These splits leave no rows to search on, once some are held out for a check."
        elif len(held) < FEWEST_FOLDS * _FEWEST_ROWS_IN_A_FOLD and groups == len(held):
            why = _too_few("rows", len(held), FEWEST_FOLDS * _FEWEST_ROWS_IN_A_FOLD)
        elif groups < FEWEST_FOLDS:
            why = _too_few("groups", groups, FEWEST_FOLDS)
        elif most < FEWEST_FOLDS:
            why = _too_few("rows", len(held), FEWEST_FOLDS * _FEWEST_ROWS_IN_A_FOLD)
        else:
            for check in map(folds, range(most, FEWEST_FOLDS - 1, -1)):
                if len(check) >= FEWEST_FOLDS and all(map(self._serves, check)):
                    return Division(search, check)
            why = f"There are too few rows to check: they make no {FEWEST_FOLDS} held-out folds"
            why += " with every class, which this score needs." if self.needs_every_class else " under these splits."
        return Division(self.splits, why_unchecked=why)

    def _serves(self, fold: Split) -> bool:
        train, test = fold
        has_classes = not self.needs_every_class or len(np.unique(self.classes[test])) > self.classes.max()
        return bool(len(train) and len(test) and has_classes)

    def _held_out(self, rng: np.random.Generator) -> tuple[list[Split], _Folds]:
        with suppress(ValueError):  # The splitter's sizes do not fit into fewer rows.
            if type(self.cv) in _OF_ANY_ROWS:
                return self._spread_out(rng)
            if type(self.cv) is splitters.TimeSeriesSplit:
                return self._latest()
        return self._last_splits()

    def _spread_out(self, rng: np.random.Generator) -> tuple[list[Split], _Folds]:
        """The same share of each class. A group counts with the class of its first row.

        A splitter that does not shuffle keeps neighbors together, as they may be alike. So do these folds.
        """
        classes = self.classes[np.unique(self.units, return_index=True)[1]]
        keeps_order = type(self.cv) in (splitters.KFold, splitters.StratifiedKFold) and not self.cv.shuffle
        units = np.arange(len(classes)) if keeps_order else rng.permutation(len(classes))
        parts = [_runs(units[classes[units] == code]) for code in np.unique(classes)]
        places = [(np.arange(len(part)) + rng.random()) / max(1, len(part)) for part in parts]
        held = np.concatenate(parts)[np.argsort(np.concatenate(places))]

        def folds(count: int) -> list[Split]:
            masks = (np.isin(self.units, part) for part in np.array_split(held, count))
            return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]

        return self._split_anew(np.flatnonzero(~np.isin(self.units, held))), folds

    def _latest(self) -> tuple[list[Split], _Folds]:
        """Each fold trains on the past alone."""
        rows, cv = np.arange(len(self.units)), self.cv
        first = len(rows) - round(_SHARE * len(rows))

        def folds(count: int) -> list[Split]:
            tests = [test for test in np.array_split(rows[first:], count) if len(test)]
            return [(rows[: max(0, test[0] - cv.gap)][-(cv.max_train_size or 0) :], test) for test in tests]

        return self._split_anew(rows[:first]), folds

    def _split_anew(self, rows: Indices) -> list[Split]:
        with warnings.catch_warnings(action="ignore"):  # It has given them for all rows.
            splits = self.cv.split(rows, self.classes[rows], self.units[rows])
            return [(rows[train], rows[test]) for train, test in splits]

    def _last_splits(self) -> tuple[list[Split], _Folds]:
        """For splits whose rule is unknown. A row is scored only by a model of rows that they pair it with."""
        count = max(1, math.floor(_SHARE * len(self.splits) + 0.5))
        held = self.splits[-count:]
        search = self._without(held)
        if not search:  # As with one split: the later half of its test rows.
            train, test = self.splits[-1]
            units = pd.unique(self.units[test])
            held = [(train, test[np.isin(self.units[test], units[len(units) // 2 :])])]
            search = self._without(held)
        return search, partial(self._folds_of, self._each_once(held))

    def _without(self, held: list[Split]) -> list[Split]:
        is_held = np.isin(self.units, self.units[np.concatenate([test for _, test in held])])
        splits = [(train[~is_held[train]], test[~is_held[test]]) for train, test in self.splits]
        return [(train, test) for train, test in splits if len(train) and len(test)]

    def _each_once(self, splits: list[Split]) -> list[Split]:
        """Test sets may overlap."""
        is_taken, distinct = np.zeros(len(self.units), dtype=bool), []
        for train, test in splits:
            fresh = np.unique(test[~is_taken[self.units[test]]])
            is_taken[self.units[fresh]] = True
            distinct += [(train, fresh)] if len(fresh) else []
        return distinct

    def _folds_of(self, splits: list[Split], count: int) -> list[Split]:
        """Few splits are cut into runs of neighboring rows, which are the likeliest to belong together. Many join."""
        folds = []
        for places in filter(len, np.array_split(np.arange(len(splits)), count)):
            train = reduce(np.intersect1d, (splits[place][0] for place in places))
            test = np.concatenate([splits[place][1] for place in places])
            for units in filter(len, np.array_split(pd.unique(self.units[test]), max(1, count // len(splits)))):
                folds.append((train, test[np.isin(self.units[test], units)]))
        return folds


def _runs(units: Indices) -> Indices:
    """Those to hold out: the end of each of several stretches."""
    count = math.floor(_SHARE * len(units) + 0.5)
    runs = max(1, min(count, MOST_FOLDS))
    pairs = zip(np.array_split(units, runs), map(len, np.array_split(range(count), runs)), strict=True)
    return np.concatenate([stretch[len(stretch) - length :] for stretch, length in pairs])


def _codes(values: Any) -> Indices:
    try:
        values = np.asarray(values)
    except (TypeError, RuntimeError):  # They are on a GPU.
        values = np.from_dlpack(values, device="cpu")
    return pd.factorize(np.ravel(values), use_na_sentinel=False)[0]


def _too_few(what: str, held: int, needed: int) -> str:
    return f"There are too few {what} to check: {counted(held, what[:-1])} could be held out, and it takes {needed}."
