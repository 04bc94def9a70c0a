"""The model file of `dlda fit` and `dlda predict`: versioned JSON that holds numbers and names."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ratecheck import dlda
from ratecheck.errors import InputError
from ratecheck.io._columns import get_default_name
from ratecheck.io._output import PathLike, write_atomically
from ratecheck.io._text import read_prefix

FORMAT = "ratecheck-dlda-model"
SCHEMA = 1
_MAX_BYTES = 2**24


@dataclass(frozen=True)
class Model:
    """A stored rule: `classes[1]` when coef·x + intercept > 0, for x in the order of `features`.

    `threshold` is the value at which a numeric label was split into the classes, if it was.
    """

    features: tuple[str, ...]
    classes: tuple[str, str]
    coef: NDArray[np.float64]
    intercept: float
    threshold: float | None

    def predict(self, X: ArrayLike) -> tuple[NDArray[np.str_], NDArray[np.float64]]:
        """Each row's more probable class, and its probability of `classes[1]`.

        A data frame's columns go by name, unless the model was fitted to columns without names.
        """
        is_named = self.features != tuple(map(get_default_name, range(len(self.features))))
        names = self.features if is_named else None
        log_odds = dlda.log_odds(X, self.coef, self.intercept, names=names)
        classes = np.where(log_odds > 0, self.classes[1], self.classes[0])
        return classes, np.exp(-np.logaddexp(0, -log_odds))


def build_model_document(rule: dlda.Rule, *, threshold: float | None = None) -> dict[str, Any]:
    """A fitted rule as the JSON document of a model file."""
    is_named = not isinstance(rule.features, range)
    return {
        "format": FORMAT,
        "schema": SCHEMA,
        "method": rule.method,
        "correct_bias": rule.correct_bias,
        "rows": sum(rule.counts),
        "dropped": rule.dropped,
        "machines": rule.machines,
        "rounds": rule.traffic.rounds,
        "numbers_sent": rule.traffic.numbers_sent,
        "classes": [str(label) for label in rule.classes],
        "counts": list(rule.counts),
        "threshold": threshold,
        "features": [str(name) if is_named else get_default_name(name) for name in rule.features],
        "coef": rule.coef.tolist(),
        "intercept": rule.intercept,
    }


def write_model(
    path: PathLike,
    rule: dlda.Rule | dlda.DistributedLDA,
    *,
    threshold: float | None = None,
    inputs: Iterable[PathLike] = (),
) -> None:
    """Store a fitted rule or estimator, with every digit, for `read_model` and `dlda predict`."""
    fitted = getattr(rule, "rule_", rule)
    if not isinstance(fitted, dlda.Rule):
        raise InputError(f"rule must be a Rule or a fitted DistributedLDA, got {rule!r:.60}")
    text = json.dumps(build_model_document(fitted, threshold=threshold), indent=2, allow_nan=False)
    with write_atomically(path, inputs=inputs) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def read_model(path: PathLike) -> Model:
    """Open a model file. Nothing in it is run, and an invalid entry is rejected by name."""
    document = _load_document(path)

    def get_entry(key: str, is_valid: Callable[[Any], bool], expected: str) -> Any:
        if not is_valid(document.get(key)):
            raise InputError(f'{path}: "{key}" must be {expected}')
        return document.get(key)

    schema = get_entry("schema", lambda value: type(value) is int, "an integer")
    if schema != SCHEMA:
        raise InputError(f'{path}: "schema" is {schema}, and this version reads {SCHEMA}; upgrade')
    features = get_entry("features", _is_name_list, "a list of different names")
    first, second = get_entry(
        "classes", lambda value: _is_name_list(value) and len(value) == 2, "two different names"
    )
    coef = get_entry(
        "coef",
        lambda value: _is_list_of(_is_number, value) and len(value) == len(features),
        f"a list of {len(features)} finite numbers, one a feature",
    )
    intercept = get_entry("intercept", _is_number, "a finite number")
    threshold = get_entry("threshold", lambda value: value is None or _is_number(value), "a number")
    return Model(
        tuple(features), (first, second), np.array(coef, dtype=float), float(intercept), threshold
    )


def _load_document(path: PathLike) -> dict[str, Any]:
    prefix = f"{path} is not a model file from `ratecheck dlda fit --model`"
    content = read_prefix(Path(path), _MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise InputError(f"{prefix}: it is larger than {_MAX_BYTES >> 20} MB")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{prefix}: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'{prefix}: "format" is not "{FORMAT}"')
    return document


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def _is_list_of(is_valid: Callable[[Any], bool], value: Any) -> bool:
    return isinstance(value, list) and all(map(is_valid, value))


def _is_name_list(value: Any) -> bool:
    is_text = _is_list_of(lambda name: isinstance(name, str), value)
    return is_text and 0 < len(value) == len(set(value))
