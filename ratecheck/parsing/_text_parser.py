"""Names and calls in plain text. Nothing typed is ever executed."""

from collections.abc import Collection
lazy import difflib

from ratecheck.expressions import (
    BINDERS,
    FUNCTIONS,
    INFINITY,
    ORDERS,
    PARAMETER_COUNTS,
    PROBABILITY_OPERATORS,
    Expression,
    call,
    make_fresh_variable,
    number,
    variable,
)
from ratecheck.parsing._errors import (
    AmbiguityError,
    UndeclaredVariableError,
    UnknownFunctionError,
)
from ratecheck.parsing._grammar import BRACKETS, Grammar
from ratecheck.parsing._limits import check_dimension
from ratecheck.parsing._names import (
    ARRAY_FUNCTIONS,
    DISTRIBUTION_NAMES,
    FUNCTION_HINTS,
    FUNCTION_NAMES,
    GREEK_FUNCTION_NAMES,
)
from ratecheck.parsing._operations import Term, require_expression, transpose
from ratecheck.parsing._scope import (
    CONSTANT_NAMES,
    INFINITY_NAMES,
    format_undeclared,
    reject_indexed_scalars,
)
from ratecheck.parsing._tokens import Token, iterate_top_level

_ARRAY_ARITIES = {"dot": (2,), "outer": (2,), "Cov": (2,), "min": range(1, 1000), "log": (1, 2)}
_ARRAY_ARITIES["max"] = _ARRAY_ARITIES["min"]


