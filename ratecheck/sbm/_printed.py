"""The paper's formulas as it prints them, on SymPy objects. Claims are about these expressions.

SymPy is imported at the first call, so that the float path, which names these, starts quickly.
"""

from ratecheck.formulas import Quantity


def _log(x: Quantity) -> Quantity:
    import sympy

    return sympy.log(x)


def _sqrt(x: Quantity) -> Quantity:
    import sympy

    return sympy.sqrt(x)


def build_log_ratios(p: Quantity, q: Quantity) -> tuple[Quantity, Quantity]:
    """L and B: what an edge tells for the community, and a missing edge against it."""
    return _log(p / q), _log((1 - q) / (1 - p))


def build_chernoff_divergence(t: Quantity, p: Quantity, q: Quantity) -> Quantity:
    """I_t(p, q), from the proof of Lemma 2."""
    return -_log(q**t * p ** (1 - t) + (1 - q) ** t * (1 - p) ** (1 - t))


def build_t_star(p: Quantity, q: Quantity) -> Quantity:
    """(3.11), from the proof of Lemma 1."""
    L, B = build_log_ratios(p, q)
    return _log(p * L / ((1 - p) * B)) / (L + B)


def build_chernoff_information(p: Quantity, q: Quantity) -> Quantity:
    """I_t at t*."""
    return build_chernoff_divergence(build_t_star(p, q), p, q)


def build_log_error_bound(n: Quantity, beta: Quantity, p: Quantity, q: Quantity) -> Quantity:
    """The exponent of Theorems 1 to 3."""
    return -beta * n * build_chernoff_information(p, q)


def build_lambda1(n1: Quantity, n2: Quantity, p: Quantity, q: Quantity) -> Quantity:
    """The larger eigenvalue of Lemma 8."""
    x, _, _, z = _build_lemma8_terms(n1, n2, p, q)
    return x + z


def build_lambda2(n1: Quantity, n2: Quantity, p: Quantity, q: Quantity) -> Quantity:
    """The smaller eigenvalue of Lemma 8."""
    x, _, _, z = _build_lemma8_terms(n1, n2, p, q)
    return x - z


def build_gap_squared(n1: Quantity, n2: Quantity, p: Quantity, q: Quantity) -> Quantity:
    """Δ² of (S6.21)."""
    _, x_tilde, y, z = _build_lemma8_terms(n1, n2, p, q)
    return ((x_tilde + z) / _sqrt(n1) - y / _sqrt(n2)) ** 2 / ((x_tilde + z) ** 2 + y**2)


def _build_lemma8_terms(
    n1: Quantity, n2: Quantity, p: Quantity, q: Quantity
) -> tuple[Quantity, ...]:
    x, x_tilde, y = (n1 * p + n2 * q) / 2, (n1 * p - n2 * q) / 2, _sqrt(n1 * n2) * q
    return x, x_tilde, y, _sqrt(x_tilde**2 + y**2)
