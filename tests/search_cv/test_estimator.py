"""`OccamSearchCV` in the place of `RandomizedSearchCV`."""

import os
import pickle
import re
import time
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn
from scipy.stats import loguniform, randint
from sklearn.base import clone
from sklearn.datasets import make_classification, make_regression
from sklearn.decomposition import PCA
from sklearn.exceptions import FitFailedWarning, NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer, r2_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, GroupKFold, RandomizedSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks

import mobobench
from mobobench import OccamSearchCV
from mobobench.api.search_cv.costs import latency, size
from mobobench.core.errors import InputError
from tests.manual import blocks
from tests.search_cv.models import EVENTS, Spy, fits, rows, spying

X, Y = make_classification(400, 6, class_sep=2, random_state=0)
X_REAL, Y_REAL = make_regression(90, 4, noise=30, random_state=0)
TREE, DEPTHS = DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2, 3]}


def failed_checks(search):
    if hasattr(estimator_checks, "estimator_checks_generator"):
        checks = estimator_checks.estimator_checks_generator(search)
    else:
        checks = estimator_checks.check_estimator(search, generate_only=True)
    outcomes = {}
    for place, (instance, check) in enumerate(checks):
        try:
            with warnings.catch_warnings(action="ignore"):
                check(clone(instance))
            outcomes[place, getattr(check, "func", check).__name__] = None
        except Exception as error:
            outcomes[place, getattr(check, "func", check).__name__] = error
    assert len(outcomes) > 30
    return {name: error for (_, name), error in outcomes.items() if error}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "name"),
    [
        (Ridge(), "alpha"),
        (LogisticRegression(), "C"),
        (make_pipeline(PCA(), Ridge()), "ridge__alpha"),
        (make_pipeline(PCA(), LogisticRegression()), "logisticregression__C"),
    ],
)
def test_it_passes_the_estimator_checks_that_a_randomized_search_passes(model, name):
    """With the instances of scikit-learn's own tests."""
    ours, theirs = (
        failed_checks(kind(model, {name: [0.1, 1.0]}, cv=2, error_score="raise", random_state=0))
        for kind in (OccamSearchCV, RandomizedSearchCV)
    )
    assert {check: error for check, error in ours.items() if check not in theirs} == {}


def assert_scores_as_a_grid_search(model, grid, x, y, params=None, **settings):
    """On so few rows that none are held out."""
    ours = OccamSearchCV(model, grid, return_train_score=True, **settings).fit(x, y, **params or {})
    points = [{name: [value] for name, value in one.items()} for one in ours.cv_results_["params"]]
    theirs = GridSearchCV(model, points, return_train_score=True, **settings).fit(x, y, **params or {})
    assert set(ours.cv_results_) == {*theirs.cv_results_, "mean_cost", "std_cost"}
    for key in filter(re.compile("_(test|train)_").search, theirs.cv_results_):
        np.testing.assert_allclose(ours.cv_results_[key], theirs.cv_results_[key], atol=1e-12, err_msg=key)
    assert ours.multimetric_ == theirs.multimetric_ and ours.n_splits_ == theirs.n_splits_
    return ours


@pytest.mark.parametrize("kind", [np.asarray, scipy.sparse.coo_matrix, pd.DataFrame, np.ndarray.tolist])
def test_kinds_of_data(kind):
    assert_scores_as_a_grid_search(TREE, DEPTHS, kind(X[:90]), Y[:90])


def test_a_precomputed_kernel():
    kernel = X @ X.T
    assert_scores_as_a_grid_search(SVC(kernel="precomputed"), {"C": [0.01, 0.1]}, kernel[:90, :90], Y[:90])
    search = OccamSearchCV(SVC(kernel="precomputed", C=0.001), {"C": [0.1]}, cv=2, error_score="raise")
    assert search.fit(kernel, Y).pick_.pick.seeds


def test_no_target():
    assert_scores_as_a_grid_search(GaussianMixture(3, random_state=0), {"n_components": [1, 2]}, X[:90], None)


@pytest.mark.parametrize(
    "scoring", [["accuracy", "f1"], {"a": "accuracy", "f1": "f1"}, lambda m, x, y: {"a": 0, "f1": m.score(x, y)}]
)
def test_several_scores(scoring):
    search = assert_scores_as_a_grid_search(TREE, DEPTHS, X[:90], Y[:90], scoring=scoring, refit="f1")
    assert search.best_score_ == search.pick_.objectives["f1"] and search.score(X, Y) > 0.5


