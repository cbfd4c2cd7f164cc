"""The models that the check measures, chosen from the search's rows alone.

As in `tuner/shortlist.py`, a GP takes the luck out of the scores. But the held-out rows may be too few for any model to
pass. The first is then the pick, so it is chosen for being within the tolerance, as well as for being shown to be.
"""

import numpy as np
from scipy.special import ndtr

from mobobench.api.search_cv.noise import Noise
from mobobench.bayes.surrogate.fit import fit
from mobobench.bayes.surrogate.gp import GaussianProcess
from mobobench.core.arrays import Array
from mobobench.core.task import Task
from mobobench.core.trial import Trial
from mobobench.core.trials import Trials
from mobobench.methods.occam_aimed import Targets, kernel_of

_DRAWS, _MOST_ROWS = 512, 800
_WORTH_OF_BEING_WITHIN, _WORTH_OF_A_PASS, _LEAST_SAVING = 2.0, 1.0, 0.05
"""In log cost."""


def shortlist(task: Task, trials: Trials, baseline: Trial, noise: Noise, most: int) -> list[Trial]:
    """From the safest to the cheapest."""
    assert task.aim
    score = task.objectives[0]
    models = [trial for trial in trials if trial.has_result and trials.is_inside(trial)]
    models = sorted(models, key=lambda model: -model.values[score.name])[:: 1 + len(models) // _MOST_ROWS]
    values = np.array([[model.values[o.name] for o in task.objectives] for model in [*models, baseline]])
    log_costs = task.aim.log_cost(values)
    scores, savings = values[:-1, 0], log_costs[-1] - log_costs[:-1]
    choices = np.flatnonzero(savings >= _LEAST_SAVING)
    if not len(choices):
        return []
    rng, bar = task.rng("shortlist"), values[-1, 0] - score.allowance(values[-1, 0])
    room = _draws(task, trials, models, scores, rng)[:, choices] - bar
    room += rng.normal(0, noise.in_search, (_DRAWS, 1))  # All share the luck of these rows, and the baseline's.
    if not ((room >= 0).any() or (scores[choices] >= bar).any()):
        return []
    passes = ndtr((room - noise.margin) / noise.in_check)
    return [models[choices[place]] for place in _sequence(room >= 0, passes, savings[choices], most)]


def _sequence(is_within: Array, passes: Array, savings: Array, most: int) -> list[int]:
    """The first two arguments have a row for each draw. A model is reached only if those before it have passed."""
    steps = savings - savings[:, None]
    steps[steps < _LEAST_SAVING] = 0
    worth = is_within.mean(axis=0) * (_WORTH_OF_BEING_WITHIN + savings) + passes.mean(axis=0) * _WORTH_OF_A_PASS
    if most > 1:
        worth += (passes.T @ passes / len(passes) * steps).max(axis=1)
    sequence = [int(worth.argmax())]
    while len(sequence) < most:
        gains = passes[:, sequence].prod(axis=1) @ passes * steps[sequence[-1]]
        if not gains.max() > 0:
            break
        sequence.append(int(gains.argmax()))
    return sequence


def _draws(task: Task, trials: Trials, models: list[Trial], scores: Array, rng: np.random.Generator) -> Array:
    """Of the scores without their luck, with a column for each model. `scores` fall."""
    assert task.aim
    points = np.array([trials.point(model) for model in models])
    observed = trials.observed(points, [True] * len(models), [model.values for model in models], points[:0])
    column, kernel = Targets(task.aim, observed).values[:, 0], kernel_of(task.space)
    inputs = kernel.embed(points)
    gp = GaussianProcess.condition(kernel, fit(kernel, inputs, column), inputs, column)
    return np.interp(gp.draw(inputs, _DRAWS, rng), column, scores)
