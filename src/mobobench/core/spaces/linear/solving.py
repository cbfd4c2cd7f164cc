"""Points that meet linear rules: a first one from HiGHS, and exact ones from others that were rounded."""

from collections.abc import Sequence

import numpy as np
import scipy

from mobobench.core.arrays import Array, Indices
from mobobench.core.spaces.dimensions import Dimension, Range, rounded

_MAX_NODES = 20_000


def central_point(parameters: Sequence[Dimension], weights: Array, low: Array, high: Array) -> Array | None:
    """Values with low ≤ weights @ values ≤ high, whose floats keep away from all bounds. None if it finds none.

    The unknowns are a float's place in its range, a number of steps, or an indicator for each level. The last one is
    the margin, as a share of each width.
    """
    least, most = np.array([parameter.bounds for parameter in parameters]).T
    is_float = np.array([parameter.size == np.inf for parameter in parameters])
    blocks, limits, chooses = [], [], []
    for parameter, first in zip(parameters, least, strict=True):
        if isinstance(parameter, Range):
            blocks.append([parameter.spacing or parameter.high - first])
            limits.append(parameter.size - 1 if parameter.spacing else 1)
        else:
            blocks.append(parameter.numbers(parameter.codes()) - first)
            limits.append(1)
        chooses.append(np.full(len(blocks[-1]), float(not isinstance(parameter, Range))))
    owners = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    to_values = scipy.linalg.block_diag(*blocks)

    # A float's own range is one more row. Each row is in units of its largest weight, to suit HiGHS's tolerances.
    rows = np.vstack([weights, np.eye(len(parameters))[is_float]])
    low, high = np.append(low, least[is_float]) - rows @ least, np.append(high, most[is_float]) - rows @ least
    margins = np.minimum(high - low, np.abs(rows) @ ((most - least) * is_float))[:, None]
    rows = rows @ to_values
    sizes = np.abs(rows).max(axis=1)
    found = scipy.optimize.milp(
        np.append(np.zeros(len(owners)), -1.0),
        integrality=np.append(~is_float[owners], False),
        bounds=(0, np.append(np.array(limits)[owners], 0.5)),
        constraints=[
            (np.hstack([rows, -margins]) / sizes[:, None], low / sizes, np.inf),
            (np.hstack([rows, margins]) / sizes[:, None], -np.inf, high / sizes),
            (np.pad(scipy.linalg.block_diag(*chooses), [(0, 0), (0, 1)]), 0, 1),
        ],
        # SciPy 1.13's presolve never ends on some rules that no whole numbers meet.
        options={"mip_rel_gap": 1.0, "node_limit": _MAX_NODES, "presolve": False},
    )
    if found.x is None:
        return None
    return (least + to_values @ np.where(is_float[owners], found.x[:-1], found.x[:-1].round())).clip(least, most)


def restored(values: Array, weights: Array, misses: Array, binding: Indices, room: Array) -> Array:
    """Each row of `values`, with its `binding` sums changed by their `misses`.

    For each sum, the one value with most `room` makes up for it, so that the others keep their few digits. This is
    Gauss-Jordan elimination, of all points' systems at once.
    """
    used, points = binding.any(axis=0), np.arange(len(values))
    systems = np.concatenate([np.tile(weights[used], (len(values), 1, 1)), misses[:, used, None]], axis=2)
    systems *= binding[:, used, None]
    noise, pivots = 1e-12 * np.abs(weights[used]).max(axis=0), []
    for equation in systems.transpose(1, 0, 2):
        sizes = np.abs(equation[:, :-1])
        reach = np.where(sizes > noise, sizes * room, 0.0)
        pivots.append(pivot := reach.argmax(axis=1))
        scaled = equation / np.where(reach[points, pivot] > 0, equation[points, pivot], np.inf)[:, None]
        systems -= systems[points, :, pivot][:, :, None] * scaled[:, None, :]
        equation[:] = scaled
    values = values.copy()
    for pivot, change in zip(pivots, systems[:, :, -1].T, strict=True):
        values[points, pivot] += change
    # 1 − 0.7 − 0.2 should print as 0.1.
    short = rounded(values, 11 - np.floor(np.log10(np.abs(values) + 1e-300)))
    return np.where(np.abs(short - values) <= 1e-15 * np.abs(values).max(axis=1, keepdims=True), short, values)
