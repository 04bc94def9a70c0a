"""`ratecheck dlda theory`: limits and finite-sample predictions for each method."""

from typing import Annotated, Any

import typer

from ratecheck import claims, dlda
from ratecheck.cli._output import AsJson, make_text_option, print_json
from ratecheck.errors import InputError

_RULES = [
    ("centralized", False),
    ("one-shot", False),
    ("two-round", False),
    ("one-shot", True),
    ("two-round", True),
]
_COLUMNS = {
    "limit_accuracy": "limit",
    "relative_efficiency": "efficiency",
    "predicted_accuracy": "predicted",
    "allowance": "allowance",
}


def print_theory(
    delta: Annotated[str, make_text_option("Mahalanobis distance between the classes.")],
    prior: Annotated[str, make_text_option("Probability of class 1.")] = "0.5",
    n: Annotated[str | None, make_text_option("Number of rows in all.")] = None,
    p: Annotated[str | None, make_text_option("Number of features.")] = None,
    k: Annotated[str | None, make_text_option("Number of machines.  [default: 1]")] = None,
    sizes: Annotated[
        str | None, typer.Option(help="Rows on each machine, in place of --n.", metavar="A,B,...")
    ] = None,
    c: Annotated[str | None, make_text_option("The limit of kp/n, in place of a design.")] = None,
    digits: Annotated[
        int | None, typer.Option(help="Give this many correct digits, reading decimals exactly.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print each method's limiting accuracy, relative efficiency and predicted accuracy."""
    if c is None and (p is None or (n is None and sizes is None)):
        raise InputError("give --p with --n and --k, or --p with --sizes, or else --c")
    design = {"n": n, "p": p, "k": k, "sizes": None if sizes is None else sizes.split(",")}
    model = {**design, "prior": prior, "delta": delta}
    rules = [
        _format_description(method, corrected, model, c, digits) for method, corrected in _RULES
    ]
    scale = None if c else _serialize_value(dlda.equivalent_scale(**design, digits=digits), digits)
    if as_json:
        print_json({"equivalent_scale": scale, "rules": rules})
        return
    if scale is not None:
        print(f"deterministic equivalent: {_format_cell(scale)} * Theta")
    _print_table(rules)
    for note in dict.fromkeys(rule["note"] for rule in rules if "note" in rule):
        print(f"no prediction: {note}")


def _format_description(
    method: str, correct_bias: bool, model: dict[str, Any], c: str | None, digits: int | None
) -> dict[str, Any]:
    given = {**model, "correct_bias": correct_bias}
    rule: dict[str, Any] = {"method": method, "correct_bias": correct_bias}
    for limit in (dlda.limit_accuracy, dlda.relative_efficiency):
        rule[limit.__name__] = _serialize_value(limit(method, **given, c=c, digits=digits), digits)
    if c is None:
        # The limits have checked the arguments. A prediction also needs a few more rows.
        try:
            predicted = dlda.predicted_accuracy(method, **given, digits=digits)
        except InputError as error:
            return rule | {"predicted_accuracy": None, "allowance": None, "note": str(error)}
        rule["predicted_accuracy"] = _serialize_value(predicted, digits)
        rule["allowance"] = dlda.prediction_allowance(method, **given)
    return rule


def _serialize_value(value: Any, digits: int | None) -> float | str:
    if digits is None:
        return float(value)
    import mpmath

    return str(mpmath.nstr(value, digits, strip_zeros=False))


def _format_cell(value: float | str | None, style: str = ".12g") -> str:
    return format(value, style) if isinstance(value, float) else value or "-"


def _print_table(rules: list[dict[str, Any]]) -> None:
    keys = [key for key in _COLUMNS if key in rules[0]]
    rows = [
        [
            rule["method"] + ", corrected" * rule["correct_bias"],
            *(_format_cell(rule[key], ".1e" if key == "allowance" else ".12f") for key in keys),
        ]
        for rule in rules
    ]
    print(claims.Table("Accuracy", ["rule", *(_COLUMNS[key] for key in keys)], rows))
