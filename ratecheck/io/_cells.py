"""What the text of a cell means: a number, a missing value, a class or a column's name."""

import math
import re
import unicodedata
from collections.abc import Iterable

MISSING_CLASS = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", r"\N")
MISSING_NUMBER = (
    *MISSING_CLASS,
    *("na", "NAN", "NULL", "null", "None", "-", ".", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!"),
)
AMBIGUOUS_NUMBER = "may have a decimal mark or a thousands mark; give --decimal . or --decimal ,"
_BOOLEANS = {"true": 1.0, "false": 0.0}
_THOUSANDS = {".": ",", ",": "."}
_SPACERS = " \u00a0\u202f'’"
_PLAIN = {
    mark: re.compile(rf"[+-]?(\d+([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?") for mark in ".,"
}
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{group}{_SPACERS}])\d{{3}}(\1\d{{3}})*([{mark}]\d*)?")
    for mark, group in _THOUSANDS.items()
}
_AMBIGUOUS_PATTERN = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def to_number(cell: str, decimal: str) -> float | None:
    """Return the finite number that `cell` spells with this decimal mark, or None."""
    cell = cell.replace("−", "-")
    if not _PLAIN[decimal].fullmatch(cell):
        grouped = _GROUPED[decimal].fullmatch(cell)
        if not grouped:
            return _BOOLEANS.get(cell.lower())
        cell = cell.replace(grouped[1], "")
    number = float(cell.replace(",", "."))
    return number if math.isfinite(number) else None


def parse_number(cell: str) -> float | None:
    """Return the number that `cell` spells with a decimal point, or else with a decimal comma."""
    return number if (number := to_number(cell, ".")) is not None else to_number(cell, ",")


def is_number(cell: str) -> bool:
    return parse_number(cell) is not None


def is_word(cell: str) -> bool:
    return cell not in MISSING_NUMBER and not is_number(cell)


def has_ambiguous_separator(cell: str, decimal: str) -> bool:
    """Whether `cell` is like 1,234 under a decimal point: a thousand times what it might be."""
    return _THOUSANDS[decimal] in cell and is_ambiguous_number(cell)


def is_ambiguous_number(cell: str) -> bool:
    """Whether the mark in `cell`, as in 1.046, may be a decimal mark or a thousands separator."""
    return bool(_AMBIGUOUS_PATTERN.fullmatch(cell.replace("−", "-")))


def infer_decimal(cells: Iterable[str], delimiter: str) -> str:
    """Return the decimal mark under which more cells are numbers.

    On a tie, commas in a file of semicolons are decimal, since that is why it has semicolons.
    """
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if not any("," in cell for cell in marked):
        return "."
    points, commas = (sum(to_number(cell, mark) is not None for cell in marked) for mark in ".,")
    return "," if commas > points or (commas == points and delimiter == ";") else "."


def normalize_class(cell: str, decimal: str) -> str:
    """Return one spelling for a class, so that 1 and 1.0, or TRUE and True, agree between files."""
    if cell.lower() in _BOOLEANS:
        return cell.capitalize()
    number = to_number(cell, decimal)
    if number is None or abs(number) >= 2**53:
        return unicodedata.normalize("NFC", cell)
    return str(int(number)) if number.is_integer() else repr(number)


def normalize_name(name: str) -> str:
    """Return a column's name with its case and whitespace normalized."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def format_cell(value: object) -> str:
    return "" if value is None else str(value).strip()


def quote_cell(cell: str) -> str:
    """Return a cell quoted and cut short, for a message of one line."""
    return repr(cell if len(cell) <= 40 else cell[:37] + "...")
