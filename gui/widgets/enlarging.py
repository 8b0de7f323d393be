"""Letting one card fill its page, for a close look or a projector. It stays live, and Escape puts it back."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QWidget

from gui.widgets.guard import guarded
from gui.widgets.layout import Card, column
from gui.widgets.text import button

PAGE_PROPERTY = "is_page"


@guarded
class _Cover(QWidget):
    """Lies over the visible part of the page, which may be larger and scroll."""

    def __init__(self, card: Card, page: QWidget, viewport: QWidget) -> None:
        super().__init__(viewport)
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._card, self._page, self._stand_in = card, page, QWidget()
        self._stand_in.setMinimumSize(card.minimumSizeHint())
        self._back = button("Put back", self.put_back, "link")
        _swap(card, self._stand_in)
        card.header.addWidget(self._back)
        self.setLayout(column(card))
        QShortcut(Qt.Key.Key_Escape, self, self.put_back)
        viewport.installEventFilter(self)
        self.setGeometry(viewport.rect())
        self.show()
        self._back.setFocus()
        page.setEnabled(False)

    def put_back(self) -> None:
        self._page.setEnabled(True)
        _swap(self._stand_in, self._card)
        self._card.show()
        self._card.setFocus()
        for widget in (self._back, self._stand_in, self):
            widget.hide()
            widget.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False


def _swap(old: QWidget, new: QWidget) -> None:
    parent = old.parentWidget()
    if parent is not None and (layout := parent.layout()) is not None:
        layout.replaceWidget(old, new)


def is_enlarged(card: Card) -> bool:
    return isinstance(card.parentWidget(), _Cover)


def toggle_enlarged(card: Card) -> None:
    holder = card.parentWidget()
    if isinstance(holder, _Cover):
        holder.put_back()
        return
    while holder is not None and not holder.property(PAGE_PROPERTY):
        holder = holder.parentWidget()
    if holder is not None and (viewport := holder.parentWidget()) is not None:
        _Cover(card, holder, viewport)


def put_all_back(within: QWidget) -> None:
    for card in within.findChildren(Card):
        if is_enlarged(card):
            toggle_enlarged(card)
