"""The forest column: each odds ratio and its interval on a shared log scale."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from engine.output.table import Cell
from gui import theme
from gui.widgets.guard import guarded

CELL_ROLE = Qt.ItemDataRole.UserRole
# Past a thousandfold either way, an interval runs off the end instead of squeezing the others.
WIDEST = 3.0


def log_ratio(ratio: float) -> float:
    return math.log10(min(max(ratio, 1e-300), 1e300))


def forest_range(cells: Iterable[Cell]) -> tuple[float, float]:
    logs = [
        log_ratio(each) for cell in cells if cell.value is not None for each in (cell.value, *(cell.interval or ()))
    ]
    return max(min([-0.05, *logs]), -WIDEST), min(max([0.05, *logs]), WIDEST)


def forest_colour(cell: Cell) -> theme.Colour:
    return "muted" if cell.emphasis != "strong" or cell.value is None else int(cell.value > 1)


@guarded
class ForestDelegate(QStyledItemDelegate):
    span = (-1.0, 1.0)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        cell, rect, (low, high) = index.data(CELL_ROLE), option.rect, self.span
        middle = rect.center().y() + 1

        def place(ratio: float) -> QPointF:
            share = (min(max(log_ratio(ratio), low), high) - low) / (high - low)
            return QPointF(rect.left() + 14 + share * (rect.width() - 22), middle)

        painter.save()
        painter.setPen(QPen(theme.current().colour("faint"), 1, Qt.PenStyle.DotLine))
        painter.drawLine(round(place(1).x()), rect.top(), round(place(1).x()), rect.bottom())
        if cell.value is not None:
            colour = theme.current().colour(forest_colour(cell))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour, 2, c=Qt.PenCapStyle.RoundCap))
            if cell.interval:
                painter.drawLine(*map(place, cell.interval))
            for end, side in zip(cell.interval or (cell.value, cell.value), (-1, 1), strict=True):
                if side * log_ratio(end) > WIDEST:
                    tip = place(end) + QPointF(5 * side, 0)
                    painter.drawPolyline([tip + QPointF(-4 * side, -3), tip, tip + QPointF(-4 * side, 3)])
            # Filled where the interval excludes 1, so that the mark does not rest on colour alone.
            painter.setBrush(colour if cell.emphasis == "strong" else theme.current().colour("surface"))
            painter.setPen(QPen(colour, 1.5))
            if abs(log_ratio(cell.value)) <= WIDEST:
                painter.drawEllipse(place(cell.value), 3.5, 3.5)
        painter.restore()
