"""Source to Dataset."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa

from engine.base.arrays import Arrow
from engine.base.errors import InputError
from engine.base.pool import in_parallel
from engine.base.progress import Progress, report
from engine.data.cells import Cells, Guess
from engine.data.dataset import Column, Dataset
from engine.data.footer import ends_in_sums
from engine.data.formats.container import digest_of, open_grid
from engine.data.grid import Grid, Record
from engine.data.kinds import ColumnReader, Finding, Habits
from engine.data.layout import Layout, find_layout, unique_names
from engine.data.limits import MOST_COLUMNS
from engine.data.marks import MARKS_AMONG_VALUES, tidied, tidied_name
from engine.data.numbers import Numerals, among
from engine.data.options import ReadOptions, Source
from engine.data.read_notices import (
    doubt_notices,
    encoding_notices,
    finding_notices,
    layout_notices,
    name_notices,
    row_notices,
)
from engine.data.scan import Scan, scan_rows

Choice = TypeVar("Choice")
GUESSED_CELLS = 20_000


@dataclass(frozen=True)
class Written:
    """A table's cells as they were written, which scoring hands back unchanged."""

    columns: list[Arrow]
    overlong: list[int]


def read_table(
    source: Source | Path | str,
    options: ReadOptions | None = None,
    most_rows: int | None = None,
    with_digest: bool = True,
) -> Dataset:
    """`most_rows` stops early, for a preview."""
    source = source if isinstance(source, Source) else Source.file(source)
    dataset, _ = _read(source, options or ReadOptions(), most_rows, False)
    return replace(dataset, digest=digest_of(source)) if with_digest and not most_rows else dataset


def read_with_cells(source: Source, options: ReadOptions) -> tuple[Dataset, Written]:
    return _read(source, options, None, True)


@np.errstate(all="ignore")
def _read(source: Source, options: ReadOptions, most_rows: int | None, keeps_cells: bool) -> tuple[Dataset, Written]:
    grid = open_grid(source, options)
    layout = _layout_of(source.name, grid, options)
    names = unique_names(layout.names)
    options = options.naming(names)
    scan, readers, habits = _settled_columns(source.name, grid, layout, names, options, most_rows, keeps_cells)
    grid = replace(grid, batches=lambda _first, _width: iter(()))  # lets go of the file's bytes

    report(Progress(f"Reading {source.name}", 0.9))
    columns = _columns(readers, habits, len(scan.lines))
    pa.default_memory_pool().release_unused()
    if grid.names is None and not (options.keep_footer or scan.footer or most_rows) and ends_in_sums(columns):
        scan.footer = [Record(int(scan.lines[-1]), [column.cell(-1) for column in columns])]
        columns = [replace(column, values=column.values[:-1]) for column in columns]
    lines = scan.lines[: len(columns[0].values)]
    void = [at for at, column in enumerate(columns) if not layout.names[at] and column.missing == len(lines)]
    dropped = [] if options.keep_empty or len(void) == len(columns) else void
    kept = sorted(set(range(len(columns))) - set(dropped))

    findings = [finding for reader in readers for finding in reader.findings]
    findings += [Finding("declared_missing", name, rows) for name, rows in grid.coded_missing.items()]
    notices = (
        *layout_notices(grid, layout, options.header_line is not None),
        *encoding_notices(options.encoding, grid.found.encoding),
        *row_notices(scan, grid.line_word, len(names)),
        *name_notices(layout.names, names, dropped, layout.header is not None or grid.names is not None),
        *doubt_notices([columns[at] for at in kept], grid, lines),
        *finding_notices(findings, scan.lines, grid.line_word, habits.decimal),
    )
    found = replace(grid.found, decimal=habits.decimal)
    if grid.names is None:
        found = replace(found, header_line=0 if layout.header is None else grid.head[layout.header].line)
    cells = [pa.chunked_array([batch[at] for batch in scan.cells])[: len(lines)] for at in kept if keeps_cells]
    table = Dataset(
        source, tuple(columns[at] for at in kept), lines, grid.line_word, notices, options, found, grid.sheets
    )
    return table, Written(cells, scan.overlong)


def _layout_of(name: str, grid: Grid, options: ReadOptions) -> Layout:
    if grid.names is None:
        layout = find_layout(name, grid.head, options)
    else:
        layout = Layout(None, 0, tuple(map(tidied_name, grid.names)))
    if not layout.names:
        raise InputError(f"{name} has no columns. Choose a file that holds a table.")
    if len(layout.names) > MOST_COLUMNS:
        raise InputError(f"{name} has {len(layout.names):,} columns, over the limit of {MOST_COLUMNS:,}.")
    return layout


