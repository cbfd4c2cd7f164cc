"""The search class. Predicting, scoring, tags and routing are those of `RandomizedSearchCV`."""

import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import sklearn
from pydantic import Field, ValidationError
from sklearn.base import is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import RandomizedSearchCV, check_cv
from sklearn.utils import check_random_state, indexable
from sklearn.utils.metadata_routing import process_routing
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted

from mobobench.api.callbacks import Callback, Callbacks
from mobobench.api.search_cv.candidates import Candidates
from mobobench.api.search_cv.costs import Cost
from mobobench.api.search_cv.fitting import SCORE, Fitter
from mobobench.api.search_cv.held_out import Rows
from mobobench.api.search_cv.progress import Progress
from mobobench.api.search_cv.results import Found, cv_results
from mobobench.api.search_cv.resuming import fingerprint
from mobobench.api.search_cv.scoring import Scoring
from mobobench.api.search_cv.search import Search
from mobobench.api.search_cv.showing import showing
from mobobench.core.errors import InputError
from mobobench.core.objectives import Objective
from mobobench.core.settings import Count, Settings, explain
from mobobench.core.words import counted
from mobobench.methods.occam import Occam

_OF_NO_EFFECT_ON_FITS = ("verbose", "callbacks", "n_jobs", "pre_dispatch", "error_score")


class _Arguments(Settings):
    n_iter: Annotated[Count, Field(le=Occam.max_evaluations)]
    level: Annotated[float, Field(gt=0, le=0.5)]
    verbose: int


