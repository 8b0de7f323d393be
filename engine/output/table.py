"""A table for people. The window, the terminal, the clipboard and every export show this one value."""

import html
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

Interval = tuple[float, float]
# A leading sign is safe only on what is plainly a number.
FORMULA_START = r"^[\s]*[=+\-@]|^[\t\r]"
PLAIN_NUMBER = r"^ *[+-]? ?[$€£¥₩]?(?:[\d.,][\d.,' ]*(?:[eE][+-]?\d+)? ?[%$€£¥₩]?|inf|-*) *$"


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None
    """The number behind the text, in full."""
    interval: Interval | None = None
    emphasis: Literal["plain", "strong", "muted"] = "plain"


@dataclass(frozen=True)
class Heading:
    name: str
    kind: Literal["text", "number", "interval", "forest", "unit"] = "number"
    group: str = ""

    @property
    def full_name(self) -> str:
        return f"{self.group}: {self.name}" if self.group else self.name


@dataclass(frozen=True)
class Row:
    cells: tuple[Cell, ...]
    key: str = ""
    """The feature or other thing that the row is about."""
    sentences: tuple[tuple[str, str], ...] = ()
    """The row in plain words, for each group of columns."""


@dataclass(frozen=True)
class Table:
    title: str
    headings: tuple[Heading, ...]
    rows: tuple[Row, ...]
    caption: str = ""
    notes: tuple[str, ...] = ()

    @staticmethod
    def of(title: str, names: Sequence[str], rows: Sequence[Sequence[Cell | str]], caption: str = "") -> "Table":
        """A column that holds only plain strings is text."""
        headings = tuple(
            Heading(
                name,
                "text"
                if all(isinstance(row[at], str) for row in rows)
                else "interval"
                if any(isinstance(cell := row[at], Cell) and cell.interval and cell.value is None for row in rows)
                else "number",
            )
            for at, name in enumerate(names)
        )
        cells = (tuple(Cell(cell) if isinstance(cell, str) else cell for cell in row) for row in rows)
        return Table(title, headings, tuple(Row(row, row[0].text) for row in cells), caption)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each run of columns under one group's name, with its width. Empty if no column has a group."""
        names = [heading.group for heading in self.headings]
        return [(name, len(list(run))) for name, run in groupby(names)] if any(names) else []

    def without_drawings(self) -> "Table":
        return self.keeping([at for at, heading in enumerate(self.headings) if heading.kind != "forest"])

    def keeping(self, kept: Sequence[int]) -> "Table":
        rows = tuple(replace(row, cells=tuple(row.cells[at] for at in kept)) for row in self.rows)
        return replace(self, headings=tuple(self.headings[at] for at in kept), rows=rows)

    def values(self) -> list[list[str | float | None]]:
        """The header and the rows with real numbers. An interval takes two columns."""
        table = self.without_drawings()
        lines: list[list[str | float | None]] = [[] for _ in range(1 + len(table.rows))]
        for at, heading in enumerate(table.headings):
            is_interval = heading.kind == "interval"
            lines[0] += [f"{heading.full_name} {end}" for end in ("from", "to")] if is_interval else [heading.full_name]
            for line, row in zip(lines[1:], table.rows, strict=True):
                cell = row.cells[at]
                single = cell.text if cell.value is None or heading.kind == "text" else cell.value
                line += list(cell.interval or (None, None)) if is_interval else [single]
        return lines

    def texts(self) -> list[list[str]]:
        table = self.without_drawings()
        return [
            [heading.full_name for heading in table.headings],
            *([cell.text for cell in row.cells] for row in table.rows),
        ]


def as_spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if re.search(FORMULA_START, text) and not re.match(PLAIN_NUMBER, text) else text


def _pasteable(table: Table) -> list[list[str]]:
    """Spreadsheets read a hyphen as a minus, but not the typeset one."""
    kinds = [heading.kind for heading in table.without_drawings().headings]
    return [
        [
            as_spreadsheet_text(text.replace("−", "-") if kind == "number" else text)
            for text, kind in zip(line, kinds, strict=True)
        ]
        for line in table.texts()
    ]


def as_tab_separated(table: Table) -> str:
    def field(text: str) -> str:
        return '"' + text.replace('"', '""') + '"' if re.search(r'[\t\r\n]|^"', text) else text

    return "".join("\t".join(map(field, line)) + "\n" for line in _pasteable(table))


def as_html(table: Table) -> str:
    """For the clipboard: Word and Excel both paste it as a table."""
    kinds = [heading.kind for heading in table.without_drawings().headings]

    def row(line: list[str], tag: str) -> str:
        styles = ("mso-number-format:'\\@'" if kind == "text" else "text-align:right" for kind in kinds)
        cells = (
            f'<{tag} style="{style}">{html.escape(text)}</{tag}>' for text, style in zip(line, styles, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    header, *lines = _pasteable(table)
    body = row(header, "th") + "".join(row(line, "td") for line in lines)
    return (
        '<html><head><meta charset="utf-8"></head><body><table border="1" cellspacing="0" '
        f'cellpadding="4">{body}</table></body></html>'
    )


def text_width(text: str) -> int:
    """In Latin letters, of which a Korean syllable takes two."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def on_one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)


def as_aligned_text(table: Table) -> str:
    table = table.without_drawings()
    lines = [[heading.name for heading in table.headings], *table.texts()[1:]]
    if table.groups:
        lines.insert(0, [text for name, span in table.groups for text in [name, *[""] * (span - 1)]])
    lines = [list(map(on_one_line, line)) for line in lines]
    widths = [max(map(text_width, column)) for column in zip(*lines, strict=True)]

    def padded(text: str, to: int, heading: Heading) -> str:
        gap = " " * (to - text_width(text))
        return text + gap if heading.kind == "text" else gap + text

    body = ("  ".join(map(padded, line, widths, table.headings)).rstrip() for line in lines)
    return "\n".join([on_one_line(" · ".join(filter(None, (table.title, table.caption)))), *body, *table.notes])
