"""The notices about a fit. A clean model raises none, and pays almost nothing for the checks."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from engine.base.notice import Fix, Notice
from engine.base.words import agree, counted, figure, listed, quoted
from engine.data.profile import objection_to
from engine.model.culprits import Culprit, find_culprits, separating_together
from engine.model.descent import swings
from engine.model.encoding import BLANK_LEVEL, Category
from engine.model.fitting import Fit
from engine.model.inference import Inflation, interval_method, variance_inflation
from engine.model.rows import removal
from engine.model.spec import Spec

EVENTS_A_PARAMETER = 10
RARE_LEVEL_ROWS = 10
STRONG_INFLATION = 10
# McFadden's R² above which single columns are examined for giving the answer away.
SUSPICIOUSLY_GOOD = 0.6


def notices_of(fitted: Fit, spec: Spec) -> list[Notice]:
    is_suspect = fitted.is_separated or fitted.solution.loss < (1 - SUSPICIOUSLY_GOOD) * fitted.likelihood.null_loss
    culprits = find_culprits(fitted.problem) if is_suspect or spec.penalty else []
    return [
        *_leaks(culprits, spec),
        *_unfinished(fitted, spec),
        *_separation(fitted, [culprit for culprit in culprits if culprit.separates], spec),
        *_identifiers(fitted, spec),
        *_redundant(fitted),
        *_few_events(fitted),
        *_rare_levels(fitted),
        *_inflated(fitted, spec),
        *_filled(fitted, spec),
    ]


def _leaks(culprits: list[Culprit], spec: Spec) -> Iterator[Notice]:
    if leaks := [culprit for culprit in culprits if culprit.leaks]:
        names = tuple(leak.column for leak in leaks)
        message = (
            f"{listed(names)} {agree(len(names), 'gives', 'give')} the answer away: {leaks[0].evidence}. "
            f"A column that is known only after {spec.target} makes the model look better than it is."
        )
        yield Notice("leak", names, message, removal(spec, names))


def _separation(fitted: Fit, culprits: list[Culprit], spec: Spec) -> Iterator[Notice]:
    if not fitted.is_separated:
        return
    model = fitted.model
    is_complete = fitted.separation is not None and fitted.separation.is_complete
    deciding = [culprit for culprit in culprits if culprit.decides_all]
    together = [] if deciding else separating_together(fitted, spec)
    culprits = deciding or ([] if is_complete else culprits)
    alone = [culprit.column for culprit in culprits]
    facts = [culprit.evidence for culprit in culprits[:3]]
    if len(culprits) > 3:
        facts.append(f"and likewise {listed(alone[3:])}")
    if set(together) - set(alone):
        who = f"together, {listed(together)} give" if len(together) > 1 else f"{together[0]} gives"
        facts.append(f"{who} {'every row’s' if is_complete else 'some rows’'} class without error")
    if model.method == "firth":
        outcome = "Maximum likelihood has no finite answer, so these are Firth's bias-reduced estimates."
    elif fitted.plan:
        outcome = "There is no optimum to reach: the loss keeps falling only because the weights keep growing."
    else:
        outcome = "Maximum likelihood has no finite answer, so the estimates that run to infinity are not shown."
    names = tuple(dict.fromkeys([*alone, *together]))
    fix = None if model.method == "firth" or spec.ordered else Fix("Use Firth's method", "exact_fit")
    if model.method == "firth" and interval_method(model, spec) == "wald":
        outcome, fix = f"{outcome} Their Wald intervals are rough.", Fix("Use profile intervals", "profile_intervals")
    yield Notice("separation", names, f"The classes are separated: {'; '.join(facts)}. {outcome}", fix)


def _unfinished(fitted: Fit, spec: Spec) -> Iterator[Notice]:
    if fitted.model.converged:
        return
    exact = Fix("Fit exactly", "exact_fit")
    if fitted.plan is None or fitted.position is None:
        if not fitted.is_separated:
            message = (
                "The fit did not settle at an optimum, so it has no p-values or intervals. Look for extreme values."
            )
            yield Notice("not_converged", (), message)
        return
    losses = np.array([state.loss for state in fitted.trace.states])
    rate = f"The learning rate {figure(fitted.plan.rate)} is too high"
    automatic = Fix("Choose the rate for me", "automatic_rate") if spec.training.learning_rate else exact
    raw_units = "" if spec.training.standardize else " Without standardisation, large units need a far smaller rate."
    if not losses[-1] <= losses[0]:
        message = (
            f"{rate}: each step overshoots, and the loss went from {figure(losses[0])} up to {figure(losses[-1])}."
        )
        yield Notice("diverged", (), message + raw_units, automatic)
    elif spec.training.optimizer == "gradient" and not fitted.plan.batch and swings(losses):
        yield Notice(
            "not_converged", (), f"{rate}: the loss swings up and down instead of settling.{raw_units}", automatic
        )
    elif not fitted.is_separated:
        optimum = fitted.trace.course.optimum
        gap = (
            f", {figure(optimum.distance(fitted.position.parameters), 2)} standard errors from the optimum"
            if optimum
            else ""
        )
        noise = (
            " At a fixed rate, batches keep the weights jittering."
            if fitted.plan.batch and not fitted.plan.decay
            else ""
        )
        message = (
            f"Training stopped after {counted(fitted.position.step, 'step')}{gap}, "
            "so there are no p-values or intervals."
        )
        yield Notice("not_converged", (), message + noise, exact)


def _identifiers(fitted: Fit, spec: Spec) -> Iterator[Notice]:
    for name in spec.features if fitted.problem.rows.lots is None else ():
        objection = objection_to(fitted.problem.rows.columns[name])
        if objection and objection.code == "identifier":
            message = f"{quoted(name)} {objection.reason}. If it is one, it says nothing about new rows."
            yield Notice("identifier", (name,), message, removal(spec, (name,)))


def _redundant(fitted: Fit) -> Iterator[Notice]:
    problem = fitted.problem
    alone = [f.name for f in problem.encoding.features if isinstance(f, Category) and not f.others]
    constant = [term for term, others in problem.redundant.items() if not others]
    if alone or constant:
        names = [*alone, *(term.name for term in constant)]
        columns = tuple(dict.fromkeys([*alone, *(name for term in constant for name in term.features)]))
        message = (
            f"Left out {listed(names)}: {agree(len(names), 'it never varies', 'they never vary')} on the rows used."
        )
        yield Notice("constant", columns, message, serious=False)
    groups = defaultdict(list)
    for term, others in problem.redundant.items():
        if others:
            groups[tuple(others)].append(term)
    for originals, terms in list(groups.items())[:10]:
        columns = tuple(dict.fromkeys(name for term in (*terms, *originals) for name in term.features))
        how = agree(len(terms), "it duplicates", "they duplicate") + (" a combination of" if len(originals) > 1 else "")
        message = f"Left out {listed(term.name for term in terms)}: {how} {listed(term.name for term in originals)}."
        yield Notice("collinear", columns, message, serious=False)
    if rest := [term for terms in list(groups.values())[10:] for term in terms]:
        columns = tuple(dict.fromkeys(name for term in rest for name in term.features))
        yield Notice(
            "collinear", columns, f"Also left out as duplicates: {listed(t.name for t in rest)}.", serious=False
        )


def _few_events(fitted: Fit) -> Iterator[Notice]:
    model, counts = fitted.model, fitted.problem.rows.class_counts
    slopes, rarest = len(model.centres) - 1, int(np.argmin(np.where(counts > 0, counts, np.inf)))
    # An ordered model's slopes are shared, so every row outside the commonest class informs them.
    events = counts.sum() - counts.max() if model.is_ordered else counts[rarest]
    if model.method != "penalized" and events < EVENTS_A_PARAMETER * slopes:
        label = fitted.problem.rows.classes[rarest]
        which = f"outside the commonest class of {model.target}" if model.is_ordered else f"of {model.target} = {label}"
        message = (
            f"{counted(events, 'row')} {which} {agree(events, 'is', 'are')} few for {counted(slopes, 'term')}; "
            f"about {EVENTS_A_PARAMETER} a term is the usual least. "
            "Estimates may be unstable, so trust the validated figures over the training ones."
        )
        yield Notice("few_events", (), message)


def _rare_levels(fitted: Fit) -> Iterator[Notice]:
    problem = fitted.problem
    least = min(RARE_LEVEL_ROWS, problem.rows.total / 25)
    for feature in problem.encoding.features:
        if not isinstance(feature, Category) or len(feature.levels) < 3 or fitted.model.method == "penalized":
            continue
        counts = dict(zip(feature.levels, problem.by_level[feature.name].sum(axis=1), strict=True))
        ranked = sorted(set(counts) - {BLANK_LEVEL}, key=lambda level: (counts[level], level))
        rare = [level for level in ranked if counts[level] < least]
        if not rare:
            continue
        # Merged levels must come to enough rows, so the next rarest may join them.
        merged = next(
            (
                ranked[:end]
                for end in range(max(len(rare), 2), len(ranked))
                if sum(map(counts.__getitem__, ranked[:end])) >= least
            ),
            None,
        )
        label = f"Merge {listed(merged, 2)}" if merged and len(merged) == 2 else "Merge them"
        message = (
            f"{feature.name} has {counted(len(rare), 'level')} with under {least:.0f} rows "
            f"({listed((f'{level}: {counts[level]:.0f}' for level in rare), 4)}), too few to estimate well."
        )
        yield Notice(
            "rare_levels",
            (feature.name,),
            message,
            Fix(label, "merge_levels", (feature.name, *merged)) if merged else None,
        )


def inflation_per_term(inflation: Inflation, spec: Spec) -> dict[str, float]:
    """Comparable across features of any size.

    An interaction overlaps its own features by design, so they are left out.
    """
    interacting = {name for pair in spec.interactions for name in pair}
    return {effect[0]: vif ** (1 / df) for effect, (vif, df) in inflation.items() if not interacting & set(effect)}


def _may_be_inflated(fitted: Fit) -> bool:
    """No feature's inflation for each term exceeds that of the solver's worst slope (Hadamard's inequality)."""
    curvature, likelihood = fitted.solution.curvature, fitted.likelihood
    if fitted.is_separated or curvature is None or len(fitted.model.encoding.effects) < 2:
        return False
    slopes = np.abs(likelihood.coefficients(curvature.inflation)[:, 1:])
    return likelihood.design.mixing is not None or bool(slopes.max() > STRONG_INFLATION)


def _inflated(fitted: Fit, spec: Spec) -> Iterator[Notice]:
    per_term = inflation_per_term(variance_inflation(fitted.model), spec) if _may_be_inflated(fitted) else {}
    if names := tuple(sorted((n for n in per_term if per_term[n] > STRONG_INFLATION), key=lambda n: -per_term[n])):
        message = (
            f"{listed(names)} {agree(len(names), 'overlaps', 'overlap')} strongly with other features "
            f"(variance inflation up to {figure(per_term[names[0]], 3)} a term). "
            "Predictions are unharmed, but the separate odds ratios are unstable."
        )
        yield Notice("strong_collinearity", names, message, removal(spec, names[:1]))


def _filled(fitted: Fit, spec: Spec) -> Iterator[Notice]:
    rows = fitted.problem.rows
    blanks = {
        name: count
        for name in (spec.features if spec.missing == "fill" else ())
        if rows.columns[name].missing and (count := rows.weights_or_ones()[rows.columns[name].blanks()].sum())
    }
    if blanks:
        message = (
            f"Filled blanks ({listed(f'{count:,.0f} in {name}' for name, count in blanks.items())}) with the "
            "training rows' "
            "median, or as a level of their own. P-values and intervals are therefore approximate."
        )
        yield Notice("blanks_filled", tuple(blanks), message, serious=False)
