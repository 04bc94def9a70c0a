"""The noncommutative normal form: a matrix as a linear combination of words in opaque matrices.

Only laws that hold in every dimension are used: those of a ring with transposition, M inv(M) = I,
the linearity of traces and finite sums, tr AB = tr BA = tr B'A', and that a 1 x 1 matrix is a
scalar. A vector is a column. Every tree that is expanded must be defined.
"""

import functools
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ratecheck.certificates.goals._goal import Goal
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import Field, NotApplicableError, Term, is_elementary, translate
from ratecheck.expressions import Expression, call, canonicalize, number, variable

type Word = tuple[Letter, ...]
type Polynomial = dict[Word, Term]

_ONE = number(1)
_MAX_EXPONENT = 64
_MAX_PRODUCT_SIZE = 20_000


class Letter(NamedTuple):
    """An opaque matrix, transposed if `orientation` is -1 and symmetric if it is 0."""

    rank: tuple[int, str]
    orientation: int
    shape: tuple[Expression, ...]
    variables: frozenset[str]
    key: Hashable


def transpose_word(word: Word) -> Word:
    return tuple(x._replace(orientation=-x.orientation, shape=x.shape[::-1]) for x in word[::-1])


def transpose_polynomial(polynomial: Polynomial) -> Polynomial:
    return {transpose_word(word): value for word, value in polynomial.items()}


def _get_degree(word: Word) -> tuple[int, list[tuple[int, str]]]:
    return len(word), sorted((letter.rank for letter in word), reverse=True)


