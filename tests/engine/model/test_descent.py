from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from engine.analysis import train, validate
from engine.base.progress import Stopped, watching
from engine.model.spec import Training, Validation
from engine.model.trace import Tick, next_kept_step
from engine.runs import share_a_loss, sweep
from tests.engine.model.tables import matrix, mixed, notices, oracle, trained, values

OPTIMIZERS = ["gradient", "momentum", "adam"]


@pytest.mark.parametrize(("classes", "batch"), [(2, None), (3, None), (2, 32), (3, 32), (2, 1)])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_left_alone_a_run_reaches_the_optimum(optimizer, classes, batch):
    frame = mixed(120, classes)
    result, expected = trained(frame, training=Training(optimizer, batch_size=batch)), oracle(frame)
    assert result.model.converged
    assert (values(result) - expected.params.T.ravel()) / expected.bse.T.ravel() == pytest.approx(0, abs=0.01)
    assert result.fit.position.step < 100_000


@pytest.mark.parametrize("batch", [None, 32])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_squared_error_reaches_its_own_optimum_and_claims_no_inference(optimizer, batch):
    frame = mixed(120)
    terms, y = matrix(frame).to_numpy(), frame.y.to_numpy()
    expected = minimize(lambda w: np.mean((y - expit(terms @ w)) ** 2) / 2, oracle(frame).params, tol=1e-9)
    result = trained(frame, training=Training(optimizer, "squared", batch_size=batch))
    assert result.model.converged
    assert result.fit.final_loss == pytest.approx(expected.fun, abs=1e-6)
    assert (result.model.covariance, result.figures.aic) == (None, None)


@pytest.mark.parametrize("loss", ["log", "squared"])
@pytest.mark.parametrize("batch", [1, 7, 50])
def test_steps_are_the_textbook_ones(loss, batch):
    frame = mixed(50).drop(columns="z")
    terms, y, weights = matrix(frame).to_numpy(), frame.y.to_numpy(), np.zeros(4)
    for start in list(range(0, 50, batch)) * 3:
        some = slice(start, start + batch)
        p = expit(terms[some] @ weights)
        weights -= 0.1 * (p - y[some]) * (p * (1 - p) if loss == "squared" else 1) @ terms[some] / len(p)
    training = Training("gradient", loss, 0.1, 3, batch_size=batch, shuffle=False, standardize=False)
    assert values(trained(frame, training=training)) == pytest.approx(weights, rel=1e-9)


def test_a_run_repeats_for_its_seed():
    training = Training("adam", epochs=3, batch_size=8)
    first, again, other = (values(trained(mixed(), training=training, seed=seed)) for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("batch", [None, 16])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_stopped_run_resumes_exactly(optimizer, batch):
    def stop_early(event):
        if event == Tick(17):
            raise Stopped

    training = Training(optimizer, most_steps=60, batch_size=batch)
    whole = trained(mixed(), training=training)
    with watching(stop_early):
        part = trained(mixed(), training=training)
    assert part.fit.position.step == 17
    resumed = train(part.dataset, part.spec, replace(part.fit.checkpoint, until=60))
    assert values(resumed) == pytest.approx(values(whole), rel=1e-12)
    assert [state.step for state in resumed.fit.trace.states] == list(range(61))


def test_history_stays_bounded_over_a_million_steps():
    kept = [0]
    while kept[-1] < 1_000_000:
        kept.append(next_kept_step(kept[-1]))
    assert kept[:200] == list(range(200))
    assert len(kept) < 2_500


@pytest.mark.parametrize(("rate", "code"), [(1e-3, "not_converged"), (200, "diverged"), (1e300, "diverged")])
def test_a_bad_rate_is_explained_and_not_rescued(rate, code):
    result = trained(mixed(), training=Training("gradient", learning_rate=rate, epochs=50))
    assert list(notices(result)) == [code]
    assert result.model.covariance is None
    assert validate(result).validated.total == 400


def test_separated_classes_have_no_optimum_to_draw():
    result = trained(mixed(100).assign(y=lambda f: f.x + f.z / 10 > 5), training=Training("gradient"))
    assert result.fit.trace.course.optimum is None
    assert (result.model.method, result.model.converged) == ("ml", False)
    assert "keep growing" in notices(result)["separation"].message


def test_the_held_out_loss_is_that_of_the_held_out_rows():
    result = trained(mixed(), training=Training("gradient", epochs=20), validation=Validation("holdout"))
    assert result.fit.trace.states[-1].held_out_loss == pytest.approx(validate(result).validated.log_loss)


@pytest.mark.parametrize("batch", [None, 32])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_sweep_shows_too_slow_right_and_unstable(optimizer, batch):
    exact = trained(mixed())
    runs = sweep(exact.dataset, replace(exact.spec, training=Training(optimizer, batch_size=batch)))
    verdicts = [run.verdict for run in runs]
    assert (verdicts[0], verdicts.count("recommended"), verdicts[-1]) == ("too slow", 1, "unstable")
    assert runs[verdicts.index("recommended")].result.fit.final_loss == pytest.approx(exact.fit.final_loss, rel=0.01)
    assert all(share_a_loss(run.result.spec, exact.spec) for run in runs)
