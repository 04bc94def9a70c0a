"""Propositions, operators and brackets, by recursive descent with Python's precedence."""

import abc
from collections.abc import Callable, Sequence

from ratecheck.errors import InputError
from ratecheck.expressions import (
    EULER_NUMBER,
    INFINITY,
    RELATIONS,
    Expression,
    SortError,
    call,
    make_fresh_variable,
    number,
)
from ratecheck.parsing._errors import ParseError
from ratecheck.parsing._limits import MAX_DIGITS, MAX_NESTING, check_magnitude
from ratecheck.parsing._operations import (
    UNKNOWN_DIMENSION,
    Term,
    apply_operator,
    build_relation,
    negate,
    require_expression,
)
from ratecheck.parsing._scope import Scope
from ratecheck.parsing._tokens import Cursor, Source, Token

_MATRIX_RELATIONS = {"⪯": "<=", "⪰": ">=", "≺": "<", "≻": ">"}
RELATION_SIGNS = RELATIONS | {"≍", "≲", "≳", *_MATRIX_RELATIONS}
BRACKETS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}"}
_FENCES = {"⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil")}
_BARS = {"|": "|", "‖": "‖", r"\lvert": r"\rvert", r"\lVert": r"\rVert"}
_FACTOR_SIGNS = frozenset({*BRACKETS, *_FENCES, *_BARS, "√", "⟨"})
_SUPERSCRIPTS = {"²": 2, "³": 3}
_ADVICE = {
    **dict.fromkeys("≪≫", "write an order as a == o(b)"),
    **dict.fromkeys(["for", "if", "when", "where"], "give the ranges apart, with --for"),
}


