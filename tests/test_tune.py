"""`mobobench.tune`, as a script or a notebook calls it."""

import importlib
import json
import os
import pty
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest

from mobobench import tune
from mobobench.api.fingerprint import Fingerprint
from mobobench.core.errors import InputError
from mobobench.report.pick import pick
from mobobench.store.folder import Results
from tests.manual import blocks

PARAMETERS = [{"name": "x", "low": 0, "high": 1}]
OBJECTIVES = [{"name": "accuracy", "goal": "max"}, {"name": "size", "scale": "log"}]
TOLERANT = [OBJECTIVES[0] | {"tolerance": 0.01}, OBJECTIVES[1]]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name in ("project", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    Path("calls").touch()


def model(top=0.9, then=lambda x: 0.0):
    """A closure, which no worker can import."""

    def evaluate(parameters, seed):
        x = parameters["x"]
        with Path("calls").open("a") as file:
            print(json.dumps([x, seed]), file=file)
        noise = random.Random(f"{seed} {x}").gauss(0, 0.002)
        return {"accuracy": top - 0.2 * (1 - x) ** 4 + noise + then(x), "size": 100**x}

    return evaluate


def calls():
    return Path("calls").read_text().splitlines()


def trains(evaluate, parameters=PARAMETERS, evaluations=4, **keys):
    """How many calls a search in the folder `kept` takes, and its result."""
    before = len(calls())
    result = tune(evaluate, parameters, OBJECTIVES, evaluations=evaluations, folder="kept", **keys)
    return len(calls()) - before, result


def left_behind():
    return list(Path(tempfile.gettempdir()).iterdir())


@pytest.mark.parametrize("workers", [1, 3])
def test_one_call_finds_a_cheaper_model_and_checks_it_within_the_budget(workers, capfd):
    result = tune(model(), PARAMETERS, TOLERANT, start={"x": 1.0}, evaluations=40, workers=workers)
    x = result.pick.parameters["x"]
    assert result.pick.verdict == "holds" and 0.2 * (1 - x) ** 4 < 0.01 and x < 0.8
    assert result.pick.objectives["size"] == pytest.approx(100**x)
    assert 37 <= len(result.trials) + len(result.checks) == len(set(calls())) == len(calls()) <= 40
    assert result.trials["origin"][0] == "start" and result.front["objective_accuracy"].is_monotonic_decreasing
    (row,) = result.front[result.front["param_x"] == x].itertuples()
    assert (row.objective_accuracy, row.verdict) == (result.pick.objectives["accuracy"], "holds")
    assert result.pick.evidence in repr(result)
    output = capfd.readouterr()
    assert not output.out and "done" not in output.err
    assert left_behind() == [] and [path.name for path in Path().iterdir()] == ["calls"]


def test_code_that_ignores_its_seed_is_unchecked():
    result = tune(lambda p, seed: {"accuracy": min(p["x"], 0.5), "size": 1 + p["x"]}, PARAMETERS, TOLERANT,
                  start=[{"x": 1}], evaluations=16)  # fmt: skip
    assert (result.pick.verdict, len(result.trials), len(result.checks)) == ("unchecked", 15, 1)
    assert "seed" in result.pick.evidence


@pytest.mark.slow
def test_the_report_and_the_command_name_the_same_pick():
    result = tune(model(), PARAMETERS, TOLERANT, start={"x": 1.0}, evaluations=30, level=0.1)
    page = result.report("out")
    answer = pick(Results(Path("out")), None, [], None, None)
    assert (answer["parameters"], answer["evidence"]) == (result.pick.parameters, result.pick.evidence)
    assert repr(answer["parameters"]["x"]) in page.read_text() and Results(Path("out")).study.level == 0.1
    assert result.report("out") == page


def test_constraints_rules_tuples_and_the_trials_own_folder():
    def evaluate(parameters, seed, folder):
        (folder / "model").write_text(repr(parameters))
        return {"accuracy": parameters["x"], "size": sum(parameters["layers"]), "memory": 10 * parameters["x"]}

    parameters = [*PARAMETERS, {"name": "layers", "choices": [(8,), (8, 4)]}]
    keys = {"constraints": [{"name": "memory", "max": 6}], "require": "x > 0.2"}
    result = tune(evaluate, parameters, OBJECTIVES, evaluations=10, **keys)
    assert result.trials["param_x"].min() > 0.2 and result.pick.as_dict()["constraints"]["memory"] <= 6
    assert Path(result.pick.as_dict()["folder"], "model").read_text() == repr(result.pick.parameters)


def test_a_curve_names_its_step():
    def evaluate(parameters, seed):
        for epoch in range(1, 5):
            yield {"epoch": epoch, "accuracy": parameters["x"] - (epoch - 3) ** 2, "size": epoch}

    result = tune(evaluate, PARAMETERS, OBJECTIVES, evaluations=3, curve={"name": "epoch", "max": 4})
    assert result.pick.as_dict()["step"] == 3


def test_failures_are_recorded_counted_and_retried_on_request(capfd):
    def faults(x):
        if x > 0.5 and not os.access("mended", os.F_OK):
            [lambda: 1 / 0, lambda: os._exit(3), lambda: time.sleep(60), lambda: None][min(3, int(x * 10) - 6)]()
        return 0.0

    start = [{"x": x} for x in (0.1, 0.65, 0.75, 0.85)]
    _, result = trains(model(then=faults), start=start, timeout=1, aim="front")
    assert result.failed == 3 and "3 of 4 evaluations failed. The first: ZeroDivisionError" in capfd.readouterr().err
    assert result.trials["reason"].tolist()[2:] == ["it exited with status 3", "it timed out after 1 s"]
    Path("mended").touch()
    count, result = trains(model(then=faults), start=start, timeout=1, aim="front", retry_failed=True)
    assert (count, result.failed) == (3, 0)


def test_a_function_that_always_fails_says_why():
    with pytest.raises(InputError, match=r"All 2 evaluations .* failed.*'size' is missing"):
        tune(lambda parameters, seed: {"accuracy": 1}, PARAMETERS, OBJECTIVES, budget={"initial": 2})
    assert left_behind() == []


def test_a_search_with_no_model_within_the_limits_still_returns():
    result = tune(model(), PARAMETERS, [OBJECTIVES[0], {"name": "size", "limit": 0.5}], evaluations=3)
    assert len(result.trials) == 3 and result.front.empty and "no trial meets the limits" in repr(result)
    with pytest.raises(InputError, match="no trial meets the limits"):
        _ = result.pick


def test_the_same_call_trains_nothing_and_a_larger_budget_the_difference():
    assert [trains(model(), evaluations=count)[0] for count in (4, 4, 6)] == [4, 0, 2]


@pytest.mark.parametrize("changed", [model(top=0.5), model(then=lambda x: -0.4)], ids=["a value", "the code"])
def test_another_function_starts_afresh_and_the_first_finds_its_log_again(changed, capfd):
    trains(model())
    count, result = trains(changed)
    assert count == len(result.trials) == 4 and result.pick.objectives["accuracy"] < 0.6
    notice = capfd.readouterr().err
    assert ("since 'top' changed" in notice or "since 'then' changed" in notice) and "version='auto-1'" in notice
    assert trains(model())[0] == trains(changed, version="auto-1")[0] == 0


def test_a_data_file_or_a_variable_that_changes_starts_afresh(monkeypatch):
    evaluate = model(then=lambda x: float(Path("data.txt").read_text()) + float(os.environ["SHIFT"]))
    for data, shift, expected in [("0", "0", 4), ("0", "0", 0), ("-0.5", "0", 4), ("-0.5", "1", 4)]:
        Path("data.txt").write_text(data)
        monkeypatch.setenv("SHIFT", shift)
        assert trains(evaluate)[0] == expected


@pytest.mark.parametrize("by_value", [False, True])
def test_an_edited_module_starts_afresh(by_value, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for shift, expected in [("0", 4), ("0  # A comment.", 0), ("-0.5", 4)]:
        Path("shifting.py").write_text(f"def shift(x):\n    return {shift}\n")
        module = importlib.import_module("shifting")
        if by_value:
            cloudpickle.register_pickle_by_value(module)
        assert trains(model(then=module.shift))[0] == expected
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)
        del sys.modules["shifting"]


def test_a_file_elsewhere_that_another_program_reads_is_watched(tmp_path):
    data = tmp_path / "data.csv"
    evaluate = model(then=lambda x: float(subprocess.check_output(["cat", data])))
    data.write_text("0")
    trains(evaluate)
    data.write_text("-0.5")
    assert trains(evaluate)[1].trials["objective_accuracy"].max() < 0.5


def test_where_it_cannot_tell_it_stops_and_names_both_ways_on():
    def holding(seed):
        generator = random.Random(seed)
        return model(then=lambda x: 0.0 * generator.random())

    trains(holding(0))
    with pytest.raises(InputError, match=r"'generator' changed.*keep=True.*fresh=True"):
        trains(holding(1))
    assert (len(calls()), trains(holding(1), keep=True)[0], trains(holding(1))[0]) == (4, 0, 0)
    assert trains(holding(2), fresh=True)[0] == 4


def test_a_wider_space_keeps_all_and_no_model_outside_a_narrower_one_is_picked_unasked():
    trains(model())
    assert trains(model(), [PARAMETERS[0] | {"high": 2}])[0] == 0
    narrow = [PARAMETERS[0] | {"high": 0.3}]
    with pytest.raises(InputError, match=r"outside today's parameters.*keep=True.*fresh=True"):
        trains(model(), narrow)
    assert trains(model(), narrow, fresh=True)[1].pick.parameters["x"] <= 0.3
    assert trains(model(), [*narrow, {"name": "y", "choices": [1, 2]}])[0] == 4


def ctrl_c_in_call(number):
    parent = os.getpid()

    def interrupt(x):
        if len(Path("calls").read_text().splitlines()) == number:
            time.sleep(0.3)  # Python may overlook a signal that comes just as it begins to wait.
            os.kill(parent, signal.SIGINT)
            time.sleep(60)
        return 0.0

    return interrupt


def test_ctrl_c_returns_what_was_found_and_the_same_call_goes_on(capfd):
    search = partial(tune, model(then=ctrl_c_in_call(4)), PARAMETERS, OBJECTIVES, evaluations=6)
    result = search()
    assert not result.is_finished and len(result.trials) == 3 and "interrupted" in repr(result)
    (folder,) = left_behind()
    assert f"kept in {folder}. Repeat the call" in capfd.readouterr().err
    resumed = search(workers=2)
    assert resumed.is_finished and len(resumed.trials) == len(set(calls())) == len(calls()) - 1 == 6
    assert "Going on from 3 evaluations" in capfd.readouterr().err and left_behind() == []


def test_no_other_call_takes_up_an_interrupted_one_and_a_folder_that_was_named_stays():
    interrupt = ctrl_c_in_call(4)
    search = partial(tune, parameters=PARAMETERS, objectives=OBJECTIVES, evaluations=4)
    search(model(then=interrupt))
    (folder,) = left_behind()
    search(model(top=0.5, then=interrupt)), search(model(then=interrupt), seed=1)
    assert len(calls()) == 12 and left_behind() == [folder] and len(list(folder.glob("journal/model/*"))) == 1
    search(model(then=interrupt), folder=folder), search(model(then=interrupt))
    assert len(calls()) == 12 + 1 + 4 and left_behind() == [folder]


def test_data_that_was_edited_after_ctrl_c_is_noticed_without_a_folder():
    interrupt = ctrl_c_in_call(3)
    evaluate = model(then=lambda x: interrupt(x) + float(subprocess.check_output(["cat", "data.csv"])))
    Path("data.csv").write_text("0")
    tune(evaluate, PARAMETERS, OBJECTIVES, evaluations=4)
    Path("data.csv").write_text("-0.5")
    assert tune(evaluate, PARAMETERS, OBJECTIVES, evaluations=4).trials["objective_accuracy"].max() < 0.5


def test_a_check_that_was_interrupted_gives_no_verdict_until_it_has_ended():
    interrupt = ctrl_c_in_call(35)
    search = partial(tune, model(then=interrupt), PARAMETERS, TOLERANT, start={"x": 1}, evaluations=40, folder="kept")
    result = search()
    assert len(result.checks) >= 6 and result.pick.verdict == "unchecked" and "has not ended" in result.pick.evidence
    assert search().pick.verdict == "holds" and len(calls()) == len(set(calls())) + 1


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"evaluate": "train.py"}, "evaluate is a str"),
        ({"evaluate": lambda parameters: {}}, r"evaluate\(parameters, seed\), which fails: too many"),
        ({"evaluate": partial(lambda p, s, lock: {}, lock=threading.Lock())}, "cannot be sent to a worker.*lock"),
        ({"worker": 2}, "unknown argument 'worker'. Did you mean 'workers'"),
        ({"workers": 0}, "^workers: 0 is not valid"),
        ({"evaluations": 0}, "^evaluations: 0 is not valid"),
        ({"seed": -1}, "^seed: -1 is not valid"),
        ({"level": 0.95}, "^level: 0.95 is not valid"),
        ({"method": "ocam"}, "^unknown method 'ocam'. Did you mean 'occam'"),
        ({"method": {"use": "ucb", "sweep": {"kappa": [1, 2]}}}, "one method"),
        ({"start": {"x": 2}}, "^start: "),
        ({"parameters": {"x": (0, 1)}}, "^parameters: "),
        ({"objectives": TOLERANT, "evaluations": 8}, "^8 evaluations are too few"),
        ({"objectives": [TOLERANT[0]]}, "^every objective has a tolerance"),
        ({"objectives": [TOLERANT[0] | {"tolerance": -1}, "size"]}, "0 or more"),
        ({"requirements": ["numpy"]}, "use a study"),
        ({"on": "cluster"}, "needs a folder"),
        ({"keep": True, "fresh": True}, "contradict"),
        ({"folder": "calls"}, "is a file"),
    ],
)
def test_bad_input_gets_one_message_before_any_evaluation(given, expected):
    with pytest.raises(InputError, match=expected) as raised:
        tune(**{"evaluate": model(), "parameters": PARAMETERS, "objectives": OBJECTIVES} | given)
    assert "\n" not in str(raised.value) and calls() == left_behind() == []


