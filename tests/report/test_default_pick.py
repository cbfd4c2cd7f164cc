"""The default pick gives up no accuracy unasked, and nothing claims more for it than was measured."""

import json
import re

import pytest
from typer.testing import CliRunner

from mobobench.analysis.result_files import score_and_compare
from mobobench.archive.rebuild import write_report
from mobobench.cli import app
from mobobench.report.summary import summary
from mobobench.store.folder import Results
from mobobench.store.manifest import write_manifest
from tests.report.browser import copied, opened
from tests.workflow.counted import Counted

pytestmark = pytest.mark.xdist_group("default-pick")

ACCURACY, SIZE = {"name": "accuracy", "goal": "max"}, {"name": "size", "scale": "log"}
# By name: accuracy and size. The knee is `small`.
MODELS = {
    "tiny": (0.58, 10),
    "small": (0.85, 40),
    "medium": (0.904, 153),
    "large": (0.93, 407),
    "bloated": (0.90, 900),
}
TRAIN = """
def evaluate(parameters, seed):
    accuracy, size, *more = {models}[parameters["model"]]
    result = dict(accuracy=accuracy, size=size, latency=more[0] if more else 1, recall=1, test_error=size / 1000)
    {edit}
    return result
"""
CLAIMS = r"loses nothing|(higher|better|the same) accuracy"


def study(path, models=MODELS, start=None, edit="", evaluations=10, **problem):
    folder = Counted(path, evaluations, methods=["sobol"])
    (path / "train.py").write_text(TRAIN.format(models=models, edit=edit))
    defaults = {"parameters": [{"name": "model", "choices": list(models)}], "objectives": [ACCURACY, SIZE]}
    folder.edit_problem(**defaults | {"start": [{"model": start}] if start else []} | problem)
    return finished(folder)


def finished(folder):
    folder.trains()
    score_and_compare(folder.results)
    write_manifest(folder.results)
    return folder


def restarted(folder, *configurations):
    folder.edit_problem(start=list(configurations))
    return finished(folder)


def pick(folder, *flags):
    answer = CliRunner().invoke(app, ["pick", str(folder.results), *flags])
    return json.loads(answer.stdout) if answer.exit_code == 0 else answer.stderr


def model(folder, *flags):
    return pick(folder, *flags)["parameters"]["model"]


def said(folder):
    return summary(Results(folder.results))


def page_of(folder):
    write_report(folder.results)
    return opened(folder.results / "report.html", 1280)


def test_a_lucky_score_is_no_gain_and_is_said_to_rest_on_one_measurement(tmp_path):
    folder = study(tmp_path, start="bloated")
    assert not re.search(CLAIMS, said(folder))
    answer = pick(folder)
    assert (answer["parameters"], answer["verdict"]) == ({"model": "medium"}, "unchecked")
    with page_of(folder) as page:
        texts = [answer["evidence"], said(folder), page.locator("#explorer .answer").inner_text()]
        page.get_by_label("Best by").select_option(label="accuracy")
        texts.append(page.locator("#selection").inner_text())
    for text in texts:
        assert "rests on one measurement" in text and "The start scored accuracy 0.9 and size 900." in text
    assert "its size is 5.9 times smaller" in answer["evidence"]
    assert not re.search(CLAIMS, (folder.results / "report.html").read_text())


def test_a_confirmed_score_is_set_beside_the_starts_on_the_same_seeds(tmp_path):
    unlucky = "result['accuracy'] += seed % 7 / 1e4 - 0.06 * (size == 900 and seed == 0)"
    folder = study(tmp_path, {"small": (0.854, 40), "start": (0.9, 900)}, "start", unlucky, confirm=3)
    assert model(folder) == "start" and not re.search(CLAIMS, said(folder))
    answer = pick(folder, "--best", "size")
    assert (answer["verdict"], answer["tests"][0]["mean"]) == ("unsure", pytest.approx(-0.046))
    assert "size 900 on the same seeds" in answer["evidence"] and "looks too poor" in answer["evidence"]


def test_confirmations_that_crash_are_counted_and_named(tmp_path):
    folder = study(tmp_path, start="bloated", confirm=3, edit="assert seed == 0, 'no such split'")
    answer = pick(folder)
    assert (answer["verdict"], len(answer["failed_checks"])) == ("unchecked", 15)
    assert re.search(
        "15 of 15 checks failed, on trials 1, 2, 3, 4 and 5, .*no such split.* This model is among them", said(folder)
    )


