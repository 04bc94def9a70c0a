"""Instances of the theorems about inner products, traces and determinants that may serve a goal.

A vector has the dot product, and a matrix the inner product trace(transpose(U)*W).
"""

import itertools
from collections.abc import Iterator

from ratecheck.certificates.goals import Word, transpose_word
from ratecheck.certificates.terms import Term
from ratecheck.expressions import Expression, call
from ratecheck.prove.matrices._relations import RelationSet
from ratecheck.prove.matrices._workspace import ignore_failure, is_vector, transpose, walk_nodes

_MAX_OPERANDS = 16


def _build_inner_product(first: Expression, second: Expression) -> Expression:
    return (
        call("dot", first, second)
        if len(first.shape) == 1
        else call("trace", transpose(first) * second)
    )


def _get_kind(operand: Expression) -> str:
    return "vector" if len(operand.shape) == 1 else "fro"


class InnerProductRelations:
    """Splits each word into two operands and a weight, which is I or a symmetric matrix."""

    def __init__(self, relations: RelationSet) -> None:
        self._relations, self._workspace = relations, relations.workspace
        self._add, goal = relations.add_theorem, relations.script.goal
        self._semidefinite = [
            part.arguments[0].arguments[0]
            for part in goal.hypotheses
            if part.head in (">", ">=")
            and part.arguments[0].head == "lambda_min"
            and part.arguments[1].rational == 0
        ]
        extrema = (x for x in relations.nodes if x.head in ("lambda_min", "lambda_max"))
        self._symmetric = list(dict.fromkeys(x.arguments[0] for x in extrema))
        self._definite = [
            x for x in self._semidefinite if goal.is_evident(call("lambda_min", x) > 0)
        ]
        inverses = [
            x for x in relations.nodes if x.head == "inv" and x.arguments[0] in self._definite
        ]
        for inverse in inverses if relations.sign == ">" else ():
            relations.add_claim(call("lambda_min", inverse) > 0)
            self._symmetric.append(inverse)
        self._symmetric += [x for x in self._semidefinite if call("trace", x) in relations.nodes]
        self._has_norms = any(x.head == "norm" for x in relations.nodes)
        self._has_duality = any(x.head == "norm" and x.name != "fro" for x in relations.nodes)
        self._operands: dict[object, Expression] = {}
        for node in list(relations.nodes):
            if node.head == "dot" or (
                node.head == "norm" and (node.name == "fro" or len(node.arguments[0].shape) == 1)
            ):
                self._add_operands(
                    *(x for x in walk_nodes(node) if x.shape == node.arguments[0].shape)
                )
            elif (
                node.head == "trace"
                and (product := node.arguments[0]).head == "*"
                and all(x.shape for x in product.arguments)
            ):
                self._add_operands(transpose(product.arguments[0]), product.arguments[1])

    def _add_operands(self, *operands: Expression) -> None:
        for operand in operands:
            polynomial = self._workspace.expand(operand)
            is_short = len(polynomial) <= 2 + self._has_norms
            if polynomial and is_short and len(self._operands) < _MAX_OPERANDS:
                self._operands.setdefault((operand.shape, frozenset(polynomial.items())), operand)

    def extend(self) -> None:
        """Add the relations that mention an inner product of the relations so far."""
        atoms = self._relations.atoms
        words = [word for atom in atoms for word in self._workspace.get_trace_words(atom)]
        self._known = {atom for atom in atoms if self._workspace.get_trace_words(atom)}
        for word in words:
            with ignore_failure():
                self._add_word(word)
        operands = list(self._operands.values())
        for operand in operands:
            self._add_quadratic_forms(operand)
        for first, second in itertools.combinations(operands, 2):
            if first.shape == second.shape:
                self._add_pair(first, second)
        for matrix in self._semidefinite:
            nodes = (
                call("trace", matrix),
                call("norm", matrix),
                Expression("norm", (matrix,), "nuclear"),
            )
            if any(self._workspace.get_term(x).atom in atoms for x in nodes):
                self._add("semidefinite norms", A=matrix)

    def _add_word(self, word: Word) -> None:
        workspace = self._workspace
        if any(map(is_vector, word)):
            if is_vector(word[0]) and word[0].orientation < 0:
                self._add_operands(*(workspace.build_word(word[i:]) for i in range(1, len(word))))
            return
        dimension = word[0].shape[0]
        halves = range(len(word) // 2, len(word) - (len(word) - 1) // 2 + 1)
        self._add_operands(*(workspace.build_word(word[i:], dimension) for i in halves))
        if len(word) == 1:
            self._add_operands(call("eye", dimension))
        for index in range(1, len(word) + 1):
            left, right = word[:index], word[index:]
            if left == transpose_word(left) and self._is_semidefinite(right) and right:
                self._add_trace_bounds(workspace.build_word(left), workspace.build_word(right))
        if self._is_semidefinite(word):
            self._add("semidefinite norms", A=workspace.build_word(word))
        if word == transpose_word(word):
            self._add("eigenvalue bounds", A=workspace.build_word(word))

    def _add_trace_bounds(self, first: Expression, second: Expression) -> None:
        """Bounds on trace(first*second), and on those with a semidefinite sum that has `first`."""
        words = self._workspace.expand(first).keys()
        sums = [x for x in self._semidefinite if words < self._workspace.expand(x).keys()]
        for matrix in (first, *sums):
            self._add("trace of a product", A=matrix, B=second)
        self._add("semidefinite norms", A=second)
        if all(map(self._is_semidefinite, words)):
            self._relations.add_claim(call("lambda_min", first) >= 0)

    def _is_semidefinite(self, word: Word) -> bool:
        """Whether the word is a congruence of I, of a semidefinite letter or of its inverse."""
        if word != transpose_word(word) or len(word) % 2 == 0:
            return word == transpose_word(word)
        center = word[len(word) // 2]
        polynomial = self._workspace.inverted.get(center, {(center,): self._workspace.one})
        return any(self._workspace.expand(x) == polynomial for x in self._semidefinite)

    def _expand_inner_product(
        self, first: Expression, weight: Expression | None, second: Expression
    ) -> Term | None:
        """Its term, if the shapes match and it has an inner product of the relations, or n."""
        if weight and weight.shape[0] is not second.shape[0]:
            return None
        term = self._workspace.get_term(
            _build_inner_product(first, weight * second if weight else second)
        )
        is_dimension = len(first.shape) == 2 and term == self._workspace.get_term(first.shape[1])
        return term if is_dimension or not self._known.isdisjoint(term.atoms) else None

    def _add_quadratic_forms(self, operand: Expression) -> None:
        kind = _get_kind(operand)
        if self._expand_inner_product(operand, None, operand):
            self._add(f"{kind} square", U=operand)
            if self._has_norms:
                self._add(f"{kind} norm sign", A=operand)
            if kind == "fro" and self._has_duality:
                self._add("norm duality", U=operand, W=operand)
        for weight in self._semidefinite:
            if self._expand_inner_product(operand, weight, operand):
                self._add(f"{kind} quadratic form sign", A=weight, U=operand)
                if self._relations.sign == ">" and weight in self._definite:
                    self._add(f"{kind} Rayleigh quotient", A=weight, U=operand)
        for weight in self._symmetric:
            if self._expand_inner_product(operand, weight, operand):
                self._add(f"{kind} Rayleigh quotient", A=weight, U=operand)
                for product in self._iterate_spectral_weights(weight, operand):
                    self._add(f"{kind} quadratic form sign", A=product, U=operand)

    def _iterate_spectral_weights(
        self, matrix: Expression, operand: Expression
    ) -> Iterator[Expression]:
        """Products of the linear functions of the matrix that are nonnegative on its spectrum."""
        if matrix.head != "variable":
            return
        identity, inverse = call("eye", matrix.shape[0]), call("inv", matrix)
        low, high = (call(head, matrix) * identity for head in ("lambda_min", "lambda_max"))
        factors = [matrix - low, high - matrix, *[matrix] * (matrix in self._semidefinite)]
        if self._expand_inner_product(operand, matrix * matrix, operand):
            yield from (a * b for a, b in itertools.combinations(factors, 2))
        if inverse in self._relations.nodes and matrix in self._semidefinite:
            yield from (x * inverse for x in (factors[0], factors[1], factors[0] * factors[1]))

    def _add_pair(self, first: Expression, second: Expression) -> None:
        kind = _get_kind(first)
        for weight in (None, *self._semidefinite):
            cross = self._expand_inner_product(first, weight, second)
            if cross is None or not self._relations.atoms.keys() >= set(cross.atoms):
                continue
            if weight or not self._relations.has_norms:
                matrix = weight or call("eye", first.shape[0])
                self._add(f"{kind} weighted Cauchy-Schwarz inequality", A=matrix, U=first, W=second)
            else:
                self._add(f"{kind} Cauchy-Schwarz inequality", U=first, W=second)
                if kind == "fro" and self._has_duality:
                    self._add("norm duality", U=first, W=second)
                    self._add("norm duality", U=second, W=first)
            for combination in self._iterate_combinations(first, weight, second, cross):
                if weight:
                    self._add(f"{kind} quadratic form sign", A=weight, U=combination)
                else:
                    self._add(f"{kind} square", U=combination)

    def _iterate_combinations(
        self, first: Expression, weight: Expression | None, second: Expression, cross: Term
    ) -> Iterator[Expression]:
        """The sum, the difference, and the combinations that complete a square of the target."""
        yield from (first + second, first - second)
        for u, w in ((first, second), (second, first)):
            square = self._expand_inner_product(u, weight, u)
            a, b = (x and self._get_coefficient(x) for x in (square, cross))
            if a and b and (ratio := b / (a * 2)).rational not in (1, -1):
                scales = map(self._workspace.build_scalar, (ratio.denominator, ratio.numerator))
                yield next(scales) * u + next(scales) * w

    def _get_coefficient(self, term: Term) -> Term | None:
        """The coefficient of an atom in which the target is linear."""
        coefficients = self._relations.target.get_coefficients(term.atom) if term.atom else []
        return coefficients[1] if len(coefficients) == 2 else None
