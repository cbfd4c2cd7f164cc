"""Everything after the runs, done again from the result files alone."""

import shutil
from pathlib import Path

from mobobench.analysis.records import ACROSS
from mobobench.analysis.results import Results
from mobobench.archive.manifest import read_manifest
from mobobench.errors import InputError
from mobobench.jobs import compare, score


def rescore(folder: Path, output: Path) -> Results:
    for name in ("evaluations", "steps", "problems"):
        shutil.copytree(folder / name, output / name)
    shutil.copyfile(folder / "study.json", output / "study.json")
    score.main(output)
    compare.main(output)
    return Results(output)


def rebuild(folder: Path, output: Path) -> None:
    from mobobench.jobs import figures, manifest, page, tables

    read_manifest(folder)
    if output.exists():
        raise InputError(f"{output} exists already. Name a new folder.")
    study = rescore(folder, output).study
    tables.main(output)
    for scope in [ACROSS, *(problem.name for problem in study.problems)]:
        figures.main(output, scope)
    page.main(output)
    manifest.main(output)
