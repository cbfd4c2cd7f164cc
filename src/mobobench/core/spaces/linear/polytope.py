"""The points that meet some inequalities, and walks that never leave them.

Draws have the distribution that rejection would give: uniform on each parameter's own scale. They come from
hit-and-run (Smith 1984) along circuits, with a Metropolis test for log scales and levels.

A *state* is the parameters' values, followed by each inequality's sum. So all that it must do is stay in a box.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mobobench.core.arrays import Array, Indices
from mobobench.core.spaces.dimensions import Dimension, Levels, Range
from mobobench.core.spaces.inequalities import EXACT, ROUNDED, Inequality, spacing_of
from mobobench.core.spaces.linear.directions import directions
from mobobench.core.spaces.linear.solving import central_point, restored
from mobobench.core.spaces.listing import all_points
from mobobench.core.spaces.sampled import SampledSpace

_CHAINS = 1024
_BURN_IN = 100
"""Steps for each column of a state."""
_MOVES = 4
"""Of a neighbor."""
_SLIP = 1e-9
"""Less than this share of a step or a width is an error of rounding."""


@dataclass(frozen=True)
class Polytope:
    """Its methods take and return codes, a row for each point."""

    parameters: tuple[Dimension, ...]
    inequalities: tuple[Inequality, ...]

    @property
    def is_empty(self) -> bool:
        return not len(self._chains)

    def contains(self, points: Array) -> Indices:
        values = self._values(points)
        return np.all([one.holds(values[:, one.places], ROUNDED) for one in self.inequalities], axis=0)

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """Chains that have settled walk a little further, so that each draw is new."""
        states = self._chains[rng.integers(len(self._chains), size=count)]
        return self._codes(self._walk(states, 8 + len(self.parameters), rng))

    def follow(self, points: Array, wishes: Array, rng: np.random.Generator) -> Array:
        """A few parameters of each point go toward their wished values, and others make way, as far as they can."""
        if not len(self._directions):
            return points
        states, wished = self._states(self._values(points)), self._values(wishes)
        waiting, rows = points != wishes, np.arange(len(points))
        ranked, counts = self._directions_through
        for _ in range(_MOVES):
            leaders = (rng.random(waiting.shape) * waiting).argmax(axis=1)
            chosen = ranked[(rng.random(len(rows)) * counts[leaders]).astype(int), leaders]
            changes = self._directions[chosen]
            own = np.where(waiting[rows, leaders] & (counts[leaders] > 0), changes[rows, leaders], np.inf)
            lengths = self._possible((wished[rows, leaders] - states[rows, leaders]) / own, states, chosen)
            states += lengths[:, None] * changes
            waiting[rows, leaders] &= lengths == 0
        return self._codes(states)

    def nearest(self, point: Array) -> Array:
        """In shares of each range, by steepest descent along the directions."""
        (wanted,), count = self._values(point[None]), len(self.parameters)
        scales = [
            value * np.log(p.high / p.low) if isinstance(p, Range) and p.log else width
            for p, value, width in zip(self.parameters, wanted, self._widths, strict=False)
        ]
        state = self._chains[np.square((self._chains[:, :count] - wanted) / scales).sum(axis=1).argmin()].copy()
        moves, every = self._directions[:, :count] / scales, np.arange(len(self._directions))
        squares = np.square(moves).sum(axis=1)
        for _ in range(10 * count if len(moves) else 0):
            overlaps = moves @ ((wanted - state[:count]) / scales)
            lengths = self._possible(overlaps / squares, state[None], every)
            gains = lengths * (2 * overlaps - lengths * squares)
            if gains.max() < _SLIP:
                break
            state += lengths[gains.argmax()] * self._directions[gains.argmax()]
        return self._codes(state[None])[0]

    def _possible(self, lengths: Array, states: Array, chosen: Indices) -> Array:
        """The nearest to `lengths` that the states can go in the `chosen` directions."""
        changes, takes_steps = self._directions[chosen], self._takes_steps[chosen]
        ahead = np.where(changes * lengths[:, None] > 0, self._box[1] - states, states - self._box[0]).clip(0)
        limits = np.divide(ahead, np.abs(changes), out=np.full(changes.shape, np.inf), where=changes != 0).min(axis=1)
        sizes = np.abs(lengths)
        whole = np.minimum(sizes.round(), np.floor(limits + _SLIP))
        lengths = np.sign(lengths) * np.where(takes_steps, whole, np.minimum(sizes, limits))
        for place, parameter in enumerate(self.parameters):
            if isinstance(parameter, Levels):
                lengths *= _chance(parameter, states[:, place] + lengths * changes[:, place])
        return lengths

    def _walk(self, states: Array, steps: int, rng: np.random.Generator) -> Array:
        """All go along the same direction at a time, each by a length of its own."""
        columns = states.T.copy()
        for chosen in rng.integers(len(self._directions), size=steps) if len(self._directions) else ():
            places = np.flatnonzero(self._directions[chosen])
            columns[places] = self._step(columns[places], places, chosen, rng)
        return columns.T

    def _step(self, now: Array, places: Indices, chosen: int, rng: np.random.Generator) -> Array:
        changes, takes_steps = self._directions[chosen, places, None], self._takes_steps[chosen]
        box = self._box[:, places, None]
        ends = (box - now) / changes
        least, most = np.minimum(*ends).max(axis=0).clip(max=0), np.maximum(*ends).min(axis=0).clip(0)
        if takes_steps:
            least, most = np.ceil(least - _SLIP) - 0.5, np.floor(most + _SLIP) + 0.5
        shares = rng.random(len(least))
        lengths = least + shares * (most - least)
        uneven = [(row, self._uneven[place]) for row, place in enumerate(places.tolist()) if place in self._uneven]
        # A uniform length would seldom reach a level, or the small values of a log scale. So one of those leads.
        row, leader = uneven[rng.integers(len(uneven))] if uneven else (0, None)
        if isinstance(leader, Levels):
            lengths = (leader.numbers(leader.from_unit(shares)) - now[row]) / changes[row]
            lengths *= (least < lengths) & (lengths < most) & (np.abs(lengths - lengths.round()) < ROUNDED)
        elif leader:
            first, last = np.maximum(now[row] + changes[row] * [least, most], leader.low / 2)
            lengths = (first * (last / first) ** shares - now[row]) / changes[row]
        then = (now + changes * (lengths.round() if takes_steps else lengths)).clip(*box)
        if not leader:
            return then
        odds = np.prod([_chance(p, then[place]) / _chance(p, now[place]) for place, p in uneven], axis=0)
        if isinstance(leader, Range):
            stride = abs(changes[row, 0]) * takes_steps
            odds *= _log_share(now[row], stride, leader.low) / _log_share(then[row], stride, leader.low)
        return np.where(rng.random(len(odds)) < odds, then, now)

    @cached_property
    def _chains(self) -> Array:
        """Their states. Few points with uneven steps may have no moves between them, so those are listed."""
        rng, listed = np.random.default_rng(0), all_points(SampledSpace(self.parameters), self.inequalities)
        if listed is None:
            center = central_point(self.parameters, self._weights, *self._limits)
            if center is None:
                return np.empty(0)
            return self._walk(self._states(np.tile(center, (_CHAINS, 1))), _BURN_IN * len(self._widths), rng)
        if not len(listed):
            return listed
        values = self._values(listed)
        chances = np.prod([np.ones(len(values)), *(_chance(p, values[:, i]) for i, p in self._uneven.items())], axis=0)
        return self._states(rng.choice(values, 8 * _CHAINS, p=chances / chances.sum()))

    def _values(self, points: Array) -> Array:
        return np.column_stack([p.numbers(column) for p, column in zip(self.parameters, points.T, strict=True)])

    def _states(self, values: Array) -> Array:
        return np.hstack([values, values @ self._weights.T])

    def _codes(self, states: Array) -> Array:
        """With few digits, as far as the sums allow that lie on a bound, or that rounding would take past one."""
        exact, sums = np.split(states, [len(self.parameters)], axis=1)
        codes = np.column_stack([p.snap(column) for p, column in zip(self.parameters, exact.T, strict=True)])
        values, (low, high) = self._values(codes), self._limits
        sizes, after = np.abs(values) @ np.abs(self._weights.T), values @ self._weights.T
        is_low, is_high = sums - low <= _SLIP * sizes, high - sums <= _SLIP * sizes
        misses = np.select([is_low, is_high], [low, high], after.clip(low, high)) - after
        rows = np.flatnonzero((np.abs(misses) > 0.1 * EXACT * sizes).any(axis=1))
        if len(rows):
            least, most = self._box[:, : len(self.parameters)]
            room = np.minimum(exact - least, most - exact).clip(1e-30) * self._is_float
            binding = is_low | is_high | (misses != 0)
            mended = restored(values[rows], self._weights, misses[rows], binding[rows], room[rows])
            codes[rows] = np.where(self._is_float, mended.clip(least, most) + 0.0, codes[rows])
        return codes

    @cached_property
    def _weights(self) -> Array:
        weights = np.zeros((len(self.inequalities), len(self.parameters)))
        for row, inequality in zip(weights, self.inequalities, strict=True):
            row[list(inequality.places)] = inequality.weights
        return weights

    @cached_property
    def _limits(self) -> Array:
        """Of the sums."""
        return np.array([(one.low, one.high) for one in self.inequalities], dtype=float).T

    @cached_property
    def _box(self) -> Array:
        """The least and the greatest state."""
        own = np.array([parameter.bounds for parameter in self.parameters]).T
        terms = own[:, None, :] * self._weights
        return np.hstack([own, self._limits.clip(terms.min(axis=0).sum(axis=1), terms.max(axis=0).sum(axis=1))])

    @cached_property
    def _widths(self) -> Array:
        return self._box[1] - self._box[0]

    @cached_property
    def _is_float(self) -> Indices:
        return np.array([parameter.size == np.inf for parameter in self.parameters])

    @cached_property
    def _uneven(self) -> dict[int, Dimension]:
        return {place: p for place, p in enumerate(self.parameters) if isinstance(p, Levels) or p.log}

    @cached_property
    def _directions(self) -> Array:
        return directions(list(map(spacing_of, self.parameters)), self.inequalities, self._widths)

    @cached_property
    def _takes_steps(self) -> Indices:
        return np.asarray(self._directions[:, np.flatnonzero(~self._is_float)].any(axis=1))

    @cached_property
    def _directions_through(self) -> tuple[Indices, Indices]:
        """For each parameter, a column that begins with the directions that change it, and how many they are."""
        changes = self._directions[:, : len(self.parameters)] != 0
        return np.argsort(~changes, axis=0, kind="stable"), changes.sum(axis=0)


def _chance(parameter: Dimension, values: Array) -> Array:
    """Of drawing each value, up to a factor, on a log scale or among levels."""
    if isinstance(parameter, Range):
        return _log_share(values, parameter.spacing, parameter.low)
    gaps = np.abs(parameter.numbers(parameter.snap(values)) - values)
    return 1.0 * (gaps <= _SLIP * np.ptp(parameter.bounds))


def _log_share(values: Array, step: float, low: float) -> Array:
    """How much of a log scale rounds to each value. Without a step, its density."""
    return np.log((values + step / 2) / np.maximum(values - step / 2, low / 2)) if step else 1 / values
