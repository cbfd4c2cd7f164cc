"""The models that the check measures, chosen from the search's rows alone.

As in `tuner/shortlist.py`, a GP takes the luck out of the scores. But the held-out rows may be too few for any model to
pass, and the pick should then still be a good one. So being within the tolerance counts as much as being shown to be.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtr

from mobobench.api.search_cv.held_out import Division
from mobobench.bayes.surrogate.fit import fit
from mobobench.bayes.surrogate.gp import GaussianProcess
from mobobench.core.arrays import Array
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.core.trials import Trials
from mobobench.methods.occam_aimed import Targets, kernel_of
from mobobench.tuner.shortlist import best_sequence

_DRAWS, _MOST_ROWS = 512, 800
_WORTH_OF_A_PASS, _LEAST_SAVING = 2.0, 0.05
"""In log cost."""


def shortlist(
    task: Task, trials: Trials, baseline: Trial, by_split: Mapping[int, Array], division: Division, grain: float
) -> list[Trial]:
    """From the safest to the cheapest. `by_split` has the scores of each trial that succeeded, by its number."""
    assert task.aim
    score = task.objectives[0]
    models = [trial for trial in trials if trial.has_result and trials.is_inside(trial)]
    if not models:
        return []
    own = baseline.values[score.name]
    bar = own - score.allowance(own)
    models = sorted(models, key=lambda model: -model.values[score.name])
    models = models[:: 1 + len(models) // _MOST_ROWS]
    scores, costs = (np.array([model.values[o.name] for model in [*models, baseline]]) for o in task.objectives)
    log_costs = task.aim.log_cost(np.column_stack([scores, costs]))
    savings, scores = log_costs[-1] - log_costs[:-1], scores[:-1]
    choices = np.flatnonzero(savings >= _LEAST_SAVING)
    if not len(choices):
        return []
    choices = choices[np.argsort(savings[choices], kind="stable")]

    # What one row adds to the variance of a difference, among the better models.
    differences = np.array([by_split[model.number] - by_split[baseline.number] for model in models])
    tested = np.concatenate([test for _, test in division.search])
    near = differences[: max(3, len(models) // 2)]
    variance = np.median(near.var(axis=1, ddof=1)) * len(tested) / near.shape[1] if near.shape[1] > 1 else 0.0
    searched, checked = np.sqrt(variance / np.array([len(np.unique(tested)), division.held_out])) + 1e-12

    rng = task.rng("shortlist")
    room = _draws(task, trials, models, scores, rng)[:, choices] - bar
    room += rng.normal(0, searched, (_DRAWS, 1))  # All share the luck of these rows, and of the baseline on them.
    margin = max(2 * checked, 4 * grain / len(division.check))
    chances = ((room >= 0) + ndtr((room - margin) / checked)) / 2
    sequence = choices[best_sequence(chances, _WORTH_OF_A_PASS + savings[choices], first=2)]
    if not len(sequence):  # Without a check, such a model would be picked on its score alone.
        sequence = choices[scores[choices] >= bar][-1:]
    is_step = np.diff(savings[sequence], prepend=0) >= _LEAST_SAVING
    return [models[place] for place in sequence[is_step]]


def _draws(task: Task, trials: Trials, models: list[Trial], scores: Array, rng: np.random.Generator) -> Array:
    """Of the scores without their luck, with a column for each model. `scores` fall."""
    assert task.aim
    points = np.array([trials.point(model) for model in models])
    observed = trials.observed(points, [True] * len(models), [model.values for model in models], points[:0])
    column, kernel = Targets(task.aim, observed).values[:, 0], kernel_of(task.space)
    inputs = kernel.embed(points)
    gp = GaussianProcess.condition(kernel, fit(kernel, inputs, column), inputs, column)
    return np.interp(gp.draw(inputs, _DRAWS, rng), column, scores)
