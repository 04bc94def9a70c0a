"""A domain from its declarations and side conditions, in any order."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ratecheck.errors import InputError
from ratecheck.expressions import (
    GREEK_LETTERS,
    INFINITY,
    MINUS_INFINITY,
    Declaration,
    Domain,
    Expression,
    Range,
    call,
    get_conjuncts,
    get_requirements,
    variable,
)
from ratecheck.parsing._conditions import (
    Condition,
    find_bounded_names,
    is_name_list,
    split_conditions,
)
from ratecheck.parsing._declarations import find_declared_names, parse_declarations, require_finite
from ratecheck.parsing._errors import AmbiguityError
from ratecheck.parsing._limits import MAX_VARIABLES
from ratecheck.parsing._reader import (
    finish_expression,
    make_source,
    parse_source,
    read_proposition,
    tokenize,
)
from ratecheck.parsing._scope import INFINITY_NAMES, Input, Scope
from ratecheck.parsing._text_parser import TextParser
from ratecheck.parsing._tokens import Source, Token

type Conditions = Input | Sequence[Input]
type _Item = Condition | Expression


def split_items(conditions: Conditions | Sequence[Source], is_printed: bool) -> list[_Item]:
    """One item for each declaration or side condition."""
    items: list[_Item] = []
    for item in conditions if isinstance(conditions, list | tuple) else [conditions]:
        if isinstance(item, Expression):
            items.append(item)
        else:
            source = item if isinstance(item, Source) else make_source(item, is_printed)
            items += split_conditions(source, tokenize(source, None), is_printed)
    return items


def read_domain(items: list[_Item], where: list[_Item], scope: Scope) -> Domain:
    """Declare the variables of `items` in `scope`. An inequality in `where` declares none."""
    scope.domain = None
    declaring = [(item, names) for item in items + where if (names := _get_declared_names(item))]
    names = [name for item, names in declaring if item in items for name in names]
    if clash := next((name for name in names if name in scope), None):
        role = "defined" if clash in scope.definitions else "an unspecified constant"
        raise InputError(f"{clash} is {role}, so it cannot also have a range")
    if reserved := INFINITY_NAMES.intersection(names):
        raise InputError(f"{min(reserved)} is infinity, so it cannot have a range")
    declarations = {name: Declaration(variable(name)) for name in names}
    scope.variables |= {name: variable(name) for name in names}
    relations = [item for item in items if not _get_declared_names(item)]

    def declare_names(implicit_names: Iterable[str]) -> None:
        for name in implicit_names:
            if name not in scope:
                declarations[name] = Declaration(scope.variables.setdefault(name, variable(name)))
        if len(declarations) > MAX_VARIABLES:
            count = len(declarations)
            raise InputError(f"a domain may have {MAX_VARIABLES} variables, got {count}")

    # Names that are a whole side come first, as they decide how the other text is read.
    declare_names(find_bounded_names([x for x in relations if isinstance(x, Condition)], scope))
    _read_declarations(declaring, declarations, scope)
    conditions: list[Expression] = []
    for item in relations:
        statements = _read_statements(item, scope)
        for statement in statements:
            _reject_free_index(statement, scope)
            _reject_words(item, {x for x in statement.variables if x not in scope})
            declare_names(sorted(statement.variables))
            conditions += _filter_relations(statement, scope)
    for item in where:
        for statement in [] if _get_declared_names(item) else _read_statements(item, scope):
            conditions += _filter_relations(statement, scope)
    _check_declarations(declarations.values(), scope)
    scope.require_declared({name for node in conditions for name in node.variables})
    if not scope.is_printed:
        conditions = [x for x in conditions if not _absorb_bound(x, declarations)]
    domain = Domain(tuple(declarations.values()), tuple(conditions), dict(scope.symbols))
    scope.set_domain(domain)
    return domain


def _get_declared_names(item: _Item) -> list[str]:
    return find_declared_names(item.tokens) if isinstance(item, Condition) else []


def _reject_free_index(condition: Expression, scope: Scope) -> None:
    """In "x[i] > 0" an undeclared i means every index, and is not one more variable."""
    for node in condition.walk(enter_binders=False):
        indices = node.arguments[1:] if node.head == "index" else ()
        if any(name not in scope for index in indices for name in index.variables):
            raise InputError(f"{node} has an undeclared index: for all entries write x > 0")


def _reject_words(condition: _Item, new_names: set[str]) -> None:
    """In "real x > 0" or "n > 1 odd", the word is not a factor that needs no declaration."""
    if isinstance(condition, Expression):
        return
    tokens = condition.tokens
    if [token.text for token in tokens[-3::2]] == ["(", ")"] and tokens[-2].kind == "name":
        tokens = [*tokens[:-3], tokens[-2]._replace(start=tokens[-3].start)]  # As in "(small)".
    for left, right in pairwise(tokens):
        is_product = (left.kind != "sign" or left.text in (")", "|")) and (
            right.kind != "sign" or right.text in ("(", "|")
        )
        for token in (left, right) if is_product and left.end < right.start else ():
            name = token.name
            if name in new_names and len(name) > 1 and name.isalpha() and name not in GREEK_LETTERS:
                message = f'ambiguous: omit the word "{name:.20}", or declare "{name:.20} in reals"'
                raise condition.source.make_error(AmbiguityError, message, token.start)


def _read_declarations(
    declaring: list[tuple[_Item, list[str]]], declarations: dict[str, Declaration], scope: Scope
) -> None:
    """Parse each declaration once, before any other that mentions its variables."""
    unread = dict(enumerate(declaring))

    def read_declaration(name: str) -> None:
        for index, (item, names) in list(unread.items()):
            if name in names and isinstance(item, Condition) and index in unread:
                del unread[index]
                for new in parse_source(item.source, scope, parse_declarations):
                    declared = new.variable.name
                    if declared not in declarations:
                        raise InputError(f"{declared} must be declared in the domain")
                    declarations[declared] = _merge_declarations(declarations[declared], new)
                    scope.variables[declared] = new.variable

    names = [name for _, names in declaring for name in names]
    scope.pending |= {name: functools.partial(read_declaration, name) for name in names}
    for name in names:
        read_declaration(name)
    scope.pending.clear()
    for item, _ in declaring:
        if isinstance(item, Condition):
            _reject_entry_range(item.tokens[0], scope)


def _reject_entry_range(token: Token, scope: Scope) -> None:
    """With x a vector, "x_i in [0, 1]" does not declare a new number."""
    array, entry = scope.variables.get(token.text), scope.variables.get(token.name)
    if array and array.shape and entry and not entry.shape and token.subscript[0].text != "0":
        raise InputError(f"{token.name} is an entry of {array}: give {array} the range")


def _check_declarations(declarations: Iterable[Declaration], scope: Scope) -> None:
    for entry in declarations:
        for part in (entry.variable, entry.range.low, entry.range.high):
            scope.require_declared(part.variables)
            for node in finish_expression(part).walk():
                is_free = node.head == "variable" and node.name in part.variables
                if is_free and scope.variables.get(node.name, node) is not node:
                    raise InputError(f"{node.name} is declared in terms of itself")


def _merge_declarations(old: Declaration, new: Declaration) -> Declaration:
    if old == Declaration(variable(old.variable.name)):
        return new
    bounded = [x.range for x in (old, new) if replace(x.range, integer=False) != Range()]
    if len(bounded) == 2 or old.variable.arguments or new.variable.arguments:
        raise InputError(f"{old.variable} has two ranges: {old} and {new}")
    is_integer = old.range.integer or new.range.integer
    return replace(new, range=replace(bounded[0] if bounded else new.range, integer=is_integer))


def _read_statements(item: _Item, scope: Scope) -> list[Expression]:
    if isinstance(item, Expression):
        return [read_proposition(item, scope)]
    if len(names := item.split_sides()[0][0]) > 1 and is_name_list(names):
        return parse_source(item.source, scope, _parse_shared_bound)
    return [read_proposition(item.source, scope)]


def _parse_shared_bound(parser: TextParser) -> list[Expression]:
    """One statement for each name of "a, b > 0"."""
    count = next(i for i, token in enumerate(parser.tokens[1::2]) if token.text != ",") + 1
    names, rest = parser.tokens[: 2 * count : 2], parser.tokens[2 * count - 1 :]
    statements = []
    for name in names:
        parser.tokens = [name, *rest]
        parser.seek(0)
        statement = parser.parse_proposition()
        if not isinstance(statement, Expression) or statement.sort != "proposition":
            raise parser.make_error("expected a relation such as <= or ==")
        statements.append(statement)
    return statements


def _filter_relations(statement: Expression, scope: Scope) -> Iterator[Expression]:
    """The relations of a side condition. f < oo says that f is defined, as f == f does."""
    if statement.is_asymptotic:
        raise InputError(f"a side condition holds at each point, unlike {statement!s:.60}")
    for relation in get_conjuncts(finish_expression(statement)):
        if relation.head == "or":
            raise InputError("'or' is not supported: check each case on its own")
        constants = [side.name for side in relation.arguments if side.head == "constant"]
        if constants and not relation.variables and not scope.is_printed:
            raise InputError(f"{constants[0]} is a constant until it is given a range")
        if relation.head[0] in "<>":
            lesser, greater = _order_sides(relation)
            if lesser is not greater and (lesser is MINUS_INFINITY or greater is INFINITY):
                side = greater if lesser is MINUS_INFINITY else lesser
                if side is INFINITY or _is_total(side):
                    continue
                relation = call("==", side, side)
        require_finite(relation)
        yield relation


def _is_total(expression: Expression) -> bool:
    """Whether no node has a condition for being defined, other than on a constant operand."""
    for node in expression.walk():
        options = get_requirements(node) or ()
        is_total = any(not any(x.variables for x in conditions) for conditions in options)
        if not (is_total or node.head == "variable"):
            return False
    return True


def _order_sides(relation: Expression) -> tuple[Expression, Expression]:
    left, right = relation.arguments
    return (right, left) if relation.head[0] == ">" else (left, right)


def _absorb_bound(relation: Expression, declarations: dict[str, Declaration]) -> bool:
    """Make a condition such as 0 < q the missing endpoint of q's range, if it can be."""
    if relation.head[0] not in "<>":
        return False
    lesser, greater = _order_sides(relation)
    is_closed = "=" in relation.head
    for side, endpoint in ((greater, lesser), (lesser, greater)):
        entry = declarations.get(side.name)
        if not entry or side.head != "variable" or side.shape or endpoint.variables:
            continue
        if side is greater and entry.range.low is MINUS_INFINITY:
            bounds = replace(entry.range, low=endpoint, low_closed=is_closed)
        elif side is lesser and entry.range.high is INFINITY:
            bounds = replace(entry.range, high=endpoint, high_closed=is_closed)
        else:
            continue
        declarations[side.name] = replace(entry, range=bounds)
        return True
    return False
