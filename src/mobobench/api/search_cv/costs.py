"""What a fitted model costs."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cloudpickle

from mobobench.core.errors import InputError, unknown

_WARM_UP, _FEWEST_CALLS, _MOST_CALLS, _SECONDS = 3, 5, 50, 0.03
_PREDICTIONS = ("predict", "transform", "score_samples")


@dataclass(frozen=True)
class Cost:
    name: str
    unit: str | None
    measure: Callable[[Any, Any, float], float]
    """Of a model, one row to predict, and the seconds that its fit took."""
    needs_quiet: bool = False
    """Whether it is measured in the caller's process, while no fit runs."""

    @classmethod
    def of(cls, given: Any, estimator: Any) -> "Cost":
        if callable(given):  # It may time something.
            return cls("cost", None, lambda model, row, seconds: given(model), needs_quiet=True)
        if not isinstance(given, str) or given not in _COSTS:
            raise InputError(f"{unknown('cost', given, _COSTS)} Or give a function of a fitted estimator.")
        if given == "latency" and not any(hasattr(estimator, name) for name in _PREDICTIONS):
            raise InputError(f"cost='latency' times predict, which {type(estimator).__name__} does not have.")
        return _COSTS[given]


class _Counter:
    """A file that keeps only its length."""

    length = 0

    def write(self, data: Any) -> None:
        self.length += memoryview(data).nbytes


def size(model: Any) -> int:
    """Of its pickle, in bytes."""
    counter = _Counter()
    cloudpickle.dump(model, counter, protocol=5)
    return counter.length


def latency(model: Any, row: Any) -> float:
    """The median milliseconds for one row."""
    predict = next(getattr(model, name) for name in _PREDICTIONS if hasattr(model, name))
    for _ in range(_WARM_UP):
        predict(row)
    times: list[float] = []
    while len(times) < _FEWEST_CALLS or (len(times) < _MOST_CALLS and sum(times) < _SECONDS):
        began = time.perf_counter()
        predict(row)
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


_COSTS = {
    "size": Cost("size", "bytes", lambda model, row, seconds: size(model)),
    "latency": Cost("latency", "ms", lambda model, row, seconds: latency(model, row), needs_quiet=True),
    "fit_time": Cost("fit_time", "s", lambda model, row, seconds: seconds),
}
