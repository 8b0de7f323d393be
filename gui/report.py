"""Draws a report's plots and writes it, for the window and for `logitlab report`."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication

from engine.analysis import Result
from engine.base.errors import InputError
from engine.base.progress import Progress, report
from engine.base.words import cutoff_words
from engine.evaluation.curves import Curves, calibration_of
from engine.output import descriptions
from engine.output.files import write_bytes
from engine.output.odds import PLACEHOLDERS
from engine.output.project import load_project, untrained
from engine.output.report import Findings, Picture, as_html, build_report
from engine.output.word import as_word
from engine.work import Work
from gui.pdf import as_pdf
from gui.plots import of_result, performance, training
from gui.plots.chart import Chart
from gui.plots.images import chart_png, print_size

KINDS = {".docx": "Word document", ".pdf": "PDF document", ".html": "Web page"}
PAGE_HEIGHT = 880
PICTURE_SCALE = 0.82
FOREST_ROWS = 32
MOST_FORESTS = 5
MOST_CALIBRATIONS = 4


def report_on_project(project_path: Path, output: Path) -> None:
    if output.suffix.lower() not in KINDS:
        raise InputError(f"{output.name} must end in .html, .pdf or .docx.")
    project = load_project(project_path)
    if project.result is None:
        raise untrained(project_path)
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
    writer = {".docx": as_word, ".pdf": as_pdf}.get(path.suffix.lower())
    write_bytes(path, writer(built) if writer else as_html(built).encode(errors="replace"), protected)


def _picture(chart: Chart) -> Picture:
    report(Progress("Drawing the plots"))
    size = print_size(chart)
    scale = min(PICTURE_SCALE, PAGE_HEIGHT / size.height())
    return Picture(chart.title, chart_png(chart), round(size.width() * scale), round(size.height() * scale))


def _effect_charts(findings: Findings) -> Iterator[Chart]:
    result = findings.result
    odds = findings.odds
    drawn = [row for row in odds.rows[: len(result.effects)] if row.cells[2].text != PLACEHOLDERS["curve"]]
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
        yield histogram.chart(sides, cutoff, reading.band, f"{cutoff_words(cutoff)} · {shown.words}{band}")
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
