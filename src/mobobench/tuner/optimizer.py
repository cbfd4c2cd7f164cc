"""`Optimizer`: ask and tell with plain dicts, for a loop of your own."""

import copy
import math
import threading
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mobobench.core.aim import Aim, Wanted
from mobobench.core.errors import InputError
from mobobench.core.objectives import read_values
from mobobench.core.settings import explain
from mobobench.core.spaces.recognition import position_among, restored
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.core.values import Configuration
from mobobench.methods.base import MethodSpec
from mobobench.system.extras import check_installed
from mobobench.tuner.ask_tell.arguments import Arguments
from mobobench.tuner.ask_tell.fixed import Fixing
from mobobench.tuner.ask_tell.storage import open_storage
from mobobench.tuner.checking.answer import Answer
from mobobench.tuner.checking.judge import NO_CHECK, Judge
from mobobench.tuner.earlier.own_loop import with_hints
from mobobench.tuner.search import TrialOptimizer

Result = Mapping[str, float] | None
_State = tuple[Task, MethodSpec, Path | None, list[Trial], Sequence[Configuration]]


class Optimizer:
    """Any method of a study, driven from Python. Arguments take the forms that a study file does. Threads may share it.

    >>> optimizer = Optimizer([{"name": "x", "low": 0, "high": 1}], [{"name": "error"}], evaluations=20)
    >>> for _ in range(20):
    ...     batch = optimizer.ask()
    ...     optimizer.tell(batch, [{"error": (p["x"] - 0.3) ** 2} for p in batch])
    >>> (best, result), = optimizer.front()
    >>> round(best["x"], 2)
    0.3
    """

    def __init__(
        self,
        parameters: Sequence[Mapping[str, Any]],
        objectives: Sequence[Mapping[str, Any] | str],
        method: Mapping[str, Any] | str = "occam",
        *,
        start: Sequence[Configuration] | Configuration = (),
        aim: Wanted | None = None,
        learn_from: Sequence[str | PathLike[str]] | str | PathLike[str] = (),
        evaluations: int = 100,
        initial: int = 10,
        seed: int = 0,
        cost: str | None = None,
        require: Sequence[str] | str = (),
        constraints: Sequence[Mapping[str, Any]] = (),
        curve: Mapping[str, Any] | None = None,
        storage: str | PathLike[str] | None = None,
    ) -> None:
        """`evaluations` is how many you plan, by which a method paces itself. The first `initial` are Sobol points.

        `start` is asked for before those. With it, or with an objective's `tolerance`, the search is for the cheapest
        model that is good enough, unless `aim` is "front". `learn_from` names earlier searches to take hints from.

        `cost` names the objective that grows with an evaluation's cost, for methods that save on it. `storage` is a
        file that gets every trial at once, and from which the search goes on if it exists. It must be of the same
        parameters and objectives, though ranges, choices, conditions and rules may change.
        """
        given: dict[str, Any] = {"parameters": parameters, "objectives": objectives, "method": method, "cost": cost}
        given |= {"require": [require] if isinstance(require, str) else require, "constraints": constraints}
        given |= {"evaluations": evaluations, "initial": initial, "seed": seed, "curve": curve}
        given |= {"start": [start] if isinstance(start, Mapping) else start, "aim": aim, "learn_from": learn_from}
        try:
            checked = Arguments.model_validate(given)
        except ValidationError as error:
            raise InputError(explain(error)) from None
        task = checked.task()
        if reason := checked.method.declines(task.outline):
            raise InputError(f"{checked.method.name} cannot serve this problem: {reason}.")
        check_installed((checked.method.name, package) for package in checked.method.packages())
        checked.method.check(task.objectives, task.budget)
        file = None if storage is None else Path(storage)
        self._open(with_hints(task, checked.start, checked.learn_from, file), checked.method, file, [], checked.start)

    def _open(
        self,
        task: Task,
        method: MethodSpec,
        storage: Path | None,
        records: list[Trial],
        start: Sequence[Configuration] = (),
    ) -> None:
        file = None
        if storage:
            file, records = open_storage(storage, task)
        self._optimizer = TrialOptimizer(task, method, records, start, file)
        self._fixing = Fixing(self._optimizer)
        self._start = start
        self._lock = threading.Lock()
        self._clock_zero = time.monotonic() - self._optimizer.trials.clock
        self._asked_at: dict[int, float] = {}
        self._closed: set[int] = set()
        """Trials that `should_stop` has ended, and that `tell` has not named yet."""

    def ask(self, count: int = 1, *, fixed: Mapping[str, Any] | None = None) -> list[Configuration]:
        """`count` configurations to evaluate, apart from pending ones. Fewer when a finite space runs out.

        All have the values in `fixed`. The method chooses the others, from what all trials have shown.
        """
        if isinstance(count, Mapping):
            raise InputError("ask takes a count. To hold parameters, write ask(fixed={...}).")
        with self._lock:
            self._fixing.hold({} if fixed is None else fixed)
            asked = self._optimizer.ask(max(0, int(count)))
            self._asked_at |= {trial.number: time.monotonic() - self._clock_zero for trial in asked}
            return [copy.deepcopy(trial.configuration) for trial in asked]

    def tell(self, configurations: Sequence[Configuration], results: Sequence[Result]) -> None:
        """A dict of objective values for each configuration. None or NaN marks a failure.

        Either list may be a data frame, or hold its rows. Values may have become float32, and absent ones NaN.
        """
        configurations, results = _rows(configurations), _rows(results)
        if len(configurations) != len(results):
            raise InputError(f"tell got {len(configurations)} configurations, but {len(results)} results.")
        with self._lock:
            optimizer, found = self._optimizer, self._find(configurations)
            # All are checked before any is recorded, so that a call that raises can simply be made again.
            ended = [self._ended(trial, result) for trial, result in zip(found, results, strict=True)]
            self._record([trial for trial in ended if trial.number not in self._closed])
            self._closed -= {trial.number for trial in ended}
        for trial, result in zip(ended, results, strict=True):
            if (
                trial.state == "failed"
                and result
                and all(math.isfinite(float(result[o.name])) for o in optimizer.task.outputs)
            ):
                warnings.warn(f"Trial {trial.number} counts as failed: {trial.reason}.", stacklevel=2)

    def should_stop(self, configuration: Configuration, result: Mapping[str, float]) -> bool:
        """Report one step of a `curve`. If the answer is True, or this was the last step, the trial has ended."""
        optimizer, curve = self._optimizer, self._optimizer.task.curve
        if curve is None:
            raise InputError("should_stop needs a curve, as in Optimizer(..., curve={'name': 'epoch', 'max': 50}).")
        with self._lock:
            (trial,) = self._find([configuration])
            if not trial.is_own:
                raise InputError("should_stop takes a configuration that ask gave, and that was not told yet.")
            if trial.number in self._closed:
                return True
            trial = self._stepped(trial, result)
            if trial.state == "pending" and trial.step == curve.max:
                trial = replace(trial, state="ok")
            elif trial.state == "pending" and optimizer.should_stop(trial):
                trial = replace(trial, state="stopped")
            if trial.state != "pending":
                self._record([trial])
                self._closed.add(trial.number)
            return trial.state in ("stopped", "failed")

    def _stepped(self, trial: Trial, result: Mapping[str, float]) -> Trial:
        task, now = self._optimizer.task, time.monotonic() - self._clock_zero
        assert task.curve
        with suppress(ArithmeticError):
            read_values(result, task.outputs)
        if task.curve.name not in result:
            raise InputError(f"the result needs its step in {task.curve.name!r}, and has only {list(result)}.")
        # A trial that is told late, or was offered again, has no start to count from.
        seconds = now - self._asked_at[trial.number] if trial.number in self._asked_at else None
        return trial.stepped(result, task.curve, task.outputs, seconds)

    def _record(self, ended: list[Trial]) -> None:
        now = time.monotonic() - self._clock_zero
        for trial in ended:
            self._optimizer.tell(replace(trial, started=self._asked_at.pop(trial.number, None), ended=now))
        self._optimizer.inform()

    def _find(self, configurations: Sequence[Configuration]) -> list[Trial]:
        """The pending trial of each, or a new one if it was not asked for."""
        trials, space = self._optimizer.trials, self._optimizer.task.space
        known = [*trials.pending.values(), *(trials[number] for number in self._closed)]
        pending = [*map(trials.as_given, known), *trials.stranded.values()]
        found, number = [], trials.last_number
        for given in map(dict, configurations):
            if (place := position_among(space, given, [trial.configuration for trial in pending])) is not None:
                found.append(pending.pop(place))
            else:
                number += 1
                found.append(Trial(number, restored(space, given), "history"))
        return found

    def _ended(self, trial: Trial, result: Result) -> Trial:
        outputs = self._optimizer.task.outputs
        is_new = result and any(o.name in result and result[o.name] != trial.values.get(o.name) for o in outputs)
        if trial.number in self._closed:
            if is_new and trial.has_result:
                warnings.warn(f"Trial {trial.number} ended at its last step, whose values stay.", stacklevel=2)
            return trial
        if result is None:
            return trial.failed("it was told as None")
        if (curve := self._optimizer.task.curve) and (trial.steps or curve.name in result):
            if result.get(curve.name, trial.step) != trial.step:
                trial = self._stepped(trial, result)
            elif is_new:  # As when the model is measured once more, at its last step.
                trial = self._stepped(trial.with_steps(trial.steps[:-1], "pending"), trial.values | dict(result))
            return trial if trial.state == "failed" else replace(trial, state="ok")
        with suppress(ArithmeticError):  # That makes a failed trial. A missing objective is a slip, and raises.
            read_values(result, outputs)
        return trial.returned(dict(result), outputs)

    def front(self) -> list[tuple[Configuration, dict[str, float]]]:
        """The best trade-offs so far, within the limits and constraints, from the best first objective to the worst."""
        trials, task = self._optimizer.trials, self._optimizer.task
        names = [entry.name for entry in [*task.outputs, task.curve] if entry]
        with self._lock:
            return [
                (
                    copy.deepcopy(trial.configuration),
                    {name: trial.values[name] for name in names if name in trial.values},
                )
                for trial in map(trials.as_given, trials.front())
            ]

    def trials(self) -> list[Trial]:
        """All so far, pending ones included, in the order of asking."""
        with self._lock:
            return copy.deepcopy(list(map(self._optimizer.trials.as_given, self._optimizer.trials)))

    def pick(self) -> Answer:
        """The model that the report names. A loop of your own measures none again, so its verdict is `unchecked`."""
        trials, task = self._optimizer.trials, self._optimizer.task
        with self._lock:
            ended = copy.deepcopy(list(map(trials.as_given, trials.ended)))
        aim = Aim(task.objectives, next(iter(self._start), None))
        answer = Judge(aim, bool(task.aim), ended, constraints=task.constraints, why_unchecked=NO_CHECK).default()
        if answer is None:
            raise InputError("There is nothing to pick: no trial has succeeded within the limits and constraints.")
        return answer

    def report(self, folder: str | PathLike[str]) -> Path:
        """Write the tuning report and its result files, and return the page. An earlier one there is replaced."""
        from mobobench.workflow.own_loop import one_run_of  # It loads pandas.

        with self._lock:
            return one_run_of(self._optimizer, self._start).report(Path(folder))

    def __getstate__(self) -> _State:
        """The trials are all that it needs. A method's own state, which may not be picklable, follows from them."""
        inner = self._optimizer
        with self._lock:
            return inner.task, inner.method, inner.file.path if inner.file else None, list(inner.trials), self._start

    def __setstate__(self, state: _State) -> None:
        self._open(*state)


def _rows(given: Any) -> list[Any]:
    if hasattr(given, "columns"):
        return list(given.to_dict("records"))
    if given is None or hasattr(given, "keys"):
        raise InputError("tell takes two lists. For one evaluation, write tell([configuration], [result]).")
    return [None if row is None else dict(row) for row in given]
