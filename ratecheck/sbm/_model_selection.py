"""Selects the paper's model or the degree-corrected one, by the evidence of each one's best fit."""

from copy import deepcopy

import numpy as np
from scipy.sparse import csr_array

from ratecheck.sbm._blocks import BACKGROUND, Labels
from ratecheck.sbm._corrected_model import Partition
from ratecheck.sbm._corrected_search import search_partition
from ratecheck.sbm._degrees import (
    compute_configuration_evidence,
    is_overdispersed,
    is_poisson_mixture,
)
from ratecheck.sbm._division import induce_subgraph, is_small
from ratecheck.sbm._outliers import ScreenedFit, find_hubs_by_degree_gap, search_without_outliers
from ratecheck.sbm._search import MARGIN


def select_model(
    graph: csr_array, max_groups: int, rng: np.random.Generator
) -> ScreenedFit | Partition:
    """The fit of the model with the higher evidence. The paper's wins within `MARGIN`.

    The evidence is compared on the nodes that the paper's fit covers, so outliers alone never
    change the model. A search is skipped where the degrees already rule its model out. The
    degree-corrected search draws from a copy of `rng`, so it never alters the paper's fit.
    """
    degrees, partition = np.diff(graph.indptr), None
    if (
        graph.nnz
        and not is_small(graph)
        and not is_poisson_mixture(degrees[~find_hubs_by_degree_gap(graph)])
    ):
        partition = search_partition(graph, max_groups, deepcopy(rng))
        if _excludes_paper_model(degrees, partition):
            return partition
    screened = search_without_outliers(graph, max_groups, rng)
    ordinary = induce_subgraph(graph, screened.ordinary)
    if not ordinary.nnz:
        return screened
    required_gain = screened.fit.evidence + MARGIN - compute_configuration_evidence(ordinary)
    labels = np.full(len(degrees), BACKGROUND)
    labels[screened.ordinary] = screened.fit.labels
    if required_gain > 0 and not is_overdispersed(degrees, labels):
        return screened
    partition = partition or search_partition(graph, max_groups, deepcopy(rng))
    restricted = Partition.from_labels(ordinary, partition.labels[screened.ordinary])
    return partition if max(restricted.log_bayes_factor, 0) > required_gain else screened


def _excludes_paper_model(degrees: Labels, partition: Partition) -> bool:
    """Whether the degrees in each of the three largest groups are no mixture of a few Poissons.

    A mixture is allowed for, as one group can hold several of the paper's and some background.
    """
    largest = np.argsort(-partition.sizes)[:3]
    return not any(is_poisson_mixture(degrees[partition.labels == group]) for group in largest)
