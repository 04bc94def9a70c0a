"""`sbm.extract`: its speed beside NetworKit and igraph, and its accuracy beside the oracle."""

import itertools
import os
from dataclasses import dataclass, replace
from pathlib import Path

import igraph
import networkit
import numpy as np
from scipy import sparse, stats

from benchmarks._networks import (
    read_real_networks,
    sample_degree_corrected,
    sample_lfr,
    sample_power_law,
    score_labels,
    score_leiden,
)
from benchmarks.harness import Row, measure_best_time, measure_peak_megabytes
from benchmarks.sbm_paper import build_large_model
from ratecheck import sbm

THREADS = 1
DATA_DIRECTORY = Path(os.environ.get("RATECHECK_DATA", "data"))
NODES = (1000, 5000, 20_000)
COMMUNITY_FRACTIONS = (0.02, 0.05, 0.1, 0.3, 0.5, 0.8)
RATIOS = (3, 10, 50)
ROUND_P = np.outer(10.0 ** np.arange(-4, 0), [1, 1.5, 2, 3, 5, 7]).ravel()


@dataclass(frozen=True)
class Cell:
    """A community of n1 nodes among n. Errors are counted in nodes a graph."""

    n: int
    n1: int
    p: float
    q: float

    @property
    def oracle(self):
        return self.n * np.exp(sbm.log_bayes_error(self.n1, self.n - self.n1, self.p, self.q))

    @property
    def one_cutoff_oracle(self):
        """The oracle restricted to one cutoff for all nodes: two would reveal a node's label."""
        cutoffs = np.arange(self.n1)
        missed = self.n1 * stats.binom.cdf(cutoffs, self.n1 - 1, self.p)
        return (missed + (self.n - self.n1) * stats.binom.sf(cutoffs, self.n1, self.q)).min()

    @property
    def is_feasible(self):
        signal = (self.n1 * (self.p - self.q)) ** 2 / (self.n * self.q)
        return signal >= 3 and self.oracle < 0.05 * min(self.n1, self.n - self.n1)

    def sample_graphs(self, communities, most, rng):
        """Up to `most` graphs and their labels, and fewer once they hold 3M edges in all."""
        sizes = [self.n1] * communities + [self.n - communities * self.n1]
        edges = (self.n**2 * self.q + communities * self.n1**2 * self.p) / 2
        for _ in range(int(np.clip(3e6 / edges, 2, most))):
            yield sbm.sample(sizes, (self.p, self.q), rng=rng)


def generate_cells(levels):
    """The `levels` hardest feasible values of p for each n, β and p/q."""
    for n, fraction, ratio in itertools.product(NODES, COMMUNITY_FRACTIONS, RATIOS):
        candidates = (Cell(n, round(fraction * n), p, p / ratio) for p in ROUND_P)
        yield from itertools.islice((cell for cell in candidates if cell.is_feasible), levels)


def count_errors(cell, rng):
    """A row a graph: the errors of `extract`, those that it expects, and those of RACE."""
    rows = []
    for graph, truth in cell.sample_graphs(1, 60, rng):
        found = sbm.extract(graph, rng=rng)
        printed = sbm.race(graph, 1, "esc", trim="paper", floor=0, rng=rng)
        expected = (1 - found.probabilities.max(axis=1)).sum()
        rows.append([(found.labels != truth).sum(), expected, (printed.labels != truth).sum()])
    return np.array(rows)


def exceeds_limit(errors, allowed):
    """Whether the mean is over three standard errors above `allowed`.

    The error is Poisson's. The sample's own would grow with one outlier, and so mask it.
    """
    return errors.mean() - allowed > 3 * np.sqrt(allowed / len(errors))


def measure_accuracy(rng):
    grid = {cell: count_errors(cell, rng) for cell in generate_cells(levels=2)}
    work = f"{len(grid)} regimes, {sum(map(len, grid.values())):,} graphs"
    oracles = {"the Bayes oracle's": "oracle", "the one-cutoff oracle's": "one_cutoff_oracle"}
    for label, name in oracles.items():
        allowed = {cell: getattr(cell, name) for cell in grid}
        over = sum(exceeds_limit(grid[cell][:, 0], 1.3 * allowed[cell]) for cell in grid)
        target = 0 if name == "one_cutoff_oracle" else None
        title = f"{work}: regimes with over 1.3 times {label} errors"
        yield Row(title, over, unit="", at_most=target)
        seen = [cell for cell in grid if allowed[cell] * len(grid[cell]) >= 100]
        ratios = [grid[cell][:, 0].mean() / allowed[cell] for cell in seen]
        for summary, ratio in ("median", np.median(ratios)), ("greatest", max(ratios)):
            where = f"the {len(seen)} regimes where it errs 100 times or more"
            yield Row(f"errors over {label}, {summary} of {where}", ratio, unit="times")
    # Half an error is added to each regime's count, since many have none.
    rates = [(rows.sum(axis=0) + 0.5) / (len(rows) * cell.n) for cell, rows in grid.items()]
    measured, _, peer_value = stats.gmean(rates)
    peer = "RACE with ESC as printed"
    yield Row(f"{work}: geometric mean error", measured, peer, peer_value, unit="", at_least=10)
    observed, expected, _ = np.concatenate(list(grid.values())).sum(axis=0)
    yield Row(
        "errors made, over those that the probabilities predict", observed / expected, unit="times"
    )


