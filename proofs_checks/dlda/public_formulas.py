"""Each public formula of `ratecheck.dlda` against its definition, which shares no code with it."""

from functools import partial
from typing import Any

import numpy as np
lazy import mpmath

from proofs_checks._forms import (
    FORMS,
    NUMERIC,
    TESTED,
    Point,
    PublicFormula,
    check_forms,
    get_point_count,
)
from proofs_checks.dlda import suite
from proofs_checks.dlda._formulas import build_limit_accuracy
from ratecheck import Proposition, Result, Setting, all_of, dlda, formulas, montecarlo

formula_claim = partial(suite.claim, given=FORMS, origin="extension")


def draw_designs() -> list[Point]:
    """Designs with k ≥ 2 equal machines, each with more rows than features."""
    rng = montecarlo.stream("designs")
    draws = rng.integers([2, 2, 8], [5, 9, 30], (get_point_count(), 3)).tolist()
    return [{"p": p, "k": k, "n": k * m} for p, k, m in draws]


def draw_covariance(rng: np.random.Generator, p: int) -> Any:
    """A covariance with positive integer entries, which is exactly symmetric in every form."""
    root = rng.integers(1, 4, (p, p))
    return root @ root.T + np.eye(p)


@formula_claim(
    "api.equivalent",
    place="S3, (S3.1)",
    latex=r"\sum_l \frac{n_l}{n}\,\frac{\Theta}{1 - p/n_l} = \frac{\Theta}{1 - k\gamma}",
)
def check_equivalent() -> Result:
    """`deterministic_equivalent` is the weighted mean of the machines' Θ/(1 − p/n_l), for a design
    given by n and k or by `sizes`, and `equivalent_scale` is its factor."""

    def compute_scale(p: int, n: int = 0, k: int = 0, sizes: Any = None) -> Any:
        rows = [mpmath.mpf(n) / k] * k if sizes is None else list(sizes)
        return sum(m / sum(rows) / (1 - p / m) for m in rows)

    def compute_equivalent(covariance: Any, n: int, k: int) -> Any:
        return covariance**-1 * compute_scale(covariance.rows, n, k)

    rng, designs = montecarlo.stream(), draw_designs()
    unequal = [{"p": at["p"], "sizes": rng.integers(8, 30, at["k"])} for at in designs]
    matrices = [
        {"covariance": draw_covariance(rng, 2), "n": at["n"], "k": at["k"]} for at in designs
    ]
    return all_of(
        {
            "equal machines": check_forms(dlda.equivalent_scale, compute_scale, designs),
            "unequal machines": check_forms(dlda.equivalent_scale, compute_scale, unequal),
            "matrix": check_forms(dlda.deterministic_equivalent, compute_equivalent, matrices),
        }
    )


def compute_accuracy(w: Any, b: Any, means: Any, covariance: Any, prior: Any) -> Any:
    """The score w'x + b is normal in each class, and should be positive exactly when y = 1."""
    scores, deviation = means * w, mpmath.sqrt((w.T * covariance * w)[0])
    if not deviation:
        return prior if b > 0 else 1 - prior
    below_zero = [mpmath.ncdf(0, mu=score + b, sigma=deviation) for score in scores]
    return (1 - prior) * below_zero[0] + prior * (1 - below_zero[1])


