"""Printed notation: fractions, scripts, and functions without brackets."""

import re
from collections.abc import Sequence

from ratecheck.expressions import (
    FUNCTIONS,
    ORDERS,
    Expression,
    call,
    make_fresh_variable,
    number,
    substitute,
)
from ratecheck.parsing._grammar import BRACKETS
from ratecheck.parsing._latex_binders import contains_name
from ratecheck.parsing._latex_functions import FunctionParser
from ratecheck.parsing._names import FUNCTION_NAMES
from ratecheck.parsing._operations import (
    UNKNOWN_DIMENSION,
    RowVector,
    Term,
    apply_operator,
    require_expression,
    transpose,
)
from ratecheck.parsing._scope import Scope
from ratecheck.parsing._tokens import Source, Token, iterate_top_level

_NORM_NAMES = {"F": "fro", "Fro": "fro", "fro": "fro", "*": "nuclear", "nuc": "nuclear"}
_NAMED_OPERATORS = {
    **dict.fromkeys(["D_KL", "d_KL", "D_kl"], "KL"),
    **dict.fromkeys(["d_TV", "D_TV", "d_tv"], "TV"),
    "O_cal": "O",
}


class LatexParser(FunctionParser):
    """Declarations decide whether x_i is an entry or a name, and A^T a transpose or a power."""

    def __init__(self, source: Source, tokens: Sequence[Token], scope: Scope) -> None:
        super().__init__(source, tokens, scope)
        self.is_typeset = source.is_latex

    def parse_name(self, token: Token) -> Term:
        name, scope = token.name, self.scope
        if name in scope.definitions and (token.kind == "name" or self.token.text in BRACKETS):
            return super().parse_name(token)
        if token.kind == "operator":
            return self.parse_operator(token, token.text)
        if name not in scope:
            # Alone, A' is as likely to be another matrix as a transpose.
            stem = scope.variables.get(name.removesuffix("_prime"))
            if stem and stem.shape and self.is_at_factor():
                return transpose(stem)
            head = _NAMED_OPERATORS.get(name) or FUNCTION_NAMES.get(name)
            is_call = self.token.text in BRACKETS
            # Papers use these letters for any function, and \Gamma for the gamma function.
            if is_call and name == "psi" and any(x.text == "Gamma" for x in self.tokens):
                head = "digamma"
            elif is_call and name == "gamma" and self.source.text[token.start] == "\\":
                raise self.make_unknown_function_error(token)
            is_prefix = head in ("E", "Var", "trace", "det") and self.is_at_factor()
            is_power = name in ("Phi", "Gamma") and self._is_at_power_of_call()
            if head and (is_call or is_prefix or is_power):
                return self.parse_operator(token, head)
        is_plain_call = name in scope.functions or FUNCTION_NAMES.get(name) in (*FUNCTIONS, *ORDERS)
        if name == "gamma" and self.is_typeset and self.source.text[token.start] == "\\":
            is_plain_call = False
        if self.token.text == "(" and not is_plain_call and name not in ("E", "P"):
            self.require_factor(token)
            return self.get_value(token)
        if self.token.text == "[" and name not in scope and name not in FUNCTION_NAMES:
            raise self.make_unknown_function_error(token)
        return super().parse_name(token)

    def _is_at_power_of_call(self) -> bool:
        if [self.token.text, self.peek(1).text] != ["^", "{"]:
            return False
        end = [index for index, _ in iterate_top_level(self.tokens, self.index + 2)][-1]
        return self.peek(end + 1 - self.index).text == "("

    def is_known_value(self, token: Token) -> bool:
        array = self.scope.variables.get(token.text)
        return super().is_known_value(token) or bool(array and array.shape)

    def _is_identity(self, token: Token) -> bool:
        if token.text not in ("I", "Id") or token.name in self.scope or token.text in self.scope:
            return False
        return self.scope.pending != {} or any(x.shape for x in self.scope.variables.values())

    def get_value(self, token: Token) -> Expression:
        name, scope = token.name, self.scope
        if self._is_identity(token):
            dimensions = self._parse_indices(token.subscript, 1) if token.subscript else []
            return self.build(token, call, "eye", *(dimensions or [UNKNOWN_DIMENSION]))
        if token.subscript:
            is_indexed = any(contains_name(token.subscript, x) for x in scope.bound)
            is_named = name in scope.definitions or name in scope.bound
            if not is_named and (is_indexed or name not in scope):
                array = scope.get_variable(token.text) if token.text in scope.variables else None
                if array and array.shape:
                    return self._build_entry(token, array, token.subscript)
                if is_indexed:
                    raise self.make_undeclared_error(token, token.text)
        if name == "E" and name not in scope and self.is_typeset:
            return self.make_undeclared_variable(token, name)
        return super().get_value(token)

    def _parse_indices(self, tokens: Sequence[Token], count: int) -> list[Expression]:
        """The indices in a subscript. Two of them need no comma if each is one character."""
        if (
            count == 2
            and len(tokens) == 1
            and len(tokens[0].text) == 2
            and tokens[0].text.isdigit()
        ):
            return [number(int(digit)) for digit in tokens[0].text]
        if count == 2 and len(tokens) == 2 and all(token.kind != "sign" for token in tokens):
            return [self.parse_subformula([token]) for token in tokens]
        if len(tokens) == 3 and tokens[0].text == "(":
            raise self.make_error("an order statistic is not supported", tokens[0])
        closing = tokens[-1]._replace(kind="sign", text="}", subscript=())
        return self.parse_tokens([*tokens, closing], lambda parser: parser.parse_list("}"))

    def _build_entry(self, token: Token, array: Expression, tokens: Sequence[Token]) -> Expression:
        indices = self._parse_indices(tokens, len(array.shape))
        if any(index.rational is not None and index.rational < 1 for index in indices):
            raise self.make_undeclared_error(token, token.name)  # x_0 is another variable.
        return self.build(token, call, "index", array, *indices)

    def parse_sum(self, first: Term | None = None) -> Term:
        term = first or self.parse_product()
        if (sign := self.token).text in ("∧", "∨"):
            operands = [require_expression(term)]
            while self.accept(sign.text):
                operands.append(require_expression(self.parse_product()))
            if self.token.text in ("+", "-"):
                raise self.make_error(f"'{sign.text}' needs brackets inside a sum")
            return self.build(sign, call, "min" if sign.text == "∧" else "max", *operands)
        terms = [term]
        while self.token.text == "+" and self.peek(1).text not in (")", "}", ""):
            sign = self.advance()
            if self.accept(".."):
                self.expect("+")
                term = self._build_ellipsis(sign, [*terms, self.parse_product()])
                break
            terms.append(self.parse_product())
            term = self.build(sign, apply_operator, "+", term, terms[-1])
        return super().parse_sum(term)

    def _build_ellipsis(self, token: Token, terms: list[Term]) -> Expression:
        """The sum x_1 + x_2 + ... + x_n, whose terms differ only in their indices."""
        *firsts, last = map(require_expression, terms)
        highs = {node.arguments[-1] for node in last.walk() if node.head == "index"}
        index = make_fresh_variable("i", {*last.variables, *self.scope.variables})
        if len(highs) == 1 and (high := highs.pop()).head == "variable":
            rebuilt: dict[Expression, Expression] = {}
            for node in last.walk():
                arguments = [rebuilt[argument] for argument in node.arguments]
                if node.head == "index":
                    arguments[1:] = [index if x is high else x for x in arguments[1:]]
                rebuilt[node] = node.with_arguments(*arguments)
            body, values = rebuilt[last], range(1, len(firsts) + 1)
            if [substitute(body, {index.name: number(value)}) for value in values] == firsts:
                return call("sum", body, index, 1, high)
        raise self.make_error("write this sum with \\sum", token)

    def parse_group(self, opening: Token) -> Term:
        start, is_body = self.index, opening is self.grouping_brace
        top_level = iterate_top_level(self.tokens, start)
        is_sum = any(token.text in ("+", "-") for index, token in top_level if index > start)
        previous = self.peek(-2).text if start > 1 else ""
        term = super().parse_group(opening)
        inner = self.tokens[start : self.index - 1]
        text = self.source.get_span(inner)
        if opening.text == r"\{" and not is_body:  # Printed braces also denote the fractional part.
            is_sized = opening.end - opening.start > 2
            if not (is_sum and is_sized) and all(token.text != "(" for token in inner):
                raise self.make_ambiguity_error(opening, f"({text})", f"({text} - floor({text}))")
        elif opening.text == "{" and is_sum and self.is_typeset and previous not in ("^", "_"):
            # Bare braces are not printed, so {a + b}^2 appears as a + b^2.
            is_first = previous in ("", "+", "(", "[", "{", ",") or previous[-1] in "<=>"
            if not is_first or self.token.text in ("^", "*", "/", "!") or self.is_at_factor():
                raise self.make_ambiguity_error(opening, f"({text})", text)
        return term

    def is_at_index(self) -> bool:
        return self.token.end - self.token.start == 1

    def parse_suffixes(self, term: Term) -> Term:
        token = self.token
        is_closed = self.peek(-1).text in (")", "]")
        if is_closed and token.text == "_" and isinstance(term, Expression):
            self.advance()
            subscript = self.read_group()
            if [part.text for part in subscript] == ["+"]:
                term = self.build(token, call, "max", term, 0)
            elif term.shape and subscript:
                term = self._build_entry(token, term, subscript)
            else:
                raise self.make_error("unexpected subscript", token)
        elif token.text == "'" and (isinstance(term, RowVector) or term.shape):
            self.advance()
            term = transpose(term)
        return super().parse_suffixes(term)

    def parse_power(self, caret: Token, base: Term) -> Term:
        previous, is_group = self.peek(-2), self.token.text == "{"
        tokens = self.get_bracketed() if is_group else [self.token]
        texts, end = [token.name for token in tokens], self.index + len(tokens) + 2 * is_group
        is_array = isinstance(base, RowVector) or bool(base.shape)
        if texts == ["⊤"] or (texts == ["T"] and is_array):
            if texts == ["T"] and "T" in self.scope and len(getattr(base, "shape", ())) == 2:
                raise self.make_ambiguity_error(caret, f"{base}^\\top", f"{base}^{{{{T}}}}")
            self.seek(end)
            return self.build(caret, transpose, base)
        is_before_subscript = previous.subscript and caret.start < previous.subscript[0].start
        if is_before_subscript and texts != ["2"] and isinstance(base, Expression):
            self._reject_matrix_entry(caret, base)
        if not is_group:
            return super().parse_power(caret, base)
        if texts == ["+"] and previous.text in (")", "]"):
            self.seek(end)
            return self.build(caret, call, "max", require_expression(base), 0)
        is_counter = re.fullmatch(r"\((\w+|[a-z][-+]\d)\)", "".join(texts))
        if is_counter and previous.kind == "name" and previous.text != "e":
            # An iterate or a derivative, as often as a power.
            power = f"{base}^{{{is_counter[1]}}}"
            raise self.make_ambiguity_error(caret, power, "a name with a subscript")
        self.advance()
        exponent = require_expression(self.parse_enclosed("}"))
        if previous.name == "e" and (previous.kind == "operator" or "e" not in self.scope):
            return self.build(caret, call, "exp", exponent)
        if texts[:1] == ["{"]:
            return self.build(caret, call, "^", require_expression(base), exponent)
        return self.build_power(caret, base, exponent)

    def _reject_matrix_entry(self, caret: Token, base: Expression) -> None:
        """A^{-1}_{ij} is as likely to be an entry of the inverse as the inverse of an entry."""
        if base.head == "index" and len(base.arguments) == 3:
            matrix, row, column = base.arguments
            raise self.make_ambiguity_error(caret, f"({base})^k", f"({matrix}^k)[{row}, {column}]")

    def parse_norm(self, opening: Token, operand: Expression) -> Expression:
        if not self.accept("_"):
            return self.build_norm(opening, operand, None)
        subscript = self.read_group()
        name = "".join(token.name for token in subscript)
        if len(operand.shape) == 2 and name in _NORM_NAMES:
            return Expression("norm", (operand,), _NORM_NAMES[name])
        if len(operand.shape) == 2 and name in ("op", "2->2"):
            return self.build_norm(opening, operand, None)
        if subscript and subscript[0].text == "ell" and subscript[0].subscript:
            subscript = [*subscript[0].subscript, *subscript[1:]]
        order = self.parse_subformula(subscript)
        if (len(operand.shape), len(order.shape)) == (1, 2):
            image = self.build(opening, apply_operator, "*", order, operand)
            return call("sqrt", self.build(opening, call, "dot", operand, image))
        if subscript[0].text == "{":
            return self.build(opening, call, "norm", operand, order)
        return self.build_norm(opening, operand, order)

    def parse_distribution(self) -> Expression:
        token = self.token
        if token.text == "chi" and [self.peek(i).text for i in range(1, 5)] == list("^{2}"):
            self.seek(self.index + 5)
            head = "ChiSquared"
        elif token.text == "t":
            self.advance()
            head = "StudentT"
        else:
            return super().parse_distribution()
        if token.subscript:
            return self.build(token, call, head, self.parse_subformula(token.subscript))
        return self.build(token, call, head, *self.parse_arguments())
