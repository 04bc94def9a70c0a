"""Hypothesis strategies for the paper's model with one community.

Each regime has round parameters, and shrinks towards few nodes, equal groups, a large p/q and a
weak signal. `exponent` is the range of n1 I*, which is βnI* when the community is the smaller
group; the best possible error is about exp(-exponent).
"""

import math
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st
from scipy.sparse import csr_array

from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.generators import Seed
from ratecheck.sbm._adjacency import MAX_NODES, adjacency_from_edges
from ratecheck.sbm._blocks import Labels
from ratecheck.sbm._sample import sample
from ratecheck.sbm._theory import chernoff_information

__all__ = [
    "Regime",
    "comparable",
    "dominant",
    "graphs",
    "planted_graphs",
    "regimes",
    "sparse",
    "unbalanced",
]

Range = tuple[float, float]

EXPONENT = (3.0, 6.0)
# The numbers of nodes and the values of p on offer: 20, 40, 60, ... and 0.8, 0.79, ..., 1e-7.
_NODE_STEP = 20
_ROUND_P = np.array([float(f"{digits}e-{e}") for e in range(2, 9) for digits in range(99, 9, -1)])


@dataclass(frozen=True)
class Regime:
    """A community of n1 nodes with edge probability p, among n2 background nodes with q."""

    n1: int
    n2: int
    p: float
    q: float

    @property
    def n(self) -> int:
        """The number of nodes."""
        return self.n1 + self.n2

    @property
    def beta(self) -> float:
        """The smaller group's fraction of the nodes."""
        return min(self.n1, self.n2) / self.n

    @property
    def exponent(self) -> float:
        """n1 I*, the exponent of the best possible error."""
        return self.n1 * float(chernoff_information(self.p, self.q))

    def sample(self, rng: Seed = None) -> tuple[csr_array, Labels]:
        """A graph from this regime, and its labels."""
        return sample([self.n1, self.n2], (self.p, self.q), rng=rng)


@dataclass(frozen=True)
class _Family:
    fractions: tuple[float, ...]
    ratios: tuple[float, ...]
    largest_p: float = 0.8


_COMPARABLE = _Family(fractions=(0.5, 0.4, 0.3), ratios=(4, 2.5, 2, 1.6))
_DOMINANT = _Family(fractions=(0.5, 0.4, 0.25), ratios=(100, 50, 20, 10))
_UNBALANCED = _Family(fractions=(0.2, 0.15, 0.1, 0.8), ratios=(20, 10, 8))
_SPARSE = _Family(fractions=(0.5, 0.4, 0.3), ratios=(20, 10, 5), largest_p=0.05)


def comparable(*, exponent: Range = EXPONENT, max_nodes: int = 1000) -> st.SearchStrategy[Regime]:
    """Regimes with p ≍ q: p/q from 1.6 to 4, and 30% to 50% of the nodes in the community."""
    return _make_regime_strategy([_COMPARABLE], exponent, max_nodes)


def dominant(*, exponent: Range = EXPONENT, max_nodes: int = 1000) -> st.SearchStrategy[Regime]:
    """Regimes with p ≫ q: p/q from 10 to 100, and 25% to 50% of the nodes in the community."""
    return _make_regime_strategy([_DOMINANT], exponent, max_nodes)


def unbalanced(*, exponent: Range = EXPONENT, max_nodes: int = 1000) -> st.SearchStrategy[Regime]:
    """Regimes with 10% to 20%, or 80%, of the nodes in the community, and p/q from 8 to 20."""
    return _make_regime_strategy([_UNBALANCED], exponent, max_nodes)


def sparse(*, exponent: Range = EXPONENT, max_nodes: int = 1000) -> st.SearchStrategy[Regime]:
    """Regimes with p at most 0.05 and p/q from 5 to 20: by default, mean degrees near log n."""
    return _make_regime_strategy([_SPARSE], exponent, max_nodes)


