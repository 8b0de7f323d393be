"""A model with all that scoring needs and none of the rows, and its JSON file."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.analysis import Evaluation, Result
from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.maths import quantiles
from engine.data.dataset import Column, Kind
from engine.data.distribution import thinned
from engine.data.options import ReadOptions
from engine.data.steps import ChangeKind, MakeClasses, MergeLevels
from engine.model.encoding import Category, Encoding, Feature
from engine.model.model import Estimator, Model
from engine.output.codec import decode, encode
from engine.output.summary import Json
from engine.work import Work

FORMAT, VERSION = "logitlab-model", 1
NO_OPTIMUM = "This model did not reach an optimum in training, so its probabilities may be off."
ColumnStep = ChangeKind | MergeLevels | MakeClasses


@dataclass(frozen=True)
class Usual:
    """How a feature's training rows fall: by level, or between a number's deciles."""

    name: str
    edges: tuple[float, ...]
    shares: tuple[float, ...]


@dataclass(frozen=True)
class Recipe:
    """How a file becomes the model's columns, and probabilities become calls."""

    columns: tuple[tuple[str, Kind], ...]
    """Those of the file that the features and the target come from."""
    reading: ReadOptions
    separator: str | None
    decimal: str | None
    steps: tuple[ColumnStep, ...]
    weights: str | None
    trials: str | None
    cutoff: float
    log_odds_shift: float
    training: tuple[Usual, ...]

    def sources_of(self, names: list[str]) -> list[str]:
        """The file's columns that these are made from."""
        for step in reversed(self.steps):
            if isinstance(step, MakeClasses):
                names = [step.condition.column if name == step.name else name for name in names]
        return list(dict.fromkeys(names))


@dataclass(frozen=True, eq=False)
class Scorer:
    model: Model
    recipe: Recipe
    sources: tuple[Path, ...] = ()
    """Files that no output may overwrite."""

    @staticmethod
    def of(work: Work, result: Result, evaluation: Evaluation | None = None) -> "Scorer":
        """`evaluation`, if validation has already run, spares running it again to meet a goal for the cut-off."""
        work = work.with_goal_met(result, evaluation)
        spec, table, rows = result.spec, work.table, result.rows
        needed = {*spec.features, spec.target, *filter(None, (spec.weights, spec.trials))}
        steps: list[ColumnStep] = []
        for step in reversed(work.steps):
            if isinstance(step, MakeClasses) and step.name in needed:
                needed.add(step.condition.column)
                steps.insert(0, step)
            elif isinstance(step, ChangeKind | MergeLevels) and (name := work.dataset[step.column].name) in needed:
                steps.insert(0, replace(step, column=name))
        columns = [column for column in table.columns if column.name in needed]
        options = table.options
        reading = ReadOptions(
            date_order=options.date_order,
            missing_codes=options.missing_codes,
            keep_case=options.keep_case,
            merge_case=options.merge_case,
            # What was decided about NA for the training file holds for new ones, whatever labels they have.
            keep_marks=(*options.keep_marks, *(column.name for column in columns if "NA" in column.levels)),
            drop_marks=tuple(column.name for column in columns if column.is_coded and "NA" not in column.levels),
            as_labels=tuple(column.name for column in columns if column.is_coded),
        )
        some = thinned(rows.used)
        weights = rows.weights_or_ones()[some]
        training = tuple(
            _usual(f, replace(rows.columns[f.name], values=rows.columns[f.name].values[some]), weights)
            for f in result.model.encoding.features
        )
        shift = result.shift_to(work.decision.event_rate)
        kinds = tuple((column.name, column.kind) for column in columns)
        found = table.found
        recipe = Recipe(
            kinds,
            reading,
            found.separator,
            found.decimal,
            tuple(steps),
            spec.weights,
            spec.trials,
            work.decision.cutoff,
            shift,
            training,
        )
        return Scorer(result.model, recipe, tuple(filter(None, [table.source.path])))


def shares_of(feature: Feature, column: Column, edges: tuple[float, ...], weights: Floats | None) -> Floats:
    """By level, with one more for any other; or by the ranges between `edges`. Blanks are left out."""
    if isinstance(feature, Category):
        groups, size = feature.lookup(column)[column.values + 1] + 2, len(feature.levels) + 1
    else:
        groups, size = np.searchsorted(edges, column.values), len(edges) + 1
    counts = np.bincount(groups, ~column.blanks() * (1.0 if weights is None else weights), size)
    shares: Floats = counts / (counts.sum() or 1.0)
    return shares


def _usual(feature: Feature, column: Column, weights: Floats) -> Usual:
    present = weights * ~column.blanks()
    has_edges = not column.is_coded and present.any()
    edges = tuple(np.unique(quantiles(column.values, present, np.arange(1, 10) / 10)).tolist()) if has_edges else ()
    return Usual(feature.name, edges, tuple(shares_of(feature, column, edges, weights).tolist()))


@dataclass(frozen=True)
class _Stored:
    target: str
    classes: tuple[str, ...]
    baseline: str
    is_ordered: bool
    method: Estimator
    converged: bool
    encoding: Encoding
    centres: Floats
    coefficients: Floats


def scorer_to_json(scorer: Scorer) -> Json:
    model = scorer.model
    stored = _Stored(**{field.name: getattr(model, field.name) for field in fields(_Stored)})
    names = [f"≤ {label}" for label in model.classes[:-1]] if model.is_ordered else model.outcomes
    terms = [term.name for term in model.encoding.terms]
    estimates = {name: dict(zip(terms, row, strict=True)) for name, row in zip(names, model.estimates, strict=True)}
    return {
        "format": FORMAT,
        "version": VERSION,
        "estimates": estimates,
        "model": encode(stored),
        "recipe": encode(scorer.recipe),
    }


def check_version(name: str, data: Any, expected: str, newest: int) -> None:
    if not isinstance(data, dict) or data.get("format") != expected or type(data.get("version")) is not int:
        raise ValueError(expected)
    if data["version"] > newest:
        raise InputError(
            f"{name} was saved by a newer Logit Lab (format {data['version']}; "
            f"this one reads up to {newest}). Update Logit Lab to open it."
        )


def scorer_from_json(name: str, data: Any) -> Scorer:
    check_version(name, data, FORMAT, VERSION)
    stored, recipe = decode(_Stored, data["model"]), decode(Recipe, data["recipe"])
    model, encoding = Model(**vars(stored)), stored.encoding
    is_whole = (
        model.coefficients.shape
        == (len(model.classes) - 1, len(encoding.terms))
        == (len(model.outcomes), len(model.centres))
        and np.isfinite(model.coefficients + model.centres).all()
        and np.isfinite([recipe.cutoff, recipe.log_odds_shift]).all()
        and all(
            0 <= part < len(encoding.by_name[feature].parts)
            for term in encoding.terms
            for feature, part in zip(term.features, term.parts, strict=True)
        )
        and [usual.name for usual in recipe.training] == list(encoding.by_name)
        and all(
            len(usual.shares) == 1 + len(feature.levels if isinstance(feature, Category) else usual.edges)
            for usual, feature in zip(recipe.training, encoding.features, strict=True)
        )
        and all(f.reference in f.levels for f in encoding.features if isinstance(f, Category))
        and set(recipe.sources_of(list(encoding.by_name))) <= set(dict(recipe.columns))
    )
    if not is_whole:
        raise ValueError("the model's parts do not fit together")
    return Scorer(model, recipe)
