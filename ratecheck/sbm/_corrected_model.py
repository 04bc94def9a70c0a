"""The degree-corrected planted partition model (Karrer and Newman, 2011; Newman, 2016).

Nodes i and j share a Poisson number of edges with mean θᵢθⱼ, times `ratio` if they are in one
group. θᵢ is the node's degree times a factor fitted for its group. Unlike in those papers, a node
is not paired with itself. Isolated nodes are labelled -1 and carry no evidence.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm import _corrected_evidence as evidence
from ratecheck.sbm import _corrected_kernels as kernels
from ratecheck.sbm._blocks import (
    BACKGROUND,
    Blocks,
    Floats,
    Int32s,
    Labels,
    Members,
    get_unsigned_arrays,
)
from ratecheck.sbm._variational import compact_labels

_MAX_SWEEPS = 20

type PairScorer = Callable[[Floats, Floats, Floats], Floats]


@dataclass(frozen=True)
class Partition:
    """Labels and their sufficient statistics, by group.

    `endpoints[r, s]` counts the edge endpoints in r whose other endpoint is in s, and
    `squared_degrees` sums the squares of the members' degrees. `margins` are those of the last
    sweep, if it produced these labels.
    """

    labels: Labels
    sizes: Floats
    squared_degrees: Floats
    endpoints: Floats
    margins: Int32s | None = None

    @classmethod
    def from_labels(cls, graph: csr_array, labels: Labels) -> Self:
        labels = compact_labels(np.where(np.diff(graph.indptr) > 0, labels, BACKGROUND))
        count = int(labels.max()) + 1
        endpoints = kernels.count_endpoints(
            get_unsigned_arrays(graph), labels.astype(np.int16), count
        )
        return cls.from_endpoints(graph, labels, endpoints)

    @classmethod
    def from_endpoints(
        cls, graph: csr_array, labels: Labels, endpoints: Floats, margins: Int32s | None = None
    ) -> Self:
        """Complete the statistics, and drop the groups that are empty."""
        sizes, squared_degrees = _sum_nodes(graph.indptr, labels, len(endpoints))
        kept = np.flatnonzero(sizes)
        if len(kept) < len(sizes):
            labels, endpoints = compact_labels(labels), endpoints[np.ix_(kept, kept)]
        return cls(labels, sizes[kept], squared_degrees[kept], endpoints, margins)

    @property
    def group_count(self) -> int:
        return len(self.sizes)

    @cached_property
    def volumes(self) -> Floats:
        """The sum of the degrees in each group."""
        volumes: Floats = self.endpoints.sum(axis=1)
        return volumes

    @cached_property
    def parameters(self) -> tuple[Floats, float, float]:
        """Each group's θ / degree, the ratio, and the log-likelihood ratio to one group."""
        inside = self.endpoints.trace() / 2
        return evidence.fit_parameters(self.volumes, self.squared_degrees, inside)

    @cached_property
    def log_bayes_factor(self) -> float:
        """The evidence for these labels against one group, by Laplace's method in log(ratio)."""
        if self.group_count < 2:
            return 0.0
        _, ratio, log_likelihood = self.parameters
        if ratio <= 1:
            return -math.inf
        return log_likelihood + evidence.compute_log_prior(self.sizes, self.endpoints)

    @cached_property
    def is_spurious(self) -> Members:
        return evidence.find_spurious_groups(self.sizes, self.volumes, self.endpoints)

    @property
    def resolution(self) -> float:
        """The resolution at which modularity is this model's likelihood (Newman, 2016)."""
        inside = (self.endpoints.trace() + 1) / (self.volumes.sum() + 2)
        expected = ((self.volumes / self.volumes.sum()) ** 2).sum()
        within, between = inside / expected, (1 - inside) / (1 - expected)
        return float((within - between) / math.log(within / between)) if within > between else 1.0

    def contract_groups(self) -> Self:
        """The same statistics with one label for each group, so that a merge relabels no nodes."""
        return replace(self, labels=np.arange(self.group_count), margins=None)

    def expand_groups(self, labels: Labels) -> Self:
        """Invert `contract_groups`, given the `labels` that it replaced."""
        return replace(self, labels=np.append(self.labels, BACKGROUND).take(labels))

    def merge_best_pair(self, score_pairs: PairScorer) -> Self:
        """Merge the two groups with the highest score. If any group is spurious, one of them is."""
        scores = score_pairs(self.sizes, self.volumes, self.endpoints)
        statistics = self.labels, self.sizes, self.squared_degrees, self.endpoints
        return type(self)(*_merge_best_pair(scores, self.is_spurious, *statistics))


