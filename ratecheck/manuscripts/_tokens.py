"""A file as TeX tokens that remember their line. Markdown is first rewritten as LaTeX."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

PARAGRAPH = r"\par"
DIRECTIVE = r"\ratecheck"

_VERBATIM = re.compile(
    r"\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|alltt)\}.*?\\end\{(?P=name)\}"
    r"|\\verb\*?(?P<delimiter>[^a-zA-Z\s])[^\n]*?(?P=delimiter)|\\(?:url|href)\{[^{}\n]*\}",
    re.DOTALL,
)
_MARKDOWN = re.compile(
    r"(?P<fence>^[ \t>]*(?P<ticks>```+|~~~+)(?P<language>[^\n]*)(?P<code>.*?)^[ \t>]*(?P=ticks))"
    r"|<!--\s*(?P<directive>ratecheck:[^\n]*?)-->"
    r"|^\[\^[^]\n]+\]:(?P<footnote>[^\n]*(?:\n[ \t]+[^\n]+)*)|\[\^[^]\n]+\]"
    r"|`(?P<relation>[\w .]+[<>≤≥][\w <>≤≥=./]+)`"
    r"|(?P<hidden><!--.*?-->|`[^`\n]+`|\]\([^()\s]*\))"
    r"|(?P<math>\$\$(?:(?!\n\n[^\n$\\]*\n\n).)+?\$\$|\\\[.+?\\\]|\\\([^\n]+?\\\)"
    r"|\\begin\{(?P<name>[a-z]+\*?)\}.*?\\end\{(?P=name)\}"
    r"|\$(?:[^\s$](?:[^$\n`]|\n(?!\n))*?(?<![\s\\])|\ [^$\n`]+\ )\$(?!\d))"
    r"|^(?:(?P<level>\#{1,6})[ \t]+"
    r"|(?=[A-Z]?\.?\d+(?:\.\d+)+\ [A-Z][^\n]{0,80}\n\n|[A-Z]\.?\d+\ [A-Z]))"
    r"(?P<heading>[^\n]*)|(?P<comment>^%[ ]*ratecheck:[^\n]*)"
    r"|(?P<item>^[ \t]*(?:[-+*]|\d+\.)[ \t])|(?P<markup>\\[$%]|[*_%$\#{}]|^[ \t]*>|</?[a-z]+>)",
    re.DOTALL | re.MULTILINE,
)
_SIGNS = {
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∈": r"\in", "∞": r"\infty", "∼": r"\sim", "−": "-",
    "×": r"\times", "·": r"\cdot", "∀": r"\forall", "□": r"\qed", "∎": r"\qed",
}  # fmt: skip


class Token(NamedTuple):
    """A character or a command. A frozen command keeps its standard meaning when redefined."""

    text: str
    file: str
    line: int
    is_frozen: bool = False


def tokenize_latex(text: str, file: str) -> list[Token]:
    """The tokens of `text`, without verbatim material and with only `ratecheck:` comments."""
    text = _VERBATIM.sub(lambda match: " " + _preserve_line_breaks(match[0]), text)
    text = re.sub(r"(?m)(?<![ \t])[ \t]+$", "", text) + "\n"
    line_ends = [match.start() for match in re.finditer("\n", text)]
    return [
        Token(piece, file, bisect_left(line_ends, offset) + 1)
        for piece, offset in _split_tokens(text)
    ]


def _preserve_line_breaks(text: str) -> str:
    """As many line breaks as `text` has, commented so that they end no paragraph."""
    return "%\n" * text.count("\n")


def _split_tokens(text: str) -> Iterator[tuple[str, int]]:
    walker = LatexWalker(text, latex_context=LatexContextDb(), tolerant_parsing=True)
    state, position = walker.make_parsing_state(), 0
    while True:
        try:
            token = walker.get_token(position, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return
        position = token.pos + token.len
        if token.pre_space:
            yield " ", token.pos
        if token.tok == "macro":
            yield "\\" + (token.arg.strip() or " "), token.pos
            if token.post_space:
                yield " ", token.pos
        elif token.tok == "comment":
            if directive := re.match(r"[%\s]*ratecheck:(.*)", token.arg):
                pieces = [piece for piece, _ in _split_tokens(directive[1].replace("$", ""))]
                command = [DIRECTIVE, *_mark_trailing(text, token.pos), "{", *pieces, "}"]
                yield from ((piece, token.pos) for piece in command)
        elif token.arg == "\n\n":
            yield PARAGRAPH, token.pos
        elif token.arg == "$$":  # It may also be the end of one inline formula and a start.
            yield from [("$", token.pos)] * 2
        else:
            yield _translate_character(token.arg), token.pos


def _mark_trailing(text: str, position: int) -> str:
    """A star if the comment at `position` follows other text on its line."""
    return "*" * bool(text[text.rfind("\n", 0, position) + 1 : position].strip())


def _translate_character(character: str) -> str:
    if len(character) == 1 and "Α" <= character <= "ω":
        words = unicodedata.name(character, "?").lower().replace("lamda", "lambda").split()
        return "\\" + (words[-1].title() if "capital" in words else words[-1])
    return _SIGNS.get(character, character)


def convert_markdown(text: str) -> str:
    """LaTeX with the same formulas, words and headings on the same lines."""
    levels = [len(match["level"]) for match in _MARKDOWN.finditer(text) if match["level"]]
    section_level = min(levels[1:], default=1)  # The first heading may be the title.
    return _MARKDOWN.sub(partial(_convert_markdown_element, section_level), text)


def _convert_markdown_element(section_level: int, match: re.Match[str]) -> str:
    if match["fence"] and match["language"].strip() == "math":
        return rf"\[{match['code']}\]"
    if match["directive"]:
        body = match["directive"].removeprefix("ratecheck:").replace("$", "")
        return f"{DIRECTIVE}{_mark_trailing(match.string, match.start())}{{{body}}}"
    if match["math"] or match["comment"]:
        return re.sub(r"\n[ \t]*(?:> ?)?(?=\n)", "\n%", match[0]).replace("\n> ", "\n")
    if match["heading"] is not None:
        command = "subsection" if len(match["level"] or "") > section_level else "section"
        return rf"\{command}{{{convert_markdown(' ' + match['heading']).strip()}}}"
    if match["footnote"]:
        return rf"\footnotetext{{{convert_markdown(match['footnote'])}}}"
    if match["relation"]:
        return match["relation"].replace("_", " ")
    if match["item"]:
        return r"\item "
    return "" if match["markup"] else " " + _preserve_line_breaks(match[0])
