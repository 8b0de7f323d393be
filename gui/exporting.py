"""Saving and copying what the window shows. Nothing out of date leaves it, and no source is overwritten."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine.analysis import Evaluation, Result
from engine.evaluation.cases import ground_of
from engine.output.files import write_bytes
from engine.output.scorer import Scorer
from engine.output.spreadsheet import write_table
from engine.output.table import Table
from engine.work import Work
from gui.dialogs import files
from gui.document import Document
from gui.plots.chart import Chart
from gui.tables.view import copy_table

SPREADSHEETS = {".xlsx": "Excel workbook", ".csv": "CSV file"}
ROW_FILES = {".csv": "CSV file", ".xlsx": "Excel workbook"}
Writer = Callable[[Path, list[Path | None]], object]
OUT_OF_DATE = "This result is out of date, so it cannot be exported. Press Train first."
UNFINISHED = "This is still being computed. Export it when it is ready."


class Exporter:
    def __init__(self, document: Document, parent: QWidget) -> None:
        self._document, self._parent = document, parent

    def save(
        self, title: str, name: str, kinds: Mapping[str, str], write: Writer, also_protected: Path | None = None
    ) -> None:
        """Asks for a path, then calls `write` in the background with the files that it must not overwrite."""
        document = self._document
        assert document.work is not None
        source = document.work.table.source
        path = files.ask_save_path(self._parent, title, f"{Path((also_protected or source).name).stem} {name}", kinds)
        if path is not None:
            protected = [source.path, document.path, also_protected]
            document.jobs.start(
                "export",
                f"Writing {path.name}",
                lambda: write(path, protected),
                lambda _: document.announced.emit(f"Saved {path.name}"),
                document.complain,
                must_finish=True,
            )

    def copy(self, shown: Table | Chart) -> None:
        from gui.plots.images import chart_image

        if isinstance(shown, Table):
            copy_table(shown)
        else:
            QGuiApplication.clipboard().setImage(chart_image(shown))
        self._document.announced.emit(f"Copied: {shown.title}")

    def export(self, shown: Table | Chart) -> None:
        from gui.plots.images import chart_png, chart_svg

        if isinstance(shown, Table):
            self.save(
                "Export the table", shown.title.lower(), SPREADSHEETS, lambda path, kept: write_table(shown, path, kept)
            )
            return

        def write(path: Path, protected: list[Path | None]) -> None:
            write_bytes(path, (chart_svg if path.suffix.lower() == ".svg" else chart_png)(shown), protected)

        self.save("Export the plot", shown.title.lower(), {".png": "PNG image", ".svg": "SVG drawing"}, write)

    def current(self) -> tuple[Work, Result, Evaluation | None] | None:
        """The work and its model, or None after saying why there is none to use."""
        document = self._document
        if document.work is None or document.result is None:
            document.complain("There is no model yet. Choose a target first.")
        elif document.is_stale:
            document.complain(OUT_OF_DATE)
        else:
            return document.work, document.result, document.validated
        return None

    def model(self) -> None:
        from engine.output.project import save_model

        if current := self.current():
            self.save(
                "Export the model, without any rows",
                "model",
                {".json": "Logit Lab model"},
                lambda path, kept: save_model(path, Scorer.of(*current), kept),
            )

    def formula(self, ending: str) -> None:
        from engine.output.formula_workbook import as_workbook
        from engine.output.formulas import as_python, as_sql

        if (current := self.current()) is None:
            return

        def write(path: Path, protected: list[Path | None]) -> None:
            scorer = Scorer.of(*current)
            if ending == ".xlsx":
                write_bytes(path, as_workbook(scorer, [ground_of(current[1].fit.problem).typical] * 10), protected)
            else:
                write_bytes(path, (as_sql if ending == ".sql" else as_python)(scorer).encode(), protected)

        kind = {".sql": "SQL query", ".py": "Python module", ".xlsx": "Excel workbook"}[ending]
        self.save("Export the scoring formula", "formula", {ending: kind}, write)

    def predictions(self) -> None:
        from engine.output.scoring import score_dataset, write_scored

        if current := self.current():

            def write(path: Path, protected: list[Path | None]) -> None:
                write_scored(score_dataset(Scorer.of(*current), current[0].dataset), path, protected)

            self.save("Export the rows with their predictions", "predictions", ROW_FILES, write)

    def report(self) -> None:
        from gui.report import KINDS, write_report

        if current := self.current():
            self.save(
                "Export a report",
                "report",
                KINDS,
                lambda path, protected: write_report(current[0], current[1], path, protected),
            )
