"""RACE: one likelihood step from a first labelling (Algorithm S1)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_real
from ratecheck.runtime.generators import Seed, make_generator
from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._adjacency import as_adjacency
from ratecheck.sbm._blocks import BACKGROUND, Blocks, Floats, Labels, build_planted_rates
from ratecheck.sbm._initialisers import (
    Initialiser,
    Trim,
    compute_initial_labels,
    validate_initialiser,
)

# Stands for log 0. Being finite, it gives 0 log 0 = 0.
LOG_ZERO = -1e100


@dataclass(frozen=True)
class Refinement:
    """The `labels` after refinement, with the whole graph's start and its edge probabilities.

    `edge_probabilities` has a row and a column for each group, the background's last.
    """

    labels: Labels
    initial_labels: Labels
    edge_probabilities: Floats


@dataclass(frozen=True)
class Rule:
    """How a node is labelled from its edges to a first labelling of the other nodes."""

    known: tuple[float, float] | None
    floor: float

    def __post_init__(self) -> None:
        require_real("floor", self.floor, 0, 0.5, ends="[]")
        if self.known is None:
            return
        if not isinstance(self.known, tuple | list) or len(self.known) != 2:
            raise InputError(f"known must be a pair (p, q), got {self.known!r}")
        p = require_real("known p", self.known[0], 0, 1, ends="(]")
        require_real("known q", self.known[1], 0, p, ends="[)")

    def estimate_edge_probabilities(self, blocks: Blocks) -> Floats:
        """The block densities, with one density q for all pairs that touch the background."""
        if self.known is not None:
            return build_planted_rates(*self.known, len(blocks.sizes) - 1)
        return _pool_densities(blocks.edges, blocks.pairs, float(self.floor))

    def label_nodes(self, blocks: Blocks, links: Floats) -> Labels:
        """The likeliest group of nodes outside the start, given their `links` to its groups."""
        outside = np.full(len(links), BACKGROUND)
        return _assign_by_likelihood(
            self.estimate_edge_probabilities(blocks), blocks.sizes, links, outside
        )


def race(
    adjacency: Any,
    n_communities: int,
    init: Initialiser = "esc",
    *,
    trim: Trim = None,
    known: tuple[float, float] | None = None,
    floor: float = 0.5,
    rng: Seed = None,
) -> Refinement:
    """Extract communities with RACE (Algorithm S1): initialise, then move each node once.

    Node i takes the label k that maximises the sum, over the other nodes j that the start c puts
    in a community, of A_ij log P[k, c(j)] + (1 - A_ij) log(1 - P[k, c(j)]). `init` and `trim` are
    as in `initialise`. P holds the start's block densities, or the pair `known=(p, q)` as in rule
    (3.12). Each block is credited with at least `floor` edges and as many missing edges, so that
    no single edge is decisive; the paper has `floor=0`.
    """
    graph, rule = as_adjacency(adjacency), Rule(known, floor)
    n_communities = validate_initialiser(graph.shape[0], n_communities, init, trim)
    start = compute_initial_labels(graph, n_communities, init, trim, make_generator(rng))
    return refine_labels(*start, rule)


def refine_labels(initial: Labels, links: Floats, rule: Rule) -> Refinement:
    """The likelihood step, from a start and each node's count of neighbours in its groups."""
    blocks = Blocks.from_links(initial, links)
    probabilities = rule.estimate_edge_probabilities(blocks)
    return Refinement(
        _assign_by_likelihood(probabilities, blocks.sizes, links, initial), initial, probabilities
    )


@compile_kernel()
def _pool_densities(edges: Floats, pairs: Floats, floor: float) -> Floats:
    densities, background = np.empty(pairs.shape), len(pairs) - 1
    pooled = edges[background].sum(), pairs[background].sum()
    for k, m in np.ndindex(pairs.shape):
        found, possible = pooled if max(k, m) == background else (edges[k, m], pairs[k, m])
        possible = max(possible, 1)
        densities[k, m] = min(max(found, floor), possible - floor) / possible
    return densities


@compile_kernel()
def _assign_by_likelihood(
    probabilities: Floats, sizes: NDArray[np.int64], links: Floats, own: Labels
) -> Labels:
    """Each node's likeliest group, given its `links` to the groups of a start that has it in `own`.

    Edges to the background have the same distribution under every label, and are left out. A tie
    goes to the background, and a group that the start left empty stays empty.
    """
    communities = len(sizes) - 1
    edge, no_edge = np.empty_like(probabilities), np.empty_like(probabilities)
    for cell, chance in np.ndenumerate(probabilities):
        edge[cell], no_edge[cell] = max(np.log(chance), LOG_ZERO), max(np.log(1 - chance), LOG_ZERO)
    labels = np.empty_like(own)
    for node in range(len(own)):
        best = -np.inf
        for label in range(BACKGROUND, communities):
            score = 0.0
            for k in range(communities):
                absent = sizes[k] - (own[node] == k) - links[node, k]
                score += links[node, k] * edge[label, k] + absent * no_edge[label, k]
            if score > best and sizes[label]:
                labels[node], best = label, score
    return labels
