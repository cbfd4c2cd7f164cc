"""Functions and commands, in real processes."""

import itertools
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import psutil
import pytest

from mobobench.core.budget import BudgetSettings
from mobobench.core.errors import InputError
from mobobench.core.trial import Trial
from mobobench.execution.guard import optimize_live
from mobobench.execution.live import LiveEvaluator
from mobobench.execution.run_folder import RunFolder
from mobobench.methods.registry import METHODS
from mobobench.problems.registry import PROBLEMS
from mobobench.study.file import load_study
from mobobench.study.study import Study
from mobobench.tuner.checking.confirmation import Measurements
from mobobench.tuner.log import TrialFile
from mobobench.tuner.search import TrialOptimizer
from tests.processes import still_running
from tests.requirements import missing

X = [{"name": "x", "low": 0, "high": 20, "type": "int"}]
SHAKY = """
    import ctypes, json, os, subprocess, sys, time
    from helper import OFFSET

    def evaluate(parameters, seed):
        x = parameters["x"]
        print("Training", x)
        if x == 1: raise MemoryError("no room for /home/someone/data.csv")
        if x == 2: ctypes.string_at(0)
        if x == 3: os._exit(7)
        if x == 4:
            open("child", "w").write(str(subprocess.Popen(["sleep", "60"]).pid))
            time.sleep(60)
        return {5: {"loss": float("nan")}, 6: {"los": 1}, 7: 0.5, 8: {"loss": "low"}, 9: {"loss": -1}}.get(
            x, {"loss": x + OFFSET + seed}
        )

    if __name__ == "__main__":
        print(json.dumps(evaluate({"x": int(sys.argv[1])}, int(sys.argv[2]))))
"""
REASONS = ["no room for ~/data.csv", "Segmentation fault", "status 7", "timed out after 1.5 s", "not a number"]
REASONS += ["'loss' is missing", "0.5", "'low', not a number", "log scale"]


@pytest.fixture
def spec_for(tmp_path):
    def spec_for(code, **settings):
        (tmp_path / "train.py").write_text(textwrap.dedent(code))
        (tmp_path / "helper.py").write_text("OFFSET = 100")
        defaults = {"use": "train.py:evaluate", "parameters": X, "objectives": [{"name": "loss", "scale": "log"}]}
        spec = PROBLEMS.parse(defaults | settings, tmp_path)
        spec.check_files()
        return spec

    return spec_for


def evaluate(spec, codes, seed=0):
    space, ended = spec.load(spec.folder).space, []
    with LiveEvaluator(spec, spec.folder, seed, RunFolder(spec.folder, spec.folder)) as evaluator:
        for number, code in enumerate(codes, start=1):
            evaluator.start(Trial(number, space.decode(np.atleast_1d(code)), "design"))
        while evaluator.running:
            ended += evaluator.wait()
    return sorted(ended, key=lambda trial: trial.number)


def losses(trials):
    return [trial.values["loss"] if trial.state == "ok" else None for trial in trials]


def run(spec, **budget):
    study = Study.model_construct(budget=BudgetSettings(**budget), methods=[])
    method, file = METHODS.parse("sobol"), TrialFile(spec.folder / "log.jsonl", ["loss"])
    task = study.task(spec, method, spec.load(spec.folder).space, 0)
    optimizer = TrialOptimizer(task, method, file.log.records, spec.start, file)
    with LiveEvaluator(spec, spec.folder, 0, RunFolder(spec.folder, spec.folder)) as evaluator:
        optimize_live(optimizer, evaluator, lambda: None)
    return optimizer.trials.ended


@pytest.mark.parametrize("form", [{}, {"use": "command", "command": [sys.executable, "train.py", "{x}", "{seed}"]}])
def test_each_kind_of_failure_is_data_and_the_run_goes_on(spec_for, tmp_path, form):
    spec = spec_for(SHAKY, timeout=1.5, **form)
    first, *failed, last = evaluate(spec, range(11), seed=1000)
    assert losses([first, last]) == [1100, 1110]
    assert [(t.state, reason in t.reason) for t, reason in zip(failed, REASONS, strict=True)] == [("failed", True)] * 9
    assert all(outcome.cost > 0 for outcome in failed)
    child = int((tmp_path / "child").read_text())
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie"


