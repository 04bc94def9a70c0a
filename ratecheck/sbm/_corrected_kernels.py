"""The passes over the edges under the degree-corrected model.

A node's *margin* is a lower bound on its neighbours in its own group, minus the most in any other.
Where it proves that the node's label is certain, a pass skips the node without reading its edges.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._blocks import Floats, Int32s, Labels, prefetch_neighbour
from ratecheck.sbm._kernels import prefetch

# Labels are read in random order, so they should fit in the cache.
type ShortLabels = NDArray[np.int16]
# The indptr and indices of the adjacency matrix.
type Pattern = tuple[NDArray[Any], NDArray[Any]]
# By group, the size, the sum of θ and θ / degree; then the ratio.
type State = tuple[Floats, Floats, Floats, float]

# A label whose log-posterior is this far below the highest gets probability 0.
_NEGLIGIBLE_LOG_ODDS = 12


@compile_kernel()
def count_endpoints(graph: Pattern, labels: ShortLabels, group_count: int) -> Floats:
    """The edge endpoints in each group, by the group of the other endpoint."""
    indptr, indices = graph
    endpoints = np.zeros((group_count, group_count), np.int64)
    for node, label in enumerate(labels):
        for position in range(indptr[node], indptr[node + 1]):
            prefetch_neighbour(labels, indices, position)
            endpoints[np.uint16(label), np.uint16(labels[indices[position]])] += 1
    return endpoints.astype(np.float64)


@compile_kernel()
def update_endpoints(
    graph: Pattern, labels: ShortLabels, updated: Labels, endpoints: Floats
) -> None:
    """Change `labels` to `updated`, and `endpoints` with them, in place."""
    for node, label in enumerate(updated):
        if label != labels[node]:
            _move_node(graph, labels, node, label, endpoints)


@compile_kernel(fastmath=True)
def extend_labels(graph: Pattern, labels: ShortLabels, costs: Floats, min_lead: float) -> Floats:
    """Label in turn the nodes marked `len(costs)`, and return the endpoints that this adds.

    A label scores the node's neighbours that have it, minus its cost for each labelled neighbour.
    A node stays marked unless its best score exceeds the second by `min_lead`.
    """
    indptr, count = graph[0], len(costs)
    links, endpoints = np.zeros(count + 1, np.int32), np.zeros((count, count), np.int64)
    for node, current in enumerate(labels):
        if current == count:
            _count_links(graph, labels, node, links)
            labelled_count = float(indptr[node + 1] - indptr[node]) - links[count]
            best, best_score, second_score = 0, -1e300, -1e300
            for group in range(count):
                score = links[group] - labelled_count * costs[group]
                best = group if score > best_score else best
                second_score = max(second_score, min(score, best_score))
                best_score = max(score, best_score)
            if best_score - second_score < min_lead:
                continue
            labels[node] = best
            for group in range(count):
                endpoints[np.uint16(best), group] += links[group]
    return (endpoints + endpoints.T).astype(np.float64)


@compile_kernel(fastmath=True)
def update_labels(
    graph: Pattern, labels: ShortLabels, state: State, endpoints: Floats, margins: Int32s
) -> None:
    """Give each node in turn its most probable label, and update the other arguments in place."""
    (indptr, indices), (sizes, weights, scales, ratio) = graph, state
    count, total, log_ratio = len(sizes), weights.sum(), math.log(ratio)
    log_sizes, log_norms = np.log(sizes + 1), np.log(total + (ratio - 1) * weights)
    max_log_size, min_log_norm = log_sizes.max(), log_norms.min()
    links = np.zeros(count, np.int32)
    for node, current in enumerate(labels):
        if current < 0:
            continue
        degree = float(indptr[node + 1] - indptr[node])
        bound = _bound_log_odds(
            log_sizes[current] - max_log_size, ratio, degree, log_norms[current] - min_log_norm
        )
        if bound + margins[node] * log_ratio > 0:
            continue
        _count_links(graph, labels, node, links)
        margins[node] = _compute_margin(links, current)
        if bound + margins[node] * log_ratio > 0:
            continue
        remaining = max(weights[current] - degree * scales[current], 0.0)
        log_size, log_norm = math.log(sizes[current]), math.log(total + (ratio - 1) * remaining)
        best = current
        best_score = _score_label(log_size, links[current], log_ratio, degree, log_norm)
        for group in range(count):
            score = _score_label(
                log_sizes[group], links[group], log_ratio, degree, log_norms[group]
            )
            if score > best_score and group != current:
                best, best_score = group, score
        if best == current:
            continue
        _move_node(graph, labels, node, best, endpoints)
        sizes[current], weights[current] = sizes[current] - 1, remaining
        log_sizes[current], log_norms[current] = log_size, log_norm
        sizes[best] += 1
        weights[best] += degree * scales[best]
        log_sizes[best] = math.log(sizes[best] + 1)
        log_norms[best] = math.log(total + (ratio - 1) * weights[best])
        max_log_size, min_log_norm = max(max_log_size, log_sizes[best]), min(min_log_norm, log_norm)
        margins[node] = _compute_margin(links, best)
        for position in range(indptr[node], indptr[node + 1]):
            label = labels[indices[position]]
            margins[indices[position]] -= int(label != best) + int(label == current)


@compile_kernel(fastmath=True)
def fill_posteriors(
    graph: Pattern,
    labels: ShortLabels,
    state: State,
    margins: Int32s,
    columns: Labels,
    posteriors: Floats,
) -> Labels:
    """Add each group's probability to its column of `posteriors`, and return each row's argmax."""
    indptr, (sizes, weights, scales, ratio) = graph[0], state
    count, total, log_ratio = len(sizes), weights.sum(), math.log(ratio)
    log_sizes, log_norms = np.log(sizes + 1), np.log(total + (ratio - 1) * weights)
    max_log_size, min_log_norm = log_sizes.max(), log_norms.min()
    modes, is_doubtful = columns[labels], np.zeros(len(labels), np.bool_)
    for node, current in enumerate(labels):
        degree = float(indptr[node + 1] - indptr[node])
        bound = _bound_log_odds(
            log_sizes[current] - max_log_size, ratio, degree, log_norms[current] - min_log_norm
        )
        bound += margins[node] * log_ratio
        is_doubtful[node] = (bound <= _NEGLIGIBLE_LOG_ODDS) & (degree > 0)
        posteriors[node, modes[node]] = not is_doubtful[node]
    links, scores, nodes = np.zeros(count, np.int32), np.zeros(count), np.flatnonzero(is_doubtful)
    for rank in range(len(nodes)):
        # Rows are read sparsely, so the hardware does not prefetch them.
        node, upcoming = int(nodes[rank]), nodes[min(rank + 8, len(nodes) - 1)]
        prefetch(graph[1], indptr[upcoming])
        prefetch(posteriors[upcoming], modes[upcoming])
        current, mode, degree = labels[node], modes[node], float(indptr[node + 1] - indptr[node])
        _count_links(graph, labels, node, links)
        remaining = max(weights[current] - degree * scales[current], 0.0)
        log_size, log_norm = math.log(sizes[current]), math.log(total + (ratio - 1) * remaining)
        for group in range(count):
            scores[group] = _score_label(
                log_sizes[group], links[group], log_ratio, degree, log_norms[group]
            )
        scores[current] = best_score = _score_label(
            log_size, links[current], log_ratio, degree, log_norm
        )
        for group in range(count):
            best_score = max(best_score, scores[group])
        normaliser = 0.0
        for group in range(count):
            if scores[group] > best_score - _NEGLIGIBLE_LOG_ODDS:
                column, odds = columns[group], math.exp(scores[group] - best_score)
                posteriors[node, column] += odds
                normaliser += odds
                if posteriors[node, column] > posteriors[node, mode]:
                    modes[node] = mode = column
        for column in range(posteriors.shape[1]):
            posteriors[node, column] /= normaliser
    return modes


@compile_kernel(forceinline=True)
def _count_links(graph: Pattern, labels: ShortLabels, node: int, links: Int32s) -> None:
    """Overwrite `links` with the number of `node`'s neighbours in each group."""
    indptr, indices = graph
    for group in range(len(links)):
        links[group] = 0
    for position in range(indptr[node], indptr[node + 1]):
        prefetch_neighbour(labels, indices, position)
        links[np.uint16(labels[indices[position]])] += 1


