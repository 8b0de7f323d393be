"""The widget that shows a chart, and reports presses, drags and arrow keys in the chart's own units."""

from typing import Any, TypeGuard

import numpy as np
import pyqtgraph as pg
import PySide6  # noqa: F401  pyqtgraph takes whichever Qt it finds loaded
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFont, QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent

from gui import theme
from gui.plots.chart import Chart, Line, Mark
from gui.plots.painting import Frame, paint_chart
from gui.widgets.guard import guarded

ARROWS = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Down: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: 1,
    Qt.Key.Key_PageDown: -10,
    Qt.Key.Key_PageUp: 10,
}
GRABBING_PIXELS = 10


@guarded
class ChartView(pg.PlotWidget):
    pointed = Signal(float, float, object)
    """x, y, and an object that is the same throughout one press and drag."""
    nudged = Signal(int)

    def __init__(self, name: str, is_interactive: bool = False) -> None:
        self._frame: Frame | None = None
        self._has_items = False
        self._chart = Chart.saying("")
        super().__init__(enableMenu=False)
        self._is_interactive, self._grab_offset = is_interactive, 0.0
        self._gesture: object = None
        self._is_placing_handle = False
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_interactive else Qt.FocusPolicy.NoFocus)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        plot = self.getPlotItem()
        plot.hideButtons()
        plot.setMouseEnabled(False, False)
        for side in ("left", "bottom"):
            plot.hideAxis(side)
        self.handle: Any = None
        if is_interactive:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def chart(self) -> Chart:
        return self._chart

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(theme.scaled(150), theme.scaled(105))

    def draw(self, chart: Chart) -> None:
        self._chart = chart
        self.setAccessibleDescription(chart.message or chart.caption)
        self._lay_out()
        self._place_handle()
        self.viewport().update()

    def say(self, message: str) -> None:
        self.draw(Chart.saying(message))

    def _small_font(self) -> QFont:
        font = QFont(self.font())
        font.setPointSizeF(0.9 * theme.BASE_POINTS * theme.zoom())
        return font

    def _lay_out(self) -> None:
        earlier, chart = self._frame, self._chart
        area = QRectF(self.viewport().rect())
        frame = self._frame = Frame.of(chart, area, QFontMetricsF(self._small_font()))
        if self._has_items and (
            earlier is None or (earlier.box, earlier.chart.x, earlier.chart.y) != (frame.box, chart.x, chart.y)
        ):
            plot, box = self.getPlotItem(), frame.box
            plot.layout.setContentsMargins(
                box.left(), box.top(), area.right() - box.right(), area.bottom() - box.bottom()
            )
            plot.layout.activate()
            plot.setRange(xRange=(chart.x.low, chart.x.high), yRange=(chart.y.low, chart.y.high), padding=0)

    def add_handle(self) -> None:
        self._has_items = True
        self.handle = pg.InfiniteLine(movable=True)
        self.handle.addMarker("o", 0.96, 12)
        self.handle.sigPositionChanged.connect(self._on_handle_moved)
        self.handle.hide()
        self.addItem(self.handle, ignoreBounds=True)
        self.viewport().setCursor(Qt.CursorShape.SplitHCursor)

    def _place_handle(self) -> None:
        if self.handle is None:
            return
        chart = self._chart
        self.handle.setVisible(chart.handle is not None)
        if chart.handle is not None:
            self._is_placing_handle = True
            self.handle.setPen(self._pen("accent" if self.hasFocus() else "ink", 2))
            self.handle.setValue(chart.handle)
            self._is_placing_handle = False

    def _pen(self, colour: theme.Colour, width: float) -> Any:
        """pyqtgraph counts a pen's width in the screen's own pixels."""
        return pg.mkPen(theme.current().colour(colour), width=width * self.devicePixelRatioF())

    def _on_handle_moved(self) -> None:
        if not self._is_placing_handle:
            self.pointed.emit(self.handle.value(), 0.0, None)

    def _is_item(self, mark: Mark) -> TypeGuard[Line]:
        """Whether the mark is an item in the scene, and so is not painted with the rest."""
        return False

    def drawBackground(self, painter: QPainter, _exposed: QRectF) -> None:
        painter.save()
        painter.resetTransform()
        painter.setFont(self._small_font())
        painter.fillRect(self.viewport().rect(), theme.current().colour("surface"))
        if self._frame:
            paint_chart(painter, self._frame, theme.current(), self._is_item)
            if self.hasFocus() and self._chart.marks:
                painter.setPen(theme.current().colour("accent", 0.5))
                painter.drawRect(self._frame.box)
        painter.restore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._frame:
            self._lay_out()

    def place_of(self, x: float, y: float) -> QPointF:
        assert self._frame is not None
        return QPointF(float(self._frame.x(x)), float(self._frame.y(y)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() != Qt.MouseButton.LeftButton
            or not self._is_interactive
            or not self._chart.marks
            or not self._frame
        ):
            event.ignore()
            return
        self._gesture = object()
        # A press near the line takes hold of it where it is; a press elsewhere brings it there.
        gap = (
            self.place_of(self._chart.handle, 0).x() - event.position().x() if self._chart.handle is not None else None
        )
        is_near = gap is not None and abs(gap) <= GRABBING_PIXELS
        self._grab_offset = gap if is_near and gap else 0.0
        if not is_near:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture is None or self._frame is None:
            return
        box, x, y = self._frame.box, self._chart.x, self._chart.y
        across = min(max((event.position().x() + self._grab_offset - box.left()) / box.width(), 0), 1)
        up = min(max((box.bottom() - event.position().y()) / box.height(), 0), 1)
        self.pointed.emit(x.low + across * (x.high - x.low), y.low + up * (y.high - y.low), self._gesture)

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._gesture = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    @property
    def is_dragging(self) -> bool:
        return self._gesture is not None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps := ARROWS.get(Qt.Key(event.key())):
            self.nudged.emit(steps)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.draw(self._chart)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.draw(self._chart)


class CurveView(ChartView):
    """Its lines are pyqtgraph's own data items, so that other programs can read the curves off the widget."""

    def __init__(self, name: str) -> None:
        self._curves: list[Any] = []
        super().__init__(name)
        self._has_items = True

    def draw(self, chart: Chart) -> None:
        lines = sorted(filter(self._is_item, chart.marks), key=lambda line: line.width)
        while len(self._curves) < len(lines):
            self._curves.append(self.plot())
            self._curves[-1].curve.setSegmentedLineMode("on")  # wide antialiased pens are ten times slower without
        while len(self._curves) > len(lines):
            self.removeItem(self._curves.pop())
        for curve, line in zip(self._curves, lines, strict=True):
            pen = self._pen(line.colour, line.width)
            curve.setData(
                np.asarray(line.x, float), np.asarray(line.y, float), pen=pen, antialias=True, connect="finite"
            )
        super().draw(chart)

    def _is_item(self, mark: Mark) -> TypeGuard[Line]:
        return isinstance(mark, Line) and mark.stroke == "solid"
