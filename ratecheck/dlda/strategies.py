"""Hypothesis strategies for the LDA model. Each shrinks towards the smallest, plainest case."""

import math

import numpy as np
from hypothesis import strategies as st

from ratecheck.dlda._regime import Population, Regime
from ratecheck.dlda._weights import Floats
from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_integer, require_real

__all__ = ["covariances", "populations", "regimes", "shardings"]

# The finite-sample predictions, and the corrected rules, need p + 6 rows on a machine.
_SPARE_ROWS = 6
_MIN_CLASS_ROWS = 2


def _make_integer_strategy(name: str, span: int | tuple[int, int]) -> st.SearchStrategy[int]:
    low, high = span if isinstance(span, tuple | list) else (span, span)
    low = require_integer(name, low, least=1)
    return st.integers(low, require_integer(f"the upper end of {name}", high, least=low))


def _make_decimal_strategy(
    name: str, span: float | tuple[float, float], *, below: float, plainest: float
) -> st.SearchStrategy[float]:
    """At most 101 round numbers across the span, which shrink towards `plainest`."""
    low, high = span if isinstance(span, tuple | list) else (span, span)
    low = require_real(name, low, 0, below)
    high = require_real(f"the upper end of {name}", high, low, below, ends="[)")
    places = 1 - math.floor(math.log10(high - low)) if high > low else 0
    inner = (round(x, places) for x in np.linspace(low, high, 99).tolist())
    values = {low, high} | {x for x in inner if low < x < high}
    return st.sampled_from(sorted(values, key=lambda x: (abs(x - plainest), x)))


def shardings(
    *, k: int | tuple[int, int] = (2, 12), rows: int | tuple[int, int] = (20, 200)
) -> st.SearchStrategy[tuple[int, ...]]:
    """The numbers of rows on k machines, for `sizes=`. Shrinks to few, small, equal machines."""
    sizes = _make_integer_strategy("rows", rows)
    return _make_integer_strategy("k", k).flatmap(lambda machines: st.tuples(*[sizes] * machines))


def regimes(
    *,
    p: int | tuple[int, int] = (1, 30),
    k: int | tuple[int, int] = (2, 20),
    c: float | tuple[float, float] = (0.05, 0.7),
    prior: float | tuple[float, float] = (0.1, 0.9),
    delta: float | tuple[float, float] = (0.5, 4),
    equal_shards: bool = True,
) -> st.SearchStrategy[Regime]:
    """Regimes in which every method, corrected or not, is defined and has a prediction.

    Each option is a value or a range (low, high). The smallest machine has about p/c rows, or more
    where it would otherwise lack p + 6 rows or two rows of a class. Unequal shards are up to four
    times that size. Shrinks to few features, few small machines, equal priors and δ = 2.
    """
    features, machines = _make_integer_strategy("p", p), _make_integer_strategy("k", k)
    loads = _make_decimal_strategy("c", c, below=1, plainest=1)
    priors = _make_decimal_strategy("prior", prior, below=1, plainest=0.5)
    deltas = _make_decimal_strategy("delta", delta, below=math.inf, plainest=2)

    @st.composite
    def draw_regime(draw: st.DrawFn) -> Regime:
        p, k, prior, delta = draw(features), draw(machines), draw(priors), draw(deltas)
        for_both_classes = math.ceil(_MIN_CLASS_ROWS / min(prior, 1 - prior))
        rows = max(math.ceil(p / draw(loads)), p + _SPARE_ROWS, for_both_classes)
        sizes = (rows,) * k if equal_shards else draw(shardings(k=k, rows=(rows, 4 * rows)))
        if len(set(sizes)) == 1:
            return Regime(n=sum(sizes), p=p, k=k, prior=prior, delta=delta)
        return Regime(sizes=sizes, p=p, prior=prior, delta=delta)

    return draw_regime()


def covariances(
    p: int | tuple[int, int] = (1, 8), *, condition: float = 100
) -> st.SearchStrategy[Floats]:
    """p×p covariances with at most this condition number. Shrinks to diagonal, then identity."""
    features = _make_integer_strategy("p", p)
    condition = require_real("condition", condition, 1, 1e12, ends="[]")

    @st.composite
    def draw_covariance(draw: st.DrawFn) -> Floats:
        p = draw(features)
        root = np.diag(condition ** (draw(_make_vector_strategy(p)) / 4))
        # Each reflection is orthogonal, so the eigenvalues stay as drawn.
        for normal in draw(st.lists(_make_vector_strategy(p), max_size=3)):
            if normal.any():
                root -= np.outer(2 * normal / (normal @ normal), normal @ root)
        return root @ root.T

    return draw_covariance()


def populations(regime: Regime, *, condition: float = 100) -> st.SearchStrategy[Population]:
    """Populations in a regime. Shrinks to white classes about the origin, along the first axis."""
    if not isinstance(regime, Regime):
        raise InputError(f"regime must be a dlda.Regime, got {regime!r}")
    return st.builds(
        Population.of,
        st.just(regime),
        covariance=covariances(regime.p, condition=condition),
        direction=_make_vector_strategy(regime.p).map(lambda x: x if x.any() else None),
        midpoint=_make_vector_strategy(regime.p).map(lambda x: 10 * x),
    )


def _make_vector_strategy(p: int) -> st.SearchStrategy[Floats]:
    """Entries in [−1, 1], which shrink to zero."""
    return st.lists(st.integers(-8, 8), min_size=p, max_size=p).map(lambda x: np.array(x) / 8)
