"""Sequential comparison of one feature with a known distribution, or with a second sample."""

import math

import numpy as np

from ratecheck.montecarlo._decision import Plan
from ratecheck.montecarlo._goodness._equivalence import EquivalenceTest
from ratecheck.montecarlo._goodness._features import CdfLimits, Feature
from ratecheck.montecarlo._goodness._wealth import (
    CUTS,
    average_wealth,
    compute_atom_wealth,
    compute_cell_wealth,
    count_cells,
)
from ratecheck.montecarlo._replicates import Values


class OneSampleComparison:
    """Tests that U = F(X-) + V·P(X) is uniform, where V is an independent uniform."""

    def __init__(
        self, feature: Feature, cdf_limits: CdfLimits, plan: Plan, rng: np.random.Generator
    ) -> None:
        self.feature, self.compute_cdf_limits, self._rng = feature, cdf_limits, rng
        self._counts = np.zeros((1, CUTS.size - 1))
        self._atoms, self._atom_counts, self._atom_masses = np.empty((3, 0))
        self._excess, self._deficit = EquivalenceTest(plan), EquivalenceTest(plan)
        self.log_wealth, self.is_cleared = 0.0, False

    def update(self, rows: Values) -> None:
        values = self.feature.project(rows)
        lower, upper = self.compute_cdf_limits(values)
        uniforms = lower + self._rng.random(values.size) * (upper - lower)
        self._counts += count_cells(uniforms)
        self.log_wealth = compute_cell_wealth(self._counts)
        if self.feature.is_discrete:
            self._count_atoms(values, upper - lower)
            atom_wealth = compute_atom_wealth(self._atom_counts[None], self._atom_masses)
            self.log_wealth = average_wealth([self.log_wealth, atom_wealth])
        self._excess.update(uniforms)
        self._deficit.update(1 - uniforms)
        self.is_cleared = self._excess.rejected and self._deficit.rejected

    def _count_atoms(self, values: Values, masses: Values) -> None:
        self._atoms, first_indices, indices = np.unique(
            np.r_[self._atoms, values], return_index=True, return_inverse=True
        )
        weights = np.r_[self._atom_counts, np.ones(values.size)]
        self._atom_counts = np.bincount(indices, weights).astype(float)
        # A difference of two cdf values loses any mass below the rounding error.
        self._atom_masses = np.r_[self._atom_masses, np.maximum(masses, 1e-16)][first_indices]


class TwoSampleComparison:
    """Bets on the ranks of both samples among the earlier batches.

    A pass is on the Kolmogorov scale. Where the two cdfs differ by h or more, Hoeffding's lemma
    makes exp(nh(h - 2d)) a supermartingale, for the difference d of the empirical cdfs there.
    """

    def __init__(self, feature: Feature, plan: Plan, rng: np.random.Generator) -> None:
        self.feature, self._plan, self._rng = feature, plan, rng
        self._counts = np.zeros((2, CUTS.size - 1))
        self._samples = np.empty((2, 0))
        self.log_wealth, self.is_cleared = 0.0, False

    def update(self, rows: Values, reference_rows: Values) -> None:
        values = np.sort([self.feature.project(rows), self.feature.project(reference_rows)])
        below, through = (
            np.searchsorted(self._samples[0], values, side)
            + np.searchsorted(self._samples[1], values, side)
            for side in ("left", "right")
        )
        ranks = below + self._rng.random(values.shape) * (through - below + 1)
        self._counts += [count_cells(row) for row in ranks / (self._samples.size + 1)]
        self._samples = np.sort(np.hstack([self._samples, values]), kind="stable")
        self.log_wealth = compute_cell_wealth(self._counts)
        has_power = True
        if self.feature.is_discrete:
            atoms, indices = np.unique(self._samples, return_inverse=True)
            counts = np.array([np.bincount(row, minlength=atoms.size) for row in indices], float)
            self.log_wealth = average_wealth([self.log_wealth, compute_atom_wealth(counts, 1.0)])
            # Outcomes without an order can be compared only if they repeat.
            has_power = atoms.size <= self._samples.shape[1]
        self.is_cleared = self.is_cleared or (has_power and self._is_within_tolerance())

    def compute_cdf_limits(self, points: Values) -> tuple[Values, Values]:
        return compute_empirical_limits(self._samples[1], points)

    def _is_within_tolerance(self) -> bool:
        count, tolerance = self._samples.shape[1], self._plan.tolerance
        max_distance = (tolerance + math.log(self._plan.miss_probability) / (count * tolerance)) / 2
        if max_distance < 0:
            return False
        first, second = (np.searchsorted(row, self._samples, "right") for row in self._samples)
        return bool(np.abs(first - second).max() <= count * max_distance)


def compute_empirical_limits(ordered: Values, points: Values) -> tuple[Values, Values]:
    return (
        np.searchsorted(ordered, points, "left") / ordered.size,
        np.searchsorted(ordered, points, "right") / ordered.size,
    )
