"""The tuning page as a reader meets it, on a desktop and on a phone."""

import re

import numpy as np
import pytest

from mobobench.analysis.result_files import score_and_compare
from mobobench.core import files
from mobobench.report.page.explorer import explorer_data
from mobobench.report.page.render import write_page
from mobobench.report.page.trials import trials_table
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.folder import Results
from tests.report.browser import DESKTOP, HEIGHT, PHONE, copied, launched, opened, places, point_at
from tests.workflow.counted import Counted

pytestmark = pytest.mark.xdist_group("tuning-page")

ACCURACY, NODES = {"name": "accuracy", "goal": "max"}, {"name": "nodes", "scale": "log"}
# By name: accuracy and nodes. Five lie within 0.003 of each other, and two of the poor ones nearly coincide.
MODELS = {
    "stump": (0.25, 7),
    "left": (0.80, 600),
    "right": (0.815, 644),
    "lean": (0.9722, 9000),
    "small": (0.9729, 11000),
    "medium": (0.9736, 14000),
    "large": (0.9743, 17000),
    "huge": (0.9750, 21000),
    "today": (0.9732, 28000),
}
CHECKED = f"""
import random

def evaluate(p, seed):
    accuracy, nodes = {MODELS}[p["model"]]
    return dict(accuracy=accuracy + random.Random(f"{{seed}} {{p}}").uniform(-1e-4, 1e-4), nodes=nodes, memory=644)
"""
# The search's seed flatters every model. Boosting with 20 trees meets the constraint on that seed alone.
FAMILIES = """
import random

def evaluate(p, seed):
    if p.get("trees") == 3:
        raise MemoryError("<b>too many</b> trees")
    size = 1000 * p["trees"] if p["model"] == "boosting" else 9000 * sum(p["layers"])
    noise = 0.07 if seed == 0 else random.Random(f"{seed} {p}").uniform(-0.01, 0.01)
    recall = 0.3 if p["model"] == "mlp" else 0.55 if p["trees"] == 20 else 0.65
    return dict(accuracy=0.6 + min(size, 30_000) / 4e5 + noise, nodes=size, worst_recall=recall + noise)
"""
CURVE = """
def evaluate(p, seed, folder):
    for epoch in range(1, 6):
        yield dict(epoch=epoch, accuracy=p["rate"] - 0.5 / epoch, nodes=epoch)
"""


def written(path, code, evaluations, **problem):
    """The page alone: its figures would take longer than all else."""
    folder = Counted(path, evaluations, methods=["sobol"])
    (path / "train.py").write_text(code)
    folder.edit_problem(**{"objectives": [ACCURACY, NODES]} | problem)
    folder.trains()
    score_and_compare(folder.results)
    files.write(folder.results / "figures/live/order.json", "[]")
    write_page(folder.results)
    return folder.results


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    checked = {
        "parameters": [{"name": "model", "choices": list(MODELS)}],
        "objectives": [ACCURACY | {"tolerance": 0.005}, NODES],
        "constraints": [{"name": "memory", "max": 1000}],
        "start": [{"model": "today"}],
    }
    families = {
        "parameters": [
            {"name": "model", "choices": ["boosting", "mlp"]},
            {"name": "trees", "low": 1, "high": 36, "type": "int", "when": {"model": "boosting"}},
            {"name": "layers", "choices": [[8], [32], [64, 32]], "when": {"model": "mlp"}},
        ],
        "constraints": [{"name": "worst_recall", "min": 0.6}],
        "confirm": 3,
    }
    curve = {"parameters": [{"name": "rate", "choices": [0.6, 1.0]}], "curve": {"name": "epoch", "max": 5}}
    studies = {"checked": (CHECKED, 40, checked), "families": (FAMILIES, 39, families), "curve": (CURVE, 2, curve)}
    return {
        name: written(tmp_path_factory.mktemp(name), code, evaluations, **problem)
        for name, (code, evaluations, problem) in studies.items()
    }


