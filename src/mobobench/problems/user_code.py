"""A model of the user's own, evaluated by their function or their command."""

import ast
import os
import re
import shutil
import sys
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from mobobench.core.constraints import Constraint, Constraints, check_names
from mobobench.core.curve import Curve
from mobobench.core.errors import InputError, unknown
from mobobench.core.objectives import MAX_OBJECTIVES, LiveObjective
from mobobench.core.settings import choose
from mobobench.core.spaces.parameters import Parameter, Parameters
from mobobench.problems.live import LiveSpec, Texts
from mobobench.problems.program import Command, Function, placeholders, search_path
from mobobench.problems.signature import further_arguments_in
from mobobench.system.containers import is_uri, pulled, runtime
from mobobench.system.environments import check_requirements, environment_with, python_of
from mobobench.system.user_files import (
    check_named_files,
    check_syntax,
    code_behind,
    existing_file,
    find_definition,
    module_files,
    split_reference,
)

_ENVIRONMENT = "environment.txt"
_OUR_PLACEHOLDERS = ("seed", "folder", "resume_from")
_SCRIPTS = {".py", ".sh", ".r", ".jl", ".js", ".pl", ".rb", ".m"}


class _UserCode(LiveSpec):
    parameters: Parameters
    """What to tune."""
    objectives: Annotated[list[LiveObjective], Field(min_length=1, max_length=MAX_OBJECTIVES)]
    """What to optimize."""
    constraints: Constraints = []
    """Limits on further outputs. Only trials that meet them are on the front."""
    curve: Curve | None = None
    """A function then yields its objectives after each step, and a command prints them. Poor trainings are stopped."""
    python: str | None = None
    """The Python of your own environment, which needs no mobobench. A command finds it first on its path."""
    requirements: Texts = []
    """Packages, such as `xgboost==3.1`. Evaluations then run in an environment that holds these alone."""
    image: str | None = None
    """An Apptainer image of your own, as a path or URI. Evaluations run in it, and it needs only `python3`."""
    cost: str | None = None
    """The objective that grows with an evaluation's cost, for methods that save on it. By default a `measured` one."""
    files: list[str] = []
    """Files and folders that archives include. Changing one starts afresh, wherever it lies and whatever reads it."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        check_requirements(self.requirements)
        if self.requirements and (self.python or self.image):
            raise InputError("'requirements' builds an environment of its own. Give it without 'python' and 'image'.")
        check_names(self.objectives, self.constraints, self.curve)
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
    def full_constraints(self) -> tuple[Constraint, ...]:
        return tuple(self.constraints)

    @property
    def full_curve(self) -> Curve | None:
        return self.curve

    @property
    def further_arguments(self) -> list[str]:
        """The names of what the code takes beside its parameters, as far as that shows without running it."""
        raise NotImplementedError

    @property
    def resumes(self) -> bool:
        return self.curve is not None and "resume_from" in self.further_arguments

    def check_resuming(self) -> None:
        takes = self.further_arguments
        if "resume_from" in takes and self.curve is None:
            raise InputError("the code takes resume_from, which needs 'curve': the name of its steps, and their max.")
        if "resume_from" in takes and "folder" not in takes:
            raise InputError("the code takes resume_from, so it must also take folder, to keep its checkpoints in.")

    @property
    def cost_objective(self) -> int | None:
        return self.objective_index(self.cost or next(iter(self.measured), None))

    @property
    def measured(self) -> list[str]:
        return [objective.name for objective in self.objectives if objective.measured]

    @property
    def optimizes_on_host(self) -> bool:
        return super().optimizes_on_host or bool(self.image)

    @property
    def has_own_packages(self) -> bool:
        return bool(self.python or self.requirements or self.image)

    def data_paths(self) -> list[Path]:
        return [self.folder / name for name in self.files]

    def evaluation_settings(self) -> dict[str, Any]:
        return super().evaluation_settings() | {"requirements": sorted(self.requirements), "image": self.image}

    def host_python(self) -> str | None:
        if self.requirements or self.image:
            return None
        try:
            return self.interpreter(Path()) or sys.executable
        except InputError:  # It may be in the study's container.
            return None

    def check_files(self) -> None:
        check_named_files(self.folder, self.files)
        super().check_files()
        if self.image and not is_uri(self.image):
            self.own_image()
        if not (self.python or self.image):  # Another Python may have syntax that ours lacks.
            check_syntax(self.code_files())
        self.check_resuming()

    def own_image(self) -> Path | None:
        if not self.image:
            return None
        runtime()
        if is_uri(self.image):
            return pulled(self.image)
        path = self.folder.absolute() / Path(self.image).expanduser()
        if not path.exists():
            raise InputError(f"image: there is no {self.image!r}. Paths are relative to the study file.")
        return path

    def own_environment(self, data: Path) -> Path | None:
        return Path((data / _ENVIRONMENT).read_text()).absolute() if self.requirements else None

    def interpreter(self, data: Path) -> str | None:
        """It is looked for where the jobs run, which may be a container. An environment's folder will do too."""
        if environment := self.own_environment(data):
            return str(python_of(environment))
        if not self.python or self.image:
            return self.python
        place = self.folder.absolute() / Path(self.python).expanduser()
        places = [str(place / "bin" / "python"), str(place), *([] if "/" in self.python else [self.python])]
        for candidate in places:
            if found := shutil.which(candidate, path=search_path()):
                return found
        raise InputError(f"{self.name}: python: {self.python!r} was not found, or is not executable.")

    def prepare(self, folder: Path) -> None:
        if self.requirements:  # Here, since a cluster's nodes may have no network.
            (folder / _ENVIRONMENT).write_text(os.path.relpath(environment_with(self.requirements, self.name)))
        self.own_image()
        self.interpreter(folder)


