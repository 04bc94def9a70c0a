"""Operations on parsed operands. Row vectors and an unsized identity exist only while parsing."""

from dataclasses import dataclass, replace

from ratecheck.expressions import Expression, SortError, call, substitute, variable

UNKNOWN_DIMENSION = variable("?")
"""The dimension of an identity matrix that is written I, until an operation determines it."""


@dataclass(frozen=True)
class RowVector:
    """scale*transpose(vector)*matrix."""

    vector: Expression
    matrix: Expression | None = None
    scale: Expression | None = None

    def get_column(self) -> Expression:
        """Its transpose."""
        column = self.vector
        if self.matrix:
            column = _multiply_operands(call("transpose", self.matrix), column)
        return self.scale * column if self.scale else column


type Term = Expression | RowVector


def require_expression(term: Term) -> Expression:
    """The term, unless it is a row vector."""
    if isinstance(term, RowVector):
        raise SortError("a transposed vector must multiply a vector, or be multiplied by one")
    return term


def transpose(term: Term) -> Term:
    """The transpose of a matrix, a vector or a row vector."""
    if isinstance(term, RowVector):
        return term.get_column()
    return RowVector(term) if len(term.shape) == 1 else call("transpose", term)


def negate(term: Term) -> Term:
    """The additive inverse."""
    return RowVector(-term.get_column()) if isinstance(term, RowVector) else -term


def apply_operator(head: str, left: Term, right: Term) -> Term:
    """One of + - * / applied to two terms."""
    if isinstance(left, RowVector):
        return _apply_to_row(head, left, right)
    if isinstance(right, RowVector) and head == "*":
        if left.shape:
            return call("outer", left, right.get_column())
        return replace(right, scale=left * right.scale if right.scale else left)
    return Expression(head, _unify_dimensions(left, require_expression(right)))


def _apply_to_row(head: str, row: RowVector, right: Term) -> Term:
    if isinstance(right, RowVector):
        if head in "+-":
            return RowVector(call(head, row.get_column(), right.get_column()))
    elif not right.shape:
        return RowVector(call(head, row.get_column(), right))
    elif head == "*":
        product = _multiply_operands(row.matrix, right) if row.matrix else right
        if len(right.shape) == 2:
            return replace(row, matrix=product)
        inner_product = call("dot", row.vector, product)
        return row.scale * inner_product if row.scale else inner_product
    raise SortError(f"'{head}' does not apply to a transposed vector and this operand")


def _multiply_operands(left: Expression, right: Expression) -> Expression:
    return Expression("*", _unify_dimensions(left, right))


def _unify_dimensions(left: Expression, right: Expression) -> tuple[Expression, Expression]:
    if left.shape and right.shape:
        name = UNKNOWN_DIMENSION.name
        left = substitute(left, {name: right.shape[0]})
        right = substitute(right, {name: left.shape[-1]})
    return left, right


def build_relation(head: str, left: Expression, right: Expression) -> Expression:
    """A relation. Vectors are compared entry by entry, and 0 is also the zero vector or matrix."""
    left, right = _unify_dimensions(left, right)
    array = left if left.shape else right
    if not array.shape or head in ("~", "->"):
        return Expression(head, (left, right))
    if head in ("==", "!=") or len(array.shape) == 2:
        if not (left.shape and right.shape):
            is_square = len(array.shape) == 2 and array.shape[0] is array.shape[1]
            zero = 0 * (call("eye", array.shape[0]) if is_square else array)
            left, right = (zero if side.rational == 0 else side for side in (left, right))
        return call(head, left, right)
    lesser, greater = ("max", "min") if head[0] == "<" else ("min", "max")
    if left.shape and right.shape:
        return call(head, call(lesser, left - right), 0)
    if left.shape:
        return call(head, call(lesser, left), right)
    return call(head, left, call(greater, right))
