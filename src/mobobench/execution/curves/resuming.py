"""Where a training goes on. This is decided beside the worker, so that a Slurm job needs no driver for it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from mobobench.execution.curves.steps import has_files, number_of, read_steps
from mobobench.execution.outage import is_disk_fault

Message = dict[str, Any]
OnStep = Callable[[Message], bool]
RESTARTS = ".restarts"
"""The suffix of the file beside a trial's folder that says why it repeated steps, with a line for each time."""


def go_on(
    call: Callable[[float, OnStep], Message], request: Message, timeout: float | None, on_step: OnStep
) -> Message:
    """`call` runs the user's code from a step. If the checkpoint there is lost or broken, it runs from 0."""
    curve, folder = request["curve"], request["folder"]
    reported = [step for step in read_steps(Path(request["step_file"])) if number_of(step, curve) is not None]
    last = reported[-1]["returned"][curve] if reported else request["recorded_step"]
    if last >= request["last_step"]:  # It was killed after its last step.
        return {"seconds": 0.0, "stopped": True}
    if not last:
        return call(0, on_step)
    if not Path(folder).is_dir() or (reported and reported[-1]["has_files"] and not has_files(folder)):
        fault = f"its checkpoint of {curve} {last:g} is gone"
    else:
        ignored = f"the code did not go on after {curve} {last:g}, as resume_from asked"
        answer = call(last, _telling_of_repeats(on_step, request, last, ignored))
        if not _could_not_go_on(answer, timeout, Path(folder)):
            return answer
        fault = f"it failed to go on from its checkpoint of {curve} {last:g}: {' '.join(answer['error'].split())}"
    return call(0, _telling_of_repeats(on_step, request, last, fault))


def _could_not_go_on(answer: Message, timeout: float | None, folder: Path) -> bool:
    """Starting again would not help a call that is too slow, and on a full disk it would overwrite good files."""
    if "error" not in answer or answer["steps"] or (timeout and answer["seconds"] >= timeout):
        return False
    return not is_disk_fault(answer["error"], [folder.parent])


def _telling_of_repeats(on_step: OnStep, request: Message, last: float, why: str) -> OnStep:
    def told(step: Message) -> bool:
        curve, folder = request["curve"], Path(request["folder"])
        number = number_of(step, curve)
        if step["is_first"] and number is not None and number <= last:
            trial = f"{'Measurement' if request['is_measurement'] else 'Trial'} {folder.name}"
            note = f"{trial} began again at {curve} {number:g}, since {why.rstrip('.')}."
            note = note.encode(errors="backslashreplace").decode()
            print(note, flush=True)
            with suppress(OSError), folder.with_suffix(RESTARTS).open("a", encoding="utf-8") as file:
                print(note, file=file)
        return on_step(step)

    return told
