"""The odds ratios: as a table, a table for a paper, a forest plot, or curves."""

from dataclasses import replace

from PySide6.QtWidgets import QStackedWidget

from engine import analysis
from engine.analysis import Result
from engine.output.descriptions import caption
from engine.output.odds import OddsView, odds_table
from engine.output.table import Table
from engine.output.verdicts import curve_verdict
from gui import theme
from gui.document import Document
from gui.plots import of_result
from gui.plots.chart import Chart
from gui.plots.view import ChartView
from gui.tables.view import TableView
from gui.view import View
from gui.widgets.inputs import Check, Option, Picker
from gui.widgets.layout import column, scrolling

TABULATING, CRUDE = "Tabulating the odds ratios", "Fitting each feature alone"
MOST_PAIRED_CLASSES = 12
VIEWS = [Option("table", "Table"), Option("paper", "Crude and adjusted"), Option("forest", "Forest plot")]


class OddsPanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.table, self.plot = TableView("Odds ratios"), ChartView("Odds ratios as a plot")
        self.table.setObjectName("coefficientTable")
        self.table.cells.unit_entered.connect(self._set_unit)
        self.table.row_chosen.connect(self._explain)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.table)
        self._stack.addWidget(scrolling(self.plot))
        self.kind = Picker("How to show the odds ratios", self.refresh_if_visible, VIEWS, 14)
        self.every_pair = Check(
            "Every pair", self.refresh_if_visible, "Compare every class with every other, not only with the baseline."
        )
        self.panel = self.card("Odds ratios", self._stack, self._shown, self.every_pair, self.kind, has_buttons=True)
        self.setLayout(column(self.panel))

    def forget(self) -> None:
        super().forget()
        self.kind.put("table")

    def _shown(self) -> Table | Chart | None:
        if self.document.inference is None or self.document.inference.profiles is None:
            return None
        return self.table.chosen() if self.table.isVisible() else self.plot.chart

    def _set_unit(self, name: str, unit: float) -> None:
        self.document.edit(
            "Change the unit", lambda work: replace(work, units=tuple(sorted({**dict(work.units), name: unit}.items())))
        )

    def refresh(self) -> None:
        result, inference, work = self.document.result, self.document.inference, self.document.work
        assert work is not None
        curved = (*result.spec.splines, *result.spec.logs) if result else ()
        self.kind.offer([*VIEWS, *(Option((name,), f"Curve: {name}") for name in curved)])
        kind = self.kind.value
        self.every_pair.setVisible(
            result is not None
            and result.model.kind == "multinomial"
            and len(result.model.classes) <= MOST_PAIRED_CLASSES
        )
        self._stack.setCurrentIndex(int(kind not in ("table", "paper")))
        if result is None or inference is None:
            self._say("The odds ratios appear here once there is a model.")
            self.panel.title.setText("Odds ratios")
            self.panel.subtitle.clear()
            self.panel.dim(False)
            return
        if isinstance(kind, tuple):
            self._show_curve(result, kind[0])
            return
        crude = self.ask(CRUDE, result, lambda: analysis.crude(result)) if kind == "paper" else None
        if kind == "paper" and crude is None:
            self._say(self.waiting_words(CRUDE))
            return
        view = OddsView(dict(work.units), self.every_pair.isChecked() and self.every_pair.isVisible(), crude)
        key = result, inference.profiles is None, work.units, view.every_pair, kind == "paper"
        table = self.ask(TABULATING, key, lambda: odds_table(result, inference, view))
        self.panel.dim(self.document.is_stale or table is None)
        if table and self.memo.is_new("shown", key, kind):
            self.panel.title.setText(table.title)
            self.panel.subtitle.setText(table.caption)
            self.table.show_table(table)
            if kind == "forest":
                self._draw(of_result.forest(result, table))

    def _say(self, message: str) -> None:
        if self.memo.is_new("shown", message):
            self.table.say(message)
            self.plot.say(message)

    def _draw(self, chart: Chart) -> None:
        self.plot.setMinimumHeight(theme.scaled(19) * len(chart.y.ticks or ()) + theme.scaled(50))
        self.plot.draw(chart)

    def _show_curve(self, result: Result, name: str) -> None:
        details = self.details_of(result)
        self.panel.dim(self.document.is_stale)
        if self.memo.is_new("shown", result, name, details):
            self._draw(of_result.odds_curve(result, name))
            self.panel.subtitle.setText(caption(result))
            test = details.tests.bends.get(name) if details and details.tests else None
            self.panel.footer.say(curve_verdict(test, name in result.spec.logs) if test else None)

    def _explain(self) -> None:
        table = self.table.table
        row = self.table.current_row or next(
            (row for row in table.rows if row.cells[2].value is not None or row.cells[-1].value is not None), None
        )
        sentences = dict(row.sentences) if row else {}
        group = self.table.current_group.removesuffix(", crude").removesuffix(", adjusted")
        self.panel.footer.say(
            " ".join([sentences.get(group) or next(iter(sentences.values()), ""), *table.notes]).strip()
        )
