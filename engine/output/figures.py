"""The smaller tables: columns, fit, tests and performance."""

import math

import numpy as np

from engine.analysis import Details, Evaluation, Reading, Result
from engine.base.words import cutoff_words, figure, fixed, listed, p_value, percent
from engine.data.dataset import Column, Dataset, date_text
from engine.evaluation.curves import Summary
from engine.evaluation.performance import Performance
from engine.evaluation.residuals import tjur
from engine.evaluation.thresholds import Counts
from engine.model.significance import ChiSquare
from engine.output.descriptions import catch_words, method_words, rows_words
from engine.output.table import Cell, Table

PROPORTIONS = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "npv": "Neg. predictive value",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "flagged": "Flagged",
}
SCORES = {"f1": "F1", "mcc": "MCC"}
SUMMARIES = {
    "auc": "AUC",
    "ks": "KS",
    "average_precision": "Average precision",
    "brier": "Brier score",
    "log_loss": "Log loss",
}


def number(value: float | None, decimals: int = 3) -> Cell:
    return Cell("–") if value is None or math.isnan(value) else Cell(fixed(value, decimals), float(value))


def share(value: float) -> Cell:
    return Cell(percent(value), None if math.isnan(value) else float(value))


def column_summary(column: Column) -> str:
    if column.missing == len(column.values):
        return "empty"
    if column.kind == "text":
        return f"{len(column.texts):,} different values"
    if column.kind == "category":
        return listed(column.levels, 6)
    low, high = column.extent
    if column.kind == "date":
        return f"{date_text(low)} to {date_text(high)}"
    return f"{figure(low)} to {figure(high)}, mean {figure(mean_of(column))}"


def mean_of(column: Column) -> float:
    with np.errstate(all="ignore"):
        return float(np.nansum(column.values) / np.float64(len(column.values) - column.missing))


def columns_table(dataset: Dataset) -> Table:
    rows: list[list[Cell | str]] = [
        [column.name, column.kind, number(column.missing, 0), column_summary(column)] for column in dataset.columns
    ]
    caption = f"{dataset.kept_rows:,} rows, {len(dataset.columns):,} columns"
    return Table.of(dataset.name, ["Column", "Kind", "Missing", "Values"], rows, caption)


def fit_table(result: Result, evaluation: Evaluation | None) -> Table:
    figures = result.figures
    rows: list[list[Cell | str]] = [
        ["Log-likelihood", number(figures.log_likelihood, 2)],
        ["Log-likelihood with no features", number(figures.null_log_likelihood, 2)],
        ["Parameters", number(figures.parameters, 0)],
        ["AIC", number(figures.aic, 2)],
        ["BIC", number(figures.bic, 2)],
        ["McFadden R²", number(figures.mcfadden)],
        ["Nagelkerke R²", number(figures.nagelkerke)],
    ]
    if evaluation and len(result.rows.classes) == 2:
        rows.append(["Tjur R²", number(tjur(evaluation.training.tables[result.event]))])
    return Table.of("Fit", ["Figure", "Value"], rows, f"{method_words(result)} · {rows_words(result)}")


def tests_table(result: Result, details: Details) -> Table:
    def row(name: str, test: ChiSquare, vif: float | None = None) -> list[Cell | str]:
        p = Cell(
            p_value(test.p),
            None if math.isnan(test.p) else test.p,
            emphasis="strong" if test.p < 1 - result.spec.level else "plain",
        )
        return [name, number(test.statistic, 2), number(test.df, 0), p, Cell() if vif is None else number(vif, 2)]

    rows = []
    if details.tests:
        interacting = {name for pair in result.spec.interactions for name in pair}
        for effect, test in details.tests.effects.items():
            along = ", with its interactions" if len(effect) == 1 and effect[0] in interacting else ""
            rows.append(row(" × ".join(effect) + along, test, details.inflation[effect][0]))
        rows += [row(f"{name}: is it curved?", test) for name, test in details.tests.bends.items()]
        rows.append(row("Whole model", details.tests.model))
    if details.proportional_odds:
        rows.append(row("Unequal slopes at the thresholds (score test)", details.proportional_odds))
    kind = "penalised likelihood-ratio" if result.model.method == "firth" else "likelihood-ratio"
    across = ", across all classes" if result.model.kind == "multinomial" else ""
    return Table.of("Tests", ["Effect", "χ²", "df", "p", "GVIF"], rows, f"{kind} tests{across}")


