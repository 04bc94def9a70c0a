"""The stable forms on float64 arrays: which form serves which entry, and in what order."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ratecheck.sbm import stable
from ratecheck.sbm.stable import SERIES_BELOW

type Floats = NDArray[np.float64]

_BLOCK = 8192


def apply_in_blocks(function: Callable[..., Floats], *arrays: Floats) -> Floats:
    """Apply `function` to runs short enough that its temporaries stay in the processor's cache."""
    arrays = np.broadcast_arrays(*arrays)
    flat, result = [array.ravel() for array in arrays], np.empty(arrays[0].size)
    for start in range(0, result.size, _BLOCK):
        block = slice(start, start + _BLOCK)
        result[block] = function(*(array[block] for array in flat))
    return result.reshape(arrays[0].shape)


def compute_exp_remainder(x: Floats) -> Floats:
    """exp(x) - 1 - x."""
    with np.errstate(over="ignore"):
        return np.where(abs(x) < 1, stable.sum_exp_remainder_series(x, 18), np.expm1(x) - x)


def compute_exact_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The rounded product and its rounding error, by Dekker's splitting."""
    (a_high, a_low), (b_high, b_low), product = _split_mantissa(a), _split_mantissa(b), a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def compute_log_ratios(p: Floats, q: Floats) -> tuple[Floats, Floats]:
    """L = log(p/q) and B = log((1-q)/(1-p)), for q <= p."""
    with np.errstate(over="ignore"):
        L, B = stable.compute_log_ratios(np, p, q)
    if np.isinf(L).any():  # p/q overflows when q is subnormal
        L = np.where(np.isinf(L), np.log(p) - np.log(q), L)
    return L, B


def compute_t_star(p: Floats, q: Floats) -> Floats:
    """The maximiser of I_t."""
    return apply_in_blocks(_compute_block_t_star, p, q)


def compute_chernoff_information(p: Floats, q: Floats) -> Floats:
    """The maximum of I_t."""
    return apply_in_blocks(_compute_block_information, p, q)


def compute_chernoff_divergence(t: Floats, p: Floats, q: Floats) -> Floats:
    """I_t for any real t, with p and q in either order."""
    L, B = compute_log_ratios(np.maximum(p, q), np.minimum(p, q))
    # I_t(p, q) = I_{1-t}(q, p). Start from the nearer of the zeros at t = 0 and t = 1.
    sign = np.where((t > 0.5) == (p > q), -1.0, 1.0)
    t, p, L, B = np.where(t > 0.5, 1 - t, t), np.where(t > 0.5, q, p), sign * L, sign * B
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        shortfall = stable.compute_affinity_complement(compute_exp_remainder, t, p, L, B)
        far = -np.logaddexp(np.log(p) - t * L, np.log1p(-p) + t * B)
        return np.where(abs(shortfall) < 0.5, -np.log1p(-shortfall), far)


def compute_spectrum(n1: Floats, n2: Floats, p: Floats, q: Floats) -> tuple[Floats, Floats, Floats]:
    """Lemma 8's λ₁, λ₂ and Δ²."""
    # Scaling by a power of two is exact, and lifts subnormal probabilities.
    _, exponent = np.frexp(p)
    p, q = np.ldexp(p, -exponent), np.ldexp(q, -exponent)
    (within, within_error), (without, without_error) = (
        compute_exact_product(n1, p),
        compute_exact_product(n2, q),
    )
    x_tilde = (within - without + (within_error - without_error)) / 2
    lambda1, lambda2, gap_squared = stable.compute_spectrum(np, n1, n2, p, q, x_tilde)
    return np.ldexp(lambda1, exponent), np.ldexp(lambda2, exponent), gap_squared


def _split_mantissa(x: Floats) -> tuple[Floats, Floats]:
    """Two floats of 26 bits each whose sum is x."""
    scaled = x * (2**27 + 1)
    high = scaled - (scaled - x)
    return high, x - high


def _compute_tilt(p: Floats, L: Floats, B: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The tilt w, and the entries at which p and q are close enough to need series."""
    w = stable.compute_tilt(np, p, L, B)
    close = np.flatnonzero(w < SERIES_BELOW)
    w[close] = stable.sum_tilt_series(L[close], B[close])
    return w, close


def _compute_block_t_star(p: Floats, q: Floats) -> Floats:
    L, B = compute_log_ratios(p, q)
    return _compute_tilt(p, L, B)[0] / (L + B)


def _compute_block_information(p: Floats, q: Floats) -> Floats:
    L, B = compute_log_ratios(p, q)
    w, close = _compute_tilt(p, L, B)
    result: Floats = stable.compute_information(np, np.expm1, w, L, B)
    series = stable.sum_exp_remainder_series
    result[close] = stable.compute_information(np, series, w[close], L[close], B[close])
    return result
