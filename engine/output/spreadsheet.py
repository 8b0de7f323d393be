"""Tables as CSV and Excel files. Users' text never becomes a formula."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.arrays import Arrow, Ints
from engine.base.errors import InputError
from engine.base.pool import in_parallel
from engine.base.progress import Progress, report
from engine.base.words import label_of
from engine.data.dataset import SECONDS_A_DAY, Column, Dataset
from engine.output.files import replacing
from engine.output.table import FORMULA_START, PLAIN_NUMBER, Table, as_spreadsheet_text

BATCH_CELLS = 500_000
EXCEL_ROWS = 1_048_576
EXCEL_DIGITS = 15
EXACT_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
Value = str | float | None


def write_table(table: Table, path: Path, protected: Iterable[Path | None] = ()) -> None:
    """Excel for a name ending in .xlsx, and otherwise CSV."""
    lines = table.values()
    with replacing(path, protected) as file:
        if path.suffix.lower() == ".xlsx":
            notes = [[note] for note in (" · ".join(filter(None, (table.title, table.caption))), *table.notes)]
            _write_workbook(file, [*lines, [], *notes])
        else:
            file.write(codecs.BOM_UTF8 + _csv_lines(lines))  # without the mark, Excel misreads all but ASCII


def _csv_lines(lines: Iterable[Sequence[Value]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            as_spreadsheet_text(value) if isinstance(value, str) else "" if value is None else label_of(value)
            for value in line
        ]
        for line in lines
    )
    return text.getvalue().encode()


def open_workbook(file: BinaryIO) -> Any:
    import xlsxwriter

    return xlsxwriter.Workbook(file, {"in_memory": True})


def write_value(sheet: Any, row: int, column: int, value: Value, style: Any = None) -> None:
    if isinstance(value, str):
        if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take this for its own markup
            sheet.write_rich_string(row, column, value[0], value[1], value[2:])
        elif value:
            sheet.write_string(row, column, value, style)
    elif value is not None and math.isfinite(value):
        sheet.write_number(row, column, value, style)
    elif value is not None and not math.isnan(value):
        sheet.write_string(row, column, str(value), style)


def _write_workbook(file: BinaryIO, lines: Iterable[Sequence[Value]]) -> None:
    with open_workbook(file) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        for row, line in enumerate(lines):
            report()
            for column, value in enumerate(line):
                write_value(sheet, row, column, value, None if row else bold)
            if row == 0:
                sheet.set_column(0, len(line), 15)
                sheet.set_column(0, 0, 28)
        sheet.freeze_panes(1, 0)


def column_cells(column: Column) -> Arrow:
    if column.is_coded:
        labels = column.texts if column.kind == "text" else pa.array(column.levels, pa.string())
        return labels.take(pa.array(column.values, mask=column.values < 0))
    if column.kind == "number":
        return pa.array(column.values, from_pandas=True)
    times = pa.array(np.nan_to_num(column.values).astype("datetime64[s]"), mask=column.blanks())
    return pc.cast(times if np.any(column.values % SECONDS_A_DAY > 0) else pc.cast(times, pa.date32()), pa.string())


def write_rows(dataset: Dataset, rows: Ints | None, path: Path, protected: Iterable[Path | None]) -> None:
    columns = [column_cells(column) if rows is None else column_cells(column).take(rows) for column in dataset.columns]
    write_columns(path, list(dataset.by_name), columns, protected)


def write_columns(path: Path, names: list[str], columns: list[Arrow], protected: Iterable[Path | None]) -> None:
    rows, batch = len(columns[0]), BATCH_CELLS // len(columns) + 1
    starts = range(0, rows, batch)
    is_workbook = path.suffix.lower() == ".xlsx"
    if is_workbook and rows >= EXCEL_ROWS:
        raise InputError(f"Excel holds at most {EXCEL_ROWS - 1:,} rows, and this table has {rows:,}. Save it as CSV.")
    with replacing(path, protected) as file:
        if is_workbook:
            batches = (
                zip(*(map(_as_typed, column.slice(start, batch).to_pylist()) for column in columns), strict=True)
                for start in starts
            )
            _write_workbook(file, (line for lines in ([names], *batches) for line in lines))
            return
        file.write(codecs.BOM_UTF8 + _csv_lines([names]))
        for start, lines in zip(
            starts, in_parallel(lambda at: _csv_batch([c.slice(at, batch) for c in columns]), starts), strict=True
        ):
            report(Progress(f"Writing {path.name}", start / rows))
            file.write(lines)


def _as_typed(cell: Value) -> Value:
    """A number, where Excel can hold it exactly. Codes such as 007 stay text."""
    return float(cell) if isinstance(cell, str) and len(cell) <= EXCEL_DIGITS and EXACT_NUMBER.fullmatch(cell) else cell


def _csv_batch(columns: list[Arrow]) -> Any:
    lines = pc.binary_join_element_wise(*map(_csv_fields, columns), ",")
    lines = pc.binary_join_element_wise(lines, "\r\n", "")
    return lines.buffers()[2][: np.frombuffer(lines.buffers()[1], np.int32)[len(lines)]]


def _csv_fields(cells: Arrow) -> Arrow:
    is_number = pa.types.is_floating(cells.type)
    cells = pa.concat_arrays(cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells])
    cells = pc.fill_null(pc.cast(cells, pa.string()), "")
    if is_number:
        return cells
    # One look at which bytes occur spares most columns the patterns.
    present = set(np.flatnonzero(np.bincount(np.frombuffer(cells.buffers()[2] or b"", np.uint8))).tolist())
    could_be_numbers = present <= set(b"0123456789.-")
    if present & set(b"=+-@\t\r") and not (could_be_numbers and _are_numbers(cells)):
        is_formula = pc.and_not(
            pc.match_substring_regex(cells, FORMULA_START), pc.match_substring_regex(cells, PLAIN_NUMBER)
        )
        cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    if present & set(b',"\r\n'):
        in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        cells = pc.if_else(pc.match_substring_regex(cells, '[,"\r\n]'), in_quotes, cells)
    return cells


def _are_numbers(cells: Arrow) -> bool:
    """Of cells with only digits, points and hyphens: whether every hyphen is a leading minus."""
    return bool(pc.sum(pc.count_substring(cells, "-")).as_py() == pc.sum(pc.starts_with(cells, "-")).as_py())
