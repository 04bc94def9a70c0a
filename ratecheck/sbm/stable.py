"""The theory rearranged so that float64 keeps its digits.

Every form is plain arithmetic over a namespace `m`, which is NumPy for floats and SymPy when the
claims in proofs_checks/sbm prove that it equals the printed formula. Throughout, L = log(p/q),
B = log((1-q)/(1-p)), θ = B/(L+B), and the tilt is w = t*(L+B) = logit p - logit θ.
"""

from math import factorial
from typing import Any

type Value = Any
"""A float64 array or a SymPy expression."""

SERIES_BELOW = 1 / 32
"""A tilt below this takes the series. Above it, cancellation costs about two digits."""


def compute_log_ratios(m: Any, p: Value, q: Value) -> tuple[Value, Value]:
    """L and B from the difference p - q, which is exact when p and q are close."""
    gap = p - q
    return m.log1p(gap / q), m.log1p(gap / (1 - p))


def compute_tilt(m: Any, p: Value, L: Value, B: Value) -> Value:
    """w = log(pL / ((1-p)B)), dividing first so that nothing underflows."""
    return m.log(p / B * (L / (1 - p)))


def sum_tilt_series(L: Value, B: Value) -> Value:
    """w = (L+B)/2 + h(B) - h(L) for small L + B, where h(x) = log(sinh(x/2) / (x/2))."""
    return (L + B) / 2 + sum_log_sinhc_series(B) - sum_log_sinhc_series(L)


def sum_log_sinhc_series(x: Value) -> Value:
    """log(sinh(x/2) / (x/2)) to its term in x⁶."""
    square = x * x
    return square / 24 * (1 - square / 120 * (1 - square / 63))


def sum_exp_remainder_series(x: Value, degree: int = 7) -> Value:
    """exp(x) - 1 - x to its term of the given degree."""
    total = 1
    for power in range(degree - 1, 1, -1):
        total = total * x + factorial(degree) // factorial(power)
    return total * x / factorial(degree) * x


def compute_information(m: Any, remainder: Any, w: Value, L: Value, B: Value) -> Value:
    """I_t*, which is the cumulant function of Bernoulli(θ) at the tilt w."""
    return compute_cumulant(m, remainder, w, B / (L + B), L / (L + B))


def compute_cumulant(m: Any, remainder: Any, w: Value, theta: Value, rest: Value) -> Value:
    """log E exp(w(X - θ)) for X ~ Bernoulli(θ), where rest = 1 - θ.

    `remainder` is exp(x) - 1 - x, so both terms are positive. Their linear parts cancel, so `expm1`
    will also do.
    """
    return m.log1p(rest * remainder(-theta * w) + theta * remainder(rest * w))


def compute_sharp_error(
    m: Any, n1: Value, n2: Value, k1: Value, k2: Value, L: Value, B: Value, w: Value, rate: Value
) -> Value:
    """The log of `log_sharp_error`'s formula. `rate` is I_t*, and k1 and k2 are the cutoffs."""
    theta, rest = B / (L + B), L / (L + B)

    def compute_log_tail(trials: Value, gap: Value, decay: Value) -> Value:
        spread = (m.log(2 * m.pi * trials * rest) + m.log(theta)) / 2
        return -trials * rate - decay * gap - m.log(-m.expm1(-decay)) - spread

    missed = compute_log_tail(n1 - 1, (n1 - 1) * theta - k1, w)
    admitted = compute_log_tail(n1, k2 + 1 - n1 * theta, L + B - w)
    return m.logaddexp(missed + m.log(n1), admitted + m.log(n2)) - m.log(n1 + n2)


def compute_affinity_complement(remainder: Any, t: Value, p: Value, L: Value, B: Value) -> Value:
    """1 - exp(-I_t), as one term for edges and one for non-edges, of the same sign."""
    return p * compute_jensen_gap(remainder, t, -L) + (1 - p) * compute_jensen_gap(remainder, t, B)


def compute_jensen_gap(remainder: Any, t: Value, x: Value) -> Value:
    """t exp(x) + 1 - t - exp(tx). `remainder` is as in `cumulant`."""
    return t * remainder(x) - remainder(t * x)


def compute_spectrum(
    m: Any, n1: Value, n2: Value, p: Value, q: Value, x_tilde: Value
) -> tuple[Value, Value, Value]:
    """Lemma 8's λ₁, λ₂ and Δ², with no difference of nearly equal numbers but x̃ = (n₁p - n₂q)/2."""
    y = m.sqrt(n1 * n2) * q
    z = m.hypot(x_tilde, y)
    lambda1 = (n1 * p + n2 * q) / 2 + z
    contrast = (p - q) / lambda1
    outer = abs(x_tilde) + z
    # The fraction of the leading eigenvector's squared length that lies on the community.
    fraction = m.where(x_tilde >= 0, outer / (2 * z), y / outer * (y / (2 * z)))
    return lambda1, n1 * n2 * contrast * q, n1 * contrast * contrast * fraction
