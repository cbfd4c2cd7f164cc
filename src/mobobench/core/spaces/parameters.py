"""Parameters as users declare them, and the space that they span."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from mobobench.core.errors import InputError
from mobobench.core.settings import Named, reject_duplicates
from mobobench.core.spaces.choosing import searchable
from mobobench.core.spaces.conditions import resolve_conditions
from mobobench.core.spaces.dimensions import MAX_CATEGORIES, Dimension, Levels, Range
from mobobench.core.spaces.rules import Rule
from mobobench.core.spaces.sampled import SampledSpace
from mobobench.core.spaces.space import MAX_PARAMETERS, Space
from mobobench.core.values import Value, identity, is_number, plain

# Far finer than any search resolves, and short enough to read.
_DIGITS = 6


class Parameter(Named):
    """A parameter to tune: a range from `low` to `high`, or `choices`."""

    low: float | None = None
    """The least value."""
    high: float | None = None
    """The greatest value."""
    type: Literal["float", "int"] = "float"
    """`int` takes whole numbers only."""
    scale: Literal["linear", "log"] = "linear"
    """`log` suits values that span orders of magnitude, such as a learning rate."""
    step: Annotated[float, Field(gt=0)] | None = None
    """Take only `low`, `low` + `step` and so on."""
    choices: Annotated[list[Value], Field(min_length=1)] | None = None
    """The values, in place of a range. Numbers are ordered. Others, lists and mappings too, are categories."""
    when: dict[str, Value] = {}
    """It is active only while each of these parameters has that value, or one of that list."""

    @field_validator("choices", mode="before")
    @classmethod
    def _plain_choices(cls, given: Any) -> Any:
        is_collection = isinstance(given, Iterable) and not isinstance(given, str | dict)
        return [plain(choice) for choice in given] if is_collection else given

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.choices is not None:
            self._check_choices(self.choices)
        elif self.low is None or self.high is None:
            raise InputError(f"{self.name!r} needs 'low' and 'high', or 'choices'.")
        else:
            self._check_range(self.low, self.high)
        return self

    def _check_choices(self, choices: list[Value]) -> None:
        if (self.low, self.high, self.step) != (None, None, None):
            raise InputError(f"{self.name!r} has both 'choices' and a range. Give one of them.")
        if len(set(map(identity, choices))) < len(choices):
            raise InputError(f"{self.name!r} has a choice twice.")
        if sum(not is_number(choice) for choice in choices) > MAX_CATEGORIES:
            raise InputError(f"{self.name!r} has more than the limit of {MAX_CATEGORIES} categories.")

    def _check_range(self, low: float, high: float) -> None:
        if low > high:
            raise InputError(f"{self.name!r} has low: {low:g} above high: {high:g}.")
        if not math.isfinite((high - low) / (self.step or 1)):
            raise InputError(f"{self.name!r} spans more than a float can hold. Narrow its range.")
        if self.scale == "log" and low <= 0:
            raise InputError(f"{self.name!r} has low: {low:g}, but a log scale needs values above zero.")
        if self.type == "int" and (low % 1 or high % 1):
            raise InputError(f"{self.name!r} is an int, so {low:g} and {high:g} must be whole numbers.")
        if self.type == "int" and self.step and self.step % 1:
            raise InputError(f"{self.name!r} is an int, so its step, {self.step:g}, must be a whole number.")
        if self.step and low < high < low + self.step * (1 - 1e-9):
            raise InputError(f"{self.name!r} has step: {self.step:g}, which is more than its whole range.")

    def encoded(self) -> Dimension:
        if self.choices is None:
            assert self.low is not None and self.high is not None
            return Range(self.name, self.low, self.high, self.scale == "log", self.type == "int", self.step, _DIGITS)
        numbers = Levels.ordered(self.name, sorted(filter(is_number, self.choices), key=float))
        return Levels(self.name, (*numbers.values, *itertools.filterfalse(is_number, self.choices)), numbers.positions)


def _distinct(parameters: list[Parameter]) -> list[Parameter]:
    reject_duplicates("parameter", (parameter.name for parameter in parameters))
    return parameters


Parameters = Annotated[list[Parameter], Field(min_length=1, max_length=MAX_PARAMETERS), AfterValidator(_distinct)]


def describe(space: Space) -> list[Parameter]:
    """The reverse of `space_of`. Each value of a `when` is a list."""
    described = []
    for place, encoded in enumerate(space.parameters):
        parents = [(space.parameters[c.parent], c.codes) for c in space.conditions if c.child == place]
        when = {parent.name: list(map(parent.decode, codes)) for parent, codes in parents}
        given: dict[str, Any] = {"name": encoded.name, "when": when}
        if isinstance(encoded, Levels):
            given["choices"] = encoded.values
        else:
            given |= {"low": encoded.low, "high": encoded.high, "step": encoded.step}
            given |= {"type": "int" if encoded.integer else "float", "scale": "log" if encoded.log else "linear"}
        described.append(Parameter.model_validate(given))
    return described


def unlisted_space(parameters: Sequence[Parameter], require: Sequence[str] = ()) -> SampledSpace:
    """Quick to make, for checking configurations."""
    encoded = tuple(parameter.encoded() for parameter in parameters)
    conditions = resolve_conditions(encoded, {p.name: p.when for p in parameters if p.when})
    rules = [Rule.parse(text, [parameter.name for parameter in parameters]) for text in require]
    return SampledSpace(encoded, conditions=tuple(conditions), rules=tuple(rules))


def space_of(parameters: Sequence[Parameter], require: Sequence[str] = ()) -> Space:
    return searchable(unlisted_space(parameters, require))
