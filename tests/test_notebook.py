"""`mobobench.tune` in a real Jupyter kernel."""

import base64
import io
import json
import os
import re
from pathlib import Path

import psutil
import pytest
from PIL import Image

from mobobench import tune
from mobobench.system.bundled import ROOT
from tests.test_tune import OBJECTIVES, PARAMETERS, TOLERANT, calls, left_behind, model, project  # noqa: F401

pytest.importorskip("ipykernel")
jupyter_client = pytest.importorskip("jupyter_client")

CLASSES = """
import dataclasses, os, pickle, random, time
import mobobench

TOP = 0.9

@dataclasses.dataclass
class Model:
    x: float

    def score(self):
        return TOP - (1 - self.x) ** 4
"""
FUNCTION = """
today = Model(1.0)

def evaluate(parameters, seed):
    with open("calls", "a") as file:
        print(parameters, file=file)
    while os.access("../hang", os.F_OK) and len(open("calls").readlines()) > 3:
        time.sleep(0.1)
    model = Model(parameters["x"])
    if model.x == 0.5:
        raise ValueError("not in the middle")
    noise = random.SystemRandom().gauss(0, 0.001)
    return {"accuracy": model.score() - today.score() + noise, "size": model.x * len(pickle.dumps(model))}
"""


class Kernel:
    def __init__(self, home):
        # Under pytest, ipykernel would not pass on what the workers print.
        variables = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
        variables |= {"IPYTHONDIR": str(home / "ipython"), "TMPDIR": str(home / "temporary")}
        self.manager = jupyter_client.KernelManager(transport="ipc", ip="../socket", connection_file="../kernel.json")
        self.manager.start_kernel(env=variables)
        self.client = self.manager.client()
        self.client.wait_for_ready(timeout=120)

    def run(self, code, on_update=lambda text: None):
        """The cell's outputs in their order, each by its kind of data."""
        outputs = []

        def note(message):
            content = message["content"]
            if "data" in content or "text" in content:
                outputs.append(content.get("data") or {content["name"]: content["text"]})
            if message["msg_type"] == "update_display_data":
                on_update(content["data"]["text/plain"])

        reply = self.client.execute_interactive(code, output_hook=note, timeout=120)["content"]
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        return outputs

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


@pytest.fixture
def started(tmp_path):
    kernels = []

    def start():
        if kernels:
            kernels.pop().close()
        kernels.append(Kernel(tmp_path))
        return kernels[0]

    yield start
    kernels[0].close()


def of_kind(kind, outputs):
    return "".join(output.get(kind, "") for output in outputs)


def call(evaluations, more=""):
    given = f"{PARAMETERS}, {OBJECTIVES}, evaluations={evaluations}, workers=2, {more}"
    return f"result = mobobench.tune(evaluate, {given})\nresult"


@pytest.mark.slow
def test_cells_work_on_workers_and_neither_running_them_again_nor_a_restart_is_a_change(started):
    kernel, search = started(), call(4, "start={'x': 0.5}, aim='front', folder='kept'")
    kernel.run(CLASSES), kernel.run(FUNCTION)
    outputs = kernel.run(search)
    printed = of_kind("stderr", outputs)
    assert '"Cell In[2]", line 10, in evaluate\n    raise ValueError("not in the middle")' in printed
    assert "1 of 4 evaluations failed. The first: ValueError: not in the middle (Cell In[2], line 10)" in printed
    assert [sorted(output)[0] for output in outputs[-3:]] == ["text/html", "image/png", "text/html"]
    for cell in (CLASSES, search, FUNCTION, search):  # After the first, `today` is of a class that is gone.
        kernel.run(cell)
    kernel = started()
    for cell in ("1 + 1", CLASSES + FUNCTION, search):
        kernel.run(cell)
    assert len(calls()) == 4
    kernel.run("TOP = 0.5")
    assert "starts afresh, since 'TOP' changed" in of_kind("stderr", kernel.run(search)) and len(calls()) == 8


