"""Seeded random trees over one domain, with every kind of node."""

from ratecheck.expressions import FUNCTIONS, INFINITY, Expression, call, number, variable
from ratecheck.parsing import parse_domain

DOMAIN = parse_domain(
    "n in 1..oo, x, y, d, T, alpha, x_1, v_n, theta_hat_2, rate, gamma, E, P in reals, "
    "u, v in reals^n, A, B in matrices(n, n), X ~ Normal(x, 1), Y[1..n] ~ Poisson(2)"
)
NAMES = DOMAIN.variables
SCALARS = [node for node in NAMES.values() if not node.arguments]
SCALARS += [Expression("number", (), text) for text in ("1", "2", "3", "0.5", "1e-3", "12")]
SCALARS += [Expression("constant", (), name) for name in ("pi", "e", "EulerGamma")]
UNARY = [name for name, function in FUNCTIONS.items() if 1 in function.arities]


def draw_scalar(rng, depth, leaves=SCALARS):
    if depth <= 0:
        return rng.choice(leaves)

    def draw(extra=()):
        return draw_scalar(rng, depth - rng.randint(1, 2), [*leaves, *extra * 5])

    bound, random = variable(rng.choice("kst")), (NAMES["X"], call("index", NAMES["Y"], 1))
    vector, matrix = draw_vector(rng, depth - 2), draw_matrix(rng, depth - 2)
    choices = [
        *[lambda: call(rng.choice("+-*/"), draw(), draw())] * 6,
        lambda: -draw(),
        lambda: draw() ** (rng.choice(leaves[:4]) * draw()),
        lambda: (leaves[1] + draw()) ** rng.choice([2, -1, leaves[1]]),
        lambda: rng.choice(leaves) ** rng.choice(leaves[:5]),
        *[lambda: call(rng.choice(UNARY), leaves[1] * draw())] * 2,
        lambda: call(rng.choice(["min", "max", "binomial", "xlogy"]), leaves[1] + draw(), draw()),
        lambda: call(
            rng.choice(["sum", "product", "integral", "sup", "inf"]),
            draw((bound,)), bound, draw(), rng.choice([INFINITY, draw()]),
        ),
        lambda: Expression("limit", (draw((bound,)), bound, draw()), rng.choice(["", "+", "-"])),
        lambda: call("diff", draw(), NAMES["y"], rng.choice([1, 2]), rng.choice([NAMES["y"], 0])),
        lambda: call(rng.choice(["E", "Var"]), random[0] * draw(random)),
        lambda: call("Cov", *random),
        lambda: call("P", call(rng.choice(["and", "or"]), random[0] < draw(), draw() <= random[1])),
        lambda: call("KL", call("Bernoulli", leaves[1]), call("Normal", leaves[2], 1)),
        lambda: call("index", vector, draw() + leaves[0]),
        lambda: call("index", matrix, 1, leaves[0]),
        lambda: call("dot", vector, draw_vector(rng, depth - 2)),
        lambda: call(rng.choice(["norm", "mean", "min"]), vector),
        lambda: call("norm", vector, rng.choice([1, 2, leaves[1]])),
        lambda: Expression("norm", (matrix,), rng.choice(["", "fro", "nuclear"])),
        lambda: call(rng.choice(["trace", "det", "lambda_max"]), matrix),
    ]  # fmt: skip
    return rng.choice(choices)()


def draw_vector(rng, depth):
    if depth <= 0:
        return NAMES[rng.choice("uv")]
    vector, matrix = draw_vector(rng, depth - 1), draw_matrix(rng, depth - 1)
    return rng.choice([vector - NAMES["u"], matrix * vector, 2 * vector, vector / NAMES["x"]])


def draw_matrix(rng, depth):
    if depth <= 0:
        return rng.choice([NAMES["A"], NAMES["B"], call("eye", NAMES["n"])])
    matrix = draw_matrix(rng, depth - 1)
    return rng.choice([
        matrix * NAMES["A"], NAMES["B"] - matrix, call("inv", matrix), call("transpose", matrix),
        matrix ** rng.choice([number(2), number(-1), NAMES["T"]]),
        call("outer", NAMES["u"], NAMES["v"]),
    ])  # fmt: skip


def draw_statement(rng, depth=3):
    left, middle, right = (draw_scalar(rng, depth) for _ in range(3))
    order = Expression(rng.choice(["O", "o", "Theta"]), (right,), "0")
    return rng.choice([
        call(rng.choice(["==", "!=", "<", ">=", "~", "->"]), left, right),
        call("and", left <= middle, middle < right),
        call("or", call("and", left > 0, right > 1), call("integer", middle)),
        call("==", left, middle + order),
        draw_matrix(rng, 2) <= draw_matrix(rng, 1),
    ])  # fmt: skip
