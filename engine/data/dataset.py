"""A typed table, never changed once it is read."""

import difflib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Arrow, Ints, Mask
from engine.base.errors import InputError
from engine.base.notice import Notice
from engine.base.words import label_of, listed, quoted
from engine.data.options import ReadOptions, Source

Kind = Literal["number", "category", "date", "text"]
SECONDS_A_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, and dates as seconds since 1970, are float64 with NaN for missing.

    Categories and text are integer codes with -1 for missing, in level order. A category's labels
    are `levels`; text has too many for Python strings, and keeps them in the Arrow array `texts`.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    levels: tuple[str, ...] = ()
    texts: Arrow = None

    @property
    def is_coded(self) -> bool:
        return self.kind in ("category", "text")

    def blanks(self) -> Mask:
        blanks: Mask = self.values < 0 if self.is_coded else np.isnan(self.values)
        return blanks

    @cached_property
    def missing(self) -> int:
        return int(np.count_nonzero(self.blanks()))

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest value; NaN when there is none."""
        if not len(self.values):
            return np.nan, np.nan
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    @cached_property
    def level_counts(self) -> Ints:
        size = len(self.texts) if self.kind == "text" else len(self.levels)
        return np.bincount(self.values + 1, minlength=size + 1)[1:]

    def cell(self, row: int) -> str:
        value = self.values[row]
        if self.is_coded:
            return "" if value < 0 else self.levels[value] if self.kind == "category" else self.texts[value].as_py()
        return "" if np.isnan(value) else date_text(value) if self.kind == "date" else label_of(value)


def date_text(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    columns: tuple[Column, ...]
    lines: Ints
    """Where each row stands in the file, counted from 1."""
    line_word: str = "line"
    notices: tuple[Notice, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    """What the user asked for."""
    found: ReadOptions = field(default_factory=ReadOptions)
    """The same, with what the reader decided filled in."""
    sheets: tuple[str, ...] = ()
    digest: str = ""
    """The SHA-256 of the file, if it was asked for."""
    kept: Mask | None = None
    """The rows that pass the filters. A mask spares a copy of the table."""

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def rows(self) -> int:
        return len(self.lines)

    @cached_property
    def kept_rows(self) -> int:
        return self.rows if self.kept is None else int(np.count_nonzero(self.kept))

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def __contains__(self, name: object) -> bool:
        return name in self.by_name

    def __getitem__(self, name: str) -> Column:
        """The column of that name, or else the only one that differs from it by letter case."""
        if name in self.by_name:
            return self.by_name[name]
        alike = [column for column in self.columns if column.name.casefold() == name.strip().casefold()]
        if len(alike) == 1:
            return alike[0]
        close = difflib.get_close_matches(name, self.by_name, n=1)
        hint = f"Did you mean {quoted(close[0])}?" if close else f"Its columns are {listed(self.by_name, 12)}."
        raise InputError(f"{self.name} has no column named {quoted(name, 200)}. {hint}")

    @cached_property
    def _kept_counts(self) -> dict[Column, Ints]:
        return {}

    def _counts_in(self, column: Column) -> Ints:
        """Among the rows that pass the filters: the blanks, then each level."""
        if column not in self._kept_counts:
            kept = (
                column
                if self.kept is None or not (column.missing or column.levels)
                else replace(column, values=column.values[self.kept])
            )
            self._kept_counts[column] = np.array([kept.missing, *(kept.level_counts if kept.levels else ())])
        return self._kept_counts[column]

    def missing_in(self, column: Column) -> int:
        return int(self._counts_in(column)[0])

    def level_counts_in(self, column: Column) -> Ints:
        return self._counts_in(column)[1:]

    def places(self, rows: Ints) -> str:
        return places(self.line_word, self.lines[rows])


def places(line_word: str, lines: Ints | list[int], most: int = 5) -> str:
    """`line 7`, `lines 1 to 8` or `lines 7, 9 and 12`."""
    if len(lines) > 2 and lines[-1] - lines[0] == len(lines) - 1:
        return f"{line_word}s {lines[0]} to {lines[-1]}"
    return f"{line_word}{'s' if len(lines) > 1 else ''} {listed(lines[:most], most, len(lines))}"


def code_type(levels: int) -> type[np.signedinteger[Any]]:
    """The narrowest type for codes, with room to add one without overflow."""
    return np.int8 if levels < 127 else np.int16 if levels < 32_767 else np.int32
