"""Each rule for goals alone: the subgoals that it leaves, and the steps that it rejects."""

from collections import Counter

import pytest

from ratecheck.certificates import (
    GOAL_RULES,
    PRECISION,
    InvalidCertificateError,
    Lemma,
    Step,
    apply_rule,
    encode_proof,
)
from ratecheck.certificates.goals import Case, Claim, Goal, translate_condition
from ratecheck.certificates.terms import Field, NotApplicableError
from ratecheck.errors import InputError
from ratecheck.evaluation import use_precision
from ratecheck.parsing import parse_domain, parse_expression, parse_problem, parse_statement
from ratecheck.runtime.budget import Budget

FIELD = Field(Budget())
NAMES = parse_domain(
    "u in reals, A, B in symmetric(m), v in reals^m, m in integers [1, oo), M in matrices(2, 2), "
    "p, q in reals^2, X ~ Normal(0, 1), Y ~ Normal(0, 1), Z ~ Normal(0, 1)"
)


def parse_tree(text):
    return parse_expression(text, NAMES, is_open=True)


def parse_relation(text):
    return parse_statement(text, NAMES, is_open=True)


def parse_goal(sequent):
    hypotheses, _, conclusion = sequent.rpartition("|-")
    parts = [parse_relation(part) for part in hypotheses.split(";") if part.strip()]
    return Goal((), parse_relation(conclusion)).assume(*parts)


def parse_claim(statement, domain=(), verdict="proved", **options):
    return Claim(parse_problem(statement, domain, **options), verdict)


def make_lemma(fact, *context):
    facts = [translate_condition(parse_relation(text), FIELD) for text in (fact, *context)]
    return Lemma(tuple(facts[1:]), facts[0], "lookup")


def run_rule(rule, subject, arguments):
    with use_precision(PRECISION):
        return apply_rule(
            rule, parse_goal(subject) if isinstance(subject, str) else subject, arguments, FIELD
        )


def describe_subgoal(subgoal):
    if isinstance(subgoal, Case):
        values = (f"{name} = {term.rational}" for name, term in subgoal.values)
        assumptions = "; ".join([*map(str, subgoal.facts), *values])
        return f"{assumptions} |- {'not ' * (not subgoal.expected)}{subgoal.relation}".strip()
    if isinstance(subgoal, Claim):
        return str(subgoal.problem.statement)
    return f"{'; '.join(map(str, subgoal.hypotheses))} |- {subgoal.conclusion}".strip()


def make_definition(text, index=0):
    return {"nodes": [(parse_tree(text), index)]}


def make_rewrite(old, new):
    return {"old": parse_tree(old), "new": parse_tree(new)}


def make_generalization(conclusion, *hypotheses, **values):
    trees = {name: parse_tree(text) for name, text in values.items()}
    return {
        "hypotheses": list(map(parse_relation, hypotheses)),
        "conclusion": parse_relation(conclusion),
        "values": trees,
    }


def make_citation(name, **values):
    return {
        "name": name,
        "values": {key: parse_tree(text) for key, text in values.items()},
        "functions": {},
    }


def make_arguments(**arguments):
    """Each text is parsed as a tree."""
    return {key: parse_tree(x) if isinstance(x, str) else x for key, x in arguments.items()}


def make_embedded_proof(statement, domain, verdict="proved"):
    step = Step("introduce", {}, (Step("assumption"),))
    step = step if verdict == "proved" else Step("witness", {"witness": {"u": "1"}})
    certificate = encode_proof(parse_problem(statement, domain), step, verdict)
    return {"certificate": certificate, "values": {"u": parse_tree("x")}}


def make_case(statement, domain=()):
    return run_rule("asymptotic", parse_claim(statement, domain), {})[0]


def parse_term(text):
    return make_lemma(f"{text} > 0").fact.term


def make_linearity(node, *terms):
    pairs = [tuple(map(parse_tree, term)) for term in terms]
    return make_arguments(node=node, constant="0", terms=pairs)


def make_conditioning(node, given, value):
    return make_arguments(node=node, given=given, value=value, support=[]) | {"name": "s"}


def make_antiderivative(node, antiderivative, lengths=(0, 0)):
    return make_arguments(
        node=node, antiderivative=antiderivative, sign=1, lengths=lengths, lemmas=[]
    )


