"""The search for the partition of highest evidence: divide groups, refine, regroup, repeat."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from scipy.sparse import csr_array

from ratecheck.sbm._blocks import BACKGROUND, Labels, Members
from ratecheck.sbm._division import (
    generate_divisions,
    generate_initial_labels,
    induce_subgraph,
    is_small,
)
from ratecheck.sbm._regrouping import Grouping, find_assortative_communities, find_dense_communities
from ratecheck.sbm._variational import Fit, compact_labels, fit_null_model, refine_labels

# A change must multiply the evidence by e^2. On a graph without structure a lower bound on the
# Bayes factor passes e^t with probability at most e^-t, and in practice far less often.
MARGIN = 2.0
_MAX_REGROUPINGS = 8


def search_communities(graph: csr_array, max_count: int, rng: np.random.Generator) -> Fit:
    """Divide groups while the evidence grows, up to `max_count` communities."""
    fit, is_searched = fit_null_model(graph), np.zeros(graph.shape[0], bool)
    while fit.n_communities < max_count:
        groups = [
            members
            for members in _generate_divisible_groups(fit)
            if is_searched[members].mean() < 0.95
        ]
        if not groups:
            break
        is_searched |= np.any(groups, axis=0)
        fit, divided = _divide_groups(graph, fit, groups, max_count, rng)
        for members in divided:
            # Refinement undoes many divisions, and would undo them again.
            if is_small(graph) or not _is_intact(members, fit):
                is_searched &= ~members
    return fit


def resize_fit(graph: csr_array, fit: Fit, target_count: int, rng: np.random.Generator) -> Fit:
    """The best fit near `fit` with `target_count` communities, or fewer if no more are dense."""
    if fit.n_communities > target_count:
        fit = _shrink_fit(graph, fit, target_count)
    while fit.n_communities < target_count:
        trials = (refine_labels(graph, start) for start in _generate_enlargements(graph, fit, rng))
        larger = (t for t in trials if fit.n_communities < t.n_communities <= target_count)
        dense = (t for t in larger if find_dense_communities(t.rates, t.sizes).all())
        best = max(islice(dense, 8), key=lambda t: (_is_assortative(t), t.evidence), default=None)
        if best is None:
            break
        fit = best
    return fit


def refine_to_convergence(graph: csr_array, fit: Fit) -> Fit:
    """Refine until no node's probabilities change, unless that spoils the communities found."""
    final = refine_labels(graph, fit.labels, tolerance=0, sweeps=200)
    kept = (
        final.n_communities == fit.n_communities
        and find_dense_communities(final.rates, final.sizes).all()
    )
    return final if kept and _is_assortative(final) >= _is_assortative(fit) else fit


def _shrink_fit(graph: csr_array, fit: Fit, target_count: int) -> Fit:
    """Merge communities down to `target_count`, or keep the largest, whichever is likelier."""
    sizes = fit.sizes[:-1]
    largest = np.argsort(-sizes, kind="stable")[:target_count]
    # A small clique can be likelier than a large sparse community, but is not what was asked for.
    major = np.flatnonzero(sizes >= sizes[largest[-1]] / 2)
    trials = []
    for kept in (major, largest):
        labels = compact_labels(np.where(np.isin(fit.labels, kept), fit.labels, BACKGROUND))
        merged = Grouping.from_labels(graph, labels).reduce_groups(target_count).names[labels]
        trials.append(_refine_and_regroup(graph, merged, target_count))
    return max(trials, key=lambda trial: (trial.n_communities, trial.evidence))


def _divide_groups(
    graph: csr_array, fit: Fit, groups: list[Members], max_count: int, rng: np.random.Generator
) -> tuple[Fit, list[Members]]:
    """A better fit, and the groups divided for it: all at once if that works, or else singly."""
    options = [
        (members, generate_divisions(induce_subgraph(graph, members), rng)) for members in groups
    ]
    firsts = [(members, parts, rest) for members, rest in options for parts in islice(rest, 1)]
    if len(firsts) > 1:
        trial = _refine_and_regroup(
            graph, _apply_divisions(fit.labels, [first[:2] for first in firsts]), max_count
        )
        if trial.evidence > fit.evidence + MARGIN:
            return trial, [members for members, _, _ in firsts]
    divided = []
    for members, first, rest in firsts:
        for parts in chain([first], islice(rest, None if is_small(graph) else 2)):
            trial = _refine_and_regroup(
                graph, _apply_divisions(fit.labels, [(members, parts)]), max_count
            )
            if trial.evidence > fit.evidence + MARGIN:
                fit = trial
                divided.append(members)
                break
    return fit, divided


def _refine_and_regroup(graph: csr_array, labels: Labels, max_count: int) -> Fit:
    """Refine and regroup in turn, to at most `max_count` communities that are all assortative."""
    best, fit = None, refine_labels(graph, labels)
    for _ in range(_MAX_REGROUPINGS):
        if fit.n_communities <= max_count and _is_assortative(fit):
            if best is not None and fit.evidence <= best.evidence:
                break
            best = fit
        grouping = Grouping.from_labels(graph, fit.labels)
        regrouped = grouping.improve_score(max_count)
        if regrouped is grouping:
            break
        fit = refine_labels(graph, regrouped.names[fit.labels])
    return _try_adding_background(graph, best) if best else fit_null_model(graph)


def _try_adding_background(graph: csr_array, fit: Fit) -> Fit:
    """Try the sparsest community as a missing background: block counts are biased against it."""
    if fit.sizes[BACKGROUND]:
        return fit
    sparsest = fit.rates.diagonal()[:-1].argmin()
    trial = refine_labels(graph, np.where(fit.labels == sparsest, BACKGROUND, fit.labels))
    return trial if trial.evidence > fit.evidence and _is_assortative(trial) else fit


def _is_intact(members: Members, fit: Fit) -> bool:
    """Whether nearly all `members` share a group, and they make up no other."""
    shared = np.bincount(fit.labels[members] % len(fit.sizes), minlength=len(fit.sizes))
    return bool(shared.max() >= 0.95 * shared.sum() and (2 * shared > fit.sizes).sum() <= 1)


def _is_assortative(fit: Fit) -> bool:
    return bool(find_assortative_communities(fit.rates, fit.sizes).all())


def _generate_divisible_groups(fit: Fit) -> Iterator[Members]:
    """The groups that are large enough to divide, largest first."""
    sizes = np.bincount(fit.labels + 1)
    for position in np.argsort(-sizes, kind="stable")[: (sizes > 2).sum()]:
        yield fit.labels == position - 1


def _generate_enlargements(
    graph: csr_array, fit: Fit, rng: np.random.Generator
) -> Iterator[Labels]:
    """Labellings that make a community of the background or divide a group, likely or not."""
    if fit.n_communities:
        yield np.where(fit.labels == BACKGROUND, fit.n_communities, fit.labels)
    for members in _generate_divisible_groups(fit):
        for parts in generate_initial_labels(induce_subgraph(graph, members), rng, max_weak_cuts=6):
            yield _apply_divisions(fit.labels, [(members, parts)])


def _apply_divisions(labels: Labels, divisions: list[tuple[Members, Labels]]) -> Labels:
    labels = labels.copy()
    for members, parts in divisions:
        labels[members] = np.where(parts == BACKGROUND, BACKGROUND, parts + labels.max() + 1)
    return labels
