"""The recommended way to extract communities."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from ratecheck.runtime.arguments import require_integer
from ratecheck.runtime.generators import Seed, make_generator
from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._adjacency import as_adjacency
from ratecheck.sbm._blocks import BACKGROUND, Floats, Labels
from ratecheck.sbm._corrected_model import Partition, compute_posteriors
from ratecheck.sbm._corrected_search import has_background_group, resize_partition
from ratecheck.sbm._division import induce_subgraph
from ratecheck.sbm._model_selection import select_model
from ratecheck.sbm._outliers import ScreenedFit, search_without_outliers
from ratecheck.sbm._search import refine_to_convergence, resize_fit
from ratecheck.sbm._variational import Fit, compute_edge_density, fit_null_model, refine_labels

MAX_COMMUNITIES = 256

type Model = Literal["paper", "degree-corrected"]


@dataclass(frozen=True)
class Extraction:
    """Communities numbered 0, 1, ... from the largest down, and the background as -1.

    `probabilities` has a row for each node and a column for each group, and `edge_probabilities`
    a row and a column for each group. The background comes last, so a label indexes both.
    `model` is the model that the evidence selected, and `log_bayes_factor` the evidence under it
    for these communities against none. Under the paper's model that is a lower bound, and leaves
    out hubs, stray nodes, and dangling cliques that are not among the communities.
    """

    labels: Labels
    probabilities: Floats
    edge_probabilities: Floats
    log_bayes_factor: float
    model: Model = "paper"

    @property
    def n_communities(self) -> int:
        """How many communities there are, apart from the background."""
        return len(self.edge_probabilities) - 1


def extract(
    adjacency: Any, n_communities: int | None = None, *, max_communities: int = 50, rng: Seed = None
) -> Extraction:
    """Extract communities from a background, and choose their number unless it is given.

    The evidence selects one of two models. The degree-corrected planted partition model gives each
    node its own expected degree, so that variation in degree alone is no community.

    The other is (2.1) of Yuan, Liu, Li and Ma (2025): every pair that touches the background has
    one edge probability. Groups are divided from several starts, refined by variational Bayes and
    regrouped for as long as the evidence grows, up to `max_communities`. A graph without structure
    has no community. A community must hold an edge and be denser than the background, so there
    can be fewer than `n_communities`: a complete graph has none.

    Hubs, dangling cliques and stray nodes are left out of its search. A hub is then labelled by
    where its edges go. A dangling clique is a community of its own, unless `n_communities` are
    found without it. `adjacency` is anything that `as_adjacency` takes.
    """
    graph, stream = as_adjacency(adjacency), make_generator(rng)
    max_count = search_limit = require_integer(
        "max_communities", max_communities, least=1, most=MAX_COMMUNITIES
    )
    if n_communities is not None:
        limit = min(graph.shape[0], MAX_COMMUNITIES)
        max_count = n_communities = require_integer("n_communities", n_communities, most=limit)
    if not max_count:
        return _extract_paper(graph, search_without_outliers(graph, 0, stream), 0, 0, stream)
    # Even for a given number, all the communities are sought first, so that the best can be kept.
    selected = select_model(graph, max(max_count, search_limit), stream)
    if isinstance(selected, Partition):
        return _extract_corrected(graph, selected, n_communities, max_count, stream)
    return _extract_paper(graph, selected, n_communities, max_count, stream)


def _extract_corrected(
    graph: csr_array,
    partition: Partition,
    n_communities: int | None,
    max_count: int,
    stream: np.random.Generator,
) -> Extraction:
    # A single community is defined only against a background.
    has_background = max_count == 1 or has_background_group(partition)
    if n_communities or partition.group_count > max_count + has_background:
        partition = resize_partition(graph, partition, max_count + has_background, stream)
    if partition.group_count == 1:
        n = graph.shape[0]
        density = np.array([[compute_edge_density(graph)]])
        return Extraction(np.full(n, BACKGROUND), np.ones((n, 1)), density, 0.0, "degree-corrected")
    background = int(partition.sizes.argmax()) if has_background else BACKGROUND
    probabilities, labels, blocks = compute_posteriors(graph, partition, background)
    is_kept = blocks.sizes > 0
    is_kept[BACKGROUND] = True
    if not is_kept.all():
        probabilities = probabilities.compress(is_kept, axis=1)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        labels = (np.cumsum(is_kept) - 1).take(labels)
    densities, evidence = blocks.densities[np.ix_(is_kept, is_kept)], partition.log_bayes_factor
    return _sort_by_size(probabilities, labels, densities, evidence, "degree-corrected")


def _extract_paper(
    graph: csr_array,
    screened: ScreenedFit,
    n_communities: int | None,
    max_count: int,
    stream: np.random.Generator,
) -> Extraction:
    fit, fitted, hubs = screened.fit, screened.ordinary, screened.hubs
    if screened.cliques.max() >= 0 and fit.n_communities < max_count:
        labels = _add_clique_labels(screened, max_count)
        fitted = fitted | (labels != BACKGROUND)
        fit = refine_labels(induce_subgraph(graph, fitted), labels[fitted], sweeps=1)
    ordinary = induce_subgraph(graph, fitted)
    if n_communities:
        fit = resize_fit(ordinary, fit, n_communities, stream)
    fit = refine_to_convergence(ordinary, fit)
    probabilities = np.zeros((len(hubs), fit.n_communities + 1))
    probabilities[fitted] = softmax(fit.log_odds, axis=1)
    probabilities[~fitted, BACKGROUND] = 1
    if hubs.any():
        links = graph[hubs] @ (probabilities * fitted[:, None])
        probabilities[hubs] = _compute_hub_probabilities(links, fit)
    log_bayes_factor = fit.evidence - fit_null_model(ordinary).evidence
    labels = probabilities.argmax(axis=1)
    return _sort_by_size(probabilities, labels, fit.rates, log_bayes_factor, "paper")


def _add_clique_labels(screened: ScreenedFit, max_count: int) -> Labels:
    """All nodes' labels, with the largest cliques as further communities, up to `max_count`."""
    cliques, found = screened.cliques, screened.fit.n_communities
    kept = np.argsort(-np.bincount(cliques + 1)[1:], kind="stable")[: max_count - found]
    labels = np.where(np.isin(cliques, kept), cliques + found, BACKGROUND)
    labels[screened.ordinary] = screened.fit.labels
    return labels


