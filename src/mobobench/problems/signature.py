"""Which arguments the user's function takes, read from its source. Importing it may take minutes, or another Python."""

import ast
import importlib.util
import re
from contextlib import suppress
from pathlib import Path

from mobobench.system.registry import REFERENCE
from mobobench.system.user_files import module_files, split_reference

_MAX_IMPORTS = 10


def further_arguments_in(folder: Path, reference: str) -> list[str]:
    """Those after the parameters and the seed. Empty if no `def` shows them."""
    if not re.fullmatch(REFERENCE, reference):
        return []
    place, name = split_reference(reference)
    files = [folder / place] if place.endswith(".py") else _files_of(place, [folder])
    for _ in range(_MAX_IMPORTS):
        node = _binding(files[-1], name) if files else None
        if isinstance(node, ast.FunctionDef):
            return [argument.arg for argument in [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]][2:]
        if not isinstance(node, ast.ImportFrom):
            break
        name = next(alias.name for alias in node.names if (alias.asname or alias.name) == name)
        if node.level:
            homes = files[-1].absolute().parents[node.level - 1 : node.level]
            files = [file for home in homes for file in module_files(home, node.module or "")]
        else:
            files = _files_of(node.module or "", [files[-1].parent, folder])
    return []


def _files_of(module: str, homes: list[Path]) -> list[Path]:
    """Those that importing it would run, from the first of `homes` that has it, or else where it is installed."""
    with suppress(ImportError, ValueError):
        installed = importlib.util.find_spec(module.partition(".")[0])
        if installed and installed.has_location and installed.origin:
            homes = [*homes, Path(installed.origin).parents[bool(installed.submodule_search_locations)]]
    return next(filter(None, (module_files(home, module) for home in homes)), [])


def _binding(file: Path, name: str) -> ast.AST | None:
    """The outermost `def` or import of that name."""
    with suppress(OSError, SyntaxError, ValueError):  # Another Python may have syntax that ours lacks.
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return node
            if isinstance(node, ast.ImportFrom) and name in (alias.asname or alias.name for alias in node.names):
                return node
    return None
