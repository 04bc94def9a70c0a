"""Nelder and Mead's simplex descent. Importing SciPy's would take longer than most checks do."""

import math
from collections.abc import Callable

type Vector = list[float]


def minimize_score(score: Callable[[Vector], float], start: Vector, max_calls: int) -> Vector:
    """The best point found from `start` in about `max_calls` evaluations of `score`."""
    size = len(start)
    vertices = [[z + 0.4 * (i == j) for j, z in enumerate(start)] for i in range(-1, size)]
    simplex = sorted((score(vertex), vertex) for vertex in vertices)

    def score_step(origin: Vector, target: Vector, fraction: float) -> tuple[float, Vector]:
        point = [a + fraction * (b - a) for a, b in zip(origin, target, strict=True)]
        return score(point), point

    for _ in range(max_calls // 2):
        *rest, worst = simplex
        if math.dist(rest[0][1], worst[1]) < 1e-10:
            break
        centroid = [sum(column) / size for column in zip(*(x for _, x in rest), strict=True)]
        trial = score_step(centroid, worst[1], -1)
        if trial[0] < rest[0][0]:
            trial = min(trial, score_step(centroid, worst[1], -2))
        elif trial[0] >= rest[-1][0]:
            trial = score_step(centroid, min(trial, worst)[1], 0.5)
        if trial[0] < worst[0]:
            simplex = sorted([*rest, trial])
        else:
            simplex = sorted([rest[0], *(score_step(rest[0][1], x, 0.5) for _, x in simplex[1:])])
    return simplex[0][1]
