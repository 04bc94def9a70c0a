"""A walk through a manuscript that pairs each step with the facts in force there."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ratecheck.errors import InputError
from ratecheck.manuscripts._claims import (
    Candidate,
    read_constraints,
    read_definitions,
    read_derived_ranges,
)
from ratecheck.manuscripts._directives import SKIP, read_directive
from ratecheck.manuscripts._displays import Chain
from ratecheck.manuscripts._document import Boundary, Sentence
from ratecheck.manuscripts._facts import (
    Fact,
    Lifetime,
    create_unread_caveat,
    read_hypothesis,
)
from ratecheck.manuscripts._latex import get_base_letters
from ratecheck.manuscripts._passages import Environment, Passage
from ratecheck.manuscripts._scope import (
    Scope,
    add_facts,
    end_paragraph,
    end_section,
    end_sentence,
    find_piecewise_caveats,
)
from ratecheck.manuscripts._sentences import HYPOTHESIS, Clause, Reading, read_sentence


@dataclass
class _Block:
    """A statement, a proof or the running text. A block's `level` marks the facts stated in it."""

    kind: str
    level: int
    scope: Scope
    environment: Environment
    shared_level: int = -1
    sentence_count: int = 0
    proof_facts: list[Fact] = field(default_factory=list)
    item_start: tuple[Scope, int] | None = None
    stated: list[Fact] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)

    def begin_item(self) -> None:
        """In a statement, the conditions of an item that claims something end with that item."""
        if self.kind == "statement" and self.item_start:
            scope, candidate_count = self.item_start
            if len(self.candidates) > candidate_count:
                ended = [f for f in self.scope if f.lifetime == "paragraph" and f not in scope]
                self.proof_facts += [replace(f, is_tentative=f.kind != "caveat") for f in ended]
                self.scope = tuple(fact for fact in self.scope if fact not in ended)
                self.scope += tuple(fact for fact in scope if fact not in self.scope)
        self.item_start = self.scope, len(self.candidates)


def collect_candidates(
    events: Sequence[Sentence | Boundary],
) -> tuple[list[Candidate], list[Passage], list[str]]:
    """Every step and every sentence, and a warning for each comment that cannot be read."""
    walker = _CandidateCollector()
    for event in events:
        if isinstance(event, Boundary):
            walker.handle_boundary(event)
        else:
            walker.read(event)
    walker.apply_retractions()
    walker.resolve_citations()
    return walker.candidates, walker.passages, walker.warnings


