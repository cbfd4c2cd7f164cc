"""The folder of a call of `tune` that names none. If that call does not finish, the same call finds it again."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from mobobench.api.fingerprint import Fingerprint
from mobobench.api.function import PickledFunction
from mobobench.core import files
from mobobench.core.files import digest
from mobobench.store.lock import is_running
from mobobench.study.study import Study

_NOTE = "work/unfinished"
"""It has the function's digest: another function's scores, or those on other data, are not even hints."""


def temporary_folder(study: Study, spec: PickledFunction, evaluate: Callable[..., Any]) -> Path:
    """A call with another budget or pace counts as the same."""
    problem = spec.model_dump_json(exclude={"budget", "workers", "timeout"})
    call = digest(str(spec.folder), problem, study.seeds, study.methods[0].model_dump_json())
    prefix, today = f"mobobench-{call[:12]}-", cache(lambda: digest(Fingerprint(evaluate).digests))
    for folder in sorted(Path(tempfile.gettempdir()).glob(f"{prefix}*")):
        # It may have no note. A function that cannot be sent gets its message later.
        with suppress(Exception):
            is_own = folder.lstat().st_uid == os.getuid()
            if is_own and (folder / _NOTE).read_text() == today() and not is_running(folder):
                return folder
    return Path(tempfile.mkdtemp(prefix=prefix))


def offer(folder: Path, fingerprint: Fingerprint) -> None:
    """To the next such call."""
    files.write(folder / _NOTE, digest(fingerprint.digests))


def withdraw(folder: Path) -> None:
    (folder / _NOTE).unlink(missing_ok=True)
