"""A user's work as one value: the table, the steps on it, and every choice about the model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from engine.analysis import Evaluation, Result, read_off, validate
from engine.base.errors import InputError
from engine.base.notice import Fix
from engine.base.words import listed
from engine.data.dataset import Dataset
from engine.data.options import ReadOptions
from engine.data.profile import GLANCE, objection_to
from engine.data.reading import read_table
from engine.data.steps import ChangeKind, DropLines, MakeClasses, MergeLevels, Step, apply_steps
from engine.evaluation.goals import Decision
from engine.model.defaults import Classes, class_column, classes_of, default_features, resolved, target_problem
from engine.model.spec import Spec, Training, Validation


@dataclass(frozen=True)
class Work:
    table: Dataset
    """As read."""
    dataset: Dataset
    """After the steps."""
    steps: tuple[Step, ...] = ()
    spec: Spec | None = None
    decision: Decision = field(default_factory=Decision)
    units: tuple[tuple[str, float], ...] = ()
    """Features whose odds ratios the user wants per some other amount."""
    lent: frozenset[str] = field(default=frozenset(), compare=False)
    """Features that were unticked only because they were given another job."""
    earlier_targets: Mapping[str, tuple[Spec, Decision, frozenset[str]]] = field(default_factory=dict, compare=False)
    """The choices that went with each, for when the user comes back to it."""

    @staticmethod
    def on(table: Dataset, steps: tuple[Step, ...] = ()) -> "Work":
        return Work(table, _profiled(apply_steps(table, steps)), steps)

    @cached_property
    def classes(self) -> Classes | None:
        """None until there is a target that holds classes."""
        try:
            return classes_of(self.dataset, self.spec) if self.spec else None
        except InputError:
            return None

    def made_from(self, name: str) -> tuple[str, ...]:
        """The columns that `name` was made from, or that were made from it or its source."""
        made = [step for step in self.steps if isinstance(step, MakeClasses)]
        sources = {name, *(step.condition.column for step in made if step.name == name)}
        return tuple(sources - {name} | {step.name for step in made if step.condition.column in sources} - {name})

    def possible_trials(self) -> list[str]:
        """The number columns that the target could be counting events out of, judged by the first rows."""
        target = self.dataset[self.spec.target] if self.spec else None
        if target is None or target.kind != "number" or (target.values[:GLANCE] % 1 > 0).any():
            return []
        numbers = [column for column in self.dataset.columns if column.kind == "number" and column is not target]
        return [column.name for column in numbers if not (column.values[:GLANCE] < target.values[:GLANCE]).any()]

    def with_target(self, target: str) -> "Work":
        """A target that has been left gets its whole model back. A new one takes over the settings and the ticks."""
        left = {
            **self.earlier_targets,
            **({self.spec.target: (self.spec, self.decision, self.lent)} if self.spec else {}),
        }
        if target not in left:
            return replace(self._with_new_target(target), earlier_targets=left)
        spec, decision, lent = left[target]
        earlier = replace(self, spec=spec, decision=decision, lent=lent, earlier_targets=left)
        return earlier.with_spec(_fitted_to(self.dataset, spec))

    def _with_new_target(self, target: str) -> "Work":
        earlier = self.spec or Spec(target)
        spec = _without_role(
            replace(earlier, target=target, event=None, baseline=None, ordered=(), trials=None), target
        )
        usual = default_features(self.dataset, spec, self.made_from(target))
        was_usual = self.spec is None or earlier.features == default_features(
            self.dataset, earlier, self.made_from(earlier.target)
        )
        ticked, taken = {*earlier.features, *self.lent}, {*spec.roles, *self.made_from(target)}
        features = usual if was_usual else tuple(name for name in self.dataset.by_name if name in ticked - taken)
        return replace(self.with_spec(spec.with_features(features or usual)), lent=frozenset(ticked & taken))

    def with_spec(self, spec: Spec) -> "Work":
        """A spec that cannot be resolved is kept as it is: training then says what is wrong with it."""
        spec = spec.without(*spec.roles)
        try:
            spec = resolved(self.dataset, spec)
            if len(classes_of(self.dataset, spec).labels) > 2 and spec.training.loss == "squared":
                spec = replace(spec, training=replace(spec.training, loss="log"))
        except InputError:
            pass
        return replace(self, spec=spec, decision=self._decision_for(spec))

    def _decision_for(self, spec: Spec) -> Decision:
        earlier, decision = self.spec, self.decision
        if earlier and earlier.target != spec.target:
            return Decision()
        if earlier and decision.event_rate and earlier.event != spec.event:
            is_flipped = (earlier.event, earlier.baseline) == (spec.baseline, spec.event)
            return replace(decision, event_rate=round(1 - decision.event_rate, 12) if is_flipped else None)
        return decision

    def with_goal_met(self, result: Result, evaluation: Evaluation | None) -> "Work":
        """With the cut-off that its goal, if it has one, picks for the result. Validates if that has not been done."""
        if self.decision.goal is None:
            return self
        cutoff = read_off(result, evaluation or validate(result), self.decision).cutoff_for(self.decision)
        return replace(self, decision=replace(self.decision, cutoff=cutoff))

    def with_ticked(self, names: set[str], is_ticked: bool) -> "Work":
        """Features stay in the table's order, however they were ticked."""
        if self.spec is None:
            return self
        chosen = set(self.spec.features) | names if is_ticked else set(self.spec.features) - names
        return self.with_spec(self.spec.with_features(tuple(name for name in self.dataset.by_name if name in chosen)))

    def with_validation(self, validation: Validation) -> "Work":
        return self._with_roles(replace(self.spec, validation=validation)) if self.spec else self

    def with_counts(self, weights: str | None = None, trials: str | None = None) -> "Work":
        if self.spec is None:
            return self
        spec = replace(self.spec, weights=weights, trials=trials)
        return self._with_roles(
            spec if trials == self.spec.trials else replace(spec, event=None, baseline=None, ordered=())
        )

    def _with_roles(self, spec: Spec) -> "Work":
        """A column that has lost its other job is a feature again, if it was one before."""
        assert self.spec is not None
        lent = (self.lent | set(self.spec.features)) & set(spec.roles)
        work, freed = replace(self.with_spec(spec), lent=lent), set(self.lent - lent) & set(self.dataset.by_name)
        return work.with_ticked(freed, True) if freed else work

    def with_steps(self, steps: tuple[Step, ...]) -> "Work":
        if steps[:-1] == self.steps and steps:
            return self._on(self.table, steps, apply_steps(self.dataset, steps[-1:]))
        return self._on(self.table, steps, apply_steps(self.table, steps))

    def with_step(self, step: Step) -> "Work":
        """A new two-class column becomes the target."""
        if isinstance(step, ChangeKind):
            return self._with_kind(step)
        work = self.with_steps((*self.steps, step))
        return work.with_target(step.name) if isinstance(step, MakeClasses) else work

    def _with_kind(self, change: ChangeKind) -> "Work":
        """Changing a kind back takes the earlier change away, instead of adding another."""
        touching = [step for step in self.steps if getattr(step, "column", None) == change.column]
        if touching and isinstance(touching[-1], ChangeKind):
            return self.with_steps(tuple(s for s in self.steps if s is not touching[-1]))._with_kind(change)
        return self if self.dataset[change.column].kind == change.kind else self.with_steps((*self.steps, change))

    def reread(self, options: ReadOptions) -> "Work":
        table = read_table(self.table.source, options)
        if self.table.digest and table.digest != self.table.digest:
            raise InputError(f"{table.name} has changed since it was opened. Open it again to use it as it now is.")
        return self.carried_to(table, table.found.sheet == self.table.found.sheet)

    def carried_to(self, table: Dataset, has_same_lines: bool) -> "Work":
        """The same choices on another table. Steps that no longer apply are dropped."""
        dataset = table
        steps: list[Step] = []
        for step in self.steps:
            if isinstance(step, DropLines) and not has_same_lines:
                continue
            try:
                dataset = apply_steps(dataset, [step])
                steps.append(step)
            except InputError:
                continue
        return self._on(table, tuple(steps), dataset)

    def _on(self, table: Dataset, steps: tuple[Step, ...], dataset: Dataset) -> "Work":
        work = replace(self, table=table, steps=steps, dataset=_profiled(dataset))
        if self.spec and self.spec.target in dataset:
            return work.with_spec(_fitted_to(dataset, self.spec))
        return replace(work, spec=None, decision=Decision())

    def fixed(self, fix: Fix) -> "Work":
        values, spec = fix.values, self.spec
        if spec is None or fix.remedy not in (
            "remove_features",
            "merge_levels",
            "exact_fit",
            "profile_intervals",
            "automatic_rate",
        ):
            return self.reread(_fixed_options(self.table.options, fix))
        if fix.remedy == "merge_levels":
            name, *levels = values
            into = " or ".join(sorted(levels)) if len(levels) == 2 else f"Other ({listed(sorted(levels), 2)})"
            return self.with_steps((*self.steps, MergeLevels(name, tuple(levels), into)))
        if fix.remedy == "remove_features":
            return self.with_spec(spec.without(*values))
        if fix.remedy == "profile_intervals":
            return self.with_spec(replace(spec, intervals="profile"))
        if fix.remedy == "exact_fit":
            return self.with_spec(replace(spec, training=Training(), method="auto"))
        return self.with_spec(replace(spec, training=replace(spec.training, learning_rate=None)))