def test_values_reach_a_command_as_single_arguments_with_no_shell(spec_for, tmp_path):
    code = "import json, sys; json.dump(sys.argv[1:], open('seen', 'w')); print('{\"loss\": 1}')"
    text = "a b; touch $(pwd)/{seed}"
    command = [sys.executable, "train.py", "--text={x}", '{"json": 1}', {"seed": None}]
    evaluate(spec_for(code, use="command", command=command, parameters=[{"name": "x", "choices": [text]}]), [0])
    assert json.loads((tmp_path / "seen").read_text()) == [f"--text={text}", '{"json": 1}', "0"]


def test_workers_evaluate_at_once_and_keep_the_order(spec_for):
    code = """
        import pathlib, time
        def evaluate(parameters, seed):
            pathlib.Path(f"started-{parameters['x']}").touch()
            while len(list(pathlib.Path().glob("started-*"))) < 3:
                time.sleep(0.01)
            return {"loss": parameters["x"]}
    """
    assert losses(evaluate(spec_for(code, workers=3, timeout=30), [3, 1, 2])) == [3, 1, 2]


def test_measured_time_leaves_out_imports_and_caps_the_cost(spec_for):
    code = "import time\ntime.sleep(1)\ndef evaluate(parameters, seed):\n    time.sleep(0.05)\n    return {}"
    spec = spec_for(code, objectives=[{"name": "seconds", "measured": True}])
    outcomes = run(spec, initial=2, batch=8, cost=0.22)
    assert all(0.05 <= outcome.values["seconds"] == outcome.cost < 1 for outcome in outcomes)
    assert sum(outcome.cost for outcome in outcomes[:-1]) < 0.22 <= sum(outcome.cost for outcome in outcomes)
    assert spec.runs_alone


def test_start_leads_the_initial_design(spec_for):
    trials = run(spec_for(SHAKY, start=[{"x": 17}, {"x": 0}], timeout=0.5), initial=3, steps=1, batch=1)
    assert [trial.configuration["x"] for trial in trials[:2]] == [17, 0]
    assert [trial.origin for trial in trials] == ["start", "start", "design", "method"]


def test_a_design_that_fails_whole_stops_with_the_first_error_and_is_not_remembered(spec_for, tmp_path):
    spec = spec_for("def evaluate(parameters, seed):\n    return {'loss': float(open('data').read())}")
    with pytest.raises(InputError, match=r"All 3 .* FileNotFoundError.*train.py, line 2"):
        run(spec, initial=3)
    (tmp_path / "data").write_text("2")
    assert losses(run(spec, initial=3, steps=1)) == [2] * 7


def test_quick_failures_stop_no_run_while_slower_trials_may_still_succeed(spec_for):
    code = """
        import time
        def evaluate(parameters, seed):
            assert parameters["x"] == 7
            time.sleep(1)
            return {"loss": 1}
    """
    trials = run(spec_for(code, start=[{"x": 7}], workers=2), initial=2, evaluations=5)
    assert losses(trials) == [1, None, None, None, None]


OUTAGE = """
    import os
    def evaluate(parameters, seed):
        with open("calls", "a") as calls:
            calls.write("x")
        if os.path.getsize("calls") > 5 and not os.path.exists("mended"):
            raise ConnectionError("the server is away")
        return {"loss": 1}
"""


@pytest.mark.parametrize("budget", [{"evaluations": 20}, {"initial": 4, "steps": 4}])
def test_an_outage_stops_the_run_and_uses_no_budget(spec_for, tmp_path, budget):
    with pytest.raises(InputError, match=r"5 evaluations in a row failed, .* ConnectionError: the server is away"):
        run(spec_for(OUTAGE), **budget)
    assert (tmp_path / "calls").stat().st_size == 5 + 5 + 1
    (tmp_path / "mended").touch()
    assert losses(run(spec_for(OUTAGE), **budget)) == [1] * 20
    assert (tmp_path / "calls").stat().st_size == 11 + 15


def test_a_streak_that_a_good_configuration_does_not_share_is_no_outage(spec_for):
    code = "def evaluate(parameters, seed):\n    return {'loss': 1 / (parameters['x'] == 7)}"
    assert losses(run(spec_for(code, start=[{"x": 7}]), evaluations=20)) == [1] + [None] * 19


def test_a_worker_that_has_raised_is_replaced(spec_for):
    code = """
        leaked = []
        def evaluate(parameters, seed):
            leaked.append(1)
            if len(leaked) > 2:
                raise MemoryError
            return {"loss": len(leaked)}
    """
    assert losses(evaluate(spec_for(code), range(5))) == [1, 2, None, 1, 2]


