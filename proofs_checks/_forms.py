"""Compare a public formula with its definition in floats, digits and SymPy."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
lazy import mpmath
lazy import sympy

from ratecheck import Proposition, Result, all_of, by_effort, prove

type Point = Mapping[str, Any]

FORMS = "at drawn points, to 11 digits in floats and to 24 with `digits=25` and in SymPy"
_TOLERANCES = {"floats": 1e-11, "digits": 1e-24, "SymPy": 1e-24}
_WORKING_DIGITS = 60
TESTED = f"the proof is of the SymPy form; the function is also tested {FORMS}"
FLOATS, NUMERIC = ("floats",), ("floats", "digits")


def get_point_count() -> int:
    """How many points a formula is compared at."""
    return by_effort(quick=4, standard=8, deep=100)


def check_forms(
    function: Callable[..., Any],
    definition: Callable[..., Any],
    points: Sequence[Point],
    forms: Sequence[str] = tuple(_TOLERANCES),
) -> Result:
    """Check these `forms` of `function(**point)` against `definition(**point)`, in mpmath.

    A float in a point reaches `definition` as an mpmath number, and is a symbol in the SymPy form.
    An array reaches it as an mpmath matrix. Any other value is passed on unchanged.
    """
    with mpmath.workdps(_WORKING_DIGITS):
        expected = [definition(**{k: _to_mpmath(x) for k, x in at.items()}) for at in points]
    evaluators: dict[str, Callable[[Point], Any]] = {
        "floats": lambda point: function(**point),
        "digits": lambda point: function(**point, digits=25),
        "SymPy": lambda point: _evaluate_symbolic(function, point),
    }
    coordinates = {
        name: [point[name] for point in points]
        for name, value in points[0].items()
        if isinstance(value, float | int)
    }
    return all_of(
        {
            form: prove.at_most(
                list(
                    map(
                        _compute_relative_error,
                        map(evaluators[form], points),
                        expected,
                        strict=True,
                    )
                ),
                _TOLERANCES[form],
                **coordinates,
            )
            for form in forms
        }
    )


class PublicFormula(Proposition):
    """A proposition about a function's SymPy form, which also fails if `compare_forms` does.

    The proof covers the formula. Rounding in floats and digits is tested, and never proved.
    """

    def __init__(self, proposition: Proposition, compare_forms: Callable[[], Result]) -> None:
        vars(self).update(vars(proposition))
        self._proposition, self._compare_forms = proposition, compare_forms

    def check(self) -> Result:
        """The comparison if it fails, and otherwise the verdict on the proposition."""
        if not (comparison := self._compare_forms()):
            return comparison
        result = self._proposition.check()
        summary = f"for the SymPy form, {result.summary}; the numeric forms agree at drawn points"
        return replace(result, summary=summary, steps=[*result.steps, *comparison.steps])


def _to_mpmath(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return mpmath.matrix(value.tolist())
    return mpmath.mpf(value) if isinstance(value, float) else value


def _evaluate_symbolic(function: Callable[..., Any], point: Point) -> list[Any]:
    """Call `function` on symbols, and only then substitute the values of `point`."""
    arguments, values = dict(point), {}
    for name, value in point.items():
        if isinstance(value, float):
            arguments[name] = sympy.Symbol(name, real=True)
            values[arguments[name]] = sympy.Float(value, _WORKING_DIGITS)
        elif isinstance(value, np.ndarray):
            arguments[name] = np.vectorize(sympy.Rational, otypes=[object])(value)
        elif type(value) is int:
            arguments[name] = sympy.Integer(value)
    expressions = _flatten_values(function(**arguments))
    return [sympy.S(x).xreplace(values).doit().evalf(_WORKING_DIGITS) for x in expressions]


def _flatten_values(value: Any) -> list[Any]:
    return list(np.ravel(value.tolist() if hasattr(value, "tolist") else value))


def _compute_relative_error(actual: Any, expected: Any) -> float:
    with mpmath.workdps(_WORKING_DIGITS):
        pairs = zip(_flatten_values(actual), _flatten_values(expected), strict=True)
        errors = [abs(mpmath.mpf(x) - y) / max(abs(y), sys.float_info.min) for x, y in pairs]
        return float(np.max(list(map(float, errors))))
