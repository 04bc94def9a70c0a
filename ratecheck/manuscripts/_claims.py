"""The links of a chain of relations: which define a name, and which claim something."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ratecheck.manuscripts._displays import Chain
from ratecheck.manuscripts._facts import DEFINITION_SIGNS, Fact, get_defined_head, read_hypothesis
from ratecheck.manuscripts._latex import is_symbol, normalize_symbol
from ratecheck.manuscripts._passages import Passage
from ratecheck.manuscripts._scope import Scope, add_facts


@dataclass(eq=False)
class Candidate:
    """The link `index` of `chain`. Text that comes later may still add caveats to its `scope`."""

    chain: Chain
    index: int
    scope: Scope
    passage: Passage
    skip_reason: str = ""

    def add_later_facts(self, facts: Sequence[Fact]) -> None:
        """Apply facts from later text, which may supply a range but never overrule one."""
        tentative = [
            replace(
                fact, binding="default", is_tentative=fact.is_tentative or fact.kind == "condition"
            )
            for fact in facts
        ]
        self.scope = add_facts(self.scope, tentative)


def read_definitions(chain: Chain, scope: Scope, *, may_define: bool) -> dict[int, Fact]:
    """What each link that is a definition states, by the index of the link."""
    definitions = {}
    for index, relation in enumerate(chain.relations):
        link = Chain(chain.sides[index : index + 2], [relation])
        head = get_defined_head(link) if index == 0 else None
        if relation.sign in DEFINITION_SIGNS or (head and (may_define or _is_new(head, scope))):
            is_deliberate = relation.sign != "=" or may_define or "(" in (head or "")
            definitions[index] = replace(read_hypothesis(link)[0], is_local=not is_deliberate)
    return definitions


def _is_new(head: str, scope: Scope) -> bool:
    """`x = ...` fixes a number, and `f(x) = ...` defines f unless f already has a meaning."""
    key = normalize_symbol(head.partition("(")[0])
    kinds = {fact.kind for fact in scope if fact.key == key and not fact.is_tentative}
    if "(" not in head:
        return not kinds & {"definition", "shape"}
    is_standard = re.match(r"\\(Gamma|zeta|Phi)\b|B ?\(", head)
    return not (kinds - {"mention"} or is_standard or "'" in head)


def read_derived_ranges(chain: Chain, scope: Scope) -> list[Fact]:
    """A display such as `x <= 1` restricts the later steps, however it was derived."""
    if not (is_symbol(chain.sides[0]) or is_symbol(chain.sides[-1])):
        return []
    defined = {fact.key for fact in scope if fact.kind == "definition"}
    return [fact for fact in read_constraints([chain], "range") if fact.key not in defined]


def read_constraints(chains: Iterable[Chain], *kinds: str) -> list[Fact]:
    """The facts of these `kinds` in `chains`, as tentative ones."""
    facts = (fact for chain in chains for fact in read_hypothesis(chain))
    return [replace(fact, is_tentative=True) for fact in facts if fact.kind in kinds]
