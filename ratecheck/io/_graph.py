"""A graph read from a file, with its nodes' names and an account of what was dropped."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ratecheck import sbm
from ratecheck.errors import InputError
from ratecheck.runtime.formatting import format_count

# A file may declare this many nodes, and one more for each of its bytes.
FREE_NODES = 10_000_000
WEIGHT_RULES = ("positive", "nonzero", "ignore")
WEIGHTS_HINT = "give --weights positive, nonzero or ignore to say which entries are edges"


@dataclass(frozen=True)
class Edges:
    """Edges as a file lists them, with endpoints that index `names` (text or integers).

    `counts` has the "comments", the entries "excluded" by weight, and the "lone" loops, which
    stand for a node without an edge.
    """

    sources: NDArray[Any]
    targets: NDArray[Any]
    names: Sequence[str] | NDArray[Any]
    directed: bool = True
    weighted: bool = False
    notes: Sequence[str] = ()
    weights: NDArray[Any] | None = None
    counts: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True, eq=False)
class Graph:
    """A simple undirected graph, and what was done to the file's edges to make it so.

    `duplicates` counts edges that repeat an earlier one, and `reciprocal` the pairs that were
    joined in both directions. `excluded_count` entries were no edges because of their weight, and
    `comment_count` lines were comments. `notes` say what was inferred that a user should know.
    """

    adjacency: sparse.csr_array
    directed: bool
    weighted: bool
    reciprocal: int
    duplicates: int
    loops: int
    excluded_count: int
    comment_count: int
    notes: tuple[str, ...]
    _names: Sequence[str] | NDArray[Any] = field(repr=False)

    @functools.cached_property
    def nodes(self) -> list[str]:
        """The name of each row of `adjacency`, as the file spells it."""
        names = self._names.tolist() if isinstance(self._names, np.ndarray) else self._names
        return list(map(str, names))

    @property
    def n_nodes(self) -> int:
        return int(self.adjacency.shape[0])

    @property
    def n_edges(self) -> int:
        return int(self.adjacency.nnz) // 2

    @property
    def summary(self) -> str:
        """One line on the size, and on directions, duplicates, loops and weights."""
        merged = f"directions dropped ({format_count(self.reciprocal, 'two-way pair')})"
        return (
            f"{format_count(self.n_nodes, 'node')}, {format_count(self.n_edges, 'edge')}: "
            f"{merged if self.directed else 'undirected'}, "
            f"{format_count(self.duplicates, 'duplicate')} merged, "
            f"{format_count(self.loops, 'loop')} dropped, "
            f"{'weights ignored' if self.weighted else 'no weights'}"
            + f", {self.excluded_count:,} of weight 0 or less dropped" * bool(self.excluded_count)
            + f", {format_count(self.comment_count, 'comment line')}" * bool(self.comment_count)
        )


def select_edges(weights: NDArray[Any], rule: str | None) -> NDArray[np.bool_]:
    """Return a mask of the `weights` that are edges under `rule`. A missing weight, NaN, is one."""
    is_excluded = (weights == 0) | ((weights.real < 0) & (rule == "positive"))
    return np.asarray(~is_excluded | (rule == "ignore"))


def simplify_edges(path: Path, edges: Edges, weight_rule: str | None) -> Graph:
    if not len(edges.names):
        raise InputError(f"{path}: the graph has no nodes")
    sources, targets = edges.sources, edges.targets
    if edges.weights is not None:
        if weight_rule is None and (count := np.count_nonzero(edges.weights.real < 0)):
            problem = format_count(int(count), "negative weight")
            raise InputError(f"{path}: {problem}; {WEIGHTS_HINT}")
        is_edge = select_edges(edges.weights, weight_rule)
        sources, targets = sources[is_edge], targets[is_edge]
    loops = int(np.count_nonzero(sources == targets))
    adjacency, reciprocal_count = sbm.merge_arcs(sources, targets, len(edges.names))
    reciprocal = reciprocal_count if edges.directed else 0
    return Graph(
        adjacency,
        edges.directed,
        edges.weighted,
        reciprocal,
        len(sources) - loops - adjacency.nnz // 2 - reciprocal,
        loops - edges.counts["lone"],
        edges.counts["excluded"] + len(edges.sources) - len(sources),
        edges.counts["comments"],
        tuple(edges.notes),
        edges.names,
    )


def check_declared_nodes(path: Path, count: int, size: int) -> None:
    """Refuse a count of nodes past the limit, before any memory is spent on them."""
    if count > min(FREE_NODES + size, sbm.MAX_NODES):
        raise InputError(
            f"{path}: declares {count:,} nodes; the limit is {FREE_NODES:,} plus one for each "
            f"byte of the file, and {sbm.MAX_NODES:,} in all"
        )
