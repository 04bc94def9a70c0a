"""What each sentence may assume about the variables of a step elsewhere in the manuscript."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ratecheck.manuscripts import _wording
from ratecheck.manuscripts._displays import Chain
from ratecheck.manuscripts._document import Role
from ratecheck.manuscripts._facts import (
    Fact,
    create_unread_caveat,
    get_defined_head,
    read_hypothesis,
)
from ratecheck.manuscripts._latex import SYMBOL, get_base_letters, get_letters
from ratecheck.manuscripts._prose import has_limiting_word, is_nonrestrictive
from ratecheck.manuscripts._sentences import Reading
from ratecheck.manuscripts._wording import compile_phrase

_CONVENTION = compile_phrase(
    r"assum\w+|suppos\w+|conventions?|tacit\w*|implicit\w*"
    r"|(?<!ly )(?<!well )understood|meant|wlog|generality"
    r"|restrict\w*|confin\w+|exclu\w+|rule[ds]? out|impos\w+|requir\w+|reserved?|trivialities"
    r"|presuppos\w+|the (?:above|foregoing)"
    r"|ignored?|disregard\w*|set aside|left out|not (?:allowed|considered|treated)"
    r"|throughout|henceforth|hereafter|always|everywhere|sequel|what follows|(?:now|here) on"
    r"|and below|(?:for|in) the (?:rest|remainder)|unless|we mean|in force"
    r"|(?:all|our) (?:\w+ )?(?:results|statements|bounds|inequalities|lemmas|theorems|analysis)"
    r"|we (?:\w+ )?(?:only|focus|concentrate|work (?:in|with|under|on))"
    r"|(?:notation|setting|set-?up|framework|conditions) (?:of|from|in|is|are)"
)
# "Classical methods require Gaussian errors" describes other work, and assumes nothing.
_OTHER_WORK = re.compile(
    r"(?!.*\b(we|our|us|this|here|below)\b)(\w+ ){0,2}"
    r"(classical|existing|earlier|previous|prior|standard|other|most|many) (\w+ )?"
    r"(methods|work|approaches|authors|analyses|papers|literature)\b"
)
_BOUNDING_WORDS = compile_phrase(
    r"B\d+|small\w*|large\w*|big|tiny|low|high|light|heavy|sparse|dense|rare|short|long|few\w*"
    r"|moderate|weak|(?:sub|super)-?\w+al|regimes?|cases?|ranges?|unit|exceed\w*|than|most|least"
    r"|(?:below|above|under|to|by) (?:one|unity|\d+)|(?:in|de)creasing|(?:a|de)scending|ordered"
    r"|sorted|ranked|(?:re)?label\w+|normali[sz]\w+|standardi[sz]\w+|rescaled|dominat\w+|cent[e]?red"
    r"|simplex|probabilities|proportions|fractions|even|odd|bounded"
)
_MOTIVATION = re.compile(r"\b(needed|useful|motivated|popular|applications?) (for|in|by|to) [^,;]*")
_INDEPENDENCE = re.compile(r"(we )?(assume|suppose) (that )?(the|all) [a-z]+ are (independent|iid)")
_CITED_SETTING = re.compile(r"\b(assumptions|hypotheses|conditions|setting|set-?up) (of|from|in)\b")
_COUNT = re.compile(
    r"\b(of|from|among|for|with|over|has|have|observe|are) (S\d+)(?: [a-z-]+){0,2}? [a-z]+s\b"
)
_PLAIN_TEXT_VARIABLE = re.compile(r"(?<!\S)([a-z])(?= (?:[<>=]|(?:is|be|lies|in) [B(\d]|B\d))")
_INTERVAL = re.compile(rf"[(\[] ?({SYMBOL}) ?, ?({SYMBOL}) ?(?:\\right)?[)\]]")
_NONNEGATIVE_ARGUMENT = re.compile(r"\\sqrt ?\{([^{}]*-[^{}]*)\}|\\(?:log|ln) ?\(([^()]*-[^()]*)\)")
_PARAMETER = re.compile(r"\b(?:(?:the|an?) S\d+(?= [a-z])|(?:probability|level) [SM]\d+)")
_SET_BUILDER = re.compile(r"\\\{(.*?)(?::|\\mid|\\colon|\|).*\\\}")


@dataclass(eq=False)
class Environment:
    """A statement, a proof or another block. `owners` enclose it, or are proved by it."""

    kind: str
    title: str = ""
    owners: tuple[Environment, ...] = ()


@dataclass(eq=False)
class Passage:
    """A sentence with its position, and the blocks that it cites."""

    reading: Reading
    environment: Environment
    section: int
    role: Role
    cited: list[Environment] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The encoded sentence."""
        return self.reading.encoded.text

    @cached_property
    def claims(self) -> list[Chain]:
        """The formulas that it asserts or defines."""
        return [x.claim for x in self.reading.clauses if x.claim and not x.skip_reason]

    @cached_property
    def is_convention(self) -> bool:
        """Whether its wording or its environment may extend it beyond its section."""
        return self.environment.kind == "assumption" or bool(_CONVENTION.search(self.text))

    @cached_property
    def facts(self) -> list[Fact]:
        """Each fact that it may state, with a caveat on each variable that it describes."""
        facts = [fact for clause in self.reading.clauses for fact in clause.facts]
        facts += [caveat for _, caveat in self.reading.caveats if caveat.letters]
        if not _BOUNDING_WORDS.search(self.text):  # "For T rounds" does not bound T.
            facts = [f for f in facts if not (f.letters and f.letters <= self.counted_letters)]
        if self.is_convention:
            values = (f for f in facts if f.kind == "definition" and not get_letters(f.value))
            facts += [self.create_caveat(get_base_letters(fact.subject)) for fact in values]
        return [*facts, *self._read_implicit_conditions(), *self._find_description_caveats()]

    @cached_property
    def counted_letters(self) -> frozenset[str]:
        """The variables that count something, as in "a sample of n units"."""
        counts = " ".join(match[2] for match in _COUNT.finditer(self.text))
        return self.reading.encoded.get_letters(counts)

    @cached_property
    def dismissed_letters(self) -> frozenset[str]:
        """After "for x > 1 the claim is Lemma 2", a step may be about the complementary range."""
        if self.claims or re.fullmatch(r"(case |if |for )?R\d+( :)?", self.text):
            return frozenset()
        codes = re.findall(r"\b(?:for|if|when|whenever|once|cases?) (R\d+)", self.text)
        facts = (f for x in codes for f in read_hypothesis(self.reading.encoded.get_chain(x)))
        return frozenset().union(*(get_base_letters(f.subject) for f in facts if f.kind == "range"))

    @property
    def is_counterfactual(self) -> bool:
        """Whether it supposes something only for contradiction."""
        return any(extent == "argument" for extent, _ in self.reading.caveats)

    @cached_property
    def exported_facts(self) -> list[Fact]:
        """The facts that do not merely quantify one of its own claims."""
        is_defining = self.environment.kind != "proof" and any(map(get_defined_head, self.claims))
        if not self.claims or self.is_convention or is_defining:
            return self.facts
        return [fact for fact in self.facts if fact.lifetime not in ("sentence", "paragraph")]

    def read_displayed_constraints(self) -> Iterator[Fact]:
        """A display without a quantifier, as in "the weights satisfy", may be a hypothesis."""
        is_quantified = re.search(r"\bfor (all|every|any|each|R\d+)\b", self.text)
        for chain in self.claims:
            if members := _SET_BUILDER.search(str(chain)):
                yield create_unread_caveat(str(chain), get_letters(members[1]))
            elif not is_quantified:
                yield from (replace(fact, is_tentative=True) for fact in read_hypothesis(chain))

    def create_caveat(self, letters: frozenset[str] = frozenset()) -> Fact:
        """The whole sentence as an unread condition on `letters`."""
        return create_unread_caveat(self.reading.encoded.decode(self.text), letters)

    @cached_property
    def has_unnamed_bound(self) -> bool:
        """Whether it has an interval, or a word of size or order, that no variable accounts for."""
        if self.claims and not self.is_convention:
            return False
        text = re.sub(r"\bM\d+", self._replace_interval, _MOTIVATION.sub("", self.text))
        segments = re.split(r"[,;:()]| and ", text)
        return any(
            (_BOUNDING_WORDS.search(x) or has_limiting_word(x.replace("setting", "")))
            and not self._has_variable(x)
            for x in segments
        )

    @cached_property
    def has_unnamed_assumption(self) -> bool:
        """Whether it assumes something in words, which may be about any variable."""
        if not self.is_convention or (self.claims and self.environment.kind != "assumption"):
            return False
        if _INDEPENDENCE.fullmatch(self.text) or _OTHER_WORK.match(self.text):
            return False
        caveats = [*self.facts, *(caveat for _, caveat in self.reading.caveats)]
        is_unread = any(fact.is_unread and not fact.letters for fact in caveats)
        is_cited = _CITED_SETTING.search(self.text) and not self.cited
        is_verbal = not self._has_variable(self.text) and not self._is_allowlisted(self.text)
        return bool(self.has_unnamed_bound or is_cited or is_verbal or is_unread)

    def _replace_interval(self, code: re.Match[str]) -> str:
        formula = self.reading.encoded.get_text(code[0])
        return "range" if re.match(r"(\\left)?[(\[] ?-?\d.*,", formula) else code[0]

    def _has_variable(self, text: str) -> bool:
        return bool(re.search(r"\b[SRD]\d", text))

    def _is_allowlisted(self, text: str) -> bool:
        segments = re.split(r"[,;:()]", re.sub(r"\b(assum|suppos)\w+", "note", text))
        return all(is_nonrestrictive("", x.strip(), "D0", is_strict=True) for x in segments)

    def _read_implicit_conditions(self) -> Iterator[Fact]:
        """The interval [a, b] and the term sqrt(b - a) both assume a <= b."""
        for code in re.findall(r"\b[MLR]\d+", self.text):
            formula = self.reading.encoded.get_text(code)
            if (
                match := _INTERVAL.search(formula)
                if "Unif" in formula
                else _INTERVAL.match(formula)
            ):
                yield Fact("condition", match[1], r"\le", match[2])
            for argument in _NONNEGATIVE_ARGUMENT.findall(formula):
                yield Fact("condition", "".join(argument), r"\ge", "0", is_tentative=True)

    def find_unparsed_mentions(self) -> Iterator[Fact]:
        """A caveat for a relation without dollar signs, or a use such as "the x-quantile"."""
        letters = self.reading.encoded.get_letters(" ".join(_PARAMETER.findall(self.text)))
        if letters := letters.union(_PLAIN_TEXT_VARIABLE.findall(self.text)):
            yield self.create_caveat(letters)

    def _find_description_caveats(self) -> Iterator[Fact]:
        """A caveat on each variable that has no relation here, unless all words are harmless."""
        yield from self.find_unparsed_mentions()
        encoded = self.reading.encoded
        text = _COUNT.sub(r"\1 the terms", self.text)
        stated = {f.key for x in self.reading.clauses for f in x.facts if f.kind == "range"}
        formulas = [encoded.get_text(code) for code in re.findall(r"\b[SM]\d+", text)]
        letters = frozenset().union(
            *(_get_variable_letters(x) for x in formulas if x not in stated)
        )
        is_restrictive = (
            _wording.RESTRICTIVE_WORDS.search(text)
            or _wording.BOUNDED_QUANTITIES.search(text)
            or _BOUNDING_WORDS.search(text)
            or has_limiting_word(text)
            or any(re.match(r"(\\left)?([(\[]|\\\{|\d)", formula) for formula in formulas)
            or re.search(r"\bS\d+ (is|are|be|denotes?|stands?|represents?)\b", text)
            or not self._is_allowlisted(text)
        )
        if letters and is_restrictive:
            yield replace(self.create_caveat(letters), lifetime="paragraph")


@dataclass(frozen=True, eq=False)
class Manuscript:
    """The sentences in reading order. `is_complete` says whether every included file was read."""

    passages: Sequence[Passage]
    is_complete: bool


def _get_variable_letters(formula: str) -> frozenset[str]:
    """The letters of a term. In `f(x)`, only f is being described."""
    is_call = re.fullmatch(rf"{SYMBOL} ?\([^()]*\)", formula)
    return get_base_letters(formula) if is_call else get_letters(formula)
