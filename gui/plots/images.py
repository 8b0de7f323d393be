"""A chart as a picture for print: always on white, whatever the window's theme."""

from dataclasses import replace

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from gui.plots.chart import Chart, Line
from gui.plots.painting import Frame, paint_chart
from gui.theme import LIGHT

WIDTH, HEIGHT = 620, 360
ROW_HEIGHT = 26
SHORTEST = 220
TALLEST = 4_000
DOTS_AN_INCH = 300
SCREEN_DOTS = 96


def print_size(chart: Chart) -> QSize:
    rows = len(chart.y.ticks or ())
    return QSize(WIDTH, min(max(ROW_HEIGHT * rows + 110, SHORTEST), TALLEST) if rows else HEIGHT)


def _paint(painter: QPainter, chart: Chart) -> None:
    size = print_size(chart)
    font = QGuiApplication.font()
    painter.fillRect(QRect(0, 0, size.width(), size.height()), LIGHT.colour("surface"))
    for text, colour, top in ((chart.title, "ink", 5), (chart.caption, "muted", 23)):
        font.setBold(colour == "ink")
        font.setPixelSize(14 if font.bold() else 12)
        painter.setFont(font)
        painter.setPen(LIGHT.colour(colour))
        line = QFontMetricsF(font).elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, WIDTH - 20)
        painter.drawText(QRectF(10, top, WIDTH - 16, 22), line)
    metrics = QFontMetricsF(font)
    if chart.handle is not None:
        chart = replace(chart, marks=[*chart.marks, Line([chart.handle] * 2, [chart.y.low, chart.y.high], "ink")])
    paint_chart(painter, Frame.of(chart, QRectF(8, 42, WIDTH - 18, size.height() - 50), metrics), LIGHT)


def chart_image(chart: Chart) -> QImage:
    scale = DOTS_AN_INCH / SCREEN_DOTS
    image = QImage(print_size(chart) * scale, QImage.Format.Format_RGB32)
    image.fill(LIGHT.colour("surface"))
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        _paint(painter, chart)
    image.setDotsPerMeterX(round(DOTS_AN_INCH / 0.0254))
    image.setDotsPerMeterY(round(DOTS_AN_INCH / 0.0254))
    return image


def chart_png(chart: Chart) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    chart_image(chart).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def chart_svg(chart: Chart) -> bytes:
    buffer, generator, size = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11), print_size(chart)
    generator.setOutputDevice(buffer)
    generator.setResolution(SCREEN_DOTS)
    generator.setSize(size)
    generator.setViewBox(QRect(0, 0, size.width(), size.height()))
    with QPainter(generator) as painter:
        _paint(painter, chart)
    return bytes(buffer.data().data())
