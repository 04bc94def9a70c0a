"""Changes to the range of a sum or a product: single terms, splits, shifts and literal lengths."""

import itertools

from ratecheck.certificates import Step
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import Expression, call, canonicalize, instantiate_body, number
from ratecheck.prove.sums._algebra import is_series
from ratecheck.prove.sums._script import SumScript

MAX_LITERAL_TERMS = 24
MAX_OFFSET = 8


def replace_range(node: Expression, low: Expression, high: Expression) -> Expression:
    return node.with_arguments(*node.arguments[:2], low, high)


def move_endpoint(script: SumScript, node: Expression, side: int, step: int) -> Expression:
    """Replace the node by one whose low (side 0) or high (1) endpoint is `step` = ±1 greater."""
    ends = list(node.arguments[2:])
    ends[side] = script.algebra.simplify(ends[side] + step)
    moved = replace_range(node, *ends)
    is_shrinking = step == (-1 if side else 1)
    outer, inner = (node, moved) if is_shrinking else (moved, node)
    term = instantiate_body(outer, outer.arguments[2 + side])
    if node.head == "product":
        if not (side and is_shrinking):
            raise NotApplicableError("only the last factor of a product can be removed")
        value = inner * term
    else:
        value = inner + term if is_shrinking else outer - term

    def prove_equation(local: SumScript) -> Step:
        equation = local.cite_for_node("{} last term" if side else "{} first term", outer)
        local.apply("rewrite", old=equation.arguments[0], new=equation.arguments[1])
        for leaf in local.list_leaves():
            if leaf is not inner and _is_same_sum(local, leaf, inner):
                _identify_sums(local, leaf, inner)
        return local.close([])

    script.establish_by_method(call("==", node, value), prove_equation)
    script.replace(node, value)
    return moved


def _is_same_sum(script: SumScript, first: Expression, second: Expression) -> bool:
    return has_same_terms(first, second) and get_offsets(script, first, second) == [0, 0]


def _identify_sums(script: SumScript, old: Expression, new: Expression) -> None:
    """Rewrite the endpoints of `old` in the conclusion to the equal ones of `new`."""
    for first, second in zip(old.arguments[2:], new.arguments[2:], strict=True):
        if canonicalize(replace_range(old, first, first)) is not canonicalize(
            replace_range(old, second, second)
        ):
            script.establish_fact(call("==", first, second))
            script.apply("rewrite", old=first, new=second)


def has_same_terms(first: Expression, second: Expression) -> bool:
    if first.head != second.head or first.head not in ("sum", "product"):
        return False
    one = number(1)
    return canonicalize(replace_range(first, one, one)) is canonicalize(
        replace_range(second, one, one)
    )


def get_offsets(script: SumScript, first: Expression, second: Expression) -> list[int | None]:
    """By how much each endpoint of `first` exceeds that of `second`, if by a constant."""
    return list(
        map(script.algebra.get_offset, first.arguments[2:], second.arguments[2:], strict=True)
    )


def change_range(script: SumScript, node: Expression, target: Expression) -> None:
    """Replace the node by the one with the range of `target`, and the terms in between."""
    offsets = get_offsets(script, target, node)
    if any(offset is None or abs(offset) > MAX_OFFSET for offset in offsets):
        raise NotApplicableError("the ranges do not differ by a few terms")
    moves = [
        (side, 1 if x > 0 else -1) for side, x in enumerate(offsets) if x for _ in range(abs(x))
    ]
    # Terms are added before any is removed, so that the range does not become empty.
    for side, step in sorted(moves, key=lambda move: move[1] == (-1 if move[0] else 1)):
        node = move_endpoint(script, node, side, step)
    if canonicalize(node) is not canonicalize(target):

        def prove_equation(local: SumScript) -> Step:
            _identify_sums(local, node, target)
            return local.close([])

        script.establish_by_method(call("==", node, target), prove_equation)
        script.replace(node, target)


def get_length(script: SumScript, node: Expression) -> int | None:
    """The number of terms, if it is a constant."""
    offset = script.algebra.get_offset(node.arguments[3], node.arguments[2])
    return None if offset is None else max(offset + 1, 0)


def expand_terms(script: SumScript, node: Expression) -> None:
    """Replace a sum or a product of a constant number of terms by those terms."""
    for _ in range(get_length(script, node) or 0):
        node = move_endpoint(script, node, 1, -1)
    script.replace_by_equation(script.cite_for_node("empty {}", node))


def align_ranges(script: SumScript) -> bool:
    """Express one sum by a shorter one with the same terms. Returns whether there was one."""
    leaves = script.list_leaves(with_hypotheses=True)
    for outer, inner in itertools.permutations(leaves, 2):
        if has_same_terms(outer, inner) and script.mark_visited(("align", outer, inner)):
            with script.begin_transaction():
                _split_range(script, outer, inner)
                return True
    return False


def _split_range(script: SumScript, outer: Expression, inner: Expression) -> None:
    low, high = get_offsets(script, inner, outer)
    if low is not None and high is not None and max(abs(low), abs(high)) <= MAX_OFFSET:
        if high > 0 or (high == 0 and low < 0):
            raise NotApplicableError("the other sum is the longer one")
        return change_range(script, outer, inner)
    if outer.head != "sum" or 0 not in (low, high) or (low == 0 and is_series(inner)):
        raise NotApplicableError("the sums share no endpoint")
    middle = inner.arguments[3] if low == 0 else inner.arguments[2] - 1
    script.replace_by_equation(script.cite_for_node("{} split", outer, m=middle))
    return None
