"""Measuring models again with other seeds, since the luckiest of many noisy scores is not the best model."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from mobobench.core.trial import Trial
from mobobench.core.values import Configuration, identity
from mobobench.tuner.evaluator import Evaluator, drained_on_error

# Far from the seeds of a study's other runs.
_SEED_STRIDE = 100_003


def other_seed(seed: int, repeat: int) -> int:
    return (seed + _SEED_STRIDE * repeat % 2**31) % 2**32  # Many libraries take no seed past 31 bits.


class Measurements:
    """A run's further measurements, which are numbered apart from its trials."""

    def __init__(
        self,
        records: Iterable[Trial] = (),
        append: Callable[[Trial], None] = lambda trial: None,
        before_each: Callable[[], None] = lambda: None,
    ) -> None:
        """`append` gets each new record. `before_each` may raise before an evaluation."""
        self._latest = {trial.number: trial for trial in records}
        self._append, self._before_each = append, before_each
        self.on_end: Callable[[Trial], None] = lambda trial: None

    @property
    def trials(self) -> list[Trial]:
        return list(self._latest.values())

    def add(self, trial: Trial) -> None:
        """It is pending, and gets the next number."""
        self.record(replace(trial, number=max(self._latest, default=0) + 1))

    def record(self, trial: Trial) -> None:
        self._append(trial)
        self._latest[trial.number] = trial
        if trial.state != "pending":
            self.on_end(trial)

    def add_confirmations(self, models: Iterable[Trial], count: int, seed: int) -> None:
        """Those that are missing. Every model gets the same seeds, so that their means are paired."""
        known = {(identity(trial.configuration), trial.until, trial.seed) for trial in self.trials}
        for model in models:
            for other in (other_seed(seed, repeat) for repeat in range(1, count + 1)):
                if (key := (identity(model.configuration), model.step, other)) not in known:
                    known.add(key)
                    self.add(Trial(0, model.configuration, "confirm", seed=other, until=model.step))

    def evaluate_pending(self, evaluator: Evaluator, as_given: Callable[[Configuration], Configuration]) -> None:
        def collect_until(running: int) -> None:
            while evaluator.running > running:
                for trial in evaluator.wait():
                    if trial.state == "pending":
                        evaluator.decide(trial, (trial.step or 0) >= (trial.until or math.inf))
                    else:
                        self.record(trial)

        with drained_on_error(evaluator, lambda: collect_until(0)):
            for trial in [trial for trial in self.trials if trial.state == "pending"]:
                collect_until(evaluator.workers - 1)
                self._before_each()
                evaluator.start(replace(trial, configuration=as_given(trial.configuration)))
            collect_until(0)


def matched(measurements: list[Trial], trials: list[Trial]) -> list[Trial]:
    """Those that have ended, each under the number of the trial whose configuration it has."""
    numbers = {identity(trial.configuration): trial.number for trial in trials if trial.outcomes}
    ended = [trial for trial in measurements if trial.state != "pending" and identity(trial.configuration) in numbers]
    return [replace(trial, number=numbers[identity(trial.configuration)]) for trial in ended]
