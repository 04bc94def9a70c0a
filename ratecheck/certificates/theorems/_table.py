"""The one table of theorems that the checker takes as given, loaded by subject."""

from collections.abc import Iterator, Mapping

from ratecheck.certificates.theorems._theorem import Theorem
lazy from ratecheck.certificates.theorems import (
    _distributions,
    _divergences,
    _elementary,
    _integrals,
    _matrices,
    _multivariate,
    _probability,
    _random_arrays,
    _sums,
)


def _iterate_tables() -> Iterator[Mapping[str, Theorem]]:
    yield _elementary.THEOREMS
    yield _sums.THEOREMS
    yield _integrals.THEOREMS
    yield _matrices.THEOREMS
    yield _probability.THEOREMS
    yield _distributions.THEOREMS
    yield _random_arrays.THEOREMS
    yield _multivariate.THEOREMS
    yield _divergences.THEOREMS


def load_theorem(name: str) -> Theorem:
    """The theorem of this name. Raises KeyError if there is none."""
    for table in _iterate_tables():
        if name in table:
            return table[name]
    raise KeyError(name)


def list_formulas() -> dict[str, Theorem]:
    """Theorems whose equations give the value of a mean, a probability or a divergence."""
    return {
        name: theorem
        for module in (_distributions, _divergences, _random_arrays, _multivariate)
        for name, theorem in module.FORMULAS.items()
    }


def list_equal_distributions() -> dict[str, Theorem]:
    """Theorems that equate the distribution functions of two random scalars."""
    return {
        name: theorem
        for module in (_random_arrays, _multivariate, _distributions)
        for name, theorem in module.EQUAL_DISTRIBUTIONS.items()
    }


def list_variation_bounds() -> dict[str, Theorem]:
    """Theorems that bound a total variation distance from above."""
    return _divergences.VARIATION_BOUNDS
