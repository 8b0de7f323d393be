"""A result in words: what was compared, by which method, and on which rows."""

from engine.analysis import Reading, Result
from engine.base.words import counted, figure, listed, percent
from engine.evaluation.goals import Decision
from engine.evaluation.thresholds import Counts
from engine.model.encoding import Category, Term
from engine.model.model import Model
from engine.model.spec import Spec, Training

OPTIMIZER_NAMES = {"newton": "exact (Newton)", "gradient": "gradient descent", "momentum": "momentum", "adam": "Adam"}
MOST_WRITTEN_TERMS = 200


def outcome_words(model: Model) -> str:
    if model.kind == "binary":
        return f"{model.target} = {model.event} against {model.baseline}"
    if model.is_ordered:
        return f"a higher {model.target} ({' < '.join(model.classes)})"
    return f"each {model.target} against {model.baseline}"


def method_words(result: Result) -> str:
    model, spec = result.model, result.spec
    if model.method == "penalized":
        strength = result.fit.path.best if result.fit.path else spec.strength
        return f"{spec.penalty}, strength {figure(strength, 3)}"
    name = {"ml": "maximum likelihood", "firth": "Firth's method", "least_squares": "least squares"}[model.method]
    if spec.training.descends:
        return f"{name} by {OPTIMIZER_NAMES[spec.training.optimizer]}" + (
            "" if model.converged else ", not at an optimum"
        )
    return name if model.converged else f"{name}, no finite optimum"


def interval_words(result: Result) -> str:
    if result.model.covariance is None:
        return "no intervals"
    words = "profile intervals" if result.intervals == "profile" else "Wald intervals"
    is_rough = result.intervals == "wald" and result.fit.is_separated
    return words + (" (rough)" if is_rough else " (approximate)" if result.spec.missing == "fill" else "")


def caption(result: Result) -> str:
    return " · ".join([outcome_words(result.model), method_words(result), interval_words(result)])


def run_words(training: Training, rate: float | None) -> str:
    if not training.descends:
        return "exact"
    parts = [OPTIMIZER_NAMES[training.optimizer], f"rate {figure(rate, 3)}"]
    if training.batch_size:
        parts.append("row by row" if training.batch_size == 1 else f"batches of {training.batch_size:,}")
    return ", ".join(
        parts + ["squared error"] * (training.loss == "squared") + ["raw units"] * (not training.standardize)
    )


def ending_words(result: Result) -> str:
    steps = counted(result.fit.trace.states[-1].step, "step")
    if result.model.converged:
        return f"{'Firth’s method ' * (result.model.method == 'firth')}converged in {steps}"
    if any(notice.code == "diverged" for notice in result.notices):
        return f"diverged after {steps}"
    return f"no optimum; stopped after {steps}" if result.fit.is_separated else f"stopped short after {steps}"


def rows_words(result: Result) -> str:
    rows, dataset = result.rows, result.dataset
    parts = [f"{rows.table_rows:,} of {counted(dataset.rows, 'row')} used"]
    if result.spec.weights or result.spec.trials:
        parts.append(f"counting as {rows.total:,.0f}")
    if result.held_out:
        parts.append(f"{result.held_out.total:,.0f} held out")
    if dataset.kept_rows < dataset.rows:
        parts.append(f"{dataset.rows - dataset.kept_rows:,} filtered out")
    return ", ".join(parts)


def validation_words(spec: Spec) -> str:
    validation = spec.validation
    return {
        "cv": f"{validation.folds}-fold stratified cross-validation",
        "holdout": f"a random, stratified hold-out of {validation.share:.0%}",
        "none": "the training rows alone, with no validation",
        "folds_from": f"cross-validation with one fold for each {validation.column}",
        "holdout_where": f"a hold-out of the rows where {validation.column} = {validation.value}",
        "holdout_after": f"a hold-out of the rows where {validation.column} is after {validation.value}",
    }[validation.scheme]


def catch_words(counts: Counts, target: str, label: str) -> str:
    rows = label if label[:1].isalpha() else f"with {target} = {label}"
    return f"Catches {counts.tp:,.0f} of {counts.tp + counts.fn:,.0f} {rows}; {counted(counts.fp, 'false alarm')}."


def choice_words(result: Result, reading: Reading, decision: Decision) -> str:
    """How the cut-off was chosen, and whether that flatters the figures."""
    words = []
    if decision.goal:
        if result.held_out and reading.evaluation.validated:
            source = "on the training rows' out-of-fold probabilities, so these figures are a fair test"
        else:
            source = "on these same rows, so the figures are a little hopeful"
        words.append(f"Chosen for {decision.goal} {source}.")
    if decision.event_rate is not None and len(result.rows.classes) == 2:
        words.append(
            f"Probabilities, predictive values and costs assume a real event rate of {percent(decision.event_rate)}."
        )
    return " ".join(words)


def term_words(model: Model, term: Term) -> str:
    features = [model.encoding.by_name[name] for name in term.features]
    return " × ".join(
        f"[{feature.name} = {feature.others[part]}]" if isinstance(feature, Category) else feature.parts[part]
        for feature, part in zip(features, term.parts, strict=True)
    )


def equations(model: Model) -> list[str]:
    terms = model.encoding.terms[1 : 1 + MOST_WRITTEN_TERMS]
    more = f" … and {len(model.centres) - 1 - len(terms):,} more terms" if len(terms) < len(model.centres) - 1 else ""
    if model.is_ordered:
        sides = [f"log-odds({model.target} ≤ {label})" for label in model.classes[:-1]]
    else:
        sides = [f"log(P({model.target} = {label}) / P({model.target} = {model.baseline}))" for label in model.outcomes]
    lines = []
    for side, (intercept, *slopes) in zip(sides, model.estimates, strict=True):
        parts = (
            f" {'−' if b < 0 else '+'} {figure(abs(b), 6)} × {term_words(model, t)}"
            for t, b in zip(terms, slopes, strict=False)
        )
        lines.append(f"{side} = {figure(intercept, 6)}{''.join(parts)}{more}")
    if any(isinstance(feature, Category) for feature in model.encoding.features):
        lines.append("A term in square brackets is 1 where it holds, and 0 elsewhere.")
    return lines


def methods_paragraph(result: Result, reading: Reading, decision: Decision) -> str:
    model, spec = result.model, result.spec
    kind = {"binary": "Binary", "multinomial": "Multinomial", "ordinal": "Proportional-odds"}[model.kind]
    shapes = [f"a natural cubic spline in {name}" for name in spec.splines] + [
        f"the log of {name}" for name in spec.logs
    ]
    shapes += [f"the interaction of {first} and {second}" for first, second in spec.interactions]
    blanks = "Rows with a blank in any of these columns were dropped."
    if spec.missing == "fill":
        blanks = "Blank features were filled with the training rows' median, or given a level of their own."
    sentences = [
        f"{kind} logistic regression of {outcome_words(model)} on {listed(spec.features, 30)}"
        + (f", with {listed(shapes, 30)}." if shapes else "."),
        f"Estimates are by {method_words(result)}, from {rows_words(result).replace(' used', '')}.",
        blanks,
        f"Intervals are {spec.level:.4g}-level {interval_words(result)}.".replace(
            f"{spec.level:.4g}-level", f"{100 * spec.level:.4g}%"
        )
        if model.covariance is not None
        else "This fit has no valid p-values or intervals.",
        f"Performance was measured by {validation_words(spec)}"
        + (f" (seed {spec.seed})." if spec.validation.scheme in ("cv", "holdout") else "."),
        choice_words(result, reading, decision),
    ]
    return " ".join(filter(None, sentences))
