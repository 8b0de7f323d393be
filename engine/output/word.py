"""A report as a Word document."""

import io
from typing import Any

from engine.base.progress import report as report_progress
from engine.output.report import Code, Picture, Report
from engine.output.table import Table, on_one_line, text_width

TEXT_MM = 174
LETTER_MM = 1.55
PADDING_MM = 1.1
MOST_UNBROKEN_ROWS = 30
HEADER_FILL, STRIPE_FILL = "DFEAF3", "F4F6F8"


def as_word(report: Report) -> bytes:
    from docx.shared import Mm

    document = _styled_document(on_one_line(report.title))
    document.add_heading(on_one_line(report.title), 0)
    document.add_paragraph(on_one_line(report.byline), "Remark")
    for name, blocks in report.sections:
        document.add_heading(name, 1)
        for block in blocks:
            if isinstance(block, Table):
                _add_table(document, block)
            elif isinstance(block, Picture):
                shape = document.add_picture(io.BytesIO(block.png), width=Mm(block.width * 25.4 / 96))
                shape._inline.docPr.set("descr", on_one_line(block.title))
            elif isinstance(block, Code):
                document.add_paragraph("\n".join(map(on_one_line, block.text.split("\n"))), "Code")
            else:
                document.add_paragraph(on_one_line(block))
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _element(tag: str, **attributes: object) -> Any:
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _styled_document(title: str) -> Any:
    import docx
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml.ns import qn
    from docx.shared import Mm, Pt, RGBColor

    document: Any = docx.Document()
    properties, page, styles = document.core_properties, document.sections[0], document.styles
    properties.author, properties.comments, properties.title = "", "", title[:255]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm((210 - TEXT_MM) / 2)
    page.footer_distance = Mm(9)
    normal = styles["Normal"]
    normal.font.name, normal.font.size = "Calibri", Pt(10)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(6), 1.0
    normal.element.rPr.rFonts.set(qn("w:eastAsia"), "Malgun Gothic")
    for name, size, gap in (("Remark", 9, 3), ("Code", 8.5, 6), ("Cell", 8, 1.5)):
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size, style.paragraph_format.space_after = normal, Pt(size), Pt(gap)
    styles["Remark"].font.color.rgb = RGBColor(0x5A, 0x64, 0x70)
    styles["Code"].font.name = "Consolas"
    styles["Cell"].paragraph_format.space_before = Pt(1.5)
    styles["Heading 1"].paragraph_format.space_before = Pt(14)
    styles["Heading 2"].font.size = Pt(11)
    footer = page.footer.paragraphs[0]
    footer.style, footer.alignment = styles["Remark"], WD_ALIGN_PARAGRAPH.RIGHT
    footer._p.append(_element("fldSimple", instr="PAGE"))
    return document


def _widths(table: Table) -> list[float]:
    """In millimetres. Figures never wrap, so the columns of text give way."""
    needs = []
    for at, heading in enumerate(table.headings):
        bold_words = (text_width(word) + 1 for word in heading.name.split())
        cells = (text_width(row.cells[at].text) + (row.cells[at].emphasis == "strong") for row in table.rows)
        letters = max([0, *bold_words, *cells])
        needs.append(LETTER_MM * letters + 2 * PADDING_MM + 1)
    if sum(needs) > TEXT_MM:
        needs[0] = max(TEXT_MM - sum(needs[1:]), min(needs[0], 28))
    whole = TEXT_MM if len(needs) > 3 else min(max(sum(needs), 0.6 * TEXT_MM), TEXT_MM)
    return [need * whole / sum(needs) for need in needs]


def _add_table(document: Any, table: Table) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Mm

    document.add_heading(on_one_line(table.title), 2)
    if table.caption:
        document.add_paragraph(on_one_line(table.caption), "Remark").paragraph_format.keep_with_next = True
    grid = document.add_table(0, len(table.headings))
    grid.autofit = False
    margins = _element("tblCellMar")
    margins.extend(_element(side, w=Mm(PADDING_MM).twips, type="dxa") for side in ("left", "right"))
    grid._tbl.tblPr.insert_element_before(margins, "w:tblLook")
    for column, width in zip(grid.columns, _widths(table), strict=True):
        column.width = Mm(width)
    sides = [WD_ALIGN_PARAGRAPH.LEFT if each.kind == "text" else WD_ALIGN_PARAGRAPH.RIGHT for each in table.headings]
    cell_style = document.styles["Cell"].style_id

    def write(cell: Any, text: str, side: Any, is_bold: bool, fill: str | None, is_kept: bool) -> None:
        paragraph = cell.paragraphs[0]
        paragraph._p.style = cell_style  # by its id, since a look-up by name searches every style
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = side, is_kept
        paragraph.add_run(on_one_line(text)).bold = is_bold
        if fill:
            cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", fill=fill))

    def new_row(kind: str) -> Any:
        row = grid.add_row()
        row._tr.get_or_add_trPr().append(_element(kind))
        return row.cells

    if table.groups:
        cells, start = new_row("tblHeader"), 0
        for name, span in table.groups:
            merged = cells[start].merge(cells[start + span - 1])
            write(merged, name, WD_ALIGN_PARAGRAPH.CENTER, True, HEADER_FILL, True)
            start += span
    for cell, heading, side in zip(new_row("tblHeader"), table.headings, sides, strict=True):
        write(cell, heading.name, side, True, HEADER_FILL, True)
    for at, row in enumerate(table.rows, 1):
        report_progress()
        is_kept = at < len(table.rows) + bool(table.notes) <= MOST_UNBROKEN_ROWS
        for cell, value, side in zip(new_row("cantSplit"), row.cells, sides, strict=True):
            write(cell, value.text, side, value.emphasis == "strong", None if at % 2 else STRIPE_FILL, is_kept)
    document.add_paragraph(on_one_line(" ".join(table.notes)), "Remark")
