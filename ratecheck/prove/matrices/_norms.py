"""Instances of the theorems about norms and extreme eigenvalues that may serve a goal."""

import itertools
from collections.abc import Iterator

from ratecheck.certificates.goals import Polynomial, Word
from ratecheck.expressions import Expression, call
from ratecheck.prove.matrices._relations import RelationSet, get_norm_kind
from ratecheck.prove.matrices._spectral import find_extremum_value
from ratecheck.prove.matrices._workspace import ignore_failure, transpose

_EXTREMA = ("lambda_min", "lambda_max")


def _is_supported(node: Expression) -> bool:
    is_norm = node.head == "norm" and len(node.arguments) == 1 and node.name != "oo"
    return is_norm or node.head in _EXTREMA


class NormRelations:
    """Decomposes each operand by its own structure, and in terms of the goal's other operands."""

    def __init__(self, relations: RelationSet) -> None:
        self._relations, self._workspace = relations, relations.workspace
        self._add = relations.add_theorem
        nodes = [node for node in relations.nodes if _is_supported(node)]
        self._operands = list(dict.fromkeys(node.arguments[0] for node in nodes))
        self._kinds = {get_norm_kind(x) if x.head == "norm" else "eigenvalue" for x in nodes}
        self._visited: set[Expression] = set()

    def extend(self) -> None:
        """Add the relations about each norm and eigenvalue that has none yet."""
        nodes = self._relations.nodes if self._relations.has_norms else ()
        for node in [x for x in nodes if x not in self._visited]:
            self._visited.add(node)
            if _is_supported(node):
                with ignore_failure():
                    (self._add_norm if node.head == "norm" else self._add_eigenvalue)(node)
                with ignore_failure():
                    if value := find_extremum_value(self._relations.script, node):
                        self._relations.add_claim(call("==", node, value), is_explored=True)

    def _add_norm(self, node: Expression) -> None:
        matrix, kind = node.arguments[0], get_norm_kind(node)
        for first, second in self._iterate_summands(matrix):
            self._add(f"{kind} norm triangle inequality", A=first, B=second)
        for first, second in (
            self._iterate_partial_products(matrix) if matrix in self._operands else ()
        ):
            self._add(f"{kind} norm triangle inequality", A=first, B=second)
        for left, right in self._iterate_factors(matrix):
            self._add_product(kind, left, right)
        if kind == "operator" and matrix.head == "^":
            self._add("norm of a power", A=matrix.arguments[0], j=matrix.arguments[1])
        if kind != "vector":
            self._add_comparisons(kind, matrix)

    def _add_comparisons(self, kind: str, matrix: Expression) -> None:
        polynomial = self._workspace.expand(matrix)
        if polynomial.keys() <= {()} and matrix.shape[0] is matrix.shape[1]:
            value = self._workspace.build_scalar(polynomial.get((), self._workspace.one * 0))
            self._add(f"{kind} norm of a multiple of I", c=value, n=matrix.shape[0])
            return
        if self._kinds & {"fro", "nuclear"} or not self._kinds:
            self._add("norm comparison", A=matrix)
            if matrix.shape[0] is not matrix.shape[1] and matrix.head != "transpose":
                self._add("norm comparison", A=transpose(matrix))
        if "eigenvalue" in self._kinds and self._workspace.is_symmetric(matrix):
            self._add("eigenvalue bounds", A=matrix)
        if kind == "operator" and self._workspace.rewrites.keys() and matrix.head == "variable":
            for operand in (matrix, transpose(matrix)):
                if self._workspace.expand(transpose(operand) * operand).keys() == {()}:
                    self._add("Gram matrix norm", A=operand)

    def _add_product(self, kind: str, left: Expression, right: Expression) -> None:
        if left.is_scalar:
            self._add(f"{kind} norm homogeneity", c=left, A=right)
        elif len(left.shape) == 1:
            self._add(f"{kind} norm of rank one", A=left, B=right)
        else:
            self._add(f"{kind} norm submultiplicativity", A=left, B=right)
            if kind in ("fro", "nuclear"):
                self._add(f"{kind} norm submultiplicativity", A=transpose(right), B=transpose(left))
            if kind == "nuclear":
                self._add("nuclear norm of a product", A=left, B=right)
            if kind == "operator":
                self._add_gram_matrix(left, right)

    def _add_gram_matrix(self, left: Expression, right: Expression) -> None:
        if len(left.shape) == 2 and self._workspace.expand(
            transpose(left)
        ) == self._workspace.expand(right):
            self._add("Gram matrix norm", A=right)

    def _add_eigenvalue(self, node: Expression) -> None:
        matrix = node.arguments[0]
        self._add("eigenvalue bounds", A=matrix)
        for pair in self._iterate_summands(matrix):
            if all(map(self._workspace.is_symmetric, pair)):
                self._add("Weyl's inequality", A=pair[0], B=pair[1])
                self._add("Weyl's inequality", A=pair[1], B=pair[0])
        if matrix.head in ("negate", "-"):
            self._add(
                "negated eigenvalues", A=matrix if matrix.head == "-" else matrix.arguments[0]
            )
        for left, right in self._iterate_factors(matrix):
            if left.is_scalar:
                self._add("scaled eigenvalues", c=left, A=right)
            else:
                self._add_gram_matrix(left, right)

    def _iterate_summands(self, matrix: Expression) -> Iterator[tuple[Expression, Expression]]:
        """Pairs whose sum is the matrix, or is one of its terms."""
        expand = self._workspace.expand
        if matrix.head in ("+", "-"):
            first, second = matrix.arguments
            second = second if matrix.head == "+" else -second
            yield first, second
            yield from (
                (matrix, -x) for x, y in ((first, second), (second, first)) if self._is_operand(y)
            )
        for other in self._operands:
            if other.shape == matrix.shape:
                for part in (other, -other):
                    rest = matrix - part
                    if expand(rest) and (
                        len(expand(rest)) < len(expand(matrix)) or self._is_operand(rest)
                    ):
                        yield part, rest
        if matrix.head == "inv" and (operand := matrix.arguments[0]).head in ("+", "-"):
            # The resolvent identity, about each term that has an inverse.
            for part in operand.arguments:
                inverse = part if part.head == "eye" else call("inv", part)
                if inverse is part or inverse in self._relations.nodes:
                    perturbation = expand(part - operand)
                    yield (
                        inverse,
                        inverse
                        * self._workspace.build_matrix(perturbation, part.shape[0])
                        * matrix,
                    )

    def _is_operand(self, matrix: Expression) -> bool:
        candidates = self._workspace.expand(matrix), self._workspace.expand(-matrix)
        return any(
            x.shape == matrix.shape and self._workspace.expand(x) in candidates
            for x in self._operands
        )

    def _iterate_factors(self, matrix: Expression) -> Iterator[tuple[Expression, Expression]]:
        """Pairs whose product is the matrix up to sign, or is shorter. A scalar comes first."""
        workspace, polynomial = self._workspace, self._workspace.expand(matrix)
        if matrix.head in ("*", "outer"):
            left, right = matrix.arguments
            yield (right, left) if right.is_scalar else (left, right)
        elif matrix.head == "/":
            yield 1 / matrix.arguments[1], matrix.arguments[0]
        elif matrix.head == "inv":
            yield matrix, matrix.arguments[0]
        elif matrix.head in ("negate", "transpose"):
            yield from self._iterate_factors(matrix.arguments[0])
        if len(polynomial) == 1:
            [(word, value)] = polynomial.items()
            if value.rational in (1, -1):
                yield from workspace.iterate_splits(word)
            elif word:
                yield workspace.build_scalar(value), workspace.build_word(word)
        for operand in self._operands:
            if len(workspace.expand(operand)) > 1 or len(operand.shape) == 1:
                yield from self._iterate_cofactors(polynomial, operand)

    def _iterate_cofactors(
        self, polynomial: Polynomial, operand: Expression
    ) -> Iterator[tuple[Expression, Expression]]:
        """The factorizations left*operand*right of the polynomial, in which both are words."""
        candidates = polynomial, self._workspace.subtract({}, polynomial)
        for product, left, right in self._iterate_multiples(polynomial, operand):
            if product in candidates:
                yield self._build_factors(left, operand, right)

    def _iterate_partial_products(
        self, matrix: Expression
    ) -> Iterator[tuple[Expression, Expression]]:
        """Splits such as AB - CD = A(B - D) + (AD - CD), for an operand B - D of the goal."""
        workspace, polynomial = self._workspace, self._workspace.expand(matrix)
        for operand in (x for x in self._operands if len(workspace.expand(x)) > 1):
            for product, left, right in self._iterate_multiples(polynomial, operand):
                rest = workspace.subtract(polynomial, product)
                if 0 < len(rest) <= len(polynomial) and not (left and right):
                    first, second = self._build_factors(left, operand, right)
                    if (first * second).shape == matrix.shape:
                        yield first * second, workspace.build_matrix(rest, matrix.shape[0])

    def _build_factors(
        self, left: Word, operand: Expression, right: Word
    ) -> tuple[Expression, Expression]:
        build = self._workspace.build_word
        if not left:
            return operand, build(right)
        return build(left), operand * build(right) if right else operand

    def _iterate_multiples(
        self, polynomial: Polynomial, operand: Expression
    ) -> Iterator[tuple[Polynomial, Word, Word]]:
        """left*operand*right, for prefixes and suffixes of the polynomial's words and inverses."""
        workspace, middle = self._workspace, self._workspace.expand(operand)
        if len(polynomial) > len(middle):
            return
        rows, columns = (*operand.shape, None)[:2]
        prefixes = [w[:i] for w in polynomial for i in range(1, len(w) + 1)]
        prefixes += [(letter,) for letter in workspace.inverted]
        suffixes = [w[i:] for w in polynomial for i in range(len(w))]
        lefts = dict.fromkeys(w for w in prefixes if w[-1].shape[1] is rows)
        rights = dict.fromkeys(w for w in suffixes if w[0].shape[0] is columns)
        for left, right in itertools.product([(), *lefts], [(), *rights]):
            if left or right:
                yield (
                    workspace.reduce((left + w + right, c) for w, c in middle.items()),
                    left,
                    right,
                )