def test_metadata_routing():
    params = {"sample_weight": np.arange(90.0) ** 2, "groups": np.arange(90) % 9}
    with sklearn.config_context(enable_metadata_routing=True):
        model = Ridge().set_fit_request(sample_weight=True)
        scoring = make_scorer(r2_score).set_score_request(sample_weight=True)
        settings = {"scoring": scoring, "cv": GroupKFold(3)}
        routed = assert_scores_as_a_grid_search(model, {"alpha": [9.0]}, X_REAL, Y_REAL, params, **settings)
    plain = OccamSearchCV(Ridge(), {"alpha": [9.0]}, cv=GroupKFold(3)).fit(X_REAL, Y_REAL, **params)
    np.testing.assert_allclose(plain.cv_results_["mean_test_score"], routed.cv_results_["mean_test_score"])
    refitted = Ridge(**plain.best_params_).fit(X_REAL, Y_REAL, params["sample_weight"])
    np.testing.assert_allclose(plain.predict(X_REAL), refitted.predict(X_REAL))


def test_a_pipeline_on_a_frame_can_be_cloned_and_pickled():
    model, frame = make_pipeline(PCA(), LogisticRegression()), pd.DataFrame(X, columns=list("abcdef"))
    distributions = {"pca__n_components": randint(1, 5), "logisticregression__C": loguniform(0.1, 10)}
    search = OccamSearchCV(model, distributions, tolerance="5%", n_iter=10, cv=3, random_state=0).fit(frame, Y)
    assert search.best_params_["pca__n_components"] < 5 and list(search.feature_names_in_) == list("abcdef")
    copy = pickle.loads(pickle.dumps(search))
    assert (copy.predict_proba(frame) == search.predict_proba(frame)).all() and copy.front_.equals(search.front_)
    assert not hasattr(clone(search), "front_")
    assert clone(search).fit(frame, Y).cv_results_["params"] == search.cv_results_["params"]


def test_inside_cross_val_score():
    search = OccamSearchCV(TREE, DEPTHS, cv=2, random_state=0)
    assert cross_val_score(search, X, Y, cv=2, scoring="roc_auc", error_score="raise").min() > 0.9


@pytest.mark.parametrize(
    ("package", "name", "own", "quiet"),
    [("lightgbm", "LGBMClassifier", -1, {"verbose": -1}), ("xgboost", "XGBClassifier", None, {})],
)
def test_boosting(package, name, own, quiet):
    model = getattr(pytest.importorskip(package), name)(n_jobs=1, **quiet)
    distributions = {"n_estimators": randint(1, 30), "max_depth": randint(1, 4)}
    search = OccamSearchCV(model, distributions, tolerance=0.1, n_iter=12, cv=3, random_state=0).fit(X, Y)
    first, *others = search.cv_results_["param_max_depth"]
    assert first == own and set(others) <= {1, 2, 3}
    assert search.verdict_ == "holds" and size(model.fit(X, Y)) > 3 * size(search.best_estimator_)
    with pytest.raises(InputError, match="Did you mean 'n_estimators'"):
        OccamSearchCV(model, {"n_estimator": [1]}).fit(X, Y)
    with pytest.warns(UserWarning, match="passed on as a keyword"):
        OccamSearchCV(model, {"bagging_seed": [1]}, cv=2).fit(X[:40], Y[:40])


def test_a_failed_fit_follows_error_score():
    model, sizes = Spy(fails=[11]), {"size": [11, 50]}
    with pytest.warns(FitFailedWarning, match="11 is unlucky"):
        search = spying(model, sizes, error_score=7).fit(*rows())
    assert search.best_params_ == {"size": 50} and search.cv_results_["mean_test_score"].max() == 7
    with pytest.raises(RuntimeError, match="11 is unlucky"):
        spying(model, sizes, error_score="raise").fit(*rows())
    with pytest.raises(ValueError, match=r"Every candidate failed.*is unlucky"):
        spying(Spy(fails=range(101))).fit(*rows())


def test_a_score_that_is_no_number_gets_a_warning():
    with pytest.warns(UserWarning, match="1 candidate cannot be picked"):
        search = spying(None, {"size": [11, 50]}, scoring=lambda m, x, y: np.nan if m.size == 11 else 1).fit(*rows(99))
    assert search.best_params_ == {"size": 50} and list(search.cv_results_["rank_test_score"]) == [1, 1, 3]


def test_the_best_model_stands_in_for_a_start_that_fails():
    with pytest.warns(FitFailedWarning):
        search = spying(Spy(fails=[100])).fit(*rows())
    assert "The start failed (RuntimeError: 100 is unlucky)" in search.pick_.evidence and len(search.front_)


def test_a_cost_that_cannot_be_measured_ends_the_search_at_once():
    with pytest.raises(InputError, match=r"its cost could not be measured: AttributeError.*nodes"):
        spying(cost=lambda model: model.nodes).fit(*rows())
    assert fits() == 5


def test_a_cost_may_be_zero():
    assert spying(None, {"size": [10, 50]}, cost=lambda m: m.size - 10).fit(*rows()).best_params_ == {"size": 10}


