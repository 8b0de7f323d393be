"""Choices that have no sound meaning together. The window disables a control with these same reasons."""

import math

from engine.model.spec import Spec


def conflict(spec: Spec, classes: int) -> str | None:
    training, validation = spec.training, spec.validation
    squared = training.loss == "squared"
    rate = training.learning_rate
    rules = (
        (squared and not training.descends, "Squared error is minimised by gradient descent, not by the exact fit."),
        (squared and classes > 2, "Squared error is for a target with two classes."),
        (spec.method == "firth" and training.descends, "Firth's method is an exact fit, not a form of descent."),
        (spec.method == "firth" and spec.penalty, "Firth's method is already a penalty, and takes no other."),
        (spec.method == "firth" and spec.ordered, "Firth's method is not defined here for an ordered target."),
        (spec.penalty and training.descends, "Ridge and lasso are exact fits, not forms of descent."),
        (spec.penalty and spec.ordered, "Ridge and lasso are for binary and multinomial targets, not ordered ones."),
        (spec.penalty and spec.intervals == "profile", "Ridge and lasso estimates have no ordinary intervals."),
        (spec.strength is not None and not spec.penalty, "A strength needs a penalty: ridge or lasso."),
        (spec.ordered and classes < 3, "An ordered target needs at least three classes."),
        (
            spec.ordered and training.descends,
            "An ordered target's thresholds cannot all start at zero, as descent does.",
        ),
        (spec.weights and spec.trials, "Rows are counted either by a count column or by trials, not both."),
        (set(spec.splines) & set(spec.logs), "A feature is either a spline or a log, not both."),
        (any(a == b for a, b in spec.interactions), "An interaction needs two different features."),
        (not 0.5 <= spec.level <= 0.9999, "The level of the intervals must lie between 0.5 and 0.9999."),
        (rate is not None and not 0 < rate < math.inf, "The learning rate must be a number above zero."),
        (training.epochs is not None and training.epochs < 1, "The number of epochs must be at least 1."),
        (training.most_steps is not None and training.most_steps < 1, "The number of steps must be at least 1."),
        (training.batch_size is not None and training.batch_size < 1, "The batch size must be at least 1."),
        (spec.strength is not None and not 0 < spec.strength < math.inf, "The strength must be a number above zero."),
        (spec.seed < 0, "The seed must be a whole number, zero or more."),
        (not 2 <= validation.folds <= 100, "The number of folds must lie between 2 and 100."),
        (not 0 < validation.share < 1, "The share of rows held out must lie between 0 and 1."),
    )
    return next((reason for applies, reason in rules if applies), None)
