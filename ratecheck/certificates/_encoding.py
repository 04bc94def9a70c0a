"""Write a proof as a JSON document. It is not trusted; docs/certificates.md has the format."""

from collections.abc import Callable, Mapping
from typing import Any

from ratecheck.certificates._steps import Fact, Lemma, Step
from ratecheck.certificates.terms import Atom, Term
from ratecheck.expressions import Expression, Problem

type Certificate = dict[str, Any]

SCHEMA = 1


def encode_proof(problem: Problem, proof: Step, verdict: str = "proved") -> Certificate:
    """The certificate that the statement is proved or refuted."""
    encoder = _Encoder()
    encoder.encode(proof)
    return {"schema": SCHEMA, "verdict": verdict, **encode_claim(problem), "nodes": encoder.nodes}


def encode_claim(problem: Problem) -> Certificate:
    """The entries of a certificate that state its claim."""
    header: Certificate = {"statement": str(problem.statement), "domain": str(problem.domain)}
    header |= {"as": str(problem.approach)} if problem.approach else {}
    header |= {"exists": str(problem.constants)} if problem.constants.declarations else {}
    header |= {"assuming": list(map(str, problem.premises))} if problem.premises else {}
    return header


def encode_witness(problem: Problem, witness: Mapping[str, str]) -> Certificate:
    """The certificate that the statement is false at the witness."""
    return encode_proof(problem, Step("witness", {"witness": dict(witness)}), "refuted")


class _Encoder:
    """Each distinct object becomes one node, after the nodes that it refers to by index."""

    def __init__(self) -> None:
        self.nodes: list[list[Any]] = []
        self._indices: dict[Any, int] = {}

    def encode(self, value: Any) -> Any:
        node_type = Term if isinstance(value, Term) else type(value)
        if (describe := _DESCRIPTIONS.get(node_type)) is not None:
            if value not in self._indices:
                node = [node_type.__name__.lower(), *map(self.encode, describe(value))]
                self._indices[value] = len(self.nodes)
                self.nodes.append(node)
            return self._indices[value]
        if isinstance(value, Mapping) and value.get("schema") != SCHEMA:  # Else it is embedded.
            return {key: self.encode(item) for key, item in value.items()}
        return [self.encode(item) for item in value] if isinstance(value, list | tuple) else value


def _describe_term(term: Term) -> list[Any]:
    parts = [term] if term.is_polynomial else [term.numerator, term.denominator]
    return [[[(str(number), powers) for number, powers in part.monomials] for part in parts]]


_DESCRIPTIONS: dict[type, Callable[[Any], list[Any]]] = {
    Expression: lambda x: [x.head, x.arguments, x.name],
    Atom: lambda x: [x.kind, x.arguments, x.order, x.name],
    Term: _describe_term,
    Fact: list,
    Lemma: lambda x: [x.context, x.fact, x.rule, x.arguments, x.premises],
    Step: lambda x: [x.rule, x.arguments, x.premises],
}
