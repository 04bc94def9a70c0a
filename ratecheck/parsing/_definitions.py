"""The left-hand sides of definitions, such as "L" and "h(x, y)"."""

from collections.abc import Mapping, Sequence

from ratecheck.errors import InputError
from ratecheck.parsing._conditions import is_name_list
from ratecheck.parsing._limits import MAX_DEFINITIONS
from ratecheck.parsing._reader import make_source, tokenize
from ratecheck.parsing._scope import INFINITY_NAMES, Definition, Input
from ratecheck.parsing._tokens import Symbols


def split_definitions(lines: Sequence[str]) -> dict[str, str]:
    """The left-hand and right-hand sides of lines such as "L = log(p/q)" or "h(x) := x^2"."""
    definitions: dict[str, str] = {}
    for line in lines:
        name, equals, formula = (part.strip() for part in line.partition("="))
        name = name.removesuffix(":").strip()
        if not equals or name in definitions:
            raise InputError(f"expected a new NAME = FORMULA, got {line!r:.60}")
        definitions[name] = formula
    return definitions


def read_definitions(define: Mapping[str, Input] | None, symbols: Symbols) -> dict[str, Definition]:
    """The definitions by name. Their bodies are parsed when they are used. Updates `symbols`."""
    if define is None:
        return {}
    if not isinstance(define, Mapping):
        raise InputError(f"define must map names to formulas, got {define!r:.60}")
    if len(define) > MAX_DEFINITIONS:
        raise InputError(f"there may be {MAX_DEFINITIONS} definitions, got {len(define)}")
    definitions: dict[str, Definition] = {}
    for key, body in define.items():
        tokens = tokenize(make_source(str(key)), None, symbols)
        inner = tokens[2:-1]
        parameters = tuple(token.name for token in inner[::2])
        is_call = is_name_list(inner) and (tokens[1].text, tokens[-1].text) == ("(", ")")
        is_valid = (len(tokens) == 1 or is_call) and tokens[0].kind in ("name", "operator")
        if not is_valid or tokens[0].name in INFINITY_NAMES or len({*parameters}) < len(parameters):
            raise InputError(f"cannot define {key!r:.30}: not a name; write NAME = FORMULA")
        if tokens[0].name in definitions:
            raise InputError(f"{tokens[0].name} is defined twice")
        definitions[tokens[0].name] = Definition(parameters, body)
    return definitions
