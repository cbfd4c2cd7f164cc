"""The short ranking that ends a run in the terminal."""

from mobobench.analysis.results import Results
from mobobench.report.numbers import number


def summary(results: Results) -> str:
    medians = results.scores.pivot_table("hv_regret", "problem", "method", aggfunc="median")
    ranks = medians.rank(axis=1).mean().sort_values(kind="stable")
    width = max(len("Method"), *map(len, ranks.index))
    lines = [f"{'Method':<{width}}  Mean rank  Median regret"]
    lines += [f"{name:<{width}}  {rank:9.2f}  {number(medians[name].median()):>13}" for name, rank in ranks.items()]
    for problem in results.problems():
        if problem.record.size and problem.record.size < results.study.budget.evaluations:
            lines.append(f"{problem.name} ran out of configurations: runs stopped after all {problem.record.size:,}.")
    return "\n".join(lines) + "\n"
