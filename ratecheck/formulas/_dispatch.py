"""One formula, three kinds of answer: floats, N correct digits, or a SymPy expression.

SymPy is imported only when the answer is not a float, so that the float path starts quickly.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecheck import formulas
from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_integer

# A number (or its text, such as "1/3"), an array of numbers, or a SymPy expression. Which of these
# a function returns depends on which it was given, and no static type can say that.
type Quantity = Any

MAX_DIGITS = 100_000
_NUMBER_TEXT = re.compile(r"[-+]?(\d+/\d+|(\d+\.?\d*|\.\d+)(e[-+]?\d{1,5})?)", re.IGNORECASE)


class Arguments:
    """The named arguments of a formula, checked and converted to one kind of arithmetic.

    `arguments[name]` is an array of float64. With `digits`, or when any argument is a SymPy object,
    `exact` is true and it is an array of SymPy objects. With `digits`, a float stands for its exact
    binary value: write "0.1" or Fraction(1, 10) for one tenth.
    """

    def __init__(self, given: Mapping[str, Quantity], digits: int | None = None) -> None:
        if digits is not None:
            digits = require_integer("digits", digits, least=1, most=MAX_DIGITS)
        arrays = {name: _to_array(name, value) for name, value in given.items()}
        self.digits = digits
        self.exact = digits is not None or any(map(_contains_sympy, arrays.values()))
        self._arrays = {
            name: _to_exact(name, array, digits) if self.exact else _to_floats(name, array)
            for name, array in arrays.items()
        }

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name]

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def require(self, condition: Callable[..., Any], requirement: str) -> None:
        """Raise InputError, with the offending values, wherever `condition` is false.

        The condition's parameters name the arguments that it needs; join comparisons with `&`.
        A condition on free symbols that SymPy cannot decide is taken to hold.
        """
        self._require_condition(_get_parameters(condition), condition, requirement)

    def require_integers(self, name: str, *, least: int = 1) -> None:
        """Raise InputError unless the argument is an integer of at least `least`."""

        def is_integer(x: Any) -> Any:
            if self.exact and x.free_symbols:
                return x >= least
            return (x >= least) & (x % 1 == 0 if not self.exact else (x % 1).is_zero is True)

        self._require_condition(
            [name], is_integer, f"{name} must be an integer of at least {least}"
        )

    def evaluate(self, exact: Callable[..., Any], floating: Callable[..., Any]) -> Quantity:
        """Apply `floating` to the float arrays, or `exact` to SymPy objects, element by element.

        Both take the arguments that the parameters of `exact` name, broadcast together.
        """
        arrays = self.broadcast(_get_parameters(exact))
        if not self.exact:
            answer = np.asarray(floating(**arrays))
        else:
            answer = np.empty(next(iter(arrays.values())).shape, dtype=object)
            for index, point in _iterate_points(arrays):
                answer[index] = self._evaluate_at(exact, point)
        return answer if answer.ndim else answer.item()

    def _evaluate_at(self, exact: Callable[..., Any], point: dict[str, Any]) -> Any:
        import sympy

        if self.digits is None:
            return exact(**point)
        # Symbols stand in for the rationals, whose roots and powers SymPy would try to factorise.
        rationals = {name: Fraction(x.p, x.q) for name, x in point.items() if x.is_Rational}
        symbols = {name: sympy.Symbol(name, real=True) for name in rationals}
        return formulas.value(exact(**(point | symbols)), rationals, digits=self.digits)

    def _require_condition(
        self, names: list[str], condition: Callable[..., Any], requirement: str
    ) -> None:
        arrays = self.broadcast(names)
        if self.exact:
            failures = (
                at for _, at in _iterate_points(arrays) if condition(*at.values()) in [False]
            )
        else:
            where = np.flatnonzero(np.logical_not(condition(*arrays.values())))
            failures = ({name: x.flat[i] for name, x in arrays.items()} for i in where)
        if (point := next(failures, None)) is not None:
            shown = ", ".join(f"{name} = {_format_value(x)}" for name, x in point.items())
            raise InputError(f"{requirement}, got {shown}")

    def broadcast(self, names: list[str]) -> dict[str, NDArray[Any]]:
        """The named arguments, broadcast to one shape."""
        arrays = {name: self[name] for name in names}
        if len({array.shape for array in arrays.values()}) == 1:
            return arrays
        try:
            return dict(zip(names, np.broadcast_arrays(*arrays.values()), strict=True))
        except ValueError:
            shapes = ", ".join(f"{name} has shape {self[name].shape}" for name in names)
            raise InputError(f"the arguments do not broadcast together: {shapes}") from None


def _get_parameters(function: Callable[..., Any]) -> list[str]:
    # `inspect.signature` takes longer than most of the formulas.
    if isinstance(function, FunctionType) and not vars(function):
        code = function.__code__
        return list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    return list(inspect.signature(function).parameters)


def _iterate_points(
    arrays: Mapping[str, NDArray[Any]],
) -> Iterator[tuple[tuple[int, ...], dict[str, Any]]]:
    for index in np.ndindex(next(iter(arrays.values())).shape):
        yield index, {name: array[index] for name, array in arrays.items()}


def _is_sympy(value: Any) -> bool:
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Expr)


def _contains_sympy(array: NDArray[Any]) -> bool:
    return array.dtype == object and any(map(_is_sympy, array.flat))


def _to_array(name: str, value: Quantity) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"{name} must be a number or a rectangular array of numbers") from None
    return array if array.dtype.kind in "iuf" else array.astype(object)


def _make_number_error(name: str, value: Any) -> InputError:
    return InputError(f"{name} must be a finite real number, got {_format_value(value)}")


def _to_fraction(name: str, value: Any) -> Fraction:
    """The exact value of an int, float, Fraction, Decimal, mpmath number or number's text."""
    if hasattr(value, "_mpf_"):
        sign, mantissa, exponent, bits = value._mpf_
        if bits >= 0:  # mpmath marks NaN and the infinities with a negative count of bits
            return (-1 if sign else 1) * int(mantissa) * Fraction(2) ** int(exponent)
    elif isinstance(value, str | Decimal):
        if _NUMBER_TEXT.fullmatch(text := str(value).strip()) and not re.search(r"/0+$", text):
            return Fraction(text)
    elif isinstance(value, int | np.integer | Fraction) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, float | np.floating) and np.isfinite(value):
        return Fraction(*value.as_integer_ratio())
    raise _make_number_error(name, value)


