"""Opening and saving: files, samples, pasted tables and projects, without ever losing work unasked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine.data.options import Source
from engine.data.reading import read_table
from engine.output.project import SUFFIX, Project, is_project, open_file, save_project
from engine.work import Work
from gui import preferences
from gui.dialogs import files
from gui.dialogs.files import Button
from gui.document import Document
from gui.recovery import Recovery
from gui.samples import Sample

HOLDS_ROWS = "A project holds all the rows of your table, so share it as you would the table."


class Session:
    def __init__(self, document: Document, parent: QWidget) -> None:
        self._document, self._parent = document, parent
        self.recovery = Recovery(document, preferences.data_folder())
        self.attempted: Source | None = None
        """The table that is being opened, or that last failed to."""

    def once_work_is_safe(self, proceed: Callable[[], None]) -> None:
        document = self._document
        if document.work is None or not document.has_unsaved_work:
            proceed()
            return
        answer = files.ask(
            self._parent,
            f"Save your work on {document.work.table.name} first?",
            Button.Save | Button.Discard | Button.Cancel,
            HOLDS_ROWS,
        )
        if answer == Button.Save:
            self.save(then=proceed)
        elif answer == Button.Discard:
            proceed()

    def _open(
        self,
        name: str,
        load: Callable[[], Project],
        source: Source | None = None,
        then: Callable[[], None] | None = None,
    ) -> None:
        def opened() -> None:
            self.attempted = None
            if then:
                then()

        def proceed() -> None:
            self.attempted = source
            self._document.open(name, load, opened)

        self.once_work_is_safe(proceed)

    def ask_and_open(self) -> None:
        if path := files.ask_open_path(self._parent, "Open a table or a project"):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        source = None if is_project(path) or not path.is_file() else Source.file(path)
        self._open(path.name, partial(open_file, path), source, partial(preferences.add_recent, path))

    def open_sample(self, sample: Sample, then: Callable[[], None] | None = None) -> None:
        def opened() -> None:
            if sample.descent:
                self._document.train()
            if then:
                then()

        self._open(sample.title, sample.load, then=opened)

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        if len(text.strip().splitlines()) < 2:
            self._document.complain("The clipboard holds no table. Copy the cells first, with their column names.")
            return
        source = Source.pasted(text)
        self._open(source.name, lambda: Project(Work.on(read_table(source))), source)

    def save(self, under_new_name: bool = False, then: Callable[[], None] | None = None) -> None:
        document = self._document
        if document.work is None:
            return
        path = None if under_new_name else document.path
        path = path or files.ask_save_path(
            self._parent,
            "Save the project, with all its rows",
            Path(document.work.table.name).stem,
            {SUFFIX: "Logit Lab project"},
        )
        if path is None:
            return
        project = replace(document.project(), path=path)

        def done(_: object) -> None:
            if document.work and document.work.table.source is project.work.table.source:
                document.path = path
                document.mark_saved(project)
            preferences.add_recent(path)
            document.announced.emit(f"Saved {path.name}. {HOLDS_ROWS}")
            document.changed.emit()
            if then:
                then()

        document.jobs.start(
            "save",
            f"Saving {path.name}",
            lambda: save_project(path, project),
            done,
            document.complain,
            must_finish=True,
        )

    def offer_recovery(self, wanted: Path | None = None) -> bool:
        """Whether earlier choices are being restored. Given a file to open, only that file's are offered."""
        for path, remains in self.recovery.left_by_a_crash():
            if wanted and str(wanted.absolute()) not in (remains.choices.path, remains.project):
                continue
            question = f"Logit Lab closed unexpectedly. Restore your choices for {remains.choices.name}?"
            if files.ask(self._parent, question, Button.Yes | Button.No) == Button.Yes:
                self._open(remains.choices.name, remains.load, then=partial(path.unlink, missing_ok=True))
                return True
            path.unlink(missing_ok=True)
        return False
