"""Watching, steering and rewinding a run. Every view shows the same step."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QWidget

from engine.base.maths import expit, logit
from engine.base.words import figure, listed, percent
from engine.evaluation.learning import Plane, Scene, Surface, parameter_names
from engine.model.encoding import Number
from engine.model.trace import State, Trace
from engine.output.descriptions import brief_run_words
from engine.runs import Run
from gui import theme
from gui.document import Document
from gui.live import FRAME_SECONDS
from gui.panels.runs import RunControls, RunList, run_colour
from gui.plots import training as charts
from gui.plots.chart import Mark
from gui.plots.training import Shown
from gui.plots.view import ChartView
from gui.view import View
from gui.widgets.inputs import Check, Option, Picker, Slider, options
from gui.widgets.layout import GAP, Card, column, row
from gui.widgets.text import Label
from gui.widgets.tiles import Tiles

STAGING, MAPPING, SURVEYING = "Sampling the rows", "Mapping the boundary", "Mapping the loss surface"
TITLES = ("Loss", "Weights", "Gradient", "S-curve", "Boundary", "Surface")
MOST_WEIGHTS_OFFERED = 500


class TrainingPage(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.controls, self.runs = RunControls(document), RunList(document)
        self.runs.overlays_changed.connect(self.refresh_if_visible)
        self.rewind = Slider("Rewind the run")
        self.rewind.valueChanged.connect(self.refresh_if_visible)
        self._position = Label(role="muted")
        self.as_gap = Check("Gap", self.refresh_if_visible, "The distance from the least loss, on a log scale")
        self.pickers = {
            name: Picker(name, self.refresh_if_visible, width=3)
            for name in ("Feature across", "Feature up", "Weight across", "Weight up")
        }
        first, second, third, fourth = self.pickers.values()
        controls: dict[str, list[QWidget]] = {
            "Loss": [self.as_gap],
            "Boundary": [first, second],
            "Surface": [third, fourth],
        }
        self.plots = {title: ChartView(title) for title in TITLES}
        self.cards: dict[str, Card] = {
            title: self.card(title, plot, partial(getattr, plot, "chart"), *controls.get(title, ()))
            for title, plot in self.plots.items()
        }
        views = Tiles(*((card, 1) for card in self.cards.values()), narrowest=320)
        self.setLayout(
            column(
                row(self.controls, (self.rewind, 1), self._position, spacing=12),
                (views, 13),
                (self.runs, 5),
                spacing=GAP,
            )
        )
        self._frames = QTimer(self, singleShot=True, interval=round(1000 * FRAME_SECONDS))
        self._frames.timeout.connect(self.refresh_if_visible)
        self._surface: tuple[Surface, tuple[int, int], list[Mark]] | None = None

    def refresh(self) -> None:
        document, trainer = self.document, self.document.trainer
        live = trainer.live and trainer.live.trace()
        trace = live or (document.result.fit.trace if document.result else None)
        self.runs.setMinimumHeight(theme.scaled(135))
        if trainer.live:
            self._frames.start()
        for card in self.cards.values():
            card.dim(document.is_stale and not live)
        self.rewind.setEnabled(trace is not None)
        if trace is None:
            self.memo.clear()
            self._position.clear()
            for title, plot in self.plots.items():
                plot.say("Press Run to watch the model learn." if title == "Loss" else "")
            return
        with QSignalBlocker(self.rewind):
            follows = self.memo.is_new("course", trace.course) or self.rewind.value() == self.rewind.maximum()
            self.rewind.setMaximum(len(trace.states) - 1)
            self.rewind.setValue(self.rewind.maximum() if follows else self.rewind.value())
        upto = self.rewind.value() + 1
        state, course = trace.states[upto - 1], trace.course
        scene = self.ask(STAGING, course, lambda: Scene.of(course))
        runs = self._shown(trace, bool(live))
        frame = (
            course,
            state.step,
            trace.states[-1].step,
            [(id(run.trace.course), run.colour) for run in runs],
            bool(live),
        )
        if self.memo.is_new("curves", frame, self.as_gap.isChecked(), self._last_step(runs, bool(live))):
            self._show_curves(runs, upto, state, bool(live))
        if scene:
            self._show_rows(scene, state)
            self._show_surface(runs, upto, frame)

    def forget(self) -> None:
        super().forget()
        self._surface = None
        for picker in self.pickers.values():
            picker.offer([])

    def _shown(self, trace: Trace, is_live: bool) -> list[Shown]:
        document = self.document
        live, result = document.trainer.live, document.result
        others = [run for run in self.runs.overlaid if run.result.fit.trace is not trace]

        def listed_run(run: Run) -> Shown:
            theirs = run.result.fit.trace
            name = f"{run.number}: {brief_run_words(run.result.spec.training, theirs.course.learning_rate)}"
            return Shown(theirs, name if others else "", run_colour(run))

        if own := next((run for run in document.trainer.runs if run.result.fit.trace is trace), None):
            return [listed_run(own), *map(listed_run, others)]
        training = live.spec.training if live and is_live else result and result.spec.training
        name = brief_run_words(training, trace.course.learning_rate) if training and others else ""
        return [Shown(trace, name, "ink" if others else "accent"), *map(listed_run, others)]

    def _show_curves(self, runs: list[Shown], upto: int, state: State, is_live: bool) -> None:
        trace, result = runs[0].trace, self.document.result
        course = trace.course
        epoch = f" · epoch {state.step / course.steps_an_epoch:,.1f}" if course.steps_an_epoch > 1 else ""
        self._position.setMinimumWidth(theme.scaled(220 if epoch else 150))
        self._position.setText(f"step {state.step:,} of {trace.states[-1].step:,}{epoch}")
        optimum = charts.least_loss(trace, not is_live and result is not None and result.is_at_least_loss)
        self.plots["Loss"].draw(
            charts.loss_chart(runs, optimum, upto, self.as_gap.isChecked(), self._last_step(runs, is_live))
        )
        why = (
            (" · separated: no optimum" if course.learning_rate else " · separated classes")
            if course.is_separated
            else ""
        )
        self.cards["Loss"].subtitle.setText(figure(state.loss, 5) + why)
        paths = charts.paths_chart(
            trace,
            upto,
            "In raw units"
            if course.likelihood.design.scales.max() == course.likelihood.design.scales.min() == 1
            else "On scaled features",
        )
        self.plots["Weights"].draw(paths)
        self.cards["Weights"].subtitle.setText(
            paths.caption
            or (
                "growing without end"
                if course.is_separated and course.learning_rate
                else ("dotted: the exact answer" if course.optimum else "")
            )
        )
        alike = [run for run in runs if run.trace.course.shares_parameters(course)]
        self.plots["Gradient"].draw(charts.gradient_chart(alike, upto, self._last_step(runs, is_live)))
        self.cards["Gradient"].subtitle.setText(figure(state.gradient_size, 3))

    def _last_step(self, runs: list[Shown], is_live: bool) -> int | None:
        """Beside a sweep's short runs alone, the steps are theirs."""
        is_sweep = (
            not is_live
            and len(runs) > 1
            and all(run.verdict or run.result is self.document.result for run in self.runs.overlaid)
        )
        return max(run.trace.states[-1].step for run in runs[1:]) if is_sweep else None

    def _show_rows(self, scene: Scene, state: State) -> None:
        course, cutoff, work = scene.course, self.document.cutoff, self.document.work
        if work and (result := self.document.result):  # these views show the probabilities as they were learned
            cutoff = float(expit(logit(min(cutoff, 1.0)) - result.shift_to(work.decision.event_rate)))
        rows, encoding = course.problem.rows, course.problem.encoding
        across, up = self.pickers["Feature across"], self.pickers["Feature up"]
        if self.memo.is_new("features", encoding.features):
            # Numbers first, and of those the 0/1 flags last: they make a poor picture.
            ranges = scene.ground.ranges
            names = sorted(
                encoding.by_name,
                key=lambda name: (name not in ranges, name in scene.ground.whole and ranges[name] == (0, 1)),
            )
            across.offer(options(names))
            up.offer(options(names), 1)
        pair = across.value, up.value
        plane = self.ask(MAPPING, (scene, pair), lambda: Plane.of(scene, *pair)) if pair[0] != pair[1] else None
        focus = work and work.decision.focus
        if not self.memo.is_new("rows", scene, state.step, cutoff, plane, focus):
            return
        model, colours = course.model_at(state.parameters), theme.class_colours(rows.classes, rows.baseline)
        label = focus if focus in model.classes and focus and model.kind != "binary" else model.outcomes[0]
        self.plots["S-curve"].draw(charts.s_curve_chart(scene, model, label, cutoff, colours))
        is_whole = len(scene.drawn) == len(rows.used)
        right = (
            f"{percent(scene.accuracy(model, cutoff))} of training rows right"
            if is_whole
            else f"a sample of {len(scene.drawn):,} rows"
        )
        self.cards["S-curve"].subtitle.setText(right)
        if plane:
            self.plots["Boundary"].draw(charts.boundary_chart(scene, plane, pair, model, cutoff, colours))
        elif pair[0] == pair[1]:
            self.plots["Boundary"].say("A boundary needs two different features.")
        held = [
            f"{name} = {value if isinstance(value, str) else figure(value)}"
            for name, value in scene.ground.typical.items()
            if name not in pair
        ]
        self.cards["Boundary"].footer.say(
            f"Held at {listed(held, 2)} (medians and commonest levels)."
            if len(held) > 2
            else (held and f"Held at {listed(held)}.") or None
        )

    def _show_surface(self, runs: list[Shown], upto: int, frame: object) -> None:
        trace = runs[0].trace
        course, across, up = trace.course, self.pickers["Weight across"], self.pickers["Weight up"]
        if self.memo.is_new("weights", course):
            offered = [Option(at, name) for at, name in enumerate(parameter_names(course)[:MOST_WEIGHTS_OFFERED])]
            # Two slopes if there are just two; otherwise the intercept against the first number.
            encoding = course.problem.encoding
            numbers = [
                at
                for at, term in enumerate(encoding.terms[: len(offered)])
                if term.features and isinstance(encoding.by_name[term.features[0]], Number)
            ]
            across.offer(offered, int(len(encoding.terms) == 3))
            up.offer(offered, 2 if len(encoding.terms) == 3 else next(iter(numbers), 1))
            self._surface = None
        pair = across.value, up.value
        if pair[0] == pair[1]:
            self.memo.forget("surface")
            self.plots["Surface"].say("A surface needs two different weights.")
            return
        spans = charts.surface_spans(
            [charts.values_of(trace.states[:: len(trace.states) // 200 + 1] + trace.states[-1:], "parameters")],
            course,
            pair,
        )
        held_at = course.optimum.parameters if course.optimum else trace.states[-1].parameters
        is_final = self.document.trainer.live is None or course.optimum is not None
        surface = self.ask(SURVEYING, (course, pair, spans, is_final), lambda: Surface.of(course, held_at, pair, spans))
        if surface and (self._surface is None or self._surface[0] is not surface):
            self._surface = surface, pair, charts.surface_marks(surface)
        if self._surface and self.memo.is_new("surface", frame, self._surface[0]):
            surface, pair, ground = self._surface
            alike = [run for run in runs if run.trace.course.shares_parameters(course)]
            self.plots["Surface"].draw(charts.surface_chart(surface, ground, alike, pair, upto))
            others = (
                f"Others held at {'the optimum' if course.optimum else 'the last step'}."
                if course.likelihood.size > 2
                else ""
            )
            self.cards["Surface"].footer.say(
                others + (f" {surface.rows:,} rows." if surface.rows < len(course.problem.rows.used) else "")
            )
