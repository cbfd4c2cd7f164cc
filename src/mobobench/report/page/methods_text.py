"""A paragraph on the study's method, to paste into a paper."""

from mobobench.analysis.scale import REFERENCE
from mobobench.analysis.statistics.measures import measures_of
from mobobench.analysis.statistics.significance import needs_permutations
from mobobench.analysis.volume import MAX_EXACT_OBJECTIVES
from mobobench.core.words import counted, listed
from mobobench.report.caveats import comparability, sources
from mobobench.report.numbers import percent
from mobobench.store.folder import ProblemResults, Results
from mobobench.store.records import ProblemRecord


def _omnibus(results: Results) -> str:
    if results.friedman.empty:
        return ""
    first = results.friedman.iloc[0]
    if needs_permutations(first["problems"], first["iman_davenport"]):
        return "Friedman's test with a permutation null distribution, and then "
    return "Friedman's test with the Iman-Davenport correction, and then "


def budget_sentences(results: Results) -> str:
    sharing: dict[str, list[str]] = {}
    for problem in results.problems():
        sharing.setdefault(_budget(problem), []).append(problem.name)
    if len(sharing) == 1:
        return f"A run had {next(iter(sharing))}"
    return " ".join(f"On {listed(names)}, a run had {text}" for text, names in sharing.items())


def _design(problem: ProblemResults) -> str:
    study, initial, given = problem.results.study, problem.budget.initial, []
    if problem.record.front == "pooled":  # Only a live problem has other origins.
        counts = problem.evaluations["origin"].value_counts() // len(problem.runs)
        nouns = {"start": "given configuration", "hint": "hinted configuration"}
        given = [counted(counts[origin], noun) for origin, noun in nouns.items() if counts.get(origin)]
        initial = counts.get("design", 0)
        if study.compares:  # A method may have taken fewer.
            initial = max(0, problem.budget.initial - sum(counts.get(origin, 0) for origin in [*nouns, "history"]))
    elif problem.record.aimed_job:
        given, initial = ["the start"], initial - 1
    design = "a scrambled Sobol sequence" if study.design == "sobol" else "uniform sampling"
    parts = listed([*given, f"{counted(initial, 'initial point')} from {design}"])
    sizes = problem.evaluations.query("step == 0").groupby("method").size() // len(study.seeds)
    shorter = [f"{method} took only {size}" for method, size in sizes.items() if size < sizes.max()]
    exceptions = f" ({listed(shorter)} of these)" if shorter and problem.record.is_aimed else ""
    return f"{parts}, shared by all methods for a seed{exceptions}" if study.compares else parts


def _budget(problem: ProblemResults) -> str:
    budget = problem.budget
    rest = "one for each worker that became free"
    if budget.steps:
        rest = f"{counted(budget.steps, 'step')} of {budget.batch}"
    patience = budget.patience and counted(budget.patience, "evaluation")
    sentences = [
        f"a budget of {budget.evaluations:,} evaluations: {_design(problem)}, and then {rest}.",
        f"Its search was to end after {patience} in a row that did not improve the answer." if patience else "",
        f"It was scored on what had ended by a total cost of {budget.cost:g}." if budget.cost else "",
        f"It was scored on what had ended within {budget.hours:g} h." if budget.hours else "",
    ]
    return " ".join(filter(None, sentences))


def _regret(records: dict[str, ProblemRecord]) -> list[str]:
    fixed = [name for name, record in records.items() if record.bounds_are_fixed]
    pooled = [name for name, record in records.items() if record.front == "pooled" and name not in fixed]
    wide = [name for name, record in records.items() if record.medians and name not in fixed]
    searched = [name for name, record in records.items() if record.front == "best known"]
    estimated = any(len(record.objectives) > MAX_EXACT_OBJECTIVES for record in records.values())
    return [
        "Objectives were put on their declared scale, linear or logarithmic, and normalized so that the ideal and "
        "nadir points of the problem's Pareto front lie at 0 and 1.",
        f"For {listed(wide)}, 1 lay at a uniform sample's median where that was worse than the nadir." if wide else "",
        f"For {listed(searched)}, the front was the best known one, from a long search." if searched else "",
        f"For {listed(pooled)}, that front was pooled from all runs." if pooled else "",
        f"For {listed(fixed)}, both were fixed beforehand, and the ideal point stood for the front." if fixed else "",
        f"Hypervolume was computed by moocore with the reference point at {REFERENCE}, and regret is one minus the "
        "ratio of a run's hypervolume to the front's.",
        f"Past {MAX_EXACT_OBJECTIVES} objectives, it was estimated along fixed rays." if estimated else "",
    ]


def _overpay(records: dict[str, ProblemRecord]) -> list[str]:
    tolerances = [
        f"{o.tolerance} in {o.name}" for r in records.values() for o in r.objectives if o.tolerance is not None
    ]
    searched = [name for name, record in records.items() if record.front == "best known"]
    return [
        "Each run began with the same start: of the configurations in the best 1 to 3%, among all rows of a table or "
        "4,000 uniform draws, the one at the upper quartile of cost.",
        f"A model was acceptable if it lost at most {' or '.join(dict.fromkeys(tolerances))} against the start.",
        "Overpay is the cost of the cheapest acceptable model found, over that of the cheapest on the Pareto front.",
        f"For {listed(searched)}, the front was the best known one, from a long search." if searched else "",
    ]


def methods_paragraph(results: Results) -> str:
    study = results.study
    records = {problem.name: problem.record for problem in results.problems()}
    parallel = [f"{record.workers} on {name}" for name, record in records.items() if record.workers > 1]
    sentences = [
        f"Using mobobench, we ran {listed(results.methods)} on {listed([problem.name for problem in study.problems])}, "
        f"with {counted(len(study.seeds), 'seed')} each.",
        budget_sentences(results),
        "A rival that repeated a configuration was told its result and asked again." if study.ask_again else "",
        *sources(results),
        f"Evaluations ran on several workers: {listed(parallel)}." if parallel else "",
        *(note for problem in results.problems() for note in comparability(problem)),
        *(_overpay(records) if study.is_aimed else _regret(records)),
    ]
    if len(results.tests):
        titles = listed([measure.title for measure in measures_of(results)])
        sentences.append(
            f"Within each problem we compared {counted(len(study.tested_pairs), 'pair')} of methods on {titles}, "
            "paired by seed, with two-sided Wilcoxon signed-rank tests (Pratt ranks, exact null distribution) and "
            f"Holm's correction at the {percent(study.level)} level."
        )
        if study.members:
            sentences.append(
                f"Across problems we applied {_omnibus(results)}the same pairwise tests to each family's mean over its "
                "problems' medians. Intervals resample families, then problems, then seeds."
            )
        elif len(study.problems) > 1:
            sentences.append(
                f"Across problems we applied {_omnibus(results)}the same pairwise tests to each problem's median."
            )
    return " ".join(filter(None, sentences))
