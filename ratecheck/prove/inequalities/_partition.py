"""Cut a cell into cells on which a term has one sign, by solving for its last variable.

This is cylindrical decomposition, for the terms that can be solved: products of factors that are
linear, quadratic or a pure power in a variable, or in its log, exp or root. Only the cuts become
part of a proof. The signs steer the search, and are proved where they are needed.
"""

from collections.abc import Sequence
from dataclasses import replace

from flint import fmpq

from ratecheck.certificates.terms import Atom, NotApplicableError, Term
from ratecheck.prove.inequalities._case_tree import (
    Branch,
    CaseTree,
    Leaf,
    iterate_leaves,
    map_leaves,
)
from ratecheck.prove.inequalities._cell import Bounds, Cell
from ratecheck.prove.inequalities._prover import SignGoal, SignProver

_MAX_LEAVES = 300
_SIGN_DEPTH = 1


def partition_by_sign(prover: SignProver, term: Term, cell: Cell) -> CaseTree:
    """Cases with the sign of the term on each. Raises NotApplicableError if it cannot be solved."""
    if (key := ("partition", term, cell)) not in prover.cache:
        prover.cache[key] = _partition_uncached(prover, prover.substitute_points(term, cell), cell)
    tree: CaseTree = prover.cache[key]
    return tree


def _partition_uncached(prover: SignProver, term: Term, cell: Cell) -> CaseTree:
    if term.is_zero:
        return Leaf(cell, 0)
    if sign := prover.get_sign(term, cell, True, _SIGN_DEPTH):
        return Leaf(cell, sign)
    if not term.variables:
        raise NotApplicableError("a constant cannot be told from 0")
    number, factors = term.factors
    if [power for _, power in factors] == [1]:
        return _scale_signs(_solve_polynomial(prover, factors[0][0], cell), 1 if number > 0 else -1)
    return _partition_product(prover, factors, Leaf(cell, 1 if number > 0 else -1))


def _scale_signs(tree: CaseTree, sign: int, power: int = 1) -> CaseTree:
    return map_leaves(tree, lambda leaf: Leaf(leaf.cell, sign * leaf.sign ** abs(power)))


def _partition_product(
    prover: SignProver, factors: Sequence[tuple[Term, int]], tree: CaseTree
) -> CaseTree:
    for factor, power in sorted(factors, key=lambda pair: pair[1] > 0):

        def expand_leaf(leaf: Leaf, factor: Term = factor, power: int = power) -> CaseTree:
            if not leaf.sign:
                return leaf
            return _scale_signs(partition_by_sign(prover, factor, leaf.cell), leaf.sign, power)

        tree = map_leaves(tree, expand_leaf)
        if sum(1 for _ in iterate_leaves(tree)) > _MAX_LEAVES:
            raise NotApplicableError("too many cases")
    return tree


def _solve_polynomial(prover: SignProver, polynomial: Term, cell: Cell) -> CaseTree:
    prover.budget.spend(20)
    name = next(x.name for x in reversed(cell.bounds) if x.name in polynomial.variables)
    atom, *others = polynomial.get_atoms_in(name)
    if others:
        raise NotApplicableError(f"cannot solve for {name}")
    *lower, leading = polynomial.get_coefficients(atom)

    def expand_leaf(leaf: Leaf) -> CaseTree:
        if len(leaf.cell.points) > len(cell.points):
            return partition_by_sign(prover, polynomial, leaf.cell)
        if not leaf.sign:
            raise NotApplicableError("a coefficient vanishes for no evident reason")
        monic = [coefficient / leading for coefficient in lower]
        return _scale_signs(_solve_monic(prover, atom, monic, leaf.cell), leaf.sign)

    return map_leaves(partition_by_sign(prover, leading, cell), expand_leaf)


def _solve_monic(prover: SignProver, atom: Atom, lower: list[Term], cell: Cell) -> CaseTree:
    """The sign of atom^n + ... + lower[1] atom + lower[0]."""
    if len(lower) == 1:
        return _solve_atom(prover, atom, -lower[0], cell)
    if len(lower) > 2 and not all(coefficient.is_zero for coefficient in lower[1:]):
        raise NotApplicableError("the degree is too high to solve")
    # (atom - center)^degree - radicand
    center = -lower[1] / 2
    radicand, degree = center * center - lower[0], len(lower)

    def expand_leaf(leaf: Leaf) -> CaseTree:
        if len(leaf.cell.points) > len(cell.points):
            return partition_by_sign(prover, (atom.term - center) ** degree - radicand, leaf.cell)
        if leaf.sign < 0 and degree % 2 == 0:
            return Leaf(leaf.cell, 1)
        normalizer = prover.get_normalizer(leaf.cell, _SIGN_DEPTH)
        root = (
            normalizer.power(radicand * leaf.sign, prover.field.make_term(fmpq(1, degree)))
            * leaf.sign
        )
        roots = [center + root] if degree % 2 else [center + root, center - root]
        return _partition_product(prover, [(atom.term - x, 1) for x in roots], Leaf(leaf.cell, 1))

    return map_leaves(partition_by_sign(prover, radicand, cell), expand_leaf)


