"""`param_distributions` as a space, with the estimator's own settings as the start.

Each dict of a list is a branch. The same name may have other values in another branch, so the search numbers the names.
"""

import difflib
import inspect
import reprlib
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sklearn.base import clone

from mobobench.api.search_cv.distributions import Values, read
from mobobench.core.errors import InputError, nearest_name
from mobobench.core.spaces.parameters import Parameter, space_of
from mobobench.core.spaces.space import MAX_PARAMETERS, Space
from mobobench.core.values import Configuration, identity

_BRANCH, _OWN = "param_distributions", "(own)"


class Candidates:
    def __init__(self, estimator: Any, distributions: Any) -> None:
        self._estimator, self._own = estimator, estimator.get_params()
        self._branches = {f"[{place}]": _read_all(estimator, one) for place, one in enumerate(_dicts(distributions))}
        self._is_branched = len(self._branches) > 1 or not self._branches["[0]"]
        self._names = list(dict.fromkeys(name for branch in self._branches.values() for name in branch))
        if len(self._names) >= MAX_PARAMETERS:
            raise InputError(f"param_distributions has more than the limit of {MAX_PARAMETERS - 1} parameters.")
        self.space = space_of(self._searched_parameters())

        self.start: Configuration = {_BRANCH: _OWN}
        """It may lie outside the space. The search then sees only its score."""
        self.nearest: list[Configuration] = []
        """For each branch, the likeliest match of the start in the space."""
        for key, branch in self._branches.items():
            own = {name: values.of(self._own[name]) if name in self._own else _OWN for name, values in branch.items()}
            self.nearest.append(self._in(key, {name: branch[name].nearest(value) for name, value in own.items()}))
            if not self._is_branched or all(branch[name].takes(value) for name, value in own.items()):
                self.start = self._in(key, own)

    def _in(self, key: str, values: Configuration) -> Configuration:
        if not self._is_branched:
            return values
        return {_BRANCH: key} | {f"{name} {key}": value for name, value in values.items()}

    def _searched_parameters(self) -> list[Parameter]:
        if not self._is_branched:
            return [values.parameter for values in self._branches["[0]"].values()]
        parameters = [Parameter(name=_BRANCH, choices=list(self._branches))]
        for key, branch in self._branches.items():
            for name, values in branch.items():
                parameters.append(values.parameter.model_copy(update={"name": f"{name} {key}", "when": {_BRANCH: key}}))
        return parameters

    def shown(self, configuration: Configuration) -> Configuration:
        """With the user's names."""
        suffix = f" {configuration[_BRANCH]}" if self._is_branched else ""
        return {name.removesuffix(suffix): value for name, value in configuration.items()}

    def shown_space(self, shown: Sequence[Configuration]) -> Space:
        """One that holds all of them, the start too."""
        parameters = [Parameter(name=_BRANCH, choices=[*self._branches, _OWN])] if self._is_branched else []
        for name in self._names:
            keys = [key for key, branch in self._branches.items() if name in branch]
            seen = {identity(one[name]): one[name] for one in shown if name in one}
            first = self._branches[keys[0]][name]
            is_whole = all(map(first.takes, seen.values())) and (len(keys) == 1 or not seen)
            parameter = first.parameter if is_whole else Parameter(name=name, choices=list(seen.values()))
            parameters.append(parameter.model_copy(update={"when": {_BRANCH: keys} if self._is_branched else {}}))
        return space_of(parameters)

    def parameters(self, configuration: Configuration) -> dict[str, Any]:
        """For `set_params`, of a configuration that is searched or shown."""
        shown = self.shown(configuration)
        if self._is_start(shown):
            return {name: self._own[name] for name in self._names if name in self._own}
        branch = self._branches[shown[_BRANCH] if self._is_branched else "[0]"]
        return {name: values.real(shown[name]) for name, values in branch.items()}

    def estimator(self, configuration: Configuration, seed: int | None = None) -> Any:
        """Unfitted. `seed` replaces each `random_state` that is not tuned."""
        model = clone(self._estimator)
        if not self._is_start(self.shown(configuration)):
            model.set_params(**clone(self.parameters(configuration), safe=False))
        if seed is not None:
            names = [name for name in model.get_params() if name.rpartition("__")[2] == "random_state"]
            model.set_params(**{name: seed for name in names if name not in self._names})
        return model

    def _is_start(self, shown: Configuration) -> bool:
        return identity(shown) == identity(self.shown(self.start))


def _dicts(distributions: Any) -> list[Mapping[str, Any]]:
    is_list = isinstance(distributions, Iterable) and not isinstance(distributions, Mapping)
    dicts = list(distributions) if is_list else [distributions]
    if not dicts or not all(isinstance(one, Mapping) and all(isinstance(name, str) for name in one) for one in dicts):
        raise InputError(
            f"param_distributions is {reprlib.repr(distributions)}. Give a dict by parameter name, or a list of them."
        )
    return dicts


def _read_all(estimator: Any, given: Mapping[str, Any]) -> dict[str, Values]:
    branch = {name: read(name, entry) for name, entry in given.items()}
    for name in branch:
        # The parameters of a step that is itself tuned are those of its choices.
        parent = max((other for other in branch if name.startswith(f"{other}__")), key=len, default="")
        owners = map(branch[parent].real, branch[parent].parameter.choices or [0]) if parent else [estimator]
        for owner in owners:
            _check_name(owner, name, f"{parent}__" if parent else "")
    return branch


def _check_name(owner: Any, name: str, prefix: str) -> None:
    own = owner.get_params() if hasattr(owner, "get_params") else {}
    known = [prefix + key for key in own]
    if name in known:
        return
    lack = f"{type(owner).__name__ if own else repr(owner)} has no parameter {name.removeprefix(prefix)!r}"
    step = name.removeprefix(prefix).rpartition("__")[0]
    is_typo = difflib.get_close_matches(name.rpartition("__")[2], [key.rpartition("__")[2] for key in own], 1, 0.85)
    if is_typo or not _takes_keywords(own.get(step) if step else owner):
        raise InputError(f"param_distributions: {lack}.{nearest_name(name, known)}")
    warnings.warn(f"{lack}. It is passed on as a keyword, and may be ignored.", stacklevel=2)


def _takes_keywords(estimator: Any) -> bool:
    """LightGBM and XGBoost hand any further ones to their own libraries."""
    if not hasattr(estimator, "get_params"):
        return False
    arguments = inspect.signature(type(estimator).__init__).parameters.values()
    unlisted = {argument.name for argument in arguments} - {"self", *estimator.get_params()}
    return bool(unlisted) and type(estimator).__init__ is not object.__init__
