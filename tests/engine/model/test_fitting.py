import numpy as np
import pytest
from statsmodels.miscmodels.ordinal_model import OrderedModel

from engine.base.errors import InputError
from engine.model.spec import Training
from tests.engine.model.tables import assert_agrees, matrix, mixed, notices, oracle, trained, values

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:engine")


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_estimates_and_figures_agree_with_statsmodels(classes):
    frame = mixed(classes=classes)
    result, expected = trained(frame), oracle(frame)
    assert_agrees(result, expected, 1e-8)
    assert values(result, "p") == pytest.approx(expected.pvalues.T.ravel(), rel=1e-6)
    figures = result.figures
    assert (figures.aic, figures.bic, figures.mcfadden) == pytest.approx(
        (expected.aic, expected.bic, expected.prsquared)
    )
    cox_snell = 1 - np.exp(2 * (expected.llnull - expected.llf) / len(frame))
    assert figures.nagelkerke == pytest.approx(cox_snell / (1 - np.exp(2 * expected.llnull / len(frame))))


@pytest.mark.parametrize("rows", [400, 16_000])
def test_an_ordered_fit_agrees_with_statsmodels(rows):
    frame = mixed(rows, 4, ordered=True).assign(z=lambda f: f.z / 10 - 5)
    result = trained(frame, ordered=("0", "1", "2", "3"))
    theirs = OrderedModel(frame.y.to_numpy(), matrix(frame).to_numpy()[:, 1:], distr="logit")
    ours = values(result)
    at = np.concatenate([ours[3:], ours[:1], np.log(np.diff(ours[:3]))])
    assert theirs.loglike(at) == pytest.approx(result.figures.log_likelihood)
    assert theirs.score(at) / rows == pytest.approx(0, abs=1e-7)
    assert values(result, "se")[3:] == pytest.approx(np.diag(np.linalg.inv(-theirs.hessian(at)))[:4] ** 0.5, rel=1e-4)


@pytest.mark.parametrize("rows", [300, 20_000])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1e9, 0), (3600, 1.7e9), (1, -1e7), (1e-40, 0), (1e40, 0)])
def test_units_and_origins_change_nothing(rows, classes, unit, origin):
    frame = mixed(rows, classes)
    plain, moved = trained(frame), trained(frame.assign(x=frame.x * unit + origin))
    for field in ("value", "se"):
        slopes = values(moved, field).reshape(classes - 1, -1)[:, 1:] * [unit, 1, 1, 1]
        assert slopes == pytest.approx(values(plain, field).reshape(classes - 1, -1)[:, 1:], rel=1e-6)
    assert not moved.notices


@pytest.mark.parametrize("rows", [300, 20_000])
@pytest.mark.parametrize("powers", [2, 3])
def test_powers_of_a_year_equal_those_of_the_centred_year(rows, powers):
    frame = mixed(rows)
    year = (frame.x * 5).round()
    raw, centred = (
        trained(frame.assign(x=y, **{f"x{n}": y**n for n in range(2, powers + 1)})) for y in (year + 2010, year)
    )
    assert raw.figures.log_likelihood == pytest.approx(centred.figures.log_likelihood, rel=1e-9)
    assert values(raw, "p")[-1] == pytest.approx(values(centred, "p")[-1], rel=1e-5)


@pytest.mark.parametrize("rows", [300, 20_000])
def test_order_and_labels_change_nothing(rows):
    frame = mixed(rows)
    expected = values(trained(frame))
    assert values(trained(frame.sample(frac=1, random_state=0))) == pytest.approx(expected, rel=1e-7)
    assert values(trained(frame[["g", "z", "x", "y"]]))[[0, 4, 3, 1, 2]] == pytest.approx(expected, rel=1e-7)
    assert values(trained(frame, event="0")) == pytest.approx(-expected, rel=1e-7)
    renamed = frame.assign(g=frame.g.map({"a": "z", "b": "m", "c": "n"}), y=frame.y.map({0: "No", 1: "Yes"}))
    assert values(trained(renamed, references=(("g", "z"),))) == pytest.approx(expected, rel=1e-7)


def test_another_baseline_gives_the_differences():
    frame = mixed(classes=3)
    one, two = values(trained(frame)).reshape(2, -1)
    assert values(trained(frame, baseline="2")) == pytest.approx(np.concatenate([-two, one - two]))


@pytest.mark.parametrize("rows", [300, 20_000])
def test_the_later_of_redundant_terms_is_left_out(rows):
    frame = mixed(rows)
    result = trained(frame.assign(total=frame.x + frame.z, h=frame.g.str.upper(), same=3.0))
    assert_agrees(result, oracle(frame))
    assert {term.name for term in result.fit.problem.redundant} == {"total", "h[B]", "h[C]", "same"}
    assert set(notices(result)) == {"collinear", "constant"}


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"method": "firth", "penalty": "ridge"}, "already a penalty"),
        ({"training": Training(loss="squared")}, "gradient descent"),
        ({"logs": ("x",)}, "no logarithm"),
        ({"splines": ("g",)}, "only a number"),
        ({"weights": "x"}, "whole numbers"),
        ({"event": "7"}, "no level"),
    ],
)
def test_an_impossible_request_is_refused_in_words(choices, words):
    with pytest.raises(InputError, match=words):
        trained(mixed(), **choices)
