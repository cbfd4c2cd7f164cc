"""A problem whose function is an object of the caller's process, which the workers get as a pickle."""

import dis
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr

from mobobench.api import pickling, unpickling
from mobobench.api.fingerprint import Fingerprint
from mobobench.core import files
from mobobench.core.errors import InputError
from mobobench.execution.worker import further_arguments
from mobobench.problems.program import Function
from mobobench.problems.user_code import UserFunction

_SCRIPT = f"from {unpickling.__name__} import load\n\nevaluate = load(__file__)\n"


def check_signature(evaluate: Any) -> None:
    if not callable(evaluate):
        raise InputError(f"evaluate is a {type(evaluate).__name__}. Give a function of parameters and seed.")
    try:
        signature = inspect.signature(evaluate)
    except ValueError:  # Not every callable shows its signature.
        return
    further = {name: None for name in further_arguments(evaluate) if name in ("folder", "resume_from")}
    try:
        signature.bind({}, 0, **further)
    except TypeError as error:
        raise InputError(f"evaluate is called as evaluate(parameters, seed), which fails: {error}.") from None


class PickledFunction(UserFunction):
    """Your function, given to mobobench.tune."""

    _script: Path = PrivateAttr()
    _digests: dict[str, str] = PrivateAttr()
    _reads_seed: bool = PrivateAttr(True)
    _further_arguments: list[str] = PrivateAttr([])

    @contextmanager
    def sending(self, evaluate: Callable[..., Any], folder: Path) -> Iterator[Fingerprint]:
        """Within the block, workers find it in `folder`. Its pickle may hold all the data, and so does not stay."""
        self._further_arguments = further_arguments(evaluate)
        self.check_resuming()
        self._script = folder / "sent_function.py"
        path = self._script.with_suffix(".pickle")
        try:
            with files.atomic(path) as partial, partial.open("wb") as file, _explaining():
                fingerprint = Fingerprint(evaluate)
                pickle.dump([str(Path(place).absolute()) for place in sys.path], file)
                pickling.dump((evaluate, fingerprint.definitions), file)
            files.write(self._script, _SCRIPT)
            self._digests, self._reads_seed = fingerprint.digests, _reads_second_argument(evaluate)
            yield fingerprint
        finally:
            path.unlink(missing_ok=True)

    @property
    def further_arguments(self) -> list[str]:
        return self._further_arguments

    def reads_seed(self) -> bool:
        return self._reads_seed

    def code_files(self) -> list[Path]:
        return []

    def check_files(self) -> None:
        if self.has_own_packages:
            raise InputError("tune sends its function to this Python. For python, requirements or image, use a study.")
        super(UserFunction, self).check_files()  # `use` names no file.

    def program(self, data: Path) -> Function:
        return Function(f"{self._script}:evaluate")

    def evaluation_settings(self) -> dict[str, Any]:
        """A variable may have the name of a setting, and then shares its key."""
        names = sorted(parameter.name for parameter in self.parameters)
        settings = super().evaluation_settings() | {"parameters": names}
        return settings | {name: f"{settings.get(name, '')}{own}" for name, own in self._digests.items()}


def _reads_second_argument(function: Callable[..., Any]) -> bool:
    if not inspect.isfunction(function) or function.__code__.co_argcount < 2:
        return True
    name = function.__code__.co_varnames[1]
    operands = (step.argval for step in dis.get_instructions(function))  # From Python 3.13 on, a step may have two.
    return any(name in (operand if isinstance(operand, tuple) else (operand,)) for operand in operands)


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except OSError:
        raise
    except Exception as error:  # An object's own code may refuse in any way.
        raise InputError(
            f"evaluate refers to something that cannot be sent to a worker process: {error}. "
            "Make that inside the function, or in a module that it imports."
        ) from None