class UserFunction(_UserCode):
    """Your function: evaluate(parameters, seed) returns a dict of objective values."""

    def code_files(self) -> list[Path]:
        return code_behind(self.folder, self.use)

    def check_files(self) -> None:
        place, _ = split_reference(self.use)
        if not self.has_own_packages:
            find_definition(self.folder, self.use, "function")
        elif place.endswith(".py"):
            existing_file(self.folder, place)
        super().check_files()

    @property
    def further_arguments(self) -> list[str]:
        return further_arguments_in(self.folder, self.use)

    def program(self, data: Path) -> Function:
        return Function(self.use, python=self.interpreter(data))

    def reads_seed(self) -> bool:
        found = find_definition(self.folder, self.use, "function") if self.code_files() else None
        if not isinstance(found, ast.FunctionDef) or found.decorator_list or len(found.args.args) < 2:
            return True
        return any(isinstance(node, ast.Name) and node.id == found.args.args[1].arg for node in ast.walk(found))


def _as_typed(argument: Any) -> Any:
    """Without quotes, YAML reads {lr} as a mapping."""
    is_bare = isinstance(argument, dict) and list(argument.values()) == [None]
    return f"{{{next(iter(argument))}}}" if is_bare else argument


class UserCommand(_UserCode):
    """Your program, which prints its objectives as JSON on its last line."""

    command: Annotated[list[str], Field(min_length=1)]
    """The program and its arguments, with `{name}` for each parameter, `{seed}`, `{folder}` and `{resume_from}`."""

    @field_validator("command", mode="before")
    @classmethod
    def _is_a_list(cls, given: Any) -> Any:
        if isinstance(given, str):
            raise InputError('give a list, such as [python, train.py, --lr, "{lr}"]. No shell is used.')
        return list(map(_as_typed, given)) if isinstance(given, list) else given

    @model_validator(mode="after")
    def _placeholders_fit(self) -> Self:
        names = [parameter.name for parameter in self.parameters]
        used = [name for argument in self.command for name in placeholders(names).findall(argument)]
        known = [*names, *_OUR_PLACEHOLDERS]
        for name in used:
            if name not in known:
                raise InputError(f"command: {unknown('placeholder', name, known)}")
        for name in names:
            if name not in used:
                raise InputError(f"command: the parameter {name!r} is not passed on. Add {{{name}}} to an argument.")
        return self

    @property
    def further_arguments(self) -> list[str]:
        ours = [name for name in _OUR_PLACEHOLDERS if all(parameter.name != name for parameter in self.parameters)]
        return [name for name in ours if any(f"{{{name}}}" in argument for argument in self.command)]

    def reads_seed(self) -> bool:
        return any("{seed}" in argument for argument in self.command)

    def _scripts(self) -> list[str]:
        """Other arguments may name files too, but those could be outputs."""
        program, *arguments = self.command
        plain = [argument for argument in arguments if re.fullmatch(r"[^-{][^{]*", argument)]
        scripts = [argument for argument in plain if Path(argument).suffix.lower() in _SCRIPTS]
        return [program, *scripts] if "/" in program and program[0] != "/" else scripts

    def code_files(self) -> list[Path]:
        scripts = [self.folder / name for name in self._scripts() if (self.folder / name).is_file()]
        modules = [name for flag, name in pairwise(self.command) if flag == "-m" and re.fullmatch(r"[\w.]+", name)]
        return scripts + [file for name in modules for file in module_files(self.folder, f"{name}.__main__")]

    def host_python(self) -> str | None:
        python = super().host_python()
        return python and shutil.which("python3", path=search_path(python if self.python else None))

    def evaluation_settings(self) -> dict[str, Any]:
        return super().evaluation_settings() | {"command": self.command}

    def check_files(self) -> None:
        for name in self._scripts()[:1]:
            if " " not in name:
                existing_file(self.folder, name)
        super().check_files()

    def prepare(self, folder: Path) -> None:
        super().prepare(folder)
        program = self.command[0]
        place = str(self.folder.absolute() / program) if "/" in program else program
        if not self.image and not shutil.which(place, path=search_path(self.interpreter(folder))):
            raise InputError(f"{self.name}: the command's program {program!r} was not found, or is not executable.")

    def program(self, data: Path) -> Command:
        printed = [output.name for output in self.outputs if output.name not in self.measured]
        return Command(self.command, [parameter.name for parameter in self.parameters], printed, self.interpreter(data))
