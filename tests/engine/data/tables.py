"""Small tables, and the files that hold them."""

import gzip
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import pandas as pd
import pyreadstat
import xlsxwriter

from engine.base.notice import Notice
from engine.data.dataset import Dataset
from engine.data.options import ReadOptions, Source
from engine.data.reading import read_table

NAMES = ["age", "dose", "ward"]
ROWS = [[20 + at * 7 % 50, round(at * 1.37 + 0.01, 2), ("East", "West")[at % 2]] for at in range(30)]
HEADER = "age,dose,ward\n"
BODY = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
CLEAN = {name: [str(row[at]).removesuffix(".0") for row in ROWS] for at, name in enumerate(NAMES)}
FORMATS = ("csv", "utf16", "gz", "zip", "xlsx", "ods", "parquet", "sav", "dta")


def read(content: str | bytes, **options: Any) -> Dataset:
    return read_table(
        Source("table.csv", content=content.encode() if isinstance(content, str) else content), ReadOptions(**options)
    )


def read_column(written: Sequence[str], **options: Any) -> Dataset:
    """A table whose column `x` holds these cells, from line 2."""
    rows = "".join(f"{cell}\tkept\n" for cell in written)
    return read("x\ty\n" + rows, **{"separator": "\t", "encoding": "utf-8", "header_line": 1, **options})


def cells(table: Dataset) -> dict[str, list[str]]:
    return {column.name: [column.cell(row) for row in range(table.rows)] for column in table.columns}


def codes(table: Dataset) -> list[str]:
    return [each.code for each in table.notices]


def notice(table: Dataset, code: str) -> Notice:
    return next(each for each in table.notices if each.code == code)


def zipped(files: dict[str, str | bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def xlsx(sheets: dict[str, Sequence[Sequence[object]]], top: int = 0, left: int = 0) -> bytes:
    """A cell that starts with # is written as that error."""
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for line, row in enumerate(rows, top):
                for at, cell in enumerate(row, left):
                    if str(cell).startswith("#"):
                        sheet.write_formula(line, at, "=1/0", None, cell)
                    else:
                        sheet.write(line, at, cell)
    return packed.getvalue()


def ods(rows: Sequence[Sequence[object]], top: int = 0, left: int = 0) -> bytes:
    def cell(value: object) -> str:
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    blank = "<table:table-cell/>"
    lines = [blank] * top + [blank * left + "".join(map(cell, row)) for row in rows]
    table = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{table}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def saved_as(kind: str, folder: Path) -> Path:
    """The clean table in one of FORMATS."""
    path, frame, text = folder / f"table.{kind}", pd.DataFrame(ROWS, columns=NAMES), HEADER + BODY
    if kind in ("sav", "dta"):
        getattr(pyreadstat, f"write_{kind}")(frame, str(path))
        return path
    contents = {
        "csv": text.encode,
        "utf16": lambda: text.encode("utf-16"),
        "gz": lambda: gzip.compress(text.encode()),
        "zip": lambda: zipped({"table.csv": text}),
        "xlsx": lambda: xlsx({"Data": [NAMES, *ROWS]}),
        "ods": lambda: ods([NAMES, *ROWS]),
        "parquet": frame.to_parquet,
    }
    path.write_bytes(contents[kind]())
    return path
