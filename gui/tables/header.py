"""A header that paints its own text: aligned like the column, with group names spanning above."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from engine.output.table import Heading
from gui import theme
from gui.widgets.guard import guarded

PADDING = 6
WIDEST_GROUP = 300


def alignment_of(heading: Heading) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if heading.kind == "text" else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter


def indented(headings: tuple[Heading, ...], at: int, text: str) -> str:
    """Text that follows a column of numbers would otherwise touch them."""
    return f"    {text}" if at and headings[at].kind == "text" and headings[at - 1].kind != "text" else text


@guarded
class GroupedHeader(QHeaderView):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.headings: tuple[Heading, ...] = ()
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(20)

    def sizeHint(self) -> QSize:
        lines = 2 if any(heading.group for heading in self.headings) else 1
        return QSize(self.length(), lines * (self.fontMetrics().height() + 3) + 6)

    def _group_font(self) -> QFont:
        font = self.font()
        font.setBold(True)
        return font

    def group_width(self, name: str) -> int:
        return min(QFontMetrics(self._group_font()).horizontalAdvance(name) + 2 * PADDING, theme.scaled(WIDEST_GROUP))

    def paintSection(self, painter: QPainter, rect: QRect, index: int) -> None:
        if index >= len(self.headings):
            return
        colours, heading, line = theme.current(), self.headings[index], self.fontMetrics().height() + 3
        painter.save()
        painter.setClipRect(rect)
        painter.fillRect(rect, colours.colour("surface"))
        painter.setPen(colours.colour("border"))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        is_sorted = self.sortIndicatorSection() == index
        arrow = (" ↑" if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else " ↓") if is_sorted else ""
        place = QRect(rect.left() + 3, rect.bottom() - line - 2, rect.width() - 3 - PADDING + 2, line)
        painter.setPen(colours.colour("ink" if is_sorted else "muted"))
        text = self.fontMetrics().elidedText(
            indented(self.headings, index, heading.name) + arrow, Qt.TextElideMode.ElideMiddle, place.width()
        )
        painter.drawText(place, alignment_of(heading), text)
        if heading.group:
            members = [at for at, other in enumerate(self.headings) if other.group == heading.group]
            left = self.sectionViewportPosition(members[0]) + PADDING
            span = QRect(left, rect.top(), sum(map(self.sectionSize, members)) - PADDING - 2, line)
            painter.setPen(colours.colour("edge"))
            painter.drawLine(span.bottomLeft(), span.bottomRight())
            painter.setFont(self._group_font())
            painter.setPen(colours.colour("ink"))
            name = painter.fontMetrics().elidedText(heading.group, Qt.TextElideMode.ElideMiddle, span.width())
            painter.drawText(span, Qt.AlignmentFlag.AlignCenter, name)
        painter.restore()
