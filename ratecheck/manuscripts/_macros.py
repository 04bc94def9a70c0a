"""Expansion of the author's macros and `\\input` files. TeX is never run."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ratecheck.errors import InputError
from ratecheck.manuscripts._tokens import Token, convert_markdown, tokenize_latex

MAX_FILE_BYTES = 2_000_000
MAX_TOKENS = 2_000_000

_PRELUDE = r"""
\def\ensuremath#1{#1}\def\boxed#1{#1}\def\textcolor#1#2{#2}\def\color#1{}\def\xspace{}
\def\phantom#1{}\def\hphantom#1{}\def\vphantom#1{}\def\smash#1{#1}\def\lefteqn#1{#1}
\def\mathclap#1{#1}\def\mathrlap#1{#1}\def\mathllap#1{#1}\def\shoveleft#1{#1}\def\shoveright#1{#1}
\def\MoveEqLeft{}\def\nonumber{}\def\notag{}\def\qedhere{}\def\allowbreak{}\def\displaybreak{}
\def\displaystyle{}\def\textstyle{}\def\relax{}\def\protect{}\def\index#1{}\def\mathrel#1{#1}
\def\IEEEnonumber{}\def\IEEEyesnumber{}\def\IEEEQEDhere{}\def\noindent{}
\def\mathopen#1{#1}\def\mathclose#1{#1}\def\mleft{\left}\def\mright{\right}
\def\abs#1{\left|#1\right|}\def\norm#1{\left\|#1\right\|}
\def\nicefrac#1#2{\frac{#1}{#2}}\def\sfrac#1#2{\frac{#1}{#2}}\def\mathchoice#1#2#3#4{#1}
"""
# A style file may redefine these for their looks, but the reader needs their standard meaning.
_STRUCTURAL = re.compile(
    r"\\(begin|end|par|item|label|\w*ref|cite\w*|(sub)*section|chapter|paragraph|footnote|text"
    r"|proof|endproof|qed|ratecheck|left|right|q?quad|\W)"
)
_FRACTIONS = (r"\sfrac", r"\nicefrac")
_PROGRAMMING = re.compile(r"\\(if(?!f$)\w*|If\w+|csname|expandafter|futurelet|@)")
_MARKDOWN_SUFFIXES = frozenset([".md", ".markdown", ".txt", ".qmd", ".rmd"])


@dataclass(frozen=True)
class Source:
    """A manuscript as one expanded text. `locations[i]` holds from `offsets[i]` to the next."""

    text: str
    offsets: Sequence[int]
    locations: Sequence[tuple[str, int]]
    theorem_titles: dict[str, str]
    warnings: Sequence[str]

    def locate(self, offset: int) -> tuple[str, int]:
        """The file and the line that the character at `offset` came from."""
        return self.locations[bisect_right(self.offsets, offset) - 1]


@dataclass(frozen=True)
class _Macro:
    """`delimiters` has an entry for each parameter: the text that ends it, or ""."""

    body: Sequence[Token]
    delimiters: Sequence[str] = ()
    default: Sequence[Token] | None = None
    is_paired_delimiter: bool = False


def load_source(path: Path) -> Source:
    """The manuscript at `path`, with its macros expanded and its `\\input` files inserted."""
    expander = _Expander(path)
    pieces: list[str] = []
    offsets: list[int] = []
    locations: list[tuple[str, int]] = []
    length, previous = 0, ""
    for token in expander.expand_all():
        if token.text == previous == " ":
            continue
        if not locations or locations[-1] != (token.file, token.line):
            offsets.append(length)
            locations.append((token.file, token.line))
        needs_space = token.text.isalpha() and previous[:1] == "\\" and previous[-1].isalpha()
        pieces.append(" " * needs_space + token.text)
        length, previous = length + len(pieces[-1]), token.text
    return Source("".join(pieces), offsets, locations, expander.theorem_titles, expander.warnings)


def _join_tokens(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


def _create_tokens(*texts: str) -> list[Token]:
    return [Token(text, "", 0) for text in texts]


class _Expander:
    """Holds the unread tokens as a stack, with the next one last."""

    def __init__(self, path: Path) -> None:
        self.theorem_titles: dict[str, str] = {}
        self.warnings: list[str] = []
        self._directory = path.parent
        self._macros: dict[str, _Macro] = {}
        self._files: dict[Path, list[Token]] = {}
        self._stack = [*tokenize_latex(_PRELUDE, str(path)), *self._read_file(path)][::-1]
        self._token_count = len(self._stack)
        self._handlers: dict[str, Callable[[Token], None]] = {
            f"\\{name}": handler
            for names, handler in [
                (
                    "newcommand renewcommand providecommand DeclareRobustCommand",
                    self._define_command,
                ),
                ("NewDocumentCommand DeclareDocumentCommand", self._define_document_command),
                ("def gdef edef xdef", self._define_plain_macro),
                ("let", self._define_alias),
                ("DeclareMathOperator", self._define_operator),
                ("DeclarePairedDelimiter DeclarePairedDelimiterX", self._define_paired_delimiter),
                ("newenvironment renewenvironment", self._define_environment),
                ("newtheorem spnewtheorem declaretheorem", self._define_theorem),
                ("input include subfile usepackage RequirePackage", self._include_files),
                ("import subimport", self._import_file),
                ("iffalse", self._skip_false_branch),
            ]
            for name in names.split()
        }

    def expand_all(self) -> list[Token]:
        output = []
        while self._stack:
            token = self._stack.pop()
            if token.text[0] != "\\" or token.is_frozen:
                output.append(token)
            elif handler := self._handlers.get(token.text):
                handler(token)
            elif token.text in (r"\begin", r"\end"):
                name = self._read_argument()
                if macro := self._macros.get(f"{token.text} {_join_tokens(name)}"):
                    self._expand_macro(macro, token)
                else:
                    output += [token, token._replace(text="{"), *name, token._replace(text="}")]
            elif macro := self._macros.get(token.text):
                self._expand_macro(macro, token)
            else:
                output.append(token)
        return output

    def _read_file(self, path: Path) -> list[Token]:
        if path not in self._files:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES} bytes")
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            if path.suffix.lower() in _MARKDOWN_SUFFIXES:
                text = convert_markdown(text)
            self._files[path] = tokenize_latex(text, str(path))
        return self._files[path]

    def _push_tokens(self, tokens: Sequence[Token], cause: Token) -> None:
        self._count_tokens(len(tokens) + 10, cause)
        self._stack += reversed(tokens)

    def _count_tokens(self, count: int, cause: Token) -> None:
        self._token_count += count
        if self._token_count > MAX_TOKENS:
            raise InputError(
                f"{cause.file}:{cause.line}: expanding {cause.text} exceeds the limit of "
                f"{MAX_TOKENS} tokens; is it recursive?"
            )

    def _accept_token(self, text: str) -> bool:
        """Consume `text` if it is the next token that is not a space."""
        index = len(self._stack) - 1
        while index >= 0 and self._stack[index].text == " ":
            index -= 1
        if index < 0 or self._stack[index].text != text:
            return False
        del self._stack[index:]
        return True

    def _read_until(self, delimiter: str) -> list[Token]:
        tokens, depth = [], 0
        while self._stack:
            token = self._stack.pop()
            if token.text == delimiter and depth <= 0:
                break
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        return tokens

    def _read_argument(self) -> list[Token]:
        while self._stack and self._stack[-1].text == " ":
            self._stack.pop()
        if self._accept_token("{"):
            return self._read_until("}")
        return [self._stack.pop()] if self._stack and self._stack[-1].text != "}" else []

    def _read_option(self) -> list[Token] | None:
        return self._read_until("]") if self._accept_token("[") else None

    def _expand_macro(self, macro: _Macro, call: Token) -> None:
        arguments: list[Sequence[Token]] = []
        if macro.is_paired_delimiter and not self._accept_token("*"):
            self._read_option()
        for index, delimiter in enumerate(macro.delimiters):
            if index == 0 and macro.default is not None:
                default = [
                    token._replace(file=call.file, line=call.line) for token in macro.default
                ]
                option = self._read_option()
                arguments.append(default if option is None else option)
            else:
                arguments.append(
                    self._read_until(delimiter) if delimiter else self._read_argument()
                )
        expansion: list[Token] = []
        body = iter(macro.body)
        for token in body:
            if token.text == "#" and (token := next(body, token)).text in "123456789":
                for argument in arguments[int(token.text) - 1 : int(token.text)]:
                    self._count_tokens(len(argument), call)
                    expansion += argument
            else:
                expansion.append(Token(token.text, call.file, call.line, token.is_frozen))
        self._push_tokens(expansion, call)

    def _store_macro(self, name: str, macro: _Macro) -> None:
        if _STRUCTURAL.fullmatch(name) or (name in _FRACTIONS and name in self._macros):
            return
        if any(_PROGRAMMING.fullmatch(token.text) or token.text == "@" for token in macro.body):
            # No formula reader knows this command, so a formula that uses the macro is skipped.
            macro = _Macro([Token(rf"\unexpandable{name[1:]}", "", 0, is_frozen=True)])
        self._macros[name] = macro

    def _read_command_definition(self) -> tuple[str, _Macro]:
        self._accept_token("*")
        name = _join_tokens(self._read_argument())
        count, default = self._read_parameter_count(), self._read_option()
        return name, _Macro(self._read_argument(), [""] * count, default)

    def _read_parameter_count(self) -> int:
        count = _join_tokens(self._read_option() or [])
        return int(count) if re.fullmatch("[0-9]", count) else 0

    def _define_command(self, token: Token) -> None:
        name, macro = self._read_command_definition()
        if token.text != r"\providecommand" or name not in self._macros:
            self._store_macro(name, macro)

    def _define_document_command(self, _: Token) -> None:
        name, signature = _join_tokens(self._read_argument()), _join_tokens(self._read_argument())
        body = self._read_argument()
        if re.fullmatch("[m ]*", signature):
            self._store_macro(name, _Macro(body, [""] * signature.count("m")))

    def _define_environment(self, _: Token) -> None:
        name, macro = self._read_command_definition()
        end = self._read_argument()
        if re.search(
            r"\\begin\{(equation|align|eqnarray|gather|multline)|\\\[", _join_tokens(macro.body)
        ):
            self._macros[rf"\begin {name}"], self._macros[rf"\end {name}"] = macro, _Macro(end)
        elif title := re.search(r"Proof|Theorem|Lemma|Assumption", _join_tokens(macro.body)):
            self.theorem_titles[name] = title[0].lower()

    def _define_plain_macro(self, _: Token) -> None:
        name = _join_tokens(self._read_argument())
        parameters = [token.text for token in self._read_until("{") if token.text != " "]
        body = self._read_until("}")
        prefix, *entries = "".join(parameters).split("#")
        if not prefix:
            self._store_macro(name, _Macro(body, [entry[1:] for entry in entries]))

    def _define_alias(self, _: Token) -> None:
        name = _join_tokens(self._read_argument())
        self._accept_token("=")
        target = [token._replace(is_frozen=True) for token in self._read_argument()]
        if _join_tokens(target) == r"\relax":  # The idiom for undefining a command.
            self._macros.pop(name, None)
        elif _join_tokens(target) != "@":
            self._store_macro(name, self._macros.get(_join_tokens(target), _Macro(target)))

    def _define_operator(self, _: Token) -> None:
        self._accept_token("*")
        name, text = _join_tokens(self._read_argument()), self._read_argument()
        if not any(token.text.startswith("\\math") for token in text):
            text = [*_create_tokens(r"\operatorname", "{"), *text, *_create_tokens("}")]
        self._store_macro(name, _Macro(text))

    def _define_paired_delimiter(self, token: Token) -> None:
        name, count = _join_tokens(self._read_argument()), self._read_parameter_count()
        left, right = (_join_tokens(self._read_argument()) or "." for _ in range(2))
        has_body = token.text.endswith("X")
        inner = self._read_argument() if has_body else _create_tokens("#", "1")
        body = [*_create_tokens(r"\left", left), *inner, *_create_tokens(r"\right", right)]
        self._store_macro(name, _Macro(body, [""] * (count or 1), is_paired_delimiter=True))

    def _define_theorem(self, token: Token) -> None:
        self._accept_token("*")
        options = self._read_option() or []
        name = self._read_argument()
        options += self._read_option() or []
        has_title = token.text != r"\declaretheorem"
        title = self._read_argument() if has_title else [*name, *_create_tokens(" "), *options]
        self.theorem_titles[_join_tokens(name)] = _join_tokens(title).lower()
        self._read_option()

    def _skip_false_branch(self, _: Token) -> None:
        depth = 1
        while self._stack and depth:
            text = self._stack.pop().text
            depth += bool(re.fullmatch(r"\\if(?!f$|thenelse)\w*", text)) - (text == r"\fi")
            depth -= text == r"\else" and depth == 1

    def _import_file(self, command: Token) -> None:
        path = Path(_join_tokens(self._read_argument()), _join_tokens(self._read_argument()))
        texts = [r"\input", "{", *path.as_posix(), "}"]
        self._push_tokens([command._replace(text=text) for text in texts], command)

    def _include_files(self, command: Token) -> None:
        is_package = command.text in (r"\usepackage", r"\RequirePackage")
        self._read_option()
        tokens = self._read_argument()
        if len(tokens) == 1 and not is_package:  # Plain TeX's form, without braces.
            while self._stack and re.fullmatch(r"[\w./-]", self._stack[-1].text):
                tokens.append(self._stack.pop())
        for name in reversed(_join_tokens(tokens).split(",")):
            suffixes = [".sty"] if is_package else [".tex", ""]
            path = self._find_file([name.strip() + suffix for suffix in suffixes])
            if path is None and not is_package:
                self.warnings.append(
                    f"{command.file}:{command.line}: {name!r} was not read: "
                    "it is no file within the manuscript's directory"
                )
            elif path is not None and not (is_package and path in self._files):
                self._push_tokens([*self._read_file(path), command._replace(text=" ")], command)

    def _find_file(self, names: Sequence[str]) -> Path | None:
        for name in names:
            path = self._directory / name
            if path.is_file() and path.resolve().is_relative_to(self._directory.resolve()):
                return path
        return None
