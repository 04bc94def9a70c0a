"""Print a tree as LaTeX that parses back to the same tree."""

import re
from collections.abc import Iterable, Mapping

from ratecheck.expressions._functions import get_function
from ratecheck.expressions._heads import BINDERS, ORDERS
from ratecheck.expressions._tree import EULER_NUMBER, INFINITY, MINUS_INFINITY, Expression

_GREEK_NAMES = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa
lambda mu nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell
Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
GREEK_LETTERS = dict(
    zip(_GREEK_NAMES.split(), "αβγδεεζηθϑικλμνξπϖρϱσςτυϕφχψωℓΓΔΘΛΞΠΣΥΦΨΩ", strict=True)
)
"""The character for each command that prints a letter."""

_NAME = re.compile(r"([A-Za-z]+)(?:_(hat|tilde|bar))?(?:_([0-9]+|[A-Za-z]))?")
_INFIX = {
    "or": (-2, r"\lor"), "and": (-1, r"\land"), "==": (0, "="), "!=": (0, r"\ne"), "<": (0, "<"),
    "<=": (0, r"\le"), ">": (0, ">"), ">=": (0, r"\ge"), "~": (0, r"\sim"), "->": (0, r"\to"),
    "+": (2, "+"), "-": (2, "-"),
}  # fmt: skip
_LOEWNER = {"<": r"\prec", "<=": r"\preceq", ">": r"\succ", ">=": r"\succeq"}
_BINDER, _PRODUCT, _POWER, _ATOM = 1, 3, 4, 5
_FENCES = {
    "abs": r"\left\lvert {0} \right\rvert",
    "floor": r"\left\lfloor {0} \right\rfloor",
    "ceil": r"\left\lceil {0} \right\rceil",
    "sqrt": r"\sqrt{{{0}}}",
    "binomial": r"\binom{{{0}}}{{{1}}}",
    "dot": r"\left\langle {0}, {1} \right\rangle",
    "P": r"\mathbb{{P}}\left[{0}\right]",
}
_NORM_SUBSCRIPTS = {"": "", "oo": r"_{\infty}", "fro": r"_{\mathrm{F}}", "nuclear": "_{*}"}


def format_latex(expression: Expression, aliases: Mapping[Expression, str] | None = None) -> str:
    """The tree as LaTeX. A subtree in `aliases` is printed as that name."""
    return _Printer(expression, aliases or {}).format(expression)


