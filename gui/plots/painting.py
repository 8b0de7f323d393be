"""Drawing a chart's marks, axes and legend with a QPainter, for the screen and for files alike."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from itertools import filterfalse
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QPen, QPolygonF

from engine.base.arrays import Floats
from gui.plots.chart import Axis, Band, Bars, Chart, Line, Mark, Points, Segments, Shading, Text, shortened
from gui.plots.ticks import Ticks, ticks_of
from gui.theme import Theme

STROKES = {"solid": Qt.PenStyle.SolidLine, "dashed": Qt.PenStyle.DashLine, "dotted": Qt.PenStyle.DotLine}
CENTRED = Qt.AlignmentFlag.AlignCenter
FAR_OUTSIDE = 5_000
MOST_LEGEND_ENTRIES = 12
MOST_ENTRIES_INSIDE = 6
LEGEND_LETTERS = 44


@dataclass(frozen=True)
class Frame:
    """Where a chart's data go within the whole area, and its ticks."""

    chart: Chart
    area: QRectF
    box: QRectF
    across: Ticks
    down: Ticks

    @staticmethod
    def of(chart: Chart, area: QRectF, metrics: QFontMetricsF) -> "Frame":
        line = metrics.height()
        below = line * (bool(chart.x.label) + (chart.x.ticks != ())) + 6
        down = ticks_of(chart.y, int((area.height() - below) / (1.45 * line)))
        widest = min(max((metrics.horizontalAdvance(text) for _, text in down), default=0), area.width() * 0.4)
        # Rounded up, so that the box keeps still while a live chart's labels change.
        left = line * bool(chart.y.label) + 8 + np.ceil(widest / 8) * 8
        names = [shortened(mark.name, LEGEND_LETTERS) for mark in _named(chart)] if _has_legend_outside(chart) else []
        right = min(max(map(metrics.horizontalAdvance, names)) + 34, area.width() * 0.36) if names else 8
        box = area.adjusted(left, line / 2, -right, -below)
        across = [tick for tick in ticks_of(chart.x, int(box.width() / (2.7 * line))) if tick[0] <= chart.x.last_tick]
        return Frame(chart, area, box, across, down)

    def x(self, values: ArrayLike) -> Floats:
        return _placed(values, self.chart.x, self.box.left(), self.box.width())

    def y(self, values: ArrayLike) -> Floats:
        return _placed(values, self.chart.y, self.box.bottom(), -self.box.height())


def _placed(values: ArrayLike, axis: Axis, start: float, length: float) -> Floats:
    with np.errstate(all="ignore"):
        places: Floats = start + (np.asarray(values, float) - axis.low) * (length / (axis.high - axis.low))
    return np.clip(places, -FAR_OUTSIDE, FAR_OUTSIDE)


def paint_chart(painter: QPainter, frame: Frame, theme: Theme, skip: Callable[[Mark], bool] = lambda _: False) -> None:
    if not frame.chart.marks:
        painter.setPen(theme.colour("muted"))
        painter.drawText(frame.area.adjusted(12, 0, -12, 0), CENTRED | Qt.TextFlag.TextWordWrap, frame.chart.message)
        return
    _paint_axes(painter, frame, theme)
    for mark in filterfalse(skip, frame.chart.marks):
        painter.save()
        painter.setClipRect(frame.box.adjusted(0, -3, 3, 0), Qt.ClipOperation.IntersectClip)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint(mark, painter, frame, theme)
        painter.restore()
    _paint_legend(painter, frame, theme)


