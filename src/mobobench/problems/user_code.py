"""A model of the user's own, evaluated by their function or their command."""

import re
import shutil
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from mobobench.errors import InputError, unknown
from mobobench.live.processes import PLACEHOLDER, CommandCaller, FunctionCaller, Launcher
from mobobench.objective import MAX_OBJECTIVES, LiveObjective
from mobobench.parameters import Parameter, Parameters
from mobobench.problems.live_spec import LiveSpec
from mobobench.settings import choose, reject_duplicates
from mobobench.user_files import (
    existing_file,
    files_below,
    find_definition,
    module_with_local_imports,
    split_reference,
    with_local_imports,
)

if TYPE_CHECKING:
    from mobobench.live.problem import Caller

_SCRIPTS = {".py", ".sh", ".r", ".jl", ".js", ".pl", ".rb", ".m"}


class _UserCode(LiveSpec):
    parameters: Parameters
    """What to tune."""
    objectives: Annotated[list[LiveObjective], Field(min_length=1, max_length=MAX_OBJECTIVES)]
    """What to optimize."""
    cost: str | None = None
    """The objective that grows with an evaluation's cost, for methods that save on it. By default a `measured` one."""
    files: list[str] = []
    """Files and folders that evaluations read. Changing one repeats the runs, and archives include them."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        reject_duplicates("objective", (objective.name for objective in self.objectives))
        if self.cost:
            choose("objective", self.cost, (objective.name for objective in self.objectives))
        return self

    @property
    def declared_parameters(self) -> list[Parameter]:
        return self.parameters

    @property
    def declared_objectives(self) -> list[LiveObjective]:
        return self.objectives

    @property
    def cost_objective(self) -> int | None:
        return self.objective_index(self.cost or next(iter(self.measured), None))

    @property
    def measured(self) -> list[str]:
        return [objective.name for objective in self.objectives if objective.measured]

    def evaluation_settings(self) -> str:
        return self.model_dump_json(include={"use", "command", "timeout", "threads"}) + self.timing_conditions

    def user_files(self) -> list[Path]:
        named = [self.folder / name for name in self.files]
        return [file for path in named for file in (files_below(path) if path.is_dir() else [path])]

    def check_files(self) -> None:
        for name in self.files:
            if not (path := self.folder / name).is_dir():
                existing_file(self.folder, name)
            elif self.folder.resolve().is_relative_to(path.resolve()):
                raise InputError(f"files: {name!r} holds the study and its results. Name the data's own folder.")
        self.user_files()  # Following the imports finds syntax errors.


class UserFunction(_UserCode):
    """Your function: evaluate(parameters, seed) returns a dict of objective values."""

    def user_files(self) -> list[Path]:
        return [*with_local_imports(self.folder / split_reference(self.use)[0]), *super().user_files()]

    def check_files(self) -> None:
        find_definition(self.folder, self.use, "function")
        super().check_files()

    def caller(self, launcher: Launcher, data: Path) -> "Caller":
        return FunctionCaller(self.use, launcher)


class UserCommand(_UserCode):
    """Your program, which prints its objectives as JSON on its last line."""

    command: Annotated[list[str], Field(min_length=1)]
    """The program and its arguments. `{name}` stands for a parameter's value, and `{seed}` for the seed."""

    @field_validator("command", mode="before")
    @classmethod
    def _is_a_list(cls, given: Any) -> Any:
        if isinstance(given, str):
            raise InputError('give a list, such as [python, train.py, --lr, "{lr}"]. No shell is used.')
        # Without quotes, YAML reads {lr} as a mapping.
        bare = [isinstance(a, dict) and list(a.values()) == [None] for a in given] if isinstance(given, list) else []
        return (
            [f"{{{next(iter(a))}}}" if is_bare else a for a, is_bare in zip(given, bare, strict=True)]
            if bare
            else given
        )

    @model_validator(mode="after")
    def _placeholders_fit(self) -> Self:
        names, used = [p.name for p in self.parameters], re.findall(PLACEHOLDER, " ".join(self.command))
        for name in used:
            if name not in [*names, "seed"]:
                raise InputError(f"command: {unknown('placeholder', name, [*names, 'seed'])}")
        for name in names:
            if name not in used:
                raise InputError(f"command: the parameter {name!r} is not passed on. Add {{{name}}} to an argument.")
        return self

    def _scripts(self) -> list[str]:
        """Other arguments may name files too, but those could be outputs."""
        program, *arguments = self.command
        plain = [argument for argument in arguments if re.fullmatch(r"[^-{][^{]*", argument)]
        return [program] * ("/" in program and program[0] != "/") + [
            a for a in plain if Path(a).suffix.lower() in _SCRIPTS
        ]

    def user_files(self) -> list[Path]:
        scripts = [path for name in self._scripts() if (path := self.folder / name).is_file()]
        code = [file for path in scripts for file in (with_local_imports(path) if path.suffix == ".py" else [path])]
        modules = [name for flag, name in pairwise(self.command) if flag == "-m" and re.fullmatch(r"[\w.]+", name)]
        code += [file for name in modules for file in module_with_local_imports(self.folder, name)]
        return [*code, *super().user_files()]

    def check_files(self) -> None:
        for name in self._scripts()[:1]:
            if " " not in name:
                existing_file(self.folder, name)
        super().check_files()

    def prepare(self, folder: Path) -> None:
        """The program is looked for where the jobs run, which may be a container."""
        program = self.command[0]
        place = str(self.folder.absolute() / program) if "/" in program else program
        if not shutil.which(place, path=Launcher.search_path()):
            raise InputError(f"{self.name}: the command's program {program!r} was not found, or is not executable.")

    def caller(self, launcher: Launcher, data: Path) -> "Caller":
        return CommandCaller(self.command, launcher)
