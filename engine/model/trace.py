"""What a run tells its watcher as it goes, and the record that it leaves."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from engine.base.arrays import Floats
from engine.base.progress import report
from engine.model.likelihood import Likelihood, Point
from engine.model.model import Model
from engine.model.problem import Problem

# Every step is kept at first, and then ever fewer: about 1,900 of a million.
STEPS_KEPT_IN_FULL = 200


@dataclass(frozen=True, slots=True)
class State:
    step: int
    loss: float
    """The mean over all training rows, without any penalty."""
    gradient_size: float
    parameters: Floats
    held_out_loss: float | None = None


@dataclass(frozen=True)
class Optimum:
    """The least value of a run's own loss, and where it lies in the run's parameters."""

    loss: float
    parameters: Floats
    information: Floats

    def distance(self, parameters: Floats) -> float:
        """In standard errors."""
        gap = parameters - self.parameters
        return math.sqrt(max(float(gap @ self.information @ gap), 0))


@dataclass(frozen=True, eq=False)
class Course:
    """Announced when a run starts: all that is needed to make sense of its states."""

    problem: Problem
    likelihood: Likelihood
    optimum: Optimum | None = None
    learning_rate: float | None = None
    steps_an_epoch: int = 1
    planned_steps: int | None = None
    is_separated: bool = False

    def shares_parameters(self, other: "Course") -> bool:
        """Whether a weight means the same in both runs, so that their paths can be drawn together."""
        ours, theirs = self.likelihood.design, other.likelihood.design
        return self is other or (
            self.problem.encoding == other.problem.encoding
            and self.problem.rows.baseline == other.problem.rows.baseline
            and self.likelihood.size == other.likelihood.size
            and np.array_equal(ours.scales, theirs.scales)
            and (ours.offsets is None) == (theirs.offsets is None)
        )

    def model_at(self, parameters: Floats) -> Model:
        return self.problem.model_at(self.likelihood, parameters)


@dataclass(frozen=True, slots=True)
class Tick:
    """Sent at every step of descent. A watcher that answers True is also sent that step's State."""

    step: int


@dataclass(frozen=True)
class Trace:
    course: Course
    states: tuple[State, ...]


@dataclass
class Recorder:
    course: Course
    on_held_out: Callable[[Likelihood], Likelihood | None] | None = None
    states: list[State] = field(default_factory=list)
    _held_out: Likelihood | None = None

    def begin(self, course: Course) -> None:
        self.course, self.states = course, []
        self._held_out = self.on_held_out(course.likelihood) if self.on_held_out else None
        report(course)

    def restore(self, states: tuple[State, ...]) -> None:
        for state in states:
            self.states.append(state)
            report(state)

    def is_due(self, step: int, least_stride: int = 1) -> bool:
        return not self.states or step >= next_kept_step(self.states[-1].step, least_stride)

    def state(self, point: Point, step: int) -> State:
        total = self.course.likelihood.total
        held_out = self._held_out.gradient_at(point.parameters).loss / self._held_out.total if self._held_out else None
        size = float(np.sqrt(point.gradient @ point.gradient)) / total
        return State(step, (point.loss - point.penalty) / total, size, point.parameters, held_out)

    def record(self, point: Point, step: int | None = None) -> None:
        self.states.append(self.state(point, len(self.states) if step is None else step))
        report(self.states[-1])

    @property
    def trace(self) -> Trace:
        return Trace(self.course, tuple(self.states))


def next_kept_step(step: int, least_stride: int = 1) -> int:
    # An odd stride keeps a see-sawing loss looking like one.
    return step + (max(step // STEPS_KEPT_IN_FULL, least_stride) | 1)
