"""Charts of what the features do: odds ratios, their curves, and one case's chances."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from engine.base.arrays import Floats
from engine.base.words import figure
from engine.evaluation.cases import Chances
from engine.model.effects import Curve
from engine.model.encoding import Category, Feature
from engine.output.odds import PLACEHOLDERS
from engine.output.table import Table
from gui.plots.chart import (
    Axis,
    Band,
    Bars,
    Chart,
    Line,
    Mark,
    Points,
    Segments,
    Text,
    level_line,
    shortened,
    upright_line,
)
from gui.tables.forest import forest_colour, forest_range, log_ratio
from gui.theme import Colour

MOST_PUSHES = 12
MOST_FOREST_ROWS = 150


def forest_chart(table: Table, colours: Sequence[Colour], is_adjusted: bool) -> Chart:
    """From the table of odds ratios. `colours` tell its comparisons apart, if it has several."""
    forests = [at for at, heading in enumerate(table.headings) if heading.kind == "forest"]
    rows = [
        row
        for row in table.rows
        if any(row.cells[at].value is not None for at in forests) or row.cells[2].text == PLACEHOLDERS["reference"]
    ]
    rows, total = rows[:MOST_FOREST_ROWS], len(rows)
    low, high = forest_range(row.cells[at] for row in rows for at in forests)
    span, is_single = high - low, len(forests) == 1
    has_limits = any(row.cells[at].interval for row in rows for at in forests)
    name = "Adjusted odds ratio" if is_adjusted else "Odds ratio"
    label = f"{name}{f' with {table.headings[3].name}' if has_limits else ''} (log scale)"
    edge = high + 0.05 * span
    end = edge + (0.6 if has_limits or not is_single else 0.25) * span
    x = Axis(label, low - 0.05 * span, end, "log", _ratio_ticks(low, high), last_tick=edge)
    names = [f"{row.cells[0].text} ({row.cells[1].text})" if row.cells[1].text else row.cells[0].text for row in rows]
    y = Axis.of_names(names, is_reversed=True, letters=40)
    # The grid stops short of the figures and the legend.
    marks: list[Mark] = [Bars(edge, end + span, y.low + 0.1, y.high, "surface"), upright_line(y, 0)]
    for order, at in enumerate(forests):
        offset = (order - (len(forests) - 1) / 2) * 0.6 / len(forests)
        marks += [] if is_single else [Points([math.nan], [math.nan], colours[order], table.headings[at].group)]
        for down, row in enumerate(rows):
            cell, height = row.cells[at], -down - offset
            colour = forest_colour(cell) if is_single else colours[order]
            if cell.interval:
                left, right = (min(max(log_ratio(limit), low), high) for limit in cell.interval)
                marks.append(Segments(left, height, right, height, colour, 2))
            least, most = cell.interval or (cell.value, cell.value)
            for limit, at_end, side in ((least, low, -1), (most, high, 1)):
                if limit is not None and side * (log_ratio(limit) - at_end) > 0:  # an arrow: it runs off the scale
                    barbs = [height - 0.15, height + 0.15]
                    marks.append(Segments(at_end - side * 0.02 * span, barbs, at_end, height, colour))
            if cell.value is not None and low <= log_ratio(cell.value) <= high:
                marks.append(Points([log_ratio(cell.value)], [height], colour, size=7))
            if is_single:
                limits = f" ({row.cells[at - 1].text})" if cell.interval else ""
                marks.append(Text(row.cells[at - 2].text + limits, x.high, height, "ink", (1, 0.5)))
            elif order == 0 and row.cells[2].text == PLACEHOLDERS["reference"]:
                marks.append(Text("reference", 0, -down, "muted", (-0.05, 0.5)))
    caption = table.caption + (f" · the first {len(rows)} of {total:,}" if total > len(rows) else "")
    return Chart("Odds ratios", x, y, marks, caption=caption)


def _ratio_ticks(low: float, high: float) -> tuple[tuple[float, str], ...] | None:
    """Round ratios, closer together as the range narrows. None leaves a wide range to its powers of ten."""
    if high - low > 2.5:
        return None
    ratios = [digit * 10.0**power for power in range(-3, 3) for digit in (1, 2, 5)]
    if high - low <= 1:
        ratios = (
            [0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10] if high - low > 0.4 else [n / 10 for n in range(4, 26)]
        )
    shown = [ratio for ratio in ratios if low <= math.log10(ratio) <= high]
    shown = [ratio for ratio in shown if high - low > 0.4 or len(shown) < 9 or round(10 * ratio) % 2 == 0]
    if min(shown, default=1) >= 1 and (lowest := math.ceil(10 * 10**low) / 10) < 1:
        shown.append(lowest)
    return tuple((math.log10(ratio), figure(ratio)) for ratio in shown)


def odds_curve_chart(name: str, curves: Sequence[tuple[str, Curve]], caption: str) -> Chart:
    first, ten = curves[0][1], math.log(10)
    x = Axis.over(name, first.values, margin=0.01)
    limits = [
        limit / ten for _, curve in curves for limit in (curve.estimate, curve.low, curve.high) if limit is not None
    ]
    y = Axis.over(f"Odds ratio against {figure(first.reference)}", np.clip(np.concatenate(limits), -4, 4), scale="log")
    marks: list[Mark] = [level_line(x, 0)]
    for colour, (label, curve) in enumerate(curves):
        marks += (
            []
            if curve.low is None or curve.high is None
            else [Band(curve.values, curve.low / ten, curve.high / ten, colour)]
        )
        marks.append(Line(curve.values, curve.estimate / ten, colour, label))
    return Chart(
        f"Effect of {name}", x, y, [*marks, Points([first.reference], [0], "ink")], "top left", caption=caption
    )


def pushes_chart(pushes: Mapping[str, float], label: str, up: Colour, down: Colour) -> Chart:
    names = sorted(pushes, key=lambda name: -abs(pushes[name]))[:MOST_PUSHES]
    sizes, heights = np.array([pushes[name] for name in names]), -np.arange(len(names))
    if not sizes.any():
        return Chart.saying("This is the typical case. Change a feature to see what moves it.")
    reach = 1.1 * max(float(np.abs(sizes).max()), 0.5)
    y = Axis.of_names(names, is_reversed=True, letters=30)
    marks: list[Mark] = [
        Bars(0, np.maximum(sizes, 0), heights - 0.3, heights + 0.3, up),
        Bars(np.minimum(sizes, 0), 0, heights - 0.3, heights + 0.3, down),
        upright_line(y, 0, stroke="solid"),
    ]
    return Chart(
        "What moves this case", Axis(f"Change in the log-odds of {shortened(label, 30)}", -reach, reach), y, marks
    )


def chance_curve_chart(
    feature: Feature,
    values: Floats,
    chances: Chances,
    shown: Mapping[int, tuple[str, Colour]],
    here: float,
    cutoff: float | None,
) -> Chart:
    """`shown` has the name and colour of each class to draw, by its index."""
    x = (
        Axis.of_names(feature.levels[: len(values)], feature.name, letters=14)
        if isinstance(feature, Category)
        else Axis.over(feature.name, values, margin=0.01)
    )
    label = f"Probability of {next(iter(shown.values()))[0]}" if len(shown) == 1 else "Probability"
    top = max(float(np.nanmax((chances.value if chances.high is None else chances.high)[list(shown)])), 1e-9)
    y = Axis(label, -0.02 * top, min(1.15 * top, 1.02), "percent")
    marks: list[Mark] = [] if cutoff is None or cutoff > y.high else [level_line(x, cutoff, "ink", "dashed", "Cut-off")]
    for order, (at, (name, colour)) in enumerate(shown.items()):
        name = name if len(shown) > 1 else ""
        if isinstance(feature, Category):
            places = values + (order - (len(shown) - 1) / 2) * 0.4 / len(shown)
            marks += (
                []
                if chances.low is None or chances.high is None
                else [Segments(places, chances.low[at], places, chances.high[at], colour)]
            )
            marks.append(Points(places, chances.value[at], colour, name, 8))
        else:
            marks += (
                []
                if chances.low is None or chances.high is None
                else [Band(values, chances.low[at], chances.high[at], colour)]
            )
            marks.append(Line(values, chances.value[at], colour, name))
    return Chart(f"Effect of {feature.name}", x, y, [*marks, upright_line(y, here, "ink")], "top left")
