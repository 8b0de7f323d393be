"""The one place that holds a window's state: the user's work, its undo history and its results."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from engine import analysis
from engine.analysis import Evaluation, Reading, Result
from engine.base.notice import Fix, Notice
from engine.data.options import ReadOptions
from engine.data.steps import Step
from engine.evaluation.goals import Decision
from engine.model.inference import Inference
from engine.model.spec import Spec
from engine.output.comparison import Pin
from engine.output.project import Project
from engine.runs import Run
from engine.work import Work
from gui.demands import Demands
from gui.history import Change, History
from gui.jobs import Job, Jobs
from gui.trainer import Trainer
from gui.widgets.inputs import nudged

# On a table up to this size a change takes no time worth a background job.
INSTANT_CELLS = 2_000_000
SCORING, VALIDATING, CHOOSING = "Scoring the training rows", "Validating", "Choosing the cut-off"
OPENING = "open"
KEY_PRESSES = object()
"""The gesture of arrow keys: a run of them undoes as one step."""
PIN_NAMES = tuple(f"Model {letter}" for letter in "ABCD")


class Document(QObject):
    changed = Signal()
    """Anything at all. Views compare what they show with what is here, and redraw the difference."""
    opened = Signal()
    announced = Signal(str)
    """A passing word that something was done, such as a save."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.history = History(self.jobs)
        self.history.moved.connect(self._follow)
        self.history.refused.connect(self.complain)
        self.demands = Demands(self.jobs, self.changed.emit)
        self.trainer = Trainer(self.jobs, self.changed.emit)
        self.pins: tuple[Pin, ...] = ()
        self.path: Path | None = None
        self.message: str | None = None
        """What went wrong with the last thing the user asked for."""
        self._saved: object = None
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self._catch_up)

    @property
    def work(self) -> Work | None:
        return self.history.work

    # Opening and saving

    def open(
        self, name: str, load: Callable[[], Project], done: Callable[[], None], failed: Callable[[str], None]
    ) -> None:
        """The open work stays as it is unless `load` succeeds."""

        def show(project: Project) -> None:
            self.demands.clear()
            self.history.start_from(project.work)
            self.trainer.reset(project.result, project.runs)
            self.pins, self.path = project.pins, project.path
            self.mark_saved(project)
            self.opened.emit()
            self._follow()
            done()

        self.jobs.start(OPENING, f"Opening {name}", load, show, failed)
        self.complain(None)

    @property
    def is_opening(self) -> bool:
        return self.jobs.is_running(OPENING)

    def project(self) -> Project:
        work = self.work
        assert work is not None
        result = self.result if self.result and _is_of(self.result, work) else None
        runs = tuple(run for run in self.trainer.runs if run.result.dataset is work.dataset)
        work = replace(work, decision=replace(work.decision, cutoff=self.cutoff))
        return Project(work, result, self.current_pins, runs, self.path, evaluation=self.validated if result else None)

    def mark_saved(self, project: Project) -> None:
        self._saved = None if project.is_unsaved else _essence(project.work, project.pins, project.runs, project.path)

    @property
    def has_unsaved_work(self) -> bool:
        work = self.work
        if work is None or not (work.spec or work.steps or self.path or work.table.options != ReadOptions()):
            return False
        return self.history.is_busy or _essence(work, self.current_pins, self.trainer.runs, self.path) != self._saved

    # Editing

    def edit(self, text: str, change: Change, gesture: object = None, is_slow: bool | None = False) -> None:
        """The one way to change the work. Edits with the same `gesture`, such as one drag, undo as one.

        A slow change runs in the background. None means slow only on a large table.
        """
        if self.work is None or self.is_opening:  # an edit now would be lost, unasked, when the other file arrives
            self.changed.emit()
            return
        if is_slow is None:
            is_slow = self.work.table.rows * len(self.work.table.columns) > INSTANT_CELLS or self.history.is_busy
        if is_slow:
            self.history.apply_later(text, change)
            self.changed.emit()
        else:
            self.history.apply(text, change, gesture)

    def add_step(self, step: Step) -> None:
        self.edit(str(step), lambda work: work.with_step(step), is_slow=None)

    def apply_fix(self, fix: Fix) -> None:
        self.edit(fix.label, lambda work: work.fixed(fix), is_slow=True)

    def edit_spec(self, text: str, change: Callable[[Spec], Spec], gesture: object = None) -> None:
        self.edit(text, lambda work: work.with_spec(change(work.spec)) if work.spec else work, gesture)

    def edit_decision(self, text: str, change: Callable[[Decision], Decision], gesture: object = None) -> None:
        self.edit(
            text, lambda work: replace(work, decision=change(replace(work.decision, cutoff=self.cutoff))), gesture
        )

    def move_cutoff(self, cutoff: float, gesture: object = None) -> None:
        self.edit_decision("Move the cut-off", lambda decision: replace(decision, cutoff=cutoff, goal=None), gesture)

    def nudge_cutoff(self, steps: int) -> None:
        self.move_cutoff(nudged(self.cutoff, steps), KEY_PRESSES)

    def _follow(self) -> None:
        assert self.work is not None
        self.message = None
        if self.trainer.follow(self.work):
            self._refit.start()
        if len(self.current_pins) < len(self.pins):
            self.announced.emit("Pinned models belong to the table as it was read before. Undo brings them back.")
        self.changed.emit()

    def _catch_up(self) -> None:
        if self.work and self.trainer.follow(self.work):
            self.trainer.train(self.work, is_automatic=True)

    def complain(self, message: str | None) -> None:
        self.message = message
        self.changed.emit()

    @property
    def job_on_show(self) -> Job | None:
        """The file that is being opened, or else the oldest job."""
        return min(self.jobs.running, key=lambda job: job.kind != OPENING, default=None)

    def cancel_jobs(self) -> None:
        """A save or an export is cancelled only when it is the job on show."""
        if (shown := self.job_on_show) and shown.must_finish:
            self.jobs.cancel(shown.kind)
            self.complain(f"Cancelled: {shown.title}. The file may not have been written.")
            return
        self.history.drop_waiting()
        self.trainer.cancel()
        for job in self.jobs.running:
            if not job.must_finish:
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
        result, inference, evaluation = self.fresh_result, self.inference, self.validated
        if not (self.work and result and inference and evaluation) or inference.profiles is None:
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

    # Results. Asking for one that is not ready starts it, and gives None for now.

    @property
    def result(self) -> Result | None:
        return self.trainer.result

    @property
    def is_stale(self) -> bool:
        result, work = self.result, self.work
        if result is None or work is None:
            return False
        is_being_replaced = self.trainer.live is not None or self.is_opening or self.history.is_busy
        return is_being_replaced or not _is_of(result, work)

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
        assessed = self.demands.get(SCORING, result, lambda: analysis.assess(result))
        if assessed is None or result.spec.validation.scheme == "none":
            return assessed
        return self.demands.get(VALIDATING, result, lambda: analysis.validate(result, assessed)) or assessed

    @property
    def validated(self) -> Evaluation | None:
        """The evaluation, only once validation has run to its end."""
        evaluation = self.evaluation
        is_unvalidated = self.result is not None and self.result.spec.validation.scheme == "none"
        return evaluation if is_unvalidated or not (self.is_validating or self.demands.error(VALIDATING)) else None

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
            CHOOSING,
            (evaluation, decision),
            lambda: analysis.read_off(result, evaluation, decision, True),
        )

    @property
    def cutoff(self) -> float:
        if self.work is None:
            return 0.5
        reading = self.reading if self.work.decision.goal else None
        return reading.cutoff_for(self.work.decision) if reading else self.work.decision.cutoff

    @property
    def has_cutoff(self) -> bool:
        """False while a goal's cut-off still waits for validation."""
        return self.work is None or self.work.decision.goal is None or bool(self.reading and self.validated)

    @property
    def notices(self) -> list[Notice]:
        """Those about the model on view, then those about the file that need a second look."""
        result, evaluation = self.result, self.evaluation
        of_file = [notice for notice in self.work.dataset.notices if notice.serious] if self.work else []
        return [*(result.notices if result else ()), *(evaluation.notices if evaluation else ()), *of_file]


def _is_of(result: Result, work: Work) -> bool:
    return (result.dataset, result.spec) == (work.dataset, work.spec)


def _essence(work: Work, pins: tuple[Pin, ...], runs: tuple[Run, ...], path: Path | None) -> object:
    """What saving would keep, and an exact refit would not bring back. A goal's cut-off follows from the rest."""
    trained = [run.result for run in runs if path and run.result.fit.plan and run.result.dataset is work.dataset]
    return (
        replace(work, decision=replace(work.decision, cutoff=0.5) if work.decision.goal else work.decision),
        pins,
        trained,
    )
