"""Models side by side. Figures of fit are compared only on the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.analysis import Evaluation, Result, read_off
from engine.base.words import cutoff_words, figure, listed
from engine.data.steps import Step
from engine.evaluation.goals import Decision
from engine.model.inference import Inference
from engine.model.significance import ChiSquare
from engine.model.spec import Spec
from engine.output.descriptions import method_words, outcome_words, validation_words
from engine.output.figures import PROPORTIONS, number, share
from engine.output.odds import OddsView, odds_table, unit_of
from engine.output.table import Cell, Heading, Row, Table
from engine.output.verdicts import chi_square_words


@dataclass(frozen=True, eq=False)
class Pin:
    name: str
    steps: tuple[Step, ...]
    result: Result
    inference: Inference
    evaluation: Evaluation


def obstacle(pin: Pin, other: Pin) -> str | None:
    """Why the two models' figures of fit cannot be compared."""
    first, second = pin.result.rows, other.result.rows
    if (pin.result.spec.target, set(first.classes), first.size) != (
        other.result.spec.target,
        set(second.classes),
        second.size,
    ):
        return f"{pin.name} predicts something else"
    if not np.array_equal(first.weights_or_ones(), second.weights_or_ones()):
        counts = f"{first.total:,.0f} against {second.total:,.0f}"
        return f"{pin.name} learned from other rows ({counts}), because of blanks, filters or the hold-out"
    recode = np.array([second.classes.index(label) for label in first.classes])
    if not np.array_equal(recode[first.labels[first.used]], second.labels[first.used]):
        return f"{pin.name} has other classes for these rows"
    return None


def nested_test(first: Pin, second: Pin) -> ChiSquare | None:
    """The likelihood-ratio test, if one model is the other with terms added."""
    smaller, larger = sorted((first.result, second.result), key=lambda result: result.model.parameters)
    if obstacle(first, second) or any(r.model.method != "ml" or not r.model.converged for r in (smaller, larger)):
        return None
    small, large = smaller.spec, larger.spec
    is_nested = (
        all(
            name in large.features
            and (name in small.logs) == (name in large.logs)
            and np.array_equal(smaller.rows.columns[name].values, larger.rows.columns[name].values, equal_nan=True)
            for name in small.features
        )
        and set(small.splines) <= set(large.splines)
        and set(map(frozenset, small.interactions)) <= set(map(frozenset, large.interactions))
        and small.ordered == large.ordered
    )
    df = larger.model.parameters - smaller.model.parameters
    gain = larger.figures.log_likelihood - smaller.figures.log_likelihood
    return ChiSquare(max(2 * gain, 0), df) if is_nested and df else None


def _features_words(spec: Spec, current: Spec | None) -> str:
    """A pinned model is told by how it differs from the current one."""

    def parts(of: Spec) -> list[str]:
        shapes = [*(f"a curve in {name}" for name in of.splines), *(f"the log of {name}" for name in of.logs)]
        return [*of.features, *shapes, *map(" × ".join, of.interactions)]

    if current is None:
        return listed(parts(spec), 3)
    own, theirs = parts(spec), parts(current)
    changes = {
        "with": [each for each in own if each not in theirs],
        "without": [each for each in theirs if each not in own],
    }
    return "; ".join(f"{word} {listed(names, 2)}" for word, names in changes.items() if names) or "the same"


def _calls(pin: Pin, decision: Decision) -> dict[str, Cell]:
    """With two classes, at the cut-off that the user's goal picks for this model, or else at their own."""
    if len(pin.result.rows.classes) > 2:
        return {"Accuracy": share(pin.evaluation.shown.accuracy)}
    reading = read_off(pin.result, pin.evaluation, decision)
    cutoff, goal = reading.cutoff_for(decision), decision.goal
    counts = reading.table.at(cutoff)
    cells = {"Cut-off": Cell(cutoff_words(cutoff), cutoff)}
    cells |= {PROPORTIONS[key]: share(counts.figures()[key]) for key in ("sensitivity", "specificity", "accuracy")}
    if goal and goal.kind == "cost":
        cost = counts.costs(goal.amount, goal.miss_cost)[0]
        cells["Cost a row"] = Cell(figure(cost), cost)
    return cells


