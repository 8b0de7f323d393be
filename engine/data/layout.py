"""Finding the table in a grid: its header, its first row and its width."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from engine.base.errors import InputError
from engine.data.grid import Record
from engine.data.looks import SEARCHED_ROWS, Looks
from engine.data.marks import tidied_name
from engine.data.options import ReadOptions

YEARS = range(1900, 2101)


@dataclass(frozen=True)
class Layout:
    header: int | None
    """Indices into the grid's head."""
    first: int
    names: tuple[str, ...]
    """One for each column; empty where the file gives none."""
    row_names: bool = False
    """The header is one name short because the first column holds row names, as R writes it."""


def find_layout(name: str, head: Sequence[Record], options: ReadOptions) -> Layout:
    if not any(record.is_filled for record in head):
        raise InputError(f"{name} has no cells with anything in them at its top. Choose a file that holds a table.")
    if options.header_line is None:
        header, first = _header_and_first_row(Looks(head))
    else:
        header = _record_at(name, head, options.header_line) if options.header_line else None
        first = 0 if header is None else header + 1
    if options.data_line is not None:
        first = max(_record_at(name, head, options.data_line), 0 if header is None else header + 1)
    body = [record.cells for record in head[first:] if record.is_filled]
    if not body:
        raise InputError(f"{name} has column names but no rows under them.")
    names = [] if header is None else [tidied_name(cell) for cell in head[header].cells]
    row_names = _starts_with_row_names(body, names)
    names = ([""] if row_names else []) + names
    return Layout(header, first, (*names, *[""] * (_width(body, len(names)) - len(names))), row_names)


def _width(body: list[Sequence[str]], names: int) -> int:
    lengths = Counter(map(len, body))
    if not names:
        return lengths.most_common(1)[0][0]
    # If some rows fit the header, the longer ones hold a stray separator, however many they are.
    if lengths[names] >= 0.1 * len(body):
        return names
    # Empty fields past the header are trailing separators, unless most rows fill them.
    reach = Counter(max(at for at, cell in enumerate(cells) if cell.strip()) + 1 for cells in body)
    return max(names, reach.most_common(1)[0][0])


def _record_at(name: str, head: Sequence[Record], line: int) -> int:
    for at, record in enumerate(head):
        if record.line >= line > 0:
            return at
    raise InputError(f"The table in {name} cannot start at line {line}. Choose a line from 1 to {head[-1].line}.")


def _header_and_first_row(looks: Looks) -> tuple[int | None, int]:
    wide = np.flatnonzero(looks.wide)[:SEARCHED_ROWS].tolist() or [int(np.argmax(looks.sizes))]
    if not looks.holds_values.any():
        # With labels everywhere, a header shows only by its words not standing again below.
        full = np.median(looks.sizes[wide])
        top = max(wide[:5], key=lambda row: min(looks.sizes[row], full))
        return _above_data(looks, top) if 2 * looks.recurring_words(top) > looks.sizes[top] else (top, top + 1)
    candidates = _rows_like_names(looks, wide)
    if not candidates:
        top = wide[0]
        return (top, top + 1) if len(wide) > 1 and _is_numbered_names(looks, top) else _above_data(looks, top)

    def merit(row: int) -> tuple[int, int, bool]:
        # Group names above and units below repeat themselves or leave gaps; the names do neither.
        names = set(looks.text[row][looks.filled[row] & looks.in_use])
        return len(names), -looks.value[row].sum(), looks.sizes[row : candidates[-1]].all()

    header = max(candidates, key=merit)
    first = header + 1
    for row in range(first, min(candidates[-1] + 2, len(looks.text) - 1)):
        if _is_units(looks, row):
            first = row + 1
        elif looks.sizes[row]:
            break
    return header, first


def _above_data(looks: Looks, top: int) -> tuple[int | None, int]:
    """The row `top` is data. Sparse rows just above it may be data too, or a header with blank names."""
    while top and looks.sizes[top - 1] and not looks.word[top - 1].any():
        top -= 1
    above = top - 1
    if top and looks.sizes[above] and not looks.value[above].any():
        is_title = looks.sizes[above] == 1 and looks.filled[above, : np.argmax(looks.in_use) + 1].any()
        if not is_title:
            return above, top
    return None, top


def _rows_like_names(looks: Looks, wide: list[int]) -> list[int]:
    """Those that come before the data start."""
    candidates: list[int] = []
    other_rows = 0
    for row in wide:
        if _is_names(looks, row):
            candidates.append(row)
            continue
        other_rows += 1
        is_data = other_rows > 1 or (candidates and 2 * looks.sizes[row] > looks.sizes[candidates].max())
        if is_data and not _table_starts_later(looks, row, candidates, wide):
            break
    return candidates


def _table_starts_later(looks: Looks, row: int, candidates: list[int], wide: list[int]) -> bool:
    """Details above a table ("Exported, 2026-03-01") are narrower than it, or set apart by a gap."""
    widest = looks.sizes[[*candidates, row]].max()
    return any(
        _is_names(looks, later)
        and (looks.sizes[later] > widest or (row < wide[0] + 5 and not looks.sizes[later - 1]))
        and not (candidates and looks.value[later].any())
        for later in wide
        if row < later <= row + 10
    )


def _is_names(looks: Looks, row: int) -> bool:
    """Whether the row has words where the rows below have numbers or dates."""
    words, values = looks.words_over_values(row), (looks.value[row] & looks.holds_values).sum()
    # A label column may be named for one of its labels, as `smoker` is.
    leads = not looks.wide[:row].any() and words == looks.holds_values.sum()
    is_new = words > looks.recurring_words(row) or (leads and not (looks.recurring(row) & looks.holds_values).any())
    return bool(words and words >= values and is_new)


def _is_units(looks: Looks, row: int) -> bool:
    return not looks.value[row].any() and looks.words_over_values(row) > looks.recurring_words(row)


def _is_numbered_names(looks: Looks, row: int) -> bool:
    """Whether the row's numbers are names, such as years or 0, 1, 2, and not data."""
    cells = looks.text[row][looks.value[row]]
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells) or looks.recurring_words(row):
        return False
    numbers, has_words = list(map(int, cells)), looks.word[row].any()
    if looks.words_over_values(row):
        return True
    if numbers and all(number in YEARS for number in numbers):
        following = looks.text[row + 1][looks.value[row]]
        return (has_words or len(numbers) > 2) and not set(following) & set(map(str, YEARS))
    counts_up = len(numbers) > 2 and numbers[0] <= has_words and set(np.diff(numbers)) == {1}
    return bool(counts_up and not looks.recurring(row)[looks.value[row]].all())


def _starts_with_row_names(body: list[Sequence[str]], names: list[str]) -> bool:
    rows = [cells for cells in body if len(cells) >= len(names)]
    if not (names and names[0] and rows) or any(len(cells) > len(names) + 1 for cells in rows):
        return False
    firsts = {cells[0].strip() for cells in rows if len(cells) > len(names) and cells[-1].strip()}
    return len(firsts) == len(rows) and all(first.isdecimal() or first[:1].isalpha() for first in firsts)


def unique_names(names: Sequence[str]) -> list[str]:
    """Blank names become `column_3`, repeats `a.1`, never taking a name that the file uses."""
    taken, given = set(names), set()
    unique = []
    for at, name in enumerate(names, 1):
        if not name or name in given:
            stem = name or f"column_{at}"
            options = (f"{stem}.{number}" if number else stem for number in count(1 if name else 0))
            name = next(option for option in options if option not in taken)
            taken.add(name)
        given.add(name)
        unique.append(name)
    return unique
