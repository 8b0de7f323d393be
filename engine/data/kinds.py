"""Deciding what each column is, from all of its cells, and noting whatever that changes."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.arrays import Floats, Ints, Mask
from engine.base.words import label_of
from engine.data.cells import NO_ROWS, Cells
from engine.data.dataset import Column
from engine.data.dates import Dates, compact_dates
from engine.data.levels import YES_NO_WORDS, case_is_noise, case_variants, in_text_order, relabelled
from engine.data.limits import MOST_LEVELS
from engine.data.marks import MARKS, MARKS_AMONG_VALUES
from engine.data.numbers import CODE, Numerals, among, matches, numbers_in
from engine.data.options import DateOrder, ReadOptions

FEW_VALUES = 10
FREE_TEXT_LEVELS = 20
GLANCE = 500
USUAL_CODES = {-9, -99, -200, -999, -9999, -99999, -99.9, -999.9, 99, 999, 9999, 999.9}


@dataclass(frozen=True)
class Finding:
    """Something decided about a column that the user should be able to see and undo."""

    code: str
    column: str
    rows: Ints = field(default_factory=lambda: NO_ROWS)
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Habits:
    """What the file as a whole does, for columns that cannot tell by themselves."""

    decimal: str
    decimal_is_sure: bool
    date_order: DateOrder | None


class ColumnReader:
    """Settles one column's kind first, so that the file's habits can be pooled before values are read."""

    def __init__(self, name: str, cells: Cells, options: ReadOptions) -> None:
        self.name, self.cells, self.options = name, cells, options
        self.findings: list[Finding] = []
        self.blank = among(cells.distinct, ("",))
        self.coded = among(cells.distinct, options.codes_for(name))
        self.marked = among(cells.distinct, () if name in options.keep_marks else MARKS_AMONG_VALUES)
        self.present = ~(self.blank | self.coded | self.marked)
        self.dates: Dates | None = None
        self.is_number = name not in options.as_labels and name not in options.keep_marks and self._holds_numbers()
        if not self.is_number and name not in options.as_labels:
            self.dates = self._dates()

    def evident_decimal(self) -> str | None:
        if not (self.is_number and self.present.any()):
            return None
        return self.cells.numerals.evident_mark(self.cells.counts * self.present)

    def _glance(self) -> pa.Array:
        """Some distinct cells from all over the column, to spare parsing a million names as numbers."""
        present = np.flatnonzero(self.present)
        return self.cells.distinct.take(present[:: len(present) // GLANCE + 1])

    def _holds_numbers(self) -> bool:
        if not self.present.any():
            return bool(self.cells.numbers) or not (self.marked & ~among(self.cells.distinct, MARKS)).any()
        quick = self.cells.count_numbers()
        if not quick and not Numerals.of(self._glance()).possible.any():
            return False
        if (matches(self.cells.distinct, CODE) & self.present).any():
            return False
        parsed = self.cells.numerals.possible & self.present & ~self._other_units()
        units = pc.unique(self.cells.numerals.unit.filter(pa.array(parsed))).to_pylist()
        variety = int(parsed.sum()) + sum(len(np.unique(piece.values[:GLANCE])) for piece in self.cells.numbers[:1])
        # "36 months" and "60 months" are labels; a hundred different weights in kg are not.
        if variety <= FEW_VALUES and any(re.fullmatch(r"[^\W\d]+", unit) and not unit.isupper() for unit in units):
            return False
        return self._outweighs_strays(parsed, quick, variety)

    def _other_units(self) -> Mask:
        """Cells whose unit or currency is not the column's, which cannot be compared with the rest."""
        units = pc.dictionary_encode(self.cells.numerals.unit)
        codes = units.indices.to_numpy()
        cells = np.bincount(codes, self.cells.counts * self.cells.numerals.possible, len(units.dictionary))
        named = ~among(units.dictionary, ("",))
        bare = cells[~named].sum() + sum(map(len, self.cells.numbers))
        usual = np.argmax(cells * named)
        is_symbol = not units.dictionary[usual].as_py().isalpha()
        other: Mask = named[codes] & ((codes != usual) | (cells[usual] < bare and not is_symbol))
        return other

    def _outweighs_strays(self, parsed: Mask, quick: int, variety: int) -> bool:
        stray = self.present & ~parsed
        values, strays = quick + self.cells.counts[parsed].sum(), self.cells.counts[stray].sum()
        if variety <= FEW_VALUES:
            # Among a few values, a word such as "3+" is as likely to be one more level.
            return bool(strays == 0 or (strays == 1 and values >= 4) or strays <= 0.002 * values)
        return bool(strays <= max(0.05 * values, 2) or (stray.sum() <= variety / 5 and strays <= values))

    def _dates(self) -> Dates | None:
        if not self.present.any() or Dates.of(self._glance()).possible.mean() < 0.5:
            return None
        dates = Dates.of(self.cells.distinct)
        parsed = dates.possible & self.present
        return (
            dates if not self.cells.count_numbers() and self._outweighs_strays(parsed, 0, int(parsed.sum())) else None
        )

    def read(self, habits: Habits, store: Floats | None) -> Column:
        """`store` is where a number column's values go."""
        if self.is_number:
            return self._number_column(habits, store)
        return self._date_column(habits, self.dates) if self.dates else self._label_column()

    def _note(self, code: str, flags: Mask, more_rows: Ints = NO_ROWS, more: frozenset[str] = frozenset()) -> None:
        rows = np.union1d(self.cells.rows_with(flags), more_rows)
        if len(rows):
            examples = {*self.cells.distinct.filter(pa.array(flags))[:20].to_pylist(), *more}
            self.findings.append(Finding(code, self.name, rows, tuple(sorted(examples))))

    def _values(self, by_distinct: Floats, store: Floats | None) -> Floats:
        by_distinct = np.where(self.present, by_distinct, np.nan)
        quick_marks = frozenset().union(*(piece.marks for piece in self.cells.numbers))
        self._note("missing_marks", self.marked & ~self.coded, self.cells.marked_number_rows(), quick_marks)
        self._note("stray_text", self.present & np.isnan(by_distinct))
        return self.cells.spread(by_distinct, store)

    def _number_column(self, habits: Habits, store: Floats | None) -> Column:
        by_distinct = np.full(len(self.present), np.nan)
        mark = self.options.decimal or self.evident_decimal() or habits.decimal
        if self.present.any():
            numerals = self.cells.numerals
            by_distinct = np.where(self._other_units(), np.nan, numerals.values(mark))
            if not (self.options.decimal or self.evident_decimal() or habits.decimal_is_sure):
                self._note("ambiguous_number", numerals.ambiguous() & self.present)
            units = pc.unique(numerals.unit.filter(pa.array(~np.isnan(by_distinct)))).to_pylist()
            if units := [unit for unit in units if unit]:
                self.findings.append(Finding("units", self.name, examples=tuple(units)))
            if "%" in units:
                self._note("mixed_percent", among(numerals.unit, ("",)) & self.present & (np.abs(by_distinct) > 0))
        values = self._values(by_distinct, store)
        coded_rows = NO_ROWS
        if codes := self.options.codes_for(self.name):
            coded_rows = np.flatnonzero(np.isin(values, numbers_in(pa.array(codes), mark)))
            values[coded_rows] = np.nan
        self._note("missing_codes", self.coded, coded_rows)
        column = Column(self.name, "number", values)
        low, high = column.extent
        if 19000101 <= low <= high <= 21001231 and (seconds := compact_dates(values)) is not None:
            return Column(self.name, "date", seconds)
        for end in {low, high} & USUAL_CODES:
            if len(rows := _stands_apart(values, end)):
                self.findings.append(Finding("likely_code", self.name, rows, (label_of(end),)))
        return column

    def _date_column(self, habits: Habits, dates: Dates) -> Column:
        order = dates.evident_order() or self.options.date_order or habits.date_order
        if order is None:
            self._note("ambiguous_date", dates.ambiguous())
        self._note("missing_codes", self.coded)
        return Column(self.name, "date", self._values(dates.seconds[order or "dmy"], None))

    def _label_column(self) -> Column:
        distinct, counts = self.cells.distinct, self.cells.counts
        marked = among(distinct, () if self.name in self.options.keep_marks else MARKS) & ~self.coded
        others = ~(self.blank | self.coded | marked)
        is_na = marked & among(distinct, ("NA",))
        if is_na.any() and self.name not in self.options.drop_marks and self._all_codes(others):
            self._note("na_label", is_na)
            marked &= ~is_na
        self._note("missing_marks", marked)
        self._note("missing_codes", self.coded)
        kept = ~(self.blank | self.coded | marked)
        size = int(kept.sum())
        if size > MOST_LEVELS or (size > FREE_TEXT_LEVELS and size > counts[kept].sum() / 2):
            return self._text_column(kept)
        labels = dict(zip(np.flatnonzero(kept).tolist(), distinct.filter(pa.array(kept)).to_pylist(), strict=True))
        spelling = self._merged_case({label: int(counts[at]) for at, label in labels.items()})
        merged = [spelling.get(labels[at], labels[at]) if at in labels else None for at in range(len(distinct))]
        by_distinct = relabelled(self.name, np.arange(len(distinct)), merged)
        return Column(self.name, "category", self.cells.spread(by_distinct.values), by_distinct.levels)

    def _all_codes(self, flags: Mask) -> bool:
        labels = self.cells.distinct.filter(pa.array(flags))
        is_code = matches(labels, "^[A-Z]{2,}$") & ~among(pc.utf8_lower(labels), tuple(YES_NO_WORDS))
        return bool(len(labels) and is_code.all())

    def _merged_case(self, counts: dict[str, int]) -> dict[str, str]:
        """The spelling that each merged variant takes."""
        spelling: dict[str, str] = {}
        apart: list[str] = []
        for usual, *variants in [] if self.name in self.options.keep_case else case_variants(counts):
            if self.name in self.options.merge_case or case_is_noise(usual, counts):
                spelling |= dict.fromkeys(variants, usual)
            else:
                apart += [usual, *variants]
        if spelling:
            rows = self.cells.rows_with(among(self.cells.distinct, tuple(spelling)))
            pairs = tuple(f"{variant} → {usual}" for variant, usual in spelling.items())
            self.findings.append(Finding("case_merged", self.name, rows, pairs))
        if apart:
            self.findings.append(Finding("case_kept", self.name, examples=tuple(sorted(apart))))
        return spelling

    def _text_column(self, kept: Mask) -> Column:
        ranks, texts = in_text_order(self.cells.distinct.filter(pa.array(kept)))
        codes = np.full(len(kept), -1, ranks.dtype)
        codes[kept] = ranks
        return Column(self.name, "text", self.cells.spread(codes), texts=texts)


def _stands_apart(values: Floats, end: float) -> Ints:
    """The rows that hold a column's extreme value, if it repeats and lies far from any other."""
    rows, others = np.flatnonzero(values == end), values[(values != end) & ~np.isnan(values)]
    if len(rows) < 2 or not len(others):
        return NO_ROWS
    gap = np.abs(others - end).min()
    return rows if gap > 0.8 * abs(end) and others.min() < others.max() else NO_ROWS
