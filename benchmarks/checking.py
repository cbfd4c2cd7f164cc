"""How often a check says `holds`, and how often wrongly, on made-up models whose true accuracy is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.measure import print_header, print_row
from mobobench.core.aim import Aim
from mobobench.core.budget import Budget
from mobobench.core.objectives import Objective
from mobobench.core.spaces.dimensions import Range
from mobobench.core.spaces.sampled import SampledSpace
from mobobench.core.task import Task
from mobobench.core.trial import Report, Trial
from mobobench.core.values import Configuration
from mobobench.execution.simulation import SimulatedEvaluator
from mobobench.methods.registry import METHODS
from mobobench.tuner.checking.check import CheckedSearch
from mobobench.tuner.checking.confirmation import Measurements
from mobobench.tuner.checking.verdict import Conclusion
from mobobench.tuner.loop import optimize
from mobobench.tuner.search import TrialOptimizer

TOLERANCE, LEVEL = 0.01, 0.05
OBJECTIVES = (Objective(name="accuracy", goal="max", tolerance=TOLERANCE), Objective(name="size", scale="log"))
SPACE = SampledSpace(tuple(Range(name, 0.0, 1.0) for name in ("width", "depth", "rate")))
START = {"width": 0.9, "depth": 0.9, "rate": 0.5}

Noise = Callable[[np.random.Generator, Configuration], float]


def normal(sd: float) -> Noise:
    return lambda rng, model: rng.normal(0, sd)


def skewed(sd: float) -> Noise:
    """A long tail of poor trainings, up to twice as long for small models. Equal tails would cancel in a difference."""
    return lambda rng, model: sd * (2 - (model["width"] + model["depth"]) / 1.8) * (1 - rng.exponential())


class MadeUp:
    """Accuracy levels off with size. Each seed has other shapes. Noise is independent, so pairing gains nothing."""

    def __init__(self, seed: int, noise: Noise) -> None:
        self.seed, self._rng, self._noise = seed, np.random.default_rng(seed), noise
        self._powers, self._best_rate = self._rng.uniform(2, 6, 2), self._rng.uniform(0.4, 0.6)

    def accuracy(self, model: Configuration) -> float:
        shortfalls = (1 - np.array([model["width"], model["depth"]])) ** self._powers
        return 0.9 - shortfalls @ [0.2, 0.1] - 0.2 * (model["rate"] - self._best_rate) ** 2

    def size(self, model: Configuration) -> float:
        return 100 ** model["width"] * 10 ** model["depth"]

    def evaluate(self, trial: Trial, seed: int) -> Trial:
        model = trial.configuration
        accuracy = self.accuracy(model) + self._noise(self._rng, model)
        return trial.succeeded(Report({"accuracy": accuracy, "size": self.size(model)}))


class JustPast(MadeUp):
    """The worst case for a check: every other model misses the tolerance by a hair."""

    def accuracy(self, model: Configuration) -> float:
        return 0.9 if model == START else 0.9 - 1.001 * TOLERANCE


@dataclass(frozen=True)
class Ending:
    verdict: str
    loss: float
    """The pick's true one, against the start."""
    times_smaller: float

    @property
    def is_false(self) -> bool:
        return self.verdict == "holds" and self.loss > TOLERANCE

    @property
    def holds_cheaper(self) -> bool:
        return self.verdict == "holds" and self.times_smaller > 1


def checked(problem: MadeUp, budgets: Sequence[int], method: str = "occam") -> tuple[Conclusion, list[Trial]]:
    """The budget is raised to each in turn. Also returns the checks' measurements."""
    aim, trials, measurements = Aim(OBJECTIVES, START), [], Measurements()
    for evaluations in budgets:
        task = Task(SPACE, OBJECTIVES, Budget(evaluations, 2), problem.seed, aim=aim)
        optimizer = TrialOptimizer(task, METHODS.parse(method), trials, [START])
        evaluator = SimulatedEvaluator(problem, problem.seed, workers=1)
        CheckedSearch(optimizer, measurements, aim, LEVEL).run(partial(optimize, optimizer, evaluator), evaluator)
        trials = optimizer.trials.records
    return Conclusion.of(measurements.trials, list(optimizer.trials), aim, (), LEVEL), measurements.trials


def ending(problem: MadeUp, budgets: Sequence[int] = (60,), method: str = "occam") -> Ending:
    conclusion, _ = checked(problem, budgets, method)
    pick = conclusion.model.configuration if conclusion.model else START
    loss = problem.accuracy(START) - problem.accuracy(pick)
    return Ending(conclusion.verdict, loss, problem.size(START) / problem.size(pick))


def _print_shares(name: str, endings: list[Ending]) -> None:
    factors = [one.times_smaller for one in endings if one.holds_cheaper]
    counts = [sum(one.is_false for one in endings), len(factors), sum(one.verdict == "unsure" for one in endings)]
    typical = float(np.exp(np.log(factors).mean())) if factors else ""
    print_row(name, *(f"{count / len(endings):.1%}" for count in counts), typical)


def checking(quick: bool) -> None:
    seeds = range(40 if quick else 400)
    columns = ["False `holds`", "`holds`, and cheaper", "`unsure`", "Times smaller where it holds"]
    print_header(f"{len(seeds)} searches of 60 evaluations, with a tolerance of {TOLERANCE}", "Noise", *columns)
    for name, noise in {"0.005": normal(0.005), "0.02": normal(0.02), "0.005 to 0.01, skewed": skewed(0.005)}.items():
        _print_shares(name, [ending(MadeUp(seed, noise)) for seed in seeds])


def worst_case(quick: bool) -> None:
    """No search can matter here, so it is random."""
    seeds = range(40 if quick else 400)
    print_header(f"{len(seeds)} searches in which every other model is just past the bar", "Noise", "False `holds`")
    cases = {
        "0.005": (normal(0.005), [60]),
        "0.005, with the budget raised twice": (normal(0.005), [60, 80, 100]),
        "0.005 to 0.01, skewed": (skewed(0.005), [60]),
    }
    for name, (noise, budgets) in cases.items():
        print_row(name, f"{np.mean([ending(JustPast(seed, noise), budgets, 'random').is_false for seed in seeds]):.1%}")
