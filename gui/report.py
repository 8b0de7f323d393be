"""Draws a report's plots and prints its PDF, for the window and for `logitlab report`."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QGuiApplication, QPageLayout, QPageSize, QPdfWriter, QTextDocument

from engine.analysis import Result
from engine.base.errors import InputError
from engine.base.progress import Progress, report
from engine.evaluation.curves import Curves, calibration_of
from engine.output import descriptions
from engine.output.files import write_bytes
from engine.output.project import load_project
from engine.output.report import Findings, Picture, as_html, as_word, build_report
from engine.work import Work
from gui.plots import of_result, performance, training
from gui.plots.chart import Chart
from gui.plots.images import chart_png, print_size

KINDS = {".docx": "Word document", ".pdf": "PDF document", ".html": "Web page"}
PAGE_HEIGHT = 880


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
    pictures = (
        [_picture(chart) for chart in charts] for charts in (_effect_charts(findings), _performance_charts(findings))
    )
    built, ending = build_report(findings, *pictures), path.suffix.lower()
    report(Progress(f"Writing {path.name}"))
    write_bytes(
        path,
        as_word(built)
        if ending == ".docx"
        else _pdf(as_html(built), built.title)
        if ending == ".pdf"
        else as_html(built).encode(),
        protected,
    )


def _picture(chart: Chart) -> Picture:
    report(Progress("Drawing the plots"))
    size = print_size(chart)
    scale = min(0.9, PAGE_HEIGHT / size.height())
    return Picture(chart.title, chart_png(chart), round(size.width() * scale), round(size.height() * scale))


def _effect_charts(findings: Findings) -> Iterator[Chart]:
    result = findings.result
    yield of_result.forest(result, findings.odds)
    for name in (*result.spec.splines, *result.spec.logs):
        yield of_result.odds_curve(result, name)
    if result.fit.path:
        yield from training.penalty_charts(result.fit.path, result.fit.trace.course, result.fit.path.best)


def _performance_charts(findings: Findings) -> Iterator[Chart]:
    result, reading, cutoff = findings.result, findings.reading, findings.work.decision.cutoff
    shown, sides = reading.evaluation.shown, of_result.sides(result, reading.focus)
    histogram = performance.Histogram.of(reading.table, performance.Ruler.for_table(reading.table, cutoff))
    yield histogram.chart(sides, cutoff, reading.band, f"{cutoff:.4g} · {shown.words}")
    is_binary, colours = len(shown.classes) == 2, of_result.colours(result)
    curves: list[performance.Named] = [(Curves.of(reading.table), "", sides.event_colour)]
    if not is_binary:
        curves = [
            (Curves.of(table), f"{label} against the rest", colours[label]) for label, table in shown.tables.items()
        ]
    marker = Curves.at(reading.table, np.array([cutoff])) if is_binary else None
    yield performance.ranking_chart(performance.CURVE_KINDS["roc"], curves, marker, shown.words)
    yield performance.calibration_chart(
        calibration_of(reading.table), sides.event_colour, f"{reading.focus} · {shown.words}"
    )
    optimum = training.least_loss(result.fit.trace, result.is_at_least_loss)
    yield replace(
        training.loss_chart([training.Shown(result.fit.trace)], optimum), caption=descriptions.ending_words(result)
    )


def _pdf(html: str, title: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("Logit Lab")
    writer.setResolution(96)
    writer.setPageLayout(
        QPageLayout(
            QPageSize(QPageSize.PageSizeId.A4),
            QPageLayout.Orientation.Portrait,
            QMarginsF(18, 18, 18, 18),
            QPageLayout.Unit.Millimeter,
        )
    )
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(html)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
    return bytes(buffer.data().data())