def fit_comparison(pins: Sequence[Pin], decision: Decision) -> Table:
    """The last is the current model, with which the others are compared."""
    current = pins[-1]
    notes, columns = [], []
    for pin in pins:
        result, shown = pin.result, pin.evaluation.shown
        reason = obstacle(pin, current)
        cells = {
            "Features": Cell(_features_words(result.spec, None if pin is current else current.result.spec)),
            "Method": Cell(method_words(result)),
            "Rows": number(result.rows.total, 0),
            "Parameters": number(result.figures.parameters, 0),
        }
        if reason:
            notes.append(f"Not compared: {reason}.")
        else:
            fit = {
                "Log-likelihood": result.figures.log_likelihood,
                "AIC": result.figures.aic,
                "BIC": result.figures.bic,
            }
            cells |= {name: number(value, 2) for name, value in fit.items()}
        if is_validated_alike(pin, current):
            auc = float(np.mean([summary.auc for summary in shown.summaries.values()]))
            cells |= {"Scored on": Cell(shown.words), "AUC": number(auc), "Log loss": number(shown.log_loss)}
            # The cut-off is for the current event, and says nothing of a model of the other class.
            is_for_same_event = len(shown.classes) > 2 or result.event == current.result.event
            cells |= _calls(pin, decision) if is_for_same_event else {}
            notes += [] if is_for_same_event else [f"{pin.name} has the other event, so its calls are not compared."]
        elif not reason:
            notes.append(
                f"{pin.name} was validated by {validation_words(result.spec)}, on other rows, "
                "so those figures are not compared."
            )
        if pin is not current and (test := nested_test(pin, current)):
            notes.append(f"{pin.name} and {current.name} are nested: likelihood-ratio {chi_square_words(test)}.")
        elif pin is not current and not reason:
            notes.append(
                f"{pin.name} has no likelihood-ratio test against {current.name}: "
                "that needs two maximum-likelihood fits, one with added terms."
            )
        columns.append(cells)
    rows: list[list[Cell | str]] = [[name, *(cells.get(name, Cell("–")) for cells in columns)] for name in columns[-1]]
    table = Table.of("Models", ["", *(pin.name for pin in pins)], rows, outcome_words(current.result.model))
    return Table(table.title, table.headings, table.rows, table.caption, tuple(notes))


def is_validated_alike(pin: Pin, other: Pin) -> bool:
    first, second = (each.result.spec for each in (pin, other))
    return not obstacle(pin, other) and (first.validation, first.seed) == (second.validation, second.seed)


def odds_comparison(pins: Sequence[Pin], units: Mapping[str, float]) -> Table:
    shared = {
        name: unit_of(pin.result, name, units)
        for pin in pins
        for name, column in pin.result.rows.columns.items()
        if not column.is_coded
    }
    headings = [Heading("Feature", "text"), Heading("Per")]
    rows: dict[tuple[str, str], list[Cell]] = {}
    for pin in pins:
        table, start = odds_table(pin.result, pin.inference, OddsView(shared)), len(headings)
        kept = [
            at
            for at, heading in enumerate(table.headings)
            if heading.name == "Odds ratio" or heading.kind == "interval"
        ]
        is_other = outcome_words(pin.result.model) != outcome_words(pins[-1].result.model)
        name = f"{pin.name} ({outcome_words(pin.result.model)})" if is_other else pin.name
        headings += [
            Heading(
                table.headings[at].name,
                table.headings[at].kind,
                " · ".join(filter(None, [name, table.headings[at].group])),
            )
            for at in kept
        ]
        for row in table.rows[: len(pin.result.effects)]:
            cells = rows.setdefault((row.cells[0].text, row.cells[1].text), list(row.cells[:2]))
            cells += [Cell()] * (start - len(cells)) + [row.cells[at] for at in kept]
    padded = (Row((*cells, *[Cell()] * (len(headings) - len(cells)))) for cells in rows.values())
    return Table("Odds ratios", tuple(headings), tuple(padded), "side by side")