@pytest.mark.slow
def test_an_interrupt_ends_the_workers_and_the_same_call_goes_on_though_the_notebook_was_saved(started):
    kernel, workers = started(), []

    def save_and_interrupt(progress):
        Path("my.ipynb").write_text(progress)
        Path(".jupyter_ystore.db").write_text(progress)
        if re.match(r"[1-3] done, 0 failed, \d left", progress) and not workers:
            workers.extend(psutil.Process(kernel.manager.provisioner.pid).children(recursive=True))
            kernel.manager.interrupt_kernel()

    Path("my.ipynb").touch(), Path(".jupyter_ystore.db").touch(), Path("../hang").touch()
    kernel.run("import sys; sys.modules['ipywidgets'] = None" + CLASSES + FUNCTION)
    outputs = kernel.run(call(8), save_and_interrupt)
    assert "<progress" in of_kind("text/html", outputs) and "was interrupted" in outputs[-3]["text/html"]
    assert workers and not any(worker.is_running() for worker in workers)
    kept = int(of_kind("text/plain", kernel.run("len(result.trials)")))
    before = len(calls())
    Path("../hang").unlink()
    Path("my.ipynb").write_text("saved again")
    kernel.run(call(8), save_and_interrupt)
    assert of_kind("text/plain", kernel.run("result.is_finished, len(result.trials)")) == "(True, 8)"
    # One that ended just as the interrupt came is found in its receipt.
    assert kept and len(calls()) - before <= 8 - kept and len(set(calls())) == 8 and left_behind() == []


def shown(result, monkeypatch):
    outputs = []
    monkeypatch.setattr("IPython.display.display", lambda data, **_: outputs.append(data))
    result._ipython_display_()
    return outputs


def test_a_result_is_its_answer_a_plot_and_a_table_in_which_users_text_stays_text(monkeypatch):
    hostile = "<img src=x onerror=alert(1)> $\\frac$"
    objectives = [TOLERANT[0], TOLERANT[1] | {"unit": hostile[:12]}]
    parameters, start = [*PARAMETERS, {"name": "kind", "choices": [hostile, "<script>"]}], {"x": 1, "kind": hostile}
    result = tune(model(), parameters, objectives, start=start, evaluations=40)
    answer, plot, table = shown(result, monkeypatch)
    assert result.pick.saved in answer["text/html"] and f"<b>{result.pick.verdict}</b>" in answer["text/html"]
    assert answer["text/plain"] == repr(result)
    assert f"<b>{result.pick.pick.trial}, the pick</b>" in table["text/html"] and "1, the start" in table["text/html"]
    page = answer["text/html"] + table["text/html"]
    assert "&lt;img" in page and not re.search("<img|<script|<style|http", page)
    assert Image.open(io.BytesIO(base64.b64decode(plot["image/png"]))).getpixel((0, 0))[3] == 0
    assert len(page) + len(plot["image/png"]) < 150_000


@pytest.mark.parametrize(
    ("objectives", "evaluations", "count"),
    [(OBJECTIVES[:1], 3, 3), (OBJECTIVES, 1, 3), ([OBJECTIVES[0], {"name": "size", "limit": 0.5}], 3, 1)],
    ids=["one objective", "one trial", "no pick"],
)
def test_so_is_a_meagre_one(objectives, evaluations, count, monkeypatch):
    outputs = shown(tune(model(), PARAMETERS, objectives, evaluations=evaluations), monkeypatch)
    assert len(outputs) == count and ("no trial meets" if count == 1 else "unchecked") in outputs[0]["text/html"]


@pytest.mark.slow
def test_the_example_runs_and_shows_two_answers(started):
    kernel, cells = started(), json.loads((ROOT / "examples/notebook.ipynb").read_text())["cells"]
    assert not any(cell.get("outputs") for cell in cells)
    search, tuned = (kernel.run("".join(cell["source"])) for cell in cells if cell["cell_type"] == "code")
    for outputs, basis in [(search, "held-out folds"), (tuned, "fresh seeds")]:
        answer, plot, table = outputs[-3:]
        assert "smaller" in answer["text/html"] and basis in answer["text/html"] and not of_kind("stderr", outputs)
        assert ("Those of the verdict are from" in table["text/html"]) == (outputs is search)
        assert "image/png" in plot and "the pick" in table["text/html"]