def test_a_model_that_crashes_on_one_seed_does_not_hold(tmp_path):
    noise = "result['accuracy'] += seed % 7 / 1e4"
    assert pick(study(tmp_path / "whole", start="bloated", confirm=4, edit=noise))["verdict"] == "holds"
    answer = pick(
        study(tmp_path / "flaky", start="bloated", confirm=4, edit=f"{noise}; assert seed * size != 153 * 100003")
    )
    assert (answer["parameters"], answer["verdict"], answer["seeds"]) == ({"model": "medium"}, "unsure", 3)


def test_confirming_code_that_ignores_its_seed_says_that_nothing_varied(tmp_path):
    answer = pick(study(tmp_path, start="bloated", confirm=3))
    assert answer["verdict"] == "unchecked" and answer["reason"].startswith("Nothing varied")
    assert not re.search("mean|deviation|interval", answer["evidence"])


def test_a_confirmed_test_error_is_the_mean_and_other_models_keep_theirs_hidden(tmp_path):
    edit = "result['accuracy'] += seed % 7 / 1e4; result['test_error'] += seed % 10 / 100"
    folder = study(tmp_path, start="bloated", confirm=3, edit=edit)
    answer = pick(folder)
    assert (answer["test_error"], answer["start"]["test_error"]) == pytest.approx((0.153 + 0.06, 0.9 + 0.06))
    assert "Its test error is 0.2130 as a mean of 3, and that of the start 0.9600." in said(folder)
    choices = Results(folder.results).choices
    assert choices["mean_test_error"].tolist() == pytest.approx(choices["objective_size"] / 1000 + 0.06)
    again = next(Results(folder.results).problems()).confirmations
    assert again.query("objective_size == 407")["detail_test_error"].isna().tolist() == [True] * 3


def test_a_limit_gives_the_cheapest_that_passed_confirmation(tmp_path):
    edit = "result['accuracy'] += seed % 7 / 1e4 + 0.052 * (size == 40 and seed == 0)"
    answer = pick(study(tmp_path, objectives=[ACCURACY | {"limit": 0.9}, SIZE], confirm=3, edit=edit))
    assert (answer["parameters"], answer["verdict"]) == ({"model": "medium"}, "holds")


def test_accuracy_as_a_later_objective_is_no_gain_either(tmp_path):
    assert not re.search(CLAIMS, said(study(tmp_path, start="bloated", objectives=[SIZE, ACCURACY])))


def test_a_start_that_no_trial_beats_is_the_pick(tmp_path):
    folder = study(tmp_path, start="large")
    assert model(folder) == "large"
    assert "the start, which no cheaper model matched, has accuracy 0.93" in said(folder)
    assert "It is the start itself." in pick(folder)["evidence"] and "Its test error is 0.4070." in said(folder)


def test_a_start_stays_the_pick_if_what_beat_it_was_luck(tmp_path):
    luck = "result['accuracy'] += 0.2 * (size == 153 and seed == 0)"
    folder = study(tmp_path, MODELS | {"bloated": (0.95, 900)}, "bloated", luck, confirm=2)
    assert model(folder) == "bloated"
    assert pick(folder)["seeds"] == 2


def test_a_model_that_only_equals_the_start_does_not_replace_it(tmp_path):
    folder = study(tmp_path, MODELS | {"twin": MODELS["large"]}, "twin")
    assert model(restarted(folder, {"model": "large"})) == "large"


def test_without_a_start_the_best_is_picked_and_the_other_rules_are_there_on_request(tmp_path):
    folder = study(tmp_path)
    assert model(folder) == "large"
    assert "Its test error is 0.4070." in said(folder)
    choices = Results(folder.results).choices.set_index("rule")["param_model"]
    with page_of(folder) as page:
        assert copied(page) == {"model": "large"}
        for rule, expected in choices.items():
            page.get_by_label("Best by").select_option(value=rule)
            assert copied(page)["model"] == model(folder, "--rule", rule) == expected != "large"


def test_a_limit_on_one_cost_gives_up_no_accuracy_for_another(tmp_path):
    models = {"a": (0.6, 10, 1), "b": (0.85, 20, 2), "c": (0.9, 400, 3), "d": (0.95, 900, 9)}
    folder = study(tmp_path, models, objectives=[ACCURACY, SIZE, {"name": "latency", "limit": 10}])
    assert (model(folder, "--limit", "latency=5"), model(folder)) == ("c", "d")
    assert model(folder, "--limit", "latency=5", "--rule", "knee") == "b"


def test_limits_on_every_objective_give_the_cheapest(tmp_path):
    assert model(study(tmp_path), "--limit", "accuracy=0.8", "--limit", "size=500") == "small"


