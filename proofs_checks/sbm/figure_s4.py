"""Figures S.4 and S.5: two communities and a background.

The paper's "very good performance" is measured against its competitors, and against RACE's own
refinement step started from the true labels.
"""

import itertools
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from numpy.random import Generator

from proofs_checks.sbm import suite
from proofs_checks.sbm._competitors import cluster_by_score, make_gao_method
from proofs_checks.sbm._designs import (
    POOLED,
    SCALED,
    THREE_GROUPS,
    Design,
    Labels,
    group_designs,
    list_designs,
    make_race_method,
    plot_settings,
    sample_measure,
    sample_random_design,
)
from ratecheck import Result, all_of, by_effort, montecarlo, sbm
from ratecheck.claims import Effort, Run, current_run

type Trials = Callable[[int], dict[str, list[float]]]

GIVEN = ["K = 3, n = 150, and Settings (I) to (V) of Section S4", SCALED, POOLED]
COMPETITORS = {
    "SCORE": cluster_by_score,
    "Gaoesc": make_gao_method("esc"),
    "Gaoinit": make_gao_method("init"),
}


def refine_true_labels(graph: Any, truth: Labels, rng: Generator) -> Labels:
    return sbm.race(graph, 2, lambda *_: truth, floor=0, rng=rng).labels


RACE = {"RACEesc": make_race_method("esc"), "RACEinit": make_race_method("init")}
ORACLE = "from the true labels"
METHODS = {**RACE, ORACLE: refine_true_labels, **COMPETITORS}
# The lambdas defer importing Numba, which listing the claims does not need.
SCORES: dict[str, Callable[[Labels, Labels], float]] = {
    "loss": lambda truth, labels: sbm.extraction_loss(truth, labels),
    "1 - NMI": lambda truth, labels: 1 - sbm.nmi(truth, labels, skip_shared_background=True),
}


def compute_scores(method: str, graph: Any, truth: Labels, rng: Generator) -> list[float]:
    labels = METHODS[method](graph, truth, rng)
    return [score(truth, labels) for score in SCORES.values()]


@lru_cache(maxsize=256)
def sample_scores(design: Design, method: str, seed: int, effort: Effort) -> Any:
    """One column for each of `SCORES`. The two figures share these fits, and so one stream."""
    with Run(seed, effort).active():
        return sample_measure(design, partial(compute_scores, method))


@lru_cache(maxsize=16)
def share_trials(designs: tuple[Design, ...], methods: tuple[str, ...], seed: int) -> Trials:
    """The methods' scores on graph 0, 1, ..., each drawn once for both figures."""
    with Run(seed).active():
        rng = montecarlo.stream(designs, methods)
    rows: list[dict[str, list[float]]] = []

    def get_trial(index: int) -> dict[str, list[float]]:
        while len(rows) <= index:
            graph, truth = sample_random_design(designs, rng)
            rows.append({name: compute_scores(name, graph, truth, rng) for name in methods})
        return rows[index]

    return get_trial


def check_mean_score(
    designs: tuple[Design, ...],
    methods: tuple[str, ...],
    score_name: str,
    statistic: Callable[[dict[str, float]], float],
    **options: Any,
) -> Result:
    """Check that a `statistic` of the methods' scores on one graph has a mean of at most 0."""
    get_trial = share_trials(designs, methods, (current_run() or Run()).seed)
    trials, column = map(get_trial, itertools.count()), [*SCORES].index(score_name)
    return montecarlo.mean(
        lambda _: statistic({name: scores[column] for name, scores in next(trials).items()}),
        at_most=0,
        light_tails=True,
        **options,
    )


def compare_with_oracle(figure: str, score_name: str, times: float, tolerance: float) -> Result:
    def check_method(method: str, designs: tuple[Design, ...]) -> Result:
        def compute_excess(scores: dict[str, float]) -> float:
            return scores[method] - times * scores[ORACLE]

        methods = *RACE, ORACLE
        return check_mean_score(designs, methods, score_name, compute_excess, tolerance=tolerance)

    def sample_score(design: Design, method: str) -> Any:
        return sample_scores(design, method, run.seed, run.effort)[:, [*SCORES].index(score_name)]

    run, groups = current_run() or Run(), group_designs(THREE_GROUPS)
    parts = {
        method: all_of({name: check_method(method, designs) for name, designs in groups.items()})
        for method in RACE
    }
    plotted = {name: name for name in METHODS if run.effort != "quick" or name not in COMPETITORS}
    plots = plot_settings(figure, THREE_GROUPS, score_name, plotted, sample_score)
    return all_of(parts).showing(*plots)


def compare_with_competitors(score_name: str) -> Result:
    """Check that the worse of RACE's two scores is, on average, at most the best competitor's."""
    return check_mean_score(
        list_designs(THREE_GROUPS.values()),
        (*RACE, *COMPETITORS),
        score_name,
        lambda scores: max(scores[x] for x in RACE) - min(scores[x] for x in COMPETITORS),
        tolerance=by_effort(quick=0.05, standard=0.02, deep=0.01),
        bounds=(-1, 1),
    )


@suite.claim(
    "figure-s4.loss",
    place="Figure S.4",
    latex=r"\mathbb{E}\,\ell_{\mathrm{RACE}} \le 2.5\,\mathbb{E}\,\ell_{\mathrm{ideal}}",
    given=GIVEN,
    origin="reconstructed",
)
def check_loss() -> Result:
    """RACEesc and RACEinit tell communities from the background well: averaged over a setting,
    their loss is at most 2.5 times that of the same refinement from the true labels."""
    return compare_with_oracle("Figure S.4", "loss", times=2.5, tolerance=0.02)


@suite.claim(
    "figure-s5.nmi",
    place="Figure S.5",
    latex=r"\mathbb{E}\,(1 - NMI_{\mathrm{RACE}}) \le 2\,\mathbb{E}\,(1 - NMI_{\mathrm{ideal}})",
    given=GIVEN,
    origin="reconstructed",
)
def check_nmi() -> Result:
    """RACEesc and RACEinit tell the communities apart well: averaged over a setting, their NMI
    falls short of 1 by at most twice as much as that of the same refinement from the true
    labels."""
    return compare_with_oracle("Figure S.5", "1 - NMI", times=2, tolerance=0.04)


COMPARISON_GIVEN = [*GIVEN[:2], "inferred: the competitors have their standard forms"]


@suite.claim(
    "figure-s4.competitors",
    place="Figure S.4",
    latex=r"\mathbb{E}\max\ell_{\mathrm{RACE}} \le \mathbb{E}\min\ell_{\mathrm{competitor}}",
    given=COMPARISON_GIVEN,
    origin="reconstructed",
)
def compare_loss() -> Result:
    """Averaged over all the settings, the worse of RACEesc and RACEinit on each graph has no
    greater loss than the best of SCORE, Gaoesc and Gaoinit."""
    return compare_with_competitors("loss")


@suite.claim(
    "figure-s5.competitors",
    place="Figure S.5",
    latex=r"\mathbb{E}\min NMI_{\mathrm{RACE}} \ge \mathbb{E}\max NMI_{\mathrm{competitor}}",
    given=COMPARISON_GIVEN,
    origin="reconstructed",
)
def compare_nmi() -> Result:
    """Averaged over all the settings, the worse of RACEesc and RACEinit on each graph has no
    smaller NMI than the best of SCORE, Gaoesc and Gaoinit."""
    return compare_with_competitors("1 - NMI")
