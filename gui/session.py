"""Opening and saving: files, samples, pasted tables and projects, without ever losing work unasked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine.data.options import ReadOptions, Source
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
        self._failure: tuple[Source | None, str] | None = None

    @property
    def unread(self) -> Source | None:
        """The table whose failure to open is the message on show."""
        return self._failure[0] if self._failure and self._failure[1] == self._document.message else None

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
            self.save(then=partial(self.once_work_is_safe, proceed))  # there may be new edits by then
        elif answer == Button.Discard:
            proceed()

    def _open(
        self,
        name: str,
        load: Callable[[], Project],
        source: Source | None = None,
        then: Callable[[], None] | None = None,
    ) -> None:
        def failed(message: str) -> None:
            self._failure = source, message
            self._document.complain(message)

        self.once_work_is_safe(lambda: self._document.open(name, load, then or (lambda: None), failed))

    def open_table(self, source: Source, options: ReadOptions | None = None) -> None:
        remember = partial(preferences.add_recent, source.path) if source.path else None
        self._open(source.name, lambda: Project(Work.on(read_table(source, options))), source, remember)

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
        self.open_table(Source.pasted(text))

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
            detail = "Pinned models and runs come back only if you had saved them. Cancel asks again next time."
            answer = files.ask(self._parent, question, Button.Yes | Button.No | Button.Cancel, detail)
            if answer == Button.Yes:
                self._open(remains.choices.name, remains.load, then=partial(self.recovery.take_over, path))
                return True
            if answer == Button.No:
                path.unlink(missing_ok=True)
        return False
