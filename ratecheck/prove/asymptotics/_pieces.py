"""A short description of a union of cells, without the cuts that the search happened to make."""

from collections import Counter
from collections.abc import Sequence

from ratecheck.prove.asymptotics._linear import Cell, Constraint, is_empty, is_entailed


def merge_cells(base: Cell, inside: Sequence[Cell], outside: Sequence[Cell]) -> tuple[Cell, ...]:
    """Few pieces that, within `base`, cover every cell `inside` and meet no cell `outside`.

    A piece starts from all the known constraints that a cell satisfies, and drops the redundant
    ones. Those that the fewest other cells share are dropped first.
    """
    known = {c for cell in inside for c in cell} | {c.negate() for cell in outside for c in cell}
    known |= {c._replace(is_strict=False) for c in known}
    candidates = sorted(c for c in known if not is_entailed(base, c))
    entailed = [{c for c in candidates if is_entailed((*base, *cell), c)} for cell in inside]
    counts = Counter(c for constraints in entailed for c in constraints)

    def get_rank(c: Constraint) -> tuple[object, ...]:
        return counts[c], not c.is_strict, -sum(abs(x) for _, x in c.terms), c

    pieces: list[set[Constraint]] = []
    for constraints in entailed:
        if not any(piece <= constraints for piece in pieces):
            piece = set(constraints)
            for c in sorted(constraints, key=get_rank):
                if all(is_empty((*base, *(piece - {c}), *cell)) for cell in outside):
                    piece.remove(c)
            pieces.append(piece)
    for piece in list(pieces):
        others = [other for other in pieces if other is not piece]
        if all(any(other <= constraints for other in others) for constraints in entailed):
            pieces = others
    return tuple(tuple(sorted(piece, key=lambda c: (-len(c.terms), c))) for piece in pieces)


def intersect_cells(base: Cell, first: Sequence[Cell], second: Sequence[Cell]) -> list[Cell]:
    """The nonempty intersections of a cell of `first` with a cell of `second`."""
    return [(*a, *b) for a in first for b in second if not is_empty((*base, *a, *b))]
