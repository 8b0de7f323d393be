"""Charts of a run: its loss, its weights, and what they do to the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats
from engine.base.maths import expit, logit
from engine.evaluation.learning import Plane, Scene, Surface, contour, parameter_names
from engine.model.encoding import Category
from engine.model.links import SquaredError
from engine.model.model import Model
from engine.model.penalty import PenaltyPath
from engine.model.trace import Course, State, Trace
from gui.plots.chart import Axis, Band, Chart, Line, Mark, Points, Segments, Shading, level_line, upright_line
from gui.theme import Colour

MOST_MARKED_STEPS = 40
MOST_PATHS = 12
SMALLEST_GAP = 1e-12
CONTOURS = 9


@dataclass(frozen=True)
class Shown:
    """A run on a chart. The first of several is the one in hand."""

    trace: Trace
    name: str = ""
    colour: Colour = "accent"


def values_of(states: Sequence[State], name: str) -> Floats:
    return np.array([getattr(state, name) for state in states], float)


def least_loss(trace: Trace, is_converged: bool) -> float | None:
    """The optimum of the run's own loss. An exact fit that converged ends on it."""
    course = trace.course
    return (
        course.optimum.loss
        if course.optimum
        else trace.states[-1].loss
        if is_converged and not course.is_separated
        else None
    )


def _step_axis(last: float) -> Axis:
    return Axis.over("Step", [0, max(last, 1)], margin=0.03, is_whole=True)


def _run_marks(shown: Shown, states: Sequence[State], values: Floats, is_first: bool) -> list[Mark]:
    steps = values_of(states, "step")
    marks: list[Mark] = [Line(steps, values, shown.colour, shown.name, 2.2 if is_first else 1.5)]
    dots = slice(None) if len(steps) <= MOST_MARKED_STEPS and steps[-1] <= MOST_MARKED_STEPS else slice(-1, None)
    return [*marks, Points(steps[dots], values[dots], shown.colour)] if is_first else marks


def loss_chart(
    runs: Sequence[Shown],
    optimum: float | None,
    upto: int | None = None,
    as_gap: bool = False,
    last_step: float | None = None,
) -> Chart:
    """`upto` rewinds the first run to that many states."""
    first = runs[0].trace
    name = "mean ½ squared error" if isinstance(first.course.likelihood.link, SquaredError) else "mean log loss"
    if as_gap and optimum is None:
        return Chart.saying("There is no optimum to measure the gap to.")
    losses = [values_of(run.trace.states, "loss") for run in runs]
    is_blown_up = losses[0].max() > 20 * losses[0][0] > 0

    def placed(values: Floats) -> Floats:
        if as_gap and optimum is not None:
            return np.log10(np.maximum(values - optimum, SMALLEST_GAP))
        return np.log10(np.maximum(values, SMALLEST_GAP)) if is_blown_up else values

    held_out = (
        values_of(first.states, "held_out_loss")
        if first.states[0].held_out_loss is not None and not as_gap
        else np.empty(0)
    )
    floor = np.array([] if optimum is None or as_gap else [optimum])
    # Another run that blows up leaves the chart, instead of flattening the one in hand.
    others = [np.minimum(values, 3 * losses[0][0]) for values in losses[1:]]
    label = f"Gap to the least {name}" if as_gap else name.capitalize()
    y = Axis.over(
        label, *map(placed, (losses[0], held_out, floor, *others)), scale="log" if as_gap or is_blown_up else "linear"
    )
    x = _step_axis(last_step or max(run.trace.states[-1].step for run in runs))
    marks: list[Mark] = [
        level_line(x, float(value), name=("Optimum" if len(runs) == 1 else "")) for value in placed(floor)
    ]
    for at in reversed(range(len(runs))):
        shown = slice(upto if at == 0 else None)
        marks += _run_marks(runs[at], runs[at].trace.states[shown], placed(losses[at])[shown], at == 0)
    if len(held_out):
        marks.append(Line(values_of(first.states[:upto], "step"), placed(held_out)[:upto], 1, "Held-out rows", 1.5))
    return Chart("Loss", x, y, marks)


