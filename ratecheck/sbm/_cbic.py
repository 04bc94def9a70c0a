"""The number of communities, by the corrected Bayesian information criterion (Section S.2.2)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, xlog1py, xlogy

from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.generators import Seed, make_generator
from ratecheck.sbm._adjacency import as_adjacency
from ratecheck.sbm._blocks import BACKGROUND, Blocks, Labels, count_neighbours, validate_labels
from ratecheck.sbm._floats import Floats
from ratecheck.sbm._initialisers import (
    MAX_COMMUNITIES,
    Initialiser,
    Trim,
    generate_starts,
    validate_initialiser,
)
from ratecheck.sbm._race import Rule, refine_labels


@dataclass(frozen=True)
class Selection:
    """The chosen number of communities and its `labels`. `scores[k]` is the criterion for k."""

    n_communities: int
    labels: Labels
    scores: Floats


def cbic(
    adjacency: Any,
    max_communities: int = 5,
    init: Initialiser = "esc",
    *,
    kappa: float | None = None,
    trim: Trim = None,
    floor: float = 0.5,
    rng: Seed = None,
) -> Selection:
    """Run `race` for 0 to `max_communities` communities, and keep the fit of largest CBIC.

    With K groups, the background included, the criterion is the block model's log-likelihood less
    κ n log K + K (K + 1) (log n) / 2 (Hu, Qin, Yan and Zhao, 2020). The paper's κ = 4.5 finds
    no community in many sparse graphs, and even κ = 1 overlooks small ones. So by default the first
    term is the cost of writing down the labels, Σ n_k log(n / n_k), which is n log K for groups of
    equal size and less for others.
    """
    graph, rule, rng = as_adjacency(adjacency), Rule(None, floor), make_generator(rng)
    n = graph.shape[0]
    if kappa is not None:
        require_real("kappa", kappa, 0, ends="[)")
    most = require_integer("max_communities", max_communities, least=1, most=MAX_COMMUNITIES)
    most = validate_initialiser(n, min(most, n), init, trim)
    starts = generate_starts(graph, range(1, most + 1), init, trim, rng)
    fits = [np.full(n, BACKGROUND), *(refine_labels(*start, rule).labels for start in starts)]
    scores = np.array(
        [
            _compute_criterion(
                Blocks.from_links(labels, count_neighbours(graph, labels, groups)), kappa
            )
            for groups, labels in enumerate(fits, 1)
        ]
    )
    # Refinement can empty a community, which then neither counts nor keeps its number.
    names, labels = np.unique(np.append(fits[scores.argmax()], BACKGROUND), return_inverse=True)
    return Selection(len(names) - 1, labels[:-1] - 1, scores)


def block_densities(adjacency: Any, labels: ArrayLike) -> Floats:
    """The fraction of pairs of distinct nodes that are joined, within and between groups.

    There is a row and a column for each community and then for the background. A block without a
    pair of nodes gets 0.
    """
    graph = as_adjacency(adjacency)
    labels = validate_labels("labels", labels, graph.shape[0])
    largest = require_integer("the largest label", labels.max(), least=-1, most=MAX_COMMUNITIES - 1)
    return Blocks.from_links(labels, count_neighbours(graph, labels, largest + 2)).densities


def _compute_criterion(blocks: Blocks, kappa: float | None) -> float:
    n, groups, densities = blocks.sizes.sum(), len(blocks.sizes), blocks.densities
    terms = xlogy(blocks.edges, densities) + xlog1py(blocks.pairs - blocks.edges, -densities)
    labelling = n * (entr(blocks.sizes / n).sum() if kappa is None else kappa * math.log(groups))
    return float(np.triu(terms).sum() - labelling - groups * (groups + 1) / 2 * math.log(n))
