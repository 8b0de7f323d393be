import numpy as np
import pandas as pd
import pytest

from engine.data.dataset import Column
from engine.evaluation.residuals import Groups, by_bend, empirical_logits, residual_bins, tjur
from engine.model.rows import Rows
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


def test_the_most_bent_number_comes_first():
    random = np.random.default_rng(0)
    straight, bent, noise = random.normal(size=(3, 3000))
    labels = (random.logistic(size=3000) < straight + bent**2 - 1).astype(np.int8)
    named = {"straight": straight, "bent": bent, "noise": noise}
    rows = Rows({name: Column(name, "number", values) for name, values in named.items()}, ("0", "1"), "0", labels)
    assert by_bend(rows, list(named), "1")[0] == "bent"
