"""Theorems about sums, products, series and the entries of vectors.

A condition e == e says that e is defined; for a series, that it converges absolutely. CM is Graham,
Knuth and Patashnik, Concrete Mathematics; Rudin is his Principles of Mathematical Analysis.
"""

from collections.abc import Iterator

from ratecheck.certificates.theorems._theorem import Theorem

_RANGE = "a in integers, b in integers"
_START = "a in integers"
_VECTOR = "n in integers [1, oo), x in reals^n"
_ENTRY = f"{_VECTOR}, i in 1..n"
_EACH_TERM = " for k in integers [a, b]"
_EACH_SERIES_TERM = " for k in integers [a, oo)"
_EACH_TAIL_TERM = " for k in integers [m, oo)"


def _make_theorem(domain: str, statement: str, source: str, *conditions: str) -> Theorem:
    text = " ".join([statement, *conditions])
    functions = tuple(name for name in "fghq" if f"{name}(k" in text.replace("log(", ""))
    return Theorem(domain, statement, source, conditions, functions)


def _format_definedness(text: str) -> str:
    return f"{text} == {text}"


def _iterate_common_theorems(kind: str, domain: str, b: str) -> Iterator[tuple[str, Theorem]]:
    """What holds alike for a finite sum up to `b` and for a series."""
    f, g = (f"sum({name}(k), k, a, {b})" for name in "fg")
    each, source = (_EACH_SERIES_TERM, "Rudin 3.47") if b == "oo" else (_EACH_TERM, "CM 2.3")
    nonempty, shifted = ("", b) if b == "oo" else (", a <= b", "b + m")
    entries = {
        "congruence": ("", f"{f} == {g}", _format_definedness(g), f"f(k) == g(k){each}"),
        "linearity": (
            ", c in reals, d in reals",
            f"sum(c*f(k) + d*g(k), k, a, {b}) == c*{f} + d*{g}",
            _format_definedness(f),
            _format_definedness(g),
        ),
        "sign >=": ("", f"{f} >= 0", _format_definedness(f), f"f(k) >= 0{each}"),
        "sign >": (nonempty, f"{f} > 0", _format_definedness(f), f"f(k) > 0{each}"),
        "term bound": (
            ", j in integers [a, oo)" if b == "oo" else ", j in integers [a, b]",
            f"f(j) <= {f}",
            _format_definedness(f),
            f"f(k) >= 0{each}",
        ),
        "shift": (
            ", m in integers",
            f"{f} == sum(f(k - m), k, a + m, {shifted})",
            _format_definedness(f),
        ),
        "first term": (nonempty, f"{f} == f(a) + sum(f(k), k, a + 1, {b})", _format_definedness(f)),
        "split": (
            ", m in integers [a - 1, oo)" if b == "oo" else ", m in integers [a - 1, b]",
            f"{f} == sum(f(k), k, a, m) + sum(f(k), k, m + 1, {b})",
            _format_definedness(f),
        ),
    }
    for name, (extra, statement, *conditions) in entries.items():
        yield f"{kind} {name}", _make_theorem(domain + extra, statement, source, *conditions)


def _iterate_finite_theorems() -> Iterator[tuple[str, Theorem]]:
    for head, operator, neutral in (("sum", "+", 0), ("product", "*", 1)):
        f = f"{head}(f(k), k, a, b)"
        yield f"empty {head}", _make_theorem(f"{_RANGE}, b < a", f"{f} == {neutral}", "definition")
        last = f"{f} == {head}(f(k), k, a, b - 1) {operator} f(b)"
        yield (
            f"{head} last term",
            _make_theorem(f"{_RANGE}, a <= b", last, "definition", _format_definedness(f)),
        )
    for relation in ("==", "<=", ">=", "<", ">"):
        yield (
            f"sum telescoping {relation}",
            _make_theorem(
                f"{_RANGE}, a <= b" + " + 1" * ("=" in relation),
                f"sum(f(k), k, a, b) {relation} g(b + 1) - g(a)",
                "CM 2.48",
                _format_definedness("g(a)"),
                f"f(k) {relation} g(k + 1) - g(k){_EACH_TERM}",
            ),
        )
    for relation in (">=", ">"):
        yield (
            f"product sign {relation}",
            _make_theorem(
                _RANGE,
                f"product(f(k), k, a, b) {relation} 0",
                "definition",
                f"f(k) {relation} 0{_EACH_TERM}",
            ),
        )


