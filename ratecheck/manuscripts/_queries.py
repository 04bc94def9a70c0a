"""A step with its facts as a problem for `check`, and the reasons not to trust a refutation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ratecheck.errors import InputError
from ratecheck.expressions import Declaration, Expression, Problem, Range, call, format_latex
from ratecheck.manuscripts._conditions import (
    absorb_entry_bounds,
    drop_implied_bounds,
    find_implied_bounds,
)
from ratecheck.manuscripts._context import Context, mark_as_latex
from ratecheck.manuscripts._facts import Fact, create_unread_caveat
from ratecheck.manuscripts._forms import (
    UncheckableError,
    explain_parse_error,
    find_index_names,
    is_constraint,
    require_concrete,
)
from ratecheck.manuscripts._latex import BOLD, get_base_letters, get_letters, is_symbol
from ratecheck.manuscripts._notation import resolve_notation
from ratecheck.parsing import parse_problem

NO_RANGE = "a variable has no stated range"

# By convention, "n >= 1" means an integer. For the second group it only may.
_INTEGER_NAMES = frozenset("nmkNij")
_POSSIBLE_INTEGER_NAMES = frozenset([*"dlMKTDLrsJ", "ell"])
# The parser gives these a standard meaning, which the manuscript may have changed.
_CONVENTIONAL_LETTERS = frozenset(["Gamma", "Phi", "phi", "psi", "zeta", "pi", "gamma", "e", "B"])
_DEFAULT_NOTATION = {
    "log": re.compile(r"\\log(?!_)"),
    "braces": re.compile(r"\\\{"),
    "norm": re.compile(r"(?:\\\||Vert)(?:(?!\\\||Vert).)+(?:\\\||Vert) ?(?![ _])"),
}
_BOUND_NAME = re.compile(
    r"(?:\\(?:sum|prod|max|min|sup|inf|lim)(?:\\limits)?_\{? ?(?:\d ?(?:\\leq?|<) ?)?"
    r"|(?<![a-zA-Z\\])d\}? ?)(\\[a-z]+|[a-z])(?![a-zA-Z])"
)


@dataclass(frozen=True)
class Query:
    """The arguments of `check`, as text. With `caveats`, the step must not be called refuted.

    `letters` are those of its variables.
    """

    statement: str
    declarations: tuple[str, ...]
    conditions: tuple[str, ...]
    constants: tuple[str, ...]
    approach: str | None
    definitions: tuple[str, ...]
    caveats: tuple[str, ...]
    letters: frozenset[str]


def build_query(text: str, scope: Sequence[Fact], *, use_tentative: bool) -> Query:
    """The query for the relation `text`. Raises UncheckableError if there is none."""
    try:
        return _QueryBuilder(text, scope, use_tentative).build()
    except UncheckableError:
        raise
    except InputError as error:
        raise explain_parse_error(error) from None


def _select_facts(text: str, scope: Sequence[Fact], use_tentative: bool) -> list[Fact]:
    """The facts that share letters with `text`, directly or through other facts."""
    own_letters, bound_names = get_letters(text), _BOUND_NAME.findall(text)

    def is_usable(fact: Fact) -> bool:
        if fact.kind != "definition":
            return use_tentative or not fact.is_tentative
        # A name that was given a new range may keep its definition if the step relies on it.
        is_superseded = fact.binding == "weaken" and not get_letters(fact.value) & own_letters
        is_related = use_tentative and not is_superseded
        return fact.key not in bound_names and (is_related or not fact.is_tentative)

    usable = list(filter(is_usable, scope))
    # With r = a/b, a restriction on r restricts a and b.
    restricted = {
        letter
        for fact in usable
        if use_tentative and fact.kind in ("range", "condition", "caveat")
        for letter in fact.all_letters
    }
    letters, count = set(own_letters), -1
    while count != len(letters):
        count = len(letters)
        for fact in usable:
            triggers = fact.all_letters
            if fact.kind == "definition":
                name = get_base_letters(fact.subject)
                triggers = triggers if name & restricted and "(" not in fact.subject else name
            if fact.kind != "caveat" and triggers & letters:
                letters |= fact.all_letters
    return [fact for fact in usable if fact.kind == "caveat" or fact.all_letters & letters]


def _get_declared_letters(declared: Sequence[Declaration]) -> frozenset[str]:
    return frozenset().union(*(get_base_letters(format_latex(x.variable)) for x in declared))


def _get_names(node: Expression) -> frozenset[str]:
    return node.variables | {part.name for part in node.walk() if part.head == "random"}


class _QueryBuilder:
    def __init__(self, text: str, scope: Sequence[Fact], use_tentative: bool) -> None:
        text, scope = resolve_notation(text, scope)
        self._text, self._use_tentative = text, use_tentative
        self._facts = _select_facts(text, scope, use_tentative)
        self._context = Context(self._facts)
        relation = text.replace(r"\lesssim", r"\le").replace(r"\gtrsim", r"\ge")
        self._has_implied_constant = relation != text
        self._statement = self._context.parse_relation(relation)
        for name in self._statement.variables:
            self._context.declare_scalar(name)
        self._implied_bounds = find_implied_bounds(self._context.declarations.values())

    def build(self) -> Query:
        names = _get_names(self._statement)
        if unread := names & self._context.unread_names:
            raise UncheckableError(f"the declaration of a variable was not read: {min(unread)}")
        require_concrete(self._statement)
        declared, conditions = self._find_relevant_hypotheses()
        unranged = [x.variable.name for x in declared if not self._has_range(x.variable)]
        # A capital or bold symbol without a range need not even be a number.
        is_bold = re.search(rf"\\({BOLD})\b", self._text)
        if any(name in names and (name[0].isupper() or is_bold) for name in unranged):
            raise UncheckableError(f"{NO_RANGE}: {', '.join(unranged)}")
        problem = self._parse_problem(declared, conditions)
        if problem.approach:
            unranged = [name for name in unranged if name != problem.approach.variable.name]
        caveats = [f"{NO_RANGE}: {', '.join(unranged)}"] * bool(unranged)
        caveats += [*self._find_textual_caveats(declared), *self._find_structural_caveats(problem)]
        return Query(
            str(problem.statement),
            tuple(map(str, problem.domain.declarations)),
            tuple(map(str, problem.domain.conditions)),
            tuple(map(str, problem.constants.declarations)),
            str(problem.approach) if problem.approach else None,
            tuple(f"{name} = {value}" for value, name in problem.aliases.items()),
            tuple(dict.fromkeys(caveats)),
            _get_declared_letters(declared),
        )

    def _find_relevant_hypotheses(self) -> tuple[list[Declaration], list[Expression]]:
        # A remark that repeats the step must not prove it.
        parsed = [node for node in self._parse_conditions() if node is not self._statement]
        indices = set("ijk").union(_BOUND_NAME.findall(self._text)) - self._statement.variables
        # "For i = 1, ..., n" quantifies over the entries of a vector, and does not restrict n.
        parsed = [
            node
            for node in parsed
            if not (node.arguments[0].name in indices and node.arguments[1] in self._implied_bounds)
        ]
        names, count = set(_get_names(self._statement)), -1
        while count != len(names):
            count = len(names)
            names.update(*[_get_names(node) for node in parsed if node.variables & names])
        declared = [entry for name, entry in self._context.declarations.items() if name in names]
        return declared, [node for node in parsed if node.variables & names]

    def _parse_conditions(self) -> Iterator[Expression]:
        context = self._context
        owners = {fact: name for name, facts in context.facts_by_name.items() for fact in facts}
        for fact in self._facts:
            if fact.kind == "approach" and not self._statement.is_asymptotic:
                context.caveats.append(create_unread_caveat(str(fact), fact.all_letters))
            elif fact.kind in ("range", "condition"):
                try:
                    yield self._parse_condition(fact, owners.get(fact, ""))
                except InputError:
                    if not fact.is_tentative or is_symbol(fact.subject):
                        context.caveats.append(create_unread_caveat(str(fact), fact.all_letters))

    def _parse_condition(self, fact: Fact, owner: str) -> Expression:
        entry = self._context.declarations.get(owner)
        if entry and len(entry.variable.shape) == 1 and "_" not in fact.value:
            head = {r"\ge": ">=", r"\le": "<="}.get(fact.sign, fact.sign)
            extremum = call("min" if ">" in head else "max", entry.variable)
            relation = call(head, extremum, self._context.parse_term(fact.value))
        else:
            relation = self._context.parse_relation(str(fact))
        require_concrete(relation)
        if relation.is_asymptotic or _get_names(relation) & self._context.unread_names:
            raise InputError(f"{relation} is no condition on a point")
        return relation

    def _has_range(self, x: Expression) -> bool:
        facts = self._context.facts_by_name.get(x.name, [])
        kinds = {fact.kind for fact in facts if not fact.is_tentative}
        is_stated = bool(kinds & {"range", "real", "integer", "constant"})
        return is_stated or bool(x.arguments) or x in self._implied_bounds

    def _is_integer(self, name: str) -> bool:
        facts = self._context.facts_by_name.get(name, [])
        kinds, letter = {fact.kind for fact in facts}, name.partition("_")[0]
        if "integer" in kinds or "real" in kinds or not facts:
            return "integer" in kinds
        is_counted = any(f.sign == r"\ge" and re.fullmatch(r"[1-9]\d*", f.value) for f in facts)
        is_possible = self._use_tentative and is_counted and letter in _POSSIBLE_INTEGER_NAMES
        return letter in _INTEGER_NAMES or is_possible

    def _is_possibly_positive(self, name: str) -> bool:
        """Whoever writes only "p < 1/2" or "let n be an integer" usually means a positive one."""
        facts = self._context.facts_by_name.get(name, [])
        return bool(facts) and not any(
            fact.kind == "real" or fact.sign in (">", r"\ge") or re.match("-|0$", fact.value)
            for fact in facts
        )

    def _parse_problem(self, declared: list[Declaration], conditions: list[Expression]) -> Problem:
        arrays = [entry.variable for entry in self._context.declarations.values()]
        integers = find_index_names([self._statement, *conditions, *arrays])
        declarations: list[Declaration] = []
        constants: list[Declaration] = []
        implied = []
        for entry in declared:
            x = entry.variable
            if not x.arguments:
                is_integer = x.name in integers or self._is_integer(x.name)
                entry = replace(entry, range=Range(integer=is_integer))
                # An endpoint that the text includes, as in "p in [0, 1]", stays included.
                stated = {(node.arguments[0], node.head[0]) for node in conditions}
                bounds = self._implied_bounds.get(x, [])
                implied += [bound for bound in bounds if (x, bound.head[0]) not in stated]
                implied += [x > 0] * (self._use_tentative and self._is_possibly_positive(x.name))
            is_constant = self._context.find_fact(x.name, "constant")
            (constants if is_constant else declarations).append(entry)
        existential = {entry.variable.name for entry in constants}
        conditions = drop_implied_bounds(conditions + implied)
        exists = [*constants, *(node for node in conditions if node.variables <= existential)]
        conditions = [node for node in conditions if not node.variables <= existential]
        declarations, conditions = absorb_entry_bounds(declarations, conditions)
        return parse_problem(
            mark_as_latex(self._text),
            list(map(str, declarations)),
            where=list(map(str, conditions)),
            define=self._context.definitions,
            exists=list(map(str, exists)),
            as_=self._find_approach(),
        )

    def _find_approach(self) -> str | None:
        if all(node.head != "limit" for node in self._statement.walk()):
            for name in self._statement.variables if self._statement.is_asymptotic else ():
                if fact := self._context.find_fact(name, "approach"):
                    return str(fact)
        return None

    def _find_textual_caveats(self, declared: list[Declaration]) -> Iterator[str]:
        """The caveats that concern this step, the latest first."""
        letters = _get_declared_letters(declared)
        defined = (get_base_letters(f.subject) for f in self._facts if f.kind == "definition")
        letters |= get_letters(self._text) & _CONVENTIONAL_LETTERS.union(*defined)
        letters = letters.union(
            *(
                get_base_letters(fact.subject)
                for fact in self._facts
                if fact.kind == "definition"
                and "(" not in fact.subject
                and fact.all_letters & letters
            )
        )
        formulas = " ".join([self._text, *self._context.definitions.values()])
        letters |= {name for name, pattern in _DEFAULT_NOTATION.items() if pattern.search(formulas)}
        facts = (self._context.facts_by_name.get(entry.variable.name, []) for entry in declared)
        is_self_contained = all(fact.level for group in facts for fact in group)
        for caveat in reversed(self._context.caveats):
            # A passing remark in the running text does not restrict a theorem's own variables.
            is_remote = caveat.is_unread and not caveat.level and not caveat.is_standing
            if caveat.letters & letters or not (
                caveat.letters or (is_remote and is_self_contained)
            ):
                yield caveat.value

    def _find_structural_caveats(self, problem: Problem) -> Iterator[str]:
        random = [x for x in problem.domain.variables.values() if x.head == "random"]
        is_several = len(random) > 1 or any(len(x.arguments) > 1 for x in random)
        if is_several and not any(self._context.find_fact(x.name, "independent") for x in random):
            yield "its random variables are not said to be independent"
        if self._has_implied_constant and len(self._statement.variables) > 1:
            yield "its implied constant may depend on the variables"
        if problem.approach and len(self._statement.variables) > 1:
            yield "its variables may depend on the one that moves"
        if self._statement.head == "==" and re.search(r"\d\.\d", self._text):
            yield "its decimals may be rounded"
        if is_constraint(self._statement, problem.domain.conditions):
            yield "it is a condition or an equation being solved"
