"""Printing a report as a PDF, on A4 pages."""

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument

from engine.base.progress import report
from engine.output.report import Picture, Report, as_html, unbroken_parts
from engine.output.table import Table
from gui.theme import LIGHT

FOOTER_HEIGHT = 26


def as_pdf(built: Report) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(built.title)
    writer.setCreator("Logit Lab")
    writer.setResolution(96)
    writer.setPageLayout(
        QPageLayout(
            QPageSize(QPageSize.PageSizeId.A4),
            QPageLayout.Orientation.Portrait,
            QMarginsF(18, 16, 18, 10),
            QPageLayout.Unit.Millimeter,
        )
    )
    page = QSizeF(writer.width(), writer.height() - FOOTER_HEIGHT)
    pages = _paginated(built, writer, page)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for number, pieces in enumerate(pages, 1):
            report()
            if number > 1:
                writer.newPage()
            for document, top, skipped in pieces:
                painter.save()
                painter.translate(0, top - skipped)
                document.drawContents(painter, QRectF(0, skipped, page.width(), page.height() - top))
                painter.restore()
            font = painter.font()
            font.setPointSize(8)
            painter.setFont(font)
            painter.setPen(LIGHT.colour("muted"))
            footer = QRectF(0, page.height(), page.width(), FOOTER_HEIGHT)
            painter.drawText(
                footer, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, f"{number} of {len(pages)}"
            )
    return bytes(buffer.data().data())


def _paginated(built: Report, writer: QPdfWriter, page: QSizeF) -> list[list[tuple[QTextDocument, float, float]]]:
    """For each page, its pieces: each with its place on the page, and how much of it earlier pages took.

    Qt's own page breaks would strand headings and cut short tables.
    """
    pages: list[list[tuple[QTextDocument, float, float]]] = [[]]
    top = 0.0
    for part in unbroken_parts(built):
        report()
        document = QTextDocument()
        document.documentLayout().setPaintDevice(writer)
        document.setDocumentMargin(0)
        document.setHtml(as_html(part))
        document.setTextWidth(page.width())
        height = document.size().height()
        top += 16 if any(name or isinstance(blocks[0], Table | Picture) for name, blocks in part.sections) else 6
        if top + height > page.height():
            pages.append([])
            top = 0
        pages[-1].append((document, top, 0))
        if height > page.height():
            document.setPageSize(page)
            pages += [[(document, 0, at * page.height())] for at in range(1, document.pageCount())]
            height = document.documentLayout().blockBoundingRect(document.lastBlock()).bottom() % page.height()
        top += height
    return pages
