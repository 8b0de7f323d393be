"""The notices about a validation: rows that it could not score, and a hold-out too small to judge by."""

from collections.abc import Iterator

from engine.base.notice import Notice
from engine.base.words import agree, counted, listed
from engine.evaluation.performance import Scores
from engine.model.rows import Rows, removal
from engine.model.spec import Spec

MANY_UNSCORED = 0.01
FEWEST_HELD_OUT = 5


def validation_notices(scores: Scores, rows: Rows, held_out: Rows | None, spec: Spec) -> Iterator[Notice]:
    if scores.unscored:
        unseen = sorted(scores.unseen)
        names = tuple(dict.fromkeys(name for name, _ in unseen))
        lacking = listed((f"{name} = {level}" for name, level in unseen), 3) or "a second class"
        message = (
            f"{counted(scores.unscored, 'row')} could not be scored in validation and "
            f"{agree(scores.unscored, 'is', 'are')} left out of its figures: "
            f"the rows that were learned from lack {lacking}."
        )
        is_many = scores.unscored > MANY_UNSCORED * rows.total
        yield Notice("rows_unscored", names, message, removal(spec, names) if is_many else None, is_many)
    if held_out and (fewest := held_out.class_counts.min()) < FEWEST_HELD_OUT:
        label = held_out.classes[int(held_out.class_counts.argmin())]
        message = (
            f"The hold-out has {counted(fewest, 'row')} of {spec.target} = {label}, too few to judge the model by. "
            "Hold out more rows, or use cross-validation."
        )
        yield Notice("small_holdout", (), message)
