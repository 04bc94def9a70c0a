"""Parse the `--grid` options of `ratecheck sweep`."""

import inspect
import json
import re
from collections.abc import Callable
from typing import Any

from ratecheck.errors import InputError
lazy from ratecheck import formulas
lazy from ratecheck.runtime.ranges import read_number, read_range, split_list

_KEYWORDS: dict[str, Any] = {"true": True, "false": False, "none": None, "null": None}
_KEYWORDS |= {sign + word: float(sign + word) for sign in ("", "-") for word in ("inf", "infinity")}


def parse_grid(entries: list[str]) -> dict[str, list[Any]]:
    """The values of each parameter. A formula becomes a function of the other parameters."""
    items: dict[str, list[str]] = {}
    for entry in entries:
        name, _, text = (part.strip() for part in entry.partition("="))
        values = [text] if _is_quoted(text) else split_list(text)
        if not (name.isidentifier() and all(values)):
            raise InputError(f"--grid takes NAME=VALUE,VALUE,... such as n=100,200, got {entry!r}")
        items.setdefault(name, []).extend(values)
    return {
        name: [
            value for text in texts for value in _parse_item(name, text, [*items.keys() - {name}])
        ]
        for name, texts in items.items()
    }


def _parse_item(name: str, text: str, other_names: list[str]) -> list[Any]:
    if _is_quoted(text):
        return [json.loads(text)]
    if (values := read_range(name, text)) is not None:
        rounded = list(map(round, values))
        has_integer_endpoints = "." not in text.replace("..", ":") and (values[0], values[-1]) == (
            rounded[0],
            rounded[-1],
        )
        return rounded if has_integer_endpoints and len(set(rounded)) == len(rounded) else values
    if (number := read_number(text)) is not None:
        return [number]
    if text.lower() in _KEYWORDS:
        return [_KEYWORDS[text.lower()]]
    return [_compile_formula(name, text, other_names) or text]


def _compile_formula(name: str, text: str, other_names: list[str]) -> Callable[..., Any] | None:
    """None if `text` is plain text: a word such as 2d, or not a formula in `other_names`."""
    if (
        re.fullmatch(r"[A-Za-z0-9_. ]*", text)
        or text.isidentifier()
        or not any(other in text for other in other_names)
    ):
        return None
    try:
        formula = formulas.parse_formula(text, other_names)
    except InputError:
        return None
    if not formula.variables:
        return None

    def evaluate_formula(**parameters: Any) -> int | float:
        try:
            if any(isinstance(value, str) for value in parameters.values()):
                raise InputError(f"its parameters must be numbers, got {parameters}")
            # As decimal text, so that 0.07*n is an integer at n = 100.
            value = float(formulas.value(formula, {k: str(v) for k, v in parameters.items()}))
        except InputError as error:
            raise InputError(
                f"--grid {name}={text} is a formula (put text in double quotes): {error}"
            ) from None
        return int(value) if value.is_integer() and abs(value) < 2**53 else value

    arguments = [inspect.Parameter(v, inspect.Parameter.KEYWORD_ONLY) for v in formula.variables]
    evaluate_formula.__signature__ = inspect.Signature(arguments)  # type: ignore[attr-defined]
    return evaluate_formula


def _is_quoted(text: str) -> bool:
    try:
        return text.startswith('"') and isinstance(json.loads(text), str)
    except ValueError:
        return False