def metrics_table(reading: Reading, cutoff: float, level: float, target: str = "") -> Table:
    """The shown rows' figures, with the training rows' beside them so that overfitting shows."""
    counts, evaluation = reading.table.at(cutoff), reading.evaluation
    shown, trained = counts.figures(), reading.training_table.at(cutoff).figures()
    rows: list[list[Cell | str]] = []
    for key, name in PROPORTIONS.items():
        limits = counts.interval(key, level)
        interval = Cell(" to ".join(map(percent, limits)), interval=limits) if limits else Cell()
        rows.append([name, share(shown[key]), interval, share(trained[key])])
    rows += [[name, number(shown[key]), Cell(), number(trained[key])] for key, name in SCORES.items()]
    for key, name in SUMMARIES.items():
        interval = _auc_interval(reading.summary) if key == "auc" else Cell()
        rows.append(
            [name, number(getattr(reading.summary, key)), interval, number(getattr(reading.training_summary, key))]
        )
    names = [
        "Figure",
        {"cross-validation": "Validated", "holdout": "Held out"}.get(evaluation.shown.origin, "Training"),
        f"{100 * level:.4g}% interval",
        "Training",
    ]
    width = 4 if evaluation.validated else 3
    event = f"{target} = {reading.focus}" if target else reading.focus
    caption = f"{event} at a cut-off of {cutoff_words(cutoff)} · {evaluation.shown.total:,.0f} {evaluation.shown.words}"
    return Table.of("Performance", names[:width], [row[:width] for row in rows], caption)


def _auc_interval(summary: Summary) -> Cell:
    limits = summary.auc_low, summary.auc_high
    return Cell() if math.isnan(summary.auc_low) else Cell(" to ".join(map(fixed, limits)), interval=limits)


def calls_table(counts: Counts, label: str, other: str, caption: str) -> Table:
    rows: list[list[Cell | str]] = [
        [label, number(counts.fn, 0), number(counts.tp, 0)],
        [other, number(counts.tn, 0), number(counts.fp, 0)],
    ]
    return Table.of("Calls at the cut-off", ["Actually", f"Called {other}", f"Called {label}"], rows, caption)


def confusion_table(performance: Performance) -> Table:
    rows: list[list[Cell | str]] = [
        [label, *(number(count, 0) for count in counts)]
        for label, counts in zip(performance.classes, performance.confusion, strict=True)
    ]
    caption = (
        f"each row called its most probable class · {performance.words} · accuracy {percent(performance.accuracy)}"
    )
    return Table.of(
        "Confusion matrix", ["Actually", *(f"Called {label}" for label in performance.classes)], rows, caption
    )


def classes_table(evaluation: Evaluation) -> Table:
    shown = evaluation.shown
    keys = ("sensitivity", "specificity", "precision", "f1")
    sizes = shown.confusion.sum(axis=1)
    by_class = np.array(
        [
            [*(shown.most_probable(label).figures()[key] for key in keys), shown.summaries[label].auc]
            for label in shown.classes
        ]
    )

    def row(name: str, size: float, figures: np.ndarray) -> list[Cell | str]:
        return [name, number(size, 0), *map(share, figures[:3]), *map(number, figures[3:])]

    # As in scikit-learn, a class that is never called counts as zero precision in the averages.
    filled, present = np.nan_to_num(by_class), sizes > 0
    rows = [row(*each) for each in zip(shown.classes, sizes, by_class, strict=True)]
    rows.append(row("Mean of classes", shown.total, filled[present].mean(axis=0)))
    rows.append(row("Mean by rows", shown.total, np.average(filled, axis=0, weights=sizes)))
    overall = [
        f"{each.words}: accuracy {percent(each.accuracy)}, log loss {fixed(each.log_loss)}"
        for each in dict.fromkeys([shown, evaluation.training])
    ]
    names = ["Class", "Rows", "Sensitivity", "Specificity", "Precision", "F1", "AUC"]
    return Table.of("By class", names, rows, " · ".join(["most probable class", *overall]))


def performance_tables(result: Result, reading: Reading, cutoff: float) -> list[Table]:
    evaluation = reading.evaluation
    if len(evaluation.shown.classes) > 2:
        return [confusion_table(evaluation.shown), classes_table(evaluation)]
    counts = reading.table.at(cutoff)
    caption = f"{catch_words(counts, result.spec.target, reading.focus)} On {evaluation.shown.words}."
    calls = calls_table(counts, reading.focus, result.rows.baseline, caption)
    return [calls, metrics_table(reading, cutoff, result.spec.level, result.spec.target)]
