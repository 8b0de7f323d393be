"""Descent, the cut-off, validation and the lasso."""

import warnings
from dataclasses import replace

import glum
import numpy as np
from sklearn.linear_model import LogisticRegressionCV

from engine import analysis
from engine.evaluation.thresholds import Thresholds
from engine.model.spec import Validation
from engine.model.splits import fold_weights
from gui.samples import HEART
from tests.benchmarks.exact_fit import WORKLOADS, spec_for
from tests.benchmarks.tables import make_table
from tests.benchmarks.timing import best_time, row

STEPS = 10_000


def descent():
    work = HEART.load().work
    spec = replace(work.spec, training=replace(work.spec.training, epochs=STEPS))
    values = np.column_stack([work.dataset[name].values for name in spec.features])
    terms, target = (
        np.column_stack([np.ones(1000), (values - values.mean(0)) / values.std(0)]),
        work.dataset["disease"].values * 1.0,
    )

    def plain_loop():
        weights, losses = np.zeros(3), []
        for _ in range(STEPS + 1):
            chances = 1 / (1 + np.exp(-terms @ weights))
            losses.append(-np.mean(target * np.log(chances + 1e-300) + (1 - target) * np.log(1 - chances + 1e-300)))
            weights -= terms.T @ (chances - target) / len(target)
        return losses

    (ours, result), (theirs, losses) = (
        best_time(lambda: analysis.train(work.dataset, spec), 5),
        best_time(plain_loop, 5),
    )
    assert np.isclose(result.fit.final_loss, losses[-1])
    row(
        "10,000 steps of descent",
        f"{ours / theirs:.1f}× the time",
        f"{ours:.3f} s against a plain NumPy loop {theirs:.3f} s",
    )


def drag():
    def per_move(rows):
        random = np.random.default_rng(0)
        chances = random.random(rows)
        table = Thresholds.of(chances, random.random(rows) < chances, None)
        return best_time(lambda: [table.at(cutoff).figures() for cutoff in np.linspace(0.01, 0.99, 1000)], 5)[0] / 1000

    small, large = per_move(10_000), per_move(5_000_000)
    row(
        "A cut-off's counts: 5,000,000 rows against 10,000",
        f"{large / small:.1f}× the time",
        f"{1e6 * large:.0f} µs against {1e6 * small:.0f} µs",
    )


def folds():
    for name in list(WORKLOADS)[:2]:
        table = make_table(**WORKLOADS[name])
        once, result = best_time(lambda: analysis.train(table, spec_for(table)), 3)  # noqa: B023
        assessed = analysis.assess(result)
        five, _ = best_time(lambda: analysis.validate(result, assessed), 3)  # noqa: B023
        row(f"Five folds, scored: {name}", f"{five / once:.1f}× one fit", f"{five:.2f} s against {once:.2f} s")


def lasso():
    table = make_table(50_000, 200)
    spec = replace(spec_for(table), penalty="lasso", validation=Validation("none"))
    ours, result = best_time(lambda: analysis.train(table, spec), 2)
    path, target = result.fit.path, table["y"].values
    values = np.column_stack([column.values for column in table.columns[:-1]])
    scaled = np.asfortranarray((values - values.mean(0)) / values.std(0))
    splits = [
        (np.flatnonzero(held == 0), np.flatnonzero(held))
        for held in fold_weights(result.rows, Validation(), spec.seed)[1]
    ]

    def objective(intercept, slopes, strength):
        return (
            np.logaddexp(0, (1 - 2 * target) * (intercept + scaled @ slopes)).mean() + strength * np.abs(slopes).sum()
        )

    def with_glum():
        model = glum.GeneralizedLinearRegressorCV(
            family="binomial", l1_ratio=1, alphas=path.strengths, cv=splits, gradient_tol=1e-5
        ).fit(scaled, target)
        return model.intercept_, model.coef_, model.alpha_

    def with_scikit():
        # Its C multiplies the summed loss, so the folds and the final fit differ slightly in strength.
        model = LogisticRegressionCV(
            Cs=1 / (50_000 * path.strengths),
            l1_ratios=[1],
            solver="saga",
            cv=splits,
            scoring="neg_log_loss",
            tol=1e-3,
            n_jobs=-1,
        )
        model.fit(np.ascontiguousarray(scaled), target)
        return np.ravel(model.intercept_)[0], np.ravel(model.coef_), 1 / (50_000 * np.ravel(model.C_)[0])

    times = {}
    for name, peer in {"glum": with_glum, "scikit-learn": with_scikit}.items():
        with warnings.catch_warnings(action="ignore"):
            times[name], (intercept, slopes, strength) = best_time(peer, 1)
        same = analysis.train(table, replace(spec, strength=float(strength)))
        least = same.fit.final_loss + strength * np.abs(same.model.coefficients[0, 1:] * values.std(0)).sum()
        assert -1e-9 < objective(intercept, slopes, strength) - least < 1e-5, name
    detail = " and ".join(f"{name} {seconds:.1f} s" for name, seconds in times.items())
    row(
        f"Cross-validated lasso path, 50,000 × 200, {len(path.strengths)} strengths",
        f"{min(times.values()) / ours:.1f}× faster",
        f"{ours:.1f} s against {detail}",
    )


def run(_folder):
    for measure in (descent, drag, folds, lasso):
        measure()
