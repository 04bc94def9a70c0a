"""Theorems about matrices. HJ is Horn and Johnson, Matrix Analysis, second edition.

"A is positive semidefinite" is the pair of conditions transpose(A) == A and lambda_min(A) >= 0.
"""

from collections.abc import Iterator

from ratecheck.certificates.theorems._theorem import Theorem

type _Entries = Iterator[tuple[str, Theorem]]

_SQUARE = "A in matrices(n, n)"
_RECTANGULAR = "A in matrices(m, n)"
_SYMMETRIC_PAIR = "A in symmetric(n), B in symmetric(n)"
_PSD_PAIR = "A in psd(n), B in psd(n)"
_PD_PAIR = "A in pd(n), B in pd(n)"
_NORMS = {"operator": "norm({})", "fro": "norm({}, fro)", "nuclear": "norm({}, nuclear)"}


def _make_theorem(domain: str, statement: str, source: str, *conditions: str) -> Theorem:
    names = [x for x in "mnk" if any(part in domain for part in (f"({x}", f" {x})", f"^{x}"))]
    dimensions = "".join(f"{name} in integers [1, oo), " for name in names)
    return Theorem(dimensions + domain, statement, source, conditions)


def _iterate_norm_theorems() -> _Entries:
    for kind, template in {**_NORMS, "vector": "norm({})"}.items():
        norm, space = template.format, "reals^n" if kind == "vector" else "matrices(n, k)"
        a, b = norm("A"), norm("B")
        entries = {
            "sign": (f"A in {space}", f"{a} >= 0"),
            "triangle inequality": (f"A in {space}, B in {space}", f"{norm('A + B')} <= {a} + {b}"),
            "homogeneity": (f"A in {space}, c in reals", f"{norm('c*A')} == abs(c)*{a}"),
            "submultiplicativity": (
                f"{_RECTANGULAR}, B in {space}",
                f"{norm('A*B')} <= norm(A)*{b}",
            ),
        }
        if kind != "vector":
            size = {"operator": "1", "fro": "sqrt(n)", "nuclear": "n"}[kind]
            entries["of a multiple of I"] = (
                "c in reals, n in integers [1, oo)",
                f"{norm('c*eye(n)')} == abs(c)*{size}",
            )
            entries["of rank one"] = (
                "A in reals^m, B in reals^n",
                f"{norm('outer(A, B)')} == norm(A)*norm(B)",
            )
        for name, (domain, statement) in entries.items():
            yield f"{kind} norm {name}", _make_theorem(domain, statement, "HJ 5.1 and 5.6")


def _iterate_inner_product_theorems() -> _Entries:
    for kind, space, inner, norm in (
        ("vector", "reals^n", "dot({}, {})".format, "norm({})".format),
        ("fro", "matrices(n, k)", "trace(transpose({})*({}))".format, _NORMS["fro"].format),
    ):
        pair, form, bound = (
            f"U in {space}, W in {space}",
            inner("U", "A*U"),
            f"{norm('U')}*{norm('W')}",
        )
        entries = {
            "Cauchy-Schwarz inequality": (pair, f"-{bound} <= {inner('U', 'W')} <= {bound}"),
            "weighted Cauchy-Schwarz inequality": (
                f"A in psd(n), {pair}",
                f"{inner('U', 'A*W')}^2 <= {form}*{inner('W', 'A*W')}",
            ),
            "square": (f"U in {space}", f"{inner('U', 'U')} >= 0"),
            "quadratic form sign": (f"A in psd(n), U in {space}", f"{form} >= 0"),
            "Rayleigh quotient": (
                f"A in symmetric(n), U in {space}",
                f"lambda_min(A)*{inner('U', 'U')} <= {form} <= lambda_max(A)*{inner('U', 'U')}",
            ),
        }
        for name, (domain, statement) in entries.items():
            yield f"{kind} {name}", _make_theorem(domain, statement, "HJ 4.2.2 and 5.1.4")


def _iterate_order_theorems() -> _Entries:
    for head in ("<=", "<", ">=", ">"):
        order = f"A {head} B"
        sign = f"lambda_min({'B - A' if '<' in head else 'A - B'}) {head.replace('<', '>')} 0"
        yield f"Loewner order {head}", _make_theorem(_SYMMETRIC_PAIR, order, "HJ 7.7.1", sign)
        yield (
            f"Loewner difference {head}",
            _make_theorem(
                f"{_SQUARE}, B in matrices(n, n)",
                f"transpose(A) == A and transpose(B) == B and {sign}",
                "HJ 7.7.1",
                order,
            ),
        )


