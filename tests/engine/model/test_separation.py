import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from tests.engine.model.tables import drawn, matrix, mixed, notices, oracle, trained, values


def contests(terms, y, classes, ordered):
    """Each row's margin over each rival, as a linear function of the parameters."""
    if not ordered:
        unit = np.eye(classes)[:, 1:]
        pairs = ((row, own, rival) for row, own in zip(terms, y, strict=True) for rival in range(classes))
        return np.array([np.kron(unit[own] - unit[rival], row) for row, own, rival in pairs if rival != own])
    unit = np.eye(classes - 1)
    sides = ((row, at, sign) for row, own in zip(terms, y, strict=True) for at, sign in ((own, 1), (own - 1, -1)))
    return np.array([sign * np.append(unit[at], -row[1:]) for row, at, sign in sides if 0 <= at < classes - 1])


def most_gained(margins, along):
    return -linprog(-along, A_ub=-margins, b_ub=np.zeros(len(margins)), bounds=(-1, 1)).fun


def small_table(seed, classes):
    random = np.random.default_rng(seed)
    rows = random.integers(4 * classes, 10 * classes)
    numbers = random.integers(-2, 3, (2, rows)) if seed % 2 else random.normal(size=(2, rows)).round(2)
    y = drawn(random.normal(0, 1.2, (classes - 1, 2)) @ numbers, random)
    y[:classes] = range(classes)
    frame = pd.DataFrame({"x": numbers[0], "z": numbers[1], "y": y})
    return frame.assign(g=random.choice(list("abc"), rows, p=[0.6, 0.25, 0.15])) if seed % 3 else frame


@pytest.mark.parametrize(("classes", "ordered"), [(2, False), (3, False), (4, False), (3, True), (4, True)])
def test_the_verdict_is_that_of_a_linear_program(classes, ordered):
    verdicts = []
    for seed in range(80):
        frame = small_table(seed, classes)
        counts = np.random.default_rng(seed).choice([1, 2, 50, 10_000], len(frame)) if seed % 5 == 0 else 1
        order = tuple(map(str, range(classes))) if ordered else ()
        result = trained(frame.assign(n=counts), weights="n", method="ml", ordered=order)
        terms = matrix(frame)[[term.name for term in result.model.encoding.terms]].to_numpy()
        margins = contests(terms, frame.y, classes, ordered)
        verdicts.append(most_gained(margins, margins.sum(axis=0)) > 1e-7)
        assert result.fit.is_separated == verdicts[-1], seed
        assert result.model.converged != verdicts[-1], seed
        if verdicts[-1] and seed < 30:
            runs_away = [
                max(most_gained(margins, unit), most_gained(margins, -unit)) > 1e-7 for unit in np.eye(margins.shape[1])
            ]
            assert np.isnan(values(result)).tolist() == runs_away, seed
        if verdicts[-1] and not ordered:
            assert trained(frame.assign(n=counts), weights="n").model.converged, seed
    assert 0 < sum(verdicts) < 75


def test_ordered_thresholds_that_must_move_apart_are_separation():
    frame = pd.DataFrame({"g": list("aaaabbbb"), "y": [0, 0, 1, 1, 1, 1, 2, 2]})
    assert "separation" in notices(trained(frame, ordered=("0", "1", "2")))


def test_extreme_probabilities_alone_are_no_alarm():
    x = np.concatenate([np.linspace(-1000, -1, 50), [1e-3, -1e-3], np.linspace(1, 1000, 50)])
    result = trained(pd.DataFrame({"x": x, "y": np.arange(102) > 50}))
    assert (result.model.method, result.model.converged, result.fit.is_separated) == ("ml", True, False)


def test_only_the_estimate_that_does_not_exist_is_withheld():
    frame = mixed()
    frame.loc[frame.index[frame.y == 1][:4], "g"] = "d"
    result = trained(frame, method="ml")
    assert values(result)[:-1] == pytest.approx(oracle(frame[frame.g != "d"]).params, rel=1e-6)
    assert np.isnan(values(result)[-1])
    assert notices(result)["separation"].columns == ("g",)
