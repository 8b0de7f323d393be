"""Dialogs that add a recorded step: a filter, a two-class column, or merged levels."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from engine.base.words import counted, listed, percent
from engine.data.dataset import Column, Dataset
from engine.data.steps import Condition, KeepRows, MakeClasses, MergeLevels, Relation
from gui.dialogs.base import Question
from gui.document import Document
from gui.widgets.inputs import Option, Picker, options
from gui.widgets.layout import form, row
from gui.widgets.text import Label

BLANKNESS = options(["is blank", "is not blank"])
FOR_VALUES = [*options(["≥", ">", "≤", "<", "=", "≠"]), *BLANKNESS]
FOR_LABELS = [Option("=", "is one of"), Option("≠", "is not one of"), *BLANKNESS]


class LevelList(QListWidget):
    def __init__(self, changed: Callable[[], None]) -> None:
        super().__init__()
        self.setAccessibleName("Levels")
        self.setUniformItemSizes(True)
        self._levels: Sequence[str] = ()
        self.itemChanged.connect(lambda: changed())

    def show_levels(self, column: Column, dataset: Dataset) -> None:
        self.clear()
        self._levels = column.levels
        for level, count in zip(column.levels, dataset.level_counts_in(column) if column.levels else (), strict=True):
            item = QListWidgetItem(f"{level}    ({counted(count, 'row')})")
            item.setCheckState(Qt.CheckState.Unchecked)
            self.addItem(item)

    @property
    def ticked(self) -> tuple[str, ...]:
        return tuple(
            level
            for at, level in enumerate(self._levels[: self.count()])
            if self.item(at).checkState() == Qt.CheckState.Checked
        )


class ConditionDialog(Question):
    def __init__(self, parent: QWidget, document: Document, name: str, makes_classes: bool) -> None:
        super().__init__(
            parent,
            "Make two classes" if makes_classes else "Filter rows",
            "Make the target" if makes_classes else "Keep these rows",
        )
        assert document.work is not None
        self._document, self._dataset, self._makes_classes = document, document.work.dataset, makes_classes
        self.column = Picker("Column", lambda _: self._show_column(), options(list(self._dataset.by_name)), 16)
        self.relation = Picker("Comparison", lambda _: self._preview(), width=10)
        self.value, self.name = QLineEdit(), QLineEdit()
        self.value.setAccessibleName("Value")
        self.value.textChanged.connect(self._preview)
        self.levels = LevelList(self._preview)
        intro = "A new column is Yes for the rows where:" if makes_classes else "Keep only the rows where:"
        naming = [form(("Its name", self.name))] if makes_classes else []
        self.lay_out(Label(intro), row((self.column, 2), self.relation, (self.value, 1)), (self.levels, 1), *naming)
        self.column.put(name)
        self._show_column()
        self.finished.connect(self._finish)

    def _show_column(self) -> None:
        column = self._dataset[self.column.value]
        self.relation.offer(FOR_LABELS if column.is_coded else FOR_VALUES)
        self.levels.show_levels(column, self._dataset)
        self.value.setPlaceholderText({"date": "2024-01-31", "number": "a number"}.get(column.kind, "a value"))
        self._preview()

    def _condition(self) -> Condition:
        relation: Relation = self.relation.value
        column, typed = self._dataset[self.column.value], self.value.text().strip()
        values = (
            ()
            if relation.startswith("is")
            else self.levels.ticked
            if column.kind == "category"
            else (typed,) * bool(typed)
        )
        return Condition(column.name, relation, values)

    def _preview(self) -> None:
        condition, dataset = self._condition(), self._dataset
        needs_values, has_levels = not condition.relation.startswith("is"), dataset[condition.column].kind == "category"
        self.value.setVisible(needs_values and not has_levels)
        self.levels.setVisible(needs_values and has_levels)
        self.name.setPlaceholderText(str(condition))
        if needs_values and not condition.values:
            self._document.jobs.cancel("preview")
            self.report("Tick the levels." if has_levels else "Enter a value.", False)
            return

        def count() -> int:
            return int((condition.holds(dataset) & (True if dataset.kept is None else dataset.kept)).sum())

        def done(rows: int) -> None:
            self.report(
                f"{rows:,} of {counted(dataset.kept_rows, 'row')} ({percent(rows / dataset.kept_rows)}).", rows > 0
            )

        self._document.jobs.start(
            "preview", "Counting the rows", count, done, lambda message: self.report(message, False)
        )

    def _finish(self, is_accepted: int) -> None:
        self._document.jobs.cancel("preview")
        condition = self._condition()
        step = (
            MakeClasses(self.name.text().strip() or str(condition), condition)
            if self._makes_classes
            else KeepRows(condition)
        )
        if is_accepted:
            self._document.add_step(step)


class MergeDialog(Question):
    def __init__(self, parent: QWidget, document: Document, column: Column) -> None:
        super().__init__(parent, "Merge levels", "Merge")
        self._document, self._column = document, column
        self.levels, self.into = LevelList(self._preview), QLineEdit()
        self.into.textChanged.connect(self._preview)
        self.lay_out(
            Label(f"Tick the levels of {column.name} that should be one:", wraps=True),
            (self.levels, 1),
            form(("Call it", self.into)),
        )
        assert document.work is not None
        self.levels.show_levels(column, document.work.dataset)
        self._preview()
        self.accepted.connect(self._merge)

    def _preview(self) -> None:
        ticked = self.levels.ticked
        self.into.setPlaceholderText(listed(ticked, 3).replace(" and ", " or "))
        self.report("", len(ticked) > 1 or bool(ticked and self.into.text().strip()))

    def _merge(self) -> None:
        step = MergeLevels(
            self._column.name, self.levels.ticked, self.into.text().strip() or self.into.placeholderText()
        )
        self._document.add_step(step)
