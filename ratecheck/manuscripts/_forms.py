"""Forms of a parsed relation that show it to be no claim about concrete quantities."""

import re
from collections.abc import Sequence

from ratecheck.errors import InputError
from ratecheck.expressions import BINDERS, PROBABILITY_OPERATORS, Expression
from ratecheck.parsing import UndeclaredVariableError, UnknownFunctionError

_ARBITRARY_DISTRIBUTION = "it is about an arbitrary distribution"
_ARBITRARY_FUNCTION = "it is about an arbitrary function"


class UncheckableError(InputError):
    """A step cannot be passed to `check`. The message is a general reason, then ": details"."""


def explain_parse_error(error: InputError) -> UncheckableError:
    """The reason for skipping a step that the parser has refused."""
    message = re.split(r", at column|\n", str(error))[0]
    if isinstance(error, UnknownFunctionError):
        return UncheckableError(f"{_ARBITRARY_FUNCTION}: {error.name}")
    if isinstance(error, UndeclaredVariableError):
        return UncheckableError(f"a vector or a matrix has no stated shape: {error.name}")
    if function := re.search(r"--let '(\w+)\(", message):
        return UncheckableError(f"{_ARBITRARY_FUNCTION}: {function[1]}")
    if "which variable moves" in message:
        return UncheckableError("it is asymptotic, and the text does not say what tends where")
    if "needs a random variable" in message:
        return UncheckableError(_ARBITRARY_DISTRIBUTION)
    if "does not apply to a scalar" in message:
        return UncheckableError(f"a vector or a matrix has no stated shape: {message}")
    return UncheckableError(f"its notation was not read: {message}")


def require_concrete(relation: Expression) -> None:
    """Refuse a relation that was parsed with a function or a sequence taken for a number."""
    if relation.random_variables:
        raise UncheckableError("it compares random variables outside E[...] and P[...]")
    for node in relation.walk():
        if node.head in PROBABILITY_OPERATORS and not any(
            argument.random_variables for argument in node.arguments
        ):
            raise UncheckableError(_ARBITRARY_DISTRIBUTION)
        if node.head in BINDERS:
            body, bound = node.arguments[:2]
            if any(re.search(rf"_{bound.name}(_|$)", name) for name in node.variables):
                raise UncheckableError("it is about an arbitrary sequence")
            if node.head in ("diff", "limit") and bound.name not in body.variables:
                raise UncheckableError(_ARBITRARY_FUNCTION)


def is_constraint(relation: Expression, conditions: Sequence[Expression]) -> bool:
    """Whether it has the form of a condition: `n >= f(delta)`, `exp(t) = 1 + u` or `f(t) = 0`."""
    if len(relation.arguments) != 2 or not relation.variables or relation.is_asymptotic:
        return False
    left, right = relation.arguments
    scopes = (BINDERS - {"diff"}) | PROBABILITY_OPERATORS
    if left.variables & right.variables or any(node.head in scopes for node in relation.walk()):
        return False
    if any(x.variables & left.variables and x.variables & right.variables for x in conditions):
        return False
    is_isolated = any(side.head == "variable" and not side.shape for side in (left, right))
    return is_isolated or bool(left.variables and right.variables) or relation.head == "=="


def find_index_names(nodes: list[Expression]) -> set[str]:
    """The variables that must be integers where they stand."""
    indices: list[Expression] = []
    for node in (part for root in nodes for part in root.walk()):
        indices += node.shape
        if node.head in ("sum", "product"):
            indices += node.arguments[2:]
        elif node.head in ("Binomial", "factorial", "Wishart"):
            indices.append(node.arguments[0])
        elif node.head == "binomial":
            indices.append(node.arguments[1])
    return {x.name for x in indices if x.head == "variable" and not x.arguments}
