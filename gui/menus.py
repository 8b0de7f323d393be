"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QMenu

from gui import preferences, theme
from gui.lessons import LESSONS
from gui.pages import PAGES
from gui.samples import SAMPLES
from gui.widgets.text import literal

if TYPE_CHECKING:
    from gui.window import Window

Key = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self.needing_work: list[QAction] = []
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._model(bar.addMenu("&Model"))
        self._view(bar.addMenu("&View"))
        self._help(bar.addMenu("&Help"))

    def _add(
        self,
        menu: QMenu,
        text: str,
        action: Callable[[], object],
        keys: str | Key | None = None,
        needs_work: bool = False,
    ) -> QAction:
        added = menu.addAction(text)

        def run() -> None:
            # A shortcut takes no focus, so a value that is still being typed has not been entered yet.
            if isinstance(field := QApplication.focusWidget(), QLineEdit | QAbstractSpinBox):
                field.clearFocus()
                field.setFocus()
            action()

        added.triggered.connect(run)
        if keys:
            added.setShortcuts(
                [QKeySequence(each) for each in keys.split()]
                if isinstance(keys, str)
                else QKeySequence.keyBindings(keys)
            )
        if needs_work:
            self.needing_work.append(added)
        return added

    def _file(self, menu: QMenu) -> None:
        window, session = self._window, self._window.session
        self._add(menu, "&Open…", session.ask_and_open, Key.Open)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        samples = menu.addMenu("Open a sa&mple")
        for sample in SAMPLES:
            self._add(samples, sample.title, partial(window.choose, sample))
        self._add(menu, "&Import options…", window.ask_import_options, "Ctrl+I", True)
        menu.addSeparator()
        self._add(menu, "&Save project", session.save, Key.Save, True)
        self._add(menu, "Save project &as…", partial(session.save, True), "Ctrl+Shift+S", True)
        exports = menu.addMenu("&Export")
        self.needing_work.append(exports.menuAction())
        self._add(exports, "&Report…", lambda: window.exporter.report(), "Ctrl+R", True)
        self._add(exports, "Rows with their &predictions…", lambda: window.exporter.predictions())
        self._add(exports, "&Model alone, as JSON…", lambda: window.exporter.model())
        for text, ending in (("&SQL", ".sql"), ("P&ython", ".py"), ("&Excel", ".xlsx")):
            self._add(exports, f"Formula in {text}…", partial(lambda kind: window.exporter.formula(kind), ending))
        menu.addSeparator()
        self._add(menu, "&Quit", window.close, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in preferences.recent():
            menu.addAction(literal(str(path)), partial(self._window.choose, path))
        menu.addSeparator()
        menu.addAction("Clear this list", preferences.clear_recent).setEnabled(bool(preferences.recent()))

    def _edit(self, menu: QMenu) -> None:
        history = self._window.document.history
        undo = self._add(menu, "&Undo", history.step_back, Key.Undo)
        redo = self._add(menu, "&Redo", history.step_forward, "Ctrl+Shift+Z Ctrl+Y")

        def name_them() -> None:
            for action, verb, edits in ((undo, "&Undo", history.done), (redo, "&Redo", history.undone)):
                action.setText(f"{verb} {literal(edits[-1].text[:60])}" if edits else verb)

        def enable_them() -> None:
            undo.setEnabled(bool(history.done) or history.is_busy)
            redo.setEnabled(bool(history.undone))

        menu.aboutToShow.connect(name_them)
        self._window.document.changed.connect(enable_them)
        enable_them()
        menu.addSeparator()
        self._add(menu, "&Paste a table", self._window.session.paste, Key.Paste)

    def _model(self, menu: QMenu) -> None:
        window, document = self._window, self._window.document
        self._add(menu, "&Train", document.train, "Ctrl+Return F5", True)
        self._add(menu, "&Stop", window.stop, "Ctrl+.")
        self._add(menu, "&Pin for comparison", document.pin_current, "Ctrl+P", True)
        self._add(menu, "Score a &file…", window.score_a_file, None, True)

    def _view(self, menu: QMenu) -> None:
        window = self._window
        for at, page in enumerate(PAGES, 1):
            self._add(menu, page, partial(lambda name: window.workspace.go_to(name), page), f"Ctrl+{at}", True)
        self._add(menu, "Next &area", lambda: window.workspace.focus_next_area(1), "F6", True)
        self._add(menu, "&Previous area", lambda: window.workspace.focus_next_area(-1), "Shift+F6", True)
        menu.addSeparator()
        dark = self._add(menu, "&Dark theme", lambda: window.change_look(dark=not preferences.is_dark()))
        dark.setCheckable(True)
        dark.setChecked(preferences.is_dark())
        self._add(menu, "&Larger text", lambda: window.change_look(zoom=theme.zoom() + 0.1), "Ctrl++ Ctrl+=")
        self._add(menu, "&Smaller text", lambda: window.change_look(zoom=theme.zoom() - 0.1), "Ctrl+-")
        self._add(menu, "&Normal text", lambda: window.change_look(zoom=1.0), "Ctrl+0")

    def _help(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "&Manual for this page", window.show_manual, "F1")
        self._add(menu, "Met&hods and formulas", partial(window.show_manual, "methods"))
        lessons = menu.addMenu("&Lessons")
        for lesson in LESSONS:
            self._add(lessons, lesson.title, partial(window.choose, lesson))
        menu.addSeparator()
        self._add(menu, "Show l&og", window.show_log)
        self._add(menu, "&About Logit Lab", window.show_about)
