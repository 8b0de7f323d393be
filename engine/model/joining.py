"""Joining categories of few levels into one, whose levels are their combinations.

A pass costs one look-up for each category and one cross-table for each pair, however few their levels.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from engine.base.arrays import Ints
from engine.model.block import Shape

# Two of them still have a cross-table that is no larger than a block.
MOST_COMBINATIONS = 126


def joined(codes: Sequence[Ints], shape: Shape) -> tuple[tuple[Ints, ...], Shape, Any] | None:
    """The new codes and shape, and a sparse matrix that says which old block columns each new one holds."""
    lows = [int(column.min()) for column in codes]
    sizes = [span.stop - span.start - 1 - low for span, low in zip(shape.spans, lows, strict=True)]
    groups: list[list[int]] = [[]]
    for at in np.argsort(sizes, kind="stable").tolist():
        if groups[-1] and math.prod(sizes[member] for member in groups[-1]) * sizes[at] > MOST_COMBINATIONS:
            groups.append([])
        groups[-1].append(at)
    if len(groups) >= len(codes):
        return None
    from scipy.sparse import csr_array

    old, new, edges, combined = [np.arange(shape.dense)], [np.arange(shape.dense)], [shape.dense], []
    for first, *others in groups:
        code = codes[first] - lows[first] if lows[first] else codes[first]
        for at in others:
            code = (code * sizes[at] + (codes[at] - lows[at])).astype(np.int8, copy=False)
        combined.append(code)
        members = [first, *others]
        levels = np.indices([sizes[at] for at in members]).reshape(len(members), -1)
        old += [shape.spans[at].start + 1 + lows[at] + own for at, own in zip(members, levels, strict=True)]
        new += [edges[-1] + 1 + np.arange(levels.shape[1])] * len(members)
        edges.append(edges[-1] + 1 + levels.shape[1])
    places = np.concatenate(old), np.concatenate(new)
    holds = csr_array((np.ones(len(places[0])), places), (shape.width, edges[-1]))
    return tuple(combined), Shape(shape.dense, tuple(slice(*pair) for pair in pairwise(edges))), holds
