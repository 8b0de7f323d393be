"""The exact fit, from typed table to estimates and standard errors, beside each peer at its best.

The peers get inputs already scaled and encoded, outside their timing, and are timed for the estimates
alone. A peer's set-up counts only if it reaches the same optimum; its fastest such set-up is used.
"""

import warnings

import glum
import numpy as np
import pandas as pd
import scipy.sparse
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

from engine import analysis
from engine.model.spec import Spec
from tests.benchmarks.tables import LEVELS, make_table
from tests.benchmarks.timing import best_time, row

WORKLOADS = {
    "1,000,000 × 50 numbers": {"rows": 1_000_000, "numbers": 50},
    "1,000,000 rows, 10 numbers and 8 categories": {"rows": 1_000_000, "numbers": 10, "levels": LEVELS},
    "300,000 × 30, five classes": {"rows": 300_000, "numbers": 30, "classes": 5},
    "100,000 × 20": {"rows": 100_000, "numbers": 20},
    "50,000 × 400": {"rows": 50_000, "numbers": 400},
}
# A peer agrees when no estimate is further from ours than this many standard errors.
AGREEMENT = 0.01


def spec_for(table):
    return Spec("y", tuple(column.name for column in table.columns[:-1]))


def peers(table):
    """For each peer, its set-ups, each as loosest to tightest tolerance.

    A set-up returns slopes, equations by terms.
    """
    numbers = np.column_stack([column.values for column in table.columns if column.kind == "number"])
    scales = numbers.std(axis=0)
    scaled = (numbers - numbers.mean(axis=0)) / scales
    categories = [column for column in table.columns[:-1] if column.is_coded]
    target = table["y"].values.astype(int)
    is_binary = target.max() == 1
    matrices, frame = [scaled], scaled
    if categories:
        frame = (
            pd.DataFrame(scaled)
            .add_prefix("x")
            .assign(**{c.name: pd.Categorical.from_codes(c.values, c.levels) for c in categories})
        )
        dense = pd.get_dummies(frame, drop_first=True, dtype=float).to_numpy()
        matrices = [np.ascontiguousarray(dense), scipy.sparse.csr_matrix(dense)]
        scales = np.append(scales, np.ones(dense.shape[1] - len(scales)))
    with_intercept = sm.add_constant(matrices[0])

    def scikit(solver, matrix, tolerance):
        slopes = LogisticRegression(C=np.inf, solver=solver, tol=tolerance, max_iter=2000).fit(matrix, target).coef_
        return (slopes if is_binary else slopes[1:] - slopes[0]) / scales

    def with_glum(tolerance):
        model = glum.GeneralizedLinearRegressor(
            family="binomial", alpha=0, drop_first=True, gradient_tol=tolerance, solver="irls-ls"
        )
        return model.fit(frame, target).coef_[None] / scales

    def with_statsmodels(tolerance):
        model = (sm.Logit if is_binary else sm.MNLogit)(target, with_intercept, check_rank=False)
        return np.atleast_2d(model.fit(disp=False, tol=tolerance * 100, skip_hessian=True).params.T)[:, 1:] / scales

    setups = {
        f"scikit-learn {solver}{' sparse' * at}": lambda tolerance, solver=solver, matrix=matrix: scikit(
            solver, matrix, tolerance
        )
        for solver in ("lbfgs", "newton-cholesky")
        for at, matrix in enumerate(matrices)
        if solver != "lbfgs" or at == len(matrices) - 1
    }
    return setups | ({"glum": with_glum} if is_binary else {}) | {"statsmodels": with_statsmodels}


def compare(name, shape, by_target):
    table = make_table(**shape, by_target=by_target)
    ours, result = best_time(lambda: analysis.train(table, spec_for(table)), 5)
    slopes = result.model.coefficients[:, 1:]
    errors = np.sqrt(result.model.covariance.diagonal()).reshape(len(slopes), -1)[:, 1:]
    times = {}
    for peer, setup in peers(table).items():
        for tolerance in (1e-4, 1e-5, 1e-6, 1e-7, 1e-8):
            with warnings.catch_warnings(action="ignore"):
                seconds, theirs = best_time(lambda: setup(tolerance), 1)  # noqa: B023
                if np.abs((theirs - slopes) / errors).max() < AGREEMENT:
                    is_close = seconds < 2 * min(times.values(), default=np.inf)
                    times[peer] = min(seconds, best_time(lambda: setup(tolerance), 2)[0]) if is_close else seconds  # noqa: B023
                    break
            if seconds > 2 * min(times.values(), default=np.inf):
                break
    assert times, f"no peer agrees on {name}"
    fastest = min(times, key=times.get)
    row(
        f"{name}, {'sorted' if by_target else 'shuffled'}",
        f"{times[fastest] / ours:.1f}× faster",
        f"{ours:.3f} s against {fastest} {times[fastest]:.3f} s",
    )


def run(_folder):
    for name, shape in WORKLOADS.items():
        for by_target in (False, True):
            compare(name, shape, by_target)
