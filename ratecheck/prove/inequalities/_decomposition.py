"""A context as a tree of cells that cover it. Integers are treated as reals here."""

import functools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import NotApplicableError, Term, substitute_atoms
from ratecheck.expressions import COMPARISON_SIGNS
from ratecheck.prove.inequalities._case_tree import (
    Branch,
    CaseTree,
    Derivation,
    Leaf,
    iterate_leaves,
    map_leaves,
)
from ratecheck.prove.inequalities._cell import Bounds, Cell
from ratecheck.prove.inequalities._partition import partition_by_sign
from ratecheck.prove.inequalities._prover import SignProver, complete_lemma

_DEPTH = 2
_MAX_LEAVES = 2500
_MAX_ORDERS = 6
_WORK_PER_ORDER = 12_000


def decompose_context(
    prover: SignProver, context: tuple[Fact, ...], variables: frozenset[str]
) -> CaseTree:
    """Of a few orders of the variables, the one that leaves the fewest conditions and cells."""
    conditions = [fact for fact in context if fact.relation != "integer"]
    names = list(
        dict.fromkeys([*(n for f in context for n in sorted(f.term.variables)), *sorted(variables)])
    )
    if all(len(fact.term.variables) <= 1 for fact in conditions):
        return _Decomposer(prover, context, names).build_tree()
    greedy = _order_greedily(context, names)
    rotated = ([*(name for name in greedy if name != last), last] for last in greedy)
    trees = []
    for order in list(dict.fromkeys(map(tuple, [greedy, names, *rotated])))[:_MAX_ORDERS]:
        with prover.budget.limit_work(_WORK_PER_ORDER), suppress(NotApplicableError):
            trees.append(_Decomposer(prover, context, order).build_tree())
            if _score_tree(trees[-1]) <= (0, 4):
                break
    if trees:
        return min(trees, key=_score_tree)
    return _Decomposer(prover, context, names, is_solving=False).build_tree()


def _score_tree(tree: CaseTree) -> tuple[int, int]:
    cells = [leaf.cell for leaf in iterate_leaves(tree) if not leaf.violated]
    return max([0, *(len(cell.conditions) for cell in cells)]), sum(
        not cell.points for cell in cells
    )


def _order_greedily(context: tuple[Fact, ...], names: list[str]) -> list[str]:
    """Put last the variable with the fewest bounds to compare, and integers first."""
    order: list[str] = []

    def get_cost(name: str) -> tuple[bool, int]:
        facts = [
            f for f in context if name in f.term.variables and f.term.variables.isdisjoint(order)
        ]
        terms = [fact.term for fact in facts if fact.relation != "integer"]
        weights = (1 if len(x.variables) == 1 else 3 if _is_linear(x, name) else 6 for x in terms)
        return len(terms) < len(facts), sum(weights)

    while remaining := [name for name in reversed(names) if name not in order]:
        order.insert(0, min(remaining, key=get_cost))
    return order


def _is_linear(term: Term, name: str) -> bool:
    [atom, *others] = term.get_atoms_in(name)
    return not others and atom.kind == "variable" and len(term.get_coefficients(atom)) == 2


