"""The search under the degree-corrected model: propose by modularity, merge, refine, repeat."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from ratecheck.sbm._core_sample import sample_core
from ratecheck.sbm._corrected_evidence import score_linkage, score_merges
from ratecheck.sbm._corrected_model import PairScorer, Partition, extend_partition, refine_partition
from ratecheck.sbm._division import induce_subgraph, is_small
from ratecheck.sbm._louvain import maximise_modularity


def search_partition(graph: csr_array, max_groups: int, rng: np.random.Generator) -> Partition:
    """The partition of highest evidence found, which may be the one with a single group.

    A large graph is searched on its core. If that has no groups, or more than can be kept, the
    groups may be too small to show in it, and the whole graph is searched.
    """
    if not is_small(graph) and (is_sampled := sample_core(graph)) is not None:
        core = induce_subgraph(graph, is_sampled)
        partition = _search_resolutions(core, max_groups, rng) if core.nnz else None
        if partition and 1 < partition.group_count < max_groups:
            partition = _optimise_partition(graph, extend_partition(graph, is_sampled, partition))
            if _get_evidence(partition) > 0:
                return partition
    return _search_resolutions(graph, max_groups, rng)


def _search_resolutions(graph: csr_array, max_groups: int, rng: np.random.Generator) -> Partition:
    best = Partition.from_labels(graph, np.zeros(graph.shape[0], np.int64))
    # A small graph is cheap to search, and its result depends more on the order of the nodes.
    for initial in (1.0, 0.5, 2.0, 1.0) if is_small(graph) else (1.5,):
        resolution = initial
        for _ in range(3):
            labels = maximise_modularity(graph, resolution, max(max_groups, 2), rng)
            proposal = Partition.from_labels(graph, labels)
            if proposal.log_bayes_factor == best.log_bayes_factor:
                break
            trial = _optimise_partition(graph, proposal)
            best = max(best, trial, key=_get_evidence)
            is_final = trial.group_count in (1, max_groups) or trial.log_bayes_factor < 0
            # Merging stands in for a lower resolution, which is tried only on a small graph.
            lower = 0.9 if is_small(graph) else 0
            if is_final or lower < trial.resolution / resolution < 1.2:
                break
            resolution = trial.resolution
    return best


def resize_partition(
    graph: csr_array, partition: Partition, group_count: int, rng: np.random.Generator
) -> Partition:
    """The best assortative partition found with `group_count` groups, or else `partition`."""
    best = _merge_to_count(graph, partition, group_count)
    for resolution in np.geomspace(0.25, 64, 33 if is_small(graph) else 9):
        if best and (resolution > 2 or not is_small(graph)):
            break
        labels = maximise_modularity(graph, resolution, 2 * group_count, rng)
        trial = _merge_to_count(graph, Partition.from_labels(graph, labels), group_count)
        if trial and (not best or trial.log_bayes_factor > best.log_bayes_factor):
            best = trial
    return best or partition


def has_background_group(partition: Partition) -> bool:
    """Whether one group has 2/3 of the nodes and under 1.25 times the edges its degrees predict.

    Given the degrees, the complement of a community is itself assortative, but only slightly.
    """
    largest = int(partition.sizes.argmax())
    expected = partition.volumes[largest] ** 2 / partition.volumes.sum()
    is_large = 3 * partition.sizes[largest] >= 2 * partition.sizes.sum()
    return bool(is_large and expected < partition.endpoints[largest, largest] < 1.25 * expected)


def _get_evidence(partition: Partition) -> float:
    return -math.inf if partition.is_spurious.any() else partition.log_bayes_factor


def _optimise_partition(graph: csr_array, partition: Partition) -> Partition:
    """Refine and merge in turn, until no merge raises the evidence."""
    while True:
        refined = _refine_labels(graph, partition)
        # Greedy evidence can join small communities before the fragments of a large one.
        paths = (_generate_merges(refined, score) for score in (score_merges, score_linkage))
        merged = max(chain(*paths), key=_get_evidence)
        if merged.group_count == refined.group_count:
            return refined
        partition = merged.expand_groups(refined.labels)


def _merge_to_count(graph: csr_array, partition: Partition, group_count: int) -> Partition | None:
    for contracted in _generate_merges(partition, score_merges):
        if contracted.group_count == group_count:
            merged = contracted.expand_groups(partition.labels)
            for candidate in _refine_labels(graph, merged), merged:
                has_edges = candidate.endpoints.diagonal().all()
                is_assortative = has_edges and candidate.log_bayes_factor > -math.inf
                if candidate.group_count == group_count and is_assortative:
                    return candidate
    return None


def _refine_labels(graph: csr_array, partition: Partition) -> Partition:
    return refine_partition(graph, partition, 0 if is_small(graph) else 0.001)


def _generate_merges(partition: Partition, score_pairs: PairScorer) -> Iterator[Partition]:
    """`partition`, and each result of greedy pairwise merging down to two groups, contracted."""
    partition = partition.contract_groups()
    yield partition
    while partition.group_count > 2:
        partition = partition.merge_best_pair(score_pairs)
        yield partition
