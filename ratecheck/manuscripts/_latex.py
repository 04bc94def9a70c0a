"""Lexical helpers for expanded LaTeX: groups, symbols and the letters that a formula mentions."""

import re
from functools import lru_cache

MAX_GROUP_LENGTH = 20_000

_GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau"
    "|upsilon|phi|chi|psi|omega|ell|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega"
)
BOLD = "mathbf|boldsymbol|bm|vec|pmb|bf"
_ACCENT = rf"\\(?:(?:wide)?(?:hat|tilde)|bar|overline|underline|check|mathcal|mathsf|{BOLD})"
GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_LETTER = rf"(?:\\(?:var)?(?:{_GREEK})(?![a-zA-Z])|[a-zA-Z])"
_BASE = (
    rf"(?:{_ACCENT}\s*)*(?:{_LETTER}|\{{\s*(?:{_ACCENT}\s*)*(?:{_LETTER}|\{{{_LETTER}\}})\s*\}})"
)
_MARK = r"(?:'+|\^(?:\*|\\star|\\ast|\{\s*(?:\*|\\star|\\ast)\s*\}))"
_WORD_FONT = r"\\(?:operatorname\*?|mathrm|mathsf|text)\s*"
_SUBSCRIPT = rf"\s*_\s*(?:{GROUP}|\\[a-zA-Z]+(?:{GROUP})?|\w)"
SYMBOL = rf"(?:{_BASE}|{_WORD_FONT}\{{[a-zA-Z]{{2,}}\}}){_MARK}?(?:{_SUBSCRIPT})?{_MARK}?"
ELLIPSIS = r"(?:\\[lc]?dots[a-z]?|\.\.\.)"
SPACING = r"\\[,;:! ]|~|\\(?:[hv]space\*?\{[^{}]*\}|enspace|thinspace)"

_WORDS = re.compile(
    r"\\(?:text[a-z]*|mbox|mathbb|mathds|begin|end)\s*(?:\{[^{}]*\}|\w)"
    r"|\\(?:operatorname\*?|mathrm|mathsf)\s*\{[^{}]{2,}\}|\\rm\s*[a-zA-Z]+"
)


def read_group(text: str, start: int, opening: str = "{") -> tuple[str, int]:
    """The content of the group at `start`, and the offset after it; ("", start) without a group."""
    index = start + (text[start : start + 1] == " ")
    if text[index : index + 1] != opening:
        return "", start
    closing, depth = {"{": "}", "[": "]"}[opening], 0
    for match in re.compile(rf"\\.|\{opening}|\{closing}").finditer(
        text, index, index + MAX_GROUP_LENGTH
    ):
        depth += (match[0] == opening) - (match[0] == closing)
        if depth == 0:
            return text[index + 1 : match.start()], match.end()
    return "", index + 1


def split_top_level(text: str, separator: str = ",") -> list[str]:
    """The pieces of `text` between the separators that no bracket encloses."""
    pieces, start, depth = [], 0, 0
    for match in re.finditer(r"\\[,;]|[][(){},;]", text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[0] == separator and depth == 0:
            pieces.append(text[start : match.start()].strip())
            start = match.end()
    return [*pieces, text[start:].strip()]


def is_symbol(text: str) -> bool:
    """Whether `text` is one name, such as `x`, `\\hat\\mu` or `n_0`."""
    return re.fullmatch(SYMBOL, text.strip()) is not None


def is_symbol_list(text: str) -> bool:
    """Whether `text` is one name or several, such as `a, b` or `x_1, \\dots, x_n`."""
    pieces = split_top_level(text)
    return is_symbol(pieces[0]) and all(
        is_symbol(piece) or re.fullmatch(ELLIPSIS, piece) for piece in pieces
    )


def mentions_symbol(formula: str, symbol: str) -> bool:
    """Whether `formula` has the name `symbol`, other than as a subscript or with a subscript."""
    names = re.findall(rf"{SYMBOL}|\\[a-zA-Z]+", formula)
    return normalize_symbol(symbol) in map(normalize_symbol, names)


def normalize_symbol(text: str) -> str:
    """One spelling for `x_{1}` and `x _1`, as a key."""
    return re.sub(r"[\s{}]", "", text)


@lru_cache(maxsize=10_000)
def get_letters(text: str) -> frozenset[str]:
    """The letters and upright words of a formula, without accents: a superset of its names."""
    found = re.findall(
        rf"\\(?:var)?({_GREEK})(?![a-zA-Z])|\\[a-zA-Z]+|([a-zA-Z])", _WORDS.sub(" ", text)
    )
    letters = frozenset(greek or latin for greek, latin in found if greek or latin)
    return letters | frozenset(re.findall(rf"{_WORD_FONT}\{{([a-zA-Z]{{2,}})\}}", text))


def get_base_letters(symbol: str) -> frozenset[str]:
    """The letter of a name or of a function, without its subscript and its arguments."""
    return get_letters(re.split(r"[_(^]", symbol)[0])
