"""Read a third-party extractor's output as a partition, and match its groups to the true ones."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from ratecheck.testing._contract import MalformedOutputError

type Labels = NDArray[np.integer]

BACKGROUND = -1
_LABEL_ATTRIBUTES = ("labels", "labels_", "membership")


def parse_labels(output: Any, node_count: int) -> Labels:
    """Each node's group as 0, 1, ..., or `BACKGROUND` if `output` explicitly leaves it out."""
    name = next((name for name in _LABEL_ATTRIBUTES if hasattr(output, name)), None)
    output = getattr(output, name) if name else output
    if isinstance(output, Mapping) and output.keys() == set(range(node_count)):
        output = [output[node] for node in range(node_count)]
    if isinstance(output, Iterable) and not isinstance(output, np.ndarray | str | Mapping):
        output = list(output)
        if all(isinstance(item, Collection) and not isinstance(item, str) for item in output):
            return _parse_node_sets(output, node_count)
    labels = np.asarray(output, dtype=object).squeeze()
    if labels.shape != (node_count,):
        found = f"shape {labels.shape}" if labels.ndim else f"{output!r:.60}"
        raise MalformedOutputError(f"extract must return {node_count} labels, got {found}")
    groups = {label: index for index, label in enumerate(dict.fromkeys(labels.tolist()))}
    for label in groups:
        if isinstance(label, float | np.floating) and not label.is_integer():
            raise MalformedOutputError(f"extract must return discrete labels, got {label}")
    if groups.keys() != {-1, 1}:  # The signs of an eigenvector mark no background.
        groups[-1] = BACKGROUND
    return np.array([groups[label] for label in labels.tolist()])


def _parse_node_sets(node_sets: list[Collection[Any]], node_count: int) -> Labels:
    nodes = [node for node_set in node_sets for node in node_set]
    are_indices = all(
        isinstance(node, int | np.integer) and 0 <= node < node_count for node in nodes
    )
    if not are_indices or len(set(nodes)) < len(nodes):
        raise MalformedOutputError(
            f"extract must return {node_count} labels, or disjoint sets of nodes from 0 to "
            f"{node_count - 1}, got {node_sets!r:.60}"
        )
    labels = np.full(node_count, BACKGROUND)
    for index, node_set in enumerate(node_sets):
        labels[list(node_set)] = index
    return labels


def match_labels(labels: Labels, truth: Labels) -> Labels:
    """Rename one group to each true community, with the fewest errors. The rest are background."""
    overlaps = np.zeros((labels.max() + 2, truth.max() + 2))  # Index -1 is the background.
    np.add.at(overlaps, (labels, truth), 1)
    groups = np.unique(labels[labels != BACKGROUND])
    gains = overlaps[groups, :-1] - overlaps[groups, -1:]
    rows, communities = linear_sum_assignment(gains, maximize=True)
    renaming = np.full(len(overlaps), BACKGROUND)
    renaming[groups[rows]] = communities
    return renaming[labels]
