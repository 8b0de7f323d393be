"""What each statistic means, in a sentence, for tooltips."""

import re

MEANINGS = {
    "Per": "The change in the feature that the odds ratio is for. Click a value to change it.",
    "Odds ratio": (
        "How many times the odds are multiplied. Above 1 the outcome is likelier, below 1 less likely. "
        "Bold where the interval excludes 1."
    ),
    "interval": "The range of values that the data are compatible with, at the chosen level of confidence.",
    "forest": "The odds ratio and its interval on a log scale. The dotted line is 1: no effect.",
    "p": "The chance of an estimate at least this far from no effect, if there truly were none.",
    "Coefficient": "The change in log-odds for one unit of the feature, in the file's own units.",
    "Std. error": "How much the coefficient would vary from sample to sample.",
    "Sensitivity": "Of the rows that are events, the share called events. Also known as recall.",
    "Specificity": "Of the rows that are not events, the share rightly called so.",
    "Precision": "Of the rows called events, the share that are. Also known as positive predictive value.",
    "Neg. predictive value": "Of the rows called non-events, the share that are.",
    "Accuracy": (
        "The share of all rows called rightly. With a rare event, compare it with always guessing the commonest class."
    ),
    "always": "The accuracy of ignoring the model and always guessing the commonest class.",
    "Balanced accuracy": "The mean of sensitivity and specificity.",
    "Cut-off": "A row is called the event when its probability is at or above this.",
    "Cost a row": "The cost of all false alarms and misses, divided by the rows.",
    "Flagged": "The share of all rows that are called events.",
    "F1": "The harmonic mean of sensitivity and precision.",
    "MCC": "Matthews' correlation between the calls and the truth: 1 is perfect, 0 is chance.",
    "AUC": "The chance that a random event scores above a random non-event: 0.5 is a coin toss, 1 is perfect.",
    "KS": "The widest gap between the share of events and the share of non-events above any cut-off.",
    "Average precision": "The area under the precision-recall curve. Chance gives the event rate.",
    "Brier score": "The mean squared gap between the probability and what happened. Lower is better.",
    "Log loss": "The mean of −log(probability given to what happened). Lower is better.",
    "Training": "The same figure on the rows that the model learned from. If it is much better, the model overfits.",
    "Log-likelihood": "The log of the probability that the model gives the training rows. Nearer zero is better.",
    "Log-likelihood with no features": "The same for a model that knows only how common each class is.",
    "Parameters": "How many coefficients were estimated.",
    "AIC": "Fit with a charge of 2 for each parameter. On the same rows, lower is better.",
    "BIC": "Fit with a charge of log(rows) for each parameter. On the same rows, lower is better.",
    "McFadden R²": "The share of the no-feature model's log-likelihood that the features remove. 0.2 is already good.",
    "Nagelkerke R²": "A likelihood-based R², rescaled so that a perfect model gives 1.",
    "Tjur R²": "The events' mean probability less the non-events'.",
    "χ²": "Twice the log-likelihood lost when the effect is left out.",
    "df": "Degrees of freedom: how many parameters the test leaves out.",
    "GVIF": (
        "Generalised variance inflation: how much overlap with other features widens this one's uncertainty. "
        "1 is none. A feature of several terms is judged for each term, by the df-th root."
    ),
    "Association": (
        "How much of the target this column explains alone, from 0 to 1 (Cramér's V on binned values, "
        "corrected for chance)."
    ),
    "Final loss": "The mean loss over all training rows at the run's last step.",
    "Distance": "How far the run ended from the exact answer, in standard errors.",
    "Time": "Seconds of computing, without pauses or pacing.",
    "Drift": (
        "The population stability index: under 0.1 is stable, and over 0.25 is a large shift from the training rows."
    ),
}

# By the title of the card that shows them.
PLOTS = {
    "Loss": "How badly the model fits the training rows at each step. Lower is better.",
    "Weights": "Each coefficient as training moves it.",
    "Gradient": "How steep the loss is where the run stands. It is zero at the optimum.",
    "S-curve": "How each row's log-odds becomes a probability.",
    "Boundary": "Where the call changes from one class to another, over two features.",
    "Surface": "The loss over two weights, and the path that the run took across it.",
    "Rate": "The share of each group that is in the class, with its interval.",
    "Correlations": "Pearson's: 1 where two numbers rise together in a line, −1 where one falls, 0 for neither.",
    "ROC": "Events caught against false alarms, at every cut-off. AUC is the area under it.",
    "Precision-recall": "How many of the flagged rows are events, against how many of the events are caught.",
    "Gains": "The share of events caught by flagging the rows with the highest probabilities.",
    "Lift": "How many times as common the event is among the flagged rows as among all rows.",
    "Metrics": "Each figure at every cut-off.",
    "Cost": "The mean cost of a row's wrong calls, at every cut-off.",
    "Calibration": (
        "Whether rows given 30% are events 30% of the time. A slope under 1 means that the probabilities are too "
        "extreme; an intercept under 0, that they are too high."
    ),
    "Decision curve": (
        "Net benefit: events caught for each row, less false alarms weighed by the cut-off's odds. "
        "The model helps where its line is the highest."
    ),
    "Residuals": (
        "Observed less expected events, in groups of rows. The Hosmer-Lemeshow test sums such gaps over ten groups: "
        "a small p means that some probabilities are off."
    ),
    "Linearity": "The log-odds observed in ranges of a number. The model assumes that they lie on a straight line.",
    "Influence": (
        "Leverage is how unusual a row's features are. Cook's distance is how far the estimates would move without it."
    ),
}


def meaning(name: str) -> str:
    return MEANINGS.get("interval" if re.fullmatch(r"[\d.]+% interval", name) else name, "")
