"""The main window: the welcome screen until something is open, then the workspace."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QMessageBox, QStackedWidget

from engine import __version__
from gui import preferences
from gui.document import Document
from gui.lessons import Lesson
from gui.menus import Menus
from gui.samples import Sample
from gui.session import Session
from gui.status import Status
from gui.welcome import Welcome
from gui.widgets.guard import guarded
from gui.widgets.layout import boxed, column, scrolling
from gui.widgets.notices import Banner
from gui.widgets.text import button
from resources import FOLDER

if TYPE_CHECKING:
    from gui.exporting import Exporter
    from gui.guide import Guide
    from gui.manual import Manual
    from gui.workspace import Workspace

LOG_NAME = "logitlab.log"


@guarded
class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowIcon(QIcon(str(FOLDER / "icons" / "logitlab.svg")))
        self.setAcceptDrops(True)
        self.document = Document(self)
        self.session, self.status, self.welcome = Session(self.document, self), Status(self.document), Welcome()
        self.menus = Menus(self)
        self.setStatusBar(self.status)
        self.welcome.open_requested.connect(self.session.ask_and_open)
        self.welcome.chosen.connect(self.choose)
        self.welcome.show_recent(preferences.recent())
        self._remedy = button("Import options…", partial(self.ask_import_options, of_failed_file=True), "link")
        self.message = Banner(
            "error", "", self._remedy, button("Dismiss", lambda: self.document.complain(None), "link")
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(scrolling(self.welcome))
        self.setCentralWidget(boxed(column(self.message, (self._stack, 1), spacing=0)))
        self._may_close = False
        self.document.opened.connect(self._show_workspace)
        self.document.changed.connect(self._refresh)
        self.resize(1366, 740)
        geometry = QSettings().value("geometry")
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)
        self._refresh()

    # The parts that need pyqtgraph are built on first use, so that the window shows before they load.

    @cached_property
    def workspace(self) -> "Workspace":
        from gui.workspace import Workspace

        workspace = Workspace(self.document)
        self._stack.addWidget(workspace)
        return workspace

    @cached_property
    def guide(self) -> "Guide":
        from gui.guide import Guide

        return Guide(self.workspace)

    @cached_property
    def manual(self) -> "Manual":
        from gui.manual import Manual

        return Manual(self)

    @property
    def exporter(self) -> "Exporter":
        return self.workspace.exporter

    def _show_workspace(self) -> None:
        self.workspace.start_afresh()
        self._stack.setCurrentWidget(self.workspace)
        self.workspace.sidebar.target.setFocus()

    def _refresh(self) -> None:
        document = self.document
        name = document.path.name if document.path else document.work and document.work.table.name
        self.setWindowTitle(f"{name}[*] – Logit Lab" if name else "Logit Lab[*]")
        self.setWindowModified(document.has_unsaved_work)
        self.message.say(document.message)
        self._remedy.setVisible(self.session.unread is not None)
        for action in self.menus.needing_work:
            action.setEnabled(document.work is not None)

    def choose(self, what: Sample | Lesson | Path) -> None:
        if isinstance(what, Lesson):
            self.session.open_sample(what.sample, lambda: self.guide.begin(what))
        elif isinstance(what, Sample):
            self.session.open_sample(what)
        else:
            self.session.open_path(what)

    def ask_import_options(self, of_failed_file: bool = False) -> None:
        from gui.dialogs.importing import ImportDialog

        if of_failed_file and (source := self.session.unread):
            ImportDialog(self, self.document, source, partial(self.session.open_table, source)).open()
        else:
            ImportDialog.for_open_table(self, self.document).open()

    def stop(self) -> None:
        if self.document.trainer.live:
            self.document.trainer.stop()
        else:
            self.document.cancel_jobs()

    def score_a_file(self) -> None:
        from gui.pages.predict import PredictPage

        self.workspace.go_to("Predict")
        if isinstance(page := self.workspace.page("Predict"), PredictPage):
            page.scoring.choose_file()

    def change_look(self, dark: bool | None = None, zoom: float | None = None) -> None:
        preferences.apply_look(dark, zoom)
        self.welcome.show_recent(preferences.recent())
        self.status.clearMessage()  # a new style shows the summary again, underneath it
        self.document.changed.emit()

    def show_manual(self, chapter: str | None = None) -> None:
        self.manual.open_at(chapter or (self.workspace.current if self.document.work else "start"))

    def show_log(self) -> None:
        path = preferences.data_folder() / LOG_NAME
        entries = path.read_text(encoding="utf-8", errors="replace")[-20_000:] if path.exists() else ""
        self._tell(
            "Log",
            f"Unexpected errors are written to {path}." + (" There have been none." if not entries else ""),
            entries,
        )

    def show_about(self) -> None:
        self._tell(
            "About Logit Lab",
            f"Logit Lab {__version__}\n\nA workbench for logistic regression, under the MIT licence. "
            "It never uses the network.\n\n"
            "It is built on Qt through PySide6 (LGPL), pyqtgraph, NumPy, pandas, SciPy and Apache Arrow. "
            "The Wine sample is by Forina et al., from the UCI Machine Learning Repository.",
        )

    def _tell(self, title: str, text: str, detail: str = "") -> None:
        box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, QMessageBox.StandardButton.Close, self)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDetailedText(detail)
        box.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(address.isLocalFile() for address in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(address.toLocalFile()) for address in event.mimeData().urls() if address.isLocalFile()]:
            event.acceptProposedAction()
            self.choose(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        is_asking = True

        def agreed() -> None:
            self._may_close = True
            if not is_asking:  # the save that the user asked for has now finished
                self.close()

        if not self._may_close:
            self.session.once_work_is_safe(agreed)
        is_asking = False
        if not self._may_close:
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.document.close()
        self.session.recovery.close()
        event.accept()
