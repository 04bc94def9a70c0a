"""The facts in one segment of a hypothesis, such as "n >= 1 be an integer"."""

import re
from collections.abc import Iterator

from ratecheck.manuscripts import _wording
from ratecheck.manuscripts._encoding import EncodedSentence
from ratecheck.manuscripts._facts import (
    Fact,
    create_unread_caveat,
    get_subjects,
    read_hypothesis,
    read_membership,
)
from ratecheck.manuscripts._latex import get_base_letters, get_letters, is_symbol
from ratecheck.manuscripts._prose import is_unbounded_description

# In these modes every word must be understood. In others, "the step size" only names a variable.
STRICT_MODES = frozenset(["assume", "if", "such"])

_STRUCTURES = {
    "symmetric": "symmetric",
    "psd": "psd",
    "pd": "pd",
    "spd": "pd",
    "simplex": "simplex",
}
_PLURAL = re.compile(
    r"\b(are|integers|reals|numbers|vectors|matrices|variables|constants|independent|iid)\b"
    r"|\bbe (?!an? |the )"
)
_PREDICATE = re.compile(r"\b(?:be|is|are) (?!an? |the )(.*)")
_VERB = re.compile(r"\b[RS]\d+ (?!denote|count|represent|measure|stand|this|obey|\w+'s)([a-z]+)")
_CITED_HYPOTHESES = re.compile(r"\b(as in|notation|hypothes|assumption|condition)")


def _has_unknown_words(text: str) -> bool:
    return bool(_wording.NEUTRAL_WORDS.sub("", text).strip())


def _is_restrictive(body: str, mode: str) -> bool:
    """Whether it has a word such as "small", or an unknown predicate such as "be admissible"."""
    predicate = _PREDICATE.search(body) if mode != "remark" else None
    has_unknown_predicate = predicate is not None and _has_unknown_words(predicate[1])
    return has_unknown_predicate or bool(_wording.RESTRICTIVE_WORDS.search(body))


