"""What averaging over a split is predicted to cost in accuracy, so that no fit is silently poor."""

import math
from typing import NamedTuple

import numpy as np

from ratecheck.dlda._prediction import predicted_accuracy
from ratecheck.dlda._weights import Floats, compute_degrees_of_freedom, compute_mean_noise

_NOTABLE_LOSS = 0.02
_SPARE_ROWS = 6  # With fewer, a machine's solution has no finite variance to predict from.


class Split(NamedTuple):
    """The class counts of an averaged fit, and each machine's d'(scatter)⁻¹d in p dimensions."""

    method: str
    correct_bias: bool
    n1: Floats
    n2: Floats
    p: int
    distances: Floats

    def predict_excess_error(self, overstated: float = 1) -> float:
        """The predicted error above the centralized rule's on Gaussian classes, or NaN."""
        if not self.p:
            return 0
        if (self.n1 + self.n2).min() < self.p + _SPARE_ROWS:
            return math.nan
        central, averaged = (
            predicted_accuracy(
                method,
                sizes=np.column_stack([self.n1, self.n2]),
                p=self.p,
                prior=self.n1.sum() / (self.n1 + self.n2).sum(),
                delta=self._estimate_delta() / overstated,
                correct_bias=self.correct_bias,
            )
            for method in ("centralized", self.method)
        )
        return float(central - averaged)

    def _estimate_delta(self) -> float:
        """Each distance has mean (δ² + ps)/(ν − p − 1), where d has covariance sΣ."""
        spare = compute_degrees_of_freedom(self.method, self.n1, self.n2) - self.p - 1
        totals = self.n1.sum(), self.n2.sum()
        noise = compute_mean_noise(*(totals if self.method == "two-round" else (self.n1, self.n2)))
        squared = np.average(spare * self.distances - self.p * noise, weights=spare)
        return math.sqrt(max(squared, 1e-4))

    def format_warning(self) -> str | None:
        """A sentence for the user when the loss is notable or cannot be predicted."""
        rows = (self.n1 + self.n2).min()
        # The loss is of order p/(rows of a class on a machine), so most fits need no prediction.
        if np.minimum(self.n1, self.n2).min() > 50 * self.p:
            return None
        # On data with heavy tails, small machines overstate δ, and so understate the loss.
        loss = max(self.predict_excess_error(), self.predict_excess_error(overstated=2))
        if loss <= _NOTABLE_LOSS:
            return None
        size = "far" if math.isnan(loss) else f"about {100 * loss:.0f} points"
        return (
            f"the smallest machine has {rows:.0f} rows for {self.p} columns, so the {self.method} "
            f"rule may be {size} less accurate than the centralized one; use fewer machines, or "
            "the iterative method"
        )
