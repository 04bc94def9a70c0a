"""What a sentence says outside its hypotheses, which can only narrow a refutation."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ratecheck.manuscripts._encoding import EncodedSentence
from ratecheck.manuscripts._facts import Fact, create_unread_caveat, read_hypothesis
from ratecheck.manuscripts._latex import get_letters
from ratecheck.manuscripts._segments import SegmentReader

_DESCRIPTION = re.compile(
    r"\bS\d+ (is|are|be|lies?|remains?|stays?|does|cannot|never|must|has)\b"
    r"|(optimal|critical|\w+imi[sz]er|such|this|these) S\d"
)
_CITATION = re.compile(r"\b(hypothes[ie]s|assumptions?|conditions?|notation)\b.* C\d")


def is_described_bound(body: str) -> bool:
    """Whether `body` is as simple as "x is positive", which `read_remark` reads whole."""
    return bool(re.fullmatch(r"(that )?S\d+ (is|are)( B\d+)+", body))


def read_remark(body: str, encoded: EncodedSentence) -> Iterator[Fact]:
    """The facts of a segment such as "since x <= 1" or "recall that x is small"."""
    for code in re.findall(r"R\d+", body):
        chain = encoded.get_chain(code)
        for fact in read_hypothesis(chain):
            if fact.kind == "definition" and chain.relations[0].sign != "=":
                yield fact
            elif fact.kind == "definition" and f"at {code}" in body and not get_letters(fact.value):
                yield replace(fact, is_tentative=True, lifetime="sentence")
            elif fact.kind in ("definition", "distribution", "shape", "structure"):
                yield replace(fact, binding="default")
            else:
                yield replace(fact, is_tentative=fact.kind != "approach", lifetime="paragraph")
    if _DESCRIPTION.search(body):
        for fact in SegmentReader(encoded).read(body, "remark"):
            yield replace(fact, is_tentative=fact.kind != "caveat", lifetime="paragraph")
    sets = map(encoded.get_text, re.findall(r"\b(?:on|in|over) (M\d+)", body))
    if any(re.match(r"(\\left)?[(\[].*,", text) for text in sets) and "defined" not in body:
        caveat = create_unread_caveat(encoded.decode(body), frozenset())
        is_about_function = re.search(r"\b(is|are)\b", body) and "D" not in encoded.text
        yield replace(caveat, lifetime="sentence" if is_about_function else "paragraph")
    if _CITATION.search(body):
        yield from (Fact("import", value=encoded.get_text(x)) for x in re.findall(r"C\d+", body))