SCRIPT = f"""
import dataclasses, pickle, sys, time
import mobobench

@dataclasses.dataclass
class Model:
    x: float

    def score(self):
        return self.x if "a" in {{"a", "b", "c"}} else 0

WORDS = {{"one", "two", "three"}}

def evaluate(parameters, seed):
    with open("calls", "a") as file:
        print(parameters, file=file)
    time.sleep(PAUSE)
    model = Model(parameters["x"])
    if model.x > 0.75:
        raise ValueError("too large")
    return {{"accuracy": model.score() + len(WORDS), "size": len(pickle.dumps(model))}}

PAUSE = 0
result = mobobench.tune(evaluate, {PARAMETERS}, {OBJECTIVES}, evaluations=4, folder="kept")
print(result.failed, len(result.front), sorted({{"torch", "snakemake", "optuna"}} & set(sys.modules)))
"""


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=120)


@pytest.mark.slow
def test_a_script_goes_on_after_edits_that_change_no_score_and_so_does_its_code_in_a_cell():
    Path("script.py").write_text(SCRIPT)
    assert python("script.py").stdout == "1 1 []\n"
    Path("script.py").write_text(
        SCRIPT.replace("evaluations=4", "evaluations=5").replace("    model =", "    # A.\n    model =")
    )
    assert "afresh" not in python("script.py").stderr and len(calls()) == 5
    assert python("-c", SCRIPT).returncode == 0 and len(calls()) == 5


