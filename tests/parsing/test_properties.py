import contextlib
import random
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck import InputError
from ratecheck.expressions import format_latex
from ratecheck.parsing import parse_domain, parse_expression, parse_problem, parse_statement
from tests.parsing.trees import DOMAIN, draw_statement

FRAGMENTS = [
    *"xyuAXnIde019.+-*/^()[]{},|<>=!~_'\"; \\\n\x00²∞≤$&:", "exp(", "limit(", "O(", "oo",
    "9^9", " in ", "integers", "..", " and ", "pi", "->", "sum(", "E[",
    " for all ", "reals^", "Normal(", "psd(",
    *(rf"\{name} " for name in "frac sum int sup lim log sqrt left right hat text mathbb".split()),
    *(rf"\{name} " for name in "| { } top le in sim dots quad forall chi max over partial".split()),
]  # fmt: skip


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_printing_then_parsing_is_identity(seed):
    tree = draw_statement(random.Random(seed))
    assert parse_statement(str(tree), DOMAIN, is_printed=True) is tree
    assert parse_statement(format_latex(tree), DOMAIN) is tree


def mutate_text(rng):
    """A printed statement or domain with a few lexemes replaced, or random fragments."""
    tree = draw_statement(rng, 1)
    noise = "".join(rng.choices(FRAGMENTS, k=rng.randint(1, 8)))
    declarations = ", ".join(map(str, rng.sample(DOMAIN.declarations, 2)))
    text = rng.choice([str(tree), format_latex(tree), noise, declarations])
    lexemes = re.findall(r"\\?[A-Za-z]+|.", text, re.DOTALL)
    for _ in range(rng.randint(1, 2)):
        start = rng.randrange(len(lexemes) + 1)
        lexemes[start : start + rng.randint(0, 2)] = rng.choices(FRAGMENTS, k=rng.randint(0, 2))
    return "".join(lexemes)


def parse_everywhere(text):
    for parse in (
        lambda: parse_statement(text, DOMAIN),
        lambda: parse_statement(text, DOMAIN, is_printed=True),
        lambda: parse_expression(text, is_open=True),
        lambda: parse_domain(text),
        lambda: parse_problem(text, "x, n > 0"),
        lambda: parse_problem("h(x) > 0", "x > 0", define={"h(y)": text}),
        lambda: parse_problem("x > 0", as_=text),
        lambda: parse_problem("1 > 0", define={text: "1"}),
    ):
        with contextlib.suppress(InputError):
            parse()


@settings(max_examples=100)
@given(st.integers(0, 2**32), st.text(max_size=10))
def test_only_input_error_escapes(seed, noise):
    parse_everywhere(mutate_text(random.Random(seed)))
    parse_everywhere(noise)
