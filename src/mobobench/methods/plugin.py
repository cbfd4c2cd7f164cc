"""An optimizer of the user's own. It deals in dicts and the user's units, and never sees our encoding."""

import ast
import math
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict

from mobobench.arrays import Array
from mobobench.errors import InputError, unknown
from mobobench.methods.base import MethodSpec, Searcher
from mobobench.objective import minimized
from mobobench.parameters import Parameter
from mobobench.search.history import Visited
from mobobench.search.sampling import UniformSampler
from mobobench.space import Configuration
from mobobench.task import Task
from mobobench.user_files import find_definition, load_definition, split_reference, with_local_imports


class Brief:
    """What your optimizer is told about a run."""

    def __init__(self, task: Task, visited: Visited) -> None:
        self.objectives, self.budget, self.seed = task.objectives, task.budget, task.seed
        self.parameters = [Parameter.describing(parameter) for parameter in task.space.parameters]
        self._space, self._sampler = task.space, UniformSampler(visited, task.rng("method"))

    def sample(self, count: int) -> list[Configuration]:
        """Up to `count` random configurations that were neither evaluated nor sampled before."""
        return [self._space.decode(point) for point in self._sampler.draw(count)]

    @cached_property
    def configurations(self) -> list[Configuration] | None:
        """All of them, for a table or a small finite space. Otherwise None."""
        return None if self._space.rows is None else [self._space.decode(point) for point in self._space.rows]


class _Adapter:
    fallbacks = 0

    def __init__(self, spec: "UserMethod", task: Task) -> None:
        self._use, self._task, self._visited = spec.use, task, Visited(task.space)
        self._theirs = _load(spec.folder, spec.use)(Brief(task, self._visited), **spec.model_extra or {})
        for name in ("ask", "tell"):
            if not callable(getattr(self._theirs, name, None)):
                raise self._breach(f"it has no method {name!r}")

    def _breach(self, what: str) -> InputError:
        return InputError(f"{self._use} breaks the optimizer's contract: {what}.")

    def ask(self, count: int) -> Array:
        space, proposed = self._task.space, self._theirs.ask(count)
        if not isinstance(proposed, list | tuple) or not all(isinstance(entry, Mapping) for entry in proposed):
            raise self._breach(f"ask returned {repr(proposed)[:80]}, not a list of dicts")
        if len(proposed) != count:
            raise self._breach(f"ask({count}) returned {len(proposed)} configurations")
        points = []
        for configuration in proposed:
            try:
                points.append(point := space.encode(configuration))
                if space.rows is not None and space.locate(point[None])[0] < 0:
                    raise ValueError("the table has no such row; `brief.configurations` lists those it has")
            except ValueError as error:
                raise self._breach(f"ask returned {configuration}, but {error}") from None
        return np.array(points)

    def tell(self, points: Array, values: Array) -> None:
        self._visited.add(points)
        names = [objective.name for objective in self._task.objectives]
        rows = minimized(values, self._task.objectives).tolist()
        results = [None if math.isnan(row[0]) else dict(zip(names, row, strict=True)) for row in rows]
        self._theirs.tell([self._task.space.decode(point) for point in points], results)


_load = cache(load_definition)


class UserMethod(MethodSpec):
    """Your optimizer: a class with ask and tell. Further keys are passed to it as options."""

    model_config = ConfigDict(extra="allow")

    @property
    def seconds_per_evaluation(self) -> float:
        return 0.1

    def user_files(self) -> list[Path]:
        return with_local_imports(self.folder / split_reference(self.use)[0])

    def check_files(self) -> None:
        found: Any = find_definition(self.folder, self.use, "class")
        self.user_files()  # Following the imports finds syntax errors.
        for node in found.body if isinstance(found, ast.ClassDef) else []:
            if isinstance(node, ast.FunctionDef) and node.name == "__init__" and not node.args.kwarg:
                taken = [argument.arg for argument in [*node.args.args[2:], *node.args.kwonlyargs]]
                for option in self.model_extra or {}:
                    if option not in taken:
                        raise unknown("option", option, taken)

    def import_libraries(self) -> None:
        _load(self.folder, self.use)

    def start(self, task: Task) -> Searcher:
        return _Adapter(self, task)