@pytest.mark.slow
def test_a_module_that_tunes_as_it_is_imported_starts_no_chain_of_workers():
    Path("module.py").write_text(SCRIPT.replace("evaluations=4", "evaluations=1"))
    assert 'under `if __name__ == "__main__":`' in python("-c", "import module").stderr.splitlines()[-1]


@pytest.mark.slow
def test_a_terminal_shows_progress():
    ours, theirs = pty.openpty()
    code, shown = SCRIPT.replace("PAUSE = 0", "PAUSE = 0.6"), b""
    with subprocess.Popen([sys.executable, "-c", code], stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while text := terminal.read(1000):
                shown += text
    assert b"0 done, 0 failed, 4 left" in shown and b"about" in shown


def digests(value):
    found = Fingerprint(lambda: value)
    return found.digests["value"], "value" in found.opaque


def frame():
    return pd.DataFrame({"a": np.arange(2000.0), "b": ["x", "y"] * 1000, "c": pd.Categorical([1, 2] * 1000)})


def test_data_counts_by_its_values_and_not_by_how_it_lies_in_memory():
    pieced, edited, array = frame()[["a"]].assign(b=frame()["b"], c=frame()["c"]), frame(), np.eye(100, 50)
    edited.loc[1000, "a"] += 1e-9
    assert digests(pieced) == digests(frame()) and not digests(pieced)[1]
    assert digests(np.asfortranarray(array)) == digests(array)
    others = [frame(), edited, frame().rename(columns={"a": "A"}), frame()[::-1], array, array.reshape(50, 100)]
    others += [array.astype("f4"), array[:, 0], 1, 1.0, True, [1], (1,), {"a": 1}, {"a": 2}, abs, round, np.sin, np.cos]
    assert len(set(map(digests, others))) == len(others)


def test_a_fitted_model_and_a_cycle_have_a_fingerprint():
    from sklearn.tree import DecisionTreeRegressor

    x, cycle = np.arange(20.0)[:, None], []
    cycle.append(cycle)
    one, again, other = (digests([DecisionTreeRegressor().fit(x, x**power), cycle]) for power in (2, 2, 3))
    assert one == again != other


@pytest.mark.slow
def test_the_manuals_call(capsys):
    names = {}
    exec(blocks("docs/own-model.md", "python")[0].code, names)
    result = names["result"]
    assert result.pick.verdict != "unchecked" and result.pick.evidence in capsys.readouterr().out
    assert result.pick.objectives["nodes"] < 0.7 * result.trials["objective_nodes"][0]
    assert Path("out/report.html").exists()