@pytest.fixture(scope="module")
def browser(results):
    with launched() as running:
        yield running


@pytest.fixture(scope="module", params=[DESKTOP, PHONE])
def pages(request, results, browser):
    checked, families, curve = (opened(path / "report.html", request.param, browser) for path in results.values())
    with checked as first, families as second, curve as third:
        yield dict(zip(results, [first, second, third], strict=True))


def reset(page):
    page.bring_to_front()
    page.evaluate("document.getElementById('reset').click(); scrollTo(0, 0)")
    return page


@pytest.fixture
def checked(pages):
    return reset(pages["checked"])


@pytest.fixture
def families(pages):
    return reset(pages["families"])


def trade_offs(folder):
    return TradeOffs.of(next(Results(folder).problems()))


def rows(page, table):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    header, *body = page.locator(f"{table} tr").evaluate_all(script)
    return [dict(zip(header, row, strict=True)) for row in body]


def span(page, axis):
    return float(np.ptp(page.evaluate(f"plot.layout.{axis}axis.range")))


def test_the_whole_answer_is_on_the_first_screen(checked, results):
    answer = trade_offs(results["checked"]).answer
    assert answer.verdict == "holds"
    parts = {".saved": answer.saved, ".certainty": answer.certainty, ".loss": answer.lost, ".basis": answer.coverage}
    for selector, sentence in parts.items():
        assert checked.locator(selector).inner_text() == sentence != ""
    for selector in [*parts, ".card table", ".card button", ".card pre"]:
        box = checked.locator(selector).bounding_box()
        assert box["y"] + box["height"] <= HEIGHT - 100  # A phone's own bars take that much.
    accuracy, nodes, memory = rows(checked, ".card")
    assert (nodes["Start"], nodes["Pick"]) == ("28000", str(MODELS[answer.parameters["model"]][1]))
    assert float(accuracy["Start"]) == pytest.approx(0.9732, abs=2e-4)
    assert (memory["Pick"], memory["Bar"], memory["Margin"]) == ("644", "≤ 1000", "356")
    assert copied(checked) == answer.parameters


def test_the_bar_is_drawn_and_the_picks_interval_is_that_of_its_test(checked, results):
    answer = trade_offs(results["checked"]).answer
    (bar,) = checked.evaluate("plot.layout.shapes")
    assert bar["y0"] == bar["y1"] == pytest.approx(answer.start.objectives["accuracy"] - 0.005)
    assert checked.locator("#plot").get_by_text("the bar, 0.968").is_visible()
    pick = checked.evaluate("plot.data.find(trace => trace.name === 'the pick')")
    assert pick["error_y"]["arrayminus"] == [pytest.approx(answer.tests[0].margin)]


def test_the_verdict_stays_with_the_pick(checked):
    card = checked.locator(".card :is(h2, p, td, pre)")
    before = card.all_inner_texts()
    checked.get_by_label("nodes at most").fill("700")
    said = checked.locator("#selection").inner_text()
    assert "This is not the pick" in said and "It is unchecked" in said and "holds" not in said
    assert copied(checked) == {"model": "right"}
    assert card.all_inner_texts() == before
    checked.get_by_label("nodes at most").fill("")
    checked.get_by_label("accuracy at least").fill("0.97")
    assert checked.get_by_text("No check was made of the limits that you typed.").is_visible()


def test_a_limit_closes_in_on_the_models_that_meet_it(checked):
    checked.get_by_label("accuracy at least").fill("0.9719")
    heights = sorted(y for trace in ("trade-offs", "the pick") for _, y in places(checked, trace))
    assert len(heights) == 5 and heights[-1] - heights[0] > 120
    close = span(checked, "y")
    checked.get_by_role("button", name="Zoom in").click()
    assert span(checked, "y") == pytest.approx(close / 2)
    assert len(places(checked, "selected")) == 1
    checked.get_by_role("button", name="Zoom out").click()
    assert span(checked, "y") == pytest.approx(close)
    checked.get_by_role("button", name="Show all").click()
    assert span(checked, "y") > 0.7


