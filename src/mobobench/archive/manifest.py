"""`manifest.json`: what was run, on what, and the checksum of every result file."""

import json
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from mobobench import provenance
from mobobench.analysis.records import ACROSS, StudyRecord
from mobobench.errors import InputError
from mobobench.pipeline.fingerprint import file_digest
from mobobench.provenance import Environment
from mobobench.settings import explain

FORMAT = 1
"""Raise it when a reader of older results would misread newer ones, and migrate the older in `read_manifest`."""


class Usage(BaseModel):
    """An environment, and how many runs it computed."""

    runs: int
    environment: Environment


USAGES = TypeAdapter(list[Usage])


class Manifest(BaseModel):
    format_version: int
    study: StudyRecord
    """Each problem and method lists the checksums of its data and of the user's code."""
    optimization: list[Usage]
    analysis: Environment
    files: dict[str, str]
    """The SHA-256 of each result file."""


def tally(usages: list[Usage]) -> list[Usage]:
    totals: dict[str, Usage] = {}
    for usage in usages:
        key = usage.environment.model_dump_json()
        totals.setdefault(key, Usage(runs=0, environment=usage.environment)).runs += usage.runs
    return list(totals.values())


def _result_files(folder: Path, study: StudyRecord) -> list[Path]:
    """Those of this study alone: a problem that was taken out may have left some."""
    patterns = ["*.csv", "study.json", "summary.txt", "report.html", f"tables/{ACROSS}/*", f"figures/{ACROSS}/*"]
    for name in (problem.name for problem in study.problems):
        patterns += [f"{part}/{name}.parquet" for part in ("evaluations", "steps", "curves")]
        patterns += [f"{part}/{name}/*" for part in ("problems", "tables", "figures")]
    return sorted(path for pattern in patterns for path in folder.glob(pattern) if not path.name.startswith("."))


def make_manifest(folder: Path) -> Manifest:
    study = StudyRecord.model_validate_json((folder / "study.json").read_bytes())
    recorded = [(folder / "problems" / problem.name / "environments.json").read_bytes() for problem in study.problems]
    return Manifest(
        format_version=FORMAT,
        study=study,
        optimization=tally([usage for content in recorded for usage in USAGES.validate_json(content)]),
        analysis=provenance.environment(folder),
        files={path.relative_to(folder).as_posix(): file_digest(path) for path in _result_files(folder, study)},
    )


def read_manifest(folder: Path) -> Manifest:
    try:
        content = json.loads((folder / "manifest.json").read_bytes())
        version = content["format_version"]
        if version > FORMAT:
            raise InputError(f"These results have format {version}, but this release reads up to {FORMAT}. Upgrade it.")
        return Manifest.model_validate(content)
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(f"manifest.json is damaged: {explain(error)}") from None
    except (FileNotFoundError, ValueError, TypeError, KeyError, RecursionError):
        raise InputError("manifest.json is missing or damaged, so these are not finished mobobench results.") from None
