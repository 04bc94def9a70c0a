"""Describe where a sample differs most from its reference. No verdict depends on this."""

import numpy as np
lazy from scipy import special

from ratecheck.montecarlo._goodness._comparisons import compute_empirical_limits
from ratecheck.montecarlo._goodness._features import CdfLimits, Feature
from ratecheck.montecarlo._goodness._wealth import CUTS
from ratecheck.montecarlo._replicates import Values


def compute_kolmogorov_distance(ordered: Values, cdf_limits: CdfLimits) -> float:
    points = np.unique(ordered)
    differences = np.subtract(compute_empirical_limits(ordered, points), cdf_limits(points))
    return float(np.abs(differences).max())


def describe_discrepancy(ordered: Values, feature: Feature, cdf_limits: CdfLimits) -> str:
    """The interval or outcome whose frequency has the largest divergence from expected."""
    if feature.decode is None:
        points = np.unique(ordered[(CUTS * (ordered.size - 1)).astype(int)])
    else:
        points = np.unique(ordered)
    # Boundary 2k + 1 is just below points[k], and boundary 2k + 2 just above it.
    observed, expected = (
        np.r_[0, np.column_stack(limits).ravel(), 1]
        for limits in (compute_empirical_limits(ordered, points), cdf_limits(points))
    )
    if feature.decode is None:
        starts, stops = np.triu_indices(observed.size, 1)
    else:
        starts = np.arange(1, observed.size - 1, 2)
        stops = starts + 1
        if feature.cdf_limits:
            # A mapping's outcomes are in order of probability, so a tail is its rarest outcomes.
            starts = np.r_[starts, stops]
            stops = np.r_[stops, np.full(stops.size, observed.size - 1)]
    frequencies, masses = (np.clip(cdf[stops] - cdf[starts], 0, 1) for cdf in (observed, expected))
    if feature.cdf_limits:
        scores = _compute_divergence(frequencies, masses)
    else:
        pooled = (frequencies + masses) / 2
        scores = _compute_divergence(frequencies, pooled) + _compute_divergence(masses, pooled)
    is_point = (starts % 2 == 1) & (stops == starts + 1)
    is_tail = (starts == 0) | (stops == observed.size - 1)
    # Any value of a continuous sample occurs once. Simple events are preferred at a similar score.
    scores[is_point & (frequencies * ordered.size < 1.5) & (frequencies > masses)] = 0
    best = (scores * np.where(is_point, 2, np.where(is_tail, 1.2, 1))).argmax()
    event = _format_event(feature, points, int(starts[best]), int(stops[best]))
    frequency, mass = frequencies[best], masses[best]
    if mass > 0.5 and not is_point[best]:
        event, frequency, mass = f"the complement of {event}", 1 - frequency, 1 - mass
    return f"{event} has frequency {frequency:.3g}, against {mass:.3g} in the reference"


def _compute_divergence(frequencies: Values, masses: Values) -> Values:
    """The Kullback-Leibler divergence between Bernoulli distributions."""
    masses = masses.clip(1e-15, 1 - 1e-15)
    return np.asarray(
        special.rel_entr(frequencies, masses) + special.rel_entr(1 - frequencies, 1 - masses)
    )


def _format_event(feature: Feature, points: Values, start: int, stop: int) -> str:
    def format_boundary(boundary: int) -> str:
        point = points[(boundary - 1) // 2]
        if feature.decode:
            return f"{feature.decode(point)!r:.80}"
        return f"{point:z.0f}" if point.is_integer() and abs(point) < 1e15 else f"{point:.6g}"

    if start % 2 and stop == start + 1:
        return f"{feature.name} = {format_boundary(start)}"
    if feature.decode:
        return f"the set of outcomes after {format_boundary(start)}, by decreasing probability,"
    lower = f"{format_boundary(start)} {'≤' if start % 2 else '<'} " if start else ""
    if stop > 2 * points.size:
        return lower + feature.name
    return f"{lower}{feature.name} {'<' if stop % 2 else '≤'} {format_boundary(stop)}"