def _iterate_series_theorems() -> Iterator[tuple[str, Theorem]]:
    # If the sum of g(k)/k converges absolutely, g tends to 0 along a subsequence.
    for relation in ("==", "<=", ">=", "<", ">"):
        yield (
            f"series telescoping {relation}",
            _make_theorem(
                f"{_START}, m in integers [1, oo)",
                f"sum(f(k), k, a, oo) {relation} -g(a)",
                "CM 2.48 and Rudin 3.28",
                f"f(k) {relation} g(k + 1) - g(k){_EACH_SERIES_TERM}",
                _format_definedness("sum(f(k), k, a, oo)"),
                _format_definedness("sum(g(k)/k, k, m, oo)"),
            ),
        )


def _iterate_vector_theorems() -> Iterator[tuple[str, Theorem]]:
    entries = {
        "entry of a sum": (", y in reals^n", "(x + y)[i] == x[i] + y[i]"),
        "entry of a difference": (", y in reals^n", "(x - y)[i] == x[i] - y[i]"),
        "entry of a negation": ("", "(-x)[i] == -x[i]"),
        "entry of a multiple": (", c in reals", "(c*x)[i] == c*x[i] and (x*c)[i] == x[i]*c"),
        "entry of a quotient": (", c in reals, c != 0", "(x/c)[i] == x[i]/c"),
    }
    for name, (extra, statement) in entries.items():
        yield name, Theorem(_ENTRY + extra, statement, "definition")
    extrema = {
        "minimum": ("min(x)", ">=", "x[i]"),
        "maximum": ("max(x)", "<=", "x[i]"),
        "maximum norm": ("norm(x, oo)", "<=", "abs(x[i])"),
    }
    for name, (extremum, bound, entry) in extrema.items():
        yield f"{name} bound", Theorem(_ENTRY, f"{entry} {bound} {extremum}", "definition")
        for relation in (">=", ">"):
            condition = f"c {relation} 0 for i in 1..n, {extremum} == {entry}"
            yield (
                f"{name} attained {relation}",
                Theorem(f"{_VECTOR}, c in reals", f"c {relation} 0", "definition", (condition,)),
            )


