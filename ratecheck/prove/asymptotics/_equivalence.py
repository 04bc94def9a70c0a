"""A certificate that conditions hold exactly on their region."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ratecheck.claims import Result, Verdict, join_certificates
from ratecheck.expressions import Expression, Problem, call, get_conjuncts
from ratecheck.prove.asymptotics._conditions import (
    DEFAULT_TIME_LIMIT,
    decide_with_time_limit,
    parse_relations,
)
from ratecheck.prove.asymptotics._implication import prove_implication
from ratecheck.prove.asymptotics._linear import Cell
from ratecheck.prove.asymptotics._region import Region

_MAX_IMPLICATIONS = 256


def certify_region(region: Region, *, time_limit: float = DEFAULT_TIME_LIMIT) -> Result:
    """Prove that the conditions hold on each piece of an exact region, and nowhere else.

    Each piece implies the conditions. Conversely, the conditions and one violated inequality of
    each other piece imply the last piece, for every choice of those inequalities.
    """
    if not region.is_exact:
        return Result(Verdict.INCONCLUSIVE, "part of the domain is undecided")
    if math.prod(map(len, region.cells[:-1])) > _MAX_IMPLICATIONS:
        return Result(Verdict.INCONCLUSIVE, f"it needs over {_MAX_IMPLICATIONS} implications")

    def prove_equivalence() -> Result:
        results = []
        for problem in _iterate_implications(region.problem, region.cells):
            results.append(prove_implication(problem))
            if not results[-1]:
                return results[-1]
        summary = f"the conditions hold exactly where {region}"
        return Result(Verdict.PROVED, summary, certificate=join_certificates(results))

    return decide_with_time_limit(time_limit, prove_equivalence)


def _iterate_implications(problem: Problem, pieces: Sequence[Cell]) -> Iterator[Problem]:
    def parse_cell(cell: Cell) -> tuple[Expression, ...]:
        return tuple(x for c in cell for x in parse_relations(c.format(), problem))

    for piece in pieces:
        yield replace(problem, premises=parse_cell(piece))
    last = parse_cell(pieces[-1]) if pieces else parse_relations("0 > 1", problem)
    if not last:
        return  # The piece is the whole domain.
    conclusion = call("and", *last) if last[1:] else last[0]
    for choice in itertools.product(*pieces[:-1]):
        violated = parse_cell(tuple(c.negate() for c in choice))
        premises = (*violated, *get_conjuncts(problem.statement))
        yield replace(problem, statement=conclusion, premises=premises)
