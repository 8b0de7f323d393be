"""From a file to odds ratios, as one process."""

import json

import numpy as np
import pandas as pd

from engine.data.reading import read_table
from tests.benchmarks.tables import mixed_csv
from tests.benchmarks.timing import best_time, row, run_process

PEER = """
import json, sys
import glum, pandas as pd
frame = pd.read_csv(sys.argv[1], dtype={name: "category" for name in [*(f"c{at}" for at in range(8)), "y"]})
target = frame.pop("y") == "yes"
model = glum.GeneralizedLinearRegressor(family="binomial", alpha=0, drop_first=True, gradient_tol=1e-6)
model.fit(frame, target)
print(json.dumps(model.coef_.tolist()))
"""


def ours(path, *options):
    return run_process("main.py", "fit", path, "--target", "y", "--json", *options)


def run(folder):
    path = mixed_csv(folder, 1_000_000)
    reading, bare = (
        best_time(lambda: read_table(path, with_digest=False), 5)[0],
        best_time(lambda: pd.read_csv(path), 5)[0],
    )
    row(
        f"Reading and typing {path.stat().st_size / 1e6:.0f} MB",
        f"{reading / bare:.2f}× the time",
        f"{reading:.2f} s against pandas {pd.__version__} read_csv {bare:.2f} s",
    )

    seconds, peak, output = min(ours(path, "--validation", "none") for _ in range(3))
    their_seconds, their_peak, theirs = min(run_process("-c", PEER, path) for _ in range(3))
    slopes = json.loads(output)["coefficients"][1:]
    assert (
        np.max(
            [abs(other - each["estimate"]) / each["se"] for each, other in zip(slopes, json.loads(theirs), strict=True)]
        )
        < 0.05
    )
    row(
        "File to odds ratios",
        f"{their_seconds / seconds:.1f}× faster",
        f"{seconds:.2f} s against pandas and glum {their_seconds:.2f} s",
    )
    row(
        "  its peak memory",
        f"{peak / their_peak:.2f}× as much",
        f"{peak / 1e6:.0f} MB against {their_peak / 1e6:.0f} MB",
    )
    validated, validated_peak, _ = min(ours(path) for _ in range(2))
    row(
        "  with five folds, which the script does not run",
        f"{their_seconds / validated:.1f}× faster",
        f"{validated:.2f} s",
    )

    large = mixed_csv(folder, 10_000_000)
    large_seconds, large_peak, _ = ours(large)
    row(
        "Ten million rows against one, with five folds: time",
        f"{large_seconds / validated:.1f}×",
        f"{large_seconds:.1f} s",
    )
    row(
        "  peak memory",
        f"{large_peak / validated_peak:.1f}×",
        f"{large_peak / 1e6:.0f} MB, {large_peak / large.stat().st_size:.1f}× the file",
    )
    large.unlink()