@compile_kernel(forceinline=True)
def _compute_margin(links: Int32s, label: int) -> int:
    highest = 0
    for group in range(len(links)):
        highest = max(highest, links[group] * (group != label))
    return int(links[label] - highest)


@compile_kernel(forceinline=True)
def _move_node(
    graph: Pattern, labels: ShortLabels, node: int, label: int, endpoints: Floats
) -> None:
    indptr, indices = graph
    previous, labels[node] = labels[node], label
    for position in range(indptr[node], indptr[node + 1]):
        other = labels[indices[position]]
        endpoints[previous, other] -= 1
        endpoints[other, previous] -= 1
        endpoints[label, other] += 1
        endpoints[other, label] += 1


@compile_kernel(forceinline=True)
def _score_label(
    log_size: float, link_count: int, log_ratio: float, degree: float, log_norm: float
) -> float:
    """The log-posterior of a label, up to a constant.

    Given its degree, a node in group r sends each edge to node j with probability proportional to
    θⱼ, times the ratio if j is in r. `log_norm` is the log of the sum of those terms.
    """
    return log_size + link_count * log_ratio - degree * log_norm


@compile_kernel(forceinline=True)
def _bound_log_odds(log_size_gap: float, ratio: float, degree: float, log_norm_gap: float) -> float:
    """A lower bound on the log-odds of a node's label against any other, at a margin of 0."""
    # The 1 exceeds log(size + 1) - log(size), the effect of leaving the node out of its group.
    return log_size_gap - 1 - degree * log_norm_gap if ratio > 1 else -1e300
