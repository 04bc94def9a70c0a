"""The heads of the tree, by syntactic class. Scalar functions are in the function table."""

ARITHMETIC = frozenset({"+", "-", "*", "/", "^", "negate"})
COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
RELATIONS = COMPARISONS | {"~", "->"}
CONNECTIVES = frozenset({"and", "or"})
ORDERS = frozenset({"O", "o", "Theta", "Omega", "omega"})
BINDERS = frozenset({"sum", "product", "integral", "sup", "inf", "limit", "diff"})
PROBABILITY_OPERATORS = frozenset({"E", "Var", "Cov", "P"})
CONSTANTS = frozenset({"pi", "e", "EulerGamma"})

PARAMETER_COUNTS = {
    **dict.fromkeys(["Rademacher"], 0),
    **dict.fromkeys(["Bernoulli", "Poisson", "Geometric", "Exponential"], 1),
    **dict.fromkeys(["ChiSquared", "StudentT"], 1),
    **dict.fromkeys(["Normal", "Binomial", "Uniform", "Gamma", "Beta", "Laplace", "Wishart"], 2),
}
"""The named distributions."""

NEGATED_COMPARISONS = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
COMPARISON_SIGNS = {
    "==": frozenset({0}),
    "!=": frozenset({-1, 1}),
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    ">": frozenset({1}),
    ">=": frozenset({0, 1}),
}
"""The signs of left - right that satisfy each comparison."""
