"""Before any job: the study is checked, and its results are locked."""

import os
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mobobench.errors import InputError
from mobobench.pipeline.image import Image
from mobobench.pipeline.plan import Plan
from mobobench.study_file import load_study

_held: list[FileLock] = []


def start(workflow: Any, default: Path) -> tuple[Plan, Image]:
    """We read the study file again, since Snakemake reads YAML 1.1."""
    paths = [Path(path) for path in workflow.overwrite_configfiles] or [default]
    contained = any(method.name == "APPTAINER" for method in workflow.deployment_settings.deployment_method)
    try:
        if len(paths) > 1:
            raise InputError(f"Give one study file, not {len(paths)}.")
        study = load_study(paths[0], workflow.config_settings.config, check_files=workflow.is_main_process)
        plan = Plan(study, paths[0].resolve().parent, "python" if contained else sys.executable)
        image = Image(plan, contained)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    os.environ.update(image.environment())
    return plan, image


def lock_results(results: Path) -> None:
    """Until this process ends, however it ends. A dry run takes no lock."""
    (results / "work").mkdir(parents=True, exist_ok=True)
    lock = FileLock(results / "work" / "study.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        sys.exit(f"Error: Another process is running the study in {results}. Wait for it, or stop it.")
    _held.append(lock)
