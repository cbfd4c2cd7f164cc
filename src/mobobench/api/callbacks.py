"""The user's functions that hear of each evaluation."""

import inspect
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

from mobobench.core.errors import InputError
from mobobench.core.trial import MEASURED_AGAIN, Origin, State, Trial
from mobobench.core.values import Configuration
from mobobench.core.words import counted


@dataclass(frozen=True)
class Evaluation:
    """One that has ended, and is in the log."""

    trial: int
    """From 1. A check has the number of the trial that it repeats."""
    parameters: Configuration
    values: dict[str, float]
    """The objectives, and any other numbers that it returned."""
    status: State
    reason: str | None
    """Why it failed."""
    origin: Origin
    seed: int
    seconds: float | None
    step: float | None
    """The last of its curve."""
    folder: str | None
    """Where it may have kept its model."""

    @classmethod
    def of(cls, trial: Trial, parameters: Configuration, seed: int, folder: str | None = None) -> Self:
        """`parameters` are as the user's code got them, and `seed` is the run's."""
        return cls(
            trial=trial.number,
            parameters=parameters,
            values=trial.values,
            status=trial.state,
            reason=trial.reason,
            origin=trial.origin,
            seed=seed if trial.seed is None else trial.seed,
            seconds=trial.cost,
            step=trial.step,
            folder=folder,
        )

    @property
    def is_check(self) -> bool:
        return self.origin in MEASURED_AGAIN


Callback = Callable[[Evaluation], Any]


class Callbacks:
    """One that raises stops neither the search nor the others: a tracking server's outage must not cost a night."""

    def __init__(self, functions: Iterable[Callback] | Callback | None) -> None:
        given = [] if functions is None else functions
        self._functions = list(given) if isinstance(given, Iterable) else [given]
        for function in self._functions:
            _check(function)
        self._failures: Counter[int] = Counter()
        self._stdout = sys.stdout

    def __bool__(self) -> bool:
        return bool(self._functions)

    def __call__(self, evaluation: Evaluation) -> None:
        for place, function in enumerate(self._functions):
            try:
                # The search has taken stdout over. On a terminal, that keeps a printed line clear of the progress bar.
                with redirect_stdout(sys.stdout if self._stdout.isatty() else self._stdout):
                    function(deepcopy(evaluation))
            except Exception as error:
                self._failures[place] += 1
                if self._failures[place] == 1:
                    frames = error.__traceback__ and error.__traceback__.tb_next
                    trace = "".join(traceback.format_exception(type(error), error, frames))
                    print(f"The callback {_name(function)} failed. The search goes on.\n{trace}", file=sys.stderr)

    @property
    def about_failures(self) -> str:
        return " ".join(
            f"The callback {_name(self._functions[place])} failed on {counted(count, 'evaluation')}."
            for place, count in self._failures.items()
        )


def _check(function: Any) -> None:
    if not callable(function):
        raise InputError(f"callbacks has {function!r:.40}. Give functions of one evaluation.")
    try:
        inspect.signature(function).bind(None)
    except ValueError:  # Not every callable shows its signature.
        return
    except TypeError as error:
        raise InputError(f"a callback is called as {_name(function)}(evaluation), which fails: {error}.") from None


def _name(function: Callback) -> str:
    return getattr(function, "__name__", type(function).__name__)