class OccamSearchCV(RandomizedSearchCV):
    """Find the cheapest settings that score within `tolerance` of the estimator's own, and check them on unseen rows.

    It takes the place of `RandomizedSearchCV`, whose other arguments and attributes it has. `best_params_` and
    `best_estimator_` are those of the pick, which is seldom the model with the best score.

    Parameters
    ----------
    tolerance : float or str
        How much of the score may be lost. "1%" is relative.
    cost : "size", "latency", "fit_time" or callable
        Bytes of the pickled model, milliseconds to predict one row, seconds, or a function of a fitted estimator.
    n_iter : int
        At most `n_iter` times the number of splits are fitted, those of the check included, and then the refit.
    level : float
        The chance of a false `holds`.
    callbacks : list of callables
        Each gets every evaluation as it ends, as those of `mobobench.tune` do.

    Attributes
    ----------
    verdict_ : str
        "holds", "unsure" or "unchecked".
    pick_ : Answer
        As `tune` gives it, with the `evidence` in words.
    front_ : DataFrame
        The best trade-offs, each with its verdict. All have the search's scores, and `pick_` those of the check.
    """

    def __init__(
        self,
        estimator: Any,
        param_distributions: Any,
        *,
        tolerance: float | str = 0.005,
        cost: Any = "size",
        n_iter: int = 40,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: bool | str = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: Any = None,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        level: float = 0.05,
        callbacks: Iterable[Callback] | Callback | None = None,
    ) -> None:
        super().__init__(
            estimator,
            param_distributions,
            n_iter=n_iter,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            random_state=random_state,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.tolerance, self.cost, self.level, self.callbacks = tolerance, cost, level, callbacks

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Search, check and refit. Ctrl-C keeps what was found, and the same call goes on from there."""
        X, y = indexable(X, y)
        callbacks, search = Callbacks(self.callbacks), self._prepare(X, y, params)
        try:
            self._run(search, callbacks)
            self._conclude(search)
        except BaseException:
            self._keep(search, [X, y, params])
            raise
        if search.progress.is_finished:
            self.__dict__.pop("_unfinished", None)
        else:
            self._keep(search, [X, y, params])
        return self

    def _prepare(self, x: Any, y: Any, params: dict[str, Any]) -> Search:
        """All that can be refused is, before any fit."""
        if not all(hasattr(self.estimator, name) for name in ("fit", "get_params")) or isinstance(self.estimator, type):
            raise InputError(f"estimator is {self.estimator!r:.60}. Give an instance, as in RandomForestClassifier().")
        if self.error_score != "raise" and not isinstance(self.error_score, Real):
            raise InputError(f"error_score is {self.error_score!r:.40}. Give a number, or 'raise'.")
        candidates, cost = Candidates(self.estimator, self.param_distributions), Cost.of(self.cost, self.estimator)
        scoring = Scoring(self.estimator, self.scoring, self.refit)
        try:
            given = _Arguments(n_iter=self.n_iter, level=self.level, verbose=self.verbose)
            name = scoring.name if scoring.name != cost.name else SCORE
            score = Objective(name=name, goal="max", tolerance=0 if self.tolerance is None else self.tolerance)
        except ValidationError as error:
            raise InputError(explain(error)) from None

        fit_params, split_params, score_params = self._routed(params)
        classifies = is_classifier(self.estimator)
        cv = check_cv(self.cv, y, classifier=classifies)
        has_classes = classifies and y is not None and type_of_target(y) in ("binary", "multiclass")
        progress = self._resumed([x, y, params])
        if progress is None:
            rows = Rows.of(cv, x, y, y if has_classes else None, split_params, scoring.needs_every_class)
            progress = Progress.planned(rows, given.n_iter, int(check_random_state(self.random_state).randint(2**31)))
        raises, train = self.error_score == "raise", bool(self.return_train_score)
        fitter = Fitter(x, y, fit_params, scoring.scorer, score_params, cost, raises, train)
        objectives = (score, Objective(name=cost.name, unit=cost.unit))
        return Search(candidates, fitter, scoring, objectives, given.level, progress)

    def _routed(self, params: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        """For the estimator, the splitter and the scorer."""
        if sklearn.get_config()["enable_metadata_routing"]:
            routed = process_routing(self, "fit", **params)
            return dict(routed.estimator.fit), dict(routed.splitter.split), dict(routed.scorer.score)
        rest, weights = {name: value for name, value in params.items() if name != "groups"}, params.get("sample_weight")
        return rest, {"groups": params.get("groups")}, {} if weights is None else {"sample_weight": weights}

    def _run(self, search: Search, callbacks: Callbacks) -> None:
        try:
            with showing(search.progress, self.verbose) as show:
                search.run(self.n_jobs, self.pre_dispatch, [show, callbacks])
        except KeyboardInterrupt:
            if not any(trial.has_result for trial in search.trials):
                raise
            print("Interrupted. The pick is unchecked. To go on, call fit again with the same data.", file=sys.stderr)
        if callbacks.about_failures:
            print(callbacks.about_failures, file=sys.stderr)

    def _conclude(self, search: Search) -> None:
        trials, candidates, progress = search.trials.ended, search.candidates, search.progress
        _say_failures(search)
        found = Found.of(search)
        pick = found.answer(candidates)
        index = [trial.number for trial in trials].index(pick.pick.trial)
        if self.verbose > 0:
            print(pick.parameters, pick.evidence, sep="\n", flush=True)
        for name in ("best_estimator_", "refit_time_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        if self.refit:
            fitter, model, began = search.fitter, candidates.estimator(trials[index].configuration), time.perf_counter()
            model.fit(*([fitter.x] if fitter.y is None else [fitter.x, fitter.y]), **fitter.fit_params)
            self.best_estimator_, self.refit_time_ = model, time.perf_counter() - began
            if hasattr(model, "feature_names_in_"):
                self.feature_names_in_ = model.feature_names_in_
        parameters, fits = [candidates.parameters(t.configuration) for t in trials], list(map(progress.fits_of, trials))
        error_score = np.nan if self.error_score == "raise" else self.error_score
        self.cv_results_ = cv_results(parameters, fits, error_score, self.return_train_score)
        scores = fits[index][0].scores
        self.best_index_, self.best_params_ = index, parameters[index]
        self.best_score_ = self.cv_results_[f"mean_test_{search.scoring.key(scores)}"][index]
        self.scorer_, self.n_splits_ = search.scoring.scorers, len(progress.division.search)
        self.multimetric_ = isinstance(self.scorer_, dict) or list(scores) != [SCORE]
        self._found, self.pick_, self.verdict_ = found, pick, pick.verdict

    def _fingerprint(self, data: list[Any]) -> str:
        settings = {name: value for name, value in self.get_params(False).items() if name not in _OF_NO_EFFECT_ON_FITS}
        return fingerprint(settings, data)

    def _keep(self, search: Search, data: list[Any]) -> None:
        if not search.progress.is_hopeless:
            self._unfinished = self._fingerprint(data), search.progress

    def _resumed(self, data: list[Any]) -> Progress | None:
        kept, progress = getattr(self, "_unfinished", ("", None))
        if progress is None:
            return None
        if kept != self._fingerprint(data):
            print("The data or the settings are not those of the unfinished fit. This begins anew.", file=sys.stderr)
            return None
        print(f"Going on from {counted(len(progress.fits), 'fit')}.", file=sys.stderr)
        return replace(progress, fits=dict(progress.fits), measurements=dict(progress.measurements))

    @property
    def front_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return self._found.result.front

    def report(self, folder: str | PathLike[str]) -> Path:
        """Write the tuning report and its result files, and return the page. An earlier one there is replaced."""
        check_is_fitted(self)
        return self._found.result.report(folder)

    @property
    def _ipython_display_(self) -> Callable[[], None]:
        """Before `fit` there is none, and a notebook shows scikit-learn's diagram."""
        check_is_fitted(self)
        return self._found.result._ipython_display_

    @property
    def set_callbacks(self) -> Any:
        """scikit-learn's own would never be called. Without this method, a pipeline says so."""
        raise AttributeError("OccamSearchCV takes functions of one evaluation, as in callbacks=[print].")


def _say_failures(search: Search) -> None:
    fits = search.progress.fits.values()
    if not any(trial.has_result for trial in search.trials):
        ((reason, _),) = Counter(trial.reason for trial in search.trials.ended).most_common(1)
        raise ValueError(f"Every candidate failed. With error_score='raise' you see where. Most often so: {reason}")
    if errors := Counter(fit.error for fit in fits if fit.error):
        share = f"{errors.total():,} of {counted(len(fits), 'fit')}"
        message = f"{share} failed, and their settings cannot be picked. Most often so: {errors.most_common(1)[0][0]}"
        warnings.warn(message, FitFailedWarning, stacklevel=4)
    elif reasons := [trial.reason for trial in search.trials if trial.reason]:
        warnings.warn(f"{counted(len(reasons), 'candidate')} cannot be picked: {reasons[0]}.", stacklevel=4)