class TextParser(Grammar):
    """A declared name shadows a constant. A call of a name with two meanings is rejected."""

    def parse_name(self, token: Token) -> Term:
        name, following, scope = token.name, self.token.text, self.scope
        if following not in BRACKETS:
            return self.get_value(token)
        if name in scope.definitions and scope.definitions[name].parameters:
            return scope.expand_definition(name, tuple(self.parse_arguments()))
        if name in scope.functions and following == "(":
            return Expression("apply", tuple(self.parse_arguments()), name)
        head = FUNCTION_NAMES.get(name)
        if head and name not in scope:
            if head == "sqrt" and following == "[":  # In LaTeX that is the degree of the root.
                raise self.make_error("unexpected '['")
            return self.parse_call(token, head)
        if head in PROBABILITY_OPERATORS and self._is_at_probability_argument(name):
            return self.parse_call(token, head)
        if following == "(":
            has_commas = any(other.text == "," for other in self.get_bracketed(True))
            is_scalar_function = head in FUNCTIONS or head in ORDERS
            if head and (scope.is_printed or (has_commas and not is_scalar_function)):
                return self.parse_call(token, head)
            if is_scalar_function or head in ARRAY_FUNCTIONS or head in BINDERS:
                raise self.make_name_clash_error(token)
            self.require_factor(token)
        return self._get_value_before_bracket(token)

    def _get_value_before_bracket(self, token: Token) -> Expression:
        value = self.get_value(token)
        if self.token.text == "[" and not value.shape:
            is_attached = not self.is_typeset and self.token.start == token.end
            if is_attached or len(self.get_bracketed()) == 1:
                self.scope.require_declared(value.variables)
                raise self.make_error(f"{token.name} is a scalar, so it has no entries", token)
        return value

    def make_name_clash_error(self, token: Token) -> AmbiguityError:
        """The error for a call of a name that is also a variable."""
        hint = f"for a product write {token.name}*(...), or else rename the variable"
        message = f"{token.name} is a variable and a function ({hint})"
        return self.source.make_error(AmbiguityError, message, token.start)

    def get_bracketed(self, is_top_level: bool = False) -> list[Token]:
        """The tokens inside the brackets that open next."""
        top_level = list(iterate_top_level(self.tokens, self.index + 1))
        if is_top_level or not top_level:
            return [token for _, token in top_level[:-1]]
        return self.tokens[self.index + 1 : top_level[-1][0]]

    def has_random_argument(self) -> bool:
        """Whether the brackets that open next hold a random variable."""
        values = (self.scope.variables.get(token.text) for token in self.get_bracketed())
        return any(value and value.random_variables for value in values)

    def _is_at_probability_argument(self, name: str) -> bool:
        """Whether E[...] or P(...) is an operator, although a variable has its name."""
        if self.scope.is_printed:
            return self.has_random_argument() or not self.scope.variables.get(name, INFINITY).shape
        return self.has_random_argument() and (self.token.text == "[" or name == "P")

    def is_known_value(self, token: Token) -> bool:
        """Whether a name is a variable, a definition or a constant."""
        return token.name in self.scope or token.name in CONSTANT_NAMES

    def require_factor(self, token: Token) -> None:
        """Require that the name before a parenthesis is a factor, as in p(1 - p)."""
        name, scope, inner = token.name, self.scope, self.get_bracketed()
        is_used_alone = any(
            other.name == name and following.text != "("
            for other, following in zip(self.tokens, self.tokens[1:], strict=False)
        )
        is_known = self.is_known_value(token) or is_used_alone
        if not is_known or any(other.text == "," for other in self.get_bracketed(True)):
            raise self.make_unknown_function_error(token)
        value = self.get_value(token)
        # With f = x^2, f(x + 1) may be a substitution.
        is_macro = name in scope.definitions and value.variables & {x.name for x in inner}
        if len(inner) == 1 or is_macro:
            text = self.source.get_span(inner)
            raise self.make_ambiguity_error(token, f"{name}*({text})", f"--let '{name}(t) = ...'")

    def make_unknown_function_error(self, token: Token) -> UnknownFunctionError:
        """The error for a call of `token`, with the nearest known name."""
        name = token.name
        matches = difflib.get_close_matches(name.lower(), [*FUNCTIONS, *BINDERS], n=1)
        hint = f"try {matches[0]}" if matches else f"for a product write {name:.20}*(...)"
        message = f"unknown function '{name:.20}' ({FUNCTION_HINTS.get(name, hint)})"
        error = self.source.make_error(UnknownFunctionError, message, token.start)
        error.name = name
        return error

    def get_value(self, token: Token) -> Expression:
        """The variable, definition or constant that a name denotes."""
        name, scope = token.name, self.scope
        if value := scope.get_variable(name):
            return value
        if name in INFINITY_NAMES:
            return INFINITY
        if name in CONSTANT_NAMES:
            return scope.get_constant(CONSTANT_NAMES[name])
        is_function = FUNCTION_NAMES.get(name) in FUNCTIONS and name not in GREEK_FUNCTION_NAMES
        if is_function and (self.token.text == "^" or self.is_at_factor()):
            after = ", and its power after them" if self.token.text == "^" else ""
            raise self.make_error(f"write {name}(...) with brackets{after}")
        return self.make_undeclared_variable(token, name)

    def make_undeclared_variable(self, token: Token, name: str) -> Expression:
        """A scalar variable, with a record of the error to raise if it needs a declaration."""
        self.scope.undeclared_uses.append(name)
        self.scope.undeclared.setdefault(name, lambda: self.make_undeclared_error(token, name))
        return variable(name)

    def make_undeclared_error(self, token: Token, name: str) -> UndeclaredVariableError:
        """The error for a use of `name` at `token`."""
        message = format_undeclared(name)
        if FUNCTION_NAMES.get(name) in FUNCTIONS:
            message = message.replace("(", f"(call the function as {name}(...), or ", 1)
        error = self.source.make_error(UndeclaredVariableError, message, token.start)
        error.name = name
        return error

    def parse_call(self, token: Token, head: str) -> Term:
        """The arguments in brackets after the name of the function `head`."""
        if head in BINDERS:
            return self._parse_binder(token, head)
        if head in ("KL", "TV"):
            return self._parse_divergence(token, head)
        if head == "norm":
            return self._parse_norm_call(token)
        if head == "transpose":
            return self.build(token, transpose, self.parse_enclosed(BRACKETS[self.advance().text]))
        return self.build_call(token, head, self.parse_arguments())

    def build_call(self, token: Token, head: str, arguments: list[Expression]) -> Expression:
        """The function `head` applied to `arguments`."""
        arities: Collection[int] = FUNCTIONS[head].arities if head in FUNCTIONS else (1,)
        if len(arguments) not in _ARRAY_ARITIES.get(head, arities):
            raise self.make_error(f"{head} does not take {len(arguments)} argument(s)", token)
        if head in ORDERS:
            return self.build(token, self.build_order, head, arguments[0])
        if head == "log" and len(arguments) == 2:
            numerator, denominator = (self.build(token, call, "log", x) for x in arguments)
            return numerator / denominator
        if head == "eye":
            check_dimension(arguments[0])
        node = self.build(token, call, head, *arguments)
        is_concrete = head in PROBABILITY_OPERATORS and not self.scope.functions
        if is_concrete and all(x.head != "random" for x in node.walk()):
            self.scope.require_declared(node.variables)
            message = f"{head} needs a random variable, declared as in X ~ Normal(0, 1)"
            raise self.make_error(message, token)
        return node

    def _parse_norm_call(self, token: Token) -> Expression:
        self.expect("(")
        operand, order = self.parse_expression(), None
        if self.accept(","):
            if self.peek(1).text == ")" and (name := self.accept("fro", "nuclear")):
                self.advance()
                return self.build(token, Expression, "norm", (operand,), name)
            order = self.parse_expression()
        self.expect(")")
        return self.build_norm(token, operand, order)

    def build_norm(self, token: Token, operand: Expression, order: Expression | None) -> Expression:
        """The `order`-norm. The 2-norm is the default, which for a matrix is the operator norm."""
        if order is INFINITY:
            return self.build(token, Expression, "norm", (operand,), "oo")
        if order is None or (order is number(2) and not self.scope.is_printed):
            return self.build(token, call, "norm", operand)
        return self.build(token, call, "norm", operand, order)

    def _parse_divergence(self, token: Token, head: str) -> Expression:
        closing = BRACKETS[self.expect(*BRACKETS)]
        first = self.parse_distribution()
        if self.expect(",", "‖", "|") == "|":
            self.accept("|")
        second = self.parse_distribution()
        self.expect(closing)
        return self.build(token, call, head, first, second)

    def parse_distribution(self) -> Expression:
        """A named distribution with its parameters."""
        token = self.advance()
        head = DISTRIBUTION_NAMES.get(token.name)
        if head is None:
            names = ", ".join(sorted(PARAMETER_COUNTS))
            raise self.make_error(f"expected a distribution ({names})", token)
        parameters = []
        if self.token.text == "(" and self.peek(1).text == ")":
            self.seek(self.index + 2)
        elif PARAMETER_COUNTS[head]:
            parameters = self.parse_list({"(": ")", "[": "]"}[self.expect("(", "[")])
        if len(parameters) != PARAMETER_COUNTS[head]:
            raise self.make_error(f"{head} takes {PARAMETER_COUNTS[head]} parameter(s)", token)
        if head == "Normal" and parameters[0].rational == 0 and parameters[1].shape:
            # The tree has no literal for the zero vector.
            parameters[0] = 0 * self.build(token, call, "eigenvalues", parameters[1])
        return self.build(token, call, head, *parameters)

    def _parse_binder(self, token: Token, head: str) -> Expression:
        self.expect("(")
        outer_bar, self.closing_bar = self.closing_bar, ""
        commas = (i for i, x in iterate_top_level(self.tokens, self.index) if x.text == ",")
        if (comma := next(commas, None)) is None:
            node = self._build_reduction(token, head, self.parse_expression())
        else:
            name = self.tokens[comma + 1].name
            with self.scope.bind(name):
                body = self.parse_expression()
            if head in ("sum", "product", "limit") and not self.scope.is_printed:
                reject_indexed_scalars(body.variables & self.scope.variables.keys(), name)
            self.expect(",")
            node = self._parse_binder_range(token, head, body)
        self.closing_bar = outer_bar
        self.expect(")")
        return node

    def _build_reduction(self, token: Token, head: str, vector: Expression) -> Expression:
        """sum(x) or product(x), over the entries of a vector."""
        if head not in ("sum", "product") or len(vector.shape) != 1:
            raise self.make_error(f"{head} needs a formula, a variable and its range", token)
        index = make_fresh_variable("i", {*vector.variables, *self.scope.variables})
        return call(head, call("index", vector, index), index, 1, vector.shape[0])

    def _parse_binder_range(self, token: Token, head: str, body: Expression) -> Expression:
        variable_token, bound = self.token, variable(self.expect_name())
        if head == "diff":
            order = self.parse_expression() if self.accept(",") else number(1)
            point = self.parse_expression() if self.accept(",") else self.get_value(variable_token)
            return self.build(token, call, head, body, bound, order, point)
        self.expect(",", *["->"] * (head == "limit"))
        low = self.parse_expression()
        if head == "limit":
            if self.accept(","):
                side = self.expect("+", "-", '"+"', '"-"', "'+'", "'-'").strip("\"'")
            else:
                side = self.accept("+", "-")
            return self.build(token, Expression, head, (body, bound, low), side)
        self.expect(",")
        return self.build(token, call, head, body, bound, low, self.parse_expression())

    def parse_point(self) -> tuple[Expression, str]:
        """The point and the side of an approach, as in 0+ or 1^-."""
        start = self.index
        end = [index for index, _ in iterate_top_level(self.tokens, start)][-1]
        texts = [token.text for token in self.tokens[start:end]]
        for side in "+-":
            for suffix in (["^", "{", side, "}"], ["^", side], ["_", "{", side, "}"], [side]):
                if texts[-len(suffix) :] == suffix:
                    del self.tokens[end - len(suffix) : end]
                    self.seek(start)
                    return require_expression(self.parse_sum()), side
        return self.parse_expression(), ""
