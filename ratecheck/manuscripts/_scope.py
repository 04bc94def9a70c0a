"""The facts in force at one point of a manuscript, and how a new fact changes them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from ratecheck.errors import InputError
from ratecheck.manuscripts._facts import REVERSED_SIGNS, Fact
from ratecheck.manuscripts._latex import get_base_letters, get_letters, is_symbol, normalize_symbol
from ratecheck.parsing import parse_expression

type Scope = tuple[Fact, ...]

MAX_FACTS = 600
_DESCRIPTIONS = frozenset(
    ["range", "real", "integer", "shape", "structure", "distribution", "constant"]
)


def add_facts(scope: Scope, facts: Sequence[Fact], *, shared_level: int = -1) -> Scope:
    """The scope after a clause that states `facts`.

    A proof never widens a range of its statement, whose facts have the level `shared_level`.
    """
    described = {fact.key for fact in scope if _is_description(fact) and not fact.is_tentative}
    added = []
    for fact in facts:
        if fact.binding == "default" and fact.key in described:
            fact = replace(fact, is_tentative=True)
        added.append(fact)
    kept = list(scope)
    for fact in added:
        updated = (_update_fact(old, fact, old.level == shared_level) for old in kept)
        kept = [old for old in updated if old is not None]
    added = [
        new
        for new in added
        if not (new.is_tentative and any(are_conflicting(old, new) for old in kept))
    ]
    updated_scope = (*kept, *added)
    if len(updated_scope) <= MAX_FACTS:
        return updated_scope
    caveat = Fact("caveat", value="too many hypotheses are in force", level=updated_scope[-1].level)
    return (caveat, *updated_scope[-MAX_FACTS // 2 :])


def _is_description(fact: Fact) -> bool:
    return fact.kind in _DESCRIPTIONS or fact.kind == "definition"


def find_piecewise_caveats(facts: Sequence[Fact]) -> Iterable[Fact]:
    """A sentence that defines a name twice defines it by cases."""
    definitions = [fact for fact in facts if fact.kind == "definition"]
    for index, fact in enumerate(definitions):
        if any(old.key == fact.key and old.value != fact.value for old in definitions[:index]):
            reason = f"{fact.subject} is given several values"
            yield Fact("caveat", fact.subject, value=reason, letters=get_base_letters(fact.subject))


def _update_fact(old: Fact, new: Fact, is_shared: bool) -> Fact | None:
    """What remains of `old` once `new` is stated."""
    if are_conflicting(old, new) and (old.is_tentative or not new.is_tentative):
        return None  # The text has moved on to another case.
    if new.is_tentative or new.kind in ("caveat", "import"):
        return old
    is_same = old.key == new.key and old.kind != "caveat"
    if is_same and old.kind == "definition":
        is_rebound = new.binding in ("replace", "weaken")
        if new.kind in ("definition", "mention") or (is_rebound and "(" in old.subject):
            return None
        return replace(old, is_tentative=True, binding="weaken") if is_rebound else old
    if new.binding not in ("replace", "weaken") or is_shared or old.is_standing:
        return old
    is_nested = new.lifetime != "block" or new.level > 0
    if old.level == new.level and old.lifetime == "block" and is_nested:
        return old  # "Let x < 1. For all x > 0, ..." means both.
    return _rebind_fact(old, new, is_same)


def _rebind_fact(old: Fact, new: Fact, is_same: bool) -> Fact | None:
    letters = get_base_letters(new.subject)
    if is_same:
        if old.kind == "integer" and new.kind == "range":
            return old
        return None if new.binding == "replace" else replace(old, is_tentative=True)
    if old.kind == "caveat" and old.letters & letters and new.binding == "replace":
        remaining = old.letters - letters
        return replace(old, letters=remaining) if remaining else None
    if old.kind == "condition" and old.all_letters & letters:
        return None if old.is_tentative else replace(old, is_tentative=True)
    return old


@lru_cache(maxsize=1000)
def _parse_rational(text: str) -> Fraction | None:
    try:
        return parse_expression(text.replace(r"\left(", "(").replace(r"\right)", ")")).rational
    except InputError:
        return None


def are_conflicting(old: Fact, new: Fact) -> bool:
    """Whether two bounds leave at most one point between them."""
    if (
        old.sign not in REVERSED_SIGNS
        or new.sign not in REVERSED_SIGNS
        or r"\ne" in (old.sign, new.sign)
    ):
        return False
    is_old_upper, is_new_upper = (fact.sign in ("<", r"\le") for fact in (old, new))
    old_value, new_value = normalize_symbol(old.value), normalize_symbol(new.value)
    if (old.key, old_value) == (new_value, new.key):
        return is_old_upper == is_new_upper
    if old.key != new.key or is_old_upper == is_new_upper:
        return False
    if old_value == new_value:
        return True
    low, high = (new, old) if is_old_upper else (old, new)
    lower, upper = _parse_rational(low.value), _parse_rational(high.value)
    return lower is not None and upper is not None and lower >= upper


def end_sentence(scope: Scope) -> Scope:
    """The scope of the next sentence, in which "for n = 1" may or may not still apply."""
    return tuple(
        replace(fact, is_tentative=True)
        if fact.kind == "definition" and fact.lifetime == "paragraph"
        else fact
        for fact in scope
        if fact.lifetime != "sentence"
    )


def end_paragraph(scope: Scope, *, is_in_block: bool) -> Scope:
    """The scope of the next paragraph. In running text, a quantifier becomes tentative."""
    kept = []
    for fact in scope:
        if fact.kind == "definition" and fact.binding == "default" and not get_letters(fact.value):
            continue  # A value that the text mentions in passing, as in "we ran n = 300 trials".
        if fact.lifetime != "paragraph" or (is_in_block and fact.kind != "definition"):
            kept.append(fact)
        elif not fact.is_tentative and fact.kind in ("range", "condition"):
            kept.append(replace(fact, is_tentative=True))
    return tuple(kept)


def _is_formula(value: str) -> bool:
    """A number or another name is a temporary assignment, and not a persistent definition."""
    return bool(get_letters(value)) and not is_symbol(value)


def end_section(scope: Scope, *, is_subsection: bool) -> Scope:
    """The scope of the next section: standing assumptions, and deliberate definitions."""
    kept = []
    for fact in scope:
        is_deliberate = not (fact.binding == "default" or fact.is_tentative or fact.is_local)
        if (
            fact.lifetime == "document"
            or (is_subsection and fact.is_standing)
            or (fact.kind == "definition" and is_deliberate and _is_formula(fact.value))
            or (fact.kind == "caveat" and fact.subject)
        ):
            kept.append(fact)
        elif is_subsection and fact.kind in ("range", "condition") and fact.lifetime == "block":
            kept.append(replace(fact, is_tentative=True))
    return tuple(kept)
