"""Solving with a scatter matrix whose columns may be constant, collinear or on any scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ratecheck.dlda._weights import Floats
from ratecheck.errors import InputError

# A variance this far below the columns' own is lost in the rounding of the scatter matrix.
_MIN_VARIANCE = 1e-12
# Cholesky pivots overstate the least eigenvalue, so they are trusted only this far above it.
_PIVOT_MARGIN = 1e6


@dataclass(frozen=True)
class Columns:
    """The features' names, and the relative rounding error of their values."""

    names: Sequence[object]
    resolution: float


class Scaling:
    """Units in which each column has unit scatter, and what counts as rounding noise in them."""

    def __init__(self, diagonal: Floats, means: Floats, rows: float, columns: Columns) -> None:
        self.rows, self.columns = rows, columns
        rounding = columns.resolution * np.abs(means).max(axis=0)
        spread = np.sqrt(np.maximum(diagonal, 0))
        self.constant = spread <= rounding * rows**0.5
        self.separating = self.constant & (np.abs(means[1] - means[0]) > rounding)
        # A constant column gets the factor 0, and so drops out of everything that follows.
        self.factors = 1 / np.where(self.constant, np.inf, spread)
        self.noise = rows * (rounding * self.factors) ** 2 + _MIN_VARIANCE

    @property
    def varying_count(self) -> int:
        """The number of columns that are not constant."""
        return len(self.constant) - int(np.count_nonzero(self.constant))

    def check_constant_columns(self, where: str) -> None:
        """Refuse a column whose weight would be infinite."""
        if self.separating.any():
            name = self.columns.names[int(self.separating.argmax())]
            raise InputError(
                f"column {name!r} has no within-class variance {where}, yet differs between the "
                "classes, so its weight would be infinite; leave it out"
            )

    def check_separation(self, direction: Floats, gap: Floats, where: str) -> None:
        """Refuse a scaled `gap` between the means along a `direction` that has no scatter."""
        if self.rows * (direction @ gap) ** 2 > direction**2 @ self.noise:
            size = np.abs(direction)
            names = [
                repr(self.columns.names[int(j)]) for j in np.flatnonzero(size > size.max() / 100)
            ]
            listed = ", ".join(names[:6]) + (", ..." if len(names) > 6 else "")
            raise InputError(
                f"a combination of columns {listed} has no within-class variance {where}, yet "
                "differs between the classes, so its weight would be infinite; leave one out"
            )


class Inverse:
    """The pseudo-inverse of a scatter matrix, of least norm once the columns are standardised."""

    def __init__(self, scatter: Floats, scaling: Scaling) -> None:
        self.scaling = scaling
        correlation = scatter * scaling.factors
        correlation *= scaling.factors[:, None]
        constant = np.flatnonzero(scaling.constant)
        correlation[constant, constant] = 1
        self.null_space = np.empty((len(scatter), 0))
        self._factor, failed = lapack.dpotrf(correlation.T, clean=False)
        if failed or self._factor.diagonal().min() ** 2 < _PIVOT_MARGIN * scaling.noise.max():
            variances, axes = np.linalg.eigh(correlation)
            self.null_space = axes[:, variances <= scaling.noise @ axes**2]
            filled = correlation + self.null_space @ self.null_space.T
            self._factor, _ = lapack.dpotrf(filled.T, clean=False)

    def solve_regularised(self, vector: Floats) -> Floats:
        """Solve as though each direction that has no scatter had as much as a column."""
        solution: Floats = lapack.dpotrs(self._factor, self.scaling.factors * vector)[0]
        return self.scaling.factors * solution

    def solve(self, gap: Floats, where: str) -> Floats:
        """(scatter)⁺·gap for the `gap` between the class means, which must lie in its range."""
        self.scaling.check_constant_columns(where)
        scaled = self.scaling.factors * gap
        if self.null_space.size:
            outside = self.null_space @ (scaled @ self.null_space)
            self.scaling.check_separation(outside, scaled, where)
        return self.solve_regularised(gap)

    def find_redundant_columns(self) -> list[int]:
        """The columns that are constant, or are linear combinations of earlier ones."""
        found: list[int] = np.flatnonzero(self.scaling.constant).tolist()
        if self.null_space.size:
            basis = self.null_space.copy()
            for column in reversed(range(len(basis))):
                if (length := np.linalg.norm(basis[column])) > 1e-5:
                    found.append(column)
                    unit = basis[column] / length
                    basis[:column] -= np.outer(basis[:column] @ unit, unit)
        return sorted(found)