def test_a_mouse_drags_a_box_to_zoom_and_a_finger_scrolls(checked):
    if checked.viewport_size["width"] == PHONE:
        assert checked.evaluate("plot.layout.dragmode") is False
        return
    ((x, y),), before = places(checked, "start"), span(checked, "x")
    checked.mouse.move(x + 20, y + 30)
    checked.mouse.down()
    checked.mouse.move(x - 60, y - 30, steps=3)
    checked.mouse.up()
    checked.wait_for_function(f"view[0][1] - view[0][0] < {before / 3}")
    assert checked.locator("#hint").is_visible()
    point_at(checked, *places(checked, "start")[0])
    assert copied(checked) == {"model": "today"}


def test_a_log_axis_has_three_ticks_or_more_at_any_zoom(checked):
    checked.get_by_role("button", name="Show all").click()
    for _ in range(12):
        labels = checked.locator("#plot .xtick").all_text_contents()
        assert 3 <= len(set(labels)) == len(labels) <= 6
        checked.evaluate("document.getElementById('zoom-in').click()")


def test_tooltip_selection_and_copy_agree_on_close_marks_and_on_the_start(checked):
    checked.get_by_role("button", name="Show all").click()
    for trace, place, name in [("trade-offs", -2, "left"), ("trade-offs", -3, "right"), ("start", 0, "today")] * 2:
        marks = places(checked, trace)
        point_at(checked, *marks[place])
        tooltip = checked.locator("#tooltip").inner_text()
        assert f"model {name}" in tooltip and tooltip.startswith("The start") == (name == "today")
        assert places(checked, "selected") == [pytest.approx(marks[place], abs=1)]
        assert copied(checked) == {"model": name}
    assert np.hypot(*np.subtract(*places(checked, "trade-offs")[-3:-1])) < 8


@pytest.mark.parametrize(
    ("label", "text", "limit"),
    [("accuracy", "97.19%", 0.9719), ("nodes", "10k", 1e4), ("nodes", "10,000", 1e4), ("nodes", "0,012 M", 12e3)],
)
def test_a_limit_is_read_as_people_write_it(checked, label, text, limit):
    checked.get_by_label(f"{label} at").fill(text)
    assert checked.evaluate("asked.limits.filter(Boolean)") == [limit]
    assert copied(checked) == {"model": "small" if limit == 12e3 else "lean"}


def test_a_percentage_of_what_is_no_share_is_not_guessed(checked):
    checked.get_by_label("nodes at most").fill("50%")
    assert checked.locator("#warning").inner_text() == "The limit on nodes: 50% may be 50 or 0.5. Write one of them."


def test_neither_the_field_nor_the_plot_moves_while_typing(checked):
    field = checked.get_by_label("accuracy at least")
    field.click()
    before = field.bounding_box(), checked.locator("#plot").bounding_box()
    for key in "0.979x":
        checked.keyboard.press(key)
        assert (field.bounding_box(), checked.locator("#plot").bounding_box()) == before


def test_a_model_that_was_measured_again_has_one_mark_at_its_mean(families, results):
    again = next(Results(results["families"]).problems()).confirmations.groupby("objective_nodes")["objective_accuracy"]
    traces = {trace["name"]: trace for trace in families.evaluate("plot.data")}
    marked = [traces[name] for name in ("the pick", "trade-offs", "ruled out")]
    drawn = sorted(row for t in marked for row in zip(t["x"], t["y"], t["error_y"]["array"], strict=True))
    expected = np.column_stack([again.mean().index, again.mean(), 2.92 * again.sem()])  # Student's t for three seeds.
    np.testing.assert_allclose(drawn, expected, rtol=1e-3)
    assert traces["other trials"]["x"] and not set(traces["other trials"]["x"]) & set(again.mean().index)
    key = families.locator("#key").inner_text()
    assert "other models, measured once" in key and "A filled mark is a mean on fresh seeds" in key


