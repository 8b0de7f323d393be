"""A report from values and images, and its HTML. Whoever calls this draws the images."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Any

from engine import __version__, analysis
from engine.analysis import Reading, Result
from engine.base.notice import Notice
from engine.output import descriptions, figures
from engine.output.command import fit_command
from engine.output.odds import OddsView, for_print, odds_table
from engine.output.table import Table
from engine.work import Work
from resources import FOLDER

MOST_COLUMNS = 9
MOST_CRUDE_FEATURES = 60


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
    reading: Reading
    odds: Table
    tables: list[Table]
    """The further tables about the estimates, ready for print."""

    @staticmethod
    def of(work: Work, result: Result) -> "Findings":
        inference, evaluation = analysis.infer(result), analysis.validate(result)
        reading = analysis.read_off(result, evaluation, work.decision, with_band=True)
        work = work.with_goal_met(result, evaluation)
        view = OddsView(dict(work.units))
        tables = [figures.fit_table(result, evaluation)]
        if result.model.covariance is not None:
            tables.append(figures.tests_table(result, analysis.details(result)))
            if 1 < len(result.spec.features) <= MOST_CRUDE_FEATURES:
                paper = odds_table(result, inference, replace(view, crude=analysis.crude(result)))
                tables = [*for_print(replace(paper, title="Crude and adjusted odds ratios")), *tables]
        return Findings(work, result, reading, odds_table(result, inference, view), tables)

    @property
    def notices(self) -> list[Notice]:
        return [*self.result.notices, *self.reading.evaluation.notices, *self.work.dataset.notices]


def build_report(findings: Findings, of_effects: Sequence[Picture], of_performance: Sequence[Picture]) -> Report:
    work, result, reading = findings.work, findings.result, findings.reading
    lost = [notice.message for notice in findings.notices if notice.code == "rows_dropped"]
    others = [notice.message for notice in findings.notices if notice.code != "rows_dropped"]
    data: list[Block] = [" ".join([f"{work.table.name}: {descriptions.rows_words(result)}.", *lost])]
    data += [Code(f"SHA-256 {work.table.digest}")] if work.table.digest else []
    data += [f"Step {at}: {step}." for at, step in enumerate(work.steps, 1)]
    sections: list[tuple[str, list[Block]]] = [
        ("Data", data),
        ("Methods", [descriptions.methods_paragraph(result, reading, work.decision)]),
        ("Notices", [*others] or ["There are none."]),
        ("Estimates", [*for_print(findings.odds), *of_effects, *findings.tables]),
        ("Equation", [*map(Code, descriptions.equations(result.model))]),
        ("Performance", [*figures.performance_tables(result, reading, work.decision.cutoff), *of_performance]),
        ("To repeat this analysis", [Code(repeating_command(work, result))]),
    ]
    return Report(
        f"Logistic regression of {result.model.target}",
        f"{work.table.name} · {date.today():%Y-%m-%d} · Logit Lab {__version__}",
        [(name, [part for block in blocks for part in _page_wide(block)]) for name, blocks in sections],
    )


def repeating_command(work: Work, result: Result) -> str:
    spec, position, plan = result.spec, result.fit.position, result.fit.plan
    if position and plan:
        planned = spec.training.most_steps or (spec.training.epochs or 0) * plan.steps_an_epoch
        ended_as_planned = position.step == planned if planned else result.model.converged
        if not ended_as_planned:  # it was stopped, or carried further
            spec = replace(spec, training=replace(spec.training, epochs=None, most_steps=position.step))
    return fit_command(work, spec)


def _page_wide(block: Block) -> list[Block]:
    """A table too wide for a page becomes several, each with the names in front."""
    if not isinstance(block, Table) or len(block.headings) <= MOST_COLUMNS or block.groups:
        return [block]
    rest, width = range(1, len(block.headings)), MOST_COLUMNS - 2
    return [block.keeping([0, *rest[start : start + width]]) for start in range(0, len(rest), width)]


@cache
def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string((FOLDER / "report.html").read_text(encoding="utf-8"))


def as_html(report: Report) -> str:
    """Plain enough for Qt's text engine to print it too."""
    return str(_template().render(report=report, kind=lambda block: type(block).__name__))


def unbroken_parts(report: Report) -> list[Report]:
    """The report in the pieces that a page break should not cut: each block, with any heading above it."""
    blocks = (("" if at else name, [block]) for name, blocks in report.sections for at, block in enumerate(blocks))
    return [replace(report, sections=[]), *(Report("", "", [section]) for section in blocks)]
