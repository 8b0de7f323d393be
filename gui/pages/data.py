"""What is in the file, how it was read, and the steps taken on it."""

from functools import partial
from typing import get_args

from engine.base.pool import in_parallel
from engine.base.words import counted
from engine.data.dataset import Column, Kind
from engine.data.distribution import Distribution, distribution_of, row_order
from engine.data.formats.delimited import SEPARATORS
from engine.data.profile import objection_to
from engine.data.steps import ChangeKind
from engine.output.spreadsheet import write_rows
from engine.work import Work
from gui import theme
from gui.dialogs.importing import ImportDialog
from gui.dialogs.steps import ConditionDialog, MergeDialog
from gui.document import Document
from gui.exporting import ROW_FILES
from gui.tables.rows import RowsView
from gui.view import View
from gui.widgets.inputs import Picker, options
from gui.widgets.layout import GAP, Card, Part, boxed, column, emptied, form, row, scrolling
from gui.widgets.notices import NoticeList
from gui.widgets.text import Label, Line, allow, button

SORTING, SUMMARISING = "Sorting the rows", "Summarising the columns"


class DataPage(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._chosen = 0
        self._sort: tuple[str, bool] | None = None
        self.rows = RowsView("The table's rows", is_detailed=True)
        self.rows.column_chosen.connect(self._choose)
        self.rows.sort_requested.connect(self._sort_by)
        self._card = Card(
            "Rows",
            self.rows,
            button("Import options…", lambda: ImportDialog.for_open_table(self, document).open()),
            button(
                "Filter rows…", lambda: ConditionDialog(self, document, self._column().name, makes_classes=False).open()
            ),
            button("Export…", self._export),
        )
        self.kind = Picker("Kind of column", self._change_kind, options(get_args(Kind)))
        self._facts, self._steps, self._name = column(spacing=1), column(spacing=1), Line(role="title")
        self._objection, self._steps_title = Label(role="muted", wraps=True), Label("Steps", "heading")
        self._merge = button("Merge levels…", lambda: MergeDialog(self, document, self._column()).open())
        make = button(
            "Make two classes…", lambda: ConditionDialog(self, document, self._column().name, makes_classes=True).open()
        )
        self._how_read, self.notices = Label(role="muted", wraps=True), NoticeList(is_narrow=True)
        self.notices.fix_chosen.connect(document.apply_fix)
        parts: list[Part] = [
            self._name,
            form(("Kind", self.kind)),
            self._objection,
            self._facts,
            self._merge,
            make,
        ]
        details = column(
            *parts,
            self._steps_title,
            self._steps,
            Label("How it was read", "heading"),
            self._how_read,
            self.notices,
            None,
            spacing=8,
        )
        self._side = Card("", scrolling(boxed(details)))
        self._side.title.hide()
        self._side.subtitle.hide()
        self.setLayout(row((self._card, 1), self._side, spacing=GAP))

    def forget(self) -> None:
        super().forget()
        self.rows.rows.put(None, None)
        self._chosen, self._sort = 0, None

    def _column(self) -> Column:
        assert self.document.work is not None
        columns = self.document.work.dataset.columns
        return columns[min(self._chosen, len(columns) - 1)]

    def _choose(self, index: int) -> None:
        self._chosen = index
        self.refresh_if_visible()

    def _sort_by(self, index: int) -> None:
        """Rising, then falling, then as in the file."""
        self._chosen = index
        name = self._column().name
        self._sort = (
            (name, False) if self._sort is None or self._sort[0] != name else None if self._sort[1] else (name, True)
        )
        self.refresh_if_visible()

    def _change_kind(self, kind: Kind) -> None:
        self.document.add_step(ChangeKind(self._column().name, kind))

    def _export(self) -> None:
        assert self.document.work is not None
        dataset, sort = self.document.work.dataset, self._sort or (None, False)
        self.exporter.save(
            "Export the rows as they stand",
            "rows",
            ROW_FILES,
            lambda path, kept: write_rows(dataset, row_order(dataset, *sort), path, kept),
        )

    def refresh(self) -> None:
        work = self.document.work
        assert work is not None
        dataset = work.dataset
        self._side.setFixedWidth(min(theme.scaled(310), self.window().width() * 3 // 10))
        sort = self._sort = self._sort if self._sort and self._sort[0] in dataset else None
        is_plain = sort is None and dataset.kept is None
        order = (
            None
            if is_plain
            else self.ask(SORTING, (dataset, sort), lambda: row_order(dataset, *(sort or (None, False))))
        )
        self._card.dim(not is_plain and order is None)
        if (is_plain or order is not None) and self.memo.is_new("rows", dataset, sort):
            self.rows.header.sorted_by = sort
            self.rows.show_rows(dataset, order)
            kept = f"{dataset.kept_rows:,} of " if dataset.kept is not None else ""
            self._card.subtitle.setText(
                f"{kept}{counted(dataset.rows, 'row')} · {counted(len(dataset.columns), 'column')}"
            )
        shapes = self.ask(
            SUMMARISING,
            dataset,
            lambda: dict(
                zip(dataset.by_name, in_parallel(partial(distribution_of, dataset), dataset.columns), strict=True)
            ),
        )
        chosen = self._column()
        self.kind.put(chosen.kind)
        if self.memo.is_new("column", chosen, dataset, shapes is None):
            self.rows.header.distributions, self.rows.header.current = shapes or {}, dataset.columns.index(chosen)
            self.rows.header.viewport().update()
            self._show_column(chosen, shapes[chosen.name] if shapes else None)
        if self.memo.is_new("reading", work.table, work.steps):
            self._show_reading(work)

    def _show_column(self, chosen: Column, shape: Distribution | None) -> None:
        self._name.setText(chosen.name)
        objection = objection_to(chosen)
        self._objection.say(f"This column {objection.reason}." if objection else None)
        allow(self._merge, None if chosen.kind == "category" else "Only a category has levels to merge.")
        emptied(self._facts)
        for name, value in [("Missing", f"{shape.missing:,}"), *shape.facts] if shape else ():
            self._facts.addWidget(boxed(row((Line(name, "muted"), 1), Label(value))))

    def _show_reading(self, work: Work) -> None:
        emptied(self._steps)
        self._steps_title.setVisible(bool(work.steps))
        for at, step in enumerate(work.steps):
            remove = button("Remove", partial(self._remove_step, at), "link")
            remove.setAccessibleName(f"Remove the step: {step}")
            self._steps.addWidget(boxed(row((Label(f"{at + 1}. {step}", wraps=True), 1), remove)))
        found, word = work.table.found, work.table.line_word
        facts = [
            found.encoding and found.encoding.upper(),
            found.separator and f"{SEPARATORS.get(found.separator, repr(found.separator))}-separated",
            found.separator and f"decimal {'comma' if found.decimal == ',' else 'point'}",
            found.sheet and f"sheet “{found.sheet}”",
            found.header_line and f"names on {word} {found.header_line}",
        ]
        untouched = "" if work.table.notices else " Nothing was skipped, merged or changed."
        self._how_read.setText(
            (", ".join(str(fact) for fact in facts if fact) or "With the file's own names and types") + "." + untouched
        )
        self.notices.show_notices(sorted(work.table.notices, key=lambda notice: not notice.serious))

    def _remove_step(self, at: int) -> None:
        assert self.document.work is not None
        step = self.document.work.steps[at]
        self.document.edit(
            "Remove a step",
            lambda work: work.with_steps(tuple(each for each in work.steps if each is not step)),
            is_slow=None,
        )
