"""Inputs that can be set from the Document without sounding like the user."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QLocale, QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QStandardItemModel, QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QListView,
    QSlider,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStyleOptionViewItem,
    QToolTip,
)

from engine.base.words import rounded_cutoff
from engine.evaluation.thresholds import LOWEST_CUTOFF
from gui import theme
from gui.widgets.guard import guarded
from gui.widgets.text import literal, tip

ARROW_AND_PADDING = 32


@dataclass(frozen=True)
class Option:
    value: Any
    text: str
    unless: str | None = None
    """Why it cannot be chosen now."""


def options(names: Sequence[str]) -> list[Option]:
    return [Option(name, name) for name in names]


def typed_number(text: str) -> float | None:
    """A number as typed, where a lone comma before other than three digits is a decimal mark."""
    text = text.strip().replace("−", "-").replace(" ", "").removesuffix("%")
    whole, comma, rest = text.partition(",")
    is_decimal = comma and "." not in text and "," not in rest and (len(rest) != 3 or whole.lstrip("+-") in ("", "0"))
    try:
        number = float(text.replace(",", "." if is_decimal else ""))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@guarded
class Annotated(QStyledItemDelegate):
    """Adds a few grey words at the right of each choice in a list."""

    def __init__(self, parent: QComboBox, note: Callable[[str], str]) -> None:
        super().__init__(parent)
        self._note = note

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        name, room = index.data(), option.rect.adjusted(0, 0, -6, 0)
        note = self._note(name)
        if option.fontMetrics.horizontalAdvance(f"{name}    {note}") < room.width():
            painter.save()
            painter.setPen(theme.current().colour("muted"))
            painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, note)
            painter.restore()


@guarded
class Picker(QComboBox):
    def __init__(
        self, name: str, picked: Callable[[Any], object], offered: Sequence[Option] = (), width: int = 8
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        view = QListView()
        view.setUniformItemSizes(True)
        self.setView(view)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self._offered: list[Option] = []
        self.offer(offered)
        self.currentIndexChanged.connect(lambda index: index >= 0 and picked(self._offered[index].value))

    @property
    def value(self) -> Any:
        return self._offered[self.currentIndex()].value if self.currentIndex() >= 0 else None

    def offer(self, offered: Sequence[Option], usual: int = 0) -> None:
        """Keeps the current value if it is still on offer, and otherwise takes the one at `usual`."""
        if list(offered) == self._offered:
            return
        value, values = self.value, [option.value for option in offered]
        was_set = self.currentIndex() >= 0
        self._offered = list(offered)
        with QSignalBlocker(self):
            self.clear()
            self.addItems([option.text for option in offered])
            model = self.model()
            assert isinstance(model, QStandardItemModel)
            for at, option in enumerate(offered):
                if option.unless:
                    model.item(at).setEnabled(False)
                    model.item(at).setToolTip(tip(option.unless))
            self.setCurrentIndex(values.index(value) if was_set and value in values else min(usual, len(values) - 1))

    def put(self, value: Any) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(next((at for at, option in enumerate(self._offered) if option.value == value), -1))

    def showPopup(self) -> None:
        longest = max((option.text for option in self._offered), key=len, default="")
        self.view().setMinimumWidth(min(self.fontMetrics().horizontalAdvance(longest) + 40, theme.scaled(500)))
        super().showPopup()

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """Qt cuts a long choice off in mid-letter."""
        super().initStyleOption(option)
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideRight, self.width() - ARROW_AND_PADDING
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the page must not change the model


class NumberField(QLineEdit):
    """Left empty it gives None, if it has a placeholder that says what that means."""

    def __init__(
        self,
        name: str,
        entered: Callable[[Any], object],
        bounds: tuple[float, float] = (-math.inf, math.inf),
        empty: str = "",
        is_whole: bool = False,
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(empty)
        self.setMinimumWidth(50)
        self._entered, self._bounds, self._is_whole = entered, bounds, is_whole
        self._value: float | None = None
        self.editingFinished.connect(self.commit)

    @property
    def value(self) -> float | None:
        return self._value

    def put(self, value: float | None) -> None:
        if value != self._value or not self.isModified():
            self._value = value
            self.setText("" if value is None else f"{value:.10g}")

    def commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        (low, high), number = self._bounds, typed_number(self.text())
        if not self.text().strip() and self.placeholderText():
            self._value = None
        elif number is not None and low <= number <= high and not (self._is_whole and number % 1):
            self._value = int(number) if self._is_whole else number
        else:
            limits = f" from {low:,.10g} to {high:,.10g}" if math.isfinite(high) else ""
            words = f"{self.accessibleName()} must be a {'whole ' * self._is_whole}number{limits}."
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), tip(words), self)
            self.put(self._value)
            return
        self._entered(self._value)


@guarded
class Slider(QSlider):
    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Check(QCheckBox):
    def __init__(self, text: str, ticked: Callable[[bool], object], about: str = "") -> None:
        super().__init__(literal(text))
        self.setToolTip(tip(about))
        self.toggled.connect(ticked)

    def put(self, is_ticked: bool) -> None:
        with QSignalBlocker(self):
            self.setChecked(is_ticked)


def nudged(probability: float, steps: int) -> float:
    """By hundredths, and by ever finer round steps towards 0 and 1."""
    for _ in range(abs(steps)):
        ahead = probability + math.copysign(1e-9, steps)
        gap = max(min(ahead, 1 - ahead), LOWEST_CUTOFF)
        size = min(10.0 ** math.floor(math.log10(gap)), 0.01)
        probability = round(
            (math.floor if steps > 0 else math.ceil)(ahead / size) * size + math.copysign(size, steps), 6
        )
    return min(max(probability, LOWEST_CUTOFF), 1 - LOWEST_CUTOFF)


@guarded
class ProbabilityBox(QDoubleSpinBox):
    def __init__(self, name: str, entered: Callable[[float], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setLocale(QLocale.c())
        self.setDecimals(6)
        self.setRange(LOWEST_CUTOFF, 1.0)
        self.setKeyboardTracking(False)
        self.setValue(0.5)
        self.valueChanged.connect(entered)

    def put(self, value: float) -> None:
        if abs(rounded_cutoff(value) - self.value()) > 5e-7:
            with QSignalBlocker(self):
                self.setValue(rounded_cutoff(value))

    def textFromValue(self, value: float) -> str:
        return f"{value:.6f}".rstrip("0").ljust(5, "0")

    def valueFromText(self, text: str) -> float:
        return typed_number(text) or self.minimum()

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        number = typed_number(text)
        is_valid = number is not None and self.minimum() <= number <= self.maximum()
        return QValidator.State.Acceptable if is_valid else QValidator.State.Intermediate, text, position

    def stepBy(self, steps: int) -> None:
        self.setValue(nudged(self.value(), steps))
