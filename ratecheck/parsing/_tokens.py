"""Spans of typed text, their tokens, and a cursor that reports errors at a token."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
lazy import unicodedata

from ratecheck.parsing._errors import AmbiguityError, ParseError

NAME = re.compile(r"[^\W\d_¹²³⁰-ⁿ][^\W¹²³⁰-ⁿ]*")
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+(?:\.(?!\.|\s*$)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<name>{NAME.pattern})
      | (?P<sign>\*\*|<=|>=|==|!=|->|<~|>~|\.\.\.?|"[+-]"|'[+-]'|\S)""",
    re.VERBOSE,
)
_LATEX = re.compile(r"[\\$]|_\{|\^\{")
SIGNS = {
    "**": "^", "=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "→": "->", "∼": "~", "−": "-",
    "×": "*", "·": "*", "∈": "in", "...": "..", "…": "..", "<~": "≲", ">~": "≳", "∞": "oo",
    "⩽": "<=", "⩾": ">=", "∀": "forall",
}  # fmt: skip
KEYWORDS = frozenset({"in", "and", "or", "for", "forall", "if", "when", "where", "as", "oo"})
OPENINGS = frozenset({"(", "[", "{", r"\{", "⟨"})
CLOSINGS = frozenset({")", "]", "}", r"\}", "⟩"})
_SUBSCRIPT_WORDS = {
    "+": "_plus_", "-": "_minus_", ",": "_", "*": "star", "oo": "infty", "/": "_over_",
    "<": "_lt_", "<=": "_le_", ">": "_gt_", ">=": "_ge_", "==": "_eq_", "!=": "_ne_", "->": "_to_",
    "^": "_pow_", "!": "_factorial_", "|": "_bar_", "‖": "_parallel_", "(": "_paren_", "{": "_",
    ")": "_end_", "}": "_end_",
}  # fmt: skip
_CONTEXT_LENGTH = 30
_MAX_CACHED_LENGTH = 500

type TokenKind = Literal["number", "name", "operator", "sign", "end"]
type Symbols = dict[str, tuple[str, str]]
"""For each identifier, the LaTeX symbol that has it: in normal form, and as it was typed."""


class Token(NamedTuple):
    """An "operator" is a LaTeX name that cannot be a variable. `text` excludes the `subscript`."""

    kind: TokenKind
    text: str
    start: int
    end: int
    subscript: tuple[Token, ...] = ()
    variant: str = ""
    """A font or a form of the letter that is visible in print, but is not part of `name`."""

    @property
    def name(self) -> str:
        """The identifier that a name denotes with its subscript, such as x_1 or a_n_plus_1."""
        if not self.subscript:
            return self.text
        parts = map(_format_subscript_token, self.subscript)
        return re.sub(r"_+", "_", re.sub(r"\W", "_", f"{self.text}_{''.join(parts)}")).rstrip("_")


def _format_subscript_token(token: Token) -> str:
    """Each sign becomes a word, so that S_{<k}, S_{>k} and S_k are distinct variables."""
    if token.text in _SUBSCRIPT_WORDS:
        return _SUBSCRIPT_WORDS[token.text]
    if token.kind != "sign" or NAME.search(token.text):
        return token.name
    return f"_{'_'.join(unicodedata.name(x, 'sign') for x in token.text).lower()}_"


@dataclass(frozen=True)
class Source:
    """The span of `text` from `start` to `end`. Errors quote the whole text."""

    text: str
    start: int
    end: int

    @property
    def is_latex(self) -> bool:
        """Whether the text has a command, a dollar sign or a script in braces."""
        return bool(_LATEX.search(self.text))

    def get_span(self, tokens: Sequence[Token]) -> Source:
        """The part of the text that consecutive `tokens` cover."""
        return Source(self.text, tokens[0].start, max(token.end for token in tokens))

    def make_error[E: ParseError](self, kind: type[E], message: str, position: int) -> E:
        """One line that quotes the text, with a marker at `position`."""
        before, after = self.text[:position], self.text[position:]
        before = before if len(before) <= _CONTEXT_LENGTH else "..." + before[-_CONTEXT_LENGTH:]
        after = after if len(after) <= _CONTEXT_LENGTH else after[:_CONTEXT_LENGTH] + "..."
        line = f"{message}, at column {position + 1}: {before}>>>{after}"
        error = kind("".join(c if c.isprintable() else " " for c in line))
        error.text, error.position = self.text, position
        return error

    def __str__(self) -> str:
        return self.text[self.start : self.end].strip()


def tokenize_text(source: Source) -> list[Token]:
    """The tokens of plain text, without a final full stop."""
    # Hypotheses and definitions are read again for each statement that they apply to.
    scan = _scan_cached if source.end - source.start <= _MAX_CACHED_LENGTH else _scan_tokens
    return scan(source).copy()


def _scan_tokens(source: Source) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(source.text, source.start, source.end):
        text = SIGNS.get(match[0], match[0])
        kind: TokenKind = "sign"
        if match["number"]:
            kind = "number"
        elif match["name"] and text not in KEYWORDS:
            kind = "name"
        tokens.append(Token(kind, text, *match.span()))
    return tokens[:-1] if tokens and tokens[-1].text == "." else tokens


_scan_cached = functools.lru_cache(maxsize=1024)(_scan_tokens)


def iterate_top_level(tokens: Sequence[Token], start: int = 0) -> Iterator[tuple[int, Token]]:
    """The tokens outside brackets with their indices, up to and with an unmatched closing one."""
    depth = 0
    for index in range(start, len(tokens)):
        token = tokens[index]
        if depth == 0:
            yield index, token
        depth += (token.text in OPENINGS) - (token.text in CLOSINGS)
        if depth < 0:
            return


class Cursor:
    """A position in the tokens of a source. `token` is the next one."""

    def __init__(self, source: Source, tokens: Sequence[Token]) -> None:
        self.source = source
        self.tokens = [*tokens, Token("end", "", source.end, source.end)]
        self.seek(0)

    def seek(self, index: int) -> None:
        """Make the token at `index` the next one."""
        self.index = min(index, len(self.tokens) - 1)
        self.token = self.tokens[self.index]

    def peek(self, offset: int) -> Token:
        """The token at `offset` from the next one."""
        return self.tokens[min(self.index + offset, len(self.tokens) - 1)]

    def advance(self) -> Token:
        """Consume the next token."""
        token = self.token
        self.seek(self.index + 1)
        return token

    def accept(self, *texts: str) -> str:
        """Consume the next token and return its text if it is one of `texts`, else return ""."""
        return self.advance().text if self.token.text in texts else ""

    def expect(self, *texts: str) -> str:
        """Consume the next token, which must be one of `texts`."""
        if self.token.text not in texts:
            raise self.make_error("expected " + " or ".join(f"'{text}'" for text in texts))
        return self.advance().text

    def expect_name(self) -> str:
        """Consume the name of a variable."""
        if self.token.kind != "name":
            raise self.make_error("expected the name of a variable")
        return self.advance().name

    def make_error(self, message: str, token: Token | None = None) -> ParseError:
        """An error at `token`, by default the next one."""
        return self.source.make_error(ParseError, message, (token or self.token).start)

    def make_ambiguity_error(self, token: Token, first: object, second: object) -> AmbiguityError:
        """An error that shows an unambiguous spelling of each reading."""
        message = f'ambiguous: write "{first!s:.80}" or "{second!s:.80}"'
        return self.source.make_error(AmbiguityError, message, token.start)
