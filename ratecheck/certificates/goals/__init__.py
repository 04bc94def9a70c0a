"""Goals about trees, and the rules that reduce them."""

lazy from ratecheck.certificates.goals._array_elimination import ArrayEliminator
lazy from ratecheck.certificates.goals._asymptotic import Case
lazy from ratecheck.certificates.goals._block_arrays import BlockArray
lazy from ratecheck.certificates.goals._endpoints import OpenRange
lazy from ratecheck.certificates.goals._entries import MAX_EXPANDED_DIMENSION
lazy from ratecheck.certificates.goals._germs import Enclosure, UndefinedOnPathError
lazy from ratecheck.certificates.goals._goal import Claim, Goal
lazy from ratecheck.certificates.goals._logic import instantiate_constants, replace_subtree
lazy from ratecheck.certificates.goals._matrix import (
    Overlap,
    create_algebra,
    has_same_normal_form,
    map_eigenvalue,
    resolve_overlap,
)
lazy from ratecheck.certificates.goals._motions import (
    analyze_motions,
    iterate_outside_limits,
    list_orders,
)
lazy from ratecheck.certificates.goals._orders import OrderConstraint
lazy from ratecheck.certificates.goals._relations import Method, Observation, RelationChecker
lazy from ratecheck.certificates.goals._scalar import (
    build_tree_goal,
    get_scalar_leaves,
    is_scalar_condition,
    translate_condition,
    translate_hypotheses,
)
lazy from ratecheck.certificates.goals._words import (
    Letter,
    MatrixAlgebra,
    Polynomial,
    Word,
    transpose_word,
)

__all__ = [
    "MAX_EXPANDED_DIMENSION",
    "ArrayEliminator",
    "BlockArray",
    "Case",
    "Claim",
    "Enclosure",
    "Goal",
    "Letter",
    "MatrixAlgebra",
    "Method",
    "Observation",
    "OpenRange",
    "OrderConstraint",
    "Overlap",
    "Polynomial",
    "RelationChecker",
    "UndefinedOnPathError",
    "Word",
    "analyze_motions",
    "build_tree_goal",
    "create_algebra",
    "get_scalar_leaves",
    "has_same_normal_form",
    "instantiate_constants",
    "is_scalar_condition",
    "iterate_outside_limits",
    "list_orders",
    "map_eigenvalue",
    "replace_subtree",
    "resolve_overlap",
    "translate_condition",
    "translate_hypotheses",
    "transpose_word",
]
