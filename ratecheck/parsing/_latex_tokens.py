"""LaTeX as the tokens of the grammar.

Layout is dropped, each argument gets braces, and a name is one token with its accents and
subscript. Any other subscript becomes the tokens _ { ... }, before the superscript.
"""

import re
from collections.abc import Container
from itertools import pairwise

from ratecheck.expressions import FUNCTIONS, GREEK_LETTERS
from ratecheck.parsing import _latex_commands as commands
from ratecheck.parsing._errors import AmbiguityError, ParseError
from ratecheck.parsing._grammar import RELATION_SIGNS
from ratecheck.parsing._limits import MAX_NESTING
from ratecheck.parsing._names import DISTRIBUTION_NAMES, FUNCTION_NAMES, GREEK_FUNCTION_NAMES
from ratecheck.parsing._tokens import (
    KEYWORDS,
    NAME,
    SIGNS,
    Source,
    Symbols,
    Token,
    TokenKind,
    iterate_top_level,
)

_LEXEME = re.compile(
    r"""(?P<number>(?:[0-9]+(?:\.[0-9]+)?|(?<!\.)\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | \\(?P<command>[A-Za-z]+|.)
      | (?P<word>[A-Za-z][A-Za-z0-9]*|[^\W\d_¹²³⁰-ⁿ])
      | \*\*|<=|>=|==|!=|->|<~|>~|:=|\.\.\.?|.""",
    re.VERBOSE | re.DOTALL,
)
_SPACE = re.compile(r"[\s$&]*")
_IID = r"\(?i\.?i\.?d\.?\)?"
_IID_ARGUMENT = re.compile(rf"\s*\{{(?:\\\w+|[\s{{])*{_IID}\s*(?:\}}\s*)+\{{?\\sim\b\}}?")
_WORD_ARGUMENT = re.compile(r"\s*((?:[^\W_]|\\_)+)\s*")
_TRANSPOSE = re.compile(r"(\{\s*)?\\(?:mathsf|mathrm|text|rm|sf)\s*(?:\{T\}|T)(?(1)\s*\})")
_LITERAL_ARGUMENT = re.compile(r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)\}")
_SIZE = re.compile(r"(?:left|right|middle|[bB]igg?[lrm]?)")
_SIZED_DELIMITERS = {
    "l": {"|": r"\lvert", "‖": r"\lVert", "<": "⟨"},
    "r": {"|": r"\rvert", "‖": r"\rVert", ">": "⟩"},
}
_RESERVED_WORDS = frozenset(
    {*FUNCTION_NAMES, *DISTRIBUTION_NAMES, *GREEK_LETTERS, "EulerGamma", "infinity", "all"}
    | {
        "integers",
        "reals",
        "int",
        "simplex",
        "matrices",
        "symmetric",
        "psd",
        "pd",
        "fro",
        "nuclear",
    }
)
_GAP = r"\quad"
_GAP_NEIGHBORS = RELATION_SIGNS | KEYWORDS - {"oo"} | {"", "+", "*", ",", ";", ":", ".", "all"}
_SEPARATOR = re.compile(r"[$&]|\\[\[\]()]|\\end\b|\\hspace\*?\{[\d. ]+(?:cm|em|in)")
_CLAUSE_SIGNS = KEYWORDS - {"oo"} | {",", ";", ":"}
_VARIANT_FONTS = dict.fromkeys(commands.BOLD_FONTS, "bold") | {"mathsf": "sf", "sf": "sf"}


def tokenize_latex(
    source: Source, words: Container[str] | None, symbols: Symbols | None = None
) -> list[Token]:
    """The tokens. A run of letters is split unless it is a known word, or `words` is None.

    `symbols` has those of the other texts of the same problem, and is updated.
    """
    tokens = _remove_gaps(_Tokenizer(source, words).read_tokens())
    while tokens and tokens[-1].text in (".", ",", ";"):
        tokens.pop()
    _reject_name_collisions(source, tokens, {} if symbols is None else symbols)
    _reject_adjacent_formulas(source, tokens)
    return tokens


