"""Steps as the user's code reports them. It runs in the worker: see `worker.py` for what it may use."""

from __future__ import annotations

import json
import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any


def number_of(step: dict[str, Any], curve: str) -> float | None:
    number = step.get("returned", {}).get(curve)
    return number if isinstance(number, float) and 0 <= number < math.inf else None


def has_files(folder: str) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return any(entries)
    return False


def read_steps(path: Path) -> list[dict[str, Any]]:
    """All that the calls of one training have reported."""
    steps = []
    with suppress(FileNotFoundError):
        for line in path.read_bytes().split(b"\n"):
            with suppress(ValueError):  # A kill or a full disk can cut one short.
                steps.append(json.loads(line))
    return steps


class Steps:
    """Those of one call. If it can be resumed, each is written before anyone is told, and so outlives any kill."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._request, self._is_first = request, True

    def add(self, seconds: float, result: dict[str, Any]) -> dict[str, Any]:
        step = {"seconds": seconds, "is_first": self._is_first, **result}
        self._is_first = False
        if self._request["step_file"]:
            with suppress(OSError), Path(self._request["step_file"]).open("a") as file:
                file.write("\n" + json.dumps({**step, "has_files": has_files(self._request["folder"])}))
        return step

    def is_last(self, step: dict[str, Any]) -> bool:
        """The worker knows this itself, since a job whose driver is gone would train for ever."""
        return (number_of(step, self._request["curve"]) or 0.0) >= self._request["last_step"]
