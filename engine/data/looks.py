"""What the cells at the top or the end of a table look like, before any column has a kind."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from engine.base.arrays import Mask
from engine.data.dates import Dates
from engine.data.grid import Record
from engine.data.marks import MARKS_AMONG_VALUES, tidied
from engine.data.numbers import Numerals, among, matches

SEARCHED_ROWS = 50
SEARCHED_COLUMNS = 200
NO_ANSWER = r"(?i)^(?:unknown|missing|pending|none|refused|tbd|not (?:known|available|recorded))$"


class Looks:
    """Records as a rectangle of cells. A filled cell is a `value` (number or date), a `word`, or a missing mark."""

    def __init__(self, records: Sequence[Record]) -> None:
        width = min(max(len(record.cells) for record in records), SEARCHED_COLUMNS)
        flat = [record.cells[at] if at < len(record.cells) else "" for record in records for at in range(width)]
        cells = tidied(pa.array(flat, pa.string()))
        shape = len(records), width
        self.text = np.array(cells.to_pylist(), object).reshape(shape)
        self.filled: Mask = self.text != ""
        self.sizes = self.filled.sum(axis=1)

        # Titles and headers come first and notes last, so the rows past the middle are the likeliest data.
        is_comment = matches(cells, "^#[ #]").reshape(shape)[:, 0]
        rows = np.flatnonzero((self.sizes > 0) & (~is_comment | is_comment[self.sizes > 0].all()))
        body = rows[min(len(rows) // 2, SEARCHED_ROWS) :]
        self.usual_size = float(np.median(self.sizes[body])) if len(body) else 1.0
        body = body[self.sizes[body] >= self.usual_size / 2]
        self.wide: Mask = self.sizes >= min(max(2, self.usual_size / 2), self.usual_size)
        self.in_use: Mask = self.filled[body].any(axis=0)

        numerals = Numerals.of(cells)
        wordy = (Dates.of(cells).possible | numerals.possible & matches(numerals.unit, "^[A-Za-z]")).reshape(shape)
        plain = numerals.possible.reshape(shape) & ~wordy
        # "2024-01-31" and "30 rows" are values among their like, and words above or below plain numbers.
        self.value: Mask = plain | wordy & (wordy[body].sum(axis=0) > plain[body].sum(axis=0))
        self.word: Mask = self.filled & ~self.value & ~among(cells, MARKS_AMONG_VALUES).reshape(shape)
        self.holds_values: Mask = self.value[body].sum(axis=0) > 2 * self.word[body].sum(axis=0)
        self.word &= ~(matches(cells, NO_ANSWER).reshape(shape) & self.holds_values)

    def recurring(self, row: int) -> Mask:
        """The row's cells that stand again lower in their column, as data do and names do not."""
        lower = self.text[row + 1 :]
        repeats_row = (lower == self.text[row]).all(axis=1)
        recurring: Mask = (lower[~repeats_row] == self.text[row]).any(axis=0) & self.filled[row]
        return recurring

    def recurring_words(self, row: int) -> int:
        return int((self.recurring(row) & self.word[row]).sum())

    def words_over_values(self, row: int) -> int:
        return int((self.word[row] & self.holds_values).sum())
