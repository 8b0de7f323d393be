"""The first screen: open a table, a sample, a lesson or a recent file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy, QWidget

from gui import theme
from gui.lessons import LESSONS
from gui.samples import SAMPLES, Sample
from gui.widgets.layout import boxed, column, emptied, grid, row
from gui.widgets.text import Label, button
from resources import FOLDER

RECENT_SHOWN = 5


class Welcome(QWidget):
    open_requested = Signal()
    chosen = Signal(object)
    """A Sample, a Lesson or a Path."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("page")
        logo = QLabel()
        logo.setPixmap(QIcon(str(FOLDER / "icons" / "logitlab.svg")).pixmap(60))
        title = column(
            Label("Logit Lab", "display"),
            Label("Logistic regression, from your file to odds ratios and a cut-off.", "muted"),
            spacing=0,
        )
        self.open = button("Open a table…", self.open_requested.emit, "primary")
        self.open.setMinimumSize(150, 36)
        hint = Label(
            "or drop a file here, or paste a table. CSV, Excel, OpenDocument, SPSS, Stata and Parquet all open.",
            "muted",
            wraps=True,
        )
        self.tiles = {sample.title: self._tile(sample) for sample in SAMPLES}
        tiles = list(self.tiles.values())
        self._recent, self._recent_title = column(spacing=0), Label("Recent", "heading")
        lessons = column(
            Label("Short lessons", "heading"),
            *(button(each.title, partial(self.chosen.emit, each), "link") for each in LESSONS),
            None,
            spacing=0,
        )
        self._body = boxed(
            column(
                row(logo, title, None, spacing=16),
                row(self.open, (hint, 1), spacing=14),
                column(Label("Samples", "heading"), grid([tiles[:2], tiles[2:]])),
                row((lessons, 1), (column(self._recent_title, self._recent, None, spacing=0), 1), spacing=10),
                spacing=24,
            )
        )
        self.setLayout(column(None, row(None, (self._body, 20), None), None, margin=20))

    def _tile(self, sample: Sample) -> QPushButton:
        tile = button("", partial(self.chosen.emit, sample), "tile")
        tile.setAccessibleName(f"Open the sample: {sample.title}")
        tile.setCursor(Qt.CursorShape.PointingHandCursor)
        tile.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        tile.setLayout(
            column(Label(sample.title, "title"), Label(sample.about, "muted", wraps=True), None, spacing=2, margin=12)
        )
        return tile

    def show_recent(self, paths: Sequence[Path]) -> None:
        self._body.setMaximumWidth(theme.scaled(780))
        for tile in self.tiles.values():
            tile.setMinimumHeight(theme.scaled(92))
        emptied(self._recent)
        self._recent_title.setVisible(bool(paths))
        for path in paths[:RECENT_SHOWN]:
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, theme.scaled(340))
            self._recent.addWidget(button(name, partial(self.chosen.emit, path), "link", str(path)))
