"""The one place that holds a window's state: the user's work, its undo history and its results."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine import analysis
from engine.analysis import Evaluation, Reading, Result
from engine.base.errors import InputError
from engine.base.notice import Notice
from engine.evaluation.goals import Decision
from engine.model.inference import Inference
from engine.model.spec import Spec
from engine.output.comparison import Pin
from engine.output.project import Project
from engine.work import Work
from gui.demands import Demands
from gui.jobs import Jobs
from gui.trainer import Trainer
from gui.widgets.guard import guarded

Change = Callable[[Work], Work]
UNDO_STEPS = 200
# On a table up to this size a change takes no time worth a background job.
INSTANT_CELLS = 2_000_000
VALIDATING = "Validating"
PIN_NAMES = tuple(f"Model {letter}" for letter in "ABCD")


@guarded
class _Edit(QUndoCommand):
    def __init__(self, text: str, before: Work, after: Work, gesture: object, put: Callable[[Work], None]) -> None:
        super().__init__(text.replace("\n", " "))
        self.before, self.after, self.gesture, self._put = before, after, gesture, put

    def redo(self) -> None:
        self._put(self.after)

    def undo(self) -> None:
        self._put(self.before)

    def id(self) -> int:
        return -1 if self.gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other.gesture is not self.gesture:
            return False
        self.after = other.after
        return True


class Document(QObject):
    changed = Signal()
    """Anything at all. Views compare what they show with what is here, and redraw the difference."""
    opened = Signal()
    announced = Signal(str)
    """A passing word that something was done, such as a save."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.history = QUndoStack(self, undoLimit=UNDO_STEPS)
        self.demands = Demands(self.jobs, self.changed.emit)
        self.trainer = Trainer(self.jobs, self.changed.emit)
        self.work: Work | None = None
        self.pins: tuple[Pin, ...] = ()
        self.path: Path | None = None
        self.message: str | None = None
        """What went wrong with the last thing the user asked for."""
        self._saved: object = None
        self._waiting: deque[tuple[str, Change]] = deque()
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self._catch_up)

    # Opening

    def open(self, name: str, load: Callable[[], Project], then: Callable[[], None] | None = None) -> None:
        """The open work stays as it is unless `load` succeeds."""

        def done(project: Project) -> None:
            self._show(project)
            if then:
                then()

        self.trainer.cancel()
        self.message = None
        self.jobs.start("open", f"Opening {name}", load, done, self.complain)
        self.changed.emit()

    def _show(self, project: Project) -> None:
        self._waiting.clear()
        self.jobs.cancel("edit")
        self.demands.clear()
        self.history.clear()
        self.trainer.reset(project.result, project.runs)
        self.work, self.pins, self.path = project.work, project.pins, project.path
        self.mark_saved(project)
        self.opened.emit()
        self._put(project.work)

    def project(self) -> Project:
        assert self.work is not None
        work = replace(self.work, decision=replace(self.work.decision, cutoff=self.cutoff))
        runs = tuple(run for run in self.trainer.runs if run.result.dataset is work.dataset)
        return Project(work, self.fresh_result, self.current_pins, runs, self.path)

    def mark_saved(self, project: Project) -> None:
        self._saved = None if project.is_unsaved else _essence(project.work, project.pins)

    @property
    def has_unsaved_work(self) -> bool:
        if self.work is None or not (self.work.spec or self.work.steps):
            return False
        return _essence(self.work, self.current_pins) != self._saved

    # Editing

    def edit(self, text: str, change: Change, gesture: object = None, is_slow: bool | None = False) -> None:
        """The one way to change the work. Edits with the same `gesture`, such as one drag, undo as one.

        A slow change runs in the background. None means slow only on a large table.
        """
        if self.work is None:
            return
        if is_slow is None:
            is_slow = self.work.table.rows * len(self.work.table.columns) > INSTANT_CELLS or bool(self._waiting)
        if is_slow:
            self._waiting.append((text, change))
            if len(self._waiting) == 1:
                self._edit_in_background()
            return
        try:
            self._push(text, change(self.work), gesture)
        except InputError as error:
            self.complain(str(error))

    def edit_spec(self, text: str, change: Callable[[Spec], Spec], gesture: object = None) -> None:
        self.edit(text, lambda work: work.with_spec(change(work.spec)) if work.spec else work, gesture)

    def edit_decision(self, text: str, change: Callable[[Decision], Decision], gesture: object = None) -> None:
        self.edit(
            text, lambda work: replace(work, decision=change(replace(work.decision, cutoff=self.cutoff))), gesture
        )

    def move_cutoff(self, cutoff: float, gesture: object = None) -> None:
        self.edit_decision("Move the cut-off", lambda decision: replace(decision, cutoff=cutoff, goal=None), gesture)

    def _edit_in_background(self) -> None:
        (text, change), base = self._waiting[0], self.work
        assert base is not None

        def ended(outcome: Work | str) -> None:
            # If the work moved on meanwhile, the change is made again on the work as it now is.
            if self.work is base:
                self._waiting.popleft()
                self.complain(outcome) if isinstance(outcome, str) else self._push(text, outcome, None)
            if self._waiting:
                self._edit_in_background()

        self.jobs.start("edit", text, lambda: change(base), ended, ended)

    def _push(self, text: str, work: Work, gesture: object) -> None:
        assert self.work is not None
        if work == self.work:
            self.changed.emit()
        else:
            self.history.push(_Edit(text, self.work, work, gesture, self._put))

    def _put(self, work: Work) -> None:
        self.work, self.message = work, None
        if self.trainer.follow(work):
            self._refit.start()
        self.changed.emit()

    def _catch_up(self) -> None:
        if self.work and self.trainer.follow(self.work):
            self.trainer.train(self.work, is_automatic=True)

    def complain(self, message: str | None) -> None:
        self.message = message
        self.changed.emit()

    def cancel_jobs(self) -> None:
        self._waiting.clear()
        self.trainer.cancel()
        for job in self.jobs.running:
            self.demands.give_up(job.kind)
            self.jobs.cancel(job.kind)
        self.changed.emit()

    def train(self, is_paused: bool = False) -> None:
        if self.work is None or self.work.spec is None:
            self.complain("Choose a target first: the column whose classes the model should predict.")
            return
        self.message = None
        self.demands.retry()
        self.trainer.train(self.work, is_paused=is_paused)

    def pin(self, pins: tuple[Pin, ...]) -> None:
        self.pins = pins
        self.changed.emit()

    def as_pin(self, name: str) -> Pin | None:
        """The current model, once all of it is computed."""
        result, inference, evaluation = self.fresh_result, self.inference, self.evaluation
        if not (self.work and result and inference and evaluation) or inference.profiles is None or self.is_validating:
            return None
        return Pin(name, self.work.steps, result, inference, evaluation)

    @property
    def why_not_pinned(self) -> str | None:
        if self.as_pin("") is None:
            return "Only a finished, up-to-date model can be pinned."
        if any(pin.result is self.result for pin in self.current_pins):
            return "This model is already pinned."
        return f"At most {len(PIN_NAMES)} models can be pinned." if len(self.current_pins) == len(PIN_NAMES) else None

    def pin_current(self) -> None:
        if reason := self.why_not_pinned:
            self.complain(reason)
        elif pin := self.as_pin(
            next(name for name in PIN_NAMES if all(name != other.name for other in self.current_pins))
        ):
            self.pin((*self.current_pins, pin))
            self.announced.emit(f"Pinned as {pin.name}. Compare models on the Evaluate page.")

    def close(self) -> None:
        self._refit.stop()
        self.jobs.shut_down()

    @property
    def is_refitting(self) -> bool:
        return self._refit.isActive()

    @property
    def is_settled(self) -> bool:
        return self.jobs.is_idle and not self._refit.isActive()

    # Results. Asking for one that is not ready starts it, and gives None for now.

    @property
    def result(self) -> Result | None:
        return self.trainer.result

    @property
    def is_stale(self) -> bool:
        result, work = self.result, self.work
        if result is None or work is None:
            return False
        is_being_replaced = self.trainer.live is not None or self.jobs.is_running("open")
        return is_being_replaced or (result.dataset, result.spec) != (work.dataset, work.spec)

    @property
    def fresh_result(self) -> Result | None:
        return None if self.is_stale else self.result

    @property
    def current_pins(self) -> tuple[Pin, ...]:
        """A pin belongs to the table as it was read, and returns if a new reading is undone."""
        return tuple(pin for pin in self.pins if self.work and pin.result.dataset.lines is self.work.table.lines)

    @property
    def inference(self) -> Inference | None:
        if (result := self.result) is None:
            return None
        profiled = None
        if result.intervals == "profile":
            profiled = self.demands.get("Profiling the intervals", result, lambda: analysis.infer(result))
        return profiled or result.first_inference

    @property
    def evaluation(self) -> Evaluation | None:
        """The training rows' figures until the validated ones arrive."""
        if (result := self.result) is None:
            return None
        assessed = self.demands.get("Scoring the training rows", result, lambda: analysis.assess(result))
        if assessed is None or result.spec.validation.scheme == "none":
            return assessed
        return self.demands.get(VALIDATING, result, lambda: analysis.validate(result, assessed)) or assessed

    @property
    def is_validating(self) -> bool:
        return self.jobs.is_running(VALIDATING)

    @property
    def reading(self) -> Reading | None:
        result, evaluation = self.result, self.evaluation
        if result is None or evaluation is None or self.work is None:
            return None
        decision = replace(self.work.decision, cutoff=0.5)
        if decision.goal is None and decision.event_rate is None:
            return analysis.read_off(result, evaluation, decision)
        return self.demands.get(
            "Choosing the cut-off",
            (evaluation, decision),
            lambda: analysis.read_off(result, evaluation, decision, True),
        )

    @property
    def cutoff(self) -> float:
        if self.work is None:
            return 0.5
        reading = self.reading if self.work.decision.goal else None
        return self.work.decision.cutoff if reading is None or reading.goal_cutoff is None else reading.goal_cutoff

    @property
    def has_cutoff(self) -> bool:
        """False while a goal's cut-off still waits for validation."""
        return (
            self.work is None
            or self.work.decision.goal is None
            or (self.reading is not None and not self.is_validating)
        )

    @property
    def notices(self) -> list[Notice]:
        """Those about the model on view, then those about the file that need a second look."""
        result, evaluation = self.result, self.evaluation
        of_file = [notice for notice in self.work.dataset.notices if notice.serious] if self.work else []
        return [*(result.notices if result else ()), *(evaluation.notices if evaluation else ()), *of_file]


def _essence(work: Work, pins: tuple[Pin, ...]) -> object:
    """What saving would keep. A goal's cut-off follows from the rest."""
    return replace(work, decision=replace(work.decision, cutoff=0.5) if work.decision.goal else work.decision), pins
