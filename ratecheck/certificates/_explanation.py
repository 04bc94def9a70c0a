"""A checked proof as readable lines. Nothing here is trusted."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ratecheck.certificates._steps import Lemma, Step
from ratecheck.certificates.terms import NotApplicableError, Term, differentiate_term, format_term
from ratecheck.errors import InputError
from ratecheck.expressions import Expression, substitute
from ratecheck.runtime.budget import BudgetExceededError


def format_proof(root: Step, goals: Mapping[Step, Any], max_lines: int) -> list[str]:
    """The steps that are worth reading, each indented under the one that it serves."""
    lines, is_complete = [], False
    # A valid proof may be too deep to print, or have terms that are too large to factor.
    with suppress(RecursionError, BudgetExceededError, NotApplicableError, InputError):
        for line in itertools.islice(_Printer(goals).format_step(root, 0), max_lines + 1):
            lines.append(line)
        is_complete = len(lines) <= max_lines
    if not is_complete:
        lines[max_lines:] = ["... the certificate has the remaining steps"]
    return [line.replace("#", "j") for line in lines]


class _Printer:
    def __init__(self, goals: Mapping[Step, Any]) -> None:
        self._goals = goals
        self._visited: set[Step | Lemma] = set()

    def format_step(self, step: Step, depth: int) -> Iterator[str]:
        if step in self._visited:
            return
        self._visited.add(step)
        goal, premises = self._goals[step], step.premises
        if step.rule == "algebra":
            lines = list(itertools.islice(self._format_lemma(step.arguments["lemma"], depth), 100))
            yield from lines or [
                "  " * depth + _format_evident(goal.conclusion, step.arguments["lemma"])
            ]
            return
        if step.rule == "define":
            premises = premises[-1:]
        describe = _STEP_REASONS.get(step.rule)
        if step.rule == "theorem":
            instance = self._goals[premises[-1]].hypotheses[len(goal.hypotheses) :]
            yield f"{'  ' * depth}{step.arguments['name']}: {', '.join(map(str, instance)):.200}"
        elif describe and step.arguments.get("values") != {}:
            yield f"{'  ' * depth}{describe(goal, **step.arguments):.200}"
        for premise in premises:
            is_side_condition = (
                step.rule in ("theorem", "constants") and premise is not premises[-1]
            )
            if not (is_side_condition and self._is_routine(premise)):
                yield from self.format_step(premise, depth + is_side_condition)

    def _is_routine(self, step: Step) -> bool:
        conclusion: Expression = self._goals[step].conclusion
        return conclusion.size <= 7 or len(set(conclusion.arguments)) == 1

    def _format_lemma(self, lemma: Lemma, depth: int) -> Iterator[str]:
        term = lemma.fact.term
        is_plain = term.size <= 3 and all(atom.kind == "variable" for atom in term.atoms)
        if lemma in self._visited or (is_plain and term.variables and lemma.rule == "combine"):
            return
        self._visited.add(lemma)
        if lemma.rule in ("split", "split_integer"):
            yield from self._format_cases(lemma, depth)
            return
        describe = _LEMMA_REASONS.get(lemma.rule)
        is_scaling = lemma.rule == "combine" and len(lemma.arguments["summands"]) == 1
        if describe and not (is_plain or is_scaling):
            yield f"{'  ' * depth}{lemma.fact}: {describe(term, **lemma.arguments)}"
            depth += 1
        arguments = [lemma.arguments.get("lemma"), *lemma.arguments.get("lemmas", [])[-1:]]
        for part in filter(None, arguments) if any(arguments) else reversed(lemma.premises):
            yield from self._format_lemma(part, depth)

    def _format_cases(self, lemma: Lemma, depth: int) -> Iterator[str]:
        term, cases = format_term(lemma.arguments["term"], max_length=50), lemma.arguments["cases"]
        labels = [f"{term} {relation} 0" for relation in ("<", "=", ">")]
        if (first := lemma.arguments.get("first")) is not None:
            points = [f"{term} = {first + k}" for k in range(len(cases) - 2)]
            labels = [f"{term} < {first}", *points, f"{term} >= {first + len(points)}"]
        feasible = [(x, case) for x, case in zip(labels, cases, strict=True) if _is_feasible(case)]
        for label, case in feasible:
            lines = self._format_lemma(case, depth + (len(feasible) > 1))
            for line in itertools.islice(lines, 1):
                yield from [f"{'  ' * depth}where {label}:"] * (len(feasible) > 1)
                yield line
            yield from lines


def _is_feasible(case: Lemma | None) -> bool:
    return case is not None and not (case.fact.term.is_zero and case.fact.relation == ">")


def _format_evident(conclusion: Expression, lemma: Lemma) -> str:
    while isinstance(inner := lemma.arguments.get("lemma"), Lemma):
        lemma = inner
    if lemma.fact.term.is_zero and lemma.fact.relation != ">":
        return f"{conclusion!s:.100}: the difference of the sides reduces to 0 by exact algebra"
    return f"{conclusion!s:.100}: {lemma.fact}, by the signs of its factors and terms"


def _describe_monotone(term: Term, name: str, side: int, **_: Any) -> str:
    endpoint = "lower" if side < 0 else "upper"
    slope = format_term(differentiate_term(term, name))
    return f"from its limit at the {endpoint} endpoint of {name}, as its derivative is {slope}"


def _format_values(values: list[tuple[Term, Term]]) -> str:
    return ", ".join(f"{format_term(name)} = {format_term(value)}" for name, value in values)


def _describe_series(case: Any, length: int, premise: int | None = None, **_: Any) -> str:
    relation = case.relation if premise is None else case.premises[premise]
    outcome = "holds" if case.expected and premise is None else "fails"
    return f"{relation!s:.120} {outcome}, by series of length {length}"


def _count_boxes(cuts: list[Any]) -> str:
    count = cuts.count(None)
    return f"enclosures on {count} boxes" if count > 1 else "an enclosure"


_LEMMA_REASONS: dict[str, Callable[..., str]] = {
    "combine": lambda _, summands, divisor: f"a sum of {len(summands)} products of known sign",
    "compare": lambda _, function, **__: (
        f"compare the {function if isinstance(function, str) else 'power'}s of both sides"
    ),
    "instantiate": lambda _, values, lemma: f"put {_format_values(values)}",
    "roots": lambda _, **__: "it has no root in the range",
    "monotone": _describe_monotone,
    "constant": lambda _, name, point: f"it is constant in {name}; take {format_term(point)}",
    "unimodal": lambda _, name, **__: (
        f"it is unimodal in {name}, and nonnegative at both endpoints"
    ),
    "descend": lambda _, name, step, length: f"it decreases to its limit as {name} grows by {step}",
    "ascend": lambda _, name, step, lemma: f"it increases as {name} grows by {step}",
    "theorem": lambda _, name, values: f"by the theorem '{name}'",
    "stirling": lambda _, **__: "by Stirling's series",
    "enclose": lambda _, cuts: f"by {_count_boxes(cuts)}",
}

_STEP_REASONS: dict[str, Callable[..., str]] = {
    "constants": lambda _, values: "take " + ", ".join(f"{k} = {v}" for k, v in values.items()),
    "parameters": lambda _, values, index: (
        "take " + (", ".join(f"{k} = {v}" for k, v in values.items()) or f"relation {index + 1}")
    ),
    "path": lambda _, name, values, **__: ", ".join(
        [f"let {name} -> oo", *(f"{k} = {v}" for k, v in values.items())]
    ),
    "signs": lambda _, term, lemmas: f"by cases on the sign of {format_term(term)}",
    "sandwich": lambda _, node, low, high, conditions: f"eventually {low} <= {node} <= {high}",
    "series": _describe_series,
    "cases": lambda _, condition: f"by cases on {condition}",
    "linearity": lambda _, node, **__: f"expand {node} by linearity",
    "conditioning": lambda _, node, given, **__: f"condition {node} on {given}",
    "independence": lambda _, node: f"factor {node} by independence",
    "distribution": lambda _, node, old, new: f"{old} has the distribution of {new}",
    "normal form": lambda goal, **_: f"{goal.conclusion!s:.140}: by expanding the matrix products",
    "extremal vector": lambda _, node: f"take a unit vector that attains {node}",
    "spectrum": lambda _, base, node: f"write {node} with the eigenvalues of {base}",
    "induction": lambda _, name, start: f"by induction on {name}, from {start}",
    "generalize": lambda _, conclusion, values, **__: f"first, {substitute(conclusion, values)}",
    "evaluate": lambda goal: f"{goal.conclusion!s:.100}: by enclosures of both sides",
    "derivative": lambda _, node: f"{node!s:.100}: by the rules of differentiation",
    "antiderivative": lambda _, node, antiderivative, **__: (
        f"{node!s:.80}: by the antiderivative {antiderivative}"
    ),
    "convergence": lambda _, node, **__: f"{node!s:.100} converges, by comparison with powers",
    "substitution": lambda _, node, mapping, **__: f"{node!s:.100}: substitute for {mapping}",
    "approach": lambda _, node, **__: f"{node!s:.100}: the bound is approached at an endpoint",
    "enclose": lambda goal, cuts: f"{goal.conclusion!s:.100}: by {_count_boxes(cuts)}",
}
"""A rule that is not listed here prints nothing of its own."""