def _columns(readers: list[ColumnReader], habits: Habits, rows: int) -> list[Column]:
    # Number columns share one array, so that a fit can take a block of many columns in one step.
    slots = iter(np.empty((sum(reader.is_number for reader in readers), rows)))
    jobs = [(reader, next(slots) if reader.is_number else None) for reader in readers]
    return list(in_parallel(lambda job: _finished(job[0], habits, job[1]), jobs))


def _finished(reader: ColumnReader, habits: Habits, store: np.ndarray | None) -> Column:
    column = reader.read(habits, store)
    reader.cells.pieces.clear()
    reader.cells.numbers.clear()
    _ = column.missing, column.extent  # counted now, while the column is in the processor's cache
    return column


def _settled_columns(
    name: str,
    grid: Grid,
    layout: Layout,
    names: list[str],
    options: ReadOptions,
    most_rows: int | None,
    keeps_cells: bool,
) -> tuple[Scan, list[ColumnReader], Habits]:
    guesses, first_evidence = _guesses(grid, layout, names, options)
    scan = scan_rows(name, grid, layout, list(guesses), most_rows, keeps_cells)

    def reader_for(at: int, of: Scan) -> ColumnReader:
        return ColumnReader(names[at], Cells(of.pieces[at]), options)

    readers = list(in_parallel(lambda at: reader_for(at, scan), range(len(names))))
    # Where later rows prove a guess wrong, the cells taken as numbers are read again as they were written.
    wrong = [
        at
        for at, (reader, guess) in enumerate(zip(readers, guesses, strict=True))
        if guess.numeric
        and reader.cells.numbers
        and (not reader.is_number or reader.evident_decimal() not in (None, options.decimal or guess.decimal))
    ]
    if wrong:
        again = [Guess(False, None) if at in wrong else None for at in range(len(names))]
        second = scan_rows(name, grid, layout, again, most_rows)
        for at in wrong:
            readers[at] = reader_for(at, second)
    evident = _agreed([*first_evidence, *(reader.evident_decimal() for reader in readers)])
    decimal = grid.found.decimal or evident or ("," if grid.found.separator == ";" and _has_commas(readers) else ".")
    is_sure = bool(grid.found.decimal or evident) or grid.found.separator == ","
    order = _agreed(reader.dates.evident_order() for reader in readers if reader.dates)
    return scan, readers, Habits(decimal, is_sure, order)


def _has_commas(readers: list[ColumnReader]) -> bool:
    return any(
        "," in cell for reader in readers if reader.is_number for cell in reader.cells.distinct[:100].to_pylist()
    )


def _agreed(choices: Iterable[Choice | None]) -> Choice | None:
    distinct = set(choices) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def _guesses(
    grid: Grid, layout: Layout, names: list[str], options: ReadOptions
) -> tuple[list[Guess], list[str | None]]:
    """A guess for each column from the first rows, and the decimal mark that each shows there."""
    as_written = {*options.as_labels, *options.keep_marks}
    if grid.names is not None:
        return [Guess(name not in as_written, grid.found.decimal) for name in names], []
    rows = [record.cells for record in grid.head[layout.first :]][: max(GUESSED_CELLS // len(names), 10)]
    flat = [cells[at] if at < len(cells) else "" for at in range(len(names)) for cells in rows]
    cells = tidied(pa.array(flat, pa.string()))
    numerals, shape = Numerals.of(cells), (len(names), len(rows))
    words = (~numerals.possible & ~among(cells, ("", *MARKS_AMONG_VALUES))).reshape(shape).sum(axis=1)
    numeric = 10 * words < numerals.possible.reshape(shape).sum(axis=1)
    point, comma = (numerals.valid[mark].reshape(shape) for mark in ".,")
    evidence = [
        None if not is_numeric or points == commas else "." if points > commas else ","
        for is_numeric, points, commas in zip(numeric, point.sum(axis=1), comma.sum(axis=1), strict=True)
    ]
    usual = grid.found.decimal or ("." if grid.found.separator == "," and "," not in evidence else None)
    guesses = [
        Guess(bool(is_numeric) and name not in as_written, options.decimal or mark or usual)
        for name, is_numeric, mark in zip(names, numeric, evidence, strict=True)
    ]
    return guesses, evidence
