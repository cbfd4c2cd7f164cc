"""Measured values, savings and tests in words."""

import math
from collections.abc import Callable, Mapping, Sequence

from mobobench.core.objectives import Objective
from mobobench.core.words import listed
from mobobench.tuner.checking.verdict import Test


def figure(value: float, digits: int = 4) -> str:
    """A model's value. Counts are exact.

    >>> [figure(value) for value in (0.123349, 21771.0, 12345678901.0, 3.0, 2.5, 3.19e-05)]
    ['0.1233', '21771', '12345678901', '3', '2.5', '3.19e-05']
    """
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e16 else f"{value:.{digits}g}"


def against(
    value: float,
    intervals: Sequence[tuple[float, float]],
    show: Callable[[float, int], str] = figure,
    fewest_digits: int = 4,
) -> str:
    """With enough digits that rounding takes it neither into one of the intervals, nor out of one.

    >>> against(0.97778, [(0.95, math.inf)]), against(0.97778, [(0.9778, math.inf)]), against(21771.4, [(0, 21771)])
    ('0.9778', '0.97778', '21771.4')
    """
    for digits in range(fewest_digits, 18):
        text = show(value, digits)
        shown = float(text.replace(",", ""))
        if all((low <= shown <= high) == (low <= value <= high) for low, high in intervals):
            break
    return text


def shown(value: float, objective: Objective, limit: float | None = None) -> str:
    """On the same side as the value of `limit` and of the study's own. A score is never rounded up to a perfect 1."""
    limits = [bound for bound in (limit, objective.limit) if bound is not None]
    if objective.goal == "min":
        return against(value, [(-math.inf, bound) for bound in limits])
    return against(value, [(bound, math.inf) for bound in [*limits, 1]])


def figures(values: Sequence[float], objectives: Sequence[Objective], limits: Mapping[int, float] | None = None) -> str:
    texts = [shown(values[j], objective, (limits or {}).get(j)) for j, objective in enumerate(objectives)]
    return listed([f"{o.name} {text} {o.unit or ''}".strip() for o, text in zip(objectives, texts, strict=True)])


def change(name: str, share: float) -> str:
    """Of a cost that is `share` of what it was.

    >>> change("nodes", 0.63), change("nodes", 0.31), change("size", 1.2)
    ('it has 37% fewer nodes', 'its number of nodes is 3.2 times smaller', 'its size is 20% larger')
    """
    is_count = name.endswith("s") and not name.endswith("ss")
    factor, size = max(share, 1 / share), "smaller" if share < 1 else "larger"
    if factor >= 2:
        return f"its {'number of ' if is_count else ''}{name} is {figure(factor, 2)} times {size}"
    percent = f"{figure(100 * abs(1 - share), 2)}%"
    if is_count:
        return f"it has {percent} {'fewer' if share < 1 else 'more'} {name}"
    return f"its {name} is {percent} {size}"


def measured(test: Test, baseline: str) -> str:
    """Its mean and interval, beside its bound."""
    is_difference = test.kind == "difference"
    allowed = (-math.inf, test.bound) if test.sign > 0 else (test.bound, math.inf)
    mean, low, high = (
        ("+" if is_difference and value > 0 else "")
        + against(value, [allowed], fewest_digits=2 if is_difference else 4)
        for value in (test.mean + side * (test.margin if test.margin < math.inf else 0) for side in (0, -1, 1))
    )
    spread = f"interval {low} to {high}"
    if test.margin == math.inf:
        spread = "too few seeds for an interval"
    if is_difference:
        allowance = f"a loss of {figure(abs(test.bound))}" if test.bound else "no loss"
        return f"Its {test.name} differs from {baseline}'s by {mean} ({spread}), where {allowance} is allowed."
    bound = against(test.bound, [(test.bound, test.bound)])
    return f"Its {test.name} is {mean} ({spread}), and must be at {'most' if test.sign > 0 else 'least'} {bound}."
