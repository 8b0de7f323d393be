"""A report from values and images, as HTML and as Word. Whoever calls this draws the images."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from engine import __version__, analysis
from engine.analysis import Reading, Result
from engine.base.notice import Notice
from engine.model.inference import Inference
from engine.output import descriptions, figures
from engine.output.arguments import fit_command
from engine.output.odds import OddsView, odds_table
from engine.output.table import Table
from engine.work import Work
from resources import FOLDER

MOST_COLUMNS = 9
MOST_CRUDE_FEATURES = 60
# Characters that XML, and so Word, cannot hold.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Picture:
    title: str
    png: bytes
    width: int
    height: int

    @property
    def address(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode()}"


@dataclass(frozen=True)
class Code:
    text: str


Block = str | Code | Table | Picture


@dataclass(frozen=True)
class Report:
    title: str
    byline: str
    sections: list[tuple[str, list[Block]]]


@dataclass(frozen=True)
class Findings:
    """Every stage of the analysis, ready for a report."""

    work: Work
    result: Result
    inference: Inference
    reading: Reading
    odds: Table
    tables: list[Table]

    @staticmethod
    def of(work: Work, result: Result) -> "Findings":
        inference, evaluation = analysis.infer(result), analysis.validate(result)
        reading = analysis.read_off(result, evaluation, work.decision, with_band=True)
        if reading.goal_cutoff is not None:
            work = replace(work, decision=replace(work.decision, cutoff=reading.goal_cutoff))
        view = OddsView(dict(work.units))
        tables = [figures.fit_table(result, evaluation)]
        if result.model.covariance is not None:
            tables.append(figures.tests_table(result, analysis.details(result)))
            if 1 < len(result.spec.features) <= MOST_CRUDE_FEATURES:
                paper = odds_table(result, inference, replace(view, crude=analysis.crude(result)))
                tables.insert(0, replace(paper, title="Crude and adjusted odds ratios"))
        return Findings(work, result, inference, reading, odds_table(result, inference, view), tables)

    @property
    def notices(self) -> list[Notice]:
        return [*self.result.notices, *self.reading.evaluation.notices, *self.work.dataset.notices]


def build_report(findings: Findings, of_effects: Sequence[Picture], of_performance: Sequence[Picture]) -> Report:
    work, result, reading = findings.work, findings.result, findings.reading
    lost = [notice.message for notice in result.notices if notice.code == "rows_dropped"]
    data: list[Block] = [
        f"{work.table.name}: {descriptions.rows_words(result)}. {' '.join(lost)}",
        Code(f"SHA-256 {work.table.digest}"),
    ]
    data += [f"Step {at}: {step}." for at, step in enumerate(work.steps, 1)]
    performance: list[Block] = [*figures.performance_tables(result, reading, work.decision.cutoff), *of_performance]
    spec = result.spec
    if result.fit.position:  # the run may have been stopped, or carried further
        spec = replace(spec, training=replace(spec.training, epochs=None, most_steps=result.fit.position.step))
    sections: list[tuple[str, list[Block]]] = [
        ("Data", data),
        ("Methods", [descriptions.methods_paragraph(result, reading, work.decision)]),
        ("Notices", [notice.message for notice in findings.notices] or ["No problems were found."]),
        ("Estimates", [findings.odds, *of_effects, *findings.tables, *map(Code, descriptions.equations(result.model))]),
        ("Performance", performance),
        ("To repeat this analysis", [Code(fit_command(work, spec))]),
    ]
    sections = [
        (name, [part for block in blocks for part in (_page_wide(block) if isinstance(block, Table) else [block])])
        for name, blocks in sections
    ]
    return Report(
        f"Logistic regression of {result.model.target}",
        f"{work.table.name} · {date.today():%Y-%m-%d} · Logit Lab {__version__}",
        sections,
    )


def _page_wide(table: Table) -> list[Table]:
    """A table too wide for a page becomes several, each with the names in front."""
    table = table.without_drawings()
    if len(table.headings) <= MOST_COLUMNS:
        return [table]
    leading = [at for at, heading in enumerate(table.headings) if at == 0 or heading.kind == "unit"]
    groups: dict[object, list[int]] = {}
    for at, heading in enumerate(table.headings):
        if at not in leading:
            groups.setdefault(
                heading.group.rpartition(", ")[0] or heading.group or (at - 1) // (MOST_COLUMNS - 1), []
            ).append(at)
    if set(groups) >= {"Crude", "Adjusted"}:
        groups["Crude"] += groups.pop("Adjusted")
    if sum(map(len, groups.values())) + len(leading) <= MOST_COLUMNS + 1:
        return [table]
    return [table.keeping([*leading, *columns]) for columns in groups.values()]


def as_html(report: Report) -> str:
    """Plain enough for Qt's text engine to print it too."""
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string((FOLDER / "report.html").read_text(encoding="utf-8"))
    return template.render(report=report, kind=lambda block: type(block).__name__)


def as_word(report: Report) -> bytes:
    import docx
    from docx.oxml.ns import qn
    from docx.shared import Mm, Pt

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height, page.left_margin, page.right_margin = Mm(210), Mm(297), Mm(20), Mm(20)
    normal: Any = document.styles["Normal"]
    normal.font.name, normal.font.size = "Calibri", Pt(10)
    normal.paragraph_format.space_after = Pt(6)
    normal.element.rPr.rFonts.set(qn("w:eastAsia"), "Malgun Gothic")
    document.add_heading(UNWRITABLE.sub(" ", report.title), 0)
    document.add_paragraph(UNWRITABLE.sub(" ", report.byline))
    for name, blocks in report.sections:
        document.add_heading(name, 1)
        for block in blocks:
            if isinstance(block, Table):
                _add_table(document, block)
            elif isinstance(block, Picture):
                document.add_picture(io.BytesIO(block.png), width=Mm(min(150, 220 * block.width / block.height)))
            elif isinstance(block, Code):
                font = document.add_paragraph().add_run(UNWRITABLE.sub(" ", block.text)).font
                font.name, font.size = "Consolas", Pt(8.5)
            else:
                document.add_paragraph(UNWRITABLE.sub(" ", block))
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _add_table(document: Any, table: Table) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.shared import Mm, Pt

    document.add_heading(UNWRITABLE.sub(" ", table.title), 2)
    document.add_paragraph(UNWRITABLE.sub(" ", table.caption)).paragraph_format.keep_with_next = True
    lines = table.texts()
    lengths = [
        min(max(len(word) for word in [*column[0].split(), *column[1:], ""]), 36) + 4
        for column in zip(*lines, strict=True)
    ]
    grid = document.add_table(0, len(lengths), "Light List Accent 1")
    grid.autofit = False
    for column, length in zip(grid.columns, lengths, strict=True):
        column.width = Mm(170 * length / sum(lengths))
    for at, line in enumerate(lines):
        row = grid.add_row()
        if at == 0:
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        for cell, text, heading in zip(row.cells, line, table.headings, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.alignment = WD_ALIGN_PARAGRAPH.LEFT if heading.kind == "text" else WD_ALIGN_PARAGRAPH.RIGHT
            paragraph.paragraph_format.space_after = Pt(1)
            paragraph.paragraph_format.keep_with_next = at < len(lines) - 1 <= 25
            run = paragraph.add_run(UNWRITABLE.sub(" ", text))
            run.font.size, run.bold = Pt(8.5), at == 0
    document.add_paragraph(UNWRITABLE.sub(" ", " ".join(table.notes)))
