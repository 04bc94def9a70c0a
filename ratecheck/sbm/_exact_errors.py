"""Two exact arithmetics for the oracles' errors: SymPy sums, and the same sums enclosed by Arb."""

from fractions import Fraction

import sympy
from flint import arb, ctx

from ratecheck.errors import InputError
from ratecheck.formulas import Quantity
from ratecheck.sbm import _printed, stable
from ratecheck.sbm._cutoff import compute_exact_cutoff, convert_to_ball

# A tail is summed term by term, over some multiple of its standard deviation.
_MAX_VARIANCE = 10**9


class SymbolicArithmetic:
    """SymPy objects in, SymPy expressions out."""

    log, pi = sympy.log, sympy.pi
    number = staticmethod(sympy.S)

    @staticmethod
    def expm1(x: Quantity) -> Quantity:
        return sympy.exp(x) - 1

    @staticmethod
    def logaddexp(a: Quantity, b: Quantity) -> Quantity:
        return sympy.log(sympy.exp(a) + sympy.exp(b))

    @staticmethod
    def compute_terms(p: Quantity, q: Quantity) -> tuple[Quantity, ...]:
        L, B = _printed.build_log_ratios(p, q)
        return (
            L,
            B,
            _printed.build_t_star(p, q) * (L + B),
            _printed.build_chernoff_information(p, q),
        )

    @staticmethod
    def compute_cutoff(*model: Quantity) -> Quantity:
        if all(x.is_Rational for x in model):
            return sympy.Integer(compute_exact_cutoff(*(Fraction(x.p, x.q) for x in model)))
        trials, n1, n2, p, q = model
        L, B = _printed.build_log_ratios(p, q)
        count = sympy.floor((trials * B + sympy.log(n2 / n1)) / (L + B))
        return count if n1 == n2 else sympy.Max(-1, sympy.Min(trials, count))

    @staticmethod
    def compute_cdf(k: Quantity, n: Quantity, p: Quantity) -> Quantity:
        j = sympy.Dummy("j", integer=True)
        return sympy.Sum(sympy.binomial(n, j) * p**j * (1 - p) ** (n - j), (j, 0, k))


class BallArithmetic:
    """Fractions in, Arb balls at the working precision out."""

    log, expm1 = staticmethod(arb.log), staticmethod(arb.expm1)
    number, compute_cutoff = staticmethod(convert_to_ball), staticmethod(compute_exact_cutoff)

    def __init__(self) -> None:
        self.pi = arb.pi()

    @staticmethod
    def logaddexp(a: arb, b: arb) -> arb:
        return (a.exp() + b.exp()).log()

    @staticmethod
    def compute_terms(p: arb, q: arb) -> tuple[arb, ...]:
        L, B = stable.compute_log_ratios(arb, p, q)
        w = stable.compute_tilt(arb, p, L, B)
        return L, B, w, stable.compute_information(arb, arb.expm1, w, L, B)

    @staticmethod
    def compute_cdf(count: Fraction, trials: Fraction, p: Fraction) -> arb:
        k, n = int(count), int(trials)
        if k < 0 or k >= n:
            return arb(int(k >= n))
        if n * p * (1 - p) > _MAX_VARIANCE:
            raise InputError(
                f"with digits, a count of edges may have a variance up to {_MAX_VARIANCE:g}, "
                f"got {n} pairs at {float(p):g}"
            )
        if k + 1 > (n + 1) * p:
            return 1 - _sum_lower_tail(n - k - 1, n, 1 - p)
        return _sum_lower_tail(k, n, p)


def _sum_lower_tail(k: int, n: int, p: Fraction) -> arb:
    """P(X <= k) below the mode, where each term is smaller than the one above it."""
    ways = arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()
    total = term = (
        ways + k * convert_to_ball(p).log() + (n - k) * convert_to_ball(1 - p).log()
    ).exp()
    odds, negligible = convert_to_ball((1 - p) / p), (term * arb(2) ** -ctx.prec).upper()
    while k > 0 and (k * term).upper() > negligible:
        term *= odds * k / (n - k + 1)
        total += term
        k -= 1
    return total.union(total + k * term)
