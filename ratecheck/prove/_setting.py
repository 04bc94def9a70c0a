"""Hypotheses and notation that several claims share, and proofs in several checked steps."""

import functools
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any

from ratecheck.claims import Result, Run, Verdict, all_of, current_run, join_certificates
from ratecheck.errors import InputError
from ratecheck.expressions import (
    CONSTANTS,
    INFINITY,
    MINUS_INFINITY,
    Declaration,
    Domain,
    Expression,
    Problem,
    get_conjuncts,
    variable,
)
from ratecheck.prove._check import Procedure, check_problem
from ratecheck.prove.sources import convert_source
lazy from ratecheck.parsing import parse_domain, parse_expression, parse_problem, parse_statement
lazy from ratecheck.prove._chains import ProvedStep, certify_chain
lazy from ratecheck.prove.pointwise import decide_step

_NAME = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True)
class Step:
    """A statement, and the premises from which it follows whatever the `free` names stand for."""

    statement: str
    premises: Sequence[Step] = ()
    free: Sequence[str] = ()


def follows(statement: str, *premises: str | Step, free: str = "") -> Step:
    """A step for `Setting.check`, which checks the premises and then that they imply the statement.

    The defined names in `free`, such as "L B", become variables of which only the premises are
    known. A premise `name == formula` is substituted. Steps speak of each point, never of limits.
    """
    steps = [premise if isinstance(premise, Step) else Step(premise) for premise in premises]
    return Step(statement, steps, free.replace(",", " ").split())


@dataclass(frozen=True, eq=False)
class Setting:
    """Hypotheses on some variables, and names for formulas in them, as a paper sets them up.

    `given` is written like the domain of `check`; a variable that it omits is any real number.
    `define` maps names to text, SymPy expressions, or functions that give one when first needed.
    """

    given: str | Sequence[str] = ()
    define: Mapping[str, Any] = field(default_factory=dict)

    def where(self, /, *given: str, **define: Any) -> Setting:
        """This setting with more hypotheses or names."""
        return Setting([*self._hypotheses, *given], {**self.define, **define})

    def check(self, *statements: str | Step, exists: str | Sequence[str] = ()) -> Result:
        """Check that each statement, or chain of steps, holds wherever the hypotheses do.

        A plain statement can be refuted, and may have the unspecified constants of `exists`. A
        step that fails leaves its chain inconclusive.
        """
        chains = [statement for statement in statements if isinstance(statement, Step)]
        # No step sees all the hypotheses, so none of them would notice a contradiction.
        if chains and _check_cached(self.parse("0 < 1")).verdict != Verdict.PROVED:
            return Result(Verdict.INCONCLUSIVE, "no point was found that meets the hypotheses")
        results: dict[str, Result] = {}
        conclusions = []
        for chain in chains:
            conclusions.append(self._check_chain(chain, results))
            if not conclusions[-1]:
                break
        for text in (statement for statement in statements if not isinstance(statement, Step)):
            conclusions.append(result := _check_cached(self.parse(text, exists=exists)))
            results |= {text: result} if not result or text not in results else {}
        combined = next(iter(results.values())) if len(results) == 1 else all_of(results)
        if combined.verdict != Verdict.PROVED:
            return combined
        summary = (
            f"each of its {len(results)} steps is proved" if len(results) > 1 else combined.summary
        )
        return replace(combined, summary=summary, certificate=join_certificates(conclusions))

    def refute(self, statement: str, /, **point: str | int) -> Result:
        """Refute a statement at a point of your choice, which must meet the hypotheses.

        A statement that holds there is inconclusive, since one point shows nothing more.
        """
        at_point = self.where(*(f"{name} == {value}" for name, value in point.items()))
        if result := _check_cached(at_point.parse(statement)):
            return Result(Verdict.INCONCLUSIVE, f"{statement} was not refuted at the given point")
        return result

    def parse(self, statement: str, *, exists: str | Sequence[str] = ()) -> Problem:
        """The statement as it is checked: with the hypotheses, and its definitions expanded."""
        constants = parse_domain(exists)
        known = Domain((*self._domain.declarations, *constants.declarations))
        names = self._parse_statement(statement, known).variables - known.variables.keys()
        domain = [*self._hypotheses, *(f"{name} in reals" for name in sorted(names))]
        define = self._select_definitions([statement, *self._hypotheses])
        return parse_problem(statement, domain, define=define, exists=exists)

    @property
    def _hypotheses(self) -> Sequence[str]:
        return [self.given] if isinstance(self.given, str) else self.given

    @property
    def _domain(self) -> Domain:
        return self._parse_domain(())

    def _parse_domain(self, free: tuple[Expression, ...]) -> Domain:
        """The hypotheses, with the defined names in `free` as variables."""
        if free not in self._domains:
            names = [x.name for x in free if x.name in self.define]
            declarations = [str(Declaration(x)) for x in free if x.name in names]
            define = self._select_definitions(self._hypotheses, names)
            self._domains[free] = parse_domain([*self._hypotheses, *declarations], define=define)
        return self._domains[free]

    @functools.cached_property
    def _domains(self) -> dict[tuple[Expression, ...], Domain]:
        return {}

    def _select_definitions(
        self, texts: Iterable[str], hidden: Collection[str] = ()
    ) -> dict[str, Any]:
        """The definitions that the texts may use. A function is called only if it is among them."""
        keys = {key.partition("(")[0].strip(): key for key in self.define if key not in hidden}
        selected: dict[str, Any] = {}
        stack: list[str | Expression] = list(texts)
        while stack:
            source = stack.pop()
            if isinstance(source, Expression):
                self._require_declared_constants(source)
            text = source if isinstance(source, str) else " ".join(sorted(source.variables))
            # Only the parser can tell the names in LaTeX or in Unicode.
            is_plain = text.isascii() and not {"\\", "{"} & set(text)
            for name in _NAME.findall(text) if is_plain else keys:
                if name in keys and keys[name] not in selected:
                    selected[keys[name]] = _evaluate_definition(self.define[keys[name]])
                    stack.append(selected[keys[name]])
        return selected

    def _require_declared_constants(self, formula: Expression) -> None:
        declared = {*self.define, *(x for text in self._hypotheses for x in _NAME.findall(text))}
        if names := (formula.variables & {*CONSTANTS, "E"}) - declared:
            raise InputError(f"the symbol {min(names)} needs a range, to tell it from the constant")

    def _parse_statement(
        self, text: str, domain: Domain, hidden: Collection[str] = ()
    ) -> Expression:
        if not isinstance(text, str):
            raise InputError(f"a statement in a setting is text, got {text!r:.60}")
        define = self._select_definitions([text], hidden)
        return parse_statement(text, domain, define=define, is_open=True)

    def _check_chain(self, chain: Step, results: dict[str, Result]) -> Result:
        """Add the result of each step to `results`, up to the first that fails, and return it."""
        steps: list[ProvedStep] = []
        for step in _list_steps(chain):
            problem, values = self._build_step(step)
            result = _check_cached(problem, decide_step)
            if result.verdict == Verdict.REFUTED:
                result = Result(Verdict.INCONCLUSIVE, f"this step fails, as {result.summary}")
            # A second derivation of a statement must not hide a weaker one.
            if result.verdict != Verdict.PROVED or step.statement not in results:
                results[step.statement] = replace(result, witness=None, certificate=None)
            if not result:
                return result
            steps += [(dict(result.certificate), values)] if result.certificate else []
        if len(steps) == len(_list_steps(chain)):
            if certificate := certify_chain(self.parse(chain.statement), steps):
                return replace(result, certificate=certificate)
            summary = "each step is proved, but the checker did not accept their chain"
            result = results[chain.statement] = Result(Verdict.INCONCLUSIVE, summary)
        return replace(result, certificate=None)

    def _build_step(self, step: Step) -> tuple[Problem, dict[str, Expression]]:
        """The step as a statement of its own, and the formulas that its free names stand for."""
        texts = [premise.statement for premise in step.premises]
        equated = (text.partition("==")[0].strip() for text in texts if "==" in text)
        names = dict.fromkeys([*step.free, *(name for name in equated if name in self.define)])
        values = {
            name: parse_expression(
                name, self._domain, define=self._select_definitions([name]), is_open=True
            )
            for name in names
        }
        known = self._parse_domain(tuple(variable(name, *x.shape) for name, x in values.items()))
        statement, *premises = (
            self._parse_statement(text, known, names) for text in (step.statement, *texts)
        )
        if any(tree.is_asymptotic for tree in (statement, *premises, *values.values())):
            raise InputError(f"a step must hold at each point, unlike {step.statement:.60}")
        # Only a premise shows that a free name's formula has a value at every point.
        mentioned = self._select_definitions(texts)
        if unknown := [name for name in step.free if name not in mentioned]:
            raise InputError(
                f"{unknown[0]} is free in {step.statement:.60}, so a premise must mention it"
            )
        conditions = [part for premise in premises for part in get_conjuncts(premise)]
        return Problem(statement, _restrict_domain(known, statement, conditions)), values


