"""One trial's curve, put together from the steps of all the calls that have trained it."""

import math
from dataclasses import replace
from typing import Any

from mobobench.core.trial import Report, Trial
from mobobench.execution.answers import with_times
from mobobench.execution.curves.steps import number_of
from mobobench.problems.live import LiveSpec


class Training:
    """Steps that a call repeats replace the earlier ones, as its checkpoints do, once it has got as far as they did.

    So adding a call's steps a second time changes nothing.
    """

    def __init__(self, trial: Trial, spec: LiveSpec, resumes: bool) -> None:
        assert spec.full_curve
        self._spec, self._curve, self._resumes = spec, spec.full_curve, resumes
        self.longest = self._latest = trial.with_steps(trial.steps if resumes else (), "pending")
        """Both are pending, but the latest has failed after a bad step."""
        self._is_past_max = False
        self._count_on(from_seconds=0.0)

    @property
    def last_step(self) -> float:
        """Code that can be resumed need not know where to end."""
        return self.longest.until or (self._curve.max if self._resumes else math.inf)

    @property
    def has_bad_step(self) -> bool:
        return self._latest.state == "failed"

    def recover(self, reported: list[dict[str, Any]]) -> None:
        """From the step file, which may have steps that the trial lacks."""
        numbers = [number_of(step, self._curve.name) for step in reported]
        known = numbers.index(self.longest.step) + 1 if self.longest.steps and self.longest.step in numbers else 0
        if known:
            self._count_on(from_seconds=reported[known - 1]["seconds"])
        for step in reported[known:]:
            self.add(step)

    def add(self, step: dict[str, Any]) -> bool:
        """Returns whether the training has got further than ever."""
        number = number_of(step, self._curve.name)
        if step.get("is_first"):
            self._go_back_before(number)
        trial = self._latest
        if self.has_bad_step or _reach(trial) >= self.last_step:  # A command does not wait to be stopped.
            return False
        if self._resumes and trial.steps and (number or 0.0) > self._curve.max:
            self._is_past_max = True
            return False
        cost = self._cost_before + step["seconds"]
        if "error" in step:
            self._latest = trial.failed(step["error"], cost)
        else:
            result = with_times(self._spec, step["returned"], self._time_before + step["seconds"])
            self._latest = trial.stepped(result, self._curve, self._spec.outputs, cost)
        if self.has_bad_step or _reach(self._latest) < _reach(self.longest):
            return False
        is_further = _reach(self._latest) > _reach(self.longest)
        self.longest = self._latest
        return is_further

    def ended(self, answer: dict[str, Any]) -> Trial:
        """`answer` is the last call's."""
        steps = answer.get("steps", ())
        if not steps:
            self._count_on(from_seconds=0.0)
        for step in steps:
            self.add(step)
        trial = replace(self.longest, started=answer["started"], ended=answer["started"] + answer["seconds"])
        cost = max(self._cost_before + answer["seconds"], trial.cost or 0.0)
        if self.has_bad_step:
            return trial.failed(self._latest.reason or "", cost)
        if "error" in answer or not trial.steps:
            return trial.failed(answer.get("error", "it reported no step"), cost)
        is_cut_short = answer.get("stopped") and trial.step != self._curve.max and not self._is_past_max
        last = replace(trial.steps[-1], cost=cost)  # With the time that it took to end.
        return trial.with_steps((*trial.steps[:-1], last), "stopped" if is_cut_short else "ok")

    def _go_back_before(self, number: float | None) -> None:
        """A call has begun with this step."""
        steps = self._latest.steps if self._resumes else ()
        if number is not None:
            steps = tuple(report for report in steps if (report.step or 0.0) < number)
        self._latest = self._latest.with_steps(steps, "pending")
        if not self._resumes:
            self.longest = self._latest
        elif self._latest.pauses and not steps:
            self._latest = self._latest.restarted()
        self._count_on(from_seconds=0.0)

    def _count_on(self, from_seconds: float) -> None:
        """The latest step came so many seconds into the call. Its cost may include the time to end, its values not."""
        last = self._latest.steps[-1] if self._latest.steps else Report({})
        time = next((last.values[name] for name in self._spec.measured if name in last.values), last.cost)
        self._cost_before, self._time_before = (last.cost or 0.0) - from_seconds, (time or 0.0) - from_seconds


def _reach(trial: Trial) -> float:
    return -math.inf if trial.step is None else trial.step
