"""RACE, RACEn and the spectral starts against the paper's steps, written out on dense matrices.

As in the paper, the groups are numbered so that the background is last. The library's label -1
indexes it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
lazy from scipy.special import xlogy

from proofs_checks.sbm import suite
from ratecheck import Result, all_of, by_effort, montecarlo, prove, sbm

DRAWN = "drawn graphs with 12 to 17 nodes a group, where many scores are nearly tied"
ROUNDING = 1e-9


def draw_graphs(group_count: int, *, quick: int) -> Iterator[Any]:
    rng = montecarlo.stream(group_count)
    for _ in range(by_effort(quick=quick, standard=2 * quick, deep=30 * quick)):
        probabilities = rng.uniform(0.5, 0.7), rng.uniform(0.25, 0.35)
        graph, _ = sbm.sample(rng.integers(12, 18, group_count), probabilities, rng=rng)
        yield graph.toarray().astype(float)


def initialise_by_position(graph: Any, community_count: int, rng: Any = None) -> Any:
    """A deterministic start whose errors, and names of communities, depend on the edges."""
    degrees = np.asarray(graph.sum(axis=1)).astype(int)
    group_count = community_count + 1
    groups = np.arange(len(degrees)) * group_count // len(degrees)
    groups = (groups + (degrees % 7 == 0)) % group_count
    names = np.append(np.roll(np.arange(community_count), degrees.sum() // 2), -1)
    return names[groups]


def estimate_probabilities(A: Any, labels: Any, group_count: int) -> Any:
    """P⁰ of Algorithm S1, with q̂ in its last row. An empty block has density 0."""
    Z = np.eye(group_count)[labels]
    n = Z.sum(axis=0)
    P = Z.T @ A @ Z / np.maximum(np.outer(n, n) - np.diag(n), 1)
    P[-1] = np.average(P[-1], weights=[*n[:-1], (n[-1] - 1) / 2])
    return P


def compute_scores(row: Any, labels: Any, P: Any) -> Any:
    """The score of each label, for a node with the edges `row` to nodes with these `labels`."""
    edges, chances = row[labels >= 0], P[:, labels[labels >= 0]]
    return (xlogy(edges, chances) + xlogy(1 - edges, 1 - chances)).sum(axis=1)


@suite.claim(
    "algorithm-s1.steps",
    place="Algorithm S1",
    latex=r"\check c(i) = \arg\max_k \sum_{l<K} \sum_{j \ne i:\, c^0(j) = l}"
    r" A_{ij}\log P^0_{kl} + (1 - A_{ij})\log(1 - P^0_{kl})",
    given=[DRAWN, "K from 2 to 4", "the sum omits j = i, which the paper leaves unsaid"],
)
def check_race_steps() -> Result:
    """`race` with `floor=0` estimates the printed P⁰ and q̂, and gives each node a label of the
    largest score. With `known=(p, q)` it uses those in their place, as rule (3.12) does."""
    rows = []
    for K in 2, 3, 4:
        known = np.where(np.diag(np.arange(K) < K - 1), 0.6, 0.3)
        for A in draw_graphs(K, quick=4):
            start = initialise_by_position(A, K - 1)
            for pair, P in (None, estimate_probabilities(A, start, K)), ((0.6, 0.3), known):
                fit = sbm.race(A, K - 1, initialise_by_position, known=pair, floor=0)
                error = abs(fit.edge_probabilities - P)[:, :-1].max()
                for node, label in enumerate(fit.labels):
                    scores = compute_scores(np.delete(A[node], node), np.delete(start, node), P)
                    rows.append((K, node, error, scores.max() - scores[label]))
    group_counts, nodes, errors, deficits = np.transpose(rows)
    return all_of(
        {
            "P⁰": prove.at_most(errors, ROUNDING, K=group_counts),
            "labels": prove.at_most(deficits, ROUNDING, K=group_counts, node=nodes),
        }
    )


def trim_graph(A: Any, trim: float) -> Any:
    """A without the edges of the nodes whose degree is above `trim`."""
    is_kept = A.sum(axis=1) <= trim
    return A * np.outer(is_kept, is_kept)


def compute_esc_labels(A: Any, trim: float = np.inf) -> Any:
    """Algorithm 3 at K = 2, by trying every cut. None if rounding could change the answer."""
    vector = np.linalg.eigh(trim_graph(A, trim))[1][:, -1]
    splits = vector > np.sort(vector)[:-1, None]
    sizes = splits.sum(axis=1).clip(1)
    between = (splits @ (vector - vector.mean())) ** 2 / (sizes * (len(A) - sizes))
    second, best = np.argsort(between)[-2:]
    upper, lower = (
        A[side][:, side].sum() / max(side.sum() * (side.sum() - 1), 1)
        for side in (splits[best], ~splits[best])
    )
    if between[second] > (1 - 1e-3) * between[best] or upper == lower:
        return None
    return np.where(splits[best] == (upper > lower), 0, -1)


def check_leave_one_out(
    K: int, init: Any, compute_start: Callable[[Any], Any], *, quick: int, trim: float | None = None
) -> Result:
    rows = []
    for A in draw_graphs(K, quick=quick):
        fit = sbm.racen(A, K - 1, init, trim=trim, floor=0, rng=montecarlo.stream("racen"))
        for node, label in enumerate(fit.labels):
            others = np.arange(len(A)) != node
            reduced = A[others][:, others]
            if (start := compute_start(reduced)) is None:
                continue
            P = estimate_probabilities(reduced, start, K)
            scores = compute_scores(A[node, others], start, P)
            overlaps = np.eye(K)[start].T @ np.eye(K)[fit.initial_labels[others]]
            names = np.append(overlaps[:-1, :-1].argmax(axis=1), -1)
            rows.append((node, scores.max() - scores[names == label].max(initial=-np.inf)))
    nodes, deficits = np.transpose(rows)
    return prove.at_most(deficits, ROUNDING, node=nodes)


@suite.claim(
    "algorithm1.steps",
    place="Algorithm 1",
    latex=r"\check c(i) = \arg\max_k \sum_{l<K} \sum_{j:\, c^{0i}(j) = l}"
    r" A_{ij}\log P^{0i}_{kl} + (1 - A_{ij})\log(1 - P^{0i}_{kl})",
    given=[DRAWN, "a community is named after the whole graph's community that it overlaps most"],
    origin="reconstructed",
)
def check_racen_steps() -> Result:
    """`racen` with `floor=0` labels each node by the score of Algorithm S1, with the start and P⁰
    computed on the graph without that node."""
    by_position = partial(initialise_by_position, community_count=2)
    return all_of(
        {
            "K = 2, from ESC": check_leave_one_out(2, "esc", compute_esc_labels, quick=4),
            "K = 2, from trimmed ESC": check_leave_one_out(
                2, "esc", partial(compute_esc_labels, trim=14), quick=2, trim=14
            ),
            "K = 3": check_leave_one_out(3, initialise_by_position, by_position, quick=1),
        }
    )


def compute_embedding(A: Any, K: int, init: str, trim: float) -> Any:
    """The rows that a spectral start clusters."""
    values, vectors = np.linalg.eigh(trim_graph(A, trim))
    leading = np.argsort(-abs(values))[: K - 1 if init == "esc" else K]
    U = vectors[:, leading]
    return U * values[leading] @ U.T if init == "init" else U


@suite.claim(
    "algorithm-s1.options",
    place="Algorithm S1 and Section S.2.1",
    latex=r"P^0_{kl} = \frac{\min\{\max\{e_{kl}, 1/2\}, N_{kl} - 1/2\}}{N_{kl}},"
    r"\quad \tau = 2\bar d",
    given="drawn graphs with empty and complete blocks, or with degrees around 2d̄",
    origin="extension",
)
def check_options() -> Result:
    """By default `race` credits each block of N pairs with at least half an edge and half a missing
    edge. `trim="paper"` trims at twice the mean degree."""
    rng, errors = montecarlo.stream(), []
    for n1, n2 in rng.integers([8, 40], [14, 50], (by_effort(quick=4, standard=8, deep=100), 2)):
        graph, truth = sbm.sample([n1, n2], (1, 0), rng=rng)
        P = sbm.race(graph, 1, lambda *_, labels=truth: labels).edge_probabilities
        inside, total = n1 * (n1 - 1) / 2, (n1 + n2) * (n1 + n2 - 1) / 2
        floor_error = abs(P[:, 0] - [1 - 0.5 / inside, 0.5 / (total - inside)]).max()
        graph, _ = sbm.sample([n1, n2], (0.7, 0.1), rng=rng)
        levels: list[Any] = ["paper", 2 * graph.nnz / (n1 + n2)]
        named, numeric = (sbm.initialise(graph, 1, trim=level, rng=0) for level in levels)
        errors.append([floor_error, np.mean(named != numeric)])
    return prove.at_most(errors, ROUNDING, option=np.arange(2))


@suite.claim(
    "algorithm2.steps",
    place="Algorithms 2 and 3, Section S.5.2",
    latex=r"\|x_i - m_{c^0(i)}\|^2 \le \min_k \|x_i - m_k\|^2",
    given=[DRAWN, "K is 2 or 3", "τ trims about a tenth of the nodes", "to 1% of the variance"],
    origin="reconstructed",
)
def check_spectral_steps() -> Result:
    """INIT clusters the rows of the best rank-K approximation of the trimmed matrix, ESC those of
    its K - 1 leading eigenvectors, and SC those of K. Each row is nearest to its own cluster's
    mean, and the sparsest cluster is the background."""
    parts, rng = {}, montecarlo.stream()
    for init in "init", "esc", "sc":
        rows = []
        for K in 2, 3:
            for A in draw_graphs(K, quick=2):
                trim = float(np.quantile(A.sum(axis=1), 0.9))
                labels = sbm.initialise(A, K - 1, init, trim=trim, rng=rng)
                points, Z = compute_embedding(A, K, init, trim), np.eye(K)[labels]
                sizes = Z.sum(axis=0)
                distances = ((points[:, None] - Z.T @ points / sizes[:, None]) ** 2).sum(axis=-1)
                excess = ((distances * Z).sum(axis=1) - distances.min(axis=1)).max()
                densities = np.diag(Z.T @ A @ Z) / np.maximum(sizes * (sizes - 1), 1)
                rows.append((K, excess / points.var(axis=0).sum(), densities[-1], densities.min()))
        group_counts, excesses, background, sparsest = np.transpose(rows)
        parts[f"{init}, clusters"] = prove.at_most(excesses, 0.01, K=group_counts)
        parts[f"{init}, background"] = prove.at_most(background, sparsest, K=group_counts)
    return all_of(parts)
