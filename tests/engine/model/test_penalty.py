import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from engine.analysis import validate
from tests.engine.model.tables import dataset_of, drawn, matrix, mixed, noise, trained, values


def wide(classes):
    frame = noise(36, 60)
    return frame.assign(y=drawn([2 * frame[f"n{at}"] for at in range(classes - 1)], np.random.default_rng(1)))


@pytest.mark.parametrize("make", [lambda classes: mixed(300, classes), wide], ids=["tall", "wide"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_probabilities_agree_with_scikit_learn(penalty, classes, make):
    frame = make(classes)
    terms = matrix(frame).to_numpy()[:, 1:]
    terms = (terms - terms.mean(axis=0)) / terms.std(axis=0)
    theirs = LogisticRegression(
        C=1 / (0.03 * len(frame)),
        l1_ratio=float(penalty == "lasso"),
        solver="saga",
        tol=1e-9,
        max_iter=50_000,
        random_state=0,
    ).fit(terms, frame.y)
    model = trained(frame, penalty=penalty, strength=0.03).model
    assert model.converged
    assert model.covariance is None
    assert (
        pytest.approx(theirs.predict_proba(terms), abs=1e-5) == model.chances(model.linear(dataset_of(frame).by_name)).T
    )


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_the_baseline_changes_no_probability(penalty):
    frame = mixed(300, 4)
    first, last = (trained(frame, penalty=penalty, strength=0.02, baseline=label) for label in "03")
    assert first.fit.final_loss == pytest.approx(last.fit.final_loss, rel=1e-7)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_constant_repeated_and_separating_terms_do_no_harm(penalty):
    frame = mixed(200).assign(same=0.1, twin=lambda f: f.x, y=lambda f: f.x > 0)
    result = trained(frame, penalty=penalty)
    assert result.model.converged
    assert values(result)[5] == pytest.approx(0, abs=1e-9)
    assert validate(result).validated.accuracy > 0.95


def test_a_tuned_lasso_finds_the_features_that_matter():
    frame = noise(400, 30)
    result = trained(frame.assign(y=drawn([2 * frame.n0 - 2 * frame.n1], np.random.default_rng(1))), penalty="lasso")
    slopes = values(result)[1:]
    assert np.abs(slopes[:2]).min() > 1 > 4 * np.abs(slopes[2:]).max()
    assert np.count_nonzero(slopes) < 20


def test_a_tuned_ridge_on_a_wide_table_equals_the_fit_at_its_strength():
    tuned = trained(wide(3), penalty="ridge")
    given = trained(wide(3), penalty="ridge", strength=tuned.fit.path.best)
    assert values(tuned) == pytest.approx(values(given), abs=1e-6)


def test_a_lasso_over_noise_is_validated_as_useless():
    performance = validate(trained(noise(300, 200), penalty="lasso")).validated
    assert performance.summaries["1"].auc == pytest.approx(0.5, abs=0.08)
