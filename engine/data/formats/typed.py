"""Formats that carry their own column names and types: Parquet, SPSS and Stata."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.arrays import Arrow, Ints
from engine.base.errors import InputError
from engine.base.memory import require_memory
from engine.base.words import label_of, quoted
from engine.data.grid import BATCH_ROWS, Batch, Grid
from engine.data.limits import MOST_UNPACKED_BYTES
from engine.data.options import ReadOptions

EXACT_INTEGERS = 2**53


def parquet_grid(name: str, content: memoryview, options: ReadOptions) -> Grid:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(pa.py_buffer(content)))
        size = 8 * file.metadata.num_rows * file.metadata.num_columns
        if size > MOST_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than the limit of {MOST_UNPACKED_BYTES / 1e9:g} GB.")
        require_memory(3 * size, f"Reading {name}", "Keep fewer rows or columns, and try again.")
        table = file.read()
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError(f"{name} is a damaged Parquet file. Save or copy it again.") from None
    return _table_grid(name, table, options)


def labelled_grid(name: str, content: memoryview, options: ReadOptions) -> Grid:
    """An SPSS or Stata file, with value labels for its codes and its missing codes left blank."""
    import pyreadstat

    is_spss = bytes(content[:3]) == b"$FL"
    read = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
    try:
        frame, meta = read(io.BytesIO(content), user_missing=True, encoding=options.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, LookupError, OverflowError, ValueError):
        raise InputError(
            f"{name} is a damaged {'SPSS' if is_spss else 'Stata'} file, or its encoding is wrong. Save it again."
        ) from None
    columns: dict[str, Arrow] = {}
    coded_missing: dict[str, Ints] = {}
    for column in frame.columns:
        values = frame[column]
        coded = values.isin(meta.missing_user_values.get(column, []))
        for bounds in meta.missing_ranges.get(column, []):
            coded |= values.between(bounds["lo"], bounds["hi"])
        labels = meta.variable_value_labels.get(column, {})
        if coded.any() and column in options.keep_marks:
            columns[column] = _as_labels(values, labels)
            continue
        if coded.any():
            coded_missing[column] = np.flatnonzero(coded)
        columns[column] = _labelled(values.mask(coded).infer_objects(), labels)
    return replace(_table_grid(name, pa.table(columns), options), coded_missing=coded_missing)


def _labelled(values: Any, labels: dict[Any, str]) -> Arrow:
    present = values.dropna()
    # A scale may label only its ends, or one special value. Such a column is still a number.
    if not labels or (present.dtype.kind in "fi" and present.isin(labels).mean() < 0.9):
        return pa.array(values, from_pandas=True)
    return _as_labels(values, labels)


def _as_labels(values: Any, labels: dict[Any, str]) -> Arrow:
    names = {
        value: labels.get(value) or (label_of(value) if isinstance(value, float) else str(value))
        for value in values.dropna().unique()
    }
    return pa.array(values.map(names).astype(object), pa.string(), from_pandas=True)


def _table_grid(name: str, table: Any, options: ReadOptions) -> Grid:
    table = pa.table(
        [_cells(name, title, column) for title, column in zip(table.column_names, table.columns, strict=True)],
        names=table.column_names,
    )

    def batches(_first: int, _width: int) -> Iterator[Batch]:
        for start in range(0, table.num_rows, BATCH_ROWS):
            rows = table.slice(start, BATCH_ROWS)
            end = start + rows.num_rows
            columns = [column.combine_chunks() for column in rows.columns]
            yield Batch(columns, np.arange(start, end) + 1, end / table.num_rows)

    return Grid([], batches, replace(options, decimal=options.decimal or "."), names=tuple(table.column_names))


def _cells(name: str, title: str, column: Arrow) -> Arrow:
    """Numbers as float64, and everything else as text."""
    kind = column.type
    if pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        # By way of text, so that 0.1 stays 0.1 and meets a filter or a missing code typed so.
        return pc.cast(pc.cast(column, pa.string()), pa.float64())
    if pa.types.is_floating(kind):
        return pc.cast(column, pa.float64(), safe=False)
    if pa.types.is_integer(kind) and all(abs(end or 0) < EXACT_INTEGERS for end in pc.min_max(column).as_py().values()):
        return pc.cast(column, pa.float64())
    try:
        text = pc.cast(column, pa.string())
    except pa.ArrowException:
        raise InputError(
            f"Column {quoted(title)} of {name} holds {kind} values, which a table cannot show. "
            "Save the file without it."
        ) from None
    return pc.fill_null(pc.utf8_upper(text) if pa.types.is_boolean(kind) else text, "")
