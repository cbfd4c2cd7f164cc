"""The trials of earlier searches as further rows for a surrogate. They shape its belief, and count for nothing."""

import math
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import scipy

from mobobench.bayes.surrogate.surrogate import Surrogate
from mobobench.bayes.surrogate.transfer import TransferSurrogate
from mobobench.core.arrays import Array, Indices
from mobobench.core.hints import Hint, by_search, most_telling, scores_of
from mobobench.core.observations import Observations
from mobobench.core.spaces.space import Space
from mobobench.core.spaces.stepped import SteppedSpace
from mobobench.core.task import Task

_ROWS = 128
"""Of all earlier searches together."""


@dataclass(frozen=True, eq=False)
class Joined(Observations):
    """Today's rows, and then the earlier ones. None of those is feasible, so none is something to improve on."""

    today: Observations | None = None

    def _padded(self, mask: Indices) -> Indices:
        return np.pad(mask, (0, len(self.values) - len(mask)))

    @cached_property
    def feasible(self) -> Indices:
        assert self.today
        return self._padded(self.today.feasible)

    @cached_property
    def acceptable(self) -> Indices:
        assert self.today
        return self._padded(self.today.acceptable)


class Earlier:
    def __init__(self, task: Task, plain: Surrogate) -> None:
        searches = by_search(task.hints)
        chosen = [row for hints in searches for row in _telling(task, hints, _ROWS // len(searches))]
        self._space = task.space
        self._points = np.array([_point(task.space, hint) for hint in chosen])
        self._searches = np.array([hint.search for hint in chosen])
        self._values = scores_of(chosen, task.objectives)
        self.surrogate = TransferSurrogate(plain, self._searches, ~np.isnan(self._values))
        self._all_trusted = self.surrogate.trusted.sum()

    @property
    def is_given_up(self) -> bool:
        return not self.surrogate.trusted.any()

    def parents(self, joined: Joined) -> list[Observations]:
        """Further rows to search around, until a search has misled."""
        if self.surrogate.trusted.sum() < self._all_trusted:
            return []
        return [Observations(**{field.name: getattr(joined, field.name) for field in fields(Observations)})]

    def joined(self, today: Observations) -> Joined:
        count = len(self._points)
        rows = {
            "ended": np.vstack([today.ended, self._points]),
            "succeeded": np.append(today.succeeded, np.ones(count, dtype=bool)),
            "values": np.vstack([today.values, self._on_todays_level(today)]),
            "violations": np.pad(today.violations, [(0, count), (0, 0)]),
        }
        return Joined(**{field.name: getattr(today, field.name) for field in fields(today)} | rows, today=today)

    def _on_todays_level(self, today: Observations) -> Array:
        """By the models that were evaluated again, or else the nearest pair. Then one transform suits all rows."""
        distances = scipy.spatial.distance.cdist(*map(self._space.features, (today.points, self._points)))
        # No GP sees a value that is missing or given up. Today's stand in, which leaves the transform as it is.
        values = today.values[np.arange(len(self._points)) % len(today.values)]
        for search in np.unique(self._searches):
            for j in range(values.shape[1]):
                if len(rows := np.flatnonzero((self._searches == search) & self.surrogate.trusted[:, j])):
                    now, then = np.nonzero(distances[:, rows] == distances[:, rows].min())
                    values[rows, j] = _levelled(self._values[rows, j], then, today.values[now, j])
        return values


def _levelled(values: Array, paired: Indices, todays: Array) -> Array:
    """By a factor where all have one sign, which also mends another unit. Otherwise by a shift."""
    if np.abs(np.sign([*values, *todays]).mean()) == 1:
        return values * np.median(todays / values[paired])
    return values + np.median(todays - values[paired])


def _point(space: Space, hint: Hint) -> Array:
    """Not by `space.encode`: a space that holds some parameters has a place for other points too."""
    given = hint.configuration
    codes = [p.encode(given[p.name]) if p.name in given else 0.0 for p in space.parameters]
    if isinstance(space, SteppedSpace):
        codes[-1] = np.clip(math.inf if hint.step is None else hint.step, space.steps[0], space.steps[-1])
    return space.canonical(np.array([codes], dtype=float))[0]


def _telling(task: Task, hints: list[Hint], count: int) -> list[Hint]:
    """One for each point. Where the space has no steps, that is a training's last."""
    hints = list({_point(task.space, hint).tobytes(): hint for hint in hints}.values())
    return [hints[row] for row in most_telling(hints, task.objectives, count)]
