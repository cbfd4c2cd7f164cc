"""`scoring` and `refit`: the scores that are measured, and the one that is kept within the tolerance."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier
from sklearn.metrics import check_scoring
from sklearn.pipeline import Pipeline

from mobobench.api.search_cv.fitting import SCORE
from mobobench.core.errors import InputError


class Scoring:
    def __init__(self, estimator: Any, scoring: Any, refit: Any) -> None:
        if not isinstance(refit, bool | np.bool_ | str):
            raise InputError(
                "refit takes True, False or the name of a score. The tolerance and the cost make the pick."
            )
        self.scorer = check_scoring(estimator, scoring)
        self.scorers = self.scorer
        """As `scorer_` has them."""
        self._refit = refit
        self.name = _own_name(estimator) if scoring is None else scoring if isinstance(scoring, str) else SCORE
        """Of the kept one, in the answer."""
        if callable(scoring) and isinstance(refit, str):
            self.name = refit
        if isinstance(scoring, list | tuple | set | dict):
            named = scoring if isinstance(scoring, dict) else {name: name for name in scoring}
            self.scorers = {name: check_scoring(estimator, one) for name, one in named.items()}
            self.name = self.key(named)
            scoring = named[self.name]
        self.needs_every_class = is_classifier(estimator) and scoring not in (None, "accuracy")

    def key(self, scores: Mapping[str, Any]) -> str:
        """Of the kept one. A function's names are known only once it has been called."""
        if isinstance(self._refit, str) and self._refit in scores:
            return self._refit
        if self._refit and len(scores) > 1:
            raise InputError(f"There are several scores, so refit must name the one to keep: {', '.join(scores)}.")
        return next(iter(scores))

    def kept(self, scores: Mapping[str, float]) -> float:
        return scores[self.key(scores)]

    def weight_of_a_row(self, class_counts: list[int], best: float, sample_weight: Any) -> float:
        """How far one of n rows can move a classifier's score, times n. For accuracy that is 1."""
        weight = max(1.0, best)  # It may be in percent.
        if self.needs_every_class:
            weight *= np.mean(class_counts) / min(class_counts)
        if sample_weight is not None:
            weight *= np.mean(np.square(sample_weight)) / np.mean(sample_weight) ** 2
        return float(weight)


def _own_name(estimator: Any) -> str:
    """Of what its `score` method gives."""
    if isinstance(estimator, Pipeline):
        return _own_name(estimator[-1])
    return {ClassifierMixin.score: "accuracy", RegressorMixin.score: "r2"}.get(
        getattr(type(estimator), "score", 0), SCORE
    )
