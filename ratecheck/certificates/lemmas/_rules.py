"""The table of rules for lemmas, and the check of one lemma."""

from collections.abc import Callable

from ratecheck.certificates._steps import Lemma
from ratecheck.certificates.lemmas import _algebra, _calculus, _classical, _enclosure
from ratecheck.certificates.lemmas._scope import Oracle, Scope

LEMMA_RULES: dict[str, Callable[..., None]] = {
    "lookup": _algebra.look_up,
    "combine": _algebra.combine_products,
    "compare": _algebra.compare_images,
    "weaken": _algebra.weaken_context,
    "split": _algebra.split_sign,
    "split_integer": _algebra.split_integer,
    "rewrite": _algebra.rewrite_atoms,
    "instantiate": _algebra.instantiate_lemma,
    "roots": _algebra.isolate_roots,
    "monotone": _calculus.integrate_sign,
    "constant": _calculus.extend_constant,
    "closure": _calculus.extend_to_closure,
    "unimodal": _calculus.bound_unimodal,
    "descend": _calculus.descend_to_limit,
    "ascend": _calculus.ascend_from_start,
    "theorem": _classical.cite_theorem,
    "stirling": _classical.cite_stirling,
    "enclose": _enclosure.enclose_term,
}


def check_lemma(lemma: Lemma, oracle: Oracle | None = None) -> None:
    """Raise NotApplicableError unless the lemma follows from its premises by its rule."""
    scope = Scope(lemma.fact.term.field, lemma.context, lemma.premises, oracle)
    scope.assume_defined(lemma.fact.term)
    LEMMA_RULES[lemma.rule](scope, lemma.fact, **lemma.arguments)
    scope.require(lemma.fact)
