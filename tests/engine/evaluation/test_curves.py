import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import logit
from scipy.stats import ks_2samp
from sklearn import metrics

from engine.evaluation.curves import Curves, calibration_of, drawn_points, summarise
from engine.evaluation.thresholds import Thresholds
from tests.engine.evaluation.samples import repeated, table_of

each_sample = pytest.mark.parametrize("seed", range(4))


@each_sample
def test_summaries_agree_with_scikit_learn(seed):
    (chances, events), found = repeated(seed), summarise(table_of(seed))
    assert found.auc == pytest.approx(metrics.roc_auc_score(events, chances))
    assert found.average_precision == pytest.approx(metrics.average_precision_score(events, chances))
    assert found.brier == pytest.approx(metrics.brier_score_loss(events, chances))
    assert found.log_loss == pytest.approx(metrics.log_loss(events, chances))
    assert found.ks == pytest.approx(ks_2samp(chances[events], chances[~events]).statistic)


@each_sample
def test_the_interval_is_delongs(seed):
    (chances, events), found = repeated(seed), summarise(table_of(seed))
    wins = (1 + np.sign(chances[events, None] - chances[~events])) / 2
    variance = sum(shares.var(ddof=1) / len(shares) for shares in (wins.mean(axis=0), wins.mean(axis=1)))
    assert (found.auc_low, found.auc_high) == pytest.approx(wins.mean() + np.array([-1, 1]) * 1.959964 * variance**0.5)


def test_one_class_has_no_auc():
    assert np.isnan(summarise(Thresholds.of(np.array([0.2, 0.4]), np.zeros(2, bool), None)).auc)


@each_sample
def test_curves_agree_with_scikit_learn(seed):
    (chances, events), curves = repeated(seed), Curves.of(table_of(seed))
    alarms, caught, _ = metrics.roc_curve(events, chances, drop_intermediate=False)
    assert curves.measure("false_alarm_rate") == pytest.approx(alarms)
    assert curves.measure("sensitivity") == pytest.approx(caught)
    assert curves.measure("precision")[:0:-1] == pytest.approx(metrics.precision_recall_curve(events, chances)[0][:-1])


def test_a_long_curve_is_thinned_but_keeps_its_ends():
    points = drawn_points(table_of(0, 50_000))
    assert (points[0], points[-1]) == (0, 50_000)
    assert len(points) < 700


@each_sample
def test_calibration_is_the_regression_on_the_log_odds(seed):
    (chances, events), found = repeated(seed), calibration_of(table_of(seed))
    line = sm.Logit(events, sm.add_constant(logit(chances))).fit(disp=0)
    level = sm.GLM(1.0 * events, np.ones(len(events)), sm.families.Binomial(), offset=logit(chances)).fit()
    assert (found.slope, found.intercept) == pytest.approx((line.params[1], level.params[0]), abs=1e-6)
    assert np.all((found.low <= found.observed) & (found.observed <= found.high))


@pytest.mark.parametrize("chances", [[0.1, 0.2, 0.8, 0.9], [0.4] * 4])
def test_no_slope_exists_for_scores_that_separate_or_never_vary(chances):
    assert np.isnan(calibration_of(Thresholds.of(np.array(chances), np.arange(4) > 1, None)).slope)
