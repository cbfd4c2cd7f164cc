"""A space whose linear rules leave little or no volume, such as shares that sum to one. It is searched from inside."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from mobobench.core.arrays import Array, Indices
from mobobench.core.spaces.dimensions import Dimension
from mobobench.core.spaces.inequalities import EXACT, ROUNDED, Inequality, exact
from mobobench.core.spaces.linear.polytope import Polytope
from mobobench.core.spaces.points import PointSet
from mobobench.core.spaces.sampled import SampledSpace

_RETRIES = (16, 256, 4096, 16_384)
"""How many more points are drawn at once, while all break another rule."""
_REPEATS = 200
"""After so many more draws in a row than there are taken points, the space counts as used up."""

_shared = lru_cache(maxsize=64)(Polytope)
"""Its chains take a moment to settle, and a slice of a space often has the same ones."""


@dataclass(frozen=True, eq=False)
class ThinSpace(SampledSpace):
    def __contains__(self, point: Array) -> bool:
        return bool(self.allows(point[None])[0])

    def allows(self, points: Array) -> Indices:
        allowed = np.ones(len(points), dtype=bool)
        for inequality in self.inequalities:
            is_given = self.held.keys() >= set(inequality.places)
            allowed &= self.meets(inequality, points, ROUNDED if is_given else EXACT)
        allowed[allowed] = self._otherwise.allows(points[allowed])
        return allowed

    @cached_property
    def _otherwise(self) -> SampledSpace:
        """With what is not linear in the rules."""
        rules = tuple(rule for _, others in self.split_rules for rule in others)
        return SampledSpace(self.parameters, conditions=self.conditions, rules=rules, held=self.held)

    def from_unit(self, unit: Array) -> Array:
        """The parameters of linear rules are drawn at random, with `unit` as the seed."""
        points, rng = super().from_unit(unit), _seeded(unit)
        for rows, places, polytope in self._polytopes(points):
            points[np.ix_(rows, places)] = polytope.draw(len(rows), rng)
        return self.canonical(points)

    def along(self, sequence: Callable[[], Array], taken: PointSet) -> Array | None:
        for _ in range(len(taken) + _REPEATS):
            point = self._allowed_at(sequence())
            if point is None or point not in taken:
                return point
        return None

    def _allowed_at(self, unit: Array) -> Array | None:
        points, rng = self.from_unit(unit), _seeded(1 - unit)
        points = points[self.allows(points)]
        for count in _RETRIES:
            points = points if len(points) else self.sample(count, rng)
        return points[0] if len(points) else None

    def _mended(self, moved: Array, origins: Array, rng: np.random.Generator) -> Array:
        """One that has entered a branch, and with it a rule, gets random values there."""
        for rows, places, polytope in self._polytopes(moved):
            block = np.ix_(rows, places)
            starts = origins[block]
            is_outside = ~polytope.contains(starts)
            if is_outside.any():
                starts[is_outside] = polytope.draw(is_outside.sum(), rng)
            moved[block] = polytope.follow(starts, moved[block], rng)
        return self.canonical(moved)

    def _projected(self, points: Array) -> Array:
        for rows, places, polytope in self._polytopes(points):
            block = np.ix_(rows[~polytope.contains(points[np.ix_(rows, places)])], places)
            if block[0].size:
                distinct, which = np.unique(points[block], axis=0, return_inverse=True)
                points[block] = np.array(list(map(polytope.nearest, distinct)))[which]
        return self.canonical(points)

    def _polytopes(self, points: Array) -> Iterator[tuple[Indices, Indices, Polytope]]:
        """Each with the rows and columns that it binds. Where one is empty, `allows` turns the points down."""
        applying = np.column_stack([self.applies(inequality, points) for inequality in self.inequalities])
        rows_of: dict[tuple[int, ...], list[Indices]] = {}
        bits = np.packbits(applying, axis=1)  # As one value for each row, which sorts far faster.
        _, firsts, which = np.unique(bits.view(f"V{bits.shape[1]}").ravel(), return_index=True, return_inverse=True)
        for pattern, first in enumerate(firsts):
            for group in self._groups(np.flatnonzero(applying[first]).tolist()):
                rows_of.setdefault(group, []).append(np.flatnonzero(which == pattern))
        for group, rows in rows_of.items():
            if group not in self._known:
                self._known[group] = _polytope(self.parameters, [self._free[number] for number in group])
            places, polytope = self._known[group]
            if not polytope.is_empty:
                yield np.concatenate(rows), places, polytope

    def _groups(self, numbers: list[int]) -> list[tuple[int, ...]]:
        """Of inequalities that are linked by their parameters."""
        groups: list[tuple[set[int], list[int]]] = []
        for number in numbers:
            places, members = set(self._free[number].places), [number]
            for linked in [group for group in groups if group[0] & places]:
                groups.remove(linked)
                places, members = places | linked[0], members + linked[1]
            groups.append((places, members))
        return [tuple(sorted(members)) for places, members in groups if places]

    @cached_property
    def _known(self) -> dict[tuple[int, ...], tuple[Indices, Polytope]]:
        return {}

    @cached_property
    def _free(self) -> list[Inequality]:
        """Each inequality, with the parameters that cannot change moved into its bounds."""
        bound = {place: self.parameters[place] for inequality in self.inequalities for place in inequality.places}
        constant = {place: p.bounds[0] for place, p in bound.items() if p.bounds[0] == p.bounds[1]}
        constant |= {place: p.decode(self.held[place]) for place, p in bound.items() if place in self.held}
        free = []
        for inequality in self.inequalities:
            terms = dict(zip(inequality.places, inequality.weights, strict=True))
            known = sum(terms.pop(place) * exact(constant[place]) for place in inequality.places if place in constant)
            free.append(
                Inequality(tuple(terms), tuple(terms.values()), inequality.low - known, inequality.high - known)
            )
        return free


def _polytope(parameters: Sequence[Dimension], inequalities: list[Inequality]) -> tuple[Indices, Polytope]:
    """Of their own parameters alone, whose positions come first. Bounds on the same sum become one inequality."""
    places = sorted({place for inequality in inequalities for place in inequality.places})
    merged: dict[tuple[tuple[int, ...], tuple[Fraction, ...]], Inequality] = {}
    for one in inequalities:
        key = tuple(map(places.index, one.places)), one.weights
        other = merged.get(key, Inequality(*key, -math.inf, math.inf))
        merged[key] = replace(other, low=max(one.low, other.low), high=min(one.high, other.high))
    return np.array(places), _shared(tuple(parameters[place] for place in places), tuple(merged.values()))


def _seeded(unit: Array) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(unit.tobytes()), *(unit[:1] * 2**53).astype(int).ravel()])
