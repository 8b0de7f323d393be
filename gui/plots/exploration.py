"""Charts of the columns themselves, by class."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.base.arrays import Floats
from engine.base.maths import wilson
from engine.base.words import fixed
from engine.data.dataset import Column, date_text
from engine.evaluation.exploration import Scatter, Spread
from gui.plots.chart import Axis, Bars, Chart, Line, Mark, Points, Segments, Shading, Text, upright_line

Colours = Mapping[str, int]
MOST_NUMBERED_CELLS = 8


def column_axis(column: Column, values: Floats) -> Axis:
    if column.is_coded:
        return Axis.of_names(column.levels, column.name, letters=14)
    axis = Axis.over(column.name, values, margin=0.03)
    if column.kind != "date":
        return axis
    return Axis(
        axis.label,
        axis.low,
        axis.high,
        ticks=tuple((at, date_text(at)[:10]) for at in np.linspace(axis.low, axis.high, 9)[1::2]),
    )


def histogram_chart(column: Column, spread: Spread, colours: Colours) -> Chart:
    shares = spread.counts / np.maximum(spread.counts.sum(axis=1, keepdims=True), 1)
    marks: list[Mark] = []
    for (label, colour), heights in zip(colours.items(), shares, strict=True):
        marks += (
            [Bars(spread.edges[:-1], spread.edges[1:], 0, heights, colour, opacity=0.25)] if len(colours) <= 4 else []
        )
        marks.append(Line(np.repeat(spread.edges, 2), np.pad(np.repeat(heights, 2), 1), colour, label, 1.5))
    return Chart(
        f"{column.name} by class",
        column_axis(column, spread.edges),
        Axis("Share of class", 0, 1.1 * shares.max() or 1, "percent"),
        marks,
    )


def box_chart(column: Column, spread: Spread, colours: Colours) -> Chart:
    marks: list[Mark] = []
    for down, (colour, (least, start, low, middle, high, end, most)) in enumerate(
        zip(colours.values(), spread.boxes, strict=True)
    ):
        marks += [
            Segments([start, high], -down, [low, end], -down, colour),
            Bars(low, high, -down - 0.28, -down + 0.28, colour, opacity=0.35),
            Segments(
                [start, middle, end],
                -down - np.array([0.12, 0.28, 0.12]),
                [start, middle, end],
                -down + np.array([0.12, 0.28, 0.12]),
                colour,
                2,
            ),
            Points(
                [least if least < start else np.nan, most if most > end else np.nan], [-down, -down], colour, size=5
            ),
        ]
    return Chart(
        f"{column.name} by class",
        column_axis(column, spread.edges),
        Axis.of_names(list(colours), is_reversed=True),
        marks,
    )


def levels_chart(name: str, groups: Sequence[str], table: Floats, colours: Colours) -> Chart:
    shares, heights, thickness = table / table.sum(axis=0), -np.arange(len(groups)), 0.8 / len(colours)
    marks = [
        Bars(0, shares[:, at], heights + 0.4 - thickness * (at + 1), heights + 0.4 - thickness * at, colour, label)
        for at, (label, colour) in enumerate(colours.items())
    ]
    return Chart(
        f"{name} by class",
        Axis("Share of class", 0, 1.25 * shares.max(), "percent"),
        Axis.of_names(groups, is_reversed=True),
        marks,
    )


def rate_chart(name: str, groups: Sequence[str], table: Floats, colours: Colours, shown: Sequence[str]) -> Chart:
    """The share of each shown class in each group, with Wilson's 95% interval."""
    totals, y = table.sum(axis=1), Axis.of_names(groups, is_reversed=True)
    marks: list[Mark] = []
    top = 0.0
    for order, label in enumerate(shown):
        counts, colour = table[:, list(colours).index(label)], colours[label]
        heights = -np.arange(len(groups)) - (order - (len(shown) - 1) / 2) * 0.6 / len(shown)
        low, high = wilson(counts, totals)
        top = max(top, float(high.max()))
        marks += [upright_line(y, counts.sum() / totals.sum())] if len(shown) == 1 else []
        marks += [
            Segments(low, heights, high, heights, colour),
            Points(counts / totals, heights, colour, label if len(shown) > 1 else "", 7),
        ]
    x = Axis(
        f"Share that is {shown[0]}" if len(shown) == 1 else "Share of the group", -0.02 * top, 1.04 * top, "percent"
    )
    return Chart(f"Rate by {name}", x, y, marks)


def scatter_chart(across: Column, up: Column, scatter: Scatter, colours: Colours) -> Chart:
    if not len(scatter.x):
        return Chart.saying(f"No row has both {across.name} and {up.name}.")
    marks: list[Mark] = []
    if scatter.density is None:
        counts = np.bincount(scatter.labels, minlength=len(colours))
        for at in np.argsort(-counts, kind="stable"):  # rare classes go on top
            label, own = list(colours)[at], scatter.labels == at
            marks.append(
                Points(scatter.x[own], scatter.y[own], colours[label], label, 5 if len(own) < 1500 else 3.5, 0.6)
            )
    else:
        # Each class on its own scale, or a rare one would not show.
        opacity = np.sqrt(scatter.density / np.maximum(scatter.density.max(axis=(1, 2), keepdims=True), 1)) * 0.8
        order = np.argsort(-scatter.density.sum(axis=(1, 2)), kind="stable")
        layers = [(list(colours.values())[at], opacity[at]) for at in order]
        marks.append(Shading(layers, (scatter.x[0], scatter.x[1]), (scatter.y[0], scatter.y[1])))
        marks += [Points([np.nan], [np.nan], colour, label) for label, colour in colours.items()]
    return Chart("Scatter", column_axis(across, scatter.x), column_axis(up, scatter.y), marks)


def correlation_chart(names: Sequence[str], matrix: Floats) -> Chart:
    if len(names) < 2:
        return Chart.saying("Correlations need at least two number columns.")
    size, cells = len(names), matrix[:, ::-1]
    layers = [(1, 0.85 * np.maximum(cells, 0)), (0, 0.85 * np.maximum(-cells, 0))]
    marks: list[Mark] = [Shading(layers, (-0.5, size - 0.5), (0.5 - size, 0.5))]
    if size <= MOST_NUMBERED_CELLS:
        marks += [
            Text(fixed(value, 2), across, -down, "ink", (0.5, 0.5)) for (across, down), value in np.ndenumerate(matrix)
        ]
    is_numbered = size > 3
    x = Axis.of_names([str(at + 1) for at in range(size)] if is_numbered else names, letters=12)
    y = Axis.of_names(
        [f"{name} ({at + 1})" if is_numbered else name for at, name in enumerate(names)], is_reversed=True, letters=26
    )
    return Chart("Correlations", x, y, marks)
