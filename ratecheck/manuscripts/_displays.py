"""A formula, displayed or inline, as chains of relations with the words between them."""

import re
from dataclasses import dataclass, field

from ratecheck.manuscripts._latex import SPACING, is_symbol_list, read_group, split_top_level

_SIGNS = {
    spelling: sign
    for sign, spellings in {
        "=": "=",
        ":=": r":= \coloneqq \coloneq \triangleq \defeq \colonequals",
        "=:": r"=: \eqqcolon",
        r"\equiv": r"\equiv",
        "<": r"< \lt",
        ">": r"> \gt",
        r"\le": r"\le \leq \leqslant \leqq <=",
        r"\ge": r"\ge \geq \geqslant \geqq >=",
        r"\ne": r"\ne \neq",
        r"\preceq": r"\preceq \preccurlyeq",
        r"\succeq": r"\succeq \succcurlyeq",
        r"\to": r"\to \rightarrow \longrightarrow \downarrow \uparrow \searrow \nearrow",
    }.items()
    for spelling in spellings.split()
}
_OTHER_SIGNS = r"""
\in \sim \prec \succ \lesssim \gtrsim \approx \simeq \asymp \propto \ll \gg \notin \cong \subset
\subseteq \supset \supseteq \mapsto \leftarrow \gets \perp \doteq \not \mid
"""
_SIGNS |= {sign: sign for sign in _OTHER_SIGNS.split()}
_CONNECTIVES = {
    spelling: words
    for words, spellings in {
        "for all": r"\forall",
        "there exists": r"\exists",
        "implies": r"\implies \Rightarrow \Longrightarrow \Leftarrow \Longleftarrow \impliedby",
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow",
        "and": r"\land",
        "or": r"\lor",
    }.items()
    for spelling in spellings.split()
}
_LAYOUTS = re.compile(r"aligned(at)?|split|gathered|multlined|array|subequations")
_LEXEME = re.compile(
    rf"{SPACING}|\\\\\*?(?:\[[-\d.]+ ?[a-z]+\])?|\\[a-zA-Z]+|\\.|: ?=|=:|<=|>=|.", re.S
)
_OPENING = frozenset(["(", "[", "{", r"\{", r"\langle", r"\lbrace"])
_CLOSING = frozenset([")", "]", "}", r"\}", r"\rangle", r"\rbrace"])
_TEXT_COMMANDS = re.compile(
    r"\\(text(rm|it|normal|up|sf|bf)?|[mh]box|(short)?intertext|tag|mathrm)"
)
_CONNECTING_WORDS = re.compile(
    r"(?i)\b(for|if|and|or|where|with|when|as|by|since|s\.t|a\.s|otherwise|whenever|provided|then|all|such|so)\b"
)
_OPERATOR = r"(?:[-+/]|\\(?:times|cdot|pm)(?![a-z]))"
_GAP = rf"(?:\s|&|\{{\}}|\\q?quad|{SPACING})*"


@dataclass(frozen=True)
class Relation:
    """A relation sign in its standard spelling, at an offset of the source."""

    sign: str
    offset: int


@dataclass
class Chain:
    """`sides[0] relations[0] sides[1] ...`, or one term. `display` is the offset of its display."""

    sides: list[str] = field(default_factory=lambda: [""])
    relations: list[Relation] = field(default_factory=list)
    display: int | None = None

    @property
    def is_complete(self) -> bool:
        """Whether it has a relation, and its last side could end here."""
        last = self.sides[-1].strip()
        return bool(self.relations and last and not re.search(f"{_OPERATOR}$", last))

    def get_link(self, index: int) -> str:
        """The relation at `index` with its two sides."""
        return f"{self.sides[index]} {self.relations[index].sign} {self.sides[index + 1]}"

    def __str__(self) -> str:
        links = (f"{r.sign} {side}" for r, side in zip(self.relations, self.sides[1:], strict=True))
        return " ".join([self.sides[0], *links])


@dataclass(frozen=True)
class Prose:
    """LaTeX in text mode, at an offset of the source."""

    text: str
    offset: int


def split_formula(text: str, offset: int, environment: str | None) -> list[Chain | Prose]:
    """The chains and words of the formula `text`. An inline formula has no `environment`."""
    return _FormulaSplitter(text, offset, environment).split()


