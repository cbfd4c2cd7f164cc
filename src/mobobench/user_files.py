"""Finding the user's files, and what their Python code defines and imports, without running it."""

import ast
import importlib.util
import re
import sys
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from mobobench.errors import InputError, unknown

REFERENCE = r"(.+\.py):([^:/]+)"
"""A name within a file, such as `train.py:evaluate`."""
CHECKED_AT_ONCE = 20_000_000
"""A data file of more bytes is read once, by the first job, and not again whenever Snakemake starts."""
_MAX_FILES = 10_000


def existing_file(folder: Path, name: str) -> Path:
    if not (path := folder / name).is_file():
        beside = sorted(other.name for other in path.parent.glob("*") if other.is_file())
        hint = str(unknown("file", path.name, beside)).partition(f"{path.name!r}.")[2].partition(" Choose")[0]
        raise InputError(f"there is no file {name!r}.{hint} Paths are relative to the study file.")
    return path


def files_below(folder: Path) -> list[Path]:
    found = list(islice((p for p in folder.rglob("*") if p.is_file() and p.suffix != ".pyc"), _MAX_FILES + 1))
    if len(found) > _MAX_FILES:
        raise InputError(f"{folder.name!r} holds more than the limit of {_MAX_FILES:,} files. Name an index of them.")
    return sorted(found)


def split_reference(reference: str) -> tuple[str, str]:
    match = re.fullmatch(REFERENCE, reference)
    assert match, "the registry only passes on what matches"
    return match[1], match[2]


def _parse(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or 1
        raise InputError(f"{path.name}, line {line}, is not valid Python: {getattr(error, 'msg', error)}.") from None


def find_definition(folder: Path, reference: str, kind: str) -> ast.AST | None:
    """The function or class, or None if the file only assigns or imports that name."""
    file, name = split_reference(reference)
    defined: dict[str, ast.AST] = {}
    bound = set()
    for node in ast.walk(_parse(existing_file(folder, file))):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.setdefault(node.name, node)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
    if name not in defined and not bound & {name, "*"}:
        raise InputError(f"{file}: {unknown(kind, name, defined)}")
    return defined.get(name)


def imported_names(tree: ast.AST) -> set[str]:
    """Every dotted name that a module imports, wherever it does so. Relative ones keep their dots."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            names |= {module, *(f"{module.removesuffix('.')}.{alias.name}" for alias in node.names)}
    return names


def _module_files(base: Path, name: str) -> list[Path]:
    """The files that importing a dotted name could run."""
    places = list(accumulate(filter(None, name.split(".")), Path.joinpath, initial=base))[1:]
    return [file for place in places for file in (place.with_suffix(".py"), place / "__init__.py")]


def _follow_imports(waiting: list[Path], root: Path) -> list[Path]:
    found = []
    while waiting:
        if (path := waiting.pop()) in found or not path.is_file():
            continue
        found.append(path)
        for name in sorted(imported_names(_parse(path))):
            depth = len(name) - len(name.lstrip("."))
            waiting += _module_files(path.parents[depth - 1] if depth else root, name)
    return found


def with_local_imports(script: Path) -> list[Path]:
    """The script, and the files beside or below it that it imports, directly or not."""
    return _follow_imports([script], script.parent)


def module_with_local_imports(folder: Path, name: str) -> list[Path]:
    """The same for `python -m name`. Nothing, if the module is an installed one."""
    return _follow_imports(_module_files(folder, f"{name}.__main__"), folder)


def load_definition(folder: Path, reference: str) -> Any:
    """Run the file, with the files beside it importable."""
    file, name = split_reference(reference)
    path = (folder / file).absolute()
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)  # Pickling and dataclasses look a module up by its name.
    # Compiled afresh: cached bytecode misses an edit of the same length within the same second.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return getattr(module, name)
