"""Drives the real window with mouse and key events. Only the system's own dialogs are stood in for."""

import time

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QCheckBox, QDialog, QFileDialog, QWidget

from gui.dialogs import files
from gui.pages import PAGES
from gui.widgets.notices import Banner
from gui.window import Window

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 120


def breathe(milliseconds=1):
    """A real event loop: QTest.qWait would starve the workers."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class User:
    def __init__(self, folder, monkeypatch):
        self.folder, self.next_path, self.answer, self.questions = folder, "", files.Button.Discard, []
        self.expects_an_error = False
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(self.next_path), ""))
        monkeypatch.setattr(files, "ask", lambda _parent, question, *_: self.questions.append(question) or self.answer)
        self.arrive()

    def arrive(self):
        self.window = Window()
        self.document = self.window.document
        self.document.trainer.speed = "flat out"
        self.window.show()
        self.focus()

    def leave(self):
        self.answer = files.Button.Discard
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        assert self.window.close()
        self.window.deleteLater()

    def focus(self):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        breathe()
        while not condition():
            assert time.monotonic() < deadline, "the window hangs"
            breathe()

    def settle(self):
        self.until(self.is_settled)

    def is_settled(self):
        live = self.document.trainer.live
        return (self.document.jobs.is_idle and not self.document.is_refitting) or (
            live and live.is_paused and live.trace()
        )

    @property
    def sidebar(self):
        return self.window.workspace.sidebar

    def named(self, name):
        return self.window.findChild(QWidget, name)

    def labelled(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        return next(button for button in buttons if button.isVisible() and button.text().startswith(text))

    def dialog(self):
        return next(dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible())

    def banners(self):
        return " ".join(banner.label.text() for banner in self.window.findChildren(Banner) if banner.isVisible())

    def click(self, widget, waits=True):
        widget = self.labelled(widget) if isinstance(widget, str) else widget
        assert widget.isVisible()
        QTest.mouseClick(
            widget, LEFT, pos=QPoint(8, widget.height() // 2) if isinstance(widget, QCheckBox) else QPoint()
        )
        if waits:
            self.settle()

    def click_cell(self, view, row, column, from_left=None):
        index = view.model().index(row, column)
        view.scrollTo(index)
        box = view.visualRect(index)
        QTest.mouseClick(
            view.viewport(),
            LEFT,
            pos=box.center() if from_left is None else QPoint(box.left() + from_left, box.center().y()),
        )
        self.settle()

    def click_header(self, view, column):
        header = view.horizontalHeader()
        QTest.mouseClick(
            header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(column) + 15, header.height() - 8)
        )
        self.settle()

    def keys(self, sequence, waits=True):
        self.focus()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
        if waits:
            self.settle()

    def type(self, field, text, enters=True):
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)
        if enters:
            QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def pick(self, picker, text, waits=True):
        at = picker.findText(text)
        at = at if at >= 0 else picker.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert at >= 0 and picker.isVisible() and picker.isEnabled(), text
        picker.showPopup()
        picker.view().setCurrentIndex(picker.model().index(at, 0))
        QTest.keyClick(picker.view(), Qt.Key.Key_Return)
        picker.hidePopup()
        if waits:
            self.settle()

    def choose_in_menu(self, *texts):
        menu = QApplication.activePopupWidget()
        root = menu
        for text in texts:
            action = next(action for action in menu.actions() if action.text().startswith(text))
            menu.setActiveAction(action)
            QTest.keyClick(menu, Qt.Key.Key_Return)
            menu = action.menu()
        root.close()
        self.settle()

    def command(self, text, path=None):
        self.next_path = path or ""
        actions = self.window.menuBar().findChildren(QAction)
        next(action for action in actions if action.text().replace("&", "") == text and not action.menu()).trigger()
        self.settle()

    def open(self, path, target=None):
        self.next_path = path
        self.keys("Ctrl+O")
        if target:
            self.pick(self.named("targetPicker"), target)

    def feature(self, name):
        return self.sidebar.features.tree.findItems(name, Qt.MatchFlag.MatchExactly)[0]

    def tick(self, name):
        tree = self.sidebar.features.tree
        self.click_cell(tree, tree.indexOfTopLevelItem(self.feature(name)), 0, from_left=10)

    def use(self, name, *texts):
        tree = self.sidebar.features.tree
        self.click_cell(tree, tree.indexOfTopLevelItem(self.feature(name)), 1)
        self.choose_in_menu(*texts)

    def option(self, field):
        if self.sidebar.more.isAncestorOf(self.named(field)):
            self.more()
        return self.named(field)

    def more(self):
        if self.sidebar.more.isHidden():
            self.click(self.sidebar.unfold)
        return self.sidebar.more

    def page(self, name):
        tabs = self.window.workspace.tabs
        self.tab(tabs, PAGES.index(name))
        return self.window.workspace.page(name)

    def tab(self, bar, at):
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(at).center())
        self.settle()

    def drag(self, plot, places, each=lambda: None):
        """Through points in the chart's own units."""
        points = [plot.place_of(x, y).toPoint() for x, y in places]
        QTest.mousePress(plot.viewport(), LEFT, pos=points[0])
        for point in points[1:]:
            QTest.mouseMove(plot.viewport(), point)
            each()
        QTest.mouseRelease(plot.viewport(), LEFT, pos=points[-1])
        self.settle()

    def odds(self):
        """The table on screen, by row name and heading."""
        table = self.named("coefficientTable").table
        names = [heading.full_name for heading in table.headings]
        return {row.cells[0].text: dict(zip(names, row.cells, strict=True)) for row in table.rows}
