import numpy as np
import pytest

from engine.data.dataset import Column
from engine.data.profile import objection_to, round_step
from tests.engine.data.tables import read_column

SCATTERED = np.random.default_rng(0).choice(90_000, 60, replace=False)


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("row", np.arange(60), "identifier"),
        ("customer_id", SCATTERED, "identifier"),
        ("PassengerId", SCATTERED, "identifier"),
        ("환자번호", SCATTERED, "identifier"),
        ("income", SCATTERED, None),
        ("paid", SCATTERED, None),
        ("PAID", SCATTERED, None),
        ("price index", SCATTERED / 7, None),
        ("site_id", np.arange(60) % 4, None),
        ("dose", np.arange(10), None),
        ("x", np.ones(60), "constant"),
        ("x", [1, 2, np.nan, np.nan, np.nan], "mostly_blank"),
    ],
)
def test_number_columns(name, values, code):
    objection = objection_to(Column(name, "number", np.array(values, float)))
    assert (objection and objection.code) == code


@pytest.mark.parametrize(
    ("written", "code"),
    [
        ([f"P{at}" for at in range(40)], "identifier"),
        ([f"remark {at % 30}" for at in range(40)], "free_text"),
        (["2024-01-31", "2024-02-01"], "date"),
        (["a", "b"] * 20, None),
    ],
)
def test_other_columns(written, code):
    objection = objection_to(read_column(written)["x"])
    assert (objection and objection.code) == code


@pytest.mark.parametrize(
    ("values", "step"), [(SCATTERED, 10_000), (SCATTERED / 1e6, 0.01), ([0, 1] * 9, 1), ([3, 3], 1)]
)
def test_a_round_step_is_near_the_spread(values, step):
    assert round_step(np.array(values, float)) == step
