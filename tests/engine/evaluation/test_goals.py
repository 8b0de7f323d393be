import numpy as np
import pytest

from engine.analysis import read_off, validate
from engine.base.errors import InputError
from engine.evaluation.goals import Decision, Goal, best_cutoff, cutoff_band, parse_cutoff
from engine.model.spec import Validation
from tests.engine.evaluation.samples import table_of
from tests.engine.model.tables import mixed, trained

MERITS = {
    "accuracy": lambda figures, _: figures["accuracy"],
    "youden": lambda figures, _: figures["balanced_accuracy"],
    "f1": lambda figures, _: figures["f1"],
    "cost=1:5": lambda _, counts: -counts.fp - 5 * counts.fn * counts.event_weight,
    "sensitivity=0.8": lambda figures, _: figures["sensitivity"] >= 0.8,
    "specificity=0.8": lambda figures, counts: counts.tp if figures["specificity"] >= 0.8 else -1,
    "flagged=0.25": lambda figures, _: figures["flagged"] if figures["flagged"] <= 0.25 else -1,
}


@pytest.mark.parametrize("rate", [None, 0.2])
@pytest.mark.parametrize("rule", MERITS)
def test_a_goal_finds_the_highest_of_the_best_cutoffs(rule, rate):
    for seed in range(8):
        table = table_of(seed).at_event_rate(rate, 0.4)
        calls = [table.at(cutoff) for cutoff in table.adjusted(table.scores)] + [table.at(1)]
        best = max(calls, key=lambda counts: round(MERITS[rule](counts.figures(), counts), 10))
        assert table.at(best_cutoff(table, parse_cutoff(rule).goal)) == best


def test_a_number_of_rows_is_never_exceeded():
    counts = table_of(0).at(best_cutoff(table_of(0), Goal("rows", 30)))
    assert counts.tp + counts.fp == 30


@pytest.mark.parametrize("rule", MERITS)
def test_a_rule_is_written_as_it_is_read(rule):
    assert parse_cutoff(rule).goal.rule == rule


@pytest.mark.parametrize(
    "rule", ["", "1.5", "nan", "best", "f1=2", "sensitivity=90", "cost=1", "cost=1:inf", "rows=-1"]
)
def test_a_bad_rule_is_refused(rule):
    with pytest.raises(InputError, match="not a cut-off"):
        parse_cutoff(rule)


def test_the_band_narrows_around_the_best_cutoff():
    goal = parse_cutoff("cost=1:3").goal
    few, many = (cutoff_band(table_of(0, rows), goal) for rows in (300, 100_000))
    assert many[0] < 0.26
    assert many[1] > 0.24
    assert np.ptp(many) < np.ptp(few) / 2


def test_a_hold_out_never_chooses_its_own_cutoff():
    result, goal = trained(mixed(), validation=Validation("holdout")), Goal("youden")
    evaluation = validate(result)
    reading = read_off(result, evaluation, Decision(goal=goal))
    assert reading.goal_cutoff == best_cutoff(evaluation.tuning.tables["1"], goal) != best_cutoff(reading.table, goal)
