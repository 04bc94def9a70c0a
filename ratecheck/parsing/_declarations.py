"""One declaration: "x, y in [0, 1)", "A in psd(n)" or "X[1..n] ~ Normal(0, 1)"."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise

from ratecheck.errors import InputError
from ratecheck.expressions import (
    INFINITY,
    MINUS_INFINITY,
    Declaration,
    Expression,
    Range,
    call,
    number,
    variable,
)
from ratecheck.parsing._limits import check_dimension, estimate_value
from ratecheck.parsing._operations import require_expression
from ratecheck.parsing._ordering import Ordering, is_eventually_greater
from ratecheck.parsing._text_parser import TextParser
from ratecheck.parsing._tokens import Token, iterate_top_level

_INTEGERS = ("integers", "integer", "Integers", "int", "Z", "ℤ")
_REALS = ("reals", "Reals", "R", "ℝ")
_NATURALS = ("N", "ℕ", "naturals")
_ONE = number(1)


def find_declared_names(tokens: list[Token]) -> list[str]:
    """The names that `tokens` declare, or none if they are not a declaration."""
    if _is_sequence(tokens) and len(tokens) > 5:
        return [tokens[0].text]
    names = []
    for index in range(0, len(tokens) - 1, 2):
        if tokens[index].kind != "name":
            break
        names.append(tokens[index].name)
        following = tokens[index + 1].text
        if following == "[":
            is_random = any(token.text == "~" for _, token in iterate_top_level(tokens))
            return names if is_random else []
        if following == "==":
            is_enumeration = any((x.text, y.text) == (",", "..") for x, y in pairwise(tokens))
            return names if is_enumeration else []
        if following != ",":
            return names if following in ("in", "integer", "~") else []
    return []


def _is_sequence(tokens: list[Token]) -> bool:
    """Whether the tokens start as x_1, ..., x_n does."""
    if [token.text for token in tokens[1:5]] != [",", "..", ",", tokens[0].text]:
        return False
    return [token.text for token in tokens[0].subscript] == ["1"] and bool(tokens[4].subscript)


def parse_declarations(parser: TextParser) -> list[Declaration]:
    """A declaration for each name."""
    names = find_declared_names(parser.tokens[:-1])
    dimensions: list[Expression] = []
    if _is_sequence(parser.tokens):
        tokens = parser.tokens[4].subscript
        subscript_parser = type(parser)(parser.source, tokens, parser.scope)
        dimensions = [subscript_parser.parse_all(subscript_parser.parse_expression)]
        parser.seek(5)
    else:
        parser.seek(2 * len(names) - 1)
        if parser.accept("["):
            dimensions = _parse_index_ranges(parser)
    if parser.accept("~"):
        distribution = parser.parse_distribution()
        if distribution.shape and not dimensions:
            dimension = distribution.shape[0]
            identity = call("eye", dimension)
            if distribution.arguments == (0 * call("eigenvalues", identity), identity):
                distribution, dimensions = call("Normal", 0, 1), [dimension]
        arguments = distribution, *map(check_dimension, dimensions)
        return [Declaration(Expression("random", arguments, name)) for name in names]
    is_integer = bool(parser.accept("integer"))
    if dimensions and (sign := parser.accept("<", "<=", ">", ">=")):
        endpoint, is_closed = parser.parse_expression(), "=" in sign
        below = Range(high=endpoint, high_closed=is_closed)
        bounds = below if sign[0] == "<" else Range(endpoint, low_closed=is_closed)
        template = Declaration(variable("x"), _check_range(bounds))
    else:
        template = _parse_set(parser) if parser.accept("in", "==") else Declaration(variable("x"))
    is_integer |= bool(parser.accept("integer")) or template.range.integer
    shape = (*map(check_dimension, [*dimensions, *template.variable.shape]),)
    is_bounded_matrix = len(shape) > 1 and (template.range != Range() or bool(dimensions))
    if is_bounded_matrix or (shape and is_integer):
        raise InputError("a vector has real entries in an interval, and a matrix any real entries")
    bounds = replace(template.range, integer=is_integer)
    return [replace(template, variable=variable(name, *shape), range=bounds) for name in names]


def _parse_index_ranges(parser: TextParser) -> list[Expression]:
    dimensions: list[Expression] = []
    while not dimensions or parser.expect(",", "]") == ",":
        parser.expect("1")
        parser.expect("..")
        dimensions.append(parser.parse_expression())
    return dimensions


def _parse_set(parser: TextParser) -> Declaration:
    """A declaration of a placeholder variable."""
    token = parser.token
    if token.text in ("simplex", "symmetric", "psd", "pd", "matrices"):
        parser.advance()
        dimensions = parser.parse_arguments()
        if len(dimensions) != 1 + (token.text == "matrices"):
            raise parser.make_error(f"{token.text} has the wrong number of dimensions", token)
        match token.text:
            case "simplex":
                return Declaration(variable("x", *dimensions), structure="simplex")
            case "symmetric" | "psd" | "pd" as structure:
                return Declaration(variable("x", *dimensions * 2), structure=structure)
        return Declaration(variable("x", *dimensions))
    if token.text == "𝕊" and parser.peek(1).text == "^" and token.name != token.text:
        signs = "".join(part.text for part in token.subscript)
        if signs in ("+", "++"):
            parser.advance()
            matrix = variable("x", *_parse_dimensions(parser) * 2)
            return Declaration(matrix, structure="psd" if signs == "+" else "pd")
    bounds = _check_range(_parse_range(parser))
    return Declaration(variable("x", *_parse_dimensions(parser)), bounds)


def _parse_dimensions(parser: TextParser) -> list[Expression]:
    if not parser.accept("^"):
        return []
    if parser.peek(parser.token.text == "{").text in ("+", "*"):
        raise parser.make_error('say whether 0 is included: "(0, oo)" or "[0, oo)"')
    if not parser.accept("{"):
        return [require_expression(parser.parse_atom())]

    def is_at_times() -> bool:
        return parser.source.text.startswith((r"\times", "×"), parser.token.start)

    start = parser.index
    rows = require_expression(parser.parse_product(is_at_times))
    if is_at_times():
        parser.advance()
        return [rows, require_expression(parser.parse_enclosed("}"))]
    parser.seek(start)
    return [require_expression(parser.parse_enclosed("}"))]


def _parse_range(parser: TextParser) -> Range:
    token, following = parser.token, parser.peek(1)
    is_alone = following.kind == "end" or following.text in ("^", "+")
    if token.text in (*_NATURALS, *_INTEGERS, *_REALS) and token.subscript:
        return _get_subscripted_set(parser)
    if token.text in _NATURALS and is_alone:
        if [x.text for x in parser.tokens[parser.index + 1 : -1] if x.text not in "{}"] in (
            ["^", "+"],
            ["^", "*"],
        ):
            parser.seek(len(parser.tokens))
            return Range(_ONE, low_closed=True, integer=True)
        raise parser.make_error('say where they start: "integers [0, oo)" or "integers [1, oo)"')
    kind = parser.accept(*_INTEGERS, *_REALS)
    is_integer = kind in _INTEGERS
    if kind and parser.token.text == "+":
        raise parser.make_error('say whether 0 is included: "(0, oo)" or "[0, oo)"')
    if kind and is_alone:
        return Range(integer=is_integer)
    inner = [x.text for _, x in iterate_top_level(parser.tokens, parser.index + 1)]
    if parser.token.text == "(" and "," not in inner and ".." in (x.text for x in parser.tokens):
        return _parse_enumeration(parser)
    if opening := parser.accept("[", "("):
        low = parser.parse_expression()
        if opening == "[" and not kind and parser.is_typeset and parser.accept("]"):
            return Range(_ONE, low, True, True, integer=True)
        parser.expect(",")
        high = parser.parse_expression()
        return Range(low, high, opening == "[", parser.expect("]", ")") == "]", is_integer)
    return _parse_enumeration(parser)


def _get_subscripted_set(parser: TextParser) -> Range:
    """A set such as R_{>0}, Z_{>=1} or N_0."""
    token = parser.advance()
    texts, is_integer = [part.text for part in token.subscript], token.text not in _REALS
    if token.text in _NATURALS:
        texts = {"0": [">=", "0"], "+": [">=", "1"]}.get("".join(texts), texts)
    match [">", "0"] if texts == ["+", "+"] else texts:
        case [">" | ">=" as sign, digits] if digits.isascii() and digits.isdigit():
            return Range(
                Expression("number", (), digits), INFINITY, sign == ">=", False, is_integer
            )
    raise parser.make_error('say whether 0 is included: "(0, oo)" or "[0, oo)"', token)


def parse_range(parser: TextParser) -> Range:
    """An interval, or a set of consecutive integers."""
    return _check_range(_parse_range(parser))


def _parse_enumeration(parser: TextParser) -> Range:
    """Consecutive integers, as 1..10, {1, ..., n} or {0, 1, ...}."""
    opening = parser.accept("{", r"\{")
    closing = opening.replace("{", "}")
    low = high = parser.parse_expression()
    is_listed = bool(opening) or parser.token.text == ","
    while parser.accept(",") and parser.token.text != "..":
        token, previous, high = parser.token, high, parser.parse_expression()
        (base, offset), (previous_base, previous_offset) = map(_split_offset, (high, previous))
        if base is not previous_base or offset != previous_offset + 1:
            raise parser.make_error("only consecutive integers can be listed", token)
    has_step = low is not high
    if parser.accept(".."):
        parser.accept(",")
        high = INFINITY if parser.token.text in (closing, "") else parser.parse_expression()
    elif not opening:
        raise parser.make_error("expected a range such as [0, 1], (0, oo) or 1..10")
    elif high.variables:
        raise parser.make_error("a set with variables must be a run, as in {n, ..., n + 1}")
    if opening:
        parser.expect(closing)
    if not (low.variables or low is MINUS_INFINITY or _is_integer(low)):
        raise InputError(f"a list of integers cannot start at {low}")
    if any(map(_is_written_as_real, (low, high))):
        interval = f"[{low}, {high}]"
        raise parser.make_ambiguity_error(parser.peek(-1), interval, f"integers {interval}")
    if is_listed and low is not MINUS_INFINITY:
        parser.scope.check_range(partial(_check_listed_range, parser, low, high, has_step))
    return Range(low, high, True, True, integer=True)


def _check_listed_range(
    parser: TextParser, first: Expression, last: Expression, has_step: bool, ordering: Ordering
) -> None:
    """Neither {1/n, ..., 1} nor {n, ..., 1} is the integers from `first` up to `last`."""
    if not ordering.is_integer(first):
        message = f'{first!s:.40} may not be an integer: for the integers in between write "a..b"'
        raise parser.make_error(message, parser.tokens[0])
    if has_step or ordering.is_less(first, last, is_strict=False):
        return
    if ordering.is_less(last, first, is_strict=False) or is_eventually_greater(first, last):
        raise parser.make_ambiguity_error(parser.tokens[0], f"{last}..{first}", f"{first}..{last}")


def _split_offset(node: Expression) -> tuple[Expression | None, float]:
    """A formula as a symbolic part plus a constant."""
    if not node.variables:
        return None, estimate_value(node)
    if node.head in ("+", "-") and not node.arguments[1].variables:
        offset = estimate_value(node.arguments[1])
        return node.arguments[0], offset if node.head == "+" else -offset
    return node, 0


def _is_integer(constant: Expression) -> bool:
    if constant.rational is not None:
        return constant.rational.denominator == 1
    value = estimate_value(constant)
    return value.is_integer() or math.isinf(value)


def _is_written_as_real(endpoint: Expression) -> bool:
    """Whether a constant `endpoint` is a non-integer, or has a decimal point as in 1.0."""
    if endpoint.variables or endpoint in (INFINITY, MINUS_INFINITY):
        return False
    has_point = any("." in x.name and "e" not in x.name.lower() for x in endpoint.walk())
    return has_point or not _is_integer(endpoint)


def _check_range(bounds: Range) -> Range:
    if bounds.low is INFINITY or bounds.high is MINUS_INFINITY:
        raise InputError(f"the domain is empty: {bounds}")
    for endpoint in {bounds.low, bounds.high} - {INFINITY, MINUS_INFINITY}:
        require_finite(endpoint)
        if not endpoint.is_scalar:
            raise InputError(f"an endpoint must be a number, got {endpoint!s:.60}")
    return replace(
        bounds,
        low_closed=bounds.low_closed and bounds.low is not MINUS_INFINITY,
        high_closed=bounds.high_closed and bounds.high is not INFINITY,
    )


def require_finite(node: Expression) -> None:
    """Reject infinity, a limit, an order symbol or a random value where a number is needed."""
    if node.is_asymptotic or node.random_variables or has_bare_infinity(node):
        raise InputError(f"{node!s:.60} is not a number at each point")


def has_bare_infinity(node: Expression) -> bool:
    """Whether oo occurs other than as an endpoint of a binder."""
    for part in node.walk():
        operands = part.arguments
        if part.head in ("sum", "product", "integral", "sup", "inf", "limit"):
            operands = operands[:1]
        if part is not MINUS_INFINITY and (INFINITY in operands or MINUS_INFINITY in operands):
            return True
    return node in (INFINITY, MINUS_INFINITY)
