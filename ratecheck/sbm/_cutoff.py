"""Where the likelihood-ratio rule changes its answer, as a count of edges.

A node with S edges to m community nodes goes to the community when n₁ p^S (1-p)^(m-S) exceeds
n₂ q^S (1-q)^(m-S), that is, when S exceeds (mB + log(n₂/n₁)) / (L+B). A tie goes to the background.
The rule without a prior has n₁ = n₂.
"""

from fractions import Fraction

import numpy as np
from flint import arb, ctx, fmpq

from ratecheck.sbm._floats import Floats, compute_log_ratios

_MAX_BITS = 1 << 14


def compute_cutoff(m: Floats, n1: Floats, n2: Floats, p: Floats, q: Floats) -> Floats:
    """The most edges, from -1 to m, with which a node still goes to the background."""
    m, n1, n2, p, q = np.broadcast_arrays(m, n1, n2, p, q)
    L, B = compute_log_ratios(p, q)
    prior = np.sign(n2 - n1) * np.log1p(abs(n2 - n1) / np.minimum(n1, n2))
    balance, slack = (m * B + prior) / (L + B), 4e-15 * (m * B + abs(prior)) / (L + B)
    low, high = (np.clip(np.floor(balance + s), -1, m) for s in (-slack, slack))
    counts = np.array(low)
    for index in map(tuple, np.argwhere(low != high)):
        counts[index] = compute_exact_cutoff(*(Fraction(x[index]) for x in (m, n1, n2, p, q)))
    return counts


def compute_exact_cutoff(m: Fraction, n1: Fraction, n2: Fraction, p: Fraction, q: Fraction) -> int:
    """`cutoff` in ball arithmetic. Likelihoods that agree to thousands of digits count as tied."""
    size = sum(x.denominator.bit_length() for x in (p, q))
    for bits in 256, _MAX_BITS + 4 * size:
        with ctx.workprec(bits):
            L, B = convert_to_ball(p / q).log(), convert_to_ball((1 - q) / (1 - p)).log()
            balance = (convert_to_ball(m) * B + convert_to_ball(n2 / n1).log()) / (L + B)
            low, high = balance.lower().floor(), balance.upper().floor()
        if low == high:
            break
    return max(-1, min(int(m), int(high.fmpz())))


def convert_to_ball(x: Fraction) -> arb:
    """A fraction at Arb's working precision."""
    return arb(fmpq(x.numerator, x.denominator))