def _restrict_domain(
    domain: Domain, statement: Expression, premises: Sequence[Expression]
) -> Domain:
    """The hypotheses about the step's own variables. Dropping the others only strengthens it."""
    nodes = [node for tree in (statement, *premises) for node in tree.walk()]
    used = statement.variables.union(
        *(x.variables for x in premises), (x.name for x in nodes if x.head == "random")
    )
    declarations = []
    for entry in (entry for entry in domain.declarations if entry.variable.name in used):
        low, high = entry.range.low, entry.range.high
        bounds = (
            entry.range
            if low.variables <= used
            else replace(entry.range, low=MINUS_INFINITY, low_closed=False)
        )
        bounds = (
            bounds if high.variables <= used else replace(bounds, high=INFINITY, high_closed=False)
        )
        declarations.append(replace(entry, range=bounds))
    declarations += [Declaration(variable(name)) for name in sorted(used - domain.variables.keys())]
    conditions = [*(x for x in domain.conditions if x.variables <= used), *premises]
    return _normalize_domain(Domain(tuple(declarations), tuple(dict.fromkeys(conditions))))


@functools.lru_cache(maxsize=256)
def _normalize_domain(domain: Domain) -> Domain:
    """The parser's normal form, so that the certificate's text gives this very domain."""
    return parse_domain(str(domain), is_printed=True)


def _list_steps(step: Step) -> list[Step]:
    return [*(earlier for premise in step.premises for earlier in _list_steps(premise)), step]


@functools.cache
def _evaluate_definition(definition: Any) -> str | Expression:
    return convert_source(definition() if isinstance(definition, FunctionType) else definition)


def _check_cached(problem: Problem, decide: Procedure | None = None) -> Result:
    """Several claims use the same step. More effort or a stored proof may decide it."""
    run = current_run() or Run()
    context = tuple(problem.aliases.items()), run.effort, run.stored_certificate
    return _check_in_context(problem, decide, context)


@functools.lru_cache(maxsize=4096)
def _check_in_context(problem: Problem, decide: Procedure | None, _context: object) -> Result:
    return check_problem(problem, decide)
