"""The paper's symbols.

I_t, t*, I_t*, λ₁, λ₂ and Δ² are the library's own expressions, so a claim about them is also a
claim about what `ratecheck.sbm` computes.
"""

from typing import Any

from ratecheck import Setting, formulas, sbm

ORDERED = "0 < q < p < 1"
BELOW_ONE = "0 < q < p < 1 - ε₀"
LOGS = "L = log(p/q), B = log((1-q)/(1-p)), δ = p/q - 1"
TERMS = "u = q^t p^(1-t), v = (1-q)^t (1-p)^(1-t), f = u + v"
BLOCKS = "x = (n₁p + n₂q)/2, x̃ = (n₁p - n₂q)/2, y = √(n₁n₂) q, z = √(x̃² + y²)"


def make_symbols(names: str) -> list[Any]:
    """The SymPy symbols that formulas with these names are read into."""
    return [formulas.symbol(name) for name in names.split()]


MODEL = Setting(
    ["0 < q < 1", "0 < p < 1", "q < p"],
    {
        "delta": "p/q - 1",
        "L": "log(p/q)",
        "B": "log((1 - q)/(1 - p))",
        "theta": "B/(L + B)",
        "t_star": lambda: sbm.t_star(*make_symbols("p q")),
        "I_star": lambda: sbm.chernoff_information(*make_symbols("p q")),
        "of_L": "log(L/(1 - exp(-L)))",
        "of_B": "log((exp(B) - 1)/B)",
        "I_half": "-log(sqrt(p*q) + sqrt((1 - p)*(1 - q)))",
        "to_half": "1/2 - t_star",
        "u_star": "q^t_star * p^(1 - t_star)",
        "v_star": "(1 - q)^t_star * (1 - p)^(1 - t_star)",
        # These depend on a tilt t as well, which is any real number unless a claim narrows it.
        "u": "q^t * p^(1 - t)",
        "v": "(1 - q)^t * (1 - p)^(1 - t)",
        "f": "u + v",
        "to_t": "t - t_star",
        "I_t": lambda: sbm.chernoff_divergence(*make_symbols("t p q")),
    },
)

MEAN_MATRIX = MODEL.where(
    "n1 > 0",
    "n2 > 0",
    x="(n1*p + n2*q)/2",
    x_tilde="(n1*p - n2*q)/2",
    y="sqrt(n1*n2)*q",
    z="sqrt(x_tilde^2 + y^2)",
    lambda1=lambda: sbm.spectrum(*make_symbols("n1 n2 p q")).lambda1,
    lambda2=lambda: sbm.spectrum(*make_symbols("n1 n2 p q")).lambda2,
    gap2=lambda: sbm.spectrum(*make_symbols("n1 n2 p q")).gap_squared,
)
