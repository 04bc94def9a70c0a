"""Seeded mutations of real certificates. The benchmark makes 10,000 of them."""

import copy
import itertools
import random
from collections import Counter

from flint import fmpq

from ratecheck import check
from ratecheck.certificates import PRECISION, InvalidCertificateError, Lemma, check_certificate
from ratecheck.certificates._decoding import _Decoder
from ratecheck.certificates.terms import Field, NotApplicableError, build_expression
from ratecheck.claims import Run
from ratecheck.errors import InputError
from ratecheck.evaluation import decide, use_precision
from ratecheck.expressions import call
from ratecheck.parsing import parse_problem
from ratecheck.runtime.budget import Budget, BudgetExceededError
from tests.prove.scalar.perturbations import generate_pairs

RELATIONS = [">", ">=", "==", "!=", "integer"]
COORDINATES = [fmpq(k, 4) for k in range(-12, 13)] + [fmpq(1, 1000), fmpq(999, 1000), fmpq(50)]
REJECTIONS = (
    NotApplicableError,
    InputError,
    BudgetExceededError,
    TypeError,
    ValueError,
    LookupError,
)


def flip_sign(nodes, rng):
    terms = [node for node in nodes if node[0] == "term" and node[1][0]]
    for monomial in rng.choice(terms)[1][0][: rng.choice([1, 1000])] if terms else ():
        monomial[0] = str(-fmpq(monomial[0]))


def change_number(nodes, rng):
    monomials = [x for node in nodes if node[0] == "term" for x in node[1][0]]
    for monomial in rng.sample(monomials, min(1, len(monomials))):
        monomial[0] = str(fmpq(monomial[0]) + fmpq(rng.choice([-1, 1]), rng.choice([1, 1000])))


def change_relation(nodes, rng):
    facts = [node for node in nodes if node[0] == "fact"]
    for fact in rng.sample(facts, min(1, len(facts))):
        fact[2] = rng.choice(RELATIONS)


def drop_hypothesis(nodes, rng):
    contexts = [node[1] for node in nodes if node[0] == "lemma" and node[1]]
    for context in rng.sample(contexts, min(1, len(contexts))):
        context.pop(rng.randrange(len(context)))


def drop_case(nodes, rng):
    lists = [node[4]["cases"] for node in nodes if node[0] == "lemma" and "cases" in node[4]]
    for cases in rng.sample(lists, min(1, len(lists))):
        cases[rng.randrange(len(cases))] = rng.choice([None, *cases])


def move_cut(nodes, rng):
    lists = [x["cuts"] for node in nodes for x in node if isinstance(x, dict) and "cuts" in x]
    cuts = [cut for part in lists for cut in part if cut]
    for cut in rng.sample(cuts, min(1, len(cuts))):
        cut[rng.choice([1, 2])] += rng.choice([-3, -1, 1, 3])


def change_conclusion(nodes, rng):
    lemmas = [(index, node) for index, node in enumerate(nodes) if node[0] == "lemma"]
    for index, node in rng.sample(lemmas, min(1, len(lemmas))):
        node[2] = rng.choice([k for k in range(index) if nodes[k][0] == "fact"])


MUTATIONS = [
    flip_sign,
    change_number,
    change_relation,
    drop_hypothesis,
    drop_case,
    move_cut,
    change_conclusion,
]


def is_violated(lemma, rng):
    """Whether some point satisfies the context and not the fact, by evaluation of the trees."""
    *context, conclusion = (
        call(relation, build_expression(term), *[0] * (relation != "integer"))
        for term, relation in (*lemma.context, lemma.fact)
    )
    names = sorted(conclusion.variables.union(*(part.variables for part in context)))

    def evaluate_proposition(proposition, point):
        try:
            return decide(proposition, point, max_bits=256)
        except InputError:
            return None

    points = ({name: rng.choice(COORDINATES) for name in names} for _ in range(30))
    return any(
        all(evaluate_proposition(x, point) for x in context)
        and evaluate_proposition(conclusion, point) is False
        for point in points
    )


def count_false_lemmas(original, mutated, rng):
    """Of the lemmas that the checker accepts after the first change, how many are false."""
    decoder, count = _Decoder(Field(Budget(200_000))), 0
    first = next(
        (k for k, (a, b) in enumerate(zip(original, mutated, strict=True)) if a != b), len(mutated)
    )
    with use_precision(PRECISION):
        for index, node in enumerate(mutated):
            try:
                decoder.read_node(node)
            except REJECTIONS:
                break
            if first <= index < first + 12 and isinstance(decoder.nodes[-1], Lemma):
                count += is_violated(decoder.nodes[-1], rng)
    return count


def run_mutations(certificate_count, mutations_each, seed=0):
    """Each mutant claims a false neighbour of the statement that its original proves."""
    rng, counts = random.Random(seed), Counter()
    for pair in itertools.islice(generate_pairs(seed), certificate_count):
        with Run().active():
            certificate = check(*pair.true, time_limit=1).certificate
        false = parse_problem(*pair.false)
        claim = {"statement": str(false.statement), "domain": str(false.domain)}
        for index in range(mutations_each if certificate else 0):
            nodes = copy.deepcopy(certificate["nodes"])
            for mutate in rng.sample(MUTATIONS, min(index, rng.choice([1, 2]))):
                mutate(nodes, rng)
            counts["mutants"] += 1
            counts["false lemmas"] += count_false_lemmas(certificate["nodes"], nodes, rng)
            try:
                check_certificate({**certificate, **claim, "nodes": nodes})
                counts["false statements"] += 1
            except InvalidCertificateError:
                pass
    return counts
