"""Rows and a spec made ready for a solver: encoded, centred, and rid of redundant terms."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.words import listed, quoted
from engine.model.design import Design
from engine.model.encoding import Encoding, Term, learn_encoding
from engine.model.likelihood import Likelihood
from engine.model.linalg import CLEARLY_INDEPENDENT, inverse_root, rank_in_order, unit_diagonal
from engine.model.links import link_for
from engine.model.model import Model
from engine.model.rows import Rows
from engine.model.spec import Spec
from engine.model.subsample import ROWS_A_TERM, ROWS_TO_PROVE_RANK, Sample, sample_of


@dataclass(frozen=True, eq=False)
class Problem:
    rows: Rows
    likelihood: Likelihood
    blank_model: Model
    """The model with every coefficient zero."""
    by_level: dict[str, Floats]
    """For each category, its rows by level and class."""
    redundant: dict[Term, dict[Term, float]]
    """Each term left out, as a constant plus these multiples of the terms that it duplicates."""
    sample: Sample | None
    gram: Floats | None
    """XᵀWX, if the search for redundant terms needed it."""

    @property
    def encoding(self) -> Encoding:
        return self.blank_model.encoding

    def model_at(self, likelihood: Likelihood, parameters: Floats) -> Model:
        coefficients = likelihood.design.to_model(likelihood.coefficients(parameters))
        # A penalised multinomial fit has an equation for the baseline too.
        if len(coefficients) == len(self.blank_model.classes):
            coefficients = coefficients[1:] - coefficients[0]
        return replace(self.blank_model, coefficients=coefficients)

    def on_other_rows(self, weights: Floats, like: Likelihood) -> Likelihood | None:
        """`like`, a likelihood on this problem's rows, for those of other rows that can be scored."""
        inputs = self.encoding.inputs(self.rows.columns)
        model = self.blank_model
        place = dict(zip(model.classes, model.solver_order.tolist(), strict=True))
        classes = np.array([place.get(label, -1) for label in self.rows.classes], np.int8)[self.rows.labels]
        is_usable = (weights > 0) & (classes >= 0) & (True if inputs.unusable is None else ~inputs.unusable)
        usable = np.flatnonzero(is_usable)
        if not len(usable):
            return None
        ours = like.design
        design = replace(Design.of(inputs, model.centres, ours.scales), offsets=ours.offsets, mixing=ours.mixing)
        return Likelihood(design, like.link, classes.clip(0), np.where(is_usable, weights, 0)).compacted(usable)


def pose(rows: Rows, spec: Spec, like: Problem | None = None) -> Problem:
    """`like` is the problem on a larger set of the same rows, whose centring is then kept where it can be."""
    classes = tuple(label for label, count in zip(rows.classes, rows.class_counts, strict=True) if count)
    if len(classes) < 2:
        raise InputError(f"The training rows hold only one class of {quoted(spec.target)}. A model needs two.")
    encoding, by_level = learn_encoding(rows, spec)
    design = like.likelihood.design if like and like.encoding == encoding else None
    if design is None or design.shifts is None or design.mixing is not None:
        design = Design.centred_on(encoding.inputs(rows.columns), rows.used, len(classes))
    baseline = rows.baseline if rows.baseline in classes else classes[0]
    order = [baseline, *(label for label in classes if label != baseline)]
    recode = np.array([order.index(label) if label in order else 0 for label in rows.classes], np.int8)
    link = link_for(len(classes), bool(spec.ordered) and len(classes) > 2)
    likelihood = Likelihood(
        design, link, rows.labels if order == list(rows.classes) else recode.take(rows.labels), rows.weights
    )
    sample = (
        None if spec.penalty else sample_of(likelihood, rows, by_level, ROWS_TO_PROVE_RANK if like else ROWS_A_TERM)
    )
    gram = None

    redundant: dict[Term, dict[Term, float]] = {}
    if not spec.penalty and (sample is None or not sample.has_independent_terms):
        gram = design.gram(rows.weights)
        rank = rank_in_order(gram, partial(_sum_of_squares, likelihood))
        for at, combination in rank.dependent.items():
            multiples = -combination / design.scales / (combination[at] / design.scales[at])
            others = np.flatnonzero(multiples[1:at]) + 1
            redundant[encoding.terms[at]] = {encoding.terms[other]: float(multiples[other]) for other in others}
        if redundant:
            encoding, design = encoding.keeping(rank.kept), design.keeping(rank.kept)
            gram = gram[np.ix_(rank.kept, rank.kept)]
        if rank.weakest < CLEARLY_INDEPENDENT and not spec.training.descends:
            design, gram = _whitened(design, gram), None
        if design is not likelihood.design:
            likelihood = likelihood.on(design)
            sample = sample and sample_of(likelihood, rows, by_level)
    if len(encoding.terms) == 1:
        names = listed(map(quoted, spec.features))
        raise InputError(f"No feature varies on the rows used: {names} cannot tell the classes apart. Choose others.")
    zeros = np.zeros((len(classes) - 1, design.terms))
    model = Model(
        spec.target, classes, baseline, bool(spec.ordered) and len(classes) > 2, encoding, design.centres, zeros
    )
    return Problem(rows, likelihood.compacted(rows.used), model, by_level, redundant, sample, gram)


def _sum_of_squares(likelihood: Likelihood, combination: Floats) -> float:
    squares = np.square(likelihood.design.linear(combination[None])[0])
    return float(squares.sum() if likelihood.weights is None else squares @ likelihood.weights)


def _whitened(design: Design, gram: Floats) -> Design:
    """The design with its number terms replaced by their residuals on the ones before them."""
    numbers = np.flatnonzero(design.positions < design.shape.dense)
    scaled, scales = unit_diagonal(gram[np.ix_(numbers, numbers)])
    root = inverse_root(scaled + 1e-15 * np.eye(len(scaled))) * scales * np.sqrt(gram[0, 0])
    mixing = np.eye(design.shape.dense)
    columns, units = design.positions[numbers], design.scales[numbers]
    mixing[np.ix_(columns, columns)] = np.tril(root) * units[:, None] / units
    mixing[0, 0] = 1
    return replace(design, mixing=mixing)
