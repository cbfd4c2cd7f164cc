"""The one record of an evaluation, from the moment that it is asked for to the result files."""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Literal, Self

from mobobench.core.constraints import Constraint
from mobobench.core.curve import MAX_REPORTS, Curve
from mobobench.core.objectives import Objective, read_values
from mobobench.core.values import Configuration

State = Literal["pending", "ok", "failed", "stopped"]
Origin = Literal["design", "start", "hint", "method", "fallback", "history", "repeat", "confirm", "check", "baseline"]
MEASURED_AGAIN = ("confirm", "check", "baseline")


@dataclass(frozen=True)
class Report:
    """What an evaluation measured, in the user's units."""

    values: dict[str, float]
    """Every finite number that it returned: the objectives, and any others."""
    cost: float | None = None
    true_values: dict[str, float] | None = None
    """The objectives without their noise, where a table knows them. They are for the scores alone."""
    step: float | None = None
    """On a curve. `cost` is then that of all steps up to this one."""


@dataclass(frozen=True)
class Pause:
    """A stop after which a training was resumed. It keeps what the trial then said of its part so far."""

    step: float
    cost: float | None = None
    started: float | None = None
    ended: float | None = None
    known_from: int = 0
    resumed_in: int = 0
    """The batch that resumed it, or 0 if no method chose to."""
    is_lost: bool = False
    """Whether its checkpoint was lost, so that the next part began at step 0."""