class Grammar(Cursor, abc.ABC):
    """The part of the parser that does not depend on what names mean."""

    is_typeset = False
    """Whether TeX's rules apply, so that an exponent without braces is one token."""

    def __init__(self, source: Source, tokens: Sequence[Token], scope: Scope) -> None:
        super().__init__(source, tokens)
        self.scope = scope
        self.closing_bar = ""

    @abc.abstractmethod
    def parse_name(self, token: Token) -> Term:
        """What starts with the name `token`, which has been consumed."""

    def parse_all[T](self, parse: Callable[[], T]) -> T:
        """Apply `parse` to the whole source, and give every error a position."""
        try:
            result = parse()
        except ParseError:
            raise
        except InputError as error:
            raise self.make_error(str(error), self.peek(-1)) from None
        except RecursionError:
            raise self.make_error(f"a formula may be nested {MAX_NESTING} deep") from None
        if self.token.kind != "end":
            text = self.token.text
            raise self.make_error(_ADVICE.get(text, f"unexpected '{text:.20}'"))
        return result

    def build[T: Term](self, token: Token, make: Callable[..., T], *arguments: object) -> T:
        """The result of `make`, with an error of sort or size reported at `token`."""
        try:
            node = make(*arguments)
            if isinstance(node, Expression):
                check_magnitude(node)
                if UNKNOWN_DIMENSION.name in node.variables and not node.shape:
                    raise InputError("the dimension of I is not determined: write eye(n)")
        except InputError as error:
            if isinstance(error, SortError) and not self.scope.is_open:
                for operand in arguments:
                    self.scope.require_declared(getattr(operand, "variables", ()))
            raise self.make_error(str(error), token) from None
        return node

    def parse_proposition(self, connective: str = "or") -> Term:
        """Relations joined by "and" and "or", or a formula without a relation."""
        token = self.token
        parts: list[Term] = []
        while not parts or self.accept(connective):
            parts += [self.parse_proposition("and")] if connective == "or" else self._parse_chain()
        if len(parts) == 1:
            return parts[0]
        return self.build(token, call, connective, *map(require_expression, parts))

    def _parse_chain(self) -> list[Term]:
        start, left = self.token, self.parse_sum()
        relations: list[Term] = []
        while self.token.text in RELATION_SIGNS:
            previous, sign = self.peek(-1), self.advance()
            following, right = self.token, self.parse_expression()
            # No factorial is 0, so x!=0 has one reading.
            is_attached = self.source.text.startswith("!=", previous.end)
            if is_attached and previous.end == sign.start and right.rational != 0:
                text = self.source.text[start.start : sign.start]
                raise self.make_ambiguity_error(sign, f"{text} != {right}", f"{text}! == {right}")
            relations.append(self._build_relation(sign, require_expression(left), right))
            start, left = following, right
        return relations or [left]

    def _build_relation(self, sign: Token, left: Expression, right: Expression) -> Expression:
        head = sign.text
        if head == "≍":
            head, right = "==", self.build_order("Theta", right)
        elif head == "≲":
            head, right = "<=", self._make_implied_constant(sign) * right
        elif head == "≳":
            head, left = ">=", self._make_implied_constant(sign) * left
        elif head in _MATRIX_RELATIONS:
            if not (left.shape or right.shape):
                self.scope.require_declared(left.variables | right.variables)
                raise self.make_error(f"'{head}' compares matrices or vectors", sign)
            head = _MATRIX_RELATIONS[head]
        return self.build(sign, build_relation, head, left, right)

    def _make_implied_constant(self, sign: Token) -> Expression:
        scope = self.scope
        if scope.implied_constants is None or scope.nesting:
            raise self.make_error(f"'{sign.text}' can only join the sides of a statement", sign)
        names = {*scope.variables, *scope.definitions, *(token.name for token in self.tokens)}
        constant = make_fresh_variable("C", names | {x.name for x in scope.implied_constants})
        scope.implied_constants.append(constant)
        return constant

    def build_order(self, head: str, operand: Expression) -> Expression:
        """An order symbol with a new serial number."""
        self.scope.order_count += 1
        return Expression(head, (operand,), str(self.scope.order_count - 1))

    def parse_expression(self) -> Expression:
        """One formula."""
        return require_expression(self.parse_sum())

    def parse_sum(self, first: Term | None = None) -> Term:
        """Products joined by + and -. A sign before a closing bracket is the side of a limit."""
        term = first or self.parse_product()
        while self.token.text in ("+", "-") and self.peek(1).text not in (")", "}", ""):
            sign = self.advance()
            term = self.build(sign, apply_operator, sign.text, term, self.parse_product())
        return term

    def parse_product(
        self, should_stop: Callable[[], bool] = bool, first: Term | None = None
    ) -> Term:
        """Factors joined by *, / or nothing, until `should_stop` holds after one."""
        term, is_quotient = first or self.parse_signed(), False
        while not should_stop():
            token = self.token
            if sign := self.accept("*", "/"):
                factor = self.parse_signed()
            elif self.is_at_factor():
                factor = self._parse_implicit_factor(term, is_quotient)
            else:
                break
            term = self.build(token, apply_operator, sign or "*", term, factor)
            is_quotient = sign == "/"
        return term

    def is_at_factor(self) -> bool:
        """Whether the next token starts a factor of an implicit product."""
        token = self.token
        if token.kind == "sign":
            return token.text in _FACTOR_SIGNS and token.text != self.closing_bar
        return token.kind != "end" and not (token.text == "integer" and self.peek(1).text != "(")

    def _parse_implicit_factor(self, left: Term, is_quotient: bool) -> Term:
        token = self.token
        if token.kind == "number":
            is_separate = self.peek(1).text == "^" or self.peek(-1).text == "}"
            if not (self.is_typeset and is_separate):
                raise self.make_error(f"missing '*' before '{token.text:.20}'")
        factor = self.parse_signed()
        if is_quotient and isinstance(left, Expression) and isinstance(factor, Expression):
            numerator, denominator = left.arguments
            readings = left * factor, numerator / (denominator * factor)
            raise self.make_ambiguity_error(token, *readings)
        return factor

    def parse_signed(self) -> Term:
        """A power with any signs before it."""
        scope = self.scope
        scope.nesting += 1
        try:
            if scope.nesting > MAX_NESTING and not scope.is_printed:
                raise self.make_error(f"a formula may be nested {MAX_NESTING} deep")
            if self.token.text not in ("-", "+"):
                return self.parse_suffixes(self.parse_atom())
            sign, operand = self.advance(), self.parse_signed()
            return self.build(sign, negate, operand) if sign.text == "-" else operand
        finally:
            scope.nesting -= 1

    def parse_suffixes(self, term: Term) -> Term:
        """Any indices, factorial sign and exponent after `term`."""
        token = self.token
        if token.text == "[" and isinstance(term, Expression) and term.shape and self.is_at_index():
            term = self.build(token, call, "index", term, *self.parse_arguments())
        if self.accept("!"):
            term = self.build(token, call, "factorial", require_expression(term))
        token = self.token
        if superscript := self.accept(*_SUPERSCRIPTS):
            return self.build_power(token, term, number(_SUPERSCRIPTS[superscript]))
        return self.parse_power(token, term) if self.accept("^") else term

    def is_at_index(self) -> bool:
        """Whether the square bracket after an array holds indices, and not a factor."""
        return True

    def parse_power(self, caret: Token, base: Term) -> Term:
        """The power of `base` whose exponent comes next."""
        first, exponent = self.token, require_expression(self.parse_signed())
        power = self.build_power(caret, base, exponent)
        is_attached = self.token.start == self.peek(-1).end and self.peek(-1).text not in ")}"
        # x^2y is a monomial, while e^2x and x^-ay are not clear.
        is_monomial = first.kind == "number" and bool(power.variables)
        if is_attached and not is_monomial and self.is_at_factor():
            token, factor = self.token, require_expression(self.parse_signed())
            larger = call("^", power.arguments[0], exponent * factor)
            raise self.make_ambiguity_error(token, power * factor, larger)
        return power

    def build_power(self, token: Token, base: Term, exponent: Expression) -> Expression:
        """A power. That of a matrix to -1 is its inverse."""
        base = require_expression(base)
        if base.shape and exponent.rational == -1 and not self.scope.is_printed:
            return self.build(token, call, "inv", base)
        return self.build(token, call, "^", base, exponent)

    def parse_atom(self) -> Term:
        """A number, a name, a call, or anything in brackets."""
        token = self.advance()
        text = token.text
        if token.kind == "number":
            return self._parse_number(token)
        if token.kind in ("name", "operator"):
            return self.parse_name(token)
        if text == "oo":
            return INFINITY
        if text in BRACKETS:
            return self.parse_group(token)
        if text in _BARS:
            return self._parse_bars(token)
        if text == "√":
            self.expect("(")
            return self.build(token, call, "sqrt", *self.parse_list(")"))
        if text == "⟨":
            return self.build(token, call, "dot", *self.parse_list("⟩"))
        if text not in _FENCES:
            raise self.make_error("expected a number, a name or '('", token)
        closing, head = _FENCES[text]
        return self.build(token, call, head, require_expression(self.parse_enclosed(closing)))

    def parse_group(self, opening: Token) -> Term:
        """The contents of brackets, after the `opening` one."""
        return self.parse_enclosed(BRACKETS[opening.text])

    def parse_enclosed(self, closing: str) -> Term:
        """A formula or a proposition, and then `closing`."""
        outer, self.closing_bar = self.closing_bar, closing
        term = self.parse_proposition()
        self.closing_bar = outer
        self.expect(closing)
        return term

    def parse_arguments(self) -> list[Expression]:
        """A list in brackets of any kind."""
        return self.parse_list(BRACKETS[self.expect(*BRACKETS)])

    def parse_list(self, closing: str) -> list[Expression]:
        """Formulas or propositions separated by commas, and then `closing`."""
        outer, self.closing_bar = self.closing_bar, ""
        items = [require_expression(self.parse_proposition())]
        while self.expect(",", closing) == ",":
            items.append(require_expression(self.parse_proposition()))
        self.closing_bar = outer
        return items

    def _parse_bars(self, opening: Token) -> Expression:
        before, after = self.peek(-2).text, self.token.text
        inner = require_expression(self.parse_enclosed(_BARS[opening.text]))
        if inner.shape and before == opening.text == self.token.text == "|":
            return inner  # The inner bars of ||x||.
        if opening.text in ("‖", r"\lVert") or (inner.shape and after == opening.text):
            return self.parse_norm(opening, inner)
        if len(inner.shape) == 2 and before == "log":
            return self.build(opening, call, "det", inner)
        if len(inner.shape) == 2:
            raise self.make_ambiguity_error(opening, f"det({inner})", f"norm({inner})")
        return self.build(opening, call, "abs", inner)

    def parse_norm(self, opening: Token, operand: Expression) -> Expression:
        """The norm of `operand`, after its closing bars."""
        return self.build(opening, call, "norm", operand)

    def _parse_number(self, token: Token) -> Expression:
        digits, _, exponent = token.text.lower().partition("e")
        is_long = len(exponent) > 9 or len(digits) + abs(int(exponent or 0)) > MAX_DIGITS
        if is_long and (exponent or not self.scope.is_printed):
            raise self.make_error(f"too large: numbers may have {MAX_DIGITS} digits", token)
        if exponent and not self.scope.is_printed and self.source.text[token.start] != "\\":
            suffix = token.text[len(digits) :]
            name, sign, term = suffix.partition("-" if "-" in suffix else "+")
            is_euler = self.is_typeset and name == EULER_NUMBER.name and digits != "1"
            if name in self.scope or is_euler:
                product = f"{digits}*{name} {sign} {term}".strip()
                raise self.make_ambiguity_error(token, product, f"{digits}*10^({int(exponent)})")
        return Expression("number", (), token.text.removesuffix("."))
