"""Scoring a file: one output row for each input row, with its cells as they were written."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.arrays import Arrow, Floats, Mask
from engine.base.errors import InputError
from engine.base.notice import Notice
from engine.base.progress import Progress, report
from engine.base.words import agree, counted, fixed, listed, quoted
from engine.data.dataset import Column, Dataset
from engine.data.dates import Dates
from engine.data.layout import unique_names
from engine.data.levels import as_category, matching_level
from engine.data.marks import MARKS_AMONG_VALUES, tidied
from engine.data.numbers import among
from engine.data.options import ReadOptions, Source
from engine.data.reading import Written, read_with_cells
from engine.data.steps import ChangeKind, MakeClasses, numbers_in, with_column
from engine.evaluation.performance import Performance, Scores
from engine.model.encoding import Category
from engine.output import figures
from engine.output.descriptions import catch_words
from engine.output.scorer import NO_OPTIMUM, Scorer, shares_of
from engine.output.spreadsheet import column_cells, write_columns
from engine.output.table import Cell, Table

LARGE_DRIFT = 0.25
FEWEST_ROWS_FOR_DRIFT = 50
ROWS_LEFT_OUT = ("empty_rows", "footer_rows", "unit_rows")


@dataclass(frozen=True, eq=False)
class Scored:
    scorer: Scorer
    name: str
    names: list[str]
    columns: list[Arrow]
    """The input's, then the results."""
    unscored: int
    performance: Performance | None
    drift: dict[str, float]
    notices: tuple[Notice, ...]

    @property
    def account(self) -> str:
        rows = len(self.columns[0])
        left = (
            f" The note column says why {self.unscored:,} {agree(self.unscored, 'was', 'were')} not."
            if self.unscored
            else ""
        )
        return f"Scored {rows - self.unscored:,} of {counted(rows, 'row')} in {self.name}.{left}"

    def calls_table(self) -> Table | None:
        performance, model = self.performance, self.scorer.model
        if performance is None or model.kind != "binary":
            return figures.confusion_table(performance) if performance else None
        counts = performance.tables[model.event].at(self.scorer.recipe.cutoff)
        caption = (
            f"{catch_words(counts, model.target, model.event)} AUC "
            f"{fixed(performance.summaries[model.event].auc) or '–'} · {performance.words}"
        )
        return figures.calls_table(counts, model.event, model.baseline, caption)

    def drift_table(self) -> Table | None:
        rows: list[list[Cell | str]] = [[name, figures.number(index)] for name, index in self.drift.items()]
        caption = "population stability index"
        return Table.of("Drift from the training rows", ["Feature", "Drift"], rows[:10], caption) if rows else None

    def tables(self) -> list[Table]:
        return [table for table in (self.calls_table(), self.drift_table()) if table]


@np.errstate(all="ignore")
def score_file(scorer: Scorer, path: Path, given: ReadOptions | None = None) -> Scored:
    table, written = _read(scorer, Source.file(path), given or ReadOptions())
    cells = dict(zip(table.by_name, written.columns, strict=True))
    notices = tuple(
        notice
        for notice in table.notices
        if notice.code in ("title_rows", "sheet")
        or (notice.serious and not notice.code.startswith(("stray", *ROWS_LEFT_OUT)))
    )
    scored = _scored(scorer, _prepared(scorer, table, written), cells, np.isin(table.lines, written.overlong), notices)
    return _with_every_row(scored, table) if any(n.code in ROWS_LEFT_OUT for n in table.notices) else scored


def _read(scorer: Scorer, source: Source, given: ReadOptions) -> tuple[Dataset, Written]:
    """A few rows can mislead the reader, so what the training file showed settles its doubts."""
    recipe = scorer.recipe
    changes = {
        name: getattr(recipe.reading, name) + value if isinstance(value, tuple) else value
        for name, value in vars(given).items()
        if value != getattr(ReadOptions(), name)
    }
    options = replace(replace(recipe.reading, **changes), keep_overlong=True)
    table, written = read_with_cells(source, options)
    separator = given.separator or recipe.separator
    if _absent(scorer, table) or (len(table.columns) == 1 and written.overlong):
        headers = (1, 0) if given.header_line is None else (given.header_line,)
        for mark, header in product(dict.fromkeys([separator, given.separator]), headers):
            with suppress(InputError):
                again = read_with_cells(source, replace(options, separator=mark, header_line=header))
                if not _absent(scorer, again[0]):
                    table, written = again
                    break
    is_ambiguous = any(notice.code == "ambiguous_number" for notice in table.notices)
    if is_ambiguous and table.found.separator == recipe.separator:
        return read_with_cells(source, replace(table.options, decimal=recipe.decimal))
    return table, written


