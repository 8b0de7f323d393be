"""Large tables start from a sample, which must never show in the answer."""

import numpy as np
import pytest

from engine.analysis import details
from engine.model import design
from engine.model.fitting import fit
from engine.model.splits import fold_weights
from tests.engine.model.tables import assert_agrees, drawn, mixed, noise, oracle, trained, values

ROWS = 30_000


def with_rare_levels(frame, rows_each=4):
    for at in range(5):
        for label in frame.y.unique():
            frame.loc[frame.index[frame.y == label][at * rows_each :][:rows_each], "g"] = f"rare {at}"
    return frame


def with_outliers(frame):
    frame.loc[[11, 20_001], "x"] = 1e3, -1e5
    frame.loc[[11, 20_001], "y"] = 0
    return frame.assign(z=np.random.default_rng(1).standard_cauchy(ROWS))


def with_rare_flag(frame):
    return frame.assign(flag=1.0 * frame.index.isin(frame.groupby("y").nth(slice(3, 6)).index))


def with_small_categories(frame):
    random = np.random.default_rng(2)
    for at, size in enumerate((2, 2, 5, 7, 30, 130)):
        frame[f"c{at}"] = [f"level {code:03}" for code in random.integers(size, size=len(frame))]
    return frame


TABLES = {
    "joined categories": lambda: with_small_categories(mixed(ROWS)),
    "joined categories with blanks": lambda: (
        with_small_categories(mixed(ROWS, 3)).drop(columns="c5").assign(c2=lambda f: f.c2.mask(f.index % 11 == 0))
    ),
    "plain": lambda: mixed(ROWS),
    "multinomial": lambda: mixed(ROWS, 4),
    "sorted by target": lambda: mixed(ROWS).sort_values(["y", "x"]),
    "sorted by level": lambda: mixed(ROWS, 3).sort_values(["g", "z"]),
    "rare events": lambda: mixed(2 * ROWS, intercept=-8.2),
    "rare levels": lambda: with_rare_levels(mixed(ROWS)),
    "rare levels of three classes": lambda: with_rare_levels(mixed(ROWS, 3), 1),
    "outliers": lambda: with_outliers(mixed(ROWS)),
    "rare flag": lambda: with_rare_flag(mixed(ROWS)),
    "skewed": lambda: mixed(ROWS).assign(x=lambda f: np.exp(3 * f.x)),
    "dropped rows": lambda: mixed(ROWS).assign(x=lambda f: f.x.mask(f.z > 55), g=lambda f: f.g.mask(f.index % 9 == 0)),
    "most rows dropped": lambda: mixed(2 * ROWS).assign(x=lambda f: f.x.mask(f.index % 10 > 2)),
}


@pytest.mark.filterwarnings("ignore:overflow:RuntimeWarning:statsmodels")
@pytest.mark.parametrize("name", TABLES)
def test_a_large_fit_agrees_with_statsmodels(name):
    frame = TABLES[name]()
    result = trained(frame)
    assert result.fit.problem.sample is not None
    assert_agrees(result, oracle(frame.dropna()))


@pytest.mark.parametrize("name", TABLES)
def test_a_fold_that_starts_from_the_full_fit_equals_a_cold_one(name):
    result = trained(TABLES[name]())
    rows, spec = result.rows, result.spec
    for held in fold_weights(rows, spec.validation, spec.seed)[1]:
        training = rows.weighted(rows.weights_or_ones() - held)
        warm, cold = (fit(training, spec, parent=parent).model for parent in (result.fit, None))
        assert warm.method == cold.method
        chances = [model.chances(model.linear(rows.columns))[:, held > 0] for model in (warm, cold)]
        np.testing.assert_allclose(*chances, atol=2e-4)


def test_a_fold_that_is_separated_does_not_keep_the_full_fit():
    frame = with_rare_flag(mixed(ROWS))
    result = trained(frame)
    training = result.rows.weighted(1.0 - (frame.flag * frame.y).to_numpy())
    assert fit(training, result.spec, parent=result.fit).model.method == "firth"


def test_large_counts_equal_the_repeated_rows():
    frame = mixed(20_000).assign(n=np.random.default_rng(0).integers(0, 6, 20_000))
    expanded = frame.loc[frame.index.repeat(frame.n)].drop(columns="n")
    assert_agrees(trained(frame, weights="n"), oracle(expanded))


@pytest.mark.parametrize("column", ["g", "flag"])
def test_three_separated_rows_are_found_among_many(column):
    frame = mixed(ROWS).assign(flag=lambda f: 1.0 * (f.index % 7 == 0) * (column != "flag"))
    frame.loc[frame.index[frame.y == 0][:3], column] = {"g": "rare", "flag": 1.0}[column]
    assert trained(frame).model.method == "firth"
    assert np.isnan(values(trained(frame, method="ml"))).sum() == 1


