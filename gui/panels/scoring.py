"""Scoring another file with the current model."""

from functools import partial
from pathlib import Path

from engine.data.options import ReadOptions, Source
from engine.output.scorer import Scorer
from engine.output.scoring import Scored, score_file, write_scored
from gui.dialogs import files
from gui.dialogs.importing import ImportDialog
from gui.document import Document
from gui.exporting import ROW_FILES
from gui.tables.view import TableView
from gui.view import View
from gui.widgets.layout import boxed, column, row
from gui.widgets.text import Label, Line, button

INVITATION = (
    "Any table with the model's features, in any order. "
    "Every row comes back with its probabilities, or the reason it has none."
)


class ScoringPanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._path: Path | None = None
        self._scored: Scored | None = None
        self._scored_by: object = None
        self.account = Label(INVITATION, "muted", wraps=True)
        self.tables = [TableView("Performance on the scored file"), TableView("Drift of each feature")]
        self._titles = [Line(role="muted") for _ in self.tables]
        self._boxes = [
            boxed(column(title, (table, 1), spacing=0)) for title, table in zip(self._titles, self.tables, strict=True)
        ]
        self.choose = button("Choose a file…", self.choose_file)
        self.options = button("Import options…", self._ask_options, about="If the file was misread")
        self.save = button("Save the scores…", self._save, "primary")
        body = column(self.account, (row((self._boxes[0], 3), (self._boxes[1], 2), spacing=20), 1))
        performance, drift = self.tables
        self.panel = self.card(
            "Score a file",
            body,
            performance.chosen,
            self.choose,
            self.options,
            self.save,
            also=("the drift", drift.chosen),
        )
        self.setLayout(column(self.panel))

    def forget(self) -> None:
        super().forget()
        self.document.jobs.cancel("score")
        self._path = self._scored = self._scored_by = None

    def _model(self) -> object:
        work = self.document.work
        return self.document.fresh_result, work.decision if work else None

    def choose_file(self) -> None:
        if self.exporter.current() and (path := files.ask_open_path(self, "Score a file", with_projects=False)):
            self._score(path)

    def _ask_options(self) -> None:
        if self._path:
            ImportDialog(self, self.document, Source.file(self._path), partial(self._score, self._path)).open()

    def _score(self, path: Path, options: ReadOptions | None = None) -> None:
        if (current := self.exporter.current()) is None:
            return
        model, self._path, self._scored = self._model(), path, None

        def done(scored: Scored) -> None:
            self._scored, self._scored_by = scored, model
            self.document.changed.emit()

        self.document.jobs.start(
            "score",
            f"Scoring {path.name}",
            lambda: score_file(Scorer.of(*current), path, options),
            done,
            self.document.complain,
        )
        self.document.complain(None)

    def _save(self) -> None:
        if scored := self._scored:
            self.exporter.save(
                "Save the scored rows",
                "scored",
                ROW_FILES,
                lambda path, kept: write_scored(scored, path, kept),
                self._path,
            )

    def refresh(self) -> None:
        if self._scored and self._scored_by != self._model() and not self.document.is_opening:
            self._scored = self._scored_by = None
            self.document.announced.emit("The model or its cut-off has changed, so the file must be scored again.")
        scored = self._scored
        self.options.setVisible(self._path is not None)
        if not self.memo.is_new("scored", scored):
            return
        self.save.setVisible(scored is not None)
        self.account.setText(
            " ".join([scored.account, *(notice.message for notice in scored.notices[:3])]) if scored else INVITATION
        )
        tables = (scored.calls_table(), scored.drift_table()) if scored else (None, None)
        for box, title, view, table in zip(self._boxes, self._titles, self.tables, tables, strict=True):
            box.setVisible(table is not None)
            if table:
                title.setText(table.caption if table is tables[0] else table.title)
                view.show_table(table)
            else:
                view.say("")
