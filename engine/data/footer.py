"""Telling totals and notes at the end of a table from its last rows of data."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from engine.data.dataset import Column
from engine.data.grid import Record
from engine.data.looks import Looks
from engine.data.numbers import numbers_in

FOOTER_ROWS = 30
TOTAL = re.compile(
    r"(?i)((grand|sub|column)[ -]?)?(total[es]?|gesamt(summe|ergebnis)?|insgesamt|summe|합 ?계|총 ?계|총합계?|소 ?계)"
    r"( \(.*\))?:?"
)
# These could also be a rating or a name.
SUMMARY = re.compile(r"(?i)(sum|mean|average|계|평균)( \(.*\))?:?")
STATISTIC = re.compile(r"(?i)(n|count|median|s\.?d\.?|std\.? ?(dev\.?)?|min(imum)?|max(imum)?|mean|average|sum):?")
NOTE = re.compile(r"(?i)[*#†©※(\[`-]|(sources?|notes?|quelle|주|출처|자료)\b")


def footer_length(head: Sequence[Record], tail: Sequence[Record], short_lines: set[int]) -> int:
    """How many of the last rows are notes or totals. `head` holds rows of data to compare them with."""
    earlier = [record for record in head if record.line < tail[0].line and record.is_filled]
    ending = _Ending([*earlier, *tail], short_lines, is_whole=head[-1].line >= tail[0].line)
    rows = len(earlier) + len(tail)
    length = 0
    for row in range(rows - 1, max(0, rows - len(tail) - 1), -1) if len(tail[0].cells) > 1 else ():
        if ending.opens_footer(row):
            length = rows - row
        elif not ending.continues_footer(row):
            break
    return length


class _Ending:
    def __init__(self, records: Sequence[Record], short_lines: set[int], is_whole: bool) -> None:
        self.looks, self.is_whole = Looks(records), is_whole
        lines = np.array([record.line for record in records])
        self.is_short = np.isin(lines, list(short_lines))
        follows_gap = np.diff(lines, prepend=lines[0]) > 1
        # In a double-spaced file a gap sets nothing apart.
        self.follows_gap = follows_gap & (follows_gap.mean() < 0.5)

    def opens_footer(self, row: int) -> bool:
        return self._is_total(row) or self._is_note(row) or (self.follows_gap[row] and self.continues_footer(row))

    def continues_footer(self, row: int) -> bool:
        """Rows such as `SD, 1.2` or a legend, which are a footer only after a gap, a total or a note."""
        looks, words = self.looks, self._new_words(row)
        first = int(np.argmax(looks.filled[row]))
        if first not in words or len(words) < looks.word[row].sum():
            return False
        is_sparse, is_wordy = looks.sizes[row] < looks.usual_size, not looks.value[row].any()
        is_unlike = (is_sparse or is_wordy) if looks.holds_values[first] else (is_sparse and is_wordy)
        return bool(is_unlike or STATISTIC.fullmatch(words[first]))

    def _new_words(self, row: int) -> dict[int, str]:
        """By column, the row's words that no row above has."""
        text = self.looks.text
        is_new = self.looks.word[row] & ~(text[:row] == text[row]).any(axis=0)
        return {column: text[row, column] for column in np.flatnonzero(is_new).tolist()}

    def _is_total(self, row: int) -> bool:
        looks, words = self.looks, self._new_words(row)
        has_usual_labels = len(words) < looks.word[row].sum()
        for column, word in words.items():
            if TOTAL.fullmatch(word):
                return bool(looks.holds_values[column] or not looks.filled[row, :column].any() or not has_usual_labels)
            if SUMMARY.fullmatch(word) and not has_usual_labels:
                has_gaps = looks.sizes[row] < looks.sizes[:row].min()
                return bool(looks.holds_values[column] or has_gaps or not self.is_whole or self._summarises(row))
        return False

    def _summarises(self, row: int) -> bool:
        """Whether the row's numbers are the sums or the means of those above, allowing for rounding."""
        cells = self.looks.text[: row + 1, self.looks.value[row]]
        columns = [numbers_in(pa.array(column, pa.string())) for column in cells.T]
        return bool(columns) and all(
            np.isclose([np.nansum(above), np.nansum(above) / np.isfinite(above).sum()], last, rtol=0.01).any()
            for *above, last in columns
        )

    def _is_note(self, row: int) -> bool:
        looks, words = self.looks, self._new_words(row)
        if not words or looks.sizes[row] > len(words):
            return False
        column, word = next(iter(words.items()))
        longest = max(len(other.split()) for other in looks.text[: max(row - 5, 1), column])
        is_unlike = looks.holds_values[column] or NOTE.match(word) or len(word.split()) > longest + 1
        is_narrow = len(words) == 1 or not looks.wide[row] or looks.words_over_values(row)
        return bool(is_narrow and (is_unlike or self.follows_gap[row] or self.is_short[row]))


def ends_in_sums(columns: list[Column]) -> bool:
    """Whether the last row is a total with no label: blank but for the sums of the rows above."""
    filled = [column for column in columns if column.cell(-1)]
    return (
        len(columns[0].values) > 5
        and (len(filled) < len(columns) or len(filled) > 2)
        and all(column.kind == "number" for column in filled)
        and all(np.isclose(np.nansum(column.values[:-1]), column.values[-1]) for column in filled)
        and any(np.count_nonzero(np.nan_to_num(column.values[:-1])) > 2 for column in filled)
    )
