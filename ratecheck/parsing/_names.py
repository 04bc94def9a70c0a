"""The spellings of functions and distributions."""

from ratecheck.expressions import (
    BINDERS,
    FUNCTIONS,
    ORDERS,
    PARAMETER_COUNTS,
    PROBABILITY_OPERATORS,
)

ARRAY_FUNCTIONS = frozenset(
    {"norm", "dot", "mean", "outer", "transpose", "inv", "eye", "trace", "det", "eigenvalues"}
    | {"lambda_max", "lambda_min"}
)
_HEADS = {*FUNCTIONS, *ARRAY_FUNCTIONS, *ORDERS, *BINDERS, *PROBABILITY_OPERATORS}
FUNCTION_NAMES = {
    **{head: head for head in (*_HEADS, "KL", "TV", "integer")},
    **{name: head for head, function in FUNCTIONS.items() for name in function.spellings},
    "Θ": "Theta", "Ω": "Omega", "ω": "omega", "lim": "limit",
    "tr": "trace", "Tr": "trace", "prod": "product", "Pr": "P", "var": "Var", "cov": "Cov",
}  # fmt: skip
"""The head for each name that can be called."""

GREEK_FUNCTION_NAMES = frozenset({"gamma", "zeta", "Gamma", "Phi", "Γ", "Φ"})
"""Functions whose names are also common as variables."""

DISTRIBUTION_NAMES = {
    **{head: head for head in PARAMETER_COUNTS},
    **dict.fromkeys(["N", "N_cal", "Gaussian"], "Normal"),
    **dict.fromkeys(["Ber", "Bern"], "Bernoulli"),
    **dict.fromkeys(["Bin", "Binom"], "Binomial"),
    **dict.fromkeys(["Poi", "Pois", "Po", "Poiss"], "Poisson"),
    **dict.fromkeys(["U", "U_cal", "Unif"], "Uniform"),
    **dict.fromkeys(["Geo", "Geom"], "Geometric"),
    "Exp": "Exponential", "Lap": "Laplace", "Rad": "Rademacher",
}  # fmt: skip

FUNCTION_HINTS = {
    **dict.fromkeys(["phi", "φ", "ϕ", "varphi"], "the normal density is normpdf"),
    **dict.fromkeys(["psi", "ψ"], "try digamma"),
    **dict.fromkeys(["B", "Beta", "beta"], "the beta function is gamma(a)*gamma(b)/gamma(a + b)"),
    **dict.fromkeys(["O_p", "O_P", "Op"], "simulate it with montecarlo.order_in_probability"),
    **dict.fromkeys(["o_p", "o_P", "op"], "simulate it with montecarlo.converges_in_probability"),
    "C": "a binomial coefficient is binomial(n, k)",
}
