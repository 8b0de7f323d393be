"""Every choice that defines a model. Two equal specs on one table give the same result."""

from dataclasses import dataclass, replace
from typing import Literal

Optimizer = Literal["newton", "gradient", "momentum", "adam"]
Loss = Literal["log", "squared"]
Method = Literal["auto", "ml", "firth"]
Intervals = Literal["wald", "profile"]
Penalty = Literal["ridge", "lasso"]
Scheme = Literal["cv", "holdout", "none", "folds_from", "holdout_where", "holdout_after"]

DEFAULT_SEED = 1


@dataclass(frozen=True)
class Training:
    """All but `optimizer` apply to descent only. None leaves a setting to be chosen automatically."""

    optimizer: Optimizer = "newton"
    loss: Loss = "log"
    learning_rate: float | None = None
    epochs: int | None = None
    most_steps: int | None = None
    """Exactly this many updates, which repeats a run that was stopped in the middle of an epoch."""
    batch_size: int | None = None
    shuffle: bool = True
    standardize: bool = True

    @property
    def descends(self) -> bool:
        return self.optimizer != "newton"


@dataclass(frozen=True)
class Validation:
    scheme: Scheme = "cv"
    folds: int = 5
    share: float = 0.3
    column: str | None = None
    value: str = ""

    @property
    def holds_out(self) -> bool:
        return self.scheme.startswith("holdout")

    @property
    def split_column(self) -> str | None:
        return self.column if self.scheme in ("folds_from", "holdout_where", "holdout_after") else None


@dataclass(frozen=True)
class Spec:
    target: str
    features: tuple[str, ...] = ()
    event: str | None = None
    baseline: str | None = None
    references: tuple[tuple[str, str], ...] = ()
    """Pairs of a feature and its reference level."""
    method: Method = "auto"
    intervals: Intervals | None = None
    level: float = 0.95
    training: Training = Training()
    validation: Validation = Validation()
    seed: int = DEFAULT_SEED
    missing: Literal["drop", "fill"] = "drop"
    interactions: tuple[tuple[str, str], ...] = ()
    splines: tuple[str, ...] = ()
    logs: tuple[str, ...] = ()
    weights: str | None = None
    trials: str | None = None
    ordered: tuple[str, ...] = ()
    penalty: Penalty | None = None
    strength: float | None = None

    @property
    def roles(self) -> dict[str, str]:
        """The columns that have a job other than being a feature."""
        jobs = {self.validation.split_column: "splits the rows", self.weights: "counts", self.trials: "trials"}
        return {name: job for name, job in {**jobs, self.target: "target"}.items() if name is not None}

    def with_features(self, features: tuple[str, ...]) -> "Spec":
        """The same model on these features, less any shape or interaction that needs another."""
        return replace(
            self,
            features=features,
            interactions=tuple(pair for pair in self.interactions if set(pair) <= set(features)),
            splines=tuple(name for name in self.splines if name in features),
            logs=tuple(name for name in self.logs if name in features),
        )

    def without(self, *names: str) -> "Spec":
        return self.with_features(tuple(name for name in self.features if name not in names))

    def with_shape(self, name: str, is_spline: bool = False, is_log: bool = False) -> "Spec":
        def shaped(names: tuple[str, ...], is_wanted: bool) -> tuple[str, ...]:
            return tuple(each for each in self.features if (is_wanted if each == name else each in names))

        return replace(self, splines=shaped(self.splines, is_spline), logs=shaped(self.logs, is_log))

    def with_reference(self, feature: str, level: str) -> "Spec":
        return replace(self, references=tuple(sorted({**dict(self.references), feature: level}.items())))
