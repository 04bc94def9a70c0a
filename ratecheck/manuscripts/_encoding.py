"""A sentence as one string for the patterns of `_wording`, which describes the encoding."""

import re
from collections.abc import Sequence
from functools import partial

from ratecheck.manuscripts import _wording
from ratecheck.manuscripts._caveats import NONRESTRICTIVE
from ratecheck.manuscripts._displays import Chain
from ratecheck.manuscripts._document import Reference
from ratecheck.manuscripts._facts import get_defined_head, is_simple_condition
from ratecheck.manuscripts._latex import get_base_letters, get_letters, is_symbol_list

CODE = re.compile(r"\b[A-Z]\d+\b")


class EncodedSentence:
    """`text`, and what each code in it stands for."""

    def __init__(self, items: Sequence[str | Chain | Reference]) -> None:
        self._values: list[Chain] = []
        words: list[str] = []
        leading: Chain | None = None
        for item in items:
            if isinstance(item, Chain):
                words += self._encode_chain(item, leading, words)
                leading = item if words[-1][0] == "D" else leading
            else:
                words.append(
                    item if isinstance(item, str) else self._add_item("C", Chain([item.label]))
                )
        text = " ".join(words).removesuffix(" .")
        for pattern, replacement in _wording.SYNONYMS:
            text = pattern.sub(replacement, text)
        text = NONRESTRICTIVE.sub("", text)
        text = re.sub(
            r"\b(assumption|condition|theorem|lemma|proposition)s? (\d[\d.]*)",
            self._encode_number,
            text,
        )
        text = re.sub(
            r"(?:, )?(?:with|taking) values in (M\d+)|supported on (M\d+)",
            self._encode_support,
            text,
        )
        for pattern, distribution in _wording.DISTRIBUTIONS:
            text = pattern.sub(partial(self._encode_distribution, distribution), text)
        for pattern, signs in _wording.BOUNDS:
            text = pattern.sub(partial(self._encode_bounds, signs), text)
        self.text = " ".join(text.split())

    def _add_item(self, kind: str, value: Chain) -> str:
        self._values.append(value)
        return f"{kind}{len(self._values) - 1}"

    def _encode_chain(self, chain: Chain, leading: Chain | None, words: list[str]) -> list[str]:
        if not chain.relations:
            term = chain.sides[0]
            is_distribution = _wording.DISTRIBUTION_FORMULA.match(term) and not re.match(
                r"N_|\\Gamma", term
            )
            return [
                self._add_item(
                    "L" if is_distribution else "S" if is_symbol_list(term) else "M", chain
                )
            ]
        if chain.display is None:
            return [self._add_item("R", chain)]
        previous = words[-1] if words else ""
        if is_simple_condition(chain) and previous in (
            "for",
            "all",
            "every",
            "any",
            "each",
            "exists",
        ):
            return [self._add_item("R", chain)]
        if leading is not None and leading.display == chain.display:
            is_bare = previous == "," or previous[0] in "DR"
            if is_simple_condition(chain):
                return [*["for"] * is_bare, self._add_item("R", chain)]
            head = get_defined_head(chain)
            if (
                is_bare
                and head
                and get_base_letters(head) <= get_letters(str(leading))
                and "(" not in head
            ):
                return ["where", self._add_item("D", chain)]
        return [self._add_item("D", chain)]

    def _encode_number(self, match: re.Match[str]) -> str:
        return f"{match[1]} {self._add_item('C', Chain([f'{match[1]} {match[2]}']))}"

    def _encode_support(self, match: re.Match[str]) -> str:
        """Only a geometric variable that counts trials starts at 1."""
        starts_at_one = re.match(r"\\\{ ?1 ?, ?2", self.get_text(match[1] or match[2]))
        return "trials" if starts_at_one else match[0]

    def _get_term(self, word: str) -> str:
        if CODE.fullmatch(word):
            return self.get_chain(word).sides[0]
        return _wording.NUMBER_WORDS.get(word, word) or "0"

    def _encode_distribution(self, distribution: str, match: re.Match[str]) -> str:
        for word in match.groups():
            distribution = distribution.replace("#", self._get_term(word), 1)
        ranges = [f"with {word}" for word in match.groups() if word[0] == "R"]
        return " ".join(
            [
                self._add_item("L", Chain([distribution.replace("}[", "}(").replace("]", ")")])),
                *ranges,
            ]
        )

    def _encode_bounds(self, signs: list[str], match: re.Match[str]) -> str:
        pairs = zip(signs, match.groups(), strict=True)
        return " ".join(
            self._add_item("B", Chain([sign, self._get_term(word)])) for sign, word in pairs
        )

    def get_chain(self, code: str) -> Chain:
        """The formula that `code` stands for. The `sides` of a bound are its sign and its value."""
        return self._values[int(code[1:])]

    def get_text(self, code: str) -> str:
        """The LaTeX or the label that `code` stands for."""
        chain = self.get_chain(code)
        return str(chain) if chain.relations else " ".join(chain.sides)

    def get_letters(self, text: str) -> frozenset[str]:
        """The letters of the inline formulas in a part of the sentence."""
        return get_letters(" ".join(map(self.get_text, re.findall(r"\b[SRM]\d+", text))))

    def decode(self, text: str) -> str:
        """A part of the sentence, for a message."""
        return CODE.sub(lambda match: self.get_text(match[0]), text).replace(" ,", ",").strip()
