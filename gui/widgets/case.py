"""Sliders and pickers for every feature of one case."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.base.words import figure
from engine.evaluation.cases import Case, Ground
from engine.model.encoding import Category, Feature
from gui import theme
from gui.widgets.inputs import NumberField, Picker, Slider, options
from gui.widgets.layout import boxed, column, emptied, row, scrolling
from gui.widgets.text import Label, Line

SLIDER_STEPS = 200
MOST_SHOWN = 40


class CaseEditor(QWidget):
    edited = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self._search = QLineEdit(placeholderText="Search features", clearButtonEnabled=True)
        self._search.setAccessibleName("Search features")
        self._search.textChanged.connect(self._build)
        self._rows = column(spacing=6)
        self.setLayout(column(self._search, (scrolling(boxed(column(self._rows, None))), 1)))
        self._features: Sequence[Feature] = ()
        self._ground: Ground | None = None
        self._case: Case = {}
        self.pickers: dict[str, Picker] = {}
        self.numbers: dict[str, tuple[NumberField, Slider, Label]] = {}

    def show_features(self, features: Sequence[Feature], ground: Ground | None, case: Case) -> None:
        self._features, self._ground, self._case = features, ground, case
        self._search.setVisible(len(features) > MOST_SHOWN)
        self._build()

    def _build(self) -> None:
        emptied(self._rows)
        self.pickers, self.numbers = {}, {}
        wanted = self._search.text().casefold() if len(self._features) > MOST_SHOWN else ""
        matching = [feature for feature in self._features if wanted in feature.name.casefold()]
        for feature in matching[:MOST_SHOWN]:
            name = feature.name
            if isinstance(feature, Category):
                self.pickers[name] = Picker(name, partial(self.edited.emit, name), options(feature.levels))
                self._rows.addWidget(boxed(row((Line(name), 1), (self.pickers[name], 1))))
                continue
            field = NumberField(
                name, partial(self.edited.emit, name), (1e-300 if feature.log else -1e100, float("inf"))
            )
            field.setFixedWidth(theme.scaled(96))
            slider, warning = Slider(name), Label(role="error", wraps=True)
            slider.setMaximum(SLIDER_STEPS)
            slider.valueChanged.connect(partial(self._slide, name))
            self.numbers[name] = field, slider, warning
            self._rows.addWidget(boxed(column(row((Line(name), 1), field), slider, warning, spacing=1)))
        if len(matching) > MOST_SHOWN:
            self._rows.addWidget(Label(f"and {len(matching) - MOST_SHOWN:,} more: search to reach them", "muted"))
        self.show_case(self._case)

    def _slide(self, name: str, position: int) -> None:
        assert self._ground is not None
        self.edited.emit(name, self._ground.value_at(name, position / SLIDER_STEPS))

    def show_case(self, case: Case) -> None:
        self._case = case
        for name, picker in self.pickers.items():
            picker.put(case[name])
        for name, (field, slider, warning) in self.numbers.items():
            assert self._ground is not None
            value, (low, high) = float(case[name]), self._ground.ranges[name]
            field.put(value)
            if self._ground.value_at(name, slider.value() / SLIDER_STEPS) != value:
                with QSignalBlocker(slider):
                    slider.setValue(round(min(max((value - low) / (high - low or 1), 0), 1) * SLIDER_STEPS))
            warning.say(
                None if low <= value <= high else f"Outside the training range, {figure(low)} to {figure(high)}."
            )
