"""One pass over a grid's rows: leave out what is not data, and keep the rest as pieces of columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.arrays import Arrow, Ints, Mask
from engine.base.errors import InputError
from engine.base.pool import in_parallel
from engine.base.progress import Progress, report
from engine.data.cells import NO_ROWS, Guess, Piece, pieces_of
from engine.data.footer import FOOTER_ROWS, footer_length
from engine.data.grid import Batch, Grid, Record
from engine.data.layout import Layout
from engine.data.marks import PADDING
from engine.data.numbers import first_bytes, mask_of


@dataclass
class Scan:
    """`lines` are those of the rows kept; the other lists hold the lines of rows that were not plain data."""

    pieces: list[list[Piece]]
    kept_overlong: bool
    lines: Ints = field(default_factory=lambda: NO_ROWS)
    empty: Ints = field(default_factory=lambda: NO_ROWS)
    short: list[int] = field(default_factory=list)
    overlong: list[int] = field(default_factory=list)
    joined: list[int] = field(default_factory=list)
    headers: list[int] = field(default_factory=list)
    footer: list[Record] = field(default_factory=list)
    cells: list[list[Arrow]] = field(default_factory=list)
    """Each batch's columns as written, if they were asked for."""


def scan_rows(
    name: str, grid: Grid, layout: Layout, guesses: list[Guess | None], most_rows: int | None, keeps_cells: bool = False
) -> Scan:
    """Columns whose guess is None are passed over."""
    scan = Scan([[] for _ in guesses], grid.found.keep_overlong)

    def compacted(batch: Batch) -> tuple[Batch, list[Piece | None]]:
        return batch if keeps_cells else replace(batch, columns=[]), pieces_of(batch.columns, guesses)

    lines = []
    for batch, pieces in in_parallel(compacted, _data_batches(grid, layout, scan, most_rows)):
        report(Progress(f"Reading {name}", 0.1 + 0.8 * batch.done))
        scan.cells.append(batch.columns)
        lines.append(batch.lines.astype(np.int32))
        for column, piece in zip(scan.pieces, pieces, strict=True):
            column += [] if piece is None else [piece]
    if not lines:
        raise InputError(f"{name} has column names but no rows under them.")
    scan.lines = np.concatenate(lines)
    in_footer = {record.line for record in scan.footer}
    scan.short = [line for line in scan.short if line not in in_footer]
    return scan


def _data_batches(grid: Grid, layout: Layout, scan: Scan, most_rows: int | None) -> Iterator[Batch]:
    held: list[Batch] = []  # the end of the file may be a footer, so the latest rows wait
    is_sheet = grid.names is None
    for batch in grid.batches(layout.first, len(layout.names)):
        unwanted = _unwanted_rows(batch, grid, layout, scan)
        if most_rows is not None:
            unwanted[most_rows:] = True
        if unwanted.any():
            kept = pa.array(~unwanted)
            batch = Batch([cells.filter(kept) for cells in batch.columns], batch.lines[~unwanted], batch.done)
        if len(batch.lines) >= FOOTER_ROWS:
            yield from held
            held = []
        held += [batch] if len(batch.lines) else []
        if most_rows is not None and (batch.done < 1 or len(unwanted) > most_rows):
            is_sheet = False
            break
    if held and is_sheet and not grid.found.keep_footer:
        tail = [record for batch in held for record in _last_records(batch)][-FOOTER_ROWS:]
        scan.footer = tail[len(tail) - footer_length(grid.head[layout.first :], tail, set(scan.short)) :]
    for batch in held:
        rows = int(np.searchsorted(batch.lines, scan.footer[0].line)) if scan.footer else len(batch.lines)
        if rows:
            yield Batch([cells[:rows] for cells in batch.columns], batch.lines[:rows], batch.done)


def _unwanted_rows(batch: Batch, grid: Grid, layout: Layout, scan: Scan) -> Mask:
    """The rows that are not data. Notes their lines, and those of doubtful rows, in `scan`."""
    scan.short += batch.short
    scan.overlong += batch.overlong
    scan.joined += batch.joined
    is_overlong = np.isin(batch.lines, batch.overlong)
    unwanted = is_overlong & (not scan.kept_overlong)
    if grid.names is None and not grid.found.keep_empty:
        is_empty = _rows_reading(batch, [""] * len(batch.columns)) & ~is_overlong
        scan.empty = np.append(scan.empty, batch.lines[is_empty])
        unwanted |= is_empty
    # Files joined end to end, and printed reports, repeat their header.
    if layout.header is not None and sum(map(bool, layout.names)) > 1 and not grid.found.keep_footer:
        is_header = _rows_reading(batch, layout.names)
        scan.headers += batch.lines[is_header].tolist()
        unwanted |= is_header
    return unwanted


def _rows_reading(batch: Batch, wanted: Sequence[str]) -> Mask:
    same = np.ones(len(batch.lines), bool)
    for cells, text in zip(batch.columns, wanted, strict=True):
        # Most batches are ruled out by each cell's first byte, which is far cheaper than trimming them.
        first = first_bytes(cells)
        same &= (first <= ord(" ")) | (first > 127) | (first == (text or " ").encode()[0])
        if same.any():
            same[same] = mask_of(pc.equal(pc.utf8_trim(cells.filter(pa.array(same)), PADDING), text))
        if not same.any():
            break
    return same


def _last_records(batch: Batch) -> list[Record]:
    rows = zip(*(cells[-FOOTER_ROWS:].to_pylist() for cells in batch.columns), strict=True)
    return [Record(int(line), cells) for line, cells in zip(batch.lines[-FOOTER_ROWS:], rows, strict=True)]
