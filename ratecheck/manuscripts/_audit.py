"""A search of the whole manuscript for hypotheses that the scope of a refuted step lacks.

`_scope` decides which facts apply to a step, and may drop one. Here a sentence applies unless it
is known not to. What is found can withdraw a refutation, and never proves a step.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ratecheck.manuscripts._facts import Fact
from ratecheck.manuscripts._latex import get_base_letters, get_letters
from ratecheck.manuscripts._passages import Environment, Manuscript, Passage
from ratecheck.manuscripts._scope import are_conflicting
from ratecheck.manuscripts._wording import STANDING, compile_phrase

_SETUP_HEADING = compile_phrase(
    r"models?|set-?up|setting|notations?|preliminar\w+|assumptions?|conditions|conventions?"
    r"|framework|formulation|definitions?|background|design|data"
)
_SECTION_CONVENTION = re.compile(
    r"(throughout|in) this (sub)?section (, )?([RS]\d|let|(we )?(assume|suppose))"
    r"(?!.*\b(next|following|later|subsequent|paper|always)\b)"
)
_FORWARD_REFERENCE = compile_phrase(r"(?:next|following|subsequent) (?:\w+ )?(?:lemma|result)s?")
_DESIGN_CHOICE = compile_phrase(
    r"we (?:\w+ )?(?:take|study|consider|treat|choose|keep|fix|let|interested)"
    r"|our \w+|this (?:paper|work|note|article)"
)
_PROOF = compile_phrase(r"proofs?|prov(?:e|ing)")
_CONTINUATION = compile_phrase(
    r"as (?:in|above|before)|notation|setting|same|continu\w+|proofs?|prov(?:e|ing)|moreover"
    r"|in addition|further\w*"
)
_STATEMENT_NAME = compile_phrase(r"(?:the|this|that) (?:\w+ )?(?:lemma|theorem|proposition)")
_RECOLLECTION = compile_phrase(
    r"recall\w*|remember\w*|convention|standing|assumptions?|assumed|parameter space"
    r"|our (?:\w+ )?(?:model|setting|range|domain|regime)"
)
_AUXILIARY_HEADING = compile_phrase(
    r"technical\w*|auxiliary|supporting|supplement\w*|lemmas|appendix"
)
_CASE = compile_phrase(r"suppose|assume|if|when|case|first")
_NEXT_CASE = re.compile(r"(conversely|on the other hand|(in|by) contrast|next|now|finally|second)")
_SYMMETRY = compile_phrase(
    r"symmetry|(?:interchang|exchang|swap|switch)\w* (?:S\d+|the roles)|(?:re)?order(?:ing)? the"
    r"|sort\w*|(?:re)?label\w*|renam\w+|permut\w+|homogene\w+|(?:re)?scaling"
)


class Audit:
    """The hypotheses that may apply to a step of the sentence `origin`."""

    def __init__(self, manuscript: Manuscript, origin: Passage) -> None:
        passages, self._is_complete = manuscript.passages, manuscript.is_complete
        self._passages, self._origin = passages, origin
        self._index = passages.index(origin)
        environment = origin.environment
        self._own = {x for x in (environment, *environment.owners) if x.kind != "text"}
        self._own_passages = [x for x in passages if x.environment in self._own] or [origin]
        self._continued = set(self._find_continued_statements())
        self._setup_sections = {
            x.section for x in passages if x.role == "heading" and _SETUP_HEADING.search(x.text)
        }

    def _find_continued_statements(self) -> Iterator[Environment]:
        """The statements whose hypotheses this one may share without repeating them."""
        for passage in self._own_passages:
            if _CONTINUATION.search(passage.text):
                yield from passage.cited
        yield from self._find_section_theorems()
        texts = [x.text for x in self._own_passages if x.environment.kind != "proof"]
        is_dependent = any(x.kind == "remark" or x.title.startswith("cor") for x in self._own)
        for passage in reversed(self._passages[: self._passages.index(self._own_passages[0])]):
            environment = passage.environment
            if environment.kind == "text":
                texts.append(passage.text)
            elif passage.section != self._origin.section:
                return
            elif environment.kind == "statement":
                if is_dependent or any(
                    _CONTINUATION.search(x) or (not self._own and _STATEMENT_NAME.search(x))
                    for x in texts
                ):
                    yield environment
                return

    def _find_section_theorems(self) -> Iterator[Environment]:
        """The statements that the step's section cites or proves, and may depend on."""
        earlier = self._passages[: self._index]
        for passage in earlier:
            if passage.section != self._origin.section or passage.environment.kind != "text":
                continue
            is_heading = passage.role == "heading"
            yield from passage.cited
            if is_heading and _AUXILIARY_HEADING.search(passage.text):
                yield from (x.environment for x in earlier if x.environment.title.startswith("th"))
            is_unresolved = is_heading or passage.reading.references
            if is_unresolved and _PROOF.search(passage.text) and not passage.cited:
                others = (x.environment for x in earlier if x.section != passage.section)
                yield from (x for x in others if x.kind == "statement")

    def _select_passages(self) -> Iterator[tuple[Passage, bool]]:
        """Each applicable sentence outside the step's blocks, and whether it precedes the step."""
        for index, passage in enumerate(self._passages):
            environment = passage.environment
            is_earlier = index < self._index or passage.role in ("float", "footnote")
            is_near = passage.section == self._origin.section
            if passage is self._origin or environment in self._own or passage.is_counterfactual:
                continue
            is_standing = is_earlier and bool(
                STANDING.search(passage.text) or _FORWARD_REFERENCE.search(passage.text)
            )
            if environment.kind == "proof":
                is_applicable = is_standing or bool(
                    self._own.intersection(environment.owners)
                    and _RECOLLECTION.search(passage.text)
                )
            elif environment.kind in ("statement", "question") and environment.title:
                is_applicable = is_standing or environment in self._continued
            elif _SECTION_CONVENTION.match(passage.text):
                is_applicable = is_near
            else:
                is_setup = passage.section in self._setup_sections
                is_cited = bool(self._own.intersection(passage.cited))
                is_applicable = (
                    is_earlier or is_near or is_cited or is_setup or passage.is_convention
                )
            if is_applicable:
                yield passage, is_earlier

    def find_facts(self, scope: Sequence[Fact], letters: frozenset[str]) -> list[Fact]:
        """The facts to add to `scope`, for a step whose variables have these `letters`."""
        found = [*self._find_local_facts(scope, letters), *self._find_remote_facts(letters)]
        annotated = frozenset().union(*(f.all_letters for f in scope if f.is_annotated))
        if letters <= annotated:
            return []
        facts = [] if self._is_complete else [Fact("caveat", value="an included file was not read")]
        for fact in found:
            is_resolved = fact.all_letters and fact.all_letters <= annotated
            if not is_resolved and (adapted := _adapt_fact(fact, scope, letters)):
                facts.append(adapted)
        return list(dict.fromkeys(facts))

    def _find_remote_facts(self, letters: frozenset[str]) -> Iterator[Fact]:
        last_index = self._passages.index(self._own_passages[-1])
        following = self._passages[last_index + 1 : last_index + 2]
        words = {x for passage in self._own_passages for x in _get_nouns(passage.text)}
        for passage, is_earlier in self._select_passages():
            if passage.environment in self._continued:
                yield from passage.facts
            else:
                if passage.dismissed_letters:
                    yield passage.create_caveat(passage.dismissed_letters)
                yield from (fact for fact in passage.exported_facts if fact.all_letters)
            if passage.environment.kind in ("text", "assumption", "definition") and is_earlier:
                yield from passage.read_displayed_constraints()
            if len(passage.counted_letters & letters) > 1:  # As in "k units of the n units".
                yield passage.create_caveat(passage.counted_letters)
            # A word such as "large" in an introduction is not a hypothesis of the whole paper.
            is_related = (
                (is_earlier and passage.section == self._origin.section)
                or passage.section in self._setup_sections
                or passage.role == "footnote"
                or passage.environment.kind == "proof"
                or _DESIGN_CHOICE.search(passage.text)
                or (passage in following and passage.role != "heading")
                or self._own.intersection(passage.cited)
                or words & _get_nouns(passage.text)
            )
            if passage.has_unnamed_assumption or (passage.has_unnamed_bound and is_related):
                yield passage.create_caveat()

    def _find_local_facts(self, scope: Sequence[Fact], letters: frozenset[str]) -> Iterator[Fact]:
        """What the step's own statement and proof say, before or after it."""
        is_later = is_case_used = False
        open_case: Passage | None = None
        has_range = any(fact.kind == "range" and fact.all_letters & letters for fact in scope)
        for passage in self._own_passages:
            is_proof = passage.environment.kind == "proof"
            cases = [f for f in passage.facts if f.kind == "range" and f.all_letters & letters]
            for fact in passage.exported_facts:
                if (
                    (fact.kind in ("range", "condition") and passage is not self._origin)
                    or (fact.kind == "condition" and not fact.is_tentative)
                    or (fact.kind == "caveat" and is_later and not passage.claims)
                ):
                    yield fact
            is_verbal = passage.is_convention and not (passage.claims or passage.cited)
            is_unscoped = is_later or is_verbal or passage.role == "heading"
            if is_unscoped and (passage.has_unnamed_assumption or passage.has_unnamed_bound):
                yield passage.create_caveat()
            yield from passage.find_unparsed_mentions()
            if is_proof and passage.dismissed_letters & letters:
                yield passage.create_caveat()
            if is_later:
                continue
            if _SYMMETRY.search(passage.text) and (len(letters) > 1 or not has_range):
                yield passage.create_caveat()
            if is_proof and cases:
                open_case, is_case_used = passage if _CASE.search(passage.text) else None, False
            elif open_case and is_case_used and _NEXT_CASE.match(passage.text):
                yield open_case.create_caveat()
            is_case_used |= bool(passage.claims)
            is_later = passage is self._origin