@dataclass(frozen=True)
class Trial:
    number: int
    """From 1, in the order of asking. The rows of a study's `history` have negative ones."""
    configuration: Configuration
    origin: Origin
    state: State = "pending"
    reports: tuple[Report, ...] = ()
    reason: str | None = None
    """Why it failed."""
    started: float | None = None
    ended: float | None = None
    """Both in seconds on the run's clock, which stands still between sessions. After a pause, of the last part."""
    folder: str | None = None
    """Where a live evaluation may keep its model, relative to the results."""
    batch: int = 0
    """Which of the method's answers it was part of, from 1. The initial design is 0."""
    known_from: int = 0
    """The first batch that was chosen after it had ended."""
    optimizer_seconds: float = 0.0
    """Its share of the CPU time that choosing its batch took."""
    seed: int | None = None
    """In place of the run's, for a further measurement of a model."""
    until: float | None = None
    """The step of a curve at which such a measurement stops."""
    pauses: tuple[Pause, ...] = ()
    max_step: float | None = None
    """Where trainings can be resumed: the curve's `max` when it was last started."""
    budget: int | None = None
    """For a measurement of a check, the run's evaluations as the check began."""

    @property
    def values(self) -> dict[str, float]:
        return self.reports[-1].values if self.reports else {}

    @property
    def cost(self) -> float | None:
        return self.reports[-1].cost if self.reports else None

    @property
    def lost_cost(self) -> float:
        """That of the steps which it had to train again."""
        return sum(pause.cost or 0.0 for pause in self.pauses if pause.is_lost)

    @property
    def spent(self) -> float:
        return (self.cost or 0.0) + self.lost_cost

    @property
    def has_result(self) -> bool:
        return self.state in ("ok", "stopped")

    @cached_property
    def steps(self) -> tuple[Report, ...]:
        """The good ones of its curve, also if it failed after them."""
        return tuple(report for report in self.reports if report.step is not None)

    @property
    def step(self) -> float | None:
        """The last of them."""
        return self.steps[-1].step if self.steps else None

    @property
    def outcomes(self) -> tuple[Report, ...]:
        """What may be on a front."""
        return self.steps or (self.reports[-1:] if self.has_result else ())

    @property
    def is_own(self) -> bool:
        """Whether this run evaluated it. Only such trials use budget."""
        return self.origin != "history"

    def succeeded(self, report: Report) -> Self:
        return replace(self, state="ok", reports=(report,), reason=None)

    def failed(self, reason: str, cost: float | None = None) -> Self:
        return replace(self, state="failed", reports=(*self.steps, Report({}, cost)), reason=reason)

    def returned(
        self, result: Mapping[str, Any], outputs: Sequence[Objective | Constraint], cost: float | None = None
    ) -> Self:
        """It has failed if one of `outputs` is unusable. Its numbers are kept even so: others may suit them."""
        numbers = {str(key): float(value) for key, value in result.items() if _is_finite(value)}
        try:
            usable = zip(outputs, read_values(result, outputs), strict=True)
        except (ValueError, ArithmeticError) as error:
            return replace(self, state="failed", reports=(Report(numbers, cost),), reason=str(error))
        return self.succeeded(Report(numbers | {output.name: value for output, value in usable}, cost))

    def stepped(
        self, result: Mapping[str, Any], curve: Curve, outputs: Sequence[Objective | Constraint], cost: float | None
    ) -> Self:
        """Pending, with one more step. A bad one makes it fail, and it keeps those before."""
        step, last = result.get(curve.name), self.step
        if step is None or not _is_finite(step) or step < 0:
            return self.failed(f"a step needs a number from 0 up in {curve.name!r}, but has {step!r}", cost)
        if last is not None and step <= last:
            return self.failed(f"{curve.name} {step:g} came after {curve.name} {last:g}", cost)
        if step > curve.max:
            return self.failed(f"{curve.name} {step:g} is past the curve's max of {curve.max:g}", cost)
        if len(self.steps) >= MAX_REPORTS:
            return self.failed(f"it reported more than the limit of {MAX_REPORTS:,} steps", cost)
        if (judged := self.returned(result, outputs, cost)).state == "failed":
            return self.failed(f"at {curve.name} {step:g}, {judged.reason}", cost)
        return self.with_steps((*self.steps, replace(judged.reports[0], step=float(step))), "pending")

    def with_steps(self, steps: tuple[Report, ...], state: State) -> Self:
        trial = replace(self, state=state, reports=steps, reason=None)
        trial.__dict__["steps"] = steps  # Or a curve would take the square of its length.
        return trial

    def rejudged(self, judge: Callable[[Self], Self]) -> Self:
        """By objectives that may have changed. `judge` gets a trial with one report, and so each step by itself."""
        if not self.steps:
            return judge(self) if self.values else self
        steps: list[Report] = []
        for report in self.steps:
            if not (again := judge(self.succeeded(report))).has_result:
                return self.with_steps(tuple(steps), "pending").failed(again.reason or "", self.cost)
            steps.append(replace(report, values=again.values))
        return replace(self, reports=(*steps, *self.reports[len(steps) :]))

    def reopened(self) -> Self:
        """To be evaluated again, from its first step."""
        return replace(self, state="pending", reports=() if self.steps else self.reports, pauses=())

    def can_resume(self, curve: Curve) -> bool:
        """Not if it ended of its own accord, or got no further when it was last resumed."""
        if self.step is None or self.step >= curve.max or (self.pauses and self.step <= self.pauses[-1].step):
            return False
        return self.state == "stopped" or (self.state == "ok" and self.step == self.max_step)

    def resumed(self, batch: int = 0) -> Self:
        """Pending again, with its steps."""
        pause = Pause(self.step or 0.0, self.cost, self.started, self.ended, self.known_from, batch)
        return replace(self, state="pending", started=None, ended=None, pauses=(*self.pauses, pause))

    def restarted(self) -> Self:
        """The checkpoint of its last pause was lost."""
        return replace(self, pauses=(*self.pauses[:-1], replace(self.pauses[-1], is_lost=True)))

    @property
    def last_ended(self) -> Self | None:
        """Itself or, while it is under way again, what it was at its last pause."""
        if self.state != "pending":
            return self
        return self.parts()[-2] if self.pauses and self.steps else None

    @property
    def first_started(self) -> float | None:
        return self.pauses[0].started if self.pauses else self.started

    def parts(self) -> list[Self]:
        """The trial as it stood at each pause, and as it stands. Of lost steps, it has those that replaced them."""
        earlier = [
            replace(
                self,
                state="stopped",
                reason=None,
                reports=self.steps[: bisect_right(self.steps, pause.step, key=lambda report: report.step or 0.0)],
                started=pause.started,
                ended=pause.ended,
                known_from=pause.known_from,
                pauses=self.pauses[:place],
            )
            for place, pause in enumerate(self.pauses)
        ]
        return [*earlier, self]

    def timed_outcomes(self) -> list[tuple[float, float]]:
        """For each of `outcomes`, when its part of the training started, and when it was reached. NaN if unknown."""
        parts = self.parts()
        first = max((place + 1 for place, pause in enumerate(self.pauses) if pause.is_lost), default=0)
        times: list[tuple[float, float]] = []
        before = 0.0
        for part in parts[first:]:
            started, cost = (math.nan if number is None else number for number in (part.started, part.cost))
            if self.max_step is not None and part.ended is not None:
                # The clock has lost the time of the steps before a kill.
                before = max(before, started + cost - part.ended)
            for report in part.outcomes[len(times) :]:
                taken = math.nan if report.cost is None else report.cost - before
                times.append((started, started + (max(taken, 0.0) if before else taken)))
            before = part.cost or 0.0
        return times


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
