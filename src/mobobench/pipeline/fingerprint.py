"""Digests of code and data, so that a change repeats exactly the work that it can affect."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from mobobench.settings import Entry
from mobobench.user_files import imported_names

PACKAGE = Path(__file__).parent.parent


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@cache
def _module(name: str) -> tuple[str, set[str]]:
    """A module's code without comments and docstrings, and what it imports from this package."""
    path = PACKAGE.parent.joinpath(*name.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    if not path.exists():  # A class or function, not a module.
        return "", set()
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [s for s in node.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
    return digest(ast.dump(tree)), {name for name in imported_names(tree) if name.startswith("mobobench.")}


@cache
def code_digest(*modules: str) -> str:
    """Of these modules and all that they import from this package."""
    found, waiting = set(), set(modules)
    while waiting:
        found.add(name := waiting.pop())
        waiting |= _module(name)[1] - found
    return digest(sorted(filter(None, (_module(name)[0] for name in found))))


def files_digest(paths: Iterable[Path]) -> str:
    return digest([file_digest(path) for path in paths])


def entry_digest(entry: Entry) -> str:
    """Of a problem's or method's options, our code for it, and the user's files."""
    options = entry.model_dump_json(exclude={"name", "bounds"})
    return digest(options, code_digest(*entry.modules), files_digest(entry.user_files()))
