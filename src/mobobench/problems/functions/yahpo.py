"""YAHPO Gym's surrogate models (Pfisterer et al. 2022), run from their ONNX files. `yahpo.json` describes them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from mobobench.core.arrays import Array
from mobobench.core.curve import Curve, offered_curve
from mobobench.core.errors import InputError
from mobobench.core.objectives import Objective, OfferedObjective
from mobobench.core.settings import Count, choose, reject_duplicates
from mobobench.core.spaces.dimensions import Levels, Range
from mobobench.core.spaces.parameters import Parameter, unlisted_space
from mobobench.core.spaces.sampled import SampledSpace
from mobobench.problems.functions.base import Formula
from mobobench.problems.functions.best_known import SearchedSpec
from mobobench.system.download import download

_SOURCE = "https://raw.githubusercontent.com/slds-lmu/yahpo_data/efdab9072f63bd680396cd4b78b927c4a0caaad3"
# The models extrapolate to times of zero, which a log scale cannot hold.
_LEAST_RESOURCE = 1e-4
_EPOCHS = 52
_RESOURCES = {"cost": ("time", "timetrain"), "latency": ("timepredict",), "memory": ("memory", "rammodel")}


@dataclass(frozen=True)
class Scenario:
    name: str
    checksums: dict[str, str]
    categories: list[str]
    """The model's first input. The first of them is the task."""
    numbers: list[str]
    """Its second."""
    outputs: list[str]
    full_fidelity: dict[str, float]
    sound: list[int]
    """The tasks on which the model has no false well."""
    tasks: list[int]
    parameters: list[dict[str, Any]]

    def file(self, name: str) -> Path:
        return download(f"{_SOURCE}/{self.name}/{name}", self.checksums[name], f"yahpo/{self.name}/{name}")

    @cached_property
    def space(self) -> SampledSpace:
        return unlisted_space([Parameter.model_validate(parameter) for parameter in self.parameters])

    @cached_property
    def _model(self) -> tuple[Any, dict[str, dict[str, int]]]:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(self.file("model.onnx"), options, ["CPUExecutionProvider"])
        return session, json.loads(self.file("encoding.json").read_bytes())

    def predict(self, task: int, points: Array, fidelity: Mapping[str, Any] | None = None) -> dict[str, Array]:
        """The model's own outputs. An inactive parameter goes in as 0."""
        (session, encoding), active = self._model, self.space.active(points)
        inputs: dict[str, Any] = {self.categories[0]: encoding[self.categories[0]][str(task)]}
        inputs |= self.full_fidelity | dict(fidelity or {})
        for parameter, codes, is_active in zip(self.space.parameters, points.T, active.T, strict=True):
            if isinstance(parameter, Levels):
                codes = np.array([encoding[parameter.name][value] for value in parameter.values])[codes.astype(int)]
            inputs[parameter.name] = np.where(is_active, codes, 0)

        def stacked(names: list[str], kind: type) -> Array:
            return np.column_stack([np.broadcast_to(inputs[name], len(points)) for name in names]).astype(kind)

        feed = {"x_cat": stacked(self.categories, np.int32), "x_cont": stacked(self.numbers, np.float32)}
        return dict(zip(self.outputs, session.run(None, feed)[0].T.astype(float), strict=True))

    @property
    def resources(self) -> dict[str, str]:
        """Our name for each, and the model's."""
        return {ours: name for ours, names in _RESOURCES.items() for name in names if name in self.outputs}

    def objectives(self, outputs: dict[str, Array]) -> dict[str, Array]:
        if "mmce" in outputs:
            loss = outputs["mmce"]
        else:
            loss = 1 - (outputs["acc"] if "acc" in outputs else outputs["val_accuracy"] / 100)
        return {"loss": loss} | {ours: outputs[name].clip(_LEAST_RESOURCE) for ours, name in self.resources.items()}


_DESCRIBED = json.loads(Path(__file__).with_suffix(".json").read_bytes())
SCENARIOS = {name: Scenario(name, **fields) for name, fields in _DESCRIBED.items()}
NAMES = [f"yahpo/{name}/{task}" for name, scenario in SCENARIOS.items() for task in scenario.tasks]


