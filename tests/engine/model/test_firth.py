"""Firth's estimates, and profile intervals and tests, against a general-purpose minimiser."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import chi2

from engine.analysis import details
from tests.engine.model.tables import estimates, matrix, mixed, trained, values


def written_out_loss(frame, is_firth):
    terms, y = matrix(frame).to_numpy(), frame.y.to_numpy()

    def loss(parameters):
        linear = terms @ parameters.reshape(-1, terms.shape[1]).T
        logs = log_softmax(np.column_stack([np.zeros(len(y)), linear]), axis=1)
        chances = np.exp(logs[:, 1:])
        spread = chances[:, :, None] * (np.eye(chances.shape[1]) - chances[:, None, :])
        information = np.einsum("mab,mi,mj->aibj", spread, terms, terms).reshape(len(parameters), -1)
        return -logs[np.arange(len(y)), y].sum() - is_firth * np.linalg.slogdet(information)[1] / 2

    return loss


@np.errstate(invalid="ignore")
def least(loss, near, held=(), at=0.0):
    """From several starts, since under separation the penalised loss can have more than one minimum."""
    is_held = np.isin(np.arange(len(near)), held)
    starts = near * np.array([0, 0.5, 1, 3])[:, None]
    found = [minimize(lambda free: loss(np.where(is_held, at, free)), start, tol=1e-6) for start in starts]
    return min(found, key=lambda each: np.nan_to_num(each.fun, nan=np.inf))


def table(kind, classes):
    frame = mixed(45, classes, seed=3).drop(columns="z")
    if kind == "complete":
        return frame.assign(y=np.searchsorted([-0.3, 0.5][: classes - 1], frame.x))
    return frame.assign(y=frame.y.mask(frame.g == "c", 0)) if kind == "quasi" else frame


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", ["overlapping", "quasi", "complete"])
def test_firth_estimates_minimise_the_penalised_loss(kind, classes):
    frame = table(kind, classes)
    result = trained(frame, method="firth" if kind == "overlapping" else "auto", intervals="wald")
    expected = least(written_out_loss(frame, True), values(result).round())
    assert result.model.method == "firth"
    assert values(result) == pytest.approx(expected.x, abs=2e-4)
    assert result.figures.log_likelihood == pytest.approx(-written_out_loss(frame, False)(values(result)))


def test_firth_adds_half_a_row_to_each_cell_of_a_two_by_two_table():
    frame = pd.DataFrame({"g": list("aabb"), "y": [0, 1, 0, 1], "n": [7, 3, 0, 9]})
    assert values(trained(frame, weights="n"))[1] == pytest.approx(np.log(9.5 / 0.5 * 7.5 / 3.5))


@pytest.mark.parametrize(
    ("kind", "classes", "method"),
    [
        ("overlapping", 2, "ml"),
        ("overlapping", 3, "ml"),
        ("quasi", 2, "firth"),
        ("complete", 2, "firth"),
        ("quasi", 3, "firth"),
    ],
)
def test_profile_limits_and_tests_match_refits(kind, classes, method):
    frame = table(kind, classes)
    result = trained(frame, method=method, intervals="profile", level=0.9)
    loss, found = written_out_loss(frame, method == "firth"), estimates(result)
    best = np.array([estimate.value for estimate in found])

    def deviance(held, at=0.0):
        return 2 * (least(loss, best, held, at).fun - loss(best))

    for index, estimate in enumerate(found[1:3], 1):
        limits = [deviance([index], limit) for limit in (estimate.low, estimate.high)]
        assert limits == pytest.approx([chi2.ppf(0.9, 1)] * 2, abs=1e-3)
        assert estimate.p == pytest.approx(chi2.sf(deviance([index]), 1), rel=1e-3)
    test = details(result).tests.effects["g",]
    assert test.statistic == pytest.approx(deviance([2, 3, 6, 7]), abs=1e-4)
    assert test.df == 2 * (classes - 1)