class _Printer:
    def __init__(self, root: Expression, aliases: Mapping[Expression, str]) -> None:
        self.aliases = aliases
        self.names = {node.name for node in root.walk() if node.head in ("variable", "random")}

    def format(self, node: Expression, context: int = -2) -> str:
        """The node, in parentheses if its precedence is below `context`."""
        precedence, text = self._format_node(node)
        return rf"\left({text}\right)" if precedence < context else text

    def _format_list(self, nodes: Iterable[Expression]) -> str:
        return ", ".join(map(self.format, nodes))

    def _format_name(self, name: str) -> str:
        match = _NAME.fullmatch(name)
        if not match or not (len(match[1]) == 1 or match[1] in GREEK_LETTERS):
            return r"\mathit{" + name.replace("_", r"\_") + "}"
        letter, accent, subscript = match.groups()
        if subscript in self.names:  # It would be taken for an index.
            return r"\mathit{" + name.replace("_", r"\_") + "}"
        text = letter if len(letter) == 1 else f"\\{letter}"
        text = rf"\{accent}{{{text}}}" if accent else text
        return f"{text}_{{{subscript}}}" if subscript else text

    def _format_node(self, node: Expression) -> tuple[int, str]:
        head, arguments = node.head, node.arguments
        if node in self.aliases or head in ("variable", "random", "constant"):
            return _ATOM, self._format_name(self.aliases.get(node, node.name))
        if head in ("number", "infinity"):
            return _ATOM, self._format_number(node.name) if node.name else r"\infty"
        if head in _INFIX:
            return _INFIX[head][0], self._format_infix(node)
        if head in BINDERS and (text := self._format_binder(node)):
            return _BINDER, text
        match head, arguments:
            case "negate", [operand]:
                return _PRODUCT, "-" + self.format(operand, _POWER)
            case "*", [left, right]:
                first, second = self.format(left, _PRODUCT), self.format(right, _POWER)
                is_letter = right.head == "variable" and second[0] != "e"
                return _PRODUCT, first + (r"\," if is_letter else r" \cdot ") + second
            case "/", [left, right]:
                numerator = self.format(left)
                # A fraction that starts with d over d is a derivative.
                numerator = rf"\left({numerator}\right)" if numerator[0] == "d" else numerator
                return _POWER, rf"\frac{{{numerator}}}{{{self.format(right)}}}"
            case "^", [base, exponent]:
                return _POWER, self._format_power(base, exponent)
        return self._format_application(node)

    def _format_number(self, literal: str) -> str:
        # LaTeX has no exponent notation.
        return rf"\mathtt{{{literal}}}" if "e" in literal.lower() else literal

    def _format_infix(self, node: Expression) -> str:
        precedence, sign = _INFIX[node.head]
        first, *rest = node.arguments
        sign = _LOEWNER.get(node.head, sign) if first.shape else sign
        text = self.format(first, precedence + (precedence < 0))
        for previous, part in zip(node.arguments, rest, strict=False):
            is_chain = node.head == "and" and all(
                _INFIX.get(x.head, (1,))[0] == 0 for x in (previous, part)
            )
            if is_chain and previous.arguments[1] is part.arguments[0]:
                text += self.format(part).removeprefix(self.format(part.arguments[0]))
            else:
                text += f" {sign} {self.format(part, precedence + 1)}"
        return text

    def _format_power(self, base: Expression, exponent: Expression) -> str:
        text = self.format(exponent)
        # Double braces mark a true power, where A^{-1} is an inverse and A^{T} a transpose.
        if base.shape and (exponent.rational == -1 or text == "T"):
            text = f"{{{text}}}"
        is_bare = base is not EULER_NUMBER and (
            not base.arguments or base.head in ("variable", "random", "index", "abs", "norm")
        )
        return f"{self.format(base, _ATOM + (not is_bare))}^{{{text}}}"

    def _format_binder(self, node: Expression) -> str:
        """The binder in printed notation, or "" if only a call can denote it."""
        body, bound, *outer = node.arguments
        name, low, high = self.format(bound), self.format(outer[0]), self.format(outer[-1])
        operand = self.format(body, _POWER)
        match node.head:
            case "sum" | "product":
                command = r"\sum" if node.head == "sum" else r"\prod"
                return f"{command}_{{{name}={low}}}^{{{high}}} {operand}"
            case "integral" if "d" not in self.names:
                return (
                    rf"\int_{{{low}}}^{{{high}}} {self.format(body, _PRODUCT)}\,\mathrm{{d}}{name}"
                )
            case "limit":
                point = self.format(outer[0], _ATOM) + f"^{{{node.name}}}" if node.name else low
                return rf"\lim_{{{name} \to {point}}} {operand}"
            case "diff" if outer[1] is bound and bound.name in body.variables:
                power = "" if low == "1" else f"^{{{low}}}"
                if not power or outer[0].head == "number":
                    return rf"\frac{{\partial{power}}}{{\partial {name}{power}}} {operand}"
            case "sup" | "inf" if _is_plain_interval(node):
                left = "(" if outer[0] is MINUS_INFINITY else "["
                right = ")" if outer[1] is INFINITY else "]"
                return rf"\{node.head}_{{{name} \in {left}{low}, {high}{right}}} {operand}"
        return ""

    def _format_application(self, node: Expression) -> tuple[int, str]:
        head, arguments = node.head, node.arguments
        if head in _FENCES:
            return _ATOM, _FENCES[head].format(*map(self.format, arguments))
        match head, arguments:
            case "factorial", [operand]:
                return _POWER, self.format(operand, _ATOM + bool(operand.arguments)) + "!"
            case "transpose" | "inv", [operand]:
                base = self.format(operand, _ATOM + (operand.head not in ("variable", "random")))
                return _POWER, base + (r"^{\top}" if head == "transpose" else "^{-1}")
            case "index", [array, *indices]:
                is_bare = array.head in ("variable", "random") and "_" not in array.name
                is_bare &= not any(name.startswith(f"{array.name}_") for name in self.names)
                base = self.format(array, _ATOM + (not is_bare))
                return _ATOM, f"{base}_{{{self._format_list(indices)}}}"
            case "norm", [operand, *orders]:
                subscript = f"_{{{{{self.format(orders[0])}}}}}" if orders else ""
                text = rf"\left\lVert {self.format(operand)} \right\rVert"
                return _ATOM, text + (subscript or _NORM_SUBSCRIPTS[node.name])
        side = node.name if head == "limit" else ""
        opening, closing = "[]" if head in ("E", "Var", "Cov") else "()"
        operands = rf"\left{opening}{self._format_list(arguments)}{side}\right{closing}"
        return _ATOM, self._format_head(node) + operands

    def _format_head(self, node: Expression) -> str:
        head, function = node.head, get_function(node)
        if head == "apply":
            return self._format_name(node.name)
        if head == "E":
            return r"\mathbb{E}"
        text = function.latex if function else self._format_name(head) if head in ORDERS else ""
        if text and text.lstrip("\\") not in self.names:
            return text
        return r"\operatorname{" + head.replace("_", r"\_") + "}"


def _is_plain_interval(extremum: Expression) -> bool:
    """Whether a subscript with its range would be taken for a real interval."""
    body, bound, low, high = extremum.arguments
    is_indexed = any(node.head == "index" for node in body.walk())
    is_count = bound.name in tuple("ijklmnN") or low.rational == 1 or is_indexed
    is_finite = all(
        endpoint is limit or not (endpoint.is_asymptotic or INFINITY in endpoint.walk())
        for endpoint, limit in ((low, MINUS_INFINITY), (high, INFINITY))
    )
    return is_finite and not is_count and not (low.random_variables or high.random_variables)
