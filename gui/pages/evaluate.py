"""How well the model does on unseen rows, and where the cut-off should go."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from engine.base.words import percent
from engine.output.figures import classes_table, metrics_table
from gui.document import Document
from gui.panels.compare import ComparePanel
from gui.panels.confusion import ConfusionPanel
from gui.panels.curves import CalibrationPanel, CutoffCurves, RankingCurves
from gui.panels.cutoff import CutoffPanel
from gui.tables.view import TableView
from gui.view import View
from gui.widgets.inputs import NumberField
from gui.widgets.layout import GAP, boxed, column, row, tabs
from gui.widgets.text import Label, tip
from gui.widgets.tiles import Tiles


class ClassesPanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.table = TableView("Figures for each class")
        self.panel = self.card("By class", self.table, lambda: self.table.chosen())
        self.setLayout(row((ConfusionPanel(document), 7), (self.panel, 8), spacing=GAP))

    def refresh(self) -> None:
        evaluation = self.document.evaluation
        self.panel.dim(self.document.is_stale or evaluation is None)
        if evaluation and len(evaluation.shown.classes) > 2 and self.memo.is_new("classes", evaluation):
            table = classes_table(evaluation)
            self.table.show_table(table)
            self.panel.footer.say(table.caption[0].upper() + table.caption[1:])


def _calibration_and_decision(document: Document) -> QWidget:
    return boxed(row((CalibrationPanel(document), 1), (CutoffCurves(document, "decision"), 1), spacing=GAP))


TABS: dict[str, Callable[[Document], QWidget]] = {
    "ROC, precision": lambda document: RankingCurves(document, "roc", "precision"),
    "Gains, lift": lambda document: RankingCurves(document, "gains", "lift"),
    "Metrics, cost": lambda document: CutoffCurves(document, "metrics", "cost"),
    "Calibration, decision": _calibration_and_decision,
    "Classes": ClassesPanel,
    "Compare models": ComparePanel,
}
CLASSES_TAB = list(TABS).index("Classes")


class EvaluatePage(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.cutoff = CutoffPanel(document, with_figures=False)
        self.metrics = TableView("Performance figures", lists_statistics=True)
        self.event_rate = NumberField("Real event rate, %", self._set_event_rate, (0.0001, 99.9999), "as sampled")
        self.event_rate.setToolTip(
            tip("If the sample has more events than the real world, enter the real share. Odds ratios do not change.")
        )
        self._rate_row = boxed(row((Label("Real event rate, %", "muted"), 1), self.event_rate))
        self._metrics_card = self.card(
            "Figures", column((self.metrics, 1), self._rate_row), lambda: self.metrics.chosen()
        )
        self.panels: dict[str, QWidget] = {}
        self.tabs, self._stack = tabs("Views of performance", list(TABS)), QStackedWidget()
        self.tabs.currentChanged.connect(self._show_tab)
        self._show_tab(0)
        left = boxed(column((self.cutoff, 6), (self._stack, 5), spacing=GAP))
        self._figures = boxed(column(self._metrics_card))
        body = Tiles((left, 12), (self._figures, 8), narrowest=390)
        self.setLayout(column(row(self.tabs, None), (body, 1), spacing=6))

    def _show_tab(self, at: int) -> None:
        """Each is built when first wanted: all their plots at once would stall the window."""
        name = list(TABS)[at]
        if name not in self.panels:
            self.panels[name] = TABS[name](self.document)
            self._stack.addWidget(self.panels[name])
        for title, panel in self.panels.items():  # a stack keeps room for its hidden panels too
            policy = QSizePolicy.Policy.Preferred if title == name else QSizePolicy.Policy.Ignored
            panel.setSizePolicy(policy, policy)
        self._stack.setCurrentWidget(self.panels[name])
        self.refresh_if_visible()

    def _set_event_rate(self, rate: float | None) -> None:
        self.document.edit_decision(
            "Set the real event rate", lambda decision: replace(decision, event_rate=rate and rate / 100)
        )

    def refresh(self) -> None:
        document, work = self.document, self.document.work
        assert work is not None
        result, reading = document.result, document.reading
        classes = len(result.rows.classes) if result else 0
        for part in (self.cutoff, self._figures):
            part.setVisible(self.tabs.currentIndex() < CLASSES_TAB)
        if self.memo.is_new("controls", result, work.decision.event_rate):
            self.tabs.setTabVisible(CLASSES_TAB, classes > 2)
            self.tabs.updateGeometry()  # Qt forgets to, and would hide the last tab behind scroll arrows
            self._rate_row.setVisible(classes == 2)
            self.event_rate.setMaximumWidth(self.fontMetrics().horizontalAdvance("0") * 20)
            self.event_rate.setPlaceholderText(f"as sampled: {percent(result.event_rate)}" if result else "as sampled")
            self.event_rate.put(work.decision.event_rate and 100 * work.decision.event_rate)
        self._metrics_card.dim(result is not None and (document.is_stale or reading is None))
        if result is None:
            self.memo.forget("metrics")
            self.metrics.say("The figures appear here once there is a model.")
            self._metrics_card.subtitle.clear()
        elif reading and self.memo.is_new("metrics", reading, document.cutoff):
            table = metrics_table(reading, document.cutoff, result.spec.level, result.spec.target)
            self.metrics.show_table(table)
            self._metrics_card.subtitle.setText(table.caption.partition(" · ")[0])