def gradient_chart(runs: Sequence[Shown], upto: int | None, last_step: float | None) -> Chart:
    sizes = [np.log10(np.maximum(values_of(run.trace.states, "gradient_size"), 1e-16)) for run in runs]
    marks: list[Mark] = []
    for at in reversed(range(len(runs))):
        shown = slice(upto if at == 0 else None)
        marks += _run_marks(
            Shown(runs[at].trace, "", runs[at].colour), runs[at].trace.states[shown], sizes[at][shown], at == 0
        )
    x = _step_axis(last_step or max(run.trace.states[-1].step for run in runs))
    return Chart("Gradient", x, Axis.over("Its length", *sizes, scale="log"), marks)


def _largest(paths: Floats) -> list[int]:
    return sorted(np.argsort(-np.abs(paths[-1]), kind="stable")[:MOST_PATHS].tolist())


def paths_chart(trace: Trace, upto: int | None, units: str) -> Chart:
    paths, steps, names = (
        values_of(trace.states, "parameters"),
        values_of(trace.states, "step"),
        parameter_names(trace.course),
    )
    shown, optimum, x = _largest(paths), trace.course.optimum, _step_axis(steps[-1])
    goals = optimum.parameters[shown] if optimum else np.empty(0)
    marks: list[Mark] = [level_line(x, goal, colour) for colour, goal in enumerate(goals)]
    marks += [Line(steps[:upto], paths[:upto, at], colour, names[at], 1.8) for colour, at in enumerate(shown)]
    caption = f"the {len(shown)} largest of {len(names):,}" if len(shown) < len(names) else ""
    return Chart("Weights", x, Axis.over(units, paths[:, shown], goals), marks, "outside", caption=caption)


def s_curve_chart(scene: Scene, model: Model, label: str, cutoff: float, colours: Mapping[str, int]) -> Chart:
    log_odds = np.clip(scene.log_odds(model, label), -300, 300)
    reach = float(max(6, 2 * np.ceil(np.quantile(np.abs(log_odds), 0.98) / 2)))
    kind = "Linear predictor" if model.kind == "binary" else f"Log-odds of {label} against the rest"
    x, y = Axis(kind, -reach * 1.04, reach * 1.04), Axis(f"Probability of {label}", -0.09, 1.09, "percent")
    along = np.union1d(np.linspace(-reach, reach, 40), np.linspace(-6, 6, 40))
    marks: list[Mark] = [
        Line(along, expit(along), "faint", width=1.5),
        level_line(x, cutoff, "ink", "dashed"),
        upright_line(y, float(logit(cutoff)), "ink"),
    ]
    classes, log_odds = scene.course.problem.rows.classes, np.clip(log_odds, -reach, reach)
    for at, name in enumerate(classes):
        own = log_odds[scene.labels == at]
        # Each row sits on the curve, and again along the edge where its true class lies.
        edge = 1.05 if name == label else -0.05
        marks += [
            Points(own, expit(own), colours[name], name, 5, 0.55),
            Segments(own[::3], edge - 0.02, own[::3], edge + 0.02, colours[name], 1),
        ]
    return Chart("S-curve", x, y, marks, "top left")


def _segments(ends: Floats, colour: Colour, width: float) -> Segments:
    return Segments(ends[0], ends[1], ends[2], ends[3], colour, width)


def boundary_chart(
    scene: Scene, plane: Plane, names: tuple[str, str], model: Model, cutoff: float, colours: Mapping[str, int]
) -> Chart:
    chances = plane.chances(model)
    marks: list[Mark] = []
    if model.kind == "binary":
        event = chances[model.classes.index(model.event)]
        layers = [(colours[model.baseline], 0.28 * (1 - event)), (colours[model.event], 0.28 * event)]
        margins = [logit(np.clip(event, 1e-15, 1 - 1e-15)) - logit(min(max(cutoff, 1e-12), 1 - 1e-12))]
    else:
        logs = np.log(np.maximum(chances, 1e-300))
        layers = [(colours[label], 0.3 * chance) for label, chance in zip(model.classes, chances, strict=True)]
        margins = [own - np.delete(logs, at, axis=0).max(axis=0) for at, own in enumerate(logs[:-1])]
    marks.append(Shading(layers, *plane.spans, is_smooth=True))
    for at, label in enumerate(scene.course.problem.rows.classes):
        own = scene.labels == at
        marks.append(Points(plane.x[own], plane.y[own], colours[label], "", 4, 0.75))
    marks += [_segments(contour(margin, 0.0, plane.spans), "ink", 2) for margin in margins]

    def axis(name: str, span: tuple[float, float]) -> Axis:
        feature = model.encoding.by_name[name]
        return Axis(
            name,
            *span,
            ticks=Axis.of_names(feature.levels, letters=12).ticks if isinstance(feature, Category) else None,
        )

    return Chart("Boundary", axis(names[0], plane.spans[0]), axis(names[1], plane.spans[1]), marks)


