"""One entry of `param_distributions` as a parameter of the tuner, which takes only plain values."""

import math
import re
import reprlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone

from mobobench.core.errors import InputError
from mobobench.core.spaces.dimensions import MAX_CATEGORIES
from mobobench.core.spaces.parameters import Parameter
from mobobench.core.values import Value, is_number

_TAIL = 0.001
"""Of each end's probability. An end itself is never drawn, and is often invalid, as 0 is for a share."""
_DRAWS, _LONGEST_LABEL = 100, 80
_WIDE = 10
"""Ends that differ by this factor are searched on a log scale."""


@dataclass(frozen=True)
class Values:
    parameter: Parameter
    objects: dict[str, Any] = field(default_factory=dict)
    """The choices that the tuner knows only by a label."""

    def real(self, value: Value) -> Any:
        return self.objects.get(value, value)

    def takes(self, value: Value) -> bool:
        try:
            self.parameter.encoded().encode(value)
        except ValueError:
            return False
        return True

    def of(self, own: Any) -> Value:
        """The estimator's own value for the tuner, which `takes` it only if it is among these."""
        for label, choice in self.objects.items():
            if _is_same(choice, own):
                return label
        value = _scalar(own) if _is_scalar(own) else _label(own)
        if not self.takes(value):
            return value
        # To the tuner 1 and 1.0 are one value. As `max_features`, they are one feature and all.
        encoded = self.parameter.encoded()
        is_exact = _is_scalar(own) and type(encoded.decode(encoded.encode(value))) is type(value)
        return value if is_exact and value not in self.objects else f"{value} (own)"

    def nearest(self, value: Value) -> Value:
        """A count that is None or -1 is most often unlimited, or has a generous default."""
        encoded, parameter = self.parameter.encoded(), self.parameter
        if self.takes(value):
            return value
        numbers = [choice for choice in parameter.choices or [parameter.low, parameter.high] if is_number(choice)]
        if numbers and is_number(value) and value != -1:
            return encoded.decode(encoded.encode(min(numbers, key=lambda number: abs(number - value))))
        is_float = parameter.choices is None and parameter.type == "float"
        return encoded.decode(encoded.from_unit(np.array([0.5 if is_float else 0.75]))[0])


def read(name: str, given: Any) -> Values:
    if hasattr(given, "rvs"):
        try:
            given = _range(name, given) if hasattr(given, "ppf") else _draws(given)
        except Exception as error:
            raise InputError(f"the distribution of {name!r} cannot be read: {str(error).rstrip('.')}.") from None
        if isinstance(given, Parameter):
            return Values(given)
    if not isinstance(given, Iterable) or isinstance(given, str | bytes | Mapping | set | frozenset):
        raise InputError(
            f"{name!r} has {reprlib.repr(given)}. Give a list, or a SciPy distribution such as loguniform(0.01, 1)."
        )
    return _choices(name, list(given))


def _draws(distribution: Any) -> list[Any]:
    """Of one that can only be sampled."""
    rng = np.random.RandomState(0)
    return [distribution.rvs(random_state=rng) for _ in range(_DRAWS)]


def _range(name: str, distribution: Any) -> Parameter | list[Any]:
    """It says where to look, and not how often: the search decides that."""
    if hasattr(distribution, "xk") or hasattr(getattr(distribution, "dist", None), "xk"):  # It has listed values.
        return _draws(distribution)
    low, median, high = map(float, distribution.ppf([_TAIL, 0.5, 1 - _TAIL]))
    if not (math.isfinite(low) and math.isfinite(high)):
        raise ValueError("its arguments are invalid")
    least, most = map(float, distribution.support()) if hasattr(distribution, "support") else (low, high)
    is_int = hasattr(distribution, "pmf")
    if is_int and math.isfinite(most - least):
        low, high = least, most
    elif not is_int and low < high:
        digits = 2 - math.floor(math.log10(min(high - low, abs(low) or math.inf)))
        low = math.ceil(low * 10**digits) / 10**digits
        digits = 3 - math.floor(math.log10(min(high - low, abs(high) or math.inf)))
        high = math.floor(high * 10**digits) / 10**digits
    # Cutting the tail off uniform(0, 1) makes its ends differ widely too.
    is_log = low > 0 and high >= _WIDE * low and (least > 0 or median < high / 4)
    return Parameter(
        name=name, low=low, high=high, type="int" if is_int else "float", scale="log" if is_log else "linear"
    )


def _choices(name: str, given: list[Any]) -> Values:
    if not given:
        raise InputError(f"{name!r} has an empty list.")
    scalars: dict[tuple[type, Value], Value] = {}
    others = []
    for choice in given:
        if _is_scalar(choice):
            scalars[type(_scalar(choice)), _scalar(choice)] = _scalar(choice)
        else:
            others.append(choice)
    twins = [value for kind, value in scalars if kind is float and (int, value) in scalars]
    others += [scalars.pop((float, value)) for value in twins]
    objects: dict[str, Any] = {}
    for choice in others:
        label, count = _label(choice), 1
        while (str, label) in scalars or (label in objects and not _is_same(objects[label], choice)):
            count += 1
            label = f"{_label(choice)} ({count})"
        objects[label] = choice
    choices: list[Value] = [*scalars.values(), *objects]
    if sum(not is_number(choice) for choice in choices) > MAX_CATEGORIES:
        raise InputError(f"{name!r} has more than the limit of {MAX_CATEGORIES} choices that are no numbers.")
    if all(type(choice) is int for choice in choices):
        low, high = min(choices), max(choices)
        if low > 0 and high >= _WIDE * low and len(choices) == high - low + 1:
            return Values(Parameter(name=name, low=low, high=high, type="int", scale="log"))
    return Values(Parameter(name=name, choices=choices), objects)


def _scalar(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _is_scalar(value: Any) -> bool:
    value = _scalar(value)
    return value is None or type(value) in (bool, int, str) or (type(value) is float and not math.isnan(value))


def _label(value: Any) -> str:
    text = getattr(value, "__name__", None) or re.sub(r" at 0x[0-9a-f]+", "", " ".join(repr(value).split()))
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def _is_same(one: Any, other: Any) -> bool:
    """Estimators and arrays have no `==` that tells."""
    if one is other:
        return True
    with suppress(Exception):  # Not everything can be pickled.
        return type(one) is type(other) and len({joblib.hash(clone(value, safe=False)) for value in (one, other)}) == 1
    return False
