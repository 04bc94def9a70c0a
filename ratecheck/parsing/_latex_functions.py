"""Operators in LaTeX: fractions, roots, expectations, and functions such as \\log^2 x."""

from ratecheck.expressions import BINDERS, FUNCTIONS, Expression, call
from ratecheck.parsing._grammar import BRACKETS
from ratecheck.parsing._latex_binders import BIG_OPERATORS, BinderParser
from ratecheck.parsing._operations import Term, apply_operator, require_expression
from ratecheck.parsing._tokens import Token

_PERIODIC = frozenset({"sin", "cos", "tan", "cot", "sec", "csc"})
_FREQUENCIES = frozenset({"pi", "omega", *"jkmn"})
_PREFIX_FUNCTIONS = frozenset({*FUNCTIONS, "trace", "det"})


class FunctionParser(BinderParser):
    """An argument without brackets is one factor. What could extend it is rejected."""

    def parse_operator(self, token: Token, head: str) -> Term:
        """The operator `head` with its operands."""
        if head == "e":
            return self.scope.get_constant("e")
        if head in ("frac", "binom"):
            return self._parse_fraction(token)
        if head == "sqrt":
            return self._parse_root(token)
        if head in BIG_OPERATORS and self.token.text == "_":
            return self.parse_big_operator(token)
        if head in ("E", "Var"):
            return self._parse_expectation(token, head)
        if head == "P":
            events = self.parse_arguments()  # A comma between events is "and".
            event = self.build(token, call, "and", *events) if events[1:] else events[0]
            return self.build_call(token, head, [event])
        if head in _PREFIX_FUNCTIONS:
            return self._parse_function(token, head)
        if head in BINDERS and self.token.text != "(":
            raise self.make_error(f"this {head} needs its range as a subscript", token)
        if self.token.text not in BRACKETS:
            raise self.make_error(f"write {head}(...) with brackets")
        return self.parse_call(token, head)

    def _parse_fraction(self, token: Token) -> Term:
        previous = self.peek(-2)
        upper, lower = self.read_group(), self.read_group()
        if token.text == "binom":
            operands = self.parse_subformula(upper), self.parse_subformula(lower)
            return self.build(token, call, "binomial", *operands)
        if derivative := self.parse_derivative(token, upper, lower):
            return derivative
        parts = [previous, *upper, *lower]
        if len(parts) == 3 and all(part.text.isdigit() for part in parts):
            whole, fraction = previous.text, f"{upper[0].text}/{lower[0].text}"
            raise self.make_ambiguity_error(token, f"{whole}*{fraction}", f"({whole} + {fraction})")
        numerator = self.parse_tokens(upper, lambda parser: parser.parse_sum())
        return self.build(token, apply_operator, "/", numerator, self.parse_subformula(lower))

    def _parse_root(self, token: Token) -> Expression:
        if not self.accept("["):
            return self.build_call(token, "sqrt", self.parse_arguments())
        degree = require_expression(self.parse_enclosed("]"))
        radicand = self.parse_subformula(self.read_group())
        return self.build(token, call, "^", radicand, 1 / degree)

    def _parse_expectation(self, token: Token, head: str) -> Expression:
        if self.token.text in ("_", "^"):
            raise self.make_error(f"{head} takes no script: it is over all the random variables")

        def is_at_expectation() -> bool:
            following = self.peek(self.token.text == "*")
            return self.token.text == "/" or following.text in ("E", "P", "Var", "Cov")

        opening = self.token.text
        if opening not in BRACKETS:
            operand = self.parse_product(is_at_expectation if head == "E" else lambda: True)
            return self.build_call(token, head, [require_expression(operand)])
        arguments = self.parse_arguments()
        if head == "E" and len(arguments) == 1:
            inner, following = arguments[0], self.token
            has_power, is_sum = following.text in ("^", "²", "³"), inner.head in ("+", "-")
            is_root = self.peek(1).text == "{" and self.peek(3).text in ("/", "{")
            # E(X - m)^2 is the mean of a square, and E[X]^2 the square of a mean.
            if has_power and (is_sum if opening == "[" else not is_sum or is_root):
                raise self.make_ambiguity_error(following, f"E[({inner})^k]", f"(E[{inner}])^k")
            if opening != "[" and (has_power or self._is_at_random_factor()):
                product = self.parse_product(is_at_expectation, self.parse_suffixes(inner))
                arguments = [require_expression(product)]
        return self.build_call(token, head, arguments)

    def _is_at_random_factor(self) -> bool:
        """Whether a bracket with a random variable comes next, as in E(X - a)(Y - b)."""
        return self.token.text == "(" and self.has_random_argument()

    def _parse_function(self, token: Token, head: str) -> Expression:
        base = (
            self.parse_subformula(self.read_group()) if head == "log" and self.accept("_") else None
        )
        exponent = None
        if (caret := self.token).text == "^":
            self.advance()
            is_derivative = self.peek(1).text == "("
            exponent = require_expression(self.parse_atom())
            if is_derivative or exponent.head == "negate":
                message = f"this power of {head} may denote an inverse or an iterate"
                raise self.make_error(f"{message}: write {head}(x)^k for a power", caret)
        arguments = self._parse_function_arguments(token, head)
        if base is not None and base.rational in (2, 10) and base.head == "number":
            head, base = f"log{base.rational}", None
        node = self.build_call(token, head, [*arguments, *filter(None, [base])])
        return node if exponent is None else self.build(caret, call, "^", node, exponent)

    def _parse_function_arguments(self, token: Token, head: str) -> list[Expression]:
        opening = self.token
        if opening.text not in BRACKETS:
            return [self._parse_bare_argument(token, head)]
        inner = self.get_bracketed()
        is_parenthesized = bool(inner) and (inner[0].text, inner[-1].text) == ("(", ")")
        arguments, suffix = self.parse_arguments(), self.token
        if suffix.text in ("^", "!", "²", "³") and self.is_typeset:
            is_literal = (
                suffix.text != "!" and self.peek(2).text.isdigit() and self.peek(3).text == "}"
            )
            is_trace_power = head == "trace" and len(inner) > 1
            # LaTeX prints no bare braces, so \log{x}^2 appears as log x^2.
            is_invisible = opening.text == "{" and not is_parenthesized
            is_log_power = head == "log" and suffix.text in "^!" and not is_literal
            if is_invisible or is_trace_power or (is_log_power and self.peek(1).text == "{"):
                self.advance()
                ending = suffix.text + (str(self.parse_atom()) if suffix.text == "^" else "")
                text = ", ".join(map(str, arguments))
                inside = f"({text})" if arguments[0].arguments else text
                readings = f"{head}({text}){ending}", f"{head}({inside}{ending})"
                raise self.make_ambiguity_error(suffix, *readings)
        return arguments

    def _parse_bare_argument(self, token: Token, head: str) -> Expression:
        first = self.token
        argument = require_expression(self.parse_signed())
        while self._is_next_name_in_argument(head, first):
            product = self.build(token, apply_operator, "*", argument, self.parse_signed())
            argument = require_expression(product)
        following = self.peek(1)
        if self.token.text == "/":
            # Nobody writes log(n/n), so log n/n has one reading.
            is_clear = following.kind == "operator" and following.text in FUNCTIONS
            is_clear = (is_clear and following.text != "sqrt") or following.name == str(argument)
            sign = "/"
        else:
            is_operator = self.token.kind == "operator" and self.token.text not in ("frac", "sqrt")
            is_clear = not self.is_at_factor() or is_operator
            sign = "*"
        if not is_clear:
            position = self.token
            self.accept("/")
            factor = require_expression(self.parse_signed())
            text = f"({factor})" if factor.head in ("+", "-") else factor
            readings = f"{head}({argument}){sign}{text}", f"{head}({argument}{sign}{text})"
            raise self.make_ambiguity_error(position, *readings)
        return argument

    def _is_next_name_in_argument(self, head: str, first: Token) -> bool:
        """Whether the next name belongs to the argument, as in log 2n, sin 2πkx or tr AB."""
        previous, token = self.peek(-1), self.token
        is_spaced = "\\" in self.source.text[previous.end : token.start]
        if token.kind != "name" or is_spaced or self.peek(1).text in BRACKETS:
            return False
        if head in _PERIODIC:
            is_frequency = previous.kind == "number" or previous.name in _FREQUENCIES
            return is_frequency and self.peek(1).text != "^"
        is_coefficient = previous is first and first.kind == "number" and token.start == first.end
        return is_coefficient or head == "trace"
