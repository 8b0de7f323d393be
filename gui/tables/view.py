"""Shows any Table: it sorts, copies to Excel and Word, and reports the row in hand."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QFont, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QTableView

from engine.output.table import Cell, Heading, Row, Table, as_html, as_tab_separated
from gui import theme
from gui.glossary import meaning
from gui.tables.forest import CELL_ROLE, ForestDelegate, forest_range
from gui.tables.header import GroupedHeader, alignment_of, indented
from gui.widgets.guard import guarded
from gui.widgets.inputs import typed_number
from gui.widgets.text import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
EMPTY = Table("", (), ())
MEASURED_ROWS = 300


@guarded
class TableModel(QAbstractTableModel):
    unit_entered = Signal(str, float)
    ticked = Signal(str, bool)

    def __init__(self, parent: QTableView, lists_statistics: bool) -> None:
        super().__init__(parent)
        self._lists_statistics = lists_statistics
        self.table = EMPTY
        self.ticks: Collection[str] | None = None
        self.swatches: Mapping[str, theme.Colour] = {}
        self._strong = QFont()
        self._strong.setWeight(QFont.Weight.DemiBold)

    def put(self, table: Table) -> None:
        if table.rows and (table.headings, len(table.rows)) == (self.table.headings, len(self.table.rows)):
            self.table = table
            self.dataChanged.emit(self.index(0, 0), self.index(len(table.rows) - 1, len(table.headings) - 1))
        else:
            self.beginResetModel()
            self.table = table
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.table.headings):
            return None
        heading = self.table.headings[section]
        if role == Role.ToolTipRole:
            return tip(meaning(heading.name or heading.kind) or heading.full_name)
        return heading.full_name if role == Role.DisplayRole else None

    def _is_unit(self, index: Index) -> bool:
        cell = self.table.rows[index.row()].cells[index.column()]
        return self.table.headings[index.column()].kind == "unit" and cell.value is not None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row = self.table.rows[index.row()]
        cell = row.cells[index.column()]
        if role in (Role.DisplayRole, Role.EditRole):
            return indented(self.table.headings, index.column(), cell.text)
        if role == Role.TextAlignmentRole:
            return alignment_of(self.table.headings[index.column()])
        if role == Role.FontRole:
            return self._strong if cell.emphasis == "strong" else None
        if role == Role.ForegroundRole:
            return theme.current().colour(
                "accent" if self._is_unit(index) else "muted" if cell.emphasis == "muted" else "ink"
            )
        if role == Role.CheckStateRole and self.ticks is not None and index.column() == 0:
            return Qt.CheckState.Checked if row.key in self.ticks else Qt.CheckState.Unchecked
        if role == Role.DecorationRole and index.column() == 0 and row.key in self.swatches:
            return theme.current().colour(self.swatches[row.key])
        if role == Role.ToolTipRole:
            exact = cell.text if cell.value is None else f"{cell.value:.10g}"
            return tip(
                "Click to give the odds ratio per another amount."
                if self._is_unit(index)
                else (self._lists_statistics and meaning(cell.text)) or exact
            )
        return cell if role == CELL_ROLE else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        if index.isValid() and self._is_unit(index):
            flags |= Qt.ItemFlag.ItemIsEditable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if self.ticks is not None and index.column() == 0 else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        key = self.table.rows[index.row()].key
        if role == Role.CheckStateRole:
            self.ticked.emit(key, Qt.CheckState(value) == Qt.CheckState.Checked)
        elif unit := typed_number(str(value)):
            self.unit_entered.emit(key, unit)
        return True


@guarded
class TableView(QTableView):
    row_chosen = Signal()
    copy_requested = Signal()

    def __init__(self, name: str, lists_statistics: bool = False) -> None:
        """Rows that are statistics keep their order, and have tooltips that explain them."""
        super().__init__()
        self.setAccessibleName(name)
        self.cells = TableModel(self, lists_statistics)
        self._unsorted, self._message = EMPTY, ""
        self._header, self._forest = GroupedHeader(self), ForestDelegate(self)
        self._natural: list[int] = []
        self.setHorizontalHeader(self._header)
        self.setModel(self.cells)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.setShowGrid(False)
        self.setIconSize(QSize(14, 6))
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._header.setSortIndicatorClearable(True)
        self._header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._header.setSectionsClickable(not lists_statistics)
        self._header.sortIndicatorChanged.connect(lambda: self.show_table(self._unsorted))
        self.clicked.connect(self._edit_if_unit)
        self.selectionModel().currentChanged.connect(lambda: self.row_chosen.emit())

    @property
    def table(self) -> Table:
        """As it is now sorted."""
        return self.cells.table

    @property
    def current_row(self) -> Row | None:
        index = self.currentIndex()
        return self.table.rows[index.row()] if index.isValid() else None

    @property
    def current_group(self) -> str:
        return self.table.headings[self.currentIndex().column()].group if self.currentIndex().isValid() else ""

    def sizeHint(self) -> QSize:
        return QSize(theme.scaled(260), theme.scaled(80))

    def say(self, message: str) -> None:
        self.show_table(EMPTY)
        self._message = message
        self.viewport().update()

    def show_table(self, table: Table) -> None:
        held, column = self.current_row, max(self.currentIndex().column(), 0)
        is_reshaped = table.headings != self._unsorted.headings
        self._unsorted, self._message = table, ""
        if is_reshaped and self._header.sortIndicatorSection() >= 0:
            self._header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._header.headings, self._natural = table.headings, []
        self.cells.put(self._sorted(table))
        forests = [at for at, heading in enumerate(table.headings) if heading.kind == "forest"]
        self._forest.span = forest_range(row.cells[at] for row in table.rows for at in forests)
        for at in range(len(table.headings)) if is_reshaped else ():
            self.setItemDelegateForColumn(at, self._forest if at in forests else None)  # type: ignore[arg-type]
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self._measure()
        names = [row.cells[0].text for row in self.table.rows]
        if (
            held
            and held.cells[0].text in names
            and (at := names.index(held.cells[0].text)) != self.currentIndex().row()
        ):
            self.setCurrentIndex(self.cells.index(at, min(column, len(table.headings) - 1)))
        self.row_chosen.emit()

    def _sorted(self, table: Table) -> Table:
        at = self._header.sortIndicatorSection()
        if not 0 <= at < len(table.headings):
            return table
        is_text = table.headings[at].kind == "text"

        def number(cell: Cell) -> float:
            return cell.value if cell.value is not None else cell.interval[0] if cell.interval else math.nan

        ranked = [row for row in table.rows if is_text or not math.isnan(number(row.cells[at]))]
        rest = [row for row in table.rows if not is_text and math.isnan(number(row.cells[at]))]
        is_falling = self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        ranked.sort(
            key=lambda row: (row.cells[at].text.casefold(), 0.0) if is_text else ("", number(row.cells[at])),
            reverse=is_falling,
        )
        return replace(table, rows=(*ranked, *rest))

    def _measure(self) -> None:
        metrics, rows = self.fontMetrics(), self.table.rows[:MEASURED_ROWS]

        def width(at: int, heading: Heading) -> int:
            if heading.kind == "forest":
                return theme.scaled(76)
            longest = max((row.cells[at].text for row in rows), key=len, default="")
            text = max(
                round(metrics.horizontalAdvance(longest) * 1.05),
                min(metrics.horizontalAdvance(heading.name), theme.scaled(140)),
            )
            marks = 24 * ((self.cells.ticks is not None) + bool(self.cells.swatches))
            return min(text + 11 + (16 * (heading.kind == "text") if at else marks), theme.scaled(360))

        self._natural = [width(*each) for each in enumerate(self.table.headings)]
        end = 0
        for name, count in self.table.groups:
            start, end = end, end + count
            self._natural[start] += max(self._header.group_width(name) - sum(self._natural[start:end]), 0)
        self._spread()
        self.updateGeometries()

    def _spread(self) -> None:
        """Spare width goes mostly to drawings and names. When it is short, drawings and long names give way."""
        if not self._natural:  # a new table is on its way in
            return
        shares = [{"forest": 4.0, "text": 2.0}.get(heading.kind, 1.0) for heading in self.table.headings]
        shares = [
            share * (natural > theme.scaled(56) or share == 1)
            for share, natural in zip(shares, self._natural, strict=False)
        ]
        spare = self.viewport().width() - sum(self._natural)
        widths = [
            natural + int(max(spare, 0) * share / (sum(shares) or 1))
            for natural, share in zip(self._natural, shares, strict=False)
        ]
        for at, heading in sorted(enumerate(self.table.headings), key=lambda pair: pair[1].kind != "forest"):
            if spare < 0 and (heading.kind == "forest" or at == 0):
                given = min(-spare, max(widths[at] - theme.scaled(130 if at == 0 else 54), 0))
                widths[at], spare = widths[at] - given, spare + given
        for at, width in enumerate(widths):
            if width != self.columnWidth(at):
                self.setColumnWidth(at, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._message:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.current().colour("muted"))
                painter.drawText(
                    self.viewport().rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._message
                )

    def _edit_if_unit(self, index: QModelIndex) -> None:
        if index.flags() & Qt.ItemFlag.ItemIsEditable and self.state() != QTableView.State.EditingState:
            self.setCurrentIndex(index)
            self.edit(index)

    def chosen(self) -> Table:
        """The selected rows if there are several, and otherwise all."""
        rows = sorted(index.row() for index in self.selectionModel().selectedRows())
        return replace(self.table, rows=tuple(self.table.rows[at] for at in rows)) if len(rows) > 1 else self.table

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_requested.emit()
        elif event.key() == Qt.Key.Key_F2:
            for at in range(len(self.table.headings)):
                self._edit_if_unit(self.currentIndex().siblingAtColumn(at))
        elif (
            event.key() == Qt.Key.Key_S
            and event.modifiers() == Qt.KeyboardModifier.AltModifier
            and self._header.sectionsClickable()
        ):
            at = self.currentIndex().column()
            is_rising = (
                self._header.sortIndicatorSection() == at
                and self._header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
            )
            self._header.setSortIndicator(
                at, Qt.SortOrder.DescendingOrder if is_rising else Qt.SortOrder.AscendingOrder
            )
        else:
            super().keyPressEvent(event)


def copy_table(table: Table) -> None:
    contents = QMimeData()
    contents.setText(as_tab_separated(table))
    contents.setHtml(as_html(table))
    QGuiApplication.clipboard().setMimeData(contents)
