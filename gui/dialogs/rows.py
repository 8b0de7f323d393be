"""The rows behind one cell of a confusion matrix."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.analysis import Reading, Result
from engine.base.arrays import Ints, Mask
from engine.base.words import counted, cutoff_words
from engine.data.dataset import Column, Dataset
from engine.data.layout import unique_names
from engine.evaluation.performance import Performance
from engine.output.spreadsheet import write_rows
from gui import theme
from gui.document import Document
from gui.exporting import ROW_FILES, Exporter
from gui.tables.rows import RowsView
from gui.widgets.layout import column, row
from gui.widgets.text import Label, button


def show_rows_called(
    parent: QWidget, document: Document, result: Result, reading: Reading, is_event: bool, is_called: bool
) -> None:
    shown, cutoff, label = reading.evaluation.shown, document.cutoff, reading.focus
    at = shown.classes.index(label)
    other = result.rows.baseline if len(shown.classes) == 2 else f"not {label}"

    def chosen() -> tuple[Mask, np.ndarray]:
        chances = reading.table.adjusted(shown.scores.chances[at])
        return ((shown.scores.labels == at) == is_event) & ((chances >= cutoff) == is_called), chances

    actual, called = (label if is_so else other for is_so in (is_event, is_called))
    words = f"actually {actual}, called {called} at a cut-off of {cutoff_words(cutoff)}"
    _show(parent, document, result, shown, label, chosen, words)


def show_rows_confused(
    parent: QWidget, document: Document, result: Result, shown: Performance, actual: int, called: int
) -> None:
    def chosen() -> tuple[Mask, np.ndarray]:
        return (shown.scores.labels == actual) & (shown.scores.chances.argmax(axis=0) == called), shown.scores.chances[
            called
        ]

    words = f"actually {shown.classes[actual]}, most probably {shown.classes[called]}"
    _show(parent, document, result, shown, shown.classes[called], chosen, words)


def _show(
    parent: QWidget,
    document: Document,
    result: Result,
    shown: Performance,
    label: str,
    chosen: Callable[[], tuple[Mask, np.ndarray]],
    words: str,
) -> None:
    def listing() -> tuple[Dataset, Ints]:
        (flags, chances), dataset, scores = chosen(), result.dataset, shown.scores
        rows, values = scores.rows[flags], np.full(dataset.rows, np.nan)
        values[rows] = chances[flags].round(6)
        added = {f"probability of {label}": values}
        if scores.weights is not None:
            added["counted here"] = np.bincount(rows, scores.weights[flags], dataset.rows).astype(float)
        names = unique_names([*dataset.by_name, *added])[len(dataset.columns) :]
        leading = (Column(name, "number", each) for name, each in zip(names, added.values(), strict=True))
        rows = np.unique(rows)
        return replace(dataset, columns=(*leading, *dataset.columns)), rows[np.argsort(-values[rows], kind="stable")]

    def done(found: tuple[Dataset, Ints]) -> None:
        RowsDialog(parent, document, *found, f"{counted(len(found[1]), 'row')} {words} ({shown.words})").open()

    document.jobs.start("rows", "Listing the rows", listing, done, document.complain)


class RowsDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, dataset: Dataset, rows: Ints, heading: str) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Rows")
        self.view = RowsView("The rows in this cell")
        self.view.show_rows(dataset, rows)
        exporter = Exporter(document, self)

        def export() -> None:
            if exporter.current():
                exporter.save(
                    "Export these rows",
                    "rows",
                    ROW_FILES,
                    lambda path, protected: write_rows(dataset, rows, path, protected),
                )

        buttons = row(None, button("Export…", export), button("Close", self.accept, "primary"))
        self.setLayout(column(Label(heading, "heading", wraps=True), (self.view, 1), buttons, margin=12))
        self.resize(theme.scaled(900), theme.scaled(520))
