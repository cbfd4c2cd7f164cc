"""Configurations that have passed through NumPy or pandas, which change the types and digits of their values."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from mobobench.core.spaces.dimensions import Dimension, Levels
from mobobench.core.spaces.space import Space
from mobobench.core.values import Configuration, Value, identity, is_number


def resembles(given: Any, value: Value) -> bool:
    """Whether `given` may be what an array or a data frame made of `value`.

    >>> resembles(np.float32(0.1), 0.1), resembles(math.nan, None), resembles(0.1000001, 0.1)
    (True, True, False)
    """
    if isinstance(given, np.generic | np.ndarray):
        given = given.tolist()
    if value is None:
        return given is None or (not isinstance(given, str) and str(given) in ("nan", "<NA>"))
    if isinstance(value, list | tuple):
        return isinstance(given, list | tuple) and len(given) == len(value) and all(map(resembles, given, value))
    if isinstance(value, dict):
        # JSON turns keys into text.
        return isinstance(given, Mapping) and _has_values(_by_text(given), _by_text(value))
    if isinstance(given, float) and isinstance(value, int | float):
        with np.errstate(over="ignore"):
            single = np.float32(value)
        # A float32 may have been printed, and pandas reads a CSV file's last digits inexactly.
        return any(math.isclose(given, form, rel_tol=1e-12) for form in (value, float(single), float(str(single))))
    return isinstance(given, int | str) and given == value


def _by_text(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).lower() if isinstance(key, bool) else str(key): value for key, value in mapping.items()}


def _has_values(given: Mapping[str, Any], values: Mapping[str, Value]) -> bool:
    """A frame gives each row the other rows' keys too, with no value."""
    return set(values) <= set(given) and all(resembles(given[key], values.get(key)) for key in given)


def position_among(space: Space, given: Mapping[str, Any], configurations: Sequence[Configuration]) -> int | None:
    """Of the one that `given` stands for. They may lie outside the space."""
    alike = [place for place, configuration in enumerate(configurations) if _has_values(given, configuration)]
    with suppress(ValueError):
        own = restored(space, given)  # Without inactive parameters, whatever was filled in for them.
        active = {name: given[name] for name in own}
        alike = [
            place for place, configuration in enumerate(configurations) if _has_values(active, configuration)
        ] + alike
        alike.sort(key=lambda place: identity(configurations[place]) != identity(own))
    return alike[0] if alike else None


def restored(space: Space, given: Mapping[str, Any]) -> Configuration:
    """The configuration that `given` stands for. Raises `ValueError`, with the reason, if the space has none."""
    values = {p.name: restored_value(p, given[p.name]) for p in space.parameters if p.name in given}
    return space.decode(space.encode({**given, **values}))


def restored_value(parameter: Dimension, given: Any) -> Any:
    with suppress(ValueError):
        return parameter.decode(parameter.encode(given))
    if isinstance(parameter, Levels):
        options = list(parameter.values)
    elif is_number(given) or isinstance(given, np.floating):
        options = parameter.snap(np.array([given], dtype=float)).tolist()
    else:
        options = []
    return next((option for option in options if resembles(given, option)), given)