def _profiled(dataset: Dataset) -> Dataset:
    """Works out now, off the window's thread, what the sidebar will ask about every column."""
    for column in dataset.columns:
        objection_to(column)
        dataset.missing_in(column)
        if column.kind == "category":
            dataset.level_counts_in(column)
    return dataset


def _without_role(spec: Spec, name: str) -> Spec:
    validation = Validation() if spec.validation.split_column == name else spec.validation
    return replace(spec, weights=None if spec.weights == name else spec.weights, validation=validation)


def _fitted_to(dataset: Dataset, spec: Spec) -> Spec:
    """The spec less whatever names a column, kind or level that the table no longer has."""

    def of_kind(*kinds: str) -> set[str]:
        return {column.name for column in dataset.columns if column.kind in kinds}

    numbers, target = of_kind("number"), dataset[spec.target]
    for name in set(spec.roles) - set(dataset.by_name):
        spec = _without_role(spec, name)
    spec = replace(
        spec.with_features(tuple(name for name in spec.features if name in of_kind("number", "category"))),
        references=tuple(
            (name, level) for name, level in spec.references if name in dataset and level in dataset[name].levels
        ),
        splines=tuple(name for name in spec.splines if name in numbers),
        logs=tuple(name for name in spec.logs if name in numbers),
        weights=spec.weights if spec.weights in numbers else None,
        trials=spec.trials if spec.trials in numbers and target.name in numbers else None,
    )
    if spec.trials or target_problem(target):
        return spec
    try:
        labels = classes_of(dataset, spec).labels
    except InputError:
        labels = class_column(target).levels
    return replace(
        spec,
        event=spec.event if spec.event in labels and len(labels) == 2 else None,
        baseline=spec.baseline if spec.baseline in labels else None,
        ordered=tuple(label for label in spec.ordered if label in labels)
        if set(labels) <= set(spec.ordered) and len(labels) > 2
        else (),
    )


def _fixed_options(options: ReadOptions, fix: Fix) -> ReadOptions:
    current = getattr(options, fix.remedy)
    value: object
    if isinstance(current, bool):
        value = True
    elif isinstance(current, tuple):
        value = (*current, *fix.values) if fix.values else ()
    else:
        value = int(fix.values[0]) if fix.remedy.endswith("_line") else fix.values[0]
    return replace(options, **{fix.remedy: value})  # type: ignore[arg-type]
