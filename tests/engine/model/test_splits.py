import numpy as np
import pytest
from sklearn.metrics import log_loss

from engine.analysis import validate
from engine.base.errors import InputError
from engine.model.spec import Validation
from engine.model.splits import fold_weights
from tests.engine.model.tables import assert_agrees, matrix, mixed, noise, notices, oracle, trained


def folds_of(result):
    return np.array(list(fold_weights(result.rows, result.spec.validation, result.spec.seed)[1]))


@pytest.mark.parametrize("weights", [None, "n"])
def test_folds_share_out_every_row_and_class_evenly(weights):
    frame = mixed(203, 3).assign(n=lambda f: f.index % 4, x=lambda f: f.x.mask(f.index % 10 == 0))
    result = trained(frame, weights=weights)
    folds = folds_of(result)
    assert folds.sum(axis=0).tolist() == result.rows.weights.tolist()
    assert np.ptp(folds @ np.eye(3)[frame.y], axis=0).max() <= 1
    assert np.ptp(folds.sum(axis=1)) <= 1


def test_a_lot_of_trials_stays_whole():
    result = trained(mixed(50).assign(n=5, y=np.arange(50) % 4), trials="n")
    assert set(folds_of(result).reshape(5, 50, 2).sum(axis=2).ravel()) == {0, 5}


def test_a_random_hold_out_is_stratified_and_kept_from_the_fit():
    frame = mixed(1_000, intercept=-2)
    result = trained(frame, validation=Validation("holdout"))
    assert result.held_out.class_counts == pytest.approx(0.3 * np.bincount(frame.y), abs=1)
    assert_agrees(result, oracle(frame.iloc[result.rows.used]))
    evaluation = validate(result)
    assert set(evaluation.validated.scores.rows) == set(result.held_out.used)
    assert set(evaluation.tuning.scores.rows) == set(result.rows.used)


@pytest.mark.parametrize(("scheme", "held"), [("holdout_where", {2}), ("holdout_after", {3, 4})])
def test_a_hold_out_by_value(scheme, held):
    frame = mixed().assign(year=np.arange(400) % 5)
    result = trained(frame, validation=Validation(scheme, column="year", value="2"))
    assert set(frame.year[result.held_out.used]) == held
    with pytest.raises(InputError, match="No row"):
        trained(frame, validation=Validation(scheme, column="year", value="9"))


@pytest.mark.parametrize("classes", [2, 3])
def test_folds_from_a_column_equal_refits(classes):
    frame, site = mixed(classes=classes), np.arange(400) % 3
    expected = np.zeros((400, classes))
    for at in range(3):
        chances = oracle(frame[site != at]).predict(matrix(frame)[site == at].to_numpy())
        expected[site == at] = np.column_stack([1 - chances, chances]) if classes == 2 else chances
    found = validate(trained(frame.assign(site=site), validation=Validation("folds_from", column="site"))).validated
    assert pytest.approx(expected[found.scores.rows]) == found.scores.chances.T
    assert found.log_loss == pytest.approx(log_loss(frame.y, expected))


def test_a_row_whose_level_no_other_fold_has_is_counted():
    frame = mixed()
    frame.loc[0, "g"] = "once"
    evaluation = validate(trained(frame))
    assert evaluation.validated.total == 399
    assert evaluation.notices[0].message.startswith("1 row could not be scored")


@pytest.mark.parametrize("choices", [{}, {"penalty": "ridge"}, {"ordered": ("0", "1", "2")}])
@pytest.mark.parametrize("label", [0, 1, 2])
def test_a_class_of_one_row_is_still_validated(label, choices):
    frame = mixed(100)
    frame["y"] += frame.y >= label
    frame.loc[0, "y"] = label
    assert validate(trained(frame, **choices)).validated.total == 100


def test_with_one_event_the_rows_of_its_fold_are_counted_as_unscored():
    evaluation = validate(trained(mixed(50).assign(y=np.arange(50) == 0)))
    assert evaluation.validated.total + evaluation.validated.scores.unscored == 50
    assert evaluation.notices[0].serious


def test_noise_looks_useful_in_training_only():
    evaluation = validate(trained(noise(600, 50)))
    assert evaluation.training.summaries["1"].auc > 0.62
    assert evaluation.validated.summaries["1"].auc == pytest.approx(0.5, abs=0.07)


def test_a_hold_out_names_the_level_that_it_cannot_score_and_says_when_it_is_tiny():
    frame = mixed().assign(part=lambda f: 1 * (f.index < 4))
    frame.loc[0, "g"] = "new"
    found = notices(validate(trained(frame, validation=Validation("holdout_where", column="part", value="1"))))
    assert "lack g = new" in found["rows_unscored"].message
    assert "too few" in found["small_holdout"].message
