"""Write the resolved study beside its results."""

from pathlib import Path

from mobobench import files
from mobobench.analysis.records import StudyRecord


def main(folder: Path, record: str) -> None:
    files.write(folder / "study.json", StudyRecord.model_validate_json(record).model_dump_json(indent=1))
