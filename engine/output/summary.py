"""The JSON that `inspect` and `fit` print. docs/command-line.md describes its keys."""

import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from engine.analysis import Details, Reading, Result
from engine.base.notice import Notice
from engine.data.dataset import Column, Dataset
from engine.evaluation.residuals import Groups, tjur
from engine.model.inference import Inference, coefficients_of
from engine.model.influence import influence_of
from engine.model.significance import ChiSquare
from engine.output.figures import mean_of

Json = dict[str, Any]


def to_json(value: object, indent: int | None = 2) -> str:
    return json.dumps(_strict(value), ensure_ascii=False, indent=indent, allow_nan=False)


def _strict(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _strict(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _notices(notices: Iterable[Notice]) -> list[Json]:
    return [{"code": notice.code, "columns": notice.columns, "message": notice.message} for notice in notices]


def table_summary(dataset: Dataset) -> Json:
    def described(column: Column) -> Json:
        extra: dict[str, Json] = {"number": {"mean": mean_of(column)}, "category": {"levels": column.levels}}
        return {"name": column.name, "kind": column.kind, "missing": column.missing, **extra.get(column.kind, {})}

    return {
        "rows": dataset.kept_rows,
        "width": len(dataset.columns),
        "notices": _notices(dataset.notices),
        "columns": [described(column) for column in dataset.columns],
    }


def fit_summary(
    result: Result, inference: Inference, reading: Reading, cutoff: float, notices: Iterable[Notice]
) -> Json:
    model = result.model
    coefficients = []
    for each in coefficients_of(model):
        estimate = inference.of(each.contrast)
        figures = {key: getattr(estimate, key) for key in ("se", "p", "low", "high", "odds_ratio")}
        coefficients.append({"class": each.outcome, "term": each.name, "estimate": estimate.value, **figures})
        if result.intervals == "profile":
            coefficients[-1]["profiled"] = estimate.is_profiled
    strength = result.strength
    return {
        "model": model.kind,
        "method": model.method,
        "intervals": result.intervals,
        "converged": model.converged,
        **({"event": model.event} if model.kind == "binary" else {}),
        **({"strength": strength} if result.spec.penalty else {}),
        "baseline": model.baseline,
        "classes": result.rows.classes,
        "rows_read": result.dataset.rows,
        "rows_used": result.rows.table_rows,
        "parameters": model.parameters,
        "coefficients": coefficients,
        "log_likelihood": result.figures.log_likelihood,
        "aic": result.figures.aic,
        "final_loss": result.fit.final_loss,
        "steps": result.fit.trace.states[-1].step,
        "performance": _performance(reading, cutoff),
        "notices": _notices(notices),
    }


def _performance(reading: Reading, cutoff: float) -> Json:
    shown = reading.evaluation.shown
    common = {"source": shown.origin, "rows": round(shown.total), "rows_unscored": round(shown.scores.unscored)}
    if len(shown.classes) > 2:
        return common | {
            "accuracy": shown.accuracy,
            "log_loss": shown.log_loss,
            "confusion": shown.confusion.round().astype(int),
        }
    counts = reading.table.at(cutoff)
    return {
        **common,
        "cutoff": cutoff,
        **{key: round(getattr(counts, key)) for key in ("tp", "fp", "tn", "fn")},
        **{key: counts.figures()[key] for key in ("accuracy", "sensitivity", "specificity", "precision")},
        **{key: getattr(reading.summary, key) for key in ("log_loss", "brier", "auc", "auc_low", "auc_high")},
    }


def details_summary(result: Result, details: Details, reading: Reading) -> Json:
    def tested(test: ChiSquare | None) -> Json | None:
        return {"chi2": test.statistic, "df": test.df, "p": test.p} if test else None

    table = reading.evaluation.training.tables[result.event] if len(result.rows.classes) == 2 else None
    tests, inflation = details.tests, details.inflation
    with np.errstate(all="ignore"):
        most_cooks = influence_of(result.fit).cooks.max() if tests else None
    return {
        **{key: getattr(result.figures, key) for key in ("bic", "null_log_likelihood", "mcfadden", "nagelkerke")},
        "tjur": table and tjur(table),
        "hosmer_lemeshow": table and Groups.of(table, 10).hosmer_lemeshow.statistic,
        "max_cooks_distance": most_cooks,
        "features": [
            {"name": ":".join(effect), **(tested(test) or {}), "vif": inflation[effect][0]}
            for effect, test in (tests.effects.items() if tests else ())
        ],
        "model_test": tested(tests.model if tests else None),
        "non_linearity": [
            {"name": name, **(tested(test) or {})} for name, test in (tests.bends.items() if tests else ())
        ],
        "proportional_odds": tested(details.proportional_odds),
    }