def _paint_axes(painter: QPainter, frame: Frame, theme: Theme) -> None:
    box, area, chart, metrics = frame.box, frame.area, frame.chart, QFontMetricsF(painter.font())
    line, elide = metrics.height(), Qt.TextElideMode.ElideMiddle
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    last, room = -np.inf, box.left() - area.left() - 6 - line * bool(chart.y.label)
    for y, (_, text) in sorted(zip(frame.y([at for at, _ in frame.down]), frame.down, strict=True)):
        if y - last >= 0.75 * line:
            last = y
            painter.setPen(theme.colour("grid"))
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
            painter.setPen(theme.colour("muted"))
            place = QRectF(box.left() - 6 - room, y - line, room, 2 * line)
            painter.drawText(
                place,
                Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
                metrics.elidedText(text, elide, room + 1),
            )
    last = -np.inf
    painter.setPen(theme.colour("muted"))
    for x, (_, text) in sorted(zip(frame.x([at for at, _ in frame.across]), frame.across, strict=True)):
        width = metrics.horizontalAdvance(text)
        left = min(x - width / 2, area.right() - width)
        if left > last + 6:
            last = left + width
            painter.drawLine(QPointF(x, box.bottom()), QPointF(x, box.bottom() + 3))
            painter.drawText(QRectF(left - 2, box.bottom() + 3, width + 4, line), CENTRED, text)
    span = box.width() + 8
    painter.drawText(
        QRectF(box.left(), area.bottom() - line, span, line), CENTRED, metrics.elidedText(chart.x.label, elide, span)
    )
    painter.save()
    painter.translate(area.left(), box.bottom() + line / 2)
    painter.rotate(-90)
    painter.drawText(
        QRectF(0, 0, box.height() + line, line), CENTRED, metrics.elidedText(chart.y.label, elide, box.height() + line)
    )
    painter.restore()
    painter.setPen(theme.colour("faint"))
    painter.drawLine(box.bottomLeft(), box.bottomRight())


def _named(chart: Chart) -> list[Line | Points | Bars]:
    return [mark for mark in chart.marks if isinstance(mark, Line | Points | Bars) and mark.name]


def _has_legend_outside(chart: Chart) -> bool:
    """A long legend would hide the data."""
    return chart.legend == "outside" or len(_named(chart)) > MOST_ENTRIES_INSIDE


def _paint_legend(painter: QPainter, frame: Frame, theme: Theme) -> None:
    metrics, box = QFontMetricsF(painter.font()), frame.box
    line = metrics.height() * 0.92
    named, is_outside = _named(frame.chart), _has_legend_outside(frame.chart)
    room = min(
        max(int((frame.area.height() - line if is_outside else box.height() * 0.8) / line), 1), MOST_LEGEND_ENTRIES
    )
    if not named:
        return
    shown = named if len(named) <= room else named[: room - 1]
    names = [shortened(mark.name, LEGEND_LETTERS) for mark in shown] + (
        [f"and {len(named) - len(shown)} more"] if len(shown) < len(named) else []
    )
    width = min(max(map(metrics.horizontalAdvance, names)) + 30, box.width() * 0.85)
    left = box.left() + 6 if "left" in frame.chart.legend else box.right() - width
    top = box.top() if "top" in frame.chart.legend else box.bottom() - line * len(names) - 4
    if is_outside:
        left, top, width = box.right() + 4, box.top(), frame.area.right() - box.right() - 4
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(QRectF(left, top, width, line * len(names)), theme.colour("surface", 0.75))
    for at, name in enumerate(names):
        middle = top + line * (at + 0.5)
        if at < len(shown) and isinstance(mark := shown[at], Line):
            painter.setPen(QPen(theme.colour(mark.colour), max(mark.width, 1.5), STROKES[mark.stroke]))
            painter.drawLine(QPointF(left + 4, middle), QPointF(left + 19, middle))
        elif at < len(shown):
            painter.setPen(QPen(theme.colour(shown[at].colour), 8, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoint(QPointF(left + 12, middle))
        painter.setPen(theme.colour("muted"))
        text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width - 26)
        painter.drawText(QRectF(left + 25, middle - line, width, 2 * line), Qt.AlignmentFlag.AlignVCenter, text)


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(x))
    if len(x):
        pg.functions.ndarray_from_qpolygonf(polygon)[:] = np.column_stack([x, y])
    return polygon


@singledispatch
def _paint(mark: Any, painter: QPainter, frame: Frame, theme: Theme) -> None:
    raise TypeError(type(mark))


@_paint.register
def _line(mark: Line, painter: QPainter, frame: Frame, theme: Theme) -> None:
    x, y = frame.x(mark.x), frame.y(mark.y)
    pen = QPen(theme.colour(mark.colour, mark.opacity), mark.width, STROKES[mark.stroke])
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    painter.setPen(pen)
    if len(x) > 100:  # points that share a pixel with both neighbours add nothing
        moved = (np.diff(np.round(x / 1.5)) != 0) | (np.diff(np.round(y / 1.5)) != 0)
        kept = np.concatenate([[True], moved[:-1], [True]])
        x, y = x[kept], y[kept]
    breaks = np.flatnonzero(np.isnan(x + y))
    for start, stop in zip([0, *(breaks + 1)], [*breaks, len(x)], strict=True):
        # Filling one long wide stroke is many times slower than filling short ones, most of all where it zigzags.
        piece = 24 if mark.stroke == "solid" else len(x)
        for first in range(start, stop - 1, piece):
            last = min(first + piece + 1, stop)
            painter.drawPolyline(_polygon(x[first:last], y[first:last]))


