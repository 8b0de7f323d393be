"""Where a table comes from, and the user's say in how it is read."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class Source:
    """A file, or pasted text held as `content`."""

    name: str
    path: Path | None = None
    content: bytes | None = field(default=None, repr=False)

    @staticmethod
    def file(path: str | Path) -> "Source":
        return Source(Path(path).name, Path(path).absolute())

    @staticmethod
    def pasted(text: str) -> "Source":
        return Source("Pasted table", content=text.encode("utf-8-sig", errors="replace"))


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader. Tuples of names apply to those columns."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    header_line: int | None = None
    """Counted from 1. Zero means that there is no header."""
    data_line: int | None = None
    date_order: DateOrder | None = None
    missing_codes: tuple[str, ...] = ()
    """`999` applies to every column, `age=999` to one."""
    quotes: bool = True
    keep_footer: bool = False
    keep_overlong: bool = False
    keep_empty: bool = False
    keep_case: tuple[str, ...] = ()
    merge_case: tuple[str, ...] = ()
    keep_marks: tuple[str, ...] = ()
    drop_marks: tuple[str, ...] = ()
    as_labels: tuple[str, ...] = ()

    def naming(self, columns: list[str]) -> "ReadOptions":
        """With each column named as the file spells it, whatever its letter case here."""
        spelling = {name.casefold(): name for name in columns} | {name: name for name in columns}
        changes: dict[str, Any] = {
            option: tuple(spelling.get(name) or spelling.get(name.casefold(), name) for name in getattr(self, option))
            for option in ("keep_case", "merge_case", "keep_marks", "drop_marks", "as_labels")
        }
        return replace(self, **changes)

    def codes_for(self, column: str) -> tuple[str, ...]:
        pairs = (code.rpartition("=") for code in self.missing_codes)
        return tuple(code.strip() for name, _, code in pairs if name.strip().casefold() in ("", column.casefold()))
