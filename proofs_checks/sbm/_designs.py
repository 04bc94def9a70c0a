"""The paper's simulation designs, and averages over them.

Two things are inferred. The matrix of p₀, q₀' and q₀ is scaled to give mean degree d. And the three
settings for K = 2, which are in the main text, are taken to vary as those for K = 3 do, around the
point of Figure S.1.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ratecheck import Plot, Result, Series, all_of, by_effort, montecarlo, sbm

type Labels = NDArray[np.int64]
type Method = Callable[[Any, Labels, Generator], Labels]
"""Labels from a graph. The true labels give it K."""
type Measure = Callable[[Any, Labels, Generator], float]

SCALED = "inferred: edge probabilities are scaled to give mean degree d"
POOLED = "at quick effort the average is over all the settings together"
TWO_GROUPS_INFERRED = (
    "inferred: n = 100, and p₀/q₀ from 3 to 7, d from 8 to 26 or s from 0 to 0.4, "
    "around p₀/q₀ = 4, d = 12, s = 0"
)


@dataclass(frozen=True)
class Design:
    """K groups, the background last, of fractions from 1 - s to 1 + s, with mean degree d.

    Edge probabilities are in the ratios p0 inside a community (`p_first` in the first, if given),
    `between` for two communities, and q0 for a pair that touches the background.
    """

    K: int
    n: int
    d: float
    p0: float = 4
    between: float = 1
    q0: float = 1
    s: float = 0
    p_first: float | None = None

    @cached_property
    def model(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The groups' sizes and the matrix of edge probabilities."""
        fractions = np.linspace(1 - self.s, 1 + self.s, self.K) / self.K
        sizes = np.diff(np.round(self.n * fractions.cumsum()), prepend=0).astype(np.int64)
        base = np.full((self.K, self.K), float(self.q0))
        base[:-1, :-1] = self.between
        np.fill_diagonal(base[:-1, :-1], self.p0)
        base[0, 0] = self.p_first or self.p0
        return sizes, base * self.d / ((self.n - 1) * fractions @ base @ fractions)

    def sample(self, rng: Generator) -> tuple[Any, Labels]:
        return sbm.sample(*self.model, rng=rng)

    def vary_parameter(self, parameter: str, values: Sequence[float]) -> dict[float, Self]:
        changes: dict[float, Any] = {value: {parameter: value} for value in values}
        return {value: replace(self, **change) for value, change in changes.items()}


type Setting = Mapping[float, Design]

TWO, THREE = Design(K=2, n=100, d=12), Design(K=3, n=150, d=18)
_RATIOS, _DEGREES = [3, 4, 5, 6, 7], [8, 12, 16, 20, 26]
_SKEWS, _FRACTIONS = [0, 0.1, 0.2, 0.3, 0.4], [0, 0.25, 0.5, 0.75, 1]
TWO_GROUPS = {
    "(I) r₁": TWO.vary_parameter("p0", _RATIOS),
    "(II) d": TWO.vary_parameter("d", _DEGREES),
    "(III) s": TWO.vary_parameter("s", _SKEWS),
}
THREE_GROUPS = {
    "(I) r₁": THREE.vary_parameter("p0", _RATIOS),
    "(II) r₂": THREE.vary_parameter("between", _FRACTIONS),
    "(III) r₃": THREE.vary_parameter("q0", _FRACTIONS),
    "(IV) d": THREE.vary_parameter("d", _DEGREES),
    "(V) s": THREE.vary_parameter("s", _SKEWS),
}


def make_race_method(init: str, multiple: float = 2) -> Method:
    """RACE as printed, trimming at a `multiple` of the mean degree."""

    def compute_labels(graph: Any, truth: Labels, rng: Generator) -> Labels:
        level = multiple * graph.nnz / len(truth)
        return sbm.race(graph, int(truth.max()) + 1, init, trim=level, floor=0, rng=rng).labels

    return compute_labels


def make_initialiser_method(init: str) -> Method:
    """An initialiser or baseline as printed, without refinement."""
    trim: Any = None if init == "degree" else "paper"
    return lambda graph, truth, rng: sbm.initialise(
        graph, int(truth.max()) + 1, init, trim=trim, rng=rng
    )


def make_loss_measure(method: Method) -> Measure:
    return lambda graph, truth, rng: sbm.extraction_loss(truth, method(graph, truth, rng))


def subtract_measures(first: Measure, second: Measure) -> Measure:
    """`first` less `second`, on one graph."""
    return lambda *graph: first(*graph) - second(*graph)


def list_designs(settings: Iterable[Setting]) -> tuple[Design, ...]:
    return tuple(design for setting in settings for design in setting.values())


def group_designs(settings: Mapping[str, Setting]) -> dict[str, tuple[Design, ...]]:
    """The points of each setting, or at quick effort of all of them together."""
    apart = {name: list_designs([setting]) for name, setting in settings.items()}
    pooled = {"settings pooled": list_designs(settings.values())}
    return by_effort(quick=pooled, standard=apart, deep=apart)


def sample_random_design(designs: Sequence[Design], rng: Generator) -> tuple[Any, Labels]:
    return designs[int(rng.integers(len(designs)))].sample(rng)


def check_pooled_mean(designs: Sequence[Design], measure: Measure, **claim: Any) -> Result:
    """Check a claim about the mean of `measure` over these designs."""
    return montecarlo.mean(
        lambda rng: measure(*sample_random_design(designs, rng), rng), light_tails=True, **claim
    )


def check_each_setting(settings: Mapping[str, Setting], measure: Measure, **claim: Any) -> Result:
    """`check_pooled_mean` in each of `group_designs`."""
    groups = group_designs(settings)
    return all_of({name: check_pooled_mean(x, measure, **claim) for name, x in groups.items()})


def sample_measure(design: Design, measure: Callable[..., Any]) -> NDArray[np.float64]:
    """The values of `measure` on a few graphs, which are the same for every measure."""
    graph_rng, method_rng = montecarlo.stream(design).spawn(2)
    graph_count = by_effort(quick=2, standard=12, deep=200)
    return np.array([measure(*design.sample(graph_rng), method_rng) for _ in range(graph_count)])


def build_series(label: str, samples: Mapping[float, NDArray[np.float64]]) -> Series:
    """The mean of the sample at each x, ± two standard errors."""
    values = np.array(list(samples.values()))
    mean, margin = values.mean(axis=1), 2 * values.std(axis=1, ddof=1) / np.sqrt(values.shape[1])
    return Series(label, [*samples], *(y.tolist() for y in (mean, mean - margin, mean + margin)))


def plot_settings(
    figure: str,
    settings: Mapping[str, Setting],
    y_label: str,
    measures: Mapping[str, Any],
    sample: Callable[[Design, Any], NDArray[np.float64]] = sample_measure,
) -> list[Plot]:
    """One plot for each setting, with a curve of `sample(design, measure)` for each measure."""
    return [
        Plot(
            f"{figure}, setting {name}",
            name.split()[-1],
            y_label,
            [
                build_series(label, {x: sample(design, measure) for x, design in setting.items()})
                for label, measure in measures.items()
            ],
        )
        for name, setting in settings.items()
    ]