def _compute_hub_probabilities(links: Floats, fit: Fit) -> Floats:
    """The posterior given only where a hub's edges go, and not how many there are."""
    sizes = fit.sizes + 0.5
    destinations = fit.rates * sizes / (fit.rates @ sizes)[:, None]
    posterior: Floats = softmax(np.log(sizes) + links @ np.log(destinations).T, axis=1)
    return posterior


def _sort_by_size(
    probabilities: Floats, modes: Labels, rates: Floats, log_bayes_factor: float, model: Model
) -> Extraction:
    """`modes` holds the argmax of each row of `probabilities`, which is reordered in place."""
    last = len(rates) - 1
    sizes = np.bincount(modes, minlength=last)[:last]
    # Of two communities of one size, the one with the earliest node comes first.
    first_nodes = np.full(last + 1, len(modes))
    np.minimum.at(first_nodes, modes, np.arange(len(modes)))
    order = np.append(np.lexsort((first_nodes[:last], -sizes)), last)
    labels = _reorder_columns(probabilities, modes, order)
    return Extraction(labels, probabilities, rates[np.ix_(order, order)], log_bayes_factor, model)


@compile_kernel()
def _reorder_columns(probabilities: Floats, modes: Labels, order: Labels) -> Labels:
    """Reorder in place, and return each row's new argmax, with the last column as `BACKGROUND`."""
    labels, row, columns = np.empty_like(modes), np.empty(len(order)), np.argsort(order)
    for node, mode in enumerate(modes):
        for column in range(len(order)):
            row[column] = probabilities[node, np.uint64(order[column])]
        for column in range(len(order)):
            probabilities[node, column] = row[column]
        # Only a probability of at most one half can be tied.
        label = columns[mode] if row[columns[mode]] > 0.51 else row.argmax()
        labels[node] = BACKGROUND if label == len(order) - 1 else label
    return labels
