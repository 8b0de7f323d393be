"""The colours and charts of a result that both the window and the report show."""

import numpy as np

from engine.analysis import Result
from engine.model.effects import odds_curves
from engine.model.inference import comparisons
from engine.output.descriptions import outcome_words
from engine.output.table import Table
from gui import theme
from gui.plots.chart import Chart
from gui.plots.effects import forest_chart, odds_curve_chart
from gui.plots.performance import Sides

CURVE_POINTS = 100


def colours(result: Result) -> dict[str, int]:
    return theme.class_colours(result.rows.classes, result.rows.baseline)


def sides(result: Result, focus: str) -> Sides:
    by_class, rows = colours(result), result.rows
    if len(rows.classes) == 2:
        return Sides(result.spec.target, focus, rows.baseline, by_class[focus], by_class[rows.baseline])
    return Sides(result.spec.target, focus, "others" if focus == "other" else "other", by_class[focus], "muted")


def forest(result: Result, table: Table) -> Chart:
    by_class, count = colours(result), sum(heading.kind == "forest" for heading in table.headings)
    outcomes = result.model.outcomes
    series = [by_class[label] for label in outcomes] if count == len(outcomes) else range(count)
    return forest_chart(table, series, is_adjusted=len(result.spec.features) > 1)


def odds_curve(result: Result, name: str) -> Chart:
    """Over all but the outermost rows, where a curve is mostly guesswork."""
    model, (low, high) = result.model, result.quantiles(name, [0.005, 0.995])
    values = np.linspace(low, high, CURVE_POINTS)
    named = [
        (
            ", ".join(
                filter(
                    None, [(f"{pair.outcome} vs {pair.against}" if model.kind == "multinomial" else ""), curve.context]
                )
            ),
            curve,
        )
        for pair in comparisons(model)
        for curve in odds_curves(model, name, pair, values, result.quartiles, result.spec.level)
    ]
    band = f" · {100 * result.spec.level:.4g}% Wald band" if model.covariance is not None else ""
    return odds_curve_chart(name, named, outcome_words(model) + band)
