import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit, softmax
from statsmodels.tools.numdiff import approx_fprime

from engine.evaluation.cases import Oracle, case_in_row, ground_of
from tests.engine.model.tables import matrix, mixed, oracle, trained

CASE, TERMS = {"x": 1.5, "z": 42.0, "g": "b"}, np.array([1, 1.5, 42, 1, 0])


def test_a_binary_interval_agrees_with_statsmodels():
    frame = mixed()
    fitted = sm.GLM(frame.y, matrix(frame), sm.families.Binomial()).fit(tol=1e-13)
    found = Oracle(trained(frame).model, 0.9).of(CASE)
    assert (found.low[1, 0], found.high[1, 0]) == pytest.approx(fitted.get_prediction(TERMS).conf_int(alpha=0.1)[0])


def test_a_multinomial_interval_is_the_delta_methods():
    def log_odds(parameters):
        return logit(softmax(np.append(0, parameters.reshape(2, -1) @ TERMS)))

    frame = mixed(classes=3)
    fitted, found = oracle(frame), Oracle(trained(frame).model).of(CASE)
    slopes = approx_fprime(fitted.params.T.ravel(), log_odds, centered=True)
    half = 1.959964 * np.sqrt(np.diag(slopes @ fitted.cov_params() @ slopes.T))
    assert found.high[:, 0] == pytest.approx(expit(log_odds(fitted.params.T) + half), rel=1e-4)


def test_an_ordered_models_lowest_class_has_the_interval_of_its_threshold():
    model = trained(mixed(classes=3, ordered=True), ordered=("0", "1", "2")).model
    terms, found = TERMS - model.centres, Oracle(model).of(CASE)
    half = 1.959964 * np.sqrt(terms @ model.covariance[:5, :5] @ terms)
    assert found.low[0, 0] == pytest.approx(expit(model.coefficients[0] @ terms - half))


def test_a_penalised_model_has_no_interval():
    assert Oracle(trained(mixed(), penalty="ridge", strength=0.1).model).of(CASE).low is None


def test_a_push_is_the_slope_times_the_distance_from_the_typical_case():
    frame = mixed()
    result = trained(frame)
    typical = ground_of(result.fit.problem).typical
    assert typical == {"x": frame.x.median(), "z": frame.z.median(), "g": frame.g.mode()[0]}
    pushes = Oracle(result.model).pushes(CASE, typical, "1")
    assert pushes["x"] == pytest.approx(oracle(frame).params[1] * (1.5 - typical["x"]))


def test_a_row_with_filled_blanks_is_scored_the_same_as_a_case():
    frame = mixed().assign(x=lambda f: f.x.mask(f.index % 7 == 0), g=lambda f: f.g.mask(f.index % 9 == 0))
    result = trained(frame, missing="fill", splines=("x",))
    model, columns = result.model, result.rows.columns
    assert Oracle(model).of(case_in_row(model, columns, 0)).value[:, 0] == pytest.approx(
        model.chances(model.linear(columns))[:, 0]
    )
