"""Write the tables, and the summary for the terminal."""

from pathlib import Path

from mobobench import files
from mobobench.analysis.records import ACROSS
from mobobench.analysis.results import Results
from mobobench.report.summary import summary
from mobobench.report.tables.registry import OVERALL, PER_PROBLEM


def main(folder: Path) -> None:
    results = Results(folder)
    for table in (table for make in OVERALL for table in make(results)):
        table.save(folder / "tables" / ACROSS)
    for problem in results.problems():
        for table in (table for make in PER_PROBLEM for table in make(problem)):
            table.save(folder / "tables" / problem.name)
    files.write(folder / "summary.txt", summary(results))
