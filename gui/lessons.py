"""Short lessons: each opens a sample and points at what to see."""

from dataclasses import dataclass, replace

from gui.samples import CREDIT, FACTORY, HEART, WINE, Sample


@dataclass(frozen=True)
class Hint:
    page: str
    points_at: str
    """The accessible name of a widget, or how it starts."""
    words: str


@dataclass(frozen=True)
class Lesson:
    title: str
    sample: Sample
    hints: tuple[Hint, ...]


LESSONS = (
    Lesson(
        "Odds and the S-curve",
        CREDIT,
        (
            Hint(
                "Training",
                "S-curve",
                "The model adds up each account's features into one score, its log-odds. "
                "The S-curve bends that score into a probability, and every row sits on it.",
            ),
            Hint(
                "Predict",
                "Case",
                "Slide the balance up. Each equal step multiplies the odds by the same amount, "
                "yet the probability climbs slowly, then fast, then slowly again.",
            ),
            Hint(
                "Predict",
                "Prediction",
                "Odds are the chance of the event divided by the chance of its absence: 20% is 1 to 4, "
                "and 50% is 1 to 1.",
            ),
        ),
    ),
    Lesson(
        "Gradient descent and the learning rate",
        HEART,
        (
            Hint(
                "Training",
                "Loss",
                "The weights start at zero, and each step moves them downhill. "
                "The loss falls quickly at first, then ever more slowly.",
            ),
            Hint(
                "Training",
                "Boundary",
                "The line where the probability meets the cut-off turns until it divides the classes. "
                "Drag the slider at the top to rewind it.",
            ),
            Hint(
                "Training",
                "Runs",
                "Press “Try several rates”. A small rate crawls, and a large one overshoots. "
                "These classes are separated, so no rate ever arrives.",
            ),
        ),
    ),
    Lesson(
        "Moving the cut-off for a rare defect",
        replace(FACTORY, cutoff=0.5),
        (
            Hint(
                "Model",
                "Calls at the cut-off",
                "At 0.5 the accuracy looks high, but it is hardly better than always saying “No”, "
                "and most defects are missed.",
            ),
            Hint(
                "Model",
                "Probabilities by true class",
                "Drag the line to the left. More defects are caught, above the axis, "
                "at the price of more false alarms, below it.",
            ),
            Hint(
                "Model",
                "Goal for the cut-off",
                "Or state what you need: choose “Catch at least 90%”, and read how many false alarms that costs.",
            ),
        ),
    ),
    Lesson(
        "Reading an odds ratio",
        CREDIT,
        (
            Hint(
                "Model",
                "Odds ratios",
                "Click the row for balance, and read the sentence under the table. Above 1 the odds rise; "
                "below 1 they fall.",
            ),
            Hint(
                "Model",
                "Odds ratios",
                "An odds ratio belongs to a step. Click the number under Per and type 1000: "
                "the ratio changes, and p does not.",
            ),
            Hint(
                "Model",
                "Odds ratios",
                "Each level of housing is compared with the reference level. "
                "Where an interval crosses the dotted line at 1, the data cannot rule out no effect.",
            ),
        ),
    ),
    Lesson(
        "Three wines against a baseline",
        WINE,
        (
            Hint(
                "Model",
                "Odds ratios",
                "Three classes take two equations: cultivar 1 against 3, and cultivar 2 against 3. "
                "Each has its own odds ratios.",
            ),
            Hint(
                "Model",
                "Event or baseline class",
                "Choose another baseline. The odds ratios change, because the comparison does.",
            ),
            Hint(
                "Model",
                "All classes",
                "The predictions do not change with the baseline: it is the same model, written another way.",
            ),
        ),
    ),
)