def test_a_worker_that_died_while_it_was_idle_costs_no_evaluation(spec_for):
    spec = spec_for("import os\ndef evaluate(parameters, seed):\n    return {'loss': os.getpid()}")
    trial = Trial(1, {"x": 0}, "design")
    with LiveEvaluator(spec, spec.folder, 0, RunFolder(spec.folder, spec.folder)) as evaluator:
        worker = psutil.Process(int(evaluator.try_again(trial).values["loss"]))
        worker.kill()
        assert not still_running([worker])
        assert evaluator.try_again(trial).state == "ok"


def test_a_worker_exits_normally(spec_for, tmp_path):
    code = """
        import atexit, pathlib
        notes = open("notes", "w")
        atexit.register(pathlib.Path("goodbye").touch)
        def evaluate(parameters, seed):
            notes.write("noted")
            return {"loss": 1}
    """
    evaluate(spec_for(code), [0])
    assert ((tmp_path / "notes").read_text(), (tmp_path / "goodbye").exists()) == ("noted", True)


def test_a_crashed_workers_child_ends(spec_for, tmp_path):
    code = """
        import os, pathlib, subprocess
        def evaluate(parameters, seed):
            pathlib.Path("child").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
            os._exit(3)
    """
    evaluate(spec_for(code), [0])
    child = int((tmp_path / "child").read_text())
    assert not psutil.pid_exists(child) or not still_running([psutil.Process(child)])


@pytest.mark.parametrize("line", ["raise OSError(name)", "return {name: 1}", "return {'loss': name}"])
def test_text_that_is_not_utf_8_makes_a_failed_evaluation(spec_for, line):
    code = f"""
        import os
        def evaluate(parameters, seed):
            name = os.fsdecode(b"caf\\xe9")
            if parameters["x"]: {line}
            return {{"loss": 1}}
    """
    trials = run(spec_for(code, start=[{"x": 0}]), evaluations=2)
    assert losses(trials) == [1, None]
    assert "caf" in trials[1].reason


@pytest.mark.parametrize(
    ("arguments", "form"),
    [
        ("folder", {}),
        ("*, folder=None", {}),
        ("folder='.'", {}),
        ("folder", {"use": "command", "command": ["python", "train.py", "{x}", "{folder}"]}),
    ],
)
def test_a_trial_that_asks_for_a_folder_gets_its_own(spec_for, tmp_path, arguments, form):
    code = f"""
        import json, pathlib, sys
        def evaluate(parameters, seed, {arguments}):
            pathlib.Path(folder, "model").write_text(str(parameters["x"]))
            return {{"loss": 1}}
        if __name__ == "__main__":
            print(json.dumps(evaluate({{"x": sys.argv[1]}}, 0, sys.argv[2])))
    """
    trials = evaluate(spec_for(code, **form), [4, 9])
    assert [(tmp_path / trial.folder / "model").read_text() for trial in trials] == ["4", "9"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"use": "trian.py:evaluate"}, "Did you mean 'train.py'"),
        ({"use": "train.py:evalute"}, "Did you mean 'evaluate'"),
        ({"use": "train.py"}, "lacks the name"),
        ({"use": "trian:evaluate"}, "no file trian.py, and no such module"),
        ({"files": ["data.csv"]}, "no file 'data.csv'"),
        ({"files": ["."]}, "holds the study"),
        ({"parameters": [{"name": "x", "low": 2, "high": 1}]}, "low: 2 above high: 1"),
        ({"parameters": [{"name": "x", "low": 0, "high": 1, "scale": "log"}]}, "above zero"),
        ({"parameters": [{"name": "x", "low": 0}]}, "needs 'low' and 'high'"),
        ({"parameters": [{"name": "x", "choices": [[1], [1]]}]}, "twice"),
        ({"objectives": list("abcdefghi")}, "at most 8"),
        ({"start": [{"x": 99}]}, "from 0 to 20, not 99"),
        ({"use": "command", "command": "python train.py {x}"}, "give a list"),
        ({"use": "command", "command": ["python", "train.py", "{xx}"]}, "Did you mean 'x'"),
        ({"use": "command", "command": ["python", "train.py"]}, "'x' is not passed on"),
    ],
)
def test_bad_input_is_found_before_anything_runs(spec_for, settings, expected):
    with pytest.raises(ValueError, match=expected):
        spec_for(SHAKY, **settings)


