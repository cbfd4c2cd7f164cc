"""What a worker answers, as a trial."""

from dataclasses import replace
from typing import Any

from mobobench.core.trial import Trial
from mobobench.problems.live import LiveSpec
from mobobench.system.privacy import shareable_reason


def _as_text(text: str) -> str:
    """A file name that is not UTF-8 reaches Python as surrogates, which no result file can hold."""
    return text.encode(errors="backslashreplace").decode()


def shareable(trial: Trial, spec: LiveSpec) -> Trial:
    """Its reason goes into the results. The job's log has it in full."""
    if not trial.reason:
        return trial
    reason = shareable_reason(_as_text(trial.reason), spec.folder, getattr(spec, "command", ()))
    return replace(trial, reason=reason[:400])


def judged(trial: Trial, spec: LiveSpec, returned: dict[str, Any], seconds: float | None) -> Trial:
    """The trial, ended with what its evaluation returned, by today's objectives."""
    return trial.returned(with_times(spec, returned, seconds), spec.outputs, seconds)


def with_times(spec: LiveSpec, returned: dict[str, Any], seconds: float | None) -> dict[str, Any]:
    timed = {objective.name: seconds for objective in spec.declared_objectives if objective.measured}
    return {_as_text(key): value for key, value in returned.items()} | timed


def answered(trial: Trial, spec: LiveSpec, answer: dict[str, Any]) -> Trial:
    """Of a problem without a curve."""
    trial = replace(trial, started=answer["started"], ended=answer["started"] + answer["seconds"])
    if "error" in answer:
        return trial.failed(answer["error"], answer["seconds"])
    return judged(trial, spec, answer["returned"], answer["seconds"])