def _reject_name_collisions(source: Source, tokens: list[Token], symbols: Symbols) -> None:
    """Distinct symbols, such as x^* and x_*, must not have the same identifier."""
    # Variants are compared only within one text, as a domain may declare a bold x as plain x.
    variants: Symbols = {}
    for token in (token for token in tokens if token.kind == "name"):
        typed = source.text[token.start : token.end]
        forms = [(variants, token.variant)]
        # A token that is typed as its identifier, such as x_star, may stand for either symbol.
        if token.subscript or ("_" in token.text and token.text not in typed.replace("\\", "")):
            forms.append((symbols, _format_symbol(token)))
        for first_uses, form in forms:
            first_form, first_typed = first_uses.setdefault(token.name, (form, typed))
            if first_form != form:
                both = f"{first_typed:.40} and {typed:.40}"
                message = f"{both} are both named {token.name:.40}: rename one of them"
                raise source.make_error(AmbiguityError, message, token.start)


def _reject_adjacent_formulas(source: Source, tokens: list[Token]) -> None:
    """Two formulas, as in "$a > b$ $c > 0$", must not become the chain a > b*c > 0."""
    relations = [index for index, token in enumerate(tokens) if token.text in RELATION_SIGNS]
    for start, end in pairwise(relations):
        side = tokens[start + 1 : end]
        if any(token.text in _CLAUSE_SIGNS for _, token in iterate_top_level(side)):
            continue
        for left, right in pairwise(side):
            is_continued = left.text in ("+", "-", "*") or right.text in ("+", "*")
            if not is_continued and _SEPARATOR.search(source.text, left.end, right.start):
                operator = "" if right.text == "-" else "\\cdot "
                readings = f'"... {operator}{source.get_span([right])} ..." or "... and ..."'
                raise source.make_error(AmbiguityError, f"ambiguous: write {readings}", right.start)


def _format_symbol(token: Token) -> str:
    subscript = "".join(map(_format_symbol, token.subscript))
    return f"{token.text}_{{{subscript}}}" if subscript else token.text


def _remove_gaps(tokens: list[Token]) -> list[Token]:
    """Drop each line break or wide space that cannot separate two formulas."""
    kept: list[Token] = []
    for index, token in enumerate(tokens):
        if token.text == _GAP:
            following = tokens[index + 1].text if index + 1 < len(tokens) else ""
            if not kept or kept[-1].text in _GAP_NEIGHBORS | {"-"} or following in _GAP_NEIGHBORS:
                continue
            if following == _GAP or (following == "-" and tokens[index - 1].text == _GAP):
                continue
        kept.append(token)
    return kept