def test_every_trial_is_listed_with_its_state_and_the_reason(families):
    families.get_by_text("All 39 trials: 35 ok, 3 broke a constraint, 1 failed").click()
    trials = {
        row["trees"] or row["layers"]: (row["State"], row["Reason and notes"]) for row in rows(families, ".trials")
    }
    assert len(trials) == 39
    assert trials["[32]"] == ("broke a constraint", "worst_recall 0.37 is below 0.6")
    assert trials["3"][0] == "failed" and "<b>too many</b> trees" in trials["3"][1]
    assert re.fullmatch(r"on 3 fresh seeds, accuracy \S+ and worst_recall 0.5\d+ is below 0.6", trials["20"][1])
    assert trials[str(copied(families)["trees"])][1].startswith("the pick")


def test_a_constraint_has_its_bound_its_margin_and_its_spread(families, results):
    pick, row = trade_offs(results["families"]).answer.pick, rows(families, ".card")[-1]
    margin, spread = map(float, re.findall(r"[\d.]+", row["Margin"]))
    assert row["Bar"] == "≥ 0.6"
    assert margin == pytest.approx(pick.constraints["worst_recall"] - 0.6, rel=0.05)
    assert spread == pytest.approx(pick.deviations["worst_recall"], rel=0.05)


def test_three_trials_are_too_few_to_judge_a_parameter(families):
    effects = {row["Parameter"]: row["Effect"] for row in rows(families, ".importances .gallery > div:last-child")}
    assert effects["layers"] == "too few to judge" and effects["trees"] == "better when low"
    assert "little effect" not in families.locator(".advice").inner_text()


def test_settings_are_text_and_counts_have_no_decimals(pages):
    settings = pages["families"].locator("#settings").inner_text()
    assert "trees: 1 to 36, whole numbers, when model is boosting" in settings
    assert "layers: [8], [32] or [64, 32]" in settings and "worst_recall: at least 0.6" in settings
    assert not re.search(r'[{"]|null', settings)
    for name in ("checked", "families"):
        text = " ".join(pages[name].locator("main :is(p, td, dd, h2)").all_text_contents())
        assert not re.findall(r"\S*\d\.0(?![\d%])", text)


def test_on_a_curve_table_tooltip_and_copy_have_the_epoch_and_the_folder(pages, results):
    page = reset(pages["curve"])
    table = rows(page, "#trade-offs")
    assert [(row["epoch"], row["rate"]) for row in table] == [(str(epoch), "1.0") for epoch in (5, 4, 3, 2, 1)]
    folder = table[0]["folder"]
    assert (results["curve"].parents[1] / folder).is_dir()
    assert copied(page) == {"parameters": {"rate": 1.0}, "epoch": 5, "folder": folder}
    point_at(page, *places(page, "trade-offs")[-2])
    assert {"epoch 2", f"folder {folder}"} <= set(page.locator("#tooltip").inner_text().splitlines())
    assert copied(page) == {"parameters": {"rate": 1.0}, "epoch": 2, "folder": folder}


def test_scores_of_a_history_are_listed_and_not_plotted(tmp_path):
    (tmp_path / "old.csv").write_text("model,accuracy,nodes\nlean,0.999,9000\nstump,0.5,7\n")
    parameters = [{"name": "model", "choices": list(MODELS)}]
    (problem,) = Results(written(tmp_path, CHECKED, 6, parameters=parameters, history="old.csv")).problems()
    found = TradeOffs.of(problem)
    data, table = explorer_data(problem, found), trials_table(problem, found)
    assert not {0.999, 0.5} & {point[0] for point in [*data["cloud"], *data["values"]]}
    notes = [row[2] for row in table.rows]
    assert notes[:2] == ["from the history"] * 2 and any("measured again" in note for note in notes)
