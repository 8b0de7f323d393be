"""Unusual shapes and the slower features, as multiples of the time that reading the same table takes."""

from dataclasses import replace

import numpy as np
import xlsxwriter

from engine import analysis
from engine.data.dataset import Column
from engine.data.reading import read_table
from engine.evaluation import exploration
from engine.evaluation.curves import calibration_of
from engine.model.influence import influence_of
from engine.output.project import Project, load_project, save_project
from engine.output.scorer import Scorer
from engine.output.scoring import score_file, write_scored
from engine.work import Work
from tests.benchmarks.exact_fit import spec_for
from tests.benchmarks.tables import LEVELS, make_table, mixed_csv, write_csv
from tests.benchmarks.timing import best_time, row, run_process


def with_a_rare_level(table):
    codes = table["c0"].values.copy()
    codes[np.flatnonzero(table["y"].values == 0)[:7]] = 3
    rare = Column("c0", "category", codes, (*table["c0"].levels, "rare"))
    return replace(table, columns=tuple(rare if column.name == "c0" else column for column in table.columns))


SHAPES = {
    "0.05% events, 1,000,000 × 20": lambda: make_table(1_000_000, 20, event_rate=0.0002),
    "A 2,000-level category, 1,000,000 rows": lambda: make_table(1_000_000, 10, (2_000,)),
    "20 classes, 200,000 × 20": lambda: make_table(200_000, 20, classes=20),
    "2,000 columns, 30,000 rows": lambda: make_table(30_000, 2_000),
    "One level of one class, 1,000,000 rows (Firth)": lambda: with_a_rare_level(make_table(1_000_000, 10, LEVELS)),
}


def timed(name, action, reading):
    seconds, outcome = best_time(action, 1)
    row(name, f"{seconds / reading:.1f}× reading", f"{seconds:.2f} s")
    return outcome


def shapes(folder):
    for name, make in SHAPES.items():
        path = write_csv(make(), folder / "shape.csv")
        reading, table = best_time(lambda: read_table(path), 3)  # noqa: B023
        row(name, "", f"reading {reading:.2f} s")
        result = timed("  fit", lambda: analysis.train(table, spec_for(table)), reading)  # noqa: B023
        timed("  five folds", lambda: analysis.validate(result), reading)  # noqa: B023
        timed("  a test of each feature", lambda: analysis.details(result), reading)  # noqa: B023
        if result.intervals == "profile":
            timed("  profile intervals", lambda: analysis.infer(result), reading)  # noqa: B023


def formats(folder):
    plain = mixed_csv(folder, 1_000_000)
    reading, _ = best_time(lambda: read_table(plain), 3)
    text = plain.read_text()
    (korean := folder / "korean.csv").write_bytes(text.replace("L", "등급").encode("cp949"))
    (german := folder / "german.csv").write_text(text.replace(",", ";").replace(".", ","))
    timed("The 1,000,000-row file in CP949", lambda: read_table(korean), reading)
    timed("The same with decimal commas", lambda: read_table(german), reading)
    with xlsxwriter.Workbook(book := folder / "book.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for at, line in enumerate(text.split("\n", 100_001)[:100_001]):
            sheet.write_row(
                at, 0, [cell if at == 0 or column >= 10 else float(cell) for column, cell in enumerate(line.split(","))]
            )
    timed("A tenth of it as a workbook", lambda: read_table(book), reading / 10)


def stages(folder):
    path = mixed_csv(folder, 1_000_000)
    reading, table = best_time(lambda: read_table(path), 3)
    row("1,000,000 rows, 10 numbers and 8 categories", "", f"reading {reading:.2f} s")
    work = Work.on(table).with_target("y")
    result = analysis.train(table, work.spec)
    scorer, project = Scorer.of(work, result), folder / "work.logitlab"
    thresholds = analysis.assess(result).training.tables["yes"]
    for name, action in {
        "ranking the columns": lambda: exploration.survey(table, work.spec),
        "a test of each feature": lambda: analysis.details(result),
        "crude odds ratios": lambda: analysis.crude(result),
        "leverage and Cook's distance": lambda: influence_of(result.fit),
        "calibration": lambda: calibration_of(thresholds),
        "scoring the file and writing it": lambda: write_scored(score_file(scorer, path), folder / "scored.csv", []),
        "saving the project": lambda: save_project(project, Project(work, result)),
        "opening the project": lambda: load_project(project),
        "a PDF report, as a process": lambda: run_process(
            "main.py", "report", project, "--output", folder / "report.pdf"
        ),
    }.items():
        timed(f"  {name}", action, reading)


def run(folder):
    with np.errstate(all="ignore"):
        for measure in (shapes, formats, stages):
            measure(folder)
