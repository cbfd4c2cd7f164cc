"""Score every run, at its end and along its budget, and pick a model from its front."""

from pathlib import Path

import pandas as pd

from mobobench.analysis.choice import choose_models
from mobobench.analysis.results import Results, write_csv, write_parquet
from mobobench.analysis.scores import final_scores, score_curves


def main(folder: Path) -> None:
    results = Results(folder)
    scores, choices = [], []
    for problem in results.problems():
        curves = score_curves(problem)
        write_parquet(curves, results.folder / "curves" / f"{problem.name}.parquet")
        scores.append(final_scores(problem, curves))
        # As objects, whole numbers stay whole beside the blanks of another problem's columns.
        choices.append(choose_models(problem).astype(object))
    write_csv(pd.concat(scores), results.folder / "scores.csv")
    write_csv(pd.concat(choices), results.folder / "choices.csv")
