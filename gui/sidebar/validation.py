"""How the model is validated, and the column that splits the rows if one does."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from engine.data.dataset import Column, Dataset
from engine.model.spec import Scheme, Spec, Validation
from engine.model.splits import MOST_FOLDS, late_value, values_to_split_at
from gui.document import Document
from gui.view import View
from gui.widgets.inputs import Option, Picker, options
from gui.widgets.layout import column, row
from gui.widgets.text import Label

BY_COLUMN: dict[Scheme, tuple[str, str]] = {
    "holdout_where": ("Hold out by value", "No column has a few values to choose from."),
    "holdout_after": ("Hold out after a date or number", "The table has no date or number column."),
    "folds_from": ("Folds from a column", "No column has a few values to be the folds."),
}


def _candidates(dataset: Dataset, spec: Spec, scheme: Scheme) -> list[Column]:
    """The likeliest first: dates for a hold-out by date, otherwise categories, and columns that are not features."""

    def suits(each: Column) -> bool:
        if scheme == "holdout_after":
            return each.kind in ("date", "number") and each.missing < dataset.rows
        return len(values_to_split_at(each)) in range(2, MOST_FOLDS + 1)

    found = [
        each for each in dataset.columns if each.name not in (spec.target, spec.weights, spec.trials) and suits(each)
    ]
    usual = "date" if scheme == "holdout_after" else "category"
    return sorted(found, key=lambda each: (each.kind != usual, each.name in spec.features))


class ValidationChoice(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.scheme = Picker("Validation", lambda scheme: self._choose(scheme, None))
        self.column = Picker("Column that splits the rows", lambda name: self._choose(self.scheme.value, name), width=4)
        self.level = Picker("Value to hold out", self._set_value, width=4)
        self.after = QLineEdit()
        self.after.setAccessibleName("Hold out rows after")
        self.after.editingFinished.connect(lambda: self._set_value(self.after.text().strip()))
        self.setLayout(
            column(
                Label("Validation", "heading"),
                self.scheme,
                row((self.column, 1), (self.level, 1), (self.after, 1)),
                spacing=4,
            )
        )

    def _choose(self, scheme: Scheme, name: str | None) -> None:
        work = self.document.work
        if work is None or work.spec is None:
            return
        value = ""
        if scheme in BY_COLUMN:
            candidates = [work.dataset[name]] if name else _candidates(work.dataset, work.spec, scheme)
            if not candidates:
                self.scheme.put(work.spec.validation.scheme)
                self.document.complain(BY_COLUMN[scheme][1])
                return
            chosen, name = candidates[0], candidates[0].name
            if scheme == "holdout_after":
                value = late_value(chosen)
            elif scheme == "holdout_where":
                value = values_to_split_at(chosen)[-1]
        validation = replace(work.spec.validation, scheme=scheme, column=name, value=value)
        self.document.edit("Change the validation", lambda now: now.with_validation(validation))

    def _set_value(self, value: str) -> None:
        self.document.edit_spec(
            "Change the hold-out", lambda spec: replace(spec, validation=replace(spec.validation, value=value))
        )

    def refresh(self) -> None:
        work = self.document.work
        assert work is not None
        validation = work.spec.validation if work.spec else Validation()
        if not self.memo.is_new("validation", work.dataset, validation, work.spec and work.spec.target):
            return
        plain = {
            "cv": f"{validation.folds}-fold cross-validation",
            "holdout": f"Random hold-out of {validation.share:.0%}",
        }
        self.scheme.offer(
            [
                Option(*pair)
                for pair in (plain | {key: text for key, (text, _) in BY_COLUMN.items()} | {"none": "None"}).items()
            ]
        )
        self.scheme.put(validation.scheme)
        self.column.setVisible(validation.scheme in BY_COLUMN)
        self.level.setVisible(validation.scheme == "holdout_where")
        self.after.setVisible(validation.scheme == "holdout_after")
        if work.spec and (name := validation.split_column):
            names = {name, *(each.name for each in _candidates(work.dataset, work.spec, validation.scheme))}
            self.column.offer(options([each for each in work.dataset.by_name if each in names]))
            self.column.put(name)
            self.level.offer(options(values_to_split_at(work.dataset[name]) or [validation.value]))
            self.level.put(validation.value)
            self.after.setText(validation.value)
