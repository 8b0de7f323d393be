"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from engine.base.errors import InputError
from engine.base.progress import report
from engine.base.words import label_of, listed, quoted
from engine.data.grid import HEAD_RECORDS, Batch, Grid, Record, batch_of
from engine.data.limits import MOST_SHEET_CELLS
from engine.data.options import ReadOptions

BATCH_CELLS = 100_000


def workbook_grid(name: str, content: memoryview, options: ReadOptions) -> Grid:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in worksheets)
        if options.sheet is not None and options.sheet not in names:
            raise InputError(f"{name} has no sheet named {quoted(options.sheet)}. Its sheets are {listed(names)}.")
        shown = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
        candidates = [options.sheet] if options.sheet is not None else shown or names
        sheets = (workbook.get_sheet_by_name(title, load_merged_cells=False) for title in candidates)
        sheet = max(sheets, key=_table_size, default=None)
    except (CalamineError, OSError, OverflowError):
        raise InputError(
            f"{name} is damaged, locked with a password, or not a workbook. Save it again as Excel or CSV."
        ) from None
    if sheet is None or sheet.end is None:
        raise InputError(f"{name if sheet is None else f'Sheet {quoted(sheet.name)} of {name}'} is empty.")
    if sheet.height * sheet.width > MOST_SHEET_CELLS:
        raise InputError(f"{name} has more than {MOST_SHEET_CELLS:,} cells on one sheet. Save the table as CSV.")
    last_row, decimal = sheet.end[0] + 1, options.decimal or "."

    def batches(first: int, width: int) -> Iterator[Batch]:
        records = islice(_records(sheet, decimal), first, None)
        while some := list(islice(records, BATCH_CELLS // width + 1)):
            yield batch_of(some, width, some[-1].line / last_row)

    found = replace(options, sheet=sheet.name, decimal=decimal)
    return Grid(list(islice(_records(sheet, decimal), HEAD_RECORDS)), batches, found, sheets=names)


def _table_size(sheet: CalamineSheet) -> float:
    """About how many cells are filled. A page of notes can span many cells and fill few."""
    report()
    if sheet.end is None:
        return 0
    rows = list(islice(sheet.iter_rows(), HEAD_RECORDS))
    return sum(cell != "" for row in rows for cell in row) * max(sheet.height / len(rows), 1)


def _records(sheet: CalamineSheet, decimal: str) -> Iterator[Record]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, cells in enumerate(rows, 1):
        yield Record(line, [cell if type(cell) is str else _text(cell, decimal) for cell in cells])


def _text(cell: object, decimal: str) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return label_of(cell).replace(".", decimal)
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds")
    return str(getattr(cell, "value", cell))  # an error cell's value is its text, such as #DIV/0!