class _FormulaSplitter:
    def __init__(self, text: str, offset: int, environment: str | None) -> None:
        self._text, self._offset, self._environment = text, offset, environment
        self._position = self._depth = 0
        self._items: list[Chain | Prose] = []
        self._chain: Chain | None = None
        self._leading_chain: Chain | None = None  # The one that a later row may continue.
        self._is_row_start = True

    def split(self) -> list[Chain | Prose]:
        while match := _LEXEME.match(self._text, self._position):
            self._position = match.end()
            if not self._read_markup(match[0]) and (
                self._depth > 0 or not self._read_separator(match)
            ):
                self._append_lexeme(match[0])
        items: list[Chain | Prose] = []
        for item in self._items:
            items += self._finish_chain(item) if isinstance(item, Chain) else [item]
        return items

    def _read_argument(self) -> str:
        content, end = read_group(self._text, self._position)
        if end == self._position and (match := _LEXEME.match(self._text[end:].lstrip())):
            content, end = match[0], self._text.index(match[0], end) + len(match[0])
        self._position = end
        return content

    def _is_next(self, pattern: str) -> bool:
        return re.compile(_GAP + pattern).match(self._text, self._position) is not None

    def _add_words(self, words: str) -> None:
        self._items.append(Prose(words, self._offset + self._position - len(words) - 1))

    def _read_markup(self, lexeme: str) -> bool:
        """Consume what is no part of the mathematics at any depth."""
        if lexeme in (r"\label", r"\ratecheck", r"\footnote"):
            self._position += self._text.startswith("*", self._position)
            self._items.insert(0, Prose(f"{lexeme}{{{self._read_argument()}}}", self._offset))
        elif lexeme in (r"\begin", r"\end"):
            name, end = read_group(self._text, self._position)
            is_layout = _LAYOUTS.fullmatch(name) and (name != "array" or self._depth == 0)
            if not is_layout or re.search(r"(\\left|\\\{)\W*$", self._text[: self._position - 6]):
                self._depth += 1 if lexeme == r"\begin" else -1
                return False
            self._position = read_group(self._text, end, "[")[1] if lexeme == r"\begin" else end
            if lexeme == r"\begin" and name in ("array", "alignedat"):
                self._read_argument()
        elif lexeme == r"\par":
            pass
        elif lexeme in (r"\underbrace", r"\overbrace"):
            self._append_lexeme(f" {self._read_argument()} ")
            if script := re.compile(r" ?[_^]").match(self._text, self._position):
                self._position = script.end()
                self._read_argument()
        else:
            return False
        return True

    def _read_separator(self, match: re.Match[str]) -> bool:
        """Consume a relation, words, or anything else that ends a side."""
        lexeme = match[0].replace(": =", ":=")
        if lexeme in _SIGNS and not re.search(r"[_^] ?$", self._text[: match.start()][-2:]):
            self._add_relation(_SIGNS[lexeme], match.start())
        elif lexeme in (r"\stackrel", r"\overset", r"\underset"):
            return self._read_annotated_relation(match)
        elif lexeme in _CONNECTIVES:
            self._chain = None
            self._add_words(_CONNECTIVES[lexeme])
        elif _TEXT_COMMANDS.fullmatch(lexeme):
            return self._read_text(lexeme)
        elif lexeme.startswith("\\\\"):
            self._end_row()
        elif lexeme in ("&", r"\quad", r"\qquad"):
            if self._chain and self._chain.is_complete and not self._is_next(_OPERATOR):
                self._chain = None
        elif lexeme in (",", ".", ";", ":") and self._is_punctuation():
            self._chain = None
            self._add_words(
                lexeme if lexeme != "." or self._is_next(r"(\\end\{\w+\}\s*)*$") else ","
            )
        else:
            return False
        return True

    def _is_punctuation(self) -> bool:
        lookahead = (
            rf"\s*(?:$|&|\\\\|\\(?:q?quad|text|mbox|forall|label|tag|end|ratecheck)|{SPACING})"
        )
        is_delimiter = re.search(r"\\(left|right|[bB]igg?[lr]?) ?\.$", self._text[: self._position])
        has_term = self._chain is not None and not self._chain.relations
        is_last = re.compile(lookahead).match(self._text, self._position) is not None
        return is_last and not is_delimiter and (not has_term or self._is_next("$"))

    def _read_text(self, command: str) -> bool:
        start = self._position + (self._text[self._position : self._position + 1] == "*")
        words, end = read_group(self._text, start)
        is_name = re.fullmatch(r"\s*[\w-]+\s*", words) and not _CONNECTING_WORDS.search(words)
        is_applied = re.compile(r"\s*(?:[(\[_^]|\\left|\\[bB]ig)").match(self._text, end)
        is_remark = self._chain is None and not self._is_row_start and not is_applied
        if command == r"\mathrm" and not _CONNECTING_WORDS.search(words):
            return False
        if "inter" not in command and command != r"\tag" and is_name and not is_remark:
            return False
        self._position, self._chain = end, None
        is_label = "inter" not in command and re.fullmatch(r"[\w' -]+", words)
        self._add_words(f"({words})" if is_label and not _CONNECTING_WORDS.search(words) else words)
        return True

    def _read_annotated_relation(self, match: re.Match[str]) -> bool:
        annotation, sign = self._read_argument(), self._read_argument().strip()
        if sign not in _SIGNS:
            self._position = match.end()
            return False
        word = re.sub(
            r"\\(text\w*|math\w+|rm|mbox|tiny|scriptsize)|[{}\s.]", "", annotation
        ).lower()
        sign = _SIGNS[sign]
        if sign == "=" and word in ("def", r"\delta", r"\triangle"):
            sign = ":="
        elif word in ("?", "!", "d", "p", "as", "law", "l"):
            sign = rf"\overset{{{annotation}}}{{{sign}}}"
        elif sign != r"\sim":
            has_words = re.search(r"ref\{|\\text|\\mbox", annotation)
            self._add_words(f"(by {annotation})" if has_words else f"(since ${annotation}$)")
        elif "iid" in word or "ind" in word:
            self._add_words("independent")
        self._add_relation(sign, self._position - 1)
        return True

    def _end_row(self) -> None:
        chain = self._leading_chain
        rest = re.split(r"\\\\|\\text", self._text[self._position :], maxsplit=1)[0]
        has_relation = any(lexeme in _SIGNS for lexeme in _LEXEME.findall(rest))
        is_continued = chain is not None and (
            not chain.is_complete
            or (self._is_next(_OPERATOR) and self._is_indented() and self._chain is chain)
            or (self._chain is chain and (not has_relation or self._environment == "multline"))
        )  # fmt: skip
        self._chain, self._is_row_start = chain if is_continued else None, not is_continued

    def _is_indented(self) -> bool:
        """Whether the row starts after its alignment point, unlike a new row such as `-a &= b`."""
        return re.compile(r"\s*(&|\\q?quad)").match(self._text, self._position) is not None

    def _open_chain(self) -> Chain:
        if self._chain is None:
            self._chain = Chain(display=None if self._environment is None else self._offset)
            self._items.append(self._chain)
            if self._is_row_start:
                self._leading_chain, self._is_row_start = self._chain, False
        return self._chain

    def _add_relation(self, sign: str, position: int) -> None:
        if self._chain is None and self._leading_chain is not None:
            self._chain, self._is_row_start = self._leading_chain, False
        chain = self._open_chain()
        chain.relations.append(Relation(sign, self._offset + position))
        chain.sides.append("")

    def _append_lexeme(self, lexeme: str) -> None:
        self._depth += (lexeme in _OPENING) - (lexeme in _CLOSING)
        if (
            lexeme in ("&", r"\quad", r"\qquad")
            or lexeme[:2] == "\\\\"
            or re.fullmatch(SPACING, lexeme)
        ):
            is_matrix = self._chain and r"\begin" in self._chain.sides[-1]
            lexeme = lexeme if is_matrix else " "
        if self._chain is not None or not lexeme.isspace():
            self._open_chain().sides[-1] += lexeme

    def _finish_chain(self, chain: Chain) -> list[Chain | Prose]:
        """Normalize the sides, and split `x > 0, y > 0` but not `0 < x, y < 1`."""
        chain.sides = [_normalize_whitespace(side) for side in chain.sides]
        if not chain.relations and (inner := re.fullmatch(r"\((.*)\)", chain.sides[0])):
            items = split_formula(inner[1], self._offset, None)
            if any(isinstance(item, Prose) or item.relations for item in items):
                return [Prose("for" if isinstance(items[0], Chain) else ",", self._offset), *items]
        for index, side in enumerate(chain.sides[1:-1], 1):
            first, *others = split_top_level(side)
            if others and not (is_symbol_list(side) and re.match(r"[-\d]", chain.sides[0])):
                head = Chain([*chain.sides[:index], first], chain.relations[:index], chain.display)
                sides = [", ".join(others), *chain.sides[index + 1 :]]
                tail = Chain(sides, chain.relations[index:], chain.display)
                return [head, Prose(",", self._offset), *self._finish_chain(tail)]
        return [chain] if chain.relations or chain.sides[0] else []


def _normalize_whitespace(side: str) -> str:
    side = re.sub(r"\\(?:left|right)\s*\.|[_^]\{\s*\}|^\s*\{\}|\{\}\s*$", " ", side)
    side = re.sub(rf"({_OPERATOR})\s+\1(?=\s)", r"\1", side)  # Repeated across a line break.
    return " ".join(side.split())
