"""A table's rows, however many: only those in view are ever turned into text."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from engine.base.arrays import Ints
from engine.data.dataset import Column, Dataset
from engine.data.distribution import Distribution
from engine.output.table import as_spreadsheet_text
from gui import theme
from gui.tables.view import ROOT, Index, Role
from gui.widgets.guard import guarded
from gui.widgets.text import tip

LONGEST_CELL = 300
MEASURED_ROWS = 12


@guarded
class RowsModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.dataset: Dataset | None = None
        self.order: Ints | None = None

    def put(self, dataset: Dataset | None, order: Ints | None) -> None:
        self.beginResetModel()
        self.dataset, self.order = dataset, order
        self.endResetModel()

    def row_at(self, position: int) -> int:
        return position if self.order is None else int(self.order[position])

    def rowCount(self, parent: Index = ROOT) -> int:
        return (
            0
            if parent.isValid() or self.dataset is None
            else self.dataset.rows
            if self.order is None
            else len(self.order)
        )

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() or self.dataset is None else len(self.dataset.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if self.dataset is None or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Horizontal:
            name = self.dataset.columns[section].name
            return name if role == Role.DisplayRole else tip(f"{name}\nClick to sort.")
        line = str(self.dataset.lines[self.row_at(section)])
        return line if role == Role.DisplayRole else f"{self.dataset.line_word.capitalize()} {line} of the file"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.dataset is None or role not in (Role.DisplayRole, Role.TextAlignmentRole, Role.ForegroundRole):
            return None
        column = self.dataset.columns[index.column()]
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignVCenter | (
                Qt.AlignmentFlag.AlignRight if column.kind == "number" else Qt.AlignmentFlag.AlignLeft
            )
        text = column.cell(self.row_at(index.row()))
        if role == Role.ForegroundRole:
            return None if text else theme.current().colour("faint")
        return (
            f"{float(text):.10g}"
            if column.kind == "number" and len(text) > 12 and "." in text
            else text[:LONGEST_CELL] or "missing"
        )


@guarded
class ColumnHeader(QHeaderView):
    """Each column's name and, given its distribution, its kind, blanks and shape."""

    def __init__(self, parent: QWidget, rows: RowsModel, is_detailed: bool) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._rows, self._is_detailed = rows, is_detailed
        self.distributions: Mapping[str, Distribution] = {}
        self.current = -1
        self.sorted_by: tuple[str, bool] | None = None
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        return QSize(0, 3 * line + theme.scaled(32) if self._is_detailed else 2 * line + 6)

    def paintSection(self, painter: QPainter, rect: QRect, index: int) -> None:
        if self._rows.dataset is None:
            return
        column, colours, line = self._rows.dataset.columns[index], theme.current(), self.fontMetrics().height()
        shape = self.distributions.get(column.name)
        painter.save()
        painter.setClipRect(rect)
        painter.fillRect(rect, colours.colour("selection" if index == self.current else "surface"))
        painter.setPen(colours.colour("border"))
        painter.drawLines([rect.bottomLeft(), rect.bottomRight(), rect.topRight(), rect.bottomRight()])
        inner = rect.adjusted(6, 2, -6, -4)
        missing = shape.missing if shape else 0 if self._is_detailed or self._rows.order is not None else column.missing
        arrow = (" ↓" if self.sorted_by[1] else " ↑") if self.sorted_by and self.sorted_by[0] == column.name else ""
        texts = [
            column.name + arrow,
            column.kind + (f" · {missing:,} missing" if missing else ""),
            shape.brief if shape else "",
        ]
        for at, text in enumerate(texts):
            font = self.font()
            font.setBold(at == 0)
            font.setPointSizeF(font.pointSizeF() * (1 if at == 0 else 0.9))
            painter.setFont(font)
            painter.setPen(colours.colour("muted" if at else "ink"))
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, inner.width())
            painter.drawText(QRect(inner.left(), inner.top() + at * line, inner.width(), line), text)
        if shape and shape.bars.any():
            width, tallest = min(inner.width() / len(shape.bars), 22), inner.height() - 3 * line - 2
            for at, count in enumerate(shape.bars / shape.bars.max()):
                height = max(count * tallest, 1 if count else 0)
                painter.fillRect(
                    QRectF(inner.left() + at * width, inner.bottom() - height, width - 1, height),
                    colours.colour("accent", 0.6),
                )
        painter.restore()


@guarded
class RowsView(QTableView):
    column_chosen = Signal(int)
    sort_requested = Signal(int)

    def __init__(self, name: str, is_detailed: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.rows = RowsModel(self)
        self.header = ColumnHeader(self, self.rows, is_detailed)
        self.setHorizontalHeader(self.header)
        self.setModel(self.rows)
        # Selecting all, or a whole column, of ten million rows takes minutes.
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.verticalHeader().setMinimumSectionSize(10)
        self.header.sectionPressed.disconnect()
        self.header.sectionEntered.disconnect()
        self.header.sectionClicked.connect(self._on_header_clicked)
        self.selectionModel().currentColumnChanged.connect(self._on_column_changed)

    def show_rows(self, dataset: Dataset, order: Ints | None) -> None:
        earlier, across = self.rows.dataset, self.horizontalScrollBar().value()
        is_same_shape = earlier is not None and list(earlier.by_name) == list(dataset.by_name)
        widths = [
            max(width, self.columnWidth(at) if is_same_shape else 0) for at, width in enumerate(self._widths(dataset))
        ]
        height = self.fontMetrics().height() + 5
        if height != self.verticalHeader().defaultSectionSize():
            self.verticalHeader().setDefaultSectionSize(height)
        self.rows.put(dataset, order)
        self.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance(str(dataset.lines[-1])) + 18)
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width)
        self.horizontalScrollBar().setValue(across if is_same_shape else 0)

    def _widths(self, dataset: Dataset) -> list[int]:
        letter = self.fontMetrics().horizontalAdvance("0")
        rows = range(min(MEASURED_ROWS if len(dataset.columns) < 300 else 1, dataset.rows))

        def width(column: Column) -> int:
            letters = 0 if column.kind == "number" else max(len(column.cell(row)) for row in rows)
            wanted = max(
                self.fontMetrics().horizontalAdvance(column.name) * 1.1,
                letter * max(letters, 21 if column.missing else 13),
            )
            return round(min(wanted, letter * 28)) + 20

        return [width(column) for column in dataset.columns]

    def choose_column(self, index: int) -> None:
        place = self.rows.index(max(self.rowAt(0), 0), index)
        self.selectionModel().setCurrentIndex(place, QItemSelectionModel.SelectionFlag.NoUpdate)

    def _on_header_clicked(self, index: int) -> None:
        self.choose_column(index)
        self.sort_requested.emit(index)

    def _on_column_changed(self, current: Index) -> None:
        if current.isValid():
            self.column_chosen.emit(current.column())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy) and index.isValid() and self.rows.dataset:
            QGuiApplication.clipboard().setText(
                as_spreadsheet_text(self.rows.dataset.columns[index.column()].cell(self.rows.row_at(index.row())))
            )
        elif event.key() == Qt.Key.Key_S and event.modifiers() == Qt.KeyboardModifier.AltModifier and index.isValid():
            self.sort_requested.emit(index.column())
        else:
            super().keyPressEvent(event)