THEOREMS = {
    **dict(_iterate_common_theorems("sum", _RANGE, "b")),
    **dict(_iterate_common_theorems("series", _START, "oo")),
    **dict(_iterate_finite_theorems()),
    **dict(_iterate_series_theorems()),
    **dict(_iterate_vector_theorems()),
    "sum of ones": Theorem(f"{_RANGE}, a <= b + 1", "sum(1, k, a, b) == b - a + 1", "definition"),
    "sum reversal": _make_theorem(
        f"{_RANGE}, m in integers",
        "sum(f(k), k, a, b) == sum(f(m - k), k, m - b, m - a)",
        "CM 2.17",
        _format_definedness("sum(f(k), k, a, b)"),
    ),
    "product logarithm": _make_theorem(
        _RANGE,
        "product(f(k), k, a, b) == exp(sum(log(f(k)), k, a, b))",
        "DLMF 4.8.1",
        f"f(k) > 0{_EACH_TERM}",
    ),
    "product zero factor": _make_theorem(
        f"{_RANGE}, j in integers [a, b]",
        "product(f(k), k, a, b) == 0",
        "definition",
        _format_definedness("product(f(k), k, a, b)"),
        "f(j) == 0",
    ),
    "binomial theorem": Theorem(
        "n in integers [0, oo), x in reals, y in reals",
        "sum(binomial(n, k)*x^k*y^(n - k), k, 0, n) == (x + y)^n",
        "CM 5.12",
    ),
    "Vandermonde convolution": Theorem(
        "n in integers [0, oo), r >= 0, s >= 0",
        "sum(binomial(r, k)*binomial(s, n - k), k, 0, n) == binomial(r + s, n)",
        "CM 5.27",
    ),
    "exponential series": Theorem(
        "x in reals", "sum(x^k/factorial(k), k, 0, oo) == exp(x)", "DLMF 4.2.19"
    ),
    "logarithmic series": Theorem(
        "-1 < x < 1", "sum(x^k/k, k, 1, oo) == -log(1 - x)", "DLMF 4.6.1"
    ),
    "negative binomial series": Theorem(
        "-1 < x < 1, r > 0",
        "sum(gamma(k + r)/(gamma(r)*factorial(k))*x^k, k, 0, oo) == (1 - x)^(-r)",
        "DLMF 4.6.7",
    ),
    "zeta series": Theorem("s > 1", "sum(1/k^s, k, 1, oo) == zeta(s)", "DLMF 25.2.1"),
    "comparison test": _make_theorem(
        f"{_START}, m in integers",
        _format_definedness("sum(f(k), k, a, oo)"),
        "Rudin 3.25",
        _format_definedness("sum(g(k), k, m, oo)"),
        f"abs(f(k)) <= g(k){_EACH_TAIL_TERM}",
        _format_definedness("f(k)") + _EACH_SERIES_TERM,
    ),
    "p-series test": _make_theorem(
        f"{_START}, m in integers [1, oo), c in reals, s > 1",
        _format_definedness("sum(f(k), k, a, oo)"),
        "Rudin 3.25 and 3.28",
        f"abs(f(k)) <= c/k^s{_EACH_TAIL_TERM}",
        _format_definedness("f(k)") + _EACH_SERIES_TERM,
    ),
    # h decays geometrically, and g grows at most polynomially.
    "ratio test": _make_theorem(
        f"{_START}, m in integers [1, oo), x in reals, c in reals, d in reals, j in reals, "
        "r >= 0, abs(x)*r < 1",
        _format_definedness("sum(f(k), k, a, oo)"),
        "Rudin 3.34",
        f"abs(q(k)) <= r + c/k{_EACH_TAIL_TERM}",
        f"abs(g(k)) <= d*k^j{_EACH_TAIL_TERM}",
        f"h(k + 1) == x*q(k)*h(k){_EACH_TAIL_TERM}",
        f"f(k) == g(k)*h(k){_EACH_TAIL_TERM}",
        _format_definedness("f(k)") + _EACH_SERIES_TERM,
    ),
    "bounded partial sums": _make_theorem(
        _START,
        "sum(f(k), k, a, oo) <= -g(a)",
        "Rudin 3.24",
        f"f(k) <= g(k + 1) - g(k){_EACH_SERIES_TERM}",
        f"f(k) >= 0{_EACH_SERIES_TERM}",
        f"g(k) <= 0{_EACH_SERIES_TERM}",
    ),
    "mean value inequality": Theorem(
        "a in reals",
        "h(a) <= g(a + 1) - g(a) <= h(a + 1)",
        "Rudin 5.10 and 5.11",
        ("diff(g(x), x) == h(x) for x in [a, a + 1]", "diff(h(x), x) >= 0 for x in [a, a + 1]"),
        ("g", "h"),
    ),
    "dot product": Theorem(
        f"{_VECTOR}, y in reals^n", "dot(x, y) == sum(x[i]*y[i], i, 1, n)", "definition"
    ),
    "mean": Theorem(_VECTOR, "mean(x) == sum(x[i], i, 1, n)/n", "definition"),
    "Euclidean norm": Theorem(_VECTOR, "norm(x) == sqrt(sum(x[i]^2, i, 1, n))", "definition"),
    "p-norm": Theorem(
        f"{_VECTOR}, p >= 1", "norm(x, p) == sum(abs(x[i])^p, i, 1, n)^(1/p)", "definition"
    ),
}
