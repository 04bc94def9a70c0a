"""Community extractors written apart from ratecheck.sbm: correct ones, and plausible bugs."""

import numpy as np
from scipy.sparse import triu
from scipy.sparse.linalg import eigsh


def cluster_two_means(points):
    """Lloyd's algorithm, from the two points furthest apart on the first coordinate."""
    centres = points[[points[:, 0].argmin(), points[:, 0].argmax()]]
    for _ in range(30):
        second = ((points - centres[1]) ** 2).sum(1) < ((points - centres[0]) ** 2).sum(1)
        if second.all() or not second.any():
            break
        previous, centres = centres, np.array([points[~second].mean(0), points[second].mean(0)])
        if (centres == previous).all():
            break
    return second


def compute_density(graph, inside):
    size = inside.sum()
    return inside @ (graph @ inside.astype(float)) / max(size * (size - 1), 1)


def select_denser(graph, cluster):
    return (
        cluster if compute_density(graph, cluster) > compute_density(graph, ~cluster) else ~cluster
    )


def compute_eigenpairs(graph, count, rng):
    values, vectors = eigsh(graph, count, v0=rng.normal(size=graph.shape[0]), tol=1e-4)
    order = np.argsort(-abs(values))
    return values[order], vectors[:, order]


def trim_degrees(graph):
    degrees = graph.sum(axis=1)
    kept = degrees <= 2 * degrees.mean()
    return graph.multiply(kept[:, None]).multiply(kept[None, :]).tocsr()


def cluster_esc(graph, rng, trim=lambda graph: graph):
    return select_denser(graph, cluster_two_means(compute_eigenpairs(trim(graph), 1, rng)[1]))


def cluster_low_rank(graph, rng):
    values, vectors = compute_eigenpairs(trim_degrees(graph), 2, rng)
    return select_denser(graph, cluster_two_means(vectors * values))


def cluster_by_degree(graph, rng):
    return select_denser(graph, cluster_two_means(graph.sum(axis=1)[:, None]))


def estimate_densities(graph, inside):
    n, size = graph.shape[0], inside.sum()
    p = compute_density(graph, inside)
    q = (graph.sum() - p * size * (size - 1)) / max(n * (n - 1) - size * (size - 1), 1)
    return np.clip([p, q], 1e-9, 1 - 1e-9)


def compute_score(links, others, p, q):
    return links * np.log(p / q) + (others - links) * np.log((1 - p) / (1 - q))


def refine_labels(graph, inside, *, score=compute_score, estimates=estimate_densities, prior=0.0):
    links = graph @ inside.astype(float)
    return score(links, inside.sum() - inside, *estimates(graph, inside)) + prior > 0


def convert_to_labels(inside):
    return np.where(inside, 0, -1)


def build_race(start=cluster_esc, **changes):
    return lambda graph, rng: convert_to_labels(refine_labels(graph, start(graph, rng), **changes))


def extract_iteratively_with_prior(graph, rng):
    inside = cluster_by_degree(graph, rng)
    for _ in range(5):
        inside = refine_labels(
            graph, inside, prior=np.log((inside.sum() + 1) / ((~inside).sum() + 1))
        )
    return convert_to_labels(inside)


def extract_counting_self(graph, rng):
    """Algorithm S1 as printed, whose sum does not leave out j = i."""
    inside = cluster_esc(graph, rng)
    return convert_to_labels(
        compute_score(
            graph @ inside.astype(float), inside.sum(), *estimate_densities(graph, inside)
        )
        > 0
    )


CORRECT = {
    "RACE from ESC": build_race(),
    "RACE from trimmed ESC": build_race(lambda graph, rng: cluster_esc(graph, rng, trim_degrees)),
    "RACE from trimmed INIT": build_race(cluster_low_rank),
    "RACE that counts the node itself": extract_counting_self,
    "iterated, with a prior, from degrees": extract_iteratively_with_prior,
}


def build_noisy_extractor(fraction):
    def extract_community(graph, rng):
        return convert_to_labels(
            refine_labels(graph, cluster_esc(graph, rng)) ^ (rng.random(graph.shape[0]) < fraction)
        )

    return extract_community


def select_smaller_cluster(graph, rng):
    inside = cluster_esc(graph, rng)
    return inside if 2 * inside.sum() <= inside.size else ~inside


def extract_without_last_node(graph, rng):
    found = build_race()(graph, rng)
    found[-1] = -1
    return found


def extract_and_clear_input(graph, rng):
    found = build_race()(graph, rng)
    graph.data[:] = 0
    return found


def extract_with_random_swap(graph, rng):
    return convert_to_labels(refine_labels(graph, cluster_esc(graph, rng)) ^ (rng.random() < 0.1))


BUGS = {
    "refinement skipped": lambda graph, rng: convert_to_labels(cluster_esc(graph, rng)),
    "degrees alone": lambda graph, rng: convert_to_labels(cluster_by_degree(graph, rng)),
    "non-edge term dropped": build_race(score=lambda links, _, p, q: links * np.log(p / q)),
    "threshold midway between p and q": build_race(
        score=lambda links, m, p, q: links - m * (p + q) / 2
    ),
    "log10 in the edge term": build_race(
        score=lambda links, m, p, q: (
            compute_score(links, m, p, q) - links * np.log(p / q) * (1 - 0.4343)
        )
    ),
    "background and community swapped": lambda graph, rng: -1 - build_race()(graph, rng),
    "swapped one time in ten": extract_with_random_swap,
    "2% of labels wrong": build_noisy_extractor(0.02),
    "smaller cluster taken for the community": build_race(select_smaller_cluster),
    "eigenvector's sign trusted": build_race(
        lambda graph, rng: cluster_two_means(compute_eigenpairs(graph, 1, rng)[1])
    ),
    "second eigenvector used": build_race(
        lambda graph, rng: select_denser(
            graph, cluster_two_means(compute_eigenpairs(graph, 2, rng)[1][:, 1:])
        )
    ),
    "densities halved": build_race(
        estimates=lambda graph, inside: estimate_densities(graph, inside) / 2
    ),
    "q from the whole graph": build_race(
        estimates=lambda graph, inside: (
            compute_density(graph, inside),
            graph.sum() / inside.size**2,
        )
    ),
    "upper triangle alone": lambda graph, rng: convert_to_labels(
        refine_labels(triu(graph).tocsr(), cluster_esc(graph, rng))
    ),
    "labels returned sorted": lambda graph, rng: -np.sort(-build_race()(graph, rng)),
    "last node skipped": extract_without_last_node,
    "input overwritten": extract_and_clear_input,
}
