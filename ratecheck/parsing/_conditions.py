"""Split a list of conditions as papers write them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ratecheck.parsing._errors import AmbiguityError, ParseError
from ratecheck.parsing._grammar import RELATION_SIGNS
from ratecheck.parsing._names import FUNCTION_NAMES
from ratecheck.parsing._scope import CONSTANT_NAMES, INFINITY_NAMES, Scope
from ratecheck.parsing._tokens import Source, Token, iterate_top_level
lazy from ratecheck.expressions import GREEK_LETTERS

_CONDITION_SIGNS = RELATION_SIGNS | {"in", "integer"}
_INEQUALITIES = frozenset({"<", "<=", ">", ">="})


@dataclass(frozen=True)
class Condition:
    """The span of one declaration or side condition, and its tokens."""

    source: Source
    tokens: list[Token]

    def split_sides(self) -> tuple[list[list[Token]], list[str]]:
        """The sides of the chain, and the relations between them."""
        signs = [i for i, x in iterate_top_level(self.tokens) if x.text in _CONDITION_SIGNS]
        starts, ends = [0, *(i + 1 for i in signs)], [*signs, len(self.tokens)]
        sides = [self.tokens[start:end] for start, end in zip(starts, ends, strict=True)]
        return sides, [self.tokens[index].text for index in signs]


def split_conditions(source: Source, tokens: list[Token], is_printed: bool) -> list[Condition]:
    """Split "x, y in [0, 1], x < y" at each comma, semicolon or "and" that ends a condition."""
    conditions: list[Condition] = []
    start, has_relation, separator = 0, False, ""
    end = Token("end", ";", source.end, source.end)
    for index, token in [*iterate_top_level(tokens), (len(tokens), end)]:
        has_relation |= token.text in _CONDITION_SIGNS
        if index == start and token.text in ("and", "forall") and token is not end:
            start += 1
        elif token.text == "," and _is_inside_enumeration(tokens, start, index):
            continue
        elif token is end or (has_relation and token.text in (",", ";", "and")):
            if index == start:
                if token is end and not separator:
                    break
                raise source.make_error(ParseError, "expected a condition", token.start)
            condition = Condition(source.get_span(tokens[start:index]), tokens[start:index])
            if separator == "," and not is_printed:
                _reject_shared_bounds(conditions[-1], condition)
            conditions.append(condition)
            start, has_relation, separator = index + 1, False, token.text
    return conditions


def _is_inside_enumeration(tokens: list[Token], start: int, comma: int) -> bool:
    """Whether a comma belongs to a list such as "k = 1, 2, ..., n"."""
    if [token.text for token in tokens[start + 1 : start + 2]] != ["=="]:
        return False
    following = [token.text for token in tokens[comma + 1 : comma + 4]]
    is_before = following[:1] == [".."] or (following[1:] == [",", ".."] and following[0].isdigit())
    return is_before or tokens[comma - 1].text == ".."


def is_name_list(tokens: Sequence[Token]) -> bool:
    """Whether the tokens are one or more names separated by commas."""
    are_names = all(token.kind == "name" for token in tokens[::2])
    return len(tokens) % 2 == 1 and are_names and all(x.text == "," for x in tokens[1::2])


def find_bounded_names(conditions: Sequence[Condition], scope: Scope) -> list[str]:
    """The names that are a whole side of a relation, as in "a, b > 0" or "0 < pi < 1"."""
    candidates: list[tuple[Condition, Token]] = []
    for condition in conditions:
        sides, _ = condition.split_sides()
        tokens = []
        for index, side in enumerate(sides):
            # A constant's name that is compared with a mere number can only be a variable.
            neighbors = sides[max(index - 1, 0) : index] + sides[index + 1 : index + 2]
            is_bounded = not all(map(_find_variables, neighbors))
            if is_name_list(side):
                tokens += [x for x in side[::2] if is_bounded or x.name not in CONSTANT_NAMES]
        candidates += [(condition, token) for token in sorted(tokens, key=lambda x: x.name)]
    known = {*scope.variables, *scope.definitions, *(token.name for _, token in candidates)}
    return [
        token.name
        for condition, token in candidates
        if token.name not in scope and not _is_compound(condition, token, known, scope)
    ]


def _is_compound(condition: Condition, token: Token, known: set[str], scope: Scope) -> bool:
    """Whether a name may be a product such as np, an entry such as x_1, or the identity."""
    name, source = token.name, condition.source
    stem, _, subscript = name.partition("_")
    if name in INFINITY_NAMES or stem == "I" or (stem in scope and subscript not in ("", "0")):
        return True
    is_run = len(name) > 1 and name.isalpha() and source.text.startswith(name, token.start)
    is_product = known.issuperset(name)
    if not (is_run and (is_product or source.is_latex)) or name in GREEK_LETTERS:
        return False
    if is_product and not source.is_latex and "==" not in condition.split_sides()[1]:
        message = f'ambiguous: write "{"*".join(name)}", or declare "{name} in reals"'
        raise source.make_error(AmbiguityError, message, token.start)
    return is_product or len(name) == 2


def _find_variables(*sides: Sequence[Token]) -> set[str]:
    names = {token.name for side in sides for token in side if token.kind == "name"}
    return names - {*CONSTANT_NAMES, *INFINITY_NAMES, *FUNCTION_NAMES.keys() - {"gamma", "zeta"}}


def _reject_shared_bounds(before: Condition, after: Condition) -> None:
    """In "0 < p, q < 1" the comma may separate two conditions, or two names with one range."""
    (first, first_signs), (second, second_signs) = before.split_sides(), after.split_sides()
    signs = {*first_signs, *second_signs}
    is_monotone = signs <= _INEQUALITIES and len({sign[0] for sign in signs}) == 1
    if not (is_monotone and second_signs and all(first + second)):
        return
    left, right = first[-1], second[0]
    earlier, later = _find_variables(*first[:-1]), _find_variables(*second[1:])
    if len(left) == 1 and left[0].kind == "name" and is_name_list(right):
        # "0 < x < pi, y < 1" and "n > k, p > 0" have one reading.
        is_endpoint = earlier and not _find_variables(left)
        is_repeated = left[0].name in later | _find_variables(right) or right[0].name in earlier
        is_descending = first_signs[0][0] == ">" and _find_variables(first[0])
        is_ambiguous = not (is_endpoint or is_repeated or is_descending)
    else:
        operands = _find_variables(left), _find_variables(right)
        are_distinct = all(operands) and operands[0].isdisjoint(operands[1])
        is_ambiguous = len(first) == len(second) == 2 and are_distinct and not (earlier or later)
    if is_ambiguous:
        text = before.source.text
        lower = text[before.source.start : left[0].start]
        upper = text[right[-1].end : after.source.end]
        items = [left, *([[x] for x in right[::2]] if is_name_list(right) else [right])]
        shared = ", ".join(f"{lower}{before.source.get_span(item)}{upper}" for item in items)
        message = f'ambiguous: write "{shared}", or "{before.source} and {after.source}"'
        raise before.source.make_error(AmbiguityError, message, left[-1].end)
