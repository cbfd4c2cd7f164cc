"""One live run on disk: its log of trials, their folders, and the settings under which it has run.

journal/<problem>/<source>/<method>/<seed>/trials.jsonl, run.json, 1/, 2/, ..., confirm/
"""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from mobobench.core import files
from mobobench.core.budget import Budget
from mobobench.core.errors import InputError
from mobobench.core.files import digest, files_digest
from mobobench.core.trial import Origin, Trial
from mobobench.execution.answers import judged
from mobobench.execution.run_folder import RunFolder
from mobobench.problems.live import LiveSpec
from mobobench.store.provenance import Environment
from mobobench.store.runs import Snapshot
from mobobench.tuner.log import TrialFile, read_log

METHOD_KEY = "method.key"
"""In a method's folder: the digest of the options and code that its runs there have."""


class RunState(BaseModel):
    """`run.json`."""

    settings: dict[str, str]
    """The digests of all that steered the search."""
    method_version: int
    extended: bool = False
    environment: Environment | None = None
    """That of the last session that evaluated anything."""
    earlier_environments: list[Environment] = []
    snapshots: list[Snapshot] = []

    def note(self, environment: Environment) -> None:
        known = [*self.earlier_environments, *filter(None, [self.environment])]
        self.earlier_environments = [earlier for earlier in known if earlier != environment]
        self.environment = environment


def search_settings(spec: LiveSpec, budget: Budget, design: str) -> dict[str, str]:
    """Defaults are left out, so that a key which a later release adds changes nothing."""
    curve = {"curve": digest(spec.full_curve.model_dump())} if spec.full_curve else {}
    hints = {"learn_from": digest(spec.learn_from)} if spec.learn_from else {}
    return {
        **curve,
        **hints,
        "budget": digest({key: value for key, value in asdict(budget).items() if value}, design, spec.start),
        "parameters": digest([entry.model_dump(exclude_defaults=True) for entry in spec.declared_parameters]),
        "objectives": digest([o.model_dump(exclude_defaults=True, exclude={"unit"}) for o in spec.full_objectives]),
        "rules": digest(spec.require, [constraint.model_dump() for constraint in spec.full_constraints]),
        "history": files_digest(spec.folder / name for name in spec.history),
    }


@dataclass(frozen=True)
class LiveLog:
    spec: LiveSpec
    results: Path
    store: Path
    """The method's folder."""
    seed: int
    origin: Origin = "method"

    @property
    def folder(self) -> RunFolder:
        return RunFolder(self.results, self.store / str(self.seed)).for_origin(self.origin)

    @property
    def confirmations(self) -> "LiveLog":
        """The further measurements of its front have a log of their own."""
        return replace(self, origin="confirm")

    @property
    def log(self) -> Path:
        return self.folder.path / "trials.jsonl"

    def open(self) -> TrialFile:
        return TrialFile(self.log, [objective.name for objective in self.spec.full_objectives])

    def trials(self) -> list[Trial]:
        """Each as it stands, judged by today's objectives. It takes no lock, and changes nothing."""
        latest = {trial.number: trial for trial in read_log(self.log).records} if self.log.exists() else {}
        return [trial.rejudged(self._judged_anew) for trial in latest.values()]

    def pending(self) -> list[Trial]:
        return [trial for trial in self.trials() if trial.state == "pending"]

    def _judged_anew(self, trial: Trial) -> Trial:
        seconds = trial.cost
        if trial.steps:  # The last step's cost includes the time to end, which is no part of a measured objective.
            seconds = next((trial.values[name] for name in self.spec.measured if name in trial.values), seconds)
        again = judged(trial, self.spec, trial.values, seconds)
        missing = [output.name for output in self.spec.outputs if output.name not in again.values]
        if trial.state == "ok" and missing:
            raise InputError(
                f"{self.log} is a log of other objectives: its trials have {', '.join(trial.values)}, and no "
                f"{missing[0]!r}. Nothing was changed. Name those, or begin a new log with --fresh."
            )
        return again if "ok" in (trial.state, again.state) else trial

    def relatives(self) -> list[Trial]:
        """The trials of this seed under the method's earlier options or code."""
        name = self.store.name.partition("@")[0]
        stores = {self.store.with_name(name), *self.store.parent.glob(f"{name}@*")} - {self.store}
        return [trial for store in sorted(stores) for trial in replace(self, store=store).trials()]

    def retry_failed(self) -> int:
        """Returns how many."""
        if failed := [trial for trial in self.trials() if trial.state == "failed"]:
            file = self.open()
            for trial in failed:
                self.folder.forget(trial)
                file.append(trial.reopened())
            file.close()
            if state := self.state():
                self.save_state(state.model_copy(update={"extended": True}))
        return len(failed)

    def state(self) -> RunState | None:
        try:
            return RunState.model_validate_json((self.folder.path / "run.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def save_state(self, state: RunState) -> None:
        files.write(self.folder.path / "run.json", state.model_dump_json(indent=1))
