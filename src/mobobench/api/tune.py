"""`tune`: a study of one function, one method and one seed, in one call."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mobobench.api.callbacks import Callback, Callbacks
from mobobench.api.function import PickledFunction, check_signature
from mobobench.api.result import Result
from mobobench.api.session import Session
from mobobench.api.temporary import temporary_folder
from mobobench.api.unpickling import LOADING
from mobobench.core.errors import InputError, unknown
from mobobench.core.settings import Count, Seed, Settings, explain
from mobobench.core.values import Configuration
from mobobench.store.live.checkpoints import about_checkpoints
from mobobench.store.records import TUNE
from mobobench.study.study import Study, parse_study
from mobobench.system.extras import check_installed
from mobobench.workflow.own_loop import NAME

_EVALUATIONS = 60
_STUDY_KEYS = ("budget", "design", "level")
_NAMED = ("evaluations", "seed", "folder", "method", "keep", "fresh", "retry_failed", "callbacks")


class _Arguments(Settings):
    evaluations: Count | None
    seed: Seed
    budget: dict[str, Any] | None

    def whole_budget(self) -> dict[str, Any]:
        budget = self.budget or {}
        if self.evaluations:
            return budget | {"evaluations": self.evaluations}
        return budget if budget.keys() & {"evaluations", "steps", "hours"} else budget | {"evaluations": _EVALUATIONS}


def tune(
    evaluate: Callable[..., Any],
    parameters: Sequence[Mapping[str, Any]],
    objectives: Sequence[Mapping[str, Any] | str],
    *,
    start: Sequence[Configuration] | Configuration = (),
    evaluations: int | None = None,
    seed: int = 0,
    folder: str | os.PathLike[str] | None = None,
    method: Mapping[str, Any] | str = "occam",
    keep: bool = False,
    fresh: bool = False,
    retry_failed: bool = False,
    callbacks: Sequence[Callback] = (),
    **keys: Any,
) -> Result:
    """Find the cheapest model that is as good as `start`, and check it on fresh seeds within the `evaluations` (60).

    `evaluate(parameters, seed)` returns a dict of objective values, and runs in worker processes. Arguments take the
    forms that a study file does. `keys` are a problem's others, such as `constraints`, `workers` or `timeout`, and
    the study's `budget`, `design` and `level`.

    `folder` keeps each evaluation, and the same call goes on from there. After a change to the function or its data,
    `keep` counts the earlier scores all the same, and `fresh` leaves them behind. Ctrl-C returns what was found,
    and the same call goes on from there, also without a `folder`.

    Each of `callbacks` is called in this process with each `Evaluation` that ends.
    """
    if LOADING in os.environ:
        raise InputError('importing this module calls tune. Put the call under `if __name__ == "__main__":`.')
    if keep and fresh:
        raise InputError("keep and fresh contradict each other. Give one of the two.")
    check_signature(evaluate)
    listeners = Callbacks(callbacks)
    start = [start] if isinstance(start, Mapping) else start
    problem = {"parameters": parameters, "objectives": objectives, "start": start}
    study, spec = _study(problem, method, evaluations, seed, keys)
    if spec.on == "cluster" and folder is None:
        raise InputError("on='cluster' needs a folder that the cluster's nodes share.")
    results = temporary_folder(study, spec, evaluate) if folder is None else Path(folder).expanduser().absolute()
    session = Session(study, spec, results, is_temporary=folder is None, fresh=fresh, keep=keep)
    going_on = f"All evaluations that have ended are kept in {results}. Repeat the call to go on."
    try:
        with redirect_stdout(sys.stderr):  # Where the progress bar is. The caller's own output stays clean.
            result = _search(session, evaluate, retry_failed, listeners)
    except BaseException as error:
        if folder is None and session.has_scores:
            error.add_note(going_on)
        elif folder is None:
            shutil.rmtree(results)
        raise
    interrupted = "" if result.is_finished else f"Interrupted. {going_on}"
    notices = [result.about_failures, listeners.about_failures, *about_checkpoints(results), interrupted]
    for notice in filter(None, notices):
        print(notice, file=sys.stderr, flush=True)
    if folder is None and result.is_finished and result.trials["folder"].isna().all():
        shutil.rmtree(results)
    return result


def _search(session: Session, evaluate: Callable[..., Any], retry_failed: bool, callbacks: Callbacks) -> Result:
    """Also after Ctrl-C, unless there is nothing to return yet."""
    try:
        with session.begun(evaluate, retry_failed) as notices:
            for notice in notices:
                print(_in_python(notice), flush=True)
            try:
                session.search(callbacks)
            except KeyboardInterrupt:
                if not session.has_scores:
                    raise
                return session.result(is_finished=False)
            return session.result(is_finished=True)
    except InputError as error:
        raise InputError(_in_python(str(error))) from None


def _in_python(message: str) -> str:
    """A message of the workflow's, with our arguments for its flags and keys."""
    message = re.sub(r"--(keep|fresh)\b", r"\1=True", message.removeprefix(f"{NAME}: "))
    return re.sub(r"give the problem `version: (\S+)`", r"pass version='\1'", message)


def _study(
    problem: dict[str, Any], method: Any, evaluations: int | None, seed: int, keys: dict[str, Any]
) -> tuple[Study, PickledFunction]:
    known = [*_NAMED, *_STUDY_KEYS, *(key for key in PickledFunction.model_fields if key not in ("name", "use"))]
    for key in keys:
        if key not in known:
            raise unknown("argument", key, known)
    settings = {key: keys.pop(key) for key in _STUDY_KEYS if key in keys}
    try:
        spec = PickledFunction.model_validate({"name": NAME, "use": TUNE, **problem, **keys}, context=Path.cwd())
        given = _Arguments.model_validate({"evaluations": evaluations, "seed": seed, "budget": settings.get("budget")})
    except ValidationError as error:
        raise InputError(explain(error)) from None
    settings |= {
        "name": NAME,
        "seeds": [given.seed],
        "budget": given.whole_budget(),
        "problems": [spec],
        "methods": [method],
    }
    try:
        study = parse_study(settings, Path.cwd())
    except InputError as error:
        raise InputError(re.sub(rf"^(methods(\[0\])?|{NAME}): ", "", str(error))) from None
    if len(study.methods) > 1:
        raise InputError("tune takes one method. To compare several, use a study.")
    for entry in (spec, *study.methods):
        check_installed((entry.name, package) for package in entry.packages())
        entry.check_files()
    return study, spec
