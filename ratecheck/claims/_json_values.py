"""Turn records and evidence into what JSON can store, and back."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import Field, fields, is_dataclass
from enum import Enum
from typing import Any, get_args, get_origin


def to_json_value(value: Any) -> Any:
    """`value` as strict JSON holds it. What JSON has no form for, such as inf, becomes text."""
    if is_dataclass(value) and not isinstance(value, type):
        return {f.name: to_json_value(getattr(value, f.name)) for f in _list_stored_fields(value)}
    if isinstance(value, Mapping):
        return {_encode_text(key): to_json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [to_json_value(item) for item in value]
    if hasattr(type(value), "tolist"):
        return to_json_value(value.tolist())
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    return value if isinstance(value, float) and math.isfinite(value) else _encode_text(value)


def _list_stored_fields(record: Any) -> list[Field[Any]]:
    return [field for field in fields(record) if field.metadata.get("is_stored", True)]


def _encode_text(value: Any) -> str:
    """Text that can be printed and stored, even if it holds a file name that is not UTF-8."""
    return str(value).encode(errors="backslashreplace").decode()


def from_json_value(kind: Any, value: Any) -> Any:
    """The inverse of `to_json_value` for type `kind`. A wrong shape raises a built-in error."""
    origin, options = get_origin(kind), get_args(kind)
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(
            **{f.name: from_json_value(f.type, value[f.name]) for f in _list_stored_fields(kind)}
        )
    if origin is Sequence:
        return [from_json_value(options[0], item) for item in value]
    if origin is Mapping:
        return {key: from_json_value(options[1], item) for key, item in value.items()}
    if len(options) == 2 and options[1] is type(None):
        return None if value is None else from_json_value(options[0], value)
    if kind is float and value is None:  # A gap in a curve.
        return math.nan
    is_enum = isinstance(kind, type) and issubclass(kind, Enum)
    return kind(value) if is_enum or kind in (str, int, float) else value
