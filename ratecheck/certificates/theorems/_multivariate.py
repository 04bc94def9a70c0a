"""Theorems about normal vectors, Wishart matrices and the means of random matrices.

Muirhead is Aspects of Multivariate Statistical Theory.
"""

from ratecheck.certificates.theorems._theorem import Theorem

_LENGTH = "n in integers [1, oo)"
_GAUSSIAN = "m, n in integers [1, oo), v > 0, X[1..m, 1..n] ~ Normal(0, v)"
_NORMAL = f"{_LENGTH}, a in reals^n, S in psd(n), X ~ Normal(a, S)"
_WISHART = "m, n in integers [1, oo), S in pd(n), W ~ Wishart(m, S)"
_VON_ROSEN = "von Rosen 1988, Moments for the inverted Wishart distribution"
_ANY_MATRIX = "m in integers [1, oo), M in matrices(m, n)"


def _make_linearity_theorem(domain: str, image: str) -> Theorem:
    """The mean commutes with a linear map of a random matrix U, which has the shape of M."""
    shape = "(m, n)" if _ANY_MATRIX in domain else "(n, n)"
    return Theorem(
        f"{_LENGTH}, {domain}, U in matrices{shape}",
        f"E[{image}] == {image.replace('U', 'M')}",
        "linearity",
        ("E[U] == M",),
        random=("U",),
    )


EQUAL_DISTRIBUTIONS = {
    "Normal vector projection": Theorem(
        f"{_NORMAL}, x in reals^n, t in reals, Z ~ Normal(0, 1)",
        "P[dot(x, X) <= t] == P[dot(x, a) + sqrt(abs(dot(x, S*x)))*Z <= t]",
        "Muirhead 1.2",
    ),
}

FORMULAS = {
    "Normal vector moments": Theorem(
        _NORMAL,
        "E[X] == a and E[outer(X, X)] == S + outer(a, a) and E[outer(X - a, X - a)] == S and "
        "E[norm(X)^2] == trace(S) + norm(a)^2 and E[norm(X - a)^2] == trace(S)",
        "Muirhead 1.2",
    ),
    "Normal vector form": Theorem(
        f"{_NORMAL}, A in matrices(n, n)",
        "E[dot(X, A*X)] == trace(A*S) + dot(a, A*a) and E[dot(X - a, A*(X - a))] == trace(A*S)",
        "Muirhead 1.4",
    ),
    "Normal vector image": Theorem(
        f"{_NORMAL}, m in integers [1, oo), A in matrices(m, n)",
        "E[norm(A*X)^2] == trace(A*S*transpose(A)) + norm(A*a)^2",
        "Muirhead 1.2",
    ),
    "Normal vector covariance": Theorem(
        f"{_NORMAL}, x, y in reals^n", "Cov[dot(x, X), dot(y, X)] == dot(x, S*y)", "Muirhead 1.2"
    ),
    "Wishart congruence": Theorem(
        f"{_WISHART}, A in matrices(n, n)",
        "E[W*A*W] == m^2*S*A*S + m*S*transpose(A)*S + m*trace(A*S)*S",
        "Gupta and Nagar, Matrix Variate Distributions, 3.3.15",
    ),
    "Normal vector form variance": Theorem(
        f"{_NORMAL}, A in symmetric(n)",
        "Var[dot(X, A*X)] == 2*trace(A*S*A*S) + 4*dot(a, A*S*A*a)",
        "Isserlis 1918",
    ),
    "Normal vector divergence": Theorem(
        f"{_LENGTH}, a, b in reals^n, S in pd(n), T in pd(n)",
        "KL(Normal(a, S), Normal(b, T)) == "
        "(trace(inv(T)*S) - n + log(det(T)) - log(det(S)) + dot(a - b, inv(T)*(a - b)))/2",
        "Kullback, Information Theory and Statistics, 9.1",
    ),
    "Wishart moments": Theorem(
        _WISHART,
        "E[W] == m*S and E[W*W] == m*(m + 1)*S*S + m*trace(S)*S and "
        "Var[trace(W)] == 2*m*trace(S*S)",
        "Muirhead 3.2",
    ),
    "Wishart determinant": Theorem(
        _WISHART,
        "E[det(W)] == det(S)*factorial(m)/factorial(m - n)",
        "Muirhead 3.2.15",
        ("m >= n",),
    ),
    "Wishart support": Theorem(_WISHART, "transpose(W) == W and lambda_min(W) >= 0", "definition"),
    "Wishart rank": Theorem(
        _WISHART, "lambda_min(W) > 0 and det(W) > 0", "Muirhead 3.1.4", ("m >= n",)
    ),
    "inverse Wishart mean": Theorem(
        _WISHART, "E[inv(W)] == inv(S)/(m - n - 1)", "Muirhead 3.2.12", ("m >= n + 2",)
    ),
    "inverse Wishart congruence": Theorem(
        f"{_WISHART}, A in matrices(n, n)",
        "E[inv(W)*A*inv(W)] == ((m - n - 2)*inv(S)*A*inv(S) + inv(S)*transpose(A)*inv(S)"
        " + trace(A*inv(S))*inv(S))/((m - n)*(m - n - 1)*(m - n - 3))",
        _VON_ROSEN,
        ("m >= n + 4",),
    ),
    "inverse Wishart variance": Theorem(
        f"{_WISHART}, A in matrices(n, n)",
        "Var[trace(A*inv(W))] == (2*trace(A*inv(S))^2 + (m - n - 1)*(trace(A*inv(S)*A*inv(S))"
        " + trace(A*inv(S)*transpose(A)*inv(S))))/((m - n)*(m - n - 1)^2*(m - n - 3))",
        _VON_ROSEN,
        ("m >= n + 4",),
    ),
    "Normal rank": Theorem(
        _GAUSSIAN,
        "det(transpose(X)*X) > 0",
        "Muirhead 3.1.4",
        ("m >= n",),
    ),
    "inverse Gram mean": Theorem(
        _GAUSSIAN,
        "E[inv(transpose(X)*X)] == eye(n)/(v*(m - n - 1))",
        "Muirhead 3.2.12",
        ("m >= n + 2",),
    ),
    "mean of a trace": _make_linearity_theorem("M in matrices(n, n)", "trace(U)"),
    "mean of a form": _make_linearity_theorem(
        f"{_ANY_MATRIX}, x in reals^m, y in reals^n", "dot(x, U*y)"
    ),
    "mean of a quotient": _make_linearity_theorem(f"{_ANY_MATRIX}, c != 0", "U/c"),
    "mean of a multiple": _make_linearity_theorem(f"{_ANY_MATRIX}, c in reals", "c*U"),
    "mean of a left product": _make_linearity_theorem(
        f"{_ANY_MATRIX}, k in integers [1, oo), A in matrices(k, m)", "A*U"
    ),
    "mean of a right product": _make_linearity_theorem(
        f"{_ANY_MATRIX}, k in integers [1, oo), A in matrices(n, k)", "U*A"
    ),
}

THEOREMS = {**FORMULAS, **EQUAL_DISTRIBUTIONS}
