"""The callbacks of `mobobench.tune`."""

import importlib.util
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from mobobench import tune
from mobobench.core.errors import InputError
from mobobench.store.sources import watch
from tests.test_tune import OBJECTIVES, PARAMETERS, TOLERANT, calls, model, project, trains  # noqa: F401


def test_they_hear_of_each_evaluation_once_as_the_result_has_it(capfd):
    heard, parameters = [], [*PARAMETERS, {"name": "layers", "choices": [(8,), (8, 4)]}]
    callbacks = [lambda seen: seen.values.clear(), heard.append, lambda seen: print("heard")]
    evaluate, start = model(then=lambda x: 0 / (x > 0.2)), [{"x": x, "layers": (8,)} for x in (1.0, 0.1)]
    result = tune(evaluate, parameters, TOLERANT, start=start, evaluations=24, workers=2, seed=3, callbacks=callbacks)
    trials = sorted((seen for seen in heard if not seen.is_check), key=lambda seen: seen.trial)
    assert [(seen.trial, seen.parameters["x"], seen.origin, seen.status) for seen in trials] == sorted(
        result.trials[["evaluation", "param_x", "origin", "status"]].itertuples(index=False, name=None)
    )
    checks = sorted((seen.trial, seen.values["accuracy"]) for seen in heard if seen.is_check)
    assert checks and checks == sorted(result.checks[["evaluation", "objective_accuracy"]].itertuples(index=False))
    assert sorted(str([seen.parameters["x"], seen.seed]) for seen in heard) == sorted(calls())
    assert {type(seen.parameters["layers"]) for seen in heard} == {tuple}
    assert {seen.reason[:17] for seen in heard if seen.status == "failed"} == {"ZeroDivisionError"}
    assert capfd.readouterr().out == "heard\n" * len(calls())


def test_one_that_raises_loses_no_evaluation_and_is_shown_once(capfd):
    def broken(evaluation):
        raise ConnectionError("the server is down")

    heard = []
    count, result = trains(model(), callbacks=[broken, heard.append], workers=2)
    assert count == len(result.trials) == len(heard) == 4 and not result.failed
    shown = capfd.readouterr().err
    assert shown.count("ConnectionError: the server") == 1 and "broken failed on 4 evaluations" in shown


def test_neither_another_callback_nor_the_files_that_it_writes_are_a_changed_program():
    def log(evaluation):
        with Path("log.csv").open("a") as file:
            print(evaluation.trial, file=file)
        Path(f"runs/{evaluation.trial}.json").write_text("{}")

    Path("runs").mkdir()
    for name in ("log.csv", "runs/0.json"):
        Path(name).touch()
    trains(model(), callbacks=[lambda evaluation: None])
    assert [trains(model(), evaluations=count, callbacks=[log])[0] for count in (8, 9)] == [4, 1]
    assert Path("log.csv").read_text().split() == ["5", "6", "7", "8", "9"]


@pytest.mark.parametrize(
    "read", [lambda: Path("DATA.TXT".lower()).read_text(), lambda: subprocess.check_output(["cat", "data.txt"])]
)
@pytest.mark.parametrize("is_slow_to_look", [False, True])
def test_one_that_rewrites_the_functions_data_is_not_excused(read, is_slow_to_look, monkeypatch):
    if is_slow_to_look:  # As in a large folder, where evaluations begin between two looks.
        monkeypatch.setattr(watch, "_QUICK_SECONDS", 0)
        monkeypatch.setattr(watch, "_PAUSE_FACTOR", 1e6)

    def rewrite(evaluation):
        if evaluation.trial == 3:
            Path("data.txt").write_text("1")

    Path("data.txt").write_text("0")
    with pytest.raises(InputError, match=r"data\.txt was edited"):
        trains(model(then=lambda x: float(read())), evaluations=6, callbacks=[rewrite])


@pytest.mark.parametrize(
    ("given", "expected"),
    [([3], "callbacks has 3"), ([lambda study, trial: None], r"<lambda>\(evaluation\), which fails")],
)
def test_a_bad_one_gets_one_message_before_any_evaluation(given, expected):
    with pytest.raises(InputError, match=expected):
        tune(model(), PARAMETERS, OBJECTIVES, callbacks=given)
    assert calls() == []


@pytest.mark.slow
def test_the_mlflow_example():
    if not all(map(importlib.util.find_spec, ["mlflow", "sqlalchemy", "alembic"])):
        pytest.skip("needs MLflow and its local store")
    script = Path(__file__).parents[1] / "examples/tracking.py"
    private = os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true"}
    done = subprocess.run([sys.executable, script], env=private, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and "callback" not in done.stderr and "Repeating" not in done.stderr, done.stderr
    with closing(sqlite3.connect("mlflow.db")) as store:
        origins = [value for (value,) in store.execute("select value from tags where key = 'origin'")]
        (scores,) = store.execute("select count(*) from metrics where key = 'accuracy'").fetchone()
    assert 27 <= len(origins) == scores <= 30 and {"start", "method", "check"} <= set(origins)
