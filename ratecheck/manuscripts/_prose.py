"""Whether the words around the formulas of an encoded sentence are known to be harmless.

An unknown word is harmless only as a noun, as in "by Hoeffding's lemma" or "the regret satisfies".
An unknown verb, adverb, predicate or preposition may restrict a step, so it prevents refutation.
"""

import re

from ratecheck.manuscripts import _vocabulary
from ratecheck.manuscripts._wording import NEUTRAL_WORDS, RESTRICTIVE_WORDS, compile_phrase

_FUNCTION_WORDS = frozenset(_vocabulary.FUNCTION_WORDS.split())
_QUANTITIES = frozenset(_vocabulary.QUANTITIES.split())
_MODIFIERS = frozenset(_vocabulary.QUANTITY_MODIFIERS.split())
_PROOF_NOUNS = frozenset(_vocabulary.PROOF_NOUNS.split())
_STEMS = _QUANTITIES | _PROOF_NOUNS
_STEMS |= set((_vocabulary.VERBS + _vocabulary.NOUNS + _vocabulary.ADJECTIVES).split())
_INFLECTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("s$", ""),
        ("(es|ed|ing)$", ""),
        ("(ed|ing)$", "e"),
        ("ie[sd]$", "y"),
        (r"(.)\1(ed|ing)$", r"\1"),
    ]
]
_MAX_NOUN_PHRASE_LENGTH = 3
_DETERMINER = re.compile(
    r"the|an?|this|these|its|our|their|each|every|all|both|two|by|of|from|via|over|using|applying"
    r"|with|and|first|second|last|next|same|previous|other|.+'s"
)
_LIMITING_WORDS = compile_phrase(
    r"never|n?either|nor|none|only|less|fewer|beyond|under|past|until|till|away|apart|enough|half\S*"
    r"|ranges?|regimes?|phases?|zones?|cases?|pieces?|portions?|bulk|local|mild|slight|modest|early"
    r"|initial|weak|moderate|sub\w+al|restrict\w+|truncat\w+|clip\w*|cut-?off"
    r"|cap|test|intervals|situation|setting|event|tiny|outliers?"
    r"|attempt|draft|short|postpon\w+|defer\w*"
)
# Phrases whose words are harmless only together.
_IDIOMS = compile_phrase(
    r"(?:the|both|each|all|every|its|their|this) (?:[a-z-]+ ){0,2}(?:sides?|terms?|factors?"
    r"|integrands?|summands?|derivatives?|function|difference|denominator|numerator|exponent"
    r"|polynomial|quadratic|discriminant|logarithm|exponential|sum|series|integral|expression"
    r"|bracket|remainder|maximum|minimum)(?: [SM]\d+)? (?:is|are|has|have|equals?|attains?"
    r"|vanish(?:es)?|agrees?|(?:in|de)creases?|tends?)(?: \S+)*"
    r"|(?:the|this) (?:constant|factor|exponent)(?: \S+){0,4} (?:optimal|sharp|cannot)(?: \S+)*"
    r"|(?:split\w*|break\w*|separat\w+|treat\w*|handl\w+) (?:the|each|both) (?:\w+ )?"
    r"(?:sum|term|product|proof|factor|side|square|fraction|logarithm|expectation)s?"
    r"|B\d+ (?:terms?|factors?|quantity|square|root|function|weights|denominator)"
    r"|(?:a|in) short|keep\w* track"
    r"|(?:to|at) (?:zero|infinity)|no (?:more|further)|(?:the )?base case"
    r"|(?:distinguish|are) (?:two|three) cases|\S+'s|one (?:more|checks|sees|verifies|computes)"
    r"|\S+(?= (?:inequality|theorem|lemma|formula|expansion|identity|bound|rule|series)\b)"
)
_SUBJECT = re.compile(
    r"(?:the|its|their|our) (?:(?!\S+ly )\S+ )+(?:is|are|satisf(?:y|ies)|obeys?|equals?|reads?)"
)
# Phrases that limit a range although each of their words is harmless.
_LIMITING_PHRASES = compile_phrase(
    r"(?:at|to|by|below|above|is|are) (?:one|\d+)$|in the limit"
    r"|^the rest$|to the (?:left|right) of|(?:first|last) (?:point|value|time|index)"
)
# Another complement may imply a bound, as in "the variance of a Bernoulli variable".
_UNBOUNDED_COMPLEMENT = re.compile(
    r"(?:(?<=number)|(?<=arrival rate)|(?<=failure rate)|(?<=size))"
    r" of (?:the )?[a-z-]+(?= ?$)"
    r"| of the (?:algorithm|method|scheme|estimator|model|problem)"
)


