import numpy as np
import pandas as pd
import pytest

from engine.model.spec import Validation
from tests.engine.model.tables import drawn, mixed, noise, notices, trained


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "choices",
    [{}, {"splines": ("x",)}, {"logs": ("z",)}, {"interactions": (("z", "g"),)}, {"penalty": "ridge", "strength": 0.1}],
)
def test_a_clean_model_raises_nothing(seed, choices):
    assert not trained(mixed(600, 2 + seed % 2, seed), **choices).notices


def test_a_strong_honest_feature_is_no_leak():
    frame = mixed(2_000)
    assert not trained(frame.assign(y=drawn([8 * frame.x], np.random.default_rng(0)))).notices


@pytest.mark.parametrize("kind", ["flag", "category", "amount", "nearly"])
def test_a_leak_is_named_with_its_fix(kind):
    frame = mixed(1_000)
    after = {
        "flag": frame.y * (frame.index % 4 == 0),
        "category": np.where(frame.y, "closed", "open"),
        "amount": frame.y * frame.z,
        "nearly": frame.y ^ (frame.index % 250 == 0),
    }[kind]
    leak = notices(trained(frame.assign(after=after)))["leak"]
    assert leak.columns == leak.fix.values == ("after",)


@pytest.mark.parametrize("ordered", [(), ("0", "1", "2")])
@pytest.mark.parametrize("kind", ["number", "category"])
def test_a_column_that_gives_each_of_three_classes_is_a_leak(kind, ordered):
    frame = mixed(600, 3)
    after = frame.y + np.linspace(0, 0.9, 600) if kind == "number" else frame.y.map(dict(enumerate("pqr")))
    found = notices(trained(frame.assign(after=after), ordered=ordered))
    assert found["leak"].columns == found["separation"].columns == ("after",)


def test_a_level_without_a_rare_event_separates_but_does_not_leak():
    frame = mixed(3_000, intercept=-3)
    found = notices(trained(frame.assign(y=frame.y.mask(frame.g == "c", 0))))
    assert list(found) == ["separation"]
    assert "“c”" in found["separation"].message


def test_separation_names_only_the_columns_that_it_takes():
    frame = mixed(300).assign(w=noise(300, 1, seed=5).n0)
    found = notices(trained(frame.assign(y=frame.x + frame.w > 0)))
    assert found["separation"].columns == ("x", "w")


def test_an_identifier_is_named():
    assert notices(trained(mixed().assign(id=np.arange(400) + 1)))["identifier"].columns == ("id",)


def test_few_events_are_counted():
    frame = mixed(300, intercept=-3)
    assert f"{frame.y.sum()} rows of y = 1" in notices(trained(frame))["few_events"].message


def test_few_rows_are_counted_for_an_ordered_target():
    assert "few_events" in notices(trained(noise(60, 12).assign(y=np.arange(60) % 3), ordered=("0", "1", "2")))


def test_rare_levels_are_offered_a_merge():
    frame = mixed()
    for label in (0, 1):
        frame.loc[frame.index[frame.y == label][:6], "g"] = list("ddddee")
    assert set(notices(trained(frame))["rare_levels"].fix.values) == {"g", "d", "e"}


def test_strong_collinearity_names_both_columns():
    frame = mixed().assign(w=lambda f: f.x + 0.05 * noise(400, 1, seed=5).n0)
    assert set(notices(trained(frame))["strong_collinearity"].columns) == {"x", "w"}


def test_a_small_reference_level_is_not_collinearity():
    frame = mixed(3_000)
    frame.loc[:19, "g"] = "A first"
    assert not trained(frame).notices


def test_what_is_lost_to_blanks_is_named_with_its_cause():
    frame = mixed(900, 3)
    found = notices(trained(frame.assign(x=frame.x.mask(frame.y == 2), z=frame.z.mask(frame.g == "c"))))
    assert "x" in found["class_lost"].columns
    assert found["level_lost"].columns[0] == "g"
    assert found["rows_dropped"].serious


def test_a_lost_class_is_blamed_on_the_column_that_lost_it():
    frame = mixed(900, 3)
    frame = frame.assign(x=frame.x.mask(frame.y == 2), z=frame.z.mask(frame.index % 50 == 0))
    assert notices(trained(frame))["class_lost"].columns == ("x",)


def test_a_lost_level_is_blamed_on_the_column_that_lost_it():
    frame = mixed(900)
    frame = frame.assign(x=frame.x.mask(frame.g == "c"), z=frame.z.mask(frame.index % 50 == 0))
    assert notices(trained(frame))["level_lost"].fix.values == ("x",)


def test_a_level_that_only_the_hold_out_has_is_not_separation():
    frame = mixed().assign(part=lambda f: pd.Series(np.where(f.g == "c", "test", "train")))
    assert not trained(frame, validation=Validation("holdout_where", column="part", value="test")).notices