def _to_floats(name: str, array: NDArray[Any]) -> NDArray[np.float64]:
    if array.dtype == object:
        try:
            return np.reshape([float(_to_fraction(name, x)) for x in array.flat], array.shape)
        except OverflowError:
            raise InputError(f"{name} is too large for a float: ask for digits") from None
    finite = np.isfinite(array)
    if not finite.all():
        raise _make_number_error(name, array[~finite][0])
    return array.astype(np.float64, copy=False)


def _to_exact(name: str, array: NDArray[Any], digits: int | None) -> NDArray[Any]:
    import sympy

    def convert_value(value: Any) -> Any:
        if _is_sympy(value) and not value.is_Float:
            if value is sympy.nan or value.is_real is False:
                raise _make_number_error(name, value)
            if digits is not None and value.free_symbols:
                raise InputError(f"{name} must be a number when digits is given, got {value}")
            return value
        number = _to_fraction(name, value)
        if digits is None and isinstance(value, float) and number.denominator != 1:
            return sympy.Float(value)
        return sympy.Rational(number.numerator, number.denominator)

    converted = np.empty(array.shape, dtype=object)
    converted.flat[:] = [convert_value(value) for value in array.flat]
    return converted


def _format_value(value: Any) -> str:
    if isinstance(value, str):
        return repr(value)
    if getattr(value, "is_Rational", False) and value.q > 10**6:
        return str(value.evalf(17))
    return str(value).removesuffix(".0")