def make_convergence(node, lengths):
    exponents = parse_tree("0"), parse_tree("2")
    return make_arguments(node=node, exponents=exponents, lengths=lengths, lemmas=[])


def make_substitution(target, mapping):
    arguments = make_arguments(node="integral(2, t, 0, 1)", target=target, mapping=mapping)
    return arguments | {"sign": 1, "lengths": (0, 0), "lemmas": []}


def make_approach(node):
    return make_arguments(node=node, side=1, length=2, lemmas=[])


def make_parameters(value):
    return {"values": {"a": parse_tree(value)}, "index": 0}


def make_elimination(name, value):
    return {"name": name, "value": parse_term(value), "lemmas": []}


def make_sandwich(high, *conditions):
    relations = list(map(parse_relation, conditions))
    return make_arguments(node="sum(1/k, k, 1, n)", low="0", high=high, conditions=relations)


def make_path(value):
    values = {"x": parse_tree(value)}
    return {"name": "s", "values": values, "arrays": {}, "index": 0, "conditions": []}


SERIES = {"lemmas": [], "length": 3}
NORMAL_FORM = {"premises": [], "overlaps": [], "source": None}
POSITIVE_PARAMETER = {"fact": make_lemma("a > 0").fact, "lemmas": []}
HARMONIC_CASE = make_case("sum(1/k, k, 1, n) == O(n)")
REFUTED_LIMIT = parse_claim("a*n -> oo", "a >= 0", "refuted")
REFUTED_BOUND = parse_claim("x <= C", "x > 0", "refuted", exists="C > 0")

