import numpy as np
import pandas as pd
import pytest

from engine.evaluation.residuals import Groups, empirical_logits, residual_bins, tjur
from tests.engine.evaluation.samples import repeated, table_of
from tests.engine.model.tables import drawn


@pytest.mark.parametrize("seed", range(4))
def test_hosmer_lemeshow_and_tjur_follow_their_definitions(seed):
    chances, events = repeated(seed)
    groups = pd.DataFrame({"p": chances, "y": events}).groupby(
        np.searchsorted(np.quantile(chances, np.arange(1, 10) / 10), chances)
    )
    sums, sizes = groups.sum(), groups.size()
    test = Groups.of(table_of(seed), 10).hosmer_lemeshow
    assert test.statistic == pytest.approx(((sums.y - sums.p) ** 2 / (sums.p * (1 - sums.p / sizes))).sum())
    assert test.df == len(sizes) - 2
    assert tjur(table_of(seed)) == pytest.approx(chances[events].mean() - chances[~events].mean())


def test_true_probabilities_keep_most_residuals_within_their_bounds():
    bins = residual_bins(table_of(0, 10_000))
    assert np.mean(np.abs(bins.residuals) < bins.bounds) > 0.85


def test_empirical_logits_recover_a_straight_line():
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, 50_000)
    found = empirical_logits(x, drawn([0.5 + x], random) == 1, np.ones(len(x)))
    assert found.line == pytest.approx(0.5 + found.values, abs=0.06)
    assert np.all(np.abs(found.logits - found.line) < 4 * found.standard_errors)
