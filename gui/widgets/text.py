"""Widgets that show text exactly as given. Qt would otherwise read `age<30` as markup and `R&D` as a shortcut."""

import html
from collections.abc import Callable

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy, QToolTip, QWidget

from gui.widgets.guard import guarded

MOST_CLAIMED_LINES = 4


def tip(text: str) -> str:
    return f"<p>{html.escape(text).replace(chr(10), '<br>')}</p>" if text else ""


def literal(text: str) -> str:
    """For buttons, menus and tabs."""
    return text.replace("&", "&&")


class Label(QLabel):
    def __init__(self, text: str = "", role: str = "", wraps: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wraps)
        if wraps:  # or one long word would set the least width of the window
            self.setMinimumWidth(40)

    def say(self, text: str | None) -> None:
        """Shows the text, or hides the label if there is none."""
        self.setText(text or "")
        self.setHidden(not text)


@guarded
class Paragraph(Label):
    """Wrapped text that insists on its height. A splitter would otherwise squeeze its neighbours into each other."""

    def __init__(self, role: str = "") -> None:
        super().__init__(role=role, wraps=True)

    def say(self, text: str | None) -> None:
        if (text or "") != self.text() or self.isHidden() == bool(text):
            super().say(text)
            self._claim_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._claim_height()

    def _claim_height(self) -> None:
        room = QRect(0, 0, self.width(), 0)
        height = self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, self.text()).height()
        self.setMinimumHeight(min(height, MOST_CLAIMED_LINES * self.fontMetrics().lineSpacing()))


@guarded
class Line(Label):
    """One line that gives way: cut short with an ellipsis, and whole in its tooltip.

    One that `repeats` what is shown beside it is left blank instead.
    """

    def __init__(self, text: str = "", role: str = "", repeats: bool = False) -> None:
        super().__init__(text, role)
        self._repeats = repeats
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self.fontMetrics().height())

    def paintEvent(self, _event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            " ".join(self.text().split("\n")), Qt.TextElideMode.ElideRight, self.width()
        )
        if self._repeats and text != self.text():
            return
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and not self.toolTip():
            QToolTip.showText(
                event.globalPos(), tip(self.text()) if self.sizeHint().width() > self.width() else "", self
            )
            return True
        return super().event(event)


def button(text: str, action: Callable[[], object] | None = None, role: str = "", about: str = "") -> QPushButton:
    made = QPushButton(literal(text))
    made.setProperty("role", role)
    made.setToolTip(tip(about))
    made.setAutoDefault(False)
    if role in ("link", "quiet"):
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    if action:
        made.clicked.connect(lambda: action())
    return made


def allow(widget: QWidget, unless: str | None, about: str = "") -> None:
    """Disables the widget with the reason as its tooltip, or enables it."""
    widget.setEnabled(not unless)
    widget.setToolTip(tip(unless or about))
