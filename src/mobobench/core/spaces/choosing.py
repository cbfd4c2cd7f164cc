"""Which kind of space serves a search: a listed one, a sampled one, or one that is sampled inside its linear rules."""

import bisect
from dataclasses import replace
from typing import Any

import numpy as np

from mobobench.core.errors import InputError
from mobobench.core.spaces.inequalities import EXACT
from mobobench.core.spaces.linear.thin import ThinSpace
from mobobench.core.spaces.listed import ListedSpace
from mobobench.core.spaces.listing import all_points
from mobobench.core.spaces.sampled import SampledSpace
from mobobench.core.spaces.space import Space

_DRAWS = 20_000
_ZOOM_DRAWS, _UNIFORM_SPREAD = 1000, 12**-0.5
_THIN = 0.05
"""Where a smaller share of the draws meets the linear rules, rejection leaves a search too few candidates."""


def searchable(space: Space) -> Space:
    """With the same parameters, conditions and rules. Raises `InputError` if they leave nothing."""
    if found := unless_empty(space):
        _check_branches(found)
        return replace(found, zoom=_zoom(found)) if found.is_thin else found
    count = rules_to_blame(space)
    culprit = replace(space, rules=space.rules[:count])
    is_sure = all_points(culprit) is not None or not any(others for _, others in culprit.split_rules)
    none = "no configuration" if is_sure else f"none of {_DRAWS:,} random configurations"
    others = " together with the rules before it" if count > 1 else ""
    raise InputError(f"require: {none} meets {culprit.rules[-1].text!r}{others}, so nothing is left to try.")


def unless_empty(space: Space) -> Space | None:
    """It keeps the held values and the features too."""
    is_thin = _is_thin(space)
    given: dict[str, Any] = {
        "conditions": space.conditions,
        "rules": space.rules,
        "held": space.held,
        "zoom": space.zoom,
    }
    sampled = (ThinSpace if is_thin else SampledSpace)(space.parameters, is_thin=is_thin, **given)
    if (rows := all_points(sampled, space.inequalities if is_thin else ())) is not None:
        rows = rows[sampled.allows(rows)]
        return ListedSpace(space.parameters, rows, is_thin=is_thin, **given) if len(rows) else None
    rng = np.random.default_rng(0)
    is_met = not (space.rules or space.held) or any(len(sampled.sample(count, rng)) for count in (100, _DRAWS - 100))
    return sampled if is_met else None


def rules_to_blame(space: Space) -> int:
    """How many of an empty space's first rules it takes to leave nothing."""
    counts = range(len(space.rules))
    return bisect.bisect(counts, False, key=lambda n: unless_empty(replace(space, rules=space.rules[:n])) is None)


def _is_thin(space: Space) -> bool:
    if not space.inequalities:
        return False
    points = space.canonical(space.codes_at(np.random.default_rng(0).random((_DRAWS, len(space.parameters)))))
    met = np.all([space.meets(inequality, points, EXACT) for inequality in space.inequalities], axis=0)
    bound = (space.applies(inequality, points) for inequality in space.inequalities)
    return any(met[rows].sum() < _THIN * rows.sum() for rows in bound)


def _zoom(space: Space) -> dict[int, tuple[float, float]]:
    """So that the features of linear rules spread as widely as a uniform draw. One of 20 shares has a sixth of that."""
    unit = np.random.default_rng(0).random((_ZOOM_DRAWS, len(space.parameters)))
    points = space.rows if isinstance(space, ListedSpace) else space.from_unit(unit)
    features, active, zoom = space.features(points), space.active(points), {}
    for place in {place for inequality in space.inequalities for place in inequality.places}:
        column = int(np.searchsorted(space.owners, place))
        values = features[active[:, place], column]
        if len(values) and 1e-9 < values.std() < _UNIFORM_SPREAD:
            zoom[column] = float(values.mean()), _UNIFORM_SPREAD / float(values.std())
    return zoom


def _check_branches(space: Space) -> None:
    """A sum that its own parameters cannot reach is a slip, which would close their branch unnoticed."""
    if not space.conditions or not space.is_thin:
        return
    for rule, (inequalities, _) in zip(space.rules, space.split_rules, strict=True):
        if inequalities and not any(inequality.unless for inequality in inequalities):
            own = tuple(parameter for parameter in space.parameters if parameter.name in rule.names)
            searchable(SampledSpace(own, rules=(rule,)))
