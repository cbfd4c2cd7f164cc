"""What every registered method must do."""

import numpy as np
import pytest

from mobobench.registry import METHODS
from mobobench.surrogate import model
from tests.tables import made_up, points_of

OURS = [name for name in METHODS.built_in if not name.startswith("optuna")]


def serves(method, case):
    return METHODS.parse(method).declines(case.objectives, case.cost_objective) is None


@pytest.mark.parametrize("batch", [1, 4])
@pytest.mark.parametrize("categorical", [False, True], ids=["ordered", "categorical"])
@pytest.mark.parametrize("method", METHODS.built_in)
def test_same_seed_same_result_and_no_fallback(method, categorical, batch):
    case = made_up(categorical)
    first, again = (case.run(method, 1, initial=6, steps=3, batch=batch) for _ in range(2))
    other = case.run(method, 2, initial=6, steps=1, batch=batch)
    np.testing.assert_array_equal(points_of(first), points_of(again))
    assert not np.array_equal(points_of(first[:2]), points_of(other))
    assert [len(step.points) for step in first] == [6, batch, batch, batch]
    assert sum(step.fallbacks for step in first) == 0
    np.testing.assert_array_equal(first[0].points, case.run("random", 1, initial=6, steps=1)[0].points)


@pytest.mark.parametrize("objectives", [1, 3])
@pytest.mark.parametrize("method", METHODS.built_in)
def test_one_and_three_objectives(method, objectives):
    case = made_up(objectives=objectives)
    if serves(method, case):
        steps = case.run(method, initial=6, steps=2, batch=3)
        assert (len(points_of(steps)), sum(step.fallbacks for step in steps)) == (12, 0)
    else:
        assert objectives == 1


@pytest.mark.parametrize("method", OURS)
def test_a_small_table_is_used_up_without_a_repeat(method):
    steps = made_up(levels=(3, 3, 2)).run(method, initial=1, steps=50, batch=4)
    assert len(points_of(steps)) == len(np.unique(points_of(steps), axis=0)) == 18


@pytest.mark.parametrize("method", OURS)
def test_constant_objectives_do_not_stop_a_run(method):
    case = made_up()
    case.problem.measurements[:] = 1.0
    assert len(np.unique(points_of(case.run(method, initial=4, steps=2, batch=2)), axis=0)) == 8


def test_a_failed_fit_gives_counted_random_points_and_the_run_goes_on(monkeypatch):
    def fail_at_ten_points(kernel, inputs, targets, start, working=model.fit):
        if len(inputs) == 10:
            raise np.linalg.LinAlgError
        return working(kernel, inputs, targets, start)

    monkeypatch.setattr(model, "fit", fail_at_ten_points)
    steps = made_up().run("qei", initial=6, steps=3, batch=4)
    assert [step.fallbacks for step in steps] == [0, 0, 4, 0]
    assert len(np.unique(points_of(steps), axis=0)) == 18