def _with_every_row(scored: Scored, table: Dataset) -> Scored:
    """Puts back the empty rows, units and notes that the reader left out, so that the output lines up with the file."""
    header = table.found.header_line
    first = table.options.data_line or (header + 1 if header else None)
    options = replace(table.options, header_line=header, data_line=first, keep_empty=True, keep_footer=True)
    whole, written = read_with_cells(table.source, options)
    is_filled = [~among(tidied(cells.combine_chunks()), ("",)) for cells in written.columns]
    has_cells, is_case = np.logical_or.reduce(is_filled), np.isin(whole.lines, table.lines)
    rows = int(np.flatnonzero(has_cells | is_case)[-1]) + 1  # empty lines at the very end are no rows
    has_cells, is_case = has_cells[:rows], is_case[:rows]
    cells = {
        name: column[:rows]
        for name, column, filled in zip(whole.by_name, written.columns, is_filled, strict=True)
        if name in table or filled.any()
    }
    places = pa.array(np.cumsum(is_case) - 1, mask=~is_case)
    *results, notes = (column.take(places) for column in scored.columns[len(table.columns) :])
    reasons = pc.if_else(pa.array(has_cells), "the row looks like a note, a total or units", "the row is empty")
    return replace(
        scored,
        names=_names(scored.scorer, cells),
        columns=[*cells.values(), *results, pc.if_else(pa.array(is_case), notes, reasons)],
        unscored=scored.unscored + int(np.count_nonzero(~is_case)),
    )


def _names(scorer: Scorer, inputs: Iterable[str]) -> list[str]:
    """The results keep their documented names, so an input column of the same name gives way."""
    ours = [*(f"probability_{label}" for label in scorer.model.classes), "predicted", "note"]
    return [*unique_names([*ours, *inputs])[len(ours) :], *ours]


@np.errstate(all="ignore")
def score_dataset(scorer: Scorer, dataset: Dataset) -> Scored:
    """The table that the model learned from, after its steps, with every row."""
    cells = {column.name: column_cells(column) for column in dataset.columns}
    return replace(_scored(scorer, dataset, cells, np.zeros(dataset.rows, bool), ()), performance=None, drift={})


def write_scored(scored: Scored, path: Path, protected: Iterable[Path | None]) -> None:
    write_columns(path, scored.names, scored.columns, protected)


def _found(scorer: Scorer, table: Dataset) -> dict[str, Column]:
    """By their names in the training file, which may differ in letter case."""
    found = {}
    for name, _ in scorer.recipe.columns:
        with suppress(InputError):
            found[name] = table[name]
    return found


def _absent(scorer: Scorer, table: Dataset) -> list[str]:
    found = _found(scorer, table)
    return [name for name in scorer.recipe.sources_of(list(scorer.model.encoding.by_name)) if name not in found]


def _prepared(scorer: Scorer, table: Dataset, written: Written) -> Dataset:
    """The columns in the kinds that the training file had, after the recorded steps."""
    recipe, found = scorer.recipe, _found(scorer, table)
    if absent := _absent(scorer, table):
        raise InputError(
            f"{table.name} has no {agree(len(absent), 'column', 'columns')} "
            f"{listed(map(quoted, absent), 20)}, which the model needs. "
            f"Its columns are {listed(table.by_name, 12)}."
        )
    dataset = replace(table, columns=tuple(replace(column, name=name) for name, column in found.items()))
    for name, kind in recipe.columns:
        if name not in found or kind == "text":
            continue
        cells = written.columns[table.columns.index(found[name])]
        if kind == "number" and found[name].kind == "date":
            # Numbers that happen to look like 20240131 are still numbers, and true dates are not.
            dataset = with_column(dataset, Column(name, "number", numbers_in(_texts(cells))))
        elif kind == "date" and found[name].kind == "number":
            seconds = Dates.of(_texts(cells)).seconds["dmy"]
            dataset = with_column(dataset, Column(name, "date", seconds))
        else:
            dataset = ChangeKind(name, kind).apply(dataset, is_lenient=True)
    for step in recipe.steps:
        if (step.condition.column if isinstance(step, MakeClasses) else step.column) in dataset:
            dataset = step.apply(dataset, is_lenient=True) if isinstance(step, ChangeKind) else step.apply(dataset)
    return dataset


def _texts(cells: Arrow) -> Arrow:
    texts = pc.fill_null(pc.cast(cells, pa.string()), "")
    return tidied(texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts)


def _scored(
    scorer: Scorer, dataset: Dataset, cells: dict[str, Arrow], shifted: Mask, notices: tuple[Notice, ...]
) -> Scored:
    model, recipe = scorer.model, scorer.recipe
    report(Progress("Scoring"))
    chances = model.chances(model.linear(dataset.by_name) + recipe.log_odds_shift)
    notes, is_unscored = _notes(scorer, dataset, cells, shifted)
    is_unscored |= np.isnan(chances[0])
    chances[:, is_unscored] = np.nan
    if model.kind == "binary":
        event = model.classes.index(model.event)
        called = np.where(chances[event] >= recipe.cutoff, event, 1 - event)
    else:
        called = chances.argmax(axis=0)
    results = [
        *(pa.array(row, mask=is_unscored) for row in chances),
        pa.array(model.classes).take(pa.array(called, mask=is_unscored)),
        notes,
    ]
    names = _names(scorer, cells)
    if not model.converged:
        notices = (Notice("not_converged", (), NO_OPTIMUM), *notices)
    drift = _drift(scorer, dataset)
    if drifted := tuple(name for name, index in drift.items() if index > LARGE_DRIFT):
        message = (
            f"{listed(drifted)} {agree(len(drifted), 'has', 'have')} drifted far from the training rows, "
            "so the probabilities may be off."
        )
        notices = (Notice("drift", drifted, message), *notices)
    performance = _performance(scorer, dataset, chances, ~is_unscored)
    return Scored(
        scorer, dataset.name, names, [*cells.values(), *results], int(is_unscored.sum()), performance, drift, notices
    )


