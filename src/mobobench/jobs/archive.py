"""Pack the results into one archive."""

import json
from pathlib import Path

from mobobench.archive.pack import pack
from mobobench.study import parse_study


def main(folder: Path, settings: str, study_folder: str, output: str) -> None:
    pack(folder, parse_study(json.loads(settings), Path(study_folder).resolve()), Path(output))
