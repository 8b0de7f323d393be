import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association

from engine.evaluation.exploration import correlations, grouped, scatter, spread_by_class, survey
from engine.model.spec import Spec
from tests.engine.model.tables import dataset_of, mixed


def surveyed(frame, **choices):
    return survey(dataset_of(frame), Spec("y", **choices))


def test_columns_are_ranked_by_association_and_many_levels_do_not_win_by_chance():
    frame = mixed(5_000).assign(many=lambda f: (f.index % 200).map("level {}".format), same=1.0, empty=np.nan)
    strengths = surveyed(frame).strengths
    assert next(iter(strengths)) == "x"
    assert strengths["g"] == pytest.approx(association(pd.crosstab(frame.g, frame.y)), abs=0.005)
    assert strengths["same"] == 0 <= strengths["many"] < strengths["g"]


@pytest.mark.parametrize("name", ["x", "g", "mostly_zero", "many"])
def test_groups_hold_every_row_once(name):
    frame = mixed().assign(x=lambda f: f.x.mask(f.index % 9 == 0), many=lambda f: (f.index % 50).map("L{}".format))
    labels, table = grouped(surveyed(frame.assign(mostly_zero=frame.z * (frame.index < 30))), name)
    assert table.sum(axis=0).tolist() == np.bincount(frame.y).tolist()
    assert len(set(labels)) == len(table) > 2


def test_the_ranges_of_a_narrow_column_have_names_of_their_own():
    labels, _ = grouped(surveyed(mixed().assign(x=lambda f: 37.5 + f.x / 1e4)), "x")
    assert len(set(labels)) == 8


def test_counts_explore_as_the_repeated_rows():
    frame = mixed().assign(n=lambda f: 1 + 9 * (f.x > 1))
    counted, repeated = surveyed(frame, weights="n"), surveyed(frame.loc[frame.index.repeat(frame.n)].drop(columns="n"))
    assert counted.strengths == pytest.approx(repeated.strengths)
    assert spread_by_class(counted, "x").boxes == pytest.approx(spread_by_class(repeated, "x").boxes)
    assert correlations(counted)[1] == pytest.approx(correlations(repeated)[1])


def test_correlations_use_the_rows_where_both_are_present():
    frame = mixed().assign(x=lambda f: f.x.mask(f.z > 60), w=lambda f: (1e9 + f.z**2).mask(f.index % 3 == 0))
    names, found, _ = correlations(surveyed(frame))
    assert found == pytest.approx(frame[names].corr().to_numpy())


def test_many_points_become_a_density_that_loses_none():
    assert len(scatter(surveyed(mixed()), "x", "g").x) == 400
    assert scatter(surveyed(mixed(6_000)), "x", "g").density.sum() == 6_000
