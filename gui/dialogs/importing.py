"""Overriding how a file is read, with a preview that follows every change."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.data.dataset import Dataset
from engine.data.formats.delimited import SEPARATORS
from engine.data.options import ReadOptions, Source
from engine.data.reading import read_table
from gui import theme
from gui.dialogs.base import Question
from gui.document import Document
from gui.tables.rows import RowsView
from gui.widgets.inputs import Check, NumberField, Option, Picker, options
from gui.widgets.layout import column, form, row
from gui.widgets.text import button

PREVIEW_ROWS = 200
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 with no mark",
    "cp949": "Korean (CP949)",
    "cp1252": "Western (CP1252)",
    "cp1250": "Central European (CP1250)",
    "cp1251": "Cyrillic (CP1251)",
    "cp932": "Japanese (CP932)",
    "gb18030": "Chinese (GB18030)",
    "mac-roman": "Western (old Mac)",
    "iso8859-1": "Latin-1 (takes any bytes)",
}
CHOICES: dict[str, tuple[str, dict[str, str]]] = {
    "encoding": ("Encoding", ENCODINGS),
    "separator": (
        "Separator",
        {mark: word.capitalize() for mark, word in {**SEPARATORS, " ": "space", ":": "colon"}.items()},
    ),
    "decimal": ("Decimal mark", {".": "Point (1.5)", ",": "Comma (1,5)"}),
    "date_order": ("Dates like 01/02", {"dmy": "Day first", "mdy": "Month first"}),
}
SWITCHES = {
    "quotes": "Quotes enclose cells",
    "keep_footer": "Keep totals and notes at the end",
    "keep_overlong": "Keep rows with too many fields",
    "keep_empty": "Keep empty rows and columns",
}


class ImportDialog(Question):
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        source: Source,
        chosen: Callable[[ReadOptions], None],
        table: Dataset | None = None,
    ) -> None:
        """`table` is the file as it was last read, if it was."""
        super().__init__(parent, "Import options", "Read the file")
        self._document, self._source, self._last = document, source, table
        self._options = table.options if table else ReadOptions()
        self.accepted.connect(lambda: chosen(self._options))
        self.pickers = {key: Picker(name, partial(self._set, key), width=18) for key, (name, _) in CHOICES.items()}
        self.sheet = Picker("Sheet", lambda value: self._change(sheet=value, header_line=None, data_line=None))
        self.header = NumberField(
            "Header line",
            lambda value: self._change(header_line=value, data_line=None),
            (0, 200),
            "automatic",
            is_whole=True,
        )
        self.codes = QLineEdit(placeholderText="such as 999, -200 or age=-1")
        self.codes.textEdited.connect(
            lambda text: self._change(
                missing_codes=tuple(code.strip() for code in re.split("[,;]", text) if code.strip())
            )
        )
        self.header.textEdited.connect(self.header.commit)
        self.switches = {key: Check(text, partial(self._set, key)) for key, text in SWITCHES.items()}
        self.preview = RowsView("Preview")
        first = form(*((name, self.pickers[key]) for key, (name, _) in CHOICES.items()))
        second = form(("Sheet", self.sheet), ("Header line (0 for none)", self.header), ("Missing codes", self.codes))
        reset = button("Let Logit Lab decide everything", self._reset, "link")
        self.lay_out(
            row((first, 1), (column(second, reset), 1), column(*self.switches.values()), spacing=18), (self.preview, 1)
        )
        self.resize(theme.scaled(980), theme.scaled(580))
        self.finished.connect(lambda: document.jobs.cancel("preview"))
        self._show_options()
        self._change()

    def _reset(self) -> None:
        self._options = ReadOptions()
        self._show_options()
        self._change()

    def _show_options(self) -> None:
        self.codes.setText(", ".join(self._options.missing_codes))
        self.header.put(self._options.header_line)
        for key, switch in self.switches.items():
            switch.put(getattr(self._options, key))

    def _show_findings(self) -> None:
        found = self._last.found if self._last else ReadOptions()
        for key, (_, names) in CHOICES.items():
            chosen, decided = getattr(self._options, key), getattr(found, key)
            automatic = "Automatic" + (f": {names.get(decided, decided)}" if decided and chosen is None else "")
            names = names | ({chosen: chosen} if chosen and chosen not in names else {})
            self.pickers[key].offer([Option(None, automatic), *(Option(*pair) for pair in names.items())])
            self.pickers[key].put(chosen)
        self.sheet.offer(options(self._last.sheets if self._last else ()))
        self.sheet.put(self._options.sheet or found.sheet)
        self.sheet.setEnabled(self.sheet.count() > 1)
        self.header.setPlaceholderText(
            "automatic" + (f": {found.header_line}" if found.header_line is not None else "")
        )

    def _set(self, option: str, value: object) -> None:
        self._change(**{option: value})

    def _change(self, **changes: Any) -> None:
        chosen = self._options = replace(self._options, **changes)
        source = self._source
        self._show_findings()

        def done(table: Dataset) -> None:
            self._last = table
            self.preview.setEnabled(True)
            self.preview.show_rows(table, None)
            self._show_findings()
            self.report(
                " ".join(
                    [
                        f"The first {table.rows:,} rows, in {len(table.columns):,} columns.",
                        *(notice.message for notice in table.notices[:3]),
                    ]
                ),
                True,
            )

        def failed(message: str) -> None:
            self.preview.setEnabled(False)
            self.report(message, False)

        self._document.jobs.start(
            "preview", "Reading a preview", lambda: read_table(source, chosen, PREVIEW_ROWS), done, failed
        )

    @staticmethod
    def for_open_table(parent: QWidget, document: Document) -> "ImportDialog":
        def reread(options: ReadOptions) -> None:
            document.edit("Change the import options", lambda work: work.reread(options), is_slow=True)

        assert document.work is not None
        return ImportDialog(parent, document, document.work.table.source, reread, document.work.table)