def test_a_syntax_error_is_found_before_anything_runs(spec_for):
    with pytest.raises(InputError, match=r"train\.py, line 2"):
        spec_for("\ndef evaluate(:")


@pytest.mark.parametrize("threads", [1, 2])
def test_an_evaluation_gets_the_threads_that_its_job_asks_for(spec_for, threads):
    code = """
        import numpy, threadpoolctl

        def evaluate(parameters, seed):
            return {"loss": max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())}
    """
    spec = spec_for(code, threads=threads)
    assert losses(evaluate(spec, [0])) == [min(spec.cores, psutil.cpu_count())]


def test_a_script_beside_a_study_in_the_working_directory_is_found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.sh").write_text("#!/bin/sh\necho '{\"loss\": '$1'}'")
    Path("train.sh").chmod(0o755)
    settings = {"use": "command", "command": ["./train.sh", "{x}"], "parameters": X, "objectives": ["loss"]}
    (spec := PROBLEMS.parse(settings, Path())).prepare(tmp_path)
    assert losses(evaluate(spec, [3])) == [3]


def test_a_module_and_a_folder_of_data_are_the_users_files(spec_for, tmp_path):
    contents = {"kit/__main__.py": "import helper\nfrom . import net", "kit/net.py": "", "data/a/b.csv": ""}
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    spec = spec_for("", use="command", command=["python", "-m", "kit", "{x}"], files=["data"])
    assert set(spec.user_files()) == {tmp_path / "kit/__main__.py", tmp_path / "data/a/b.csv"}


def test_times_are_taken_again_when_the_machine_is_shared_differently(spec_for):
    def kinds(**settings):
        return len({str(spec_for(SHAKY, workers=workers, **settings).evaluation_settings()) for workers in (1, 2)})

    assert (kinds(), kinds(alone=True), kinds(objectives=[{"name": "time", "measured": True}])) == (1, 2, 2)


@pytest.mark.parametrize(
    "ending",
    [
        'validating... {"loss": 2}',
        '{"loss": 2}done',
        '\x1b[32m{"loss": 2}\x1b[0m\nsaved {"path": "model.pt"}',
        '{"loss": 3}{"loss": 2}',
        '{\n  "loss": 2,\n  "train": {"loss": 4}\n}\n',
        'best: {"loss": 2}\n' + "more output\n" * 200_000,
    ],
    ids=lambda ending: ending[:20],
)
def test_a_commands_final_result_counts_wherever_it_stands(spec_for, tmp_path, ending):
    (tmp_path / "output").write_text('{"loss": 1}\n' + ending)
    assert losses(evaluate(spec_for("", use="command", command=["sh", "-c", "cat output", "{x}"]), [0])) == [2]


@pytest.mark.parametrize("ending", ["{'loss': 2}", 'done {"loss": 2, "si', '{"loss": tensor(2.)}'])
def test_a_final_result_that_is_not_json_is_a_failure_and_no_earlier_one_counts(spec_for, tmp_path, ending):
    (tmp_path / "output").write_text('{"loss": 1}\n' + ending)
    (trial,) = evaluate(spec_for("", use="command", command=["sh", "-c", "cat output", "{x}"]), [0])
    assert (trial.state, "its last result is not valid JSON" in trial.reason) == ("failed", True)


ECHO = "import json, sys; json.dump(sys.argv[1:], open('seen', 'w')); print('{\"loss\": 1}\\n100%|##|')"


def test_a_command_gets_its_arguments_as_they_were_typed(tmp_path):
    (tmp_path / "train.py").write_text(ECHO)
    (tmp_path / "study.yaml").write_text("""
        methods: [sobol]
        problems:
          - use: command
            command: [python, train.py, --tag, 007, true, 1e-4, "{learning rate}", "{amp}", --layers, "{layers}",
                      "--all={layers}", --depth, "{depth}", "--again={depth}", --last]
            objectives: [loss]
            parameters:
              - {name: learning rate, choices: [-0.00001]}
              - {name: amp, choices: [[--amp], []]}
              - {name: layers, choices: [[64, 32]]}
              - {name: depth, choices: [3], when: {amp: [[]]}}
    """)
    (spec,) = load_study(tmp_path / "study.yaml").problems
    start, layers = ["--tag", "007", "true", "1e-4", "-0.00001"], ["--layers", "64", "32", "--all=[64, 32]"]
    for amp, middle in enumerate([["--amp", *layers], [*layers, "--depth", "3", "--again=3"]]):
        assert losses(evaluate(spec, [[0, amp, 0, 0]])) == [1]
        assert json.loads((tmp_path / "seen").read_text()) == [*start, *middle, "--last"]


