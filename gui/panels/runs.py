"""The controls that steer a run, and the list of runs so far."""

from PySide6.QtCore import Signal

from engine.base.words import counted, figure
from engine.output.descriptions import ending_of, run_words
from engine.output.figures import number
from engine.output.table import Cell, Table
from engine.runs import Run, share_a_loss
from gui.dialogs import files
from gui.dialogs.files import Button
from gui.document import Document
from gui.tables.view import TableView
from gui.view import View
from gui.widgets.inputs import Option, Picker
from gui.widgets.layout import column, row
from gui.widgets.text import allow, button

SPEEDS = [
    Option("slow", "Slow motion"),
    Option("steady", "Steady"),
    Option("watch", "Normal speed"),
    Option("flat out", "Flat out"),
]


def run_colour(run: Run) -> int:
    return run.number - 1


class RunControls(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        trainer = document.trainer
        self.run = button("Run", self._run, "primary")
        self.step = button("Step", self._step, about="Take one step, and pause")
        self.stop = button("Stop", trainer.stop, about="End the run here, and keep what it has learned")
        self.further = button("Train further", lambda: trainer.train_further(document.work) if document.work else None)
        self.speed = Picker("Speed", trainer.set_speed, SPEEDS, 11)
        self.setLayout(row(self.run, self.step, self.stop, self.further, self.speed))

    def _can_go_on(self) -> bool:
        result = self.document.fresh_result
        return result is not None and result.fit.position is not None

    def _run(self) -> None:
        live = self.document.trainer.live
        if live:
            self.document.trainer.pause(not live.is_paused)
        else:
            self.document.train()

    def _step(self) -> None:
        if self.document.trainer.live:
            self.document.trainer.step()
        else:
            self.document.train(is_paused=True)

    def refresh(self) -> None:
        live = self.document.trainer.live
        self.run.setMinimumWidth(self.fontMetrics().horizontalAdvance("Resume") + 32)
        self.run.setText("Run" if live is None else "Resume" if live.is_paused else "Pause")
        self.stop.setEnabled(live is not None)
        self.speed.put(self.document.trainer.speed)
        allow(
            self.further,
            None if self._can_go_on() else "Only a finished run of descent can go further.",
            "Carry this run on for as many steps again",
        )


class RunList(View):
    overlays_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._hidden: set[Run] = set()
        self.table = TableView("Runs")
        self.table.cells.ticks = ()
        self.table.cells.ticked.connect(self._tick)
        self.table.doubleClicked.connect(self._adopt)
        self.sweep = button(
            "Try several rates",
            self._sweep,
            about="Short runs of descent from too slow to unstable, with one recommended",
        )
        self.adopt = button("Use this run", self._adopt, about="Make the selected run the current model")
        clear = button("Clear", self._clear, about="Forget every run but the current model's")
        self.panel = self.card("Runs", self.table, lambda: self.table.chosen(), self.sweep, self.adopt, clear)
        self.table.row_chosen.connect(lambda: self.adopt.setEnabled(self._chosen() is not None))
        self.setLayout(column(self.panel))

    def forget(self) -> None:
        super().forget()
        self._hidden = set()

    def _runs(self) -> list[Run]:
        work = self.document.work
        return [run for run in self.document.trainer.runs if work and run.result.dataset is work.dataset]

    def _comparable(self) -> list[Run]:
        live, result = self.document.trainer.live, self.document.result
        anchor = live.spec if live and live.trace() else result and result.spec
        return [run for run in self._runs() if anchor and share_a_loss(run.result.spec, anchor)]

    @property
    def overlaid(self) -> list[Run]:
        return [run for run in self._comparable() if run not in self._hidden or run.result is self.document.result]

    def _chosen(self) -> Run | None:
        chosen = self.table.current_row
        return next((run for run in self._runs() if chosen and str(run.number) == chosen.key), None)

    def _tick(self, key: str, is_ticked: bool) -> None:
        run = next(run for run in self._runs() if str(run.number) == key)
        self._hidden = {each for each in self._hidden if each in self._runs() and each is not run} | (
            set() if is_ticked else {run}
        )
        if is_ticked and run not in self._comparable():
            self.document.complain(
                f"Run {run.number} has other rows, terms or another loss, "
                "so its curve cannot be compared with this one."
            )
        self.refresh()
        self.overlays_changed.emit()

    def _sweep(self) -> None:
        work = self.document.work
        if work and work.spec:
            self.document.trainer.sweep(work, self.document.complain)

    def _clear(self) -> None:
        others = [run for run in self._runs() if run.result is not self.document.result]
        question = f"Forget {counted(len(others), 'run')}? This cannot be undone."
        if others and files.ask(self, question, Button.Yes | Button.No) == Button.Yes:
            self.document.trainer.forget_others()

    def _adopt(self) -> None:
        if run := self._chosen():
            self.document.trainer.adopt(run)
            self.document.edit(f"Use run {run.number}", lambda work: work.with_spec(run.result.spec))

    def refresh(self) -> None:
        document, runs = self.document, self._runs()
        self.sweep.setEnabled(bool(document.work and document.work.spec))
        if self.memo.is_new("sweep", swept := [run for run in runs if run.verdict]) and swept:
            self._hidden = set(runs) - set(swept)
            self.overlays_changed.emit()
        self.table.cells.ticks = {str(run.number) for run in self.overlaid}
        if not self.memo.is_new("runs", runs, document.result, self.table.cells.ticks):
            return
        comparable = self._comparable()
        self.table.cells.swatches = {str(run.number): run_colour(run) for run in runs}

        def line(run: Run) -> list[Cell | str]:
            result, fit = run.result, run.result.fit
            notes = [run.verdict or ending_of(result)]
            notes += (["current model"] if result is document.result else []) + (
                ["another loss or other terms"] if run not in comparable else []
            )
            distance = (
                Cell("no optimum" if fit.is_separated and fit.plan else "–")
                if run.distance is None
                else Cell(figure(run.distance, 2), run.distance)
            )
            loss = Cell(figure(fit.final_loss, 6), fit.final_loss)
            settings = run_words(result.spec.training, fit.trace.course.learning_rate)
            return [
                str(run.number),
                settings,
                number(fit.trace.states[-1].step, 0),
                number(run.seconds, 2),
                loss,
                distance,
                " · ".join(notes),
            ]

        names = ["Run", "Settings", "Steps", "Time", "Final loss", "Distance", "Outcome"]
        if runs:
            self.table.show_table(Table.of("Runs", names, [line(run) for run in reversed(runs)]))
        else:
            self.table.say("Runs are listed here.")
        best = next((run for run in runs if run.verdict == "recommended"), None)
        advice = best and f"rate {figure(best.result.spec.training.learning_rate)} (run {best.number}) is recommended"
        self.panel.subtitle.setText(advice or "ticked runs overlay on the plots")
