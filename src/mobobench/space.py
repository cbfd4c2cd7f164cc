"""Parameters, and their encoding for a model.

A *point* is a row of floats with one *code* per parameter: the position of a level, or the number itself
for a range. A *configuration* is the same thing as users see it, a dict of names and values. *Features* are
what a model sees: ordered parameters lie in [0, 1], and different categories are a distance of 1 apart.
"""

import math
import reprlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from mobobench.arrays import Array, Indices

MAX_PARAMETERS = 100
MAX_CATEGORIES = 200

Value = bool | int | float | str | None
Configuration = dict[str, Value]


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

    def decode(self, code: float) -> Value:
        return self.values[int(code)]

    def encode(self, value: Value) -> float:
        code = self._codes.get((isinstance(value, bool | np.bool_), value)) if isinstance(value, Hashable) else None
        if code is None:
            raise ValueError(f"{self.name!r} takes one of {reprlib.repr(list(self.values))}, not {value!r}")
        return code

    @cached_property
    def _codes(self) -> dict[object, int]:
        """Python takes True for 1, but they are different choices."""
        return {(isinstance(value, bool), value): code for code, value in enumerate(self.values)}


@dataclass(frozen=True)
class Range:
    """A number between two bounds, both included."""

    name: str
    low: float
    high: float
    log: bool = False
    integer: bool = False
    is_ordered = True

    @property
    def size(self) -> float:
        return self.high - self.low + 1 if self.integer or self.low == self.high else math.inf

    def _stretch(self, values: Array) -> Array:
        return np.log(values) if self.log else values

    @cached_property
    def _ends(self) -> Array:
        # Half a step on each side gives the first and last integer their full share.
        margin = 0.5 if self.integer else 0.0
        return self._stretch(np.array([self.low - margin, self.high + margin]))

    def features(self, codes: Array) -> Array:
        return self.to_unit(codes)[:, None]

    def from_unit(self, unit: Array) -> Array:
        values = self._ends[0] + unit * np.ptp(self._ends)
        values = np.exp(values) if self.log else values
        # Adding zero turns -0.0 into 0.0: points are compared by their bytes.
        return np.clip(np.round(values) if self.integer else values, self.low, self.high) + 0.0

    def to_unit(self, codes: Array) -> Array:
        return (self._stretch(codes) - self._ends[0]) / (np.ptp(self._ends) or 1.0)

    def decode(self, code: float) -> Value:
        return int(code) if self.integer else float(code)

    def encode(self, value: Any) -> float:
        is_number = isinstance(value, Real)
        if not is_number or not self.low <= value <= self.high or (self.integer and value % 1):
            kind = "a whole number" if self.integer else "a number"
            raise ValueError(f"{self.name!r} takes {kind} from {self.low:g} to {self.high:g}, not {value!r}")
        return float(value) + 0.0


Parameter = Levels | Range


@dataclass(frozen=True, eq=False)
class Space:
    """The configurations that may be tried."""

    parameters: tuple[Parameter, ...]
    rows: Array | None = None
    """The points of a table, shape (N, d). Without them, every combination of values is allowed."""

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    @property
    def size(self) -> float:
        return self._combinations if self.rows is None else len(self.rows)

    @property
    def is_full_grid(self) -> bool:
        return self.size == self._combinations

    @property
    def _combinations(self) -> float:
        return math.prod(float(parameter.size) for parameter in self.parameters)

    @cached_property
    def owners(self) -> Indices:
        """For each feature, the parameter that it encodes."""
        point = self.from_unit(np.zeros((1, len(self.parameters))))
        widths = [p.features(point[:, i]).shape[1] for i, p in enumerate(self.parameters)]
        return np.repeat(np.arange(len(widths)), widths)

    @cached_property
    def has_order(self) -> Indices:
        """For each feature, whether it is a position in [0, 1] and not the indicator of a category."""
        leads = np.diff(self.owners, prepend=-1) > 0
        return leads & np.array([isinstance(p, Range) or bool(p.positions) for p in self.parameters])[self.owners]

    def features(self, points: Array) -> Array:
        return np.hstack([p.features(points[:, i]) for i, p in enumerate(self.parameters)])

    def from_unit(self, unit: Array) -> Array:
        return np.column_stack([p.from_unit(unit[:, i]) for i, p in enumerate(self.parameters)]).astype(float)

    def to_unit(self, points: Array) -> Array:
        return np.column_stack([p.to_unit(points[:, i]) for i, p in enumerate(self.parameters)])

    def decode(self, point: Array) -> Configuration:
        return {p.name: p.decode(code) for p, code in zip(self.parameters, point, strict=True)}

    def encode(self, configuration: Mapping[str, Value]) -> Array:
        if set(configuration) != set(self.names):
            raise ValueError(f"it has the parameters {list(configuration)}, but needs {self.names}")
        return np.array([p.encode(configuration[p.name]) for p in self.parameters], dtype=float)

    def locate(self, points: Array) -> Indices:
        """The row of each point, or -1 where the table has none."""
        keys, order = self._sorted_rows
        wanted = _as_keys(points)
        found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[found] == wanted, order[found], -1)

    def nearest_row(self, features: Array, among: Indices | None = None) -> Array:
        """The row nearest to one vector of features, optionally within a mask of rows."""
        assert self.rows is not None
        distances = np.square(self._row_features - features.astype(np.float32)).sum(axis=1)
        return self.rows[np.argmin(distances if among is None else np.where(among, distances, np.inf))]

    @cached_property
    def _row_features(self) -> Array:
        assert self.rows is not None
        return self.features(self.rows).astype(np.float32)

    @cached_property
    def _sorted_rows(self) -> tuple[Array, Indices]:
        assert self.rows is not None
        keys = _as_keys(self.rows)
        order = np.argsort(keys, kind="stable")
        return keys[order], order


def _as_keys(points: Array) -> Array:
    """Each point as one sortable value."""
    return np.ascontiguousarray(points, dtype=float).view(f"V{8 * points.shape[1]}").ravel()
