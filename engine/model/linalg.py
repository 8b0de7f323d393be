"""Small symmetric matrices. NumPy's routines let go of the interpreter lock, which SciPy's do not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.progress import report

# The share of a term's sum of squares that the terms before it leave unexplained.
CLEARLY_INDEPENDENT = 1e-7
ROUNDING = 1e-14
# A long sum of one repeated value rounds the same way each time, and can leave this much of nothing.
DOUBTFUL = 1e-11
DIRECT_SIZE = 96


def unit_diagonal(matrix: Floats) -> tuple[Floats, Floats]:
    """The matrix scaled to a diagonal of ones, and the scales. A zero diagonal stays zero."""
    diagonal = matrix.diagonal()
    scales = 1 / np.sqrt(np.where(diagonal > 1e-300, diagonal, 1.0))
    return matrix * scales * scales[:, None], scales


def inverse_root(matrix: Floats) -> Floats:
    """The lower triangular R with R·matrix·Rᵀ = I. Raises LinAlgError unless it is positive definite."""
    size = len(matrix)
    if size <= DIRECT_SIZE:
        return np.linalg.inv(np.linalg.cholesky(matrix))
    # By halves, the work is all matrix products: several times quicker than a general inverse.
    report()
    half, root = size // 2, np.zeros((size, size))
    top = root[:half, :half] = inverse_root(matrix[:half, :half])
    corner = matrix[half:, :half] @ top.T
    bottom = root[half:, half:] = inverse_root(matrix[half:, half:] - corner @ corner.T)
    root[half:, :half] = -bottom @ (corner @ top)
    return root


@dataclass(frozen=True)
class Curvature:
    """A factorised information matrix."""

    root: Floats
    is_exact: bool
    """False if the matrix was singular to rounding, and had to be damped."""
    scales: Floats | None = None
    """The inverse roots of the matrix's diagonal."""

    @staticmethod
    def of(information: Floats) -> "Curvature":
        scaled, scales = unit_diagonal(information if np.isfinite(information).all() else np.nan_to_num(information))
        for damping in (0.0, 1e-12, 1e-8, 1e-4, 1.0):
            try:
                damped = scaled + damping * np.eye(len(scaled)) if damping else scaled
                return Curvature(inverse_root(damped) * scales, damping == 0, scales)
            except np.linalg.LinAlgError:
                continue
        return Curvature(np.diag(scales), False)

    def solve(self, vector: Floats) -> Floats:
        return self.root.T @ (self.root @ vector)

    @cached_property
    def inverse(self) -> Floats:
        return self.root.T @ self.root

    @property
    def inflation(self) -> Floats:
        """How many times each parameter's variance exceeds what it would be if all the others were known."""
        assert self.scales is not None
        inflation: Floats = np.einsum("ij,ij->j", self.root, self.root) / np.square(self.scales)
        return inflation

    @property
    def log_determinant(self) -> float:
        return float(-2 * np.log(self.root.diagonal()).sum()) if self.is_exact else -np.inf


@dataclass(frozen=True)
class Rank:
    kept: Ints
    dependent: dict[int, Floats]
    """For each term left out, the combination of terms that is zero on every row."""
    weakest: float
    """The least unexplained share among the terms kept."""


def is_clearly_independent(gram: Floats) -> bool:
    try:
        return bool(np.linalg.cholesky(unit_diagonal(gram)[0]).diagonal().min() ** 2 > CLEARLY_INDEPENDENT)
    except np.linalg.LinAlgError:
        return False


def rank_in_order(gram: Floats, measure: Callable[[Floats], float] | None = None) -> Rank:
    """Keep each term unless those before it explain it fully, as R does.

    In doubt, `measure` gives a combination's sum of squares from the rows themselves.
    """
    size = len(gram)
    if is_clearly_independent(gram):
        return Rank(np.arange(size), {}, 1.0)
    scaled, scales = unit_diagonal(gram)
    root = np.zeros((size, size))
    kept: list[int] = []
    dependent: dict[int, Floats] = {}
    weakest = 1.0
    for term in range(size):
        report()
        known = root[: len(kept), :term]
        projection = known @ scaled[term, :term]
        residual = np.zeros(size)
        residual[:term], residual[term] = -projection @ known, 1
        share = scaled[term, term] - projection @ projection
        # Rounding in the matrix grows with the size of the combination that it takes.
        bulk = np.abs(residual).sum() ** 2
        if measure and ROUNDING * bulk < share < DOUBTFUL * bulk:
            share = measure(residual * scales)
        if share <= ROUNDING * bulk:
            dependent[term] = np.where(np.abs(residual) > 1e-6, residual, 0) * scales
        else:
            root[len(kept)] = residual / np.sqrt(share)
            kept.append(term)
            weakest = min(weakest, share)
    return Rank(np.array(kept, np.intp), dependent, weakest)


def null_space(gram: Floats) -> Floats:
    """Rows that span the directions in which the matrix is zero."""
    directions = np.array(list(rank_in_order(gram).dependent.values())).reshape(-1, len(gram))
    directions /= np.abs(directions).max(axis=1, keepdims=True, initial=0)
    return directions
