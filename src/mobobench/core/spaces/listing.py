"""All points of a finite space, if they are few enough to score."""

from collections.abc import Sequence

import numpy as np

from mobobench.core.arrays import Array, Indices
from mobobench.core.spaces.inequalities import Inequality
from mobobench.core.spaces.space import Space

_MAX_LISTED = 100_000


def all_points(space: Space, inequalities: Sequence[Inequality] = ()) -> Array | None:
    """None if they are too many. Each parameter multiplies the rows in which it is active.

    Most that break one of `inequalities` are left out on the way, so that the few inside a large grid are found.
    """
    rows = space.canonical(space.codes_at(np.zeros((1, len(space.parameters)))))
    known = set(space.held)
    for place in space.order:
        parameter, active = space.parameters[place], space.active(rows)[:, place]
        known.add(place)
        if not active.any() or place in space.held:
            continue
        if parameter.size > _MAX_LISTED:
            return None
        codes = parameter.codes()
        first, stop = np.zeros(len(rows), dtype=int), np.where(active, len(codes), 1)
        for inequality in inequalities:
            if place in inequality.places and _deciding(space, inequality) <= known:
                applies = space.applies(inequality, rows)
                least, most = _room(space, inequality, rows, place, known)
                first = np.maximum(first, np.searchsorted(parameter.numbers(codes), least) * applies)
                stop = np.minimum(stop, np.where(applies, np.searchsorted(parameter.numbers(codes), most), stop))
        copies = (stop - first).clip(0)
        if copies.sum() > _MAX_LISTED:
            return None
        rows = np.repeat(rows, copies, axis=0)
        rows[:, place] = codes[_ranges(first, copies)]
        rows = space.canonical(rows) if space.held else rows
    return rows


def _deciding(space: Space, inequality: Inequality) -> set[int]:
    """The parameters whose values say whether it applies."""
    deciding = set(map(space.names.index, inequality.unless.names)) if inequality.unless else set()
    for condition in reversed(space.conditions):
        if condition.child in deciding or condition.child in inequality.needs:
            deciding.add(condition.parent)
    return deciding


def _room(space: Space, inequality: Inequality, rows: Array, place: int, known: set[int]) -> Array:
    """For each row, bounds on the value at `place`, given that those not `known` yet may be anything."""
    weights = dict(zip(inequality.places, map(float, inequality.weights), strict=True))
    ends = np.tile([[float(inequality.low)], [float(inequality.high)]], len(rows))
    size = sum(abs(weight) * np.abs(space.parameters[other].bounds).max() for other, weight in weights.items())
    own = weights.pop(place)
    for other, weight in weights.items():
        parameter = space.parameters[other]
        if other in known:
            ends -= weight * parameter.numbers(rows[:, other])
        else:
            ends -= np.sort(weight * np.array(parameter.bounds))[::-1, None]
    ends += 1e-12 * size * np.array([[-1], [1]])
    return (ends / own)[:: 1 if own > 0 else -1]


def _ranges(firsts: Indices, counts: Indices) -> Indices:
    """One after the other.

    >>> _ranges(np.array([5, 0, 2]), np.array([2, 0, 3])).tolist()
    [5, 6, 2, 3, 4]
    """
    return np.arange(counts.sum()) + np.repeat(firsts - np.cumsum(counts) + counts, counts)
