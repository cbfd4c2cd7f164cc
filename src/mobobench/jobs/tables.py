"""Write the tables, and the summary for the terminal."""

from pathlib import Path

from mobobench import files
from mobobench.analysis.results import Results
from mobobench.report.search_table import search_table
from mobobench.report.summary import summary


def main(folder: Path) -> None:
    results = Results(folder)
    for problem in results.problems():
        search_table(problem).save(results.folder / "tables" / problem.name)
    files.write(results.folder / "summary.txt", summary(results))
