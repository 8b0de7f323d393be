"""The loss curve as it grows, or a penalised fit's path."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from engine.analysis import Result
from engine.base.words import figure
from engine.model.penalty import trace_path
from engine.output.descriptions import brief_run_words, ending_words
from engine.runs import Run, share_a_loss
from gui.document import KEY_PRESSES, Document
from gui.live import FRAME_SECONDS
from gui.plots.training import Shown, least_loss, loss_chart, penalty_charts
from gui.plots.view import ChartView, CurveView
from gui.view import View
from gui.widgets.inputs import Option, Picker
from gui.widgets.layout import column

TRACING = "Tracing the penalty's path"
STEPS_OF_AN_EARLIER_RUN = 40


def run_name(run: Run) -> str:
    return f"Run {run.number}: {brief_run_words(run.result.spec.training, run.result.fit.trace.course.learning_rate)}"


class LossPanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot, self.path_plot = CurveView("Loss by step"), ChartView("Penalty path", is_interactive=True)
        self.plot.setObjectName("lossPlot")
        self.path_plot.add_handle()
        self.path_plot.pointed.connect(lambda x, _y, gesture: self._set_strength(10**x, gesture))
        self.path_plot.nudged.connect(lambda steps: self._set_strength(self._strength() * 1.26**steps, KEY_PRESSES))
        self._stack = QStackedWidget()
        for each in (self.plot, self.path_plot):
            self._stack.addWidget(each)
        kinds = [Option(0, "Path"), Option(1, "Validated loss"), Option(None, "Loss by step")]
        self._kind = Picker("Which plot of the penalised fit", self.refresh_if_visible, kinds, 7)
        self.panel = self.card(
            "Loss", self._stack, lambda: (self.plot if self.plot.isVisible() else self.path_plot).chart, self._kind
        )
        self.setLayout(column(self.panel))
        self._frames = QTimer(self, singleShot=True, interval=round(1000 * FRAME_SECONDS))
        self._frames.timeout.connect(self.refresh_if_visible)

    def refresh(self) -> None:
        trainer, result = self.document.trainer, self.document.result
        is_penalised = result is not None and result.spec.penalty is not None
        shows_path = is_penalised and self._kind.value is not None
        self._kind.setVisible(is_penalised)
        self._stack.setCurrentIndex(int(shows_path))
        self.panel.title.setText("Penalty" if shows_path else "Loss")
        live = trainer.live and trainer.live.trace()
        # A drag refits all the while, and the path is the same at every strength.
        self.panel.dim(self.document.is_stale and not (self.path_plot.is_dragging if shows_path else live))
        if trainer.live:
            self._frames.start()
        if result and shows_path:
            self._show_path(result)
        elif live:
            self.memo.clear()
            last = live.states[-1]
            self.plot.draw(loss_chart([Shown(live)], least_loss(live, False)))
            self.panel.subtitle.setText(f"step {last.step:,}, loss {figure(last.loss)}")
        elif self.memo.is_new("loss", result, trainer.runs, bool(trainer.live)):
            if result:
                self._show_finished(result)
            else:
                self.plot.say("Preparing the rows…" if trainer.live else "The loss appears here as the model trains.")
            self.panel.subtitle.setText(ending_words(result) if result else "")

    def _show_finished(self, result: Result) -> None:
        runs = [run for run in self.document.trainer.runs if run.result.dataset is result.dataset]
        own = next((run for run in runs if run.result is result), None)
        others = [
            run
            for run in runs
            if not run.verdict
            and run.result.spec.training != result.spec.training
            and share_a_loss(run.result.spec, result.spec)
        ]
        shown = [Shown(result.fit.trace, run_name(own) if own and others else "")]
        shown += [Shown(run.result.fit.trace, run_name(run), "faint") for run in others[-1:]]
        steps = [each.trace.states[-1].step for each in shown]
        optimum = least_loss(result.fit.trace, result.is_at_least_loss)
        self.plot.draw(loss_chart(shown, optimum, last_step=max(steps[0], min(steps[-1], STEPS_OF_AN_EARLIER_RUN))))

    def _strength(self) -> float:
        work, result = self.document.work, self.document.result
        asked = work and work.spec and work.spec.strength
        return asked or (result and result.strength) or 1.0

    def _set_strength(self, strength: float, gesture: object) -> None:
        rounded = float(f"{strength:.3g}")
        self.document.edit_spec(
            "Change the strength", lambda spec: replace(spec, strength=rounded) if spec.penalty else spec, gesture
        )

    def _show_path(self, result: Result) -> None:
        # The path is the same at every strength, so a drag does not trace it again.
        key = result.dataset, replace(result.spec, strength=None)
        path = self.ask(TRACING, key, lambda: result.fit.path or trace_path(result.fit.problem, result.spec))
        strength = self._strength()
        if self.memo.is_new("path", key, path is None, strength, self._kind.value, self.waiting_words(TRACING)):
            self.panel.subtitle.setText(f"λ {figure(strength, 3)}")
            if path is None:
                self.path_plot.say(self.waiting_words(TRACING))
            else:
                self.path_plot.draw(penalty_charts(path, result.fit.trace.course, strength)[self._kind.value])
