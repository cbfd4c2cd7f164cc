"""One model from the trade-offs, given limits. `page/picking.js` is its twin, and a test holds the two together."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from mobobench.core.arrays import Array, Indices
from mobobench.core.errors import InputError
from mobobench.core.objectives import Objective
from mobobench.core.words import listed
from mobobench.tuner.checking.wording import figure

Limits = Mapping[int, float]
"""By the objective's position."""
By = int | str | None
"""An objective's position, a rule's name, or None for the default."""
_NEAREST = 3
_EXPONENTS = {"k": 3, "K": 3, "M": 6, "G": 9}


def read_limit(text: str, unit: str | None = None, values: Sequence[float] = ()) -> float:
    """`unit` and `values` are the objective's, and tell what 97% means.

    >>> [read_limit(text) for text in ("0,15", " 1e-3", "1,200,000", "−2", "10,000", "10k", "97.19%")]
    [0.15, 0.001, 1200000.0, -2.0, 10000.0, 10000.0, 0.9719]
    """
    typed = re.sub(r"[\s_]", "", text).replace("−", "-")
    suffix = typed[-1] if typed.endswith(("%", *_EXPONENTS)) else ""
    typed = typed.removesuffix(suffix)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},(?!000)\d{3}", typed):
        readings = f"{typed.replace(',', '')}{suffix} or {typed.replace(',', '.')}{suffix}"
        raise InputError(f"{text} may be {readings}. Write one of them.")
    is_grouped = re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", typed)
    typed = typed.replace(",", "" if is_grouped else ".")
    parts = re.fullmatch(r"([+-]?(?:\d+\.?\d*|\.\d+))(?:e([+-]?\d{1,9}))?", typed, re.IGNORECASE)
    places = -2 if suffix == "%" and unit != "%" else _EXPONENTS.get(suffix, 0)
    limit = float(f"{parts[1]}e{int(parts[2] or 0) + places}") if parts else math.inf  # 97.19 / 100 is not 0.9719.
    if math.isinf(limit):
        raise InputError(f"{text} is not a number.")
    if places < 0 and any(abs(value) > 1 for value in values):
        raise InputError(f"{text} may be {float(typed):.15g} or {limit:.15g}. Write one of them.")
    return limit


def excess(values: Array, objectives: Sequence[Objective], limits: Limits) -> Array:
    """How far each value lies past its limit."""
    past = np.zeros(values.shape)
    for j, limit in limits.items():
        past[:, j] = (objectives[j].sign * (values[:, j] - limit)).clip(min=0)
    return past


def rows_within(values: Array, objectives: Sequence[Objective], limits: Limits) -> Indices:
    return np.flatnonzero(~excess(values, objectives, limits).any(axis=1))


def deciding(count: int, limits: Limits, by: By) -> list[int]:
    """Which of `count` objectives choose among the rows within the limits.

    Unless more is asked, the first is traded only down to a limit of its own.
    """
    free = [j for j in range(count) if j not in limits]
    if isinstance(by, int):
        return [by]
    if by == "knee":
        return free or list(range(count))
    if 0 in free or count == 1:
        return [0]
    return free or list(range(1, count))


def near_misses(values: Array, objectives: Sequence[Objective], limits: Limits) -> list[tuple[int, str]]:
    """The rows that pass the limits by the least share of each objective's range, and by how much they do."""
    past, width = excess(values, objectives, limits), np.ptp(values, axis=0)
    rows = np.argsort((past / np.where(width > 0, width, 1)).sum(axis=1), kind="stable")[:_NEAREST]
    return [
        (row, listed([f"{o.name} by {figure(by, 2)}" for o, by in zip(objectives, past[row], strict=True) if by]))
        for row in rows.tolist()
    ]