VALID_STEPS = [
    ("introduce", parse_claim("x > 0", "x in (1, 2]"), {}, ["x > 1; x <= 2 |- x > 0"]),
    (
        "constants",
        parse_claim("1 <= C", exists="C > 0"),
        {"values": {"C": parse_tree("2")}},
        ["|- 2 > 0", "|- 2 == 2", "1 <= 2"],
    ),
    ("assumption", "x > 0 |- x > 0", {}, []),
    ("conjunction", "|- a < b < c", {}, ["|- a < b", "|- b < c"]),
    (
        "have",
        "|- a < c",
        {"propositions": [parse_relation("a < b")]},
        ["|- a < b", "a < b |- a < c"],
    ),
    (
        "cases",
        "|- y > 0",
        {"condition": parse_relation("x > 0")},
        ["x > 0 |- y > 0", "x <= 0 |- y > 0"],
    ),
    ("define", "|- y > 0", make_definition("log(x)"), ["|- x > 0", "|- y > 0"]),
    (
        "rewrite",
        "a == b |- sum(a, a, a, 9) > a",
        make_rewrite("a", "b"),
        ["a == b |- sum(a, a, b, 9) > b"],
    ),
    ("rewrite", "X == 1 |- E[X] == X", make_rewrite("X", "1"), ["X == 1 |- E[X] == 1"]),
    (
        "induction",
        "n < 9 |- n > y",
        {"name": "n", "start": parse_tree("0")},
        [
            "n < 9; n < 0 + 1 |- n > y",
            "n < 9; n >= 0 + 1 |- n - 1 < 9",
            "n < 9; n >= 0 + 1; n - 1 > y |- n > y",
        ],
    ),
    (
        "generalize",
        "x > 0 |- y > 0",
        make_generalization("u > 1", "u > 2", u="x"),
        ["u > 2 |- u > 1", "x > 0 |- x > 2", "x > 0; x > 1 |- y > 0"],
    ),
    (
        "generalize",
        "|- y > 0",
        make_generalization("sum(u, k, 1, 2) > u", u="k"),
        ["|- sum(u, k, 1, 2) > u", "sum(k, k1, 1, 2) > k |- y > 0"],
    ),
    (
        "theorem",
        "|- y > 0",
        make_citation("floor bound", x="1/y"),
        ["|- 1/y == 1/y", "1/y - 1 < floor(1/y); floor(1/y) <= 1/y |- y > 0"],
    ),
    ("algebra", "x > 0 |- 2*x > 0", {"lemma": make_lemma("x > 0", "x > 0")}, []),
    ("enclose", "x > 1 |- exp(x) > 2", {"cuts": [None]}, []),
    (
        "forget",
        "x > 0; y > 0 |- x > -1",
        {"hypotheses": [parse_relation("x > 0")], "defined": []},
        ["x > 0 |- x > -1"],
    ),
    (
        "certificate",
        "|- y > 0",
        make_embedded_proof("u > 1", "u > 1"),
        ["|- x > 1", "x > 1 |- y > 0"],
    ),
    ("evaluate", "|- sum(k, k, 1, 3) == 6", {}, []),
    ("witness", parse_claim("x > 0", "x >= 0", "refuted"), {"witness": {"x": "0"}}, []),
    (
        "linearity",
        "X > 0 |- E[2*X] == 0",
        make_linearity("E[2*X]", ("2", "E[X]")),
        ["|- 2*X == 0 + 2*X", "X > 0 |- 0 + 2*E[X] == 0"],
    ),
    (
        "independence",
        "|- P[X > 0 and Y > 0] < 1",
        make_arguments(node="P[X > 0 and Y > 0]"),
        ["|- P[X > 0]*P[Y > 0] < 1"],
    ),
    (
        "conditioning",
        "|- P[X > Y] < 1",
        make_conditioning("P[X > Y]", "X", "Phi(s)"),
        ["|- X == X", "|- P[s > Y] == Phi(s)", "|- E[Phi(X)] < 1"],
    ),
    (
        "operand",
        "X > 0 |- E[abs(X)] > 0",
        make_arguments(node="E[abs(X)]", old="abs(X)", new="X"),
        ["|- abs(X) == X", "X > 0 |- E[X] > 0"],
    ),
    (
        "distribution",
        "|- E[X*Y] == 0",
        make_arguments(node="E[X*Y]", old="X", new="Z"),
        ["|- P[X <= t] == P[Z <= t]", "|- E[Z*Y] == 0"],
    ),
    (
        "derivative",
        "|- y > 0",
        make_arguments(node="diff(abs(x), x)"),
        ["|- x != 0", "|- x/abs(x) == x/abs(x)", "diff(abs(x), x) == x/abs(x) |- y > 0"],
    ),
    (
        "antiderivative",
        "|- y > 0",
        make_antiderivative("integral(1, t, 0, a)", "t"),
        [
            "|- 0 < a",
            "x > 0; x < a |- diff(x, x) == 1",
            "|- 1*1 >= 0",
            "|- 0 == 0",
            "|- a == a",
            "integral(1, t, 0, a) == a - 0 |- y > 0",
        ],
    ),
    (
        "convergence",
        "|- y > 0",
        make_convergence("integral(exp(-t), t, 0, oo)", (1, 1)),
        [
            "|- 0 == 0",
            "x > 0 |- exp(-x) == exp(-x)",
            "|- 0 < 1",
            "|- 1 == 1",
            "|- 2 > 1",
            "integral(exp(-t), t, 0, oo) == integral(exp(-t), t, 0, oo) |- y > 0",
        ],
    ),
    (
        "substitution",
        "|- y > 0",
        make_substitution("integral(1, s, 0, 2)", "2*t"),
        [
            "|- 0 < 1",
            "|- integral(1, s, 0, 2) == integral(1, s, 0, 2)",
            "x > 0; x < 1 |- diff(2*x, x)*1 > 0",
            "x > 0; x < 1 |- 2 == 1*(diff(2*x, x)*1)",
            "|- 2*0 == 2*0",
            "|- 2*0 == 0",
            "|- 2*1 == 2*1",
            "|- 2*1 == 2",
            "integral(2, t, 0, 1) == integral(1, s, 0, 2) |- y > 0",
        ],
    ),
    (
        "approach",
        "|- y > 0",
        make_approach("inf(1/t, t, 1, oo)"),
        [
            "|- 1 == 1",
            "|- inf(1/t, t, 1, oo) == inf(1/t, t, 1, oo)",
            "|- 0 == 0",
            "inf(1/t, t, 1, oo) <= 0 |- y > 0",
        ],
    ),
    ("asymptotic", parse_claim("a*n -> oo", "a > 0"), {}, ["a > 0 |- a*n -> oo"]),
    ("parameters", REFUTED_LIMIT, make_parameters("0"), ["a = 0 |- not a*n -> oo"]),
    (
        "signs",
        make_case("a/n -> 0", "a != 0"),
        {"term": parse_term("a"), "lemmas": []},
        ["a != 0; a > 0 |- a/n -> 0", "a != 0; -a > 0 |- a/n -> 0"],
    ),
    (
        "eliminate",
        make_case("a*n -> 0", "a in reals, a == 0"),
        make_elimination("a", "0"),
        ["0 == 0; a = 0 |- a*n -> 0"],
    ),
    ("empty", make_case("n -> 0", "a > 0, 2*a < 0"), POSITIVE_PARAMETER, []),
    (
        "sandwich",
        HARMONIC_CASE,
        make_sandwich("n", "n >= 1"),
        ["n >= 1 |- 0 <= sum(1/k, k, 1, n) <= n", "|- sum(1/k, k, 1, n) == O(n)"],
    ),
    ("series", make_case("1/n -> 0"), SERIES, []),
    (
        "path",
        REFUTED_BOUND,
        make_path("s"),
        [
            "C > 0; integer(s); s >= 1 |- s == s",
            "C > 0; integer(s); s >= 1 |- s > 0",
            "C > 0; integer(s); s >= 1 |- s > C",
        ],
    ),
    ("normal form", "|- trace(transpose(M)) == trace(M)", NORMAL_FORM, []),
    (
        "extremal vector",
        "norm(M) > 0 |- y > 0",
        make_arguments(node="norm(M)"),
        ["norm(M) > 0; dot(v, v) == 1; norm(M) == norm(M*v) |- y > 0"],
    ),
    (
        "basis vectors",
        "M[1, 1] > 0 |- y > 0",
        {"entries": [parse_tree("M[1, 1]")]},
        ["M[1, 1] > 0; M[1, 1] == dot(u, M*u); dot(u, u) == 1 |- y > 0"],
    ),
    (
        "entries",
        "|- y > 0",
        make_arguments(node="trace(M)"),
        ["trace(M) == M[1, 1] + M[2, 2] |- y > 0"],
    ),
    ("entrywise", "|- p == q", {}, ["|- p[1] == q[1]", "|- p[2] == q[2]"]),
    (
        "spectrum",
        "transpose(M) == M |- y > 0",
        make_arguments(base="M", node="det(M)"),
        ["transpose(M) == M; det(M) == product(eigenvalues(M)[t], t, 1, 2) |- y > 0"],
    ),
]

