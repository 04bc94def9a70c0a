"""A solidus that print leaves ambiguous, as in `\\log n/n` or `x/2y`, spelled out both ways."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from ratecheck.manuscripts._facts import Fact
from ratecheck.manuscripts._latex import GROUP, SYMBOL, get_base_letters, get_letters

_MAX_AMBIGUITIES = 2
_ATOM = rf"(?:{SYMBOL}|\d+(?!\d))(?:\^(?:{GROUP}|\w))?"
_PATTERNS = [
    (
        re.compile(rf"(\\(?:log|ln)) ?({_ATOM}) ?/ ?({_ATOM}|\([^()]*\))(?! ?[\w(])"),
        (r"\1(\2)/\3", r"\1(\2/\3)"),
    ),
    (re.compile(rf"/ ?({_ATOM}) ?({_ATOM})(?! ?[\w(])"), (r"/\1 \\cdot \2", r"/(\1 \2)")),
]


def list_readings(text: str, scope: Sequence[Fact]) -> list[tuple[str, list[Fact]]]:
    """Each way to read the ambiguities of a step and of its definitions; none if it has none."""
    letters = get_letters(text)
    used = [f for f in scope if f.kind == "definition" and get_base_letters(f.subject) & letters]
    choices = {
        match[0]: [match.expand(template) for template in templates]
        for formula in [text, *(fact.value for fact in used)]
        for pattern, templates in _PATTERNS
        for match in pattern.finditer(formula)
    }
    if not 0 < len(choices) <= _MAX_AMBIGUITIES:
        return []
    readings = []
    for spellings in product(*choices.values()):
        chosen = dict(zip(choices, spellings, strict=True))
        facts = [
            replace(f, value=_replace_spellings(f.value, chosen)) if f in used else f for f in scope
        ]
        readings.append((_replace_spellings(text, chosen), facts))
    return readings


def _replace_spellings(formula: str, spellings: dict[str, str]) -> str:
    for pattern, _ in _PATTERNS:
        formula = pattern.sub(lambda match: spellings.get(match[0], match[0]), formula)
    return formula