class _Tokenizer:
    def __init__(self, source: Source, words: Container[str] | None) -> None:
        self.source, self.words, self.is_typeset = source, words, source.is_latex
        self.text, self.position = source.text[: source.end], source.start
        self.depth = 0

    def _make_error(self, message: str, position: int) -> ParseError:
        return self.source.make_error(ParseError, message, position)

    def _make_token(self, kind: TokenKind, text: str, start: int) -> list[Token]:
        return [Token(kind, text, start, self.position)]

    def _match_pattern(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def _peek_character(self) -> str:
        """The next character after any space."""
        self._match_pattern(_SPACE)
        return self.text[self.position : self.position + 1]

    def _is_declared(self, word: str) -> bool:
        return self.words is not None and word in self.words

    def read_tokens(self, is_group: bool = False) -> list[Token]:
        """The tokens up to the end, or up to the brace that closes a group."""
        tokens: list[Token] = []
        while (character := self._peek_character()) and not (is_group and character == "}"):
            if character in "_^'′" and tokens:
                tokens += self._read_scripts(tokens.pop())
            else:
                tokens += self._read_item()
        return tokens

    def _read_item(self, is_single: bool = False) -> list[Token]:
        """One lexeme, or one command with its arguments. `is_single` limits it to one character."""
        self._peek_character()
        start, match = self.position, self._match_pattern(_LEXEME)
        self.depth += 1
        if not match or self.depth > 3 * MAX_NESTING:
            message = f"a formula may be nested {MAX_NESTING} deep" if match else "expected more"
            raise self._make_error(message, start)
        if match["command"]:
            tokens = self._read_command(match["command"], start)
        elif match[0] == "{":
            tokens = self._read_group(start)
        elif match["word"]:
            tokens = self._read_word(match[0], start, is_single)
        elif match["number"]:
            self.position = start + 1 if is_single and match[0][0] != "." else self.position
            tokens = self._make_token("number", self.text[start : self.position], start)
        elif match[0] == "~" and self._is_tie(start):
            tokens = []
        else:
            tokens = self._make_token("sign", SIGNS.get(match[0], match[0]), start)
        self.depth -= 1
        return tokens

    def _is_tie(self, start: int) -> bool:
        """Whether ~ is a space. Between two spaces it is the relation, as in plain text."""
        return self.is_typeset and not re.fullmatch(r"\s~\s", self.text[start - 1 : start + 2])

    def _read_word(self, word: str, start: int, is_single: bool) -> list[Token]:
        identifier = NAME.match(self.text, start)
        if identifier and not is_single:
            has_word_subscript = self.words is None and re.search(r"_[a-z]{3}", identifier[0])
            if has_word_subscript or self._is_declared(identifier[0]) or identifier[0] in (
                "lambda_max", "lambda_min"
            ):  # fmt: skip
                self.position = identifier.end() if len(identifier[0]) > 3 else self.position
                return self._make_token("name", self.text[start : self.position], start)
        if word in KEYWORDS and not is_single and word not in ("as", "if"):
            return self._make_token("sign", word, start)
        is_product = all(self._is_declared(letter) or letter in "ijk" for letter in word)
        is_reserved = word in _RESERVED_WORDS and not (is_product and self.is_typeset)
        is_long = len(word) > 3 and not self.is_typeset
        if self._is_declared(word) or (not is_single and (is_reserved or is_long)):
            return self._make_word(word, start)
        if self.words is None and not is_single:
            return self._make_token("name", word, start)
        self.position = start + 1
        return self._make_token("name", word[0], start)

    def _make_word(self, word: str, start: int) -> list[Token]:
        head = FUNCTION_NAMES.get(word, "")
        if head in FUNCTIONS and word not in GREEK_FUNCTION_NAMES and not self._is_declared(word):
            return self._make_token("operator", head, start)
        return self._make_token("sign" if word in KEYWORDS else "name", word, start)

    def _read_group(self, start: int) -> list[Token]:
        switch = self._match_pattern(re.compile(r"\s*\\(rm|it|sf|bf|cal)(?![A-Za-z])"))
        if switch:
            return self._read_font_body(switch[1], start)
        inner = self._read_group_body()
        for index, token in enumerate(inner):
            if head := {r"\over": "frac", r"\choose": "binom"}.get(token.text):
                operator = Token("operator", head, start, start + 1)
                upper, lower = inner[:index], inner[index + 1 :]
                return [operator, *self._add_braces(upper, start), *self._add_braces(lower, start)]
        if len(inner) == 1 and (self._peek_character() == "_" or inner[0].kind == "sign"):
            return [inner[0]._replace(start=start, end=self.position)]
        return self._add_braces(inner, start) if inner else []

    def _read_group_body(self) -> list[Token]:
        tokens = self.read_tokens(is_group=True)
        if not self._peek_character():
            raise self._make_error("expected '}'", self.position)
        self.position += 1
        return tokens

    def _add_braces(self, tokens: list[Token], start: int) -> list[Token]:
        closing = Token("sign", "}", max(start, self.position - 1), self.position)
        return [Token("sign", "{", start, start + 1), *tokens, closing]

    def _read_argument(self) -> list[Token]:
        """The tokens of a command's argument, without its braces."""
        while self._peek_character() == "\\" and self._match_pattern(re.compile(r"\\[,;:! ]")):
            pass
        is_group, start = self._peek_character() == "{", self.position
        tokens = self._read_item(is_single=True)
        return tokens[1:-1] if is_group and tokens and tokens[0][1:3] == ("{", start) else tokens

    def _read_enclosed_argument(self) -> list[Token]:
        self._peek_character()
        start = self.position
        return self._add_braces(self._read_argument(), start)

    def _read_scripts(self, base: Token) -> list[Token]:
        """The token `base` with the scripts and primes that follow it."""
        subscript: list[Token] = []
        superscript: list[Token] = []
        is_name = base.kind == "name"
        while (sign := self._peek_character()) and sign in "_^'′":
            start = self.position
            if ((subscript or base.subscript) and sign == "_") or (superscript and sign == "^"):
                raise self._make_error(f"a second '{sign}' needs brackets", start)
            self.position += 1
            if sign == "_":
                number = is_name and self._match_pattern(re.compile(r"[0-9]+"))
                argument = self._make_token("number", number[0], start + 1) if number else None
                subscript = self._add_braces(argument or self._read_argument(), start)
                continue
            exponent = self._read_exponent() if sign == "^" else []
            marker = "".join(token.text for token in exponent[1:-1]) if sign == "^" else "'"
            suffix = {"*": "_star", "'": "_prime", "''": "_prime_prime"}.get(marker)
            if suffix and is_name and base.text not in commands.BLACKBOARD_SETS.values():
                base = base._replace(text=base.text + suffix, end=self.position)
            else:
                superscript += [Token("sign", sign, start, start + 1), *exponent]
                if sign == "^" and not exponent:
                    break
        if subscript and is_name:
            if len(subscript) == 2:
                raise self._make_error("expected a subscript", subscript[0].start)
            end = max(base.end, subscript[-1].end)
            return [base._replace(end=end, subscript=(*subscript[1:-1],)), *superscript]
        underscore = [subscript[0]._replace(text="_")] if subscript else []
        return [base, *underscore, *subscript, *superscript]

    def _read_exponent(self) -> list[Token]:
        """The exponent in braces, or nothing if it is written as in plain text: x^(a + b), x^-1."""
        character, start = self._peek_character(), self.position
        if match := self._match_pattern(_TRANSPOSE):
            return self._add_braces(self._make_token("sign", "⊤", match.start()), start)
        is_operand = re.match(r"[-+]\s*[\w\\(]", self.text[start : start + 4])
        is_sign = re.match(r"[-+]\s*\\(le|ge|to|right)", self.text[start : start + 12])
        word = NAME.match(self.text, start)
        is_call = word and word[0] in FUNCTIONS
        if not self.is_typeset or character == "(" or (is_operand and not is_sign) or is_call:
            return []
        if digits := self._match_pattern(re.compile(r"[0-9]+(\.[0-9]+)?")):
            if len(digits[0]) > 1 and re.match(r"[\w^(]", self.text[self.position :][:1]):
                message = f'ambiguous: write "^{{{digits[0]}}}" or "^{{{character}}}"'
                raise self.source.make_error(AmbiguityError, message, start)
            return self._add_braces(self._make_token("number", digits[0], start), start)
        return self._read_enclosed_argument()

    def _read_command(self, name: str, start: int) -> list[Token]:
        if name in commands.INVISIBLE_COMMANDS:
            return []
        if name in commands.SIGN_COMMANDS:
            return self._make_token("sign", commands.SIGN_COMMANDS[name], start)
        if name in GREEK_LETTERS:
            variant = {"epsilon": "varepsilon", "varepsilon": "epsilon"}.get(name, name)
            spellings = (name, GREEK_LETTERS[name], variant)
            text = next(filter(self._is_declared, spellings), name)
            return [Token("name", text, start, self.position, variant=name * (variant != name))]
        if name in commands.OPERATOR_COMMANDS:
            return self._read_operator(commands.OPERATOR_COMMANDS[name], start)
        if _SIZE.fullmatch(name):
            side = {"left": "l", "right": "r"}.get(name, name[-1])
            delimiters = _SIZED_DELIMITERS.get(side, {})
            tokens = self._read_item(is_single=True)
            return [x._replace(text=delimiters.get(x.text, x.text), start=start) for x in tokens]
        if name in (*commands.ACCENTS, *commands.BOLD_FONTS, *commands.WORD_FONTS, "mathbb"):
            self._match_pattern(re.compile(r"\*"))
            if self._peek_character() != "{":
                return self._apply_font(name, self._read_argument(), start)
            self.position += 1
            return self._read_font_body(name, start)
        return self._read_layout_command(name, start)

    def _read_layout_command(self, name: str, start: int) -> list[Token]:
        if name in ("quad", "qquad", "\\"):
            return self._make_token("sign", _GAP, start)
        if name in commands.METADATA_COMMANDS and self._match_pattern(re.compile(r"\*?\{[^{}]*\}")):
            return []
        if name in ("begin", "end") and (match := self._match_pattern(re.compile(r"\{(\w+)\*?\}"))):
            if match[1] in commands.DISPLAY_ENVIRONMENTS:
                return []
            raise self._make_error(f"the environment {match[1]:.20} is not supported", start)
        if name in ("overset", "stackrel"):
            if self._match_pattern(_IID_ARGUMENT):
                return self._make_token("sign", "~", start)
            # A label such as (a) does not change a relation, unlike "def" or "d".
            if self._match_pattern(re.compile(r"\{(\\text\w*\{)?\(\w{1,4}\)(?(1)\})\}")):
                return self._read_argument()
        return self._make_token("name", name, start) if self._is_declared(name) else (
            self._make_token("sign", f"\\{name}", start)
        )  # fmt: skip

    def _read_operator(self, head: str, start: int) -> list[Token]:
        tokens = self._make_token("operator", head, start)
        if head == "sqrt" and self._peek_character() == "[":
            while tokens[-1].text != "]":
                tokens += self._read_item()
        if head in ("frac", "binom") or (head == "sqrt" and self._peek_character() != "("):
            tokens += self._read_enclosed_argument()
        if head in ("frac", "binom"):
            tokens += self._read_enclosed_argument()
        return tokens

    def _read_font_body(self, font: str, start: int) -> list[Token]:
        """The rest of a group whose contents are set in `font`."""
        inner_start = self.position
        if font == "mathtt" and (literal := self._match_pattern(_LITERAL_ARGUMENT)):
            return [Token("number", literal[1], start, self.position)]
        match = _WORD_ARGUMENT.match(self.text, inner_start)
        is_word_font = font in commands.WORD_FONTS or font in commands.BOLD_FONTS
        if is_word_font and match and self.text.startswith("}", match.end()):
            word, self.position = match[1].replace("\\_", "_"), match.end() + 1
            if NAME.fullmatch(word):
                return self._apply_font(font, self._make_word(word, start), start)
            self.position = inner_start
        words = self.words
        self.words = None if font in commands.WORD_FONTS else words
        tokens = self._read_group_body()
        self.words = words
        return self._apply_font(font, tokens, start)

    def _apply_font(self, font: str, tokens: list[Token], start: int) -> list[Token]:
        is_word_font = font in commands.WORD_FONTS
        if is_word_font and len(tokens) != 1:
            if tokens and tokens[0].text in ("for", "forall", "if", "when", "as", "and", "or"):
                return [tokens[0]._replace(kind="sign"), *tokens[1:]]
            if tokens:
                raise self._make_error("text is not part of a formula", start)
            return []
        if len(tokens) != 1 or not (is_word_font or tokens[0].kind == "name"):
            raise self._make_error(f"\\{font} is only supported on a name", start)
        variant = tokens[0].variant + _VARIANT_FONTS.get(font, "")
        token = tokens[0]._replace(start=start, end=self.position, variant=variant)
        if font == "mathbb":
            if token.text in commands.BLACKBOARD_OPERATORS:
                return self._make_token(
                    "operator", commands.BLACKBOARD_OPERATORS[token.text], start
                )
            return [
                token._replace(text=commands.BLACKBOARD_SETS.get(token.text, f"{token.text}_bb"))
            ]
        if font in commands.ACCENTS:
            return [token._replace(text=f"{token.text}_{commands.ACCENTS[font]}")]
        if token.text == "e" and font != "mathit":
            if is_word_font:
                return self._make_token("operator", "e", start)
            return [token if self._is_declared("e") else token._replace(text="e_bold")]
        is_operator = font == "operatorname" or (
            token.text in ("tr", "Tr", "det") and not self._is_declared(token.text)
        )
        if is_operator and token.kind == "name" and token.text in FUNCTION_NAMES:
            return self._make_token("operator", FUNCTION_NAMES[token.text], start)
        return [token]
