"""The slice of a space in which some parameters have given values."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mobobench.core.errors import InputError, unknown
from mobobench.core.spaces.choosing import rules_to_blame, unless_empty
from mobobench.core.spaces.conditions import Condition
from mobobench.core.spaces.listed import ListedSpace
from mobobench.core.spaces.recognition import restored_value
from mobobench.core.spaces.space import Space


def held_codes(space: Space, fixed: Mapping[str, Any]) -> dict[int, float]:
    """By position. A held parameter is active, so a parent that has just one value for that is held too."""
    held = {}
    for name, given in fixed.items():
        if name not in space.names:
            raise unknown("parameter", str(name), space.names)
        parameter = space.parameters[place := space.names.index(name)]
        try:
            held[place] = parameter.encode(restored_value(parameter, given))
        except ValueError as error:
            raise InputError(f"{error}.") from None
    needed: list[Condition] = []
    for condition in reversed(space.conditions):
        if condition.child in held or any(condition.child == other.parent for other in needed):
            needed.append(condition)
            if len(condition.codes) == 1:
                held.setdefault(condition.parent, condition.codes[0])
    for condition in needed:
        if condition.parent in held and held[condition.parent] not in condition.codes:
            child, parent = space.parameters[condition.child], space.parameters[condition.parent]
            value = parent.decode(held[condition.parent])
            raise InputError(f"{child.name!r} is inactive while {parent.name!r} is {value!r}.")
    return held


def slice_of(space: Space, held: Mapping[int, float]) -> Space:
    """Its points and features are those of `space`, so one model serves both."""
    if isinstance(space, ListedSpace):
        rows = space.rows[replace(space, held=held).matching(space.rows)]
        if len(rows):
            return replace(space, rows=rows, held=held)
    elif found := unless_empty(replace(space, held=held)):
        return found
    values = {space.names[place]: space.parameters[place].decode(code) for place, code in held.items()}
    count = rules_to_blame(replace(space, held=held))
    why = f"meets the rule {space.rules[count - 1].text!r}" if count else "has them all active"
    others = " together with those before it" if count > 1 else ""
    raise InputError(f"no configuration with {values} {why}{others}.")
