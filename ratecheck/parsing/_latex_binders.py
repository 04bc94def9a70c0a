"""Sums, products, integrals, extrema, limits and derivatives in LaTeX."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Self

from ratecheck.expressions import (
    INFINITY,
    MINUS_INFINITY,
    Expression,
    Range,
    call,
    number,
    variable,
)
from ratecheck.parsing._conditions import Condition, is_name_list
from ratecheck.parsing._declarations import parse_range
from ratecheck.parsing._extrema import build_extremum
from ratecheck.parsing._grammar import RELATION_SIGNS
from ratecheck.parsing._operations import apply_operator, require_expression
from ratecheck.parsing._ordering import Ordering
from ratecheck.parsing._text_parser import TextParser
from ratecheck.parsing._tokens import CLOSINGS, KEYWORDS, Token, iterate_top_level

BIG_OPERATORS = frozenset({"sum", "product", "integral", "sup", "inf", "min", "max", "limit"})
_TERMINATORS = RELATION_SIGNS | CLOSINGS | KEYWORDS - {"oo"} | {",", ""}
_INTEGER_NAMES = frozenset("ijklmnN")


def contains_name(tokens: Sequence[Token], name: str) -> bool:
    """Whether `name` is one of the tokens, or is in a subscript at any depth."""
    return any(token.name == name or contains_name(token.subscript, name) for token in tokens)


class BinderParser(TextParser):
    """A body is the product after the operator. Where its extent matters, it must be clear."""

    grouping_brace: Token | None = None
    """A printed brace that opens a body, and so is not a fractional part."""

    def parse_tokens[T](self, tokens: Sequence[Token], parse: Callable[[Self], T]) -> T:
        """Apply `parse` to all of `tokens`, in the same scope."""
        if not tokens:
            raise self.make_error("expected a formula")
        parser = type(self)(self.source.get_span(tokens), tokens, self.scope)
        return parser.parse_all(lambda: parse(parser))

    def parse_subformula(self, tokens: Sequence[Token]) -> Expression:
        """The formula that `tokens` spell."""
        return self.parse_tokens(tokens, TextParser.parse_expression)

    def read_group(self) -> list[Token]:
        """Consume the group in braces that comes next, and return its contents unparsed."""
        if self.token.text != "{":
            raise self.make_error("expected '{'")
        tokens = self.get_bracketed()
        self.seek(self.index + len(tokens) + 1)
        self.expect("}")
        return tokens

    def parse_big_operator(self, token: Token) -> Expression:
        """An operator with a subscript, and its body."""
        self.expect("_")
        subscript = self.read_group()
        upper = None
        if token.text in ("sum", "product", "integral") and self.accept("^"):
            is_group = self.token.text == "{"
            upper = require_expression(self.parse_atom() if is_group else self.parse_signed())
        if token.text == "integral":
            return self._parse_integral(token, subscript, upper)
        if token.text == "limit":
            name, (point, side) = self.parse_tokens(subscript, BinderParser._parse_limit_subscript)
            body = self.parse_body(token, [name])
            return self.build(token, Expression, "limit", (body, variable(name), point), side)
        if token.text in ("sum", "product") and (pair := self._parse_pair_series(token, subscript)):
            return pair
        names, bounds = self._parse_index_set(token, subscript, upper)
        body = self.parse_body(token, names)
        for name in reversed(names):
            is_discrete = token.text in ("sum", "product")
            build = self._build_series if is_discrete else self._build_extremum
            body = build(token, body, name, bounds)
        return body

    def _parse_limit_subscript(self) -> tuple[str, tuple[Expression, str]]:
        name, arrow = self.expect_name(), self.expect("->", "↓", "↑")
        point, side = self.parse_point()
        return name, (point, {"↓": "+", "↑": "-"}.get(arrow, side))

    def _parse_pair_series(self, token: Token, subscript: list[Token]) -> Expression | None:
        """A series over 1 <= i < j <= n, or over i < j with a new j. None for another range."""
        sides, signs = Condition(self.source, subscript).split_sides()
        is_bounded = len(signs) == 3
        pair = [side[0] for side in sides[is_bounded:][:2] if len(side) == 1]
        if len(signs) not in (1, 3) or not {*signs} <= {"<", "<="} or len(pair) != 2:
            return None
        inner, outer = pair[0].name, pair[1].name
        if inner == outer or any(index.kind != "name" for index in pair):
            return None
        if not is_bounded and (outer in self.scope or outer not in ("j", "k", "l", "ell")):
            return None
        # If i already has a value, the sum may be over j alone.
        if {inner, outer} & {*self.scope.bound} or (inner in self.scope and not is_bounded):
            return None
        bounds, inner_bounds = None, Range(high=variable(outer), high_closed="=" in signs[0])
        if is_bounded:
            low, high = self.parse_subformula(sides[0]), self.parse_subformula(sides[3])
            if {inner, outer} & (low.variables | high.variables):
                return None
            bounds = Range(low, high, "=" in signs[0], "=" in signs[2])
            inner_bounds = replace(bounds, high=variable(outer), high_closed="=" in signs[1])
        body = self.parse_body(token, [inner, outer])
        series = self._build_series(token, body, inner, inner_bounds)
        return self._build_series(token, series, outer, bounds)

    def _parse_index_set(
        self, token: Token, subscript: list[Token], upper: Expression | None
    ) -> tuple[list[str], Range | None]:
        """The bound names and their range, which is None if the subscript has only names."""
        sides, signs = Condition(self.source, subscript).split_sides()
        name_tokens = sides[len(sides) == 3]
        if not is_name_list(name_tokens) or (signs == ["=="]) != (upper is not None):
            raise self.make_error("expected a range, as in _{k=1}^{n} or _{0 \\le x \\le 1}", token)
        names = [name.name for name in name_tokens[::2]]
        match signs:
            case []:
                return names, None
            case ["in"]:
                return names, self.parse_tokens(sides[1], parse_range)
            case ["=="] if upper:
                return names, Range(self.parse_subformula(sides[1]), upper, True, True, True)
            case [">" | ">=" as sign]:
                return names, Range(self.parse_subformula(sides[1]), low_closed="=" in sign)
            case ["<" | "<=" as sign]:
                return names, Range(high=self.parse_subformula(sides[1]), high_closed="=" in sign)
            case ["<" | "<=" as first, "<" | "<=" as second]:
                low, high = self.parse_subformula(sides[0]), self.parse_subformula(sides[2])
                return names, Range(low, high, "=" in first, "=" in second)
        raise self.make_error("this range is not supported", subscript[0])

    def parse_body(self, token: Token, names: list[str], head: str = "") -> Expression:
        """The operand of the operator `head`, by default that of `token`, which binds `names`."""
        head, starts = head or token.text, [self.index]

        def should_stop() -> bool:
            following = self.peek(self.token.text in ("*", "/"))
            is_operator = following.kind == "operator" and following.text in BIG_OPERATORS
            starts.append(self.index)
            # In a product of two maxima, the second is not part of the first.
            return head != "sum" and is_operator and not self._is_used_later(names, False)

        with self.scope.bind(*names):
            is_bracketed = self.token.text in ("(", "[", r"\{")
            if self.token.text == r"\{" and head not in ("sum", "product"):
                self.grouping_brace = self.token
            body = require_expression(self.parse_product(should_stop))
            last = self.tokens[starts[-2] : starts[-1]]
            is_constant = not any(contains_name(last, name) for name in names)
            is_simple = last[0].kind == "name" or (last[-1].kind == "number" and len(last) <= 2)
            is_scale = head not in ("product", "diff") and is_simple
            is_unclear = is_bracketed and not is_constant if head == "diff" else is_constant
            if len(starts) > 2 and head not in ("sum", "limit") and is_unclear and not is_scale:
                first = self.source.get_span(self.tokens[starts[0] : starts[-2]])
                rest = self.source.get_span(last)
                readings = f"{head}({first} {rest})", f"({head} {first}) {rest}"
                raise self.make_ambiguity_error(last[0], *readings)
            while head != "diff" and self.token.text in ("+", "-") and self._is_used_later(names):
                is_declared = any(name in self.scope.variables for name in names)
                if head in ("sum", "product") or (is_declared and head != "limit"):
                    sign = self.token
                    readings = f"{head}({body} {sign.text} ...)", f"({head} {body}) {sign.text} ..."
                    raise self.make_ambiguity_error(sign, *readings)
                sign = self.advance()
                term = self.build(sign, apply_operator, sign.text, body, self.parse_product())
                body = require_expression(term)
        return body

    def _is_used_later(self, names: list[str], stops_at_binder: bool = True) -> bool:
        """Whether the rest of this side mentions one of `names` before a binder binds it again."""
        end = self.index
        for end, token in iterate_top_level(self.tokens, self.index):  # noqa: B007
            if token.text in _TERMINATORS or token.text == self.closing_bar:
                break
            if not stops_at_binder and token.text in ("+", "-"):
                break
        rest = self.tokens[self.index : end]
        for index, token in enumerate(rest):
            is_binder = token.text in BIG_OPERATORS and rest[index + 1 : index + 2]
            if is_binder and rest[index + 1].text == "_":
                subscript_end = [i for i, _ in iterate_top_level(rest, index + 3)][-1:]
                subscript = rest[index + 3 : subscript_end[0] if subscript_end else None]
                if any(contains_name(subscript[:3], name) for name in names):
                    rest = rest[:index]
                    break
        return any(contains_name(rest, name) for name in names)

    def _build_series(
        self, token: Token, body: Expression, name: str, bounds: Range | None
    ) -> Expression:
        dimension = _find_dimension(body, name)
        if bounds is None or (bounds.low is MINUS_INFINITY and not bounds.integer):
            if dimension is None:
                raise self.make_error(f"give the first and last value of {name}", token)
            bounds = bounds or Range(high=dimension, high_closed=True)
            bounds = replace(bounds, low=number(1), low_closed=True)
        low, high = bounds.low, bounds.high
        low = low if bounds.low_closed or low is MINUS_INFINITY else low + 1
        high = high if bounds.high_closed or high is INFINITY else high - 1
        return self.build(token, call, token.text, body, variable(name), low, high)

    def _build_extremum(
        self, token: Token, body: Expression, name: str, bounds: Range | None
    ) -> Expression:
        is_maximum, dimension = token.text in ("max", "sup"), _find_dimension(body, name)
        if dimension is not None:
            entry = body.arguments[0] if is_maximum and body.head == "abs" else body
            covers_all = bounds is None or (
                (bounds.high, bounds.high_closed) == (dimension, True)
                and (
                    bounds.low is MINUS_INFINITY or (bounds.low is number(1) and bounds.low_closed)
                )
            )
            is_entry = entry.head == "index" and entry.arguments[1:] == (variable(name),)
            if covers_all and is_entry and name not in entry.arguments[0].variables:
                if entry is body:
                    return call("max" if is_maximum else "min", entry.arguments[0])
                return Expression("norm", entry.arguments[:1], "oo")
        if bounds is None:
            raise self.make_error(f"give the range of {name}, as in _{{{name} \\ge 0}}", token)
        is_count = bounds.low.rational == 1 and bool(bounds.high.variables)
        is_count |= self.scope.domain is not None and name in self.scope.domain.integers
        if dimension or bounds.integer or name in _INTEGER_NAMES or is_count:
            message = (
                f"an extremum over integers is not supported: for reals write sup(f, {name}, a, b)"
            )
            raise self.make_error(message, token)
        if not (bounds.low_closed and bounds.high_closed):
            # The tree's interval is closed, so it has a point where the open one is empty.
            advice = f"or include the endpoints of the range of {name}"
            self._require_order(token, bounds, advice, is_strict=True)
        return self.build(token, build_extremum, "sup" if is_maximum else "inf", body, name, bounds)

    def _require_order(self, token: Token, bounds: Range, advice: str, *, is_strict: bool) -> None:
        def check_order(ordering: Ordering) -> None:
            if not ordering.is_less(bounds.low, bounds.high, is_strict=is_strict):
                condition = f"{bounds.low!s:.40} {'<' if is_strict else '<='} {bounds.high!s:.40}"
                message = f'this interval may be empty: assume "{condition}", {advice}'
                raise self.make_error(message, token)

        self.scope.check_range(check_order)

    def _parse_integral(
        self, token: Token, subscript: list[Token], high: Expression | None
    ) -> Expression:
        if high is None:
            bounds = self.parse_tokens(subscript, parse_range)
            if bounds.integer:
                raise self.make_error("an integral needs an interval", token)
            self._require_order(token, bounds, "or write \\int_a^b", is_strict=False)
            low, high = bounds.low, bounds.high
        else:
            low = self.parse_subformula(subscript)
        integrand, name = self._read_integrand(token)
        with self.scope.bind(name):
            body = self.parse_subformula(integrand)
        if self.token.text in ("(", "^", "!"):
            raise self.make_error(f"unexpected '{self.token.text}' after d{name}")
        if self.is_at_factor() or self.token.text in ("*", "/"):
            self._reject_trailing_integrand(name, body)
        return self.build(token, call, "integral", body, variable(name), low, high)

    def _reject_trailing_integrand(self, name: str, body: Expression) -> None:
        """A factor after the differential, as in dx f(x) or f(x) dx/x, may be integrated too."""
        stops = _TERMINATORS | {"+", "-", self.closing_bar}
        top_level = iterate_top_level(self.tokens, self.index)
        end = next(index for index, token in top_level if token.text in stops)
        factors = [*takewhile(lambda x: x.text != "integral", self.tokens[self.index : end])]
        if contains_name(factors, name) or (body is number(1) and self.is_at_factor()):
            text = self.source.get_span(self.tokens[self.index : end])
            readings = f"integral({body} {text}, {name}, ...)", f"(integral ... d{name}) {text}"
            raise self.make_ambiguity_error(self.token, *readings)

    def _read_integrand(self, token: Token) -> tuple[list[Token], str]:
        """Consume the tokens up to the differential. Return them, and its variable."""
        start, tokens, depth = self.index, self.tokens, 0

        def is_differential(index: int) -> bool:
            if tokens[index].name != "d" or tokens[index + 1].kind != "name":
                return False
            is_upright = tokens[index].end - tokens[index].start > 1
            return is_upright or "d" not in self.scope or tokens[index + 1].name not in self.scope

        for index, other in iterate_top_level(tokens, start):
            if other.text in _TERMINATORS:
                break
            depth += other.text == "integral"
            if is_differential(index) and (depth := depth - 1) < 0:
                self.seek(index + 2)
                one = [Token("number", "1", other.start, other.end)]
                return tokens[start:index] or one, tokens[index + 1].name
            if other.text == "frac" and depth == 0:  # As in \frac{dx}{1 + x}.
                self.seek(index + 1)
                numerator, _ = self.read_group(), self.read_group()
                position = index + len(numerator)
                if len(numerator) >= 2 and is_differential(position) and not self.is_at_factor():
                    one = [Token("number", "1", other.start, other.end)] * (len(numerator) == 2)
                    rest = tokens[position + 2 : self.index]
                    return [*tokens[start:position], *one, *rest], tokens[position + 1].name
        raise self.make_error("an integral needs a differential, such as dx", token)

    def parse_derivative(
        self, token: Token, numerator: list[Token], denominator: list[Token]
    ) -> Expression | None:
        """The derivative that a fraction such as d^2/dx^2 starts, or None for another fraction."""
        if len(denominator) < 2 or not numerator or denominator[1].kind != "name":
            return None
        if numerator[0].name != denominator[0].name or numerator[0].name not in ("d", "∂"):
            return None
        power, name = [x.text for x in denominator[2:]], denominator[1].name
        operand = numerator[len(power) + 1 :]
        has_power = not power or (power[:2] == ["^", "{"] and power[-1] == "}")
        if not has_power or [x.text for x in numerator[1 : len(power) + 1]] != power:
            return None
        if operand and "d" in self.scope and numerator[0].name == "d":
            return None
        order = self.parse_subformula(denominator[3:]) if power else number(1)
        if operand:
            with self.scope.bind(name):
                body = self.parse_subformula(operand)
        else:
            body = self.parse_body(token, [name], "diff")
        if name not in body.variables:
            raise self.make_error(f"{body!s:.40} does not depend on {name}", token)
        point = self.get_value(denominator[1])
        return self.build(token, call, "diff", body, variable(name), order, point)


def _find_dimension(body: Expression, name: str) -> Expression | None:
    """The one dimension that `name` indexes in `body`."""
    dimensions = {
        dimension
        for node in body.walk()
        if node.head == "index"
        for index, dimension in zip(node.arguments[1:], node.arguments[0].shape, strict=True)
        if index is variable(name)
    }
    return dimensions.pop() if len(dimensions) == 1 else None
