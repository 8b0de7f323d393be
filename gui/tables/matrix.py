"""A confusion matrix: true classes down, called classes across."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from engine.base.arrays import Floats
from gui import theme
from gui.theme import Colour
from gui.widgets.guard import guarded
from gui.widgets.text import tip

FILL = Qt.ItemDataRole.UserRole


@guarded
class _Tile(QStyledItemDelegate):
    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        colours, fill, text = theme.current(), index.data(FILL), index.data()
        if fill is None:
            return
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        has_focus = option.state & QStyle.StateFlag.State_HasFocus
        painter.setPen(QPen(colours.colour("ink"), 1.5) if has_focus else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(fill)
        painter.drawRoundedRect(QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5), 5, 5)
        font = option.font
        font.setBold(True)
        room = (option.rect.width() - 8) / max(option.fontMetrics.horizontalAdvance(text) * 1.08, 1)
        font.setPointSizeF(font.pointSizeF() * min(1.12, max(room, 0.6)))
        painter.setFont(font)
        is_dark_fill = fill.alphaF() > 0.9 and colours is theme.LIGHT
        painter.setPen(QColor("white") if is_dark_fill else colours.colour("canvas" if fill.alphaF() > 0.9 else "ink"))
        painter.drawText(option.rect, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()


@guarded
class Matrix(QTableWidget):
    cell_chosen = Signal(int, int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName("matrix")
        self.setAccessibleName(name)
        self.setItemDelegate(_Tile(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for header, least in ((self.horizontalHeader(), 34), (self.verticalHeader(), 20)):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setMinimumSectionSize(least)
            header.setSectionsClickable(False)
        self.cellClicked.connect(self.cell_chosen)
        self._labels: tuple[Sequence[str], Sequence[str]] = (), ()

    def sizeHint(self) -> QSize:
        return QSize(theme.scaled(190), theme.scaled(92))

    def show_counts(
        self, counts: Floats, actual: Sequence[str], called: Sequence[str], colours: Sequence[Colour]
    ) -> None:
        """A cell is solid where the call is right, and pale where it is wrong."""
        if (actual, called) != self._labels:
            self._labels = actual, called
            self.clear()
            self.setRowCount(len(actual))
            self.setColumnCount(len(called))
            widest = max(map(self.fontMetrics().horizontalAdvance, called))
            gap = " " if widest <= self.fontMetrics().horizontalAdvance("Yes") else "\n"
            # Qt would elide a heading of two lines as if it were one.
            self.horizontalHeader().setTextElideMode(
                Qt.TextElideMode.ElideNone if len(called) == 2 else Qt.TextElideMode.ElideRight
            )
            self.setVerticalHeaderLabels([self._fitted(label) for label in actual])
            self.setHorizontalHeaderLabels(
                [f"Called{gap}{self._fitted(label)}" if len(called) == 2 else label for label in called]
            )
            for down, across in np.ndindex(counts.shape):
                self.setItem(down, across, item := QTableWidgetItem())
                item.setToolTip(tip(f"Actually {actual[down]}, called {called[across]}. Click to list these rows."))
        for (down, across), count in np.ndenumerate(counts):
            opacity = 1.0 if actual[down] == called[across] else 0.27 if count else 0.07
            if cell := self.item(down, across):
                cell.setText(f"{count:,.0f}")
                cell.setData(FILL, theme.current().colour(colours[down], opacity))

    def _fitted(self, label: str) -> str:
        return self.fontMetrics().elidedText(label, Qt.TextElideMode.ElideMiddle, theme.scaled(60))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentRow() >= 0:
            self.cell_chosen.emit(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)
