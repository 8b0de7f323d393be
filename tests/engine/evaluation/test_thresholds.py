import numpy as np
import pytest
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from engine.evaluation.thresholds import Counts
from tests.engine.evaluation.samples import scored, table_of


@pytest.mark.parametrize("seed", range(8))
def test_figures_agree_with_scikit_learn(seed):
    chances, events, weights = scored(seed)
    for cutoff in (0.5, np.sort(chances)[100]):
        figures, called = table_of(seed).at(cutoff).figures(), chances >= cutoff
        for name, metric in {
            "sensitivity": metrics.recall_score,
            "precision": metrics.precision_score,
            "accuracy": metrics.accuracy_score,
            "f1": metrics.f1_score,
            "balanced_accuracy": metrics.balanced_accuracy_score,
            "mcc": metrics.matthews_corrcoef,
        }.items():
            assert figures[name] == pytest.approx(metric(events, called, sample_weight=weights))


def test_intervals_are_wilsons():
    counts = table_of(0).at(0.3)
    for name, (part, whole) in counts.proportions().items():
        assert counts.interval(name, 0.9) == pytest.approx(proportion_confint(part, whole, 0.1, "wilson"))


def test_precision_is_undefined_when_no_row_is_flagged():
    counts = table_of(0).at(1)
    assert np.isnan(counts.figures()["precision"])
    assert counts.interval("precision") is None


def test_a_real_event_rate_follows_bayes_rule():
    table = table_of(0)
    real = table.at_event_rate(0.02, 0.4)
    odds = 0.02 / 0.98 / (0.4 / 0.6)
    before, after = table.at(0.5).figures(), real.at(odds / (1 + odds)).figures()
    assert (after["sensitivity"], after["specificity"]) == (before["sensitivity"], before["specificity"])
    caught, alarms = 0.02 * before["sensitivity"], 0.98 * (1 - before["specificity"])
    assert after["precision"] == pytest.approx(caught / (caught + alarms))


@pytest.mark.parametrize("seed", range(4))
def test_the_histogram_counts_every_row(seed):
    chances, events, weights = scored(seed)
    edges = np.linspace(0, 1, 21)
    for found, side in zip(table_of(seed).histogram(edges), (events, ~events), strict=True):
        assert found == pytest.approx(
            np.histogram(chances, edges, weights=side * (1 if weights is None else weights))[0]
        )


def test_costs_are_per_row_beside_flagging_none_and_all():
    assert Counts(tp=8, fp=20, tn=70, fn=2).costs(1, 10) == (0.4, 1.0, 0.9)