@formula_claim(
    "api.rule-accuracy",
    place="S3, (S3.13) and (S3.14)",
    latex=r"\pi_1 P_1(w^\top x + b > 0) + \pi_2 P_2(w^\top x + b \le 0)",
)
def check_rule_accuracy() -> Result:
    """`rule_accuracy` is the probability that a linear rule classifies a new point correctly."""
    rng = montecarlo.stream()
    points: list[Point] = [
        {
            "w": rng.integers(1, 8, 3) / 8,
            "b": rng.uniform(-1, 1),
            "means": rng.integers(-16, 16, (2, 3)) / 8,
            "covariance": draw_covariance(rng, 3),
            "prior": rng.uniform(0.1, 0.9),
        }
        for _ in range(get_point_count() // 2)
    ]
    first = points[0]
    degenerate = [
        *({**first, "w": np.zeros(3), "b": b} for b in (-0.5, 0.5)),
        {**first, "means": first["means"] + 2**30, "b": first["b"] - 2**30 * first["w"].sum()},
    ]
    check = partial(check_forms, dlda.rule_accuracy, compute_accuracy)
    return all_of({"drawn": check(points), "w = 0, or a large offset": check(degenerate, NUMERIC)})


def compute_limit(
    method: str, prior: Any, delta: Any, c: Any = None, *, correct_bias: bool = False, **design: Any
) -> Any:
    """The accuracy of the limiting rule, on classes N(±δ/2, 1).

    A machine with the load c = p/m inflates its w by 1/(1 − c). Its local means also add
    c(1/π₁ − 1/π₂)/(2(1 − c)) to the one-shot threshold, where π is its own mix of the classes.
    """
    machines = [(1, c, prior)]
    if design:
        sizes = design.get("sizes") or [design["n"] // design["k"]] * design["k"]
        rows = [mpmath.mpf(int(np.sum(size))) for size in sizes]
        machines = [
            (m / sum(rows), design["p"] / m, size[0] / m if np.ndim(size) else prior)
            for m, size in zip(rows, sizes, strict=True)
        ]
    if method == "centralized" or correct_bias:
        machines = [(1, 0, prior)]
    w = delta * sum(weight / (1 - c) for weight, c, _ in machines)
    b = mpmath.log(prior / (1 - prior))
    if method == "one-shot":
        b -= sum(weight * c * (1 / x - 1 / (1 - x)) / (2 * (1 - c)) for weight, c, x in machines)
    means = mpmath.matrix([-delta / 2, delta / 2])
    return compute_accuracy(mpmath.matrix([w]), b, means, mpmath.eye(1), prior)


@formula_claim(
    "api.limits",
    place="S3, (S3.13) and (S3.14); S4, (S4.1)",
    given=[TESTED, "so are `relative_efficiency`, and a design in place of c"],
    expect="proved",
    formal=True,
)
def state_limits() -> Proposition:
    """The formula of `limit_accuracy` is the accuracy of each method's limiting rule."""
    methods = {"A_c": "centralized", "A_t": "two-round", "A_o": "one-shot"}
    classes = Setting(
        "0 < prior < 1, delta > 0, 0 <= c < 1, X ~ Normal(delta/2, 1), Y ~ Normal(-delta/2, 1)",
        {
            "accuracy(t)": "prior*P[X > t] + (1 - prior)*P[Y <= t]",
            "L": "log((1 - prior)/prior)",
            **{name: build_limit_accuracy(x, formulas.symbol("c")) for name, x in methods.items()},
        },
    )
    limits = Proposition(
        classes,
        "A_c == accuracy(L/delta)",
        "A_t == accuracy((1 - c)*L/delta)",
        "A_o == accuracy(((1 - c)*L + c*(1/prior - 1/(1 - prior))/2)/delta)",
    )
    return PublicFormula(limits, compare_limit_forms)


def compare_limit_forms() -> Result:
    rng, designs = montecarlo.stream(), draw_designs()
    rules = [("two-round", False), ("one-shot", False), ("centralized", False), ("two-round", True)]

    def draw_point(index: int, **load: Any) -> Point:
        method, correct_bias = rules[index % len(rules)]
        model = {"prior": rng.uniform(0.1, 0.9), "delta": rng.uniform(1, 3)}
        return {"method": method, "correct_bias": correct_bias, **model, **load}

    def compute_efficiency(method: str, **model: Any) -> Any:
        return compute_limit(method, **model) / compute_limit("centralized", **model)

    by_load = [draw_point(index, c=rng.uniform(0.1, 0.8)) for index in range(len(designs))]
    by_design = [draw_point(index, **at) for index, at in enumerate(designs[::2])]
    by_sizes = [
        draw_point(index, p=4, sizes=rng.integers(5, 30, shape).tolist())
        for index in (0, 1)
        for shape in ((3,), (3, 2))
    ]
    return all_of(
        {
            "given sizes": check_forms(dlda.limit_accuracy, compute_limit, by_sizes, NUMERIC),
            "given c": check_forms(dlda.limit_accuracy, compute_limit, by_load),
            "given a design": check_forms(dlda.limit_accuracy, compute_limit, by_design),
            "efficiency": check_forms(dlda.relative_efficiency, compute_efficiency, by_design),
        }
    )
