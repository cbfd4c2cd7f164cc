"""One fit of one model, with its scores and its cost. It may run in a worker."""

import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import scipy.sparse
import sklearn.utils
from sklearn.utils import _safe_indexing  # Public and documented, despite its name.

from mobobench.api.search_cv.costs import Cost
from mobobench.api.search_cv.held_out import Split
from mobobench.core.arrays import Indices

SCORE = "score"
"""The name of the only one."""


@dataclass(frozen=True)
class Fit:
    scores: dict[str, float] = field(default_factory=dict)
    train_scores: dict[str, float] = field(default_factory=dict)
    fit_time: float = 0.0
    score_time: float = 0.0
    cost: float = np.nan
    error: str = ""

    def failed(self, error: Exception, doing: str = "") -> "Fit":
        return replace(self, error=f"{doing}{type(error).__name__}: {error}")


@dataclass(frozen=True)
class Fitter:
    x: Any
    y: Any
    fit_params: Mapping[str, Any]
    scorer: Callable[..., Any]
    score_params: Mapping[str, Any]
    cost: Cost
    raises: bool
    scores_training: bool

    @property
    def rows(self) -> int:
        return self.x.shape[0] if hasattr(self.x, "shape") else len(self.x)

    def fit(self, model: Any, split: Split) -> tuple[Fit, Any]:
        """With the fitted model, if its cost has yet to be measured."""
        train, test = split
        began, fit = time.perf_counter(), Fit()
        try:
            data, params = self._part(model, train, train), self._of_rows(self.fit_params, train)
            began = time.perf_counter()
            model.fit(*data, **params)
            fit = Fit(fit_time=time.perf_counter() - began)
            fit = replace(fit, scores=self._scores(model, test, train))
            fit = replace(fit, score_time=time.perf_counter() - began - fit.fit_time)
            if self.scores_training:
                fit = replace(fit, train_scores=self._scores(model, train, train))
        except Exception as error:
            if self.raises:
                raise
            return replace(fit, fit_time=fit.fit_time or time.perf_counter() - began).failed(error), None
        return (fit, model) if self.cost.needs_quiet else (self.with_cost(fit, model, split), None)

    def with_cost(self, fit: Fit, model: Any, split: Split) -> Fit:
        train, test = split
        try:
            row = self._part(model, test[:1], train)[0]
            return replace(fit, cost=float(self.cost.measure(model, row, fit.fit_time)))
        except Exception as error:
            if self.raises:
                raise
            return fit.failed(error, f"its {self.cost.name} could not be measured: ")

    def _scores(self, model: Any, rows: Indices, train: Indices) -> dict[str, float]:
        data, params = self._part(model, rows, train), self._of_rows(self.score_params, rows)
        try:
            scores = self.scorer(model, *data, **params)
        except TypeError as error:
            if "sample_weight" not in params or "sample_weight" not in str(error):
                raise
            warnings.warn("The scoring takes no sample_weight, so all rows count alike in it.", stacklevel=2)
            scores = self.scorer(model, *data)
        named = scores if isinstance(scores, dict) else {SCORE: scores}
        return {name: float(score) for name, score in named.items()}

    def _part(self, model: Any, rows: Indices, train: Indices) -> tuple[Any, ...]:
        """A precomputed kernel has a column for each row that the model trains on."""
        if not _is_pairwise(model):
            x = _safe_indexing(self.x, rows)
        elif getattr(self.x, "shape", None) == (self.rows, self.rows):
            x = _safe_indexing(_safe_indexing(self.x, rows), train, axis=1)
        else:
            raise ValueError("X should be a square kernel matrix")
        return (x,) if self.y is None else (x, _safe_indexing(self.y, rows))

    def _of_rows(self, params: Mapping[str, Any], rows: Indices) -> dict[str, Any]:
        """Those that have an entry for each row are cut down."""
        return {name: self._cut(value, rows) for name, value in params.items()}

    def _cut(self, value: Any, rows: Indices) -> Any:
        if isinstance(value, list | tuple):
            return [value[row] for row in rows] if len(value) == self.rows else value
        if not hasattr(value, "shape") and hasattr(value, "__array__"):
            value = np.asarray(value)
        if tuple(getattr(value, "shape", ()))[:1] != (self.rows,):
            return value
        return _safe_indexing(value.tocsr() if scipy.sparse.issparse(value) else value, rows)


def _is_pairwise(model: Any) -> bool:
    if not hasattr(sklearn.utils, "get_tags"):  # Before scikit-learn 1.6.
        return hasattr(model, "_get_tags") and model._get_tags()["pairwise"]
    return hasattr(model, "__sklearn_tags__") and sklearn.utils.get_tags(model).input_tags.pairwise
