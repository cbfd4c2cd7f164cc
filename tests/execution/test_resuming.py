"""Functions and commands that take `resume_from`, in real processes."""

import json
import shutil
import sys
from dataclasses import replace

import pytest

import mobobench
from mobobench.core.errors import InputError
from mobobench.core.trial import Trial
from mobobench.execution.live import LiveEvaluator
from mobobench.execution.run_folder import RunFolder
from mobobench.problems.registry import PROBLEMS

# Its loss is right only if the model has had exactly as many epochs as it says.
CODE = """
import itertools, json, os, pathlib, sys, time

def evaluate(parameters, seed, folder, resume_from):
    kind = parameters["kind"]
    print(repr(resume_from), file=open("calls", "a"), flush=True)
    done = {"ignores": 0, "repeats": max(0, resume_from - 1)}.get(kind, resume_from)
    model = int((folder / str(done)).read_text()) if done else 0
    for epoch in itertools.count(done + 1):
        if kind == "ends" and epoch > 3: return
        if os.path.exists(f"fail-{epoch}"): raise MemoryError("too large")
        time.sleep(60 if os.path.exists(f"hold-{epoch}") else {"slow": 0.3}.get(kind, 0.01))
        model += 1
        (folder / str(epoch)).write_text(str(model))
        yield {"epoch": epoch, "loss": float("nan") if os.path.exists(f"nan-{epoch}") else 1 / model}

if __name__ == "__main__":
    for result in evaluate({"kind": sys.argv[1]}, 0, pathlib.Path(sys.argv[2]), int(sys.argv[3])):
        print(json.dumps(result))
"""
PROBLEM = {
    "use": "train.py:evaluate",
    "parameters": [{"name": "kind", "choices": ["good", "ignores", "repeats", "ends", "slow"]}],
    "objectives": ["loss", {"name": "seconds", "measured": True}],
    "curve": {"name": "epoch", "max": 8},
}
COMMAND = {"use": "command", "command": [sys.executable, "train.py", "{kind}", "{folder}", "{resume_from}"]}


class Bench:
    def __init__(self, path):
        self.path, self.folder, self.heard = path, RunFolder(path, path / "run"), []
        (path / "train.py").write_text(CODE)
        (path / "run").mkdir()

    def spec(self, **settings):
        return PROBLEMS.parse(PROBLEM | settings, self.path)

    def train(self, trial, stop_at=None, **settings):
        """`trial` may be a kind, for a new one."""
        trial = Trial(1, {"kind": trial}, "design") if isinstance(trial, str) else trial
        with LiveEvaluator(self.spec(**settings), self.path, 0, self.folder) as evaluator:
            evaluator.start(trial)
            while True:
                for news in evaluator.wait():
                    if news.state != "pending":
                        return news
                    self.heard.append(news.step)
                    evaluator.decide(news, stop_at is not None and news.step >= stop_at)

    @property
    def calls(self):
        return (self.path / "calls").read_text().split()


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def assert_is_whole(trial, epochs, state="ok"):
    assert (trial.state, trial.reason) == (state, None)
    assert [(step.step, step.values["loss"]) for step in trial.steps] == [(n, 1 / n) for n in range(1, epochs + 1)]
    for times in ([step.cost for step in trial.steps], [step.values["seconds"] for step in trial.steps]):
        assert times == sorted(times) and all(time >= 0.01 * n for n, time in enumerate(times, start=1))


@pytest.mark.parametrize("form", [{}, COMMAND])
def test_a_paused_training_goes_on_and_is_stopped_at_the_max(bench, form):
    (bench.path / "hold-3").touch()
    paused = bench.train("good", stop_at=2, **form)
    assert_is_whole(paused, 2, "stopped")
    (bench.path / "hold-3").unlink()
    whole = bench.train(paused.resumed(), **form)
    assert_is_whole(whole, 8)
    assert whole.steps[: len(paused.steps)] == paused.steps
    assert whole.ended - whole.started == pytest.approx(whole.cost - paused.cost)
    assert_is_whole(bench.train(whole.resumed(), curve={"name": "epoch", "max": 40}, **form), 40)
    assert bench.calls[:2] == ["0", "2"] and int(bench.calls[2]) >= 8
    assert not list(bench.folder.path.glob("*.restarts"))