def _solve_atom(prover: SignProver, atom: Atom, value: Term, cell: Cell) -> CaseTree:
    """The sign of atom - value, where the value does not depend on the atom's last variable."""
    if atom.kind == "variable":
        return cut_cell(prover, atom.name, value, cell)
    if atom.kind == "log":
        return partition_by_sign(
            prover, atom.argument - prover.get_normalizer(cell, 0).exp(value), cell
        )
    if atom.kind not in ("exp", "root"):
        raise NotApplicableError(f"cannot invert {atom.kind}")

    def expand_leaf(leaf: Leaf) -> CaseTree:
        if leaf.sign < 0 or (leaf.sign == 0 and atom.kind == "exp"):
            return Leaf(leaf.cell, 1)
        if atom.kind == "root":
            return partition_by_sign(prover, atom.argument - value**atom.order, leaf.cell)
        level = prover.substitute_points(value, leaf.cell)
        logarithm = prover.get_normalizer(leaf.cell, _SIGN_DEPTH).log(level)
        return partition_by_sign(prover, atom.argument / atom.order - logarithm, leaf.cell)

    return map_leaves(partition_by_sign(prover, value, cell), expand_leaf)


def cut_cell(prover: SignProver, name: str, value: Term, cell: Cell) -> CaseTree:
    """The parts of the cell below, at and above variable = value, a term in earlier variables."""
    bounds = cell.get_bounds(name)

    def compare_with_upper(leaf: Leaf) -> CaseTree:
        if leaf.sign <= 0:
            return Leaf(leaf.cell, 1)
        upper = partition_by_sign(prover, bounds.high - value, leaf.cell) if bounds.high else leaf
        return map_leaves(upper, split_leaf)

    def split_leaf(leaf: Leaf) -> CaseTree:
        if leaf.sign <= 0:
            return Leaf(leaf.cell, -1)
        parts = (
            replace(bounds, high=value),
            bounds.restrict_to_point(value),
            replace(bounds, low=value),
        )
        cases = (Leaf(leaf.cell.with_bounds(part), index - 1) for index, part in enumerate(parts))
        return Branch(leaf.cell, bounds.variable - value, tuple(cases))

    lower = partition_by_sign(prover, value - bounds.low, cell) if bounds.low else Leaf(cell, 1)
    return map_leaves(lower, compare_with_upper)


def move_variable_last(goal: SignGoal, name: str) -> Cell:
    """The goal's cell without conditions on the variable, reordered so that it comes last."""
    bounds = [entry for entry in goal.cell.bounds if entry.name != name]
    bounds.append(goal.cell.get_bounds(name))
    conditions = tuple(fact for fact in goal.cell.conditions if name not in fact.term.variables)
    if not any(name in entry.dependencies for entry in bounds):
        return Cell(tuple(bounds), conditions)
    if (key := ("move_variable_last", goal.cell, name)) not in goal.prover.cache:
        goal.prover.cache[key] = _reorder_bounds(goal.prover, bounds)
    if not (reordered := goal.prover.cache[key]):
        raise NotApplicableError(f"the cell is not one interval in {name}")
    return Cell(reordered.bounds, conditions)


def _reorder_bounds(prover: SignProver, bounds: Sequence[Bounds]) -> Cell | None:
    def keep_constant(endpoint: Term | None) -> Term | None:
        return None if endpoint and endpoint.variables else endpoint

    cells = [
        Cell(tuple(Bounds(x.variable, keep_constant(x.low), keep_constant(x.high)) for x in bounds))
    ]
    for term, _ in Cell(tuple(bounds)).context:
        if len(term.variables) > 1:
            leaves = (
                leaf
                for cell in cells
                for leaf in iterate_leaves(partition_by_sign(prover, term, cell))
            )
            cells = [leaf.cell for leaf in leaves if leaf.sign > 0]
    return cells[0] if len(cells) == 1 and not cells[0].points else None


def partition_by_factor(goal: SignGoal, term: Term) -> CaseTree | None:
    """The goal's cell, cut where the first solvable factor of the term changes sign."""
    for factor, power in sorted(term.factors[1], key=lambda pair: pair[0].size):
        if power % 2 and len(goal.get_sampled_signs(factor)) == 2:
            try:
                return partition_by_sign(goal.prover, factor, goal.cell)
            except NotApplicableError:
                continue
    return None
