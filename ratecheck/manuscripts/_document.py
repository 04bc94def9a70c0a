"""An expanded manuscript as a sequence of sentences and boundaries."""

import re
from dataclasses import dataclass, field
from typing import Literal

from ratecheck.manuscripts._displays import Chain, Prose, split_formula
from ratecheck.manuscripts._latex import MAX_GROUP_LENGTH, read_group
from ratecheck.manuscripts._macros import Source

type BlockKind = Literal["statement", "remark", "proof", "definition", "assumption", "question"]
type Role = Literal["body", "heading", "float", "footnote"]

_MAX_NESTING = 20
_DISPLAYS = re.compile(
    r"equation|align|flalign|alignat|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray"
)
_IGNORED = re.compile(r"figure|table|tabular\w*|tikzpicture|algorithm\w*|thebibliography|picture")
_BLOCKS: dict[BlockKind, str] = {
    "proof": "proof|pf|solution",
    "definition": "definition|defn?|dfn|notation",
    "assumption": "assumption|assump|asm|hypothesis|condition",
    "question": "conjecture|conj|question|problem|exercise|erratum|counterexample",
    "remark": "remark|rem|example|note",
    "statement": "theorem|thm|lemma|lem|proposition|prop|corollary|cor|claim|fact|observation",
}
_RUN_IN_HEADING = re.compile(
    r"(?:\\(?:noindent|medskip|smallskip|bigskip|textbf|textit|textsc|emph|bf|it|sc|em)\b|[\s{])*"
    r"(?P<title>(?P<name>Theorem|Lemma|Proposition|Corollary|Claim|Fact|Remark|Example|Definition"
    r"|Assumption|Condition|Conjecture|Exercise|Problem|Proof)"
    r"(?P<target> of (?:the )?\w+)?(?:[ ~](?P<number>[A-Z]?\.?\d+(?:\.\d+)*|[A-Z]\b"
    r"|\\ref\{[^{}]*\}))?)"
    r"[\s}]*(?:\([^()]*\)[\s}]*)?(?:[.:]|$|(?<=\})|(?<=\} )|(?= [A-Z])|(?=\\par))"
)
_CASE_HEADING = re.compile(r"(?i)\b(case|small|large|regime)\b|\$[^$]*([<>]|\\[lg]e|\\in\b)")
_LEXEME = re.compile(
    r"(?i:\b(?:i\.i\.d|i\.e|e\.g|w\.l\.o\.g|w\.h\.p|w\.r\.t|w\.p|a\.s|a\.e|s\.t|r\.v|cf|resp"
    r"|eqs?)\.)"
    r"|\\[a-zA-Z]+\*?|\\.|\d+(?:[./]\d+)*|[^\W\d_]+(?:[-'][^\W\d_]+)*|[$.,;:?()<>=]"
)
_OPAQUE_COMMANDS = re.compile(
    r"\\(cite\w*|[hv]space|includegraphics|bibliography\w*|documentclass|title|author|caption"
    r"|addcontentsline|setcounter|setlength|hypersetup|todo)\*?"
)


@dataclass(frozen=True)
class Reference:
    """A `\\ref` to a label."""

    label: str


@dataclass
class Sentence:
    """Words in lower case, punctuation, formulas and references, with any comments and labels.

    Only a sentence whose `role` is "body" is in a scope. A "float" is in a table or a caption.
    """

    items: list[str | Chain | Reference] = field(default_factory=list)
    directives: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    is_preamble: bool = False
    role: Role = "body"


@dataclass(frozen=True)
class Boundary:
    """`label` names the block that begins, or for a proof the statement that it proves.

    `title` is the block's name, such as "corollary", or "" if the reader does not know that name.
    """

    kind: BlockKind | Literal["end", "section", "subsection", "paragraph", "item"]
    label: str = ""
    title: str = ""


