import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline

from engine.analysis import assess, details
from engine.model.effects import odds_curves
from engine.model.fitting import fit
from engine.model.inference import comparisons, contrast_of
from tests.engine.model.tables import assert_agrees, drawn, mixed, notices, oracle, trained, values


def effect_of(result, feature, context, level=None):
    return next(e for e in result.effects if (e.feature, e.context, e.level) == (feature, context, level))


def estimate_of(result, *where):
    weights = effect_of(result, *where).weights
    return result.first_inference.of(contrast_of(result.model, comparisons(result.model)[0], weights))


def natural_basis(values, at):
    knots = np.quantile(values, [0, 1 / 3, 2 / 3, 1])
    return CubicSpline(knots, np.eye(4)[:, 1:], bc_type="natural")(at)


@pytest.mark.parametrize("rows", [400, 20_000])
def test_a_slope_within_a_level_is_that_of_the_level_alone(rows):
    frame = mixed(rows).drop(columns="x")
    result = trained(frame, interactions=(("z", "g"),))
    alone = {level: oracle(part.drop(columns="g")) for level, part in frame.groupby("g")}
    for level, expected in alone.items():
        found = estimate_of(result, "z", f"g = {level}")
        assert (found.value, found.se) == pytest.approx((expected.params[1], expected.bse[1]), rel=1e-6)
    test = details(result).tests.effects["z", "g"]
    assert (test.statistic, test.df) == pytest.approx((2 * (sum(a.llf for a in alone.values()) - oracle(frame).llf), 2))


@pytest.mark.parametrize("empty", [None, ("c", "q"), ("a", "q"), ("b", "p"), ("a", "p")])
def test_an_effect_within_a_level_is_that_of_its_cells_or_is_left_out(empty):
    frame = mixed(900)[["g", "y"]].assign(h=np.tile(["p", "q"], 450))
    frame = frame[[cell != empty for cell in zip(frame.g, frame.h, strict=True)]]
    result, shares = trained(frame, interactions=(("g", "h"),)), frame.groupby(["g", "h"]).y.mean()
    log_odds = np.log(shares / (1 - shares))
    for level, context in [("b", "p"), ("b", "q"), ("c", "p"), ("c", "q")]:
        if empty in ((level, context), ("a", context)):
            assert effect_of(result, "g", f"h = {context}", level).kind == "left out"
        else:
            found = estimate_of(result, "g", f"h = {context}", level).value
            assert found == pytest.approx(log_odds[level, context] - log_odds["a", context])


def test_a_number_has_no_slope_in_a_level_where_it_never_varies():
    frame = mixed().assign(z=lambda f: f.z.mask(f.g == "b", 40))
    result = trained(frame, interactions=(("z", "g"),))
    assert [effect_of(result, "z", f"g = {level}").kind for level in "abc"] == ["slope", "left out", "slope"]


def test_the_values_at_which_an_interaction_is_read_stay_apart():
    frame = mixed().assign(z=lambda f: 500 + f.z / 100)
    assert len({e.context for e in trained(frame, interactions=(("x", "z"),)).effects if e.feature == "x"}) == 3


def test_a_spline_is_the_natural_cubic_one_with_knots_at_the_tertiles():
    frame = mixed(600)[["x", "y"]]
    frame = frame.assign(y=drawn([frame.x**2 - 1], np.random.default_rng(0)))
    result = trained(frame, splines=("x",))
    expected = oracle(pd.DataFrame(natural_basis(frame.x, frame.x)).assign(y=frame.y))
    assert result.figures.log_likelihood == pytest.approx(expected.llf)
    bend = details(result).tests.bends["x"]
    assert (bend.statistic, bend.df) == pytest.approx((2 * (expected.llf - oracle(frame).llf), 2))
    grid = np.linspace(-2, 2, 5)
    (curve,) = odds_curves(result.model, "x", comparisons(result.model)[0], grid, result.quartiles, 0.95)
    change = natural_basis(frame.x, grid) - natural_basis(frame.x, frame.x.median())
    errors = np.sqrt(np.diag(change @ expected.cov_params()[1:, 1:] @ change.T))
    assert curve.high == pytest.approx(change @ expected.params[1:] + 1.959964 * errors, abs=1e-5)


def test_a_log_is_the_fit_to_the_logarithm():
    frame = mixed()
    assert_agrees(trained(frame, logs=("z",)), oracle(frame.assign(z=np.log(frame.z))))


@pytest.mark.parametrize(
    ("classes", "choices"),
    [
        (2, {}),
        (3, {"splines": ("x",)}),
        (2, {"method": "firth"}),
        (3, {"ordered": ("0", "1", "2")}),
        (3, {"penalty": "lasso", "strength": 0.01}),
        (2, {"missing": "fill"}),
    ],
)
def test_counts_equal_the_repeated_rows(classes, choices):
    frame = mixed(150, classes).assign(n=lambda f: f.index % 5, z=lambda f: f.z.mask(f.index % 11 == 0))
    counted = trained(frame, weights="n", **choices)
    repeated = trained(frame.loc[frame.index.repeat(frame.n)].drop(columns="n"), **choices)
    for field in ("value", "se", "low"):
        assert values(counted, field) == pytest.approx(values(repeated, field), abs=1e-5, nan_ok=True)
    assert counted.figures.bic == pytest.approx(repeated.figures.bic)
    assert assess(counted).training.confusion == pytest.approx(assess(repeated).training.confusion)


def test_events_out_of_trials_equal_one_row_a_trial():
    random = np.random.default_rng(0)
    lots = mixed(60).assign(n=random.integers(0, 20, 60))
    lots["y"] = random.binomial(lots.n, 1 / (1 + np.exp(-lots.x)))
    rows = lots.loc[lots.index.repeat(lots.n)]
    rows = rows.assign(y=1 * (rows.groupby(level=0).cumcount() < rows.y)).drop(columns="n")
    assert_agrees(trained(lots, trials="n"), oracle(rows))


def test_blanks_are_filled_from_the_training_rows_alone():
    frame = mixed().assign(x=lambda f: f.x.mask(f.index % 7 == 0), g=lambda f: f.g.mask(f.index % 9 == 0))
    result = trained(frame, missing="fill")
    assert_agrees(result, oracle(frame.fillna({"x": frame.x.median(), "g": "z"})))
    assert "approximate" in notices(result)["blanks_filled"].message
    fold = fit(result.rows.weighted(1.0 * (frame.z > 50).to_numpy()), result.spec, parent=result.fit)
    assert fold.model.encoding.by_name["x"].fill == pytest.approx(frame.x[frame.z > 50].median())
