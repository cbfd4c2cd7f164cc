"""An earlier search as it was read, and as hints in today's space."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter

from mobobench.core import files
from mobobench.core.constraints import Constraint
from mobobench.core.curve import Curve
from mobobench.core.errors import InputError
from mobobench.core.hints import Hint
from mobobench.core.objectives import PENALTY, Objective
from mobobench.core.spaces.dimensions import Dimension, Range
from mobobench.core.spaces.space import Space
from mobobench.core.values import Configuration, Value, is_number
from mobobench.core.words import counted, listed, some

MAX_SEARCHES = 10


def _as_texts(given: Any) -> Any:
    places = [given] if isinstance(given, str | os.PathLike) else given
    if not isinstance(places, list | tuple):
        raise InputError("give a path, or a list of paths. Save a table as CSV first.")
    return [os.fspath(place) if isinstance(place, os.PathLike) else place for place in places]


Places = Annotated[
    list[Annotated[str, Field(min_length=1)]], Field(max_length=MAX_SEARCHES), BeforeValidator(_as_texts)
]
"""The value of `learn_from`. A single one needs no brackets."""


@dataclass(frozen=True)
class Today:
    """The problem that hints are wanted for."""

    space: Space
    objectives: Sequence[Objective]
    constraints: Sequence[Constraint] = ()
    curve: Curve | None = None
    start: Sequence[Configuration] = ()
    name: str = ""
    """In a study. An `Optimizer` has none."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """What earlier searches call a parameter or objective, by its name in lower case."""
    decimal: Literal[".", ","] | None = None

    @property
    def outputs(self) -> list[Objective | Constraint]:
        return [*self.objectives, *self.constraints]

    def has_none_of(self, kind: Literal["parameters", "objectives"]) -> InputError:
        names = self.space.names if kind == "parameters" else [objective.name for objective in self.objectives]
        advice = " If it has other names for them, give those in history_columns." if self.name else ""
        return InputError(f"it has none of today's {kind}: {some(names)}.{advice}")


class EarlierSearch(BaseModel):
    name: str
    """The place that it was read from, as the user gave it."""
    rows: list[tuple[int, Hint]]
    """Each with its number there. The steps of a training share one."""
    row_name: Literal["row", "trial"] = "trial"
    guesses: list[str] = []
    """Sentences on columns that were taken for an objective of another name."""
    is_own: bool = False
    """Whether it is this very search, from before its program changed."""

    def fitted(self, today: Today) -> tuple[dict[int, list[Hint]], list[str]]:
        """By number, the hints that lie in today's space, and sentences on what does not fit."""
        # Where it lacks a parameter, the start's value is the likeliest to have been used. Failing that, the middle.
        space = today.space
        middle = space.codes_at(np.full((1, len(space.parameters)), 0.5))[0]
        defaults = {p.name: p.decode(code) for p, code in zip(space.parameters, middle, strict=True)}
        defaults |= today.start[0] if today.start else {}
        inside, outside = dict[int, list[Hint]](), dict[int, str]()
        for number, hint in self.rows:
            given = defaults | hint.configuration
            values = {o.name: hint.values[o.name] for o in today.outputs if _is_usable(hint.values.get(o.name), o)}
            try:
                point = space.encode({p.name: _on_the_grid(p, given[p.name]) for p in space.parameters})
            except ValueError as error:
                outside[number] = str(error)
                continue
            if any(objective.name in values for objective in today.objectives):
                inside.setdefault(number, []).append(replace(hint, configuration=space.decode(point), values=values))
        return inside, [*self.guesses, *self._lacks(today), *self._left_out(outside, len(inside))]

    def _lacks(self, today: Today) -> list[str]:
        known = {name for _, hint in self.rows for name in [*hint.configuration, *hint.values]}
        conditional = {today.space.names[condition.child] for condition in today.space.conditions}
        names = [*today.space.names, *(objective.name for objective in today.objectives)]
        lacking = [repr(name) for name in names if name not in known | conditional]
        return [f"It says nothing of {listed(lacking)}."] if lacking else []

    def _left_out(self, reasons: dict[int, str], inside: int) -> list[str]:
        if not reasons:
            return []
        first, reason = next(iter(reasons.items()))
        share = f"{len(reasons):,} of {counted(len(reasons) + inside, self.row_name)} ({some(reasons)})"
        return [f"Left out, since they lie outside today's space: {share}. In {self.row_name} {first}, {reason}."]


def _is_usable(value: float | None, output: Objective | Constraint) -> bool:
    return value is not None and abs(value) < PENALTY and (value > 0 or output.scale != "log")


def _on_the_grid(parameter: Dimension, value: Value) -> Value:
    """A number between two of today's values stands for the nearer."""
    if not is_number(value):
        return value
    if isinstance(parameter, Range):
        is_between = parameter.spacing and parameter.low <= value <= parameter.high
        return float(parameter.snap(np.array([value], dtype=float))[0]) if is_between else value
    levels = [level for level in parameter.values if is_number(level) and math.isfinite(level)]
    if value in levels or not levels or not min(levels) < value < max(levels):
        return value
    return min(levels, key=lambda level: abs(level - value))


def hints_of(searches: Sequence[EarlierSearch], today: Today) -> tuple[Hint, ...]:
    fitted = [search.fitted(today)[0].values() for search in searches]
    hints = [replace(hint, search=place) for place, found in enumerate(fitted) for steps in found for hint in steps]
    starts = [today.space.decode(today.space.encode(start)) for start in today.start]
    return () if all(hint.configuration in starts for hint in hints) else tuple(hints)


_KEPT = TypeAdapter(list[EarlierSearch])


def kept_searches(path: Path) -> dict[str, EarlierSearch]:
    """A search keeps what it has read, so that it goes on the same way whatever becomes of those files."""
    try:
        return {search.name: search for search in _KEPT.validate_json(path.read_bytes())}
    except FileNotFoundError:
        return {}
    except ValueError:
        raise InputError(f"{path} is damaged. Delete it, and the hints are read again.") from None


def keep_searches(path: Path, searches: Sequence[EarlierSearch]) -> None:
    kept = kept_searches(path)
    if new := [search for search in searches if search.name not in kept]:
        files.write(path, json.dumps(_KEPT.dump_python([*kept.values(), *new], exclude_defaults=True)))
