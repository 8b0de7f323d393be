"""What each diagnostic shows, and whether this model looks fine by it."""

import numpy as np

from engine.analysis import Details, Result
from engine.base.words import counted, figure, fixed, listed, p_value, percent
from engine.evaluation.residuals import Groups
from engine.model.checks import STRONG_INFLATION, inflation_per_term
from engine.model.influence import Influence
from engine.model.significance import ChiSquare

SIGNIFICANT = 0.05
INFLUENTIAL = 0.5


def chi_square_words(test: ChiSquare) -> str:
    return f"χ² = {fixed(test.statistic, 2)} on {test.df} df, p {'= ' if test.p >= 0.001 else ''}{p_value(test.p)}"


def fit_verdict(result: Result) -> str:
    figures = result.figures
    gain = 2 * (figures.log_likelihood - figures.null_log_likelihood)
    slopes = figures.parameters - len(result.model.classes) + 1
    if result.model.method != "penalized" and gain <= 2 * slopes:
        return "By AIC the features add nothing to knowing how common each class is."
    return f"The features remove {percent(figures.mcfadden)} of the loss of a model with none; 20% is already good."


def tests_verdict(result: Result, details: Details) -> str:
    per_term = inflation_per_term(details.inflation, result.spec)
    inflated = [name for name, vif in per_term.items() if vif > STRONG_INFLATION]
    overlap = (
        f"{listed(inflated, 3)} overlap strongly with other features."
        if inflated
        else "No feature overlaps strongly with the others."
    )
    words = f"A small p means that the model is worse without that effect; GVIF measures overlap. {overlap}"
    if test := details.proportional_odds:
        holds = "are doubtful; a multinomial model needs no such assumption" if test.p < SIGNIFICANT else "look fine"
        words += f" Proportional odds {holds}."
    return words


def residuals_verdict(bins: Groups, deciles: Groups) -> str:
    outside, test = int(np.count_nonzero(np.abs(bins.residuals) > bins.bounds)), deciles.hosmer_lemeshow
    start = f"About 1 in 20 groups should lie outside the band; here {outside} of {len(bins.rows)}."
    if test.df < 1:
        return f"{start} There are too few different probabilities for the Hosmer-Lemeshow test."
    verdict = (
        "some probabilities are off: try a curve or an interaction" if test.p < SIGNIFICANT else "the fit looks fine"
    )
    large = (
        " With this many rows it detects even small gaps." if test.p < SIGNIFICANT and bins.rows.sum() > 20_000 else ""
    )
    return f"{start} Hosmer-Lemeshow {chi_square_words(test)}: {verdict}.{large}"


def linearity_verdict(name: str, test: ChiSquare | None, is_curved: bool) -> str:
    start = "The points, for this feature alone, should follow the line."
    if is_curved:
        return f"The points are for this feature alone. {name} already has a curved effect in the model."
    if test is None:
        return f"{start} It has too few values to test for a curve."
    verdict = f"a curve fits {name} better" if test.p < SIGNIFICANT else "a straight line looks fine"
    return f"{start} With the other features in the model, {verdict} ({chi_square_words(test)})."


def curve_verdict(test: ChiSquare, is_log: bool) -> str:
    start = f"Test of non-linearity, a spline against a straight line: {chi_square_words(test)}"
    if test.p >= SIGNIFICANT:
        return f"{start}, so a straight line would do."
    doubt = " Whether a logarithm is the right curve, it does not say: compare AIC with a spline's." * is_log
    return f"{start}, so the effect is curved.{doubt}"


def influence_verdict(influence: Influence) -> str:
    count = int(np.count_nonzero(influence.cooks > INFLUENTIAL))
    start = "High points move the estimates most."
    if count:
        return f"{start} {counted(count, 'row')} with a distance over {INFLUENTIAL} should be checked."
    return f"{start} The largest distance is {figure(influence.cooks.max(), 2)}, so no row decides the result."
