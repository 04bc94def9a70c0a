"""A NumPy evaluator of trees with matrices, independent of the checker."""

import math
import operator

import numpy as np

ORDERS = {"": 2, "oo": np.inf, "fro": "fro", "nuclear": "nuc"}
OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": np.dot,
    "/": operator.truediv,
    "^": lambda a, k: np.linalg.matrix_power(a, int(k)) if np.ndim(a) else a**k,
    "negate": operator.neg,
    "eye": lambda n: np.eye(int(n)),
    "inv": np.linalg.inv,
    "det": np.linalg.det,
    "eigenvalues": np.linalg.eigvalsh,
    "lambda_min": lambda a: np.linalg.eigvalsh(a)[0],
    "lambda_max": lambda a: np.linalg.eigvalsh(a)[-1],
    "index": lambda a, *indices: a[tuple(int(i) - 1 for i in indices)],
}


def evaluate_tree(node, point):
    if node.head in ("number", "variable"):
        return point[node.name] if node.head == "variable" else float(node.name)
    if node.head in ("sum", "product"):
        body, index, *endpoints = node.arguments
        low, high = (int(evaluate_tree(x, point)) for x in endpoints)
        terms = [evaluate_tree(body, {**point, index.name: k}) for k in range(low, high + 1)]
        return sum(terms) if node.head == "sum" else math.prod(terms)
    arguments = [evaluate_tree(argument, point) for argument in node.arguments]
    if node.head == "norm":
        return np.linalg.norm(*[*arguments, ORDERS[node.name]][:2])
    return (OPERATIONS.get(node.head) or getattr(np, node.head))(*arguments)


def is_satisfied(relation, point):
    """Whether it is defined and true, up to rounding errors."""
    if relation.head in ("and", "integer"):
        return relation.head == "integer" or all(is_satisfied(x, point) for x in relation.arguments)
    left, right = (evaluate_tree(side, point) for side in relation.arguments)
    tolerance = 1e-8 * (np.max(np.abs(left)) + np.max(np.abs(right))) + 1e-12
    if relation.head in ("==", "!="):
        return (np.max(np.abs(left - right)) <= tolerance) == (relation.head == "==")
    difference = np.atleast_2d(left - right if ">" in relation.head else right - left)
    is_symmetric = all(np.allclose(side, np.transpose(side)) for side in (left, right))
    margin = np.linalg.eigvalsh(difference)[0]
    return is_symmetric and margin > (-tolerance if "=" in relation.head else 0)