_PRODUCT = f"{_RECTANGULAR}, B in matrices(n, k)"
_ENTRIES = {
    "norm comparison": (
        _RECTANGULAR,
        "norm(A) <= norm(A, fro) <= norm(A, nuclear) <= sqrt(n)*norm(A, fro) <= n*norm(A)"
        " and norm(A, fro) <= sqrt(n)*norm(A)",
        "HJ 5.6.P23",
    ),
    "Frobenius norm": (_RECTANGULAR, "norm(A, fro) == sqrt(trace(transpose(A)*A))", "HJ 5.6.0.2"),
    "trace as a sum": (_SQUARE, "trace(A) == sum(A[i, i], i, 1, n)", "definition"),
    "norm as a sum": (
        _RECTANGULAR,
        "norm(A, fro) == sqrt(sum(sum(A[i, j]^2, j, 1, n), i, 1, m))",
        "definition",
    ),
    "norm of a power": (f"{_SQUARE}, j in integers [0, oo)", "norm(A^j) <= norm(A)^j", "HJ 5.6"),
    "nuclear norm of a product": (
        _PRODUCT,
        "norm(A*B, nuclear) <= norm(A, fro)*norm(B, fro)",
        "Bhatia, Matrix Analysis, IV.2.6",
    ),
    "norm duality": (
        "U in matrices(m, n), W in matrices(m, n)",
        "-norm(U)*norm(W, nuclear) <= trace(transpose(U)*W) <= norm(U)*norm(W, nuclear)",
        "HJ 7.4.1.1",
    ),
    "Gram matrix norm": (
        _RECTANGULAR,
        "norm(transpose(A)*A) == norm(A)^2 == lambda_max(transpose(A)*A)",
        "HJ 5.6.6",
    ),
    "eigenvalue bounds": (
        "A in symmetric(n)",
        "-norm(A) <= lambda_min(A) <= lambda_max(A) <= norm(A)"
        " and n*lambda_min(A) <= trace(A) <= n*lambda_max(A)",
        "HJ 5.6.9 and 1.2",
    ),
    "extreme eigenvalues": (
        "A in symmetric(n)",
        "lambda_min(A) == min(eigenvalues(A)) and lambda_max(A) == max(eigenvalues(A))",
        "definition",
    ),
    "negated eigenvalues": (
        "A in symmetric(n)",
        "lambda_min(-A) == -lambda_max(A) and lambda_max(-A) == -lambda_min(A)",
        "HJ 1.1.6",
    ),
    "scaled eigenvalues": (
        "A in symmetric(n), c >= 0",
        "lambda_min(c*A) == c*lambda_min(A) and lambda_max(c*A) == c*lambda_max(A)",
        "HJ 1.1.6",
    ),
    "Weyl's inequality": (
        _SYMMETRIC_PAIR,
        "lambda_min(A) + lambda_min(B) <= lambda_min(A + B) <= lambda_min(A) + lambda_max(B)"
        " <= lambda_max(A + B) <= lambda_max(A) + lambda_max(B)",
        "HJ 4.3.1",
    ),
    "semidefinite norms": (
        "A in psd(n)",
        "norm(A) == lambda_max(A) <= trace(A) == norm(A, nuclear) and trace(A) >= 0",
        "HJ 7.1.5 and 2.6.3",
    ),
    "trace of a product": (
        "A in symmetric(n), B in psd(n)",
        "lambda_min(A)*trace(B) <= trace(A*B) <= lambda_max(A)*trace(B)",
        "HJ 4.3.53",
    ),
    "semidefinite determinant": ("A in psd(n)", "det(A) >= 0", "HJ 7.1.5"),
    "definite determinant": ("A in pd(n)", "det(A) > 0 and det(A) != 0", "HJ 7.1.5"),
    "nonsingular semidefinite matrix": (
        "A in psd(n)",
        "lambda_min(A) > 0",
        "HJ 7.1.7",
        "det(A) != 0",
    ),
    "definite symmetric part": (
        _SQUARE,
        "det(A) > 0",
        "HJ 7.8.19",
        "lambda_min(A + transpose(A)) > 0",
    ),
    "determinant of a product": (
        f"{_SQUARE}, B in matrices(n, n)",
        "det(A*B) == det(A)*det(B)",
        "HJ 0.3.5",
    ),
    "determinant of an inverse": (_SQUARE, "det(inv(A)) == 1/det(A)", "HJ 0.3.5", "det(A) != 0"),
    "determinant of a multiple of I": (
        "c in reals, n in integers [1, oo)",
        "det(c*eye(n)) == c^n",
        "HJ 0.3",
    ),
    "Sylvester's identity": (
        f"{_RECTANGULAR}, B in matrices(n, m)",
        "det(eye(m) + A*B) == det(eye(n) + B*A)",
        "HJ 1.3.22",
    ),
    "Sylvester's identity for vectors": (
        "A in reals^n, B in reals^n",
        "det(eye(n) + outer(A, B)) == 1 + dot(B, A)",
        "HJ 1.3.23",
    ),
    "Minkowski's determinant inequality": (
        _PSD_PAIR,
        "det(A + B)^(1/n) >= det(A)^(1/n) + det(B)^(1/n)",
        "HJ 7.8.21",
    ),
    "superadditivity of det": (_PSD_PAIR, "det(A + B) >= det(A) + det(B)", "HJ 7.8.21"),
    "concavity of log det": (
        _PD_PAIR,
        "log(det(B)) <= log(det(A)) + trace(inv(A)*B) - n",
        "Boyd and Vandenberghe, Convex Optimization, 3.1.3 and 3.1.5",
    ),
    "inverse": (
        f"{_SQUARE}, B in matrices(n, n)",
        "det(A) != 0 and inv(A) == B",
        "HJ 0.5",
        "A*B == eye(n)",
    ),
    "cancellation": (
        f"{_RECTANGULAR}, B in matrices(m, n), C in matrices(m, m)",
        "A == B",
        "HJ 0.5",
        "det(C) != 0",
        "C*A == C*B",
    ),
}

THEOREMS = {
    **dict(_iterate_norm_theorems()),
    **dict(_iterate_inner_product_theorems()),
    **dict(_iterate_order_theorems()),
    **{name: _make_theorem(*entry) for name, entry in _ENTRIES.items()},
}
