"""The table of rules for goals. A rule is loaded when a certificate first names it."""

import functools
import importlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ratecheck.certificates.terms import Field, NotApplicableError

# The first parameter's annotation is the kind of goal that a rule accepts.
GOAL_RULES = {
    "introduce": "goals._logic:introduce_goal",
    "constants": "goals._logic:choose_constants",
    "assumption": "goals._logic:use_assumption",
    "conjunction": "goals._logic:split_conjunction",
    "have": "goals._logic:assert_propositions",
    "cases": "goals._logic:split_cases",
    "define": "goals._logic:define_nodes",
    "rewrite": "goals._logic:rewrite_conclusion",
    "induction": "goals._logic:apply_induction",
    "forget": "goals._logic:forget_hypotheses",
    "linearity": "goals._probability:expand_mean",
    "independence": "goals._probability:factor_mean",
    "conditioning": "goals._probability:condition_mean",
    "operand": "goals._probability:rewrite_operand",
    "distribution": "goals._probability:change_variable",
    "theorem": "goals._instantiation:cite_theorem",
    "generalize": "goals._instantiation:generalize_goal",
    "certificate": "_checker:cite_certificate",
    "algebra": "goals._scalar:apply_lemma",
    "enclose": "goals._scalar:enclose_conclusion",
    "evaluate": "goals._scalar:evaluate_conclusion",
    "derivative": "goals._smoothness:evaluate_derivative",
    "antiderivative": "goals._endpoints:apply_antiderivative",
    "convergence": "goals._endpoints:show_convergence",
    "substitution": "goals._endpoints:change_variable",
    "approach": "goals._endpoints:approach_extremum",
    "asymptotic": "goals._asymptotic:introduce_parameters",
    "parameters": "goals._asymptotic:choose_parameters",
    "signs": "goals._asymptotic:split_signs",
    "eliminate": "goals._asymptotic:eliminate_parameter",
    "empty": "goals._asymptotic:exclude_case",
    "sandwich": "goals._asymptotic:enclose_subtree",
    "series": "goals._asymptotic:expand_series",
    "normal form": "goals._matrix:compare_normal_forms",
    "extremal vector": "goals._matrix:choose_extremal_vector",
    "basis vectors": "goals._entries:choose_basis_vectors",
    "entries": "goals._entries:expand_entries",
    "entrywise": "goals._entries:compare_entries",
    "spectrum": "goals._matrix:apply_spectral_theorem",
    "witness": "goals._refutation:cite_witness",
    "path": "goals._divergence:follow_path",
}


@functools.cache
def load_rule(name: str) -> Callable[..., Sequence[Any]]:
    """The function that implements a rule."""
    module, _, function = GOAL_RULES[name].partition(":")
    namespace = vars(importlib.import_module(f"ratecheck.certificates.{module}"))
    rule: Callable[..., Sequence[Any]] = namespace[function]
    return rule


@functools.cache
def get_parameter_types(rule: Callable[..., Any]) -> dict[str, Any]:
    """The annotation of each parameter of a rule."""
    return {k: v for k, v in inspect.get_annotations(rule).items() if k != "return"}


def apply_rule(name: str, goal: Any, arguments: Mapping[str, Any], field: Field) -> Sequence[Any]:
    """The subgoals that imply the goal by this rule. May raise NotApplicableError."""
    rule = load_rule(name)
    types = get_parameter_types(rule)
    if not isinstance(goal, next(iter(types.values()))):
        raise NotApplicableError(f"the rule {name} does not apply to this kind of goal")
    field.budget.spend(5)
    return rule(goal, **arguments, **({"field": field} if "field" in types else {}))
