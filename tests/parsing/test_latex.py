from pathlib import Path

import pytest

from ratecheck import InputError
from ratecheck.expressions import canonicalize
from ratecheck.parsing import AmbiguityError, UnknownFunctionError, parse_domain, parse_statement

DOMAIN = parse_domain(
    "n in 1..oo, a, b, p, t, x, y, theta_hat, x_1 in reals, u, v in reals^n, A, B in pd(n), "
    "X, Y ~ Normal(0, 1)"
)
CASES = Path(__file__).with_name("latex_cases.txt").read_text().split("\n\n")


@pytest.mark.parametrize(("latex", "text"), [case.splitlines() for case in CASES])
def test_latex_equals_plain_text(latex, text):
    actual, expected = (canonicalize(parse_statement(x, DOMAIN)) for x in (latex, text))
    assert actual is expected


@pytest.mark.parametrize(
    "latex",
    [
        r"\log p/t",
        r"\log x y",
        r"\log(1+x)^n",
        r"\log{x}^2",
        r"e^{-t^2/2p}",
        r"2\frac12",
        r"\{x\}",
        r"{a+b}^{2}",
        r"x^{(n)}",
        r"\sum_{i=1}^n u_i + v_i",
        r"\prod_{i=1}^n u_i / n",
        r"\sin x e^x",
        r"\operatorname{tr}(AB)^2",
        r"\mathbb{E}(X)^2",
        r"\mathbb{E}(|X-a|^p)^{1/p}",
        r"\int_0^12s\,ds",
        r"3e-1 \cdot x",
        r"A^{-1}_{11}",
        r"\left|A\right|",
    ],
)
def test_two_readings_are_rejected(latex):
    with pytest.raises(AmbiguityError, match=r'write ".+" or ".+"'):
        parse_statement(f"{latex} > 0", DOMAIN)


@pytest.mark.parametrize(
    "latex",
    [
        r"\sin^{-1} x",
        r"\Phi^{-1}(p)",
        r"a \pm b",
        r"(2n)!!",
        r"1\,000",
        r"\mathbb{E}[X|Y]",
        "u_{(1)}",
        r"\mathbb{E}_X[XY]",
        r"\max_{1\le k\le n} k",
        r"\sum_{k=1}^n a_k",
        r"\mathbf{1}",
        r"\sup_{a<s<b} \frac{1}{b-s}",
        r"(x)_{n}",
        r"a > b \quad x",
        r"\|A - A'\|",
        r"a \preceq b",
        r"\frac{dy}{dx}",
        r"\frac{d^2}{dx^)2} x",
        r"a \stackrel{d}{=} b",
    ],
)
def test_unsupported_notation_is_rejected(latex):
    with pytest.raises(InputError):
        parse_statement(f"{latex} > 0", DOMAIN)


@pytest.mark.parametrize("latex", [r"x_* \ge x^*", "a_{n_k} = a_{n,k}", "a_{1.5} = a_{1,5}"])
def test_symbols_with_same_identifier_are_rejected(latex):
    with pytest.raises(AmbiguityError, match="are both named"):
        parse_statement(latex, is_open=True)


def test_spellings_of_one_symbol_are_one_variable():
    latex = r"x_{\max} + x_{\text{max}} + y^* + y^\star \ge z_1 + \mathrm{z\_1}"
    assert parse_statement(latex, is_open=True).variables == {"x_max", "y_star", "z_1"}


def test_distinct_subscripts_give_distinct_variables():
    subscripts = ["k", "<k", r"\le k", ">k", "(k)", "[k]", "|k|", "k!", r"\lfloor k \rfloor"]
    subscripts += ["k,2", "k^2", "2^{k+1}", "2^{k}+1", "(k+1)/2", "(k+1/2)", r"\parallel", ":"]
    names = ["S", *(f"S_{{{subscript}}}" for subscript in subscripts)]
    domain = parse_domain([rf"{name} \in \mathbb{{R}}" for name in names])
    assert parse_statement(rf"{' + '.join(names)} \ge 0", domain).variables == {*domain.variables}
    assert len(domain.variables) == len(names)


@pytest.mark.parametrize(
    ("latex", "name"), [("f(x)", "f"), (r"\psi(x)", "psi"), (r"\gamma(1-x)", "gamma")]
)
def test_unknown_function_has_name_and_position(latex, name):
    with pytest.raises(UnknownFunctionError) as error:
        parse_statement(rf"0 \le {latex}", DOMAIN)
    assert (error.value.name, error.value.position) == (name, 6)
