"""The samples on the welcome screen."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from resources import FOLDER

if TYPE_CHECKING:
    from engine.output.project import Project


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    target: str
    features: tuple[str, ...] = ()
    baseline: str | None = None
    descent: tuple[float, int] | None = None
    """The learning rate and epochs, for one that opens with gradient descent."""
    cutoff: float = 0.5

    def load(self) -> "Project":
        from engine.data.reading import read_table
        from engine.evaluation.goals import Decision
        from engine.model.spec import Training
        from engine.output.project import Project
        from engine.work import Work

        work = Work.on(read_table(FOLDER / "samples" / f"{self.title.lower().replace(' ', '_')}.csv")).with_target(
            self.target
        )
        assert work.spec is not None
        training = Training("gradient", "log", *self.descent) if self.descent else Training()
        spec = replace(
            work.spec, features=self.features or work.spec.features, baseline=self.baseline, training=training
        )
        return Project(replace(work.with_spec(spec), decision=Decision(self.cutoff)))


HEART = Sample(
    "Heart disease",
    "Weight and blood pressure, by a made-up rule. Watch gradient descent bring the loss down.",
    "disease",
    descent=(1.0, 1000),
)
CREDIT = Sample(
    "Credit default",
    "A rare event in made-up accounts. Drag the cut-off to trade misses for false alarms.",
    "default",
    cutoff=0.1,
)
FACTORY = Sample(
    "Factory defects", "Made-up parts from three lines. Which settings go with defects?", "defect", cutoff=0.1
)
WINE = Sample(
    "Wine",
    "Three cultivars against a baseline. Data: Forina et al., UCI Machine Learning Repository.",
    "cultivar",
    ("ash", "proanthocyanins", "hue"),
    "3",
)
SAMPLES = (HEART, CREDIT, FACTORY, WINE)
