"""Can the model be trusted?"""

import re

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit

from engine.analysis import Result
from engine.base.arrays import Ints
from engine.base.words import listed
from engine.data.steps import DropLines
from engine.evaluation.residuals import EmpiricalLogits, Groups, by_bend, empirical_logits, residual_bins
from engine.model.encoding import Number
from engine.model.influence import Influence, influence_of
from engine.model.significance import ChiSquare, bend_test
from engine.output import verdicts
from engine.output.descriptions import equations
from engine.output.figures import fit_table, tests_table
from gui.document import Document
from gui.plots import diagnostics as charts
from gui.plots.chart import Chart
from gui.plots.view import ChartView
from gui.tables.view import TableView
from gui.view import TESTING, View
from gui.widgets.inputs import Picker, options
from gui.widgets.layout import GAP, Card, column, row
from gui.widgets.text import Label, button, tip
from gui.widgets.tiles import Tiles

SUMMING = "Summing up the fit"
GROUPING = "Grouping the residuals"
RANKING = "Looking for bends"
BENDING = "Testing for a curve"
WEIGHING = "Measuring each row's influence"
NO_INFERENCE = "This needs a fit with standard errors: maximum likelihood or Firth's method, at its optimum."


class DiagnosePage(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.fit, self.tests = TableView("Figures of fit", lists_statistics=True), TableView("Tests of each effect")
        self.equation = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.equation.setAccessibleName("The fitted equation")
        self.residuals, self.linearity = ChartView("Binned residuals"), ChartView("Empirical logit")
        self.influence = ChartView(
            "Leverage and Cook's distance. Arrow keys go through the rows by influence.", is_interactive=True
        )
        self.influence.pointed.connect(self._pick_row)
        self.influence.nudged.connect(self._step_row)
        self.label = Picker("Class against the rest", self.refresh_if_visible, width=7)
        self.feature = Picker("Number feature", self.refresh_if_visible, width=9)
        self.curve = button("Use a curve", self._use_curve, "link", "Give this feature a natural spline")
        self.drop, self._row = button("Refit without it", self._drop_row, "link"), Label(wraps=True)
        self._weighed: tuple[Influence, Ints] | None = None
        self._rank = 0
        self.cards = {
            "fit": self.card("Fit", self.fit, lambda: self.fit.chosen()),
            "tests": self.card("Tests", self.tests, lambda: self.tests.chosen()),
            "equation": Card("Equation", self.equation, button("Copy", self._copy_equation, "link")),
            "residuals": self.card("Residuals", self.residuals, lambda: self.residuals.chart, self.label),
            "linearity": self.card("Linearity", self.linearity, lambda: self.linearity.chart, self.curve, self.feature),
            "influence": self.card(
                "Influence", column((self.influence, 1), row((self._row, 1), self.drop)), lambda: self.influence.chart
            ),
        }
        fit, tests, equation, *plots = self.cards.values()
        top = Tiles((fit, 6), (tests, 9), (equation, 5), narrowest=290)
        self.setLayout(column((top, 1), (Tiles(*((card, 1) for card in plots), narrowest=290), 1), spacing=GAP))

    def refresh(self) -> None:
        result = self.document.result
        for card in self.cards.values():
            card.dim(self.document.is_stale)
        if self.memo.is_new("result", result):
            self._clear(result)
        if result:
            self._show_tables(result)
            self._show_residuals()
            self._show_linearity(result)
            self._show_influence(result)

    def forget(self) -> None:
        super().forget()
        self._weighed = None
        self.feature.offer([])

    def _clear(self, result: Result | None) -> None:
        for card in self.cards.values():
            card.footer.say(None)
            card.subtitle.clear()
        for view in (self.fit, self.tests, self.residuals, self.linearity, self.influence):
            view.say("" if result or view is not self.tests else "The checks appear here once there is a model.")
        self._weighed, self._rank = None, 0
        self._row.clear()
        self.drop.hide()
        self.curve.hide()
        written = "\n\n".join(equations(result.model)) if result else ""
        self.equation.setPlainText(re.sub(r" ([=+−] −?[\d.,]+(?:e[−+]\d+)?)(?= [×+−])", r"\n   \1", written))
        classes = result.rows.classes if result else ()
        self.label.offer(options([result.event] if result and len(classes) == 2 else classes))
        self.label.setVisible(len(classes) > 2)

    def _copy_equation(self) -> None:
        if current := self.exporter.current():
            QGuiApplication.clipboard().setText("\n".join(equations(current[1].model)))
            self.document.announced.emit("Copied: Equation")

    def _show_tables(self, result: Result) -> None:
        evaluation = self.document.evaluation
        figures = self.ask(SUMMING, (result, evaluation and evaluation.training), lambda: fit_table(result, evaluation))
        if figures and self.memo.is_new("fit", result, figures):
            self.fit.show_table(figures)
            self.cards["fit"].subtitle.setText("training rows")
            self.cards["fit"].footer.say(verdicts.fit_verdict(result))
        details = self.details_of(result)
        if not self.memo.is_new("tests", result, details, self.waiting_words(TESTING)):
            return
        if details is None or details.tests is None:
            self.tests.say(NO_INFERENCE if details else self.waiting_words(TESTING))
            return
        self.tests.show_table(table := tests_table(result, details))
        self.cards["tests"].subtitle.setText(table.caption)
        self.cards["tests"].footer.say(verdicts.tests_verdict(result, details))

    def _show_residuals(self) -> None:
        evaluation, label = self.document.evaluation, self.label.value
        if evaluation is None:
            return
        table = evaluation.training.tables[label]
        groups = self.ask(GROUPING, table, lambda: (residual_bins(table), Groups.of(table, 10)))
        if groups and self.memo.is_new("residuals", table):
            self.residuals.draw(charts.residual_chart(groups[0], label))
            self.cards["residuals"].subtitle.setText("training rows, in groups")
            self.cards["residuals"].footer.say(verdicts.residuals_verdict(*groups))

    def _show_linearity(self, result: Result) -> None:
        label, rows, spec = self.label.value, result.rows, result.spec
        numbers = [each.name for each in result.model.encoding.features if isinstance(each, Number)]
        ranked = self.ask(RANKING, result, lambda: by_bend(rows, numbers, label))
        if not ranked:
            self.linearity.say(self.waiting_words(RANKING) if numbers else "The model has no number features.")
            return
        self.feature.offer(options(ranked))
        name = self.feature.value
        is_curved = name in (*spec.splines, *spec.logs)

        def compute() -> tuple[EmpiricalLogits, ChiSquare | None]:
            logits = empirical_logits(
                rows.columns[name].values, rows.labels == rows.classes.index(label), rows.weights_or_ones()
            )
            return logits, None if is_curved else bend_test(result.fit, spec, name)

        found = self.ask(BENDING, (result, name, label), compute)
        if self.memo.is_new("linearity", result, name, label, found is None, self.waiting_words(BENDING)):
            self.linearity.draw(
                charts.linearity_chart(name, found[0], label) if found else Chart.saying(self.waiting_words(BENDING))
            )
            self.cards["linearity"].footer.say(found and verdicts.linearity_verdict(name, found[1], is_curved))
            self.curve.setVisible(bool(found and found[1] and found[1].p < verdicts.SIGNIFICANT))

    def _use_curve(self) -> None:
        name = self.feature.value
        self.document.edit_spec(f"Shape {name}", lambda spec: spec.with_shape(name, is_spline=True))

    def _show_influence(self, result: Result) -> None:
        if result.model.covariance is None:
            self.influence.say(NO_INFERENCE)
            return
        self._weighed = self.ask(WEIGHING, result, lambda: ((found := influence_of(result.fit)), found.ranked()))
        if not self.memo.is_new("influence", result, self._weighed is None, self._rank, self.waiting_words(WEIGHING)):
            return
        if self._weighed is None:
            self.influence.say(self.waiting_words(WEIGHING))
            return
        influence, ranked = self._weighed
        self.influence.draw(charts.influence_chart(influence, ranked, ranked[self._rank]))
        self.cards["influence"].subtitle.setText(
            f"the {len(ranked):,} most telling rows" if len(ranked) < len(influence.rows) else ""
        )
        self.cards["influence"].footer.say(verdicts.influence_verdict(influence))
        at, dataset = self._table_row(result), result.dataset
        cells = [f"{name} = {dataset[name].cell(at)[:10]}" for name in (result.spec.target, *result.spec.features)]
        self._row.setText(f"{dataset.line_word.capitalize()} {dataset.lines[at]}: {listed(cells, 2)}")
        self._row.setToolTip(tip("\n".join(cells[:40])))
        self.drop.show()

    def _table_row(self, result: Result) -> int:
        assert self._weighed is not None
        influence, ranked = self._weighed
        return int(result.rows.in_table(influence.rows[ranked[[self._rank]]])[0])

    def _pick_row(self, x: float, y: float) -> None:
        if self._weighed:
            (influence, ranked), chart = self._weighed, self.influence.chart
            gaps = np.hypot(
                (influence.leverage[ranked] - x) / (chart.x.high - chart.x.low),
                (influence.cooks[ranked] - y) / (chart.y.high - chart.y.low),
            )
            self._step_row(int(np.argmin(gaps)) - self._rank)

    def _step_row(self, steps: int) -> None:
        if self._weighed:
            self._rank = min(max(self._rank + steps, 0), len(self._weighed[1]) - 1)
            self.refresh_if_visible()

    def _drop_row(self) -> None:
        if (result := self.document.fresh_result) and self._weighed:
            step = DropLines((int(result.dataset.lines[self._table_row(result)]),))
            self.document.add_step(step)
