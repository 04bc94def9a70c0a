"""The block-model sampler, RACE and RACEn, beside igraph and a plain SciPy script."""

import igraph
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans

from benchmarks.harness import Row, measure_best_time, measure_peak_megabytes
from ratecheck import sbm

THREADS = 1

SCRIPT = "eigsh + KMeans script"


def build_large_model(edges):
    """Groups of 15%, 15% and 70% with mean degree 20: 200,000 nodes for 2M edges."""
    scale = edges / 2e6
    return [round(size * scale) for size in (30_000, 30_000, 140_000)], (
        1.16e-3 / scale,
        5e-5 / scale,
    )


def build_block_matrix(sizes, p, q):
    matrix = np.full((len(sizes), len(sizes)), q)
    np.fill_diagonal(matrix[:-1, :-1], p)
    return matrix


def sample_baseline(sizes, p, q, rng):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    probabilities = build_block_matrix(sizes, p, q)[groups][:, groups]
    upper = np.triu(rng.random(probabilities.shape) < probabilities, 1)
    return sparse.csr_array(upper | upper.T, dtype=float)


def initialise_baseline(adjacency, n_communities, tol=1e-4):
    """ESC as one would first write it: group indicators, the background's last, and their P."""
    _, vectors = eigsh(adjacency, k=n_communities)
    clusters = KMeans(n_communities + 1, n_init=1, tol=tol, random_state=0).fit_predict(vectors)
    members = np.eye(n_communities + 1)[clusters]
    sizes = members.sum(axis=0)
    edge_counts, pairs = members.T @ (adjacency @ members), np.outer(sizes, sizes) - np.diag(sizes)
    order = np.argsort(-np.diag(edge_counts / pairs))
    edge_counts, pairs = edge_counts[order][:, order], pairs[order][:, order]
    densities = edge_counts / pairs
    densities[-1] = (2 * edge_counts[-1].sum() - edge_counts[-1, -1]) / (
        2 * pairs[-1].sum() - pairs[-1, -1]
    )
    return members[:, order], densities


def refine_baseline(rows, members, densities):
    links, inside = rows @ members[:, :-1], densities[:, :-1].T
    scores = links @ np.log(inside) + (members[:, :-1].sum(axis=0) - links) @ np.log1p(-inside)
    best = scores.argmax(axis=1)
    return np.where(best == len(densities) - 1, -1, best)


def run_baseline_race(adjacency, n_communities):
    return refine_baseline(adjacency, *initialise_baseline(adjacency, n_communities))


def run_baseline_racen(adjacency):
    """Lloyd's algorithm runs to convergence, so that its labels are comparable to RACE's."""
    nodes, labels = np.arange(adjacency.shape[0]), []
    for node in nodes:
        others = np.delete(nodes, node)
        start = initialise_baseline(adjacency[others][:, others], 1, tol=0)
        labels.extend(refine_baseline(adjacency[[node]][:, others], *start))
    return np.array(labels)


def measure_sampling():
    sizes, (p, q) = build_large_model(2e6)
    matrix = build_block_matrix(sizes, p, q).tolist()
    measured = measure_best_time(lambda: sbm.sample(sizes, matrix, rng=0))
    work = "sample 200,000 nodes and 2M edges to CSR"
    peer_value = measure_best_time(lambda: igraph.Graph.SBM(matrix, sizes))
    yield Row(
        work, measured, "igraph's generator, without conversion to CSR", peer_value, at_least=3
    )


def measure_large_race():
    adjacency, _ = sbm.sample(*build_large_model(2e6), rng=0)
    measured = measure_best_time(lambda: sbm.race(adjacency, 2, rng=0))
    peer_value = measure_best_time(lambda: run_baseline_race(adjacency, 2))
    yield Row("RACE on 200,000 nodes and 2M edges", measured, SCRIPT, peer_value, at_least=2)


def measure_small_replicates():
    sizes, p, q, rng = [100, 100, 100], 0.28, 0.056, np.random.default_rng(0)
    measured = measure_best_time(
        lambda: [sbm.race(sbm.sample(sizes, (p, q), rng=rng)[0], 2, rng=rng) for _ in range(200)]
    )
    peer_value = measure_best_time(
        lambda: [run_baseline_race(sample_baseline(sizes, p, q, rng), 2) for _ in range(200)]
    )
    yield Row(
        "200 replicates of sampling and RACE, n = 300", measured, SCRIPT, peer_value, at_least=4
    )


def measure_leave_one_out():
    adjacency, _ = sbm.sample([1000, 1000], (0.02, 0.005), rng=0)

    def initialise_from_scratch(graph, n_communities, rng):
        return sbm.initialise(graph, n_communities, rng=rng)

    def time_method(method):
        found = []
        return measure_best_time(lambda: found.append(method()), repeat=2), found[0]

    measured, labels = time_method(lambda: sbm.racen(adjacency, 1, rng=0).labels)
    work = "RACEn on 2,000 nodes"
    scripted, baseline_labels = time_method(lambda: run_baseline_racen(adjacency))
    yield Row(work, measured, f"2,000 cold restarts of the {SCRIPT}", scripted, at_least=10)
    restarted, cold_labels = time_method(
        lambda: sbm.racen(adjacency, 1, initialise_from_scratch, rng=0).labels
    )
    yield Row(work, measured, "2,000 cold restarts of our own ESC", restarted)
    for name, others in ("the script's", baseline_labels), ("our own", cold_labels):
        differing = int((labels != others).sum())
        yield Row(
            f"{work}: labels unlike {name} cold restarts'", differing, unit="nodes", at_most=0
        )


def run_short():
    yield from measure_sampling()
    yield from measure_large_race()
    yield from measure_small_replicates()
    yield from measure_leave_one_out()


def run_long():
    def time_per_edge(edges, repeat):
        model = build_large_model(edges)
        return (
            measure_best_time(lambda: sbm.race(sbm.sample(*model, rng=0)[0], 2, rng=0), repeat)
            / edges
        )

    work, small = "sampling and RACE on 50M edges", time_per_edge(2e6, 5)
    growth = time_per_edge(50e6, 2) / small
    yield Row(f"{work}: time an edge, over that at 2M", growth, unit="times", at_most=2)
    model = build_large_model(50e6)
    code = f"from ratecheck import sbm; sbm.race(sbm.sample(*{model}, rng=0)[0], 2, rng=0)"
    yield Row(f"{work}: peak memory", measure_peak_megabytes(code), unit="MB", at_most=3000)
