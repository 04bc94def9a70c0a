"""The reasons for an outcome, as text. Nothing here is trusted."""

import itertools
from collections import defaultdict
from contextlib import suppress

from ratecheck.certificates.goals import Observation, OrderConstraint, RelationChecker
from ratecheck.certificates.series import Series
from ratecheck.certificates.terms import NotApplicableError, Term, build_expression, format_term
from ratecheck.expressions import ORDERS, Expression, format_text
from ratecheck.prove.asymptotics._cases import Leaf
from ratecheck.prove.asymptotics._series_text import SeriesPrinter

NO_LIMIT = "does not exist"
_MAX_LINES = 8
_DISPLAY_LENGTHS = (2, 4, 8)


def format_limit(value: Term | float) -> str:
    """A limit as text that can be parsed."""
    if not isinstance(value, Term):
        return "oo" if value > 0 else "-oo"
    text = format_term(value, max_length=10_000)
    return str(build_expression(value)) if "root(" in text or "power(" in text else text


class Explanation:
    """The reason for a decided leaf, the limit that it is about, and the series behind it."""

    def __init__(self, leaf: Leaf) -> None:
        self._leaf, self._checker = leaf, leaf.checker
        # Series that decide the question may be too short to show their first summand.
        for length in _DISPLAY_LENGTHS:
            method = leaf.checker.method
            if length > method.length and self._has_truncated_series():
                self._rerun_checker(
                    leaf.signs.case.make_checker(
                        leaf.signs.scope.normalizer, method._replace(length=length)
                    )
                )
        self.limit: str | None = None
        self.reason = self._explain_verdict()

    def _rerun_checker(self, checker: RelationChecker) -> None:
        with suppress(NotApplicableError):
            checker.decide(self._leaf.relation)
            self._checker = checker

    def _has_truncated_series(self) -> bool:
        for observation in self._checker.observations:
            _, term = self._get_subject(observation)
            series = self._expand_term(observation, term)
            if term and (not series or (series.remainder and not series.summands)):
                return True
        return False

    def _format_tree(self, tree: Expression) -> str:
        text = format_text(tree, self._checker.problem.aliases)
        return text if len(text) <= 70 else text[:67] + "..."

    def _get_subject(self, observation: Observation) -> tuple[str, Term | None]:
        """The quantity whose series decided the question."""
        tree = observation.tree
        if tree.sort != "proposition":
            return self._format_tree(tree), observation.germs.evaluate(tree)
        left, right, detail = tree.arguments[0], tree.arguments[-1], observation.value[1]
        if not isinstance(detail, OrderConstraint):
            return self._format_tree(left / right if tree.head == "~" else left - right), detail
        if right.head in ORDERS:
            return self._format_tree(left), detail.value
        is_plain = detail.value.variables <= tree.variables and self._checker.method.modulus == 1
        text = format_term(detail.value, max_length=70)
        return text if is_plain else f"the value of {detail.symbol}", detail.value

    def _expand_term(self, observation: Observation, term: Term | None) -> Series | None:
        with suppress(NotApplicableError):
            return observation.germs.expansion.expand(term) if term else None
        return None

    def _describe_term(self, observation: Observation, term: Term | None, count: int = 1) -> str:
        if (series := self._expand_term(observation, term)) is None:
            return format_term(term) if term else "0"
        printer = SeriesPrinter(observation, self._checker.method.modulus)
        return printer.format_series(series, count)

    def _format_path(self, observation: Observation) -> str:
        path, modulus = observation.germs.expansion.path, self._checker.method.modulus
        if path.is_integer and modulus > 1:
            return f"for {path.name} = {observation.residue} mod {modulus}"
        if path.subsequence:
            return "along a sequence"
        side = "" if path.point is None else "+" if path.side < 0 else "-"
        return f"as {path.name} -> {observation.motion.approach.point}{side}"

    def _explain_verdict(self) -> str:
        observations, relation = self._checker.observations, self._leaf.relation
        if not self._checker.has_limit:
            self.limit = NO_LIMIT
            paths = [self._format_path(x) for x in observations]
            if paths[0] == paths[1]:
                paths = ["along one sequence", "along another"]
            values = (format_limit(x.value) for x in observations)
            return "there is no limit: it is {} {}, and {} {}".format(
                *itertools.chain(*zip(values, paths, strict=True))
            )
        if related := [x for x in observations if x.tree is relation]:
            return self._explain_paths(related)
        limits = {x.tree: format_limit(x.value) for x in reversed(observations)}
        if len(limits) == 1:
            [self.limit] = limits.values()
            return f"the limit is {self.limit}"
        if limits:
            return f"the limits are {' and '.join(reversed(limits.values()))}"
        germs = self._checker.make_germs()
        sides = (format_limit(germs.evaluate(side)) for side in relation.arguments)
        return f"the sides are {' and '.join(sides)}"

    def _explain_paths(self, observations: list[Observation]) -> str:
        answers = [(self._format_path(x), self._explain_path(x)) for x in observations]
        if len({reason for _, reason in answers}) == 1 and not self._checker.method.subsequences:
            return answers[0][1]
        if not self._leaf.holds:
            return ", ".join(
                next(a for a, x in zip(answers, observations, strict=True) if not x.value[0])
            )
        return "; ".join([*map(", ".join, answers[:2]), *["and so on"] * (len(answers) > 2)])

    def _explain_path(self, observation: Observation) -> str:
        relation, (holds, detail) = observation.tree, observation.value
        if not isinstance(detail, OrderConstraint):
            if relation.head != "~":
                return f"the left side less the right is {self._describe_term(observation, detail)}"
            ratio = f"the ratio of the sides is {self._describe_term(observation, detail)}"
            return ratio if detail else "the right side is 0"
        if relation.head == "==" and relation.arguments[1].head in ORDERS:
            scale = detail.symbol.arguments[0]
            ratio = self._describe_term(
                observation, detail.value / observation.germs.evaluate(scale)
            )
            text = self._format_tree(scale)
            return (
                f"the ratio {'of the sides' if text.endswith('...') else f'to {text}'} is {ratio}"
            )
        verb = {0: "equal", 1: "be at least", -1: "be at most"}[detail.direction]
        value = self._describe_term(observation, detail.value)
        return f"{self._format_tree(detail.symbol)} {'can' if holds else 'cannot'} {verb} {value}"

    def list_notes(self) -> list[str]:
        """The sides that were left out."""
        omissions = self._checker.omissions
        return [f"one side is left out: {self._format_path(x)}, {x.value}" for x in omissions]

    def list_series(self) -> list[str]:
        """One line for each distinct series, with its path unless it is valid on all."""
        paths, observations = defaultdict(list), self._checker.observations
        for observation in observations:
            label, term = self._get_subject(observation)
            if term and (described := self._describe_term(observation, term, 3)) != label:
                paths[observation.tree, f"{label} = {described}"].append(observation)
        lines = []
        for (tree, line), valid in paths.items():
            is_partial = len(valid) < sum(x.tree is tree for x in observations)
            is_partial |= bool(self._checker.method.subsequences)
            lines.append(f"{self._format_path(valid[0])}: " * is_partial + line)
        return lines[:_MAX_LINES]
