"""Source to Grid: unpack it if it is packed, and tell its format by its first bytes."""

import gzip
import hashlib
import zipfile
import zlib
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from engine.base.errors import InputError
from engine.base.memory import require_memory
from engine.base.progress import Progress, report
from engine.base.words import listed, quoted
from engine.data.formats.delimited import delimited_grid
from engine.data.grid import Grid
from engine.data.limits import MOST_UNPACKED_BYTES
from engine.data.options import ReadOptions, Source

PIECE = 1 << 24
MEMORY_PER_BYTE = 2.5
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
NOT_TABLES = (".pdf", ".doc", ".docx", ".html", ".xml", ".json", ".md", ".names", ".png", ".jpg", ".zip")
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def open_grid(source: Source, options: ReadOptions) -> Grid:
    content, members, member = _unpacked(source, options)
    if not content:
        raise InputError(f"{source.name} is empty. Choose a file that holds a table.")
    if not members:
        return _grid(source.name, content, options)
    grid = _grid(source.name, content, replace(options, sheet=None) if len(members) > 1 else options)
    return grid if len(members) == 1 else replace(grid, sheets=members, found=replace(grid.found, sheet=member))


def digest_of(source: Source) -> str:
    digest = hashlib.sha256(source.content or b"")
    if source.path is not None:
        with source.path.open("rb") as file:
            while piece := file.read(PIECE >> 5):
                report()
                digest.update(piece)
    return digest.hexdigest()


def _grid(name: str, content: memoryview, options: ReadOptions) -> Grid:
    # These readers are imported on demand: most files are text, and start-up is quicker without them.
    start = bytes(content[:200])
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from engine.data.formats.workbook import workbook_grid

        return workbook_grid(name, content, options)
    if start.startswith(b"PAR1") and (bytes(content[-4:]) == b"PAR1" or b"\0" in start):
        from engine.data.formats.typed import parquet_grid

        return parquet_grid(name, content, options)
    old_stata = start[0] in range(104, 116) and start[1:3] in (b"\x01\x01", b"\x02\x01")
    if start.startswith((b"$FL2", b"$FL3", b"<stata_dta>")) or old_stata:
        from engine.data.formats.typed import labelled_grid

        return labelled_grid(name, content, options)
    return delimited_grid(name, content, options)


def _unpacked(source: Source, options: ReadOptions) -> tuple[memoryview, tuple[str, ...], str | None]:
    """The table's bytes; for a zip archive, also its files and the one that was taken."""
    if source.path is None:
        if source.content is None:
            raise InputError(f"{source.name} cannot be read again, since it came from no file.")
        return memoryview(source.content), (), None
    try:
        with source.path.open("rb") as file:
            start = file.read(4)
            file.seek(0)
            if start.startswith(b"\x1f\x8b"):
                return _read_all(source.name, gzip.GzipFile(fileobj=file), None), (), None
            if start == b"PK\x03\x04":
                archive = zipfile.ZipFile(file)
                _check_size(source.name, sum(entry.file_size for entry in archive.infolist()))
                if not WORKBOOK_PARTS & set(archive.namelist()):
                    return _member(source.name, archive, options.sheet)
                file.seek(0)
            return _read_all(source.name, file, source.path.stat().st_size), (), None
    except FileNotFoundError:
        raise InputError(f"{source.name} was not found in {source.path.parent}. Check its name and folder.") from None
    except DAMAGE:
        raise InputError(
            f"{source.name} is damaged or locked with a password, and cannot be unpacked. Save or copy it again."
        ) from None
    except OSError as error:
        raise InputError(f"{source.name} cannot be opened: {error.strerror or error}.") from None


def _member(name: str, archive: zipfile.ZipFile, wanted: str | None) -> tuple[memoryview, tuple[str, ...], str]:
    sizes = {
        entry.filename: entry.file_size
        for entry in archive.infolist()
        if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
    }
    if not sizes or "[Content_Types].xml" in sizes:
        raise InputError(f"{name} holds no table. Choose a text table, a workbook, or a Parquet, SPSS or Stata file.")
    if wanted is not None and wanted not in sizes and len(sizes) > 1:
        raise InputError(f"{name} holds no file named {quoted(wanted)}. It holds {listed(sizes)}.")
    likeliest = max(sizes, key=lambda file: (not file.lower().endswith(NOT_TABLES), sizes[file]))
    member = wanted if wanted and wanted in sizes else likeliest
    with archive.open(member) as file:
        return _read_all(name, file, sizes[member]), tuple(sizes), member


def _read_all(name: str, file: Any, size: int | None) -> memoryview:
    _check_size(name, size or 0)
    # NumPy asks the system for large pages, which fill five times faster than a bytearray's.
    content, filled = np.empty((size or 0) + PIECE, np.uint8), 0
    while count := file.readinto(content[filled : filled + PIECE].data):
        filled += count
        if size is None:
            _check_size(name, filled)
        if filled == len(content):
            content = np.concatenate([content, np.empty(filled // 2, np.uint8)])
        report(Progress(f"Opening {name}", 0.1 * min(filled / size, 1) if size else None))
    return content[:filled].data


def _check_size(name: str, size: int) -> None:
    remedy = "Keep fewer rows or columns, and try again."
    if size > MOST_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MOST_UNPACKED_BYTES / 1e9:g} GB. {remedy}")
    require_memory(size * MEMORY_PER_BYTE, f"Reading {name}", remedy)