def _matches_stem(word: str, stems: frozenset[str]) -> bool:
    return word in stems or any(rule.sub(stem, word) in stems for rule, stem in _INFLECTIONS)


def _is_known_word(word: str) -> bool:
    if word in _FUNCTION_WORDS or not word[0].islower():
        return not word.startswith("B")  # A bound that no hypothesis has read.
    return len(word) == 1 or _matches_stem(word, _STEMS) or bool(NEUTRAL_WORDS.fullmatch(word))


def _is_noun(word: str, preceding: list[str]) -> bool:
    if has_limiting_word(word) or re.search(r"^B\d|(ly|ing)$", word):
        return False
    for distance, other in enumerate(reversed(preceding[-_MAX_NOUN_PHRASE_LENGTH:])):
        if _DETERMINER.fullmatch(other):
            return not (distance and re.search(r"([^su]s|ed)$", word))  # "The scheme enforces".
        if other in _FUNCTION_WORDS or not other[:1].islower():
            break
    return False


def has_limiting_word(text: str) -> bool:
    """Whether `text` has a word of size, negation or location that is not on the allowlist."""
    return any(
        not _is_known_word(word) and (_LIMITING_WORDS.match(word) or RESTRICTIVE_WORDS.match(word))
        for word in _IDIOMS.sub("the", text).split()
    )


def is_nonrestrictive(delimiter: str, body: str, following: str, *, is_strict: bool) -> bool:
    """Whether the segment `body`, between these two delimiters, cannot restrict a step.

    Unless `is_strict`, a segment about the proof itself, with no formula, may have any verb.
    """
    text = _IDIOMS.sub("the", body)
    if _LIMITING_PHRASES.search(text) and not re.search(r"sides|divid|multipl", body):
        return False
    if text.startswith("which ") or re.fullmatch("gives?|yields?|shows?|implies", following):
        return not has_limiting_word(text)  # A comment on the step, or the tool that gives it.
    if re.fullmatch(r"\(|D\d+", delimiter) and re.fullmatch(r"[a-z-]+( [a-z-]+)?(?<!ly)", text):
        return not has_limiting_word(text)  # The name of a formula, as in "(Cauchy-Schwarz)".
    if _SUBJECT.fullmatch(text) and following.startswith("D"):
        return not has_limiting_word(text)
    is_parenthetical = not (is_strict or following.startswith("D") or re.search(r"[SRMB]\d", text))
    if is_parenthetical and any(_matches_stem(word, _PROOF_NOUNS) for word in text.split()):
        return not has_limiting_word(text)
    words = [delimiter, *text.split()]
    return all(
        _is_known_word(word) or _is_noun(word, words[:index])
        for index, word in enumerate(words)
        if index
    )


def is_unbounded_description(body: str) -> bool:
    """Whether `body` calls its variable only by a noun that implies no bound, as "step size"."""
    prefix, *suffixes = re.split(r"\b[SR]\d+\b", body)
    descriptions = [prefix]
    for suffix in map(str.strip, suffixes):
        if re.match(r"(be|is|are|denotes?|represents?)\b", suffix):
            descriptions.append(suffix)
        elif not is_nonrestrictive(
            "", suffix, "D0", is_strict=True
        ):  # "For x > 0 the loss satisfies".
            return False
    return all(map(_is_unbounded_phrase, descriptions))


def _is_unbounded_phrase(phrase: str) -> bool:
    phrase = _UNBOUNDED_COMPLEMENT.sub("", re.sub(r"^(denote|represent)s?\b", "", phrase))
    return not re.search(r"\b(of|between) (an?|the)\b", phrase) and all(
        word in _FUNCTION_WORDS
        or word in _MODIFIERS
        or NEUTRAL_WORDS.fullmatch(word)
        or _matches_stem(word, _QUANTITIES)
        for word in phrase.split()
    )
