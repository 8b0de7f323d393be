"""A few thousand rows of the design, small enough to stay in the processor's cache.

Block columns are the intercept and the centred number terms, held densely, then one slot for every
code of each category. Indicators are never written out: they are look-ups and counts.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from engine.base.arrays import Floats, Ints

# BLAS has much quicker kernels for small matrices than for a few very long rows, so those are cut up.
FEW_COLUMNS, STRETCH = 36, 256
LOCKED_RESULT = 500


@dataclass(frozen=True, slots=True)
class Shape:
    dense: int
    spans: tuple[slice, ...]
    """The slots of each category."""

    @property
    def width(self) -> int:
        return self.spans[-1].stop if self.spans else self.dense

    def parts(self) -> Iterator[tuple[slice, slice, slice]]:
        """The rows and columns of each part of XᵀWX that is not all zeros, and its place when packed."""
        leading, at = slice(0, self.dense), 0
        for rows, columns in [*((leading, span) for span in (leading, *self.spans)), *combinations(self.spans, 2)]:
            size = (rows.stop - rows.start) * (columns.stop - columns.start)
            yield rows, columns, slice(at, at + size)
            at += size

    def assemble(self, packed: Floats) -> Floats:
        gram = np.zeros((self.width, self.width))
        for rows, columns, place in self.parts():
            part = packed[place].reshape(rows.stop - rows.start, -1)
            gram[rows, columns] = part
            gram[columns, rows] = part.T
        diagonal = np.arange(self.dense, self.width)
        gram[diagonal, diagonal] = gram[0, self.dense :]
        return gram


class Numbers:
    """A block's dense columns: the intercept, then number terms less their centres. Columns by rows."""

    def __init__(self, centred: Floats | None) -> None:
        self._centred = centred
        self.rows = 0 if centred is None else centred.shape[1]

    @property
    def centred(self) -> Floats:
        assert self._centred is not None
        return self._centred

    def scaled(self, by_row: Floats, precision: type) -> Floats:
        """A new array."""
        scaled: Floats = np.multiply(self.centred, by_row, dtype=precision)
        return scaled

    def times(self, coefficients: Floats) -> Floats:
        return coefficients @ self.centred

    def summed(self, by_row: Floats) -> Floats:
        sums: Floats = (
            np.dot(by_row, self.centred.T) if self.centred.flags.c_contiguous else _long_product(by_row, self.centred)
        )
        return sums


class ViewedNumbers(Numbers):
    """Views of the table itself. A gradient needs no copy of them: the centres can be applied to the sums."""

    def __init__(self, runs: list[Floats], centres: Floats, rows: int) -> None:
        super().__init__(None)
        self._centres, self.rows = centres, rows
        ends = np.cumsum([len(run) for run in runs], dtype=int).tolist()
        self._runs = [(run, slice(end - len(run), end)) for run, end in zip(runs, ends, strict=True)]

    @property
    def centred(self) -> Floats:
        if self._centred is None:
            self._centred = self._centred_copy()
        return self._centred

    def _centred_copy(self) -> Floats:
        copy = np.empty((1 + len(self._centres), self.rows))
        copy[0] = 1
        for run, columns in self._runs:
            np.subtract(run, self._centres[columns, None], out=copy[1:][columns])
        return copy

    def scaled(self, by_row: Floats, precision: type) -> Floats:
        if self._centred is not None:
            return super().scaled(by_row, precision)
        copy = self._centred_copy()
        copy *= by_row
        return copy

    def times(self, coefficients: Floats) -> Floats:
        if len(coefficients) > 1:  # a matrix product would copy the views anyway
            return super().times(coefficients)
        slopes = coefficients[:, 1:]
        linear = np.empty((len(coefficients), self.rows))
        linear[:] = coefficients[:, :1] - slopes @ self._centres[:, None]
        for run, columns in self._runs:
            linear += slopes[:, columns] @ run
        return linear

    def summed(self, by_row: Floats) -> Floats:
        if len(by_row) > 1:
            return super().summed(by_row)
        totals = by_row.sum(axis=1, keepdims=True)
        sums = np.concatenate([totals, *(_long_product(by_row, run) for run, _ in self._runs)], axis=1)
        sums[:, 1:] -= totals * self._centres
        return sums


