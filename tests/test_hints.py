"""Reading earlier searches, and what a search makes of them."""

import json
import pickle
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from mobobench import Optimizer
from mobobench.core.errors import InputError
from mobobench.tuner.earlier import reading

X, Y = ({"name": name, "low": 0, "high": 1} for name in "xy")
OBJECTIVES = [{"name": "error", "tolerance": 0.01}, {"name": "size", "scale": "log"}]
START = {"x": 1.0, "y": 0.7}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def model(p, floor=0.1):
    """Within 0.01 of the start, the least size is 100 ** 0.5 = 10."""
    return {"error": floor + 0.16 * (1 - p["x"]) ** 4 + (p.get("y", 0.7) - 0.7) ** 2, "size": 100 ** p["x"]}


def run(count, evaluate=model, parameters=(X, Y), objectives=OBJECTIVES, **keys):
    optimizer = Optimizer(parameters, objectives, **{"start": START, "evaluations": 30} | keys)
    for _ in range(count):
        batch = optimizer.ask()
        optimizer.tell(batch, [evaluate(p) for p in batch])
    return optimizer


def hints(place, parameters=(X, Y), objectives=OBJECTIVES, **keys):
    return Optimizer(parameters, objectives, learn_from=place, **keys)._optimizer.task.hints


def configurations(optimizer):
    return [trial.configuration for trial in optimizer.trials()]


def write_table(name="old.csv", evaluate=model, count=60):
    points = [dict(zip("xy", row, strict=True)) for row in np.random.default_rng(0).random((count, 2)).tolist()]
    pd.DataFrame([p | evaluate(p) for p in [START, *points]]).to_csv(name, index=False)


def test_old_scores_say_where_to_look_and_never_count():
    write_table(evaluate=lambda p: model(p, floor=0.05) | {"size": 100 ** p["x"] / 1000})  # All look far better.
    hinted, plain = run(6, learn_from="old.csv"), run(6)
    assert hinted.pick().objectives["size"] < 11 < plain.pick().objectives["size"]
    assert len(hinted.trials()) == 6 and "design" not in {trial.origin for trial in hinted.trials()}
    assert all(values == model(configuration) for configuration, values in hinted.front())


def test_misleading_hints_are_overcome():
    write_table(evaluate=lambda p: {"error": 1 - model(p)["error"], "size": 100 / model(p)["size"]})
    assert run(25, learn_from="old.csv").pick().objectives["size"] < 11


@pytest.mark.parametrize("aim", ["cheapest", "front"])
@pytest.mark.parametrize("rows", ["0.5,0.5,0.2,3", "0.5,0.5,0.2,3\n0.1,0.9,0.2,3"], ids=["one", "all alike"])
def test_hints_that_set_no_models_apart(rows, aim):
    Path("old.csv").write_text(f"x,y,error,size\n{rows}\n")
    assert run(6, aim=aim, learn_from="old.csv").trials()[-1].origin == "method"


@pytest.mark.parametrize("method", ["occam", "random"])
def test_a_search_for_the_front_begins_with_the_old_one(method):
    write_table()
    old = pd.read_csv("old.csv")
    trials = run(7, method=method, start=(), aim="front", learn_from=Path("old.csv")).trials()
    tried = pd.DataFrame([trial.values for trial in trials if trial.origin == "hint"])
    assert (tried["error"].min(), tried["size"].min()) == (old["error"].min(), old["size"].min())
    assert not any(((old["error"] < error) & (old["size"] < size)).any() for error, size in tried.to_numpy())


def test_a_stored_search_goes_on_the_same_way_when_its_hints_have_vanished():
    write_table()
    unbroken = run(9, learn_from=["old.csv"])
    assert pickle.loads(pickle.dumps(run(6, learn_from="old.csv"))).ask() == configurations(unbroken)[6:7]
    run(3, learn_from=["old.csv"], storage="new.jsonl")
    Path("old.csv").unlink()
    assert configurations(run(6, learn_from=["old.csv"], storage="new.jsonl")) == configurations(unbroken)
    Path("new.jsonl").unlink()
    with pytest.raises(InputError, match=r"old\.csv: there is no such file"):
        run(0, learn_from=["old.csv"], storage="new.jsonl")


def test_a_log_and_its_report_give_the_same_hints(monkeypatch):
    kind = {"name": "kind", "choices": [None, 1, 1.5, "auto", [64, 32], float("inf")]}
    parameters = [X, Y | {"when": {"kind": [None, 1, "auto"]}}, kind]
    old = run(12, parameters=parameters, start=(), method="random", storage="old")
    monkeypatch.setattr("mobobench.workflow.own_loop.write_report", lambda folder: None)
    old.report("report")
    expected = [(trial.configuration, trial.values) for trial in old.trials()]
    for place in ("old", "report", "report/model", "report/evaluations/model.parquet"):
        assert [(hint.configuration, hint.values) for hint in hints(place, parameters)] == expected


def test_held_parameters_stay_held():
    write_table()
    grid = [parameter | {"step": 0.1} for parameter in (X, Y)]
    optimizer = run(4, parameters=grid, learn_from="old.csv")
    assert [p["y"] for p in optimizer.ask(2, fixed={"y": 0.2})] == [0.2, 0.2]


def test_results_of_format_1():
    with tarfile.open(Path(__file__).with_name("released") / "folder.tar.xz") as archive:
        archive.extractall(filter="data")
    first, *_ = hints("results/study", [X, {"name": "depth", "choices": [None, *range(20)]}], ["score", "size"])
    assert first.configuration == {"x": 0.5, "depth": None}
    assert first.values == pytest.approx({"score": 0.9275, "size": 24})


