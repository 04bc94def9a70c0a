"""The relations from which an inequality may follow, collected before any of them is proved."""

import functools
from collections.abc import Callable

from ratecheck.certificates import Step
from ratecheck.certificates.goals import is_scalar_condition
from ratecheck.certificates.terms import Atom, NotApplicableError, Term
from ratecheck.expressions import Expression, call
from ratecheck.prove.matrices._combination import (
    Factor,
    Product,
    conclude_by_combination,
    find_combination,
    get_slack,
)
from ratecheck.prove.matrices._completion import complete_rewrites, prove_identity
from ratecheck.prove.matrices._plausibility import is_plausible
from ratecheck.prove.matrices._workspace import (
    Workspace,
    cite_theorem,
    ignore_failure,
    instantiate_theorem,
    walk_nodes,
)
from ratecheck.prove.tactics import Script

_MAX_RETRIES = 4


class RelationSet:
    """Candidate relations for the scalar conclusion of `script`, as polynomials."""

    def __init__(self, script: Script) -> None:
        self.script, self.workspace = script, Workspace(script.goal, script.search.field)
        complete_rewrites(self.workspace)
        slack, self.sign = get_slack(script.goal.conclusion)
        self.target = self.workspace.get_term(slack)
        self.atoms = dict.fromkeys(self.target.all_atoms)
        """The atoms of the conclusion and of the relations."""
        self.nodes = dict.fromkeys(walk_nodes(slack))
        self._factors: dict[Expression, Factor] = {}
        self._instances: set[tuple[object, ...]] = set()
        self._signs: dict[Term, Factor] = {}
        self._products: list[list[Factor]] = [[]]
        self._weights: list[Factor] = []
        self._rejected: set[Factor] = set()
        self._is_provable = functools.cache(self._attempt_scalar_proof)
        self._add_hypotheses()
        self.has_norms = any(x.head in ("norm", "lambda_min", "lambda_max") for x in self.nodes)
        if self.has_norms:
            self._add_unit_norms()

    def _add_hypotheses(self) -> None:
        goal = self.script.goal
        for part in filter(is_scalar_condition, goal.hypotheses):
            left, right = part.arguments[0], part.arguments[-1]
            is_sign = right.rational == 0 and left.head in ("lambda_min", "det", "norm")
            is_definition = part.head == "==" and left.head in ("lambda_min", "lambda_max")
            if part.head in ("integer", "!=") or (is_definition and left not in self.nodes):
                continue
            with ignore_failure():
                factor = self.add(part, None, is_explored=not is_sign)
                is_weight = factor.term.size > 1 and part.head != "=="
                is_weight &= not goal.is_evident(call("integer", left))
                if is_weight and not set(factor.term.atoms).isdisjoint(self.target.atoms):
                    self._weights.append(factor)

    def _add_unit_norms(self) -> None:
        for part in self.script.goal.hypotheses:
            left, right = part.arguments[0], part.arguments[-1]
            is_square = left.head == "dot" and len(set(left.arguments)) == 1
            if is_square and part.head == "==" and right.rational == 1:
                relation = call("==", call("norm", left.arguments[0]), 1)
                self.add(relation, functools.partial(_establish_unit_norm, part), is_explored=False)

    def add(
        self,
        relation: Expression,
        establish: Callable[[Script], object] | None,
        *,
        is_explored: bool = True,
    ) -> Factor:
        """Add a relation. If it `is_explored`, relations about its subtrees are sought next."""
        if relation not in self._factors:
            tree, sign = get_slack(relation)
            factor = Factor(tree, sign, self.workspace.get_term(tree), relation, establish)
            self._factors[relation] = factor
            self._products.append([factor])
            if sign == ">" or (sign == ">=" and factor.term not in self._signs):
                self._signs[factor.term] = factor
            if is_explored:
                self.atoms |= dict.fromkeys(factor.term.all_atoms)
                self.nodes |= dict.fromkeys(walk_nodes(tree))
        return self._factors[relation]

    def add_claim(self, relation: Expression, *, is_explored: bool = False) -> Factor:
        """Add a relation that the search will have to prove if it is used."""
        return self.add(
            relation, lambda script: script.establish_fact(relation), is_explored=is_explored
        )

    def add_theorem(self, name: str, /, **values: Expression) -> None:
        """Add an instance of a theorem, and the square of each of its bounds on a norm."""
        if (key := (name, *values.items())) in self._instances:
            return
        self._instances.add(key)
        with ignore_failure():
            factors = [
                self.add(x, lambda script: cite_theorem(script, name, **values))
                for x in instantiate_theorem(name, values)
            ]
            if name.endswith(("Cauchy-Schwarz inequality", "duality")) and len(factors) == 2:
                self._products.append(factors)
            elif "norm" in name and not name.endswith("sign"):
                for relation, factor in zip(
                    instantiate_theorem(name, values), factors, strict=True
                ):
                    total = call("+", *relation.arguments) >= 0
                    if relation.head == "<=":
                        term = self.workspace.get_term(total.arguments[0])
                        proof = functools.partial(_establish_by_norm_signs, total)
                        self._products.append(
                            [factor, Factor(total.arguments[0], ">=", term, total, proof)]
                        )

    def _attempt_scalar_proof(self, relation: Expression) -> bool:
        script = self.script
        with ignore_failure():
            goal = script.goal.with_conclusion(relation)
            return is_plausible(goal) and bool(script.search.prove_scalar(goal))
        return False

    def get_sign(self, term: Term) -> Factor:
        """The term as a factor, with a sign if it is known to be nonnegative."""
        if term not in self._signs:
            tree = self.workspace.build_scalar(term)
            signs = (x for x in (">", ">=") if self._is_provable(call(x, tree, 0)))
            if term.atom and any(
                x.head == "norm" for x in (tree, *tree.arguments[:1] * (tree.head == "/"))
            ):
                relation = tree >= 0
                self.add(
                    relation,
                    functools.partial(_establish_by_norm_signs, relation),
                    is_explored=False,
                )
            elif not any(map(self.workspace.get_trace_words, term.atoms)) and (
                sign := next(signs, "")
            ):
                self.add_claim(call(sign, tree, 0))
            self._signs.setdefault(term, Factor(tree, "", term))
        return self._signs[term]

    def _get_atom_sign(self, atom: Atom) -> Factor:
        return self.get_sign(atom.term)

    def _list_divisors(self, term: Term) -> list[Factor]:
        """Positive factors whose product is a multiple of the term's denominator."""
        divisors = []
        for base, power in () if term.is_polynomial else term.denominator.factors[1]:
            divisors += [self._find_positive_multiple(base)] * power
        return divisors

    def _find_positive_multiple(self, term: Term) -> Factor:
        for candidate in (term, -term):
            if (factor := self.get_sign(candidate)).sign == ">":
                return factor
        for candidate in (term, -term):
            relation = self.workspace.build_scalar(candidate) > 0
            if self.script.search.prove(self.script.goal.with_conclusion(relation)):
                return self.add_claim(relation)
        raise NotApplicableError("the sign of a denominator is not known")

    def _add_absolute_values(self) -> None:
        for atom in [x for x in self.atoms if x.kind == "abs"]:
            absolute, operand = map(self.workspace.build_scalar, (atom.term, atom.argument))
            for value in (operand, -operand):
                if self._is_provable(value >= 0):
                    self.add_claim(call("==", absolute, value))

    def _list_products(self) -> list[Product]:
        products, unit = [], Product((), self.workspace.one)
        for factors in list(self._products):
            with ignore_failure():
                product = unit.multiply(factors)
                product = product.multiply(self._list_divisors(product.term))
                products += [product, *(product.multiply([x]) for x in self._weights)]
        return [x for x in products if self._rejected.isdisjoint(x.factors) and not x.term.is_zero]

    def prove_conclusion(self) -> Step | None:
        """A proof from the relations so far. One that cannot be established is dropped."""
        self._add_absolute_values()
        divisors = self._list_divisors(self.target)
        target = Product((), self.target).multiply(divisors).term
        for atom in list(self.atoms):
            self._get_atom_sign(atom)
        for _ in range(_MAX_RETRIES):
            found = find_combination(target, self.sign, self._list_products(), self._get_atom_sign)
            if not found:
                return None
            script = self.script.fork()
            used = dict.fromkeys([*divisors, *(x for _, product in found for x in product.factors)])
            try:
                for factor in used:
                    if factor.establish:
                        factor.establish(script)
            except NotApplicableError:
                self._rejected.add(factor)
            else:
                return conclude_by_combination(script, found, divisors)
        return None


def get_norm_kind(norm: Expression) -> str:
    """The first word of the names of the theorems about this norm."""
    return norm.name or ("operator" if len(norm.arguments[0].shape) == 2 else "vector")


def _establish_unit_norm(source: Expression, script: Script) -> None:
    norm = call("norm", source.arguments[0].arguments[0])
    script.establish_fact(
        call("==", norm**2, 1), lambda search, goal: prove_identity(search, goal, source)
    )
    _establish_by_norm_signs(call("==", norm, 1), script)


def _establish_by_norm_signs(relation: Expression, script: Script) -> None:
    for node in walk_nodes(relation):
        if node.head == "norm":
            cite_theorem(script, f"{get_norm_kind(node)} norm sign", A=node.arguments[0])
    script.establish_fact(relation)
