"""Batches of structured vectors and matrices in floating point, and their mutations."""

import numpy as np

from ratecheck.prove.counterexamples._floats import Array, expand_axes


def generate_vectors(count: int, length: int, rng: np.random.Generator) -> Array:
    """Constant, sparse, linear, geometric, polynomial, oscillating and random vectors."""
    index = np.arange(1.0, length + 1)
    parameter = rng.normal(size=(count, 1))
    noise = rng.normal(size=(count, length))
    is_early = index <= np.ceil(length ** rng.random((count, 1)))
    level = 10.0 ** rng.uniform(-3, 0, (count, 1))
    families = (
        lambda: np.ones(length),
        lambda: noise,
        lambda: index == 1,
        lambda: index,
        lambda: index ** (np.round(parameter * 4) / 2),
        lambda: np.exp(index * parameter * np.minimum(1, 40 * level / length)),
        lambda: np.where(index == 1, 1, level),
        lambda: np.where(is_early, 1, level * np.sign(parameter)),
        lambda: is_early,
        lambda: (-1.0) ** index,
        lambda: np.exp(noise * parameter * 2),
        lambda: 1 + level * noise,
        lambda: np.round(noise * 1.5),
        lambda: np.sin(np.pi * index * np.ceil(length**level) / (length + 1)),
        lambda: index ** (parameter - 0.5),
        lambda: np.sign(noise),
    )
    vectors = np.empty((count, length))
    kinds = rng.integers(len(families), size=count)
    kinds[0] = 0
    for kind in np.unique(kinds):
        vectors[kinds == kind] = np.broadcast_to(families[kind](), vectors.shape)[kinds == kind]
    return np.where(rng.random((count, 1)) < 0.3, vectors[:, ::-1], vectors)


def generate_matrices(count: int, shape: list[int], rng: np.random.Generator) -> Array:
    """Identity-like, diagonal, low-rank, Toeplitz, triangular, orthogonal and random matrices."""
    row_count, column_count = shape
    rows, columns = np.ogrid[:row_count, :column_count]
    identity = np.eye(row_count, column_count)

    def generate_diagonal(k: int) -> Array:
        return generate_vectors(k + 1, column_count, rng)[1:, None, :] * identity

    def generate_rank_one(k: int) -> Array:
        vectors = generate_vectors(k + 1, max(shape), rng)[1:]
        others = rng.permutation(vectors) if rng.random() < 0.3 else vectors
        return vectors[:, :row_count, None] * others[:, None, :column_count]

    def generate_weights(k: int) -> Array:
        return rng.choice([-1, 1, 1], (k, 1, 1)) * 10.0 ** rng.uniform(-2, 1, (k, 1, 1))

    families = (
        lambda _: identity,
        lambda _: np.ones(shape),
        generate_diagonal,
        lambda k: rng.normal(size=(k, *shape)),
        generate_rank_one,
        lambda k: identity + generate_weights(k) * generate_rank_one(k),
        lambda _: np.sin(np.pi * (rows + 1) * (columns + 1) / (max(shape) + 1)),
        lambda _: rows <= columns,
        lambda k: rng.uniform(-1, 1, (k, 1, 1)) ** abs(rows - columns),
        lambda k: np.round(rng.normal(size=(k, *shape))),
        lambda k: identity + generate_weights(k) * rng.normal(size=(k, *shape)),
        lambda k: (columns == rows + 1) + identity * rng.integers(2, size=(k, 1, 1)),
        lambda k: generate_diagonal(k) + generate_weights(k) * generate_rank_one(k),
        lambda _: 1 / (rows + columns + 1),
        lambda k: np.sign(rng.normal(size=(k, *shape))),
    )
    matrices = np.empty((count, *shape))
    kinds = rng.integers(len(families), size=count)
    kinds[:4] = np.arange(4)[:count]
    for kind in np.unique(kinds):
        matrices[kinds == kind] = families[kind](int((kinds == kind).sum()))
    return matrices


def generate_arrays(count: int, shape: list[int], rng: np.random.Generator) -> Array:
    """Structured arrays of this shape, at many scales."""
    if len(shape) == 1:
        arrays = generate_vectors(count, shape[0], rng)
    else:
        arrays = generate_matrices(count, shape, rng)
    scales = 10.0 ** (rng.normal(size=count) * rng.choice([0, 0, 0.5, 1, 3], count))
    return arrays * expand_axes(scales * rng.choice([1, 1, 1, -1], count), len(shape))


def mutate_arrays(arrays: Array, steps: Array, rng: np.random.Generator) -> Array:
    """Perturb each array by a relative amount near its entry of `steps`."""
    count, *shape = arrays.shape
    axes = tuple(range(1, arrays.ndim))
    direction: Array = rng.normal(size=arrays.shape)
    if rng.random() < 0.4:
        direction = rng.permutation(generate_arrays(count, shape, rng))
        direction /= abs(direction).max(axis=axes, keepdims=True) + 1e-300
    elif rng.random() < 0.3:
        direction *= rng.random(arrays.shape) < 1.5 / np.prod(shape)
    direction *= expand_axes(steps * rng.normal(size=count), len(shape))
    kind = rng.random()
    if kind < 0.15:
        return arrays * expand_axes(np.exp(2 * steps * rng.normal(size=count)), len(shape))
    if kind < 0.55:
        return arrays + direction * (abs(arrays).max(axis=axes, keepdims=True) + 1e-12)
    if len(shape) == 2 and shape[0] == shape[1]:  # A congruence keeps the rank and the inertia.
        factor = np.eye(shape[0]) + direction
        return factor @ arrays @ factor.mT
    return arrays * np.exp(direction)