def read_document(source: Source) -> tuple[list[Sentence | Boundary], int]:
    """The body of the manuscript, and the number of its displays."""
    reader = _DocumentReader(source.theorem_titles)
    start = max(source.text.find(r"\begin{document}"), 0)
    comments = re.finditer(r"\\ratecheck\*?", source.text[:start])
    directives = [read_group(source.text, comment.end())[0] for comment in comments]
    reader.events.append(Sentence(directives=directives, is_preamble=True))
    reader.read_prose(source.text[start:].partition(r"\end{document}")[0], start)
    reader.end_sentence()
    return reader.events, reader.display_count


def _get_block_kind(title: str) -> BlockKind | None:
    return next((k for k, names in _BLOCKS.items() if re.search(rf"\b({names})s?\b", title)), None)


class _DocumentReader:
    def __init__(self, theorem_titles: dict[str, str]) -> None:
        self.events: list[Sentence | Boundary] = []
        self.display_count = 0
        self._theorem_titles = theorem_titles
        self._sentence = Sentence()
        self._run_in_kind: BlockKind | None = None  # The open block, if it has no \end.
        self._nesting = 0
        self._lead_in: list[str] | None = None

    def end_sentence(self) -> None:
        if self._sentence != Sentence():
            self.events.append(self._sentence)
            self._sentence = Sentence()

    def _add_boundary(self, boundary: Boundary) -> None:
        self.end_sentence()
        self.events.append(boundary)
        self._lead_in = self._lead_in if boundary.kind == "item" else None

    def _end_run_in_block(self) -> None:
        if self._run_in_kind:
            self._add_boundary(Boundary("end"))
            self._run_in_kind = None

    def read_prose(self, text: str, offset: int) -> None:
        self._nesting += 1
        position = self._read_run_in_heading(text, 0) if self._nesting == 1 else 0
        while self._nesting < _MAX_NESTING and (match := _LEXEME.search(text, position)):
            lexeme, position = match[0], match.end()
            if lexeme in ("$", r"\(", r"\["):
                position = self._read_delimited_formula(text, match.start(), offset)
            elif lexeme == r"\begin":
                position = self._begin_environment(text, position, offset)
            elif re.fullmatch(r"\\([lg]eq?|in)", lexeme):  # A relation without dollar signs.
                self._sentence.items.append(">" if "g" in lexeme else "<")
            elif lexeme[0] == "\\":
                position = self._read_command(lexeme, text, position, offset)
            else:
                self._sentence.items.append(
                    lexeme.lower().replace(".", "") if lexeme[0].isalpha() else lexeme
                )
                if lexeme in (".", "?"):
                    self.end_sentence()
        self._nesting -= 1

    def _read_run_in_heading(self, text: str, position: int) -> int:
        """Open a block that starts with words such as "Lemma 2." and has no environment."""
        match = _RUN_IN_HEADING.match(text, position)
        if not match or not (kind := _get_block_kind(match["name"].lower())):
            return position
        self._end_run_in_block()
        name = (match["target"] or match["name"]).split()[-1].lower()
        label = f"{name} {match['number']}" if match["number"] else ""
        self._add_boundary(Boundary(kind, re.sub(r".*\\ref\{(.*)\}", r"\1", label), name))
        self._run_in_kind = kind
        return match.end()

    def _read_command(self, command: str, text: str, position: int, offset: int) -> int:
        argument, end = read_group(text, read_group(text, position, "[")[1])
        if command == r"\par":
            return self._end_paragraph(text, position)
        if command == r"\item":
            return self._read_list_item(text, position, offset)
        if re.fullmatch(r"\\((sub)*section|chapter|paragraph)\*?", command):
            self._read_heading(command, argument, offset + position)
        elif command == r"\end":
            self._lead_in = None if argument in ("enumerate", "itemize") else self._lead_in
            if self._get_environment_kind(argument):
                self._end_run_in_block()
                self._add_boundary(Boundary("end"))
        elif command in (r"\label", r"\ratecheck", r"\ratecheck*"):
            self._add_annotation(command, argument)
        elif re.fullmatch(r"\\(eq|c|C|auto|v)?ref\*?", command):
            self._sentence.items += [Reference(label.strip()) for label in argument.split(",")]
        elif command == r"\footnote":  # Its conditions belong to the enclosing sentence.
            self.read_prose(f"({re.sub(r'\.(?!\d)', ';', argument)})", offset + position)
        elif command == r"\footnotetext":
            self._read_detached(argument, offset + position, "footnote")
        elif command in (r"\qed", r"\endproof"):
            self._end_run_in_block()
            return position
        elif not _OPAQUE_COMMANDS.fullmatch(command):
            return position
        return end

    def _read_list_item(self, text: str, position: int, offset: int) -> int:
        """Each item continues the words before its list: "suppose that" or "then"."""
        if self._lead_in is None:
            words = [str(x) for x in self._sentence.items if x in ("suppose", "assume", "then")]
            self._lead_in = words[-1:]
        self._add_boundary(Boundary("item"))
        self._sentence.items += self._lead_in
        label, end = read_group(text, position, "[")
        if "$" in label:
            self.read_prose(f"case {label}:", offset + position)
        return end

    def _add_annotation(self, command: str, argument: str) -> None:
        """A comment at the end of a line, marked by a star, belongs to the sentence before it."""
        sentence = self._sentence
        if command[-1] == "*" and not sentence.items and isinstance(self.events[-1], Sentence):
            sentence = self.events[-1]
        (sentence.labels if command == r"\label" else sentence.directives).append(argument)

    def _read_heading(self, command: str, title: str, offset: int) -> None:
        self._end_run_in_block()
        if "paragraph" in command:
            self._add_boundary(Boundary("paragraph"))
        else:
            self._add_boundary(Boundary("subsection" if "sub" in command else "section"))
        title = re.sub(r"^[A-Z]?[.\d]+ ", "", title)
        self._read_detached(title, offset, "heading")
        if not self._read_run_in_heading(title, 0) and _CASE_HEADING.search(title):
            self.read_prose(f"case {title}.", offset)

    def _read_float(self, name: str, text: str, offset: int) -> None:
        rows = [read_group(text, x.end())[0] for x in re.finditer(r"\\caption\b", text)]
        if name != "figure":
            text = re.sub(r"\\(begin|end)\{\w+\*?\}(\{[^{}]*\})?", " ", text)
            rows += re.split(r"\\\\|\\(?:State|STATE|Ensure|ENSURE)\b", text)
        for row in rows:
            self._read_detached(row, offset, "float")

    def _read_detached(self, text: str, offset: int, role: Role) -> None:
        """Read `text` without ending the current sentence."""
        reader = _DocumentReader(self._theorem_titles)
        reader._nesting = self._nesting + 1
        reader.events.append(Boundary("paragraph"))
        reader.read_prose(text, offset)
        reader.end_sentence()
        self.events += [
            Sentence(event.items, role=role)
            for event in reader.events
            if isinstance(event, Sentence)
        ]

    def _end_paragraph(self, text: str, position: int) -> int:
        """A blank line beside a display, as Markdown needs, does not end the sentence."""
        after_heading = self._read_run_in_heading(text, position)
        lookahead = re.compile(
            r"(?:\s|\\par\b)*(\$\$|\\\[|\\begin\{(?:equ|ali)|[a-z]|\\item|\\ratecheck)"
        )
        if after_heading == position and not lookahead.match(text, position):
            is_first = self.events and isinstance(self.events[-1], Boundary)
            if self._run_in_kind != "proof" and not (is_first and not self._sentence.items):
                self._end_run_in_statement(text, position)
            self._add_boundary(Boundary("paragraph"))
        return after_heading

    def _end_run_in_statement(self, text: str, position: int) -> None:
        """Only its first words tell that a paragraph continues a statement with no \\end."""
        continuation = (
            r"[\s(]*(Then|Moreover|Further|In |If|For|Here|Also|Conseq|Hence|Thus|[a-z]+\))"
        )
        if not re.compile(continuation).match(text, position):
            self._end_run_in_block()

    def _get_environment_kind(self, name: str) -> BlockKind | None:
        title = self._theorem_titles.get(name)
        kind = _get_block_kind(title or name.lower().replace("restatable", "theorem"))
        return kind or ("statement" if title else "proof" if "proof" in name.lower() else None)

    def _find_proved_label(self, title: str) -> str:
        """What the title of a proof, or else the heading before it, says that it proves."""
        if target := re.search(r"ref\*?\{([^{}]*)\}", title):
            return target[1]
        if target := re.search(r"\bof (.+)", title):
            return target[1].lower().replace("~", " ")
        boundaries = (event for event in reversed(self.events) if isinstance(event, Boundary))
        heading = next((event for event in boundaries if event.kind != "paragraph"), None)
        return heading.label if heading and self._run_in_kind == "proof" else ""

    def _begin_environment(self, text: str, position: int, offset: int) -> int:
        full_name, position = read_group(text, position)
        name, closing = full_name.removesuffix("*"), rf"\end{{{full_name}}}"
        if kind := self._get_environment_kind(full_name):
            title, position = read_group(text, position, "[")
            label = self._find_proved_label(title) if kind == "proof" else ""
            self._end_run_in_block()
            heading = self._theorem_titles.get(full_name) or name.lower()
            is_known = _get_block_kind(heading) or name == "restatable"
            self._add_boundary(Boundary(kind, label, heading if is_known else ""))
            self._read_detached(title, offset + position, "heading")
            if _CASE_HEADING.search(title):
                self.read_prose(f"case {title}.", offset + position)
        elif _DISPLAYS.fullmatch(name) or _IGNORED.fullmatch(name) or name == "math":
            end = text.find(closing, position)
            if name in ("alignat", "IEEEeqnarray"):
                position = read_group(text, position)[1]
            if end >= 0 and re.match("tab|algo|figure", name):
                self._read_float(name, text[position:end], offset + position)
            elif end >= 0 and not _IGNORED.fullmatch(name):
                self._read_formula(
                    text[position:end], offset + position, None if name == "math" else name
                )
            return max(end + len(closing), position)
        return position

    def _read_delimited_formula(self, text: str, start: int, offset: int) -> int:
        opening = "$$" if text.startswith("$$", start) else text[start : start + 2].rstrip("$")
        opening = opening if opening in ("$$", r"\(", r"\[") else "$"
        closing = {r"\(": r"\)", r"\[": r"\]"}.get(opening, opening)
        start, depth = start + len(opening), 0
        lexemes = re.compile(rf"{re.escape(closing)}|\\par\b|\\.|[{{}}]")
        for match in lexemes.finditer(text, start, start + MAX_GROUP_LENGTH):
            depth += (match[0] == "{") - (match[0] == "}")
            if match[0] == r"\par":  # TeX ends an unclosed formula here too.
                break
            if match[0] == closing and (depth <= 0 or closing != "$"):
                environment = "displaymath" if opening in ("$$", r"\[") else None
                self._read_formula(text[start : match.start()], offset + start, environment)
                return match.end()
        return start

    def _append_chain(self, chain: Chain) -> None:
        """A display that starts with a relation continues the one directly before it."""
        previous = next(reversed(self._sentence.items), None)
        if isinstance(previous, Chain) and previous.display and not chain.sides[0]:
            chain.sides[0] = previous.sides[-1]
        self._sentence.items.append(chain)

    def _read_formula(self, text: str, offset: int, environment: str | None) -> None:
        if re.fullmatch(r"\s*\\(square|Box|blacksquare|qed)\s*", text):
            self._end_run_in_block()
            return
        self.display_count += environment is not None
        if len(text) > MAX_GROUP_LENGTH:
            return
        ends_sentence = False
        for item in split_formula(
            re.sub(r"\\(begin|end)\{(align|equation|gather)\*?\}", lambda m: " " * len(m[0]), text),
            offset,
            environment,
        ):
            if not isinstance(item, Prose):
                self._append_chain(item)
            elif item.text == ".":
                ends_sentence = True
            else:
                ends_sentence |= item.text.rstrip().endswith(".") and " " in item.text.strip()
                self.read_prose(re.sub(r"\.(?=\s*$)|(?<=[a-z]{3})\.", " ", item.text), item.offset)
        if ends_sentence:
            self.end_sentence()
