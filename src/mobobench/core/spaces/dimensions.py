"""One parameter's encoding.

Its *code* is a float: the position of a level, or the number itself for a range. Its *features* are what a surrogate
sees: ordered values lie in [0, 1], and different categories are a distance of 1 apart.
"""

import math
import reprlib
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from mobobench.core.arrays import Array
from mobobench.core.errors import InputError
from mobobench.core.values import Value, identity, is_number, plain

MAX_CATEGORIES = 200


@dataclass(frozen=True)
class Levels:
    """A parameter with a finite list of values."""

    name: str
    values: tuple[Value, ...]
    positions: tuple[float, ...]
    """Where the leading values lie in [0, 1]. Those past the last position have no order."""

    @classmethod
    def ordered(cls, name: str, values: Sequence[Value]) -> Self:
        return cls(name, tuple(values), tuple(np.linspace(0, 1, len(values)).tolist()))

    @classmethod
    def categorical(cls, name: str, values: Sequence[Value]) -> Self:
        return cls(name, tuple(values), ())

    @property
    def size(self) -> float:
        return len(self.values)

    @property
    def is_ordered(self) -> bool:
        return len(self.positions) == len(self.values)

    @cached_property
    def _encoding(self) -> Array:
        ordered, categories = len(self.positions), len(self.values) - len(self.positions)
        indicators = np.vstack([np.zeros((ordered, categories)), np.eye(categories) / math.sqrt(2)])
        if not ordered:
            return indicators
        return np.column_stack([[*self.positions, *[0.5] * categories], indicators])

    def features(self, codes: Array) -> Array:
        return self._encoding[codes.astype(int)]

    def from_unit(self, unit: Array) -> Array:
        # Flooring gives every level the same chance; rounding would halve that of the two ends.
        return np.minimum(np.floor(unit * self.size), self.size - 1)

    def to_unit(self, codes: Array) -> Array:
        return (codes + 0.5) / self.size

    def nearest(self, features: Array) -> float:
        return float(np.square(features - self._encoding).sum(axis=1).argmin())

    def codes(self) -> Array:
        return np.arange(self.size, dtype=float)

    @property
    def bounds(self) -> tuple[float, float]:
        """This, `numbers` and `snap` are for levels that are all numbers."""
        return float(self.values[0]), float(self.values[-1])

    def numbers(self, codes: Array) -> Array:
        return np.array(self.values, dtype=float)[codes.astype(int)]

    def snap(self, values: Array) -> Array:
        """The codes of the nearest."""
        numbers = np.array(self.values, dtype=float)
        return np.searchsorted((numbers[:-1] + numbers[1:]) / 2, values).astype(float)

    def decode(self, code: float) -> Value:
        value = self.values[int(code)]
        return deepcopy(value) if isinstance(value, list | tuple | dict) else value

    def encode(self, value: Value) -> float:
        """1 stands for 1.0, and the other way round, unless both are choices."""
        try:
            value = plain(value)
            code = self._codes.get(_key(value), self._numbers.get(value) if is_number(value) else None)
        except InputError:
            code = None
        if code is None:
            raise ValueError(f"{self.name!r} takes one of {reprlib.repr(list(self.values))}, not {value!r}")
        return code

    @cached_property
    def _codes(self) -> dict[object, int]:
        return {_key(value): code for code, value in enumerate(self.values)}

    @cached_property
    def _numbers(self) -> dict[float, int]:
        return {value: code for code, value in enumerate(self.values) if is_number(value)}


def _key(value: Value) -> object:
    return (
        identity(value)
        if isinstance(value, list | tuple | dict)
        else (isinstance(value, bool), isinstance(value, float), value)
    )


@dataclass(frozen=True)
class Range:
    """A number between two bounds, both included."""

    name: str
    low: float
    high: float
    log: bool = False
    integer: bool = False
    step: float | None = None
    digits: int | None = None
    """How many digits of its width a value keeps. By default all."""
    is_ordered = True

    @property
    def spacing(self) -> float:
        """Between neighboring values. Zero for a range of floats."""
        return self.step or float(self.integer)

    @cached_property
    def size(self) -> float:
        if self.spacing:
            return math.floor((self.high - self.low) / self.spacing + 1e-9) + 1.0
        return 1 if self.low == self.high else math.inf

    def codes(self) -> Array:
        """All of a finite range's."""
        return self.snap(self.low + self.spacing * np.arange(self.size))

    @property
    def bounds(self) -> tuple[float, float]:
        return self.low, self._last

    def numbers(self, codes: Array) -> Array:
        return codes

    def _stretch(self, values: Array) -> Array:
        return np.log(values) if self.log else values

    @cached_property
    def _last(self) -> float:
        if not self.step:
            return self.high
        return float(Decimal(repr(self.low)) + int(self.size - 1) * Decimal(repr(self.step)))

    @cached_property
    def _ends(self) -> Array:
        # Half a step on each side gives the first and last value their full share.
        below = min(self.spacing, self.low) if self.log else self.spacing
        return self._stretch(np.array([self.low - below / 2, self._last + self.spacing / 2]))

    @cached_property
    def _width(self) -> float:
        return float(np.ptp(self._ends))

    def snap(self, values: Array) -> Array:
        """The nearest values that it takes."""
        if self.step:
            decimals = -min(int(Decimal(repr(number)).as_tuple().exponent) for number in (self.low, self.step))
            values = rounded(self.low + np.round((values - self.low) / self.step) * self.step, decimals)
        elif self.integer:
            values = np.round(values)
        elif self.digits and self.low < self.high:
            width = self.high - self.low
            magnitude = np.floor(np.log10(np.minimum(values, width) if self.log else width))
            short = rounded(values, self.digits - 1 - magnitude)
            for end in (self.high, self.low):
                short[np.abs(values - end) <= min(1e-14 * abs(end), 1e-6 * width)] = end
            values = short
        # Adding zero turns -0.0 into 0.0: points are compared by their bytes.
        return np.minimum(np.maximum(values, self.low), self._last) + 0.0

    def features(self, codes: Array) -> Array:
        return self.to_unit(codes)[:, None]

    def from_unit(self, unit: Array) -> Array:
        values = self._ends[0] + unit * self._width
        return self.snap(np.exp(values) if self.log else values)

    def to_unit(self, codes: Array) -> Array:
        return (self._stretch(codes) - self._ends[0]) / (self._width or 1.0)

    def nearest(self, features: Array) -> float:
        return float(self.from_unit(features)[0])

    def decode(self, code: float) -> Value:
        return int(code) if self.integer else float(code)

    def encode(self, value: Any) -> float:
        if isinstance(value, Real) and self.low <= float(value) <= self.high + 1e-9 * (self.step or 0):
            code = float(self.snap(np.array([value], dtype=float))[0]) if self.spacing else float(value) + 0.0
            if abs(code - float(value)) <= 1e-9 * self.spacing:
                return code
        kind = "a whole number" if self.integer else "a number"
        steps = f" in steps of {self.step:g}" if self.step else ""
        raise ValueError(f"{self.name!r} takes {kind} from {self.low:g} to {self.high:g}{steps}, not {value!r}")


def rounded(values: Array, decimals: Array | int) -> Array:
    """Powers of ten are exact up to 10²², so the result prints as a short decimal. Past that, it is left as it is."""
    power = 10.0 ** np.minimum(np.abs(decimals), 22)
    with np.errstate(over="ignore"):
        short = np.where(decimals >= 0, np.round(values * power) / power, np.round(values / power) * power)
    return np.where((np.abs(decimals) <= 22) & np.isfinite(short), short, values)


Dimension = Levels | Range