class _Decomposer:
    def __init__(
        self,
        prover: SignProver,
        context: tuple[Fact, ...],
        order: Sequence[str],
        *,
        is_solving: bool = True,
    ) -> None:
        self._prover, self._context, self._order = prover, context, order
        self._is_solving = is_solving
        self._scope = Scope(prover.field, context)

    def build_tree(self) -> CaseTree:
        field = self._prover.field
        tree: CaseTree = Leaf(
            Cell(tuple(Bounds(field.make_variable(name)) for name in self._order))
        )
        conditions = [f for f in self._context if f.relation != "integer" and f.term.variables]
        for fact in sorted(conditions, key=self._rank_condition):
            tree = map_leaves(tree, functools.partial(self._impose_fact, fact))
            if sum(1 for _ in iterate_leaves(tree)) > _MAX_LEAVES:
                raise NotApplicableError("the domain has too many faces")
        return tree

    def _rank_condition(self, fact: Fact) -> tuple[bool, int]:
        is_bound = len(fact.term.atoms) == 1 and fact.term.atoms[0].kind == "variable"
        return not is_bound, max(map(self._order.index, fact.term.variables))

    def _impose_fact(self, fact: Fact, leaf: Leaf, split_count: int = 0) -> CaseTree:
        """Cases that cover the part of the leaf where the fact holds."""
        prover, cell = self._prover, leaf.cell
        if leaf.violated:
            return leaf
        prover.budget.spend(5)
        try:
            term = renormalize_term(prover, fact.term, cell, _DEPTH)
            if split_count < 6 and (cases := split_piecewise(prover, term, cell)):
                return map_leaves(
                    cases, lambda part: self._impose_fact(fact, part, split_count + 1)
                )
        except NotApplicableError:
            return leaf
        if fact.relation == ">=" and prover.get_sign(term, cell, False, 0) > 0:
            return leaf
        if self._is_solving or len(term.variables) == 1:
            with suppress(NotApplicableError):
                return self._prune_tree(partition_by_sign(prover, term, cell), fact)
        with suppress(NotApplicableError):
            return self._add_condition(fact, term, cell)
        return leaf

    def _prune_tree(self, tree: CaseTree, fact: Fact) -> CaseTree:
        """Mark the leaves that violate the fact, and drop the cases that a lookup excludes."""
        if isinstance(tree, Leaf):
            return Leaf(
                tree.cell, 1, None if tree.sign in COMPARISON_SIGNS[fact.relation] else fact
            )
        assert isinstance(tree, Branch)
        signs = self._scope.get_signs(tree.term)
        cases = [
            self._prune_tree(x, fact) if x and k - 1 in signs else None
            for k, x in enumerate(tree.cases)
        ]
        feasible = list(filter(None, cases))
        return feasible[0] if len(feasible) == 1 else Branch(tree.cell, tree.term, tuple(cases))

    def _add_condition(self, fact: Fact, term: Term, cell: Cell) -> CaseTree:
        """Keep the fact as a condition, without the factors that have a known sign."""
        prover, context = self._prover, (*cell.context, fact)
        oracle, simpler = prover.get_oracle(cell, _DEPTH), Fact(term, fact.relation)
        lemma = Lemma((simpler,), simpler, "lookup")
        if term != fact.term:
            arguments = {"values": [], "facts": [fact], "lemma": lemma}
            lemma = complete_lemma(Lemma(context, simpler, "rewrite", arguments), oracle)
        signs = [(x, power, prover.get_sign(x, cell, True, 1)) for x, power in term.factors[1]]
        if known := [(x * sign, -power) for x, power, sign in signs if sign]:
            essential = functools.reduce(
                lambda total, pair: total * pair[0] ** pair[1], known, term
            )
            premises = [oracle(Fact(x, ">"), set(context), False) for x, _ in known]
            combination = {"summands": [[(term, 1), *known]], "divisor": (term**0, 1)}
            simpler = Fact(essential, fact.relation)
            lemma = complete_lemma(
                Lemma(context, simpler, "combine", combination, (lemma, *filter(None, premises))),
                oracle,
            )
        term = simpler.term
        if fact.relation == "!=":
            below, above = (Leaf(cell.with_conditions(Fact(term * s, ">"))) for s in (-1, 1))
            child: CaseTree = Branch(cell.with_conditions(simpler), term, (below, None, above))
        else:
            both = [Fact(term, ">="), Fact(-term, ">=")]
            child = Leaf(cell.with_conditions(*(both if fact.relation == "==" else [simpler])))
        return Derivation(cell, (lemma,), child)


def renormalize_term(
    prover: SignProver, term: Term, cell: Cell, depth: int, integers: tuple[Fact, ...] = ()
) -> Term:
    """The term with each rewrite that the signs on the cell allow."""
    if not any(atom.arguments for atom in term.atoms):
        return term
    is_integer = Scope(prover.field, integers).is_integer
    normalizer = replace(prover.get_normalizer(cell, depth), is_integer=is_integer)
    return substitute_atoms(term, {}, normalizer)


def split_piecewise(prover: SignProver, term: Term, cell: Cell) -> CaseTree | None:
    """Cases on a sign that decides the form of an atom, such as that of x in |x|."""
    for atom in term.all_atoms:
        deciding = _list_deciding_terms(atom.kind, atom.arguments) if atom.variables else []
        for part in (prover.substitute_points(part, cell) for part in deciding):
            strict = atom.kind not in ("abs", "root", "log")
            if not part.variables or prover.get_sign(part, cell, strict, 1):
                continue
            with suppress(NotApplicableError):
                if not isinstance(tree := partition_by_sign(prover, part, cell), Leaf):
                    return tree
            if not strict and len(cell.conditions) <= 8:
                below, above = (Leaf(cell.with_conditions(Fact(part * s, ">="))) for s in (-1, 1))
                return Branch(cell, part, (below, above, above))
    return None


def _list_deciding_terms(kind: str, arguments: tuple[Term, ...]) -> list[Term]:
    match kind:
        case "abs" | "gamma":
            return [arguments[0]]
        case "root":
            return [factor for factor, power in arguments[0].factors[1] if power % 2 == 0]
        case "power":
            return list(arguments[: 1 + arguments[0].is_zero])
        case "xlogy":
            return list(reversed(arguments))
        case "asin":
            return [1 - arguments[0] ** 2]
        case "binomial":
            return [arguments[1] + 1, arguments[0] - arguments[1] + 1]
    return []
