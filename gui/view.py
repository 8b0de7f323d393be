"""The base of every part of the window that follows the Document."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from engine import analysis
from engine.analysis import Details, Result
from engine.output.table import Table
from gui.document import Document
from gui.exporting import OUT_OF_DATE, UNFINISHED, Exporter
from gui.glossary import PLOTS
from gui.plots.chart import Chart
from gui.tables.view import TableView
from gui.widgets.enlarging import is_enlarged, toggle_enlarged
from gui.widgets.guard import guarded
from gui.widgets.layout import Card, Part
from gui.widgets.memo import Memo
from gui.widgets.text import button, tip

TESTING = "Testing each feature"
Value = TypeVar("Value")
Shown = Callable[[], Table | Chart | None]


@guarded
class View(QWidget):
    """Refreshes only while it is visible, so that a hidden page computes nothing."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.memo = document, Memo()
        self.exporter = Exporter(document, self)
        document.changed.connect(self.refresh_if_visible)

    def refresh(self) -> None:
        raise NotImplementedError

    def refresh_if_visible(self, *_: object) -> None:
        if self.isVisible() and self.document.work is not None:
            self.refresh()

    def showEvent(self, _event: QShowEvent) -> None:
        self.refresh_if_visible()

    def hideEvent(self, _event: QHideEvent) -> None:
        self.document.demands.withdraw(self)

    def forget(self) -> None:
        """Another table has been opened: let go of the last one, even if hidden."""
        self.memo.clear()

    def details_of(self, result: Result) -> Details | None:
        return self.ask(TESTING, result, lambda: analysis.details(result))

    def ask(self, title: str, key: object, compute: Callable[[], Value]) -> Value | None:
        return self.document.demands.get(title, key, compute, self)

    def waiting_words(self, title: str) -> str:
        return self.document.demands.error(title) or f"{title}…"

    def card(
        self,
        title: str,
        body: Part,
        shown: Shown,
        *controls: QWidget,
        has_buttons: bool = False,
        also: tuple[str, Shown] | None = None,
    ) -> Card:
        """A card whose table or chart can be copied and exported. `also` names a second thing that it shows."""
        card = Card(title, body, *controls)
        for label in (card.title, card.footer):
            label.setToolTip(tip(PLOTS.get(title, "")))

        def send(action: Callable[[Table | Chart], None], what: Shown = shown) -> None:
            content = what()
            if card.is_dimmed:
                self.document.complain(OUT_OF_DATE if self.document.is_stale else UNFINISHED)
            elif content is None or not (content.marks if isinstance(content, Chart) else content.rows):
                self.document.complain(f"{card.title.text()} shows nothing to copy or export yet.")
            else:
                action(replace(content, caption=content.caption or card.subtitle.text()))

        actions = {"Copy": lambda: send(self.exporter.copy), "Export…": lambda: send(self.exporter.export)}
        more = button("•••", role="quiet", about="Enlarge, copy or export")
        more.setAccessibleName(f"Enlarge, copy or export: {title}")
        more.setMenu(menu := QMenu(more))
        enlarge = menu.addAction("Enlarge", lambda: toggle_enlarged(card))
        menu.aboutToShow.connect(lambda: enlarge.setText("Put back" if is_enlarged(card) else "Enlarge"))
        for text, action in actions.items():
            menu.addAction(text, action)
            if has_buttons:
                card.header.addWidget(button(text, action))
        if also:
            menu.addAction(f"Copy {also[0]}", lambda: send(self.exporter.copy, also[1]))
            menu.addAction(f"Export {also[0]}…", lambda: send(self.exporter.export, also[1]))
        card.header.addWidget(more)
        for table in card.findChildren(TableView):
            table.copy_requested.connect(actions["Copy"])
        return card
