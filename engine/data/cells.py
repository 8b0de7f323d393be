"""Holding a column's cells compactly while the rest of the file is still being read."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.arrays import Arrow, Floats, Ints
from engine.data.dataset import code_type
from engine.data.marks import MARKS_AMONG_VALUES, PADDING, tidied
from engine.data.numbers import Numerals, among, plain_numbers

NO_ROWS: Ints = np.empty(0, np.int64)
JOINED_CELLS = 30_000


@dataclass(frozen=True)
class NumberPiece:
    """One batch of a column in which every cell was a bare number, a blank or a missing mark."""

    values: Floats
    marked: Ints
    marks: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True)
class TextPiece:
    """Any other batch: its distinct cells, and which of them each row holds."""

    codes: Ints
    cells: Arrow
    counts: Ints

    def __len__(self) -> int:
        return len(self.codes)


Piece = NumberPiece | TextPiece


@dataclass(frozen=True)
class Guess:
    """What the first rows suggest about a column. It only picks the quick path, never the outcome."""

    numeric: bool
    decimal: str | None


def pieces_of(columns: list[Arrow], guesses: list[Guess | None]) -> list[Piece | None]:
    """A wide table's batch has few rows, so neighbouring number columns are converted in one call."""
    pieces: list[Piece | None] = []
    together = JOINED_CELLS // max(len(columns[0]), 1) + 1
    for (guess, _), run in groupby(zip(guesses, columns, strict=True), lambda pair: (pair[0], pair[1].type)):
        alike = [cells for _, cells in run]
        for start in range(0, len(alike), together):
            some = alike[start : start + together]
            pieces += [None] * len(some) if guess is None else _pieces(some, guess)
    return pieces


def _pieces(columns: list[Arrow], guess: Guess) -> list[Piece]:
    if len(columns) > 1 and guess.numeric:
        joined = _number_piece(pa.concat_arrays(columns), guess.decimal)
        if joined is not None and not joined.marks:
            return [NumberPiece(values, NO_ROWS) for values in joined.values.reshape(len(columns), -1)]
    numbers = (_number_piece(cells, guess.decimal) if guess.numeric else None for cells in columns)
    return [_text_piece(cells) if piece is None else piece for cells, piece in zip(columns, numbers, strict=True)]


def _number_piece(cells: Arrow, decimal: str | None) -> NumberPiece | None:
    if pa.types.is_floating(cells.type):
        return NumberPiece(cells.to_numpy(zero_copy_only=False), NO_ROWS)
    # A failing cast is slow, so a few cells go first.
    promising = plain_numbers(cells.slice(0, 256), decimal) is not None
    if promising and (values := plain_numbers(cells, decimal)) is not None and not np.isnan(values).any():
        return NumberPiece(values, NO_ROWS)
    trimmed = pc.utf8_trim(cells, PADDING)
    marked = among(trimmed, MARKS_AMONG_VALUES)
    absent = pa.array(marked | (pc.binary_length(trimmed).to_numpy() == 0))
    if (values := plain_numbers(pc.if_else(absent, None, trimmed), decimal)) is None:
        return None
    marks = pc.unique(trimmed.filter(pa.array(marked))).to_pylist()
    return NumberPiece(values, np.flatnonzero(marked), frozenset(marks))


def _text_piece(cells: Arrow) -> TextPiece:
    if pa.types.is_floating(cells.type):
        cells = pc.fill_null(pc.cast(pc.if_else(pc.is_nan(cells), None, cells), pa.string()), "")
    encoded = pc.dictionary_encode(cells)
    codes = encoded.indices.to_numpy()
    size = len(encoded.dictionary)
    return TextPiece(codes.astype(code_type(size)), encoded.dictionary, np.bincount(codes, minlength=size))


class Cells:
    """A whole column's pieces, with the distinct cells of its text pieces pooled and tidied."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        self.starts = np.cumsum([0, *map(len, pieces)])
        texts = [piece for piece in pieces if isinstance(piece, TextPiece)]
        self.numbers = [piece for piece in pieces if isinstance(piece, NumberPiece)]
        pooled = pc.dictionary_encode(tidied(pa.concat_arrays([pa.array([], pa.string()), *(t.cells for t in texts)])))
        self.distinct: Arrow = pooled.dictionary
        self._pooled_codes = pooled.indices.to_numpy()
        piece_counts = np.concatenate([NO_ROWS, *(piece.counts for piece in texts)])
        self.counts: Ints = np.bincount(self._pooled_codes, piece_counts, len(self.distinct)).astype(np.int64)

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals.of(self.distinct)

    def spread(self, by_distinct: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """One entry for each row, looked up by its distinct cell. Number pieces fill float output only."""
        if out is None:
            out = np.zeros(self.starts[-1], by_distinct.dtype)
        at = 0
        for piece, start in zip(self.pieces, self.starts, strict=False):
            if isinstance(piece, TextPiece):
                lookup = by_distinct[self._pooled_codes[at : at + len(piece.cells)]]
                out[start : start + len(piece)] = lookup[piece.codes]
                at += len(piece.cells)
            elif out.dtype == np.float64:
                out[start : start + len(piece)] = piece.values
        return out

    def count_numbers(self) -> int:
        return sum(int(np.count_nonzero(~np.isnan(piece.values))) for piece in self.numbers)

    def rows_with(self, flags: np.ndarray) -> Ints:
        return np.flatnonzero(self.spread(flags)) if flags.any() else NO_ROWS

    def marked_number_rows(self) -> Ints:
        pairs = zip(self.pieces, self.starts, strict=False)
        return np.concatenate([NO_ROWS, *(p.marked + start for p, start in pairs if isinstance(p, NumberPiece))])
