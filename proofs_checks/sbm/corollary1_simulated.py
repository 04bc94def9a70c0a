"""Corollary 1: the exponent of the risk, followed down to errors of 1e-25."""

import math

from numpy.random import Generator

from proofs_checks.sbm import suite
from proofs_checks.sbm._simulation import (
    UNTRIMMED,
    compute_bound,
    compute_oracle_error,
)
from ratecheck import Plot, Result, Series, Table, all_of, by_effort, montecarlo, sbm
lazy from ratecheck.sbm.strategies import Regime

# For each (p, q), the sizes n₁ = n₂ at which βnI* doubles from about 7.
SIZES = {(0.6, 0.2): [76, 152, 304, 608], (0.4, 0.02): [48, 96, 192, 384]}
COLUMNS = ["p", "q", "n", "βnI*", "risk", "oracle", "-log(risk)/(βnI*)", "P(start fails) ≤"]


@suite.claim(
    "corollary1.exponent",
    place="Corollary 1",
    latex=r"\frac{e^{-x}}{10\sqrt{x}} \le \mathbb{P}(\check c(i) \ne c(i) \mid A^{-i}) \le e^{-x},"
    r"\quad x = \beta n I_{t^*}",
    given=["β = 1/2, p/q = 3 or 20, and βnI* from 7 to 62", UNTRIMMED],
    origin="reconstructed",
)
def check_exponent() -> Result:
    """In at least 90% of graphs, RACEn's exact error given the rest of the graph is
    exp(-(1 + η)βnI*) with 0 ≤ η ≤ log(10√x)/x and x = βnI*. At an error of 1e-25, η is under 0.08.
    A failure of the start too rare to be drawn is not seen: the table bounds its probability."""
    ladders = [[Regime(size, size, p, q) for size in sizes] for (p, q), sizes in SIZES.items()]
    checks = {r: check_error_range(r) for ladder in ladders for r in ladder}
    exhibits = build_exhibits(ladders, {r: risk for r, (_, risk) in checks.items()})
    return all_of({repr(r): result for r, (result, _) in checks.items()}).showing(*exhibits)


def check_error_range(r: Regime) -> tuple[Result, sbm.Risk]:
    """The verdict, and the risk estimated from the first batch of its replicates."""
    batch_size, bound = by_effort(quick=13, standard=25, deep=400), compute_bound(r)
    risks: list[sbm.Risk] = []
    ratios: list[float] = []
    min_ratio = 1 / (10 * math.sqrt(r.exponent))

    def is_in_range(rng: Generator) -> bool:
        if not ratios:
            risks.append(sbm.racen_risk(r.n1, r.n2, r.p, r.q, replicates=batch_size, rng=rng))
            ratios.extend(10 ** risks[-1].log10_errors / bound)
        return min_ratio <= ratios.pop() <= 1

    tolerance = by_effort(quick=0.45, standard=0.1, deep=0.02)
    return montecarlo.probability(is_in_range, at_least=0.9, tolerance=tolerance), risks[0]


def build_exhibits(
    ladders: list[list[Regime]], by_regime: dict[Regime, sbm.Risk]
) -> tuple[Plot, Table]:
    series, rows = [], []
    for ladder in ladders:
        risks = [by_regime[r] for r in ladder]
        name, x = f"p/q = {ladder[0].p / ladder[0].q:.0f}", [r.exponent for r in ladder]
        low, high = ([10 ** risk.interval()[end] for risk in risks] for end in (0, 1))
        means = [10**risk.log10 for risk in risks]
        series.append(Series(f"RACEn, {name}", x, means, low, high, "points"))
        series.append(Series(f"oracle, {name}", x, [compute_oracle_error(r) for r in ladder]))
        rows += [
            [
                r.p,
                r.q,
                r.n,
                x,
                mean,
                compute_oracle_error(r),
                -math.log(mean) / x,
                risk.failure_bound(),
            ]
            for r, x, mean, risk in zip(ladder, x, means, risks, strict=True)
        ]
    series.append(Series("exp(-βnI*)", x, [math.exp(-each) for each in x], style="dashed"))
    return (
        Plot("RACEn's risk against the minimax rate", "βnI*", "risk", series, log_y=True),
        Table(
            f"{risks[0].replicates} replicates a row; the last column is a 95% bound", COLUMNS, rows
        ),
    )
