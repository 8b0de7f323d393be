"""Controls that are each bound to one field of the Spec."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.model.compatibility import conflict
from engine.model.spec import Spec, Training
from gui.document import Document
from gui.widgets.inputs import Check, NumberField, Option, Picker
from gui.widgets.layout import boxed, row
from gui.widgets.text import Label, tip

Test = Callable[[Spec], object]


def descends(spec: Spec) -> bool:
    return spec.training.descends


def changed(spec: Spec, field: str, value: Any) -> Spec:
    """`field` may reach inside, as `training.epochs` does. Settings that no longer apply go back to their defaults."""
    outer, _, inner = field.partition(".")
    spec = replace(spec, **{outer: replace(getattr(spec, outer), **{inner: value}) if inner else value})
    if field == "training.optimizer":
        # A rate that suits one optimiser can wreck another.
        spec = replace(
            spec, training=replace(spec.training, learning_rate=None) if spec.training.descends else Training()
        )
    if outer == "training":
        spec = replace(spec, training=replace(spec.training, most_steps=None))
    return spec if spec.penalty else replace(spec, strength=None)


class Settings:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._updates: list[Callable[[Spec, int], None]] = []

    def show(self, spec: Spec, classes: int) -> None:
        for update in self._updates:
            update(spec, classes)

    def _setter(self, name: str, field: str) -> Callable[[Any], None]:
        return lambda value: self._document.edit_spec(f"Change: {name}", lambda spec: changed(spec, field, value))

    def _labelled(
        self, name: str, field: str, control: QWidget, about: str, when: Test | None, has_label: bool = True
    ) -> QWidget:
        control.setObjectName(field)
        control.setToolTip(tip(about))
        line = boxed(row((Label(name, "muted"), 4), (control, 5))) if has_label else control
        if when:
            self._updates.append(lambda spec, _: line.setVisible(bool(when(spec))))
        return line

    def choice(
        self,
        name: str,
        field: str,
        offered: Mapping[Any, str],
        about: str = "",
        when: Test | None = None,
        has_label: bool = True,
    ) -> QWidget:
        """A value that has no sound meaning with the other choices is disabled, with the reason."""
        picker = Picker(name, self._setter(name, field), width=4)

        def update(spec: Spec, classes: int) -> None:
            current = attrgetter(field)(spec)
            listing = offered if current in offered else {**offered, current: str(current)}
            picker.offer(
                [
                    Option(value, text, None if value == current else conflict(changed(spec, field, value), classes))
                    for value, text in listing.items()
                ]
            )
            picker.put(current)

        self._updates.append(update)
        return self._labelled(name, field, picker, about, when, has_label)

    def number(
        self,
        name: str,
        field: str,
        bounds: tuple[float, float] = (1e-300, math.inf),
        empty: str = "",
        about: str = "",
        when: Test | None = None,
    ) -> QWidget:
        """Whole if its lower bound is an int."""
        entry = NumberField(name, self._setter(name, field), bounds, empty, is_whole=isinstance(bounds[0], int))
        self._updates.append(lambda spec, _: entry.put(attrgetter(field)(spec)))
        return self._labelled(name, field, entry, about, when)

    def switch(self, name: str, field: str, about: str = "", when: Test | None = None) -> QWidget:
        check = Check(name, self._setter(name, field))
        self._updates.append(lambda spec, _: check.put(attrgetter(field)(spec)))
        return self._labelled(name, field, check, about, when, has_label=False)
