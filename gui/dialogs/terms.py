"""Dialogs for the order of a target's classes, and for a new interaction."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QListWidget, QWidget

from gui.dialogs.base import Question
from gui.widgets.inputs import Picker, options
from gui.widgets.layout import column, row
from gui.widgets.text import Label, button

SCALES = (
    "none|very low|lowest|low|lower|medium|middle|mid|moderate|average|upper|high|higher|very high|highest",
    "none|normal|minimal|slight|mild|minor|moderate|major|serious|severe|very severe|critical",
    "very poor|very bad|poor|bad|fair|average|neutral|good|very good|excellent",
    "strongly disagree|disagree|somewhat disagree|neutral|somewhat agree|agree|strongly agree",
    "never|rarely|seldom|sometimes|often|usually|always",
    "unlikely|somewhat likely|likely|very likely",
    "small|medium|large",
    "하|중|상|낮음|보통|높음",
)


def likely_order(labels: Sequence[str]) -> list[str]:
    """Along a common scale if all the labels belong to one, and otherwise as given."""
    for words in (scale.split("|") for scale in SCALES):
        if all(label.casefold() in words for label in labels):
            return sorted(labels, key=lambda label: words.index(label.casefold()))
    return list(labels)


class OrderDialog(Question):
    def __init__(self, parent: QWidget, labels: Sequence[str], chosen: Callable[[tuple[str, ...]], None]) -> None:
        super().__init__(parent, "Order the classes", "Use this order")
        self.classes = QListWidget()
        self.classes.setAccessibleName("Classes from lowest to highest")
        self.classes.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.classes.addItems(labels)
        self.classes.model().rowsMoved.connect(self._preview)
        self.classes.setCurrentRow(0)
        moves = column(button("Move up", lambda: self._move(-1)), button("Move down", lambda: self._move(1)), None)
        self.lay_out(
            Label("Drag the classes into order, with the lowest at the top."), (row((self.classes, 1), moves), 1)
        )
        self.accepted.connect(lambda: chosen(self._order()))
        self._preview()

    def _order(self) -> tuple[str, ...]:
        return tuple(self.classes.item(at).text() for at in range(self.classes.count()))

    def _preview(self) -> None:
        self.report(" < ".join(self._order()), True)

    def _move(self, by: int) -> None:
        at = self.classes.currentRow()
        if 0 <= at + by < self.classes.count():
            self.classes.insertItem(at + by, self.classes.takeItem(at))
            self.classes.setCurrentRow(at + by)
            self._preview()


class InteractionDialog(Question):
    def __init__(self, parent: QWidget, features: Sequence[str], chosen: Callable[[tuple[str, str]], None]) -> None:
        super().__init__(parent, "Add an interaction", "Add")
        self.first, self.second = (
            Picker(name, lambda _: self._check(), options(features), 16) for name in ("First feature", "Second feature")
        )
        self.second.put(features[1])
        self.lay_out(row(Label("Let the effect of"), (self.first, 1), Label("depend on"), (self.second, 1)))
        self.accepted.connect(lambda: chosen((self.first.value, self.second.value)))

    def _check(self) -> None:
        is_pair = self.first.value != self.second.value
        self.report("" if is_pair else "Choose two different features.", is_pair)
