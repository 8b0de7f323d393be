from dataclasses import replace

import numpy as np
import pytest

from engine.model.firth import penalised
from engine.model.links import FreeSoftmax, Logistic, Softmax, SquaredError
from tests.engine.model.tables import mixed, trained

KINDS = ["binary", "multinomial", "ordinal", "free", "squared"]


def likelihood_of(kind, rows):
    classes = 2 if kind in ("binary", "squared") else 4
    frame = mixed(rows, classes).assign(h=lambda f: np.where(f.index % 3, "p", "q"), n=lambda f: f.index % 4)
    ordered = ("0", "1", "2", "3") if kind == "ordinal" else ()
    likelihood = trained(frame, weights="n", ordered=ordered, interactions=(("g", "h"), ("x", "g"))).fit.likelihood
    link = {"free": FreeSoftmax(4), "squared": SquaredError()}.get(kind, likelihood.link)
    return replace(likelihood, link=link)


def assert_derivatives(objective, likelihood, has_information):
    random = np.random.default_rng(0)
    at = likelihood.start() + random.normal(0, 0.1, likelihood.size)
    point = objective(at)
    for direction in random.normal(size=(3, likelihood.size)):
        ahead, behind = objective(at + 1e-5 * direction), objective(at - 1e-5 * direction)
        assert point.gradient @ direction == pytest.approx((ahead.loss - behind.loss) / 2e-5, rel=1e-5)
        if has_information:
            change = (ahead.gradient - behind.gradient) / 2e-5
            assert point.information @ direction == pytest.approx(change, abs=1e-7 * likelihood.total)


# A small table has its indicators written out, and a large one holds them as codes.
@pytest.mark.parametrize("rows", [300, 30_000])
@pytest.mark.parametrize("kind", KINDS)
def test_derivatives_match_finite_differences(kind, rows):
    likelihood = likelihood_of(kind, rows)
    assert_derivatives(likelihood.information_at, likelihood, kind != "squared")
    if kind in ("binary", "multinomial"):
        assert_derivatives(penalised(likelihood), likelihood, False)


@pytest.mark.parametrize("link", [Logistic(), Softmax(2)])
def test_extreme_predictors_give_finite_losses(link):
    losses, slopes = link.assess(np.array([[-1e4, 1e4, -1e4, 1e4]]), np.array([0, 1, 1, 0], np.int8))
    assert losses == pytest.approx([0, 0, 1e4, 1e4])
    assert slopes[0] == pytest.approx([0, 0, -1, 1])
