"""The entry points: problems, domains, statements and formulas.

Each takes `is_printed`, for text that `str` made from a tree, as in a certificate. Such text may
have 100,000 characters, is never ambiguous, and is parsed to exactly the tree that was printed.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

from ratecheck.errors import InputError
from ratecheck.expressions import (
    INFINITY,
    MINUS_INFINITY,
    ORDERS,
    Approach,
    Declaration,
    Domain,
    Expression,
    Problem,
    Range,
    get_conjuncts,
    number,
    variable,
)
from ratecheck.parsing._declarations import has_bare_infinity, require_finite
from ratecheck.parsing._definitions import read_definitions
from ratecheck.parsing._domain import Conditions, read_domain, split_items
from ratecheck.parsing._quantifiers import split_quantifiers
from ratecheck.parsing._reader import (
    finish_expression,
    make_source,
    parse_source,
    read_expression,
    read_proposition,
)
from ratecheck.parsing._scope import CONSTANT_NAMES, Input, Scope, reject_indexed_scalars
from ratecheck.parsing._text_parser import TextParser
from ratecheck.parsing._tokens import NAME, Source

type Definitions = Mapping[str, Input] | None

_EMPTY_DOMAIN = Domain()


def parse_expression(
    text: Input,
    domain: Domain = _EMPTY_DOMAIN,
    *,
    define: Definitions = None,
    is_open: bool = False,
    functions: Collection[str] = (),
    is_printed: bool = False,
) -> Expression:
    """Parse one formula. If `is_open`, a name that `domain` lacks is a scalar variable.

    >>> parse_expression("2x + 1", is_open=True)
    <Expression 2*x + 1>
    """
    scope = _make_scope(domain, define, is_open, functions, is_printed)
    node = finish_expression(read_expression(text, scope))
    scope.require_declared(() if is_open else node.variables)
    return node


def parse_statement(
    text: Input,
    domain: Domain = _EMPTY_DOMAIN,
    *,
    define: Definitions = None,
    is_open: bool = False,
    functions: Collection[str] = (),
    is_printed: bool = False,
) -> Expression:
    """Parse a proposition. An asymptotic one is open, as a moving variable needs no range."""
    scope = _make_scope(domain, define, is_open, functions, is_printed)
    node = finish_expression(read_proposition(text, scope))
    scope.require_declared(() if is_open or node.is_asymptotic else node.variables)
    return node


def _make_scope(
    domain: Domain, define: Definitions, is_open: bool, functions: Collection[str], is_printed: bool
) -> Scope:
    variables, symbols = dict(domain.variables), dict(domain.symbols)
    definitions = read_definitions(define, symbols)
    return Scope(
        read_expression, definitions, variables, functions, is_open, is_printed, domain, symbols
    )


def parse_domain(
    domain: Conditions = (),
    where: Conditions = (),
    *,
    define: Definitions = None,
    is_printed: bool = False,
) -> Domain:
    """Parse declarations such as "x in [0, 1)", "A in psd(n)" or "X ~ Normal(0, 1)".

    An inequality in `domain`, such as "0 < q < p < 1", declares its variables as real.
    `where` holds relations among variables that are already declared.
    """
    scope = _make_scope(_EMPTY_DOMAIN, define, False, (), is_printed)
    return read_domain(split_items(domain, is_printed), split_items(where, is_printed), scope)


def parse_problem(
    statement: Input,
    domain: Conditions = (),
    *,
    where: Conditions = (),
    define: Definitions = None,
    exists: Conditions = (),
    as_: str | None = None,
    best: str | None = None,
    is_printed: bool = False,
) -> Problem:
    """Parse a statement with its quantifiers. The statement may end in "for all" and ranges.

    `exists` declares unspecified constants, and `as_` says where a variable tends: by default n
    tends to infinity, if the statement has an order symbol, ~ or ->. `best` is declared as real
    unless `domain` declares it.
    """
    scope = _make_scope(_EMPTY_DOMAIN, define, False, (), is_printed)
    universal_names: list[str] = []
    items = split_items(domain, is_printed)
    body: Input | Source = statement
    motion = None if as_ is None else make_source(as_, is_printed)
    if not (isinstance(statement, Expression) or is_printed):
        body, ranges, typed_motion, universal_names = split_quantifiers(make_source(statement))
        items += split_items(ranges, is_printed)
        if motion and typed_motion:
            raise InputError(f"the statement says what moves, so omit as_={as_!r:.60}")
        motion = motion or typed_motion
    constants = read_domain(split_items(exists, is_printed), [], scope)
    if any(entry.variable.arguments for entry in constants.declarations):
        raise InputError(f"an unspecified constant must be a number, got {constants!s:.60}")
    parsed = read_domain(items, split_items(where, is_printed), scope)
    for name in set(universal_names) - parsed.variables.keys():
        if name in scope or name in CONSTANT_NAMES:
            raise InputError(f'"for all {name}" needs a range, as {name} has another meaning')
    if best is not None and best not in scope:
        if not NAME.fullmatch(best):
            raise InputError(f"best must name a constant in the inequality, got {best!r:.30}")
        scope.variables[best] = variable(best)
        parsed = replace(parsed, declarations=(*parsed.declarations, Declaration(variable(best))))
    approach = parse_source(motion, scope, _parse_approach) if motion else None
    if approach:
        scope.variables.setdefault(approach.variable.name, approach.variable)
    scope.implied_constants = []
    node = finish_expression(read_proposition(body, scope))
    approach = approach or _infer_approach(node)
    moving = {approach.variable.name} if approach else set()
    scope.require_declared(
        (node.variables | (approach.point.variables if approach else set())) - moving
    )
    # A printed premise of an implication need not mention the moving variable.
    is_moving = not is_printed and node.variables and _find_moving_nodes(node)
    if approach and is_moving and approach.variable.name not in node.variables:
        raise InputError(f"{approach.variable} moves, but is not a variable of the statement")
    _check_statement(node)
    if not is_printed:
        _reject_unused_index(node, parsed)
    if approach and not is_printed:
        reject_indexed_scalars({*node.variables, *parsed.ranges}, approach.variable.name)
    used = (x for x in scope.implied_constants if x.name in node.variables)
    implied = (Declaration(x, Range(number(0))) for x in used)
    constants = replace(constants, declarations=(*constants.declarations, *implied))
    return Problem(node, parsed, approach, constants, scope.aliases)


def _parse_approach(parser: TextParser) -> Approach:
    scope, token = parser.scope, parser.advance()
    name = token.name
    if token.kind != "name" or parser.token.text not in ("->", "↓", "↑"):
        raise parser.make_error('one variable moves, as in "n -> oo" or "x -> 0+"')
    arrow = parser.advance().text
    if name in scope.definitions:
        raise InputError(f"{name} is defined by a formula, so let a variable of that move")
    if name in CONSTANT_NAMES and name not in scope:
        raise InputError(f"{name} is a constant until it is given a range")
    point, side = parser.parse_point()
    if parser.token.text == ",":
        raise parser.make_error('one variable moves: give the others a path, as in "p = n^-a"')
    moving = scope.variables.get(name, variable(name))
    if moving.arguments or not point.is_scalar or name in point.variables:
        raise InputError(f"{name} must be a number that tends to a fixed number or to infinity")
    if point in (INFINITY, MINUS_INFINITY):
        return Approach(moving, point)
    require_finite(point)
    return Approach(moving, point, {"↓": "+", "↑": "-"}.get(arrow, side))


def _find_moving_nodes(node: Expression) -> list[Expression]:
    """The order symbols, ~ and -> outside limits."""
    if node.head == "limit" or not node.is_asymptotic:
        return []
    inner = [part for argument in node.arguments for part in _find_moving_nodes(argument)]
    return [node, *inner] if node.head in ORDERS or node.head in ("~", "->") else inner


def _infer_approach(statement: Expression) -> Approach | None:
    if not (moving := _find_moving_nodes(statement)):
        return None
    # Whoever writes (1 + x)^n == 1 + O(x) does not mean that n moves.
    scales = frozenset().union(*(node.variables for node in moving if node.head in ORDERS))
    if any(names and "n" not in names for names in (statement.variables, scales)):
        raise InputError('say which variable moves, as in --as "x -> 0" or as_="n -> oo"')
    return Approach(variable("n"), INFINITY)


def _reject_unused_index(statement: Expression, domain: Domain) -> None:
    """Papers mean every entry by "x_i > 0, i in [n]", while a domain fixes one i."""
    nodes = (x for condition in domain.conditions for x in condition.walk(enter_binders=False))
    for entry in (x for x in nodes if x.head == "index"):
        array, *indices = entry.arguments
        used = statement.variables | array.shape[0].variables | array.shape[-1].variables
        is_unused = any(x.head == "variable" and x.name not in used for x in indices)
        if is_unused and statement.variables:
            raise InputError(
                f"a condition on {entry!s:.40} may mean one entry or all: "
                f"write it with max({array!s:.20}) or min({array!s:.20})"
            )


def _check_statement(statement: Expression) -> None:
    if statement.random_variables:
        name = min(node.name for node in statement.random_variables)
        raise InputError(f"{name} is random, so it must be inside E[...], Var[...] or P[...]")
    for relation in get_conjuncts(statement):
        if relation.head == "or":
            raise InputError("'or' is not supported: check each case on its own")
        for side in relation.arguments:
            is_limit_value = side in (INFINITY, MINUS_INFINITY) and relation.head != "~"
            if has_bare_infinity(side) and not (is_limit_value and relation.is_asymptotic):
                raise InputError(
                    f"oo can only stand alone, as the value of a limit, got {relation!s:.60}"
                )