def test_size_is_that_of_the_pickle():
    model = clone(TREE).fit(X, Y)
    assert size(model) == pytest.approx(len(pickle.dumps(model)), rel=0.03)


def test_latency_leaves_out_the_first_calls():
    class Cold:
        calls = 0

        def predict(self, row):
            self.calls += 1
            time.sleep(0.05 if self.calls <= 3 else 0)

    assert latency(Cold(), None) < 25


@pytest.mark.parametrize("cost", ["latency", "fit_time"])
def test_times(cost):
    search = OccamSearchCV(TREE, DEPTHS, cost=cost, cv=2).fit(X[:90], Y[:90])
    assert (search.cv_results_["mean_cost"] > 0).all() and cost in search.pick_.objectives


class Stamped(Spy):
    def fit(self, x, y):
        began = time.time()
        time.sleep(0.01 * (1 + len(x) % 3))
        self.span_, self.process_ = (began, time.time()), os.getpid()
        return super().fit(x, y)


@pytest.mark.slow
def test_workers_fit_and_a_cost_is_measured_while_none_does():
    spans, moments = [], []

    def cost(model):
        assert model.process_ != os.getpid()
        spans.append(model.span_)
        moments.append(time.time())
        return model.size

    search = spying(Stamped(), cost=cost, n_jobs=2, n_iter=8, error_score="raise").fit(*rows(601))
    assert not any(began < moment < ended for began, ended in spans for moment in moments)
    assert search.cv_results_["params"] == spying(n_iter=8).fit(*rows(601)).cv_results_["params"]


def interrupted_after(count):
    def scoring(model, x, y):
        if fits() == count:
            raise KeyboardInterrupt
        return model.score(x, y)

    return scoring


@pytest.mark.parametrize("count", [23, 85])
def test_an_interrupt_returns_what_was_found_and_the_same_fit_goes_on(count, capsys):
    whole = spying().fit(*rows())
    needed, heard = fits(), []
    search = spying(scoring=interrupted_after(count), callbacks=heard.append).fit(*rows())
    assert search.verdict_ == "unchecked" and "interrupted" in search.pick_.evidence and search.best_estimator_
    assert set(search.front_["verdict"]) == {"unchecked"} and "call fit again" in capsys.readouterr().err
    np.random.random()  # noqa: NPY002
    search.fit(*rows())
    assert fits() == needed + 2  # The one under way, and the first refit.
    assert search.pick_.evidence == whole.pick_.evidence
    assert len({(one.trial, one.seed) for one in heard}) == len(heard)


@pytest.mark.parametrize("change", ["data", "settings"])
def test_other_data_or_settings_begin_anew(change, capsys):
    search, (x, y) = spying(scoring=interrupted_after(23)).fit(*rows()), rows()
    x[5, 1] += change == "data"
    search.set_params(estimator__size=100 - (change == "settings")).fit(x, y)
    assert "begins anew" in capsys.readouterr().err and EVENTS[-1][0] == "fit" and fits() > 23 + 70


def test_callbacks_and_verbose(capsys):
    heard = []
    search = spying(callbacks=[heard.append], verbose=1).fit(*rows())
    assert [one.parameters for one in heard if not one.is_check] == search.cv_results_["params"]
    own = [one.values["score"] for one in heard if one.is_check and one.trial == search.best_index_ + 1]
    assert np.mean(own) == pytest.approx(search.pick_.objectives["score"])
    assert re.search(r"(?s)180 held-out rows.*\[1/14\] score 0.9.*It holds", capsys.readouterr().out)


def test_the_result_files_give_the_same_answer():
    search = spying()
    with pytest.raises(NotFittedError):
        search.report("nowhere")
    assert search.fit(*rows())._found.result.pick.evidence == search.pick_.evidence
    (row,) = search.front_.query("evaluation == @search.best_index_ + 1").to_dict("records")
    assert (row["param_size"], row["verdict"]) == (search.best_params_["size"], "holds")
    scores = search.front_.filter(like="objective_").iloc[:, 0]
    searched = search.cv_results_["mean_test_score"][search.front_["evaluation"] - 1]
    assert scores.is_monotonic_decreasing and scores.tolist() == pytest.approx(searched)


@pytest.mark.slow
def test_the_page_speaks_of_rows_and_not_of_seeds(tmp_path):
    page = spying().fit(*rows()).report(tmp_path).read_text()
    assert "180 rows that the search never saw" in page and "fresh seed" not in page


def test_the_manuals_lines(capsys):
    names = {"mobobench": mobobench, "randint": randint, "model": TREE, "x": X[:90], "y": Y[:90]}
    exec(blocks("docs/scikit-learn.md", "python")[0].code, names)
    assert "too few rows to check" in capsys.readouterr().out
