"""A chart as a value. The window, the exported image and the report all draw this same description."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from gui.theme import Colour

Stroke = Literal["solid", "dashed", "dotted"]
Corner = Literal["top left", "top right", "bottom left", "bottom right", "outside"]
Scale = Literal["linear", "percent", "share", "log", "log-odds"]
"""With `log` and `log-odds`, coordinates are already base-10 logarithms or log-odds. `share` drops the sign."""


@dataclass(frozen=True)
class Axis:
    label: str = ""
    low: float = 0.0
    high: float = 1.0
    scale: Scale = "linear"
    ticks: tuple[tuple[float, str], ...] | None = None
    is_whole: bool = False
    last_tick: float = math.inf
    """Beyond this the axis only makes room for text."""

    @staticmethod
    def over(
        label: str, *values: ArrayLike, scale: Scale = "linear", margin: float = 0.05, is_whole: bool = False
    ) -> "Axis":
        joined = np.concatenate([np.ravel(np.asarray(each, float)) for each in values])
        joined = joined[np.abs(joined) < 1e100]
        low, high = (float(joined.min()), float(joined.max())) if len(joined) else (0.0, 1.0)
        gap = (high - low) * margin if high - low > 1e-12 * max(abs(low), 1e-300) else abs(low) * 0.1 or 0.5
        return Axis(label, low - gap, high + gap, scale, is_whole=is_whole)

    @staticmethod
    def of_names(names: Sequence[str], label: str = "", is_reversed: bool = False, letters: int = 22) -> "Axis":
        """Names at 0, 1, 2 and so on, or reading downwards at 0, −1, −2."""
        sign = -1 if is_reversed else 1
        ticks = tuple((float(sign * at), shortened(name, letters)) for at, name in enumerate(names))
        ends = -0.6 * sign, sign * (len(names) - 0.4)
        return Axis(label, min(ends), max(ends), ticks=ticks)


def shortened(text: str, letters: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= letters else f"{text[: letters * 2 // 3]}…{text[-(letters // 3 - 1) :]}"


@dataclass(frozen=True, eq=False)
class Line:
    """NaN breaks the line."""

    x: ArrayLike
    y: ArrayLike
    colour: Colour = "accent"
    name: str = ""
    width: float = 2.0
    stroke: Stroke = "solid"
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Segments:
    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike
    colour: Colour = "accent"
    width: float = 1.5


@dataclass(frozen=True, eq=False)
class Points:
    x: ArrayLike
    y: ArrayLike
    colour: Colour = "accent"
    name: str = ""
    size: float = 6.0
    opacity: float = 1.0
    is_ringed: bool = False


@dataclass(frozen=True, eq=False)
class Bars:
    left: ArrayLike
    right: ArrayLike
    bottom: ArrayLike
    top: ArrayLike
    colour: Colour = "accent"
    name: str = ""
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Band:
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: Colour = "accent"
    opacity: float = 0.18


@dataclass(frozen=True, eq=False)
class Shading:
    """Layers of colour over a rectangle. Each has an opacity for every cell, x by y."""

    layers: Sequence[tuple[Colour, Any]]
    x: tuple[float, float]
    y: tuple[float, float]
    is_smooth: bool = False


@dataclass(frozen=True)
class Text:
    text: str
    x: float
    y: float
    colour: Colour = "muted"
    anchor: tuple[float, float] = (0.0, 0.5)
    lead: str = ""
    """Words that go before the text where there is room."""
    stop: float | None = None
    """An x that the text keeps clear of."""


Mark = Line | Segments | Points | Bars | Band | Shading | Text


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark] = ()
    legend: Corner = "top right"
    handle: float | None = None
    """Where a vertical line that can be dragged stands."""
    caption: str = ""
    message: str = ""
    """Shown in place of the axes, where there is nothing to draw."""

    @staticmethod
    def saying(message: str) -> "Chart":
        return Chart("", Axis(), Axis(), message=message)


def level_line(axis: Axis, y: float, colour: Colour = "muted", stroke: Stroke = "dotted", name: str = "") -> Line:
    return Line([axis.low, axis.high], [y, y], colour, name, 1.0, stroke)


def upright_line(axis: Axis, x: float, colour: Colour = "muted", stroke: Stroke = "dotted") -> Line:
    return Line([x, x], [axis.low, axis.high], colour, "", 1.0, stroke)