def surface_spans(
    paths: Sequence[Floats], course: Course, pair: tuple[int, int]
) -> tuple[tuple[float, float], tuple[float, float]]:
    """Around the path and the optimum, in round steps, so that a growing path seldom needs a new surface."""
    points = np.vstack(
        [np.zeros(course.likelihood.size), *paths, *([course.optimum.parameters] if course.optimum else [])]
    )
    spans = []
    for values in np.clip(points[:, pair].T, -1e12, 1e12):
        unit = 2.0 ** np.ceil(np.log2(max(np.ptp(values), 1e-9 if np.ptp(values) else 1) / 3))
        spans.append(
            (float(np.floor(values.min() / unit - 0.5) * unit), float(np.ceil(values.max() / unit + 0.5) * unit))
        )
    return spans[0], spans[1]


def surface_marks(surface: Surface) -> list[Mark]:
    losses = np.where(
        np.isfinite(surface.losses), surface.losses, np.nanmax(surface.losses[np.isfinite(surface.losses)], initial=0)
    )
    height = np.sqrt((losses - losses.min()) / (np.ptp(losses) or 1))
    rings = np.hstack(
        [contour(height, level, surface.spans) for level in (np.arange(1, CONTOURS + 1) / CONTOURS) ** 1.5]
    )
    return [Shading([("accent", 0.3 * (1 - height))], *surface.spans, is_smooth=True), _segments(rings, "faint", 1)]


def surface_chart(
    surface: Surface, ground: Sequence[Mark], runs: Sequence[Shown], pair: tuple[int, int], upto: int | None
) -> Chart:
    course, marks = runs[0].trace.course, list(ground)
    for at in reversed(range(len(runs))):
        path = values_of(runs[at].trace.states[: upto if at == 0 else None], "parameters")[:, pair].T
        colour = runs[at].colour if len(runs) > 1 else "ink"
        marks += [
            Line(path[0], path[1], colour, width=1.8 if at == 0 else 1.2),
            Points(path[0, -1:], path[1, -1:], colour, size=7, is_ringed=True),
        ]
    if course.optimum:
        across, up = course.optimum.parameters[list(pair)]
        marks.append(Points([across], [up], 1, "Optimum", 5))
    names = parameter_names(course)
    x, y = (Axis(names[at], *span) for at, span in zip(pair, surface.spans, strict=True))
    return Chart("Loss surface", x, y, marks)


def penalty_charts(path: PenaltyPath, course: Course, strength: float) -> tuple[Chart, Chart]:
    """The coefficient path and the cross-validated loss, each with the strength as its handle."""
    along, handle = np.log10(path.strengths), float(np.log10(strength))
    x = Axis.over("Strength", along, [handle], scale="log", margin=0.02)
    names, terms = parameter_names(course), path.coefficients.shape[2]
    slopes = path.coefficients.reshape(len(along), -1) * (np.arange(len(names)) % terms > 0)
    named = [at for at in sorted(_largest(slopes), key=lambda at: -abs(slopes[-1, at]))[:6] if slopes[:, at].any()]
    rest = [at for at in np.argsort(-np.abs(slopes[-1]))[:150] if at not in named and slopes[:, at].any()]
    marks: list[Mark] = [Line(along, slopes[:, at], "edge", width=1) for at in rest]
    marks += [Line(along, slopes[:, at], colour, names[at], 1.8) for colour, at in enumerate(named)]
    low, high = path.validated_loss - path.standard_errors, path.validated_loss + path.standard_errors
    best = Points([np.log10(path.best)], [path.validated_loss.min()], 1, "Least loss", 8, is_ringed=True)
    losses: list[Mark] = [Band(along, low, high), Line(along, path.validated_loss), best]
    return (
        Chart("Coefficient path", x, Axis.over("Standardised coefficient", slopes), marks, "outside", handle),
        Chart("Cross-validated loss", x, Axis.over("Mean log loss", low, high), losses, "top left", handle),
    )