class _CandidateCollector:
    def __init__(self) -> None:
        self.candidates: list[Candidate] = []
        self.warnings: list[str] = []
        self.passages: list[Passage] = []
        self._blocks = [_Block("text", 0, (), Environment("text"))]
        self._block_count = self._section_count = 0
        self._latest_statement: _Block | None = None
        self._blocks_by_label: dict[str, _Block] = {}
        self._candidates_by_label: dict[str, list[Candidate]] = {}
        self._conditions: dict[str, list[Fact]] = {}
        self._retractions: list[tuple[str, Fact]] = []
        self._previous: list[Candidate] = []  # Those of the latest sentence that had any.
        self._paragraph: list[Candidate] = []
        self._is_next_skipped = False

    def handle_boundary(self, boundary: Boundary) -> None:
        block = self._blocks[-1]
        if boundary.kind == "item":
            block.begin_item()
            return
        self._paragraph = []
        if boundary.kind == "paragraph":
            block.scope = end_paragraph(block.scope, is_in_block=block.level > 0)
            return
        self._previous = []
        if boundary.kind in ("section", "subsection"):
            self._section_count += boundary.kind == "section"
            if not block.level:
                block.scope = end_section(block.scope, is_subsection=boundary.kind == "subsection")
        elif boundary.kind == "end":
            self._close_block()
        else:
            self._open_block(boundary)

    def _open_block(self, boundary: Boundary) -> None:
        outer = self._blocks[-1]
        self._block_count += 1
        inherited = end_paragraph(outer.scope, is_in_block=outer.level > 0)
        owners = (outer.environment, *outer.environment.owners)
        environment = Environment(boundary.kind, boundary.title, owners)
        block = _Block(boundary.kind, self._block_count, inherited, environment)
        if boundary.kind == "proof":
            statement = (
                self._blocks_by_label.get(boundary.label)
                if boundary.label
                else self._latest_statement
            )
            self._inherit_statement(block, statement)
        elif boundary.label:
            self._blocks_by_label[boundary.label] = block
        if boundary.kind == "question":
            block.scope += (Fact("caveat", value="the text does not assert it"),)
        self._blocks.append(block)

    def _inherit_statement(self, proof: _Block, statement: _Block | None) -> None:
        if statement is None:
            proof.scope += (Fact("caveat", value="the statement of this proof was not found"),)
            return
        proof.environment.owners += (statement.environment,)
        proof.scope, proof.shared_level = (
            (*statement.scope, *statement.proof_facts),
            statement.level,
        )
        for fact in statement.stated:
            if fact.kind == "range" and not fact.is_tentative and fact not in statement.scope:
                reason = f"the statement gives {fact.subject} several ranges"
                letters = get_base_letters(fact.subject)
                proof.scope += (
                    Fact("caveat", value=reason, letters=letters, lifetime="paragraph"),
                )

    def _close_block(self) -> None:
        if len(self._blocks) == 1:
            return
        block = self._blocks.pop()
        outer = self._blocks[-1]
        facts = [
            fact for fact in block.scope if fact.level == block.level and not fact.is_tentative
        ]
        if block.kind == "assumption":
            letters = frozenset().union(*(fact.all_letters for fact in facts))
            facts = [
                f if f.letters or f.kind != "caveat" else replace(f, letters=letters) for f in facts
            ]
            exported = [fact for fact in facts if fact.kind != "caveat" or fact.letters]
        elif block.kind == "proof":
            exported = []
        else:
            self._latest_statement = block if block.kind == "statement" else self._latest_statement
            is_exported = block.kind == "definition"
            exported = [
                f for f in facts if f.kind == "definition" and (is_exported or "(" in f.subject)
            ]
            exported += [f for f in facts if f.is_standing]
        outer.scope = add_facts(
            outer.scope, [replace(fact, level=outer.level) for fact in exported]
        )

    def _assume_facts(self, facts: Sequence[Fact]) -> None:
        block = self._blocks[-1]
        stated = self._resolve_facts(facts)
        block.stated += stated
        block.scope = add_facts(block.scope, stated, shared_level=block.shared_level)

    def _resolve_facts(self, facts: Sequence[Fact]) -> list[Fact]:
        """The facts at the level of the current block, with each import resolved."""
        resolved = []
        for fact in facts:
            if fact.kind != "import":
                resolved.append(fact)
            elif cited := self._blocks_by_label.get(fact.value):
                resolved += [
                    replace(f, binding="narrow") for f in cited.scope if f.level == cited.level
                ]
            elif cited_steps := self._candidates_by_label.get(fact.value):
                resolved += read_hypothesis(cited_steps[0].chain)
            else:
                resolved.append(
                    replace(create_unread_caveat(fact.value, frozenset()), lifetime=fact.lifetime)
                )
        return [replace(fact, level=self._blocks[-1].level) for fact in resolved]

    def read(self, sentence: Sentence) -> None:
        block = self._blocks[-1]
        reading = read_sentence(sentence, block.kind)
        owner = self._blocks[0] if sentence.role in ("float", "footnote") else block
        passage = Passage(reading, owner.environment, self._section_count, sentence.role)
        self.passages.append(passage)
        if sentence.role != "body":
            return
        start, stated_count = len(self.candidates), len(block.stated)
        self._assume_facts(
            [fact for x in reading.references for fact in self._conditions.get(x, [])]
        )
        for clause in reading.clauses:
            self._assume_facts(clause.facts)
            for earlier in self.candidates[start:]:
                earlier.add_later_facts(self._resolve_facts(clause.facts))
            if clause.claim:
                self._add_candidates(clause, clause.claim, passage)
        self._assume_facts([*find_piecewise_caveats(block.stated[stated_count:])])
        current = self.candidates[start:]
        self._apply_caveats(reading, current)
        self._apply_annotation(sentence, current)
        is_condition = any(clause.skip_reason for clause in reading.clauses) or any(
            extent == "equation" for extent, _ in reading.caveats
        )
        self._register_labels(
            sentence, current, block.stated[stated_count:] if is_condition else []
        )
        block.sentence_count += 1
        block.scope = end_sentence(block.scope)
        block.candidates += current
        self._paragraph += current
        if current or not reading.refers_back:
            self._previous = current

    def _register_labels(
        self, sentence: Sentence, current: list[Candidate], conditions: list[Fact]
    ) -> None:
        """Whoever cites a labelled condition may be assuming it."""
        block = self._blocks[-1]
        for index, label in enumerate(sentence.labels):
            self._candidates_by_label[label] = current
            self._conditions[label] = [
                replace(f, binding="narrow", lifetime="paragraph", is_tentative=f.kind != "caveat")
                for f in conditions
                if f.kind in ("range", "condition", "caveat")
            ]
            if block.level and not (current and (block.sentence_count or index)):
                self._blocks_by_label[label] = block

    def _read_directives(self, directives: Sequence[str]) -> list[Fact]:
        facts = []
        for text in directives:
            if text.split()[:1] == [SKIP]:
                self._is_next_skipped = True
                continue
            try:
                facts += read_directive(text)
            except InputError as error:
                self.warnings.append(
                    f"the comment 'ratecheck: {text.strip()}' was not read: {error}"
                )
                facts.append(create_unread_caveat(text.strip(), frozenset()))
        return facts

    def _apply_annotation(self, sentence: Sentence, current: list[Candidate]) -> None:
        """A comment applies to its variables, from its sentence to the end of the block."""
        facts = self._read_directives(sentence.directives)
        if self._is_next_skipped and current:
            self._is_next_skipped = False
            for candidate in current:
                candidate.skip_reason = "a comment says to skip it"
        if not facts:
            return
        block = self._blocks[-1]
        letters = frozenset().union(*(fact.all_letters for fact in facts))
        lifetime: Lifetime = "block" if block.level else "section"
        lifetime = "document" if sentence.is_preamble else lifetime
        stated = [
            replace(fact, level=block.level, lifetime=lifetime, is_annotated=True) for fact in facts
        ]
        owners: list[_Block | Candidate] = [block, *current]
        if not current:
            owners += [candidate for candidate in self._previous if candidate in self._paragraph]
        for owner in owners:
            kept = (
                replace(fact, letters=fact.letters - letters) if fact.is_unread else fact
                for fact in owner.scope
                if not (fact.is_unread and fact.letters <= letters)
            )
            owner.scope = add_facts(tuple(kept), stated)

    def _add_candidates(self, clause: Clause, chain: Chain, passage: Passage) -> None:
        block = self._blocks[-1]
        definitions = read_definitions(chain, block.scope, may_define=clause.may_define)
        self._assume_facts(list(definitions.values()))
        scope = block.scope
        if block.kind == "definition":
            scope += (Fact("caveat", value="it is part of a definition"),)
        for index in range(len(chain.relations)):
            reason = "it is a definition" if index in definitions else clause.skip_reason
            self.candidates.append(Candidate(chain, index, scope, passage, reason))
        if not definitions and not clause.skip_reason:
            self._assume_facts(read_derived_ranges(chain, block.scope))

    def _apply_caveats(self, reading: Reading, current: list[Candidate]) -> None:
        """Apply what a sentence says about itself, and about the steps that it refers back to."""
        block = self._blocks[-1]
        if reading.refers_back and not reading.clauses[0].claim:
            for candidate in self._previous:
                candidate.add_later_facts(self._resolve_facts(reading.clauses[0].facts))
        subjects = current or (self._previous if reading.refers_back else [])
        for extent, bare_caveat in reading.caveats:
            caveat = replace(bare_caveat, level=block.level)
            if extent.endswith("prose"):
                is_adjacent = extent == "adjacent prose" and not current
                previous = [step for step in self._previous if step in self._paragraph]
                self._apply_unknown_prose(caveat, previous if is_adjacent else current)
                continue
            earlier = {
                "argument": block.candidates if block.kind == "proof" else self._paragraph,
                "neighbours": self._paragraph,
            }.get(extent, [])
            for candidate in [*subjects, *earlier]:
                candidate.scope += (caveat,)
                if extent == "argument" and candidate.skip_reason == HYPOTHESIS:
                    candidate.skip_reason = caveat.value
            if extent == "neighbours" or (extent == "block" and not current):
                self._retractions += [(label, caveat) for label in reading.references]
            if extent == "equation":
                chains = (step.chain for step in current if not (step.skip_reason or step.index))
                self._assume_facts(read_constraints(chains, "range", "condition"))
            # What restricts one claim may go on to restrict the next, and the proof.
            is_persistent = caveat.is_unread and (current or block.kind == "statement")
            if block.kind == "statement" and extent == "equation":
                block.proof_facts.append(caveat)
            elif is_persistent or extent not in ("sentence", "equation"):
                lifetime = reading.lifetime if extent == "block" else "paragraph"
                self._assume_facts(
                    [caveat if caveat.is_standing else replace(caveat, lifetime=lifetime)]
                )

    def _apply_unknown_prose(self, caveat: Fact, candidates: list[Candidate]) -> None:
        """Words that name no variable may restrict any variable that has been introduced."""
        subjects = (fact.subject for fact in self._blocks[-1].scope)
        if letters := caveat.letters or frozenset().union(*map(get_base_letters, subjects)):
            caveat = replace(caveat, letters=letters, lifetime="paragraph")
            self._assume_facts([caveat])
            for candidate in candidates:
                candidate.scope += (caveat,)

    def resolve_citations(self) -> None:
        """Give each passage the blocks that it cites, which may follow it."""
        for passage in self.passages:
            blocks = map(self._blocks_by_label.get, passage.reading.references)
            passage.cited = [block.environment for block in blocks if block]

    def apply_retractions(self) -> None:
        """Add a caveat to each labelled formula that a sentence elsewhere corrects or restricts."""
        for label, caveat in self._retractions:
            block = self._blocks_by_label.get(label)
            in_block = block.candidates if block else []
            for candidate in self._candidates_by_label.get(label) or in_block:
                candidate.scope += (replace(caveat, lifetime="document"),)
