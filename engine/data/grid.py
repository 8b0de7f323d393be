"""A file's cells before any meaning is given to them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from engine.base.arrays import Arrow, Ints
from engine.data.options import ReadOptions

HEAD_RECORDS = 200
BATCH_ROWS = 65_536


@dataclass(frozen=True)
class Record:
    line: int
    cells: Sequence[str]

    @property
    def is_filled(self) -> bool:
        return bool("".join(self.cells).strip())


@dataclass(frozen=True)
class Batch:
    """Consecutive rows. A column is an array of strings, or of float64 where the format has types."""

    columns: list[Arrow]
    lines: Ints
    done: float
    """The share of the file read so far."""
    short: tuple[int, ...] = ()
    """Lines that had too few fields, and were padded."""
    overlong: tuple[int, ...] = ()
    """Lines that had too many fields, and were cut."""
    joined: tuple[int, ...] = ()
    """Lines that open a quoted cell whose lines look like whole rows."""


@dataclass(frozen=True)
class Grid:
    head: list[Record]
    """The first records, in which to look for the header."""
    batches: Callable[[int, int], Iterator[Batch]]
    """Called with the index in `head` of the first row of data, and the table's width."""
    found: ReadOptions
    names: tuple[str, ...] | None = None
    """Set by formats that store their column names apart from the rows."""
    line_word: str = "row"
    sheets: tuple[str, ...] = ()
    coded_missing: dict[str, Ints] = field(default_factory=dict)
    """By column, the rows that the format itself declares missing by a code."""


def batch_of(records: Sequence[Record], width: int, done: float) -> Batch:
    """The records padded or cut to `width`. Only filled cells count as too many."""
    columns = [
        pa.array([record.cells[at] if at < len(record.cells) else "" for record in records], pa.string())
        for at in range(width)
    ]
    return Batch(
        columns,
        np.array([record.line for record in records], np.int64),
        done,
        short=tuple(r.line for r in records if len(r.cells) < width and r.is_filled),
        overlong=tuple(r.line for r in records if "".join(r.cells[width:]).strip()),
    )
