"""Theorems about integrals, suprema and infima. Rudin is his Real and Complex Analysis."""

from collections.abc import Iterator

from ratecheck.certificates.theorems._theorem import Theorem

# A variable cannot be infinite, so each kind of range has its own entry.
_RANGES = {
    "": ("a", "b"),
    " to infinity": ("a", "oo"),
    " from minus infinity": ("-oo", "b"),
    " over the reals": ("-oo", "oo"),
}


def _list_range_theorems(low: str, high: str) -> Iterator[tuple[str, Theorem]]:
    def build_theorem(
        statement: str, source: str, functions: str, *conditions: str, domain: str = "a, b"
    ) -> Theorem:
        order = ["a <= b"] if (low, high) == ("a", "b") else []
        return Theorem(
            f"{domain} in reals", statement, source, (*order, *conditions), tuple(functions)
        )

    f, g, h = (f"integral({name}(x), x, {low}, {high})" for name in "fgh")
    interior = f" for x in ({low}, {high})"
    closed = f" for x in {'[' if low == 'a' else '('}{low}, {high}{']' if high == 'b' else ')'}"
    inside = [text for text, end in (("a <= c", low), ("c <= b", high)) if "oo" not in end]
    both = f"{f} == {f}", f"{g} == {g}"
    conditions: tuple[str, ...] = both[0], f"h(x) == c*f(x){interior}"
    yield (
        "integral multiple",
        build_theorem(f"{h} == c*{f}", "Rudin 1.32", "fh", *conditions, domain="a, b, c"),
    )
    conditions = f"h(x) == f(x) + g(x){interior}", *both
    yield "integral sum", build_theorem(f"{h} == {f} + {g}", "Rudin 1.32", "fgh", *conditions)
    conditions = f"f(x) <= g(x){interior}", *both
    yield "integral comparison", build_theorem(f"{f} <= {g}", "Rudin 1.24", "fg", *conditions)
    conditions = *["a < b"] * (len(inside) == 2), f"f(x) < g(x){interior}", *both
    yield "strict integral comparison", build_theorem(f"{f} < {g}", "Rudin 1.39", "fg", *conditions)
    conditions = f"abs(f(x)) <= g(x){interior}", both[1]
    yield "dominated integral", build_theorem(f"abs({f}) <= {g}", "Rudin 1.33", "fg", *conditions)
    left, right = f"integral(f(x), x, {low}, c)", f"integral(f(x), x, c, {high})"
    conditions = *inside, f"f(x) == f(x){interior}", f"{left} == {left}", f"{right} == {right}"
    statement = f"{f} == {left} + {right}"
    yield (
        "integral split",
        build_theorem(statement, "Rudin 1.29", "f", *conditions, domain="a, b, c"),
    )
    statement = f"integral(f(x), x, {high}, {low}) == -{f}"
    yield "reversed integral", build_theorem(statement, "definition", "f", both[0])
    for head, relation in (("sup", "<="), ("inf", ">=")):
        node = f"{head}(f(x), x, {low}, {high})"
        statement, condition = f"{node} {relation} c", f"f(x) {relation} c{closed}"
        yield (
            f"{head} bound",
            build_theorem(statement, "definition", "f", condition, domain="a, b, c"),
        )
        statement, conditions = f"f(c) {relation} {node}", (*inside, f"{node} == {node}")
        yield (
            f"{head} member",
            build_theorem(statement, "definition", "f", *conditions, domain="a, b, c"),
        )


