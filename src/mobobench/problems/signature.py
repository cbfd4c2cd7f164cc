"""Which arguments the user's function takes, read from its source. Importing it may take minutes, or another Python."""

import ast
import re
from contextlib import suppress
from pathlib import Path

from mobobench.system.registry import REFERENCE
from mobobench.system.user_files import code_behind, module_files, split_reference

_MAX_IMPORTS = 10


def further_arguments_in(folder: Path, reference: str) -> list[str]:
    """Those after the parameters and the seed. Empty if no `def` in the user's own files shows them."""
    if not re.fullmatch(REFERENCE, reference):
        return []
    files, name = code_behind(folder, reference), split_reference(reference)[1]
    for _ in range(_MAX_IMPORTS):
        node = _binding(files[-1], name) if files else None
        if isinstance(node, ast.FunctionDef):
            return [argument.arg for argument in [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]][2:]
        if not isinstance(node, ast.ImportFrom):
            break
        name = next(alias.name for alias in node.names if (alias.asname or alias.name) == name)
        homes = files[-1].absolute().parents[node.level - 1 : node.level] if node.level else [folder, files[-1].parent]
        files = [file for home in homes for file in module_files(home, node.module or "")]
    return []


def _binding(file: Path, name: str) -> ast.AST | None:
    """The outermost `def` or import of that name."""
    with suppress(OSError, SyntaxError, ValueError):  # Another Python may have syntax that ours lacks.
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return node
            if isinstance(node, ast.ImportFrom) and name in (alias.asname or alias.name for alias in node.names):
                return node
    return None