def test_an_edited_start_is_the_baseline_though_it_was_a_design_point(tmp_path):
    folder = restarted(study(tmp_path, start="tiny"), {"model": "bloated"})
    assert folder.evaluations().set_index("param_model")["origin"]["bloated"] == "design"
    assert model(folder) == "medium"


def test_an_edited_start_is_the_baseline_though_the_log_has_an_earlier_one(tmp_path):
    models = {"old": (0.58, 100), "cheap": (0.616, 20), "new": (0.9, 900)}
    folder = study(tmp_path, models, "old", parameters=[{"name": "model", "choices": ["old", "cheap"]}])
    folder.edit_problem(parameters=[{"name": "model", "choices": list(models)}])
    assert model(restarted(folder, {"model": "new"})) == "new"


@pytest.mark.parametrize(
    "change",
    [
        {"start": [{"model": "large"}]},
        {"objectives": [ACCURACY | {"limit": 0.92}, SIZE]},
        {"constraints": [{"name": "test_error", "min": 0.2}]},
    ],
)
def test_the_study_files_pick_waits_for_a_run_once_its_aim_has_changed(tmp_path, monkeypatch, change):
    monkeypatch.chdir(tmp_path)
    folder = study(tmp_path, start="bloated")
    folder.edit_problem(**change)
    refusal = CliRunner().invoke(app, ["pick", "study.yaml"])
    assert refusal.exit_code == 1 and f"its {next(iter(change))} changed" in refusal.stderr
    assert model(folder) == "medium"
    finished(folder)
    assert json.loads(CliRunner().invoke(app, ["pick", "study.yaml"]).stdout)["parameters"] == {"model": "large"}


def test_a_start_from_the_history_is_measured_again_to_be_the_baseline(tmp_path):
    (tmp_path / "old.csv").write_text("model,accuracy,size\nbloated,0.92,900\n")
    folder = study(tmp_path, start="bloated", history="old.csv")
    assert model(folder) == "medium"
    assert "The start scored accuracy 0.9 and size 900." in said(folder)


@pytest.mark.parametrize("start", [None, "bloated"])
def test_a_row_of_the_history_is_picked_only_with_the_score_that_it_has_today(tmp_path, start):
    (tmp_path / "old.csv").write_text("model,accuracy,size\ntiny,0.99,10\nmedium,0.95,153\nlarge,0.94,407\n")
    folder = study(tmp_path, start=start, history="old.csv", evaluations=12)
    assert model(folder) == ("medium" if start else "large")
    assert model(folder, "--limit", "accuracy=0.9") == "medium"
    assert "It comes from the history, and was measured again." in said(folder)
    assert "0.99" not in (folder.results / "choices.csv").read_text() and not folder.trains()
    status = CliRunner().invoke(app, ["status", str(folder.results)]).stdout
    assert "accuracy 0.93" in status and "0.99" not in status


def test_rows_that_the_budget_cannot_measure_again_are_counted_and_never_picked(tmp_path):
    (tmp_path / "old.csv").write_text("model,accuracy,size\ntiny,0.58,10\nmedium,0.904,153\nlarge,0.93,407\n")
    folder = study(tmp_path, history="old.csv", evaluations=1)
    assert model(folder, "--limit", "accuracy=0.5") == "large" and len(folder.evaluations()) == 4
    assert "2 rows of the history may be better" in said(folder)
    folder.edit(budget={"evaluations": 5})
    assert model(finished(folder), "--limit", "accuracy=0.5") == "tiny" and "may be better" not in said(folder)


def test_the_first_start_is_the_baseline_though_the_second_was_tried_before_it(tmp_path):
    assert model(restarted(study(tmp_path, start="tiny"), {"model": "bloated"}, {"model": "tiny"})) == "medium"


def test_a_start_is_known_by_its_active_values_as_the_space_reads_them(tmp_path):
    parameters = [
        {"name": "model", "choices": ["tiny", "large"]},
        {"name": "share", "choices": [1, 1.0, None]},
        {"name": "rate", "low": 0.2, "high": 0.3, "step": 0.1},
        {"name": "depth", "choices": [1, 2], "when": {"model": "tiny"}},
    ]
    edit = "result['size'] += ['1', '1.0', 'None'].index(str(parameters['share'])) + 100 * parameters['rate']"
    folder = study(tmp_path, edit=edit, evaluations=18, parameters=parameters)
    for share, size in [(1.0, 438), (None, 439)]:
        restarted(folder, {"model": "large", "share": share, "rate": 0.1 + 0.2, "depth": 2})
        assert f"The start scored accuracy 0.93 and size {size}." in said(folder)


