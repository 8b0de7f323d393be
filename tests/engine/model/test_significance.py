import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import kstest

from engine.analysis import crude, details
from engine.model.inference import variance_inflation
from engine.model.influence import influence_of
from tests.engine.model.tables import matrix, mixed, oracle, trained


@pytest.mark.parametrize(("rows", "classes"), [(400, 2), (400, 3), (20_000, 2)])
def test_each_feature_is_tested_against_the_model_without_it(rows, classes):
    frame = mixed(rows, classes)
    tests, whole = details(trained(frame)).tests, oracle(frame)
    assert (tests.model.statistic, tests.model.df) == pytest.approx((whole.llr, whole.df_model))
    for name in ("x", "z", "g"):
        found, without = tests.effects[name,], oracle(frame.drop(columns=name))
        assert (found.statistic, found.df) == pytest.approx(
            (2 * (whole.llf - without.llf), whole.df_model - without.df_model)
        )


def test_a_feature_adds_nothing_to_its_own_duplicate():
    test = details(trained(mixed().assign(twin=lambda f: 2 * f.x))).tests.effects["x",]
    assert (test.statistic, test.df) == pytest.approx((0, 0), abs=1e-8)


def test_crude_fits_use_the_rows_of_the_full_model():
    frame = mixed().assign(z=lambda f: f.z.mask(f.index % 5 == 0))
    inference, _ = crude(trained(frame))["x"]
    assert inference.model.estimates[0] == pytest.approx(oracle(frame.dropna()[["x", "y"]]).params)


def test_generalised_vif_is_the_ratio_of_determinants():
    frame = mixed().assign(x=lambda f: f.x + 2 * (f.g == "c"))
    covariance = oracle(frame).cov_params()[1:, 1:]
    inflation = variance_inflation(trained(frame).model)
    for name, own, rest in (("x", [0], [1, 2, 3]), ("g", [2, 3], [0, 1])):
        parts = [np.linalg.det(covariance[np.ix_(some, some)]) for some in (own, rest)]
        assert inflation[name,] == pytest.approx((np.prod(parts) / np.linalg.det(covariance), len(own)))


@pytest.mark.parametrize("rows", [300, 30_000])
def test_leverage_and_cooks_distance_agree_with_statsmodels(rows):
    frame = mixed(rows).assign(x=lambda f: f.x.mask(f.index % 10 == 0))
    found, complete = influence_of(trained(frame).fit), frame.dropna()
    expected = sm.GLM(complete.y, matrix(complete), sm.families.Binomial()).fit(tol=1e-13).get_influence()
    assert found.rows.tolist() == complete.index.tolist()
    np.testing.assert_allclose(found.leverage, expected.hat_matrix_diag, rtol=1e-5)
    np.testing.assert_allclose(found.cooks, expected.cooks_distance[0], rtol=1e-5)


@pytest.mark.parametrize("ordered", [(), ("0", "1", "2")])
def test_leverages_add_up_to_the_number_of_parameters(ordered):
    result = trained(mixed(classes=3), ordered=ordered)
    assert influence_of(result.fit).leverage.sum() == pytest.approx(result.model.parameters)


def test_the_proportional_odds_test_holds_its_level_and_has_power():
    def p_of(frame):
        return details(trained(frame, ordered=("0", "1", "2"))).proportional_odds.p

    assert kstest([p_of(mixed(500, 3, seed, ordered=True)) for seed in range(40)], "uniform").pvalue > 0.01
    assert p_of(mixed(1_000, 3)) < 1e-3
