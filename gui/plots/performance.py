"""Charts of how well the probabilities do, and of where the cut-off stands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats
from engine.base.maths import expit, logit
from engine.evaluation.curves import Calibration, Curves
from engine.evaluation.thresholds import LOWEST_CUTOFF, Thresholds
from gui.plots.chart import Axis, Band, Bars, Chart, Corner, Line, Mark, Points, Segments, Text, level_line
from gui.theme import Colour

BINS = 48
RARE_SHARE = 0.1
WIDEST = float(-logit(LOWEST_CUTOFF))


@dataclass(frozen=True)
class Ruler:
    """A probability axis, straight or in log-odds."""

    is_log_odds: bool
    low: float = 0.0
    high: float = 1.0

    @staticmethod
    def for_table(table: Thresholds, cutoff: float, is_log_odds: bool | None = None) -> "Ruler":
        """Left to itself, it takes log-odds where a straight axis would crowd most rows into its ends."""
        if is_log_odds is None:
            events, others = table.histogram(np.array([0, 0.04, 0.96, 1]))
            counts = events + others
            is_log_odds = bool(
                min(table.events, table.others) < RARE_SHARE * counts.sum() or counts[1] < counts.sum() / 3
            )
        if not is_log_odds:
            return Ruler(False)
        ends = np.clip(logit(np.array([*table.adjusted(table.scores[[0, -1]]), cutoff, 0.4, 0.6])), -WIDEST, WIDEST)
        return Ruler(True, max(math.floor(ends.min()), -WIDEST), min(math.ceil(ends.max()), WIDEST))

    def place(self, chances: Floats) -> Floats:
        return np.clip(logit(chances), self.low, self.high) if self.is_log_odds else chances

    def at(self, chance: float) -> float:
        return float(self.place(np.array(min(chance, 1.0))))

    def covers(self, chance: float) -> bool:
        return (
            not self.is_log_odds
            or self.low - 0.02 <= np.clip(logit(min(chance, 1.0)), -WIDEST, WIDEST) <= self.high + 0.02
        )

    def chance(self, place: float) -> float:
        """Rounded to what a person would type."""
        place = min(max(place, self.low), self.high)
        chance = min(max(float(expit(place)) if self.is_log_odds else place, LOWEST_CUTOFF), 1 - LOWEST_CUTOFF)
        decimals = 2 - math.floor(math.log10(min(chance, 1 - chance))) if self.is_log_odds else 3
        return min(max(round(chance, min(decimals, 6)), LOWEST_CUTOFF), 1 - LOWEST_CUTOFF)

    def axis(self, label: str) -> Axis:
        margin = (self.high - self.low) * 0.02
        scale = " (log-odds scale)" if self.is_log_odds else ""
        return Axis(label + scale, self.low - margin, self.high + margin, "log-odds" if self.is_log_odds else "linear")


@dataclass(frozen=True)
class Sides:
    """The class in hand and the rest, by name and colour."""

    target: str
    event: str
    other: str
    event_colour: Colour
    other_colour: Colour


@dataclass(frozen=True, eq=False)
class Histogram:
    table: Thresholds
    ruler: Ruler
    edges: Floats
    events: Floats
    others: Floats

    @staticmethod
    def of(table: Thresholds, ruler: Ruler) -> "Histogram":
        bins = BINS if table.events + table.others > 500 else BINS // 2
        edges = np.linspace(ruler.low, ruler.high, (bins if ruler.is_log_odds else 50 * bins // BINS) + 1)
        events, others = table.histogram(expit(edges) if ruler.is_log_odds else edges)
        return Histogram(table, ruler, edges, events / (table.events or 1), others / (table.others or 1))

    def chart(self, sides: Sides, cutoff: float, band: tuple[float, float] | None, caption: str) -> Chart:
        """Each class as shares of itself, so that a rare one is as tall as a common one. Wrong calls are pale."""
        x, at = self.ruler.axis(f"Probability of {sides.target} = {sides.event}"), self.ruler.at(cutoff)
        reach = 1.3 * max(self.events.max(), self.others.max())
        gap = 0.07 * (self.edges[1] - self.edges[0])
        left, right = self.edges[:-1] + gap, self.edges[1:] - gap
        marks: list[Mark] = (
            [Band(list(map(self.ruler.at, band)), [-reach] * 2, [reach] * 2, "ink", 0.1)] if band else []
        )
        for heights, colour, is_event in (
            (self.events, sides.event_colour, True),
            (-self.others, sides.other_colour, False),
        ):
            marks.append(Bars(left, np.minimum(right, at), 0, heights, colour, opacity=0.38 if is_event else 1))
            marks.append(Bars(np.maximum(left, at), right, 0, heights, colour, opacity=1 if is_event else 0.38))
        # The names keep to the side that the line is not on.
        is_right = at < 0.55 * self.ruler.low + 0.45 * self.ruler.high
        edge = self.ruler.high if is_right else self.ruler.low
        for label, rows, colour, side in (
            (sides.event, self.table.events, sides.event_colour, 1),
            (sides.other, self.table.others, sides.other_colour, -1),
        ):
            anchor = is_right, side < 0
            marks.append(Text(f"{label} ({rows:,.0f})", edge, side * reach, colour, anchor, "Actually ", at))
        return Chart("Cut-off", x, Axis("Share of class", -reach, reach, "share"), marks, handle=at, caption=caption)


@dataclass(frozen=True)
class CurveKind:
    title: str
    x: str
    x_label: str
    y: str
    y_label: str
    legend: Corner = "bottom right"


CURVE_KINDS = {
    "roc": CurveKind("ROC", "false_alarm_rate", "1 − specificity", "sensitivity", "Sensitivity"),
    "precision": CurveKind(
        "Precision-recall", "sensitivity", "Sensitivity (recall)", "precision", "Precision", "bottom left"
    ),
    "gains": CurveKind("Gains", "flagged", "Rows flagged", "sensitivity", "Events caught"),
    "lift": CurveKind("Lift", "flagged", "Rows flagged", "lift", "Lift over chance", "top right"),
}
Named = tuple[Curves, str, Colour]


def ranking_chart(kind: CurveKind, curves: Sequence[Named], marker: Curves | None, caption: str = "") -> Chart:
    """The last of the curves is the one in hand."""
    x, y = Axis(kind.x_label, -0.02, 1.02, "percent"), Axis(kind.y_label, -0.02, 1.02, "percent")
    if kind.y == "lift":
        y = Axis.over(kind.y_label, [0, 1], *(each.measure("lift") for each, _, _ in curves))
    by_chance: list[float] = {"precision": [curves[-1][0].event_rate] * 2, "lift": [1.0, 1.0]}.get(kind.y, [0.0, 1.0])
    marks: list[Mark] = [Line([0, 1], by_chance, "muted", width=1, stroke="dotted")]
    marks += [
        Line(each.measure(kind.x), each.measure(kind.y), colour, name, 1.4 if colour == "faint" else 2)
        for each, name, colour in curves
    ]
    marks += [Points(marker.measure(kind.x), marker.measure(kind.y), "ink", size=10, is_ringed=True)] if marker else []
    return Chart(
        kind.title,
        x,
        y,
        marks,
        kind.legend,
        caption=caption,
    )


def nearest_cutoff(kind: CurveKind, curves: Curves, chart: Chart, x: float, y: float) -> float:
    gaps = np.square((curves.measure(kind.x) - x) / (chart.x.high - chart.x.low))
    gaps += np.square((curves.measure(kind.y) - y) / (chart.y.high - chart.y.low))
    return float(curves.cutoffs[np.argmin(np.nan_to_num(gaps, nan=np.inf))])


def along_cutoffs(table: Thresholds, ruler: Ruler) -> tuple[Floats, Curves]:
    places = np.linspace(ruler.low, ruler.high, 200)
    return places, Curves.at(table, np.minimum(expit(places) if ruler.is_log_odds else places, 1 - 1e-9))


def metrics_chart(places: Floats, curves: Curves, ruler: Ruler, cutoff: float, caption: str = "") -> Chart:
    names = {
        "sensitivity": "Sensitivity",
        "specificity": "Specificity",
        "precision": "Precision",
        "f1": "F1",
        "accuracy": "Accuracy",
    }
    colours: list[Colour] = [1, 0, 2, 3, "faint"]
    marks = [
        Line(places, curves.measure(key), colour, name, 1.6)
        for colour, (key, name) in zip(colours, names.items(), strict=True)
    ]
    return Chart(
        "Metrics",
        ruler.axis("Cut-off"),
        Axis("", -0.02, 1.02, "percent"),
        marks,
        "outside",
        ruler.at(cutoff),
        caption,
    )


def cost_chart(
    places: Floats, curves: Curves, ruler: Ruler, cutoff: float, costs: tuple[float, float], caption: str = ""
) -> Chart:
    cost = curves.measure("cost", costs)
    # Beyond the cheaper of flagging all and flagging none, no one needs the detail.
    ceiling = 2 * min(costs[0] * (1 - curves.event_rate), costs[1] * curves.event_rate)
    y = Axis.over("Cost per row", [0], np.minimum(cost, ceiling or np.inf))
    return Chart("Cost", ruler.axis("Cut-off"), y, [Line(places, cost)], handle=ruler.at(cutoff), caption=caption)


def decision_chart(places: Floats, curves: Curves, ruler: Ruler, cutoff: float, caption: str = "") -> Chart:
    x, rate = ruler.axis("Cut-off"), curves.event_rate or 1
    marks = [
        level_line(x, 0, name="Flag none"),
        Line(places, curves.measure("net_benefit_of_all"), "faint", "Flag all", 1.5),
        Line(places, curves.measure("net_benefit"), name="Model"),
    ]
    return Chart(
        "Decision curve",
        x,
        Axis("Net benefit", -0.15 * rate, 1.08 * rate),
        marks,
        handle=ruler.at(cutoff),
        caption=caption,
    )


def calibration_chart(calibration: Calibration, colour: Colour, caption: str = "") -> Chart:
    top = min(float(max(calibration.predicted.max(), calibration.high.max())) * 1.05, 1.02)
    marks: list[Mark] = [
        Line([0, 1], [0, 1], "muted", "Perfect", 1, "dotted"),
        Segments(calibration.predicted, calibration.low, calibration.predicted, calibration.high, colour),
        Points(calibration.predicted, calibration.observed, colour, size=7),
    ]
    x, y = (Axis(label, -0.02 * top, top, "percent") for label in ("Predicted probability", "Observed share"))
    return Chart("Calibration", x, y, marks, "top left", caption=caption)
