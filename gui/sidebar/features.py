"""The list of columns to tick as features, each with how it is used."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit, QMenu, QSizePolicy, QTreeWidget, QTreeWidgetItem

from engine.data.dataset import Column, Kind
from engine.data.profile import objection_to
from engine.data.steps import ChangeKind
from engine.model.defaults import default_features
from engine.model.spec import Spec
from engine.work import Work
from gui import theme
from gui.document import Document
from gui.view import View
from gui.widgets.guard import guarded
from gui.widgets.layout import column, row
from gui.widgets.text import Label, button, literal, tip

MOST_LEVELS_OFFERED = 300


def _levels(column: Column, work: Work) -> tuple[dict[str, int], str]:
    """Those that pass the filters, with their rows, and the reference among them."""
    counts = zip(column.levels, work.dataset.level_counts_in(column).tolist(), strict=True)
    levels, chosen = (
        {level: count for level, count in counts if count},
        dict(work.spec.references if work.spec else ()).get(column.name),
    )
    return levels, chosen if chosen in levels and chosen else next(iter(levels), "")


def _use(column: Column, work: Work) -> tuple[str, str]:
    """How the column is used or why it is not, briefly and in full."""
    spec, objection = work.spec, objection_to(column)
    missing = work.dataset.missing_in(column)
    blanks = f", {missing:,} blank" if missing else ""
    if spec and column.name in spec.roles:
        return spec.roles[column.name], ""
    if spec and column.name not in spec.features and column.name in work.made_from(spec.target):
        return "gives the target", f"The target was made from {column.name}, which would give the answer away."
    if objection and (spec is None or column.name not in spec.features):
        return objection.brief, f"{column.name} {objection.reason}."
    if column.kind == "category":
        levels, reference = _levels(column, work)
        return (
            f"{len(levels):,} levels{blanks or f', vs {reference}'}",
            f"A category, compared with {reference}{blanks}. Click to change.",
        )
    shape = (
        "spline"
        if spec and column.name in spec.splines
        else "log"
        if spec and column.name in spec.logs
        else column.kind
    )
    return shape + blanks, f"Used as a {shape}{blanks}. Click to change."


@guarded
class FeatureList(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.search = QLineEdit(placeholderText="Search columns", clearButtonEnabled=True)
        self.search.setAccessibleName("Search columns")
        self.search.textChanged.connect(self._filter)
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setRootIsDecorated(False)
        self.tree.setUniformRowHeights(True)
        self.tree.setHeaderHidden(True)
        self.tree.header().setMinimumSectionSize(20)
        self.tree.setColumnWidth(1, 20)  # the last column then stretches to just the room that is left
        self.tree.setObjectName("featureList")
        self.tree.setAccessibleName("Features. Space ticks one, and Enter changes how it is used.")
        self.tree.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.tree.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.tree.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.itemChanged.connect(
            lambda item: self._tick({item.text(0)}, item.checkState(0) == Qt.CheckState.Checked)
        )
        self.tree.itemClicked.connect(lambda item, at: self._offer_uses(item) if at == 1 else None)
        self.tree.customContextMenuRequested.connect(lambda: self._offer_uses(self.tree.currentItem()))
        for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            shortcut = QShortcut(key, self.tree, lambda: self._offer_uses(self.tree.currentItem()))
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        self._items: dict[str, QTreeWidgetItem] = {}
        self._count = Label(role="muted")
        self.all = button(
            "All", partial(self._tick_shown, True), "link", "Tick every listed column that is fit to be a feature"
        )
        self.none = button("None", partial(self._tick_shown, False), "link", "Untick every listed column")
        self.setLayout(
            column(
                row(Label("Features", "heading"), self._count, None, self.all, self.none, spacing=4),
                self.search,
                (self.tree, 1),
                spacing=4,
            )
        )
        document.opened.connect(self.search.clear)

    def _filter(self) -> None:
        wanted = self.search.text().strip().casefold()
        spec = self.document.work.spec if self.document.work else None
        for name, item in self._items.items():
            is_hidden = wanted not in name.casefold() or (spec is not None and name == spec.target)
            if is_hidden != item.isHidden():
                item.setHidden(is_hidden)

    def _tick(self, names: set[str], is_ticked: bool) -> None:
        what = next(iter(names)) if len(names) == 1 else "features"
        self.memo.clear()  # so that a refused tick is put right
        self.document.edit(
            f"{'Tick' if is_ticked else 'Untick'} {what}", lambda work: work.with_ticked(names, is_ticked)
        )

    def _tick_shown(self, is_ticked: bool) -> None:
        work = self.document.work
        if work and work.spec:
            fit = (
                default_features(work.dataset, work.spec, work.made_from(work.spec.target))
                if is_ticked
                else self._items
            )
            self._tick({name for name in fit if not self._items[name].isHidden()}, is_ticked)

    def _offer_uses(self, item: QTreeWidgetItem | None) -> None:
        work = self.document.work
        if item is None or work is None:
            return
        chosen, spec = work.dataset[item.text(0)], work.spec
        name = chosen.name
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def offer(to: QMenu, text: str, is_current: bool, action: Callable[[], None]) -> None:
            added = to.addAction(literal(text), action)
            added.setCheckable(True)
            added.setChecked(is_current)

        kinds: tuple[Kind, ...] = ("number", "category")
        for kind in kinds:
            offer(menu, kind.capitalize(), chosen.kind == kind, partial(self.document.add_step, ChangeKind(name, kind)))
        if spec and name not in spec.roles and chosen.kind == "category":
            menu.addSeparator()
            submenu, (levels, current) = menu.addMenu("Reference level"), _levels(chosen, work)
            commonest = set(sorted(levels, key=lambda level: -levels[level])[:MOST_LEVELS_OFFERED])
            for level in filter(commonest.__contains__, levels):
                offer(
                    submenu, f"{level}\t{levels[level]:,}", level == current, partial(self._set_reference, name, level)
                )
        elif spec and name in spec.features and chosen.kind == "number":
            menu.addSeparator()
            for text, is_spline, is_log in (
                ("Straight line", False, False),
                ("Curve (natural spline)", True, False),
                ("Logarithm", False, True),
            ):
                is_current = (name in spec.splines, name in spec.logs) == (is_spline, is_log)
                offer(
                    menu,
                    text,
                    is_current,
                    partial(
                        self.document.edit_spec,
                        f"Shape {name}",
                        partial(Spec.with_shape, name=name, is_spline=is_spline, is_log=is_log),
                    ),
                )
        place = self.tree.visualItemRect(item)
        menu.popup(self.tree.viewport().mapToGlobal(QPoint(place.center().x(), place.bottom())))

    def _set_reference(self, name: str, level: str) -> None:
        self.document.edit_spec("Change the reference level", lambda spec: spec.with_reference(name, level))

    def refresh(self) -> None:
        work = self.document.work
        assert work is not None
        spec = work.spec
        with QSignalBlocker(self.tree):
            if list(self._items) != list(work.dataset.by_name):
                self.memo.clear()
                self.tree.clear()
                self._items = {name: QTreeWidgetItem(self.tree, [name]) for name in work.dataset.by_name}
            if self.memo.is_new("ticks", work.dataset, spec and replace(spec, strength=None)):
                features = set(spec.features if spec else ())
                for each in work.dataset.columns:
                    self._show(each, work, each.name in features)
                self._count.setText(f"{len(features):,}" if spec else "")
                self.all.setEnabled(spec is not None)
                self.none.setEnabled(spec is not None)
                self._filter()
                self._share_width()

    def _share_width(self) -> None:
        self.tree.setMinimumHeight(theme.scaled(110))
        longest = self.fontMetrics().horizontalAdvance(max(self._items, key=len, default=""))
        self.tree.setColumnWidth(0, min(max(longest + 36, theme.scaled(90)), self.width() - theme.scaled(96)))

    def resizeEvent(self, _event: object) -> None:
        self._share_width()

    def _show(self, shown: Column, work: Work, is_ticked: bool) -> None:
        item, (brief, full) = self._items[shown.name], _use(shown, work)
        can_tick = work.spec is not None and shown.name not in work.spec.roles and shown.kind in ("number", "category")
        if not self.memo.is_new(f"item {shown.name}", brief, full, is_ticked, can_tick):
            return
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        item.setFlags(flags | Qt.ItemFlag.ItemIsUserCheckable if can_tick else flags)
        item.setCheckState(0, Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
        item.setText(1, brief)
        item.setForeground(0, theme.current().colour("ink" if can_tick else "faint"))
        item.setForeground(1, theme.current().colour("accent" if is_ticked else "muted"))
        item.setToolTip(0, tip(shown.name))
        item.setToolTip(1, tip(full))