def refine_partition(graph: csr_array, partition: Partition, tolerance: float) -> Partition:
    """Give each node its most probable label and refit, for as long as the evidence grows.

    Stop early once a sweep gains less than `tolerance` times the log Bayes factor.
    """
    for _ in range(_MAX_SWEEPS):
        if partition.group_count < 2:
            break
        refined = _sweep_nodes(graph, partition)
        if refined.log_bayes_factor <= partition.log_bayes_factor:
            break
        gain, partition = refined.log_bayes_factor - partition.log_bayes_factor, refined
        if gain < tolerance * abs(refined.log_bayes_factor):
            break
    return partition


def extend_partition(graph: csr_array, is_sampled: Members, partition: Partition) -> Partition:
    """Extend a `partition` of the subgraph `is_sampled` to all nodes."""
    count, (_, weights, _, ratio) = partition.group_count, _get_state(partition)
    labels = np.where(np.diff(graph.indptr) > 0, np.int16(count), np.int16(BACKGROUND))
    is_labelled = partition.labels != BACKGROUND
    labels[np.flatnonzero(is_sampled)[is_labelled]] = partition.labels[is_labelled]
    costs = np.log1p((ratio - 1) * weights / weights.sum()) / math.log(ratio)
    endpoints = partition.endpoints.copy()
    # Nodes in doubt wait until more of their neighbours have labels, so that errors do not spread.
    for min_lead in 1.5, 0.5, 0.5, 0.0:
        endpoints += kernels.extend_labels(get_unsigned_arrays(graph), labels, costs, min_lead)
    return Partition.from_endpoints(graph, labels.astype(np.int64), endpoints)


def compute_posteriors(
    graph: csr_array, partition: Partition, background: int = BACKGROUND
) -> tuple[Floats, Labels, Blocks]:
    """Each node's label probabilities given all other labels, their modes, and those blocks.

    The last column and block hold the isolated nodes and the group `background`.
    """
    count, arrays = partition.group_count, get_unsigned_arrays(graph)
    columns = np.arange(count + 1)
    columns[background] = count
    posteriors, labels = np.zeros((graph.shape[0], count + 1)), partition.labels.astype(np.int16)
    state, margins = _get_state(partition), _get_margins(graph, partition)
    modes = kernels.fill_posteriors(arrays, labels, state, margins, columns, posteriors)
    membership = np.eye(count + 1)[columns[:-1]]
    edges = membership.T @ partition.endpoints @ membership
    kernels.update_endpoints(arrays, columns.astype(np.int16)[partition.labels], modes, edges)
    np.fill_diagonal(edges, edges.diagonal() / 2)
    return posteriors, modes, Blocks(np.bincount(modes, minlength=count + 1), edges)


def _sweep_nodes(graph: csr_array, partition: Partition) -> Partition:
    """Update each label once."""
    labels, endpoints = partition.labels.astype(np.int16), partition.endpoints.copy()
    margins = _get_margins(graph, partition).copy()
    kernels.update_labels(
        get_unsigned_arrays(graph), labels, _get_state(partition), endpoints, margins
    )
    return Partition.from_endpoints(graph, labels.astype(np.int64), endpoints, margins)


def _get_state(partition: Partition) -> kernels.State:
    scales, ratio, _ = partition.parameters
    return partition.sizes.copy(), scales * partition.volumes, scales, ratio


def _get_margins(graph: csr_array, partition: Partition) -> Int32s:
    if partition.margins is not None:
        return partition.margins
    return np.asarray(-np.diff(graph.indptr), np.int32)


@compile_kernel()
def _merge_best_pair(
    scores: Floats,
    is_spurious: Members,
    labels: Labels,
    sizes: Floats,
    squared_degrees: Floats,
    endpoints: Floats,
) -> tuple[Labels, Floats, Floats, Floats]:
    count = len(sizes)
    if is_spurious.any():
        scores[~is_spurious] = -np.inf
    source, target = divmod(scores.argmax(), count)
    mapping = np.arange(count + 1)
    mapping[source], mapping[BACKGROUND] = target, BACKGROUND
    mapping -= mapping > source
    sums, merged = np.zeros((2, count - 1)), np.zeros((count - 1, count - 1))
    for group in range(count):
        sums[0, mapping[group]] += sizes[group]
        sums[1, mapping[group]] += squared_degrees[group]
        for other in range(count):
            merged[mapping[group], mapping[other]] += endpoints[group, other]
    return mapping[labels], sums[0], sums[1], merged


@compile_kernel()
def _sum_nodes(indptr: Labels, labels: Labels, group_count: int) -> tuple[Floats, Floats]:
    """The size of each group, and the sum of its squared degrees."""
    sizes, squared_degrees = np.zeros(group_count), np.zeros(group_count)
    for node, label in enumerate(labels):
        if label >= 0:
            sizes[label] += 1
            squared_degrees[label] += float(indptr[node + 1] - indptr[node]) ** 2
    return sizes, squared_degrees
