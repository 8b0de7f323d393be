"""Seeded tables, and plain ways to ask the engine and its oracles about them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from engine.analysis import infer, train
from engine.data.dataset import Column, Dataset
from engine.data.levels import relabelled
from engine.data.options import Source
from engine.model.inference import coefficients_of
from engine.model.spec import Spec


def dataset_of(frame):
    def column(name, cells):
        if pd.api.types.is_numeric_dtype(cells):
            return Column(name, "number", cells.to_numpy(float, copy=True))
        codes, labels = pd.factorize(cells)
        return relabelled(name, codes, list(labels))

    return Dataset(Source("table"), tuple(column(*pair) for pair in frame.items()), np.arange(len(frame)) + 2)


def drawn(linear, random):
    """Classes that follow the multinomial logit with these predictors."""
    scores = np.vstack([np.zeros(np.shape(linear)[-1]), linear])
    return (scores + random.gumbel(size=scores.shape)).argmax(axis=0)


def mixed(rows=400, classes=2, seed=0, intercept=-0.3, ordered=False):
    """Two numbers, a category, and a target `y` that depends on all three."""
    random = np.random.default_rng(seed)
    x, z, g = random.normal(size=rows), random.normal(size=rows), random.choice(list("abc"), rows)
    linear = [intercept + (0.9 - 0.7 * at) * x - 0.5 * z + 0.6 * (g == "b") for at in range(classes - 1)]
    y = drawn(linear, random)
    if ordered:
        y = np.searchsorted(np.linspace(-1, 1, classes - 1), linear[0] + random.logistic(size=rows))
    return pd.DataFrame({"x": x, "z": 50 + 10 * z + 4 * x, "g": g, "y": y})


def noise(rows, features, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, features))).add_prefix("n")
    return frame.assign(y=random.integers(2, size=rows))


def trained(frame, **choices):
    spec = Spec("y", **choices)
    features = choices.get("features") or tuple(name for name in frame if name not in spec.roles)
    return train(dataset_of(frame), Spec("y", **{**choices, "features": features}))


def matrix(frame):
    """The design matrix, with the engine's names and order."""
    columns = {"(Intercept)": np.ones(len(frame))}
    for name, cells in frame.drop(columns="y", errors="ignore").items():
        if pd.api.types.is_numeric_dtype(cells):
            columns[name] = cells
        else:
            columns |= {f"{name}[{level}]": cells == level for level in sorted(set(cells))[1:]}
    return pd.DataFrame(columns, frame.index).astype(float)


def oracle(frame):
    kind = sm.Logit if frame.y.nunique() == 2 else sm.MNLogit
    return kind(frame.y.to_numpy(), matrix(frame).to_numpy()).fit(method="newton", maxiter=200, tol=1e-11, disp=0)


def estimates(result):
    inference = infer(result)
    return [inference.of(coefficient.contrast) for coefficient in coefficients_of(result.model)]


def values(result, field="value"):
    return np.array([getattr(estimate, field) for estimate in estimates(result)], float)


def notices(result):
    return {notice.code: notice for notice in result.notices}


def assert_agrees(result, expected, tolerance=1e-6):
    errors = expected.bse.T.ravel()
    assert result.model.converged
    assert values(result) / errors == pytest.approx(expected.params.T.ravel() / errors, abs=tolerance, rel=tolerance)
    assert values(result, "se") == pytest.approx(errors, rel=tolerance)
    assert result.figures.log_likelihood == pytest.approx(expected.llf, rel=1e-9)
