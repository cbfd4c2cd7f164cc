"""The process in which the user's code runs, so that a crash or a hang costs one evaluation and no more.

It and the modules that it imports need the standard library alone, and run on any Python from 3.8 on.
"""

from __future__ import annotations

import inspect
import json
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from mobobench.execution.command import run_command
from mobobench.execution.curves.steps import Steps
from mobobench.execution.output import numbers
from mobobench.system.child import described
from mobobench.system.loading import load_definition
from mobobench.system.observer.sitecustomize import observe_children_into, observe_into

_HIDDEN = "the function takes resume_from, but no `def` in its file shows that. Call it from one that takes it too"


def _failure(error: BaseException) -> dict[str, Any]:
    traceback.print_exception(type(error), error, error.__traceback__)
    places = (str(Path.cwd()), "Cell ")  # The second is a notebook's.
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(places)]
    own = [frame for frame in frames if "site-packages" not in frame.filename and frame.filename != __file__]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return {"error": f"{_argparse_complaint(error) or described(error)}{place}", "raised": True}


def _argparse_complaint(error: BaseException) -> str | None:
    """It exits with a bare status, and its message is left in its own frame."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for frame in frames if isinstance(error, SystemExit) else []:
        if frame.f_globals.get("__name__") == "argparse" and frame.f_code.co_name == "error":
            complaint = str(frame.f_locals.get("message"))[:200]
            return f'argparse exited, since {complaint}. Parse arguments under `if __name__ == "__main__":`'
    return None


def further_arguments(function: Callable[..., Any]) -> list[str]:
    """The names of those after the parameters and the seed."""
    with suppress(TypeError, ValueError):  # Not every callable shows its signature.
        return list(inspect.signature(function).parameters)[2:]
    return []


def _follow(results: Iterable[Any], started: float, steps: Steps, should_stop: Callable[..., bool]) -> dict[str, Any]:
    """A stopped generator is closed, so that its `finally` runs. Waiting for a verdict is not counted as its time."""
    answer: dict[str, Any] = {"steps": []}
    try:
        for result in results:
            now = time.perf_counter()
            not_a_dict = {"error": f"the function yielded {repr(result)[:80]}, not a dict of objective values"}
            step = steps.add(now - started, numbers(result) if isinstance(result, Mapping) else not_a_dict)
            answer["steps"].append(step)
            answer["stopped"] = should_stop(step)
            started += time.perf_counter() - now
            if answer["stopped"]:
                break
        getattr(results, "close", lambda: None)()
    except (Exception, SystemExit) as error:
        answer.update(_failure(error))
    return {**answer, "seconds": time.perf_counter() - started}


def _call(
    function: Callable[..., Any], request: dict[str, Any], steps: Steps, should_stop: Callable[..., bool]
) -> dict[str, Any]:
    parameters, options, takes = request["parameters"], request["options"], further_arguments(function)
    if "resume_from" in takes:
        if request["curve"] and not request["step_file"]:
            return {"seconds": 0.0, "error": _HIDDEN}
        options["resume_from"] = request["resume_from"]
    if "folder" in takes:
        options["folder"] = Path(request["folder"])
        options["folder"].mkdir(parents=True, exist_ok=True)
    started = time.perf_counter()
    try:
        returned = function(parameters, request["seed"], **options)
    except (Exception, SystemExit) as error:
        return {"seconds": time.perf_counter() - started, **_failure(error)}
    if request["curve"]:
        return _follow(returned if isinstance(returned, Iterator) else [returned], started, steps, should_stop)
    seconds = time.perf_counter() - started
    if isinstance(returned, Iterator):
        return {"seconds": seconds, "error": "the function yields, so its problem needs the key `curve`"}
    if isinstance(returned, Mapping):
        return {"seconds": seconds, **numbers(returned)}
    return {"seconds": seconds, "error": f"the function returned {repr(returned)[:80]}, not a dict of objective values"}


class Worker:
    """The host in a child process. After each step of a curve, it asks the parent whether to stop."""

    def __init__(self, should_stop: Callable[..., bool]) -> None:
        self._should_stop = should_stop

    def load(self, observations: str, reference: str | None) -> dict[str, Any]:
        """A command has no `reference`."""
        observe_children_into(observations)
        observe_into(observations)
        try:
            self._evaluate = partial(_call, load_definition(Path(), reference)) if reference else run_command
        except (Exception, SystemExit) as error:
            return _failure(error)
        return {}

    def evaluate(self, request: dict[str, Any]) -> dict[str, Any]:
        steps = Steps(request)
        answer = self._evaluate(request, steps, lambda step: self._should_stop(step) or steps.is_last(step))
        answer["started"] = request["started"]
        # On disk before anyone is told, so that it outlives a kill that comes while the optimizer is thinking.
        if request["receipt"] and "error" not in answer:
            with suppress(OSError):
                Path(request["receipt"]).write_text(json.dumps(answer))
        return answer