class MatrixAlgebra:
    """Normal forms at one point of a goal. Each rewrite replaces a word by an equal polynomial.

    The index of a sum stands for any integer in its range, which is fixed and not empty.
    """

    def __init__(self, goal: Goal, field: Field) -> None:
        self.goal, self.field, self.one = goal, field, field.make_term(1)
        self.rewrites: dict[Word, Polynomial] = {}
        self.scalars: dict[Hashable, Term] = {}
        self.nonzero_factors: set[Term] = set()
        self.inverted: dict[Letter, Polynomial] = {}
        self._inverses: dict[Hashable, Polynomial] = {}
        self._ranges: dict[str, Expression] = {}
        self._dependencies: dict[str, frozenset[str]] = {}
        self._normalizer = Scope(field).normalizer
        self.expand = functools.cache(self._expand_uncached)

    def add_premises(self, premises: Iterable[Expression]) -> None:
        """Use hypotheses: an equation as a rewrite, and a nonzero scalar as a divisor."""
        for premise in premises:
            if premise.head not in ("==", "!=") or not self.goal.is_evident(premise):
                raise NotApplicableError(f"{premise!s:.60} is not a hypothesis with == or !=")
            difference = call("-", *premise.arguments)
            if premise.head == "==":
                self.add_relation(self.expand(difference))
            else:
                factors = self.expand_scalar(difference).factors[1] if difference.is_scalar else []
                self.nonzero_factors.update(factor.monic[0] for factor, _ in factors)

    def add_relation(self, zero: Polynomial) -> None:
        """Rewrite the leading word of a zero polynomial, and that of its transpose, from now on."""
        for terms in (zero.items(), transpose_polynomial(zero).items()):
            rest = self.reduce(terms)
            if word := max(rest, key=lambda w: (_get_degree(w), w), default=()):
                leading = rest.pop(word)
                if all(x.monic[0] in self.nonzero_factors for x, k in leading.factors[1] if k > 0):
                    self.rewrites[word] = {w: -value / leading for w, value in rest.items()}
                    self.expand.cache_clear()

    def reduce(self, terms: Iterable[tuple[Word, Term]]) -> Polynomial:
        """The sum of the terms, with every rewrite applied and 1 x 1 subwords as coefficients."""
        total: Polynomial = {}
        stack = list(terms)
        while stack:
            word, value = stack.pop()
            self.field.budget.spend(0.2 + len(word) ** 2 / 50 + len(word) ** 3 / 2000)
            if found := self._find_rewrite(word):
                start, stop, image = found
                stack += ((word[:start] + w + word[stop:], value * c) for w, c in image.items())
            else:
                total[word] = total[word] + value if word in total else value
        return {word: value for word, value in total.items() if not value.is_zero}

    def _find_rewrite(self, word: Word) -> tuple[int, int, Polynomial] | None:
        spans = [(i, j) for j in range(1, len(word) + 1) for i in reversed(range(j))]
        for start, stop in spans if self.rewrites else ():
            if (image := self.rewrites.get(word[start:stop])) is not None:
                return start, stop, image
        for start, stop in spans:
            is_scalar = word[start].shape[0] is word[stop - 1].shape[1] is _ONE
            if is_scalar and all(x.variables.isdisjoint(self._ranges) for x in word[start:stop]):
                return start, stop, {(): self._make_trace(word[start:stop])}
        return None

    def multiply(self, first: Polynomial, second: Polynomial) -> Polynomial:
        if len(first) * len(second) > _MAX_PRODUCT_SIZE:
            raise NotApplicableError(f"a product has over {_MAX_PRODUCT_SIZE} terms")
        return self.reduce((u + v, a * b) for u, a in first.items() for v, b in second.items())

    def subtract(self, first: Polynomial, second: Polynomial) -> Polynomial:
        return self.reduce([*first.items(), *((word, -value) for word, value in second.items())])

    def _expand_uncached(self, node: Expression) -> Polynomial:
        if node.is_scalar:
            return self.reduce([((), self.expand_scalar(node))])
        match node.head, node.arguments:
            case "eye", _:
                return {(): self.one}
            case "+" | "-", [a, b]:
                return self.subtract(self.expand(a), self.expand(-b if node.head == "+" else b))
            case "negate", [a]:
                return self.subtract({}, self.expand(a))
            case "*" | "/", [a, b]:
                return self.multiply(self.expand(a), self.expand(1 / b if node.head == "/" else b))
            case "outer", [a, b]:
                return self.multiply(self.expand(a), transpose_polynomial(self.expand(b)))
            case "transpose", [a]:
                return self.reduce(transpose_polynomial(self.expand(a)).items())
            case "inv", [a]:
                return self._invert_polynomial(self.expand(a))
            case "^", [a, k] if k.rational in range(-_MAX_EXPONENT, _MAX_EXPONENT + 1):
                exponent = int(k.rational or 0)
                factors = [self.expand(call("inv", a) if exponent < 0 else a)] * abs(exponent)
                return functools.reduce(self.multiply, factors, {(): self.one})
            case "sum", [body, index, low, high] if low is _ONE and self._bind_index(
                index.name, high
            ):
                terms = self.expand(body).items()
                return self.reduce(self._sum_term(*term, index.name) for term in terms)
        shape, key = (*node.shape, _ONE)[:2], canonicalize(node)
        is_symmetric = node.shape == shape[::-1] and self.goal.is_evident(
            call("==", call("transpose", node), node)
        )
        letter = Letter((0, str(key)), int(not is_symmetric), shape, node.variables, key)
        return self.reduce([((letter,), self.one)])

    def _invert_polynomial(self, matrix: Polynomial) -> Polynomial:
        if not matrix:
            raise NotApplicableError("the zero matrix has no inverse")
        word = next(iter(matrix))
        if len(matrix) == 1 and all(x.shape[0] is x.shape[1] for x in word):
            factors = [self.inverted.get(x) or self._make_inverse({(x,): self.one}) for x in word]
            return functools.reduce(self.multiply, factors[::-1], {(): self.one / matrix[word]})
        return self._make_inverse(matrix)

    def _make_inverse(self, matrix: Polynomial) -> Polynomial:
        if (key := frozenset(matrix.items())) not in self._inverses:
            transposed = self.reduce(transpose_polynomial(matrix).items())
            letters = [letter for word in matrix for letter in word]
            names = (self._dependencies[x] for value in matrix.values() for x in value.variables)
            variables = frozenset[str]().union(*names, *(x.variables for x in letters))
            rank = sum(1 + x.rank[0] for x in letters), str(len(self._inverses))
            shape = (max(matrix, key=len)[0].shape[0],) * 2
            letter = Letter(rank, int(matrix != transposed), shape, variables, key)
            for word, operand in (((letter,), matrix), (transpose_word((letter,)), transposed)):
                self.inverted[word[0]] = operand
                self._inverses[frozenset(operand.items())] = {word: self.one}
                product = {w + word: value for w, value in operand.items()}
                self.add_relation({**product, (): -self.one})
        return self.reduce(self._inverses[key].items())

    def _bind_index(self, index: str, count: Expression) -> bool:
        """Whether `index` is not free in the goal, and always ranges from 1 to `count` >= 1."""
        is_valid = index not in self.goal.variables and self.goal.is_evident(count >= 1)
        return is_valid and self._ranges.setdefault(index, count) is count

    def _sum_term(self, word: Word, value: Term, index: str) -> tuple[Word, Term]:
        """The factors at either end that do not depend on `index` come out of the sum."""
        if any(index in self._dependencies[name] for name in value.variables):
            raise NotApplicableError(f"a coefficient depends on the index {index}")
        count = self._ranges[index]
        if not (varying := [i for i, letter in enumerate(word) if index in letter.variables]):
            return word, value * self.expand_scalar(count)
        body = word[varying[0] : varying[-1] + 1]
        transposed = transpose_word(body)
        key = index, min(body, transposed)
        orientation = (body == key[1]) - (transposed == key[1])
        variables = count.variables.union(*(x.variables for x in body)) - {index}
        rank = len(body), " ".join(f"{x.rank[1]}{x.orientation}" for x in key[1])
        letter = Letter(rank, orientation, (body[0].shape[0], body[-1].shape[1]), variables, key)
        return (*word[: varying[0]], letter, *word[varying[-1] + 1 :]), value

    def expand_scalar(self, node: Expression) -> Term:
        """A scalar tree as a term, in which each remaining opaque scalar is a variable."""
        match node.head, node.arguments:
            case "trace", [a]:
                return self.take_trace(self.expand(a), a.shape[0])
            case "dot", [a, b]:
                return self.expand_scalar(call("trace", call("outer", a, b)))
            case "norm", [a] if len(a.shape) == 1 and not node.name:
                return self.expand_scalar(call("sqrt", call("dot", a, a)))
            case "norm", [a] if node.name == "fro":
                return self.expand_scalar(call("sqrt", call("trace", call("transpose", a) * a)))
            case "norm" | "det" | "lambda_min" | "lambda_max", [a] if len(a.shape) == 2:
                operands = [a, call("transpose", a)]
                operands += [-x for x in operands if node.head == "norm"]
                orbit = frozenset(frozenset(self.expand(x).items()) for x in operands)
                key = node.head, node.name, frozenset(a.shape), orbit
                return self._make_scalar(key, node.variables)
        if node.head == "variable" or not is_elementary(node):
            return self._make_scalar(canonicalize(node), node.variables)
        parts = {f"z{i}": x for i, x in enumerate(node.arguments)}
        values = {name: self.expand(x).get((), self.one * 0) for name, x in parts.items()}
        return translate(node.with_arguments(*map(variable, parts)), self._normalizer, values)

    def take_trace(self, matrix: Polynomial, dimension: Expression) -> Term:
        """A rotation of a word is rewritten only if that lowers its degree, so this terminates."""
        total = self.one * 0
        for word, value in matrix.items():
            trace = None if word else self.expand_scalar(dimension)
            for rotated in (word[i:] + word[:i] for i in range(1, len(word))):
                image = self.reduce([(rotated, self.one)])
                if all(_get_degree(w) < _get_degree(word) for w in image):
                    trace = self.take_trace(image, rotated[0].shape[0])
                    break
            total += value * (trace or self._make_trace(word))
        return total

    def _make_trace(self, word: Word) -> Term:
        rotations = (w[i:] + w[:i] for w in (word, transpose_word(word)) for i in range(len(w)))
        variables = frozenset[str]().union(*(letter.variables for letter in word))
        return self._make_scalar(frozenset(rotations), variables)

    def _make_scalar(self, key: Hashable, variables: frozenset[str]) -> Term:
        if key not in self.scalars:
            name = f"@{len(self.scalars)}"
            self.scalars[key], self._dependencies[name] = self.field.make_variable(name), variables
        return self.scalars[key]
