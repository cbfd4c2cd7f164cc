"""Digests of a function and of all that its pickle takes along, which come out the same in another process.

The pickle itself will not do: it has file names, line numbers, random ids of classes, and sets in any order.
`joblib.hash` knows a function by its name alone.
"""

import dis
import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from mobobench.core.files import bytes_digest, digest

_SCALARS = (type(None), bool, int, float, complex, str, bytes, range, type(...))
# What Python itself keeps in a class.
_BOOKKEEPING = {"__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "__doc__", "_abc_impl"}
_MAX_TEXTS = 1000
_LIKE_A_PATH = re.compile(r"(?=\S*[/.])\S{1,500}")


class Fingerprint:
    def __init__(self, function: object) -> None:
        self.digests: dict[str, str] = {}
        """Of the function, and of each variable that it or the functions behind it refer to."""
        self.opaque: set[str] = set()
        """The names of those that hold more than code and plain data. A change may then be in a cache, or a clock."""
        self.texts: list[str] = []
        """Those that may name files."""
        self.definitions: list[Any] = []
        """The functions and classes that a worker cannot import."""
        self._known: dict[int, tuple[object, str]] = {}
        self._name = ""
        self._added: set[tuple[str, str, str]] = set()
        self._add("evaluate", function)
        # Of two with one name, a worker's `__main__` gets the last.
        self.definitions.sort(key=lambda found: getattr(sys.modules["__main__"], found.__qualname__, None) is found)

    def _add(self, name: str, value: object, user: str = "") -> None:
        """Once a cell has run again, there may be two of one `user`, as an old object keeps its old class."""
        outer, self._name = self._name, name
        try:
            found = self._of(value)
        except (TypeError, RecursionError):
            self.opaque.add(name)
            found = bytes_digest(cloudpickle.dumps(value))
        self._name = outer
        if (user, name, found) not in self._added:
            self._added.add((user, name, found))
            self.digests[name] = digest(self.digests.get(name), found)  # Two functions may each have their own.

    def _of(self, value: object) -> str:
        if isinstance(value, str | PurePath) and len(self.texts) < _MAX_TEXTS and _LIKE_A_PATH.fullmatch(str(value)):
            self.texts.append(str(value))
        if type(value) in _SCALARS or isinstance(value, PurePath):
            return repr(value)
        if id(value) not in self._known:
            # With the value, so that no other gets its id. A cycle finds its place in the walk.
            self._known[id(value)] = value, f"cycle at {type(value).__name__}"
            self._known[id(value)] = value, digest(type(value).__name__, self._parts(value))
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> object:
        if type(value) in (list, tuple):
            return list(map(self._of, value))
        if type(value) in (set, frozenset):
            return sorted(map(self._of, value))
        if type(value) is dict:
            return [(self._of(key), self._of(item)) for key, item in value.items()]
        if type(value) in (np.ndarray, np.memmap) or isinstance(value, np.generic):
            return self._array(np.asarray(value))
        if isinstance(value, ModuleType):
            if _is_imported_anew(value.__name__):
                return value.__name__
            return self._of({name: item for name, item in vars(value).items() if not name.startswith("__")})
        if isinstance(value, CodeType):
            return self._code(value)
        if isinstance(value, FunctionType | type):
            return self._definition(value)
        if type(value) is partial:
            for name, item in value.keywords.items():
                self._add(name, item)
            return self._of((value.func, value.args, list(value.keywords)))
        return self._table(value) or self._object(value)

    def _array(self, array: np.ndarray) -> object:
        if array.dtype.names:  # The bytes between its fields may be anything.
            return [(name, self._array(array[name])) for name in array.dtype.names]
        if array.dtype.kind in "OT":
            return array.shape, self._of(array.ravel().tolist())
        return array.shape, array.dtype.str, hashlib.sha256(array.ravel().view(np.uint8).data).hexdigest()

    def _table(self, value: Any) -> object:
        """By its values, since its pickle shows how it lies in memory. None for any other object."""
        pandas, torch = sys.modules.get("pandas"), sys.modules.get("torch")
        if pandas and type(value) is pandas.DataFrame:
            return [self._column(column) for column in (value.index, *(column for _, column in value.items()))]
        if pandas and type(value) is pandas.Series:
            return self._column(value.index), self._column(value)
        if torch and isinstance(value, torch.Tensor):
            with suppress(TypeError):  # NumPy lacks some of its types.
                return self._array(value.numpy(force=True)), value.requires_grad
        return None

    def _column(self, column: Any) -> object:
        categories = list(getattr(column.dtype, "categories", []))
        # pandas hashes a Python object by its text, which may be abridged or hold its address.
        is_typed = column.dtype != object
        values = sys.modules["pandas"].util.hash_pandas_object(column, index=False) if is_typed else column
        return self._of((column.name, str(column.dtype), categories, values.to_numpy()))

    def _object(self, value: Any) -> object:
        self.opaque.add(self._name)
        reducer: Any = cloudpickle.Pickler.dispatch_table.get(type(value))
        parts = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(parts, str):
            return getattr(value, "__module__", None), parts
        return [self._of(list(part) if isinstance(part, Iterator) else part) for part in parts]

    def _code(self, code: CodeType) -> object:
        """Comments, layout and docstrings leave no trace in it."""
        steps = [step for step in dis.get_instructions(code) if step.opname not in ("NOP", "EXTENDED_ARG")]
        places = {step.offset: place for place, step in enumerate(steps)}
        jumps = {*dis.hasjrel, *dis.hasjabs}

        def argument(step: dis.Instruction) -> object:
            if step.opcode in jumps:
                return next(place for offset, place in places.items() if offset >= step.argval)
            return self._of(code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval)

        arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        return arguments, [(step.opname, argument(step)) for step in steps]

    def _definition(self, value: Any) -> object:
        if _can_be_imported(value):  # Its module is watched as a file.
            return value.__module__, value.__qualname__
        self.definitions.append(value)
        if isinstance(value, type):
            content = {name: item for name, item in vars(value).items() if name not in _BOOKKEEPING}
            return self._of((value.__bases__, content))
        variables = _variables(value)
        for name, item in variables.items():
            self._add(name, item, value.__qualname__)
        self._add(f"the docstring of {value.__name__}", value.__doc__, value.__qualname__)
        self.opaque.add(f"the docstring of {value.__name__}")  # It may serve as a prompt.
        return self._of((value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), list(variables)))


def _is_imported_anew(module: str | None) -> bool:
    """By a worker, as cloudpickle decides."""
    sent = ["__main__", *cloudpickle.list_registry_pickle_by_value()]
    return module in sys.modules and not any(f"{module}.".startswith(f"{name}.") for name in sent)


def _can_be_imported(value: Any) -> bool:
    """A type that is written in C may have no name to be found by."""
    found: object = sys.modules[value.__module__] if _is_imported_anew(value.__module__) else None
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value or value.__module__ == "builtins"


def _variables(function: FunctionType) -> dict[str, object]:
    """The globals that it names, and those of its closure."""
    found = {name: function.__globals__[name] for name in _names(function.__code__) if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It has no value yet.
            found[name] = cell.cell_contents
    return found


def _names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
