"""Writes the sample tables. From the project's root: python resources/samples/make.py"""

import csv
from pathlib import Path
from typing import Any

import numpy as np

Columns = dict[str, Any]


def _yes(chances: Any, random: np.random.Generator) -> Any:
    return np.where(random.random(len(chances)) < chances, "Yes", "No")


def _expit(log_odds: Any) -> Any:
    return 1 / (1 + np.exp(-log_odds))


def heart_disease() -> Columns:
    random = np.random.default_rng(1)
    weight, pressure = random.uniform(40, 110, 1000).round(1), random.uniform(80, 160, 1000).round(1)
    return {"disease": np.where(2 * weight + pressure > 300, "Yes", "No"), "weight": weight, "blood pressure": pressure}


def credit_default(rows: int = 8000) -> Columns:
    random = np.random.default_rng(2)
    housing = random.choice(["mortgage", "own", "rent"], rows, p=[0.45, 0.2, 0.35])
    income = random.lognormal(10.6, 0.4, rows).round(-2)
    balance = random.gamma(3.2, 290, rows).round()
    late = random.poisson(0.2 + balance / 3000)
    risk = (
        -6.4 + 0.0022 * balance - 0.00002 * income + 0.55 * late + 0.6 * (housing == "rent") - 0.5 * (housing == "own")
    )
    return {
        "default": _yes(_expit(risk), random),
        "balance": balance.astype(int),
        "income": income.astype(int),
        "late payments": late,
        "housing": housing,
    }


def factory_defects(rows: int = 3000) -> Columns:
    random = np.random.default_rng(3)
    line, shift = random.choice(["A", "B", "C"], rows), random.choice(["day", "night"], rows, p=[0.65, 0.35])
    heat, speed = random.normal(182, 9, rows).round(1), random.normal(42, 6, rows).round(1)
    wear = random.integers(0, 240, rows)
    risk = (
        -5.5 + 0.11 * (heat - 182) + 0.07 * (speed - 42) + 0.014 * wear + 0.8 * (line == "C") + 0.3 * (shift == "night")
    )
    return {
        "part": [f"P{number:05}" for number in range(1, rows + 1)],
        "date": np.datetime64("2025-01-06") + np.arange(rows) // 25,
        "line": line,
        "shift": shift,
        "oven temperature": heat,
        "belt speed": speed,
        "tool wear": wear,
        "defect": _yes(_expit(risk), random),
    }


def wine() -> Columns:
    from sklearn.datasets import load_wine

    wines = load_wine()
    names = [name.replace("_", " ") for name in wines.feature_names]
    return {"cultivar": wines.target + 1, **dict(zip(names, wines.data.T, strict=True))}


def write_samples(folder: Path) -> None:
    for make in (heart_disease, credit_default, factory_defects, wine):
        columns = make()
        with (folder / f"{make.__name__}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([list(columns), *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    write_samples(Path(__file__).parent)
