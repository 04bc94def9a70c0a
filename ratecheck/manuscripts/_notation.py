"""Notation whose meaning comes from the facts in force, rewritten for the parser."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ratecheck.manuscripts._facts import Fact
from ratecheck.manuscripts._latex import GROUP, get_letters, is_symbol, normalize_symbol

_INDEXED = re.compile(r"(\\?[a-zA-Z]+)_([a-z])")
_SUM_RANGE = re.compile(r"\\(?:sum|prod)_\{ ?[a-z] ?= ?1 ?\}\^(?:\{ ?(\w) ?\}|(\w))")
_SUBSCRIPTED_OPERATOR = re.compile(
    rf"(\\math\w+(?:\{{[EP]\}}| [EP])|\\Pr|(?<![\w\\])E) ?_ ?({GROUP}|\\[a-zA-Z]+|[a-zA-Z])"
)
# Journal notations that are too ambiguous for a formula on its own, in the parser's spelling.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\mathop ?\{ ?\\rm ?(\w+) ?\}", r"\\operatorname{\1}"),
        (r"(?<![\w^}])\{(\\math(?:bb|bf|sf|rm)(?:\{[EP]\}| [EP]))\}", r"\1"),
        (r"\\mathbb ?\{?V\}?\\(?:mathrm|text)\{ar\}", r"\\operatorname{Var}"),
        (r"\\(?:mathrm|operatorname|text|mathsf)\{(?:pr|Prob)\}", r"\\Pr"),
        (r"\\m(?:kern|skip) ?-?[\d.]+ ?mu", " "),
        (r"(?<=\d)\{,\}(?=\d{3})", ""),
        (r"\(2 ?([a-z]) ?- ?1\)!!", r"\\frac{(2\1)!}{2^\1 \1!}"),
    ]
]


def normalize_brackets(text: str) -> str:
    """Braces become parentheses, as statistics journals use them, unless they may be a set."""
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    if re.search(r"\\in\b|:|\\mid", text):
        return text
    return text.replace(r"\{", "(").replace(r"\}", ")")


def resolve_notation(text: str, scope: Sequence[Fact]) -> tuple[str, list[Fact]]:
    """Read `g'(x)` as a derivative, `H_{2n}` as a call, and `c_i` as the entry of a vector."""
    facts = [*scope, *_infer_shapes(text, scope)]
    text = _drop_operator_subscripts(text, facts)
    for index, fact in enumerate(facts):
        if fact.kind != "definition":
            continue
        if "(" in fact.subject and "," not in fact.subject:
            text = _expand_primes(text, fact.key)
        elif (match := _INDEXED.fullmatch(fact.key)) and match[2] in get_letters(fact.value):
            term = re.compile(rf"(?<![a-zA-Z\\]){re.escape(match[1])}_({GROUP}|\w)")
            if any(normalize_symbol(entry) != match[2] for entry in term.findall(text)):
                text = term.sub(
                    lambda found: f"{found[0].partition('_')[0]}({found[1].strip('{}')})", text
                )
                facts[index] = replace(fact, subject=f"{match[1]}({match[2]})")
    return text, facts


def _drop_operator_subscripts(text: str, facts: list[Fact]) -> str:
    """`E_X` is E if X is the only random variable. `E_{X ~ D}` adds X ~ D to `facts`."""
    subscripts = {match[2] for match in _SUBSCRIPTED_OPERATOR.finditer(text)}
    if len(subscripts) != 1:
        return text
    symbol, _, distribution = (
        subscripts.pop().removeprefix("{").removesuffix("}").partition(r"\sim")
    )
    letters = get_letters(text)
    random = {f.key for f in facts if f.kind == "distribution" and get_letters(f.key) <= letters}
    if not is_symbol(symbol) or random - {normalize_symbol(symbol)} or not (distribution or random):
        return text
    facts += [Fact("distribution", symbol.strip(), value=distribution)] * bool(distribution)
    return _SUBSCRIPTED_OPERATOR.sub(r"\1", text)


def _expand_primes(text: str, name: str) -> str:
    def expand_match(match: re.Match[str]) -> str:
        order, argument = len(match[1]), match[2]
        if not is_symbol(argument):
            return match[0]
        power = f"^{order}" if order > 1 else ""
        return rf"\left(\frac{{d{power}}}{{d {argument}{power}}} {name}({argument})\right)"

    return re.sub(rf"{re.escape(name)}('{{1,4}})\(([^()]+)\)", expand_match, text)


def _infer_shapes(text: str, scope: Sequence[Fact]) -> Iterator[Fact]:
    """With "c_i > 0" in force, "i <= n" or a sum up to n makes c a vector of length n."""
    lengths = {"".join(pair) for pair in _SUM_RANGE.findall(text)}
    upper_bounds = {fact.key: fact.value for fact in scope if fact.sign == r"\le"}
    known = {fact.key for fact in scope if fact.kind != "mention"}
    for fact in scope:
        match = _INDEXED.fullmatch(fact.key)
        is_description = fact.kind in ("range", "real", "distribution") and not fact.is_tentative
        if not match or not is_description or match[1] in known:
            continue
        if length := upper_bounds.get(match[2]) or (min(lengths) if len(lengths) == 1 else ""):
            known.add(match[1])
            yield Fact("shape", match[1], value=length, level=fact.level)