def _notes(scorer: Scorer, dataset: Dataset, cells: dict[str, Arrow], shifted: Mask) -> tuple[Arrow, Mask]:
    """Each row's reasons for having no score, and the rows that have any."""
    encoding = scorer.model.encoding
    faults = dict(encoding.faults(dataset.by_name))
    folded = {name.casefold(): column for name, column in cells.items()}
    reasons: list[tuple[Mask, Arrow]] = [(shifted, pa.repeat("the row has too many fields", int(shifted.sum())))]
    for name, feature in encoding.by_name.items():
        fills = feature.fills if isinstance(feature, Category) else feature.fill is not None
        if name not in faults and not (fills and dataset[name].missing):
            continue
        is_fault = faults.get(name, np.zeros(dataset.rows, bool))
        suspect = is_fault | dataset[name].blanks()
        source = scorer.recipe.sources_of([name])[0]
        column = cells[source] if source in cells else folded[source.casefold()]
        texts = _texts(column.filter(pa.array(suspect)))
        is_blank = (
            among(texts, ("", *MARKS_AMONG_VALUES, *scorer.recipe.reading.codes_for(source)))
            & dataset[name].blanks()[suspect]
        )
        problem = "is a level never seen in training" if dataset[name].is_coded else "is not a usable number"
        words = pc.if_else(
            pa.array(is_blank), f"{name} is blank", pc.binary_join_element_wise(f"{name}: “", texts, f"” {problem}", "")
        )
        is_refused = is_fault[suspect] | ~is_blank  # a true blank is filled, but a word among numbers is not
        suspect[suspect.copy()] = is_refused
        reasons.append((suspect, words.filter(pa.array(is_refused))))
    is_unscored = np.logical_or.reduce([rows for rows, _ in reasons])
    notes = pa.repeat("", int(is_unscored.sum()))
    for rows, words in reasons:
        here = rows[is_unscored]
        spread = words.take(pa.array(np.cumsum(here) - 1, mask=~here))
        notes = pc.coalesce(pc.binary_join_element_wise(notes, spread, "; "), notes)
    return pc.utf8_slice_codeunits(notes, 2).take(pa.array(np.cumsum(is_unscored) - 1, mask=~is_unscored)), is_unscored


def _drift(scorer: Scorer, dataset: Dataset) -> dict[str, float]:
    indices = {}
    for usual in scorer.recipe.training if dataset.rows >= FEWEST_ROWS_FOR_DRIFT else ():
        report()
        column = dataset[usual.name]
        present = max(dataset.rows - column.missing, 1)
        then, now = (
            np.array(usual.shares),
            shares_of(scorer.model.encoding.by_name[usual.name], column, usual.edges, None),
        )
        then, now = (np.maximum(shares, 0.5 / present) for shares in (then, now))
        # Sampling alone gives about this much, which would flag every small file.
        by_chance = 2 * (len(then) - 1) / present
        indices[usual.name] = max(float((now - then) @ np.log(now / then)) - by_chance, 0.0)
    return dict(sorted(indices.items(), key=lambda pair: -pair[1]))


def _performance(scorer: Scorer, dataset: Dataset, chances: Floats, is_scored: Mask) -> Performance | None:
    model, recipe = scorer.model, scorer.recipe
    if model.target not in dataset or (recipe.trials and recipe.trials not in dataset):
        return None
    rows, target = np.arange(dataset.rows), dataset[model.target]
    if recipe.trials:
        weights = np.concatenate([dataset[recipe.trials].values - target.values, target.values])
        rows, labels = np.tile(rows, 2), np.repeat([0, 1], dataset.rows)
    else:
        try:
            target = as_category(target)
        except InputError:
            return None
        known = [matching_level(model.classes, level) for level in target.levels]
        labels = np.array([*(-1 if label is None else model.classes.index(label) for label in known), -1])[
            target.values
        ]
        weights = (
            dataset[recipe.weights].values if recipe.weights and recipe.weights in dataset else np.ones(dataset.rows)
        )
    usable = is_scored[rows] & (labels >= 0) & (weights > 0)
    if not usable.any():
        return None
    scores = Scores(
        rows[usable],
        labels[usable],
        chances[:, rows[usable]],
        None if np.all(weights[usable] == 1) else weights[usable],
    )
    return Performance.of("new rows", model.classes, model.event, scores)
