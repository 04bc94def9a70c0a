"""What a manuscript says about its variables, and the facts that one formula states."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ratecheck.manuscripts._displays import Chain
from ratecheck.manuscripts._latex import (
    ELLIPSIS,
    SYMBOL,
    get_base_letters,
    get_letters,
    is_symbol,
    is_symbol_list,
    mentions_symbol,
    normalize_symbol,
    split_top_level,
)

type FactKind = Literal[
    "range", "condition", "real", "integer", "shape", "structure", "distribution", "independent",
    "constant", "approach", "definition", "mention", "caveat", "import",
]  # fmt: skip
type Lifetime = Literal["sentence", "paragraph", "block", "section", "document"]

REVERSED_SIGNS = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", r"\ne": r"\ne"}
NEGATED_SIGNS = {"<": r"\ge", ">": r"\le", r"\le": ">", r"\ge": "<", "=": r"\ne"}
DEFINITION_SIGNS = frozenset([":=", "=:", r"\equiv"])

_SIZES = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)(?![a-z])")
_ORDER = re.compile(
    r"(?<![a-zA-Z\\])(?:[oO]|\\Omega|\\Theta)\}?(?:_\{?[pP]\}?)? ?(?:\\left|\\[bB]ig+l?)?\("
)
_OPERATOR = re.compile(r"(?:\\\w+\W*)?(?:[EP]|[vV]ar|[cC]ov|[tT]r|trace|[pP]r|Prob|det|erfc?)\W*\(")
_TUPLE = re.compile(rf"\(([^()]*{ELLIPSIS}[^()]*)\)(?:\^.{{1,12}})?")
_HEAD = re.compile(rf"({SYMBOL})\s*(?:\(\s*{SYMBOL}(?:\s*[,;]\s*{SYMBOL})*\s*\))?")
_ABSOLUTE_VALUE = re.compile(rf"(?:\||\\lvert|\\vert)\s*({SYMBOL})\s*(?:\||\\rvert|\\vert)")
_NUMBER_SET = re.compile(r"\\(?:mathbb|mathbf|mathds|mathcal|Bbb|bf)([RNZS])(.*)")
_SET_BOUNDS = {
    "+": (">", "0"),
    "++": (">", "0"),
    ">0": (">", "0"),
    "*": (">", "0"),
    "0": (r"\ge", "0"),
}
_STRUCTURES = {"": "symmetric", "+": "psd", "++": "pd"}


@dataclass(frozen=True)
class Fact:
    """One piece of a hypothesis. Formulas are LaTeX.

    | kind | meaning |
    |---|---|
    | range, condition | `subject sign value`; a range has a symbol as its subject |
    | real, integer, independent, constant | a property of `subject`; a constant is existential |
    | shape, structure, distribution | `value` has the dimensions, "pd" etc., or the distribution |
    | approach | `subject` tends to `value` |
    | definition | `subject`, a name with any parameters, stands for `value` |
    | mention | `subject` is introduced, so that it no longer has an earlier definition |
    | caveat | `value` says why no step with one of `letters` (if empty: no step) may be refuted |
    | import | the hypotheses of the block whose label is `value` |

    A tentative fact may or may not be meant, so a step is refuted only if it also fails with it.
    `binding` says what becomes of earlier ranges: "narrow" keeps them, "replace" drops them,
    "weaken" makes them tentative, and with "default" the new fact is the tentative one.
    A caveat that `is_unread` can be resolved by a comment. A definition that `is_local` ends with
    its section. `level` identifies the block that states the fact, and is 0 in running text.
    A fact that `is_annotated` comes from a comment.
    """

    kind: FactKind
    subject: str = ""
    sign: str = ""
    value: str = ""
    letters: frozenset[str] = frozenset()
    lifetime: Lifetime = "block"
    binding: Literal["narrow", "replace", "weaken", "default"] = "narrow"
    is_tentative: bool = False
    is_unread: bool = False
    is_local: bool = False
    is_annotated: bool = False
    level: int = 0

    @property
    def key(self) -> str:
        """The name that the fact is about, in one spelling."""
        return normalize_symbol(
            self.subject.partition("(")[0] if self.kind == "definition" else self.subject
        )

    @property
    def is_standing(self) -> bool:
        """Whether it is assumed throughout a section or the document."""
        return self.lifetime in ("section", "document")

    @property
    def all_letters(self) -> frozenset[str]:
        """The letters of its formulas."""
        if self.kind in ("caveat", "import"):
            return self.letters
        return get_letters(f"{self.subject} {self.value if self.kind != 'structure' else ''}")

    def __str__(self) -> str:
        return f"{self.subject} {self.sign} {self.value}".strip()


def create_unread_caveat(text: str, letters: frozenset[str]) -> Fact:
    """The caveat on `letters` for a condition that could not be parsed."""
    return Fact(
        "caveat", value=f'the condition "{text}" was not read', letters=letters, is_unread=True
    )


def get_subjects(side: str) -> tuple[list[str], list[Fact]]:
    """The names in a list. `x_1, \\dots, x_n` is the one name x, and the fact that is its shape."""
    pieces = split_top_level(side)
    if not any(re.fullmatch(ELLIPSIS, piece) for piece in pieces):
        return pieces, []
    base, _, first = pieces[0].partition("_")
    last_base, _, last = pieces[-1].partition("_")
    if normalize_symbol(first) != "1" or normalize_symbol(base) != normalize_symbol(last_base):
        return [], [create_unread_caveat(side, get_base_letters(base))]
    return [base], [Fact("shape", base, value=last)]


def get_defined_head(chain: Chain) -> str | None:
    """The name, with any parameters, that `chain` would define."""
    if not chain.relations or chain.relations[0].sign not in ("=", *DEFINITION_SIGNS):
        return None
    head = _SIZES.sub("", chain.sides[chain.relations[0].sign == "=:"]).strip()
    value = chain.sides[chain.relations[0].sign != "=:"]
    if not _HEAD.fullmatch(head) or len(split_top_level(value)) > 1 or _ORDER.search(value):
        return None
    if _OPERATOR.match(head) or _TUPLE.fullmatch(_SIZES.sub("", value)):
        return None
    return None if "(" not in head and mentions_symbol(value, head) else head


def is_simple_condition(chain: Chain) -> bool:
    """Whether `chain` only says where symbols range, as `0 < x, y < 1` or `k = 1, \\dots, n` do."""
    sides = [_SIZES.sub("", side).strip() for side in chain.sides]
    if chain.relations[0].sign == "=":
        return is_symbol_list(sides[0]) and len(split_top_level(sides[1])) > 2
    return is_symbol_list(sides[0]) or all(
        is_symbol_list(side)
        or _ABSOLUTE_VALUE.fullmatch(side)
        or not get_letters(side) - {"pi", "e"}
        for side in sides
    )


def read_hypothesis(chain: Chain) -> list[Fact]:
    """The facts that `chain` states when it is assumed."""
    sides = [_SIZES.sub("", side).strip() for side in chain.sides]
    signs = [relation.sign for relation in chain.relations]
    facts: list[Fact] = []
    if signs[0] == r"\to" and (function := re.match(rf"({SYMBOL}) ?(:|\\colon)", sides[0])):
        return [Fact("mention", function[1])]
    if signs[0] in ("=", ":=") and (entries := _TUPLE.fullmatch(sides[1])):
        rest = Chain([sides[0], *sides[2:]], chain.relations[1:])
        return get_subjects(entries[1])[1] + (read_hypothesis(rest) if rest.relations else [])
    if head := get_defined_head(chain):
        value = chain.sides[signs[0] != "=:"]
        facts.append(Fact("definition", head, value=value))
        # In `m = np > 1`, the rest of the chain restricts the value.
        links = [i for i, sign in enumerate(signs) if i and sign in REVERSED_SIGNS]
        return facts + [Fact("condition", sides[i], signs[i], sides[i + 1]) for i in links]
    has_constant = any(not get_letters(side) for side in sides)
    for index, sign in enumerate(signs):
        left, right = sides[index : index + 2]
        if sign == "=:" and _HEAD.fullmatch(right):
            facts.append(Fact("definition", right, value=left))
            continue
        ranged = list(_read_ranges(left, sign, right))
        if sign in REVERSED_SIGNS and (has_constant or (not ranged and not get_letters(left))):
            ranged += _read_ranges(right, REVERSED_SIGNS[sign], left)
        if sign in DEFINITION_SIGNS:
            ranged = [create_unread_caveat(chain.get_link(index), get_base_letters(left))]
        facts += ranged or [Fact("condition", left, sign, right)]
    return facts


def _read_ranges(left: str, sign: str, right: str) -> Iterator[Fact]:
    if (match := _ABSOLUTE_VALUE.fullmatch(left)) and sign in ("<", r"\le"):
        yield Fact("range", match[1], REVERSED_SIGNS[sign], rf"-\left({right}\right)")
        yield Fact("range", match[1], sign, right)
    elif (match := re.fullmatch(rf"({SYMBOL})\^\{{?2\}}?", left)) and (sign, right) == (">", "0"):
        yield Fact("range", match[1], ">", "0")
    elif is_symbol_list(left) and not (sign in REVERSED_SIGNS and mentions_symbol(right, left)):
        subjects, shapes = get_subjects(left)
        yield from shapes
        for subject in subjects:
            facts = _read_range(subject, sign, right)
            if facts is None:
                facts = [create_unread_caveat(f"{left} {sign} {right}", get_base_letters(subject))]
            yield from facts


def _read_range(subject: str, sign: str, right: str) -> list[Fact] | None:
    if sign in REVERSED_SIGNS:
        values = split_top_level(right)
        if r"\infty" in right and len(right) < 9:
            return [Fact("mention", subject)]
        return [Fact("condition" if sign == r"\ne" else "range", subject, sign, v) for v in values]
    if sign == r"\to":
        return [Fact("approach", subject, sign, right)]
    if sign == r"\sim":
        return [Fact("distribution", subject, value=right)]
    if sign in (r"\succ", r"\succeq") and re.fullmatch(r"(\\[a-z]+)?\W*0\W*", right):
        return [Fact("structure", subject, value="pd" if sign == r"\succ" else "psd")]
    if sign == "=":
        return read_membership(subject, rf"\{{{right}\}}") if "," in right else None
    return read_membership(subject, right) if sign == r"\in" else None


def read_membership(subject: str, members: str) -> list[Fact] | None:
    """The facts that `subject \\in members` states, or None for an unknown set."""
    members = _SIZES.sub("", members).strip()
    if match := _NUMBER_SET.fullmatch(re.sub(r"^\{?(\\\w+)[ {]*(\w)[ }]*", r"\1\2", members)):
        return _read_number_set(subject, match[1], match[2])
    if match := re.fullmatch(r"([(\[])(.+)([)\]])(?:\^(\w|\{\w+\}))?", members):
        return _read_interval(subject, match)
    if match := re.fullmatch(r"\\\{(.+)\\\}", members):
        return _read_integer_list(subject, split_top_level(match[1]))
    if match := re.fullmatch(r"\\Delta(?:_\{?(\w)\}?|\^\{(\w) ?- ?1\})", members):
        shape = Fact("shape", subject, value=match[1] or match[2])
        return [shape, Fact("structure", subject, value="simplex")]
    return None


def _read_interval(subject: str, match: re.Match[str]) -> list[Fact] | None:
    endpoints = split_top_level(match[2])
    if len(endpoints) == 1 and match[1] == "[" and is_symbol(endpoints[0]) and not match[4]:
        return _read_integer_list(subject, ["1", r"\dots", endpoints[0]])
    if len(endpoints) != 2 or re.search(r"\\(cup|times|setminus|cap)", match[2]):
        return None
    signs = (r"\ge" if match[1] == "[" else ">", r"\le" if match[3] == "]" else "<")
    return [
        Fact("shape", subject, value=match[4]) if match[4] else Fact("real", subject),
        *(
            Fact("range", subject, sign, endpoint)
            for sign, endpoint in zip(signs, endpoints, strict=True)
            if r"\infty" not in endpoint
        ),
    ]


def _read_integer_list(subject: str, entries: list[str]) -> list[Fact] | None:
    """`1, \\dots, n`, `0, 1, 2, \\dots` or `0, 1`: consecutive integers."""
    gap = next(
        (i for i, entry in enumerate(entries) if re.fullmatch(ELLIPSIS, entry)), len(entries)
    )
    if not gap or not all(re.fullmatch(r"-?\d{1,9}", entry) for entry in entries[:gap]):
        return None
    if any(int(entry) != int(entries[0]) + index for index, entry in enumerate(entries[:gap])):
        return None
    facts = [Fact("integer", subject), Fact("range", subject, r"\ge", entries[0])]
    is_unbounded = gap == len(entries) - 1
    return facts if is_unbounded else [*facts, Fact("range", subject, r"\le", entries[-1])]


def _read_number_set(subject: str, name: str, scripts: str) -> list[Fact] | None:
    facts = [Fact("real" if name in "RS" else "integer", subject)]
    bound = (r"\ge", "1") if name == "N" else None  # Whether 0 is natural differs among authors.
    structure = ""
    pieces = re.findall(r"\s*([_^])\s*(\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|\S)|(\S)", scripts)
    for mark, script, other in pieces:
        script = script.removeprefix("{").removesuffix("}").strip()
        compact = re.sub(r"\\geq?(slant)?| ", "", script)
        if other:
            return None
        if compact in _SET_BOUNDS and (mark == "_" or compact != "0"):
            bound, structure = _SET_BOUNDS[compact], compact
        elif mark == "_" and compact.isdecimal():
            bound = (r"\ge", compact)
        elif mark == "^" and name in "RS":
            dimensions = script.replace(r"\times", ",")
            facts[0] = Fact(
                "shape", subject, value=f"{script}, {script}" if name == "S" else dimensions
            )
        else:
            return None
    if name == "S":  # Without a subscript it may be a sphere.
        is_matrix = facts[0].kind == "shape" and structure in ("+", "++")
        return (
            [*facts, Fact("structure", subject, value=_STRUCTURES[structure])]
            if is_matrix
            else None
        )
    return [*facts, Fact("range", subject, *bound)] if bound else facts


def negate_hypothesis(chain: Chain) -> Fact:
    """What holds once the case `chain` has been dismissed."""
    if len(chain.relations) != 1 or chain.relations[0].sign not in NEGATED_SIGNS:
        return create_unread_caveat(f"not {chain}", get_letters(str(chain)))
    fact = Fact("condition", chain.sides[0], NEGATED_SIGNS[chain.relations[0].sign], chain.sides[1])
    return replace(fact, is_tentative=True)
