"""A lesson's banner, and the frame that points at what it speaks of."""

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from gui.lessons import Lesson
from gui.widgets.notices import Banner
from gui.widgets.text import button
from gui.workspace import Workspace


class Guide(Banner):
    def __init__(self, workspace: Workspace) -> None:
        back, forward = button("Back", lambda: self._go(-1)), button("Next", lambda: self._go(1), "primary")
        super().__init__("guide", "", back, forward, button("Close", self.end))
        self.back, self.forward, self._workspace = back, forward, workspace
        self._lesson: Lesson | None = None
        self._at = 0
        self.pointer = QFrame(workspace)
        self.pointer.setObjectName("pointer")
        self.pointer.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        # What it points at moves as results arrive and the window is resized.
        self._following = QTimer(self, interval=150)
        self._following.timeout.connect(self._point)
        workspace.above.insertWidget(0, self)
        workspace.document.opened.connect(self.end)
        self.end()

    def begin(self, lesson: Lesson) -> None:
        self._lesson, self._at = lesson, 0
        self._following.start()
        self._go(0)

    def end(self) -> None:
        self._lesson = None
        self._following.stop()
        self.pointer.hide()
        self.hide()

    def _go(self, steps: int) -> None:
        assert self._lesson is not None
        hints = self._lesson.hints
        self._at += steps
        if self._at == len(hints):
            self.end()
            return
        self.back.setEnabled(self._at > 0)
        self.forward.setText("Next" if self._at < len(hints) - 1 else "Finish")
        self.say(f"{self._lesson.title}, {self._at + 1} of {len(hints)}. {hints[self._at].words}")
        self._workspace.go_to(hints[self._at].page)
        self._point()

    def _point(self) -> None:
        name = self._lesson.hints[self._at].points_at if self._lesson else ""
        found = next(
            (
                each
                for each in self._workspace.findChildren(QWidget)
                if each.isVisible() and each.accessibleName().startswith(name)
            ),
            None,
        )
        self.pointer.setVisible(found is not None)
        if found:
            self.pointer.setGeometry(QRect(found.mapTo(self._workspace, QPoint()), found.size()).adjusted(-3, -3, 3, 3))
            self.pointer.raise_()