def measure_count_selection(rng):
    for communities in range(6):
        right = [
            sbm.extract(graph, rng=rng).n_communities == communities
            for cell in generate_cells(levels=1)
            if communities * cell.n1 <= cell.n
            for graph, _ in cell.sample_graphs(communities, 10, rng)
        ]
        work = f"number of communities chosen rightly in {len(right)} graphs with {communities}"
        yield Row(work, 100 * np.mean(right), unit="%", at_least=95)


def measure_scaling():
    def time_per_edge(edges, repeat):
        graph, _ = sbm.sample(*build_large_model(edges), rng=0)
        return measure_best_time(lambda: sbm.extract(graph, rng=0), repeat) / edges

    work, growth = "extract on 50M edges", time_per_edge(50e6, 1) / time_per_edge(2e6, 5)
    yield Row(f"{work}: time an edge, over that at 2M", growth, unit="times", at_most=2)
    graph = f"sbm.sample(*{build_large_model(50e6)}, rng=0)[0]"
    peak = measure_peak_megabytes(f"from ratecheck import sbm; sbm.extract({graph}, rng=0)")
    yield Row(f"{work}: peak memory, the graph included", peak, unit="MB", at_most=3000)


def measure_null_rate(rng):
    for n, repeat in (500, 20), (2000, 10), (20_000, 3):
        is_empty = [
            sbm.extract(sample_power_law(n, exponent, degree, rng)[0], rng=rng).n_communities == 0
            for exponent, degree in itertools.product((2.1, 2.5, 3), (1, 2, 3, 5, 10))
            for _ in range(repeat)
        ]
        work = f"no community found in {len(is_empty)} power-law graphs of {n:,} nodes"
        yield Row(work, 100 * np.mean(is_empty), unit="%", at_least=95)


def compare_with_leiden(name, networks):
    """The mean adjusted Rand index over (graph, groups, seed), which must reach Leiden's."""
    scores = [
        (
            score_labels(graph, groups, sbm.extract(graph, rng=seed).labels),
            score_leiden(graph, groups, seed),
        )
        for graph, groups, seed in networks
    ]
    measured, peer_value = np.mean(scores, axis=0)
    return Row(
        f"adjusted Rand index, {name}", measured, "igraph's Leiden", peer_value, "", at_most=1
    )


def measure_agreement():
    if DATA_DIRECTORY.is_dir():
        trials = {
            name: [(graph, groups, seed) for seed in range(5)]
            for name, graph, groups in read_real_networks(DATA_DIRECTORY)
        }
        for name, networks in trials.items():
            yield replace(compare_with_leiden(name, networks), at_most=None)
        yield compare_with_leiden("mean of the five", itertools.chain(*trials.values()))
    for n, mixing in itertools.product((1000, 5000), (0.1, 0.3, 0.4, 0.5)):
        networks = ((*sample_lfr(n, mixing, seed), seed) for seed in range(3))
        row = compare_with_leiden(f"LFR, {n:,} nodes, μ = {mixing}", networks)
        yield replace(row, at_most=None)


def compare_speed(name, adjacency, *, with_leiden=False):
    n, endpoints = adjacency.shape[0], np.array(sparse.triu(adjacency).coords, np.uint64)
    model = sbm.extract(adjacency, rng=0).model
    measured = measure_best_time(lambda: sbm.extract(adjacency, rng=0))
    work = f"extract on 200,000 nodes and 2M edges, {name} ({model} model selected)"

    networkit.setNumberOfThreads(THREADS)
    graph = networkit.GraphFromCoo(tuple(endpoints), n=n)
    peer_value = measure_best_time(lambda: networkit.community.PLM(graph).run(), repeat=2)
    yield Row(work, measured, "NetworKit's PLM", peer_value, at_least=5)

    if with_leiden:
        graph = igraph.Graph(n, endpoints.T.astype(np.int64))
        peer_value = measure_best_time(lambda: graph.community_leiden("modularity"), repeat=1)
        yield Row(work, measured, "igraph's Leiden", peer_value, at_least=10)


def run_short():
    rng, (sizes, rates) = np.random.default_rng(0), build_large_model(2e6)
    adjacency, _ = sbm.sample(sizes, rates, rng=0)
    yield from compare_speed("two communities", adjacency, with_leiden=True)
    adjacency = sample_degree_corrected(sizes, *rates, rng)
    yield from compare_speed("two communities, power-law degrees", adjacency)
    adjacency, _ = sample_power_law(200_000, 2.5, 7, rng, group_count=20, mixing=0.3)
    yield from compare_speed("20 groups, power-law degrees", adjacency)


def run_long():
    yield from measure_null_rate(np.random.default_rng(2))
    yield from measure_agreement()
    yield from measure_accuracy(np.random.default_rng(0))
    yield from measure_count_selection(np.random.default_rng(1))
    yield from measure_scaling()
