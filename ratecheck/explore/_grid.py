"""Parameters given as numbers, lists, ranges or formulas in each other, laid out as points."""

import functools
import graphlib
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ratecheck import formulas
from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_integer
from ratecheck.runtime.ranges import read_number, read_range, split_list
lazy from ratecheck.expressions import Expression

type Setting = ArrayLike | str
type Floats = NDArray[np.float64]

_MAX_GRID_POINTS = 100_000
_CURVE_POINT_COUNT, _DIAGRAM_AXIS_COUNT = 10, 40


@dataclass(frozen=True)
class Grid:
    """`columns[name][i]` is a parameter at point i. `axes` are those that vary, last fastest."""

    axes: Mapping[str, Floats]
    columns: Mapping[str, Floats]

    @classmethod
    def from_settings(
        cls, settings: Mapping[str, Setting], *, integers: Collection[str] = ()
    ) -> Self:
        """Build every combination. The parameters named in `integers` are rounded."""
        given = _parse_settings(settings, integers, _CURVE_POINT_COUNT)
        if len(_select_axes(given)) == 2:
            given = _parse_settings(settings, integers, _DIAGRAM_AXIS_COUNT)
        axes = _select_axes(given)
        if len(axes) > 2:
            raise InputError(f"at most two parameters may vary, got {', '.join(axes)}")
        size = math.prod(map(len, axes.values()))
        require_integer("the number of points", size, most=_MAX_GRID_POINTS)
        columns = {k: np.resize(v, size) for k, v in given.items() if isinstance(v, np.ndarray)}
        mesh = np.meshgrid(*axes.values(), indexing="ij")
        columns |= {name: values.ravel() for name, values in zip(axes, mesh, strict=True)}
        derived = {name: v for name, v in given.items() if not isinstance(v, np.ndarray)}
        for name in _sort_by_dependency(derived):
            values = _evaluate_formula(name, derived[name], columns, size)
            columns[name] = np.round(values) if name in integers else values
        return cls(axes, {name: columns[name] for name in settings})

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def get_point(self, index: int) -> dict[str, float]:
        return {name: float(values[index]) for name, values in self.columns.items()}


def parse_single_number(name: str, setting: Setting) -> float:
    """A setting that may be a constant formula such as 1/3, but may not vary."""
    grid = Grid.from_settings({name: setting})
    if grid.axes:
        raise InputError(f"{name} must be one number, got {setting!r:.60}")
    return grid.get_point(0)[name]


def evaluate_where_defined(
    function: Callable[..., Any], columns: Mapping[str, Floats], error_messages: list[str]
) -> Floats:
    """`function(**columns)`, with NaN where it raises InputError; appends to `error_messages`."""
    size = len(next(iter(columns.values())))
    try:
        return np.broadcast_to(function(**columns), size).astype(float)
    except InputError as error:
        if size == 1:
            error_messages.append(str(error))
            return np.array([math.nan])
    halves = slice(size // 2), slice(size // 2, None)
    parts = ({name: values[half] for name, values in columns.items()} for half in halves)
    return np.concatenate(
        [evaluate_where_defined(function, part, error_messages) for part in parts]
    )


def is_geometric(values: Sequence[float] | Floats) -> bool:
    """Whether the values are better drawn on a logarithmic axis."""
    ordered = np.sort(values)
    if len(ordered) < 3 or not 0 < 8 * ordered[0] <= ordered[-1]:
        return False
    return bool(np.median(ordered) ** 2 < np.sqrt(ordered[0] * ordered[-1]) * ordered.mean())


def _parse_settings(
    settings: Mapping[str, Setting], integers: Collection[str], count: int
) -> dict[str, Any]:
    given = {
        name: _parse_setting(name, setting, settings, count) for name, setting in settings.items()
    }
    for name, values in given.items():
        if isinstance(values, np.ndarray):
            given[name] = np.unique(np.round(values) if name in integers else values)
    return given


def _select_axes(given: Mapping[str, Any]) -> dict[str, Floats]:
    return {name: v for name, v in given.items() if isinstance(v, np.ndarray) and v.size > 1}


def _parse_setting(name: str, setting: Setting, names: Collection[str], count: int) -> Any:
    """An array of values, or an Expression."""
    if isinstance(setting, str):
        items = split_list(setting)
        if len(items) > 1:
            return np.concatenate(
                [_convert_to_floats(name, _parse_item(name, item, (), count)) for item in items]
            )
        setting = _parse_item(name, items[0], names, count)
        if not isinstance(setting, int | float | list):
            return setting
    return _convert_to_floats(name, setting)


def _parse_item(name: str, text: str, names: Collection[str], count: int) -> Any:
    if (number := read_number(text)) is not None:
        return number
    if (values := read_range(name, text, count)) is not None:
        return values
    try:
        formula = formulas.parse_formula(text, names)
        return formula if formula.variables else float(formulas.value(formula, {}))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _convert_to_floats(name: str, setting: Any) -> Floats:
    try:
        values = np.asarray(setting, dtype=float).ravel()
    except TypeError, ValueError, OverflowError:
        values = np.array([math.nan])
    if not (values.size and np.isfinite(values).all()):
        raise InputError(
            f"{name} must be a number, a list, a range or a formula, got {setting!r:.60}"
        )
    return values


def _sort_by_dependency(derived: Mapping[str, Expression]) -> list[str]:
    needs = {name: formula.variables & derived.keys() for name, formula in derived.items()}
    try:
        return list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        raise InputError(f"the formulas form a cycle: {' -> '.join(error.args[1])}") from None


def _evaluate_formula(
    name: str, formula: Expression, columns: Mapping[str, Floats], size: int
) -> Floats:
    variables = sorted(formula.variables)

    @functools.cache
    def evaluate_point(*point: float) -> float:
        return float(formulas.value(formula, dict(zip(variables, point, strict=True))))

    try:
        return np.fromiter(
            map(evaluate_point, *(columns[v].tolist() for v in variables), strict=False),
            float,
            size,
        )
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
