"""The oracles' errors on float64 arrays, in log space throughout."""

import numpy as np

from ratecheck.sbm import _floats, stable
from ratecheck.sbm._binomial import compute_log_pmf, compute_log_tails
from ratecheck.sbm._cutoff import compute_cutoff
from ratecheck.sbm._floats import Floats


def compute_rule_error(n1: Floats, n2: Floats, p: Floats, q: Floats, *, prior: bool) -> Floats:
    """The log of the fraction of nodes that the likelihood-ratio rule mislabels."""
    odds = (n1, n2) if prior else (n1, n1)
    missed, kept = compute_log_tails(compute_cutoff(n1 - 1, *odds, p, q), n1 - 1, p)
    refused, admitted = compute_log_tails(compute_cutoff(n1, *odds, p, q), n1, q)
    community, background = -np.log1p(n2 / n1), -np.log1p(n1 / n2)
    wrong = np.logaddexp(community + missed, background + admitted)
    right = np.logaddexp(community + kept, background + refused)
    return np.where(wrong < right, wrong, np.log1p(-np.exp(np.minimum(right, wrong))))


def compute_sharp_error(n1: Floats, n2: Floats, p: Floats, q: Floats) -> Floats:
    """The log of the sharp approximation."""
    L, B = _floats.compute_log_ratios(p, q)
    w, rate = _floats.compute_t_star(p, q) * (L + B), _floats.compute_chernoff_information(p, q)
    k1, k2 = (compute_cutoff(trials, n1, n1, p, q) for trials in (n1 - 1, n1))
    result: Floats = stable.compute_sharp_error(np, n1, n2, k1, k2, L, B, w, rate)
    return result


def compute_testing_error(n0: Floats, p: Floats, q: Floats) -> Floats:
    """The log of the least type I + II error."""
    # Exchanging edges and non-edges changes nothing, and floats are denser near 0 than near 1.
    p, q = np.where(q > 0.5, 1 - q, p), np.where(q > 0.5, 1 - p, q)
    k = compute_cutoff(n0, n0, n0, p, q)
    error = np.array(np.logaddexp(compute_log_tails(k, n0, p)[0], compute_log_tails(k, n0, q)[1]))
    hard = error > -0.05
    error[hard] = np.log1p(-_compute_total_variation(k[hard], n0[hard], p[hard], q[hard]))
    return error


def _compute_total_variation(k: Floats, n: Floats, p: Floats, q: Floats) -> Floats:
    """P_q(X <= k) - P_p(X <= k) for close p and q, as the integral of its derivative from q to
    p."""
    nodes, weights = np.polynomial.legendre.leggauss(6)
    chances = q + np.outer((1 + nodes) / 2, p - q)
    mean_density: Floats = weights / 2 @ np.exp(compute_log_pmf(k, n - 1, chances))
    return n * (p - q) * mean_density
