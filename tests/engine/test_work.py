"""Coming back to a target."""

from dataclasses import replace

from engine.analysis import train
from engine.evaluation.goals import Decision
from engine.work import Work
from tests.engine.model.tables import dataset_of, mixed


def work_on(target, **columns):
    return Work.on(dataset_of(mixed().assign(**columns))).with_target(target)


def test_an_order_comes_back_unless_a_penalty_now_rules_it_out():
    work = work_on("g")
    away = work.with_spec(replace(work.spec, ordered=("c", "a", "b"))).with_target("y")
    assert away.with_target("g").spec.ordered == ("c", "a", "b")
    back = away.with_spec(replace(away.spec, penalty="lasso", strength=0.01)).with_target("g")
    assert train(back.dataset, back.spec).model.kind == "multinomial"


def test_an_event_rate_is_never_given_to_another_event():
    away = replace(work_on("y"), decision=Decision(0.2, event_rate=0.05)).with_target("g")
    assert away.with_target("y").decision == Decision(0.2, event_rate=0.05)
    relabelled = work_on("y", y=lambda frame: frame.y.map({0: "alive", 1: "dead"})).table
    assert away.carried_to(relabelled, True).with_target("y").decision == Decision(0.2)
