"""Choose the parser for a text, and apply it."""

import contextlib
from collections.abc import Callable, Container

from ratecheck.errors import InputError
from ratecheck.expressions import ORDERS, Expression
from ratecheck.parsing._errors import AmbiguityError, ParseError
from ratecheck.parsing._limits import MAX_LENGTH, MAX_NODES, MAX_PRINTED_LENGTH
from ratecheck.parsing._operations import UNKNOWN_DIMENSION, require_expression
from ratecheck.parsing._scope import Input, Scope
from ratecheck.parsing._text_parser import TextParser
from ratecheck.parsing._tokens import Source, Symbols, Token, tokenize_text
lazy from ratecheck.parsing._latex_parser import LatexParser
lazy from ratecheck.parsing._latex_tokens import tokenize_latex


def make_source(text: object, is_printed: bool = False) -> Source:
    """The whole of a text that is within the length limit."""
    if not isinstance(text, str):
        raise InputError(f"a formula is text or an expression, got {text!r:.60}")
    max_length = MAX_PRINTED_LENGTH if is_printed else MAX_LENGTH
    if len(text) > max_length:
        raise InputError(f"a formula may have {max_length} characters, got {len(text)}")
    return Source(text, 0, len(text))


def tokenize(
    source: Source, words: Container[str] | None, symbols: Symbols | None = None
) -> list[Token]:
    """The tokens. LaTeX splits a run of letters that is not in `words`, unless that is None."""
    return tokenize_latex(source, words, symbols) if source.is_latex else tokenize_text(source)


def parse_source[T](source: Source, scope: Scope, parse: Callable[[TextParser], T]) -> T:
    """Apply `parse` to all of `source`."""

    def try_parser(is_latex: bool) -> tuple[T, list[str]]:
        """The result, and the undeclared names that the source itself uses."""
        outer, scope.undeclared_uses = scope.undeclared_uses, []
        try:
            parser = (
                LatexParser(source, tokenize_latex(source, scope, scope.symbols), scope)
                if is_latex
                else TextParser(source, tokenize_text(source), scope)
            )
            return parser.parse_all(lambda: parse(parser)), scope.undeclared_uses
        finally:
            scope.undeclared_uses = outer

    if source.is_latex or scope.is_printed or scope.is_open:
        return try_parser(source.is_latex)[0]
    # LaTeX need not have a command: with x, y and A declared, 2xy and A^T are LaTeX too.
    outcome: T | ParseError
    try:
        outcome, names = try_parser(False)
        if all(len(name) == 1 and name != "I" for name in names):
            return outcome
    except ParseError as error:
        if isinstance(error, AmbiguityError) or error.text is not source.text:
            raise
        outcome = error
    with contextlib.suppress(ParseError):
        result, names = try_parser(True)
        if not names:
            return result
    if isinstance(outcome, ParseError):
        raise outcome
    return outcome


def read_expression(item: Input | Source, scope: Scope) -> Expression:
    """A number, a vector or a matrix."""
    if isinstance(item, Expression):
        node = scope.resolve_names(item)
    else:
        source = item if isinstance(item, Source) else make_source(item, scope.is_printed)
        node = parse_source(source, scope, TextParser.parse_expression)
    if node.sort != "value":
        raise InputError(f"expected a formula without a relation, got {node!s:.60}")
    return node


def read_proposition(item: Input | Source, scope: Scope) -> Expression:
    """A relation, a chain, or several of them joined by "and" and "or"."""
    if isinstance(item, Expression):
        if item.sort != "proposition":
            raise InputError(f"expected a relation such as <= or ==, got {item!s:.60}")
        return scope.resolve_names(item)

    def parse_relation(parser: TextParser) -> Expression:
        node = require_expression(parser.parse_proposition())
        if node.sort != "proposition" and parser.token.kind == "end":
            raise parser.make_error("expected a relation such as <= or ==")
        return node

    source = item if isinstance(item, Source) else make_source(item, scope.is_printed)
    return parse_source(source, scope, parse_relation)


def finish_expression(node: Expression) -> Expression:
    """Check a complete tree, and number its order symbols in the order in which they print."""
    if node.size > MAX_NODES:
        raise InputError(f"the formula is too long: it may have {MAX_NODES} operations")
    if UNKNOWN_DIMENSION.name in node.variables:
        raise InputError("the dimension of I is not determined: write eye(n)")
    if not node.is_asymptotic:
        return node
    rebuilt: dict[Expression, Expression] = {}
    order_count = 0
    for part in node.walk():
        name = str(order_count) if part.head in ORDERS else part.name
        order_count += part.head in ORDERS
        rebuilt[part] = Expression(part.head, tuple(rebuilt[x] for x in part.arguments), name)
    return rebuilt[node]
