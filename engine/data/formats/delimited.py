"""Delimited text. Arrow parses the regular rows; the csv module parses the few that are not."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from engine.base.arrays import Arrow, Ints
from engine.base.errors import InputError
from engine.base.progress import report
from engine.base.words import quoted
from engine.data.formats.text import as_utf8, not_a_table
from engine.data.grid import HEAD_RECORDS, Batch, Grid, Record, batch_of
from engine.data.limits import MOST_COLUMNS
from engine.data.options import ReadOptions

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe"}
HEAD_BYTES = 1 << 22
SEARCHED_BYTES = 1 << 18
SNIFFED_LINES = 60
SNIFFED_CHARACTERS = 60_000
LINE_BREAK = r"\r\n|\r|\n"
OTHER_DOCUMENTS = {
    "a web page or XML": r"<(\?xml|!doctype|html|table|meta)\b",
    "JSON": r'\[\s*\{|\{\s*"',
    "a PDF": "%PDF-",
}
# A few thousand at a time, so that no match keeps the interpreter for long.
WELL_QUOTED = r"""(?x)(?:
    [^"]+
    | (?<=[^{separator}\r\n])"                                     # inside a cell, a quote is just a character
    | "[^"]*(?:""[^"]*)*"(?=[ \t]*(?:[{separator}\r\n\x1a]|\Z))    # a quoted cell
    | "[^"\r\n]*(?:""[^"\r\n]*)*"(?!")                             # closed early, but on its own line
){{1,5000}}"""


def delimited_grid(name: str, content: memoryview, options: ReadOptions) -> Grid:
    content, encoding = as_utf8(name, content, options.encoding)
    start = len(codecs.BOM_UTF8) if bytes(content[:3]) == codecs.BOM_UTF8 else 0
    if options.separator == " ":
        content, start = _single_spaced(content, start), 0
    head = str(content[start : start + HEAD_BYTES], errors="ignore")
    _check_is_table(name, head)
    lines = list(islice(io.StringIO(head, newline=""), 10 * HEAD_RECORDS))
    if len(content) - start > HEAD_BYTES and len(lines) == 1:
        raise InputError(f"The first line of {name} is over {HEAD_BYTES >> 20} MB long, so it cannot be a table.")
    declared = re.fullmatch(r'"?sep=(.)"?[,;\t|]*\s*', lines[0], re.IGNORECASE)
    separator = options.separator or (declared and declared[1]) or _sniff(lines)
    if len(separator.encode()) != 1 or separator in '"\r\n\0':
        raise InputError(f"{quoted(separator)} cannot be a separator. Give one plain character, such as ; or |.")
    text = _Text(name, content, start, separator, options.quotes)
    skipped = 1 if declared else 0
    records = text.records(lines[skipped:], skipped + 1)[:HEAD_RECORDS]
    if any("\n" in cell or "\r" in cell for record in records for cell in record.cells):
        text.check_quotes()

    def batches(first: int, width: int) -> Iterator[Batch]:
        line = records[first].line
        offset = start + sum(len(one.encode()) for one in lines[: line - 1])
        fields = Counter(len(record.cells) for record in records[first:] if record.cells).most_common(1)
        return text.batches(offset, line, fields[0][0] if fields else width, width)

    return Grid(records, batches, replace(options, encoding=encoding, separator=separator), line_word="line")


def _check_is_table(name: str, head: str) -> None:
    opening = head[:4096].rstrip("\0")
    if len(re.findall("[\0-\x08\x0e-\x19]", opening)) > 2 + len(opening) // 100:
        raise not_a_table(name)
    if not head.strip("\0 \t\r\n"):
        raise InputError(f"{name} is empty. Choose a file that holds a table.")
    for kind, pattern in OTHER_DOCUMENTS.items():
        if re.match(pattern, opening.lstrip(), re.IGNORECASE):
            raise InputError(f"{name} holds {kind}, not a table that Logit Lab can read. Save it as CSV or Excel.")


def _single_spaced(content: memoryview, start: int) -> memoryview:
    """Columns lined up with spaces have any number of them between cells."""
    text = pa.array([bytes(memoryview(content)[start:])], pa.large_binary())
    for pattern, replacement in (("  +", " "), (r"\A | \z", ""), (r" ?([\r\n]) ?", r"\1")):
        text = pc.replace_substring_regex(text, pattern, replacement)
    return memoryview(text[0].as_py())


def _sniff(lines: list[str]) -> str:
    sample = "".join(([line for line in lines if not line.startswith(("# ", "##"))] or lines)[:SNIFFED_LINES])[
        :SNIFFED_CHARACTERS
    ]
    if set(sample) & set(SEPARATORS) <= {","}:  # there is nothing to choose, and the sniffer is slow to import
        return ","
    import clevercsv

    # Only double quotes are quotes here, and the sniffer would try apostrophes and escapes too.
    dialect = clevercsv.Detector().detect(re.sub(r"['~\\\0]", "", sample), delimiters=list(SEPARATORS))
    return (dialect and dialect.delimiter) or ","


@dataclass
class _Text:
    name: str
    content: memoryview
    start: int
    separator: str
    quotes: bool
    _is_checked: bool = False

    def check_quotes(self) -> None:
        """Both parsers let an unclosed quote swallow the rows after it, so a cell with line breaks calls for this."""
        if self._is_checked:
            return
        pattern = re.compile(WELL_QUOTED.format(separator=f"\\x{ord(self.separator):02x}").encode())
        text, end = memoryview(self.content)[self.start :], 0
        while match := pattern.match(text, end):
            end = match.end()
            report()
        if end < len(text):
            breaks = [bytes(self.content[: self.start + end]).count(mark) for mark in (b"\n", b"\r", b"\r\n")]
            raise InputError(
                f'On line {breaks[0] + breaks[1] - breaks[2] + 1:,} of {self.name}, a quote (") opens and is not '
                "closed, so the rows after it would be lost. Close the quote, or turn quotes off in the import options."
            )
        self._is_checked = True

    def records(self, lines: list[str], first_line: int) -> list[Record]:
        csv.field_size_limit(2 * HEAD_BYTES)
        quoting: Any = csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=self.separator, quoting=quoting, skipinitialspace=self.separator != " ")
        records, line = [], first_line
        for cells in reader:
            if len(cells) > MOST_COLUMNS and "".join(cells[MOST_COLUMNS:]).strip():
                raise InputError(
                    f"Line {line:,} of {self.name} has {len(cells):,} columns, over the limit of {MOST_COLUMNS:,}."
                )
            records.append(Record(line, cells))
            line = first_line + reader.line_num
        return records

    def batches(self, offset: int, line: int, fields: int, width: int) -> Iterator[Batch]:
        irregular: dict[int, str] = {}

        def set_aside(row: Any) -> str:
            irregular[row.number - 1] = row.text
            return "skip"

        has_quotes = self.quotes and any(
            b'"' in bytes(self.content[at : at + SEARCHED_BYTES])
            for at in range(offset, len(self.content), SEARCHED_BYTES)
        )
        block = max(HEAD_BYTES, fields << 13)
        names = [str(at) for at in range(fields)]
        position = blocks = 0
        try:
            reader = pyarrow.csv.open_csv(
                pa.BufferReader(pa.py_buffer(self.content)[offset:]),
                # Arrow numbers the irregular rows only when it parses on one thread.
                pyarrow.csv.ReadOptions(use_threads=False, block_size=block, column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char='"' if has_quotes else False,
                    newlines_in_values=has_quotes,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
            for parsed in _then_none(reader):
                blocks += 1
                regular = [pa.array([], pa.string())] * fields if parsed is None else parsed.columns
                count = len(regular[0])
                inserted: dict[int, str] = {}
                for number in sorted(irregular):
                    if number - position > count + len(inserted):
                        break
                    inserted[number - position] = irregular.pop(number)
                position += count + len(inserted)
                if count or inserted:
                    done = min(blocks * block / (len(self.content) - offset), 1.0)
                    batch, line = self._merged(regular, inserted, width, line, done, has_quotes)
                    yield batch
        except pa.ArrowInvalid:
            if has_quotes:
                self.check_quotes()
            raise InputError(
                f"After line {line:,}, {self.name} has a row over {block >> 20} MB long, so it cannot be a table."
            ) from None

    def _merged(
        self, regular: list[Arrow], inserted: dict[int, str], width: int, line: int, done: float, has_quotes: bool
    ) -> tuple[Batch, int]:
        """The regular rows with the irregular ones back in their places, and the next line's number."""
        count = len(regular[0])
        is_regular = np.ones(count + len(inserted), bool)
        is_regular[list(inserted)] = False
        spans = np.ones(len(is_regular), np.int64)
        spans[list(inserted)] += np.array([len(re.findall(LINE_BREAK, text)) for text in inserted.values()], int)
        if has_quotes:
            spans[is_regular] += _line_breaks(regular)
        lines = line + np.cumsum(spans) - spans

        overlong: list[int] = []
        for extra in regular[width:]:
            filled = pc.binary_length(pc.utf8_trim_whitespace(extra)).to_numpy() > 0
            overlong += lines[is_regular][filled].tolist()
        columns = regular[:width] + [pa.repeat("", count)] * (width - len(regular))
        short: tuple[int, ...] = ()
        if inserted:
            records = [self._record(text, int(lines[at])) for at, text in inserted.items()]
            extra_rows = batch_of(records, width, done)
            order = pa.array(np.argsort(np.argsort(~is_regular, kind="stable")))
            columns = [pa.concat_arrays(pair).take(order) for pair in zip(columns, extra_rows.columns, strict=True)]
            short, overlong = extra_rows.short, overlong + list(extra_rows.overlong)
        joined: tuple[int, ...] = ()
        if spans.max() > 1:
            self.check_quotes()
            joined = tuple(lines[self._hold_whole_rows(columns, spans - 1)].tolist())
        return Batch(columns, lines, done, short, tuple(sorted(set(overlong))), joined), line + int(spans.sum())

    def _record(self, text: str, line: int) -> Record:
        records = self.records(list(io.StringIO(text, newline="")), line)
        return records[0] if records else Record(line, [])

    def _hold_whole_rows(self, columns: list[Arrow], breaks: Ints) -> Ints:
        """Two stray quotes, such as ditto marks, pass for one cell. Such a cell has a row's separators per line."""
        rows = np.flatnonzero(breaks)
        separators = np.sum([pc.count_substring(cells.take(rows), self.separator).to_numpy() for cells in columns], 0)
        is_whole = (separators == breaks[rows] * (len(columns) - 1)) & (separators > 0)
        # Free text has as many now and then by chance.
        return rows[is_whole] if is_whole.mean() > 0.5 else rows[:0]


def _then_none(reader: Any) -> Iterator[Any]:
    """Each parsed batch, then None: irregular rows may still follow the last regular one."""
    yield from reader
    yield None


def _line_breaks(columns: list[Arrow]) -> Ints:
    breaks = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        characters = np.frombuffer(column.buffers()[2] or b"", np.uint8)
        if len(characters) and characters.min() <= ord("\r"):
            breaks += pc.count_substring_regex(column, LINE_BREAK).to_numpy()
    return breaks
