"""The sentences that tell a user what reading did to their file, each with its undo."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from engine.base.arrays import Ints
from engine.base.notice import Fix, Notice
from engine.base.words import agree, counted, listed, quoted
from engine.data.dataset import Column, places
from engine.data.footer import TOTAL
from engine.data.grid import Grid
from engine.data.kinds import Finding
from engine.data.layout import Layout
from engine.data.levels import BARE_NUMBER
from engine.data.numbers import OTHER_MARK
from engine.data.scan import Scan

MARK_NAMES = {".": "point", ",": "comma"}
# With more columns affected than this, one notice covers them all.
SEPARATE_NOTICES = 3
MESSAGES = {
    "likely_code": (
        "Kept {examples} as a number in {cells}, but it stands far from the rest, as a code for missing does."
    ),
    "missing_marks": "Read {examples} as missing in {cells}.",
    "missing_codes": "Read your missing codes as missing in {cells}.",
    "declared_missing": "The file's own missing codes were read as missing in {cells}.",
    "na_label": "Kept “NA” as a label in {cells}, since the other labels are codes like it.",
    "stray_text": "Read {examples} as missing in {cells}: it does not fit the column's numbers or dates.",
    "units": "Read the numbers in {columns} as written, without {examples}.",
    "mixed_percent": "Among percentages, {examples} had no % sign in {cells}, and stayed as written: 0.07 is not 7%.",
    "case_merged": "Merged spellings that differ only by letter case in {cells}: {examples}.",
    "case_kept": "In {columns}, {examples} differ only by letter case. They were kept apart, as short codes often are.",
    "ambiguous_number": (
        "In {columns}, numbers such as {example} could have a decimal mark or a thousands mark. "
        "They were read with a decimal {mark}."
    ),
    "ambiguous_date": (
        "In {columns}, day and month cannot be told apart in dates such as {example}. They were read day first."
    ),
}
SERIOUS = {"likely_code", "stray_text", "mixed_percent", "ambiguous_number", "ambiguous_date"}


def layout_notices(grid: Grid, layout: Layout, asked_for_header: bool) -> Iterator[Notice]:
    def filled(records: slice) -> list[int]:
        return [record.line for record in grid.head[records] if record.is_filled]

    word = grid.line_word
    if len(grid.sheets) > 1:
        others = [quoted(sheet) for sheet in grid.sheets if sheet != grid.found.sheet]
        message = f"The table was read from {quoted(grid.found.sheet or '')}. The file also holds {listed(others)}."
        yield Notice("sheet", (), message, serious=False)
    if grid.names is not None:
        return
    if above := filled(slice(layout.first if layout.header is None else layout.header)):
        message = f"Left out {counted(len(above), word)} above the table ({places(word, above)})."
        yield Notice("title_rows", (), message, Fix("Start at the top", "header_line", (str(above[0]),)), False)
    if layout.header is None:
        if not asked_for_header:
            message = f"The first {word} looks like data, not names, so the columns are column_1, column_2 and so on."
            fix = Fix("Use it as names", "header_line", (str(grid.head[layout.first].line),))
            if above and len(layout.names) == 2 and grid.found.separator == ",":
                message += " If this is one column of numbers with commas in them, choose another separator."
            yield Notice("no_header", (), message, fix, serious=bool(above))
    elif below := filled(slice(layout.header + 1, layout.first)):
        message = f"Left out {places(word, below)}, under the column names: it looks like units, not data."
        yield Notice("unit_rows", (), message, Fix("Keep as data", "data_line", (str(below[0]),)))
    numbered = sum(bool(BARE_NUMBER.fullmatch(name)) for name in layout.names)
    if 2 * numbered > len(layout.names) and not asked_for_header:
        message = f"The column names are mostly numbers ({listed(layout.names, 4)}), so they could be a row of data."
        yield Notice("numbered_names", (), message, Fix("Read them as data", "header_line", ("0",)), False)
    if layout.row_names:
        message = "The header has one name fewer than the rows have fields, so the first column was read as row names."
        yield Notice("row_names", (), message)


def encoding_notices(asked: str | None, found: str | None) -> Iterator[Notice]:
    """Nothing in a file marks a code page, so one is always a guess."""
    if found and not asked and not found.startswith("utf"):
        message = f"The text was read as {found.upper()}. If letters look wrong, choose another in the import options."
        yield Notice("encoding", (), message, serious=False)


def row_notices(scan: Scan, word: str, width: int) -> Iterator[Notice]:
    if scan.overlong:
        count = len(scan.overlong)
        start = f"{counted(count, 'row')} {agree(count, 'has', 'have')} more fields than the table's {width} columns"
        start += f" ({places(word, scan.overlong)})"
        if scan.kept_overlong:
            yield Notice("malformed_rows", (), f"{start}. The extra fields were cut off.")
        else:
            message = f"{start} and {agree(count, 'was', 'were')} left out, since the cells may have shifted."
            yield Notice("malformed_rows", (), message, Fix("Keep, without the extra fields", "keep_overlong"))
    if scan.short:
        count = len(scan.short)
        yield Notice(
            "malformed_rows",
            (),
            f"{counted(count, 'row')} {agree(count, 'has', 'have')} fewer fields than the table's {width} columns "
            f"({places(word, scan.short)}). The last cells were read as missing.",
        )
    if scan.joined:
        message = (
            f"A quoted cell runs over lines that look like whole rows ({places(word, scan.joined)}). "
            "If they are rows, turn quotes off in the import options."
        )
        yield Notice("malformed_rows", (), message)
    if scan.headers:
        message = f"Left out {places(word, scan.headers)}, where the column names stand again."
        yield Notice("repeated_header", (), message, Fix("Keep as data", "keep_footer"), False)
    if len(scan.empty):
        message = f"Left out {counted(len(scan.empty), 'empty row')} ({places(word, scan.empty)})."
        yield Notice("empty_rows", (), message, Fix("Keep as missing", "keep_empty"), False)
    if scan.footer:
        first = next(cell for cell in scan.footer[0].cells if cell.strip())
        where = places(word, [record.line for record in scan.footer])
        message = f"Left out {where} at the end as a total or note ({quoted(first)})."
        yield Notice("footer_rows", (), message, Fix("Keep as data", "keep_footer"), False)


def name_notices(given: Sequence[str], names: Sequence[str], dropped: list[int], has_header: bool) -> Iterator[Notice]:
    if dropped:
        where = places("column", [at + 1 for at in dropped])
        message = f"Left out {counted(len(dropped), 'empty column')} with no name ({where})."
        yield Notice("empty_columns", (), message, Fix("Keep", "keep_empty"), False)
    renamed = [at for at, pair in enumerate(zip(given, names, strict=True)) if pair[0] != pair[1] and at not in dropped]
    if renamed and has_header:
        changes = (f"column {at + 1} is {quoted(names[at])}" for at in renamed)
        message = f"Names that were blank or repeated have been replaced: {listed(changes)}."
        yield Notice("renamed_columns", tuple(names[at] for at in renamed), message, serious=not given[-1])


def doubt_notices(columns: Sequence[Column], grid: Grid, lines: Ints) -> Iterator[Notice]:
    """Signs that the table is not what the user meant, where nothing was changed."""
    first = columns[0]
    is_unsplit = grid.found.separator and len(columns) == 1 and first.is_coded
    if is_unsplit and set(re.findall(r"[ ,;:|\t]", first.name)) & set(first.cell(0)):
        message = "The file was read as one column. If it holds several, choose the separator in the import options."
        yield Notice("one_column", (first.name,), message)
    for column in columns:
        totals = [code for code, level in enumerate(column.levels) if TOTAL.fullmatch(level)]
        if totals and grid.names is None and not grid.found.keep_footer:
            where = places(grid.line_word, lines[np.flatnonzero(np.isin(column.values, totals))])
            message = (
                f"Rows marked {quoted(column.levels[totals[0]])} in {column.name} were kept as data ({where}). "
                "If they add up other rows, filter them out."
            )
            yield Notice("total_rows", (column.name,), message)


def finding_notices(findings: Sequence[Finding], lines: Ints, word: str, decimal: str) -> Iterator[Notice]:
    by_code: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_code[finding.code].append(finding)
    for group in by_code.values():
        for some in [group] if len(group) > SEPARATE_NOTICES else [[finding] for finding in group]:
            yield _notice(some, lines, word, decimal)


def _notice(findings: list[Finding], lines: Ints, word: str, decimal: str) -> Notice:
    code, names = findings[0].code, tuple(finding.column for finding in findings)
    examples = list(dict.fromkeys(example for finding in findings for example in finding.examples))
    count = sum(len(finding.rows) for finding in findings)
    where = [f"{one.column}, {places(word, lines[one.rows], 3)}" for one in findings[:3] if len(one.rows)]
    where += [counted(len(findings) - 3, "more column")] if len(findings) > 3 else []
    other = OTHER_MARK[decimal]
    message = MESSAGES[code].format(
        columns=listed(names),
        cells=f"{counted(count, 'cell')} ({'; '.join(where)})",
        examples=listed(examples if code == "case_merged" else map(quoted, examples), 4),
        example=listed(map(quoted, examples[:1])),
        mark=MARK_NAMES[decimal],
    )
    fixes = {
        "missing_marks": Fix("Keep as labels", "keep_marks", names),
        "missing_codes": Fix("Keep as values", "missing_codes"),
        "declared_missing": Fix("Keep as labels", "keep_marks", names),
        "na_label": Fix("Read as missing", "drop_marks", names),
        "stray_text": Fix("Read the column as labels", "as_labels", names),
        "likely_code": Fix(
            "Read as missing",
            "missing_codes",
            tuple(f"{one.column}={code}" for one in findings for code in one.examples),
        ),
        "case_merged": Fix("Keep apart", "keep_case", names),
        "case_kept": Fix("Merge", "merge_case", names),
        "ambiguous_number": Fix(f"Use a decimal {MARK_NAMES[other]}", "decimal", (other,)),
        "ambiguous_date": Fix("Read month first", "date_order", ("mdy",)),
    }
    return Notice(code, names, message, fixes.get(code), code in SERIOUS)
