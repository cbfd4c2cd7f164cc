import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import make_regression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from mobobench import OccamSearchCV
from mobobench.api.search_cv.distributions import read
from mobobench.core.errors import InputError
from tests.search_cv.models import Spy, fits, rows, spying

X, Y = make_regression(60, 4, noise=5, random_state=0)


class Sampled:
    def rvs(self, random_state):
        return (int(random_state.randint(1, 4)),) * 2


def tried(model, distributions, **settings):
    settings = {"n_iter": 12, "cv": 2, "random_state": 0, "error_score": "raise"} | settings
    return OccamSearchCV(model, distributions, **settings).fit(X, Y)


@pytest.mark.parametrize(
    ("given", "scale"),
    [
        (stats.uniform(0, 1), "linear"),
        (stats.uniform(0.5, 0.5), "linear"),
        (stats.loguniform(1e-8, 1e3), "log"),
        (stats.expon(scale=100), "log"),
        (stats.norm(-3, 0.01), "linear"),
        (stats.randint(1, 500), "log"),
        (stats.randint(0, 5), "linear"),
        (stats.poisson(20), "linear"),
    ],
)
def test_a_range_covers_its_distribution_and_no_more(given, scale):
    parameter = read("x", given).parameter
    draws, is_int = given.rvs(2000, random_state=0), parameter.type == "int"
    assert np.mean((parameter.low <= draws) & (draws <= parameter.high)) > 0.99
    assert is_int == (draws.dtype.kind == "i") and parameter.scale == scale
    ends = [parameter.low, parameter.high]
    assert (given.pmf(ends) > 0).all() if is_int else 0 < given.cdf(ends[0]) < given.cdf(ends[1]) < 1


def test_a_distribution_with_gaps_or_only_draws_becomes_choices():
    assert sorted(read("x", stats.rv_discrete(values=([1, 50], [0.5, 0.5]))).parameter.choices) == [1, 50]
    assert sorted(read("x", Sampled()).objects.values()) == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.parametrize(
    ("name", "own", "given"),
    [
        ("max_depth", None, stats.randint(1, 5)),
        ("max_depth", 9, [1, 2, 3]),
        ("max_features", 1.0, stats.randint(1, 3)),
        ("max_features", 1.0, [1, 2]),
    ],
)
def test_the_start_may_lie_outside_and_nothing_else_does(name, own, given):
    search = tried(DecisionTreeRegressor(**{name: own}, random_state=0), {name: given})
    first, *others = (one[name] for one in search.cv_results_["params"])
    assert repr(first) == repr(own) == repr(search.pick_.start.parameters[name])
    assert sorted(map(repr, others)) == list(map(repr, given if isinstance(given, list) else range(*given.args)))
    assert len(search.front_)


def test_a_start_among_the_choices_is_tried_once():
    search = tried(RandomForestRegressor(2), {"max_features": [1, 1.0, "sqrt"]})
    assert sorted(repr(one["max_features"]) for one in search.cv_results_["params"]) == ["'sqrt'", "1", "1.0"]


def test_objects_and_lists_of_dicts():
    model = Pipeline([("scale", StandardScaler()), ("model", DecisionTreeRegressor())])
    halve, double = FunctionTransformer(lambda x: x / 2), FunctionTransformer(lambda x: 2 * x)
    distributions = [
        {"scale": [halve, double, "passthrough", None], "model__max_depth": [2]},
        {"model": [Ridge()], "model__alpha": [0.1, np.ones(1)]},
        {"model": [RandomForestRegressor(2)], "model__max_depth": (1, 3)},
    ]
    search = tried(model, distributions)
    own, *others = search.cv_results_["params"]
    assert own["model__max_depth"] is None and len(others) == 8
    assert [one["scale"] for one in others if "scale" in one].count(halve) == 1
    assert isinstance(search.best_estimator_["model"], Ridge) and search.best_params_ == search.pick_.parameters
    assert not hasattr(distributions[1]["model"][0], "coef_")
    assert search.cv_results_["param_model__alpha"].count() == 2
    assert "Ridge()" in set(search.front_["param_model"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"param_distributions": {"sise": [1]}}, "Spy has no parameter 'sise'. Did you mean 'size'"),
        ({"param_distributions": {"depth": [1]}}, "Spy has no parameter 'depth'"),
        ({"param_distributions": {"size": 3}}, "'size' has 3. Give a list"),
        ({"param_distributions": {"size": "abc"}}, "'size' has 'abc'. Give a list"),
        ({"param_distributions": {"size": []}}, "empty list"),
        ({"param_distributions": {"size": stats.randint}}, "distribution of 'size' cannot be read"),
        ({"param_distributions": {"size": stats.uniform(1, -1)}}, "distribution of 'size' cannot be read"),
        ({"param_distributions": ["size"]}, "Give a dict"),
        (
            {"estimator": Pipeline([("m", Spy())]), "param_distributions": {"m": [Spy(), Ridge()], "m__size": [1]}},
            "Ridge has no parameter 'size'",
        ),
        ({"cost": "latenzy"}, "Did you mean 'latency'"),
        ({"tolerance": -1}, "0 or more"),
        ({"n_iter": 0}, "n_iter"),
        ({"level": 2}, "level"),
        ({"error_score": "skip"}, "Give a number, or 'raise'"),
        ({"refit": max}, "The tolerance and the cost make the pick"),
        ({"scoring": ["r2", "explained_variance"]}, "refit must name the one to keep"),
        ({"cv": []}, "no splits"),
        ({"callbacks": [3]}, "Give functions"),
    ],
)
def test_bad_input_gets_one_message_before_any_fit(settings, message):
    with pytest.raises(InputError, match=message):
        spying().set_params(**settings).fit(*rows())
    assert not fits()
