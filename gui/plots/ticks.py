"""Where an axis's ticks go, and what they say."""

import math

import numpy as np

from engine.base.maths import logit
from engine.base.words import MINUS, figure
from gui.plots.chart import Axis

Ticks = list[tuple[float, str]]


def ticks_of(axis: Axis, most: int) -> Ticks:
    if axis.ticks is not None:
        return list(axis.ticks)
    most = max(most, 2)
    if axis.scale == "log-odds":
        tails = [(10.0**-power, f"{10.0**-power:.{power}f}", "0." + "9" * power) for power in range(1, 7)]
        lower = [(float(logit(chance)), text) for chance, text, _ in reversed(tails)]
        upper = [(-float(logit(chance)), text) for chance, _, text in tails]
        ticks = [*lower, (0.0, "0.5"), *upper]
        stride = math.ceil((axis.high - axis.low) / 2.2 / most)
        if axis.high - axis.low < 5:
            ticks += [(float(logit(chance)), f"{chance:g}") for chance in (0.03, 0.25, 0.75, 0.97)]
        return [tick for tick in ticks[6 % stride :: stride] if axis.low <= tick[0] <= axis.high]
    if axis.scale == "log":
        return _log_ticks(axis, most)
    values, step = _round_values(axis.low, axis.high, most, axis.is_whole)
    if axis.scale in ("percent", "share"):
        return [
            (value, f"{100 * (abs(value) if axis.scale == 'share' else value):.6g}%".replace("-", MINUS))
            for value in values
        ]
    digits = min(max(math.ceil(math.log10(max(abs(axis.low), abs(axis.high)) / step)) + 1, 4), 12)
    return [(value, figure(value, digits) if abs(value) < 1000 or step < 1 else figure(value, 3)) for value in values]


def _round_values(low: float, high: float, most: int, is_whole: bool) -> tuple[list[float], float]:
    least = max((high - low) / most, 1.0 if is_whole else 1e-300)
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(decade * multiple for multiple in (1, 2, 5, 10) if decade * multiple >= least * 0.999)
    return [step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1)], step


def _log_ticks(axis: Axis, most: int) -> Ticks:
    span = axis.high - axis.low
    decades = 10.0 ** np.arange(math.floor(max(axis.low, -300)), math.ceil(min(axis.high, 300)) + 1)
    if span < 0.3:
        values = [value for value in _round_values(10**axis.low, 10**axis.high, most, False)[0] if value > 0]
    elif span * 3 <= most + 1 or span < 1.5:
        values = list(np.outer(decades, [1, 1.5, 2, 3, 5, 7] if span * 6 <= most + 1 else [1, 2, 5]).ravel())
    else:
        values = [10.0**power for power in _round_values(max(axis.low, -300), min(axis.high, 300), most, True)[0]]
    return [
        (
            math.log10(value),
            figure(value)
            if 1e-4 <= value < 1e6
            else f"{value:.0e}".replace("e-0", "e-").replace("e+0", "e").replace("-", MINUS),
        )
        for value in values
        if axis.low <= math.log10(value) <= axis.high
    ]