def test_what_a_command_printed_past_the_max_is_not_trained_again(bench):
    steps = "".join(json.dumps({"epoch": epoch, "loss": 1 / epoch}) + "\n" for epoch in range(1, 11))
    (bench.path / "steps").write_text(steps)
    command = COMMAND | {
        "command": ["sh", "-c", "echo $2 >> calls; tail -n +$(($2 + 1)) steps", *COMMAND["command"][2:]]
    }
    capped = bench.train("good", **command)
    assert (capped.state, capped.step) == ("ok", 8)
    longer = bench.train(capped.resumed(), curve={"name": "epoch", "max": 10}, **command)
    assert (longer.state, len(longer.steps), bench.calls) == ("ok", 10, ["0"])


@pytest.mark.parametrize("origin", ["design", "check"])
def test_steps_that_the_log_never_heard_of_are_recovered(bench, origin):
    pending = Trial(1, {"kind": "good"}, origin, until=6 if origin == "check" else None)
    bench.train(pending, stop_at=3)
    with bench.folder.for_origin(origin).step_file(pending).open("a") as file:
        file.write('\n{"seconds": 0.1, "retur')
    assert_is_whole(bench.train(pending), *((6, "stopped") if pending.until else (8, "ok")))
    assert_is_whole(bench.train(pending), *((6, "stopped") if pending.until else (8, "ok")))
    assert bench.calls == ["0", "3"]


def test_another_model_with_the_same_number_begins_at_0(bench):
    bench.train("good", stop_at=3)
    assert_is_whole(bench.train("ends"), 3)
    assert bench.calls == ["0", "0"]


def test_the_receipt_of_a_pause_does_not_end_its_resumption(bench):
    pending = Trial(1, {"kind": "good"}, "design")
    paused = bench.train(pending, stop_at=3)
    assert list(bench.folder.unrecorded([pending], bench.spec())) == [paused]
    assert not list(bench.folder.unrecorded([paused.resumed()], bench.spec()))


@pytest.mark.parametrize(
    ("damage", "form", "calls", "why"),
    [
        (shutil.rmtree, {}, ["0", "0"], "its checkpoint of epoch 3 is gone"),
        (lambda folder: [file.unlink() for file in folder.iterdir()], {}, ["0", "0"], "is gone"),
        (lambda folder: (folder / "3").write_text("?"), {}, ["0", "3", "0"], "checkpoint of epoch 3: ValueError"),
        (lambda folder: (folder / "3").unlink(), COMMAND, ["0", "3", "0"], "FileNotFoundError"),
    ],
)
def test_a_lost_or_broken_checkpoint_restarts_that_training_and_says_so(bench, capsys, damage, form, calls, why):
    paused = bench.train("good", stop_at=3)
    damage(bench.path / paused.folder)
    whole = bench.train(paused.resumed(), **form)
    assert_is_whole(whole, 8)
    note = (bench.folder.path / "1.restarts").read_text()
    assert note.startswith("Trial 1 began again at epoch 1") and why in note and note in capsys.readouterr().out
    assert bench.calls == calls and whole.spent == pytest.approx(paused.cost + whole.cost)
    assert bench.heard == sorted(set(bench.heard))


def test_a_restart_that_fails_keeps_the_steps_and_a_retry_goes_on_from_where_it_got(bench):
    paused = bench.train("good", stop_at=5)
    shutil.rmtree(bench.path / paused.folder)
    (bench.path / "fail-3").touch()
    failed = bench.train(paused.resumed())
    assert (failed.state, failed.steps) == ("failed", paused.steps) and "too large" in failed.reason
    (bench.path / "fail-3").unlink()
    assert_is_whole(bench.train(failed.reopened()), 8)
    assert bench.calls == ["0", "0", "2"]


def test_a_training_that_diverged_is_retried_from_0(bench):
    (bench.path / "nan-3").touch()
    failed = bench.train("good")
    (bench.path / "nan-3").unlink()
    assert_is_whole(bench.train(failed.reopened()), 8)
    assert (failed.state, bench.calls) == ("failed", ["0", "0"])


