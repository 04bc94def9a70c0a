"""The network model at a point of a grid: its predicted errors, and RACEn's by simulation."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ratecheck import montecarlo, sbm
from ratecheck.explore._grid import Floats

_GRAPH_OVERHEAD = 20_000
"""What a graph costs beyond its edges, counted in edges."""
_MIN_REPLICATES, _MAX_REPLICATES = 5, 200


def compute_group_sizes(n: Any, beta: Any) -> tuple[Any, Any]:
    """The sizes of the community, which is βn rounded, and of the background."""
    n1 = np.round(beta * n)
    return n1, n - n1


def convert_to_log10(log_error: Callable[..., Any]) -> Callable[..., Floats]:
    """Turn one of sbm's log errors in (n1, n2, p, q) into log10 in (n, beta, p, q)."""
    return lambda n, beta, p, q: log_error(*compute_group_sizes(n, beta), p, q) / math.log(10)


def compute_log10_bound(n: Any, beta: Any, p: Any, q: Any) -> Any:
    """log10 of exp(-βnI_t*)."""
    return sbm.log_error_bound(n, beta, p, q) / math.log(10)


def choose_replicate_count(work: float, n: float, beta: float, p: float, q: float) -> int:
    """How many replicates draw about `work` edges in all, or 0 if that is too few to be of use."""
    edges = ((beta * n) ** 2 * (p - q) + n**2 * q) / 2
    replicates = int(work / (2 * (edges + 10 * n + _GRAPH_OVERHEAD)))
    return min(replicates, _MAX_REPLICATES) if replicates >= _MIN_REPLICATES else 0


def estimate_racen_risk(
    replicates: int, seed: int, n: float, beta: float, p: float, q: float
) -> sbm.Risk:
    """RACEn's risk, on a stream that belongs to this point whatever grid it is in."""
    n1, n2 = map(int, compute_group_sizes(n, beta))
    rng = montecarlo.keyed_generator(seed, n1, n2, p, q)
    return sbm.racen_risk(n1, n2, p, q, replicates=replicates, rng=rng)
