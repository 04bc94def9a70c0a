"""Figures S.8 to S.10: the K-th eigenvector is noise, so ESC leaves it out."""

from typing import Any

import numpy as np
from numpy.random import Generator

from proofs_checks.sbm import suite
from proofs_checks.sbm._designs import (
    POOLED,
    SCALED,
    THREE,
    TWO,
    TWO_GROUPS,
    TWO_GROUPS_INFERRED,
    Design,
    Labels,
    Measure,
    check_each_setting,
    make_initialiser_method,
    make_loss_measure,
    plot_settings,
    subtract_measures,
)
from ratecheck import Plot, Result, Series, Table, all_of, montecarlo, sbm

GIVEN = [TWO_GROUPS_INFERRED, SCALED, POOLED]


def compute_eigenvalue_magnitudes(graph: Any) -> Any:
    return np.sort(abs(np.linalg.eigvalsh(graph.toarray())))[::-1]


def make_eigenvalue_measure(rank: int) -> Measure:
    return lambda graph, *_: float(compute_eigenvalue_magnitudes(graph)[rank - 1])


def compute_leading_vectors(graph: Any, count: int) -> Any:
    values, vectors = np.linalg.eigh(graph.toarray())
    return vectors.T[np.argsort(-abs(values))[:count]]


@suite.claim(
    "figure-s8.eigenvalues",
    place="Figure S.8",
    latex=r"\mathbb{P}\{|\lambda_1| - |\lambda_2| > 5(|\lambda_2| - |\lambda_3|)\} \ge 0.9",
    given=GIVEN,
    origin="reconstructed",
)
def check_eigenvalues() -> Result:
    """The second eigenvalue of A stands well below the first but not above the third: in at least
    90% of a setting's graphs, the first gap in magnitude is over five times the second."""

    def is_second_gap_small(graph: Any, truth: Labels, rng: Generator) -> bool:
        first, second, third = compute_eigenvalue_magnitudes(graph)[:3]
        return bool(first - second > 5 * (second - third))

    def compute_mean_eigenvalues(design: Design) -> tuple[float, float]:
        sizes, matrix = design.model
        spectrum = sbm.spectrum(*sizes, *matrix.diagonal())
        return spectrum.lambda1, spectrum.lambda2

    result = check_each_setting(
        TWO_GROUPS, is_second_gap_small, at_least=0.9, tolerance=0.1, bounds=(0, 1)
    )
    rows = [
        (f"{name} = {x}", *compute_mean_eigenvalues(design))
        for name, setting in TWO_GROUPS.items()
        for x, design in setting.items()
    ]
    curves = {f"eigenvalue {rank}": make_eigenvalue_measure(rank) for rank in (1, 2, 3)}
    return result.showing(
        Table("The nonzero eigenvalues of E(A)", ["setting", "λ₁", "λ₂"], rows),
        *plot_settings("Figure S.8", TWO_GROUPS, "magnitude", curves),
    )


@suite.claim(
    "figure-s9.loss",
    place="Figure S.9",
    latex=r"\mathbb{E}\,(\ell_{\mathrm{SC}} - \ell_{\mathrm{ESC}}) \ge 0.25",
    given=GIVEN,
    origin="reconstructed",
)
def check_loss() -> Result:
    """ESC finds the background where SC, which also uses the K-th eigenvector, does not: averaged
    over a setting, its loss is lower by at least 0.25."""
    losses = {
        "SC": make_loss_measure(make_initialiser_method("sc")),
        "ESC": make_loss_measure(make_initialiser_method("esc")),
    }
    gain = subtract_measures(losses["SC"], losses["ESC"])
    result = check_each_setting(TWO_GROUPS, gain, at_least=0.25, tolerance=0.1, bounds=(-1, 1))
    return result.showing(*plot_settings("Figure S.9", TWO_GROUPS, "loss", losses))


@suite.claim(
    "figure-s10.eigenvectors",
    place="Figure S.10",
    latex=r"\mathbb{P}\{\min_{k < K} R_k^2 > 0.4,\ R_K^2 < 0.2\} \ge 0.9",
    given=["inferred: p₀/q₀ = 4 and equal groups, with n = 100, d = 12 or n = 150, d = 18", SCALED],
    origin="reconstructed",
)
def check_eigenvectors() -> Result:
    """For K = 2 and 3, in at least 90% of graphs, the groups explain over two fifths of the
    variance of each of the first K - 1 eigenvectors, and under a fifth of that of the K-th."""

    def check_design(design: Design) -> Result:
        def is_only_last_vector_noise(rng: Generator) -> bool:
            graph, truth = design.sample(rng)
            *signal, noise = (
                compute_explained_variance(v, truth)
                for v in compute_leading_vectors(graph, design.K)
            )
            return min(signal) > 0.4 and noise < 0.2

        result = montecarlo.probability(is_only_last_vector_noise, at_least=0.9, tolerance=0.15)
        return result.showing(plot_eigenvectors(design))

    return all_of({"K = 2": check_design(TWO), "K = 3": check_design(THREE)})


def compute_explained_variance(vector: Any, truth: Labels) -> float:
    means = np.bincount(truth + 1, vector) / np.bincount(truth + 1)
    return float(means[truth + 1].var() / vector.var())


def plot_eigenvectors(design: Design) -> Plot:
    graph, truth = design.sample(montecarlo.stream(design))
    x, y = compute_leading_vectors(graph, design.K)[-2:]
    names = {-1: "background", **{k: f"community {k}" for k in range(design.K - 1)}}
    series = [
        Series(name, x[truth == k].tolist(), y[truth == k].tolist(), style="points")
        for k, name in names.items()
    ]
    axes = f"eigenvector {design.K - 1}", f"eigenvector {design.K}"
    return Plot(f"Figure S.10, K = {design.K}", *axes, series)
