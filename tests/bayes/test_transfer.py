"""The GP with a drift for each earlier search, against its plain formulas."""

import numpy as np
import pytest
import scipy

from mobobench.bayes.surrogate import transfer
from mobobench.bayes.surrogate.kernel import Kernel
from mobobench.bayes.surrogate.surrogate import Surrogate
from mobobench.bayes.surrogate.transfer import DriftedPosterior, TransferSurrogate
from mobobench.core.spaces.dimensions import Range
from mobobench.core.spaces.sampled import SampledSpace

KERNEL = Kernel(SampledSpace((Range("a", 0, 1), Range("b", 0, 1))), harmonics=2, additive=True)
TODAY, SEARCHES = 10, np.repeat([0, 1], 30)


def truth(points):
    return np.sin(7 * points[:, 0]) + np.cos(5 * points[:, 1])


@pytest.fixture
def rows(rng):
    """The first earlier search saw today's function on another level, and the second its opposite."""
    points = rng.random((TODAY + len(SEARCHES), 2))
    return points, truth(points) * np.repeat([1, 1, -1], [TODAY, 30, 30]) + np.repeat([0, 0.5, 0], [TODAY, 30, 30])


def transferred(points, targets):
    surrogate = TransferSurrogate(Surrogate(KERNEL, TODAY), SEARCHES, np.ones((len(SEARCHES), 1), dtype=bool))
    surrogate.update(points, targets[:, None], refit=True)
    return surrogate


def test_the_gradient_is_the_slope(rows, rng):
    members = (np.append([-1] * TODAY, SEARCHES)[:, None] == [0, 1]).astype(float)
    objective = DriftedPosterior(KERNEL, KERNEL.embed(rows[0]), rows[1], members)
    at = objective.center + rng.normal(0, 0.5, len(objective.center))
    slope = scipy.optimize.approx_fprime(at, lambda logarithms: objective(logarithms)[0], 1e-6)
    assert objective(at)[1] == pytest.approx(slope, rel=1e-3, abs=1e-3)


def test_the_posterior_is_that_of_a_multi_task_gp(rows, rng, monkeypatch):
    monkeypatch.setattr(transfer, "_MARGIN", np.inf)
    surrogate, new = transferred(*rows), rng.random((5, 2))
    (gp,), tasks, inputs = surrogate.gps, np.append([0] * TODAY, 1 + SEARCHES), KERNEL.embed(np.vstack([rows[0], new]))
    prior, old = KERNEL.between(inputs, inputs, gp.hyper), slice(len(tasks))
    correlations = 1 / np.sqrt(1 + np.append(0, gp.hyper.drifts))
    between_tasks = np.outer(correlations, correlations)
    np.fill_diagonal(between_tasks, 1)
    covariance = (prior[old, old] + gp.hyper.noise * np.eye(len(tasks))) * between_tasks[np.ix_(tasks, tasks)]
    links = prior[old, -5:] * correlations[tasks, None]
    weights = np.linalg.solve(covariance + np.diag([0, 1, 1])[np.ix_(tasks, tasks)], links)
    mean, sd = surrogate.predict(new)
    assert mean[0] == pytest.approx(gp.constant + (rows[1] - gp.constant) @ weights)
    assert sd[0] ** 2 == pytest.approx(np.diag(prior[-5:, -5:] - links.T @ weights))


def test_it_follows_the_search_that_today_bears_out(rows, rng):
    surrogate, plain, new = transferred(*rows), Surrogate(KERNEL, TODAY), rng.random((200, 2))
    plain.update(rows[0][:TODAY], rows[1][:TODAY, None], refit=True)
    ours, theirs = (np.std(one.predict(new)[0][0] - truth(new)) for one in (surrogate, plain))
    assert ours < theirs / 2 and surrogate.trusted[:, 0].tolist() == (SEARCHES == 0).tolist()