def _get_nouns(text: str) -> set[str]:
    """The words directly after a determiner or a bound, or before a symbol, in the singular."""
    pattern = r"\b(?:the|an?|every|each|all|any|of|B\d+) (?=([a-z]{4,}))|\b([a-z]{4,})(?= [SR]\d)"
    words = {"".join(groups).removesuffix("s") for groups in re.findall(pattern, text)}
    return words - {"that", "have", "then", "with", "where", "following", "same", "first", "next"}


def _adapt_fact(fact: Fact, scope: Sequence[Fact], letters: frozenset[str]) -> Fact | None:
    """`fact` as an addition to `scope`, or None if it is about another use of its symbol."""
    kinds = {old.kind for old in scope if old.key == fact.key and not old.is_tentative}
    is_variable = bool(get_base_letters(fact.subject) & letters)
    match fact.kind:
        case "caveat" if fact.is_unread:
            return replace(fact, lifetime="document")
        case "range" | "condition" if not any(are_conflicting(old, fact) for old in scope):
            is_known = any(str(old) == str(fact) for old in scope)
            return None if is_known else fact
        case "definition" if "definition" in kinds or "(" in fact.subject:
            return None
        case "definition" if kinds and is_variable and get_letters(fact.value):
            reason = f"{fact.subject} is defined elsewhere as {fact.value}"
            return Fact("caveat", value=reason, letters=get_base_letters(fact.subject))
        case "definition" | "distribution" if not (kinds or is_variable):
            return fact if get_letters(fact.value) else None
        case "approach":
            return fact
        case "structure" if "shape" in kinds:
            return fact
        case "integer" if "real" not in kinds:
            return fact
    return None
