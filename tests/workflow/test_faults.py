"""After any fault, the same command finishes the study and loses nothing."""

import os
import shutil
import signal
import subprocess

import pytest

from tests.requirements import missing, program
from tests.workflow.faulty import TARGET, Faulty
from tests.workflow.folder import BIN

pytestmark = pytest.mark.xdist_group("faults")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_study_resumes_and_a_second_live_one_is_refused(stop, tmp_path, undisturbed):
    folder = Faulty(tmp_path, strike="sleep 60")
    process = folder.start_until_struck()
    finished = folder.runs()
    try:
        if stop == signal.SIGKILL:
            assert "Another process is running the study" in folder.run(TARGET, succeeds=False)
    finally:
        os.killpg(process.pid, stop)
    assert process.wait(60) != 0
    folder.run(TARGET)
    folder.assert_as_if_undisturbed(undisturbed)
    assert len(finished) == 1
    assert finished.items() < folder.runs().items()


def test_a_job_that_outlives_a_killed_snakemake_is_waited_for(tmp_path, undisturbed):
    folder = Faulty(tmp_path, strike="sleep 8")
    folder.start_until_struck().kill()
    folder.run(TARGET)
    folder.assert_as_if_undisturbed(undisturbed)


def test_a_full_disk(tmp_path, undisturbed):
    private = [program("unshare"), "--map-root-user", "--mount", "sh", "-ec"]
    mount = "mkdir -p results; mount -t tmpfs -o size=4m tmpfs results"
    if subprocess.run([*private, mount], cwd=tmp_path, check=False).returncode:
        missing("this user cannot mount a small file system")
    folder = Faulty(tmp_path, strike="cat /dev/zero > results/filler")
    run = f"{BIN}/mobobench run study.yaml {TARGET}"
    script = f"{mount}; if {run} > failure 2>&1; then exit 9; fi; rm results/filler; {run}; cp -a results kept"
    subprocess.run([*private, script], cwd=tmp_path, check=True)
    shutil.copytree(tmp_path / "kept", tmp_path / "results", dirs_exist_ok=True)
    assert "The disk is full" in (tmp_path / "failure").read_text()
    assert folder.evaluations().drop(columns="cost").equals(undisturbed.evaluations().drop(columns="cost"))
    assert len((tmp_path / "calls").read_text().splitlines()) <= 18


def test_a_damaged_run_file_is_computed_again_from_the_journal(tmp_path, undisturbed):
    folder = Faulty(shutil.copytree(undisturbed.path, tmp_path / "copy", ignore=shutil.ignore_patterns("train.py")))
    (damaged, _), (sound, written) = sorted(folder.runs().items())
    damaged.write_bytes(damaged.read_bytes()[:-20] + bytes(20))
    folder.edit(seeds_per_job=1)
    folder.run(TARGET)
    folder.assert_as_if_undisturbed(undisturbed)
    assert folder.runs()[sound] == written
    assert "Seed 0: ran 8" in "".join(path.read_text() for path in folder.results.glob("logs/optimize/**/*.log"))