class SegmentReader:
    """Remembers the current list, in which "a and b be integers" describes both of its names."""

    def __init__(self, encoded: EncodedSentence) -> None:
        self._encoded = encoded
        self.start_list()

    def start_list(self) -> None:
        self.is_empty = True
        self._undescribed: list[str] = []
        self._latest: list[str] = []
        self._prefix = ""

    def is_about_variable(self, body: str) -> bool:
        """Whether `body` has a variable, or is an adjective of the latest one."""
        return bool(re.search(r"\b[SR]\d", body) or (self._latest and len(body.split()) <= 2))

    def read(self, body: str, mode: str) -> list[Fact]:
        """The facts of the segment `body`, with a caveat if part of it is not understood."""
        self.is_empty &= body.islower() and not _has_unknown_words(body)
        codes = re.findall(r"\b[SR]\d+", body)
        facts = [
            fact
            for code in codes
            if code[0] == "R"
            for fact in read_hypothesis(self._encoded.get_chain(code))
        ]
        subjects: list[str] = []
        if codes and codes[0][0] == "S":
            subjects, shapes = get_subjects(self._encoded.get_text(codes[0]))
            facts += [
                *shapes,
                *(Fact("mention", s) for s in subjects if mode in ("let", "all", "exists")),
            ]
        elif codes:
            subjects = list(
                dict.fromkeys(
                    f.subject for f in facts if f.kind not in ("condition", "caveat", "definition")
                )
            )
            if re.search(r"\b(reals?|integers?)\b", body):  # As in "a < b be real numbers".
                subjects += [
                    f.value for f in facts if f.sign and is_symbol(f.value) and _PLURAL.search(body)
                ]
        description = self._describe_list(body, codes, subjects)
        unread = [code for code in re.findall(r"\b[SM]\d+", body) if code not in codes[:1]]
        for subject in self._latest:
            facts += self._read_attributes(description, subject, unread)
            if mode == "exists" or (
                mode in ("where", "for")
                and re.search(r"\bconstants?\b", body)
                and "fixed" not in body
            ):
                facts += self._read_constant(subject)
        if re.search(r"\b(independent|iid)\b", self._encoded.text):
            facts += [Fact("independent", f.subject) for f in facts if f.kind == "distribution"]
        caveats = self._find_caveats(body, mode, bool(unread), facts)
        return [*facts, *caveats, *self._find_ambiguous_distributions(facts)]

    def _describe_list(self, body: str, codes: list[str], subjects: list[str]) -> str:
        """Set the names that the segment describes, and return the words that describe them."""
        if not codes:
            return body
        prefix, _, suffix = body.partition(codes[0])
        self._latest = subjects
        if not suffix.strip() and not prefix.strip():
            self._undescribed += subjects
            return self._prefix if codes[0][0] == "S" else ""
        if _PLURAL.search(suffix):
            self._latest = [*self._undescribed, *subjects]
        self._undescribed, self._prefix = [], prefix
        return body

    def _read_attributes(self, words: str, subject: str, unread: list[str]) -> Iterator[Fact]:
        for match in re.finditer(r"(?:(in) )?(\S+)", words):
            word = match[2]
            if word in ("integer", "integers", "whole", "natural"):
                yield Fact("integer", subject)
                yield from [Fact("range", subject, r"\ge", "1")] * (word == "natural")
            elif word in ("real", "reals", "independent", "iid"):
                yield Fact("real" if "real" in word else "independent", subject)
            elif word in _STRUCTURES:
                yield Fact("structure", subject, value=_STRUCTURES[word])
            elif re.fullmatch(r"B\d+", word):
                sign, value = self._encoded.get_chain(word).sides
                yield Fact("condition" if sign == r"\ne" else "range", subject, sign, value)
            elif re.fullmatch(r"L\d+", word):
                yield Fact("distribution", subject, value=self._encoded.get_text(word))
            elif re.fullmatch(r"M\d+", word):
                facts = self._read_set(subject, self._encoded.get_text(word), bool(match[1]))
                yield from facts or []
                if facts and word in unread:
                    unread.remove(word)

    def _read_set(self, subject: str, text: str, is_membership: bool) -> list[Fact] | None:
        if is_membership:
            return read_membership(subject, text)
        if re.fullmatch(r"\w+ ?\\times ?\w+", text):
            return [Fact("shape", subject, value=text.replace(r"\times", ","))]
        return None

    def _read_constant(self, subject: str) -> Iterator[Fact]:
        yield Fact("constant", subject)
        if not re.search(r"\b(absolute|universal|numerical)\b", self._encoded.text):
            reason = f"{subject} is only said to exist, and may depend on the other variables"
            yield Fact("caveat", value=reason, letters=get_base_letters(subject))

    def _find_caveats(
        self, body: str, mode: str, has_unread_formula: bool, facts: list[Fact]
    ) -> Iterator[Fact]:
        references = re.findall(r"\bC\d+", body)
        has_formula = bool(re.search(r"\b[SRM]\d", body))
        if references and (mode in STRICT_MODES or _CITED_HYPOTHESES.search(body)):
            yield from (Fact("import", value=self._encoded.get_text(code)) for code in references)
            if not has_formula or " as in " in body:
                return
        if not has_formula:
            yield from self._find_verbal_caveats(body, mode)
        elif self._is_unread(body, mode, has_unread_formula or bool(references), facts):
            letters = self._encoded.get_letters(body)
            if self._latest and mode not in STRICT_MODES and re.match(r"[^M]*\b[SR]\d", body):
                letters = frozenset().union(*map(get_base_letters, self._latest))
            if letters or mode in STRICT_MODES:
                yield create_unread_caveat(self._encoded.decode(body), letters)

    def _is_unread(self, body: str, mode: str, has_other_formula: bool, facts: list[Fact]) -> bool:
        """Whether a segment that has a formula says more than `facts`."""
        if mode in STRICT_MODES:
            tail = re.split(r"\b[SRM]\d+", body, maxsplit=1)[1]
            if _has_unknown_words(tail) or not facts:
                return True
        elif any(fact.kind == "definition" for fact in facts):
            # The formula says all, whatever the words call it, unless they add "is small".
            predicate = _PREDICATE.search(body)
            return predicate is not None and _has_unknown_words(predicate[1])
        elif mode in ("let", "for", "all") and _has_unknown_words(" ".join(_VERB.findall(body))):
            return True
        elif any(fact.kind == "shape" and "," in fact.value for fact in facts):
            return _has_unknown_words(body) or has_other_formula  # "Projection" restricts a matrix.
        has_upper_bound = any(fact.sign in ("<", r"\le") for fact in facts)
        is_unbounded = any(fact.kind in ("range", "real") for fact in facts) and not has_upper_bound
        if _wording.BOUNDED_QUANTITIES.search(body) and not has_upper_bound:
            return True
        # A name such as "prior" may also constrain the entries of a vector, or several variables.
        subjects = {fact.key for fact in facts if fact.kind in ("range", "real")}
        is_joint = len(subjects) > 1 or any(fact.kind == "shape" for fact in facts)
        is_random = any(fact.kind == "distribution" for fact in facts)
        if (is_unbounded or (is_joint and not is_random)) and not is_unbounded_description(body):
            return True
        return _is_restrictive(body, mode) or (has_other_formula and mode != "remark")

    def _find_verbal_caveats(self, body: str, mode: str) -> Iterator[Fact]:
        is_adjective = bool(self._latest) and len(body.split()) <= 2
        if mode in STRICT_MODES:
            has_no_subject = not self._latest and re.search(r"\b[BL]\d|integer", body)
            is_unread = _has_unknown_words(body) or bool(has_no_subject)
        else:
            is_quantifier = mode in ("let", "for", "all")
            is_means = mode == "where" and body.startswith(("a ", "an "))  # "With a small step".
            is_unread = (is_adjective or is_quantifier or is_means) and _is_restrictive(body, mode)
        if is_unread:
            letters = get_letters(" ".join(self._latest) if is_adjective else "")
            yield create_unread_caveat(self._encoded.decode(body), letters)

    def _find_ambiguous_distributions(self, facts: list[Fact]) -> Iterator[Fact]:
        """Authors parametrise these distributions in two ways."""
        text = self._encoded.text
        for fact in facts:
            if fact.kind == "distribution" and (
                ("Geo" in fact.value and ("trials" not in text or "failures" in text))
                or (re.search("Gam|Exp", fact.value) and re.search(r"\b(scale|mean)\b", text))
                or ("Gam" in fact.value and "rate" not in text)
            ):  # fmt: skip
                reason = f"the parametrisation of {fact.value} is not stated"
                yield Fact("caveat", value=reason, letters=get_base_letters(fact.subject))
