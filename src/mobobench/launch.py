"""Starting Snakemake on the bundled workflow, from any folder."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from mobobench.bundled import ROOT


def snakemake_command(study: Path, flags: list[str]) -> list[str]:
    return [
        *(sys.executable, "-m", "snakemake"),
        # Snakemake's lists of values run on until the next flag, so one that takes a single value comes last.
        *("--configfile", str(study.resolve())),
        *("--workflow-profile", str(ROOT / "profiles" / "default")),
        *("--snakefile", str(ROOT / "workflow" / "Snakefile")),
        *flags,
    ]


def launch(study: Path, flags: list[str]) -> NoReturn:
    """Become Snakemake, so that signals and the exit status are its own."""
    os.execv(sys.executable, snakemake_command(study, flags))
