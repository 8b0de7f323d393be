"""A few thousand rows of the design, small enough to stay in the processor's cache.

Block columns are the intercept and the centred number terms, held densely, then one slot for every
code of each category. Indicators are never written out: they are look-ups and counts.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.base.arrays import Floats, Ints


@dataclass(frozen=True, slots=True)
class Shape:
    dense: int
    spans: tuple[slice, ...]
    """The slots of each category."""

    @property
    def width(self) -> int:
        return self.spans[-1].stop if self.spans else self.dense

    def assemble(self, packed: Floats) -> Floats:
        """The symmetric matrix that `Block.gram` packs."""
        dense, gram = self.dense, np.zeros((self.width, self.width))
        gram[:dense, :dense] = packed[: dense * dense].reshape(dense, dense)
        at = dense * dense
        slots = [(slice(0, dense), span) for span in self.spans] + list(combinations(self.spans, 2))
        for rows, columns in slots:
            part = gram[rows, columns]
            part[:] = packed[at : at + part.size].reshape(part.shape)
            gram[columns, rows] = part.T
            at += part.size
        diagonal = np.arange(dense, self.width)
        gram[diagonal, diagonal] = gram[0, dense:]
        return gram


@dataclass(frozen=True, slots=True)
class Block:
    rows: slice | Ints
    dense: Floats
    """Columns by rows."""
    codes: list[Ints]
    shape: Shape

    def times(self, coefficients: Floats, reproducible: bool = False) -> Floats:
        """Linear predictors, equations by rows. BLAS may round equal rows differently, unless `reproducible`."""
        leading = coefficients[:, : self.shape.dense]
        linear: Floats = np.einsum("kd,dm->km", leading, self.dense) if reproducible else leading @ self.dense
        for codes, span in zip(self.codes, self.shape.spans, strict=True):
            linear += coefficients[:, span].take(codes, axis=1, mode="wrap")
        return linear

    def summed(self, by_row: Floats) -> Floats:
        """For each equation, the sum of the block's rows weighted by `by_row`."""
        leading: Floats = by_row @ self.dense.T
        if not self.codes:
            return leading
        sums = np.empty((len(by_row), self.shape.width))
        sums[:, : self.shape.dense] = leading
        for codes, span in zip(self.codes, self.shape.spans, strict=True):
            for equation, values in enumerate(by_row):
                sums[equation, span] = np.bincount(codes, values, span.stop - span.start)
        return sums

    def gram(self, weights: Floats) -> Floats:
        """XᵀWX, packed without its structural zeros."""
        root = np.sqrt(weights)
        scaled = self.dense * root
        parts: list[np.ndarray] = [(scaled @ scaled.T).ravel()]
        if not self.codes:
            return parts[0]
        scaled *= root
        sizes = [span.stop - span.start for span in self.shape.spans]
        for codes, size in zip(self.codes, sizes, strict=True):
            parts += [np.bincount(codes, column, size) for column in scaled]
        for (first, first_size), (second, second_size) in combinations(zip(self.codes, sizes, strict=True), 2):
            parts.append(np.bincount(first * second_size + second, weights, first_size * second_size))
        return np.concatenate(parts)

    def quadratic(self, matrix: Floats) -> Floats:
        """xᵀAx for each row x, where A is symmetric."""
        dense = self.shape.dense
        mixed = matrix[:dense, :dense] @ self.dense
        among_codes = np.zeros(self.dense.shape[1])
        coded = list(zip(self.codes, self.shape.spans, strict=True))
        for codes, span in coded:
            mixed += (2 * matrix[:dense, span]).take(codes, axis=1, mode="wrap")
            among_codes += matrix.diagonal()[span][codes]
        for (first, first_span), (second, second_span) in combinations(coded, 2):
            among_codes += 2 * matrix[first_span, second_span][first, second]
        quadratic: Floats = np.einsum("dm,dm->m", mixed, self.dense) + among_codes
        return quadratic

    def written_out(self) -> Floats:
        full = np.zeros((self.shape.width, self.dense.shape[1]))
        full[: self.shape.dense] = self.dense
        for codes, span in zip(self.codes, self.shape.spans, strict=True):
            full[span.start + codes, np.arange(len(codes))] = 1
        return full
