"""Test martingales against "these values are uniform" and "these two samples are alike".

Values in [0, 1] are counted in fixed cells. A bet is a density r against the uniform distribution,
and its wealth Π r(Uᵢ) is a martingale. For two samples it is Π a(Uᵢ)(2 - a(Vᵢ)), a = 2r/(1 + r),
whose factors have mean μ(2 - μ) ≤ 1 whenever Uᵢ and Vᵢ are independent with one distribution. An
average of bets ever reaches 1/alpha with probability at most alpha (Ville 1939).

`counts` has one row for each sample, and each function returns a logarithm.
"""

import functools
import math

import numpy as np
lazy from scipy import special

from ratecheck.montecarlo._replicates import Values

_TAIL_INDICES = np.arange(2, 61)
_TAIL_MASSES = 2.0 ** (-_TAIL_INDICES / 2)
CUTS = np.unique(np.r_[np.arange(257) / 256, _TAIL_MASSES, 1 - _TAIL_MASSES])
_WIDTHS = np.diff(CUTS)
_MIDPOINTS = CUTS[:-1] + _WIDTHS / 2
_PARTITION_STARTS = [np.searchsorted(CUTS, np.arange(size) / size) for size in (4, 16, 64, 256)]
_CONCENTRATIONS: Values = np.exp2(np.arange(1.0, 23))[:, None]
_MIN_EXPONENT = -700  # Subnormal numbers are slow.
_ODDS_EXPONENTS = [-10, -2, -1, -1 / 2, -1 / 4, -1 / 8, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16]
LOG_ODDS_RATIOS = math.log(2) * np.array(_ODDS_EXPONENTS)


def count_cells(uniforms: Values) -> Values:
    indices = np.searchsorted(CUTS[1:-1], uniforms, side="right")
    return np.bincount(indices, minlength=_WIDTHS.size).astype(float)


def average_wealth(log_wealth: Values | list[float], weights: Values | None = None) -> float:
    # scipy.special.logsumexp costs more than the rest of an update.
    logarithms = np.ravel(log_wealth)
    largest = float(logarithms.max())
    wealth = np.exp(np.maximum(logarithms - largest, _MIN_EXPONENT))
    average = wealth.sum() / wealth.size if weights is None else wealth @ weights
    return largest + math.log(average)


def compute_cell_wealth(counts: Values) -> float:
    """The average of three families of bets: smooth, on a tail, and on a partition."""
    smooth = np.matvec(_build_smooth_bets(len(counts)), counts).sum(axis=0)
    membership, inside, outside, weights = _build_tail_bets(len(counts))
    tail_counts = (counts @ membership)[..., None]
    tails = (tail_counts * inside + (counts[0].sum() - tail_counts) * outside).sum(axis=0)
    partitions = [
        compute_atom_wealth(np.add.reduceat(counts, starts, axis=1), 1 / starts.size)
        for starts in _PARTITION_STARTS
    ]
    return average_wealth(
        [average_wealth(smooth), average_wealth(tails, weights), average_wealth(partitions)]
    )


def compute_atom_wealth(counts: Values, masses: Values | float) -> float:
    """Bets on each atom: r·masses is Dirichlet(c·masses), or for two samples a/2 is Beta(c, c)."""
    if len(counts) == 2:
        shapes = _CONCENTRATIONS / 4
        return average_wealth(
            _sum_log_rising_ratios(shapes, counts)
            - _sum_log_rising_ratios(2 * shapes, counts.sum(axis=0))
        )
    if isinstance(masses, float):
        numerator = _sum_log_rising_ratios(_CONCENTRATIONS * masses, counts)
    else:
        is_repeated = counts[0] > 1
        shapes = _CONCENTRATIONS * masses[is_repeated]
        numerator = _compute_log_rising_ratio(shapes, counts[:, is_repeated]).sum(axis=1)
    denominator = _compute_log_rising_ratio(_CONCENTRATIONS[:, 0], counts.sum())
    return average_wealth(numerator - denominator)


def compute_tail_densities(masses: Values, log_odds_ratios: Values) -> tuple[Values, Values]:
    """log r inside and outside each tail (rows) when its odds are multiplied (columns)."""
    outside = -np.log1p(np.outer(masses, np.expm1(log_odds_ratios)))
    return outside + log_odds_ratios, outside


def _compute_log_rising_ratio(shape: Values, count: Values | float) -> Values:
    """log of shape(shape + 1)...(shape + count - 1)/shape^count, which is 0 for a count of 1."""
    return np.asarray(
        special.gammaln(shape + count) - special.gammaln(shape) - count * np.log(shape)
    )


def _sum_log_rising_ratios(shapes: Values, counts: Values) -> Values:
    distinct, multiplicities = np.unique(counts, return_counts=True)
    return _compute_log_rising_ratio(shapes, distinct) @ multiplicities


def _convert_to_payoffs(log_densities: Values, sample_count: int) -> Values:
    if sample_count == 1:
        return log_densities[None]
    return np.asarray(math.log(2) + special.log_expit([log_densities, -log_densities]))


@functools.cache
def _build_smooth_bets(sample_count: int) -> Values:
    """r ∝ exp(asinh(θh)), for Hermite polynomials h of the normal score and for cosines."""
    degrees = np.arange(1, 5)[:, None]
    hermite = special.eval_hermitenorm(degrees, special.ndtri(_MIDPOINTS))
    basis = np.r_[
        hermite / np.sqrt(special.factorial(degrees)),
        math.sqrt(2) * np.cos(np.pi * degrees * _MIDPOINTS),
    ]
    scales = 2.0 ** (-np.arange(20) / 2)
    scores = np.arcsinh(np.kron(np.r_[scales, -scales][:, None], basis))
    return _convert_to_payoffs(scores - np.log(np.exp(scores) @ _WIDTHS)[:, None], sample_count)


@functools.cache
def _build_tail_bets(sample_count: int) -> tuple[Values, Values, Values, Values]:
    """The cells of the left tails, the right tails and both; their payoffs; the prior weights."""
    left, right = _MIDPOINTS[:, None] < _TAIL_MASSES, _MIDPOINTS[:, None] > 1 - _TAIL_MASSES
    membership = np.c_[left, right, left | right].astype(float)
    inside, outside = compute_tail_densities(_WIDTHS @ membership, LOG_ODDS_RATIOS)
    weights = np.tile(1 / _TAIL_INDICES, 3).repeat(LOG_ODDS_RATIOS.size)
    return (
        membership,
        _convert_to_payoffs(inside, sample_count),
        _convert_to_payoffs(outside, sample_count),
        weights / weights.sum(),
    )
