"""Regret under linear rules: as `require`, beside random search and the same method on a box mapped by hand.

Run `python -m benchmarks.shares [seeds]`. Each problem is drawn anew for each seed, and its optimum is known.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.measure import print_header, print_row
from mobobench import Optimizer
from mobobench.core.arrays import Array

EVALUATIONS = 50
Map = Callable[[Array], Array]


def normalized(box: Array) -> Array:
    return (box + 1e-12) / (box + 1e-12).sum()


def stick_breaking(box: Array) -> Array:
    """A uniform box gives uniform shares. The last value is not needed."""
    kept = np.cumprod((1 - box) ** (1 / np.arange(len(box), 0, -1)))
    return -np.diff([1, *kept, 0])


def successive(box: Array) -> Array:
    """Each value takes a part of what is left above the one before."""
    return np.cumsum(stick_breaking(box))[:-1]


@dataclass(frozen=True)
class Case:
    title: str
    size: int
    used: int
    """How many shares are above zero at the optimum. For an order, the shares are the gaps."""
    is_order: bool = False

    def names(self, count: int) -> list[str]:
        return [f"x{place}" for place in range(count)]

    @property
    def rule(self) -> str:
        names = self.names(self.size)
        return " <= ".join(names) if self.is_order else " + ".join(names) + " == 1"

    @property
    def by_hand(self) -> list[tuple[int, Map]]:
        if self.is_order:
            return [(self.size, np.sort), (self.size, successive)]
        return [(self.size, normalized), (self.size - 1, stick_breaking)]

    def loss(self, seed: int) -> Callable[[Array], float]:
        """A tilted bowl with coupled axes, saturating far from its least value of 0."""
        rng, best = np.random.default_rng(seed), np.zeros(self.size + self.is_order)
        best[rng.choice(len(best), self.used, replace=False)] = rng.dirichlet(np.full(self.used, 2.0))
        best = np.cumsum(best)[:-1] if self.is_order else best
        mixing = np.diag(rng.uniform(0.5, 2, self.size)) + rng.normal(0, 0.5, (self.size, self.size)) / self.size**0.5
        slope = rng.uniform(0, 0.3, self.size) * (best == 0)
        return lambda x: float(np.log1p(3 * (np.square(mixing @ (x - best)).sum() + slope @ x)))


CASES = [
    Case("3 shares", 3, 3),
    Case("8 shares", 8, 8),
    Case("8 shares, 3 of use", 8, 3),
    Case("20 shares, 4 of use", 20, 4),
    Case("10 in order", 10, 11, is_order=True),
]


def regret(case: Case, seed: int, method: str, by_hand: tuple[int, Map] | None = None) -> float:
    count, mapped = by_hand or (case.size, np.asarray)
    parameters = [{"name": name, "low": 0, "high": 1} for name in case.names(count)]
    rules, loss = [] if by_hand else [case.rule], case.loss(seed)
    optimizer = Optimizer(parameters, ["loss"], method, require=rules, evaluations=EVALUATIONS, seed=seed)
    for _ in range(EVALUATIONS):
        (asked,) = optimizer.ask()
        optimizer.tell([asked], [{"loss": loss(mapped(np.array(list(asked.values()))))}])
    return optimizer.front()[0][1]["loss"]


def _ratio(ours: Array, theirs: Array) -> str:
    """The geometric mean, with a 95% bootstrap interval over the seeds."""
    logs = np.log(ours / theirs)
    low, high = np.exp(
        np.quantile(np.random.default_rng(0).choice(logs, (2000, len(logs))).mean(axis=1), [0.025, 0.975])
    )
    return f"{np.exp(logs.mean()):.2g} [{low:.2g}, {high:.2g}]"


def main(seeds: range) -> None:
    rivals = ["random", "divided by the sum, or sorted", "stick-breaking"]
    print_header("Regret of occam with the rule, and its share of others'", "Problem", "Regret", "CPU ms", *rivals)
    for case in CASES:
        began = time.process_time()
        ours = np.array([regret(case, seed, "occam") for seed in seeds])
        milliseconds = 1000 * (time.process_time() - began) / len(seeds) / EVALUATIONS
        ways = [("random", None), *(("occam", by_hand) for by_hand in case.by_hand)]
        others = [np.array([regret(case, seed, *way) for seed in seeds]) for way in ways]
        cells = [_ratio(ours, theirs) for theirs in others]
        print_row(case.title, f"{np.exp(np.log(ours).mean()):.2g}", f"{milliseconds:.0f}", *cells)


if __name__ == "__main__":
    main(range(100, 100 + int(sys.argv[1]) if len(sys.argv) > 1 else 110))
