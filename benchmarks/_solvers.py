"""The specialist provers, each as a function from a problem to True, False or None (undecided).

`triples` is under the GPL, so it is imported here alone and is never a dependency of the product.
"""

import functools

lazy import cvc5
lazy import sympy
lazy import triples
lazy import z3

from ratecheck.expressions import call, expand_definition, get_conjuncts
lazy from ratecheck.formulas import to_sympy

OPERATORS = {
    **{head: head for head in ("+", "-", "*", "/", "<", "<=", ">", ">=", "and", "or")},
    **{head: head for head in ("abs", "exp", "sin", "cos", "tan")},
    "negate": "-",
    "==": "=",
    "!=": "distinct",
    "atan": "arctan",
    "asin": "arcsin",
}


def format_leaf(node, pi):
    if (value := node.rational) is not None:
        sign = "-" if value < 0 else "+"
        return f"({sign} 0.0 (/ {abs(value.numerator)}.0 {value.denominator}.0))"
    return f"v_{node.name}" if node.head == "variable" else {"pi": pi, "e": "(exp 1.0)"}[node.name]


def format_smtlib(problem, pi):
    """Commands that are satisfiable at a counterexample. A root or a logarithm is a variable."""
    commands = [f"(declare-const v_{name} Real)" for name in problem.domain.variables]

    def define_condition(condition):
        name = f"t{len(commands)}"
        commands.append(f"(declare-const {name} Real) (assert {condition(name)})")
        return name

    def format_power(text, count):
        return f"(* 1.0 1.0 {' '.join([text] * count)})"

    @functools.cache
    def visit_node(node):
        if node.rational is not None or not node.arguments:
            return format_leaf(node, pi)
        if node.head in OPERATORS:
            return f"({OPERATORS[node.head]} {' '.join(map(visit_node, node.arguments))})"
        first, *others = node.arguments
        match node.head:
            case "sqrt":
                return visit_node(first ** call("/", 1, 2))
            case "^" if (exponent := others[0].rational) is not None:
                base, order = visit_node(first), exponent.denominator
                if order > 1:
                    base = define_condition(
                        lambda t: f"(and (>= {t} 0.0) (= {format_power(t, order)} {base}))"
                    )
                power = format_power(base, abs(exponent.numerator))
                return power if exponent > 0 else f"(/ 1.0 {power})"
            case "log":
                argument = visit_node(first)
                return define_condition(lambda t: f"(= (exp {t}) {argument})")
            case "min" | "max":
                order = "<" if node.head == "min" else ">"
                texts = map(visit_node, node.arguments)
                return functools.reduce(lambda a, b: f"(ite ({order} {a} {b}) {a} {b})", texts)
        if expand_definition(node) is node:
            raise NotImplementedError(f"SMT-LIB has no {node.head}")
        return visit_node(expand_definition(node))

    assertions = [
        *map(visit_node, problem.domain.hypotheses),
        f"(not {visit_node(problem.statement)})",
    ]
    return "\n".join([*commands, *(f"(assert {text})" for text in assertions)])


def decide_by_z3(problem):
    solver = z3.Solver()
    solver.from_string(format_smtlib(problem, "pi"))
    return {"unsat": True, "sat": False}.get(str(solver.check()))


def decide_by_cvc5(problem):
    text = format_smtlib(problem, "real.pi")
    is_transcendental = any(word in text for word in ("(exp", "sin", "cos", "tan", "real.pi"))
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    logic = f"(set-logic QF_NRA{'T' * is_transcendental})"
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"{logic}\n{text}", "problem")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    result = solver.checkSat()
    return None if result.isUnknown() else result.isUnsat()


def build_difference(relation):
    """The SymPy expression that the relation says is positive, nonnegative or 0."""
    left, right = map(to_sympy, relation.arguments)
    return right - left if relation.head in ("<", "<=") else left - right


def decide_by_triples(problem):
    """A strict inequality counts as proved if the weak one is, which favours the peer."""
    hypotheses = [part for part in problem.domain.hypotheses if part.head != "!="]
    equations = [build_difference(part) for part in hypotheses if part.head == "=="]
    inequalities = [build_difference(part) for part in hypotheses if part.head != "=="]
    if problem.statement.head == "==":
        return None
    targets = map(build_difference, get_conjuncts(problem.statement))
    return all(triples.sum_of_squares(x, inequalities, equations) for x in targets) or None


def decide_by_sympy(problem):
    """`limit` for a limit, and `solveset` for an inequality in one variable."""
    left, right = problem.statement.arguments
    if left.head == "limit":
        found, expected = sympy.limit(*map(to_sympy, left.arguments[:3])), to_sympy(right)
        return bool(found == expected or sympy.simplify(found - expected) == 0) or None
    if len(problem.domain.variables) != 1:
        return None
    [x] = map(to_sympy, problem.domain.variables.values())
    failing = sympy.S.Reals
    for relation in (*map(to_sympy, problem.domain.hypotheses), ~to_sympy(problem.statement)):
        failing = sympy.solveset(relation, x, failing)
    return None if failing.has(sympy.ConditionSet) else failing.is_empty