def test_a_changed_space():
    Path("old.csv").write_text("x,gone,error,size\n0.23,a,0.3,1\n0.9,b,0.2,2\n0.5,c,0.1,3\n0.8,c,0.1,3\n")
    parameters = [{"name": "x", "low": 0, "high": 0.6, "step": 0.1}, Y]
    with pytest.warns(UserWarning) as caught:
        found = hints("old.csv", parameters, start={"x": 0.6, "y": 0.7})
    assert [hint.configuration for hint in found] == [{"x": 0.2, "y": 0.7}, {"x": 0.5, "y": 0.7}]
    message = str(caught[0].message)
    assert all(part in message for part in ("old.csv", "nothing of 'y'", "2 of 4 rows (3, 5)", "not 0.9"))


def test_an_export_of_optuna_with_one_objective():
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(lambda trial: model({name: trial.suggest_float(name, 0, 1) for name in "xy"})["error"], 30)
    study.tell(study.ask(), state=optuna.trial.TrialState.FAIL)
    study.trials_dataframe().to_csv("optuna.csv")
    with pytest.warns(UserWarning, match="'value' is taken for 'error'.*nothing of 'size'"):
        optimizer = run(8, learn_from="optuna.csv")
    assert study.best_params in configurations(optimizer)
    assert {trial.origin for trial in optimizer.trials()} == {"start", "hint", "method"}


@pytest.mark.filterwarnings("ignore:learn_from")
@pytest.mark.parametrize(
    "scoring, objective",
    [("accuracy", {"goal": "max"}), ("accuracy", {"scale": "log"}), ("neg_mean_squared_error", {"scale": "log"})],
)
def test_the_best_of_cv_results_comes_first(scoring, objective):
    depths = [1, 2, None]
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": depths}, scoring=scoring)
    pd.DataFrame(search.fit(*load_iris(return_X_y=True)).cv_results_).to_csv("cv.csv")
    optimizer = Optimizer([{"name": "max_depth", "choices": depths}], [{"name": "a"} | objective], learn_from="cv.csv")
    assert optimizer.ask() == [search.best_params_] == [{"max_depth": None}]


def test_each_of_several_searches_gets_its_turn_and_a_long_one_keeps_its_best(monkeypatch):
    monkeypatch.setattr(reading, "MAX_HINTS", 10)
    write_table("a.csv")
    write_table("b.csv", lambda p: model({"x": p["x"], "y": 1 - p["y"]}))
    optimizer = run(7, objectives=["error"], start=(), learn_from=["a.csv", "b.csv"])
    tables = [pd.read_csv(name) for name in ("a.csv", "b.csv")]
    assert configurations(optimizer)[:2] == [dict(old.loc[old["error"].idxmin(), ["x", "y"]]) for old in tables]
    assert len(optimizer._optimizer.task.hints) == 20


def test_the_first_hints_of_many_searches_span_the_front():
    for name in "abcd":
        rows = [{"x": x, "y": 0.7 + ord(name) / 1e4} for x in np.linspace(0, 1, 10)]
        pd.DataFrame([row | model(row) for row in rows]).to_csv(f"{name}.csv", index=False)
    first = configurations(run(4, start=[], aim="front", learn_from=[f"{name}.csv" for name in "abcd"]))
    assert sorted(round(3 * one["x"]) for one in first) == [0, 1, 2, 3]


def test_hints_on_a_curve(monkeypatch):
    def train(count, **keys):
        optimizer = Optimizer([X, Y], OBJECTIVES, start=START, curve={"name": "epoch", "max": 6}, **keys)
        for _ in range(count):
            (p,) = optimizer.ask()
            for epoch in range(1, 7):
                result = {"epoch": epoch, "error": model(p, 0.1 / epoch)["error"], "size": epoch * model(p)["size"]}
                if optimizer.should_stop(p, result):
                    break
        return optimizer

    monkeypatch.setattr("mobobench.workflow.own_loop.write_report", lambda folder: None)
    train(8, storage="old").report("report")
    found = hints("old", curve={"name": "epoch", "max": 6})
    assert found == hints("report", curve={"name": "epoch", "max": 6})
    assert [hint.step for hint in found if hint.configuration == START] == [1, 2, 4, 6]
    assert [replace(hint, step=6) for hint in hints("report")] == [hint for hint in found if hint.step == 6]
    assert train(7, learn_from="old").trials()[-1].origin == "method"


@pytest.mark.parametrize(
    "content, message",
    [
        (None, "there is no such file or folder"),
        ("", "it is empty"),
        ("x,y,error,size\n", "it has no rows"),
        ("a,b\n1,2\n", "it has none of today's parameters: x, y"),
        ("a,error\n1,2\n", "it has none of today's parameters: x, y"),
        ("x,loss\n1,2\n", "it has none of today's objectives: error, size"),
        ("x,error,state\n1,2,FAIL\n", "it holds no finished evaluation"),
        ("x,error,size\n1,,2\n", "it holds no finished evaluation"),
        ("x,error\n1,much\n", "'much' in row 2"),
        (json.dumps({"mobobench_trials": 2, "objectives": ["error"]}), "it holds no finished evaluation"),
        (Path.mkdir, "this folder holds no results"),
    ],
)
def test_a_useless_file_is_named(content, message):
    if callable(content):
        content(Path("old"))
    elif content is not None:
        Path("old").write_text(content)
    with pytest.raises(InputError, match=f"^learn_from: old: {message}"):
        hints("old")
