"""Expand a grid of parameter values into its points."""

import graphlib
import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ratecheck.errors import InputError
from ratecheck.montecarlo._sweep._simulation import Parameters, Value, format_point_key
from ratecheck.runtime.arguments import require_integer
from ratecheck.runtime.ranges import MAX_POINTS

type Entry = Value | Callable[..., Any]
"""A value, or a function of other parameters that derives one."""


def expand_grid(grid: Mapping[str, Any]) -> dict[str, Parameters]:
    """Each distinct combination by its key, with the last parameter varying fastest."""
    if not isinstance(grid, Mapping):
        raise InputError(f"grid must map each parameter to its values, got {grid!r:.60}")
    axes = {name: _read_axis(name, values) for name, values in grid.items()}
    size = math.prod(map(len, axes.values()))
    require_integer("the number of points in the grid", size, most=MAX_POINTS)
    dependencies = {
        entry: _get_dependencies(name, entry, axes)
        for name, axis in axes.items()
        for entry in filter(callable, axis)
    }
    graph = {
        name: {other for entry in filter(callable, axis) for other in dependencies[entry]}
        for name, axis in axes.items()
    }
    try:
        order = list(graphlib.TopologicalSorter(graph).static_order())
    except graphlib.CycleError as error:
        raise InputError(
            f"the grid's formulas form a cycle: {' -> '.join(error.args[1])}"
        ) from None
    points: dict[str, Parameters] = {}
    for entries in itertools.product(*axes.values()):
        point: dict[str, Any] = dict(zip(axes, entries, strict=True))
        for name in order:
            if callable(entry := point[name]):
                arguments = {other: point[other] for other in dependencies[entry]}
                point[name] = validate_value(name, entry(**arguments))
        points[format_point_key(point)] = point
    return points


def validate_value(name: str, value: Any) -> Value:
    """`value` as a built-in type that JSON can store."""
    value = value.item() if isinstance(value, np.generic) else value
    is_nan = isinstance(value, float) and math.isnan(value)
    if (value is None or isinstance(value, int | float | str)) and not is_nan:
        return value
    raise InputError(f"a value of {name} must be a number, text or None, got {value!r:.60}")


def _read_axis(name: str, values: Any) -> list[Entry]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    axis: list[Entry] = [
        value if inspect.isfunction(value) else validate_value(name, value)
        for value in itertools.islice(values, MAX_POINTS + 1)
    ]
    if not axis:
        raise InputError(f"the grid gives {name} no value")
    return axis


def _get_dependencies(
    name: str, function: Callable[..., Any], axes: Mapping[str, Any]
) -> list[str]:
    arguments = list(inspect.signature(function).parameters)
    if unknown := [argument for argument in arguments if argument not in axes]:
        raise InputError(
            f"a function in the values of {name} derives a value from other parameters, "
            f"but its argument {unknown[0]} is not in the grid"
        )
    return arguments
