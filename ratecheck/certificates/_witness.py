"""Check a witness: an exact point of the domain at which the statement is defined and false."""

import functools
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from flint import arb, fmpq, fmpq_mat

from ratecheck.certificates._steps import InvalidCertificateError
from ratecheck.errors import InputError
from ratecheck.evaluation import (
    UndefinedError,
    compute_sign,
    decide,
    evaluate,
    to_fraction,
    use_precision,
)
from ratecheck.expressions import Expression, Problem, get_conjuncts, number, substitute
from ratecheck.parsing import parse_expression
from ratecheck.runtime.budget import Budget
lazy from ratecheck.certificates import terms

_MAX_TEXT_LENGTH = 4_000_000
_FRACTION = re.compile(r"-?[0-9]{1,10000}(/[1-9][0-9]{0,9999})?")
_ROW = re.compile(r"\[([^][]*)\]")
# These functions take minutes at the highest precision, and no budget can interrupt Arb.
_SLOW_HEADS = frozenset(
    {"gamma", "loggamma", "factorial", "binomial", "polygamma", "digamma", "trigamma", "zeta"}
    | {"erf", "erfc", "Phi", "Ei", "integral", "sup", "inf", "E", "Var", "Cov", "P", "KL", "TV"}
)


def check_witness(
    problem: Problem, witness: Mapping[str, str], budget: Budget | None = None
) -> Expression:
    """The relation that is false at `witness`. Raises InvalidCertificateError if there is none.

    `witness` gives each variable that is not random a constant formula, such as "63/50" or "pi/2".
    A vector or a matrix is a nested list of rationals, such as "[[1, 0], [0, 1/2]]".
    """
    if problem.approach or problem.constants.declarations or problem.statement.is_asymptotic:
        raise InvalidCertificateError("a single point refutes only a pointwise statement")
    budget = budget or Budget()
    variables = {x.name: x for x in problem.domain.variables.values() if x.head == "variable"}
    if witness.keys() != variables.keys() or not problem.statement.variables <= variables.keys():
        raise InvalidCertificateError(f"the witness must have the variables {sorted(variables)}")
    try:
        point = {x: _parse_value(witness[x], len(variables[x].shape), budget) for x in variables}
        for hypothesis in problem.domain.hypotheses:
            if not decide_exactly(hypothesis, point, budget):
                raise InvalidCertificateError(f"the witness must satisfy {hypothesis!s:.200}")
        for array in (x for x in variables.values() if x.shape):
            evaluate(array, point, budget)  # This checks its shape.
        for relation in get_conjuncts(problem.statement):
            with suppress(UndefinedError):
                if decide_exactly(relation, point, budget) is False:
                    return relation
    except InputError as error:
        raise InvalidCertificateError(f"invalid witness: {error}") from error
    raise InvalidCertificateError("no relation of the statement is certainly false at the witness")


def _parse_value(text: object, rank: int, budget: Budget) -> fmpq | fmpq_mat | Expression:
    if not isinstance(text, str) or len(text) > _MAX_TEXT_LENGTH:
        raise InputError(f"a value must be text of at most {_MAX_TEXT_LENGTH} characters")
    if not rank:
        return _parse_scalar(text.strip(), budget)
    rows: Any = [
        [_parse_scalar(x.strip(), budget) for x in r.split(",")] for r in _ROW.findall(text)
    ]
    skeleton = "r" if rank == 1 else f"[{','.join('r' * len(rows))}]"
    is_valid = "".join(_ROW.sub("r", text).split()) == skeleton and len(set(map(len, rows))) == 1
    if not (is_valid and all(isinstance(x, fmpq) for row in rows for x in row)):
        raise InputError(f"{text:.60} is not a {'vector' if rank == 1 else 'matrix'} of rationals")
    return fmpq_mat(rows).transpose() if rank == 1 else fmpq_mat(rows)


def _parse_scalar(text: str, budget: Budget) -> fmpq | Expression:
    if _FRACTION.fullmatch(text):
        return fmpq(text)
    constant = parse_expression(text)
    if constant.is_scalar and not constant.is_asymptotic:
        with use_precision(512):
            value = evaluate(constant, {}, budget)
        if isinstance(value, fmpq) or value.is_finite():
            return value if isinstance(value, fmpq) else constant
    raise InputError(f"{text:.60} is not a real number")


def decide_exactly(
    proposition: Expression, point: Mapping[str, Any], budget: Budget, *, max_bits: int = 65_536
) -> bool | None:
    """As `evaluation.decide`, with algebra where balls cannot show that two numbers are equal.

    A value of `point` may also be a constant expression that is defined.
    """
    constants = {name: x for name, x in point.items() if isinstance(x, Expression)}
    numbers = {name: x for name, x in point.items() if name not in constants}
    proposition = substitute(proposition, constants)
    if (result := decide(proposition, numbers, budget, max_bits=128)) is not None:
        return result
    proposition = simplify_at_point(proposition, numbers, budget)
    is_slow = any(node.head in _SLOW_HEADS for node in proposition.walk())
    return decide(
        proposition, numbers, budget, max_bits=min(max_bits, 4096) if is_slow else max_bits
    )


def simplify_at_point(
    expression: Expression, point: Mapping[str, Any], budget: Budget
) -> Expression:
    """An equal tree at a rational `point`, with the subtrees that are exactly integers as literals.

    A subtree is replaced only if a finite ball certifies that it is defined.
    """

    @functools.cache
    def simplify_node(node: Expression) -> Expression:
        if node.rational is not None or node.head == "infinity":
            return node
        if node.sort == "value":
            if not node.is_scalar:
                return node
            is_elementary = terms.is_elementary(node)
            node = (
                node.with_arguments(*map(simplify_node, node.arguments)) if is_elementary else node
            )
            return _simplify_value(node, point, budget)
        if node.head in ("and", "or"):  # A later operand may be undefined, and yet not matter.
            return node.with_arguments(*map(visit_operand, node.arguments))
        sides = [simplify_node(side) for side in node.arguments]
        if len(sides) == 2 and sides[0].is_scalar:
            sides = [_simplify_value(sides[0] - sides[1], point, budget), number(0)]
        return node.with_arguments(*sides)

    def visit_operand(operand: Expression) -> Expression:
        with suppress(UndefinedError):
            return simplify_node(operand)
        return operand

    return simplify_node(expression)


def _simplify_value(node: Expression, point: Mapping[str, Any], budget: Budget) -> Expression:
    def get_constant_sign(term: terms.Term, _: bool) -> int:
        if term.variables:
            return 0
        return compute_sign(terms.build_expression(term), {}, budget, max_bits=512) or 0

    with use_precision(256):
        value = evaluate(node, point, budget)
        if isinstance(value, fmpq):
            return number(to_fraction(value)) if value.height_bits() < 30_000 else node
        # Arb's own `unique_fmpz` aborts the process on a ball with a huge negative exponent.
        integer = round(float(value)) if isinstance(value, arb) and abs(value) < 2**53 else None
        if integer is None or not value.contains(integer):
            return node
        normalizer = terms.Normalizer(terms.Field(budget), get_constant_sign, lambda _: False)
        with suppress(terms.NotApplicableError):
            if terms.translate(node - integer, normalizer).is_zero:
                return number(integer)
    return node
