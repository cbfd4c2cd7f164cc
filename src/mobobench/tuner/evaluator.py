"""What the search and the check need of whatever evaluates their trials."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from mobobench.core.errors import InputError
from mobobench.core.trial import Trial


class Evaluator(Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def running(self) -> int:
        """How many trials were started, and not yet handed back."""

    @property
    def now(self) -> float:
        """Seconds on the run's clock."""

    def start(self, trial: Trial) -> None:
        """One that has steps goes on after them, and its cost counts on from theirs. Or else it is `restarted`."""

    def wait(self) -> list[Trial]:
        """At least one that has ended, or that is pending with a further step and waits for `decide`."""

    def decide(self, trial: Trial, stop: bool) -> None: ...


@contextmanager
def drained_on_error(evaluator: Evaluator, collect: Callable[[], object]) -> Iterator[None]:
    """Before an error goes on, the trials under way end and are recorded. Ctrl-C does not wait for them."""
    try:
        yield
    except Exception:
        while evaluator.running:
            with suppress(InputError):  # The first one is reported.
                collect()
        raise
