"""A sentence as hypotheses and claims.

Words such as "let", "for all" and "if" start a hypothesis. Whatever in it is not understood
becomes a caveat, which prevents refutation: an unread condition must never be dropped silently.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ratecheck.manuscripts import _caveats, _wording
from ratecheck.manuscripts._displays import Chain
from ratecheck.manuscripts._document import Sentence
from ratecheck.manuscripts._encoding import EncodedSentence
from ratecheck.manuscripts._facts import (
    DEFINITION_SIGNS,
    Fact,
    Lifetime,
    create_unread_caveat,
    get_defined_head,
    negate_hypothesis,
    read_hypothesis,
)
from ratecheck.manuscripts._latex import get_letters
from ratecheck.manuscripts._prose import has_limiting_word, is_nonrestrictive
from ratecheck.manuscripts._remarks import is_described_bound, read_remark
from ratecheck.manuscripts._segments import STRICT_MODES, SegmentReader

HYPOTHESIS = "it is a hypothesis"

_MAX_ITEMS = 2000
_HYPOTHESIS_MODES = STRICT_MODES | {"let", "all", "for", "where", "exists"}


@dataclass
class Clause:
    """The part of a sentence around one claim. With a `skip_reason`, it claims nothing."""

    facts: list[Fact] = field(default_factory=list)
    claim: Chain | None = None
    skip_reason: str = ""
    may_define: bool = False


@dataclass(frozen=True)
class Reading:
    """`caveats` pairs each extent that `_caveats` names with a caveat."""

    encoded: EncodedSentence
    clauses: list[Clause]
    caveats: list[tuple[str, Fact]]
    references: list[str]
    refers_back: bool
    lifetime: Lifetime


def read_sentence(sentence: Sentence, block_kind: str) -> Reading:
    """In an assumption, all is hypothesis. In a statement, inline claims count."""
    is_assumed = block_kind == "assumption"
    encoded = EncodedSentence(sentence.items[:_MAX_ITEMS])
    reader = _SentenceReader(encoded, block_kind)
    clauses = reader.read()
    caveats = list(_find_caveats(encoded, clauses))
    for phrase in reader.unknown_phrases:
        letters = frozenset() if clauses[0].claim else encoded.get_letters(phrase)
        extent = "adjacent prose" if letters or has_limiting_word(phrase) else "prose"
        caveats.append((extent, create_unread_caveat(encoded.decode(phrase), letters)))
    if block_kind == "statement" and (match := _caveats.STATEMENT_RESTRICTION.search(encoded.text)):
        phrase = encoded.decode(re.sub(r"^D\d+[ ,(]*", "", match[0]))
        caveats.append(("sentence", create_unread_caveat(phrase, frozenset())))
    if len(sentence.items) > _MAX_ITEMS:
        caveats.append(("block", Fact("caveat", value="a sentence was too long to read")))
    references = [encoded.get_text(code) for code in re.findall(r"C\d+", encoded.text)]
    refers_back = bool(_wording.BACK_REFERENCE.match(encoded.text))
    return Reading(
        encoded, clauses, caveats, references, refers_back, _get_lifetime(encoded.text, is_assumed)
    )


def _get_lifetime(text: str, is_assumed: bool) -> Lifetime:
    """How long a restriction in this sentence lasts."""
    if is_assumed or _wording.STANDING.search(text):
        return "section" if "section" in text else "document"
    return "block" if re.search("assum|suppos", text) else "paragraph"


def _find_caveats(encoded: EncodedSentence, clauses: list[Clause]) -> Iterator[tuple[str, Fact]]:
    text = encoded.text
    # Once the text has said what the solution is, the display is a claim about it.
    is_solved = any(fact.kind == "definition" for fact in clauses[0].facts)
    for pattern, extent, reason in _caveats.CAVEATS:
        if pattern.search(text) and not (extent == "equation" and is_solved):
            yield extent, Fact("caveat", value=reason)
    for pattern, extent in _caveats.RESTRICTIONS:
        for match in pattern.finditer(text):
            before = re.split(r"D\d+|[,;:]", text[: match.start()])[-1].split()[-3:]
            after = re.split(r"D\d+|[,;:]", text[match.end() :])[0].split()[:2]
            phrase = " ".join([*before, match[0], *after])
            letters = encoded.get_letters(phrase if match.groupdict().get("size") else "")
            yield extent, create_unread_caveat(encoded.decode(phrase), letters)
    if _wording.BACK_REFERENCE.match(text) and "D" not in text and _caveats.LIMITATION.search(text):
        yield "sentence", create_unread_caveat(encoded.decode(text), frozenset())
    for letter, pattern in _caveats.REDEFINITIONS.items():
        if pattern.search(encoded.decode(text)):
            reason = f"the manuscript may have its own meaning of {letter}"
            yield (
                "block",
                Fact("caveat", value=reason, letters=frozenset([letter]), lifetime="document"),
            )


class _SentenceReader:
    def __init__(self, encoded: EncodedSentence, block_kind: str) -> None:
        self._encoded, self._is_statement = encoded, block_kind == "statement"
        self._is_assumed = is_assumed = block_kind == "assumption"
        self._is_setting = block_kind == "text" and bool(_wording.SETTING.search(encoded.text))
        self._segments = SegmentReader(encoded)
        self._clauses = [Clause()]
        self.unknown_phrases: list[str] = []
        self._is_standing = bool(_wording.STANDING.search(encoded.text))
        self._is_dismissal = (
            bool(_wording.DISMISSAL.search(encoded.text)) and "D" not in encoded.text
        )
        self._base_mode = "let" if is_assumed or self._is_standing else "claim"
        self._mode = self._base_mode
        self._outer_modes: list[str] = []
        self._lifetime: Lifetime = "block"
        self._supposition = ""  # The mode of a supposition that no "then" has ended yet.
        self._has_reason = self._has_inline_claim = self._is_existential = False
        self._follows_then = self._is_naming = False

    def read(self) -> list[Clause]:
        text = self._encoded.text
        matches = list(_wording.DELIMITERS.finditer(text))
        ends = [*(match.start() for match in matches), len(text)]
        if re.fullmatch(r"R\d+( :)?", text):  # The heading of a case.
            self._start_hypothesis("if")
        following = [*(match[0] for match in matches), ""]
        self._check_words("", text[: ends[0]].strip(), following[0])
        self._read_segment(text[: ends[0]].strip())
        for match, end, delimiter in zip(matches, ends[1:], following[1:], strict=True):
            body = text[match.end() : end].strip()
            if match.lastgroup == "display":
                self._read_display(match[0], text[: match.start()], text[match.end() :])
            else:
                self._switch_mode(match, body, text[end:])
            self._check_words(match[0], body, delimiter)
            self._read_segment(body)
        for clause in self._clauses:
            clause.facts = [self._extend_lifetime(fact) for fact in clause.facts]
        return self._clauses

    def _check_words(self, delimiter: str, body: str, following: str) -> None:
        """Record a segment that is neither a hypothesis about a variable nor harmless."""
        is_hypothesis = self._mode in STRICT_MODES or (
            self._mode in _HYPOTHESIS_MODES and self._segments.is_about_variable(body)
        )
        if is_hypothesis or is_described_bound(body):
            return
        if not is_nonrestrictive(delimiter, body, following, is_strict=self._is_statement):
            self.unknown_phrases.append(body)

    def _extend_lifetime(self, fact: Fact) -> Fact:
        is_persistent = self._is_assumed or (self._is_standing and fact.lifetime == "block")
        if self._is_setting and not is_persistent and fact.lifetime == "block" and fact.all_letters:
            return replace(fact, lifetime="document")
        if not is_persistent or fact.is_tentative:
            return fact
        return replace(fact, lifetime=_get_lifetime(self._encoded.text, self._is_assumed))

    def _switch_mode(self, match: re.Match[str], body: str, rest: str) -> None:
        kind = match.lastgroup or ""
        self._follows_then = kind in ("claim", "subject") or (
            kind in ("comma", "and") and self._follows_then
        )
        if kind == "open":
            self._outer_modes.append(self._mode)
            if self._mode not in _HYPOTHESIS_MODES:
                self._mode = "where" if re.fullmatch(r"R\d+", body) else "claim"
            elif len(body.split()) > 1 and not re.search(r"[A-Z]\d", body):
                self._mode = "where"  # A parenthetical remark, not itself a hypothesis.
        elif kind == "close":
            self._mode = self._outer_modes.pop() if self._outer_modes else self._mode
        elif kind in ("comma", "and"):
            self._continue_list(kind, body, rest)
        elif kind in ("claim", "reason") or (
            kind == "subject" and not self._continues_supposition()
        ):
            self._has_reason |= kind == "reason"
            if (kind == "claim" and match[0] != ":") or self._supposition != "assume":
                self._supposition = ""
            is_denoting = match[0] == "by" and self._mode == "let"
            self._mode = "let" if is_denoting else self._base_mode
        elif kind != "subject":
            self._start_hypothesis(kind)
            self._is_naming = bool(_wording.NAMING.fullmatch(match[0]))

    def _continues_supposition(self) -> bool:
        return self._supposition == "assume" or (
            self._mode in STRICT_MODES and self._segments.is_empty
        )

    def _start_hypothesis(self, mode: str) -> None:
        self._is_existential |= mode == "exists"
        is_chosen = mode == "such" and self._mode == "let" and not self._is_existential
        if not self._supposition and (is_chosen or mode in ("assume", "if")):
            self._supposition = "if" if mode == "if" else "assume"
        if mode in ("let", "assume", "exists"):
            self._lifetime = "block"
        elif mode in ("if", "for", "all") or self._mode not in _HYPOTHESIS_MODES:
            self._lifetime = "block" if mode == "where" else "paragraph"
        if self._mode not in _HYPOTHESIS_MODES or mode in ("let", "if", "assume"):
            self._follows_then = False
        self._mode = mode
        self._segments.start_list()

    def _continue_list(self, kind: str, body: str, rest: str) -> None:
        is_supposing = self._supposition == "assume"
        if kind == "and":
            has_two_claims = self._clauses[-1].claim and re.search(r"D\d", rest)
            if has_two_claims and not re.match(r"[RS]\d", body):
                self._clauses.append(Clause())
                self._mode = "assume" if is_supposing else self._base_mode
        elif self._mode in _HYPOTHESIS_MODES and not is_supposing:
            opening = r"(the|this|its) " if self._mode == "let" else _wording.MAIN_CLAUSE
            if re.match(opening, body):
                self._mode = self._base_mode
            is_last_formula = rest.strip() in ("", ";", "; and") and body[:1] == "R"
            self._follows_then |= is_last_formula and self._mode in ("all", "for", "if")

    def _add_claim(self, clause: Clause) -> None:
        if self._clauses[-1].claim:
            self._clauses.append(clause)
        else:
            self._clauses[-1] = replace(clause, facts=self._clauses[-1].facts + clause.facts)

    def _is_supposed(self, before: str, after: str) -> bool:
        """Whether the display between these words is a hypothesis."""
        if self._is_assumed or self._supposition == "assume" or re.match(r"( ,)? implies", after):
            return True
        if self._clauses[-1].skip_reason and re.search(r"D\d+( ,)? $", before):
            return True
        if self._supposition and re.match(r"( ,)? then\b", after):
            return True
        if self._is_existential and self._mode == "such":
            return False
        if self._mode in STRICT_MODES and before.endswith("satisfies "):
            return True
        return self._mode in _HYPOTHESIS_MODES and bool(_wording.INTRODUCTION.search(before))

    def _read_display(self, code: str, before: str, after: str) -> None:
        chain, is_supposed = self._encoded.get_chain(code), self._is_supposed(before, after)
        is_defining = self._mode in ("let", "where") or bool(_wording.DEFINING.search(before))
        may_define = bool(get_defined_head(chain)) and (is_supposed or is_defining)
        clause = Clause(claim=chain, may_define=may_define)
        if is_supposed and not may_define and chain.relations[0].sign not in DEFINITION_SIGNS:
            clause.skip_reason = HYPOTHESIS
            facts = read_hypothesis(chain)
            if self._mode == "all" or re.match(r"( ,)? for (all|every|any|each|some)", after):
                facts = [create_unread_caveat(str(chain), get_letters(str(chain)))]
            clause.facts = [replace(fact, lifetime=self._lifetime) for fact in facts]
        self._add_claim(clause)
        if not is_supposed:
            self._mode, self._has_reason, self._has_inline_claim = self._base_mode, False, False

    def _read_segment(self, body: str) -> None:
        if not body:
            return
        if self._is_inline_claim(body):
            self._add_claim(Clause(claim=self._encoded.get_chain(re.findall(r"R\d+", body)[0])))
            self._mode = self._base_mode
        elif self._mode not in _HYPOTHESIS_MODES:
            facts = list(read_remark(body, self._encoded))
            self._has_inline_claim |= any(fact.kind == "condition" for fact in facts)
            self._clauses[-1].facts += facts
            self._segments.start_list()
        elif self._is_dismissal and self._mode in ("if", "for"):
            chains = map(self._encoded.get_chain, re.findall(r"R\d+", body))
            self._clauses[-1].facts += [*map(negate_hypothesis, chains)] or self._segments.read(
                body, "if"
            )
        else:
            facts = self._segments.read(body, self._mode)
            self._clauses[-1].facts += [self._bind_fact(fact, facts) for fact in facts]

    def _is_inline_claim(self, body: str) -> bool:
        match = re.fullmatch(r"(?:(?:have|also|that|the \w+) )*(R\d+)(?: holds)?", body)
        is_conclusion = self._is_statement and self._follows_then and self._supposition != "assume"
        if not (match and is_conclusion):
            return False
        facts = read_hypothesis(self._encoded.get_chain(match[1]))
        return all(fact.kind == "condition" for fact in facts)

    def _bind_fact(self, fact: Fact, siblings: list[Fact]) -> Fact:
        """Give a fact its lifetime, and say whether it redeclares its variable."""
        fact = replace(fact, lifetime=self._lifetime, is_local=not self._is_naming)
        signs = {f.sign for f in siblings if f.key == fact.key and f.kind == "range"}
        if self._has_inline_claim or (self._has_reason and self._mode in ("all", "for")):
            return replace(fact, binding="default")  # It may belong to a quoted inequality alone.
        if self._mode == "where" and fact.kind == "condition" and self._clauses[-1].claim:
            return replace(fact, is_tentative=True)
        is_redeclared = (
            self._mode in ("let", "all", "for", "exists") and signs - {">", r"\ge"} != signs
        )
        if fact.kind in ("real", "shape", "distribution") and self._mode in ("let", "all", "for"):
            is_redeclared = True
        if not is_redeclared or fact.kind in ("caveat", "condition", "definition"):
            return fact
        is_explicit = self._mode != "for" or len(signs) > 1 or fact.kind != "range"
        return replace(fact, binding="replace" if is_explicit else "weaken")
