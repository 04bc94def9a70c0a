"""Figures S.1 to S.3: leaving one node out, and the trimming level."""

from typing import Any

import numpy as np
from numpy.random import Generator

from proofs_checks.sbm import suite
from proofs_checks.sbm._designs import (
    SCALED,
    TWO,
    TWO_GROUPS,
    TWO_GROUPS_INFERRED,
    Labels,
    Measure,
    build_series,
    check_pooled_mean,
    list_designs,
    make_loss_measure,
    make_race_method,
    sample_measure,
)
from proofs_checks.sbm._simulation import draw_racen_errors
from ratecheck import Plot, Result, Table, all_of, by_effort, montecarlo, sbm

TRIMMING_LATEX = (
    r"\mathbb{E}\,(\ell_{C=1} - \ell_{C=2}) \ge 0.05, \quad"
    r" \mathbb{E}\,(\ell_{C=2} - \ell_{C=8}) \le 0.02"
)


@suite.claim(
    "figure-s1.leaving-one-out",
    place="Figure S.1",
    latex=r"|\mathbb{E}\,\ell_{\mathrm{RACE}} - \mathbb{E}\,\ell_{\mathrm{RACEn}}| \le 0.02",
    given=["n = 100 and p/q = 4", "inferred: λ = 12 is the mean degree, and the groups are equal"],
    origin="reconstructed",
)
def compare_race_and_racen() -> Result:
    """RACE and RACEn have mean losses within 0.02 of each other, from ESC and from INIT. RACEn's is
    measured by conditioning."""
    (n1, n2), matrix = TWO.model
    regime = sbm.strategies.Regime(n1, n2, *matrix.diagonal())

    def compare_risks(init: str) -> Result:
        def draw_difference(rng: Generator, size: int) -> Any:
            once = [
                make_loss_measure(make_race_method(init))(*TWO.sample(rng), rng)
                for _ in range(size)
            ]
            return once - draw_racen_errors(regime, rng, size, init=init, trim="paper", floor=0)

        tolerance = by_effort(quick=0.1, standard=0.02, deep=0.005)
        return montecarlo.mean(
            draw_difference, at_least=-0.02, at_most=0.02, tolerance=tolerance, bounds=(-1, 1)
        )

    parts = {"ESC": compare_risks("esc"), "INIT": compare_risks("init")}
    rows = [
        [name, part.evidence["estimate"], part.evidence["standard_error"]]
        for name, part in parts.items()
    ]
    return all_of(parts).showing(
        Table("Figure S.1", ["start", "RACE less RACEn", "standard error"], rows)
    )


def check_trimming_threshold(figure: str, init: str) -> Result:
    def make_trimmed_measure(multiple: float) -> Measure:
        return make_loss_measure(make_race_method(init, multiple))

    def check_difference(low: float, high: float, **claim: float) -> Result:
        def measure_difference(graph: Any, truth: Labels, rng: Generator) -> float:
            multiples = np.diff(graph.indptr) * len(truth) / graph.nnz
            # If both levels trim the same nodes, the difference has mean 0 given the graph.
            if not np.any((low <= multiples) & (multiples <= high)):
                return 0
            first, second = (make_trimmed_measure(x)(graph, truth, rng) for x in (low, high))
            return first - second

        options: dict[str, Any] = {"tolerance": 0.04, "bounds": (-1, 1), **claim}
        return check_pooled_mean(list_designs(TWO_GROUPS.values()), measure_difference, **options)

    below, above = check_difference(1, 2, at_least=0.05), check_difference(2, 8, at_most=0.02)
    ends = {name: setting[max(setting)] for name, setting in TWO_GROUPS.items()}
    series = [
        build_series(
            f"{name} = {max(TWO_GROUPS[name])}",
            {C: sample_measure(design, make_trimmed_measure(C)) for C in range(1, 9)},
        )
        for name, design in ends.items()
    ]
    plot = Plot(
        f"{figure}: RACE from {init.upper()}, trimmed at C mean degrees", "C", "loss", series
    )
    return all_of({"C = 1 against 2": below, "C = 2 against 8": above}).showing(plot)


@suite.claim(
    "figure-s2.trimming",
    place="Figure S.2",
    latex=TRIMMING_LATEX,
    given=[TWO_GROUPS_INFERRED, SCALED],
    origin="reconstructed",
)
def check_esc_trimming() -> Result:
    """From ESC, trimming at twice the mean degree is a threshold. Over the three settings, RACE
    loses at least 0.05 more at the mean degree itself, and at most 0.02 less at eight times it."""
    return check_trimming_threshold("Figure S.2", "esc")


@suite.claim(
    "figure-s3.trimming",
    place="Figure S.3",
    latex=TRIMMING_LATEX,
    given=[TWO_GROUPS_INFERRED, SCALED],
    origin="reconstructed",
)
def check_init_trimming() -> Result:
    """From INIT, trimming at twice the mean degree is a threshold. Over the three settings, RACE
    loses at least 0.05 more at the mean degree itself, and at most 0.02 less at eight times it."""
    return check_trimming_threshold("Figure S.3", "init")