def test_a_function_gets_its_active_parameters_with_their_own_types(spec_for, tmp_path):
    code = "def evaluate(parameters, seed):\n    open('seen', 'w').write(repr(parameters))\n    return {'loss': 1}"
    parameters = [{"name": "weights", "choices": [{0: 1, 1: 2.0}, None]}, X[0] | {"when": {"weights": None}}]
    evaluate(spec_for(code, parameters=parameters), [[0, 0]])
    assert (tmp_path / "seen").read_text() == "{'weights': {0: 1, 1: 2.0}}"


def test_the_text_none_among_choices_gets_a_hint(spec_for, tmp_path):
    assert "write null" in spec_for(SHAKY, parameters=[{"name": "x", "choices": [2, "None"]}]).load(tmp_path).notes[0]


@pytest.mark.parametrize("use", ["kit/fit.py:evaluate", "kit.fit:evaluate"])
@pytest.mark.parametrize("line", ["from .util import K", "from kit.util import K"])
@pytest.mark.parametrize("initial", [[], ["__init__.py"]])
def test_a_function_in_a_package(spec_for, tmp_path, use, line, initial):
    (tmp_path / "kit").mkdir()
    contents = {"fit.py": f"{line}\ndef evaluate(parameters, seed):\n    return {{'loss': K}}", "util.py": "K = 7"}
    for name, content in (contents | dict.fromkeys(initial, "")).items():
        (tmp_path / "kit" / name).write_text(content)
    spec = spec_for("", use=use)
    assert losses(evaluate(spec, [0])) == [7]


def test_argparse_at_import_is_named_as_the_cause(spec_for):
    code = "import argparse\np = argparse.ArgumentParser()\np.add_argument('data')\np.parse_args()\nevaluate = None"
    (trial,) = evaluate(spec_for(code), [0])
    assert "argparse exited, since the following arguments are required: data" in trial.reason


def test_a_function_runs_in_a_bare_environment_of_another_python(spec_for, tmp_path):
    theirs = os.environ.get("MOBOBENCH_OTHER_PYTHON") or missing("MOBOBENCH_OTHER_PYTHON names no other Python")
    subprocess.run([theirs, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    code = """
        import importlib.util, sys
        def evaluate(parameters, seed):
            return {"loss": sys.version_info.minor, "has_numpy": bool(importlib.util.find_spec("numpy"))}
    """
    for python in ("env", "env/bin/python"):
        (trial,) = evaluate(spec_for(code, python=python), [0])
        assert (trial.values["loss"] != sys.version_info.minor, trial.values["has_numpy"]) == (True, 0)
    with pytest.raises(InputError, match="python: 'venv' was not found"):
        spec_for(code, python="venv").prepare(tmp_path)


@pytest.mark.parametrize("change", [{"gpus": 1}, {"on": "cluster"}, {"threads": 2}])
def test_times_are_taken_again_on_other_hardware(spec_for, tmp_path, change):
    timed = {"objectives": [{"name": "time", "measured": True}], "alone": False}
    old, new = (spec_for(SHAKY, **timed, **more).evaluation_settings() for more in ({}, change))
    assert old.keys() == new.keys() and old != new


@pytest.mark.parametrize(("stop", "recorded"), [(KeyboardInterrupt, []), (InputError, [1])])
def test_confirming_waits_for_its_trials_after_an_error_but_not_after_ctrl_c(spec_for, stop, recorded):
    code = "import time\ndef evaluate(parameters, seed):\n    time.sleep(0.5)\n    return {'loss': 1}"
    spec, records, checks = spec_for(code, workers=2), [], itertools.count()

    def check_code():
        if next(checks):
            raise stop("stop")

    with pytest.raises(stop), LiveEvaluator(spec, spec.folder, 0, RunFolder(spec.folder, spec.folder)) as evaluator:
        Measurements([Trial(n, {"x": n}, "confirm") for n in (1, 2)], records.append, check_code).evaluate_pending(
            evaluator, dict
        )
    assert [trial.number for trial in records if trial.state == "ok"] == recorded
