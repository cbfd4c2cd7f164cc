"""`ask(fixed=...)`: the search moves between slices of its space, and keeps all its trials."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mobobench.core.errors import InputError
from mobobench.core.spaces.holding import held_codes, slice_of
from mobobench.tuner.search import TrialOptimizer


class Fixing:
    def __init__(self, optimizer: TrialOptimizer) -> None:
        self._optimizer = optimizer
        self._held: dict[int, float] = {}

    def hold(self, fixed: Any) -> None:
        """In all that is asked for, until the next call. If it raises, nothing has changed."""
        optimizer, task = self._optimizer, self._optimizer.task
        if not hasattr(fixed, "keys"):
            raise InputError(f"fixed takes a dict of parameters and values, not {fixed!r}.")
        try:
            held = self._checked(dict(fixed))
            if held == self._held:
                return
            space = slice_of(task.space, held) if held else task.space
        except InputError as error:
            raise InputError(f"fixed: {error}") from None
        # New random streams, or each slice would begin with the same values of the other parameters.
        seed = int(task.rng(f"slice after {optimizer.trials.last_number}").integers(2**31))
        optimizer.propose_for(replace(task, space=space, seed=seed))
        self._held = held

    def _checked(self, fixed: Mapping[str, Any]) -> dict[int, float]:
        method = self._optimizer.method
        if fixed and method.is_foreign:
            raise InputError(f"{method.name} proposes all parameters itself. Use one of our methods, such as occam.")
        return held_codes(self._optimizer.task.space, fixed)
