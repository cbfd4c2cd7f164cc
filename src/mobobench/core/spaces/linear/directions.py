"""The directions in which a point can move and keep to its equations, and to its parameters' steps.

They are *circuits*: they change as few parameters and sums as they can, like the edges that the simplex method follows.
For shares, one rises and another falls. For an order, neighbors move together. Unlike random directions, they run along
a thin slab, stay on the faces where optima often lie, and do not depend on the parameters' units.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from mobobench.core.arrays import Array
from mobobench.core.spaces.inequalities import Inequality, common_divisor

_Direction = dict[int, Fraction]
"""The changes that are not zero. The parameters come first, and then each inequality's sum."""
_ENOUGH = 2000
_PIVOTS_PER_COLUMN = 4
_MAX_SHORTENED, _SHORTENING_ROUNDS = 200, 8


def directions(spacings: Sequence[Fraction], inequalities: Sequence[Inequality], widths: Array) -> Array:
    """A row for each. One that changes parameters with a spacing is the least move that keeps them on their steps."""
    found = _circuits(len(spacings), inequalities)
    matrix = np.zeros((len(found), len(widths)))
    for row, direction in zip(matrix, found, strict=True):
        steps = [direction[place] / spacing for place, spacing in enumerate(spacings) if spacing and place in direction]
        unit = common_divisor(steps) or 1
        row[list(direction)] = [change / unit for change in direction.values()]
    has_steps = [place for place, spacing in enumerate(spacings) if spacing]
    shorter = _shortened(matrix[matrix[:, has_steps].any(axis=1)][:_MAX_SHORTENED], widths)
    return np.vstack([matrix, shorter[shorter[:, has_steps].any(axis=1)]])


def _circuits(count: int, inequalities: Sequence[Inequality]) -> list[_Direction]:
    """Those of the bases that random pivots reach."""
    basis = [{place: Fraction(1)} for place in range(count)]
    for column, inequality in enumerate(inequalities, start=count):
        for place, weight in zip(inequality.places, inequality.weights, strict=True):
            basis[place][column] = weight
    for column, inequality in enumerate(inequalities, start=count):
        changing = [direction for direction in basis if column in direction]
        if inequality.low == inequality.high and changing:
            basis = _pivoted(basis, changing[0], column)
    rng, found = np.random.default_rng(0), dict[frozenset[int], _Direction]()
    for _ in range(_PIVOTS_PER_COLUMN * (count + len(inequalities))):
        found |= {frozenset(direction): direction for direction in basis}  # What a circuit changes determines it.
        if not basis or len(found) >= _ENOUGH:
            break
        pivot = basis[rng.integers(len(basis))]
        basis = [pivot, *_pivoted(basis, pivot, list(pivot)[rng.integers(len(pivot))])]
    return list(found.values())


def _pivoted(basis: list[_Direction], pivot: _Direction, column: int) -> list[_Direction]:
    """The others, each with so much of `pivot` that it leaves `column` as it is."""

    def cleared(direction: _Direction) -> _Direction:
        factor = direction[column] / pivot[column]
        changes = {key: direction.get(key, 0) - factor * pivot.get(key, 0) for key in direction | pivot}
        return {key: change for key, change in changes.items() if change}

    return [cleared(direction) if column in direction else direction for direction in basis if direction is not pivot]


def _shortened(moves: Array, widths: Array) -> Array:
    """Shorter whole combinations, as in Gauss's lattice reduction.

    Circuits alone never leave the even sums of `99 <= 2*a + 3*b <= 100`. That takes one more `a` and one less `b`.
    """
    moves, found = moves.copy(), [moves[:0]]
    metric = np.divide(1.0, widths**2, out=np.zeros_like(widths), where=widths > 0)
    for _ in range(_SHORTENING_ROUNDS):
        for place, move in enumerate(moves):
            lengths, overlaps = np.square(moves) @ metric, moves @ (move * metric)
            times = np.round(overlaps / np.where(lengths > 0, lengths, 1.0))
            gains = times * (2 * overlaps - times * lengths)
            gains[np.isclose(gains, lengths[place], rtol=1e-9, atol=0)] = 0.0  # Nothing would be left of it.
            other = gains.argmax()
            if gains[other] > 1e-6 * lengths[place]:
                shorter = move - times[other] * moves[other]
                moves[place] = np.where(np.abs(shorter) > 1e-9 * np.abs(move), shorter, 0.0)
                found.append(moves[place : place + 1].copy())
    return np.vstack(found)
