"""A confusion matrix: true classes down, called classes across."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen, QResizeEvent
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
        for header, least in ((self.horizontalHeader(), 28), (self.verticalHeader(), 18)):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setMinimumSectionSize(least)
            header.setSectionsClickable(False)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.cellClicked.connect(self.cell_chosen)
        self._labels: tuple[Sequence[str], Sequence[str]] = (), ()
        self._headed_width = 0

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
            self._head()
            for down, across in np.ndindex(counts.shape):
                self.setItem(down, across, item := QTableWidgetItem())
                item.setToolTip(tip(f"Actually {actual[down]}, called {called[across]}. Click to list these rows."))
        for (down, across), count in np.ndenumerate(counts):
            opacity = 1.0 if actual[down] == called[across] else 0.27 if count else 0.07
            if cell := self.item(down, across):
                cell.setText(f"{count:,.0f}")
                cell.setData(FILL, theme.current().colour(colours[down], opacity))

    def show_nothing(self) -> None:
        self.show_counts(np.zeros((0, 0)), (), (), ())

    def _head(self) -> None:
        """Many classes whose names do not fit across are numbered, with the key down the side."""
        (actual, called), metrics = self._labels, self.fontMetrics()

        def fitted(label: str, pixels: int) -> str:
            return metrics.elidedText(label, Qt.TextElideMode.ElideMiddle, theme.scaled(pixels))

        widest = max(map(metrics.horizontalAdvance, called), default=0)
        if len(called) == 2:
            gap = " " if widest <= metrics.horizontalAdvance("Yes") else "\n"
            down = [fitted(label, 64) for label in actual]
            across = [f"Called{gap}{fitted(label, 64)}" for label in called]
        elif (len(called) + 1) * (widest + 3) <= self.width() or max(map(len, called), default=0) <= 2:
            down, across = list(actual), list(called)
        else:
            across = [f"({at})" for at in range(1, len(called) + 1)]
            down = [f"{fitted(label, 70)} {number}" for label, number in zip(actual, across, strict=True)]
        self.setVerticalHeaderLabels(down)
        self.setHorizontalHeaderLabels(across)
        for at, label in enumerate(called):
            if heading := self.horizontalHeaderItem(at):
                heading.setToolTip(tip(label))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._headed_width:  # new headings resize the viewport, which comes back here
            self._headed_width = self.width()
            self._head()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentRow() >= 0:
            self.cell_chosen.emit(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)
