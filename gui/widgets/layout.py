"""Rows, columns and cards."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from gui import theme
from gui.widgets.guard import guarded
from gui.widgets.text import Label, Line, Paragraph

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A pair gives a stretch factor, and None is a gap that takes up the slack."""
GAP = 10


def _filled(box: Box, parts: Sequence[Part], spacing: int, margin: int) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box


def row(*parts: Part, spacing: int = 6, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 6, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def grid(rows: Sequence[Sequence[QWidget]], spacing: int = GAP, is_even: bool = True) -> QGridLayout:
    made = QGridLayout()
    made.setSpacing(spacing)
    made.setContentsMargins(0, 0, 0, 0)
    for down, widgets in enumerate(rows):
        for across, widget in enumerate(widgets):
            made.addWidget(widget, down, across)
            made.setColumnStretch(across, int(is_even or across == len(widgets) - 1))
        made.setRowStretch(down, int(is_even))
    return made


def form(*pairs: tuple[str, QWidget]) -> QGridLayout:
    for name, widget in pairs:
        widget.setAccessibleName(widget.accessibleName() or name)
    return grid([[Label(name, "muted"), widget] for name, widget in pairs], 6, is_even=False)


def boxed(layout: QLayout, name: str = "") -> QWidget:
    made = QWidget()
    made.setObjectName(name)
    made.setLayout(layout)
    return made


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    return area


def emptied(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def tabs(name: str, titles: Sequence[str], role: str = "minor") -> QTabBar:
    bar = QTabBar()
    bar.setProperty("role", role)
    bar.setAccessibleName(name)
    bar.setDrawBase(False)
    bar.setExpanding(False)
    bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for title in titles:
        bar.addTab(title)
    return bar


@guarded
class Veil(QWidget):
    """Dims its parent while what that shows is out of date."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        parent.installEventFilter(self)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect().adjusted(3, 3, -3, -3))
        return False

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.current().colour("surface", 0.6))


class Card(QFrame):
    def __init__(self, title: str, body: Part, *controls: QWidget) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(title)
        self.title, self.subtitle = Label(title, "title"), Line(role="muted")
        self.footer = Paragraph("muted")
        self.footer.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.header = row(self.title, (self.subtitle, 1), *controls, spacing=8)
        stretched = body if body is None or isinstance(body, tuple) else (body, 1)
        self.setLayout(column(self.header, stretched, self.footer, spacing=4))
        self.setContentsMargins(12, 8, 12, 8)
        self.footer.hide()
        self._veil = Veil(self)

    @property
    def is_dimmed(self) -> bool:
        return not self._veil.isHidden()

    def dim(self, is_dimmed: bool) -> None:
        if is_dimmed != self.is_dimmed:
            self._veil.raise_()
            self._veil.setVisible(is_dimmed)