INVALID_STEPS = [
    ("introduce", parse_claim("x > 0", "x > 1", "refuted"), {}),
    ("introduce", parse_claim("1/n == O(1)"), {}),
    ("introduce", parse_claim("x < C", "x > 0", exists="C > 0"), {}),
    ("introduce", "|- x > 0", {}),
    (
        "constants",
        parse_claim("x <= C", "x > 0", exists="C > 0"),
        {"values": {"C": parse_tree("x")}},
    ),
    ("constants", parse_claim("1 <= C", exists="C > 0"), {"values": {}}),
    (
        "constants",
        parse_claim("1 <= C", verdict="refuted", exists="C > 0"),
        {"values": {"C": parse_tree("0")}},
    ),
    ("assumption", "x >= 0 |- x > 0", {}),
    ("assumption", "|- 1/x == 1/x", {}),
    ("assumption", "|- x < x", {}),
    ("assumption", "|- 1 > 2", {}),
    ("assumption", "|- A <= A", {}),
    ("assumption", "|- sum(1/k, k, 1, oo) == sum(1/k, k, 1, oo)", {}),
    ("assumption", "sum(1/k, k, 1, 2) > 0 |- 1/k == 1/k", {}),
    ("assumption", "|- E[exp(X^2)] == E[exp(X^2)]", {}),
    ("conjunction", parse_claim("1 < 2 < 3"), {}),
    ("conjunction", parse_claim("1 < 2", verdict="refuted"), {}),
    ("have", "|- a < c", {"propositions": [parse_relation("a == O(n)")]}),
    ("have", "|- a < c", {"propositions": [parse_tree("a")]}),
    ("cases", "|- y > 0", {"condition": parse_relation("1/x > 0")}),
    ("cases", "A == A; B == B |- y > 0", {"condition": parse_relation("A <= B")}),
    ("define", "|- y > 0", make_definition("log(1/x)")),
    ("define", "|- y > 0", make_definition("sum(1/k, k, 1, oo)")),
    ("define", "|- y > 0", make_definition("integral(1/x, x, 0, 1)")),
    ("define", "|- y > 0", make_definition("E[X]")),
    ("rewrite", "a <= b |- a > 0", make_rewrite("a", "b")),
    ("rewrite", "a == c |- a > 0", make_rewrite("a", "b")),
    ("rewrite", "|- a > 0", make_rewrite("a", "b")),
    ("induction", "|- norm(v) > 0", {"name": "m", "start": parse_tree("1")}),
    ("induction", "|- n > 0", {"name": "n", "start": parse_tree("n")}),
    ("induction", "|- n > 0", {"name": "n", "start": parse_tree("1/y")}),
    ("generalize", "|- y > 0", make_generalization("E[X*u] == u*E[X]", u="X")),
    ("generalize", "|- y > 0", make_generalization("X > 0", "X > 1")),
    ("generalize", "|- y > 0", make_generalization("u*w == w*u", u="A", w="B")),
    ("theorem", "|- y > 0", make_citation("floor bound")),
    ("theorem", "|- y > 0", make_citation("floor bound", x="A")),
    ("algebra", "|- x/x == 1", {"lemma": make_lemma("0 == 0")}),
    ("algebra", "x >= 0 |- x > 0", {"lemma": make_lemma("x > 0", "x > 0")}),
    ("algebra", "A == A; B == B |- A*B == B*A", {"lemma": make_lemma("0 == 0")}),
    ("enclose", "x > 0 |- exp(x) > 2", {"cuts": [None]}),
    ("enclose", "|- sqrt(x) >= 0", {"cuts": [None]}),
    ("enclose", "x > 1 |- exp(x) == 2", {"cuts": [None]}),
    ("witness", parse_claim("x > 0", "x >= 0"), {"witness": {"x": "0"}}),
    (
        "witness",
        parse_claim("x < C", "x >= 0", "refuted", exists="C > 0"),
        {"witness": {"x": "0"}},
    ),
    ("witness", parse_claim("x > 0", "x > 0", "refuted"), {"witness": {"x": "0"}}),
    ("witness", parse_claim("1/x > 0", "x >= 0", "refuted"), {"witness": {"x": "0"}}),
    ("forget", "x >= 0 |- x > 0", {"hypotheses": [parse_relation("x > 0")], "defined": []}),
    ("forget", "x >= 0 |- x > 0", {"hypotheses": [], "defined": [parse_tree("log(x)")]}),
    ("certificate", "|- y > 0", make_embedded_proof("u > 1", "u > 0")),
    ("certificate", "|- y > 0", make_embedded_proof("u > 1", "u > 0", "refuted")),
    ("evaluate", "|- sum(k, k, 1, 3) > 6", {}),
    ("evaluate", "x == 1 |- x > 0", {}),
    ("evaluate", "|- 0*sum((-1)^k/k, k, 1, oo) == 0", {}),
    ("linearity", "|- y > 0", make_linearity("E[X*Y]", ("Y", "E[X]"))),
    ("linearity", "|- y > 0", make_linearity("Var[2*X]", ("2", "Var[X]"))),
    ("independence", "|- y > 0", make_arguments(node="E[X*exp(X)]")),
    ("independence", "|- y > 0", make_arguments(node="E[X/Y]")),
    ("conditioning", "s > 0 |- y > 0", make_conditioning("P[X > Y]", "X", "s")),
    ("conditioning", "|- y > 0", make_conditioning("P[X > Y]", "X", "X")),
    ("operand", "a == 0 |- y > 0", make_arguments(node="E[a*X]", old="a", new="0")),
    ("operand", "|- y > 0", make_arguments(node="abs(X)", old="X", new="Y")),
    ("distribution", "|- y > 0", make_arguments(node="E[X*Y]", old="X", new="Y")),
    ("distribution", "|- y > 0", make_arguments(node="P[X^2 > X]", old="X^2", new="Y^2")),
    ("derivative", "|- y > 0", make_arguments(node="diff(floor(x), x)")),
    ("derivative", "|- y > 0", make_arguments(node="diff(exp(x), x, 1/2)")),
    ("antiderivative", "|- y > 0", make_antiderivative("integral(0, t, 0, 2)", "floor(t)")),
    ("antiderivative", "|- y > 0", make_antiderivative("integral(1/t, t, 0, 1)", "log(t)", (2, 0))),
    ("convergence", "|- y > 0", make_convergence("integral(1/t, t, 1, oo)", (0, 2))),
    ("convergence", "|- y > 0", make_convergence("sum(1/t^2, t, 1, oo)", (0, 2))),
    ("substitution", "|- y > 0", make_substitution("sup(1, s, 0, 2)", "2*t")),
    ("substitution", "|- y > 0", make_substitution("integral(1, s, 0, 3)", "2*t + floor(t)")),
    ("approach", "|- y > 0", make_approach("sup(t, t, 1, oo)")),
    ("approach", "|- y > 0", make_approach("sup(cos(t), t, 1, oo)")),
    ("asymptotic", REFUTED_LIMIT, {}),
    ("asymptotic", parse_claim("1/n -> C", exists="C > 0"), {}),
    ("parameters", REFUTED_LIMIT, make_parameters("-1")),
    ("parameters", REFUTED_LIMIT, make_parameters("1/n")),
    ("signs", make_case("a/n -> 0", "a >= 0"), {"term": parse_term("n - a"), "lemmas": []}),
    ("signs", make_case("a/n -> 0", "a >= 0"), {"term": parse_term("1/a"), "lemmas": []}),
    ("eliminate", make_case("a*n -> 0", "a >= 0"), make_elimination("a", "0")),
    ("eliminate", make_case("n -> 0"), make_elimination("n", "0")),
    ("empty", make_case("n -> 0", "a > 0"), POSITIVE_PARAMETER),
    ("empty", make_case("n -> 0", "a < 0"), POSITIVE_PARAMETER),
    ("sandwich", HARMONIC_CASE, make_sandwich("X")),
    ("sandwich", HARMONIC_CASE, make_sandwich("O(1)")),
    ("sandwich", HARMONIC_CASE, make_sandwich("1", "X > n")),
    ("series", make_case("1/n -> 1"), SERIES),
    ("series", HARMONIC_CASE, SERIES),
    ("path", REFUTED_BOUND, make_path("x")),
    ("path", parse_claim("x <= 1", "x > 0", "refuted"), make_path("s")),
    ("normal form", "|- transpose(M) == M", NORMAL_FORM),
    ("normal form", "|- inv(M)*M == eye(2)", NORMAL_FORM),
    ("extremal vector", "|- y > 0", make_arguments(node="lambda_max(M)")),
    ("extremal vector", "|- y > 0", make_arguments(node="norm(M, nuclear)")),
    ("basis vectors", "|- y > 0", {"entries": [parse_tree("M[1, 3]")]}),
    ("basis vectors", "|- y > 0", {"entries": [parse_tree("p[1]")]}),
    ("entries", "|- y > 0", make_arguments(node="trace(inv(M))")),
    ("entries", "|- y > 0", make_arguments(node="norm(M)")),
    ("entries", "|- y > 0", make_arguments(node="norm(p, oo)")),
    ("entries", "p[i] > 0 |- y > 0", make_arguments(node="p[i]")),
    ("entrywise", "|- p != q", {}),
    ("entrywise", "|- inv(M)*p == q", {}),
    ("spectrum", "|- y > 0", make_arguments(base="M", node="det(M)")),
    ("spectrum", "transpose(M) == M |- y > 0", make_arguments(base="M", node="trace(inv(M))")),
]


@pytest.mark.parametrize("rule", GOAL_RULES)
def test_rule_has_more_invalid_than_valid_steps(rule):
    valid, invalid = (Counter(step[0] for step in steps) for steps in (VALID_STEPS, INVALID_STEPS))
    assert 0 < valid[rule] < invalid[rule]


@pytest.mark.parametrize(("rule", "subject", "arguments", "expected"), VALID_STEPS)
def test_rule_leaves_expected_subgoals(rule, subject, arguments, expected):
    assert list(map(describe_subgoal, run_rule(rule, subject, arguments))) == expected


@pytest.mark.parametrize(("rule", "subject", "arguments"), INVALID_STEPS)
def test_wrong_step_is_rejected(rule, subject, arguments):
    with pytest.raises((NotApplicableError, InputError, InvalidCertificateError, IndexError)):
        run_rule(rule, subject, arguments)