def test_a_start_that_the_budget_left_untried_is_not_replaced_by_the_old_one(tmp_path):
    folder = study(tmp_path, start="tiny", evaluations=4)
    tried = folder.evaluations().set_index("param_model")["objective_accuracy"]
    (untried,) = set(MODELS) - set(tried.index)
    assert model(restarted(folder, {"model": untried})) == tried.idxmax()
    assert "The start has not been evaluated" in pick(folder)["evidence"]
    folder.edit(budget={"evaluations": 5})
    assert "has not been evaluated" not in pick(finished(folder))["evidence"]


def test_a_start_that_failed_gives_the_best(tmp_path):
    folder = study(tmp_path, start="bloated", edit="assert size != 900")
    assert model(folder) == "large"
    assert "The start failed" in pick(folder)["evidence"]


def test_a_start_that_breaks_a_constraint_is_said_to_and_is_not_picked(tmp_path):
    constraints = [{"name": "recall", "min": 0.5}]
    folder = study(tmp_path, start="large", edit="result['recall'] = size != 407", constraints=constraints)
    assert model(folder) == "medium"
    assert "but breaks a constraint" in said(folder) and "0.026 worse in accuracy than the start" in said(folder)


CURVE = """
def evaluate(parameters, seed):
    for epoch in (1, 2, 3):
        yield dict(epoch=epoch, accuracy=parameters["x"] + epoch / 10, size=epoch + 10 * parameters["x"])
"""


def test_on_a_curve_the_baseline_is_the_starts_full_training(tmp_path):
    folder = Counted(tmp_path, methods=[{"use": "sobol", "stop": "asha"}])
    (tmp_path / "train.py").write_text(CURVE)
    parameters = [{"name": "x", "choices": [0.1, 0.2, 0.3, 0.6]}]
    folder.edit_problem(parameters=parameters, objectives=[ACCURACY, SIZE], curve={"name": "epoch", "max": 3})
    answer = pick(restarted(folder, {"x": 0.3}))
    assert (answer["parameters"], answer["step"]) == ({"x": 0.3}, 3)
    stopped = folder.evaluations().query("status == 'stopped'")["param_x"].iloc[0]
    answer = pick(restarted(folder, {"x": stopped}))
    assert answer["parameters"] == {"x": 0.6} and "The start was stopped early" in answer["evidence"]


@pytest.mark.parametrize("more", [{"confirm": 2}, {"start": "large"}])
def test_a_declared_limit_on_accuracy_gives_the_cheapest_within_it(tmp_path, more):
    models = MODELS | {"large": (0.95, 407), "bloated": (0.96, 900)}
    assert model(study(tmp_path, models, objectives=[ACCURACY | {"limit": 0.9}, SIZE], **more)) == "medium"


CLOSE = {"below": (0.99996, 10), "above": (0.999994, 21771.4)}


def test_a_limit_is_exact(tmp_path):
    folder = study(tmp_path, CLOSE)
    assert model(folder, "--limit", "accuracy=0.99999") == "above"
    assert model(folder, "--limit", "accuracy=0.99996") == "below"
    refusal = pick(folder, "--limit", "accuracy=0.999992", "--limit", "size=21771")
    assert "accuracy 0.999994 and size 21771.4, which misses size by 0.4" in refusal
    assert "accuracy 0.99996 and size 10, which misses accuracy by 3.2e-05" in refusal


def test_a_limit_on_the_page_is_exact_and_values_are_shown_on_their_side_of_it(tmp_path):
    with page_of(study(tmp_path, CLOSE)) as page:
        page.get_by_label("accuracy at least").fill("0.999992")
        assert copied(page) == {"model": "above"}
        assert "accuracy 0.999994 and size 21771." in page.locator("#answer").inner_text()
        page.get_by_label("size at most").fill("21771")
        assert "size 21771.4: misses size by 0.4" in page.locator("#nearest").inner_text()
        assert page.locator("#trade-offs .figure").all_text_contents() == ["0.999994", "21771.4", "0.99996", "10"]


def test_a_studys_own_bounds_are_not_blurred_by_rounding(tmp_path):
    objectives, constraints = [ACCURACY | {"limit": 0.9000001}, SIZE], [{"name": "recall", "min": 0.80002}]
    edit = "result['recall'] = 0.80004"
    text = said(
        study(tmp_path, {"a": (0.90002, 1), "b": (0, 2)}, None, edit, objectives=objectives, constraints=constraints)
    )
    assert "accuracy 0.90002 " in text and "below 0.9000001 " in text and "recall 0.80004" in text
