"""A worker's side of a function that was sent as a pickle."""

import linecache
import marshal
import os
import pickle
import sys
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

LOADING = "MOBOBENCH_LOADING"
"""The variable that is set while a worker imports the function's modules."""


def code_with_source(marshalled: bytes, lines: list[str]) -> CodeType:
    code = marshal.loads(marshalled)
    if lines:  # Without a time of modification, no file is looked at.
        linecache.cache[code.co_filename] = sum(map(len, lines)), None, lines, code.co_filename
    return code


def load(script: str) -> Any:
    """From the pickle beside `script`: the caller's module path, and then the function."""
    os.environ[LOADING] = "1"
    with Path(script).with_suffix(".pickle").open("rb") as file:
        sys.path[:] = pickle.load(file)
        function, definitions = pickle.load(file)
    del os.environ[LOADING]
    # A function that pickles its model, as to measure its size, looks the model's classes up there.
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update({found.__qualname__: found for found in definitions if found.__module__ == "__main__"})
    return function
