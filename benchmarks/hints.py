"""Retuning with hints on YAHPO's `rbv2` problems, where the data grows from 40% to all of it.

Run `python -m benchmarks.hints`. It takes the first sound problems of each family that had no part in development.
"""

import tempfile
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice, product
from pathlib import Path
from unittest.mock import patch

import moocore
import numpy as np
import pandas as pd

from benchmarks.formulas import Case
from benchmarks.measure import print_header, print_row
from mobobench.core.budget import Budget
from mobobench.core.hints import Hint
from mobobench.core.trial import Trial
from mobobench.execution.simulation import simulate
from mobobench.methods.registry import METHODS
from mobobench.problems.aimed import AimedJob, with_aimed_job
from mobobench.problems.functions import base, best_known
from mobobench.problems.functions.yahpo import SCENARIOS
from mobobench.problems.registry import PROBLEMS
from mobobench.report.tables.families import FLOOR
from publication.claims.evidence import ratio_from_logs

DEVELOPED_ON = {
    "rbv2_rpart": (41163, 40981, 375, 41212, 41169, 14, 40499),
    "rbv2_xgboost": (1479, 1480, 40536, 41157, 41156, 41146, 40982, 12, 1501),
}
"""The last two of each served to develop the aimed search, and the others the hints."""
_PER_FAMILY, _SEEDS, _MISLED_SEEDS = 8, 2, 1
_BUDGETS = {"cheapest": (15, 45), "front": (20, 50)}
"""With hints, and without."""
_MISLED_BUDGET = 60
_EARLIER_SHARE, _EARLIER_EVALUATIONS = 0.4, 60


@dataclass(eq=False)
class Retuning:
    """One problem: the aimed job if it has `aim: cheapest`, or else the whole front."""

    case: Case

    @cached_property
    def job(self) -> AimedJob | None:
        return AimedJob.of(self.case.spec, self.case.problem)

    def run(self, seed: int, evaluations: int, hints: tuple[Hint, ...] = (), share: float = 1.0) -> list[Trial]:
        task = with_aimed_job(self.case.task(seed, Budget(evaluations, 10)), self.job)
        with patch.dict(self.case.spec.scenario.full_fidelity, trainsize=share):
            return simulate(self.case.problem, METHODS.parse("occam"), replace(task, hints=hints))

    @cache  # noqa: B019  # It lives as long as the script.
    def hints(self, seed: int) -> tuple[Hint, ...]:
        """From the same start, and on a seed of its own."""
        trials = self.run(1000 + seed, _EARLIER_EVALUATIONS, share=_EARLIER_SHARE)
        return tuple(Hint(trial.configuration, trial.values) for trial in trials)

    def score(self, trials: list[Trial]) -> float:
        """The overpay, or the regret."""
        if not self.job:
            return self.case.regret(trials) + FLOOR
        loss, cost = self.case.values(trials).T
        bar = self.job.aim.bars(np.array(self.job.start_values))[0]
        return cost[loss <= bar].min() / self.job.best_values[1]


@cache
def _prepared(use: str) -> tempfile.TemporaryDirectory:
    """A front that is not stored comes from a short search, since most problems are then found unsound."""
    folder = tempfile.TemporaryDirectory()
    with patch.multiple(best_known, _START=4000, _OFFSPRING=200), patch.object(base, "_SAMPLE", 4000):
        PROBLEMS.parse(use).prepare(Path(folder.name))
    return folder


@cache
def retuning(use: str, aim: str) -> Retuning:
    spec = PROBLEMS.parse({"use": use, "aim": aim})
    return Retuning(Case(spec, spec.load(Path(_prepared(use).name))))


def is_sound(use: str) -> bool:
    """Its front has ten points and some error, and passes a sample's best 0.5% by less than those pass its median."""
    problem = retuning(use, "front").case.problem
    known, uniform = (
        np.column_stack([v[:, 0], np.log(v[:, 1])]) for v in (problem.true_values, problem.uniform_values)
    )
    front, (good, median) = moocore.filter_dominated(known), np.quantile(uniform, [0.005, 0.5], axis=0)
    return len(front) >= 10 and front[:, 0].min() > 0.002 and all(good - front.min(axis=0) < median - good)


def reversed_scores(hints: tuple[Hint, ...]) -> tuple[Hint, ...]:
    """In each objective, the best model gets the worst score, the second best the second worst, and so on."""
    scores = pd.DataFrame([hint.values for hint in hints])
    swapped = scores.apply(lambda column: np.sort(column)[::-1][column.rank(method="first").astype(int) - 1])
    return tuple(replace(hint, values=values) for hint, values in zip(hints, swapped.to_dict("records"), strict=True))


def fresh_problems(family: str) -> list[str]:
    uses = (f"yahpo/{family}/{task}" for task in SCENARIOS[family].tasks if task not in DEVELOPED_ON[family])
    return list(islice(filter(is_sound, uses), _PER_FAMILY))


def _helped(problem: Retuning, aim: str, seed: int) -> dict[str, float]:
    few, many = _BUDGETS[aim]
    return {
        f"{few} with hints": problem.score(problem.run(seed, few, problem.hints(seed))),
        f"{few} without": problem.score(problem.run(seed, few)),
        f"{many} without": problem.score(problem.run(seed, many)),
    }


def _misled(problem: Retuning, other: Retuning, seed: int) -> dict[str, float]:
    kinds = {"reversed": reversed_scores(problem.hints(seed)), "another problem's": other.hints(seed), "none": ()}
    return {kind: problem.score(problem.run(seed, _MISLED_BUDGET, hints)) for kind, hints in kinds.items()}


def _print(title: str, runs: dict[tuple[str, int], dict[str, float]]) -> None:
    """Geometric means. Each column is set beside the last, with a 95% interval over problems."""
    logs = np.log(pd.DataFrame.from_dict(runs, orient="index")).groupby(level=0, sort=False).mean()
    print_header(title, "Problem", *logs)
    for use, row in logs.iterrows():
        print_row(use, *np.exp(row))
    print_row("All", *np.exp(logs.mean()))
    print_row("Ratio", *(f"{ratio_from_logs(logs[name] - logs.iloc[:, -1]):.2f}" for name in logs.columns[:-1]), "")


def main() -> None:
    families = [fresh_problems(family) for family in DEVELOPED_ON]
    next_of = {use: other for uses in families for use, other in zip(uses, [*uses[1:], uses[0]], strict=True)}
    for aim, measure in (("cheapest", "Overpay"), ("front", "Regret")):
        runs = {(use, seed): _helped(retuning(use, aim), aim, seed) for use, seed in product(next_of, range(_SEEDS))}
        _print(f"{measure}, by evaluations", runs)
    for aim, measure in (("cheapest", "Overpay"), ("front", "Regret")):
        cases = product(next_of, range(_MISLED_SEEDS))
        runs = {(use, seed): _misled(retuning(use, aim), retuning(next_of[use], aim), seed) for use, seed in cases}
        _print(f"{measure} after {_MISLED_BUDGET} evaluations, by hints", runs)


if __name__ == "__main__":
    main()
