"""Changes to whole groups, judged from block counts alone: merge, dissolve or promote."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ratecheck.sbm._blocks import BACKGROUND, Blocks, Floats, Labels, Members, count_neighbours
from ratecheck.sbm._variational import compute_edge_density, compute_log_joint, estimate_edge_rates


def find_dense_communities(rates: Floats, sizes: Floats) -> Members:
    """Which communities hold an edge but not every node, and are denser than the background."""
    inside = rates.diagonal()
    # The prior adds one pair, and half an edge.
    has_edge = (sizes > 1) & (inside * (sizes * (sizes - 1) / 2 + 1) > 1)
    dense: Members = has_edge & (sizes < sizes.sum()) & ((inside > inside[-1]) | (sizes[-1] == 0))
    return dense[:-1]


def find_assortative_communities(rates: Floats, sizes: Floats) -> Members:
    """Which communities are dense, and denser inside than towards every other community.

    Without this demand the model would explain a real network by its nodes' degrees alone. Where
    there is no background the sparsest community may be it, and must lead by three standard errors.
    """
    among = rates[:-1, :-1]
    lead = among.diagonal()[:, None] - among
    if sizes[-1] == 0 and len(among) > 1:
        k = among.diagonal().argmin()
        inside, between = (
            max(sizes[k] * (sizes[k] - 1) / 2, 1),
            np.maximum(sizes[k] * sizes[:-1], 1),
        )
        pooled = (among[k, k] * inside + among[k] * between) / (inside + between)
        lead[k] -= 3 * np.sqrt(pooled * (1 - pooled) * (1 / inside + 1 / between))
    apart: Members = (lead > 0).sum(axis=1) == len(among) - 1
    return apart & find_dense_communities(rates, sizes)


@dataclass(frozen=True)
class Grouping:
    """Block counts of a partition. `names` maps the labels once counted to the present ones."""

    names: Labels
    sizes: Floats
    endpoints: Floats
    density: float

    @classmethod
    def from_labels(cls, graph: csr_array, labels: Labels) -> Self:
        groups = int(labels.max()) + 2
        blocks = Blocks.from_links(labels, count_neighbours(graph, labels, groups))
        names = np.append(np.arange(groups - 1), BACKGROUND)
        endpoints = blocks.edges * (1 + np.eye(groups))
        return cls(names, blocks.sizes.astype(float), endpoints, compute_edge_density(graph))

    @property
    def n_communities(self) -> int:
        return len(self.sizes) - 1

    @cached_property
    def rates(self) -> Floats:
        return estimate_edge_rates(self._tally, self.density)

    @cached_property
    def score(self) -> float:
        return compute_log_joint(self.sizes, self._tally, self.density)

    @cached_property
    def _tally(self) -> Floats:
        return np.array([self.endpoints, np.outer(self.sizes, self.sizes) - np.diag(self.sizes)])

    @property
    def _disassortative_groups(self) -> Labels:
        return np.flatnonzero(~find_assortative_communities(self.rates, self.sizes))

    def improve_score(self, max_count: int) -> Self:
        """The grouping simplified, or else with its background as one more community, if better."""
        simpler = self.reduce_groups(max_count)
        if simpler is not self or self.n_communities in (0, max_count) or self.sizes[-1] < 2:
            return simpler
        promoted = self._relabel_groups(np.arange(len(self.sizes)), len(self.sizes) + 1)
        return (
            promoted
            if promoted.score > self.score and not promoted._disassortative_groups.size
            else self
        )

    def reduce_groups(self, max_count: int) -> Self:
        """Reduce to at most `max_count` assortative communities, then while the score rises."""
        grouping = self
        while grouping.n_communities:
            weak = grouping._disassortative_groups
            candidates = weak if weak.size else np.arange(grouping.n_communities)
            best = max(grouping._generate_reductions(candidates), key=lambda option: option.score)
            if (
                not weak.size
                and grouping.n_communities <= max_count
                and best.score <= grouping.score
            ):
                break
            grouping = best
        return grouping

    def _merge_community(self, community: int, into: int) -> Self:
        """One community merged into another, or into the background."""
        names = np.append(np.arange(self.n_communities), BACKGROUND)
        names[community] = into
        return self._relabel_groups(names - (names > community), self.n_communities)

    def _generate_reductions(self, candidates: Labels) -> Iterator[Self]:
        closeness = self.rates[:-1, :-1] / np.sqrt(self.rates.diagonal()[:-1])
        np.fill_diagonal(closeness, -1)
        for community in candidates:
            yield self._merge_community(community, BACKGROUND)
            if self.n_communities > 1:
                yield self._merge_community(community, closeness[community].argmax())

    def _relabel_groups(self, names: Labels, groups: int) -> Self:
        member = np.eye(groups)[names]
        sizes, endpoints = self.sizes @ member, member.T @ self.endpoints @ member
        return type(self)(names[self.names], sizes, endpoints, self.density)