def regimes(*, exponent: Range = EXPONENT, max_nodes: int = 1000) -> st.SearchStrategy[Regime]:
    """Regimes of every family that reaches `exponent` within `max_nodes`."""
    return _make_regime_strategy(
        [_COMPARABLE, _DOMINANT, _UNBALANCED, _SPARSE], exponent, max_nodes
    )


def planted_graphs(
    regime: st.SearchStrategy[Regime] | None = None,
) -> st.SearchStrategy[tuple[csr_array, Labels]]:
    """Sampled graphs with their labels, for properties that hold of every graph.

    Hypothesis chooses the seed, and hunts for an unlucky one. For a property that holds only with
    high probability, pass a strategy of regimes to `montecarlo.across`.
    """
    chosen = regimes(max_nodes=200) if regime is None else regime
    return st.builds(Regime.sample, chosen, st.integers(0, 2**32 - 1))


def graphs(*, min_nodes: int = 1, max_nodes: int = 40) -> st.SearchStrategy[csr_array]:
    """Any simple graph, as a CSR adjacency matrix. It shrinks by losing nodes and edges.

    Graphs are unions of cliques of two or more nodes, so isolated nodes, separate components and
    repeated eigenvalues are common.
    """
    least = require_integer("min_nodes", min_nodes, least=1)
    most = require_integer("max_nodes", max_nodes, least=least, most=MAX_NODES)

    def make_graph_strategy(n: int) -> st.SearchStrategy[csr_array]:
        cliques = st.lists(st.lists(st.integers(0, n - 1), min_size=2, max_size=n + 1))
        return st.builds(_build_clique_union, cliques, st.just(n))

    return st.integers(least, most).flatmap(make_graph_strategy)


def _build_clique_union(cliques: list[list[int]], n: int) -> csr_array:
    ends = np.array([(u, v) for clique in cliques for u in clique for v in clique], dtype=int)
    sources, targets = ends.reshape(-1, 2).T
    return adjacency_from_edges(sources, targets, n)


def _make_regime_strategy(
    families: list[_Family], exponent: Range, max_nodes: int
) -> st.SearchStrategy[Regime]:
    if not isinstance(exponent, tuple | list) or len(exponent) != 2:
        raise InputError(f"exponent must be a range (low, high), got {exponent!r}")
    low = require_real("exponent's low end", exponent[0], 0)
    high = require_real("exponent's high end", exponent[1], low)
    most = require_integer("max_nodes", max_nodes, least=_NODE_STEP, most=MAX_NODES)
    options = [
        st.one_of(shapes)
        for f in families
        if (shapes := _make_family_strategies(f, low, high, most))
    ]
    if not options:
        raise InputError(f"no regime has an exponent from {low:g} to {high:g} on {most} nodes")
    return st.one_of(options)


def _make_family_strategies(
    family: _Family, low: float, high: float, most: int
) -> list[st.SearchStrategy[Regime]]:
    """One strategy for each fraction and ratio with which the family can reach the exponent."""
    offered = _ROUND_P[family.largest_p >= _ROUND_P]
    shapes = []
    for ratio in family.ratios:
        information = np.asarray(chernoff_information(offered, offered / ratio))
        for fraction in family.fractions:
            fewest = math.ceil(low / (fraction * information[0] * _NODE_STEP))
            if fewest <= most // _NODE_STEP:
                steps = st.integers(fewest, most // _NODE_STEP)
                shapes.append(
                    _draw_regime(steps, fraction, ratio, offered, information, (low, high))
                )
    return shapes


@st.composite
def _draw_regime(
    draw: st.DrawFn,
    steps: st.SearchStrategy[int],
    fraction: float,
    ratio: float,
    offered: np.ndarray,
    information: np.ndarray,
    exponent: Range,
) -> Regime:
    n = _NODE_STEP * draw(steps)
    n1 = round(fraction * n)
    fitting = offered[(exponent[0] <= n1 * information) & (n1 * information <= exponent[1])]
    p = draw(st.sampled_from(fitting[::-1].tolist()) if fitting.size else st.nothing())
    return Regime(n1, n - n1, p, float(f"{p / ratio:.10g}"))
