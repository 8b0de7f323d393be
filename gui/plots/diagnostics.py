"""Charts that show whether the model fits its own rows."""

import numpy as np

from engine.base.arrays import Ints
from engine.base.maths import logit
from engine.evaluation.residuals import EmpiricalLogits, Groups
from engine.model.influence import Influence
from gui.plots.chart import Axis, Band, Chart, Line, Mark, Points, Segments, level_line
from gui.plots.performance import WIDEST


def residual_chart(bins: Groups, label: str) -> Chart:
    along, is_outside = bins.mean_probability, np.abs(bins.residuals) > bins.bounds
    is_crowded = not 0.1 < np.median(along) < 0.9
    along = np.clip(logit(along), -WIDEST, WIDEST) if is_crowded else along
    x = Axis.over(f"Mean probability of {label}", along, scale="log-odds" if is_crowded else "percent")
    marks: list[Mark] = [
        Band(along, -bins.bounds, bins.bounds, "faint", 0.22),
        level_line(x, 0),
        Points(along[~is_outside], bins.residuals[~is_outside]),
        Points(along[is_outside], bins.residuals[is_outside], 1),
    ]
    return Chart(
        "Binned residuals",
        x,
        Axis.over("Observed − expected", bins.residuals, bins.bounds, -bins.bounds, scale="percent"),
        marks,
    )


def linearity_chart(name: str, logits: EmpiricalLogits, label: str) -> Chart:
    low, high = logits.logits - 1.96 * logits.standard_errors, logits.logits + 1.96 * logits.standard_errors
    marks: list[Mark] = [
        Line(logits.values, logits.line, "muted", width=1.5, stroke="dashed"),
        Segments(logits.values, low, logits.values, high),
        Points(logits.values, logits.logits, size=7),
    ]
    return Chart("Linearity", Axis.over(name, logits.values), Axis.over(f"Log-odds of {label}", low, high), marks)


def influence_chart(influence: Influence, drawn: Ints, chosen: int) -> Chart:
    x, y = (
        Axis.over("Leverage", [0], influence.leverage[drawn]),
        Axis.over("Cook's distance", [0], influence.cooks[drawn], margin=0.08),
    )
    marks = [
        Points(influence.leverage[drawn], influence.cooks[drawn], size=5, opacity=0.55),
        Points([influence.leverage[chosen]], [influence.cooks[chosen]], 1, size=9, is_ringed=True),
    ]
    return Chart("Influence", x, y, marks)
