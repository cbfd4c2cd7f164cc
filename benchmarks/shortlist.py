"""What the shortlist loses: a batch from it against a batch from all rows, both valued by BoTorch."""

import numpy as np
import torch

from benchmarks.measure import print_header, print_row
from mobobench.acquisition.botorch_classes import monte_carlo_class
from mobobench.acquisition.monte_carlo import JointImprovement
from mobobench.loop import optimize
from mobobench.methods.gp import GpSearcher
from mobobench.methods.monte_carlo import Qehvi, Qei, Qnehvi
from mobobench.registry import PROBLEMS
from mobobench.search.batch import Batch
from mobobench.search.history import Visited
from mobobench.surrogate.to_botorch import seeded_torch
from mobobench.task import Budget, Task

TABLES = ["hpobench/segment", "hpolib/naval_propulsion", "nasbench201/cifar10"]
STEPS = [0, 2, 5, 9, 14, 19, 24]


class _AllRows(JointImprovement):
    shortlist = 10**6

    def judge(self, model, points):
        parts = np.array_split(points, len(points) // 512)
        return np.concatenate([JointImprovement.judge(self, model, part) for part in parts])


def _share(method, task: Task, steps: list) -> float:
    """In the state after `steps`. Both batches use the same model and the same draws."""
    run = GpSearcher(method, task)
    for step in steps:
        run.tell(step.points, np.array([outcome.values for outcome in step.outcomes]))
    run.ask(1)
    pool, targets, batches = run.batch.pool, method.targets(run), []
    for acquisition in (JointImprovement, _AllRows):
        visited = Visited(task.space)
        visited.add(run.history.points)
        run.batch = Batch(4, pool, visited, run.rng)
        model = run.model(targets, refit=not batches)
        fitted = model.gps
        run.batch.fill(model, acquisition(model, targets, np.random.default_rng(0), method.noisy))
        batches.append(model.kernel.embed(np.array(run.batch.points)))
    with seeded_torch(run.rng), torch.no_grad():
        shortlisted, complete = monte_carlo_class(fitted, targets, method.noisy, 2048)(torch.tensor(np.array(batches)))
    return float(shortlisted / complete)


def shortlist(quick: bool) -> None:
    print_header(
        "A shortlisted batch's share of the value of a batch from all rows", "Method", "States", "Mean", "Least"
    )
    for kind in (Qei, Qehvi, Qnehvi):
        method, shares = kind(use=kind.__name__.lower(), name="timed"), []
        for use in TABLES[-1:] if quick else TABLES:
            spec = PROBLEMS.parse(use)
            table = spec.read()
            task = Task(table.space, spec.targets, Budget(), 0, spec.name)
            steps = optimize(table, method, task)
            shares += [_share(method, task, steps[: step + 1]) for step in (STEPS[::3] if quick else STEPS)]
        print_row(method.use, len(shares), f"{np.mean(shares):.2%}", f"{min(shares):.2%}")