@pytest.mark.parametrize("choices", [{"method": "firth"}, {"penalty": "ridge", "strength": 0.01}, {"missing": "fill"}])
def test_joining_categories_changes_no_estimate(choices, monkeypatch):
    frame = TABLES["joined categories with blanks"]()
    joined = trained(frame, **choices)
    monkeypatch.setattr(design, "joined", lambda *_: None)
    apart = trained(frame, **choices)
    assert len(joined.fit.likelihood.design.codes) < len(apart.fit.likelihood.design.codes)
    np.testing.assert_allclose(values(joined), values(apart), atol=1e-6)


def wide(classes):
    frame = noise(3_000, 200).drop(columns="y")
    random = np.random.default_rng(1)
    return frame.assign(y=drawn(random.normal(0, 0.1, (classes - 1, 200)) @ frame.to_numpy().T, random))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_wide_fit_and_its_folds_agree_with_statsmodels(classes):
    frame = wide(classes)
    result = trained(frame)
    assert result.fit.problem.sample is None
    assert_agrees(result, oracle(frame))
    is_kept = np.arange(len(frame)) % 5 > 0
    fold = fit(result.rows.weighted(1.0 * is_kept), result.spec, parent=result.fit)
    np.testing.assert_allclose(fold.model.estimates.ravel(), oracle(frame[is_kept]).params.T.ravel(), atol=1e-4)


def test_a_wide_fold_keeps_nothing_that_only_held_out_rows_taught():
    frame = wide(2)
    frame["flag"] = 1.0 * frame.index.isin(frame.groupby("y").head(3).index)
    result = trained(frame)
    without = fit(result.rows.weighted(1.0 - frame.flag.to_numpy()), result.spec, parent=result.fit)
    assert "flag" not in [term.name for term in without.model.encoding.terms]
    one_sided = fit(result.rows.weighted(1.0 - (frame.flag * frame.y).to_numpy()), result.spec, parent=result.fit)
    assert one_sided.model.method == "firth"


def test_a_held_out_row_does_not_choose_between_firths_optima():
    frame = mixed(20_000, 3, 11)
    frame.loc[frame.index[frame.y == 1][:9], "g"] = "z"
    held, estimates = frame.index[frame.g == "z"], []
    for row in held[:4]:
        for value in (-3.0, 0.0):
            result = trained(frame.assign(x=frame.x.mask(frame.index == row, value)), interactions=(("x", "g"),))
            training = result.rows.weighted(1.0 * (frame.index != row))
            estimates.append(fit(training, result.spec, parent=result.fit).model.estimates)
    np.testing.assert_allclose(estimates[::2], estimates[1::2], atol=1e-2)


def test_a_separated_fold_with_no_fallback_keeps_nothing_of_the_full_fit():
    frame = wide(2)
    frame["flag"] = 1.0 * frame.index.isin(frame.groupby("y").head(3).index)
    result = trained(frame, method="ml")
    training = result.rows.weighted(1.0 - (frame.flag * frame.y).to_numpy())
    warm, cold = (fit(training, result.spec, parent=parent).model for parent in (result.fit, None))
    chances = [model.chances(model.linear(result.rows.columns)) for model in (warm, cold)]
    assert not warm.converged
    np.testing.assert_allclose(*chances, atol=1e-6)


@pytest.mark.parametrize("value", [0.1, 0.7, 19.99, 1 / 3])
@pytest.mark.parametrize("rows", [5_000, 130_000])
def test_a_fraction_that_repeats_a_level_is_found_redundant(rows, value):
    frame = mixed(rows).assign(price=lambda f: value * (f.g == "a"))
    assert [term.name for term in trained(frame).fit.problem.redundant] == ["price"]


@pytest.mark.parametrize("change", ["none", "sum", "nearly a sum", "tiny units", "outlier"])
def test_a_start_in_single_precision_hides_no_redundant_term_and_moves_no_digit(change):
    frame = noise(16_000, 105)
    others = frame.iloc[:, :100].sum(axis=1)
    frame["n104"] = {
        "sum": others,
        "nearly a sum": others + 1e-2 * frame.n104,
        "tiny units": 1e-25 * frame.n104,
        "outlier": frame.n104.mask(frame.index % 5 == 0, 1e25),
    }.get(change, frame.n104)
    result = trained(frame)
    assert (result.fit.problem.sample.likelihood.precision is np.float32) == (change in ("none", "sum"))
    if change in ("none", "sum", "nearly a sum"):
        assert_agrees(result, oracle(frame.drop(columns="n104") if change == "sum" else frame))
    assert result.model.converged


@pytest.mark.parametrize("classes", [2, 3])
def test_the_tests_of_a_wide_model_equal_refits(classes):
    frame = wide(classes).iloc[:, 95:]
    result = trained(frame)
    effects = details(result).tests.effects
    for name in ("n95", "n170", "n199"):
        rise = 2 * (result.figures.log_likelihood - trained(frame.drop(columns=name)).figures.log_likelihood)
        assert effects[(name,)].statistic == pytest.approx(rise, rel=1e-5, abs=1e-6)
