"""The sidebar, the pages, and the notices above them."""

import gc
from functools import partial
from importlib import import_module

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QAbstractScrollArea, QMenu, QPushButton, QScrollArea, QSplitter, QStackedWidget, QWidget

from engine.base.words import counted
from engine.model.defaults import target_problem
from engine.work import Work
from gui import preferences, theme
from gui.dialogs.steps import ConditionDialog
from gui.document import Document
from gui.pages import PAGES
from gui.plots.view import ChartView
from gui.sidebar.sidebar import Sidebar
from gui.tables.matrix import Matrix
from gui.tables.view import TableView
from gui.view import View
from gui.widgets.enlarging import PAGE_PROPERTY, put_all_back
from gui.widgets.guard import guarded
from gui.widgets.layout import GAP, Card, boxed, column, row, scrolling, tabs
from gui.widgets.notices import Banner, NoticeList
from gui.widgets.text import Label, button, literal

BUILDING_MILLISECONDS = 30
NOTICES_IN_VIEW = {"Data": 0, "Explore": 0, "Model": 2, "Diagnose": 2}


@guarded
class Workspace(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sidebar, self.tabs, self._stack = Sidebar(document), tabs("Pages", PAGES, ""), QStackedWidget()
        self.tabs.currentChanged.connect(lambda at: self._stack.setCurrentWidget(self._holder(PAGES[at])))
        self.tabs.currentChanged.connect(self.refresh_if_visible)
        self._pages: dict[str, tuple[View, QWidget]] = {}
        self.state = Label(role="error")
        self.unfold = button("", self._toggle_notices, "link")
        self.hide_notices = button("Hide", self._hide_notices, "link", "Hide these notices, until there is a new one")
        self._is_unfolded = False
        self._seen: set[str] = set()
        self._make_classes = button("Make two classes…", self._ask_for_classes, "link")
        self._count_events = button(
            "It counts events…", self._ask_for_trials, "link", "Out of a number of trials, such as defects in a lot"
        )
        self.failure = Banner("error", "", self._make_classes, self._count_events)
        self.notices = NoticeList()
        self.notices.fix_chosen.connect(document.apply_fix)
        self._notice_area = scrolling(boxed(column(self.notices, None, spacing=0)))
        self.above = column(self.failure, self._notice_area, spacing=4)
        tab_row = boxed(row(self.tabs, None, self.state, self.unfold, self.hide_notices, spacing=8), "tabRow")
        tab_row.setContentsMargins(GAP, 0, GAP, 0)
        self.split = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self.split.setObjectName("split")
        self.split.addWidget(self.sidebar)
        self.split.addWidget(
            boxed(column(tab_row, (column(self.above, (self._stack, 1), margin=GAP, spacing=8), 1), spacing=0), "pages")
        )
        self.split.setStretchFactor(1, 1)
        self.split.setSizes([theme.scaled(256), 1100])
        preferences.remember_split(self.split, "sidebar")
        self.setLayout(column(self.split))
        self._has_had_target = False
        self._holder("Model")
        self._stack.setCurrentWidget(self._holder("Data"))

    def _holder(self, name: str) -> QWidget:
        """Pages are imported and built once the window is up, which keeps start-up short."""
        if name not in self._pages:
            page: View = getattr(import_module(f"gui.pages.{name.lower()}"), f"{name}Page")(self.document)
            page.setProperty(PAGE_PROPERTY, True)
            self._pages[name] = page, scrolling(page)
            self._stack.addWidget(self._pages[name][1])
        return self._pages[name][1]

    def build_ahead(self) -> None:
        """One page at a time, with the window free in between."""
        if name := next((name for name in PAGES if name not in self._pages), None):
            self._holder(name).ensurePolished()
            QTimer.singleShot(BUILDING_MILLISECONDS, self, self.build_ahead)
        else:
            gc.freeze()

    def page(self, name: str) -> View:
        self._holder(name)
        return self._pages[name][0]

    @property
    def current(self) -> str:
        return PAGES[self.tabs.currentIndex()]

    def go_to(self, name: str) -> None:
        self.tabs.setCurrentIndex(PAGES.index(name))

    def start_afresh(self) -> None:
        work = self.document.work
        self._has_had_target = work is not None and work.spec is not None
        self._is_unfolded, self._seen = False, set()
        put_all_back(self)
        self.sidebar.start_afresh()
        for page, _ in self._pages.values():
            for view in (page, *page.findChildren(View)):
                view.forget()
            for shown in page.findChildren(QAbstractScrollArea):
                if isinstance(shown, TableView | ChartView):
                    shown.say("")
                elif isinstance(shown, Matrix):
                    shown.show_nothing()
            for card in page.findChildren(Card):
                card.subtitle.clear()
                card.footer.say(None)
        self.go_to("Model" if self._has_had_target else "Data")

    def focus_next_area(self, step: int) -> None:
        """Through the target, the features, a notice's button, and each table or plot that takes keys."""
        fixes = self.notices.findChildren(QPushButton)
        views = [view for view in self._stack.findChildren(QAbstractScrollArea) if view.accessibleName()]
        views.sort(key=lambda view: (corner := view.mapTo(self, QPoint())).y() // 100 * 10_000 + corner.x())
        areas = [
            area
            for area in (self.sidebar.target, self.sidebar.features.tree, *fixes, *views)
            if area.isVisible() and area.isEnabled() and area.focusPolicy() & Qt.FocusPolicy.TabFocus
        ]
        at = next((at for at, area in enumerate(areas) if area.hasFocus()), -1)
        area = areas[(at + step) % len(areas)]
        area.setFocus()
        for holder in self.findChildren(QScrollArea):
            if holder.isAncestorOf(area):
                holder.ensureWidgetVisible(area, 0, 0)

    def _toggle_notices(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self.refresh()

    def _hide_notices(self) -> None:
        self._seen, self._is_unfolded = {notice.message for notice in self.document.notices}, False
        self.refresh()

    def _ask_for_classes(self) -> None:
        if self.document.work and (spec := self.document.work.spec):
            ConditionDialog(self, self.document, spec.target, makes_classes=True).open()

    def _ask_for_trials(self) -> None:
        work, menu = self.document.work, QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in work.possible_trials() if work else ():
            change = partial(Work.with_counts, trials=name)
            menu.addAction(
                literal(f"out of {name}"), partial(self.document.edit, "Count events out of trials", change, None, None)
            )
        menu.popup(self._count_events.mapToGlobal(self._count_events.rect().bottomLeft()))

    def refresh(self) -> None:
        document, work = self.document, self.document.work
        assert work is not None
        self.sidebar.setMinimumWidth(theme.scaled(230))
        if work.classes and not self._has_had_target:
            self._has_had_target = True
            if self.current == "Data":
                self.go_to("Model")
        failure = document.trainer.failure
        if self.memo.is_new("failure", failure, work.spec and work.spec.target):
            self.failure.say(failure)
            is_continuous = bool(
                failure and work.spec and not work.spec.trials and target_problem(work.dataset[work.spec.target])
            )
            self._make_classes.setVisible(is_continuous)
            self._count_events.setVisible(is_continuous and bool(work.possible_trials()))
        self.state.say(self._state_words())
        self._show_notices()

    def _state_words(self) -> str | None:
        document = self.document
        if document.trainer.live or document.is_refitting or document.is_opening or document.history.is_busy:
            return "Out of date" if document.is_stale and self.current != "Training" else None
        if document.trainer.failure:
            return "Out of date" if document.is_stale else None
        if document.is_stale:
            return "Out of date: press Train"
        return "Press Train" if document.work and document.work.spec and not document.result else None

    def _show_notices(self) -> None:
        document, work = self.document, self.document.work
        assert work is not None
        # An out-of-date result keeps its notices, greyed, so that the page does not jump with every change.
        notices = (
            sorted(document.notices, key=lambda notice: not notice.serious) if not document.trainer.failure else []
        )
        self.notices.setEnabled(not document.is_stale)
        if self.memo.is_new("notices", notices, self._is_unfolded, self._seen, self.current):
            room = NOTICES_IN_VIEW.get(self.current, 1)
            urgent = [notice for notice in notices if notice.serious or notice.code == "rows_dropped"]
            in_view = [
                notice
                for notice in urgent
                if notice.message not in self._seen and (room or notice in work.dataset.notices)
            ]
            shown = notices if self._is_unfolded else in_view[: room or 1]
            self.notices.show_notices(shown, lambda at: (at > 0 or room < 2) and not self._is_unfolded)
            self._notice_area.setVisible(bool(shown))
            self.hide_notices.setVisible(bool(shown))
            self.unfold.setVisible(
                bool(notices) and (self._is_unfolded or room < 2 or len(notices) != min(len(shown), 1))
            )
            self.unfold.setText(
                "Fold the notices" if self._is_unfolded else f"{counted(len(notices), 'notice')} in full"
            )
        self._fit_notices()

    def _fit_notices(self) -> None:
        if not self._notice_area.isHidden() and self.memo.is_new(
            "height", self.notices.shown, self._stack.width(), self.height()
        ):
            wanted = (
                self.notices.heightForWidth(self._stack.width())
                if self.notices.hasHeightForWidth()
                else self.notices.sizeHint().height()
            )
            most, bar = self.height() * 2 // 5, Qt.ScrollBarPolicy
            self._notice_area.setFixedHeight(min(wanted, most))
            # A scroll bar that once appears narrows the text, which can then wrap and keep it there.
            self._notice_area.setVerticalScrollBarPolicy(
                bar.ScrollBarAsNeeded if wanted > most else bar.ScrollBarAlwaysOff
            )

    def resizeEvent(self, _event: object) -> None:
        self._fit_notices()
