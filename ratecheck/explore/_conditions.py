"""Which results of the network paper apply, as the exponents of p, q and β vary."""

from typing import Any

import numpy as np

from ratecheck import sbm
from ratecheck.errors import InputError
from ratecheck.explore._exploration import Exploration, describe_undefined_points
from ratecheck.explore._grid import Grid, Setting

_MODELS = {"comparable": "p - q = n^-b / 2", "separated": "p/q = n^b / 2"}


def sbm_conditions(
    *, a: Setting, b: Setting, c: Setting, regime: Any = "comparable"
) -> Exploration:
    """Whose conditions hold when p = n^-a and β = n^-c / 4, as in the paper's Table S.2.

    In the "comparable" regime p - q = n^-b / 2, and in the "separated" one p/q = n^b / 2. A column
    holds 1 where that result's conditions hold, and 0 where they fail. Each entry is exact.
    """
    grid = Grid.from_settings({"a": a, "b": b, "c": c})
    results = list(sbm.exponent_setting(regime).conditions)
    satisfied, error_messages = np.full((grid.size, len(results)), np.nan), []
    for index in range(grid.size):
        try:
            satisfied[index] = list(
                sbm.conditions_met(**grid.get_point(index), regime=regime).values()
            )
        except InputError as error:
            error_messages.append(str(error))
    notes = [
        f"p = n^-a, {_MODELS[regime]} and β = n^-c / 4. 1: conditions hold; 0: they fail (exact).",
        *describe_undefined_points(error_messages, len(error_messages) < grid.size),
    ]
    columns = dict(zip(results, satisfied.T, strict=True))
    return Exploration(
        "Conditions met", {**grid.columns, **columns}, _build_panels(grid, columns), notes
    )


def _build_panels(grid: Grid, columns: dict[str, Any]) -> list[Any]:
    if not grid.axes:
        return []
    from ratecheck.explore._phases import ConditionBands, Region

    if len(grid.axes) == 1:
        return [ConditionBands("Where each result's conditions hold", grid, columns)]
    return [Region(name, grid, satisfied) for name, satisfied in columns.items()]