@_paint.register
def _segments(mark: Segments, painter: QPainter, frame: Frame, theme: Theme) -> None:
    ends = np.column_stack(
        np.broadcast_arrays(
            *map(np.atleast_1d, (frame.x(mark.x0), frame.y(mark.y0), frame.x(mark.x1), frame.y(mark.y1)))
        )
    )
    painter.setPen(QPen(theme.colour(mark.colour), mark.width, c=Qt.PenCapStyle.FlatCap))
    painter.drawLines([QLineF(*line) for line in ends[~np.isnan(ends).any(axis=1)].tolist()])


@_paint.register
def _points(mark: Points, painter: QPainter, frame: Frame, theme: Theme) -> None:
    x, y = frame.x(mark.x), frame.y(mark.y)
    present = ~np.isnan(x + y)
    polygon = _polygon(x[present], y[present])
    if mark.is_ringed:
        painter.setPen(QPen(theme.colour("surface"), mark.size + 4, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(polygon)
    painter.setPen(QPen(theme.colour(mark.colour, mark.opacity), mark.size, c=Qt.PenCapStyle.RoundCap))
    painter.drawPoints(polygon)


@_paint.register
def _bars(mark: Bars, painter: QPainter, frame: Frame, theme: Theme) -> None:
    sides = np.broadcast_arrays(
        *map(np.atleast_1d, (frame.x(mark.left), frame.x(mark.right), frame.y(mark.bottom), frame.y(mark.top)))
    )
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(mark.colour, mark.opacity))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    rectangles = [
        # However small its share, a bar that holds any row is at least a pixel high.
        QRectF(left, bottom, max(right - left, 1), max(abs(top - bottom), 1) * (1 if top > bottom else -1)).normalized()
        for left, right, bottom, top in np.column_stack(sides).tolist()
        if right > left and abs(top - bottom) > 0
    ]
    painter.drawRects(rectangles)


@_paint.register
def _band(mark: Band, painter: QPainter, frame: Frame, theme: Theme) -> None:
    x, y = frame.x(mark.x), np.concatenate([frame.y(mark.low), frame.y(mark.high)[::-1]])
    x = np.concatenate([x, x[::-1]])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(mark.colour, mark.opacity))
    painter.drawPolygon(_polygon(x[~np.isnan(x + y)], y[~np.isnan(x + y)]))


@_paint.register
def _shading(mark: Shading, painter: QPainter, frame: Frame, theme: Theme) -> None:
    pixels: Any = np.array(theme.colour("surface").getRgb(), np.float32)
    for colour, opacity in mark.layers:
        share = np.nan_to_num(np.asarray(opacity, np.float32)).T[::-1, :, None]
        pixels = pixels + share * (np.array(theme.colour(colour).getRgb(), np.float32) - pixels)
    pixels = np.ascontiguousarray(pixels.round(), np.uint8)
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888)
    (left, right), (bottom, top) = frame.x(mark.x), frame.y(mark.y)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, mark.is_smooth)
    painter.drawImage(QRectF(left, top, right - left, bottom - top), image)


@_paint.register
def _text(mark: Text, painter: QPainter, frame: Frame, theme: Theme) -> None:
    metrics = QFontMetricsF(painter.font())
    room = frame.box.width() * 0.7 if mark.stop is None else abs(float(frame.x(mark.stop) - frame.x(mark.x))) - 12
    text = mark.lead + mark.text
    if metrics.horizontalAdvance(text) > room:
        text = metrics.elidedText(mark.text, Qt.TextElideMode.ElideMiddle, room)
    width, height = metrics.horizontalAdvance(text) + 4, metrics.height()
    corner = float(frame.x(mark.x)) - mark.anchor[0] * width, float(frame.y(mark.y)) - mark.anchor[1] * height
    painter.setPen(theme.colour(mark.colour))
    painter.drawText(QRectF(*corner, width, height), CENTRED, text)
