"""Recorded changes to a table. They are replayed on new files, and never touch the source."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from engine.base.arrays import Floats, Mask
from engine.base.errors import InputError
from engine.base.progress import report
from engine.base.words import listed, quoted
from engine.data.dataset import SECONDS_A_DAY, Column, Dataset, Kind, places
from engine.data.dates import Dates, compact_dates
from engine.data.levels import as_category, matching_level, relabelled
from engine.data.numbers import among
from engine.data.numbers import numbers_in as numbers_in

Relation = Literal["=", "≠", "<", "≤", ">", "≥", "is blank", "is not blank"]
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}
EXCEL_EPOCH_DAYS = 25_569


@dataclass(frozen=True)
class Condition:
    """`=` and `≠` take any number of values. A blank cell meets only `is blank`."""

    column: str
    relation: Relation
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        values = listed(self.values, 4).replace(" and ", " or " if self.relation == "=" else " and ")
        return f"{self.column} {self.relation} {values}".strip()

    def holds(self, dataset: Dataset) -> Mask:
        column = dataset[self.column]
        if self.relation in ("is blank", "is not blank"):
            return column.blanks() if self.relation == "is blank" else ~column.blanks()
        if not self.values:
            raise InputError(f"Give a value to compare {quoted(self.column)} with.")
        if self.relation in COMPARISONS:
            if column.is_coded:
                raise InputError(f"{quoted(self.column)} holds labels, which can be compared only with = or ≠.")
            values, numbers = self._comparable(column)
            holds: Mask = COMPARISONS[self.relation](values, numbers[0])
            return holds
        if column.kind == "category":
            wanted = {matching_level(column.levels, value) for value in self.values}
            equal: Mask = np.array([*(level in wanted for level in column.levels), False])[column.values]
        elif column.kind == "text":
            equal = np.append(among(column.texts, self.values), False)[column.values]
        else:
            equal = np.isin(*self._comparable(column))
        return (equal if self.relation == "=" else ~equal) & ~column.blanks()

    def _comparable(self, column: Column) -> tuple[Floats, Floats]:
        """The column's values and the condition's. A date with no time stands for its whole day."""
        numbers = self._numbers(column)
        by_day = column.kind == "date" and not any(":" in value for value in self.values)
        return (column.values // SECONDS_A_DAY * SECONDS_A_DAY if by_day else column.values), numbers

    def _numbers(self, column: Column) -> Floats:
        cells = pa.array([value.strip() for value in self.values])
        if column.kind == "date":
            dates = Dates.of(cells)
            numbers = np.fmax(dates.seconds["dmy"], dates.seconds["mdy"])
            if dates.evident_order() is None and dates.ambiguous().any():
                numbers[:] = np.nan
        else:
            numbers = numbers_in(cells)
        if np.isnan(numbers).any():
            kind = "a date such as 2024-01-31" if column.kind == "date" else "a number"
            raise InputError(f"Compare {quoted(self.column)} with {kind}, not {quoted(', '.join(self.values))}.")
        return numbers


@dataclass(frozen=True)
class ChangeKind:
    column: str
    kind: Kind

    def __str__(self) -> str:
        return f"Use {self.column} as {'text' if self.kind == 'text' else 'a ' + self.kind}"

    def apply(self, dataset: Dataset, is_lenient: bool = False) -> Dataset:
        """Leniently, text that cannot be converted becomes missing: scoring then reports it on its row."""
        column = dataset[self.column]
        return (
            dataset if column.kind == self.kind else with_column(dataset, self._converted(column, dataset, is_lenient))
        )

    def _converted(self, column: Column, dataset: Dataset, is_lenient: bool) -> Column:
        if self.kind == "category":
            return as_category(column)
        if self.kind == "text":
            category = as_category(column)
            return Column(column.name, "text", category.values, texts=pa.array(category.levels, pa.string()))
        if column.kind == "date":
            return Column(column.name, "number", column.values / SECONDS_A_DAY)
        if column.kind == "number":
            seconds = compact_dates(column.values)
            if seconds is None and not 1 <= column.extent[0] <= column.extent[1] < 100_000:
                raise InputError(f"The numbers in {quoted(column.name)} are neither like 20240131 nor Excel's days.")
            serial = np.round((column.values - EXCEL_EPOCH_DAYS) * SECONDS_A_DAY)
            return Column(column.name, "date", serial if seconds is None else seconds)
        cells = column.texts if column.kind == "text" else pa.array(column.levels, pa.string())
        if self.kind == "number":
            parsed = numbers_in(cells, dataset.found.decimal or ".")
        else:
            dates = Dates.of(cells)
            parsed = dates.seconds[dates.evident_order() or dataset.options.date_order or "dmy"]
        if np.isnan(parsed).any() and not is_lenient:
            unread = np.flatnonzero(np.append(np.isnan(parsed), False)[column.values])
            raise InputError(
                f"{quoted(column.name)} cannot be a {self.kind}: it holds {quoted(column.cell(unread[0]))} and other "
                f"text ({dataset.places(unread)}). Merge those labels into {self.kind}s, or list them as missing codes."
            )
        return Column(column.name, self.kind, np.append(parsed, np.nan)[column.values])


@dataclass(frozen=True)
class MergeLevels:
    column: str
    levels: tuple[str, ...]
    into: str

    def __str__(self) -> str:
        return f"Merge {listed(self.levels, 3)} into {self.into} in {self.column}"

    def apply(self, dataset: Dataset) -> Dataset:
        column = as_category(dataset[self.column])
        merged = {matching_level(column.levels, level) for level in self.levels}
        labels = [self.into if level in merged else level for level in column.levels]
        return with_column(dataset, relabelled(column.name, column.values, labels))


@dataclass(frozen=True)
class MakeClasses:
    """A new column: Yes where the condition holds, No where it does not, blank where its column is."""

    name: str
    condition: Condition

    def __str__(self) -> str:
        return f"Make {quoted(self.name)}: Yes where {self.condition}"

    def apply(self, dataset: Dataset) -> Dataset:
        if self.name in dataset or not self.name.strip():
            raise InputError(f"The new column needs a name of its own, and {quoted(self.name)} is not one.")
        codes = self.condition.holds(dataset).astype(np.int8)
        if self.condition.values:
            codes[dataset[self.condition.column].blanks()] = -1
        return replace(dataset, columns=(*dataset.columns, Column(self.name, "category", codes, ("No", "Yes"))))


@dataclass(frozen=True)
class KeepRows:
    condition: Condition

    def __str__(self) -> str:
        return f"Keep rows where {self.condition}"

    def apply(self, dataset: Dataset) -> Dataset:
        return _keeping(dataset, self.condition.holds(dataset), self)


@dataclass(frozen=True)
class DropLines:
    lines: tuple[int, ...]

    def __str__(self) -> str:
        return f"Leave out {places('line', list(self.lines))}"

    def apply(self, dataset: Dataset) -> Dataset:
        return _keeping(dataset, ~np.isin(dataset.lines, self.lines), self)


Step = ChangeKind | MergeLevels | MakeClasses | KeepRows | DropLines


def apply_steps(dataset: Dataset, steps: Iterable[Step]) -> Dataset:
    for step in steps:
        report()
        with np.errstate(all="ignore"):
            dataset = step.apply(dataset)
    return dataset


def with_column(dataset: Dataset, new: Column) -> Dataset:
    return replace(dataset, columns=tuple(new if old.name == new.name else old for old in dataset.columns))


def _keeping(dataset: Dataset, kept: Mask, step: Step) -> Dataset:
    kept = kept if dataset.kept is None else kept & dataset.kept
    if not kept.any():
        raise InputError(f"No row of {dataset.name} is left after the step “{step}”.")
    return replace(dataset, kept=kept)
