"""Notices, each with the button that fixes it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from engine.base.notice import Notice
from gui.widgets.layout import column, emptied, row
from gui.widgets.text import Label, Line, button

Tone = Literal["note", "warning", "error", "guide"]
MOST_SHOWN = 60


class Banner(QFrame):
    def __init__(
        self, tone: Tone, text: str = "", *controls: QWidget, is_brief: bool = False, is_narrow: bool = False
    ) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.setProperty("tone", tone)
        self.label = Line(text) if is_brief else Label(text, wraps=True)
        if not is_brief:
            self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(
            column(self.label, row(*controls, None), spacing=0) if is_narrow else row((self.label, 1), *controls)
        )
        self.setContentsMargins(10, 4, 6, 4)

    def say(self, text: str | None) -> None:
        self.label.setText(text or "")
        self.setHidden(not text)


class NoticeList(QWidget):
    fix_chosen = Signal(object)

    def __init__(self, is_narrow: bool = False) -> None:
        super().__init__()
        self._is_narrow = is_narrow
        self.shown: list[Banner] = []
        self._rows = column(spacing=4)
        self.setLayout(self._rows)

    def show_notices(self, notices: Sequence[Notice], is_brief: Callable[[int], bool] = lambda _at: False) -> None:
        emptied(self._rows)
        self.shown = []
        for at, notice in enumerate(notices[:MOST_SHOWN]):
            fixes = [button(notice.fix.label, partial(self.fix_chosen.emit, notice.fix), "link")] if notice.fix else []
            tone: Tone = "warning" if notice.serious else "note"
            self.shown.append(Banner(tone, notice.message, *fixes, is_brief=is_brief(at), is_narrow=self._is_narrow))
            self._rows.addWidget(self.shown[-1])
            self.shown[-1].show()