def _build_tonelli_theorem(outer: tuple[str, str], inner: tuple[str, str]) -> Theorem:
    """Tonelli's theorem for x in the `outer` range, and t in the `inner` range with c and d."""
    ends = ", ".join(outer), ", ".join({"a": "c", "b": "d"}.get(end, end) for end in inner)
    orders = [text.replace(",", " <=") for text in ends if "oo" not in text]
    section = f"integral(f(x, t), t, {ends[1]})"
    swapped = f"integral(integral(f(x, t), x, {ends[0]}), t, {ends[1]})"
    conditions = (
        f"f(x, t) >= 0 for x in ({ends[0]}), t in ({ends[1]})",
        f"{swapped} == {swapped}",
        f"{section} == {section} for x in ({ends[0]})",
    )
    statement = f"integral({section}, x, {ends[0]}) == {swapped}"
    return Theorem("a, b, c, d in reals", statement, "Rudin 8.8", (*orders, *conditions), ("f",))


def _build_leibniz_theorem(endpoints: str, sign: str) -> Theorem:
    """The derivative in the one endpoint g(t). The other is constant."""
    node, value = (f"integral(f(u), u, {endpoints.replace('g', x)})" for x in ("g(t)", "g(x)"))
    parts = "diff(g(t), t, 1, x)", "diff(f(u), u, 1, g(x))", value
    statement = f"diff({node}, t, 1, x) == {sign}f(g(x))*{parts[0]}"
    conditions = tuple(f"{part} == {part}" for part in parts)
    return Theorem("a, x in reals", statement, "Rudin 7.11", conditions, ("f", "g"))


THEOREMS = {
    **{
        f"Tonelli{first}, inner range{second}": _build_tonelli_theorem(outer, inner)
        for first, outer in _RANGES.items()
        for second, inner in _RANGES.items()
    },
    "upper endpoint": _build_leibniz_theorem("a, g", ""),
    "upper endpoint from minus infinity": _build_leibniz_theorem("-oo, g", ""),
    "lower endpoint": _build_leibniz_theorem("g, a", "-"),
    "lower endpoint to infinity": _build_leibniz_theorem("g, oo", "-"),
    **{
        name + suffix: theorem
        for suffix, endpoints in _RANGES.items()
        for name, theorem in _list_range_theorems(*endpoints)
    },
    "empty integral": Theorem(
        "a, b in reals", "integral(f(x), x, a, b) == 0", "definition", ("a == b",), ("f",)
    ),
    "gamma integral": Theorem(
        "p > 0, k in integers [0, oo)",
        "integral(x^(p - 1)*exp(-x)*log(x)^k, x, 0, oo) == diff(gamma(p), p, k)",
        "DLMF 5.2.1 and 5.9.19",
    ),
    "Bose integral": Theorem(
        "p > 1", "integral(x^(p - 1)/(exp(x) - 1), x, 0, oo) == gamma(p)*zeta(p)", "DLMF 25.5.1"
    ),
    "Fermi integral": Theorem(
        "p > 1",
        "integral(x^(p - 1)/(exp(x) + 1), x, 0, oo) == (1 - 2^(1 - p))*gamma(p)*zeta(p)",
        "DLMF 25.5.3",
    ),
    "Gaussian Fourier transform": Theorem(
        "p > 0, m, w, r in reals",
        "integral(exp(-p*(x - m)^2)*cos(w*x + r), x, -oo, oo)"
        " == sqrt(pi/p)*exp(-w^2/(4*p))*cos(w*m + r)",
        "DLMF Table 1.14.1",
    ),
    "Gaussian cosine transform": Theorem(
        "p > 0, w in reals",
        "integral(exp(-p*x^2)*cos(w*x), x, 0, oo) == sqrt(pi/p)*exp(-w^2/(4*p))/2",
        "DLMF Table 1.14.2",
    ),
    "beta integral": Theorem(
        "p > 0, q > 0, j in integers [0, oo), k in integers [0, oo)",
        "integral(x^(p - 1)*(1 - x)^(q - 1)*log(x)^j*log(1 - x)^k, x, 0, 1)"
        " == diff(diff(gamma(p)*gamma(q)/gamma(p + q), p, j), q, k)",
        "DLMF 5.12.1, differentiated in its parameters",
    ),
}
