"""Made-up tables for the window's tests."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf


def clinic(rows=600, seed=0):
    random = np.random.default_rng(seed)
    age, dose = random.integers(25, 85, rows), random.uniform(0.1, 3, rows).round(2)
    ward = random.choice(["East", "North", "West"], rows)
    risk = -5 + 0.05 * age + 0.8 * dose + 0.9 * (ward == "West")
    severity = 0.04 * age + random.logistic(size=rows)
    return pd.DataFrame(
        {
            "patient id": np.arange(1, rows + 1),
            "age": age,
            "dose": dose,
            "ward": ward,
            "weight": np.where(random.random(rows) < 0.15, np.nan, random.normal(75, 12, rows).round(1)),
            "visits": random.integers(1, 5, rows),
            "seen": np.datetime64("2024-01-01") + np.arange(rows) // 2,
            "grade": np.select([severity < 1.4, severity < 3], ["mild", "moderate"], "grave"),
            "relapse": np.where(random.random(rows) < 1 / (1 + np.exp(-risk)), "Yes", "No"),
        }
    )


def write(frame, path, **options):
    frame.to_csv(path, index=False, **options)
    return path


def oracle(formula, frame=None):
    frame = clinic() if frame is None else frame
    return smf.logit(f"y ~ {formula}", frame.assign(y=1 * (frame.relapse == "Yes"))).fit(disp=False)
