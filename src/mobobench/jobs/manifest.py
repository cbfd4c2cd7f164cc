"""Write `manifest.json`."""

from pathlib import Path

from mobobench import files
from mobobench.archive.manifest import make_manifest


def main(folder: Path) -> None:
    files.write(folder / "manifest.json", make_manifest(folder).model_dump_json(indent=1))
