"""The manual, shown from the same pages as docs/."""

import re
from itertools import product

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextCursor, QTextDocument, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from gui import theme
from gui.widgets.layout import row
from resources import MANUAL

CHAPTERS = (
    "start",
    "reading",
    "explore",
    "model",
    "training",
    "evaluate",
    "diagnose",
    "predict",
    "files",
    "methods",
    "command-line",
    "installing",
)
CHAPTER_OF_PAGE = {"Data": "reading"}


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Logit Lab manual")
        self._texts = [(MANUAL / f"{name}.md").read_text(encoding="utf-8") for name in CHAPTERS]
        self.contents, self.text = QListWidget(), QTextBrowser(openLinks=False)
        self.contents.setAccessibleName("Chapters")
        self.text.setAccessibleName("The chapter")
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts])
        self.contents.setFixedWidth(theme.scaled(200))
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentRowChanged.connect(self._show_chapter)
        self.text.anchorClicked.connect(self._follow)
        self.setLayout(row(self.contents, (self.text, 1), margin=10, spacing=10))
        self.resize(theme.scaled(960), theme.scaled(640))

    def open_at(self, page: str) -> None:
        self._follow(QUrl(CHAPTER_OF_PAGE.get(page, page.lower())))
        self.show()
        self.raise_()
        self.activateWindow()

    def _follow(self, address: QUrl) -> None:
        """Only links between chapters lead anywhere: the product never touches the network."""
        name = address.path().removesuffix(".md")
        if name in CHAPTERS:
            self.contents.setCurrentRow(CHAPTERS.index(name))

    def _show_chapter(self, at: int) -> None:
        document = self.text.document()
        document.setDocumentMargin(16)
        # Screenshots of the window add nothing inside it.
        document.setMarkdown(
            re.sub(r"!\[.*?\]\(.*?\)", "", self._texts[at]), QTextDocument.MarkdownFeature.MarkdownDialectGitHub
        )
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _rule(frame)
        self.text.moveCursor(QTextCursor.MoveOperation.Start)


def _rule(table: QTextTable) -> None:
    """A thin line under each row, and no other."""
    style = table.format()
    style.setBorder(0)
    style.setBorderCollapse(True)
    style.setCellPadding(5)
    style.setCellSpacing(0)
    style.setTopMargin(6)
    style.setBottomMargin(12)
    table.setFormat(style)
    for down, across in product(range(table.rows()), range(table.columns())):
        cell = table.cellAt(down, across)
        look = cell.format().toTableCellFormat()
        look.setBottomBorder(1)
        look.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        look.setBottomBorderBrush(theme.current().colour("border" if down else "faint"))
        cell.setFormat(look)
