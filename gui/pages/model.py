"""The loss, the cut-off and the odds ratios, together."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from gui import preferences, theme
from gui.document import Document
from gui.panels.confusion import ConfusionPanel
from gui.panels.cutoff import CutoffPanel
from gui.panels.loss import LossPanel
from gui.panels.odds import OddsPanel
from gui.view import View
from gui.widgets.layout import GAP, column
from gui.widgets.tiles import Tiles


class ModelPage(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.loss, self.cutoff = LossPanel(document), CutoffPanel(document, with_figures=True)
        self.confusion, self.odds = ConfusionPanel(document), OddsPanel(document)
        self.cutoff.plot.setObjectName("cutoffPlot")
        self.cutoff.value.setObjectName("cutoffValue")
        self.confusion.hide()
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=GAP)
        split.addWidget(Tiles((self.loss, 10), (self.cutoff, 21), (self.confusion, 9), narrowest=190))
        split.addWidget(self.odds)
        split.setSizes([530, 470])
        preferences.remember_split(split, "model page")
        self.setLayout(column(split))

    def refresh(self) -> None:
        result = self.document.result
        self.odds.setMinimumHeight(theme.scaled(200))
        self.confusion.setVisible(result is not None and len(result.rows.classes) > 2)
