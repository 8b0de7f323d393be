"""Seeded tables for the benchmarks: correlated features on unlike scales."""

import numpy as np
import pyarrow as pa
import pyarrow.csv

from engine.data.dataset import Column, Dataset, code_type
from engine.data.options import Source

LEVELS = (3, 4, 6, 8, 12, 20, 35, 60)


def make_table(rows, numbers, levels=(), classes=2, event_rate=0.3, by_target=False, seed=0):
    random = np.random.default_rng(seed)
    values = random.standard_normal((numbers, rows))
    for at in range(1, numbers):
        values[at] = 0.6 * values[at - 1] + 0.8 * values[at]
    linear = random.normal(0, 1.2 / np.sqrt(numbers), (classes - 1, numbers)) @ values
    values *= 10.0 ** random.uniform(-2, 4, (numbers, 1))
    values += values.std(axis=1, keepdims=True) * random.uniform(-3, 3, (numbers, 1))
    codes = []
    for count in levels:
        shares = 1 / np.arange(3, count + 3)
        codes.append(random.choice(count, rows, p=shares / shares.sum()).astype(code_type(count)))
        linear += random.normal(0, 0.3, (classes - 1, count))[:, codes[-1]]
    if classes == 2:
        linear += np.log(event_rate / (1 - event_rate))
    target = (np.vstack([np.zeros(rows), linear]) + random.gumbel(size=(classes, rows))).argmax(axis=0).astype(np.int8)
    if by_target:
        order = np.argsort(target, kind="stable")
        values, target, codes = values.take(order, axis=1), target[order], [column[order] for column in codes]
    columns = [Column(f"x{at}", "number", column) for at, column in enumerate(values)]
    for at, (column, count) in enumerate(zip(codes, levels, strict=True)):
        columns.append(
            Column(
                f"c{at}",
                "category",
                column,
                tuple(f"L{level:0{len(str(count))}}" for level in range(count)),
            )
        )
    labels = ("no", "yes") if classes == 2 else tuple(f"class {at:02}" for at in range(classes))
    columns.append(Column("y", "category", target, labels))
    for column in columns:
        _ = column.missing, column.extent  # as the reader leaves them
    return Dataset(Source("benchmark"), tuple(columns), np.arange(rows) + 2)


def write_csv(table, path):
    def cells(column):
        if column.is_coded:
            return pa.array(column.levels).take(column.values)
        return np.round(column.values, int(6 - np.log10(column.values[:1000].std())))

    arrays = pa.table({column.name: cells(column) for column in table.columns})
    pyarrow.csv.write_csv(arrays, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path


def mixed_csv(folder, rows):
    """Ten numbers and eight categories: about 120 MB a million rows. Written once, and shared by the sections."""
    path = folder / f"mixed {rows}.csv"
    return path if path.exists() else write_csv(make_table(rows, 10, LEVELS), path)
