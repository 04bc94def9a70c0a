"""`fit`: from shards to a linear rule, by any method, here or on a cluster."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ratecheck.dlda._auto import solve_exactly
from ratecheck.dlda._batches import Shard, is_table, make_path_absolute, match_columns
from ratecheck.dlda._digest import (
    MAX_MACHINES,
    Description,
    Digest,
    build_class_count_error,
    digest_shards,
)
from ratecheck.dlda._iterative import fit_iterative
from ratecheck.dlda._machines import InProcessBackend, Machine, Network, Traffic
from ratecheck.dlda._methods import Solution, fit_centralized, fit_one_shot, fit_two_round
from ratecheck.dlda._moments import Moments
from ratecheck.dlda._scores import log_odds
from ratecheck.dlda._solver import Columns
from ratecheck.dlda._split_cost import Split
from ratecheck.dlda._threads import open_thread_pool
from ratecheck.dlda._weights import METHODS, Floats, get_effective_method
from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_choice, require_integer, require_real


@dataclass(frozen=True)
class Rule:
    """A fitted rule: `classes[1]` when coef·x + intercept > 0, and `classes[0]` otherwise.

    `features` names the columns, or numbers them from 0. `counts` gives the rows of each class,
    and `dropped` the incomplete rows that the table reader was told to leave out. `method` is the
    one that was used, and never "auto".
    """

    coef: Floats
    intercept: float
    classes: tuple[Any, Any]
    features: Sequence[Any]
    counts: tuple[int, int]
    method: str
    correct_bias: bool
    machines: int
    traffic: Traffic
    dropped: int
    _split: Split | None = field(default=None, repr=False)

    @property
    def excess_error(self) -> float:
        """How much more often than the centralized rule this one is predicted to err.

        The prediction is for Gaussian classes. It is NaN if a machine has under p + 6 rows.
        """
        return self._split.predict_excess_error() if self._split else 0.0

    @property
    def caution(self) -> str | None:
        """What to tell the user when the split may cost over two points of accuracy."""
        return self._split.format_warning() if self._split else None

    def log_odds(self, X: ArrayLike) -> Floats:
        """The log odds of `classes[1]` for each row of X. A frame's columns go by name."""
        names = None if isinstance(self.features, range) else self.features
        return log_odds(X, self.coef, self.intercept, names=names)


@dataclass(frozen=True)
class Settings:
    """The choices that define a rule, checked before any data is read."""

    method: str
    correct_bias: bool
    priors: Any
    text_as_numbers: bool = True
    """Labels read from a file are text, and "2" should still come before "10"."""

    def __post_init__(self) -> None:
        require_choice("method", self.method, ("auto", *METHODS))
        require_choice("correct_bias", self.correct_bias, (True, False))
        if self.priors is None:
            return
        if np.shape(self.priors) != (2,):
            raise InputError(f"priors must be two probabilities, one a class, got {self.priors!r}")
        first, second = (require_real("each of priors", prior, 0, 1) for prior in self.priors)
        if not math.isclose(first + second, 1, abs_tol=1e-6):
            raise InputError(f"priors must add up to 1, got {first} and {second}")


def fit(
    shards: Iterable[Shard] | Mapping[str, Shard],
    *,
    method: str = "auto",
    correct_bias: bool = True,
    priors: Sequence[float] | None = None,
    n_machines: int | None = None,
    scheduler: Any = None,
) -> Rule:
    """Fit two-class linear discriminant analysis to shards that stay on their own machines.

    A shard is a pair (X, y), anything that yields such pairs, or a table from `io.open_table`. It
    is read once, so it may be larger than memory. A mapping gives the machines names. With
    `n_machines` the rows are dealt afresh, each class evenly, among that many machines.

    `method` is "centralized", "one-shot" or "two-round" (Li and Zhao, 2022), or "iterative", which
    reaches the centralized rule by sending vectors. "auto" is centralized or iterative, whichever
    sends less, so it is exact on any split. `correct_bias` removes from the two averaging methods
    the bias that splitting adds, and weights the machines optimally; False gives the paper's
    rules. One machine has no such bias: every method then gives the centralized rule.

    `priors` are for the sorted classes, default to their fractions, and move only the intercept.
    `scheduler`, the address of a Dask scheduler or a Client, has workers read the shards.
    """
    settings = Settings(method, correct_bias, priors)
    named = _name_shards(shards)
    if scheduler is not None:
        named = {name: make_path_absolute(shard) for name, shard in named.items()}
    if n_machines is None:
        jobs = [({name: shard}, 1) for name, shard in named.items()]
    else:
        jobs = [(named, require_integer("n_machines", n_machines, least=1, most=MAX_MACHINES))]
    # A reader's threads need the cores, unless the columns are so many that algebra is the work.
    is_read = any(is_table(shard) and len(shard.features) < 1000 for shard in named.values())
    with _open_backend(scheduler) as backend, open_thread_pool(is_parallel=is_read):
        return fit_digests(backend, backend.start(digest_shards, jobs), settings)


