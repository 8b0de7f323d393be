"""Draws a report's plots and prints its PDF, for the window and for `logitlab report`."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QGuiApplication, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument

from engine.analysis import Result
from engine.base.errors import InputError
from engine.base.progress import Progress, report
from engine.evaluation.curves import Curves, calibration_of
from engine.output import descriptions
from engine.output.files import write_bytes
from engine.output.project import load_project
from engine.output.report import Findings, Picture, Report, as_html, build_report, unbroken_parts
from engine.output.table import Table
from engine.output.word import as_word
from engine.work import Work
from gui.plots import of_result, performance, training
from gui.plots.chart import Chart
from gui.plots.images import chart_png, print_size
from gui.theme import LIGHT

KINDS = {".docx": "Word document", ".pdf": "PDF document", ".html": "Web page"}
PAGE_HEIGHT = 880
PICTURE_SCALE = 0.82
FOOTER_HEIGHT = 26
FOREST_ROWS = 32
MOST_FORESTS = 5
MOST_CALIBRATIONS = 4


def report_on_project(project_path: Path, output: Path) -> None:
    if output.suffix.lower() not in KINDS:
        raise InputError(f"{output.name} must end in .html, .pdf or .docx.")
    project = load_project(project_path)
    if project.result is None:
        raise InputError(f"{project_path.name} holds no trained model. Open it, press Train, and save it again.")
    if sys.platform == "linux":  # elsewhere Qt needs no display, and its offscreen mode finds no fonts
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = QGuiApplication.instance() or QGuiApplication(["logitlab"])
    write_report(project.work, project.result, output, [project_path, project.work.table.source.path])
    del app


@np.errstate(all="ignore")
def write_report(work: Work, result: Result, path: Path, protected: Iterable[Path | None]) -> None:
    findings = Findings.of(work, result)
    of_effects, of_performance = _effect_charts(findings), _performance_charts(findings)
    built = build_report(findings, list(map(_picture, of_effects)), list(map(_picture, of_performance)))
    report(Progress(f"Writing {path.name}"))
    writer = {".docx": as_word, ".pdf": _as_pdf}.get(path.suffix.lower())
    write_bytes(path, writer(built) if writer else as_html(built).encode(errors="replace"), protected)


def _picture(chart: Chart) -> Picture:
    report(Progress("Drawing the plots"))
    size = print_size(chart)
    scale = min(PICTURE_SCALE, PAGE_HEIGHT / size.height())
    return Picture(chart.title, chart_png(chart), round(size.width() * scale), round(size.height() * scale))


def _effect_charts(findings: Findings) -> Iterator[Chart]:
    result = findings.result
    odds = findings.odds
    drawn = [row for row in odds.rows[: len(result.effects)] if row.cells[2].text != "see curve"]
    for start in range(0, len(drawn), FOREST_ROWS)[:MOST_FORESTS]:  # a page each, to stay legible
        rows = tuple(drawn[start : start + FOREST_ROWS])
        if any(row.cells[2].value is not None for row in rows):
            part = f" · rows {start + 1} to {start + len(rows)} of {len(drawn):,}" if len(drawn) > FOREST_ROWS else ""
            yield of_result.forest(result, replace(odds, rows=rows, caption=odds.caption + part))
    for name in (*result.spec.splines, *result.spec.logs):
        yield of_result.odds_curve(result, name)
    if result.fit.path:
        yield from training.penalty_charts(result.fit.path, result.fit.trace.course, result.fit.path.best)


def _performance_charts(findings: Findings) -> Iterator[Chart]:
    result, reading, cutoff = findings.result, findings.reading, findings.work.decision.cutoff
    shown, sides = reading.evaluation.shown, of_result.sides(result, reading.focus)
    is_binary, colours = len(shown.classes) == 2, of_result.colours(result)
    if is_binary:
        histogram = performance.Histogram.of(reading.table, performance.Ruler.for_table(reading.table, cutoff))
        band = " · shaded: where the best cut-off falls in 90% of resamples" if reading.band else ""
        yield histogram.chart(sides, cutoff, reading.band, f"{cutoff:.4g} · {shown.words}{band}")
    curves: list[performance.Named] = [(Curves.of(reading.table), "", sides.event_colour)]
    if not is_binary:
        curves = [
            (Curves.of(table), f"{label} against the rest", colours[label]) for label, table in shown.tables.items()
        ]
    marker = Curves.at(reading.table, np.array([cutoff])) if is_binary else None
    yield performance.ranking_chart(performance.CURVE_KINDS["roc"], curves, marker, shown.words)
    tables = {reading.focus: reading.table} if is_binary or len(shown.classes) > MOST_CALIBRATIONS else shown.tables
    for label, table in tables.items():
        caption = f"{result.spec.target} = {label} · {shown.words}"
        yield performance.calibration_chart(calibration_of(table), colours[label], caption)
    optimum = training.least_loss(result.fit.trace, result.is_at_least_loss)
    yield replace(
        training.loss_chart([training.Shown(result.fit.trace)], optimum), caption=descriptions.ending_words(result)
    )


def _as_pdf(built: Report) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(built.title)
    writer.setCreator("Logit Lab")
    writer.setResolution(96)
    writer.setPageLayout(
        QPageLayout(
            QPageSize(QPageSize.PageSizeId.A4),
            QPageLayout.Orientation.Portrait,
            QMarginsF(18, 16, 18, 10),
            QPageLayout.Unit.Millimeter,
        )
    )
    page = QSizeF(writer.width(), writer.height() - FOOTER_HEIGHT)
    pages = _paginated(built, writer, page)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for number, pieces in enumerate(pages, 1):
            report()
            if number > 1:
                writer.newPage()
            for document, top, skipped in pieces:
                painter.save()
                painter.translate(0, top - skipped)
                document.drawContents(painter, QRectF(0, skipped, page.width(), page.height() - top))
                painter.restore()
            font = painter.font()
            font.setPointSize(8)
            painter.setFont(font)
            painter.setPen(LIGHT.colour("muted"))
            footer = QRectF(0, page.height(), page.width(), FOOTER_HEIGHT)
            painter.drawText(
                footer, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, f"{number} of {len(pages)}"
            )
    return bytes(buffer.data().data())


def _paginated(built: Report, writer: QPdfWriter, page: QSizeF) -> list[list[tuple[QTextDocument, float, float]]]:
    """For each page, its pieces: each with its place on the page, and how much of it earlier pages took.

    Qt's own page breaks would strand headings and cut short tables.
    """
    pages: list[list[tuple[QTextDocument, float, float]]] = [[]]
    top = 0.0
    for part in unbroken_parts(built):
        report()
        document = QTextDocument()
        document.documentLayout().setPaintDevice(writer)
        document.setDocumentMargin(0)
        document.setHtml(as_html(part))
        document.setTextWidth(page.width())
        height = document.size().height()
        top += 16 if any(name or isinstance(blocks[0], Table | Picture) for name, blocks in part.sections) else 6
        if top + height > page.height():
            pages.append([])
            top = 0
        pages[-1].append((document, top, 0))
        if height > page.height():
            document.setPageSize(page)
            pages += [[(document, 0, at * page.height())] for at in range(1, document.pageCount())]
            height = document.documentLayout().blockBoundingRect(document.lastBlock()).bottom() % page.height()
        top += height
    return pages
