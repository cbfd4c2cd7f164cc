"""Write `report.html`."""

from pathlib import Path

from mobobench import files
from mobobench.analysis.results import Results
from mobobench.report.page.render import render


def main(folder: Path) -> None:
    files.write(folder / "report.html", render(Results(folder)))
