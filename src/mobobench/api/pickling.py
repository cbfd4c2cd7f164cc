"""Pickling a function so that a worker's traceback shows its lines, also those of a notebook's cell."""

import linecache
import marshal
import sys
from types import CodeType
from typing import IO, Any

import cloudpickle

from mobobench.api.unpickling import code_with_source


def dump(value: object, file: IO[bytes]) -> None:
    _Pickler(file).dump(value)


class _Pickler(cloudpickle.Pickler):
    """cloudpickle itself calls every file `<dynamic-code>`."""

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, CodeType):
            return super().reducer_override(value)
        code = _renamed(value, _cell_name(value.co_filename) or value.co_filename)
        return code_with_source, (marshal.dumps(code), linecache.getlines(value.co_filename))


def _cell_name(file: str) -> str | None:
    """Such as `Cell In[3]`. Its file is one that does not exist."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    describe = getattr(shell and shell.compile, "format_code_name", None)
    words = describe(file) if describe else None
    return " ".join(words) if words else None


def _renamed(code: CodeType, file: str) -> CodeType:
    constants = (_renamed(inner, file) if isinstance(inner, CodeType) else inner for inner in code.co_consts)
    return code.replace(co_filename=file, co_consts=tuple(constants))
