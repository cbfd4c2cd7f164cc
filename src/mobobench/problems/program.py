"""What a live evaluation runs: a function, or a command."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mobobench.core.values import Configuration, Value, as_text


def search_path(python: str | None = None) -> str:
    """The user's environment comes first. Where there is no other `python`, ours serves."""
    theirs = [str(Path(python).parent)] if python else []
    return os.pathsep.join([*theirs, os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])


def placeholders(names: Iterable[str]) -> re.Pattern[str]:
    """Those of these parameters, and whatever else looks like one and not like JSON."""
    return re.compile(rf"\{{({'|'.join(map(re.escape, names))}|[^{{}}\s\"':]+)\}}")


def _whole(step: float) -> float:
    """An int if it can be, for `range` and for the names of files."""
    return int(step) if step == int(step) else step


@dataclass(frozen=True)
class Function:
    reference: str
    options: dict[str, Any] = field(default_factory=dict)
    python: str | None = None
    """By default ours."""

    def request(self, configuration: Configuration, seed: int, folder: Path, resume_from: float = 0) -> dict[str, Any]:
        """What a worker is sent."""
        further = {"options": self.options, "folder": str(folder), "resume_from": _whole(resume_from)}
        return {"parameters": configuration, "seed": seed, **further}


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    parameters: list[str]
    printed: list[str]
    """The outputs that it must print. There is none if its time is all that is wanted of it."""
    python: str | None = None
    reference = None

    def request(self, configuration: Configuration, seed: int, folder: Path, resume_from: float = 0) -> dict[str, Any]:
        given = {"seed": seed, "folder": folder, "resume_from": _whole(resume_from)}
        ours = {name: value for name, value in given.items() if name not in self.parameters}
        takes_folder = "folder" in ours and any("{folder}" in argument for argument in self.arguments)
        command = self._filled(ours | configuration)
        return {"command": command, "printed": self.printed, "folder": str(folder) if takes_folder else None}

    def _filled(self, values: dict[str, Any]) -> list[str]:
        pattern, filled = placeholders(self.parameters), list[str]()
        for before, argument in zip(["", *self.arguments], self.arguments, strict=False):
            whole = pattern.fullmatch(argument)
            if any(name not in values for name in pattern.findall(argument)):
                if whole and before.startswith("-") and "=" not in before and not pattern.search(before):
                    filled.pop()  # An inactive parameter takes its option with it.
            elif whole and isinstance(values[whole[1]], list | tuple):
                filled += map(_spelled, values[whole[1]])
            else:
                filled.append(pattern.sub(lambda found: _spelled(values[found[1]]), argument))
        return filled


def _spelled(value: Value) -> str:
    """argparse takes -1e-05 for an option."""
    return np.format_float_positional(value, trim="0") if isinstance(value, float) else as_text(value)
