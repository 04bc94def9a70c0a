"""The normal form as the search uses it: with conversion to trees, and citation by shape."""

import functools
import operator
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress

from ratecheck.certificates.goals import (
    Goal,
    Letter,
    MatrixAlgebra,
    Polynomial,
    Word,
    transpose_word,
)
from ratecheck.certificates.terms import Atom, Field, NotApplicableError, Term, build_expression
from ratecheck.certificates.theorems import load_theorem
from ratecheck.errors import InputError
from ratecheck.expressions import Expression, call, get_conjuncts, number, substitute
from ratecheck.prove.matrices._completion import list_premises
from ratecheck.prove.tactics import Script

_ONE = number(1)


def ignore_failure() -> AbstractContextManager[None]:
    """Continue after a step that does not apply, or a tree that is ill-sorted."""
    return suppress(NotApplicableError, InputError)


def transpose(matrix: Expression) -> Expression:
    return matrix.arguments[0] if matrix.head == "transpose" else call("transpose", matrix)


def walk_nodes(*trees: Expression) -> list[Expression]:
    """The distinct subtrees outside binders and expectations, children first."""
    return list(dict.fromkeys(x for tree in trees for x in tree.walk(enter_binders=False)))


def bind_dimensions(name: str, values: dict[str, Expression]) -> dict[str, Expression]:
    """The values of a theorem's variables, with the dimensions that their shapes determine."""
    variables = load_theorem(name).variables
    pairs = (zip(variables[key].shape, x.shape, strict=False) for key, x in values.items())
    return {**{n.name: size for pair in pairs for n, size in pair}, **values}


def instantiate_theorem(name: str, values: dict[str, Expression]) -> tuple[Expression, ...]:
    """The relations that an instance of the theorem states."""
    return get_conjuncts(substitute(load_theorem(name).conclusion, bind_dimensions(name, values)))


def cite_theorem(script: Script, name: str, /, **values: Expression) -> tuple[Expression, ...]:
    """Assume an instance of the theorem, and return its relations."""
    relations = instantiate_theorem(name, values)
    if not all(map(script.goal.is_evident, relations)):
        script.cite(name, **bind_dimensions(name, values))
    return relations


def is_vector(letter: Letter) -> bool:
    """Whether it is a vector as a column, or transposed as a row."""
    return isinstance(letter.key, Expression) and len(letter.key.shape) == 1


class Workspace(MatrixAlgebra):
    """An algebra that remembers a tree for each of its opaque scalars and inverses."""

    def __init__(self, goal: Goal, field: Field) -> None:
        super().__init__(goal, field)
        self._trees: dict[Atom | Letter, Expression] = {}
        self.add_premises(list_premises(goal))
        for node in walk_nodes(*goal.hypotheses, goal.conclusion):
            if node.head == "inv":
                for word, value in (polynomial := self.expand(node)).items():
                    if len(word) == len(polynomial) == 1 and value == self.one:
                        self._trees.setdefault(word[0], node)

    def expand_scalar(self, node: Expression) -> Term:
        term = super().expand_scalar(node)
        if (
            node.head == "norm"
            and len(term.atoms) == 1
            and (scale := term / term.atoms[0].term).rational
        ):
            self._trees[term.atoms[0]] = (
                node if scale == self.one else node / build_expression(scale)
            )
        elif term.atom and not self.get_trace_words(term.atom):
            self._trees.setdefault(term.atom, node)
        return term

    def get_term(self, node: Expression) -> Term:
        """The normal form of a scalar, from the cache."""
        return self.expand(node).get((), self.one * 0)

    def get_trace_words(self, atom: Atom) -> list[Word]:
        """The rotations and transposes of the word whose trace the atom is, or else none."""
        if atom.kind != "variable":
            return []
        key = list(self.scalars)[int(atom.name[1:])]
        return sorted(key) if isinstance(key, frozenset) else []

    def is_symmetric(self, matrix: Expression) -> bool:
        return (
            matrix.shape == matrix.shape[::-1]
            and len(matrix.shape) == 2
            and (self.expand(matrix) == self.expand(transpose(matrix)))
        )

    def build_scalar(self, term: Term) -> Expression:
        """The term as a tree."""
        if term.atom in self._trees:
            return self._trees[term.atom]
        variables = (atom for atom in term.all_atoms if atom.kind == "variable")
        return substitute(
            build_expression(term), {x.name: self._build_variable(x) for x in variables}
        )

    def _build_variable(self, atom: Atom) -> Expression:
        if atom in self._trees:
            return self._trees[atom]
        words = self.get_trace_words(atom)
        for word in words:
            if is_vector(word[0]) and word[0].orientation < 0:
                return call(
                    "dot", self.build_word(transpose_word(word[:1])), self.build_word(word[1:])
                )
        return call("trace", self.build_word(words[-1]))

    def build_word(self, word: Word, dimension: Expression = _ONE) -> Expression:
        """The word as a tree. The empty word is the identity of `dimension`."""
        if not word:
            return call("eye", dimension)
        first, rest = word[0], word[1:]
        if is_vector(first) and first.orientation < 0:
            raise NotApplicableError("a row vector has no tree")
        tree = self._build_letter(first)
        if rest and is_vector(first):
            return call("outer", tree, self.build_word(transpose_word(rest)))
        return tree * self.build_word(rest) if rest else tree

    def _build_letter(self, letter: Letter) -> Expression:
        if letter in self._trees:
            return self._trees[letter]
        if letter.orientation < 0:
            return transpose(self.build_word(transpose_word((letter,))))
        if letter in self.inverted:
            return call("inv", self.build_matrix(self.inverted[letter], letter.shape[0]))
        if not isinstance(letter.key, Expression):
            raise NotApplicableError("a sum of matrices has no tree")
        return letter.key

    def build_matrix(self, polynomial: Polynomial, dimension: Expression) -> Expression:
        """A nonzero polynomial with `dimension` rows as a tree."""
        if not polynomial:
            raise NotApplicableError("the zero polynomial has no shape")
        terms = []
        for word, value in polynomial.items():
            tree = self.build_word(word, dimension)
            terms.append(tree if value == self.one else self.build_scalar(value) * tree)
        return functools.reduce(operator.add, terms)

    def iterate_splits(self, word: Sequence[Letter]) -> Iterator[tuple[Expression, Expression]]:
        """Each pair of trees whose product is the word. Two vectors mean their outer product."""
        for index in range(1, len(word)):
            left, right = tuple(word[:index]), tuple(word[index:])
            is_outer = is_vector(right[0]) and right[0].orientation < 0
            yield (
                self.build_word(left),
                self.build_word(transpose_word(right) if is_outer else right),
            )
