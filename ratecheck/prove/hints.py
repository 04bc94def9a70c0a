"""The hints of a `Derivation`. Each adds a fact to the proof, once that fact is proved."""

from dataclasses import replace

from ratecheck.claims import Proposition
from ratecheck.prove._derivation import Action, Derivation, Hint, HintScope, prove_by_search
from ratecheck.prove._setting import Setting
lazy from ratecheck import certificates, expressions
lazy from ratecheck.certificates import goals, terms
lazy from ratecheck.prove import tactics

__all__ = [
    "Hint",
    "cite_theorem",
    "compare_sums",
    "rewrite_term",
    "show_statement",
    "state_lemma",
    "use_lemma",
]


def show_statement(statement: str, *hints: Hint) -> Action:
    """Prove a statement from the hypotheses and these hints, without the other facts so far."""
    return lambda scope, script: scope.add_statement(script, statement, *hints)


def use_lemma(lemma: Proposition, /, **values: str) -> Action:
    """Assume an instance of a proposition with one statement, after proving its hypotheses."""

    def apply_hint(scope: HintScope, script: tactics.Script) -> None:
        certificate = (lemma if isinstance(lemma, Derivation) else lemma.check()).certificate
        if not certificate:
            raise terms.NotApplicableError(f"the lemma {lemma.latex:.200} is not proved")
        arguments = {"certificate": dict(certificate), "values": scope.parse_values(values)}
        script.apply("certificate", prove_by_search, **arguments)

    return apply_hint


def cite_theorem(theorem: str, /, *termwise: Hint, **values: str) -> Action:
    """Assume an instance of a theorem of the checker's table, after proving its conditions.

    The values of f and g are formulas in k, and `termwise` guides the condition on each k.
    """

    def apply_hint(scope: HintScope, script: tactics.Script) -> None:
        def prove_condition(prover: tactics.Search, goal: goals.Goal) -> certificates.Step:
            if not (termwise and (names := goal.variables - script.goal.variables)):
                return prove_by_search(prover, goal)
            [index] = map(expressions.variable, names)
            return replace(scope, indices={"k": index}).prove_goal(termwise, prover, goal)

        trees = scope.parse_values(values)
        arguments = {name: (["k"], x) if name in ("f", "g") else x for name, x in trees.items()}
        script.cite(theorem, prove_condition, **arguments)

    return apply_hint


def rewrite_term(old: str, new: str, *hints: Hint) -> Action:
    """Prove old == new, and replace `old` by `new` in the conclusion."""

    def apply_hint(scope: HintScope, script: tactics.Script) -> None:
        scope.add_statement(script, f"{old} == {new}", *hints)
        script.apply("rewrite", **scope.parse_values({"old": old, "new": new}))

    return apply_hint


def compare_sums(lesser: str, greater: str, last: str, *termwise: Hint) -> Action:
    """The sum of `lesser` over k from 0 to `last` is at most that of `greater`, term by term."""
    low, high = (f"sum({term}, k, 0, {last})" for term in (lesser, greater))
    difference = f"1*({greater}) + (-1)*({lesser})"
    is_nonnegative = (
        show_statement(f"{lesser} <= {greater}", *termwise),
        use_lemma(_DIFFERENCE, a=lesser, b=greater),
    )
    return show_statement(
        f"{low} <= {high}",
        cite_theorem("sum linearity", a="0", b=last, c="1", d="-1", f=greater, g=lesser),
        cite_theorem("sum sign >=", *is_nonnegative, a="0", b=last, f=difference),
        use_lemma(_ORDER, a=low, b=high, z=f"sum({difference}, k, 0, {last})"),
    )


def state_lemma(domain: str, statement: str, *hints: Hint, **define: str) -> Derivation:
    """A general statement for `use_lemma`, in variables of its own."""
    return Derivation(Setting(domain, define), statement, *hints)


_DIFFERENCE = state_lemma("b in reals, a <= b", "1*b + (-1)*a >= 0")
_ORDER = state_lemma("a, b in reals, z >= 0, z == 1*b + (-1)*a", "a <= b")
