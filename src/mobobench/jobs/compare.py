"""Test the differences between methods."""

from pathlib import Path

from mobobench.analysis.comparisons import compare, compare_all_at_once
from mobobench.analysis.results import Results, write_csv


def main(folder: Path) -> None:
    results = Results(folder)
    write_csv(compare(results), folder / "tests.csv")
    write_csv(compare_all_at_once(results), folder / "friedman.csv")
