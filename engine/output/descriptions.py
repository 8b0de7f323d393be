"""A result in words: what was compared, by which method, and on which rows."""

from collections.abc import Iterator

from engine.analysis import Reading, Result
from engine.base.words import counted, cutoff_words, figure, listed, percent
from engine.evaluation.goals import Decision
from engine.evaluation.thresholds import Counts
from engine.model.encoding import Category, Number, Term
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
        return f"{spec.penalty}, strength {figure(result.strength, 3)}"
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


def trial_words(result: Result) -> str:
    spec = result.spec
    return f"{'an event' if result.event == '1' else 'no event'} ({spec.target} out of {spec.trials})"


def caption(result: Result) -> str:
    return " · ".join(
        [
            trial_words(result) if result.spec.trials else outcome_words(result.model),
            method_words(result),
            interval_words(result),
        ]
    )


def run_words(training: Training, rate: float | None) -> str:
    if not training.descends:
        return "exact"
    parts = [OPTIMIZER_NAMES[training.optimizer], f"rate {figure(rate, 3)}"]
    if training.batch_size:
        parts.append("row by row" if training.batch_size == 1 else f"batches of {training.batch_size:,}")
    return ", ".join(
        parts
        + (["squared error"] if training.loss == "squared" else [])
        + (["raw units"] if not training.standardize else [])
    )


def brief_run_words(training: Training, rate: float | None) -> str:
    """For a legend, where plain descent goes without saying."""
    return run_words(training, rate).removeprefix(f"{OPTIMIZER_NAMES['gradient']}, ")


def ending_of(result: Result) -> str:
    if result.model.converged:
        return f"{'Firth’s method ' if result.model.method == 'firth' else ''}converged"
    if any(notice.code == "diverged" for notice in result.notices):
        return "diverged"
    return "no optimum; stopped" if result.fit.is_separated else "stopped short"


def ending_words(result: Result) -> str:
    steps = counted(result.fit.trace.states[-1].step, "step")
    return f"{ending_of(result)} {'in' if result.model.converged else 'after'} {steps}"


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
            source = "on these same rows, so the figures are a little optimistic"
        words.append(f"Chosen for {decision.goal} {source}.")
    if decision.goal and decision.goal.kind == "cost":
        costs = reading.table.at(reading.cutoff_for(decision)).costs(decision.goal.amount, decision.goal.miss_cost)
        own, of_none, of_all = (figure(cost, 3) for cost in costs)
        words.append(f"It costs {own} a row; flagging none costs {of_none}, and all {of_all}.")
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
            if b
        )
        lines.append(f"{side} = {figure(intercept, 6)}{''.join(parts)}{more}")
    if any(isinstance(feature, Category) for feature in model.encoding.features):
        lines.append("A term of the form [feature = level] is 1 where it holds, and 0 elsewhere.")
    for feature in model.encoding.features:
        if isinstance(feature, Number):
            for part, knot in zip(feature.parts[1:], feature.knots, strict=False):
                cubes = (
                    f"{figure(weight, 6)} × max({feature.name} − {figure(at, 6)}, 0)³"
                    for weight, at in feature.bend_weights(knot)
                )
                lines.append(f"{part} = {' + '.join(cubes)}".replace("+ −", "− ").replace("− −", "+ "))
    return lines


def methods_paragraph(result: Result, reading: Reading, decision: Decision) -> str:
    parts = (_model_sentences(result), _estimate_sentences(result), _performance_sentences(result, reading, decision))
    return " ".join(sentence for part in parts for sentence in part)


def _model_sentences(result: Result) -> Iterator[str]:
    model, spec = result.model, result.spec
    kind = {"binary": "binary", "multinomial": "multinomial", "ordinal": "proportional-odds"}[model.kind]
    odds = f"each class of {model.target} against {model.baseline}" if kind == "multinomial" else outcome_words(model)
    if spec.trials:
        odds = f"an event, counted by {spec.target} out of {spec.trials},"
    yield f"The odds of {odds} were modelled by {kind} logistic regression on {listed(spec.features, 30)}."
    shapes = [f"a natural cubic spline in {name}" for name in spec.splines]
    shapes += [f"the log of {name}" for name in spec.logs]
    shapes += [f"the interaction of {first} with {second}" for first, second in spec.interactions]
    if shapes:
        yield f"The model has {listed(shapes, 30)}."
    if spec.weights:
        yield f"Each row counted as often as {spec.weights} says."
    if spec.missing == "fill":
        yield "Blanks in a feature took the training rows' median, or in a category a level of their own."
    elif any(result.dataset[name].missing for name in (spec.target, *spec.features)):
        yield "Rows with a blank in any of these columns were left out."


def _estimate_sentences(result: Result) -> Iterator[str]:
    model, spec, rows = result.model, result.spec, result.rows
    method = {
        "ml": "maximum likelihood",
        "firth": "Firth's penalised likelihood",
        "least_squares": "least squares",
        "penalized": f"maximum likelihood with a {spec.penalty} penalty on the standardised terms",
    }[model.method]
    count = f"{rows.table_rows:,} of the" if rows.table_rows < result.dataset.rows else "all"
    weight = f", which count as {rows.total:,.0f}" if spec.weights or spec.trials else ""
    yield f"Estimates are by {method}, from {count} {counted(result.dataset.rows, 'row')}{weight}."
    if model.method == "firth" and spec.method == "auto":
        yield "It was used because the classes are separated, so that maximum likelihood has no finite answer."
    if spec.penalty:
        strength = figure(result.strength, 3)
        is_tuned = spec.strength is None
        yield f"The strength of the penalty, {strength}, was {'chosen by cross-validation' if is_tuned else 'fixed'}."
    if spec.training.descends:
        settings = run_words(spec.training, result.fit.trace.course.learning_rate)
        yield f"Training ({settings}) took {counted(result.fit.trace.states[-1].step, 'step')}."
    if not model.converged:
        yield "The fit did not reach a finite optimum."
    if model.covariance is None:
        yield "It has no valid p-values or intervals."
    else:
        tests = "likelihood-ratio" if result.intervals == "profile" else "Wald"
        yield f"The odds ratios have {100 * spec.level:.4g}% {interval_words(result)}, and p-values from {tests} tests."


def _performance_sentences(result: Result, reading: Reading, decision: Decision) -> Iterator[str]:
    spec, scheme = result.spec, result.spec.validation.scheme
    if reading.evaluation.validated is None:
        yield "Performance was measured on the training rows, with no validation, so it is optimistic."
    else:
        seed = f" (seed {spec.seed})" if scheme in ("cv", "holdout") else ""
        yield f"Performance was measured {'on' if spec.validation.holds_out else 'by'} {validation_words(spec)}{seed}."
    if len(result.rows.classes) > 2:
        yield "Each row was called its most probable class."
        return
    cutoff = reading.cutoff_for(decision)
    yield f"A row was called {spec.target} = {reading.focus} at a probability of {cutoff_words(cutoff)} or more."
    if words := choice_words(result, reading, decision):
        yield words.replace("Chosen for", "That cut-off was chosen for", 1)
