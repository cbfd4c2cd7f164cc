"""`mobobench watch`, as a browser and other clients on this machine meet it."""

import http.client
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from mobobench import tune
from mobobench.cli import app
from mobobench.cli.watch.pages import page_of, stamps_of
from mobobench.cli.watch.server import PageServer
from mobobench.core.errors import InputError
from mobobench.store.lock import acquired_lock
from tests.report.browser import DESKTOP, HEIGHT, launched
from tests.test_tune import OBJECTIVES, PARAMETERS, model, project  # noqa: F401
from tests.workflow.counted import Counted


@pytest.fixture(scope="module")
def server():
    with PageServer(0) as serving:
        threading.Thread(target=serving.serve_forever, args=[0.01]).start()
        serving.publish("the page")
        yield serving
        serving.shutdown()


def ask(server, method="GET", path="/", **headers):
    with closing(http.client.HTTPConnection(*server.server_address)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read(), response.getheader("ETag")


def test_it_listens_on_the_loopback_address_and_sends_a_page_only_once(server):
    status, content, tag = ask(server)
    assert server.socket.getsockname()[0] == "127.0.0.1" and (status, content) == (200, b"the page")
    assert ask(server, **{"If-None-Match": tag, "Host": "localhost:1234"})[:2] == (304, b"")


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        *(({"path": path}, 404) for path in ("/study.json", "/../train.py", "/?x", "/journal/")),
        *(({"method": method}, 405) for method in ("POST", "PUT", "DELETE", "HEAD", "OPTIONS")),
        *(
            ({"Host": host}, 403)
            for host in ("example.test", "localhost.example.test", "127.0.0.1.example.test:80", "")
        ),
    ],
    ids=str,
)
def test_it_refuses_all_else(server, request_, expected):
    status, content, _ = ask(server, **request_)
    assert status == expected and b"the page" not in content


def test_a_port_in_use_and_a_missing_study_get_one_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for given, expected in [(".", f"Port {port} cannot be used"), ("none.yaml", "none.yaml")]:
            done = CliRunner().invoke(app, ["watch", given, "--port", str(port)])
            assert done.exit_code == 1 and expected in done.output and done.output.count("\n") == 1


def states_in(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


@pytest.mark.slow
def test_an_unfinished_comparison_is_shown_while_it_is_locked_and_nothing_is_written(tmp_path):
    folder = Counted(tmp_path, 4, methods=["sobol", "random"], seeds=2)
    with pytest.raises(InputError, match="No study has started"):
        page_of(folder.results)
    folder.trains()
    lock, before = acquired_lock(folder.results), states_in(folder.results)
    page, stamps = page_of(folder.results), stamps_of(folder.results)
    assert "Leaderboard" in page and "This study is unfinished" in page and states_in(folder.results) == before
    lock.release()
    folder.edit(budget={"evaluations": 5})
    folder.trains()
    assert stamps_of(folder.results) != stamps


@contextmanager
def watching(given):
    command = [sys.executable, "-c", "from mobobench.cli import app; app()", "watch", given]
    with subprocess.Popen(command, cwd="..", stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline()).group()
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("", "") and process.returncode == 0


@pytest.mark.slow
def test_the_live_page_gains_a_trial_and_the_reader_keeps_their_place():
    def shows(text, where="body"):
        expect(page.locator(where)).to_contain_text(text, timeout=120_000)

    def reader():
        return page.evaluate("""() => ({
            zoom: plot.layout.xaxis.range, chosen: byId("configuration").textContent,
            folds: [...document.querySelectorAll("details")].map((fold) => fold.open),
            limit: byId("limit-0").value, focus: document.activeElement.id, isSamePage: window.isSamePage,
        })""")

    def look(evaluation):
        if evaluation.trial == 3:
            shows("3 of up to 4 evaluations")
            page.evaluate("window.isSamePage = true")
            for fold in page.locator("summary").all()[:3]:
                fold.click()
            page.fill("#limit-0", "0.1")
            page.locator("#trade-offs input").first.check()
            page.click("#zoom-in")
            page.focus("#limit-0")
            page.evaluate("plot.scrollIntoView()")
            before.append(reader())

    Path("kept").mkdir()
    before, trouble = [], []
    with launched() as browser:
        page = browser.new_page(viewport={"width": DESKTOP, "height": HEIGHT})
        page.on("pageerror", lambda error: trouble.append(error))
        with watching(Path("kept").absolute()) as url:
            page.on("request", lambda request: request.url.startswith((url, "data:")) or trouble.append(request.url))
            page.goto(url)
            shows("No study has started")
            start = [{"x": x} for x in (0.1, 0.2, 0.3, 0.9)]
            tune(
                model(), PARAMETERS, OBJECTIVES, start=start, aim="front", evaluations=4, folder="kept", callbacks=look
            )
            shows("All 4 trials", ".trials summary")
            expect(page.locator("header")).not_to_contain_text("unfinished", timeout=120_000)
            assert page.locator("#trade-offs tbody tr").count() == 4 and [reader()] == before
            assert abs(page.locator("#plot").bounding_box()["y"]) < 2
            shows("0.9", "#trade-offs tbody tr:first-child td:last-child")
            shows("Live.", "#live")
        shows("Not live", "#live")
    assert trouble == []


@pytest.mark.slow
def test_finished_results_whose_scores_lack_a_column_are_scored_anew():
    page = tune(model(), PARAMETERS, OBJECTIVES, evaluations=3).report("out")
    (page.parent / "scores.csv").write_text("problem,method,seed\nmodel,occam,0\n")
    assert "All 3 trials" in page_of(page.parent)
