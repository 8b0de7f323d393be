"""What the Training page shows of a state: the rows on the S-curve, a decision boundary, the loss surface.

Each view is prepared once for a run, so that a frame costs one small matrix product.
"""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.progress import report
from engine.data.dataset import Column
from engine.data.distribution import thinned
from engine.evaluation.cases import Ground, cases_around, ground_of, log_odds_against_the_rest
from engine.evaluation.exploration import positions
from engine.model.encoding import Category
from engine.model.model import Model
from engine.model.trace import Course

MOST_ROWS_DRAWN = 1_200
MOST_SURFACE_ROWS = 10_000
PLANE_CELLS = 48
SURFACE_CELLS = 33
Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Scene:
    course: Course
    ground: Ground
    drawn: Ints
    """A sample of the rows in which no class is drowned out."""
    labels: Ints
    terms: Floats

    @staticmethod
    def of(course: Course) -> "Scene":
        rows = course.problem.rows
        share = MOST_ROWS_DRAWN if len(rows.used) <= MOST_ROWS_DRAWN else MOST_ROWS_DRAWN // len(rows.classes)
        drawn = np.concatenate(
            [thinned(rows.used[rows.labels[rows.used] == at], share) for at in range(len(rows.classes))]
        )
        columns = {name: Column(name, c.kind, c.values[drawn], c.levels, c.texts) for name, c in rows.columns.items()}
        return Scene(
            course,
            ground_of(course.problem),
            drawn,
            rows.labels[drawn],
            course.problem.blank_model.term_values(columns),
        )

    def chances(self, model: Model) -> Floats:
        return model.chances(model.coefficients @ self.terms.T)

    def accuracy(self, model: Model, cutoff: float) -> float:
        chances, rows = self.chances(model), self.course.problem.rows
        event = model.classes.index(model.event)
        called = (
            np.where(chances[event] >= cutoff, event, 1 - event) if model.kind == "binary" else chances.argmax(axis=0)
        )
        is_right = np.array([rows.classes.index(label) for label in model.classes])[called] == self.labels
        weights = np.ones(len(self.drawn)) if rows.weights is None else rows.weights[self.drawn]
        # The sample favours rare classes, so each class is weighted back to its real size.
        drawn = np.bincount(self.labels, weights, len(rows.classes))
        return float(np.average(is_right, weights=weights * rows.class_counts[self.labels] / drawn[self.labels]))

    def log_odds(self, model: Model, label: str) -> Floats:
        log_odds: Floats = log_odds_against_the_rest(self.chances(model))[model.classes.index(label)]
        return log_odds


@dataclass(frozen=True, eq=False)
class Plane:
    """A grid over two features, with every other at its typical value."""

    spans: tuple[Span, Span]
    x: Floats
    y: Floats
    """Where the scene's rows lie."""
    usual: Floats
    varying: Ints
    changes: Floats

    @staticmethod
    def of(scene: Scene, across: str, up: str) -> "Plane":
        model, rows = scene.course.problem.blank_model, scene.course.problem.rows
        spans, places, steps = [], [], []
        for seed, name in enumerate((across, up)):
            feature, column = model.encoding.by_name[name], rows.columns[name]
            if isinstance(feature, Category):
                codes = np.array(
                    [feature.levels.index(level) if level in feature.levels else -1 for level in column.levels]
                )
                column = Column(name, "category", np.append(codes, len(feature.levels) - 1)[column.values])
            low, high = (
                (-0.499, len(feature.levels) - 0.501) if isinstance(feature, Category) else scene.ground.ranges[name]
            )
            spans.append((low, high if high > low else low + 1))
            places.append(positions(column, scene.drawn, seed))
            steps.append(np.linspace(low, high, PLANE_CELLS))
        grid = dict(zip((across, up), (values.ravel() for values in np.meshgrid(*steps, indexing="ij")), strict=True))
        terms = model.term_values(cases_around(model, scene.ground.typical, grid, PLANE_CELLS**2))
        varying = np.flatnonzero(np.ptp(terms, axis=0))
        return Plane((spans[0], spans[1]), places[0], places[1], terms[0], varying, (terms - terms[0])[:, varying].T)

    def chances(self, model: Model) -> Floats:
        """Classes by x by y."""
        linear = (model.coefficients @ self.usual)[:, None] + model.coefficients[:, self.varying] @ self.changes
        return model.chances(linear).reshape(-1, PLANE_CELLS, PLANE_CELLS)


def parameter_names(course: Course) -> list[str]:
    model = course.problem.blank_model
    terms = [term.name for term in model.encoding.terms]
    if model.is_ordered:
        return ["|".join(pair) for pair in zip(model.classes, model.classes[1:], strict=False)] + terms[1:]
    equations = course.likelihood.link.equations
    labels = (model.baseline, *model.outcomes)[-equations:]
    return terms if equations == 1 else [f"{label}: {term}" for label in labels for term in terms]


@dataclass(frozen=True, eq=False)
class Surface:
    spans: tuple[Span, Span]
    losses: Floats
    rows: int

    @staticmethod
    def of(course: Course, held_at: Floats, pair: tuple[int, int], spans: tuple[Span, Span]) -> "Surface":
        """The mean loss over two of the solver's parameters, with the others held."""
        whole = course.likelihood
        some = whole.gathered(
            thinned(
                np.arange(whole.design.rows) if whole.weights is None else np.flatnonzero(whole.weights),
                MOST_SURFACE_ROWS,
            )
        )
        others, first, second = np.array([held_at, np.zeros(whole.size), np.zeros(whole.size)])
        others[list(pair)], first[pair[0]], second[pair[1]] = 0, 1, 1
        base, along_x, along_y = (some.design.linear(some.coefficients(each)) for each in (others, first, second))
        losses = np.empty((SURFACE_CELLS, SURFACE_CELLS))
        for across, x in enumerate(np.linspace(*spans[0], SURFACE_CELLS)):
            report()
            for up, y in enumerate(np.linspace(*spans[1], SURFACE_CELLS)):
                by_row = some.link.assess(base + x * along_x + y * along_y, some.classes)[0]
                losses[across, up] = np.average(by_row, weights=some.weights)
        return Surface(spans, losses, some.design.rows)


def contour(values: Floats, level: float, spans: tuple[Span, Span]) -> Floats:
    """Marching squares: the segments along which a grid crosses a level, as rows x0, y0, x1, y1."""
    x, y = np.meshgrid(
        *(np.linspace(*span, size) for span, size in zip(spans, values.shape, strict=True)), indexing="ij"
    )
    grid = np.array([values - level, x, y])
    corners = np.array([grid[:, :-1, :-1], grid[:, 1:, :-1], grid[:, 1:, 1:], grid[:, :-1, 1:]]).reshape(4, 3, -1)
    crosses = (corners[:, 0] >= 0) != np.roll(corners[:, 0] >= 0, -1, axis=0)
    cells, edges = np.nonzero(crosses.T)
    start, end = corners[edges, :, cells], corners[(edges + 1) % 4, :, cells]
    with np.errstate(all="ignore"):
        points = start + start[:, :1] / (start[:, :1] - end[:, :1]) * (end - start)
    segments: Floats = points[:, 1:].reshape(-1, 4).T
    return segments
