"""The sidebar, the pages, and the notices above them."""

from importlib import import_module

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from engine.base.notice import Fix
from engine.base.words import counted
from engine.model.defaults import target_problem
from gui import theme
from gui.dialogs.steps import ConditionDialog
from gui.document import Document
from gui.pages import PAGES
from gui.sidebar.sidebar import Sidebar
from gui.view import View
from gui.widgets.enlarging import PAGE_PROPERTY
from gui.widgets.layout import GAP, boxed, column, row, scrolling, tabs
from gui.widgets.notices import Banner, NoticeList
from gui.widgets.text import Label, button

NOTICES_IN_VIEW = 2


class Workspace(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sidebar, self.tabs, self._stack = Sidebar(document), tabs("Pages", PAGES, ""), QStackedWidget()
        self.tabs.currentChanged.connect(lambda at: self._stack.setCurrentWidget(self._holder(PAGES[at])))
        self._pages: dict[str, tuple[View, QWidget]] = {}
        self.state = Label(role="error")
        self.unfold = button("", self._toggle_notices, "link")
        self.hide_notices = button("Hide", self._hide_notices, "link", "Hide these notices, until there is a new one")
        self._is_unfolded = False
        self._seen: set[str] = set()
        self._make_classes = button("Make two classes…", self._ask_for_classes, "link")
        self.failure = Banner("error", "", self._make_classes)
        self.notices = NoticeList()
        self.notices.fix_chosen.connect(self._fix)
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
        self.setLayout(column(self.split))
        self._has_had_target = False
        self._holder("Model")
        self._stack.setCurrentWidget(self._holder("Data"))

    def _holder(self, name: str) -> QWidget:
        """Pages are imported and built when first wanted, which keeps start-up short."""
        if name not in self._pages:
            page: View = getattr(import_module(f"gui.pages.{name.lower()}"), f"{name}Page")(self.document)
            page.setProperty(PAGE_PROPERTY, True)
            self._pages[name] = page, scrolling(page)
            self._stack.addWidget(self._pages[name][1])
        return self._pages[name][1]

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
        for page, _ in self._pages.values():
            for view in (page, *page.findChildren(View)):
                view.memo.clear()  # or a hidden page would keep the last table in memory
        self.go_to("Model" if self._has_had_target else "Data")

    def _toggle_notices(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self.refresh()

    def _hide_notices(self) -> None:
        self._seen, self._is_unfolded = {notice.message for notice in self.document.notices}, False
        self.refresh()

    def _fix(self, fix: Fix) -> None:
        self.document.edit(fix.label, lambda work: work.fixed(fix), is_slow=True)

    def _ask_for_classes(self) -> None:
        if self.document.work and (spec := self.document.work.spec):
            ConditionDialog(self, self.document, spec.target, makes_classes=True).open()

    def refresh(self) -> None:
        document, work = self.document, self.document.work
        assert work is not None
        self.sidebar.setMinimumWidth(theme.scaled(230))
        if work.spec and not self._has_had_target:
            self._has_had_target = True
            if self.current == "Data":
                self.go_to("Model")
        failure = document.trainer.failure
        if self.memo.is_new("failure", failure, work.spec and work.spec.target):
            self.failure.say(failure)
            self._make_classes.setVisible(
                bool(failure and work.spec and not work.spec.trials and target_problem(work.dataset[work.spec.target]))
            )
        is_waiting = (
            document.trainer.live is None
            and not failure
            and not document.jobs.is_running("open")
            and not document.is_refitting
        )
        self.state.say(
            "Out of date" + (": press Train" if is_waiting else "")
            if document.is_stale
            else "Press Train"
            if work.spec and is_waiting and not document.result
            else None
        )
        self._show_notices()

    def _show_notices(self) -> None:
        document = self.document
        is_same_table = not self.memo.is_new("table", document.work and document.work.table)
        if document.is_stale and (document.trainer.live or document.is_refitting) and is_same_table:
            # They stay while the next fit runs, so that the page does not jump twice for one change.
            self.notices.setEnabled(False)
            return
        self.notices.setEnabled(True)
        notices = sorted(document.notices, key=lambda notice: not notice.serious)
        if self.memo.is_new("notices", notices, self._is_unfolded, self._seen):
            in_view = [notice for notice in notices if notice.serious or notice.code == "rows_dropped"]
            in_view = [notice for notice in in_view if notice.message not in self._seen][:NOTICES_IN_VIEW]
            shown = notices if self._is_unfolded else in_view
            self.notices.show_notices(shown, lambda at: at > 0 and not self._is_unfolded)
            self._notice_area.setVisible(bool(shown))
            self.hide_notices.setVisible(bool(shown))
            self.unfold.setVisible(len(notices) > min(len(in_view), 1))
            self.unfold.setText(
                "Fold the notices"
                if self._is_unfolded
                else f"Show {'all ' if len(notices) > 1 else ''}{counted(len(notices), 'notice')}"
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
            self._notice_area.setFixedHeight(min(wanted, self.height() * 2 // 5))

    def resizeEvent(self, _event: object) -> None:
        self._fit_notices()