def _name_shards(shards: Iterable[Shard] | Mapping[str, Shard]) -> dict[str, Shard]:
    if isinstance(shards, Mapping):
        return {str(name): shard for name, shard in shards.items()}
    named: dict[str, Shard] = {}
    listed: Any = [shards] if is_table(shards) else shards
    for i, shard in enumerate(listed):
        name = str(shard) if is_table(shard) else f"machine {i}"
        if name in named:
            raise InputError(f"{name} is given twice")
        named[name] = shard
    return named


def _open_backend(scheduler: Any) -> AbstractContextManager[InProcessBackend]:
    if scheduler is None:
        return nullcontext(InProcessBackend())
    from ratecheck.dlda._dask import connect_cluster

    return connect_cluster(scheduler)


def fit_digests(backend: InProcessBackend, digests: Sequence[Any], settings: Settings) -> Rule:
    """Agree on classes and columns, then run the method. The digests stay where they are."""
    described: list[Description] = backend.gather(backend.map(_get_description, digests))
    nonempty = [
        (part, description)
        for part, description in zip(digests, described, strict=True)
        if description.names
    ]
    if not nonempty:
        raise InputError("there are no rows to fit")
    classes, first = _sort_classes(described, settings.text_as_numbers), nonempty[0][1]
    columns = Columns(first.features, max(description.resolution for description in described))
    machines = []
    for part, description in nonempty:
        order = match_columns(
            description.features, description.names[0], first.features, first.names[0]
        )
        for index in range(len(description.names)):
            machines += backend.map(_build_machine, [part], index, classes[0], order, columns)
    names = [name for description in described for name in description.names]
    network = Network(backend, machines, names, columns, Traffic())
    if settings.method == "auto":
        method, (w, b, counts, split) = solve_exactly(network)
    else:
        method, (w, b, counts, split) = settings.method, _run_method(network, settings)
    prior0, prior1 = counts if settings.priors is None else settings.priors
    return Rule(
        coef=w,
        intercept=float(b) + math.log(prior1 / prior0),
        classes=classes,
        features=first.features,
        counts=(int(counts[0]), int(counts[1])),
        method=method,
        correct_bias=bool(settings.correct_bias),
        machines=len(names),
        traffic=network.traffic,
        dropped=sum(description.dropped for description in described),
        _split=split,
    )


def _run_method(network: Network, settings: Settings) -> Solution:
    if settings.method == "iterative":
        return fit_iterative(network)
    match get_effective_method(settings.method, len(network.names)):
        case "one-shot":
            return fit_one_shot(network, correct_bias=settings.correct_bias)
        case "two-round":
            return fit_two_round(network, correct_bias=settings.correct_bias)
        case _:
            return fit_centralized(network)


def _get_description(part: Digest) -> Description:
    return part.description


def _build_machine(
    part: Digest, index: int, first_class: Any, order: list[int] | None, columns: Columns
) -> Machine:
    """One machine of a digest, with its classes and columns in the agreed order."""
    counts, means, scatter = part.moments[index]
    if part.description.labels[0] != first_class:
        counts, means = counts[::-1], means[::-1]
    if order:
        means, scatter = means[:, order], scatter[np.ix_(order, order)]
    return Machine(part.description.names[index], Moments(counts, means, scatter), columns)


def _sort_classes(described: Sequence[Description], text_as_numbers: bool) -> tuple[Any, Any]:
    labels: list[Any] = []
    for description in described:
        labels += [label for label in description.labels if label not in labels]
        if len(labels) > 2:
            raise build_class_count_error(labels, description.names[0])
    if len(labels) < 2:
        column, others = (
            described[0].label_column,
            ", like the other tables," * (len(described) > 1),
        )
        raise build_class_count_error(labels, column + others if column else "the data")
    try:
        first, second = sorted(
            labels, key=_to_numeric_key if text_as_numbers else lambda label: label
        )
    except TypeError, ValueError:
        first, second = sorted(labels, key=str)
    return first, second


def _to_numeric_key(label: Any) -> tuple[float, str]:
    return float(label), str(label)
