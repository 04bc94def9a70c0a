"""Read the nodes of a certificate. Each value must have the type that its rule declares."""

import functools
import re
import types
import typing
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Literal

from flint import fmpq

from ratecheck.certificates._rules import get_parameter_types, load_rule
from ratecheck.certificates._steps import Fact, Lemma, Step
from ratecheck.certificates.lemmas import LEMMA_RULES, check_lemma
from ratecheck.certificates.terms import (
    ARGUMENT_COUNTS,
    MAX_DEGREE,
    Atom,
    Field,
    Monomial,
    NotApplicableError,
    Term,
)
from ratecheck.expressions import Expression

type _Converter = Callable[[Any, list[Any]], Any]
"""Converts a JSON value to an annotated type, given the earlier nodes."""

_RATIONAL = re.compile(r"-?[0-9]{1,30000}(/[1-9][0-9]{0,30000})?")
_ORDERED_KINDS = ("exp", "sin", "cos", "root", "polygamma")
_NODE_TYPES = {x.__name__.lower(): x for x in (Expression, Atom, Term, Fact, Lemma, Step)}


class _Decoder:
    """A node refers only to earlier ones, so a proof has no cycle. A lemma is checked when read."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.nodes: list[Any] = []

    def read_node(self, node: Sequence[Any]) -> None:
        kind, *fields = node
        self.field.budget.spend(1)
        read, converters = _get_reader(kind)
        pairs = zip(converters, fields, strict=True)
        self.nodes.append(read(self, *[convert(value, self.nodes) for convert, value in pairs]))

    def _decode_arguments(self, rule: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
        annotations = get_parameter_types(rule)
        return {
            name: _compile_converter(annotations[name])(value, self.nodes)
            for name, value in given.items()
        }

    def _read_expression(self, head: str, arguments: list[Expression], name: str) -> Expression:
        # Evaluation names its own variables so, and a binder with such a name would capture them.
        if name.startswith("$"):
            raise NotApplicableError(f"the name {name:.40} is reserved")
        return Expression(head, tuple(arguments), name)

    def _read_atom(self, kind: str, arguments: list[Term], order: int, name: str) -> Atom:
        is_valid = ARGUMENT_COUNTS[kind] == len(arguments) and bool(name) != bool(arguments)
        is_valid &= kind != "constant" or name in ("pi", "EulerGamma")
        if not (is_valid and (order == 1 or kind in _ORDERED_KINDS)):
            raise NotApplicableError(f"invalid atom of kind {kind}")
        return self.field.make_atom(kind, *arguments, order=order, name=name)

    def _read_term(self, parts: list[Any]) -> Term:
        """A numerator, and a denominator unless that is 1."""
        first, *others = (self.field.make_polynomial(map(self._read_monomial, p)) for p in parts)
        return first / others[0] if others else first

    def _read_monomial(self, monomial: Any) -> Monomial:
        """A rational number as text, and a list of the index of an atom with its power."""
        number, factors = monomial
        is_valid = type(factors) is list and _RATIONAL.fullmatch(number)
        if not (is_valid and all(type(k) is int and 0 < k <= MAX_DEGREE for _, k in factors)):
            raise NotApplicableError("invalid monomial")
        return fmpq(number), [(_get_node(Atom, index, self.nodes), k) for index, k in factors]

    def _read_fact(self, term: Term, relation: Literal[">", ">=", "==", "!=", "integer"]) -> Fact:
        return Fact(term, relation)

    def _read_lemma(
        self,
        context: list[Fact],
        fact: Fact,
        rule: str,
        given: dict[str, Any],
        premises: list[Lemma],
    ) -> Lemma:
        arguments = self._decode_arguments(LEMMA_RULES[rule], given)
        lemma = Lemma(tuple(context), fact, rule, arguments, tuple(premises))
        check_lemma(lemma)
        return lemma

    def _read_step(self, rule: str, given: dict[str, Any], premises: list[Step]) -> Step:
        return Step(rule, self._decode_arguments(load_rule(rule), given), tuple(premises))


@functools.cache
def _get_reader(kind: str) -> tuple[Callable[..., Any], list[_Converter]]:
    """The method that reads this kind of node, and a converter for each of its fields."""
    _require_type(kind in _NODE_TYPES, "a kind of node")
    read = getattr(_Decoder, f"_read_{kind}")
    return read, list(map(_compile_converter, get_parameter_types(read).values()))


@functools.cache
def _compile_converter(annotation: Any) -> _Converter:
    if isinstance(annotation, typing.TypeAliasType):
        return _compile_converter(annotation.__value__)
    origin, parameters = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation in _NODE_TYPES.values():
        return functools.partial(_get_node, annotation)

    def convert_simple(value: Any, nodes: list[Any]) -> Any:
        if origin is Literal:
            _require_type(type(value) is type(parameters[0]) and value in parameters, parameters)
        elif type(value) is not annotation:
            _require_type(annotation is Any, annotation)
        return value

    if origin in (None, Literal):
        return convert_simple
    return functools.partial(_convert_generic, origin, list(map(_compile_converter, parameters)))


def _get_node(node_type: type, index: Any, nodes: list[Any]) -> Any:
    if type(index) is int and 0 <= index < len(nodes) and isinstance(nodes[index], node_type):
        return nodes[index]
    raise TypeError(f"expected {node_type.__name__}")


def _convert_generic(origin: Any, parts: list[Any], value: Any, nodes: list[Any]) -> Any:
    if origin is types.UnionType:
        for convert in parts[:-1]:
            with suppress(TypeError):
                return convert(value, nodes)
        return parts[-1](value, nodes)
    if type(value) is list and origin is list:
        return [parts[0](item, nodes) for item in value]
    if type(value) is list and origin is tuple:
        return tuple([convert(item, nodes) for convert, item in zip(parts, value, strict=True)])
    _require_type(origin is dict and type(value) is dict, origin)
    return {parts[0](key, nodes): parts[1](item, nodes) for key, item in value.items()}


def _require_type(condition: bool, expected: Any) -> None:
    if not condition:
        raise TypeError(f"expected {getattr(expected, '__name__', expected)}")


def decode_proof(certificate: Any, field: Field) -> Step:
    """The root step, which is the last node. Its lemmas are checked, and its steps are not yet."""
    decoder = _Decoder(field)
    for node in certificate["nodes"]:
        decoder.read_node(node)
    root = decoder.nodes[-1]
    if not isinstance(root, Step):
        raise NotApplicableError("its last node must be the root step")
    return root
