"""Finding the table in a grid: its header, its width, and what follows its last row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
import pyarrow as pa

from engine.base.arrays import Mask
from engine.base.errors import InputError
from engine.data.dates import Dates
from engine.data.grid import Record
from engine.data.marks import MARKS_AMONG_VALUES, tidied, tidied_name
from engine.data.numbers import Numerals, among
from engine.data.options import ReadOptions

SEARCHED_ROWS = 50
SEARCHED_COLUMNS = 200
FOOTER_ROWS = 30
TOTAL = re.compile(
    r"((grand|sub|column)[ -]?)?(totals?|sum|mean|average|summe|gesamt(summe|ergebnis)?|insgesamt|totale?|"
    r"합 ?계|총 ?계|총합계?|소 ?계|계|평균)( \(.*\))?:?",
    re.IGNORECASE,
)
NOTE = re.compile(r"[*#†©※(\[`-]|(sources?|notes?|quelle|주|출처|자료)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    header: int | None
    """Indices into the grid's head."""
    first: int
    names: tuple[str, ...]
    """One for each column; empty where the file gives none."""
    row_names: bool = False
    """The header is one name short because the first column holds row names, as R writes it."""


class _Sheet:
    """The records as a rectangle, with what each cell looks like."""

    def __init__(self, records: Sequence[Record]) -> None:
        width = min(max(len(record.cells) for record in records), SEARCHED_COLUMNS)
        flat = [record.cells[at] if at < len(record.cells) else "" for record in records for at in range(width)]
        cells = tidied(pa.array(flat, pa.string()))
        shape = len(records), width
        self.text = np.array(cells.to_pylist(), object).reshape(shape)
        self.filled: Mask = self.text != ""
        self.value = (Numerals.of(cells).possible | Dates.of(cells).possible).reshape(shape)
        self.word = self.filled & ~self.value & ~among(cells, MARKS_AMONG_VALUES).reshape(shape)
        self.rows = np.flatnonzero(self.filled.any(axis=1))
        # Titles and headers come first and notes last, so the rows past the middle are the likeliest data.
        body = self.rows[min(len(self.rows) // 2, SEARCHED_ROWS) :]
        usual = np.median(self.filled[body].sum(axis=1)) if len(body) else 0
        body = body[self.filled[body].sum(axis=1) >= usual / 2]
        self.holds_values = self.value[body].sum(axis=0) > 2 * self.word[body].sum(axis=0)
        self.wide = self.filled.sum(axis=1) >= min(max(2, np.ceil(usual / 2)), usual or 1)

    def recurring(self, row: int) -> int:
        """How many of the row's words stand again lower in their column, as labels do and names do not."""
        lower = self.text[row + 1 :]
        repeats_row = (lower == self.text[row]).all(axis=1)
        return int(((lower[~repeats_row] == self.text[row]).any(axis=0) & self.word[row]).sum())

    def is_names(self, row: int) -> bool:
        """Whether the row has words where the rows below have numbers or dates."""
        words = (self.word[row] & self.holds_values).sum()
        values = (self.value[row] & self.holds_values).sum()
        return bool(words and words >= values and words > self.recurring(row))

    def is_numbered_names(self, row: int) -> bool:
        """Whether the row's numbers are names, such as years or 0, 1, 2, and not data."""
        numbers = self.text[row][self.value[row]]
        if not all(number.isdecimal() for number in numbers) or self.recurring(row):
            return False
        steps = {int(later) - int(earlier) for earlier, later in pairwise(numbers)}
        has_word_over_values = (self.word[row] & self.holds_values).any()
        years = all(1900 <= int(number) <= 2100 for number in numbers) and self.word[row].any()
        following = self.text[row + 1 : row + 2][:, self.value[row]].ravel()
        unlike_data = not any(cell.isdecimal() and 1900 <= int(cell) <= 2100 for cell in following)
        counts_up = len(numbers) >= 3 and steps == {1} and (int(numbers[0]) <= 1 or years)
        return bool(counts_up or has_word_over_values or (years and unlike_data))


def find_layout(name: str, head: Sequence[Record], options: ReadOptions) -> Layout:
    if not any("".join(record.cells).strip() for record in head):
        raise InputError(f"{name} has no cells with anything in them at its top. Choose a file that holds a table.")
    if options.header_line is None:
        header, first = _header_and_first_row(_Sheet(head))
    else:
        header = _record_at(name, head, options.header_line) if options.header_line else None
        first = 0 if header is None else header + 1
    if options.data_line is not None:
        first = max(_record_at(name, head, options.data_line), 0 if header is None else header + 1)
    body = [record.cells for record in head[first:] if "".join(record.cells).strip()]
    if not body:
        raise InputError(f"{name} has column names but no rows under them.")
    names = [] if header is None else [tidied_name(cell) for cell in head[header].cells]
    usual = Counter(map(len, body)).most_common(1)[0][0]
    row_names = bool(names) and usual == len(names) + 1 and _starts_with_row_names(body, names)
    names = [""] * row_names + names
    # Empty fields past the header are trailing separators, unless most rows fill them.
    reach = Counter(max(at for at, cell in enumerate(cells) if cell.strip()) + 1 for cells in body)
    width = max(len(names), reach.most_common(1)[0][0]) if names else usual
    return Layout(header, first, (*names, *[""] * (width - len(names))), row_names)


def _record_at(name: str, head: Sequence[Record], line: int) -> int:
    for at, record in enumerate(head):
        if record.line >= line > 0:
            return at
    raise InputError(f"The table in {name} cannot start at line {line}. Choose a line from 1 to {head[-1].line}.")


def _header_and_first_row(sheet: _Sheet) -> tuple[int | None, int]:
    wide = [int(row) for row in sheet.rows if sheet.wide[row]][:SEARCHED_ROWS] or [int(sheet.rows[0])]
    if not sheet.holds_values.any():
        # With labels everywhere, a header shows only by its words not standing again below.
        top = max(wide[:5], key=lambda row: min(sheet.filled[row].sum(), np.median(sheet.filled[wide].sum(axis=1))))
        return (None, top) if 2 * sheet.recurring(top) > sheet.filled[top].sum() else (top, top + 1)

    candidates: list[int] = []
    other_rows = 0
    for row in wide:
        if sheet.is_names(row):
            candidates.append(row)
        elif candidates and sheet.filled[row].sum() * 2 > sheet.filled[candidates].sum(axis=1).max():
            # Details above a table ("Exported, 2026-03-01") are narrower than it, or set apart by a gap.
            if not _table_starts_later(sheet, row, candidates, wide):
                break
        elif (other_rows := other_rows + 1) > 1 and not _table_starts_later(sheet, row, candidates, wide):
            break
    if not candidates:
        top = wide[0]
        return (top, top + 1) if len(wide) > 1 and sheet.is_numbered_names(top) else (None, top)
    # Group names above and units below repeat themselves or leave gaps; the names do neither.
    header = max(
        candidates,
        key=lambda row: (len(set(sheet.text[row][sheet.filled[row]])), sheet.filled[row : candidates[-1]].any(1).all()),
    )
    first = candidates[-1] + 1
    if first < len(sheet.text) and _is_units(sheet, first):
        first += 1
    return header, first


def _table_starts_later(sheet: _Sheet, row: int, candidates: list[int], wide: list[int]) -> bool:
    widest = sheet.filled[[*candidates, row]].sum(axis=1).max()
    return any(
        sheet.is_names(later) and (sheet.filled[later].sum() > widest or (row < wide[0] + 5 and not gap.any()))
        for later in wide
        if row < later <= row + 10
        for gap in [sheet.filled[later - 1]]
    )


def _is_units(sheet: _Sheet, row: int) -> bool:
    """A sparse row under the header with words over the number columns and nothing else."""
    return bool(sheet.word[row].any() and not sheet.value[row].any() and sheet.is_names(row))


def _starts_with_row_names(body: list[Sequence[str]], names: list[str]) -> bool:
    firsts = [cells[0].strip() for cells in body]
    counts_rows = firsts == [str(at + 1) for at in range(len(firsts))]
    named = len(set(firsts)) == len(firsts) and all(first[:1].isalpha() for first in firsts)
    return bool(names[0]) and all(cells[-1].strip() for cells in body) and (counts_rows or named)


def footer_length(head: Sequence[Record], tail: Sequence[Record], short_lines: set[int]) -> int:
    """How many of the last rows are notes or totals. `head` holds rows of data to compare them with."""
    rows = [*(record for record in head if record.line < tail[0].line), *tail]
    sheet = _Sheet(rows)
    end = len(rows)
    while end > max(1, len(rows) - FOOTER_ROWS) and sheet.text.shape[1] > 1:
        row = end - 1
        new_words = [
            (column, sheet.text[row, column])
            for column in np.flatnonzero(sheet.word[row]).tolist()
            if sheet.text[row, column] not in sheet.text[:row, column]
        ]
        is_total = any(TOTAL.fullmatch(word) and _is_total_label(sheet, row, column) for column, word in new_words)
        is_note = False
        if new_words and not sheet.value[row].any() and sheet.filled[row].sum() == len(new_words):
            column, word = new_words[0]
            set_apart = rows[row].line > rows[row - 1].line + 1 or rows[row].line in short_lines
            longest = max(len(other.split()) for other in sheet.text[: max(row - 5, 1), column])
            unlike = sheet.holds_values[column] or bool(NOTE.match(word)) or len(word.split()) > longest + 1
            is_note = (len(new_words) == 1 or not sheet.wide[row] or sheet.is_names(row)) and (set_apart or unlike)
        if not (is_total or is_note):
            break
        end -= 1
    return len(rows) - end


def _is_total_label(sheet: _Sheet, row: int, column: int) -> bool:
    """`Average` may be a rating that only the last row has, but then the row's other labels are usual ones."""
    if sheet.holds_values[column] or not sheet.filled[row, :column].any():
        return True
    return not any(sheet.text[row, other] in sheet.text[:row, other] for other in np.flatnonzero(sheet.word[row]))


def unique_names(names: Sequence[str]) -> list[str]:
    """Blank names become `column_3`, repeats `a.1`, never taking a name that the file uses."""
    taken, given = set(names), set()
    unique = []
    for at, name in enumerate(names, 1):
        if not name or name in given:
            stem = name or f"column_{at}"
            options = (f"{stem}.{number}" if number else stem for number in count(1 if name else 0))
            name = next(option for option in options if option not in taken)
            taken.add(name)
        given.add(name)
        unique.append(name)
    return unique