class Yahpo(SearchedSpec):
    """A surrogate model of real tuning runs, from YAHPO Gym."""

    shares: ClassVar = ("loss",)

    objectives: Annotated[list[OfferedObjective], Field(min_length=1)] = [
        OfferedObjective(name="loss"),
        OfferedObjective(name="cost"),
    ]
    """Of `loss` and `cost`; but for `lcbench` also `latency` and `memory`."""
    workers: Count = 1
    """How many evaluations run at once on a simulated clock, where each takes its predicted cost."""
    curve: bool | Curve = False
    """On `lcbench`: report after each `epoch`, so that trainings can be stopped."""
    resume: bool = False
    """With `curve`: a stopped training can go on, at no further cost. Of the methods, only `occam` resumes one."""

    @model_validator(mode="after")
    def _offers_them(self) -> Self:
        reject_duplicates("objective", (objective.name for objective in self.full_objectives))
        if self.full_curve and "epoch" not in self.scenario.full_fidelity:
            raise InputError("curve: of YAHPO's scenarios, only lcbench has one.")
        if self.resume and not self.full_curve:
            raise InputError("resume: only a training with steps can be resumed. Add 'curve: true'.")
        return self

    @property
    def resumes(self) -> bool:
        return self.resume

    @property
    def full_curve(self) -> Curve | None:
        return offered_curve(self.curve, "epoch", _EPOCHS)

    @property
    def searched_steps(self) -> Curve | None:
        """Fewer epochs are the plainest way to a cheaper model, so an aimed job has them as a parameter."""
        if self.has_aimed_job and not self.full_curve and "epoch" in self.scenario.full_fidelity:
            return offered_curve(True, "epoch", _EPOCHS)
        return self.full_curve

    @property
    def scenario(self) -> Scenario:
        return SCENARIOS[self.use.split("/")[1]]

    @property
    def task(self) -> int:
        return int(self.use.split("/")[2])

    @property
    def full_objectives(self) -> tuple[Objective, ...]:
        names = [choose("objective", o.name, ["loss", *self.scenario.resources]) for o in self.objectives]
        return tuple(
            Objective(name=name, scale="linear" if name == "loss" else "log", limit=given.limit)
            for name, given in zip(names, self.objectives, strict=True)
        )

    @property
    def has_cost(self) -> bool:
        return True

    @property
    def cost_objective(self) -> int | None:
        return self.objective_index("cost")

    @property
    def at_once(self) -> int:
        return self.workers

    @property
    def notes(self) -> list[str]:
        if self.task in self.scenario.sound and {o.name for o in self.full_objectives} <= {"loss", "cost"}:
            return []
        return [
            f"Warning: {self.name} is not among YAHPO's problems that are known to be sound for these objectives. "
            "Its model may predict almost no error at almost no cost somewhere, which no real training would give."
        ]

    def built_in_checksums(self) -> dict[str, str]:
        return super().built_in_checksums() | self.scenario.checksums

    def packages(self) -> tuple[str, ...]:
        return ("onnxruntime",)

    def _outputs(self, points: Array, epochs: Array | int | None = None) -> dict[str, Array]:
        fidelity = {} if epochs is None else {"epoch": epochs}
        return self.scenario.objectives(self.scenario.predict(self.task, points, fidelity))

    def formula(self) -> Formula:
        if not self.full_curve:
            return self.searched(Formula(self.scenario.space, self.full_objectives, self._outputs))
        last = int(self.full_curve.max)

        def curve(point: Array) -> dict[str, Array]:
            outputs = self._outputs(np.tile(point, (last, 1)), np.arange(1, last + 1))
            return outputs | {"cost": np.maximum.accumulate(outputs["cost"])}  # The model's time may fall a little.

        return Formula(self.scenario.space, self.full_objectives, partial(self._outputs, epochs=last), curve=curve)

    def searched(self, formula: Formula) -> Formula:
        """With the epoch as a last parameter."""
        if not self.searched_steps:
            return formula
        epoch = Range("epoch", 1, self.searched_steps.max, log=True, integer=True)
        space = SampledSpace((*self.scenario.space.parameters, epoch))
        return Formula(space, formula.objectives, lambda points: self._outputs(points[:, :-1], points[:, -1]))