@dataclass
class Block:
    rows: slice | Ints
    numbers: Numbers
    codes: list[Ints]
    shape: Shape
    _indicators: Any = None

    @property
    def dense(self) -> Floats:
        return self.numbers.centred

    def times(self, coefficients: Floats, reproducible: bool = False) -> Floats:
        """Linear predictors, equations by rows. BLAS may round equal rows differently, unless `reproducible`."""
        leading = coefficients[:, : self.shape.dense]
        linear: Floats = np.einsum("kd,dm->km", leading, self.dense) if reproducible else self.numbers.times(leading)
        for codes, span in zip(self.codes, self.shape.spans, strict=True):
            linear += coefficients[:, span].take(codes, axis=1, mode="wrap")
        return linear

    def summed(self, by_row: Floats) -> Floats:
        """For each equation, the sum of the block's rows weighted by `by_row`."""
        leading = self.numbers.summed(by_row)
        if not self.codes:
            return leading
        return np.concatenate([leading, self._sums_by_slot(by_row).T], axis=1)

    def _indicator_matrix(self) -> Any:
        """Slots by rows. SciPy's sparse products let go of the interpreter lock, which NumPy's counting does not."""
        rows, count = len(self.codes[0]), len(self.codes)
        slots = np.empty((rows, count), np.int32)
        for at, (codes, span) in enumerate(zip(self.codes, self.shape.spans, strict=True)):
            np.add(codes, span.start - self.shape.dense, out=slots[:, at])
        return _sparse(_ones(slots.size), slots, self.shape.width - self.shape.dense)

    def _sums_by_slot(self, values: Floats) -> Floats:
        if self._indicators is None:
            self._indicators = self._indicator_matrix()
        sums: Floats = self._indicators @ values.T
        return sums

    def gram(self, weights: Floats, precision: type = np.float64) -> Floats:
        """XᵀWX, packed as `Shape.parts` says."""
        dense = self.shape.dense
        if dense <= FEW_COLUMNS and len(weights) > STRETCH:
            weighted = self.dense * weights
            leading = _in_stretches(weighted, self.dense)
        else:
            root = np.sqrt(weights)
            weighted = self.numbers.scaled(root, precision)
            leading = (weighted @ weighted.T).astype(float, copy=False)
            if self.codes:
                weighted *= root
        if not self.codes:
            return leading.ravel()
        by_slot = self._sums_by_slot(weighted)
        with_numbers = (by_slot[span.start - dense : span.stop - dense].T.ravel() for span in self.shape.spans)
        return np.concatenate([leading.ravel(), *with_numbers, *self._cross_tables(weights)])

    def _cross_tables(self, weights: Floats) -> Iterator[Floats]:
        """Of each category with every later one."""
        sizes = np.array([span.stop - span.start for span in self.shape.spans], np.int32)
        codes = np.array(self.codes, np.int32)
        repeated = np.tile(weights, len(sizes) - 1)
        for at in range(len(sizes) - 1):
            later = sizes[at + 1 :, None]
            cells = later * codes[at]
            cells += codes[at + 1 :]
            cells += sizes[at] * (np.cumsum(later, 0, np.int32) - later)
            yield _sparse(repeated[: cells.size], cells, int(sizes[at] * later.sum())) @ np.ones(len(later))

    def quadratic(self, matrix: Floats) -> Floats:
        """xᵀAx for each row x, where A is symmetric."""
        dense = self.shape.dense
        mixed = matrix[:dense, :dense] @ self.dense
        among_codes = np.zeros(self.dense.shape[1])
        coded = list(zip(self.codes, self.shape.spans, strict=True))
        for codes, span in coded:
            with_numbers = 2 * matrix[:dense, span]
            with_numbers[0] += matrix.diagonal()[span]
            mixed += with_numbers.take(codes, axis=1, mode="wrap")
        for (down, rows), (across, columns) in combinations(coded, 2):
            cells = down * (columns.stop - columns.start)
            cells += across
            among_codes += matrix[rows, columns].take(cells, mode="wrap")
        quadratic: Floats = np.einsum("dm,dm->m", mixed, self.dense) + 2 * among_codes
        return quadratic

    def written_out(self) -> Floats:
        full = np.zeros((self.shape.width, self.dense.shape[1]))
        full[: self.shape.dense] = self.dense
        for codes, span in zip(self.codes, self.shape.spans, strict=True):
            full[span.start + codes, np.arange(len(codes))] = 1
        return full


@lru_cache(maxsize=8)
def _ones(size: int) -> Floats:
    return np.ones(size)


def _sparse(values: Floats, places: Ints, height: int) -> Any:
    """A matrix with one column for each row of `places`, which says where in it the values go."""
    from scipy.sparse import csc_array

    starts = np.arange(0, places.size + 1, places.shape[1], dtype=np.int32)
    return csc_array((values, places.ravel(), starts), (height, len(places)))


def _long_product(first: Floats, second: Floats) -> Floats:
    """first·secondᵀ for long rows. `@` keeps the interpreter lock if its result is small, so it makes several."""
    pieces = LOCKED_RESULT // (len(first) * len(second)) + 1
    whole = first.shape[1] // pieces * pieces
    left, right = (each[:, :whole].reshape(len(each), pieces, -1).transpose(1, 0, 2) for each in (first, second))
    product: Floats = (left @ right.mT).sum(axis=0) + first[:, whole:] @ second[:, whole:].T
    return product


def _in_stretches(first: Floats, second: Floats) -> Floats:
    """first·secondᵀ, which must be symmetric."""
    whole, half = first.shape[1] // STRETCH * STRETCH, len(first) // 8 * 4
    left, right = (each[:, :whole].reshape(len(each), -1, STRETCH).transpose(1, 0, 2) for each in (first, second))
    product: Floats = first[:, whole:] @ second[:, whole:].T
    product[:half, :half] += (left[:, :half] @ right[:, :half].mT).sum(axis=0)
    product[half:] += (left[:, half:] @ right.mT).sum(axis=0)
    product[:half, half:] = product[half:, :half].T
    return product
