"""Coming back to a target."""

from dataclasses import replace

import numpy as np

from engine.evaluation.goals import Decision
from engine.model.spec import Validation
from engine.work import Work
from tests.engine.model.tables import dataset_of, mixed


def work_on(target, **columns):
    return Work.on(dataset_of(mixed().assign(**columns))).with_target(target)


def test_the_whole_model_comes_back():
    work = work_on("y", part=np.arange(400) % 4).with_validation(Validation("holdout_where", column="part", value="3"))
    work = work.with_spec(replace(work.spec, splines=("x",), interactions=(("z", "g"),)))
    for name in ("x", "g", "part"):
        assert work.with_target(name).with_target("z").with_target("y") == work


def test_a_new_target_keeps_the_features_that_were_passed_on_the_way():
    work = work_on("y", other=np.arange(400) % 2).with_ticked({"z"}, False)
    assert work.with_target("g").with_target("other").spec.features == ("x", "g")


def test_an_event_rate_is_never_given_to_another_event():
    away = replace(work_on("y"), decision=Decision(0.2, event_rate=0.05)).with_target("g")
    assert away.with_target("y").decision == Decision(0.2, event_rate=0.05)
    relabelled = work_on("y", y=lambda frame: frame.y.map({0: "alive", 1: "dead"})).table
    assert away.carried_to(relabelled, True).with_target("y").decision == Decision(0.2)