@pytest.mark.parametrize(("kind", "epoch"), [("ignores", 1), ("repeats", 3)])
def test_code_that_repeats_steps_is_told_and_does_not_fail(bench, kind, epoch):
    assert_is_whole(bench.train(bench.train(kind, stop_at=3).resumed(), stop_at=1), 4, "stopped")
    assert f"began again at epoch {epoch}, since the code" in (bench.folder.path / "1.restarts").read_text()


def test_a_training_with_no_step_left_has_ended_well(bench):
    assert_is_whole(bench.train(bench.train("ends", stop_at=3).resumed()), 3)


def test_the_timeout_is_for_each_call_and_restarts_nothing(bench):
    paused = bench.train("slow", stop_at=4, timeout=2)
    paused = bench.train(paused.resumed(), stop_at=7, timeout=2)
    assert paused.state == "stopped" and paused.cost > 2
    late = bench.train(paused.resumed(), timeout=0.2)
    assert "timed out" in late.reason and (late.step, bench.calls) == (7, ["0", "4", "7"])


def test_a_twin_goes_on_from_a_copy_of_the_other_runs_checkpoints(bench):
    theirs = bench.train("good", stop_at=3)
    ours = bench.train(replace(theirs, number=2).resumed())
    assert_is_whole(ours, 8)
    assert (ours.folder, bench.calls, len(list((bench.path / theirs.folder).iterdir()))) == ("run/2", ["0", "3"], 3)


@pytest.mark.parametrize(
    ("entry", "resumes"),
    [
        ("from train import evaluate", True),
        ("from kit.loop import fit as evaluate", True),
        ("@cached\ndef evaluate(parameters, seed, *, resume_from=0, folder=None): ...", True),
        ("def evaluate(parameters, seed, folder):\n    def load(a, b, resume_from): ...", False),
        ("from entry import evaluate", False),
        ("def evaluate(parameters, seed, folder, resume_from", False),
    ],
)
def test_it_is_read_from_the_source_whether_a_function_resumes(bench, entry, resumes):
    (bench.path / "kit").mkdir()
    (bench.path / "kit" / "loop.py").write_text("from .core import evaluate as fit")
    (bench.path / "kit" / "core.py").write_text(CODE)
    (bench.path / "entry.py").write_text(f"raise SystemExit\n{entry}")
    assert bench.spec(use="entry.py:evaluate").resumes == resumes


def test_an_installed_function_resumes_and_one_that_hides_its_arguments_is_told(bench, tmp_path_factory, monkeypatch):
    site = tmp_path_factory.mktemp("site")
    (site / "their_kit").mkdir()
    (site / "their_kit" / "__init__.py").write_text("raise SystemExit")
    (site / "their_kit" / "loop.py").write_text(CODE)
    monkeypatch.syspath_prepend(site)
    assert bench.spec(use="their_kit.loop:evaluate").resumes
    (bench.path / "entry.py").write_text("import train\nevaluate = train.evaluate")
    assert "no `def` in its file shows that" in bench.train("good", use="entry.py:evaluate").reason


def test_a_parameter_may_be_called_resume_from(bench):
    command = {"command": ["true", "{resume_from}"], "parameters": [{"name": "resume_from", "choices": [5, 6]}]}
    spec = bench.spec(use="command", **command)
    assert not spec.resumes
    assert spec.program(bench.path).request({"resume_from": 5}, 0, bench.path)["command"] == ["true", "5"]


def test_resume_from_needs_a_curve_and_a_folder(bench):
    for form in ({}, COMMAND):
        with pytest.raises(InputError, match="needs 'curve'"):
            bench.spec(**form, curve=None).check_files()
    with pytest.raises(InputError, match="must also take folder"):
        bench.spec(use="command", command=["true", "{kind}", "--from={resume_from}"]).check_files()
    with pytest.raises(InputError, match="needs 'curve'"):
        mobobench.tune(lambda parameters, seed, folder, resume_from: {}, PROBLEM["parameters"], ["loss"])
    with pytest.raises(InputError, match="must also take folder"):
        mobobench.tune(
            lambda parameters, seed, resume_from: {}, PROBLEM["parameters"], ["loss"], curve=PROBLEM["curve"]
        )
